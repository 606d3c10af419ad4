// Triangles, and the affine maps that place them.
#pragma once
#include <vde/collision.hpp>

#include <array>
#include <cstdint>
#include <vector>

using vde::collision::AABB3D;
using vde::collision::Point3D;
using vde::collision::Vector3D;

constexpr double pi = 3.141592653589793, degree = pi / 180;

/// The smallest box around two others.
AABB3D around(const AABB3D &a, const AABB3D &b);

/// Any affine map. Unlike a pose, it may scale and shear.
struct Placement {
    /// Where the unit vectors go.
    std::array<Vector3D, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Vector3D shift = {};

    static Placement scaling(double factor) { return {{{{factor, 0, 0}, {0, factor, 0}, {0, 0, factor}}}}; }
    /// From the rows of [R | t], whatever R is.
    static Placement of(const vde::collision::Pose &pose);
    vde::collision::Pose rows() const;

    Vector3D linear(const Vector3D &v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
    Point3D apply(const Point3D &point) const { return linear(point) + shift; }
    double determinant() const { return axes[0].cross(axes[1]).dot(axes[2]); }
    Placement operator*(const Placement &inner) const {
        return {{linear(inner.axes[0]), linear(inner.axes[1]), linear(inner.axes[2])}, apply(inner.shift)};
    }
};

using Triangle = std::array<std::uint32_t, 3>;

struct Mesh {
    std::vector<Point3D> vertices;
    std::vector<Triangle> triangles;

    /// Twice a triangle's area, along its normal.
    Vector3D area_vector(const Triangle &t) const {
        return (vertices[t[1]] - vertices[t[0]]).cross(vertices[t[2]] - vertices[t[0]]);
    }

    /// Adds a placed copy of another mesh. What faced outwards still does after a mirror.
    void append(const Mesh &other, const Placement &placement = {});

    /// Adds the triangles of a polygon, which may be concave, and may reach its holes along doubled edges.
    void add_polygon(const std::vector<std::uint32_t> &corners);
};
