// A generated plant of instanced parts: how the check scales with bodies and threads, and what a recheck costs.
#include "parts.hpp"
#include "timing.hpp"

#include <string>

using namespace bench;

namespace {

/// Bays of ten bodies on one floor. In each, a pipe in two lengths stands on a plinth, with flanges that mate, and with
/// a handwheel that is a little too close or clashes.
World plant(int bodies, std::uint32_t thread_count, BroadPhase broad_phase = BroadPhase::automatic) {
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

struct Checked {
    double time = 0, bytes = 0;
    std::size_t findings = 0;
};

/// Without the copy that World::check makes.
std::size_t check(World &world) {
    const vde_clash_options options = detail::c(ClashOptions{0.001, 0.1});
    const vde_clash *items;
    std::size_t count;
    detail::check(vde_world_check(world.handle(), &options, &items, &count));
    return count;
}

Checked build_and_check(World &world, int bodies, std::uint32_t thread_count) {
    world = World();
    Checked checked{0, -heap_bytes(), 0};
    checked.time = seconds([&] { checked.findings = check(world = plant(bodies, thread_count)); });
    checked.bytes += heap_bytes();
    return checked;
}

void scaling() {
    World world;
    Checked last = build_and_check(world, 1000, 1);
    for (int bodies : {1000, 10'000, 100'000}) {
        const Checked checked = build_and_check(world, bodies, 1);
        const std::string name = std::to_string(bodies) + " bodies, " + std::to_string(checked.findings) + " findings";
        print_time((name + ": build and check").c_str(), checked.time);
        if (bodies > 1000) {
            print_at_most("  time over that of a tenth of the bodies", checked.time / last.time, 12);
            print_at_most("  memory over that of a tenth of the bodies", checked.bytes / last.bytes, 12);
        }
        print("  memory", checked.bytes / bodies, "bytes a body");
        std::vector<double> times;
        for (Body step = 0; step < 21; step++) {
            const Body body = 2 + step * Body(bodies / 23);
            const Pose pose = world.body(body).pose.translated({0.01, 0, 0});
            times.push_back(seconds([&] { world.set_pose(body, pose), check(world); }));
        }
        print_time("  recheck after one move, median", median(times));
        print_at_most("  that, in percent of the full check", 100 * median(times) / checked.time, 1);
        print_at_most("  the first recheck, which builds the tree", 100 * times[0] / checked.time, 1);
        last = checked;
    }

    Random random(6);
    std::vector<Ray3Dd> rays(100'000);
    for (Ray3Dd &ray : rays) ray = {Point3D(300, 300, 2.5) + random.in_cube() * 2, random.direction()};
    const auto times =
        race(3, {[&] { (void)world.raycast_batch(rays); }, [&] { (void)world.raycast_any_batch(rays); }});
    print_time("a ray in that plant, nearest hit", times[0] / double(rays.size()));
    print_time("a ray in that plant, any hit", times[1] / double(rays.size()));
}

void threads() {
    World world;
    const auto times =
        race(3, {[&] { build_and_check(world, 10'000, 1); }, [&] { build_and_check(world, 10'000, 2); }});
    print_at_least("10000 bodies: one thread's time over that of two", times[0] / times[1], 1.7);
}

void broad_phases() {
    const char *names[] = {"automatic", "sweep", "tree"};
    for (BroadPhase broad_phase : {BroadPhase::automatic, BroadPhase::sweep, BroadPhase::tree})
        for (Body stride : {1, 1000}) {
            World world = plant(100'000, 1, broad_phase);
            std::vector<Body> moving;
            std::vector<Pose> poses;
            for (Body body = 1; body < 100'000; body += stride)
                moving.push_back(body), poses.push_back(world.body(body).pose);
            Random random(7);
            std::vector<double> times;
            while (times.size() < 7) {
                for (Pose &pose : poses) pose = pose.translated(random.in_cube() * 0.02);
                times.push_back(seconds([&] { world.set_poses(moving, poses), (void)world.candidates(); }));
            }
            const std::string name =
                std::string("100000 bodies, ") + (stride == 1 ? "all" : "100") + " moving: candidates, ";
            print_time((name + names[int(broad_phase)]).c_str(), median(times));
        }
}

} // namespace

int main() {
    scaling();
    threads();
    broad_phases();
}
