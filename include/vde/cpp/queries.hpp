// Part of <vde/collision.hpp>: the functions and result types of ViewDesignEngine's vde::collision.
// <vde/collision.h> gives the rules of each, under the same name with vde_ in front.
#ifndef VDE_CPP_QUERIES_HPP
#define VDE_CPP_QUERIES_HPP

#include "lists.hpp"
#include "support.hpp"
#include "types.hpp"

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

// The bodies that several functions share. Rays are plain here, because constructing the engine's ray may normalise it.
namespace detail {

template <class Result> Result gjk_result(bool is_hit, const vde_gjk_result &r) {
    return {is_hit, r.distance, PlainPoint(r.point_a), PlainPoint(r.point_b), r.depth, PlainVector(r.normal)};
}

template <class Result, class Hit> Result triangle_result(const Hit &hit) {
    return {hit.t, hit.u, hit.v, PlainPoint(hit.point), static_cast<std::size_t>(hit.triangle)};
}

template <class Result> std::optional<Result> ray_triangle(const PlainRay &ray, const PlainTriangle &triangle) {
    vde_ray_tri_result hit;
    if (!check(vde_ray_triangle_intersect(c(ray), c(triangle), &hit))) return std::nullopt;
    return triangle_result<Result>(hit);
}

template <class Result, class Triangle>
std::optional<Result> ray_mesh(const PlainRay &ray, const std::vector<Triangle> &triangles) {
    const List<PlainTriangle> list(triangles);
    vde_ray_tri_result hit;
    if (!check(vde_ray_mesh_intersect(c(ray), list.data<vde_triangle>(), list.size(), &hit))) return std::nullopt;
    return triangle_result<Result>(hit);
}

template <class Result> std::optional<Result> ray_sphere(const PlainRay &ray, const PlainPoint &center, double radius) {
    vde_ray_sphere_result hit;
    if (!check(vde_ray_sphere_intersect(c(ray), c(center), radius, &hit))) return std::nullopt;
    return Result{hit.t, PlainPoint(hit.point), PlainVector(hit.normal)};
}

inline std::optional<double> ray_plane(const PlainRay &ray, const PlainPoint &point, const PlainVector &normal) {
    double t;
    if (!check(vde_ray_plane_intersect(c(ray), c(point), c(normal), &t))) return std::nullopt;
    return t;
}

} // namespace detail

inline namespace VDE_CPP_TYPES {

/// A support function: a convex shape's farthest point along a direction, which has any non-zero length.
using SupportFunc = std::function<Point3D(const Vector3D &)>;

/// The distance or penetration depth of two convex shapes. Moving A by `point_b - point_a`, which is
/// `(distance - depth) * normal`, brings the shapes to touching.
struct GJKResult {
    bool intersect = false;
    double distance = 0; ///< 0 if the shapes intersect.
    Point3D point_a = PlainPoint(), point_b = PlainPoint();
    double depth = 0;                ///< The penetration depth, or 0 if the shapes are apart.
    Vector3D normal = PlainVector(); ///< The unit normal, from A towards B.
};

struct RayTriResult {
    double t = 0, u = 0, v = 0;
    Point3D point = PlainPoint(); ///< `(1 - u - v) v0 + u v1 + v v2`
    std::size_t triangle = 0;     ///< The triangle's index in the list.
};

struct RaySphereResult {
    double t = 0;
    Point3D point = PlainPoint();
    Vector3D normal = PlainVector(); ///< The outward unit normal.
};

struct TriTriIntersection {
    bool intersects = false;
    Point3D p0 = PlainPoint(),
            p1 = PlainPoint(); ///< The ends of the common segment, which are equal for a single point.
};

[[nodiscard]] inline bool gjk_intersect(const SupportFunc &shape_a, const SupportFunc &shape_b) {
    return detail::query_supports(vde_gjk_intersect, shape_a, shape_b);
}

/// The distance between two convex shapes, or 0 if they intersect.
[[nodiscard]] inline double gjk_distance(const SupportFunc &shape_a, const SupportFunc &shape_b) {
    double distance = 0;
    detail::query_supports(vde_gjk_distance, shape_a, shape_b, &distance);
    return distance;
}

[[nodiscard]] inline GJKResult gjk_full(const SupportFunc &shape_a, const SupportFunc &shape_b) {
    vde_gjk_result result{};
    const bool is_hit = detail::query_supports(vde_gjk_full, shape_a, shape_b, &result);
    return detail::gjk_result<GJKResult>(is_hit, result);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_triangle_intersect(const Ray3Dd &ray, const Triangle3D &tri) {
    return detail::ray_triangle<RayTriResult>(ray, tri);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_triangle_intersect(const Point3D &origin, const Vector3D &dir,
                                                                        const Triangle3D &tri) {
    return detail::ray_triangle<RayTriResult>({origin, dir}, tri);
}

/// The slab test of a ray and a box. A miss leaves `tmin_out` and `tmax_out` unchanged.
inline bool ray_aabb_intersect(const Ray3Dd &ray, const AABB3D &box, double &tmin_out, double &tmax_out) {
    const PlainRay &plain_ray = ray;
    const PlainBox &plain_box = box;
    return detail::check(vde_ray_aabb_intersect(detail::c(plain_ray), detail::c(plain_box), &tmin_out, &tmax_out));
}

[[nodiscard]] inline std::optional<RaySphereResult> ray_sphere_intersect(const Ray3Dd &ray, const Point3D &center,
                                                                         double radius) {
    return detail::ray_sphere<RaySphereResult>(ray, center, radius);
}

[[nodiscard]] inline std::optional<RaySphereResult> ray_sphere_intersect(const Point3D &origin, const Vector3D &dir,
                                                                         const Point3D &center, double radius) {
    return detail::ray_sphere<RaySphereResult>({origin, dir}, center, radius);
}

[[nodiscard]] inline std::optional<double> ray_plane_intersect(const Ray3Dd &ray, const Point3D &plane_point,
                                                               const Vector3D &plane_normal) {
    return detail::ray_plane(ray, plane_point, plane_normal);
}

[[nodiscard]] inline std::optional<double> ray_plane_intersect(const Point3D &origin, const Vector3D &dir,
                                                               const Point3D &plane_point,
                                                               const Vector3D &plane_normal) {
    return detail::ray_plane({origin, dir}, plane_point, plane_normal);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_mesh_intersect(const Ray3Dd &ray,
                                                                    const std::vector<Triangle3D> &triangles) {
    return detail::ray_mesh<RayTriResult>(ray, triangles);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_mesh_intersect(const Point3D &origin, const Vector3D &dir,
                                                                    const std::vector<Triangle3D> &triangles) {
    return detail::ray_mesh<RayTriResult>({origin, dir}, triangles);
}

[[nodiscard]] inline bool sat_intersect(const std::vector<Point3D> &verts_a,
                                        const std::vector<std::array<int, 3>> &faces_a,
                                        const std::vector<Point3D> &verts_b,
                                        const std::vector<std::array<int, 3>> &faces_b) {
    static_assert(sizeof(std::array<int, 3>) == 3 * sizeof(int32_t));
    const auto indices = [](const auto &faces) { return reinterpret_cast<const int32_t *>(faces.data()); };
    const detail::List<PlainPoint> a(verts_a), b(verts_b);
    return detail::check(vde_sat_intersect(a.data<vde_vec3>(), a.size(), indices(faces_a), faces_a.size(),
                                           b.data<vde_vec3>(), b.size(), indices(faces_b), faces_b.size()));
}

[[nodiscard]] inline bool tri_tri_intersect(const Triangle3D &t1, const Triangle3D &t2) {
    const PlainTriangle &a = t1, &b = t2;
    return detail::check(vde_tri_tri_intersect(detail::c(a), detail::c(b)));
}

[[nodiscard]] inline TriTriIntersection tri_tri_intersect_detailed(const Triangle3D &t1, const Triangle3D &t2) {
    const PlainTriangle &a = t1, &b = t2;
    vde_segment ends{};
    const bool is_hit = detail::check(vde_tri_tri_intersect_detailed(detail::c(a), detail::c(b), &ends));
    return {is_hit, PlainPoint(ends.p0), PlainPoint(ends.p1)};
}

[[nodiscard]] inline bool tri_aabb_overlap(const Triangle3D &tri, const AABB3D &box) {
    const PlainTriangle &plain_triangle = tri;
    const PlainBox &plain_box = box;
    return detail::check(vde_tri_aabb_overlap(detail::c(plain_triangle), detail::c(plain_box)));
}

} // namespace VDE_CPP_TYPES
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
