// Part of <vde/collision.hpp>: the queries on shapes that take or return the types of the original API.
#ifndef VDE_CPP_SHAPE_QUERIES_HPP
#define VDE_CPP_SHAPE_QUERIES_HPP

#include "contact.hpp"
#include "queries.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {
inline namespace VDE_CPP_TYPES {

/// The distance or the penetration depth of two convex shapes.
[[nodiscard]] inline GJKResult convex_contact(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b,
                                              ContactCache *cache = nullptr) {
    vde_gjk_result result{};
    const bool is_hit = detail::check(
        vde_convex_contact_cached(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), cache, &result));
    return detail::gjk_result<GJKResult>(is_hit, result);
}

/// A mesh's triangles, as they were given and in their order. Throws unless the shape is a mesh.
template <class Triangle = Triangle3D> [[nodiscard]] std::vector<Triangle> mesh_triangles(const Shape &mesh) {
    std::vector<Triangle> triangles;
    visit_triangles(mesh, [&](const PlainTriangle &triangle) { return triangles.push_back(triangle), true; });
    return triangles;
}

/// The original API's bounding volume hierarchy for rays. Every ray misses until `build` is called.
class BVH {
public:
    void build(const std::vector<Triangle3D> &triangles) { mesh_ = Shape::mesh(triangles); }

    [[nodiscard]] std::optional<RayTriResult> query_ray_nearest(const Ray3Dd &ray) const {
        if (!mesh_) return ray_mesh_intersect(ray, std::vector<Triangle3D>());
        const std::optional<RayHit> hit = mesh_.raycast(ray);
        if (!hit) return std::nullopt;
        return detail::triangle_result<RayTriResult>(*hit);
    }

private:
    Shape mesh_;
};

} // namespace VDE_CPP_TYPES
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
