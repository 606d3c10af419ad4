// The outcome of a run, as text: for a person, for a program and for a spreadsheet.
#pragma once
#include "../base/diagnostics.hpp"
#include "../model/assembly.hpp"

/// Its bodies are indices into the assembly's parts. The details are there if a report wants them.
struct Finding : vde::collision::Clash {
    /// Of a clash, and of a contact.
    std::optional<vde::collision::CommonVolume> common = {};
    std::optional<double> area = {};
    vde::collision::Shape body = {};
    std::vector<vde::collision::ClashRegion> regions = {};
};

struct Report {
    const Assembly &assembly;
    vde::collision::ClashOptions options;
    /// Worst first.
    std::vector<Finding> findings;
    bool has_volumes;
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

std::string as_glb(const Report &report);
/// Whether a file's bytes are common bodies that the tool has written.
bool is_glb_report(std::istream &file);
