// Rules files, which are TOML.
#pragma once
#include <optional>
#include <string>
#include <vector>

struct Rule {
    std::string file;
    std::size_t line;
    std::string a = {}, b = {}, why = {};
    /// Whether `a` and `b` are whole paths, letter for letter, and not patterns.
    bool is_exact = false;
    bool is_ignored = false;
    std::optional<double> tolerance = {}, clearance = {};

    /// For messages.
    std::string place() const { return file + ": line " + std::to_string(line); }
};

struct Rules {
    /// The last that matches a pair holds.
    std::vector<Rule> list;
    /// All the files as one, with their comments, to which more [[rule]] tables can be appended.
    std::string text;
};

/// Throws std::runtime_error with the file, the line and the cause.
Rules read_rules(const std::vector<std::string> &files);
