// How the check of a plant scales with its bodies, and what a recheck, a copy, rules, a ray and each broad phase cost.
#include "plant.hpp"
#include "timing.hpp"

#include <string>

using namespace bench;

namespace {

struct Checked {
    double time = 0, bytes = 0;
    std::size_t findings = 0;
};

Checked build_and_check(World &world, int bodies) {
    world = World();
    Checked checked{0, -heap_bytes(), 0};
    checked.time = seconds([&] { checked.findings = check(world = plant(bodies, 1)); });
    checked.bytes += heap_bytes();
    return checked;
}

void scaling() {
    World world;
    Checked last = build_and_check(world, 1000);
    for (int bodies : {1000, 10'000, 100'000}) {
        const Checked checked = build_and_check(world, bodies);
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

void in_a_host() {
    World world = plant(100'000, 1), sliced = world.copy(), ruled = world.copy();
    ClashOptions options{0.001, 0.1};
    const double whole = seconds([&] { (void)world.check(options); });
    print_at_most("a copy of 100000 checked bodies, in percent of their check",
                  100 * seconds([&] { (void)world.copy(); }) / whole, 1);
    print_at_most("a narrower clearance, in percent", 100 * seconds([&] {
                                                          (void)world.check({0.001, 0.05});
                                                      }) / whole,
                  2);

    // Half are for pairs of a hundred classes, and half for pairs of bodies. Some reach farther than the check.
    const double with_rules = seconds([&] {
        for (Body body = 0; body < 100'000; body++) ruled.set_class(body, body % 101);
        for (std::uint32_t n = 0, a = 0; n < 5000; a++)
            for (std::uint32_t b = 0; b <= a && n < 5000; b++, n++) {
                ruled.set_class_rule(a, b, ClashRule{0.001, n % 500 ? 0.1 : 0.3, false, n + 1});
                ruled.set_body_rule(20 * n, 20 * n + 1, ClashRule{0.001, n % 10 ? 0.1 : 0.3, false, n + 5001});
            }
        (void)ruled.check(options);
    });
    print_at_most("the check with 10000 rules, over that with none", with_rules / whole, 1.1);

    std::size_t slices = 1;
    options.progress = [&](std::size_t done, std::size_t total) {
        return 100 * done < slices * total || done == total;
    };
    const double resumed = seconds([&] {
        while (!sliced.try_check(options)) slices++;
    });
    print_at_most(("the check in " + std::to_string(slices) + " slices, over a whole one").c_str(), resumed / whole,
                  1.2);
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
    in_a_host();
    broad_phases();
}
