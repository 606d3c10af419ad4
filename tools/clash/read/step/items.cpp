#include "items.hpp"
#include "../../base/signals.hpp"
#include "heal.hpp"

#include <Interface_Check.hxx>
#include <StepGeom_Surface.hxx>
#include <StepRepr_MappedItem.hxx>
#include <StepShape_ConnectedFaceSet.hxx>
#include <StepShape_EdgeBasedWireframeModel.hxx>
#include <StepShape_FaceBasedSurfaceModel.hxx>
#include <StepShape_FaceSurface.hxx>
#include <StepShape_GeometricCurveSet.hxx>
#include <StepShape_Loop.hxx>
#include <StepShape_ManifoldSolidBrep.hxx>
#include <StepShape_OrientedClosedShell.hxx>
#include <StepShape_OrientedOpenShell.hxx>
#include <StepShape_ShapeRepresentation.hxx>
#include <StepShape_ShellBasedSurfaceModel.hxx>
#include <TopExp_Explorer.hxx>
#include <TransferBRep.hxx>
#include <Transfer_Binder.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>

#include <algorithm>

namespace {

bool is_shell_of_faces(const Entity &entity) {
    return is<StepShape_ConnectedFaceSet>(entity) && !is<StepShape_OrientedClosedShell>(entity) &&
           !is<StepShape_OrientedOpenShell>(entity);
}

} // namespace

ItemKind kind_of(const Entity &item, const StepEntities &entities) {
    if (is<StepShape_ManifoldSolidBrep>(item)) return ItemKind::solid;
    if (is<StepRepr_MappedItem>(item)) return ItemKind::mapped;
    if (is<StepShape_GeometricCurveSet>(item) || is<StepShape_EdgeBasedWireframeModel>(item))
        return ItemKind::wireframe;
    if (is<StepShape_GeometricSet>(item))
        return only<StepGeom_Surface>(entities.references(item)).empty() && entities.fault(item).empty()
                   ? ItemKind::wireframe
                   : ItemKind::surface_model;
    if (is<StepShape_ShellBasedSurfaceModel>(item) || is<StepShape_FaceBasedSurfaceModel>(item) ||
        is<StepShape_FaceSurface>(item))
        return ItemKind::surface_model;

    // By name, since each version of Open CASCADE knows other types.
    const std::string type = entities.type_name(item);
    const auto names_any = [&](std::initializer_list<const char *> words) {
        return std::any_of(words.begin(), words.end(), [&](const char *word) { return contains(type, word); });
    };
    if (names_any({"SOLID", "CSG", "BOOLEAN_RESULT"}) && !names_any({"TESSELLATED"})) return ItemKind::unsupported;
    if (names_any({"PLACEMENT", "POINT", "CURVE", "WIRE", "EDGE", "VERTEX", "ANNOTATION", "DRAUGHTING", "STYLED",
                   "CAMERA", "DESCRIPTIVE", "MEASURE", "REPRESENTATION_ITEM", "COORDINATES",
                   "TESSELLATED_GEOMETRIC_SET"}))
        return ItemKind::other;
    if (names_any({"TESSELLATED", "TRIANGULATED"})) return ItemKind::tessellated;
    return entities.is_unknown(item) ? ItemKind::unsupported : ItemKind::other;
}

ItemConverter::ItemConverter(StepEntities &entities, Frames &frames) : entities_(entities), frames_(frames) {
    const Handle(XSControl_WorkSession) session = entities.reader.WS();
    session->TransferReader()->BeginTransfer();
    disable_healing(entities.reader);
    process_ = session->TransferReader()->TransientProcess();
    process_->SetGraph(session->HGraph());
}

bool ItemConverter::has_converted(const Entity &entity) const {
    return converted_.count(entity.get()) || process_->IsBound(entity);
}

bool ItemConverter::remove_damaged_faces(const Entity &entity) const {
    if (entities_.damage(entity).empty()) return true;
    if (!is_shell_of_faces(entity)) {
        const std::vector<Entity> shells = entities_.references(entity);
        const auto is_mended = [&](const Entity &shell) {
            return is<StepShape_ConnectedFaceSet>(shell) && remove_damaged_faces(shell);
        };
        return entities_.fault(entity).empty() && std::all_of(shells.begin(), shells.end(), is_mended);
    }
    std::vector<Handle(StepShape_Face)> faces;
    for (const auto &face : only<StepShape_Face>(entities_.references(entity)))
        if (entities_.damage(face).empty()) faces.push_back(face);
    if (faces.empty()) return false;
    const auto shell = as<StepShape_ConnectedFaceSet>(entity);
    shell->SetCfsFaces(array_of(faces, shell->CfsFaces()));
    return true;
}

std::size_t ItemConverter::count_faces(const Entity &entity) const {
    if (is<StepShape_Face>(entity) || is<StepGeom_Surface>(entity)) return 1;
    std::size_t count = 0;
    for (const Entity &below : entities_.references(entity))
        if (is<StepShape_ConnectedFaceSet>(below) || is<StepShape_Face>(below) || is<StepGeom_Surface>(below))
            count += count_faces(below);
    return count;
}

TopoDS_Shape ItemConverter::transfer(const Entity &item, const Representation &holder, std::string &loss) {
    // A representation of this item alone. Left to find the units itself, Open CASCADE might take those of a drawing.
    const Handle(StepShape_ShapeRepresentation) alone = new StepShape_ShapeRepresentation;
    alone->Init(holder->Name(), array_of(std::vector{as<StepRepr_RepresentationItem>(item)}, holder->Items()),
                holder->ContextOfItems());
    const int mapped_before = process_->NbMapped();
    const TopoDS_Shape shape = TransferBRep::ShapeResult(process_->Transferring(alone));
    if (has_run_out_of_memory()) throw std::bad_alloc();

    // Healing replaces an edge that failed. Nothing replaces a loop, a surface or a face.
    for (int i = mapped_before + 1; i <= process_->NbMapped() && loss.empty(); i++) {
        const Entity entity = process_->Mapped(i);
        const Handle(Transfer_Binder) binder = process_->MapItem(i);
        if (binder.IsNull() || !binder->Check()->HasFailed()) continue;
        if (entity == item || is<StepShape_Loop>(entity) || is<StepShape_Face>(entity) || is<StepGeom_Surface>(entity))
            loss =
                entities_.describe(entity) + " cannot be converted: " + std::string(trimmed(binder->Check()->CFail(1)));
    }
    return shape;
}

ShapeItem ItemConverter::convert(const Entity &item, const Representation &holder) {
    const auto [entry, is_new] = converted_.try_emplace(item.get());
    ShapeItem &result = entry->second;
    if (!is_new) return result;
    const ItemKind kind = kind_of(item, entities_);
    if (kind == ItemKind::surface_model) result.declared = Declared::surfaces;
    if (kind == ItemKind::solid) result.declared = Declared::solid;
    const Units &units = frames_.units(holder);
    result.loss = units.damage.empty() ? entities_.damage(item) : "has no known unit: " + units.damage;
    if (kind == ItemKind::unsupported) result.loss = entities_.why_unread(item);
    if (kind == ItemKind::unsupported || !units.damage.empty() || !remove_damaged_faces(item)) return result;

    const TopoDS_Shape shape = entities_.is_unknown(item) ? TopoDS_Shape() : transfer(item, holder, result.loss);
    std::size_t faces = 0;
    for (TopExp_Explorer each(shape, TopAbs_FACE); each.More(); each.Next()) faces++;
    if (kind == ItemKind::tessellated) {
        if (faces == 0) result.loss = tessellated_loss;
        result.shape = shape;
        return result;
    }
    if (const std::size_t given = count_faces(item); result.loss.empty() && (faces < given || faces == 0))
        result.loss = entities_.describe(item) + " cannot be converted whole: " + std::to_string(faces) + " of " +
                      counted(given, "face is", "faces are") + " left";
    if (faces > 0) result.shape = heal(shape, units.precision);
    if (has_run_out_of_memory()) throw std::bad_alloc();
    return result;
}
