// A generated plant of instanced parts.
#pragma once

#include "parts.hpp"

namespace bench {

/// Bays of ten bodies on one floor. In each, a pipe in two lengths stands on a plinth, with flanges that mate, and with
/// a handwheel that is a little too close or clashes.
inline World plant(int bodies, std::uint32_t thread_count, BroadPhase broad_phase = BroadPhase::automatic) {
    static const Shape pipe = bush(0.2, 0.25, 1, 12, 4).shape(), flange = bush(0.3, 0.6, 0.05, 12, 4).shape(),
                       wheel = handwheel(20, 8).shape(), plinth = Shape::box({1, 1, 0.25}),
                       post = Shape::cylinder(0.1, 2), floor = Shape::box({1e4, 1e4, 0.5});
    World world({broad_phase, 0, thread_count});
    Random random(5);
    const int side = int(std::sqrt(bodies / 10.0)) + 1;
    world.add(floor, Pose::translation({0, 0, -0.5}));
    for (int bay = 0; bay < bodies / 10; bay++) {
        const Vector3D corner(6.0 * (bay % side), 6.0 * (bay / side), 0);
        const Pose turn = Pose::rotation({0, 0, 1}, random.between(0, 2 * pi));
        const auto add = [&](const Shape &shape, const Vector3D &at) {
            world.add(shape, turn.translated(corner + turn.apply(at)));
        };
        add(plinth, {0, 0, 0.25});
        for (double z : {1.5, 3.5}) add(pipe, {0, 0, z});
        for (double z : {0.55, 2.45, 2.55}) add(flange, {0, 0, z});
        add(wheel, {random.between(1.55, 1.9), 0, 3.5});
        for (double y : {-1.15, 1.15}) add(post, {-0.5, y, 2});
        if (bay) add(plinth, {-2, 0, 0.25});
    }
    return world;
}

/// Without the copy that World::check makes.
inline std::size_t check(World &world) {
    const vde_clash_options options = detail::c(ClashOptions{0.001, 0.1});
    const vde_clash *items;
    std::size_t count;
    detail::check(vde_world_check(world.handle(), &options, &items, &count));
    return count;
}

} // namespace bench
