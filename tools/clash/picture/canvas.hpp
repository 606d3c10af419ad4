// Something to paint on. It has several samples to a pixel, and all its lengths are in samples.
#pragma once
#include "picture.hpp"

/// Red, green and blue from 0 to 1, as x, y and z.
using Colour = vde::core::Vector3D;

constexpr Colour rgb(unsigned hex) { return Colour(hex >> 16, hex >> 8 & 255, hex & 255) / 255; }
constexpr Colour mix(const Colour &under, const Colour &over, double opacity) {
    return under + (over - under) * opacity;
}

constexpr Colour background = rgb(0xFFFFFF);

/// To the right, down, and away from the viewer.
using PixelPoint = vde::core::Point3D;

class Canvas {
public:
    /// Samples along each side of a pixel.
    static constexpr int fineness = 2;
    const int width, height;

    Canvas(int width, int height);

    Colour at(int x, int y) const;
    void paint(int x, int y, const Colour &colour, double opacity = 1);

    /// A line with round ends, which for equal ends is a disc.
    void stroke(const PixelPoint &from, const PixelPoint &to, double radius, const Colour &colour);
    void write_number(int number, const PixelPoint &centre, double size, const Colour &colour);

    Image image() const;

private:
    std::vector<std::array<float, 3>> samples_;
};

constexpr double pixel = Canvas::fineness;
