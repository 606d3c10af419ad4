#include "../base/text.hpp"
#include "matching.hpp"

#include <algorithm>

using namespace vde::collision;

namespace {

/// How far a part's surface has advanced past its end of an old depth, away from the other end.
double advance_past(const Part &part, const Point3D &end, const Point3D &other_end) {
    if (!part.shape().contains_point(part.pose, end)) return 0;
    const Vector3D outwards = end - other_end;
    return (part.shape().closest_point(part.pose, end)->point_a - end).dot(outwards) / outwards.norm();
}

/// A baseline's parts among those of this run, of which the ignored ones come last.
struct Revision {
    const Baseline &baseline;
    const Assembly &assembly;
    const Scope &scope;
    const ClashOptions &options;
    std::vector<const Part *> parts = {};
    std::vector<std::uint32_t> matches = {};
    /// The paths of the parts that are missing, and those of the parts that are left out, without their numbers.
    std::set<std::string> missing = {}, left_out = {};

    PartPair pair_of(const OldFinding &old) const { return std::minmax(matches[old.a], matches[old.b]); }

    bool is_worse(const Finding &now, const OldFinding &old) const {
        const Severity &was = old.severity;
        if (now.kind != was.kind) return now.kind < was.kind;
        // A change that equals the tolerance is not more than it, however it is rounded.
        const double margin = judged_with(now.judged_by, options).tolerance * (1 + 1e-5) + 1e-9;
        if (now.kind != ClashKind::clash) return now.gap < was.gap - margin;
        const double growth = now.depth - was.depth;
        if (growth <= margin || growth > margin + old.depth_error) return growth > margin;
        // A depth is a lower bound, so this one may only be measured better. It has really grown if a part has advanced
        // by about that much past its end of the old depth.
        const auto has_advanced = [&](std::uint32_t old_part, const Point3D &end, const Point3D &other_end) {
            const double advance = advance_past(*parts[matches[old_part]], end, other_end);
            return advance > margin / 2 && advance <= growth + old.depth_error;
        };
        return has_advanced(old.a, old.point_a, old.point_b) || has_advanced(old.b, old.point_b, old.point_a);
    }

    /// Why an old part was not checked this time. Empty if it was, or has been removed.
    std::string why_unchecked(std::uint32_t old_part) const {
        const std::uint32_t part = matches[old_part];
        if (part != VDE_NO_INDEX)
            return part >= assembly.parts.size()      ? "a part is ignored"
                   : missing.count(parts[part]->name) ? "some of a part is missing"
                                                      : "";
        if (left_out.count(without_numbers(baseline.parts[old_part].name))) return "a part is left out";
        return missing.empty() ? "" : "a part may be among what is missing";
    }

    /// Why the lack of an old finding does not show that it is resolved. Empty if it does.
    std::string why_unknown(const OldFinding &old, const Outcome &outcome) const {
        const PartPair pair = pair_of(old);
        for (const std::uint32_t part : {old.a, old.b})
            if (std::string cause = why_unchecked(part); !cause.empty()) return cause;
        if (pair.second == VDE_NO_INDEX) return "";
        if (!scope.includes(pair.first, pair.second)) return "the pair is not among those chosen";
        const Rule *rule = scope.rule_of(pair.first, pair.second);
        if (outcome.hidden.count(pair)) return "rule " + std::to_string(scope.index_of(rule) + 1) + " hides it";
        const ClashOptions limits = judged_with(rule, options);
        return old.severity.gap > std::max(limits.tolerance, limits.clearance) ? "its gap is beyond the clearance" : "";
    }
};

void warn_of_differences(const Revision &revision, Diagnostics &diagnostics) {
    const Baseline &baseline = revision.baseline;
    const auto warn = [&](const std::string &text) { diagnostics.warn("the baseline " + baseline.file + text); };
    if (baseline.tolerance != revision.options.tolerance || baseline.clearance != revision.options.clearance)
        warn(printed(" was made with tolerance %g mm and clearance %g mm, so a status may be due to the settings",
                     baseline.tolerance, baseline.clearance));
    if (!(baseline.selection == revision.scope.selection))
        warn(
            " was made with another --set-a, --set-b, --ignore or --as-one, so a finding may be new only to the check");

    std::size_t matched = 0, rescaled = 0;
    for (std::size_t i = 0; i < baseline.parts.size(); i++) {
        if (revision.matches[i] == VDE_NO_INDEX) continue;
        matched++;
        if (!baseline.parts[i].box) continue;
        const AABB3D &then = *baseline.parts[i].box, &now = revision.parts[revision.matches[i]]->bounds;
        const double ratio = (now.max - now.min).norm() / (then.max - then.min).norm();
        // No two units are closer than the centimetre and the inch.
        rescaled += ratio > 2.5 || ratio < 1 / 2.5;
    }
    if (matched == 0) warn(" has no part in common with this assembly");
    if (2 * rescaled > matched) warn(" has most parts at another size, as from another --unit");
}

} // namespace

Comparison compare(const Baseline &baseline, Outcome &outcome, const Assembly &assembly, const Scope &scope,
                   const ClashOptions &options, Diagnostics &diagnostics) {
    Revision revision{baseline, assembly, scope, options};
    for (const std::vector<Part> *parts : {&assembly.parts, &scope.ignored()})
        for (const Part &part : *parts) revision.parts.push_back(&part);
    revision.matches = match_parts(baseline.parts, revision.parts, options.tolerance);
    for (const Omission &omission : diagnostics.omissions()) revision.missing.insert(omission.part);
    for (const std::string &name : diagnostics.left_out()) revision.left_out.insert(without_numbers(name));
    warn_of_differences(revision, diagnostics);

    std::map<PartPair, Finding *> findings;
    for (Finding &found : outcome.findings) {
        found.status = Status::added;
        findings[{found.a, found.b}] = &found;
    }
    Comparison comparison{baseline};
    for (const OldFinding &old : baseline.findings) {
        if (const auto same = findings.find(revision.pair_of(old)); same != findings.end()) {
            Finding &found = *same->second;
            found.status = revision.is_worse(found, old) ? Status::worse : Status::unchanged;
            found.was = old.severity;
        } else {
            const std::string cause = revision.why_unknown(old, outcome);
            (cause.empty() ? comparison.resolved : comparison.not_compared).push_back({old, cause});
        }
    }
    return comparison;
}
