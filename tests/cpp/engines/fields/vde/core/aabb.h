#pragma once
#include "point.h"

namespace vde::core {
struct AABB3D {
    Point3D min, max;
};
} // namespace vde::core

namespace stand_in {
inline AABB3D box(const Point3D &low, const Point3D &high) { return {low, high}; }
} // namespace stand_in
