// Parts are drawn as glass, and those that clash are tinted. What two of them share is solid red, and is drawn over
// the glass so that it shows however deep it lies. The curves in which they cross, and the numbers, come last.
#include "../base/terminal.hpp"
#include "camera.hpp"
#include "numbers.hpp"

using namespace vde::collision;

namespace {

constexpr Colour shared_colour = rgb(0xF0342C), curve_colour = rgb(0x5A0010);

struct Glass {
    Colour colour = rgb(0xB4BFCC), edge = rgb(0x4A5868);
    double opacity = 0.3;
    /// Two show a part's hidden edges. What it shares with another part may lie behind many more.
    int layers = 2;
};

/// Two parts that clash differ in their tint, as far as there are tints. Otherwise the tints take turns.
std::vector<Glass> choose_glass(std::size_t part_count, const std::vector<Clash> &clashes) {
    std::array tints = {rgb(0x7DBBF0), rgb(0x8F7BE8), rgb(0xFFB92E), rgb(0x35C29A)};
    std::vector<std::vector<std::uint32_t>> partners(part_count);
    for (const Clash &clash : clashes) partners[clash.a].push_back(clash.b), partners[clash.b].push_back(clash.a);
    std::vector<Glass> glass(part_count);
    for (std::size_t part = 0; part < part_count; part++) {
        if (partners[part].empty()) continue;
        const auto uses = [&](const Colour &tint) {
            const auto has_it = [&](std::uint32_t other) { return glass[other].colour == tint; };
            return std::count_if(partners[part].begin(), partners[part].end(), has_it);
        };
        const auto is_rarer = [&](const Colour &x, const Colour &y) { return uses(x) < uses(y); };
        const auto rarest = std::min_element(tints.begin(), tints.end(), is_rarer);
        const Colour tint = *rarest;
        std::rotate(rarest, rarest + 1, tints.end());
        glass[part] = {tint, tint * 0.45, 0.36, 32};
    }
    return glass;
}

Colour lit(const Colour &colour, const Vector3D &normal) {
    static const Vector3D light = Vector3D(-0.35, -0.75, -0.56).normalized();
    const double facing = normal.dot(light);
    return mix(colour * (0.74 + 0.28 * facing), rgb(0xFFFFFF), 0.3 * std::pow(std::max(facing, 0.0), 6));
}

/// A crossing, as it is to be painted.
struct Film {
    double depth;
    Colour colour;
    double opacity;
};

/// Paints the picture a few rows at a time, which bounds the memory that the crossings take.
class Painter {
public:
    Painter(const Report &report, const std::vector<Clash> &clashes, const Camera &camera, Canvas &canvas)
        : parts_(report.assembly.parts), clashes_(clashes), camera_(camera), canvas_(canvas),
          glass_(choose_glass(parts_.size(), clashes)), crossings_(parts_.size()),
          thinnest_(report.options.tolerance * camera.samples_per_millimetre()) {
        for (const Part &part : parts_) covers_.push_back(camera.cover(part));
    }

    void paint(const Rectangle &strip) {
        strip_ = strip;
        films_.resize(index(0, strip.bottom));
        for (std::size_t part = 0; part < parts_.size(); part++) add_glass(part);
        paint_films(false);
        for (const Clash &clash : clashes_) add_shared(clash);
        paint_films(true);
    }

private:
    std::size_t index(int x, int y) const { return std::size_t(y - strip_.top) * canvas_.width + x; }

    void add_glass(std::size_t part) {
        const Rectangle area = covers_[part].within(strip_);
        Crossings &found = crossings_[part];
        if (area.is_empty()) return void(found = {});
        const Glass &glass = glass_[part];
        camera_.trace(parts_[part], area.grown(1), glass.layers, found);
        for (int y = area.top; y < area.bottom; y++)
            for (int x = area.left; x < area.right; x++)
                for (std::size_t layer = 0; layer < std::min<std::size_t>(found.at(x, y).size(), 2); layer++) {
                    const auto &[depth, normal] = found.at(x, y)[layer];
                    if (found.is_on_edge(x, y, layer))
                        films_[index(x, y)].push_back({depth, glass.edge, layer ? 0.25 : 0.9});
                    else
                        films_[index(x, y)].push_back(
                            {depth, lit(glass.colour, normal), glass.opacity * (layer ? 0.3 : 1)});
                }
    }

    /// A ray is inside a part from each even crossing to the next. This adds where it first enters both.
    void add_shared(const Clash &clash) {
        const Rectangle area = covers_[clash.a].within(covers_[clash.b]).within(strip_);
        for (int y = area.top; y < area.bottom; y++)
            for (int x = area.left; x < area.right; x++) {
                const std::vector<Crossing> &a = crossings_[clash.a].at(x, y), &b = crossings_[clash.b].at(x, y);
                for (std::size_t i = 0, j = 0; i + 1 < a.size() && j + 1 < b.size();
                     (a[i + 1].depth < b[j + 1].depth ? i : j) += 2) {
                    const bool enters_a_last = a[i].depth > b[j].depth;
                    const Crossing &entry = enters_a_last ? a[i] : b[j];
                    if (std::min(a[i + 1].depth, b[j + 1].depth) - entry.depth <= thinnest_) continue;
                    const bool is_edge =
                        crossings_[enters_a_last ? clash.a : clash.b].is_on_edge(x, y, enters_a_last ? i : j);
                    films_[index(x, y)].push_back(
                        {entry.depth, is_edge ? curve_colour : lit(shared_colour, entry.normal), 0.92});
                    break;
                }
            }
    }

    /// Paints from the back, and leaves no film.
    void paint_films(bool is_solid) {
        for (int y = strip_.top; y < strip_.bottom; y++)
            for (int x = strip_.left; x < strip_.right; x++) {
                std::vector<Film> &films = films_[index(x, y)];
                // Flush faces are painted in the order of their parts, or rounding would speckle them.
                for (std::size_t i = 1; i < films.size(); i++)
                    for (std::size_t j = i; j > 0 && films[j].depth > films[j - 1].depth + 0.5; j--)
                        std::swap(films[j], films[j - 1]);
                for (const Film &film : films)
                    if (!is_solid || &film == &films.back()) canvas_.paint(x, y, film.colour, film.opacity);
                films.clear();
            }
    }

    const std::vector<Part> &parts_;
    const std::vector<Clash> &clashes_;
    const Camera &camera_;
    Canvas &canvas_;
    const std::vector<Glass> glass_;
    std::vector<Rectangle> covers_;
    std::vector<Crossings> crossings_;
    /// Parts that share less of a ray than this only touch there.
    const double thinnest_;
    Rectangle strip_{};
    std::vector<std::vector<Film>> films_;
};

void draw_curves(const Part &a, const Part &b, const Camera &camera, Canvas &canvas) {
    const std::vector<Polyline> lines = intersection_curves(a.shape(), a.pose, b.shape(), b.pose).polylines;
    double length = 0;
    for (const Polyline &line : lines) length += line.length() * camera.samples_per_millimetre();
    // The facets of a pin and its hole cross in hundreds of lines, which a broad pen would turn into a blot.
    const double radius = std::clamp(1000 * pixel / length, 0.1, 1.1) * pixel;
    for (const Polyline &line : lines)
        for (std::size_t i = 1; i < line.points.size(); i++)
            canvas.stroke(camera.project(line.points[i - 1]), camera.project(line.points[i]), radius, curve_colour);
}

} // namespace

Image draw(const Report &report, View view) {
    const std::vector<Clash> clashes(report.findings.begin(), report.findings.begin() + report.count(ClashKind::clash));
    const Camera camera(report.assembly, view);
    Canvas canvas(camera.width, camera.height);
    Painter painter(report, clashes, camera, canvas);
    for (int top = 0, rows = 32; top < canvas.height; top += rows) {
        show_progress("drawing", double(top) / canvas.height);
        painter.paint({0, top, canvas.width, std::min(top + rows, canvas.height)});
    }
    for (const Clash &clash : clashes)
        draw_curves(report.assembly.parts[clash.a], report.assembly.parts[clash.b], camera, canvas);
    draw_numbers(clashes, report.assembly.parts, camera, canvas);
    return canvas.image();
}
