// The check of two flush faces that are fans of slivers, as their number grows.
#include "parts.hpp"
#include "timing.hpp"

#include <cmath>
#include <cstdlib>

using namespace bench;

namespace {

/// A disc from z = -1 to 0 whose ends are fans. With a lug beside it, no plane parts it from what lies on it.
Shape disc(int slivers, bool has_lug) {
    const auto rim = [&](int at, double z) {
        const double angle = 2 * pi * (at % slivers) / slivers;
        return PlainPoint(5 * std::cos(angle), 5 * std::sin(angle), z);
    };
    std::vector<PlainTriangle> triangles;
    for (int at = 0; at < slivers; at++) {
        triangles.push_back({PlainPoint(0, 0, 0), rim(at, 0), rim(at + 1, 0)});
        triangles.push_back({PlainPoint(0, 0, -1), rim(at + 1, -1), rim(at, -1)});
        triangles.push_back({rim(at, -1), rim(at + 1, -1), rim(at + 1, 0)});
        triangles.push_back({rim(at, -1), rim(at + 1, 0), rim(at, 0)});
    }
    const PlainPoint a(7, 0, -1), b(8, 0, -1), c(7, 1, -1), d(7, 0, 2);
    if (has_lug) triangles.insert(triangles.end(), {{a, c, b}, {a, b, d}, {b, c, d}, {c, a, d}});
    return Shape::mesh(triangles);
}

/// The least time of a first check, which includes working out both solids.
double first_check(int slivers, bool has_lug, double tilt) {
    const Pose under = Pose::rotation({1, 0, 0}, tilt);
    const Pose over = under * Pose::rotation({0, 0, 1}, 1).translated({0.7, 0.4, 1});
    double least = std::numeric_limits<double>::infinity();
    for (int round = 0; round < 5; round++) {
        const Shape a = disc(slivers, has_lug), b = disc(slivers, false);
        least = std::min(least, seconds([&] {
                             if (check(a, under, b, over, {0.01}).value().kind != ClashKind::contact) std::abort();
                         }));
    }
    return least;
}

void compare(const std::string &name, bool has_lug, double tilt) {
    const double few = first_check(4000, has_lug, tilt), many = first_check(40000, has_lug, tilt);
    print_time((name + ", 4,000 slivers").c_str(), few);
    print_at_most("  40,000 slivers, in checks of 4,000", many / few, 15);
}

} // namespace

int main() {
    set_thread_count(1);
    compare("flush fans", false, 0);
    compare("flush fans beside a lug", true, 0);
    compare("flush fans beside a lug, tilted", true, 0.3);
}
