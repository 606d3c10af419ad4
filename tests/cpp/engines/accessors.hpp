// A stand-in for the engine: classes with our layout, explicit constructors, no default constructors, accessors that
// return by value, and a ray that normalises its direction.
#pragma once
#include <array>
#include <cmath>
#include <cstddef>

namespace vde::core {

template <int Kind> class Tuple {
public:
    explicit Tuple(double x, double y, double z) : x_(x), y_(y), z_(z) {}
    explicit Tuple(const Tuple<1 - Kind> &other) : Tuple(other.x(), other.y(), other.z()) {}
    double x() const { return x_; }
    double y() const { return y_; }
    double z() const { return z_; }

private:
    double x_, y_, z_;
};
using Point3D = Tuple<0>;
using Vector3D = Tuple<1>;

class Triangle3D {
public:
    explicit Triangle3D(const Point3D &a, const Point3D &b, const Point3D &c) : corners_{a, b, c} {}
    Point3D vertex(std::size_t i) const { return corners_[i]; }

private:
    std::array<Point3D, 3> corners_;
};

class Ray3Dd {
public:
    explicit Ray3Dd(const Point3D &origin, const Vector3D &v)
        : origin_(origin), direction_(divided(v, std::hypot(v.x(), v.y(), v.z()))) {}
    Point3D origin() const { return origin_; }
    Vector3D direction() const { return direction_; }

private:
    static Vector3D divided(const Vector3D &v, double s) { return Vector3D(v.x() / s, v.y() / s, v.z() / s); }
    Point3D origin_;
    Vector3D direction_;
};

class AABB3D {
public:
    explicit AABB3D(const Point3D &low, const Point3D &high) : low_(low), high_(high) {}
    const Point3D &min() const { return low_; }
    const Point3D &max() const { return high_; }

private:
    Point3D low_, high_;
};

} // namespace vde::core

namespace stand_in {
using namespace vde::core;
constexpr bool has_our_layout = true;
inline Point3D point(double x, double y, double z) { return Point3D(x, y, z); }
inline Vector3D vector(double x, double y, double z) { return Vector3D(x, y, z); }
inline Triangle3D triangle(const Point3D &a, const Point3D &b, const Point3D &c) { return Triangle3D(a, b, c); }
inline Ray3Dd ray(const Point3D &origin, const Vector3D &direction) { return Ray3Dd(origin, direction); }
inline AABB3D box(const Point3D &low, const Point3D &high) { return AABB3D(low, high); }
template <class T> std::array<double, 3> xyz(const T &p) { return {p.x(), p.y(), p.z()}; }
} // namespace stand_in
