// The parts whose inside is only an estimate.
#pragma once
#include "base/diagnostics.hpp"
#include "model/assembly.hpp"

/// Warns once for each such part and all its instances, and says why.
void warn_of_estimates(const Assembly &assembly, Diagnostics &diagnostics);
