// Part of <vde/collision.hpp>: the value types. Each has the layout of its C counterpart.
#ifndef VDE_CPP_CORE_HPP
#define VDE_CPP_CORE_HPP

#include "traits.hpp"

#include <cmath>
#include <cstring>
#include <type_traits>

// The inline namespaces keep our symbols apart from ViewDesignEngine's in a program that links both.
namespace vde::core {
inline namespace abi1 {

struct Vector3D {
    double x = 0, y = 0, z = 0;

    constexpr Vector3D() = default;
    constexpr Vector3D(double x_, double y_, double z_) : x(x_), y(y_), z(z_) {}
    /// From a host's own point or vector: see PointTraits.
    template <class T, class = decltype(&PointTraits<T>::coordinates)> constexpr Vector3D(const T &point) {
        const std::array<double, 3> xyz = PointTraits<T>::coordinates(point);
        x = xyz[0], y = xyz[1], z = xyz[2];
    }

    constexpr double dot(const Vector3D &v) const { return x * v.x + y * v.y + z * v.z; }
    constexpr Vector3D cross(const Vector3D &v) const {
        return {y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x};
    }
    double norm() const { return std::hypot(x, y, z); }
    /// Of unit length. The zero vector stays zero.
    Vector3D normalized() const {
        const double length = norm();
        return length > 0 ? *this / length : *this;
    }

    friend constexpr Vector3D operator+(const Vector3D &a, const Vector3D &b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    friend constexpr Vector3D operator-(const Vector3D &a, const Vector3D &b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    friend constexpr Vector3D operator-(const Vector3D &v) { return {-v.x, -v.y, -v.z}; }
    friend constexpr Vector3D operator*(const Vector3D &v, double s) { return {v.x * s, v.y * s, v.z * s}; }
    friend constexpr Vector3D operator*(double s, const Vector3D &v) { return v * s; }
    friend constexpr Vector3D operator/(const Vector3D &v, double s) { return {v.x / s, v.y / s, v.z / s}; }
    friend constexpr bool operator==(const Vector3D &a, const Vector3D &b) {
        return a.x == b.x && a.y == b.y && a.z == b.z;
    }
    friend constexpr bool operator!=(const Vector3D &a, const Vector3D &b) { return !(a == b); }
    constexpr Vector3D &operator+=(const Vector3D &v) { return *this = *this + v; }
    constexpr Vector3D &operator-=(const Vector3D &v) { return *this = *this - v; }
    constexpr Vector3D &operator*=(double s) { return *this = *this * s; }
    constexpr Vector3D &operator/=(double s) { return *this = *this / s; }
};

using Point3D = Vector3D;

/// The points `origin + t * direction`. The direction is kept as given, so `t` is in units of it.
struct Ray3Dd {
    Point3D origin;
    Vector3D direction;

    constexpr Ray3Dd() = default;
    constexpr Ray3Dd(const Point3D &origin_, const Vector3D &direction_) : origin(origin_), direction(direction_) {}
    constexpr Point3D at(double t) const { return origin + direction * t; }
};

struct Triangle3D {
    Point3D v0, v1, v2;

    constexpr Triangle3D() = default;
    constexpr Triangle3D(const Point3D &a, const Point3D &b, const Point3D &c) : v0(a), v1(b), v2(c) {}
    /// Of unit length, by the right-hand rule; zero for a triangle with no area.
    Vector3D normal() const { return (v1 - v0).cross(v2 - v0).normalized(); }
};

struct AABB3D {
    Point3D min, max;

    constexpr AABB3D() = default;
    constexpr AABB3D(const Point3D &low, const Point3D &high) : min{low}, max{high} {}
};

/// The rows of [R | t], where R is a rotation or a mirror. The default is the identity.
struct Pose {
    double m[3][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

    constexpr Pose() = default;
    constexpr Pose(const vde_pose &rows) {
        for (int i = 0; i < 12; i++) m[i / 4][i % 4] = rows.m[i / 4][i % 4];
    }
    /// From a host's own transformation: see PoseTraits.
    template <class T, class = decltype(&PoseTraits<T>::entry)> Pose(const T &transformation) {
        for (int i = 0; i < 12; i++) m[i / 4][i % 4] = PoseTraits<T>::entry(transformation, i / 4, i % 4);
    }

    static Pose translation(const Vector3D &by) { return Pose().translated(by); }

    /// A turn about an axis through the origin, by the right-hand rule.
    static Pose rotation(const Vector3D &axis, double radians) {
        if (axis == Vector3D()) throw collision::Error(VDE_ERR_INVALID, "axis: is zero");
        const Vector3D u = axis.normalized();
        const double along[3] = {u.x, u.y, u.z}, sine = std::sin(radians), cosine = std::cos(radians);
        Pose pose;
        for (int i = 0; i < 3; i++) {
            const int j = (i + 1) % 3, k = (i + 2) % 3;
            pose.m[i][i] = along[i] * along[i] * (1 - cosine) + cosine;
            pose.m[i][j] = along[i] * along[j] * (1 - cosine) - along[k] * sine;
            pose.m[j][i] = along[i] * along[j] * (1 - cosine) + along[k] * sine;
        }
        return pose;
    }

    /// From the 16 numbers of a 4x4 matrix, stored column by column.
    static Pose from_column_major(const double *matrix16) {
        vde_pose converted;
        collision::detail::check(vde_pose_from_column_major(matrix16, &converted));
        return converted;
    }

    /// This pose, and then a translation.
    Pose translated(const Vector3D &by) const {
        Pose pose = *this;
        pose.m[0][3] += by.x;
        pose.m[1][3] += by.y;
        pose.m[2][3] += by.z;
        return pose;
    }

    Point3D apply(const Point3D &p) const {
        const auto row = [&](const double *r) { return ((r[0] * p.x + r[1] * p.y) + r[2] * p.z) + r[3]; };
        return {row(m[0]), row(m[1]), row(m[2])};
    }
};

} // namespace abi1
} // namespace vde::core

namespace vde::collision {
inline namespace abi1 {

using core::AABB3D;
using core::Point3D;
using core::Pose;
using core::Ray3Dd;
using core::Triangle3D;
using core::Vector3D;

namespace detail {

/// Lets the library read or write a value of ours in place, as the C struct with the same layout.
template <class C, class T> auto as(T *value) {
    static_assert(sizeof(C) == sizeof(T) && std::is_standard_layout_v<T> && std::is_trivially_copyable_v<T>);
    return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const C, C> *>(value);
}

inline const vde_vec3 *c(const Vector3D &v) { return as<vde_vec3>(&v); }
inline const vde_ray *c(const Ray3Dd &ray) { return as<vde_ray>(&ray); }
inline const vde_triangle *c(const Triangle3D &triangle) { return as<vde_triangle>(&triangle); }
inline const vde_aabb *c(const AABB3D &box) { return as<vde_aabb>(&box); }
inline const vde_pose *c(const Pose &pose) { return as<vde_pose>(&pose); }

} // namespace detail
} // namespace abi1
} // namespace vde::collision

#endif
