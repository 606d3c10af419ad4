// Part of <vde/collision.hpp>: the functions and result types of ViewDesignEngine's vde::collision.
// <vde/collision.h> gives the rules of each, under the same name with vde_ in front.
#ifndef VDE_CPP_QUERIES_HPP
#define VDE_CPP_QUERIES_HPP

#include "core.hpp"

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace vde::collision {
inline namespace abi1 {

/// Returns a point of a convex shape that is farthest along a direction, which is not zero but of any length.
using SupportFunc = std::function<Point3D(const Vector3D &)>;

/// Moving A by `point_b - point_a`, which is `(distance - depth) * normal`, brings the shapes to touching.
struct GJKResult {
    bool intersect = false;
    double distance = 0; ///< 0 when they meet.
    Point3D point_a, point_b;
    double depth = 0; ///< 0 when they are apart.
    Vector3D normal;  ///< Of unit length, from A towards B.
};

struct RayTriResult {
    double t = 0, u = 0, v = 0;
    Point3D point;            ///< `(1 - u - v) v0 + u v1 + v v2`
    std::size_t triangle = 0; ///< Its place in the list.
};

struct RaySphereResult {
    double t = 0;
    Point3D point;
    Vector3D normal; ///< Outward, of unit length.
};

struct TriTriIntersection {
    bool intersects = false;
    Point3D p0, p1; ///< Equal for a point.
};

namespace detail {

/// A C callback for a support function, which has to outlive it.
inline vde_support support_of(const SupportFunc &function) {
    const vde_support_fn call = [](void *user, const vde_vec3 *dir, vde_vec3 *out) noexcept {
        return shielded([&] {
            const Point3D point = (*static_cast<const SupportFunc *>(user))(*dir);
            *out = {point.x, point.y, point.z};
            return 0;
        });
    };
    return {function ? call : nullptr, const_cast<SupportFunc *>(&function)};
}

template <class Query> bool with_supports(const SupportFunc &a, const SupportFunc &b, Query query) {
    const vde_support support_a = support_of(a), support_b = support_of(b);
    return check(query(&support_a, &support_b));
}

inline GJKResult cpp(bool is_hit, const vde_gjk_result &r) {
    return {is_hit, r.distance, r.point_a, r.point_b, r.depth, r.normal};
}

inline RayTriResult cpp(const vde_ray_tri_result &r) {
    return {r.t, r.u, r.v, r.point, static_cast<std::size_t>(r.triangle)};
}

} // namespace detail

[[nodiscard]] inline bool gjk_intersect(const SupportFunc &shape_a, const SupportFunc &shape_b) {
    return detail::with_supports(shape_a, shape_b, vde_gjk_intersect);
}

/// 0 for shapes that meet.
[[nodiscard]] inline double gjk_distance(const SupportFunc &shape_a, const SupportFunc &shape_b) {
    double distance = 0;
    detail::with_supports(shape_a, shape_b, [&](auto a, auto b) { return vde_gjk_distance(a, b, &distance); });
    return distance;
}

[[nodiscard]] inline GJKResult gjk_full(const SupportFunc &shape_a, const SupportFunc &shape_b) {
    vde_gjk_result result{};
    const auto query = [&](auto a, auto b) { return vde_gjk_full(a, b, &result); };
    const bool is_hit = detail::with_supports(shape_a, shape_b, query);
    return detail::cpp(is_hit, result);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_triangle_intersect(const Ray3Dd &ray, const Triangle3D &tri) {
    vde_ray_tri_result hit;
    if (!detail::check(vde_ray_triangle_intersect(detail::c(ray), detail::c(tri), &hit))) return std::nullopt;
    return detail::cpp(hit);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_triangle_intersect(const Point3D &origin, const Vector3D &dir,
                                                                        const Triangle3D &tri) {
    return ray_triangle_intersect(Ray3Dd(origin, dir), tri);
}

/// Leaves `tmin_out` and `tmax_out` alone on a miss.
inline bool ray_aabb_intersect(const Ray3Dd &ray, const AABB3D &box, double &tmin_out, double &tmax_out) {
    return detail::check(vde_ray_aabb_intersect(detail::c(ray), detail::c(box), &tmin_out, &tmax_out));
}

[[nodiscard]] inline std::optional<RaySphereResult> ray_sphere_intersect(const Ray3Dd &ray, const Point3D &center,
                                                                         double radius) {
    vde_ray_sphere_result hit;
    if (!detail::check(vde_ray_sphere_intersect(detail::c(ray), detail::c(center), radius, &hit))) return std::nullopt;
    return RaySphereResult{hit.t, hit.point, hit.normal};
}

[[nodiscard]] inline std::optional<RaySphereResult> ray_sphere_intersect(const Point3D &origin, const Vector3D &dir,
                                                                         const Point3D &center, double radius) {
    return ray_sphere_intersect(Ray3Dd(origin, dir), center, radius);
}

[[nodiscard]] inline std::optional<double> ray_plane_intersect(const Ray3Dd &ray, const Point3D &plane_point,
                                                               const Vector3D &plane_normal) {
    double t;
    const auto status = vde_ray_plane_intersect(detail::c(ray), detail::c(plane_point), detail::c(plane_normal), &t);
    if (!detail::check(status)) return std::nullopt;
    return t;
}

[[nodiscard]] inline std::optional<double> ray_plane_intersect(const Point3D &origin, const Vector3D &dir,
                                                               const Point3D &plane_point,
                                                               const Vector3D &plane_normal) {
    return ray_plane_intersect(Ray3Dd(origin, dir), plane_point, plane_normal);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_mesh_intersect(const Ray3Dd &ray,
                                                                    const std::vector<Triangle3D> &triangles) {
    vde_ray_tri_result hit;
    const vde_triangle *list = detail::as<vde_triangle>(triangles.data());
    if (!detail::check(vde_ray_mesh_intersect(detail::c(ray), list, triangles.size(), &hit))) return std::nullopt;
    return detail::cpp(hit);
}

[[nodiscard]] inline std::optional<RayTriResult> ray_mesh_intersect(const Point3D &origin, const Vector3D &dir,
                                                                    const std::vector<Triangle3D> &triangles) {
    return ray_mesh_intersect(Ray3Dd(origin, dir), triangles);
}

[[nodiscard]] inline bool sat_intersect(const std::vector<Point3D> &verts_a,
                                        const std::vector<std::array<int, 3>> &faces_a,
                                        const std::vector<Point3D> &verts_b,
                                        const std::vector<std::array<int, 3>> &faces_b) {
    static_assert(sizeof(std::array<int, 3>) == 3 * sizeof(int32_t));
    const auto indices = [](const auto &faces) { return reinterpret_cast<const int32_t *>(faces.data()); };
    return detail::check(vde_sat_intersect(detail::as<vde_vec3>(verts_a.data()), verts_a.size(), indices(faces_a),
                                           faces_a.size(), detail::as<vde_vec3>(verts_b.data()), verts_b.size(),
                                           indices(faces_b), faces_b.size()));
}

[[nodiscard]] inline bool tri_tri_intersect(const Triangle3D &t1, const Triangle3D &t2) {
    return detail::check(vde_tri_tri_intersect(detail::c(t1), detail::c(t2)));
}

[[nodiscard]] inline TriTriIntersection tri_tri_intersect_detailed(const Triangle3D &t1, const Triangle3D &t2) {
    vde_segment ends{};
    const bool is_hit = detail::check(vde_tri_tri_intersect_detailed(detail::c(t1), detail::c(t2), &ends));
    return {is_hit, ends.p0, ends.p1};
}

[[nodiscard]] inline bool tri_aabb_overlap(const Triangle3D &tri, const AABB3D &box) {
    return detail::check(vde_tri_aabb_overlap(detail::c(tri), detail::c(box)));
}

} // namespace abi1
} // namespace vde::collision

#endif
