#include "hidden.hpp"

#include <StepRepr_MappedItem.hxx>
#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepRepr_ProductDefinitionShape.hxx>
#include <StepRepr_RepresentationRelationship.hxx>
#include <StepShape_ShapeDefinitionRepresentation.hxx>
#include <StepVisual_ContextDependentOverRidingStyledItem.hxx>
#include <StepVisual_Invisibility.hxx>
#include <StepVisual_PresentationLayerAssignment.hxx>
#include <StepVisual_PresentationStyleByContext.hxx>
#include <StepVisual_StyledItemTarget.hxx>

namespace {

/// What a style applies to: its item or, if it has a context, one instance.
Entity target_of(const Handle(StepVisual_StyledItem) & styled, const StepEntities &entities) {
    if (is<StepVisual_ContextDependentOverRidingStyledItem>(styled)) {
        // From the references, since Open CASCADE does not take a relationship for a context.
        std::vector<Entity> contexts;
        for (const Entity &each : entities.references(styled))
            if (each != styled->ItemAP242().Value() &&
                (is<StepRepr_RepresentationRelationship>(each) || is<StepRepr_MappedItem>(each)))
                contexts.push_back(each);
        return contexts.size() == 1 ? contexts[0] : Entity();
    }
    for (const auto &style : only<StepVisual_PresentationStyleByContext>(entities.references(styled))) {
        for (const auto &link :
             only<StepShape_ShapeDefinitionRepresentation>(entities.users(style->StyleContext().Value())))
            for (const auto &shape : only<StepRepr_ProductDefinitionShape>(entities.references(link)))
                if (is<StepRepr_NextAssemblyUsageOccurrence>(shape->Definition().Value()))
                    return shape->Definition().Value();
        return {};
    }
    return styled->ItemAP242().Value();
}

} // namespace

std::unordered_set<const void *> hidden_entities(const StepEntities &entities) {
    std::unordered_set<const void *> hidden;
    const auto hide = [&](const Entity &entity) {
        const auto styled = as<StepVisual_StyledItem>(entity);
        if (const Entity target = styled.IsNull() ? entity : target_of(styled, entities)) hidden.insert(target.get());
    };
    for (const auto &invisibility : entities.all<StepVisual_Invisibility>()) {
        if (entities.type_name(invisibility) != "INVISIBILITY") continue;
        for (const Entity &item : entities.references(invisibility)) {
            hide(item);
            if (is<StepVisual_PresentationLayerAssignment>(item))
                for (const Entity &member : entities.references(item)) hide(member);
        }
    }
    return hidden;
}
