// The outcome of a run, as text: for a person, for a program and for a spreadsheet.
#pragma once
#include "../base/diagnostics.hpp"
#include "../model/assembly.hpp"

struct Report {
    const Assembly &assembly;
    vde::collision::ClashOptions options;
    /// Worst first. Their bodies are indices into the assembly's parts.
    std::vector<vde::collision::Clash> findings;
    const Diagnostics &diagnostics;

    std::size_t count(vde::collision::ClashKind kind) const;
    bool is_complete() const { return diagnostics.omissions().empty(); }
};

const char *kind_name(const vde::collision::Clash &found);
/// A finding's flags, in words.
std::vector<std::string> notes(const vde::collision::Clash &found);

std::string as_table(const Report &report);

std::string as_json(const Report &report, bool with_timings);
/// Whether a file's bytes are a JSON report, of this version or an earlier one.
bool is_json_report(std::istream &file);

std::string as_csv(const Report &report);
/// Whether a file's bytes are a CSV report, of this version or an earlier one.
bool is_csv_report(std::istream &file);
