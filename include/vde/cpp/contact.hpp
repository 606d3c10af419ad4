// Part of <vde/collision.hpp>: contact manifolds.
#ifndef VDE_CPP_CONTACT_HPP
#define VDE_CPP_CONTACT_HPP

#include "shape.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// Warm-start data for contact queries. Keep one cache for each pair of shapes that is queried repeatedly.
struct ContactCache : vde_contact_cache {
    ContactCache() : vde_contact_cache() {}
};

/// One point of a manifold. `point_b - point_a = gap * normal`, and the gap is negative where the shapes overlap.
struct ContactPoint {
    PlainPoint point_a, point_b;
    double gap = 0;
};

/// A contact manifold: a range of one to four points, the deepest first. See `vde_manifold`.
struct Manifold {
    PlainVector normal;
    std::uint32_t count = 0, triangle = VDE_NO_INDEX;
    ContactPoint points[4];

    const ContactPoint *begin() const { return points; }
    const ContactPoint *end() const { return points + count; }
};

/// The contact manifold of two convex shapes. Empty if they are more than `max_distance` apart.
[[nodiscard]] inline std::optional<Manifold> convex_manifold(const Shape &a, const Pose &pose_a, const Shape &b,
                                                             const Pose &pose_b, double max_distance = 0,
                                                             ContactCache *cache = nullptr) {
    Manifold manifold;
    const auto status = vde_convex_manifold(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), max_distance,
                                            cache, detail::as<vde_manifold>(&manifold));
    return detail::found(status, manifold);
}

/// One manifold for each triangle of the mesh `a` that the convex shape `b` is in contact with. If `b` is a
/// mesh, one for each direction in which the two press on each other.
[[nodiscard]] inline std::vector<Manifold> mesh_manifolds(const Shape &a, const Pose &pose_a, const Shape &b,
                                                          const Pose &pose_b, double max_distance = 0) {
    std::vector<Manifold> manifolds;
    detail::visit_each<vde_manifold>(
        [&](vde_manifold_fn visit, void *user) {
            return vde_mesh_manifolds(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), max_distance, visit,
                                      user);
        },
        [&](const vde_manifold &manifold) {
            std::memcpy(detail::as<vde_manifold>(&manifolds.emplace_back()), &manifold, sizeof manifold);
            return true;
        });
    return manifolds;
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
