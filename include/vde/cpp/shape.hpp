// Part of <vde/collision.hpp>: shapes and their queries.
#ifndef VDE_CPP_SHAPE_HPP
#define VDE_CPP_SHAPE_HPP

#include "rays.hpp"
#include "signed_distance.hpp"
#include "support.hpp"

#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// A pair of closest points, and their distance. See `vde_closest`.
struct Closest {
    double distance = 0;
    PlainPoint point_a, point_b;
    std::uint32_t triangle_a = VDE_NO_INDEX, triangle_b = VDE_NO_INDEX;
};

using TrianglePair = vde_triangle_pair;

struct Sphere {
    PlainPoint center;
    double radius = 0;
};

/// An oriented bounding box (OBB): `Shape::box(half_extents)` at `pose`.
struct OrientedBox {
    Pose pose;
    PlainVector half_extents;
};

/// The vertices and triangles of a convex hull. See `vde_hull_geometry`.
struct HullGeometry {
    std::vector<PlainPoint> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
};

/// A point of the profile of a solid of revolution. See `vde_profile_point`.
struct ProfilePoint {
    double radius = 0, z = 0, arc_radius = 0;
};

enum class Builder : std::uint32_t {
    top_down = VDE_BUILDER_TOP_DOWN,
    bottom_up = VDE_BUILDER_BOTTOM_UP,
    insertion = VDE_BUILDER_INSERTION
};

/// The settings for building a mesh. See `vde_mesh_options`.
struct MeshOptions {
    /// Bytes from one vertex to the next. 0 is tightly packed.
    std::uint32_t vertex_stride = 0;
    /// The index of the first vertex.
    std::uint32_t index_base = 0;
    /// How far the triangles may be from the true surface. A check adds it to its tolerance on depth.
    double deflection = 0;
    Builder builder = Builder::top_down;
    /// How often each triangle is hit, or empty.
    std::vector<double> weights = {};
    /// The maximum number of threads for the build. 0 uses the setting of `set_thread_count`.
    std::uint32_t thread_count = 0;
};

namespace detail {

template <class Real> constexpr std::uint32_t vertex_type() {
    static_assert(std::is_same_v<Real, double> || std::is_same_v<Real, float>, "pass the first vertex's x");
    return std::is_same_v<Real, float> ? VDE_VERTEX_FLOAT : VDE_VERTEX_DOUBLE;
}

/// Converts options to their C struct, which borrows from `given`.
inline vde_mesh_options c(const MeshOptions &given) {
    auto converted = options<vde_mesh_options>();
    converted.vertex_stride = given.vertex_stride;
    converted.index_base = given.index_base;
    converted.deflection = given.deflection;
    converted.builder = std::uint32_t(given.builder);
    converted.thread_count = given.thread_count;
    converted.weight_count = given.weights.size();
    converted.weights = given.weights.empty() ? nullptr : given.weights.data();
    return converted;
}

/// Binds the first arguments of a C query for triangle pairs, leaving the visitor.
template <class Query, class... Arguments> auto pair_query(Query query, Arguments... arguments) {
    return [=](vde_triangle_pair_fn visit, void *user) { return query(arguments..., visit, user); };
}

/// Runs a query from `pair_query`. An empty `visit` asks only whether there is any pair.
template <class Query> bool visit_pairs(Query query, const std::function<bool(const TrianglePair &)> &visit) {
    return visit ? visit_each<TrianglePair>(query, std::cref(visit)) : check(query(nullptr, nullptr));
}

} // namespace detail

/// An immutable shape. Copies share it, and any number of threads may query it.
///
/// `raycast`, `raycast_batch` and `probe` are inherited from RayTarget, in rays.hpp.
class Shape : public detail::RayTarget<Shape> {
public:
    /// A null shape, on which every query throws.
    Shape() = default;
    Shape(const Shape &other) noexcept : RayTarget(), handle_(other.handle_) { vde_shape_retain(handle_); }
    Shape(Shape &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Shape &operator=(Shape other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Shape() { vde_shape_release(handle_); }

    /// Takes over one reference to a shape from the C ABI.
    static Shape adopt(const vde_shape *handle) noexcept {
        Shape shape;
        shape.handle_ = handle;
        return shape;
    }

    /// A mesh from a host's own arrays. With no `indices`, each three vertices in turn are a triangle.
    template <class Real>
    static Shape mesh(const Real *xyz, std::size_t vertex_count, const std::uint32_t *indices,
                      std::size_t triangle_count, const MeshOptions &options = {}) {
        vde_mesh_options layout = detail::c(options);
        layout.vertex_type = detail::vertex_type<Real>();
        const auto *vertices = static_cast<const vde_vec3 *>(static_cast<const void *>(xyz));
        return make(vde_shape_new_mesh, vertices, vertex_count, indices, triangle_count, &layout);
    }

    /// A mesh from indexed points, which may be a host's own.
    static Shape mesh(const std::vector<PlainPoint> &vertices,
                      const std::vector<std::array<std::uint32_t, 3>> &triangles, const MeshOptions &options = {}) {
        return mesh<PlainPoint>(vertices, triangles, options);
    }
    template <class Point, class = detail::IfConverts<Point, PlainPoint>>
    static Shape mesh(const std::vector<Point> &vertices, const std::vector<std::array<std::uint32_t, 3>> &triangles,
                      const MeshOptions &options = {}) {
        return mesh(detail::List<PlainPoint>(vertices).data<double>(), vertices.size(),
                    reinterpret_cast<const std::uint32_t *>(triangles.data()), triangles.size(), packed(options));
    }

    /// A mesh from separate triangles, which may be the engine's.
    static Shape mesh(const std::vector<PlainTriangle> &triangles, const MeshOptions &options = {}) {
        return mesh<PlainTriangle>(triangles, options);
    }
    template <class Triangle, class = detail::IfConverts<Triangle, PlainTriangle>>
    static Shape mesh(const std::vector<Triangle> &triangles, const MeshOptions &options = {}) {
        const detail::List<PlainTriangle> list(triangles);
        return mesh(list.data<double>(), 3 * list.size(), nullptr, list.size(), packed(options));
    }

    // Round shapes lie along z, and a cone's apex is at +z.
    static Shape sphere(double radius) { return make(vde_shape_new_sphere, radius); }
    static Shape box(const PlainVector &half_extents) { return make(vde_shape_new_box, detail::c(half_extents)); }
    static Shape capsule(double radius, double half_height) { return make(vde_shape_new_capsule, radius, half_height); }
    static Shape cylinder(double radius, double half_height) {
        return make(vde_shape_new_cylinder, radius, half_height);
    }
    static Shape cone(double radius, double half_height) { return make(vde_shape_new_cone, radius, half_height); }
    static Shape frustum(double bottom_radius, double top_radius, double half_height) {
        return make(vde_shape_new_frustum, bottom_radius, top_radius, half_height);
    }
    /// The convex solid that a profile of lines and arcs sweeps about z. The points go upwards.
    static Shape revolved(const std::vector<ProfilePoint> &profile) {
        return make(vde_shape_new_revolved, detail::as<vde_profile_point>(profile.data()), profile.size());
    }
    static Shape ellipsoid(const PlainVector &radii) { return make(vde_shape_new_ellipsoid, detail::c(radii)); }

    static Shape hull(const std::vector<PlainPoint> &points) {
        return make(vde_shape_new_hull, detail::as<vde_vec3>(points.data()), points.size());
    }
    /// The convex hull of any range of a host's own points.
    template <class Points> static Shape hull(const Points &points) {
        return hull(std::vector<PlainPoint>(std::begin(points), std::end(points)));
    }

    /// A convex shape that keeps a support function. The function works in the shape's frame, on each query's thread.
    static Shape from_support(std::function<PlainPoint(const PlainVector &)> function) {
        using Function = decltype(function);
        auto kept = std::make_unique<Function>(std::move(function));
        const vde_support support = detail::support_of(*kept);
        const vde_release_fn release = [](void *user) noexcept { delete static_cast<Function *>(user); };
        Shape shape = make(vde_shape_new_support, &support, release);
        kept.release();
        return shape;
    }

    /// The union of posed shapes.
    static Shape compound(const std::vector<std::pair<Shape, Pose>> &children) {
        std::vector<vde_child> converted;
        for (const auto &child : children) converted.push_back({child.first.handle_, *detail::c(child.second)});
        return make(vde_shape_new_compound, converted.data(), converted.size());
    }

    const vde_shape *handle() const noexcept { return handle_; }
    explicit operator bool() const noexcept { return handle_ != nullptr; }

    /// The shape's closest point to `point`, as `point_a`. Empty if the distance exceeds `max_distance`.
    [[nodiscard]] std::optional<Closest> closest_point(const Pose &pose, const PlainPoint &point,
                                                       double max_distance = unlimited) const {
        return ask<Closest, vde_closest>(vde_shape_closest_point, pose, detail::c(point), max_distance);
    }

    /// True if the point is inside the shape or on its surface. A mesh is taken as a solid.
    [[nodiscard]] bool contains_point(const Pose &pose, const PlainPoint &point) const {
        return detail::check(vde_shape_contains_point(handle_, detail::c(pose), detail::c(point)));
    }

    /// The signed distance of each point from the shape as a solid. The points may be a host's own.
    [[nodiscard]] std::vector<SignedDistance> signed_distances(const Pose &pose, const std::vector<PlainPoint> &points,
                                                               const SignedDistanceOptions &options = {}) const {
        return signed_distances<PlainPoint>(pose, points, options);
    }
    template <class Point>
    [[nodiscard]] std::vector<SignedDistance> signed_distances(const Pose &pose, const std::vector<Point> &points,
                                                               const SignedDistanceOptions &options = {}) const {
        const detail::List<PlainPoint> list(points);
        std::vector<SignedDistance> found(list.size());
        detail::check(vde_shape_signed_distance_batch(handle_, detail::c(pose), list.data<vde_vec3>(), list.size(),
                                                      detail::address(detail::c(options)),
                                                      detail::as<vde_signed_distance>(found.data())));
        return found;
    }

    /// `raycast`, skipping the hits at or before a positive `range.t_min`.
    [[nodiscard]] std::optional<RayHit> raycast_after(const Pose &pose, const PlainRay &ray,
                                                      const RayRange &range) const {
        return ask<RayHit, vde_ray_hit>(vde_shape_raycast_after, pose, detail::c(ray), range.t_min, range.t_max);
    }
    template <class Ray = PlainRay>
    [[nodiscard]] std::vector<RayHit> raycast_after_batch(const Pose &pose, const std::vector<Ray> &rays,
                                                          const RayRange &range) const {
        const detail::List<PlainRay> list(rays);
        std::vector<RayHit> hits(list.size());
        detail::check(vde_shape_raycast_after_batch(handle_, detail::c(pose), list.data<vde_ray>(), list.size(),
                                                    range.t_min, range.t_max, detail::as<vde_ray_hit>(hits.data())));
        return hits;
    }

    // The support point and the three bounding volumes are empty only for an empty mesh.
    [[nodiscard]] std::optional<PlainPoint> support(const Pose &pose, const PlainVector &direction) const {
        return ask<PlainPoint, vde_vec3>(vde_shape_support, pose, detail::c(direction));
    }
    [[nodiscard]] std::optional<PlainBox> aabb(const Pose &pose = {}) const {
        return ask<PlainBox, vde_aabb>(vde_shape_aabb, pose);
    }
    [[nodiscard]] std::optional<Sphere> bounding_sphere(const Pose &pose = {}) const {
        return ask<Sphere, vde_sphere>(vde_shape_bounding_sphere, pose);
    }
    [[nodiscard]] std::optional<OrientedBox> oriented_box(const Pose &pose = {}) const {
        return ask<OrientedBox, vde_oriented_box>(vde_shape_oriented_box, pose);
    }

private:
    template <class T, class C, class Query, class... Arguments>
    std::optional<T> ask(Query query, const Pose &pose, Arguments... arguments) const {
        T result;
        return detail::found(query(handle_, detail::c(pose), arguments..., detail::as<C>(&result)), result);
    }

    template <class Create, class... Arguments> static Shape make(Create create, Arguments... arguments) {
        vde_shape *handle = nullptr;
        detail::check(create(arguments..., &handle));
        return adopt(handle);
    }

    /// The options without their stride, since the items of a `std::vector` are tightly packed.
    static MeshOptions packed(MeshOptions options) {
        options.vertex_stride = 0;
        return options;
    }

    friend RayTarget;
    static auto ray_queries() { return std::make_tuple(vde_shape_raycast, vde_shape_raycast_batch, vde_shape_probe); }

    const vde_shape *handle_ = nullptr;
};

/// True if a mesh is closed. Throws if the shape is no mesh.
[[nodiscard]] inline bool is_closed(const Shape &mesh) { return detail::check(vde_mesh_is_closed(mesh.handle())); }

/// Calls `visit` on each triangle of a mesh, in order, until `visit` returns false. True if there is a triangle.
inline bool visit_triangles(const Shape &mesh, const std::function<bool(const PlainTriangle &)> &visit) {
    const auto query = [&](vde_triangle_fn call, void *user) {
        return vde_mesh_visit_triangles(mesh.handle(), call, user);
    };
    if (!visit) return detail::check(query(nullptr, nullptr));
    return detail::visit_each<vde_triangle>(query, [&](const vde_triangle &t) { return visit({t.v0, t.v1, t.v2}); });
}

/// The vertices and triangles of a convex hull. Throws unless the shape came from `Shape::hull`.
[[nodiscard]] inline HullGeometry hull_geometry(const Shape &hull) {
    vde_hull_geometry lent;
    detail::check(vde_hull_get_geometry(hull.handle(), &lent));
    HullGeometry geometry{std::vector<PlainPoint>(lent.verts, lent.verts + lent.vert_count), {}};
    for (const std::uint32_t *i = lent.indices; i != lent.indices + 3 * lent.tri_count; i += 3)
        geometry.triangles.push_back({i[0], i[1], i[2]});
    return geometry;
}

/// The child that a result on a compound is from. See `vde_compound_locate`.
struct ChildTriangle {
    std::uint32_t child = VDE_NO_INDEX, triangle = VDE_NO_INDEX;
};

/// Traces a result's `triangle` to a child. Throws unless the shape is a compound.
[[nodiscard]] inline ChildTriangle locate_child(const Shape &compound, std::uint32_t triangle) {
    ChildTriangle found;
    detail::check(vde_compound_locate(compound.handle(), triangle, &found.child, &found.triangle));
    return found;
}

/// True if two shapes intersect, touching included. A mesh is taken as a surface, and a convex shape as a solid.
[[nodiscard]] inline bool intersect(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b) {
    return detail::check(vde_shape_intersect(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b)));
}

/// The closest points of two shapes. Empty if the shapes are more than `max_distance` apart.
[[nodiscard]] inline std::optional<Closest> distance(const Shape &a, const Pose &pose_a, const Shape &b,
                                                     const Pose &pose_b, double max_distance = unlimited) {
    Closest closest;
    const auto status = vde_shape_distance(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), max_distance,
                                           detail::as<vde_closest>(&closest));
    return detail::found(status, closest);
}

/// `intersect`, with each mesh taken as a solid.
[[nodiscard]] inline bool intersect_solids(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b) {
    return detail::check(vde_shape_intersect_solids(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b)));
}

/// `distance`, with each mesh taken as a solid.
[[nodiscard]] inline std::optional<Closest> distance_solids(const Shape &a, const Pose &pose_a, const Shape &b,
                                                            const Pose &pose_b, double max_distance = unlimited) {
    Closest closest;
    const auto status = vde_shape_distance_solids(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b),
                                                  max_distance, detail::as<vde_closest>(&closest));
    return detail::found(status, closest);
}

/// Calls `visit` on each pair of intersecting triangles, in order, until it returns false. True if there is a pair.
inline bool visit_triangle_pairs(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b,
                                 const std::function<bool(const TrianglePair &)> &visit) {
    const auto query =
        detail::pair_query(vde_mesh_triangle_pairs, a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b));
    return detail::visit_pairs(query, visit);
}

/// All pairs of intersecting triangles of two meshes, sorted.
[[nodiscard]] inline std::vector<TrianglePair> triangle_pairs(const Shape &a, const Pose &pose_a, const Shape &b,
                                                              const Pose &pose_b) {
    return detail::gathered<TrianglePair>(
        detail::pair_query(vde_mesh_triangle_pairs, a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b)));
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
