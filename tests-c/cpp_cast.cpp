// Casts, probes and response from C++.
#include "harness.hpp"

int main() {
    const Shape cube = cube_mesh(), ball = Shape::sphere(0.25);
    const Motion fall{Pose::translation({0.5, 0.5, 3.25}), Pose::translation({0.5, 0.5, -0.75})};
    const auto impact = cast(cube, Motion::resting(), ball, fall);
    CHECK(impact && near(impact->time, 0.5) && near(fall.at(impact->time).m[2][3], 1.25));
    CHECK(!cast(cube, {}, ball, {fall.at(0.5), fall.start}, {0.01, true}));
    CHECK_THROWS(VDE_ERR_INVALID, cast(cube, {}, ball, fall, {-1}));

    World world;
    world.add(ball, fall.start);
    world.add(cube);
    const QueryOptions others{0, {0}};
    CHECK(world.cast(ball, fall)->body == 0 && world.cast(ball, fall, {}, others)->body == 1);
    const Slide slide = world.move_and_slide(ball, fall.start, {0.25, 0, -9}, {}, others);
    CHECK(near(slide.pose.apply({}), {0.75, 0.5, 1.25}) && slide.impacts.size() == 1 && slide.impacts[0].body == 1);
    CHECK(!world.push_out(ball, fall.at(0.25)) && std::abs(world.push_out(ball, fall.at(0.55))->m[2][3] - 1.25) < 1e-8);

    const std::vector<Probe> probes{{{0, 0, -0.25}, {0, 0, -1}, 0.5}, {{9, 0, 0}, {0, 0, -1}}};
    CHECK(near(cube.probe({}, probes, fall.at(0.55))[0].distance, -0.2));
    CHECK(near(AxisBsp(cube).probe({}, probes, fall.start)[0].distance, 2));
    CHECK(world.probe(probes, fall.start, others)[0].body == 1 && !world.probe(probes)[1].is_hit());

    RigidBody falling;
    falling.mass = 2, falling.velocity.linear = {0, 0, -4};
    CHECK(near(contact_impulse({}, falling, impact->point_a, impact->normal, 0.5, 0)->velocity_b.linear, {0, 0, 2}));
    return finish();
}
