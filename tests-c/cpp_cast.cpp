// Casts, probes and response from C++.
#include "harness.hpp"

// A cube slides over a row of tiles into a wall.
static void cancelling(const Shape &cube) {
    constexpr int tiles = 100;
    World world;
    for (int x = 0; x <= tiles; x++) world.add(cube, Pose::translation({double(x), 0, x == tiles ? 1.0 : 0.0}));
    const Motion along{Pose::translation({0, 0, 1}), Pose::translation({2 * tiles, 0, 1})};
    CastOptions options{0, true};
    const auto slide = [&] { return world.move_and_slide(cube, along.start, {2 * tiles, 0, 0}, options); };

    int reports = 0;
    std::size_t last_done = 0;
    options.progress = [&](std::size_t done, std::size_t) { return last_done = done, ++reports < 2; };
    CHECK_THROWS(VDE_ERR_CANCELLED, slide());
    CHECK(reports == 2 && last_done == 0);
    CHECK_THROWS(VDE_ERR_CANCELLED, world.cast(cube, along, options));
    CHECK_THROWS(VDE_ERR_CANCELLED, cast(cube, {}, cube, along, options));

    reports = 0;
    options.progress = [&](std::size_t, std::size_t) { return ++reports < 2 ? true : throw HostFault(); };
    CHECK(throws_host_fault(slide) && reports == 2);
    CHECK(throws_host_fault([&] { return world.cast(cube, along, options); }));
    CHECK(throws_host_fault([&] { return cast(cube, {}, cube, along, options); }));

    options.progress = [&](std::size_t done, std::size_t) { return last_done = done, true; };
    CHECK(std::abs(slide().pose.m[0][3] - (tiles - 1)) < 1e-6 && last_done == 1);
}

// A ball starts a tenth deep in the top of a cube.
static void sunk(const Shape &cube, const Shape &ball) {
    const Pose start = Pose::translation({0.5, 0.5, 1.15}), buried = Pose::translation({0.5, 0.5, 0.5});
    Sunk told;
    CastOptions options{0, true};
    options.sunk = &told;
    CHECK(!cast(cube, {}, ball, {start, start.translated({0, 0, 5})}, options));
    CHECK(std::abs(told.depth - 0.1) < 0.008 && told.normal.z > 0.99 && told.body == VDE_NO_INDEX);
    CHECK(cast(cube, {}, ball, {start, buried}, options)->time < 1e-6);
    CHECK(!cast(cube, {}, ball, Motion::resting(buried), options) && told.depth == 0);
    options.solids = true;
    CHECK(!cast(cube, {}, ball, Motion::resting(buried), options) && told.depth > 0.45);
}

static void mechanism(const Shape &cube, const Shape &ball) {
    World world;
    world.add(cube);
    const Body moved = world.add(ball);
    using Joint = Mechanism::Joint;
    const Mechanism drill(world, {Joint::prismatic({1, 0, 0}), Joint::screw({0, 0, -1}, 0.5, {}, 0)},
                          {{moved, 1, Pose::translation({0, 0, 3.25})}});
    CHECK(near(drill.pose({0.5, 2}, moved).apply({}), {0.5, 0, 2.25}));
    CHECK(near(drill.cast({0.5, 0, 0.5, 8}, 0)->time, 0.5) && drill.meetings({0.5, 0, 0.5, 8}, 0).size() == 1);
    CHECK(drill.within({0.5, 0, 0.5, 5}, 0) == std::vector<std::uint8_t>{0, 1});
    CHECK_THROWS(VDE_ERR_INVALID, drill.cast({1, 2, 3}, 0));

    const std::vector<Pose> poses{Pose::translation({-5, 0.5, 2}), Pose::translation({5, 0.5, 2})};
    CHECK(std::abs(Mechanism::sampled(world, {moved}).clearance(poses, 1e-4)->distance - 0.75) <= 1e-4);
}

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

    cancelling(cube);
    sunk(cube, ball);
    mechanism(cube, ball);
    return finish();
}
