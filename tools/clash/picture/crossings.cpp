#include "crossings.hpp"

void Crossings::add_spans(std::array<PixelPoint, 3> corners, std::vector<Span> &spans) const {
    std::sort(corners.begin(), corners.end(), [](const PixelPoint &a, const PixelPoint &b) { return a.y < b.y; });
    const auto &[top, middle, bottom] = corners;
    const auto first_from = [](double value, int low, int high) {
        return int(std::ceil(std::clamp<double>(value, low, high)));
    };
    const int first = first_from(top.y, area_.top, area_.bottom), end = first_from(bottom.y, area_.top, area_.bottom);
    if (first == end) return;
    Vector3D normal = (middle - top).cross(bottom - top).normalized();
    if (normal.z > 0) normal = -normal;

    // Always from an edge's upper end, so that both its triangles get the same point.
    const auto on_edge = [](const PixelPoint &upper, const PixelPoint &lower, int y) {
        return upper + (lower - upper) * ((y - upper.y) / (lower.y - upper.y));
    };
    for (int y = first; y < end; y++) {
        PixelPoint from = on_edge(top, bottom, y),
                   to = y < middle.y ? on_edge(top, middle, y) : on_edge(middle, bottom, y);
        if (from.x > to.x) std::swap(from, to);
        const int left = first_from(from.x, area_.left, area_.right), right = first_from(to.x, area_.left, area_.right);
        if (left == right) continue;
        const double slope = (to.z - from.z) / (to.x - from.x);
        spans.push_back({y,
                         left,
                         right,
                         from.z + slope * (left - from.x),
                         slope,
                         {float(normal.x), float(normal.y), float(normal.z)}});
    }
}

void Crossings::rasterise(const std::vector<vde::collision::Triangle3D> &triangles, const Placement &to_view,
                          const Rectangle &area) {
    area_ = area;
    std::vector<Span> spans;
    const Vector3D down(to_view.axes[0].y, to_view.axes[1].y, to_view.axes[2].y);
    const double top = area.top - 1 - to_view.shift.y, bottom = area.bottom + 1 - to_view.shift.y;
    for (const auto &[a, b, c] : triangles) {
        const auto [least, most] = std::minmax({a.dot(down), b.dot(down), c.dot(down)});
        if (most >= top && least <= bottom) add_spans({to_view.apply(a), to_view.apply(b), to_view.apply(c)}, spans);
    }

    // A counting sort by sample, and an insertion sort by depth.
    ranges_.assign(index(area.left, area.bottom), {0, 0});
    for (const Span &span : spans)
        for (int x = span.left; x < span.right; x++) ranges_[index(x, span.y)].start++;
    std::uint32_t total = 0;
    for (Range &range : ranges_) total += std::exchange(range.start, total);
    sorted_.resize(total);
    for (const Span &span : spans) {
        for (int x = span.left; x < span.right; x++) {
            Range &range = ranges_[index(x, span.y)];
            Crossing *const list = sorted_.data() + range.start;
            const auto depth = float(span.depth + span.slope * (x - span.left));
            std::uint32_t place = range.size;
            while (place > 0 && list[place - 1].depth > depth) place--;
            // A face that is stored twice is crossed once.
            const auto is_same = [&](std::uint32_t i) {
                return i < range.size && std::abs(list[i].depth - depth) < 1e-3F;
            };
            if (is_same(place) || is_same(place - 1)) continue;
            for (std::uint32_t i = range.size++; i > place; i--) list[i] = list[i - 1];
            list[place] = {depth, span.normal};
        }
    }
}

bool Crossings::is_on_edge(int x, int y, std::size_t layer) const {
    const auto &[depth, n] = at(x, y)[layer];
    // A surface goes on if the next ray crosses it at a like angle, close to the plane that it has here.
    const auto goes_on = [&, depth = depth, &n = n](int right, int down) {
        const CrossingList list = at(x + right, y + down);
        for (std::size_t i = 0; i < list.size; i++) {
            const std::array<float, 3> &m = list[i].normal;
            const float rise = list[i].depth - depth;
            if (std::abs(n[0] * float(right) + n[1] * float(down) + n[2] * rise) < 1.5F + 0.1F * std::abs(rise) &&
                n[0] * m[0] + n[1] * m[1] + n[2] * m[2] > 0.85F)
                return true;
        }
        return false;
    };
    return !(goes_on(1, 0) && goes_on(-1, 0) && goes_on(0, 1) && goes_on(0, -1));
}
