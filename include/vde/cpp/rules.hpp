// Part of <vde/collision.hpp>: a world's rules, sub-assemblies and sets of bodies.
#ifndef VDE_CPP_RULES_HPP
#define VDE_CPP_RULES_HPP

#include "world_options.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// How some pairs are judged. What it does not state is left to the check. See `vde_rule`.
struct ClashRule {
    std::optional<double> tolerance = {}, clearance = {};
    bool is_ignored = false;
    /// What `Clash::rule()` gives for the pairs that it judges.
    std::uint32_t id = 0;
};

/// A sub-assembly. As a parent, `VDE_NO_INDEX` is the world itself. See `vde_node`.
using AssemblyNode = vde_node;

/// See `VDE_NODE_DISABLED` and `VDE_NODE_ONE_PART`.
struct AssemblyOptions {
    bool is_enabled = true, is_one_part = false;
};

/// The bodies that pass all of these tests. See `vde_body_set`.
struct BodySet {
    std::optional<std::vector<Body>> bodies = {};
    AssemblyNode node = VDE_NO_INDEX;
    std::uint64_t groups = 0;
};

namespace detail {

inline vde_rule c(const ClashRule &given) {
    auto converted = options<vde_rule>();
    converted.flags = (given.is_ignored ? VDE_RULE_IGNORE : 0) | (given.tolerance ? VDE_RULE_TOLERANCE : 0) |
                      (given.clearance ? VDE_RULE_CLEARANCE : 0);
    converted.tolerance = given.tolerance.value_or(0);
    converted.clearance = given.clearance.value_or(0);
    converted.id = given.id;
    return converted;
}

/// Converts a set to its C struct, which borrows from `given`.
inline vde_body_set c(const BodySet &given) {
    auto converted = options<vde_body_set>();
    converted.groups = given.groups;
    converted.node = &given.node;
    // An empty list still needs a pointer that is not null.
    if (given.bodies) converted.bodies = given.bodies->empty() ? &given.node : given.bodies->data();
    if (given.bodies) converted.body_count = given.bodies->size();
    return converted;
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
