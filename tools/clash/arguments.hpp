#pragma once
#include "assembly.hpp"
#include "picture/picture.hpp"

struct Arguments {
    std::vector<std::string> files;
    vde::collision::ClashOptions check{0.1, 1};
    ReadOptions reading;
    /// Each is empty unless it is wanted.
    std::string json, csv, picture;
    View view;
    bool wants_help = false, wants_version = false;
};

extern const char *const help;

/// Throws std::runtime_error with the option and the cause.
Arguments parse_arguments(const std::vector<std::string> &words);
