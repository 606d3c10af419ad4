// Parts are drawn as glass, and those that clash are tinted. What two of them share is solid red, and is drawn over
// the glass so that it shows however deep it lies. The curves in which they cross, and the numbers, come last.
#include "../base/terminal.hpp"
#include "crossings.hpp"
#include "numbers.hpp"

#include <map>
#include <numeric>

using namespace vde::collision;

namespace {

constexpr Colour shared_colour = rgb(0xF0342C), curve_colour = rgb(0x5A0010), incomplete_colour = rgb(0xFFB000);
/// Behind this many parts, about 1% of the light is left, so further ones are not drawn.
constexpr int most_parts_in_front = 10;

struct Glass {
    Colour colour = rgb(0xB4BFCC), edge = rgb(0x4A5868);
    double opacity = 0.3;
    bool has_clash = false;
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
        glass[part] = {tint, tint * 0.45, 0.36, true};
    }
    return glass;
}

Colour lit(const Colour &colour, const std::array<float, 3> &normal) {
    // Of unit length, from the upper left.
    constexpr Vector3D light(-0.3503, -0.7505, -0.5604);
    const double facing = light.dot({normal[0], normal[1], normal[2]}),
                 cube = facing > 0 ? facing * facing * facing : 0;
    return mix(colour * (0.74 + 0.28 * facing), rgb(0xFFFFFF), 0.3 * cube * cube);
}

/// A crossing, as it is to be painted.
struct Film {
    float depth, opacity;
    std::array<float, 3> colour;

    Film(float depth_, const Colour &c, double opacity_)
        : depth(depth_), opacity(float(opacity_)), colour{float(c.x), float(c.y), float(c.z)} {}
};

/// What is in front of one sample.
struct Stack {
    /// Nearest first.
    std::vector<Film> films;
    int part_count = 0;
    /// The depth of the farthest of the first `most_parts_in_front` parts.
    float horizon = 0;

    bool hides(double depth) const { return part_count == most_parts_in_front && depth > horizon; }

    /// Flush faces stay in the order of their parts, or rounding would speckle them.
    void add(const Film &film) {
        films.push_back(film);
        for (std::size_t i = films.size() - 1; i > 0 && films[i].depth < films[i - 1].depth - 0.5F; i--)
            std::swap(films[i], films[i - 1]);
    }
};

/// Paints the picture a few rows at a time, which bounds the memory that the crossings take.
class Painter {
public:
    Painter(const Report &report, const std::vector<Clash> &clashes, const Camera &camera, Canvas &canvas)
        : parts_(report.assembly.parts), clashes_(clashes), camera_(camera), canvas_(canvas),
          glass_(choose_glass(parts_.size(), clashes)), order_(parts_.size()), crossings_(parts_.size()),
          thinnest_(report.options.tolerance * camera.samples_per_millimetre()) {
        for (const Part &part : parts_) {
            const auto [low, high] = camera.box_around(part);
            covers_.push_back({int(low.x), int(low.y), int(high.x) + 1, int(high.y) + 1});
            nearest_.push_back(low.z);
            if (auto &triangles = triangles_[part.geometry.get()]; triangles.empty())
                triangles = mesh_triangles(part.shape());
        }
        std::iota(order_.begin(), order_.end(), 0);
        std::stable_sort(order_.begin(), order_.end(), [&](auto a, auto b) { return nearest_[a] < nearest_[b]; });
    }

    void paint(const Rectangle &strip) {
        strip_ = strip;
        stacks_.resize(index(0, strip.bottom));
        for (const std::size_t part : order_) add_glass(part);
        paint_films();
        for (const Clash &clash : clashes_) add_shared(clash);
        paint_films();
    }

private:
    std::size_t index(int x, int y) const { return std::size_t(y - strip_.top) * canvas_.width + x; }

    bool is_hidden(std::size_t part, const Rectangle &area) const {
        for (int y = area.top; y < area.bottom; y++)
            for (int x = area.left; x < area.right; x++)
                if (!stacks_[index(x, y)].hides(nearest_[part])) return false;
        return true;
    }

    /// Two layers show a part's hidden edges.
    void add_glass(std::size_t part) {
        const Rectangle area = covers_[part].within(strip_);
        const Glass &glass = glass_[part];
        if (area.is_empty()) return void(crossings_[part] = {});
        if (!glass.has_clash && is_hidden(part, area)) return;
        Crossings &found = glass.has_clash ? crossings_[part] : scratch_;
        found.rasterise(triangles_.at(parts_[part].geometry.get()), camera_.to_view(parts_[part]), area.grown(1));
        for (int y = area.top; y < area.bottom; y++)
            for (int x = area.left; x < area.right; x++) {
                Stack &stack = stacks_[index(x, y)];
                const CrossingList list = found.at(x, y);
                for (std::size_t layer = 0; layer < std::min<std::size_t>(list.size, 2); layer++) {
                    const auto &[depth, normal] = list[layer];
                    if (stack.hides(depth)) break;
                    if (found.is_on_edge(x, y, layer))
                        stack.add({depth, glass.edge, layer ? 0.25 : 0.9});
                    else
                        stack.add({depth, lit(glass.colour, normal), glass.opacity * (layer ? 0.3 : 1)});
                }
                if (list.size == 0 || stack.part_count == most_parts_in_front) continue;
                stack.part_count++;
                stack.horizon = std::max(stack.horizon, list[0].depth);
            }
    }

    /// A ray is inside a part from each even crossing to the next. This keeps the nearest place where it enters both.
    void add_shared(const Clash &clash) {
        const Rectangle area = covers_[clash.a].within(covers_[clash.b]).within(strip_);
        const double nearest = std::max(nearest_[clash.a], nearest_[clash.b]);
        for (int y = area.top; y < area.bottom; y++)
            for (int x = area.left; x < area.right; x++) {
                std::vector<Film> &films = stacks_[index(x, y)].films;
                if (!films.empty() && films[0].depth < nearest) continue;
                const CrossingList a = crossings_[clash.a].at(x, y), b = crossings_[clash.b].at(x, y);
                for (std::size_t i = 0, j = 0; i + 1 < a.size && j + 1 < b.size;
                     (a[i + 1].depth < b[j + 1].depth ? i : j) += 2) {
                    // By a margin, or rounding would choose between flush faces.
                    const bool enters_a_last = a[i].depth > b[j].depth + 0.01F;
                    const Crossing &entry = enters_a_last ? a[i] : b[j];
                    if (std::min(a[i + 1].depth, b[j + 1].depth) - entry.depth <= thinnest_) continue;
                    if (!films.empty() && entry.depth > films[0].depth - 0.5F) break;
                    const bool is_edge =
                        crossings_[enters_a_last ? clash.a : clash.b].is_on_edge(x, y, enters_a_last ? i : j);
                    films.assign(1, {entry.depth, is_edge ? curve_colour : lit(shared_colour, entry.normal), 0.92});
                    break;
                }
            }
    }

    /// Paints from the back, and leaves no film.
    void paint_films() {
        for (int y = strip_.top; y < strip_.bottom; y++)
            for (int x = strip_.left; x < strip_.right; x++) {
                Stack &stack = stacks_[index(x, y)];
                for (; !stack.films.empty(); stack.films.pop_back()) {
                    const auto &[depth, opacity, colour] = stack.films.back();
                    canvas_.paint(x, y, {colour[0], colour[1], colour[2]}, opacity);
                }
                stack.part_count = 0;
                stack.horizon = 0;
            }
    }

    const std::vector<Part> &parts_;
    const std::vector<Clash> &clashes_;
    const Camera &camera_;
    Canvas &canvas_;
    const std::vector<Glass> glass_;
    std::map<const Geometry *, std::vector<Triangle3D>> triangles_;
    /// For each part, the samples that it may cover, and its least depth.
    std::vector<Rectangle> covers_;
    std::vector<double> nearest_;
    /// The parts, from the front.
    std::vector<std::size_t> order_;
    /// Those of each part that clashes, in this strip, and those of the last other part.
    std::vector<Crossings> crossings_;
    Crossings scratch_;
    /// Parts that share less of a ray than this only touch there.
    const double thinnest_;
    Rectangle strip_{};
    std::vector<Stack> stacks_;
};

void draw_frame(Canvas &canvas) {
    const double right = canvas.width, bottom = canvas.height;
    const PixelPoint corners[] = {{0, 0, 0}, {right, 0, 0}, {right, bottom, 0}, {0, bottom, 0}};
    for (int i = 0; i < 4; i++) canvas.stroke(corners[i], corners[(i + 1) % 4], 12 * pixel, incomplete_colour);
}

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
    for (int top = 0, rows = 16; top < canvas.height; top += rows) {
        show_progress("drawing", double(top) / canvas.height);
        painter.paint({0, top, canvas.width, std::min(top + rows, canvas.height)});
    }
    for (const Clash &clash : clashes)
        draw_curves(report.assembly.parts[clash.a], report.assembly.parts[clash.b], camera, canvas);
    draw_numbers(clashes, report.assembly.parts, camera, canvas);
    if (!report.is_complete()) draw_frame(canvas);
    return canvas.image();
}
