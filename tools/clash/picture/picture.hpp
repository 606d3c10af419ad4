// A see-through view of an assembly, with its clashes marked.
#pragma once
#include "../report.hpp"

/// Degrees to the right of the front, and above it.
struct View {
    double turn = 35, tilt = 25;
};

/// Rows from the top, each pixel as red, green and blue.
struct Image {
    int width, height;
    std::vector<unsigned char> bytes;
};

Image draw(const Report &report, View view);

/// Throws in a build without libpng.
void require_pictures();
std::string as_png(const Image &image);
