// A see-through view of an assembly, with its clashes marked.
#pragma once
#include "../report/report.hpp"

/// Degrees to the right of the front, and above it.
struct View {
    double turn = 35, tilt = 25;
};

/// A picture is exactly this wide or exactly this high, in pixels.
constexpr int max_picture_width = 1600, max_picture_height = 1100;

/// Rows from the top, each pixel as red, green and blue.
struct Image {
    int width, height;
    std::vector<unsigned char> bytes;
};

Image draw(const Report &report, View view);

/// Throws in a build without libpng.
void require_pictures();
std::string as_png(const Image &image);
/// Whether a file's bytes are a picture such as `draw` and `as_png` make, and not a photograph or a texture.
bool is_picture(std::istream &file);
