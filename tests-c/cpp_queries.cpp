// The value types, and the functions of the original API.
#include "harness.hpp"

namespace {

SupportFunc ball(Point3D centre, double radius) {
    return [=](const Vector3D &d) { return centre + radius * d.normalized(); };
}

void values() {
    const Pose pose = Pose::rotation({0, 0, 5}, std::acos(0.0)).translated({1, 2, 3});
    const double columns[16] = {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1};
    CHECK(near(pose.apply({1, 0, 0}), {1, 3, 3}) &&
          Pose::from_column_major(columns).apply({1, 0, 0}) == Point3D(1, 3, 3));
    CHECK(near(Pose::rotation({1, 1, 1}, std::acos(-0.5)).apply({1, 2, 3}), {3, 1, 2}));
    CHECK_THROWS(VDE_ERR_INVALID, Pose::rotation({}, 1));
    CHECK(near(Vector3D(3e-200, 0, 4e-200).normalized(), {0.6, 0, 0.8}) && Vector3D().normalized() == Vector3D());
}

void pose_algebra() {
    const Pose turn = Pose::from_quaternion({2, 0, 0, 2}), move = Pose::translation({1, 2, 3});
    CHECK(near((move * turn).apply({1, 0, 0}), {1, 3, 3}) && near((turn * move).apply({1, 0, 0}), {-2, 2, 3}));
    CHECK(near(Pose::from_quaternion({1, 0, 0, 1}, {1, 2, 3}).inverse().apply({1, 3, 3}), {1, 0, 0}));
    Pose scaled;
    scaled.m[0][0] = 2;
    CHECK_THROWS(VDE_ERR_INVALID, scaled.inverse());
    CHECK_THROWS(VDE_ERR_INVALID, move * scaled);
    CHECK_THROWS(VDE_ERR_INVALID, Pose::from_quaternion({0, 0, 0, 0}));
}

void triangles_of_a_mesh() {
    const std::vector<Triangle3D> triangles = mesh_triangles(cube_mesh());
    CHECK(triangles.size() == 12);
    for (std::size_t i = 0; i < triangles.size(); i++) {
        const auto corner = [&](std::size_t k) { return Point3D(cube_vertices[cube_indices[3 * i + k]]); };
        CHECK(triangles[i].v0 == corner(0) && triangles[i].v1 == corner(1) && triangles[i].v2 == corner(2));
    }
    int seen = 0;
    CHECK(visit_triangles(cube_mesh(), [&](const Triangle3D &) { return ++seen < 5; }) && seen == 5);
    CHECK(visit_triangles(cube_mesh(), nullptr) && !visit_triangles(Shape::mesh(std::vector<Triangle3D>()), nullptr));
    CHECK(
        throws_host_fault([] { visit_triangles(cube_mesh(), [](const Triangle3D &) -> bool { throw HostFault(); }); }));
    CHECK_THROWS(VDE_ERR_INVALID, mesh_triangles(Shape::sphere(1)));
}

void convex() {
    const SupportFunc unit = ball({0, 0, 0}, 1);
    CHECK(gjk_intersect(unit, ball({3, 0, 0}, 2)) && !gjk_intersect(unit, ball({3.001, 0, 0}, 2)));
    CHECK(near(gjk_distance(unit, ball({0, 3, 4}, 2)), 2));
    const GJKResult sunk = gjk_full(unit, ball({0, 0, 2.75}, 2));
    CHECK(sunk.intersect && sunk.distance == 0 && near(sunk.depth, 0.25) && sunk.normal.z > 0.9999);
    CHECK(near(sunk.point_b - sunk.point_a, sunk.normal * -sunk.depth));
    CHECK(throws_host_fault([&] { (void)gjk_full(unit, [](const Vector3D &) -> Point3D { throw HostFault(); }); }));
    CHECK_THROWS(VDE_ERR_NULL, gjk_intersect(unit, SupportFunc()));
    CHECK_THROWS(VDE_ERR_CALLBACK, gjk_distance(unit, ball({NAN, 0, 0}, 1)));

    const std::vector<Point3D> sheet = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}}, next = {{1, 1, 0}, {3, 1, 0}, {1, 3, 0}};
    CHECK(sat_intersect(sheet, {{0, 1, 2}}, next, {{0, 1, 2}}));
    CHECK_THROWS(VDE_ERR_INDEX, sat_intersect(sheet, {{0, 1, 3}}, next, {{0, 1, 2}}));
}

void rays_and_triangles() {
    const Ray3Dd ray({1, 2, 5}, {0, 0, -2});
    const Triangle3D low({0, 0, 0}, {4, 0, 0}, {0, 4, 0}), high({0, 0, 3}, {4, 0, 3}, {0, 4, 3});
    const Triangle3D upright({1, 1, 0}, {2, 1, 0}, {1, 1, 1});
    double enter = 0, leave = 0;
    CHECK(ray_triangle_intersect(ray.origin, ray.direction, low).value().point == ray.at(2.5));
    CHECK(ray_mesh_intersect(ray.origin, ray.direction, {low, high}).value().triangle == 1);
    CHECK(ray_aabb_intersect(ray, {{0, 0, 1}, {4, 4, 3}}, enter, leave) && enter == 1 && leave == 2);
    CHECK(ray_sphere_intersect(ray.origin, ray.direction, {1, 2, 0}, 1).value().normal == Vector3D(0, 0, 1));
    CHECK(ray_plane_intersect(ray.origin, ray.direction, {0, 0, 1}, low.normal()) == 2.0);
    CHECK_THROWS(VDE_ERR_INVALID, ray_triangle_intersect(Ray3Dd(), low));

    const TriTriIntersection cut = tri_tri_intersect_detailed(low, upright);
    CHECK(cut.intersects && cut.p0 + cut.p1 == Vector3D(3, 2, 0) && !tri_tri_intersect(low, high));
    CHECK(tri_aabb_overlap(low, {{2, 2, 0}, {3, 3, 1}}));

    BVH tree;
    CHECK(!tree.query_ray_nearest(ray));
    tree.build({low, high});
    CHECK(tree.query_ray_nearest(ray).value().triangle == 1);
}

} // namespace

int main() {
    values();
    pose_algebra();
    triangles_of_a_mesh();
    convex();
    rays_and_triangles();
    return finish();
}
