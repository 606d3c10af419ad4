// vde-collision, through its C ABI. ours-batch casts its rays with vde_shape_raycast_batch.
#include "jobs.hpp"

#include <cstdio>
#include <cstdlib>

namespace compare {
namespace {

using vde::collision::Shape;
using vde::collision::World;
using vde::collision::detail::c;

bool checked(vde_status status) {
    if (status >= 0) return status == VDE_HIT;
    std::fprintf(stderr, "%s: %s\n", vde_status_name(status), vde_last_error());
    std::_Exit(1);
}

double distance_of(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b, double bound) {
    vde_closest closest;
    const bool is_near = checked(vde_shape_distance(a.handle(), c(pose_a), b.handle(), c(pose_b), bound, &closest));
    return is_near ? closest.distance : INFINITY;
}

struct Mesh {
    Shape shape;

    explicit Mesh(const Part &part) : shape(part.shape()) {}
    double cast(const Ray3Dd &ray) const {
        vde_ray_hit hit;
        return checked(vde_shape_raycast(shape.handle(), nullptr, c(ray), unbounded, &hit)) ? hit.t : 0;
    }
    bool intersects(const Pose &pose, const Mesh &b, const Pose &pose_b) const {
        return checked(vde_shape_intersect(shape.handle(), c(pose), b.shape.handle(), c(pose_b)));
    }
    std::size_t pairs(const Pose &pose, const Mesh &b, const Pose &pose_b) const {
        std::size_t total = 0;
        const auto visit = [](void *user, const vde_triangle_pair *, std::size_t count) {
            return *static_cast<std::size_t *>(user) += count, 0;
        };
        checked(vde_mesh_triangle_pairs(shape.handle(), c(pose), b.shape.handle(), c(pose_b), visit, &total));
        return total;
    }
    double distance(const Pose &pose, const Mesh &b, const Pose &pose_b, double bound) const {
        return distance_of(shape, pose, b.shape, pose_b, bound);
    }
};

using Frames = std::shared_ptr<std::vector<std::vector<Pose>>>;

struct Boxes {
    Frames frames;
    World world;
    std::vector<vde_body> bodies;
    const BodyPair *found = nullptr;
    std::size_t count = 0;

    Boxes(const MovingBoxes &in, const Frames &poses) : frames(poses) {
        for (std::size_t i = 0; i < in.half.size(); i++)
            bodies.push_back(world.add(Shape::box(in.half[i]), (*frames)[0][i]));
    }
    void step(std::size_t frame) {
        checked(vde_world_set_poses(world.handle(), bodies.data(), c((*frames)[frame][0]), bodies.size()));
        checked(vde_world_candidates(world.handle(), &found, &count));
    }
    std::vector<BodyPair> candidates() const { return {found, found + count}; }
};

struct Ours : Backend {
    void start() override { checked(vde_set_thread_count(threads)); }

    Job job(const TrianglePairs &in) override {
        return each([&in](std::size_t i) { return checked(vde_tri_tri_intersect(c(in.a[i]), c(in.b[i]))); });
    }
    Job job(const Callbacks &in) override {
        if (!in.wants_distance)
            return each([&in](std::size_t i) { return checked(vde_gjk_intersect(&in.a[i], &in.b[i])); });
        return each([&in](std::size_t i) {
            double distance = 0;
            return checked(vde_gjk_distance(&in.a[i], &in.b[i], &distance)), distance;
        });
    }
    Job job(const ConvexPairs &in) override {
        const Shape shape = in.kind == ConvexPairs::Kind::box        ? Shape::box(in.half)
                            : in.kind == ConvexPairs::Kind::cylinder ? Shape::cylinder(in.half.x, in.half.z)
                                                                     : Shape::hull(in.hull.vertices);
        if (!in.wants_depth)
            return each([&in, shape](std::size_t i) { return distance_of(shape, in.a[i], shape, in.b[i], unbounded); });
        return each([&in, shape](std::size_t i) {
            vde_gjk_result result;
            return checked(vde_convex_contact(shape.handle(), c(in.a[i]), shape.handle(), c(in.b[i]), &result)),
                   result.depth;
        });
    }
    Job job(const Build &in) override { return build_job<Mesh>(in); }
    Job job(const Rays &in) override {
        if (variant != "batch") return ray_job<Mesh>(in);
        Job batch;
        batch.run = [&in, shape = in.mesh.shape(), hits = std::vector<vde_ray_hit>()](std::size_t begin,
                                                                                      std::size_t end) mutable {
            hits.resize(end - begin);
            checked(vde_shape_raycast_batch(shape.handle(), nullptr, c(in.rays[begin]), hits.size(), unbounded,
                                            hits.data()));
            double sum = 0;
            for (const vde_ray_hit &hit : hits) sum += std::isinf(hit.t) ? 0 : hit.t;
            return sum;
        };
        return batch;
    }
    Job job(const MeshPairs &in) override { return mesh_job<Mesh>(in); }
    Job job(const MovingBoxes &in) override {
        auto poses = mapped(in.centres, [](const auto &centres) { return mapped(centres, Pose::translation); });
        return broad_job<Boxes>(in, std::make_shared<Frames::element_type>(std::move(poses)));
    }
    Job job(const Assembly &in) override {
        const auto world = std::make_shared<World>();
        Job cold = each([&in, world](std::size_t) {
            const auto shapes = mapped(in.parts, [](const Part &part) { return part.shape(); });
            for (std::size_t i = 0; i < in.poses.size(); i++) world->add(shapes[in.part_of[i]], in.poses[i]);
            return in.clearance > 0 ? world->check({in.tolerance, in.clearance}).size() : world->collisions().size();
        });
        cold.reset = [world] { *world = World(); };
        return cold;
    }
};

} // namespace

Backend *new_backend() { return new Ours; }

} // namespace compare
