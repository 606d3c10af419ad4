#pragma once
#include "point.h"

namespace vde::core {
struct Ray3Dd {
    Point3D origin;
    Vector3D direction;
};
} // namespace vde::core

namespace stand_in {
inline Ray3Dd ray(const Point3D &origin, const Vector3D &direction) { return {origin, direction}; }
} // namespace stand_in
