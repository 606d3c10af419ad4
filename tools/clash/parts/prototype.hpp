// A body at one size, with what has been worked out about it.
#pragma once
#include "../base/diagnostics.hpp"
#include "../model/assembly.hpp"
#include "../model/model.hpp"
#include "topology.hpp"

/// The largest coordinate that the library is exact for.
constexpr double max_coordinate = 1e30;

/// What the instances of a body share. Each property is worked out when it is first asked for.
class Prototype {
public:
    /// `library` adds up the time in the collision library. Throws if a vertex is not one that the library takes.
    Prototype(Surface surface, Stopwatch &library);

    const Surface &surface() const { return surface_; }
    const vde::collision::Shape &shape();
    /// Makes the shape without timing that, so that any thread may.
    void make_shape();
    std::shared_ptr<const Geometry> geometry();

    /// The edges with a triangle on one side only. A B-rep solid has none, whatever its triangles.
    const std::vector<HalfEdge> &boundary() { return shells().boundary; }

    /// Whether the body is closed, or so nearly closed that the library finds an inside behind most of its area.
    bool is_solid();

    /// The shells, each with its cavities, as bodies of their own. Empty unless there are several.
    const std::vector<std::shared_ptr<Prototype>> &lumps();

private:
    const Shells &shells();
    std::shared_ptr<Prototype> subset(std::vector<std::uint32_t> triangles) const;
    bool has_inside();

    Surface surface_;
    Stopwatch &library_;
    vde::collision::Shape shape_;
    std::vector<std::pair<int, std::string>> refused_faces_;
    std::shared_ptr<const Geometry> geometry_;
    std::optional<Shells> shells_;
    std::optional<bool> is_solid_;
    std::optional<std::vector<std::shared_ptr<Prototype>>> lumps_;
};

/// A body that is placed, as part of a file.
struct Instance {
    std::shared_ptr<Prototype> prototype;
    vde::collision::Pose pose;
};
