// The outcome of a run, as text: for a person, for a program and for a spreadsheet.
#pragma once
#include "../baseline/baseline.hpp"

struct Report : Outcome {
    const Assembly &assembly;
    const Scope &scope;
    vde::collision::ClashOptions options;
    /// With a baseline only.
    std::optional<Comparison> comparison;
    bool has_volumes;
    const Diagnostics &diagnostics;

    struct Hidden {
        std::size_t findings = 0, clashes = 0;
    };

    std::size_t count(vde::collision::ClashKind kind) const;
    std::size_t count(Status status) const;
    /// Whether there is a clash, other than one that is unchanged since the baseline.
    bool has_failing_clash() const;
    bool is_complete() const { return diagnostics.omissions().empty(); }
    std::vector<Hidden> hidden_by_rule() const;
};

const char *kind_name(vde::collision::ClashKind kind);
const char *status_name(Status status);
/// A finding's flags, in words.
std::vector<std::string> notes(const vde::collision::Clash &found);

std::string as_tree(const Assembly &assembly, const Scope &scope);
std::string as_table(const Report &report);

std::string as_json(const Report &report, bool with_timings);
/// Whether a file's bytes are a JSON report, of this version or an earlier one.
bool is_json_report(std::istream &file);

std::string as_csv(const Report &report);
/// Whether a file's bytes are a CSV report, of this version or an earlier one.
bool is_csv_report(std::istream &file);

std::string as_glb(const Report &report);
/// Whether a file's bytes are common bodies that the tool has written.
bool is_glb_report(std::istream &file);
