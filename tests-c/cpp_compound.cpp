// Compounds, signed distances, solids on request, rays with a start, and sections, through the C++ header.
#include "harness.hpp"

int main() {
    const Shape cube = cube_mesh(), ball = Shape::sphere(0.1);
    const Shape pair = Shape::compound({{cube, {}}, {Shape::frustum(1, 2, 1), Pose::translation({5, 0, 0})}});
    const Shape nested = Shape::compound({{Shape::revolved({{0, -9}, {0, -7, 1}}), {}}, {pair, {}}});
    const Ray3Dd down{{0.3, 0.6, 5}, {0, 0, -1}};
    const ChildTriangle outer = locate_child(nested, nested.raycast(down)->triangle);
    const ChildTriangle inner = locate_child(pair, outer.triangle);
    CHECK(outer.child == 1 && inner.child == 0 && inner.triangle == cube.raycast(down)->triangle);
    CHECK(near(nested.raycast_after({}, down, {4})->t, 5) && near(cube.raycast_after_batch({}, {down}, {4})[0].t, 5));
    CHECK_THROWS(VDE_ERR_NULL, Shape::compound({{Shape(), {}}}));
    CHECK_THROWS(VDE_ERR_INVALID, locate_child(cube, 0));

    const auto found = nested.signed_distances({}, {{0, 0, -8.5}, {5, 0, 3}});
    CHECK(near(found[0].distance, -0.5) && near(found[1].point, {5, 0, 1}));
    SignedDistanceOptions options;
    options.progress = [](std::size_t, std::size_t) -> bool { throw HostFault(); };
    CHECK(throws_host_fault([&] { return cube.signed_distances({}, {{0, 0, 0}}, options); }));

    const Pose inside = Pose::translation({0.5, 0.5, 0.5});
    CHECK(!intersect(nested, {}, ball, inside) && intersect_solids(nested, {}, ball, inside));
    CHECK(distance_solids(nested, {}, ball, inside)->distance == 0);
    World world;
    const Body body = world.add(nested);
    CHECK(world.intersect_solids(ball, inside).size() == 1 && world.distance_solids(ball, inside)->distance == 0);
    CHECK(world.signed_distances({{5, 0, 3}})[0].body == body);

    // What a finding is made of, and a mechanism, take compounds too.
    const Body other = world.add(Shape::box({0.25, 0.25, 0.25}), Pose::translation({0.5, 0.5, 1}));
    CHECK(world.check().size() == 1);
    const auto details = world.describe(VDE_DETAIL_VOLUME | VDE_DETAIL_REGIONS | VDE_DETAIL_ESCAPE);
    CHECK(near(details[0].common.volume, 0.0625) && details[0].regions.size() == 1);
    const Mechanism lift(world, {Mechanism::Joint::prismatic({0, 0, 1})}, {{body, 0, {}}});
    CHECK(std::abs(lift.cast({-2.25, 1.75}, 0)->time - 0.5) < 1e-6 && lift.cast({-2.25, 1.75}, 0)->b == other);

    const Polyline outline = plane_curves(cube, {}, {0, 0, 0.5}, {0, 0, 1}, 0.1).polylines.at(0);
    CHECK(near(outline.area, 1) && outline.hole_in == VDE_NO_INDEX);
    return finish();
}
