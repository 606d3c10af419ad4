// Patterns with * and ?, which choose parts and sub-assemblies by their names.
#pragma once
#include "tree.hpp"

/// What a pattern must find at least one of.
enum class Sought { parts, sub_assemblies };

/// For each item of the tree, whether the pattern matches the name or the path of the item, or of one above it. Case
/// is ignored, and any number in the name or the path may be left out.
///
/// If nothing is found, throws std::runtime_error with `subject`, such as an option, and the nearest names.
std::vector<bool> match_pattern(const std::string &pattern, const PartTree &tree, Sought sought,
                                const std::string &subject);
