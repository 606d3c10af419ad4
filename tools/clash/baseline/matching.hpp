// Which part of this run each part of a baseline has become.
#pragma once
#include "baseline.hpp"

/// For each old part, its index in `parts`, or VDE_NO_INDEX. A part that has moved by up to `tolerance` is in its
/// place.
std::vector<std::uint32_t> match_parts(const std::vector<OldPart> &old_parts, const std::vector<const Part *> &parts,
                                       double tolerance);
