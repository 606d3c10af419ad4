#include "gearbox.hpp"

namespace compare {
namespace {

using bench::pi;

/// Radii and heights: up the outside of a part, and down its inside.
using Profile = std::vector<std::array<double, 2>>;

/// A profile turned about z. `swell(angle)` is added to its largest radius.
template <class Swell> Part turned(const Profile &profile, std::uint32_t sides, Swell swell) {
    const double rim = (*std::max_element(profile.begin(), profile.end()))[0];
    return bench::wrapped(sides, std::uint32_t(profile.size()), [&](double u, double v) {
        const auto [radius, z] = profile[std::size_t(std::lround(v * double(profile.size())))];
        const double angle = 2 * pi * u, out = radius == rim ? radius + swell(angle) : radius;
        return Point3D(out * std::cos(angle), out * std::sin(angle), z);
    });
}

Part turned(const Profile &profile, std::uint32_t sides) {
    return turned(profile, sides, [](double) { return 0; });
}

/// With a hexagon of 13 across its flats, for a largest radius of 6.5.
Part hexagonal(const Profile &profile) {
    return turned(profile, 36, [](double angle) { return 6.5 / std::cos(std::fmod(angle, pi / 3) - pi / 6) - 6.5; });
}

/// Of module 2, so with as many teeth as its pitch radius. It has a hub and a web.
Part gear(std::uint32_t teeth) {
    const double r = teeth;
    const Profile profile{{r, 1},   {r, 14}, {r - 4, 14}, {r - 5, 10}, {14, 10},   {13, 15},
                          {10, 15}, {10, 0}, {13, 0},     {14, 5},     {r - 5, 5}, {r - 4, 1}};
    return turned(profile, 8 * teeth,
                  [=](double angle) { return std::clamp(3 * std::sin(r * angle) - 0.7, -2.5, 2.0); });
}

/// An M8 bolt with its head below z = 0. Its thread is a stack of ridges.
Part bolt() {
    Profile profile{{0, -5.3}, {5.5, -5.3}, {6.5, -4.7}, {6.5, 0}, {4, 0}};
    for (int ridge = 0; ridge < 12; ridge++)
        profile.insert(profile.end(), {{4, 66 + 1.25 * ridge}, {3.3, 66.625 + 1.25 * ridge}});
    profile.push_back({0, profile.back()[1]});
    return hexagonal(profile);
}

constexpr int shafts = 6;
constexpr double pitch = 60;

/// From z = 0 to 10, of square cells with a hole each: a row of bores between two rows of bolt holes. The faces are
/// fans of slivers from the cells' corners.
Part plate() {
    constexpr int sides = 48;
    Part part;
    const auto add = [&](const Point3D &a, const Point3D &b, const Point3D &c) {
        const auto first = std::uint32_t(part.vertices.size());
        part.vertices.insert(part.vertices.end(), {a, b, c});
        part.triangles.push_back({first, first + 1, first + 2});
    };
    const Vector3D up(0, 0, 10);
    const auto faces = [&](const Point3D &a, const Point3D &b, const Point3D &c) {
        add(a + up, b + up, c + up), add(c, b, a);
    };
    const auto wall = [&](const Point3D &a, const Point3D &b) { add(a, b, b + up), add(a, b + up, a + up); };
    for (int x = 0; x < shafts; x++)
        for (int y = -1; y <= 1; y++) {
            const Point3D centre(pitch * x, pitch * y, 0);
            const auto corner = [&](int i) {
                return centre + pitch / 2 * Vector3D((i + 1) % 4 < 2 ? 1 : -1, i % 4 < 2 ? 1 : -1, 0);
            };
            const auto on_hole = [&](int i) {
                const double angle = 2 * pi * (i % sides) / sides;
                return centre + (y ? 4.5 : 16) * Vector3D(std::cos(angle), std::sin(angle), 0);
            };
            for (int i = 0; i < sides; i++)
                faces(on_hole(i), corner(4 * i / sides), on_hole(i + 1)), wall(on_hole(i + 1), on_hole(i));
            const bool is_outer[4] = {y == 1, x == 0, y == -1, x == shafts - 1};
            for (int i = 0; i < 4; i++) {
                faces(corner(i), corner(i + 1), on_hole((i + 1) * sides / 4));
                if (is_outer[i]) wall(corner(i), corner(i + 1));
            }
        }
    return part;
}

} // namespace

Assembly gearbox(std::uint64_t seed) {
    Assembly all;
    Random random(seed);
    const auto part = [&](Part made) {
        return all.parts.push_back(std::move(made)), std::uint32_t(all.parts.size() - 1);
    };
    const auto place = [&](std::uint32_t which, const Pose &pose) {
        all.part_of.push_back(which), all.poses.push_back(pose);
    };
    const auto spin = [&](std::uint32_t which, const Point3D &at, const Pose &first = {}) {
        place(which, (Pose::rotation({0, 0, 1}, random.between(0, 2 * pi)) * first).translated(at));
    };

    const std::uint32_t side = part(plate());
    for (double z : {-10, 50}) place(side, Pose::translation({0, 0, z}));

    const std::uint32_t shaft =
        part(turned({{0, -16}, {9, -16}, {10, -15}, {10, 64}, {8, 64}, {8, 79}, {7, 80}, {0, 80}}, 40));
    const std::uint32_t bearing = part(turned({{15.5, -10},
                                               {16, -9.5},
                                               {16, 0},
                                               {20, 0},
                                               {20, 2.5},
                                               {19.5, 3},
                                               {10.5, 3},
                                               {10, 2.5},
                                               {10, -9.5},
                                               {10.5, -10}},
                                              64));
    const std::uint32_t sleeve = part(bench::bush(10, 13, 6.75, 44, 4));
    for (int i = 0; i < shafts; i++) {
        const double x = pitch * i;
        spin(shaft, {x, 0, 0});
        spin(bearing, {x, 0, 0});
        spin(bearing, {x, 0, 50}, Pose::rotation({1, 0, 0}, pi));
        spin(sleeve, {x, 0, 24.75});
        if (i + 1 == shafts) break;
        const auto teeth = std::uint32_t(20 + 2 * i);
        const double level = i % 2 ? 31.5 : 3;
        spin(part(gear(teeth)), {x, 0, level});
        spin(part(gear(std::uint32_t(pitch) - teeth)), {x + pitch, 0, level});
    }
    Part wheel = bench::handwheel(80, 24);
    for (Point3D &vertex : wheel.vertices) vertex *= 12;
    spin(part(wheel), {0, 0, 72});

    const std::uint32_t screw = part(bolt()), tube = part(bench::bush(4.5, 7, 25, 32, 4));
    const std::uint32_t washer = part(bench::bush(4.2, 8, 0.8, 32, 4));
    const std::uint32_t nut =
        part(hexagonal({{5.5, 0}, {6.5, 0.6}, {6.5, 5.9}, {5.5, 6.5}, {4, 6.5}, {3.4, 5.9}, {3.4, 0.6}, {4, 0}}));
    for (int i = 0; i < shafts; i++)
        for (double y : {-pitch, pitch}) {
            spin(screw, {pitch * i, y, -10});
            spin(tube, {pitch * i, y, 25});
            spin(washer, {pitch * i, y, 60.8});
            spin(nut, {pitch * i, y, 61.6});
        }
    return all;
}

} // namespace compare
