// Writing reports so that nothing is destroyed: not a model, and not the last good report.
#pragma once
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

struct Output {
    /// The option that named the file, for messages.
    std::string option;
    std::string file;
    /// Whether an existing file is a report of this kind, and so may be replaced.
    std::function<bool(std::istream &)> is_report;
    std::string bytes = {};
};

/// Throws unless each file can be written, and is new, empty, a report of its kind, a pipe or a device.
void require_writable(const std::vector<Output> &outputs);

/// Replaces all of the files whole or, if it throws, none. Links are followed, and permissions are kept.
void save(const std::vector<Output> &outputs);

/// Writes all of `bytes` to the standard output, or throws.
void print(const std::string &bytes);
