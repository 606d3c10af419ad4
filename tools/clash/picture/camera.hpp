// A parallel view of an assembly, and what its rays find.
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

/// Where the ray of a sample passes through a part's surface.
struct Crossing {
    /// In samples.
    double depth;
    /// In the axes of a PixelPoint, and turned towards the viewer.
    vde::core::Vector3D normal;
};

/// The crossings of one part for each sample of a rectangle, nearest first.
class Crossings {
public:
    Rectangle area{};

    void reset(const Rectangle &to);
    std::vector<Crossing> &at(int x, int y) { return lists_[index(x, y)]; }
    const std::vector<Crossing> &at(int x, int y) const { return lists_[index(x, y)]; }

    /// Whether an outline or a crease passes through this crossing. It looks at the samples around it.
    bool is_on_edge(int x, int y, std::size_t layer) const;

private:
    std::size_t index(int x, int y) const {
        return std::size_t(y - area.top) * (area.right - area.left) + x - area.left;
    }
    std::vector<std::vector<Crossing>> lists_;
};

class Camera {
public:
    /// Of the picture, in samples.
    int width, height;

    /// Fits the assembly into the picture.
    Camera(const Assembly &assembly, View view);

    double samples_per_millimetre() const { return scale_; }
    PixelPoint project(const vde::core::Point3D &point) const { return turned(point - corner_) * scale_; }
    Rectangle cover(const Part &part) const;

    /// Finds up to `layers` crossings for each sample of `area`.
    void trace(const Part &part, const Rectangle &area, int layers, Crossings &found) const;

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
