// A stand-in for the engine: aggregates with our sizes but with their fields in another order, and an array of corners.
#pragma once
#include <array>

namespace vde::core {

struct Point3D {
    double z, x, y;
};
using Vector3D = Point3D;

struct Triangle3D {
    Point3D v[3];
};

struct Ray3Dd {
    Vector3D dir;
    Point3D origin;
};

struct AABB3D {
    Point3D hi, lo;
};

} // namespace vde::core

namespace stand_in {
using namespace vde::core;
constexpr bool has_our_layout = false;
inline Point3D point(double x, double y, double z) { return {z, x, y}; }
inline Vector3D vector(double x, double y, double z) { return {z, x, y}; }
inline Triangle3D triangle(const Point3D &a, const Point3D &b, const Point3D &c) { return {{a, b, c}}; }
inline Ray3Dd ray(const Point3D &origin, const Vector3D &direction) { return {direction, origin}; }
inline AABB3D box(const Point3D &low, const Point3D &high) { return {high, low}; }
inline std::array<double, 3> xyz(const Point3D &p) { return {p.x, p.y, p.z}; }
} // namespace stand_in
