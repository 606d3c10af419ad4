// The numbers that lead from the picture to the table.
#pragma once

#include "camera.hpp"

/// Gives the worst clashes the numbers that they have in the table.
void draw_numbers(const std::vector<vde::collision::Clash> &clashes, const std::vector<Part> &parts,
                  const Camera &camera, Canvas &canvas);
