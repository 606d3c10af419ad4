#include "camera.hpp"

using namespace vde::collision;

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

AABB3D Camera::box_around(const Part &part) const {
    const AABB3D box = extent(part);
    return {project(unturned(box.min)), project(unturned(box.max))};
}

Placement Camera::to_view(const Part &part) const {
    const auto &[axes, shift] = Placement::of(part.pose);
    return {{turned(axes[0]) * scale_, turned(axes[1]) * scale_, turned(axes[2]) * scale_}, project(shift)};
}
