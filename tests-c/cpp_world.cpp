// The world from C++, also from many threads and on a host's pool.
#include "harness.hpp"

#include <atomic>
#include <cfenv>
#include <thread>

namespace {

World row(int count, const WorldOptions &options = {}) {
    World world(options);
    const Shape cube = cube_mesh();
    for (int x = 0; x < count; x++) world.add(cube, Pose::translation({0.9 * x, 0.1 * (x % 2), 0}));
    return world;
}

void bodies_and_lists() {
    World world = row(3, {BroadPhase::tree});
    BodyOptions pipe;
    pipe.groups = 2, pipe.user_value = 42, pipe.bounds = Bounds::tight;
    const Body ball = world.add(Shape::sphere(1), Pose::translation({0, 0.5, 1.5}), pipe);
    CHECK(world.body(ball).options.user_value == 42 && std::abs(world.body(ball).aabb.max.z - 2.5) < 1e-7);
    CHECK(world.collisions().size() == 3);
    world.set_pair_filter({1, 2});
    CHECK(world.collisions().size() == 1 && world.changes(PairList::collisions).ended.size() == 2);
    world.set_shape(ball, Shape::sphere(1.2));
    world.set_pair_ignored(ball, 0);
    CHECK(world.check().size() == 1 && world.changes(PairList::check).began.at(0).a == 1);
    world.set_enabled(ball, false);
    CHECK(world.candidates().empty() && !world.body(ball).options.is_enabled);
    pipe.bounds = Bounds(7);
    CHECK_THROWS(VDE_ERR_INVALID, world.add(cube_mesh(), {}, pipe));
    CHECK_THROWS(VDE_ERR_INDEX, world.body(ball + 1));
    CHECK(world.add(cube_mesh(), {}, {1, 0, 0, false, /* is_enabled */ false}) == ball + 1);

    const Ray3Dd ray({2.5, 0.5, 3}, {0, 0, -1});
    CHECK(world.raycast(ray)->body == 2 && near(world.raycast(ray, {2})->t, 3) &&
          !world.raycast_any(ray, {0, 9}, {0, {2}}));
    CHECK(world.raycast_batch({ray}).at(0).is_hit() && world.raycast_any_batch({ray}, {0, 1}).at(0) == 0);
    CHECK(world.intersect(AABB3D({0, 0, 0}, {1, 1, 1})) == std::vector<Body>{0, 1});
    CHECK(world.intersect(Shape::sphere(0.1), {}) == std::vector<Body>{0});
    CHECK(world.closest_point({9, 0, 0})->body == 2 && !world.distance(cube_mesh(), Pose::translation({9, 0, 0}), 6));
}

/// The first queries after each move race to bring the tree up to date.
void many_threads_query_at_once() {
    World world = row(500);
    std::atomic<int> wrong{0};
    for (int round = 0; round < 10; round++) {
        world.set_pose(0, Pose::translation({0, 0, double(round)}));
        std::vector<std::thread> threads;
        for (int n = 0; n < 4; n++)
            threads.emplace_back([&] {
                for (Body x = 0; x < 500; x++) {
                    const auto hit = world.raycast({{0.9 * x + 0.5, 0.5, 20}, {0, 0, -1}});
                    wrong += !hit || hit->body != x || !near(hit->point.z, x ? 1 : 1 + round);
                }
            });
        for (std::thread &thread : threads) thread.join();
    }
    CHECK(wrong == 0);
}

void a_pool_in_another_rounding_mode() {
    const auto caller = std::this_thread::get_id();
    std::atomic<int> tasks{0};
    WorldOptions options;
    options.thread_count = 3;
    options.parallel_for = [&](std::size_t count, const std::function<void()> &task) {
        std::vector<std::thread> threads;
        while (threads.size() < count)
            threads.emplace_back([&] {
                std::fesetround(FE_UPWARD);
                task();
                tasks += std::fegetround() == FE_UPWARD;
            });
        for (std::thread &thread : threads) thread.join();
    };
    ClashOptions check;
    check.progress = [&](std::size_t, std::size_t) { return std::this_thread::get_id() == caller; };
    const std::vector<Clash> expected = row(100).check(), found = row(100, options).check(check);
    CHECK(tasks >= 3 && tasks % 3 == 0 && found.size() == 99 && expected.size() == 99);
    CHECK(!std::memcmp(found.data(), expected.data(), found.size() * sizeof(Clash)));

    const ParallelFor failing = [](std::size_t, const std::function<void()> &) { throw HostFault(); };
    set_thread_pool(&failing);
    check.thread_count = 2;
    CHECK(throws_host_fault([&] { (void)row(100).check(check); }));
    set_thread_pool(nullptr);
}

} // namespace

int main() {
    bodies_and_lists();
    many_threads_query_at_once();
    a_pool_in_another_rounding_mode();
    return finish();
}
