// From the files' trees to the parts that a person would pick.
#pragma once
#include "../base/diagnostics.hpp"
#include "../model/assembly.hpp"
#include "../model/model.hpp"

struct PartOptions {
    bool keeps_hidden = false;
    bool drops_sheets = false;
    /// Whether each shell of every part is a part of its own.
    bool splits = false;
    /// 0 is one for each core.
    unsigned thread_count = 0;
};

/// Names each part that it leaves out or changes in a warning. `tolerance` is that of the check.
/// Throws std::runtime_error with the file and the cause.
std::vector<Part> assemble(const std::vector<Model> &models, const PartOptions &options, double tolerance,
                           Diagnostics &diagnostics);
