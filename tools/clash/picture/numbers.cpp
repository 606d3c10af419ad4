#include "numbers.hpp"

using namespace vde::collision;

namespace {

constexpr Colour ink = rgb(0x1F2933);
constexpr double badge_radius = 17 * pixel;

/// A place near `anchor` where a badge hides little, and is clear of the badges so far.
PixelPoint place_badge(const PixelPoint &anchor, const std::vector<PixelPoint> &taken, const Canvas &canvas) {
    PixelPoint best = anchor;
    double least = unlimited;
    for (int ring = 0; ring < 8; ring++)
        for (int step = 0; step < 24; step++) {
            const double reach = (3 + 1.5 * ring) * badge_radius, angle = (step + 0.5) * pi / 12;
            const PixelPoint spot = anchor + PixelPoint(std::cos(angle), -std::sin(angle), 0) * reach;
            const Rectangle area =
                Rectangle{int(spot.x), int(spot.y), int(spot.x), int(spot.y)}.grown(int(1.4 * badge_radius));
            if (area.left < 0 || area.top < 0 || area.right > canvas.width || area.bottom > canvas.height) continue;
            double hidden = 0;
            for (int y = area.top; y < area.bottom; y += 2)
                for (int x = area.left; x < area.right; x += 2) hidden += std::pow(1 - canvas.at(x, y).y, 2);
            double cost = hidden / (badge_radius * badge_radius) + 0.03 * ring;
            for (const PixelPoint &other : taken) cost += (other - spot).norm() < 2.6 * badge_radius ? 100 : 0;
            if (cost < least) least = cost, best = spot;
        }
    return best;
}

/// Of a clash's two points, the one that lies in both parts.
Point3D deep_point(const Clash &clash, const std::vector<Part> &parts) {
    const auto outside = [&](const Point3D &point) {
        double sum = 0;
        for (const Part *part : {&parts[clash.a], &parts[clash.b]})
            if (!part->shape().contains_point(part->pose, point))
                sum += part->shape().closest_point(part->pose, point)->distance;
        return sum;
    };
    return outside(clash.point_a) <= outside(clash.point_b) ? clash.point_a : clash.point_b;
}

} // namespace

void draw_numbers(const std::vector<Clash> &clashes, const std::vector<Part> &parts, const Camera &camera,
                  Canvas &canvas) {
    std::vector<PixelPoint> anchors, badges;
    for (std::size_t i = 0; i < std::min<std::size_t>(clashes.size(), 20); i++) {
        const PixelPoint point = camera.project(deep_point(clashes[i], parts));
        anchors.emplace_back(point.x, point.y, 0);
        badges.push_back(place_badge(anchors[i], badges, canvas));
    }
    for (const auto &[colour, extra] : {std::pair(background, 1.1 * pixel), std::pair(ink, 0.0)})
        for (std::size_t i = 0; i < badges.size(); i++) {
            canvas.stroke(anchors[i], badges[i], 0.8 * pixel + extra, colour);
            canvas.stroke(anchors[i], anchors[i], 3 * pixel + extra, colour);
        }
    for (std::size_t i = 0; i < badges.size(); i++) {
        canvas.stroke(badges[i], badges[i], badge_radius + 1.5 * pixel, background);
        canvas.stroke(badges[i], badges[i], badge_radius, ink);
        canvas.write_number(int(i + 1), badges[i], 0.85 * badge_radius, background);
    }
}
