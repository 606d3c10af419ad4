// Repeats of one finding, such as the same screw in forty holes.
#pragma once
#include "finding.hpp"

/// Sets the `group` of each finding. They must be sorted, worst first, and have their status.
void group_repeats(std::vector<Finding> &findings, const Assembly &assembly,
                   const vde::collision::ClashOptions &options);
