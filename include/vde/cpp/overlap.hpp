// Part of <vde/collision.hpp>: what two solids share, and the details of a finding.
#ifndef VDE_CPP_OVERLAP_HPP
#define VDE_CPP_OVERLAP_HPP

#include "check.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// The volume that two solids share. See `vde_common`.
struct CommonVolume {
    double volume = 0, volume_error = 0;
    PlainPoint centroid;
    std::uint32_t flags = 0, reserved = 0;

    bool has_open_mesh() const { return flags & VDE_FLAG_OPEN_MESH; }
};

/// See `vde_common_options`.
struct CommonOptions {
    /// Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    std::uint32_t thread_count = 0;
};

/// See `vde_escape_options`.
struct EscapeOptions {
    /// Zero allows any.
    PlainVector direction = {};
    double tolerance = 0;
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    std::uint32_t thread_count = 0;
};

/// One of the separate places of a finding. See `vde_region`.
struct ClashRegion {
    double gap = 0;
    PlainPoint point_a, point_b;
    PlainBox aabb;
    std::vector<std::uint32_t> triangles_a, triangles_b;
};

/// Where one face of A lies on one of B. See `vde_contact_patch`.
struct ContactPatch {
    double area = 0;
    PlainVector normal;
    std::uint32_t triangle_a = VDE_NO_INDEX, triangle_b = VDE_NO_INDEX;
    std::vector<std::vector<PlainPoint>> polygons;
};

/// A finding, and what was wanted of it. See `vde_details`.
struct ClashDetails {
    Clash finding;
    CommonVolume common;
    /// Empty if there is none.
    Shape body;
    PlainVector escape;
    double area = 0;
    std::vector<ClashRegion> regions;
    std::vector<ContactPatch> patches;
};

namespace detail {

/// For options with only threads and progress in common. The result borrows from `given`.
template <class C, class Options> C running(const Options &given) {
    auto converted = options<C>();
    converted.thread_count = given.thread_count;
    set_progress(converted, given.progress);
    return converted;
}

inline vde_escape_options c(const EscapeOptions &given) {
    auto converted = running<vde_escape_options>(given);
    converted.direction = {given.direction.x, given.direction.y, given.direction.z};
    converted.tolerance = given.tolerance;
    return converted;
}

inline ClashDetails copied(const vde_details &lent) {
    ClashDetails made;
    made.finding = copied(lent.finding);
    std::memcpy(as<vde_common>(&made.common), &lent.common, sizeof lent.common);
    vde_shape_retain(lent.body);
    made.body = Shape::adopt(lent.body);
    made.escape = lent.escape;
    made.area = lent.area;
    for (const vde_region *at = lent.regions; at != lent.regions + lent.region_count; at++)
        made.regions.push_back({at->gap,
                                at->point_a,
                                at->point_b,
                                {at->aabb.min, at->aabb.max},
                                {at->triangles_a, at->triangles_a + at->triangle_count_a},
                                {at->triangles_b, at->triangles_b + at->triangle_count_b}});
    for (const vde_contact_patch *at = lent.patches; at != lent.patches + lent.patch_count; at++) {
        made.patches.push_back({at->area, at->normal, at->triangle_a, at->triangle_b, {}});
        const vde_vec3 *corner = at->corners;
        for (std::size_t i = 0; i < at->polygon_count; corner += at->polygon_sizes[i++])
            made.patches.back().polygons.emplace_back(corner, corner + at->polygon_sizes[i]);
    }
    return made;
}

} // namespace detail

/// Empty if the solids share no volume.
[[nodiscard]] inline std::optional<CommonVolume> common_volume(const Shape &a, const Pose &pose_a, const Shape &b,
                                                               const Pose &pose_b, const CommonOptions &options = {}) {
    const auto converted = detail::running<vde_common_options>(options);
    CommonVolume common;
    const auto status = vde_shape_common(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), &converted,
                                         detail::as<vde_common>(&common));
    return detail::found(status, common);
}

/// A closed mesh of what the triangles of two solids share, in the world's frame. Empty if that has no volume.
[[nodiscard]] inline std::optional<Shape> common_body(const Shape &a, const Pose &pose_a, const Shape &b,
                                                      const Pose &pose_b, const CommonOptions &options = {}) {
    const auto converted = detail::running<vde_common_options>(options);
    vde_shape *body = nullptr;
    const auto status =
        vde_shape_new_common(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), &converted, &body);
    return detail::found(status, Shape::adopt(body));
}

/// The area of A's boundary that B's faces within the tolerance.
[[nodiscard]] inline double contact_area(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b,
                                         double tolerance) {
    double area = 0;
    detail::check(
        vde_shape_contact_area(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), tolerance, &area));
    return area;
}

/// A short translation that frees B. Empty if the solids do not overlap.
[[nodiscard]] inline std::optional<PlainVector> shape_escape(const Shape &a, const Pose &pose_a, const Shape &b,
                                                             const Pose &pose_b, const EscapeOptions &options = {}) {
    PlainVector move;
    const auto status = vde_shape_escape(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b),
                                         detail::address(detail::c(options)), detail::as<vde_vec3>(&move));
    return detail::found(status, move);
}

/// `check`, with the `VDE_DETAIL_*` that are wanted.
[[nodiscard]] inline std::optional<ClashDetails> check_details(const Shape &a, const Pose &pose_a, const Shape &b,
                                                               const Pose &pose_b, std::uint32_t wanted,
                                                               const ClashOptions &options = {}) {
    std::optional<ClashDetails> found;
    const auto describe = [&](vde_details_fn visit, void *user) {
        return vde_shape_describe(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), wanted,
                                  detail::address(detail::c(options)), visit, user);
    };
    detail::visit_each<vde_details>(describe,
                                    [&](const vde_details &lent) { return found = detail::copied(lent), true; });
    return found;
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
