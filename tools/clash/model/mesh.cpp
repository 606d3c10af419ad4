#include "mesh.hpp"
#include "../base/limits.hpp"

#include <algorithm>

namespace {

/// Cuts a polygon into triangles by ear clipping (Meisters 1975, "Polygons have ears"), as seen along its normal.
class EarClipper {
public:
    EarClipper(Mesh &mesh, const std::vector<std::uint32_t> &corners) : mesh_(mesh), corners_(corners) {
        const std::size_t count = corners.size();
        for (std::size_t i = 0; i < count; i++) {
            normal_ += (at(i) - at(0)).cross(at((i + 1) % count) - at(0));
            links_.push_back({(i + count - 1) % count, (i + 1) % count});
        }
        for (std::size_t i = 0; i < count; i++)
            if (turn_at(i) <= 0) blockers_.push_back(i);
    }

    void run() {
        const bool is_concave = std::any_of(blockers_.begin(), blockers_.end(), [&](auto i) { return turn_at(i) < 0; });
        if (is_concave)
            limits::concave_corners.enforce(double(corners_.size()));
        else
            blockers_.clear();
        // A polygon that crosses itself may have no ear. After a whole round without one, any corner will do.
        bool is_stuck = false;
        std::size_t corner = 1;
        for (std::size_t left = corners_.size(), tried = 0; left > 2;) {
            const auto [before, after] = links_[corner];
            is_stuck |= tried++ > left;
            if (left == 3 || is_stuck || is_ear(corner)) {
                mesh_.triangles.push_back({corners_[before], corners_[corner], corners_[after]});
                links_[before].after = after;
                links_[after].before = before;
                is_clipped_[corner] = true;
                left--;
                tried = 0;
                // Skipping a corner gives well-shaped triangles, where going on to the next would give a fan.
                corner = links_[after].after;
            } else {
                corner = after;
            }
        }
    }

private:
    struct Neighbours {
        std::size_t before, after;
    };

    const Point3D &at(std::size_t corner) const { return mesh_.vertices[corners_[corner]]; }
    double turn(const Point3D &a, const Point3D &b, const Point3D &c) const {
        return (b - a).cross(c - a).dot(normal_);
    }
    double turn_at(std::size_t i) const { return turn(at(links_[i].before), at(i), at(links_[i].after)); }

    bool is_ear(std::size_t corner) const {
        const Point3D &a = at(links_[corner].before), &b = at(corner), &c = at(links_[corner].after);
        if (a == b || b == c || a == c) return true;
        const auto is_inside = [&](std::size_t other) {
            const Point3D &p = at(other);
            return !is_clipped_[other] && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a &&
                   p != b && p != c;
        };
        return turn(a, b, c) > 0 && std::none_of(blockers_.begin(), blockers_.end(), is_inside);
    }

    Mesh &mesh_;
    const std::vector<std::uint32_t> &corners_;
    Vector3D normal_;
    std::vector<Neighbours> links_;
    std::vector<bool> is_clipped_ = std::vector<bool>(corners_.size());
    /// The corners that are not convex. Only those can lie inside a would-be ear.
    std::vector<std::size_t> blockers_;
};

} // namespace

AABB3D around(const AABB3D &a, const AABB3D &b) {
    return {{std::min(a.min.x, b.min.x), std::min(a.min.y, b.min.y), std::min(a.min.z, b.min.z)},
            {std::max(a.max.x, b.max.x), std::max(a.max.y, b.max.y), std::max(a.max.z, b.max.z)}};
}

Placement Placement::of(const vde::collision::Pose &pose) {
    const auto column = [&](int i) { return Vector3D(pose.m[0][i], pose.m[1][i], pose.m[2][i]); };
    return {{column(0), column(1), column(2)}, column(3)};
}

vde::collision::Pose Placement::rows() const {
    const auto &[x, y, z] = axes;
    return vde_pose{{{x.x, y.x, z.x, shift.x}, {x.y, y.y, z.y, shift.y}, {x.z, y.z, z.z, shift.z}}};
}

void Mesh::append(const Mesh &other, const Placement &placement) {
    const auto first = std::uint32_t(vertices.size());
    const bool is_mirrored = placement.determinant() < 0;
    for (const Point3D &vertex : other.vertices) vertices.push_back(placement.apply(vertex));
    for (const auto &[a, b, c] : other.triangles)
        triangles.push_back({first + a, first + (is_mirrored ? c : b), first + (is_mirrored ? b : c)});
}

void Mesh::add_polygon(const std::vector<std::uint32_t> &corners) {
    if (corners.size() == 3)
        triangles.push_back({corners[0], corners[1], corners[2]});
    else if (corners.size() > 3)
        EarClipper(*this, corners).run();
}
