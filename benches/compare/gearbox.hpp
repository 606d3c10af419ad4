// A generated assembly.
#pragma once

#include "backend.hpp"

namespace compare {

/// A gear train between two plates, in millimetres. As in a real model, faces mate, shafts sit in bores that are
/// tessellated otherwise, bolts have clearance holes, threads and teeth clash, and some triangles are slivers or have
/// no area. The seed turns each round part about its axis.
Assembly gearbox(std::uint64_t seed);

} // namespace compare
