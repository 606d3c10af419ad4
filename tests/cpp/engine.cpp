// The library under VDE_ENGINE_TYPES. This is built once for each stand-in in engines/.
#include <vde/collision/gjk.h>
#include <vde/collision/ray_intersect.h>
#include <vde/collision/ray_tri_intersect.h>

// The engine's include lines declare no name that the engine may have elsewhere.
namespace elsewhere {
struct BVH;
struct Pose;
struct Shape;
struct Sphere;
} // namespace elsewhere
namespace unchanged {
using namespace elsewhere;
using namespace vde::collision;
using namespace vde::core;
void unambiguous(BVH *, Pose *, Shape *, Sphere *, Point3D *, Vector3D *, Ray3Dd *, Triangle3D *, AABB3D *);
} // namespace unchanged

#include <vde/collision.hpp>

#include "../../tests-c/harness.h"

#include <cstdlib>
#include <new>

static std::size_t allocations;

// If GCC inlines these, it reports that `free` does not match `new`.
[[gnu::noinline]] void *operator new(std::size_t size) {
    allocations++;
    if (void *block = std::malloc(size ? size : 1)) return block;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void *block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void *block, std::size_t) noexcept { std::free(block); }

using namespace vde::collision;
using namespace stand_in;

namespace {

static_assert(std::is_same_v<SupportFunc, std::function<vde::core::Point3D(const vde::core::Vector3D &)>>);
static_assert(std::is_same_v<decltype(GJKResult::point_a), vde::core::Point3D>);
static_assert(std::is_same_v<decltype(RayTriResult::point), vde::core::Point3D>);
static_assert(std::is_same_v<decltype(RaySphereResult::normal), vde::core::Vector3D>);
static_assert(std::is_same_v<decltype(TriTriIntersection::p1), vde::core::Point3D>);
static_assert(std::is_same_v<decltype(&tri_aabb_overlap), bool (*)(const Triangle3D &, const AABB3D &)>);

template <class T> bool is(const T &p, double x, double y, double z) {
    return is_at({xyz(p)[0], xyz(p)[1], xyz(p)[2]}, x, y, z);
}

SupportFunc cube_at(double x) {
    return [=](const Vector3D &d) { return point(x + (xyz(d)[0] > 0), xyz(d)[1] > 0 ? 2 : 0, xyz(d)[2] > 0 ? 3 : 0); };
}

const Triangle3D low = triangle(point(0, 0, 1), point(4, 0, 1), point(0, 8, 1));
const Triangle3D high = triangle(point(0, 0, 3), point(4, 0, 3), point(0, 8, 3));
const std::vector<Triangle3D> floors = {low, high};
const std::vector<Point3D> corners = {point(0, 0, 0), point(1, 0, 0), point(0, 2, 0), point(0, 0, 3)};
const Point3D eye = point(1, 4, 5);
const Ray3Dd down = ray(eye, vector(0, 0, -1));

void convex() {
    CHECK(gjk_intersect(cube_at(0), cube_at(1)) && !gjk_intersect(cube_at(0), cube_at(2)));
    CHECK(near(gjk_distance(cube_at(0), cube_at(5)), 4));
    const GJKResult sunk = gjk_full(cube_at(0), cube_at(0.75));
    CHECK(sunk.intersect && is(sunk.normal, 1, 0, 0) && near(xyz(sunk.point_b)[0], 0.75));
    CHECK(is(GJKResult().point_b, 0, 0, 0));

    const std::vector<std::array<int, 3>> faces = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    CHECK(sat_intersect(corners, faces, {point(0, 0, 3)}, {{0, 0, 0}}));
    CHECK(!sat_intersect(corners, faces, {point(3, 0, 0)}, {{0, 0, 0}}));
}

void rays_and_triangles() {
    const RayTriResult hit = ray_triangle_intersect(down, low).value();
    CHECK(hit.t == 4 && hit.u == 0.25 && hit.v == 0.5 && is(hit.point, 1, 4, 1));
    CHECK(ray_mesh_intersect(down, floors).value().triangle == 1 && !ray_mesh_intersect(down, {}));
    CHECK(is(ray_sphere_intersect(down, point(1, 4, 0), 1).value().normal, 0, 0, 1));
    CHECK(ray_plane_intersect(down, point(0, 0, 2), vector(0, 0, 1)) == 3.0);
    double enter = 0, leave = 0;
    CHECK(ray_aabb_intersect(down, box(point(0, 3, 1), point(2, 5, 3)), enter, leave) && enter == 2 && leave == 4);

    // A direction keeps its length, even if the engine's ray would normalise it.
    const Vector3D fast = vector(0, 0, -2);
    CHECK(ray_triangle_intersect(eye, fast, low).value().t == 2 &&
          ray_mesh_intersect(eye, fast, floors).value().t == 1);
    CHECK(ray_sphere_intersect(eye, fast, point(1, 4, 0), 1).value().t == 2);
    CHECK(ray_plane_intersect(eye, fast, point(0, 0, 2), vector(0, 0, 1)) == 1.5);

    const Triangle3D spike = triangle(point(1, 2, 1), point(1, 2, 2), point(2, 2, 2));
    CHECK(tri_tri_intersect(low, spike) && !tri_tri_intersect(high, spike));
    CHECK(is(tri_tri_intersect_detailed(low, spike).p1, 1, 2, 1));
    CHECK(tri_aabb_overlap(low, box(point(0, 7, 0), point(1, 9, 2))));
    CHECK(!tri_aabb_overlap(low, box(point(7, 0, 0), point(9, 1, 2))));
}

void lists_with_our_layout_are_not_copied() {
    const std::size_t before = allocations;
    CHECK(ray_mesh_intersect(down, floors).value().t == 2);
    CHECK(Shape::mesh(floors).raycast(down).value().t == 2);
    CHECK(allocations - before == (has_our_layout ? 0u : 2u));
}

void shapes() {
    const Shape sheets = Shape::mesh(floors);
    const Closest closest = sheets.closest_point({}, eye).value();
    Point3D foot = closest.point_a;
    const Vector3D normal = sheets.raycast(down).value().normal, offset = eye - closest.point_a;
    CHECK(is(foot, 1, 4, 3) && is(normal, 0, 0, 1) && is(offset, 0, 0, 2));
    CHECK(closest.point_a + offset == eye && eye != closest.point_a);
    foot = closest.point_b;
    std::vector<Point3D> path;
    path.push_back(closest.point_a);
    const Point3D direct(closest.point_a);
    CHECK(is(direct, 1, 4, 3));
    CHECK(is(foot, 1, 4, 5) && is(path[0], 1, 4, 3));

    const AABB3D bounds = sheets.aabb().value();
    double enter = 0, leave = 0;
    CHECK(ray_aabb_intersect(down, bounds, enter, leave) && enter == 2 && leave == 4);
    const std::vector<Triangle3D> stored = mesh_triangles(sheets);
    CHECK(stored.size() == 2 && ray_triangle_intersect(down, stored[1]).value().u == 0.25);

    const std::vector<Ray3Dd> rays = {down, ray(eye, vector(0, 0, 1))};
    CHECK(sheets.raycast_batch(rays)[0].t == 2 && !AxisBsp(sheets).raycast_batch({}, rays)[1].is_hit());
    CHECK(deformed(sheets, std::vector<Triangle3D>{low, low}).raycast(down).value().t == 4);
    CHECK(Shape::mesh({low}).raycast(down).value().t == 4 && !tri_tri_overlap_polygon(low, low).empty());
    const Shape indexed = Shape::mesh(corners, {{0, 1, 3}});
    CHECK(deformed(indexed, corners).aabb().value().max.z == 3 && Shape::hull(corners).aabb().value().max.y == 2);

    const Shape brick = Shape::from_support(cube_at(0));
    const GJKResult apart = convex_contact(brick, {}, brick, Pose::translation(vector(3, 0, 0)));
    CHECK(near(apart.distance, 2) && is(apart.normal, 1, 0, 0));
    BVH tree;
    CHECK(!tree.query_ray_nearest(down));
    tree.build(floors);
    CHECK(is(tree.query_ray_nearest(down).value().point, 1, 4, 3));

    World world;
    world.add(sheets);
    CHECK(world.raycast(down).value().t == 2 && world.closest_point(eye).value().distance == 2);
    CHECK(world.raycast_batch(rays)[0].t == 2 && world.raycast_any_batch(rays)[1] == 0);
    CHECK(world.intersect(bounds).size() == 1);
}

} // namespace

int main() {
    convex();
    rays_and_triangles();
    lists_with_our_layout_are_not_copied();
    shapes();
    return finish();
}
