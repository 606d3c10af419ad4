// parry3d-f64, through parry/lib.rs. parry: its query functions. parry-bvtt: its tree-against-tree iterator.
#include "jobs.hpp"

namespace compare {

extern "C" {
bool parry_tri_tri(const Triangle3D *, const Triangle3D *);
bool parry_gjk_intersect(const vde_support *, const vde_support *);
double parry_gjk_distance(const vde_support *, const vde_support *);
void *parry_convex_new(ConvexPairs::Kind, const Vector3D *half, const Vector3D *points, std::size_t, const Pose *a,
                       const Pose *b, std::size_t);
double parry_convex_query(void *, std::size_t i, bool depth);
void *parry_mesh_new(const Vector3D *, std::size_t, const Face *, std::size_t);
void parry_mesh_free(void *);
double parry_mesh_cast(void *, const Ray3Dd *);
bool parry_mesh_intersects(void *, const Pose *, void *, const Pose *);
double parry_mesh_distance(void *, const Pose *, void *, const Pose *);
std::size_t parry_bvtt_pairs(void *, const Pose *, void *, const Pose *, std::size_t limit);
double parry_bvtt_distance(void *, const Pose *, void *, const Pose *, double bound);
void *parry_world_new(const Vector3D *centres, const Vector3D *half, std::size_t);
void parry_world_free(void *);
const BodyPair *parry_world_step(void *, const Vector3D *centres, std::size_t *count);
}

namespace {

struct Mesh {
    void *mesh;
    bool bvtt;
    Mesh(const Part &part, bool uses_bvtt)
        : mesh(
              parry_mesh_new(part.vertices.data(), part.vertices.size(), part.triangles.data(), part.triangles.size())),
          bvtt(uses_bvtt) {}
    ~Mesh() { parry_mesh_free(mesh); }
    double cast(const Ray3Dd &ray) const { return parry_mesh_cast(mesh, &ray); }
    std::size_t pairs(const Pose &pose, const Mesh &b, const Pose &pose_b, std::size_t limit = SIZE_MAX) const {
        return parry_bvtt_pairs(mesh, &pose, b.mesh, &pose_b, limit);
    }
    bool intersects(const Pose &pose, const Mesh &b, const Pose &pose_b) const {
        return bvtt ? pairs(pose, b, pose_b, 1) : parry_mesh_intersects(mesh, &pose, b.mesh, &pose_b);
    }
    double distance(const Pose &pose, const Mesh &b, const Pose &pose_b, double bound) const {
        return bvtt ? parry_bvtt_distance(mesh, &pose, b.mesh, &pose_b, bound)
                    : parry_mesh_distance(mesh, &pose, b.mesh, &pose_b);
    }
};

struct Boxes {
    const MovingBoxes &in;
    void *world;
    const BodyPair *found = nullptr;
    std::size_t count = 0;
    explicit Boxes(const MovingBoxes &given)
        : in(given), world(parry_world_new(in.centres[0].data(), in.half.data(), in.half.size())) {}
    ~Boxes() { parry_world_free(world); }
    void step(std::size_t frame) { found = parry_world_step(world, in.centres[frame].data(), &count); }
    std::vector<BodyPair> candidates() const { return {found, found + count}; }
};

struct Parry : Backend {
    bool bvtt() const { return variant == "bvtt"; }
    Job job(const TrianglePairs &in) override {
        return each([&in](std::size_t i) { return parry_tri_tri(&in.a[i], &in.b[i]); });
    }
    Job job(const Callbacks &in) override {
        if (in.wants_distance) return each([&in](std::size_t i) { return parry_gjk_distance(&in.a[i], &in.b[i]); });
        return each([&in](std::size_t i) { return parry_gjk_intersect(&in.a[i], &in.b[i]); });
    }
    Job job(const ConvexPairs &in) override {
        void *convex = parry_convex_new(in.kind, &in.half, in.hull.vertices.data(), in.hull.vertices.size(),
                                        in.a.data(), in.b.data(), in.a.size());
        return each([convex, depth = in.wants_depth](std::size_t i) { return parry_convex_query(convex, i, depth); });
    }
    Job job(const Build &in) override { return build_job<Mesh>(in, false); }
    Job job(const Rays &in) override { return ray_job<Mesh>(in, false); }
    Job job(const MeshPairs &in) override { return mesh_job<Mesh>(in, bvtt()); }
    Job job(const MovingBoxes &in) override { return broad_job<Boxes>(in); }
    Job job(const Assembly &in) override { return assembly_job<Mesh>(in, bvtt()); }
};

} // namespace

Backend *new_backend() { return new Parry; }

} // namespace compare
