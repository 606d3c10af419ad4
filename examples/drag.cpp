// A designer drags a carriage along the bed that it rests on, until it stops against its neighbour.
#include <vde/collision.hpp>

#include <cstdio>

using namespace vde::collision;

int main() {
    const char *names[] = {"bed", "end stop", "carriage"};
    const Shape carriage = Shape::box({20, 15, 10});
    Pose pose = Pose::translation({0, 0, 10});

    World world;
    world.add(Shape::box({200, 30, 5}), Pose::translation({0, 0, -5}));
    world.add(Shape::cylinder(8, 15), Pose::translation({128, 0, 15}));
    const Body dragged = world.add(carriage, pose);

    CastOptions options;
    options.from_contact = true; // or the bed, which it touches already, would stop it at once
    QueryOptions others;
    others.ignored = {dragged};

    // The mouse jumps farther than the stop is thick, and a test of each position alone would miss that.
    for (double mouse : {15.0, 60.0, 170.0, 180.0, 80.0, 190.0}) {
        const Motion motion{pose, Pose::translation({mouse, 0, 10})};
        const auto impact = world.cast(carriage, motion, options, others);
        pose = impact ? motion.at(impact->time) : motion.end;
        world.set_pose(dragged, pose);
        std::printf("mouse at %5.1f, carriage at %7.3f%s%s\n", mouse, pose.m[0][3], impact ? ", against the " : "",
                    impact ? names[impact->body] : "");
        if (std::abs(pose.m[0][3] - std::fmin(mouse, 100)) > 1e-6) return 1;
    }
}
