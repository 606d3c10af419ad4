// The names and types that a host has without VDE_ENGINE_TYPES. This program also owns the precompiled header.
#include <vde/collision.hpp>

#include <vde/collision/ray_intersect.h>

using namespace vde::collision;
using namespace vde::core;

static_assert(std::is_same_v<vde::core::Point3D, vde::collision::Vector3D>);
static_assert(std::is_same_v<vde::core::Pose, vde::collision::Pose>);
static_assert(std::is_same_v<decltype(RayHit::point), Point3D> && std::is_same_v<decltype(BodyInfo::aabb), AABB3D>);
static_assert(GJKResult().normal == Vector3D() && Vector3D(vde_vec3{1, 2, 3}).z == 3);
// Only the engine's types convert back, so a host's overloads keep their meaning.
static_assert(!std::is_convertible_v<Point3D, vde_vec3> && !std::is_convertible_v<vde_triangle, Triangle3D>);

/// A host's class that stands for a list.
struct Soup {
    std::vector<Triangle3D> triangles = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
    operator const std::vector<Triangle3D> &() const { return triangles; }
};

/// A host's own product of poses.
int operator*(const Pose &, const Pose &);
static_assert(std::is_same_v<decltype(Pose() * Pose()), int>);

int main() { return Shape::mesh(Soup()).raycast({{0, 0, 2}, {0, 0, -1}}).value().t == 2 ? 0 : 1; }
