#include "representations.hpp"
#include "../../base/terminal.hpp"
#include "hidden.hpp"

#include <StepRepr_MappedItem.hxx>
#include <StepRepr_RepresentationContext.hxx>
#include <StepRepr_RepresentationMap.hxx>
#include <StepShape_ConnectedFaceSet.hxx>
#include <StepShape_Face.hxx>
#include <StepShape_ManifoldSolidBrep.hxx>
#include <StepShape_ShapeRepresentation.hxx>
#include <StepShape_ShellBasedSurfaceModel.hxx>
#include <TopAbs.hxx>

#include <algorithm>

namespace {

template <class Test> bool any(const std::vector<Entity> &entities, Test test) {
    return std::any_of(entities.begin(), entities.end(), test);
}

} // namespace

RepresentationReader::RepresentationReader(StepEntities &entities, Frames &frames, Mapper mapper)
    : entities_(entities), frames_(frames), mapper_(std::move(mapper)), converter_(entities, frames),
      hidden_(hidden_entities(entities)), solid_count_(entities.all<StepShape_ManifoldSolidBrep>().size()) {}

std::vector<Contents> RepresentationReader::read(const std::vector<Entity> &representations, bool is_root) {
    std::size_t solids = 0;
    bool has_brep = false;
    for (const Entity &representation : representations) {
        const std::vector<Entity> items = entities_.references(representation);
        solids += only<StepShape_ManifoldSolidBrep>(items).size();
        has_brep |= solids > 0 || !only<StepShape_ShellBasedSurfaceModel>(items).empty();
    }
    std::unordered_set<const void *> taken;
    std::vector<Contents> all;
    for (const Entity &representation : representations) {
        if (has_brep && is_other_view(representation, solids)) continue;
        Contents found = contents(representation, has_brep, taken);
        if (found.type.empty()) continue;
        try {
            if (is_root && is<StepRepr_Representation>(representation) && !found.node.is_empty())
                found.node.placement = frames_.of_root(as<StepRepr_Representation>(representation));
        } catch (const PlacementError &) {
            // An axis that places nothing is no loss.
        }
        found.node.is_hidden = is_hidden(representation);
        all.push_back(std::move(found));
    }
    return all;
}

/// Triangles may name the solid, shell or face that they were made from.
bool RepresentationReader::is_stand_in(const Entity &triangles) const {
    const auto is_brep = [](const Entity &entity) {
        return is<StepShape_ManifoldSolidBrep>(entity) || is<StepShape_ConnectedFaceSet>(entity) ||
               is<StepShape_Face>(entity);
    };
    return any(entities_.references(triangles),
               [&](const Entity &below) { return is_brep(below) || any(entities_.references(below), is_brep); });
}

/// Triangles that name no B-rep are taken for a copy of the product's solids, unless they are more bodies than those.
bool RepresentationReader::is_other_view(const Entity &representation, std::size_t solids) {
    if (!contains(entities_.type_name(representation), "TESSELLATED")) return false;
    std::size_t unlinked = 0;
    for (const Entity &item : entities_.references(representation))
        unlinked += kind_of(item, entities_) == ItemKind::tessellated && !is_stand_in(item);
    has_assumed_copy |= unlinked > 0 && unlinked <= solids;
    return unlinked <= solids;
}

Contents RepresentationReader::contents(const Entity &given, bool has_brep, std::unordered_set<const void *> &taken) {
    const Representation representation = as<StepRepr_Representation>(given);
    const std::vector<Entity> references = entities_.references(given);
    const bool is_tessellated = contains(entities_.type_name(given), "TESSELLATED");
    if (representation.IsNull())
        return {Node::lost("", is_tessellated ? tessellated_loss : entities_.why_unread(given)), "SOLID"};

    std::vector<ShapeItem> items;
    std::vector<Node> mapped_nodes;
    std::size_t curves = 0, listed = 0;
    for (const Entity &item : references) {
        if (item == representation->ContextOfItems()) continue;
        listed++;
        const ItemKind kind = kind_of(item, entities_);
        if (kind == ItemKind::other || !taken.insert(item.get()).second) continue;
        if (kind == ItemKind::wireframe) {
            curves++;
        } else if (kind == ItemKind::mapped) {
            mapped_nodes.push_back(mapped(item, representation));
        } else if (kind != ItemKind::tessellated || !has_brep || !is_stand_in(item)) {
            show_progress("reading", double(solids_done_ += kind == ItemKind::solid) / double(solid_count_ + 1));
            items.push_back(converter_.convert(item, representation));
            const std::vector<Entity> shells = entities_.references(item);
            const auto is_shown = [&](const Entity &shell) { return !is_hidden(shell); };
            items.back().is_hidden = is_hidden(item) || (!shells.empty() && !any(shells, is_shown));
            has_assumed_unit |= !items.back().shape.IsNull() && !frames_.units(representation).is_stated;
        }
    }
    // An item that the file does not have could have been anything.
    if (const std::string fault = entities_.fault(given);
        !fault.empty() && (representation->Items().IsNull() || listed < std::size_t(representation->NbItems())))
        items.push_back({{}, false, Declared::nothing, fault});

    const auto type_of = [](const ShapeItem &item) {
        return item.shape.IsNull() ? "SOLID" : TopAbs::ShapeTypeToString(item.shape.ShapeType());
    };
    const std::size_t count = items.size() + mapped_nodes.size() + curves;
    const std::string type = count == 0 ? "" : count == 1 && !items.empty() ? type_of(items[0]) : "COMPOUND";
    for (ShapeItem &item : items)
        if (!mapped_nodes.empty()) item.name = type_of(item);
    std::vector<Node> nodes = splitter_.split(items);
    nodes.insert(nodes.end(), mapped_nodes.begin(), mapped_nodes.end());
    return {Node::group("", std::move(nodes)), type};
}

Node RepresentationReader::mapped(const Entity &item, const Representation &holder) {
    const auto map = as<StepRepr_MappedItem>(item)->MappingSource();
    for (const std::string &fault : {entities_.fault(item), entities_.fault(map)})
        if (!fault.empty()) return Node::lost("", fault);
    Node node = mapper_(map->MappedRepresentation());
    try {
        node.placement = frames_.of_mapped_item(item, holder) * node.placement;
    } catch (const PlacementError &error) {
        if (!node.is_empty()) node = Node::lost(node.name, std::string("has no placement: ") + error.what());
    }
    node.is_hidden |= is_hidden(item);
    return node;
}

bool RepresentationReader::repeats_geometry(const Entity &representation) const {
    return any(entities_.references(representation), [&](const Entity &item) {
        return !is<StepRepr_RepresentationContext>(item) && converter_.has_converted(item);
    });
}

std::vector<Entity> RepresentationReader::strays() const {
    std::vector<Entity> found;
    const auto consider = [&](const Entity &item) {
        const auto is_construction = [&](const Entity &user) {
            return contains(entities_.type_name(user), "CONSTRUCTIVE");
        };
        if (!converter_.has_converted(item) && !is_hidden(item) && !any(entities_.users(item), is_construction))
            found.push_back(item);
    };
    for (const auto &solid : entities_.all<StepShape_ManifoldSolidBrep>()) consider(solid);
    // Surfaces also serve as datums and the like, so only those that a damaged file has cut loose count.
    for (const auto &model : entities_.all<StepShape_ShellBasedSurfaceModel>())
        if (const auto holders = only<StepShape_ShapeRepresentation>(entities_.users(model));
            holders.empty() ||
            !any(entities_.users(holders[0]), [&](const Entity &user) { return entities_.fault(user).empty(); }))
            consider(model);
    return found;
}
