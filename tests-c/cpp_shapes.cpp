// Shape and World.
#include "harness.hpp"

namespace {

void meshes() {
    const float xyzw[12] = {0, 0, 0, 9, 4, 0, 0, 9, 0, 4, 0, 9};
    const std::uint32_t from_one[3] = {1, 2, 3};
    MeshOptions options;
    options.vertex_stride = 16;
    options.index_base = 1;
    const Ray3Dd down({1, 2, 5}, {0, 0, -1}), up({1, 2, 5}, {0, 0, 1});
    Shape sheet = Shape::mesh(xyzw, 3, from_one, 1, options);
    const Shape copy = sheet;
    sheet = Shape();
    CHECK(!sheet && copy.raycast(down).value().point == Point3D(1, 2, 0) && !copy.raycast(down, 4));
    CHECK(copy.raycast(Pose::translation({0, 0, 1}), down).value().t == 4);
    const std::vector<RayHit> hits = copy.raycast_batch({down, up});
    CHECK(hits.size() == 2 && hits[0].is_hit() && hits[0].normal == Vector3D(0, 0, 1) && !hits[1].is_hit());
    CHECK(copy.raycast_batch(Pose::translation({0, 0, 7}), {down, up})[1].t == 2);
    CHECK_THROWS(VDE_ERR_NULL, sheet.raycast(down));
    CHECK_THROWS(VDE_ERR_INDEX, Shape::mesh(std::vector<Point3D>(3), {{0, 1, 3}}));
}

void pairs() {
    const Shape cube = cube_mesh();
    const Pose corner = Pose::translation({1, 1, 1}), above = Pose::translation({0, 0, 3});
    CHECK(intersect(cube, {}, cube, corner) && !intersect(cube, {}, cube, above));
    CHECK(distance(cube, {}, cube, above).value().point_b.z == 3 && !distance(cube, {}, cube, above, 1.9));
    CHECK(triangle_pairs(cube, {}, cube, corner).size() == 36);
    int seen = 0;
    CHECK(visit_triangle_pairs(cube, {}, cube, corner, [&](const TrianglePair &) { return ++seen < 3; }) && seen == 3);
    const auto faulty = [](const TrianglePair &) -> bool { throw HostFault(); };
    CHECK(throws_host_fault([&] { visit_triangle_pairs(cube, {}, cube, corner, faulty); }));
}

void worlds() {
    World first;
    const Body a = first.add(cube_mesh()), b = first.add(cube_mesh(), Pose::translation({5, 0, 0}));
    World world = std::move(first);
    CHECK(world.candidates().empty());
    world.set_pose(b, Pose::translation({1, 0, 0}));
    const std::vector<BodyPair> met = world.collisions();
    CHECK(met.size() == 1 && met[0].a == a && met[0].b == b);
    CHECK_THROWS(VDE_ERR_INVALID, world.set_poses({a, b}, {Pose()}));
    world.set_poses({a}, {Pose::translation({-1, 0, 0})});
    CHECK(world.collisions().empty());
    world.remove(a);
    CHECK_THROWS(VDE_ERR_INDEX, world.remove(a));
    CHECK_THROWS(VDE_ERR_LIMIT, set_thread_count(5000));
}

void checks() {
    MeshOptions coarse;
    coarse.deflection = 0.2;
    const Shape cube = cube_mesh(), rough = Shape::mesh(&cube_vertices[0].x, 8, cube_indices, 12, coarse);
    const Pose sunk = Pose::translation({0, 0, 0.8});
    int reports = 0;
    const MeshDiagnosis diagnosis = diagnose(cube, {[&](std::size_t, std::size_t) { return ++reports > 0; }});
    CHECK(diagnosis.shells == 1 && !diagnosis.is_estimate && near(diagnosis.volume, 1) && reports >= 2);
    CHECK(is_closed(cube) && cube.contains_point(sunk, {0.5, 0.5, 1.5}) && !cube.contains_point({}, {0.5, 0.5, 1.5}));
    CHECK(near(check(cube, {}, cube, sunk, {0.1}).value().depth, 0.2) &&
          check(cube, {}, cube, {}).value().is_duplicate());
    CHECK(check(rough, {}, cube, sunk, {0.1}).value().kind == ClashKind::contact);

    World world;
    world.add(cube);
    world.add(Shape::sphere(0.1), Pose::translation({0.5, 0.5, 0.5}));
    ClashOptions options;
    options.progress = [](std::size_t, std::size_t) { return false; };
    CHECK_THROWS(VDE_ERR_CANCELLED, world.check(options));
    options.progress = [](std::size_t, std::size_t) -> bool { throw HostFault(); };
    CHECK(throws_host_fault([&] { (void)world.check(options); }));
    CHECK(world.check().at(0).is_contained());
}

} // namespace

int main() {
    meshes();
    pairs();
    worlds();
    checks();
    return finish();
}
