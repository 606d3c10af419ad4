// A cabinet door swings open on its hinge pin, and a gear on the hinge drives a lever. What jams first, and when?
#include <vde/collision.hpp>

#include <cstdio>

using namespace vde::collision;
using Joint = Mechanism::Joint;

int main() {
    const double degree = std::acos(-1.0) / 180;
    const char *names[] = {"side panel", "wall", "door", "handle", "lever"};
    World world;
    world.add(Shape::box({9, 250, 300}), Pose::translation({9, 250, 0}));
    world.add(Shape::box({10, 900, 600}), Pose::translation({-160, 0, 0}));
    const Body door = world.add(Shape::box({200, 9, 300})), handle = world.add(Shape::capsule(8, 60));
    const Body lever = world.add(Shape::box({60, 5, 5}));

    // The door rests on the panel's edge, and turns about its outer corner. The lever turns half as far the other way.
    const Mechanism cabinet(world,
                            {Joint::revolute({0, 0, -1}, Pose::translation({0, -18, 0})),
                             Joint::revolute({0, 0, 1}, Pose::translation({40, -18, 320}))},
                            {{door, 0, Pose::translation({200, 9, 0})},
                             {handle, 0, Pose::translation({360, -35, 0})},
                             {lever, 1, Pose::translation({60, 0, 0})}});
    const double travel = 130 * degree;
    const Mechanism::States path{0, 0, travel, travel / 2};
    PathOptions options;
    options.from_contact = true; // or the panel, which the door touches already, would stop it at once

    const auto jam = cabinet.cast(path, 0, options);
    if (!jam) return 1;
    const double angle = jam->time * travel;
    std::printf("It jams at %.2f degrees: the %s hits the %s.\n", angle / degree, names[jam->b], names[jam->a]);
    for (const Mechanism::Meeting &meeting : cabinet.meetings(path, 0, options))
        std::printf("  %s and %s, from %.1f to %.1f degrees\n", names[meeting.a], names[meeting.b],
                    meeting.start * travel / degree, meeting.end * travel / degree);

    // The handle's axis is then 8 from the wall's face.
    return jam->b == handle && std::abs(360 * std::cos(angle) - 35 * std::sin(angle) + 142) < 1e-5 ? 0 : 1;
}
