// From the names of files to their contents.
#pragma once
#include "../base/diagnostics.hpp"
#include "../model/model.hpp"

/// A file, with what the user has said about it.
struct Input {
    std::string file;
    /// Millimetres in a unit of a file that states none. By default it is the format's custom.
    std::optional<double> unit = {};
    std::optional<double> deflection = {};
};

struct ReadOptions {
    /// Of the names in a STEP, IGES, STL or OBJ file.
    std::string encoding = "utf-8";
    /// Which scene of a glTF file to read: an index, or `all_scenes`. By default it is the file's own choice.
    std::optional<int> scene = {};
    /// The most threads for the mesher. 0 is one for each core.
    unsigned thread_count = 0;

    static constexpr int all_scenes = -1;
};

/// Throws std::runtime_error with the file and the cause.
std::vector<Model> read_models(const std::vector<Input> &inputs, const ReadOptions &options, Diagnostics &diagnostics);
