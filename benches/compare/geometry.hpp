// The value types of the comparison, and the little geometry that making its inputs needs.
#pragma once

#include "../parts.hpp"

#include <algorithm>
#include <vector>

namespace compare {

using bench::Part;
using bench::Random;
using vde::collision::AABB3D;
using vde::collision::BodyPair;
using vde::collision::Point3D;
using vde::collision::Pose;
using vde::collision::Ray3Dd;
using vde::collision::Triangle3D;
using vde::collision::Vector3D;
using Face = std::array<std::uint32_t, 3>;

template <class T, class Convert> auto mapped(const std::vector<T> &items, Convert convert) {
    std::vector<decltype(convert(items[0]))> converted;
    converted.reserve(items.size());
    for (const T &item : items) converted.push_back(convert(item));
    return converted;
}

inline Triangle3D triangle_of(const Part &part, std::size_t index) {
    const auto [a, b, c] = part.triangles[index];
    return {part.vertices[a], part.vertices[b], part.vertices[c]};
}

inline Part posed(const Pose &pose, const Part &part) {
    return {mapped(part.vertices, [&](const Point3D &point) { return pose.apply(point); }), part.triangles};
}

inline Vector3D times(const Vector3D &a, const Vector3D &b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline Point3D centre_of(const AABB3D &box) { return (box.min + box.max) / 2; }

template <class Points> AABB3D bounds_of(const Points &points) {
    AABB3D box(points[0], points[0]);
    for (const Point3D &p : points)
        box = {{std::min(box.min.x, p.x), std::min(box.min.y, p.y), std::min(box.min.z, p.z)},
               {std::max(box.max.x, p.x), std::max(box.max.y, p.y), std::max(box.max.z, p.z)}};
    return box;
}

inline AABB3D posed(const Pose &pose, const AABB3D &box) {
    const Vector3D half = (box.max - box.min) / 2;
    const auto along = [&](const double *row) {
        return half.dot({std::abs(row[0]), std::abs(row[1]), std::abs(row[2])});
    };
    const Vector3D reach(along(pose.m[0]), along(pose.m[1]), along(pose.m[2]));
    return {pose.apply(centre_of(box)) - reach, pose.apply(centre_of(box)) + reach};
}

inline bool overlap(const AABB3D &a, const AABB3D &b, double gap = 0) {
    return a.min.x <= b.max.x + gap && b.min.x <= a.max.x + gap && a.min.y <= b.max.y + gap &&
           b.min.y <= a.max.y + gap && a.min.z <= b.max.z + gap && b.min.z <= a.max.z + gap;
}

/// `inner`, and then `outer`.
inline Pose operator*(const Pose &outer, const Pose &inner) {
    Pose both;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            both.m[row][column] = column == 3 ? outer.m[row][3] : 0;
            for (int k = 0; k < 3; k++) both.m[row][column] += outer.m[row][k] * inner.m[k][column];
        }
    return both;
}

inline Pose inverse(const Pose &pose) {
    Pose back;
    for (int i = 0; i < 9; i++) back.m[i / 3][i % 3] = pose.m[i % 3][i / 3];
    return back.translated(-back.apply(pose.apply({})));
}

} // namespace compare
