// What the check finds.
#pragma once
#include "../scope/scope.hpp"

/// How bad a pair is, now or in a baseline.
struct Severity {
    vde::collision::ClashKind kind;
    double depth, distance, gap;
};

enum class Status { added, worse, unchanged };

/// Its bodies are indices into the assembly's parts.
struct Finding : vde::collision::Clash {
    /// The rule that has judged the pair, or null.
    const Rule *judged_by = nullptr;
    /// The index of the first finding of which this is a repeat, or else its own.
    std::size_t group = 0;
    /// With a baseline only.
    std::optional<Status> status = {};
    std::optional<Severity> was = {};

    // The details are there if a report wants them.

    /// Of a clash, and of a contact.
    std::optional<vde::collision::CommonVolume> common = {};
    std::optional<double> area = {};
    vde::collision::Shape body = {};
    std::vector<vde::collision::ClashRegion> regions = {};

    Severity severity() const { return {kind, depth, distance, gap}; }
    std::optional<double> volume() const { return common ? std::optional(common->volume) : std::nullopt; }
};

/// The indices of two parts, the lesser first.
using PartPair = std::pair<std::uint32_t, std::uint32_t>;

struct Outcome {
    /// Worst first: the deepest clashes, then contacts, then the narrowest gaps.
    std::vector<Finding> findings;
    /// The pairs that a rule has taken off the list or made milder, each with the kind that it would have had.
    std::map<PartPair, vde::collision::ClashKind> hidden;
};

/// The tolerance and the clearance of a pair whose rule is `rule`, which may be null.
inline vde::collision::ClashOptions judged_with(const Rule *rule, const vde::collision::ClashOptions &run) {
    if (!rule) return {run.tolerance, run.clearance};
    return {rule->tolerance.value_or(run.tolerance), rule->clearance.value_or(run.clearance)};
}
