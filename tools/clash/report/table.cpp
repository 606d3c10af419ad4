// The table and its summary, for a terminal.
#include "../base/text.hpp"
#include "report.hpp"

#include <algorithm>
#include <cmath>

using namespace vde::collision;

namespace {

/// Rounded up, so that it is still a bound.
std::string error_cell(double error) {
    return std::isfinite(error) ? printed("%8.4f", std::ceil(error * 1e4 - 1e-4) / 1e4 + 0.0) : std::string(8, ' ');
}

std::string measure_cell(std::optional<double> value) {
    return value ? printed(*value < 1e4 ? "%10.4g  " : "%10.0f  ", *value) : std::string(12, ' ');
}

/// With no separators in the number, since scripts read these lines.
std::string tally(std::size_t count, const char *one, const char *many) {
    return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

std::string heading(const Report &report) {
    const AABB3D box = report.assembly.bounds();
    const Vector3D size = box.max - box.min;
    std::string text = tally(report.assembly.parts.size(), "part", "parts") +
                       printed(" in %.6g x %.6g x %.6g mm; tolerance %g mm, clearance %g mm\n", size.x, size.y, size.z,
                               report.options.tolerance, report.options.clearance);
    const Selection &chosen = report.scope.selection;
    const auto listed = [](const std::vector<std::string> &patterns) { return printable(joined(patterns, ", ")); };
    if (!chosen.set_a.empty())
        text += "only " + listed(chosen.set_a) + " against " +
                (chosen.set_b.empty() ? "the rest" : listed(chosen.set_b)) + '\n';
    if (!chosen.ignore.empty())
        text += tally(report.scope.ignored().size(), "part", "parts") + " ignored: " + listed(chosen.ignore) + '\n';
    if (!chosen.as_one.empty()) text += "as one part: " + listed(chosen.as_one) + '\n';
    return text;
}

std::string described(const Severity &severity) {
    return kind_name(severity.kind) +
           printed(" of %.4g", severity.kind == ClashKind::clash ? severity.depth : severity.distance);
}

/// A row for the first finding of each group.
std::string finding_table(const Report &report) {
    const std::vector<Part> &parts = report.assembly.parts;
    // The size of each group, by its first finding.
    std::map<std::size_t, std::size_t> groups;
    for (const Finding &found : report.findings) groups[found.group]++;
    if (groups.empty()) return "";
    std::size_t width = 6;
    for (const auto &group : groups)
        width = std::max(width, columns(printable(parts[report.findings[group.first].a].name)));
    const auto padded = [&](const std::string &name) { return name + std::string(width + 2 - columns(name), ' '); };

    std::string text = " no.  kind          depth  distance         gap      +/-  " +
                       std::string(report.has_volumes ? "volume mm3    area mm2  " : "") +
                       (report.comparison ? "status     " : "") + padded("part A") + "part B\n";
    for (const auto &[first, size] : groups) {
        const Finding &found = report.findings[first];
        text += printed("%4zu  %-9s %9.3f %9.3f  ", first + 1, kind_name(found.kind), found.depth, found.distance);
        text += printed("%10.4f ", std::abs(found.gap) < 5e-5 ? 0.0 : found.gap) + error_cell(found.gap_error) + "  ";
        if (report.has_volumes) text += measure_cell(found.volume()) + measure_cell(found.area);
        if (found.status) text += printed("%-11s", status_name(*found.status));
        text += padded(printable(parts[found.a].name)) + printable(parts[found.b].name);
        if (size > 1) text += printed("  [%zu times]", size);
        for (const std::string &note : notes(found)) text += "  [" + note + ']';
        if (found.judged_by) text += printed("  [rule %zu]", report.scope.index_of(found.judged_by) + 1);
        if (found.was && (found.status == Status::worse || found.was->kind != found.kind))
            text += "  [was " + described(*found.was) + ']';
        text += '\n';
    }
    return text;
}

std::string resolved_lines(const Comparison &comparison) {
    const std::vector<OldPart> &parts = comparison.baseline.parts;
    std::string text;
    for (const GoneFinding &gone : comparison.resolved)
        text += "resolved: " + described(gone.severity) + " between " + printable(parts[gone.a].name) + " and " +
                printable(parts[gone.b].name) + '\n';
    return text;
}

std::string missing_lines(const Report &report) {
    std::string text;
    for (const Omission &omission : report.diagnostics.omissions())
        text += "missing: " + printable(omission.text()) + '\n';
    return text;
}

std::string rule_lines(const Report &report) {
    const std::vector<Report::Hidden> counts = report.hidden_by_rule();
    std::string text;
    for (std::size_t i = 0; i < counts.size(); i++) {
        const Rule &rule = report.scope.rules.list[i];
        text += printed("rule %zu hid ", i + 1) + tally(counts[i].findings, "finding", "findings") +
                (counts[i].clashes ? " (" + tally(counts[i].clashes, "clash)", "clashes)") : "") +
                printable(" between " + rule.a + " and " + rule.b + (rule.why.empty() ? "" : ": " + rule.why)) + '\n';
    }
    return text;
}

/// Scripts read the last line.
std::string summary(const Report &report) {
    std::string text;
    if (const auto &comparison = report.comparison) {
        text = "since " + printable(comparison->baseline.file) +
               printed(": %zu new, %zu worse, %zu unchanged, %zu resolved", report.count(Status::added),
                       report.count(Status::worse), report.count(Status::unchanged), comparison->resolved.size());
        const std::size_t unknown = comparison->not_compared.size();
        text += unknown ? printed(", %zu hidden or not checked\n", unknown) : "\n";
    }
    return text + tally(report.count(ClashKind::clash), "clash, ", "clashes, ") +
           tally(report.count(ClashKind::contact), "contact, ", "contacts, ") +
           std::to_string(report.count(ClashKind::clearance)) + " within clearance" +
           (report.is_complete() ? "\n" : "; not everything was checked\n");
}

} // namespace

std::string as_table(const Report &report) {
    std::string text = heading(report);
    for (const std::string &section :
         {finding_table(report), report.comparison ? resolved_lines(*report.comparison) : "", missing_lines(report),
          rule_lines(report), summary(report)})
        if (!section.empty()) text += '\n' + section;
    return text;
}
