// A stand-in for the engine, in the headers that are included by default: aggregates with our layout, and with points
// and vectors as two types. Every stand-in also has the helpers in `stand_in`, which do not use our conversions.
#pragma once
#include <array>

namespace vde::foundation {

struct Vector3D {
    double x, y, z;
};

struct Point3D {
    double x, y, z;

    friend Vector3D operator-(const Point3D &p, const Point3D &q) { return {p.x - q.x, p.y - q.y, p.z - q.z}; }
    friend Point3D operator+(const Point3D &p, const Vector3D &v) { return {p.x + v.x, p.y + v.y, p.z + v.z}; }
    friend bool operator==(const Point3D &p, const Point3D &q) { return p.x == q.x && p.y == q.y && p.z == q.z; }
};

} // namespace vde::foundation

namespace vde::core {
using foundation::Point3D;
using foundation::Vector3D;

/// The engine's own helpers must not become ambiguous with ours.
namespace detail {
constexpr bool is_the_engines = true;
}
static_assert(detail::is_the_engines);
} // namespace vde::core

namespace stand_in {
using namespace vde::core;
constexpr bool has_our_layout = true;
inline Point3D point(double x, double y, double z) { return {x, y, z}; }
inline Vector3D vector(double x, double y, double z) { return {x, y, z}; }
template <class T> std::array<double, 3> xyz(const T &p) { return {p.x, p.y, p.z}; }
} // namespace stand_in
