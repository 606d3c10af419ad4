// Part of <vde/collision.hpp>: the interference check.
#ifndef VDE_CPP_CHECK_HPP
#define VDE_CPP_CHECK_HPP

#include "shape.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

enum class ClashKind : std::int32_t { clash = VDE_CLASH, contact = VDE_CONTACT, clearance = VDE_CLEARANCE };

/// As `vde_clash`.
struct Clash {
    std::uint32_t a = VDE_NO_INDEX, b = VDE_NO_INDEX;
    ClashKind kind = ClashKind::clash;
    std::uint32_t flags = 0;
    double distance = 0, depth = 0;
    PlainPoint point_a, point_b;
    PlainVector normal;
    std::uint32_t triangle_a = VDE_NO_INDEX, triangle_b = VDE_NO_INDEX;
    std::uint64_t reserved[2] = {};

    bool is_contained() const { return flags & VDE_FLAG_CONTAINED; }
    bool is_duplicate() const { return flags & VDE_FLAG_DUPLICATE; }
    bool is_crossing() const { return flags & VDE_FLAG_CROSSING; }
    bool has_open_mesh() const { return flags & VDE_FLAG_OPEN_MESH; }
};

/// As `vde_clash_options`.
struct ClashOptions {
    double tolerance = 0, clearance = 0;
    /// Stop at the first proof of a clash, whose depth is then only some value above the tolerance.
    bool kinds_only = false;
    /// Returns true to go on. False ends the call with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    /// The most threads for `World::check`. 0 leaves it to the world.
    std::uint32_t thread_count = 0;
};

namespace detail {

/// The result refers to `given`.
inline vde_clash_options c(const ClashOptions &given) {
    auto converted = options<vde_clash_options>();
    converted.flags = given.kinds_only ? VDE_CHECK_KINDS_ONLY : 0;
    converted.tolerance = given.tolerance;
    converted.clearance = given.clearance;
    converted.thread_count = given.thread_count;
    converted.user = const_cast<ClashOptions *>(&given);
    if (given.progress)
        converted.progress = [](void *user, std::size_t done, std::size_t total) noexcept {
            return shielded([&] { return int32_t(!static_cast<const ClashOptions *>(user)->progress(done, total)); });
        };
    return converted;
}

} // namespace detail

/// Empty if the shapes are neither a clash, a contact, nor within the clearance.
[[nodiscard]] inline std::optional<Clash> check(const Shape &a, const Pose &pose_a, const Shape &b, const Pose &pose_b,
                                                const ClashOptions &options = {}) {
    const vde_clash_options converted = detail::c(options);
    Clash clash;
    const auto status = vde_shape_check(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), &converted,
                                        detail::as<vde_clash>(&clash));
    return detail::found(status, clash);
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
