// A stand-in for the engine: points that are arrays, single-precision vectors with a fourth lane, and a triangle that
// returns its corners in a temporary array.
#pragma once
#include <array>

namespace vde::core {

using Point3D = std::array<double, 3>;

struct Vector3D {
    float x = 0, y = 0, z = 0, w = 0;
};

struct Triangle3D {
    Point3D stored[3];
    int material = 0;

    std::array<Point3D, 3> vertices() const { return {stored[0], stored[1], stored[2]}; }
};

struct Ray3Dd {
    Point3D o;
    Vector3D d;
};

class AABB3D {
public:
    Point3D &lower() { return ends_[0]; }
    Point3D &upper() { return ends_[1]; }
    const Point3D &lower() const { return ends_[0]; }
    const Point3D &upper() const { return ends_[1]; }

private:
    Point3D ends_[2] = {};
};

} // namespace vde::core

namespace stand_in {
using namespace vde::core;
constexpr bool has_our_layout = false;
inline Point3D point(double x, double y, double z) { return {x, y, z}; }
inline Vector3D vector(double x, double y, double z) { return {float(x), float(y), float(z)}; }
inline Triangle3D triangle(const Point3D &a, const Point3D &b, const Point3D &c) { return {{a, b, c}}; }
inline Ray3Dd ray(const Point3D &origin, const Vector3D &direction) { return {origin, direction}; }
inline AABB3D box(const Point3D &low, const Point3D &high) {
    AABB3D made;
    made.lower() = low, made.upper() = high;
    return made;
}
inline std::array<double, 3> xyz(const Point3D &p) { return p; }
inline std::array<double, 3> xyz(const Vector3D &v) { return {double(v.x), double(v.y), double(v.z)}; }
} // namespace stand_in
