// IGES: which entities are parts, what they are called, and which of them Open CASCADE lost.
#include "occt/session.hpp"
#include "occt/shapes.hpp"
#include "source.hpp"

#include <IGESBasic_SingularSubfigure.hxx>
#include <IGESBasic_SubfigureDef.hxx>
#include <IGESControl_Reader.hxx>
#include <IGESData_IGESEntity.hxx>
#include <IGESData_IGESModel.hxx>
#include <IGESData_NameEntity.hxx>
#include <Interface_Check.hxx>
#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <Message_ProgressScope.hxx>
#include <TCollection_HAsciiString.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <gp_GTrsf.hxx>

#include <algorithm>
#include <set>

namespace {

using Entity = Handle(IGESData_IGESEntity);

bool is_one_of(const Entity &entity, std::initializer_list<int> types) {
    return std::count(types.begin(), types.end(), entity->TypeNumber());
}

/// A group, a subfigure's definition or one of its instances.
bool is_structure(const Entity &entity) {
    const int form = entity->FormNumber();
    return is_one_of(entity, {308, 408}) ||
           (entity->TypeNumber() == 402 && (form == 1 || form == 7 || form == 14 || form == 15));
}

bool is_geometry(const Entity &entity) {
    const int type = entity->TypeNumber();
    return (type >= 100 && type < 200) || (type >= 500 && type < 600) || is_structure(entity);
}

/// A trimmed face, a shell or a solid.
bool is_face_or_solid(const Entity &entity) { return is_one_of(entity, {143, 144, 186, 510, 514}); }

/// Those, and the untrimmed surfaces, the primitives of CSG, arrays, and references to other files.
bool has_area(const Entity &entity) {
    const int type = entity->TypeNumber();
    return is_face_or_solid(entity) || is_one_of(entity, {114, 118, 120, 122, 128, 140, 412, 414, 416, 430}) ||
           (type == 108 && entity->FormNumber() == 1) || (type >= 150 && type < 200);
}

/// A line ends in the letter of its section and a number. The last line counts the lines of each section.
void require_whole(const Source &source) {
    std::string sections, last;
    source.for_each_line([&](std::string_view line, std::size_t) {
        const std::size_t letter = line.find_last_not_of("0123456789 ");
        if (letter == line.npos) return;
        sections += letter + 8 == line.size() ? line[letter] : '?';
        last = line;
    });
    if (sections.find_first_of("SG") != 0) fail("is not an IGES file");
    if (sections.back() != 'T') fail("is cut off: it has no terminate section");
    for (const char section : {'G', 'D', 'P'}) {
        const std::size_t at = last.find(section);
        const double promised = at == last.npos ? 0 : parse_number(trimmed(last.substr(at + 1, 7))).value_or(0);
        if (const auto present = std::count(sections.begin(), sections.end(), section); promised > double(present))
            fail(printed("is damaged: its %c section should have %.0f lines, and has %td", section, promised, present));
    }
}

/// The directory numbers of the entities with a letter in their parameters that no number has. Open CASCADE reads such
/// a coordinate as 0, and records no failure.
std::set<int> entities_with_letters(const Source &source) {
    constexpr std::size_t tail = 16;
    std::set<int> found;
    int ended = 0;
    source.for_each_line([&](std::string_view line, std::size_t) {
        if (line.size() < tail || line[line.size() - 8] != 'P') return;
        const int entity = std::atoi(std::string(line.substr(line.size() - tail, 8)).c_str());
        const std::string_view data = line.substr(0, line.size() - tail), parameters = data.substr(0, data.find(';'));
        const auto is_stray = [](unsigned char c) { return std::isalpha(c) && !std::strchr("DdEe", c); };
        // A comment may follow the semicolon.
        if (entity != ended && std::any_of(parameters.begin(), parameters.end(), is_stray)) found.insert(entity);
        if (contains(data, ";")) ended = entity;
    });
    return found;
}

class IgesReader {
public:
    explicit IgesReader(const Source &source) : source_(source), with_letters_(entities_with_letters(source)) {
        take_complaint();
        if (reader_.ReadFile(source.path.c_str()) != IFSelect_RetDone) fail("is not valid IGES" + take_complaint());
        model_ = reader_.IGESModel();
        if (model_->NbEntities() == 0) fail("holds no surfaces");
        // The global section has the unit.
        const auto header = model_->GlobalCheck();
        for (int i = 1; i <= header->NbFails(); i++)
            if (contains(lower_case(header->CFail(i)), "unit"))
                source.omit("", std::string("its unit is in doubt (") + header->CFail(i) + ')');
    }

    Node root() {
        std::vector<Entity> roots;
        std::vector<Node> outlines;
        for (int i = 1; i <= model_->NbEntities(); i++) {
            const Entity entity = model_->Entity(i);
            const std::vector<Entity> parents = related(reader_.WS()->Graph().Sharings(entity));
            const Node shape = outline(entity);
            if (shape.is_empty() || std::any_of(parents.begin(), parents.end(), is_geometry)) continue;
            roots.push_back(entity);
            outlines.push_back(shape);
        }
        // Open CASCADE would unfold every instance, so the limits apply first.
        Node::group("", std::move(outlines));
        with_progress([&](const Message_ProgressRange &range) {
            Message_ProgressScope scope(range, nullptr, double(roots.size()));
            std::set<const void *> done;
            for (std::size_t i = 0; i < roots.size() && scope.More(); i++)
                if (const Entity definition = definition_of(roots[i]);
                    done.insert(definition.get()).second && !has_broken_topology(definition))
                    reader_.TransferEntity(definition, scope.Next());
        });
        reader_.WS()->TransferReader()->BeginTransfer();
        process_ = reader_.WS()->TransferReader()->TransientProcess();

        Splitter splitter;
        for (int i = 1; i <= process_->NbMapped(); i++) {
            const auto entity = Entity::DownCast(process_->Mapped(i));
            const TopoDS_Shape shape = TransferBRep::ShapeResult(process_->MapItem(i));
            if (!entity.IsNull() && !shape.IsNull() && !name_of(entity).empty())
                splitter.names_by_shape.try_emplace(shape.TShape().get(), name_of(entity));
        }
        std::vector<ShapeItem> items;
        for (const Entity &root : roots) {
            const Entity definition = definition_of(root);
            const TopoDS_Shape shape = TransferBRep::ShapeResult(process_, definition);
            items.push_back({shape, root->BlankStatus() != 0,
                             root->TypeNumber() == 186 ? Declared::solid : Declared::nothing, loss_below(root),
                             name_of(definition)});
            if (items.back().name.empty()) items.back().name = name_of(root);
            if (definition != root) items.back().placement = placement_of(root);
            if (shape.IsNull() && items.back().loss.empty())
                items.back().loss = describe(root) + " cannot be converted";
        }
        return Node::group("", splitter.split(items));
    }

private:
    static std::vector<Entity> related(Interface_EntityIterator each) {
        std::vector<Entity> all;
        for (each.Start(); each.More(); each.Next())
            if (const auto entity = Entity::DownCast(each.Value()); !entity.IsNull()) all.push_back(entity);
        return all;
    }

    std::vector<Entity> children_of(const Entity &entity) { return related(reader_.WS()->Graph().Shareds(entity)); }

    /// An instance's subfigure, or else the entity itself. Open CASCADE would heal a subfigure anew for each instance.
    Entity definition_of(const Entity &entity) const {
        const auto instance = Handle(IGESBasic_SingularSubfigure)::DownCast(entity);
        return instance.IsNull() || instance->Subfigure().IsNull() ? entity : Entity(instance->Subfigure());
    }

    /// Of an instance of a subfigure, in millimetres.
    Placement placement_of(const Entity &entity) const {
        const auto instance = Handle(IGESBasic_SingularSubfigure)::DownCast(entity);
        Placement own = Placement::scaling(instance->HasScaleFactor() ? instance->ScaleFactor() : 1);
        own.shift = instance->Translation();
        Placement all = entity->HasTransf() ? Placement::of(entity->CompoundLocation()) * own : own;
        all.shift *= model_->GlobalSection().UnitValue();
        return all;
    }

    /// NameValue would give a label with its subscript, as in "bolt(0)".
    std::string name_of(const Entity &entity) const {
        const auto subfigure = Handle(IGESBasic_SubfigureDef)::DownCast(entity);
        const auto name = !subfigure.IsNull()                                             ? subfigure->Name()
                          : entity->NbTypedProperties(STANDARD_TYPE(IGESData_NameEntity)) ? entity->NameValue()
                                                                                          : entity->ShortLabel();
        return name.IsNull() ? "" : source_.name(name->ToCString());
    }

    std::string describe(const Entity &entity) const {
        return printed("entity D%d, of type %d,", model_->DNum(entity), entity->TypeNumber());
    }

    /// What is wrong with an entity's own parameters, or nothing. Annotations, colours and properties do not count.
    std::string fault(const Entity &entity) const {
        const int type = entity->TypeNumber();
        if (type >= 200 && type < 500 && !is_structure(entity)) return "";
        if (const auto check = model_->Check(model_->Number(entity), true); !check.IsNull() && check->HasFailed())
            return describe(entity) + " is damaged (" + check->CFail(1) + ')';
        const bool is_all_numbers =
            is_geometry(entity) && !is_structure(entity) && !is_one_of(entity, {116, 132, 134, 136});
        return is_all_numbers && with_letters_.count(model_->DNum(entity)) ? describe(entity) + " has a bad number"
                                                                           : "";
    }

    /// A node with one stand-in for each surface or solid that the entity places.
    Node outline(const Entity &entity) {
        // A damaged entity of no known type could have been anything.
        const bool may_have_area =
            has_area(entity) || ((is_structure(entity) || !is_geometry(entity)) && !fault(entity).empty());
        if (may_have_area) return Node::lost("", "stands in");
        if (!is_structure(entity)) return {};
        return outlines_.get(entity.get(), name_of(entity), [&] {
            std::vector<Node> members;
            bool has_faces = false;
            for (const Entity &child : children_of(entity)) {
                // The loose faces of a group are one part.
                const bool is_face = has_area(child) && child->TypeNumber() != 186;
                if (!is_face || !std::exchange(has_faces, true)) members.push_back(outline(child));
            }
            return Node::group("", std::move(members));
        });
    }

    /// Whether a solid, a shell or a face below the entity is damaged, or uses what is. Open CASCADE would crash on
    /// that.
    bool has_broken_topology(const Entity &entity) {
        const auto [entry, is_new] = broken_.try_emplace(entity.get(), false);
        if (!is_new) return entry->second;
        const bool is_topology = entity->TypeNumber() == 186 || entity->TypeNumber() >= 500;
        for (const Entity &child : children_of(entity))
            entry->second |= has_broken_topology(child) ||
                             (is_topology && model_->IsErrorEntity(model_->Number(child)) && !fault(child).empty());
        return entry->second |= is_topology && !fault(entity).empty();
    }

    /// Why a root is not whole, or nothing. Open CASCADE goes on past an entity that it cannot read or convert.
    std::string loss_below(const Entity &root) {
        if (const auto known = losses_.find(root.get()); known != losses_.end()) return known->second;
        std::string &loss = losses_[root.get()];
        if (loss = fault(root); !loss.empty()) return loss;
        if (is_face_or_solid(root) && TransferBRep::ShapeResult(process_, root).IsNull())
            return loss = describe(root) + " cannot be converted";
        if (const auto made = process_->Check(root);
            !made.IsNull() && made->HasFailed() && (has_area(root) || is_one_of(root, {141, 508})))
            return loss = describe(root) + " cannot be converted (" + made->CFail(1) + ')';
        for (const Entity &child : children_of(root)) {
            // A group's curves are no part of any surface.
            const bool is_placement = child->TypeNumber() == 124;
            if (is_structure(root) && !is_placement && outline(child).is_empty()) continue;
            if (!is_geometry(child) && outline(child).is_empty()) continue;
            if (is_structure(root) && !is_placement && TransferBRep::ShapeResult(process_, child).IsNull() &&
                !child->BlankStatus())
                return loss = describe(child) + " cannot be converted";
            if (const std::string below = loss_below(child); !below.empty()) return loss = below;
        }
        return loss;
    }

    const Source &source_;
    const std::set<int> with_letters_;
    IGESControl_Reader reader_;
    Handle(IGESData_IGESModel) model_;
    Handle(Transfer_TransientProcess) process_;
    Definitions<const void *> outlines_;
    std::map<const void *, bool> broken_;
    std::map<const void *, std::string> losses_;
};

} // namespace

Node read_iges(const Source &source) {
    require_whole(source);
    source.check_encoding();
    return IgesReader(source).root();
}
