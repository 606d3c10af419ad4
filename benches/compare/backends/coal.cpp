// coal: OBBRSS trees, the dynamic AABB tree, and GJK plain (coal) or accelerated (coal-nesterov).
#include "jobs.hpp"

#include <coal/BVH/BVH_model.h>
#include <coal/broadphase/broadphase_dynamic_AABB_tree.h>
#include <coal/collision.h>
#include <coal/distance.h>

namespace compare {
namespace {

coal::Vec3s native(Vector3D v) { return {v.x, v.y, v.z}; }
coal::Transform3s transform(const Pose &p) {
    coal::Matrix3s rotation;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) rotation(r, c) = p.m[r][c];
    return {rotation, coal::Vec3s(p.m[0][3], p.m[1][3], p.m[2][3])};
}

struct Mesh {
    coal::BVHModel<coal::OBBRSS> model;
    explicit Mesh(const Part &part) {
        model.beginModel(part.triangles.size(), part.vertices.size());
        model.addSubModel(mapped(part.vertices, native),
                          mapped(part.triangles, [](Face f) { return coal::Triangle(f[0], f[1], f[2]); }));
        model.endModel();
    }
    double cast(const Ray3Dd &) const { return NAN; } // coal has no rays: its build row has no checksum
    std::size_t pairs(const Pose &pose, const Mesh &b, const Pose &pose_b, std::size_t limit = SIZE_MAX) const {
        coal::CollisionRequest request(coal::NO_REQUEST, limit);
        request.break_distance = request.distance_upper_bound = 0; // stop as soon as a pair is known to be apart
        coal::CollisionResult result;
        return coal::collide(&model, transform(pose), &b.model, transform(pose_b), request, result);
    }
    bool intersects(const Pose &pose, const Mesh &b, const Pose &pose_b) const { return pairs(pose, b, pose_b, 1); }
    double distance(const Pose &pose, const Mesh &b, const Pose &pose_b, double bound) const {
        coal::DistanceResult result(bound); // the traversal prunes against this
        coal::distance(&model, transform(pose), &b.model, transform(pose_b), coal::DistanceRequest(true, false),
                       result);
        return result.min_distance;
    }
};

struct Boxes : coal::CollisionCallBackBase {
    const MovingBoxes &in;
    std::vector<coal::CollisionObject> objects;
    coal::DynamicAABBTreeCollisionManager manager;
    std::vector<BodyPair> found;
    explicit Boxes(const MovingBoxes &given) : in(given) {
        std::vector<coal::CollisionObject *> all;
        objects.reserve(in.half.size());
        for (std::size_t i = 0; i < in.half.size(); i++) {
            all.push_back(&objects.emplace_back(std::make_shared<coal::Box>(native(in.half[i] * 2)),
                                                coal::Matrix3s::Identity(), native(in.centres[0][i])));
        }
        manager.registerObjects(all);
        manager.setup();
    }
    bool collide(coal::CollisionObject *a, coal::CollisionObject *b) override {
        found.push_back({std::uint32_t(a - objects.data()), std::uint32_t(b - objects.data())});
        return false;
    }
    void step(std::size_t frame) {
        for (std::size_t i = 0; i < objects.size(); i++) {
            objects[i].setTranslation(native(in.centres[frame][i]));
            objects[i].computeAABB();
        }
        manager.update();
        found.clear();
        manager.collide(this);
    }
    std::vector<BodyPair> candidates() const { return found; }
};

std::shared_ptr<coal::CollisionGeometry> convex(const ConvexPairs &in) {
    if (in.kind == ConvexPairs::Kind::box) return std::make_shared<coal::Box>(native(in.half * 2));
    if (in.kind == ConvexPairs::Kind::cylinder) return std::make_shared<coal::Cylinder>(in.half.x, 2 * in.half.z);
    auto points = std::make_shared<std::vector<coal::Vec3s>>(mapped(in.hull.vertices, native));
    return std::shared_ptr<coal::CollisionGeometry>(coal::ConvexBase::convexHull(points, points->size(), true, "Qt"));
}

struct Coal : Backend {
    Job job(const ConvexPairs &in) override {
        auto shape = convex(in);
        shape->computeLocalAABB();
        coal::DistanceRequest request(true, in.wants_depth);
        request.gjk_initial_guess = coal::BoundingVolumeGuess;
        if (variant == "nesterov") request.gjk_variant = coal::NesterovAcceleration;
        auto compute = std::make_shared<coal::ComputeDistance>(shape.get(), shape.get()); // keeps its solver's buffers
        return each([shape, request, compute, a = mapped(in.a, transform), b = mapped(in.b, transform)](std::size_t i) {
            coal::DistanceResult result;
            return std::abs((*compute)(a[i], b[i], request, result));
        });
    }
    Job job(const Build &in) override { return build_job<Mesh>(in); }
    Job job(const MeshPairs &in) override { return mesh_job<Mesh>(in); }
    Job job(const MovingBoxes &in) override { return broad_job<Boxes>(in); }
    Job job(const Assembly &in) override { return assembly_job<Mesh>(in); }
};

} // namespace

Backend *new_backend() { return new Coal; }

} // namespace compare
