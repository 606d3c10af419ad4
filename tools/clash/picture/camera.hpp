// A parallel view of an assembly.
#pragma once
#include "canvas.hpp"

#include <algorithm>

/// The samples from (left, top) up to but not including (right, bottom).
struct Rectangle {
    int left, top, right, bottom;

    bool is_empty() const { return left >= right || top >= bottom; }
    Rectangle within(const Rectangle &other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
    Rectangle grown(int by) const { return {left - by, top - by, right + by, bottom + by}; }
};

class Camera {
public:
    /// Of the picture, in samples.
    int width, height;

    /// Fits the assembly into the picture.
    Camera(const Assembly &assembly, View view);

    double samples_per_millimetre() const { return scale_; }
    PixelPoint project(const vde::core::Point3D &point) const { return turned(point - corner_) * scale_; }
    /// Takes a part's own coordinates to PixelPoints.
    Placement to_view(const Part &part) const;
    /// The box around a part, in PixelPoints.
    AABB3D box_around(const Part &part) const;

private:
    PixelPoint turned(const vde::core::Vector3D &v) const { return {v.dot(right_), v.dot(down_), v.dot(away_)}; }
    vde::core::Vector3D unturned(const PixelPoint &s) const { return right_ * s.x + down_ * s.y + away_ * s.z; }
    /// The box around a part, in millimetres along the view's axes.
    vde::core::AABB3D extent(const Part &part) const;

    vde::core::Vector3D right_, down_, away_;
    /// What sample (0, 0) shows, in front of all parts.
    vde::core::Point3D corner_;
    double scale_;
};
