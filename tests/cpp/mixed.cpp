// One program from three builds of this file: plain, with VDE_ENGINE_TYPES, and without exceptions. Unoptimised, each
// emits the inline functions that it calls, and the linker keeps one copy of any that have the same name.
#include <vde/collision.hpp>

#include "../../tests-c/harness.h"

using namespace vde::collision;

double engine_height(), no_exceptions_height();
Closest engine_closest(const World &world);

namespace {

/// The height of a triangle, by functions whose names and result types are spelled the same in each build.
double height(const Triangle3D &triangle, const Ray3Dd &ray) {
    BVH tree;
    tree.build({triangle});
    const Shape ball = Shape::sphere(1);
    const GJKResult apart = convex_contact(ball, {}, ball, Pose::translation({0, 0, 3}));
    const bool agree = ray_triangle_intersect(ray, triangle)->point.z == tree.query_ray_nearest(ray)->point.z;
    return agree && apart.normal.z == 1 ? ray_mesh_intersect(ray, mesh_triangles(Shape::mesh({triangle})))->point.z : 0;
}

double height() {
    return height(PlainTriangle({0, 0, 7}, {4, 0, 7}, {0, 4, 7}),
#ifdef VDE_ENGINE_TYPES
                  stand_in::ray(stand_in::point(1, 2, 9), stand_in::vector(0, 0, -1)));
#else
                  Ray3Dd({1, 2, 9}, {0, 0, -1}));
#endif
}

} // namespace

#if defined(VDE_ENGINE_TYPES)

double engine_height() { return height(); }
Closest engine_closest(const World &world) { return world.closest_point(stand_in::point(0, 3, 0)).value(); }

#elif !VDE_CPP_EXCEPTIONS

double no_exceptions_height() { return height(); }

#else

int main() {
    CHECK(height() == 7 && engine_height() == 7 && no_exceptions_height() == 7);
    World world;
    world.add(Shape::sphere(1));
    CHECK(engine_closest(world).point_a == Point3D(0, 1, 0));

    // This file is linked last, and still has its own version of the code that throws.
    vde_status status = VDE_OK;
    try {
        Shape::sphere(-1);
    } catch (const Error &error) {
        status = error.status();
    }
    CHECK(status == VDE_ERR_INVALID);
    return finish();
}

#endif
