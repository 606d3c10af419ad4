// SolidBsp and AxisBsp.
#include "harness.hpp"

namespace {

bool stops_just_before(const std::optional<TraceHit> &hit, double t) {
    return hit && !hit->starts_in_contact && hit->t <= t && hit->t > t - 1e-6 && near(hit->normal, {0, 0, 1});
}

void solid() {
    std::optional<SolidBsp> original(cube_mesh());
    const SolidBsp bsp = *original;
    original.reset();
    const Pose place = Pose::translation({10, 0, 0});
    const Point3D above(10.25, 0.5, 5);
    const Vector3D down(0, 0, -8);

    CHECK(bsp.contains_point(place, {11, 1, 1}) && !bsp.contains_point({}, {11, 1, 1}));
    CHECK(stops_just_before(bsp.trace_segment(place, above, down), 0.5) && !bsp.trace_segment({}, above, down));
    CHECK(stops_just_before(bsp.trace_sphere(place, 2, above, down), 0.25));
    CHECK(stops_just_before(bsp.trace_cylinder(place, 1, 3, {0, 1, 0}, above, down), 0.375));
    CHECK(stops_just_before(bsp.trace_convex(place, Shape::box({1, 1, 3}), Pose::translation(above), down), 0.125));
    CHECK(bsp.trace_sphere(place, 9, above, down).value().starts_in_contact);

    CHECK_THROWS(VDE_ERR_INVALID, SolidBsp(Shape::mesh(&cube_vertices[0].x, 8, cube_indices, 11)));
    CHECK_THROWS(VDE_ERR_LIMIT, SolidBsp(cube_mesh(), {5}));
    CHECK_THROWS(VDE_ERR_NULL, bsp.trace_convex(place, Shape(), {}, down));

    bool is_broken = false;
    const Shape ball = Shape::from_support([&](const Vector3D &dir) {
        if (is_broken) throw HostFault();
        return dir.normalized();
    });
    CHECK(stops_just_before(bsp.trace_convex(place, ball, Pose::translation(above), down), 0.375));
    is_broken = true;
    CHECK(throws_host_fault([&] { (void)bsp.trace_convex(place, ball, Pose::translation(above), down); }));
}

void axis_aligned() {
    const AxisBsp bsp(cube_mesh());
    const Pose place = Pose::translation({0, 0, 1});
    const std::vector<Ray3Dd> rays = {{{0.25, 0.5, 5}, {0, 0, -1}}, {{3, 0, 5}, {0, 0, -1}}};

    CHECK(bsp.raycast(rays[0]).value().t == 4 && bsp.raycast(place, rays[0]).value().t == 3);
    CHECK(!bsp.raycast(rays[0], 3.5) && !bsp.raycast(rays[1]));
    const std::vector<RayHit> hits = bsp.raycast_batch(place, rays, 3.5);
    CHECK(hits[0].triangle == 11 && !hits[1].is_hit() && bsp.raycast_batch(rays)[0].t == 4);
    CHECK_THROWS(VDE_ERR_INVALID, AxisBsp(Shape::sphere(1)));
}

} // namespace

int main() {
    solid();
    axis_aligned();
    return finish();
}
