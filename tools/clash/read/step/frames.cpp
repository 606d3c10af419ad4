#include "frames.hpp"

#include <STEPConstruct_UnitContext.hxx>
#include <Standard_Version.hxx>
#include <StepBasic_NamedUnit.hxx>
#include <StepGeom_Axis2Placement3d.hxx>
#include <StepGeom_CartesianPoint.hxx>
#include <StepGeom_CartesianTransformationOperator3d.hxx>
#include <StepGeom_Direction.hxx>
#include <StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx.hxx>
#include <StepGeom_GeometricRepresentationContextAndGlobalUnitAssignedContext.hxx>
#include <StepRepr_GlobalUncertaintyAssignedContext.hxx>
#include <StepRepr_GlobalUnitAssignedContext.hxx>
#include <StepRepr_ItemDefinedTransformation.hxx>
#include <StepRepr_MappedItem.hxx>
#include <StepRepr_RepresentationMap.hxx>
#include <StepRepr_RepresentationRelationshipWithTransformation.hxx>

namespace {

Vector3D direction(const Handle(StepGeom_Direction) & given, const Vector3D &otherwise) {
    if (given.IsNull() || given->NbDirectionRatios() < 3) return otherwise;
    const Vector3D ratios(given->DirectionRatiosValue(1), given->DirectionRatiosValue(2),
                          given->DirectionRatiosValue(3));
    return ratios == Vector3D() ? otherwise : ratios.normalized();
}

/// The axes of ISO 10303-42: `z`, the part of `x` that is square to it, and their product.
std::array<Vector3D, 3> axes_from(const Vector3D &z, const Vector3D &x) {
    Vector3D y = z.cross(x);
    if (y.norm() < 1e-12) y = z.cross(std::abs(z.x) < 0.9 ? Vector3D(1, 0, 0) : Vector3D(0, 1, 0));
    y = y.normalized();
    return {y.cross(z), y, z};
}

Placement inverse_of_rigid(const Placement &placement) {
    const auto &[x, y, z] = placement.axes;
    Placement inverse{{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}}};
    inverse.shift = -inverse.linear(placement.shift);
    return inverse;
}

} // namespace

const Units &Frames::units(const Representation &representation) {
    const Entity context = representation->ContextOfItems();
    const auto [entry, is_new] = units_.try_emplace(context.IsNull() ? Entity(representation).get() : context.get());
    Units &found = entry->second;
    if (!is_new) return found;
    if (context.IsNull()) return found.damage = entities_.fault(representation), found;

    auto assigned = as<StepRepr_GlobalUnitAssignedContext>(context);
    Handle(StepRepr_GlobalUncertaintyAssignedContext) uncertainty;
    if (const auto both = as<StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx>(context)) {
        assigned = both->GlobalUnitAssignedContext();
        uncertainty = both->GlobalUncertaintyAssignedContext();
    } else if (const auto one = as<StepGeom_GeometricRepresentationContextAndGlobalUnitAssignedContext>(context)) {
        assigned = one->GlobalUnitAssignedContext();
    }
    for (const auto &unit : only<StepBasic_NamedUnit>(entities_.references(context)))
        if (!entities_.damage(unit).empty() && !contains(entities_.type_name(unit), "SOLID_ANGLE"))
            return found.damage = entities_.damage(unit), found;

    STEPConstruct_UnitContext factors;
    if (!assigned.IsNull() && !assigned->Units().IsNull()) {
#if OCC_VERSION_HEX >= 0x070800
        factors.ComputeFactors(assigned, StepData_Factors());
#else
        factors.ComputeFactors(assigned);
#endif
        found.is_stated = factors.LengthDone();
    }
    if (!found.is_stated || !factors.PlaneAngleDone()) found.damage = entities_.damage(context);
    if (!found.is_stated) return found;
    found.length = factors.LengthFactor();
    if (!uncertainty.IsNull() && entities_.damage(context).empty()) {
        factors.ComputeTolerance(uncertainty);
        if (factors.HasUncertainty()) found.precision = factors.Uncertainty() * found.length;
    }
    return found;
}

bool Frames::holds(const Representation &representation, const Entity &item) {
    const auto [entry, is_new] = items_.try_emplace(representation.get());
    if (is_new)
        for (const Entity &each : entities_.references(representation)) entry->second.insert(each.get());
    return entry->second.count(item.get());
}

Placement Frames::frame(const Entity &given, const Representation &holder) {
    for (const std::string &damage : {entities_.damage(given), units(holder).damage})
        if (!damage.empty()) throw PlacementError(damage);
    const auto position = [&](const Handle(StepGeom_CartesianPoint) & point) {
        if (point->NbCoordinates() < 3) throw PlacementError(entities_.describe(point) + " is not in three dimensions");
        return Point3D(point->CoordinatesValue(1), point->CoordinatesValue(2), point->CoordinatesValue(3)) *
               units(holder).length;
    };
    if (const auto axis = as<StepGeom_Axis2Placement3d>(given))
        return {axes_from(direction(axis->Axis(), {0, 0, 1}), direction(axis->RefDirection(), {1, 0, 0})),
                position(axis->Location())};
    const auto matrix = as<StepGeom_CartesianTransformationOperator3d>(given);
    if (matrix.IsNull())
        throw PlacementError(given.IsNull() ? "an axis is missing" : entities_.describe(given) + " is no placement");
    Placement placement{axes_from(direction(matrix->Axis3(), {0, 0, 1}), direction(matrix->Axis1(), {1, 0, 0})),
                        position(matrix->LocalOrigin())};
    if (direction(matrix->Axis2(), placement.axes[1]).dot(placement.axes[1]) < 0) placement.axes[1] *= -1;
    return placement * Placement::scaling(matrix->HasScale() ? matrix->Scale() : 1);
}

Placement Frames::of_relationship(const Entity &relationship, bool is_child_first) {
    if (const std::string fault = entities_.fault(relationship); !fault.empty()) throw PlacementError(fault);
    const auto moved = as<StepRepr_RepresentationRelationshipWithTransformation>(relationship);
    if (moved.IsNull()) return {};
    const Entity how = moved->TransformationOperator().Value();
    const auto items = as<StepRepr_ItemDefinedTransformation>(how);
    Placement placement;
    if (items.IsNull()) {
        placement = frame(how, moved->Rep2());
    } else {
        if (const std::string fault = entities_.fault(items); !fault.empty()) throw PlacementError(fault);
        Entity from = items->TransformItem1(), to = items->TransformItem2();
        // Some programs give the two axes in the wrong order.
        if (!(holds(moved->Rep1(), from) && holds(moved->Rep2(), to)) && holds(moved->Rep1(), to) &&
            holds(moved->Rep2(), from))
            std::swap(from, to);
        placement = frame(to, moved->Rep2()) * inverse_of_rigid(frame(from, moved->Rep1()));
    }
    if (is_child_first) return placement;
    const double scale = placement.axes[0].norm();
    return Placement::scaling(items.IsNull() ? 1 / (scale * scale) : 1) * inverse_of_rigid(placement);
}

Placement Frames::of_mapped_item(const Entity &item, const Representation &holder) {
    const auto mapped = as<StepRepr_MappedItem>(item);
    const auto map = mapped->MappingSource();
    return frame(mapped->MappingTarget(), holder) *
           inverse_of_rigid(frame(map->MappingOrigin(), map->MappedRepresentation()));
}

Placement Frames::of_root(const Representation &representation) {
    Placement placement;
    if (!only<StepRepr_RepresentationMap>(entities_.users(representation)).empty()) return placement;
    for (const auto &axis : only<StepGeom_Axis2Placement3d>(entities_.references(representation))) {
        if (!only<StepRepr_ItemDefinedTransformation>(entities_.users(axis)).empty()) continue;
        const Placement each = frame(axis, representation);
        const double turn = (each.axes[0] - Vector3D(1, 0, 0)).norm() + (each.axes[2] - Vector3D(0, 0, 1)).norm();
        if (each.shift.norm() > 1e-7 || turn > 1e-12) placement = each;
    }
    return placement;
}
