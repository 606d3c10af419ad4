// Part of <vde/collision.hpp>: the interference check.
#ifndef VDE_CPP_CHECK_HPP
#define VDE_CPP_CHECK_HPP

#include "shape.hpp"

#include <functional>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

enum class ClashKind : std::int32_t { clash = VDE_CLASH, contact = VDE_CONTACT, clearance = VDE_CLEARANCE };

/// One finding of the interference check: a clash, a contact, or a pair within the clearance. See `vde_clash`.
struct Clash {
    std::uint32_t a = VDE_NO_INDEX, b = VDE_NO_INDEX;
    ClashKind kind = ClashKind::clash;
    std::uint32_t flags = 0;
    double distance = 0, depth = 0;
    PlainPoint point_a, point_b;
    PlainVector normal;
    std::uint32_t triangle_a = VDE_NO_INDEX, triangle_b = VDE_NO_INDEX;
    double gap = 0, gap_error = 0;

    bool is_contained() const { return flags & VDE_FLAG_CONTAINED; }
    bool is_duplicate() const { return flags & VDE_FLAG_DUPLICATE; }
    bool is_crossing() const { return flags & VDE_FLAG_CROSSING; }
    bool has_open_mesh() const { return flags & VDE_FLAG_OPEN_MESH; }
    bool is_uncertain() const { return flags & VDE_FLAG_UNCERTAIN; }
    /// The `id` of the world's rule that has judged the pair, or 0.
    std::uint32_t rule() const { return flags >> VDE_FLAG_RULE_SHIFT; }
};

/// The settings of the interference check. See `vde_clash_options`.
struct ClashOptions {
    double tolerance = 0, clearance = 0;
    /// Stops at the first proof of a clash. The penetration depth is then only some value above the tolerance.
    bool kinds_only = false;
    /// The progress callback. Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    /// The maximum number of threads: for a world's pairs, or for the topologies of one pair. 0 uses the world's
    /// setting, or else the process's.
    std::uint32_t thread_count = 0;

    // The rest is for a world's check.

    /// See `VDE_CHECK_WARM_START`, `VDE_CHECK_IN_NODE_FRAMES` and `VDE_CHECK_FINISH_PAIRS`.
    bool warm_start = false, in_node_frames = false, finish_pairs = false;
    /// Receives each finding as it is found. Returning false cancels the call.
    std::function<bool(const Clash &)> found = nullptr;
};

namespace detail {

/// Converts options to their C struct, which borrows from `given`.
inline vde_clash_options c(const ClashOptions &given) {
    auto converted = options<vde_clash_options>();
    converted.flags = (given.kinds_only ? VDE_CHECK_KINDS_ONLY : 0) | (given.warm_start ? VDE_CHECK_WARM_START : 0) |
                      (given.in_node_frames ? VDE_CHECK_IN_NODE_FRAMES : 0) |
                      (given.finish_pairs ? VDE_CHECK_FINISH_PAIRS : 0);
    converted.tolerance = given.tolerance;
    converted.clearance = given.clearance;
    converted.thread_count = given.thread_count;
    set_progress(converted, given.progress);
    return converted;
}

inline Clash copied(const vde_clash &lent) {
    Clash clash;
    std::memcpy(as<vde_clash>(&clash), &lent, sizeof lent);
    return clash;
}

} // namespace detail

/// The interference check of two solids. Empty if they neither clash, touch, nor lie within the clearance.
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
