// What the page draws. src/data.ts reads it.
#pragma once
#include "../report/report.hpp"

struct Scene {
    /// The parts and the findings, with spans of `words`.
    std::string json;
    /// Floats and unsigned integers of 32 bits, little-endian.
    std::string words;
};

/// The findings must have their regions. `turn` and `tilt` are the first view's direction, in degrees.
Scene scene_of(const Report &report, double turn, double tilt);
