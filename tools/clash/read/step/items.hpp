// From one item of a STEP representation to a shape.
#pragma once
#include "../occt/shapes.hpp"
#include "frames.hpp"

#include <Transfer_TransientProcess.hxx>

enum class ItemKind {
    /// A placement, a point, an annotation or the like.
    other,
    wireframe,
    solid,
    surface_model,
    /// AP242's triangles.
    tessellated,
    mapped,
    /// May have a volume, but is not of a type that Open CASCADE converts.
    unsupported
};

ItemKind kind_of(const Entity &item, const StepEntities &entities);

constexpr const char *tessellated_loss =
    "is tessellated, which this version of Open CASCADE does not read; export it as a B-rep";

class ItemConverter {
public:
    ItemConverter(StepEntities &entities, Frames &frames);

    /// The healed shape in millimetres. Damaged faces are left out, and named in the result's `loss`.
    ShapeItem convert(const Entity &item, const Representation &holder);

    /// Whether an item, or a face of one, has been converted.
    bool has_converted(const Entity &entity) const;

private:
    /// Takes the damaged faces out of the item's shells, since Open CASCADE would crash on them. False if the damage is
    /// not in faces.
    bool remove_damaged_faces(const Entity &entity) const;
    std::size_t count_faces(const Entity &entity) const;
    TopoDS_Shape transfer(const Entity &item, const Representation &holder, std::string &loss);

    StepEntities &entities_;
    Frames &frames_;
    Handle(Transfer_TransientProcess) process_;
    std::unordered_map<const void *, ShapeItem> converted_;
};
