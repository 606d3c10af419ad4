// The units of STEP's representations, and the placements between them.
#pragma once
#include "entities.hpp"

#include <unordered_set>

struct Units {
    /// Millimetres in one unit of length.
    double length = 1;
    /// The file's own tolerance, in millimetres.
    double precision = 1e-4;
    /// False if the representation has no unit of length, so that millimetres are assumed.
    bool is_stated = false;
    /// Why the units cannot be known, or nothing.
    std::string damage = {};
};

/// A placement that the file does not give whole.
struct PlacementError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Works placements out in constant time, where Open CASCADE searches the whole assembly for each. All are in
/// millimetres, and may throw PlacementError.
class Frames {
public:
    explicit Frames(const StepEntities &entities) : entities_(entities) {}

    const Units &units(const Representation &representation);

    /// What takes the geometry of `child` into `parent`, for a relationship between the two in either order.
    Placement of_relationship(const Entity &relationship, bool is_child_first);
    /// What takes the geometry that a mapped item uses into the representation that holds the item.
    Placement of_mapped_item(const Entity &item, const Representation &holder);
    /// Open CASCADE moves a file's top product by an axis placement that nothing else uses, and so does this.
    Placement of_root(const Representation &representation);

private:
    Placement frame(const Entity &given, const Representation &holder);
    bool holds(const Representation &representation, const Entity &item);

    const StepEntities &entities_;
    std::unordered_map<const void *, Units> units_;
    std::unordered_map<const void *, std::unordered_set<const void *>> items_;
};
