// A stand-in for the engine, made of the real Eigen's types.
#pragma once
#include <Eigen/Geometry>

#include <array>

namespace vde::core {
using Point3D = Eigen::Vector3d;
using Vector3D = Eigen::Vector3d;
using Triangle3D = std::array<Point3D, 3>;
using Ray3Dd = Eigen::ParametrizedLine<double, 3>;
using AABB3D = Eigen::AlignedBox3d;
} // namespace vde::core

namespace stand_in {
using namespace vde::core;
constexpr bool has_our_layout = true;
inline Point3D point(double x, double y, double z) { return {x, y, z}; }
inline Vector3D vector(double x, double y, double z) { return {x, y, z}; }
inline Triangle3D triangle(const Point3D &a, const Point3D &b, const Point3D &c) { return {a, b, c}; }
inline Ray3Dd ray(const Point3D &origin, const Vector3D &direction) { return {origin, direction}; }
inline AABB3D box(const Point3D &low, const Point3D &high) { return {low, high}; }
inline std::array<double, 3> xyz(const Point3D &p) { return {p.x(), p.y(), p.z()}; }
} // namespace stand_in
