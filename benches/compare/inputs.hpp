// The seeded inputs of the rows.
#pragma once

#include "backend.hpp"

namespace compare {

/// What the user has chosen. With no scene, the assembly is generated.
struct Sources {
    std::uint64_t seed = 1;
    std::string mesh, scene;
};

/// Two copies of the mesh, turned at random. For `intersect` they are within 2% of a diagonal of touching, for `pairs`
/// up to 25% deep, and for `distance` up to 5% apart.
MeshPairs mesh_pairs(const Sources &, MeshPairs::Query);

/// The same for a flat sheet with as many triangles as the mesh, and with both copies in one plane. If that is not
/// slanted it is z = 0, and they are in it exactly; otherwise to within rounding.
MeshPairs flush_pairs(const Sources &, MeshPairs::Query, bool is_slanted);

/// The pairs of `mesh_pairs`, 1e9 from the origin along each axis: by their vertices, or else by their poses.
MeshPairs far_pairs(const Sources &, MeshPairs::Query, bool by_vertices);

/// Triangles from the copies of `mesh_pairs` whose boxes overlap.
TrianglePairs triangle_pairs(const Sources &);

/// From anywhere in twice the mesh's box towards anywhere in it. The mesh is subdivided until it has `least_triangles`.
Rays rays(const Sources &, std::size_t least_triangles, std::size_t count);

/// Shapes about 2 across, which overlap for a depth and are otherwise slightly apart. `corners` is for a hull.
ConvexPairs convex_pairs(const Sources &, ConvexPairs::Kind, std::size_t corners, bool wants_depth);

/// Clouds of points, which are all apart for a distance. Otherwise half of them overlap.
Callbacks callbacks(const Sources &, std::size_t points, bool wants_distance);

/// The calls that those callbacks have had in this process.
extern std::uint64_t support_calls;

/// Boxes about 1 across that drift up to 0.1 along each axis in a frame, with about one pair for each box.
MovingBoxes moving_boxes(const Sources &, std::size_t count, std::size_t frames, int dimensions);

Assembly assembly(const Sources &, double tolerance, double clearance);

} // namespace compare
