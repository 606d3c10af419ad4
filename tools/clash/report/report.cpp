#include "report.hpp"

#include <algorithm>

using namespace vde::collision;

std::size_t Report::count(ClashKind kind) const {
    return std::count_if(findings.begin(), findings.end(), [&](const Clash &found) { return found.kind == kind; });
}

std::size_t Report::count(Status status) const {
    return std::count_if(findings.begin(), findings.end(),
                         [&](const Finding &found) { return found.status == status; });
}

bool Report::has_failing_clash() const {
    return std::any_of(findings.begin(), findings.end(), [](const Finding &found) {
        return found.kind == ClashKind::clash && found.status != Status::unchanged;
    });
}

std::vector<Report::Hidden> Report::hidden_by_rule() const {
    std::vector<Hidden> counts(scope.rules.list.size());
    for (const auto &[pair, kind] : hidden) {
        Hidden &of_rule = counts[scope.index_of(scope.rule_of(pair.first, pair.second))];
        of_rule.findings++;
        of_rule.clashes += kind == ClashKind::clash;
    }
    return counts;
}

const char *kind_name(ClashKind kind) {
    return kind == ClashKind::clash ? "clash" : kind == ClashKind::contact ? "contact" : "clearance";
}

const char *status_name(Status status) {
    return status == Status::added ? "new" : status == Status::worse ? "worse" : "unchanged";
}

std::vector<std::string> notes(const Clash &found) {
    std::vector<std::string> notes;
    if (found.is_duplicate()) notes.push_back("duplicate");
    if (found.is_contained()) notes.push_back("contained");
    if (found.is_crossing()) notes.push_back("crossing");
    if (found.has_open_mesh()) notes.push_back("open mesh");
    if (found.is_uncertain()) notes.push_back("uncertain");
    return notes;
}
