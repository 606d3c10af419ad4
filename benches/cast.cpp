// Casts of two 60,000-triangle parts, beside distance queries on them.
#include "parts.hpp"
#include "timing.hpp"

#include <string>

using namespace bench;

namespace {

struct Times {
    std::vector<double> casts, distances;
    int hits = 0;

    /// The distance query is where it is cheap: just before the impact, or else at the start.
    void add(const Shape &shape, const Motion &a, const Motion &b, const CastOptions &options) {
        const auto impact = cast(shape, a, shape, b, options);
        const double time = impact ? 0.97 * impact->time : 0;
        const Pose poses[2] = {a.at(time), b.at(time)};
        const auto times = race(2, {[&] { (void)cast(shape, a, shape, b, options); },
                                    [&] { (void)distance(shape, poses[0], shape, poses[1]); }});
        casts.push_back(times[0]), distances.push_back(times[1]), hits += impact.has_value();
    }

    void print(const std::string &name, double target) const {
        print_time((name + ", " + std::to_string(hits) + " hits of " + std::to_string(casts.size())).c_str(),
                   median(casts));
        print_at_most("  in distance queries, median over median", median(casts) / median(distances), target);
    }
};

/// From anywhere nearby to a place where the two probably overlap.
void approaches(bool turns, double margin) {
    const Shape wheel = handwheel(300, 100).shape();
    Random random(1);
    Times times;
    while (times.casts.size() < 61) {
        const Pose a = random.turn(), b = random.turn();
        const Motion first{a, turns ? random.turn() : a};
        const Motion second{b.translated(random.direction() * 3.5),
                            (turns ? random.turn() : b).translated(random.in_cube())};
        times.add(wheel, first, second, {margin});
    }
    times.print(std::string(turns ? "both turning" : "one sliding") + (margin > 0 ? ", margin 0.01" : ", margin 0"),
                30);
}

/// One bush on the flat end of another. Their faces are askew to the axes of their trees.
void slides(const char *name, double gap, double angle, const CastOptions &options, double target) {
    Part part = bush(0.3, 1.5, 0.2, 300, 100);
    const Pose tilt = Pose::rotation({1, 2, 0}, 0.7);
    for (Point3D &vertex : part.vertices) vertex = tilt.apply(vertex);
    const Shape shape = part.shape();
    Random random(2);
    Times times;
    while (times.casts.size() < 3) {
        const double y = random.between(-0.3, 0.3);
        const Pose turned = Pose::rotation(tilt.apply({0, 0, 1}), angle);
        times.add(
            shape, {},
            {Pose::translation(tilt.apply({-1, y, 0.4 + gap})), turned.translated(tilt.apply({1, -y, 0.4 + gap}))},
            options);
    }
    times.print(name, target);
}

/// A lid opens about the edge on which it rests.
void hinge() {
    const auto half = [](double z) {
        Part part = bush(3, 15, 2, 64, 16);
        for (Point3D &vertex : part.vertices) vertex = vertex + Vector3D{15, 0, z};
        return part.shape();
    };
    const Shape body = half(-2), lid = half(2);
    const Motion opening{{}, Pose::rotation({0, 1, 0}, -2)};
    const auto open = [&](double tolerance) {
        if (cast(body, {}, lid, opening, {0, true, tolerance})) std::abort();
    };
    const auto times = race(5, {[&] { open(0); }, [&] { open(0.01); }});
    print_time("a hinge with no tolerance", times[0]);
    print_at_most("  over one with a tolerance", times[0] / times[1], 10);
}

} // namespace

int main() {
    for (bool turns : {false, true})
        for (double margin : {0.01, 0.0}) approaches(turns, margin);
    slides("a slide 2% outside the margin", 0.00102, 0, {0.001}, 100);
    slides("the same while spinning", 0.00102, 1, {0.001}, 100);
    slides("a slide in contact", 0, 0, {0, true}, 20);
    hinge();
}
