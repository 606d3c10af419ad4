// Part of <vde/collision.hpp>: the settings of a world, of its bodies and of its queries.
#ifndef VDE_CPP_WORLD_OPTIONS_HPP
#define VDE_CPP_WORLD_OPTIONS_HPP

#include "threads.hpp"

#include <vector>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// 0, 1, 2, ... in the order added, and never reused.
using Body = vde_body;

enum class BroadPhase : std::uint32_t {
    automatic = VDE_BROAD_PHASE_AUTO,
    sweep = VDE_BROAD_PHASE_SWEEP,
    tree = VDE_BROAD_PHASE_TREE
};

/// As `vde_world_options`.
struct WorldOptions {
    BroadPhase broad_phase = BroadPhase::automatic;
    std::uint32_t max_pairs = 0, thread_count = 0;
    /// The world keeps a copy.
    ParallelFor parallel_for = nullptr;
};

enum class Bounds : std::uint32_t {
    quick = VDE_BOUNDS_QUICK,
    tight = VDE_BOUNDS_TIGHT,
    any_rotation = VDE_BOUNDS_ANY_ROTATION
};

/// As `vde_body_options`.
struct BodyOptions {
    std::uint64_t groups = 1, ignored_groups = 0, user_value = 0;
    bool is_static = false, is_enabled = true;
    Bounds bounds = Bounds::quick;
};

/// As `vde_pair_filter`. Groups of 0 are all.
struct PairFilter {
    std::uint64_t groups_a = 0, groups_b = 0;
    bool skip_static = false;
};

/// As `vde_query_options`. Groups of 0 are all.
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

/// The result refers to `given`.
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
