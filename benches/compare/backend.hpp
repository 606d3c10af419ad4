// What a backend sees: the inputs of each kind of row, and the job that it makes of them.
#pragma once

#include "geometry.hpp"

#include <functional>
#include <string>

namespace compare {

// The comment on each kind of input says what one operation adds to the checksum.

/// 1 for a hit.
struct TrianglePairs {
    std::vector<Triangle3D> a, b;
};

/// 1 for a hit, or the distance.
struct Callbacks {
    bool wants_distance = false;
    std::vector<vde_support> a, b;
    /// What the callbacks read.
    std::vector<std::vector<Point3D>> clouds;
};

/// The distance, or the depth.
struct ConvexPairs {
    enum class Kind : int { hull, box, cylinder } kind = Kind::hull;
    bool wants_depth = false;
    Part hull;
    /// A cylinder lies along z, with the radius `half.x`.
    Vector3D half;
    std::vector<Pose> a, b;
};

/// The `t` of the nearest hit.
struct Rays {
    Part mesh;
    std::vector<Ray3Dd> rays;
};

/// One operation builds the mesh and casts every ray, so that nothing is left to be built later.
struct Build : Rays {};

/// 1 for a hit, the number of pairs of triangles, or the distance.
struct MeshPairs {
    enum class Query { intersect, pairs, distance } query = Query::intersect;
    Part mesh;
    Pose a;
    std::vector<Pose> b;
};

/// The number of pairs that overlap. Operation `i` moves every box to frame `i + 1`.
struct MovingBoxes {
    std::vector<Vector3D> half;
    /// By frame, and then by box.
    std::vector<std::vector<Point3D>> centres;

    AABB3D box(std::size_t frame, std::size_t i) const {
        return {centres[frame][i] - half[i], centres[frame][i] + half[i]};
    }
};

/// The number of pairs of bodies that are within the clearance or, if that is 0, whose surfaces meet.
struct Assembly {
    double tolerance = 0, clearance = 0;
    std::vector<Part> parts;
    std::vector<std::uint32_t> part_of;
    std::vector<Pose> poses;
};

struct Job {
    /// What is timed: some of the operations. It returns their checksum.
    std::function<double(std::size_t begin, std::size_t end)> run;
    /// Runs before each pass, if it is set.
    std::function<void()> reset;
    /// For moving boxes, the last frame's candidates.
    std::function<std::vector<BodyPair>()> candidates;
};

/// A library, in a module and a process of its own. It overrides the jobs for the rows that name it.
struct Backend {
    /// What follows the dash in a name such as "embree-robust".
    std::string variant;
    unsigned threads = 1;

    virtual ~Backend() = default;
    /// Runs once, before the job is made.
    virtual void start() {}
    virtual Job job(const TrianglePairs &) { return {}; }
    virtual Job job(const Callbacks &) { return {}; }
    virtual Job job(const ConvexPairs &) { return {}; }
    virtual Job job(const Build &) { return {}; }
    virtual Job job(const Rays &) { return {}; }
    virtual Job job(const MeshPairs &) { return {}; }
    virtual Job job(const MovingBoxes &) { return {}; }
    virtual Job job(const Assembly &) { return {}; }
};

/// The one export of a module.
extern "C" __attribute__((visibility("default"))) Backend *new_backend();

} // namespace compare
