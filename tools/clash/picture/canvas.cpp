#include "canvas.hpp"

#include <algorithm>

namespace {

/// Part of an ellipse, with its angles in degrees. With no radii it is a point.
struct Arc {
    double x, y, radius_x = 0, radius_y = 0, from = 0, to = 0;
};

/// Each digit is one stroke of a pen, in a box 4 wide and 7 high.
const std::vector<Arc> digits[10] = {
    {{2, 3.5, 2, 3.5, 0, 360}},
    {{0.7, 5.6}, {2.4, 7}, {2.4, 0}},
    {{2, 5.1, 1.9, 1.9, 165, -35}, {0, 0}, {4, 0}},
    {{1.9, 5.3, 1.8, 1.7, 155, -90}, {1.9, 1.8, 2, 1.8, 90, -155}},
    {{3, 0}, {3, 7}, {-0.2, 2}, {4.2, 2}},
    {{3.7, 7}, {0.8, 7}, {1.9, 2.2, 2.1, 2.2, 130, -145}},
    {{2.9, 7}, {2, 2.1, 2, 2.1, 150, 510}},
    {{0, 7}, {4, 7}, {1.3, 0}},
    {{2, 5.35, 1.7, 1.65, -90, 270}, {2, 1.85, 2, 1.85, 90, 450}},
    {{1.1, 0}, {2, 4.9, 2, 2.1, -30, 330}},
};

} // namespace

Canvas::Canvas(int width_, int height_)
    : width(width_), height(height_),
      samples_(std::size_t(width) * height, {float(background.x), float(background.y), float(background.z)}) {}

Colour Canvas::at(int x, int y) const {
    const auto &[red, green, blue] = samples_[std::size_t(y) * width + x];
    return {red, green, blue};
}

void Canvas::paint(int x, int y, const Colour &colour, double opacity) {
    const Colour mixed = mix(at(x, y), colour, opacity);
    samples_[std::size_t(y) * width + x] = {float(mixed.x), float(mixed.y), float(mixed.z)};
}

void Canvas::stroke(const PixelPoint &from, const PixelPoint &to, double radius, const Colour &colour) {
    const PixelPoint along(to.x - from.x, to.y - from.y, 0);
    const auto [top, bottom] = std::minmax(from.y, to.y);
    const auto x_at = [&](double y, double if_level) {
        return from.x + along.x * (along.y == 0 ? if_level : std::clamp((y - from.y) / along.y, 0.0, 1.0));
    };
    for (int y = std::max(0, int(top - radius - 1)); y < std::min(height, int(bottom + radius + 2)); y++) {
        // Only the stretch of the line that is near this row can reach it.
        const auto [left, right] = std::minmax({x_at(y - radius - 1, 0), x_at(y + radius + 1, 1)});
        for (int x = std::max(0, int(left - radius - 1)); x < std::min(width, int(right + radius + 2)); x++) {
            const PixelPoint offset(x - from.x, y - from.y, 0);
            const double share = along == PixelPoint() ? 0 : std::clamp(offset.dot(along) / along.dot(along), 0.0, 1.0);
            const PixelPoint beside = offset - along * share;
            if (const double cover = radius + 0.5 - std::sqrt(beside.dot(beside)); cover > 0)
                paint(x, y, colour, std::min(cover, 1.0));
        }
    }
}

void Canvas::write_number(int number, const PixelPoint &centre, double size, const Colour &colour) {
    const std::string text = std::to_string(number);
    const double unit = size / 7, advance = 5.8;
    double left = -(advance * double(text.size() - 1) + 4) / 2;
    for (const char digit : text) {
        std::optional<PixelPoint> pen;
        for (const Arc &arc : digits[digit - '0'])
            for (int step = 0, steps = 24; step <= steps; step++) {
                const double angle = (arc.from + (arc.to - arc.from) * step / steps) * degree;
                const double x = arc.x + arc.radius_x * std::cos(angle), y = arc.y + arc.radius_y * std::sin(angle);
                const PixelPoint next = centre + PixelPoint(left + x, 3.5 - y, 0) * unit;
                stroke(pen.value_or(next), next, 0.55 * unit, colour);
                pen = next;
            }
        left += advance;
    }
}

Image Canvas::image() const {
    Image image{width / fineness, height / fineness, {}};
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            Colour sum;
            for (int i = 0; i < fineness * fineness; i++)
                sum += at(x * fineness + i % fineness, y * fineness + i / fineness);
            for (const double channel : {sum.x, sum.y, sum.z})
                image.bytes.push_back(
                    static_cast<unsigned char>(std::min(channel / (fineness * fineness), 1.0) * 255 + 0.5));
        }
    return image;
}
