// Part of <vde/collision.hpp>: the settings of a world, of its bodies and of its queries.
#ifndef VDE_CPP_WORLD_OPTIONS_HPP
#define VDE_CPP_WORLD_OPTIONS_HPP

#include "threads.hpp"

#include <vector>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// A body's id: 0, 1, 2, ... in the order added, and never reused.
using Body = vde_body;

enum class BroadPhase : std::uint32_t {
    automatic = VDE_BROAD_PHASE_AUTO,
    sweep = VDE_BROAD_PHASE_SWEEP,
    tree = VDE_BROAD_PHASE_TREE
};

/// The settings of a World. See `vde_world_options`.
struct WorldOptions {
    BroadPhase broad_phase = BroadPhase::automatic;
    std::uint32_t max_pairs = 0, thread_count = 0;
    /// A host's thread pool. The world keeps a copy of the function.
    ParallelFor parallel_for = nullptr;
};

enum class Bounds : std::uint32_t {
    quick = VDE_BOUNDS_QUICK,
    tight = VDE_BOUNDS_TIGHT,
    any_rotation = VDE_BOUNDS_ANY_ROTATION
};

/// A body's properties other than its shape and pose. See `vde_body_options`.
struct BodyOptions {
    std::uint64_t groups = 1, ignored_groups = 0, user_value = 0;
    bool is_static = false, is_enabled = true;
    Bounds bounds = Bounds::quick;
};

/// Selects the pairs that a world lists. A group mask of 0 selects all groups. See `vde_pair_filter`.
struct PairFilter {
    std::uint64_t groups_a = 0, groups_b = 0;
    bool skip_static = false;
};

/// Selects the bodies that a query considers. A group mask of 0 selects all groups. See `vde_query_options`.
struct QueryOptions {
    std::uint64_t groups = 0;
    std::vector<Body> ignored = {};
    std::uint32_t thread_count = 0;
};

namespace detail {

inline vde_body_options c(const BodyOptions &given) {
    auto converted = options<vde_body_options>();
    converted.flags = (given.is_static ? VDE_BODY_STATIC : 0) | (given.is_enabled ? 0 : VDE_BODY_DISABLED);
    converted.groups = given.groups;
    converted.ignored_groups = given.ignored_groups;
    converted.user_value = given.user_value;
    converted.bounds = std::uint32_t(given.bounds);
    return converted;
}

inline vde_pair_filter c(const PairFilter &given) {
    auto converted = options<vde_pair_filter>();
    converted.flags = given.skip_static ? VDE_PAIRS_SKIP_STATIC : 0;
    converted.groups_a = given.groups_a;
    converted.groups_b = given.groups_b;
    return converted;
}

/// Converts options to their C struct, which borrows from `given`.
inline vde_query_options c(const QueryOptions &given) {
    auto converted = options<vde_query_options>();
    converted.thread_count = given.thread_count;
    converted.groups = given.groups;
    converted.ignored = given.ignored.data();
    converted.ignored_count = given.ignored.size();
    return converted;
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
