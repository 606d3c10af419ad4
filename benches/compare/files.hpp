// A user's own mesh and assembly.
#pragma once

#include "backend.hpp"

namespace compare {

/// A binary or text STL file, with equal vertices merged.
Part read_stl(const std::string &path);

/// The format is in the program's help.
Assembly read_scene(const std::string &path);

} // namespace compare
