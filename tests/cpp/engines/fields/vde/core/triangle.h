#pragma once
#include "point.h"

namespace vde::core {
struct Triangle3D {
    Point3D v0, v1, v2;
};
} // namespace vde::core

namespace stand_in {
inline Triangle3D triangle(const Point3D &a, const Point3D &b, const Point3D &c) { return {a, b, c}; }
} // namespace stand_in
