// From placed bodies to shared triangles and rigid poses.
#pragma once
#include "occurrences.hpp"

/// Gives an instance to each leaf that has a body, is not hidden and is not scaled to nothing. A body is tessellated
/// once for each way in which it is stretched. Throws, before it tessellates any, if there would be too many triangles.
void instantiate(std::vector<UnfoldedModel> &models, unsigned thread_count, Diagnostics &diagnostics);
