// A stand-in for the engine whose members cannot be guessed, with its traits. The triangle has our size and members
// that would be guessed, but stores one corner and two edges.
#pragma once
#include <array>
#include <tuple>

namespace vde::core {

struct Point3D {
    double east, north, up;
};
using Vector3D = Point3D;

struct Triangle3D {
    Point3D a;
    Vector3D b, c;
};

struct Ray3Dd {
    Point3D eye;
    Vector3D gaze;
};

struct AABB3D {
    Point3D first, last;
};

} // namespace vde::core

namespace stand_in {
using namespace vde::core;
constexpr bool has_our_layout = false;
inline Point3D point(double x, double y, double z) { return {x, y, z}; }
inline Vector3D vector(double x, double y, double z) { return {x, y, z}; }
inline Vector3D edge(const Point3D &a, const Point3D &b) { return {b.east - a.east, b.north - a.north, b.up - a.up}; }
inline Triangle3D triangle(const Point3D &a, const Point3D &b, const Point3D &c) { return {a, edge(a, b), edge(a, c)}; }
inline Ray3Dd ray(const Point3D &origin, const Vector3D &direction) { return {origin, direction}; }
inline AABB3D box(const Point3D &low, const Point3D &high) { return {low, high}; }
inline std::array<double, 3> xyz(const Point3D &p) { return {p.east, p.north, p.up}; }
} // namespace stand_in

#ifndef WITHOUT_TRAITS
template <> struct vde::core::PointTraits<vde::core::Point3D> {
    static std::array<double, 3> coordinates(const Point3D &p) { return {p.east, p.north, p.up}; }
    static Point3D make(double x, double y, double z) { return {x, y, z}; }
};

template <> struct vde::core::EngineTraits<vde::core::Triangle3D> {
    static std::tuple<Point3D, Point3D, Point3D> points(const Triangle3D &t) {
        const auto end = [&](const Vector3D &v) {
            return Point3D{t.a.east + v.east, t.a.north + v.north, t.a.up + v.up};
        };
        return {t.a, end(t.b), end(t.c)};
    }
    static Triangle3D make(const Point3D &a, const Point3D &b, const Point3D &c) { return stand_in::triangle(a, b, c); }
};

template <> struct vde::core::EngineTraits<vde::core::Ray3Dd> {
    static auto points(const Ray3Dd &ray) { return std::tie(ray.eye, ray.gaze); }
};

template <> struct vde::core::EngineTraits<vde::core::AABB3D> {
    static auto points(const AABB3D &box) { return std::tie(box.first, box.last); }
    static AABB3D make(const Point3D &low, const Point3D &high) { return {low, high}; }
};
#endif
