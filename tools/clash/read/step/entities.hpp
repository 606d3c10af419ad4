// The entities of a STEP file, as Open CASCADE has parsed them, and which of them are damaged.
#pragma once
#include "../source.hpp"

#include <STEPControl_Reader.hxx>
#include <StepData_StepModel.hxx>
#include <StepRepr_Representation.hxx>

#include <set>
#include <unordered_map>

using Entity = Handle(Standard_Transient);
using Representation = Handle(StepRepr_Representation);

/// Null unless the entity is of that type.
template <class Type> Handle(Type) as(const Entity &entity) { return Handle(Type)::DownCast(entity); }
template <class Type> bool is(const Entity &entity) { return !as<Type>(entity).IsNull(); }

template <class Type> std::vector<Handle(Type)> only(const std::vector<Entity> &entities) {
    std::vector<Handle(Type)> found;
    for (const Entity &entity : entities)
        if (is<Type>(entity)) found.push_back(as<Type>(entity));
    return found;
}

/// An array of the type that `like` points to. Open CASCADE 8 has renamed those types.
template <class Array, class Item>
Handle(Array) array_of(const std::vector<Item> &items, const Handle(Array) & /* like */) {
    const Handle(Array) array = new Array(1, int(items.size()));
    for (std::size_t i = 0; i < items.size(); i++) array->SetValue(int(i + 1), items[i]);
    return array;
}

class StepEntities {
public:
    STEPControl_Reader reader;

    explicit StepEntities(const Source &source);

    template <class Type> std::vector<Handle(Type)> all() const {
        std::vector<Handle(Type)> found;
        for (int i = 1; i <= model_->NbEntities(); i++)
            if (is<Type>(model_->Value(i))) found.push_back(as<Type>(model_->Value(i)));
        return found;
    }

    /// The entities that refer to one, in the file's order. It takes time for each, so ask once.
    std::vector<Entity> users(const Entity &entity) const;
    /// The entities that one refers to, even if its type is unknown or it is damaged.
    std::vector<Entity> references(const Entity &entity) const;

    /// As in the file, such as "MANIFOLD_SOLID_BREP".
    std::string type_name(const Entity &entity) const;
    /// The entity's number and type, for a message.
    std::string describe(const Entity &entity) const;
    /// Whether this version of Open CASCADE does not know the entity's type.
    bool is_unknown(const Entity &entity) const;
    /// For a message about an entity that is absent, or of a type that cannot be used.
    std::string why_unread(const Entity &entity) const;

    /// What is wrong with the entity's own parameters, or nothing. A missing name does not count.
    std::string fault(const Entity &entity) const;
    /// The fault of the entity, or of any that it depends on, or nothing.
    std::string damage(const Entity &entity) const;

private:
    void spread_damage();

    Handle(StepData_StepModel) model_;
    /// The numbers that the file gives to more than one entity.
    std::set<int> ambiguous_labels_;
    /// For each damaged entity, the one with the fault.
    std::unordered_map<const void *, Entity> culprits_;
};
