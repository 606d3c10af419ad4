// FCL: OBBRSS trees, the dynamic AABB tree, and both GJK solvers (fcl: libccd's; fcl-indep: its own).
#include "jobs.hpp"

#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

namespace compare {
namespace {

fcl::Vector3d native(Vector3D v) { return {v.x, v.y, v.z}; }
fcl::Transform3d transform(const Pose &p) {
    fcl::Transform3d t = fcl::Transform3d::Identity();
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++) t(r, c) = p.m[r][c];
    return t;
}

struct Mesh {
    fcl::BVHModel<fcl::OBBRSSd> model;
    explicit Mesh(const Part &part) {
        model.beginModel(part.triangles.size(), part.vertices.size());
        model.addSubModel(mapped(part.vertices, native),
                          mapped(part.triangles, [](Face f) { return fcl::Triangle(f[0], f[1], f[2]); }));
        model.endModel();
    }
    std::size_t pairs(const Pose &pose, const Mesh &b, const Pose &pose_b, std::size_t limit = SIZE_MAX) const {
        fcl::CollisionResultd result;
        return fcl::collide(&model, transform(pose), &b.model, transform(pose_b), fcl::CollisionRequestd(limit),
                            result);
    }
    bool intersects(const Pose &pose, const Mesh &b, const Pose &pose_b) const { return pairs(pose, b, pose_b, 1); }
    double distance(const Pose &pose, const Mesh &b, const Pose &pose_b, double bound) const {
        fcl::DistanceResultd result(bound); // the traversal prunes against this
        fcl::distance(&model, transform(pose), &b.model, transform(pose_b), fcl::DistanceRequestd(), result);
        return result.min_distance;
    }
};

struct Boxes {
    const MovingBoxes &in;
    std::vector<fcl::CollisionObjectd> objects;
    fcl::DynamicAABBTreeCollisionManagerd manager;
    std::vector<BodyPair> found;
    explicit Boxes(const MovingBoxes &given) : in(given) {
        std::vector<fcl::CollisionObjectd *> all;
        objects.reserve(in.half.size());
        for (std::size_t i = 0; i < in.half.size(); i++) {
            all.push_back(&objects.emplace_back(std::make_shared<fcl::Boxd>(native(in.half[i] * 2)),
                                                fcl::Matrix3d::Identity(), native(in.centres[0][i])));
        }
        manager.registerObjects(all);
        manager.setup();
    }
    void step(std::size_t frame) {
        for (std::size_t i = 0; i < objects.size(); i++) {
            objects[i].setTranslation(native(in.centres[frame][i]));
            objects[i].computeAABB();
        }
        manager.update();
        found.clear();
        manager.collide(this, [](fcl::CollisionObjectd *a, fcl::CollisionObjectd *b, void *user) {
            Boxes &self = *static_cast<Boxes *>(user);
            self.found.push_back({std::uint32_t(a - self.objects.data()), std::uint32_t(b - self.objects.data())});
            return false;
        });
    }
    std::vector<BodyPair> candidates() const { return found; }
};

std::shared_ptr<fcl::CollisionGeometryd> convex(const ConvexPairs &in) {
    if (in.kind == ConvexPairs::Kind::box) return std::make_shared<fcl::Boxd>(native(in.half * 2));
    if (in.kind == ConvexPairs::Kind::cylinder) return std::make_shared<fcl::Cylinderd>(in.half.x, 2 * in.half.z);
    auto faces = std::make_shared<std::vector<int>>();
    for (Face f : in.hull.triangles) faces->insert(faces->end(), {3, int(f[0]), int(f[1]), int(f[2])});
    return std::make_shared<fcl::Convexd>(
        std::make_shared<std::vector<fcl::Vector3d>>(mapped(in.hull.vertices, native)), in.hull.triangles.size(),
        faces);
}

struct Fcl : Backend {
    Job job(const TrianglePairs &in) override {
        auto corners = [](const Triangle3D &t) { return std::array{native(t.v0), native(t.v1), native(t.v2)}; };
        return each([a = mapped(in.a, corners), b = mapped(in.b, corners)](std::size_t i) {
            return fcl::detail::Intersect<double>::intersect_Triangle(a[i][0], a[i][1], a[i][2], b[i][0], b[i][1],
                                                                      b[i][2]);
        });
    }
    Job job(const ConvexPairs &in) override {
        auto shape = convex(in);
        auto a = mapped(in.a, transform), b = mapped(in.b, transform);
        fcl::CollisionRequestd contact(1, true);
        fcl::DistanceRequestd distance(true);
        contact.gjk_solver_type = distance.gjk_solver_type = variant == "indep" ? fcl::GST_INDEP : fcl::GST_LIBCCD;
        if (in.wants_depth)
            return each([=, result = fcl::CollisionResultd()](std::size_t i) mutable {
                result.clear();
                bool hit = fcl::collide(shape.get(), a[i], shape.get(), b[i], contact, result);
                return hit ? std::abs(result.getContact(0).penetration_depth) : 0;
            });
        return each([=](std::size_t i) {
            fcl::DistanceResultd result;
            return fcl::distance(shape.get(), a[i], shape.get(), b[i], distance, result);
        });
    }
    Job job(const MeshPairs &in) override { return mesh_job<Mesh>(in); }
    Job job(const MovingBoxes &in) override { return broad_job<Boxes>(in); }
    Job job(const Assembly &in) override { return assembly_job<Mesh>(in); }
};

} // namespace

Backend *new_backend() { return new Fcl; }

} // namespace compare
