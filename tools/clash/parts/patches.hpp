// Open pieces that together are one part.
#pragma once
#include "occurrences.hpp"

/// Joins the open leaves of a file that close each other, and then those that are left of each family. The first leaf
/// of each set takes all its triangles, and the others become empty groups.
///
/// Returns the paths of the pieces that have lost a name of their own, one list for each joined part.
std::vector<std::vector<std::string>> join_patches(UnfoldedModel &file, Stopwatch &library);
