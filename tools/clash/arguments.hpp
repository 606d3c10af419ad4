// The command line.
#pragma once
#include "parts/assemble.hpp"
#include "picture/picture.hpp"
#include "read/read.hpp"
#include "scope/scope.hpp"

struct Arguments {
    std::vector<Input> inputs;
    vde::collision::ClashOptions check{0.1, 1};
    ReadOptions reading;
    PartOptions parts;
    Selection selection;
    std::vector<std::string> rules;
    /// Each is empty unless it is wanted.
    std::string baseline, json, csv, html, picture, bodies;
    View view;
    bool allows_incomplete = false, wants_volumes = false, wants_timings = false, wants_list = false,
         wants_help = false, wants_version = false;
};

extern const char *const help;

/// Throws std::runtime_error with the option and the cause.
Arguments parse_arguments(const std::vector<std::string> &words);
