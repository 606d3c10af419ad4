// Generated parts and poses for the benchmarks. Every mesh is closed and faces outwards.
#pragma once

#include <vde/collision.hpp>

#include <random>

namespace bench {

using namespace vde::collision;

inline constexpr double pi = 3.14159265358979323846;

struct Part {
    std::vector<Point3D> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;

    Shape shape(const MeshOptions &options = {}) const { return Shape::mesh(vertices, triangles, options); }
};

/// The surface `point(u, v)` for u and v in [0, 1), joined up both ways: 2 * around * across triangles.
template <class Surface> Part wrapped(std::uint32_t around, std::uint32_t across, Surface point) {
    Part part;
    const auto index = [&](std::uint32_t i, std::uint32_t j) { return i % around * across + j % across; };
    for (std::uint32_t i = 0; i < around; i++)
        for (std::uint32_t j = 0; j < across; j++) {
            part.vertices.push_back(point(double(i) / around, double(j) / across));
            part.triangles.push_back({index(i, j), index(i + 1, j), index(i + 1, j + 1)});
            part.triangles.push_back({index(i, j), index(i + 1, j + 1), index(i, j + 1)});
        }
    return part;
}

/// A ring about z with five lobes and a fluted tube, about 3 across.
inline Part handwheel(std::uint32_t around, std::uint32_t across) {
    return wrapped(around, across, [](double u, double v) {
        const double a = 2 * pi * u, b = 2 * pi * v;
        const double tube = 0.3 + 0.08 * std::cos(5 * a) + 0.03 * std::cos(4 * b), out = 1 + tube * std::cos(b);
        return Point3D(out * std::cos(a), out * std::sin(a), tube * std::sin(b));
    });
}

/// A tube about z with flat ends at -half_height and half_height. `across` is a multiple of 4.
inline Part bush(double inner, double outer, double half_height, std::uint32_t around, std::uint32_t across) {
    return wrapped(around, across, [=](double u, double v) {
        const double radii[5] = {outer, outer, inner, inner, outer}, heights[5] = {-1, 1, 1, -1, -1};
        const int side = int(4 * v);
        const auto along = [&](const double *ends) {
            return ends[side] + (ends[side + 1] - ends[side]) * (4 * v - side);
        };
        return Point3D(along(radii) * std::cos(2 * pi * u), along(radii) * std::sin(2 * pi * u),
                       along(heights) * half_height);
    });
}

/// The same numbers with any standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    double between(double low, double high) { return low + (high - low) * double(engine_() >> 11) * 0x1p-53; }
    Vector3D in_cube() { return {between(-1, 1), between(-1, 1), between(-1, 1)}; }
    /// Each is as likely as any other, and so is each turn.
    Vector3D direction() {
        for (;;)
            if (const Vector3D v = in_cube(); v.norm() <= 1 && v.norm() > 0.01) return v.normalized();
    }
    Pose turn() {
        const Vector3D x = direction(), y = x.cross(direction()).normalized(), z = x.cross(y);
        return vde_pose{{{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}}};
    }

private:
    std::mt19937_64 engine_;
};

} // namespace bench
