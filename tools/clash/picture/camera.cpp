#include "camera.hpp"

using namespace vde::collision;

void Crossings::reset(const Rectangle &to) {
    area = to;
    lists_.resize(index(area.left, area.bottom));
    for (std::vector<Crossing> &list : lists_) list.clear();
}

bool Crossings::is_on_edge(int x, int y, std::size_t layer) const {
    const Crossing &here = at(x, y)[layer];
    // A surface goes on if the next ray crosses it at a like angle, close to the plane that it has here.
    const auto goes_on = [&](int right, int down) {
        const std::vector<Crossing> &list = at(x + right, y + down);
        return std::any_of(list.begin(), list.end(), [&](const Crossing &next) {
            const PixelPoint step(right, down, next.depth - here.depth);
            return here.normal.dot(next.normal) > 0.85 &&
                   std::abs(here.normal.dot(step)) < 1.5 + 0.1 * std::abs(step.z);
        });
    };
    return !(goes_on(1, 0) && goes_on(-1, 0) && goes_on(0, 1) && goes_on(0, -1));
}

Camera::Camera(const Assembly &assembly, View view) {
    const double turn = view.turn * degree, tilt = view.tilt * degree;
    const Vector3D east(1, 0, 0), up = assembly.is_y_up ? Vector3D(0, 1, 0) : Vector3D(0, 0, 1), north = up.cross(east);
    right_ = east * std::cos(turn) + north * std::sin(turn);
    away_ = up.cross(right_) * std::cos(tilt) - up * std::sin(tilt);
    down_ = away_.cross(right_);

    AABB3D all = assembly.parts.empty() ? AABB3D() : extent(assembly.parts[0]);
    for (const Part &part : assembly.parts) all = around(all, extent(part));
    const Vector3D size = all.max - all.min;
    const double most_width = max_picture_width * pixel, most_height = max_picture_height * pixel, margin = 60 * pixel;
    scale_ = std::min((most_width - 2 * margin) / size.x, (most_height - 2 * margin) / size.y);
    const bool is_point = !std::isfinite(scale_);
    if (is_point) scale_ = 1;
    width = int(is_point ? most_width : size.x * scale_ + 2 * margin + 0.5);
    height = int(size.y * scale_ + 2 * margin + 0.5);
    // Off the grid of samples, or rounding would decide whether the rays along the outermost edges hit.
    corner_ = unturned(all.min - Vector3D(margin - 0.3, margin - 0.3, margin) / scale_);
}

AABB3D Camera::extent(const Part &part) const {
    const auto reach = [&](const Vector3D &way) { return part.shape().support(part.pose, way)->dot(way); };
    return {{-reach(-right_), -reach(-down_), -reach(-away_)}, {reach(right_), reach(down_), reach(away_)}};
}

Rectangle Camera::cover(const Part &part) const {
    const AABB3D box = extent(part);
    const PixelPoint low = project(unturned(box.min)), high = project(unturned(box.max));
    return {int(low.x), int(low.y), int(high.x) + 1, int(high.y) + 1};
}

void Camera::trace(const Part &part, const Rectangle &area, int layers, Crossings &found) const {
    found.reset(area);
    std::vector<PixelPoint> starts;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++) starts.emplace_back(x, y, 0);

    // Each round casts again from just behind the hits of the round before.
    std::vector<Ray3Dd> rays;
    for (int layer = 0; layer < layers && !starts.empty(); layer++) {
        rays.clear();
        for (const PixelPoint &start : starts) rays.emplace_back(corner_ + unturned(start / scale_), away_);
        const std::vector<RayHit> hits = part.shape().raycast_batch(part.pose, rays);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < hits.size(); i++) {
            if (!hits[i].is_hit()) continue;
            const PixelPoint hit = starts[i] + PixelPoint(0, 0, hits[i].t * scale_), normal = turned(hits[i].normal);
            found.at(int(hit.x), int(hit.y)).push_back({hit.z, normal.z > 0 ? -normal : normal});
            starts[kept++] = hit + PixelPoint(0, 0, 1e-3);
        }
        starts.resize(kept);
    }
}
