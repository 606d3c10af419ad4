// What a second thread gains on a large build, a batch of rays and the check, beside what the machine has to give.
#include "plant.hpp"
#include "timing.hpp"

#include <thread>

using namespace bench;

namespace {

/// Two virtual cores may be one real one, or share their way to memory. Two separate jobs at once show how much.
void compare(const char *what, int rounds, const std::function<void()> &job) {
    const auto on = [&](std::uint32_t threads) { return [&, threads] { set_thread_count(threads), job(); }; };
    const auto side_by_side = [&] {
        set_thread_count(1);
        std::thread other(job);
        job();
        other.join();
    };
    const auto times = race(rounds, {on(1), on(2), side_by_side});
    print_time(what, times[0]);
    print_at_least("  one thread's time over that of two", times[0] / times[1], 1.7);
    print("  the gain of two separate jobs at once", 2 * times[0] / times[2], "");
}

} // namespace

int main() {
    const Part part = handwheel(1000, 500);
    compare("building a million triangles", 10, [&] { (void)part.shape(); });

    Random random(6);
    std::vector<Ray3Dd> rays(200'000);
    for (Ray3Dd &ray : rays) {
        const Vector3D from = random.in_cube() * 3;
        ray = {Point3D() + from, random.in_cube() - from};
    }
    const Shape shape = part.shape();
    compare("a batch of 200000 rays on them", 10, [&] { (void)shape.raycast_batch(rays); });

    compare("building and checking a plant of 2000 bodies", 8, [] {
        World world = plant(2000, 0);
        check(world);
    });
}
