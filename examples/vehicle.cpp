// A four-wheeled vehicle drives over uneven ground. One probe under each wheel keeps it there.
#include <vde/collision.hpp>

#include <cstdio>

using namespace vde::collision;

static Shape uneven_ground() {
    const auto at = [](double x, double y) { return Point3D(x, y, std::sin(x / 5) + 0.6 * std::sin(x / 7 + y / 3)); };
    std::vector<Triangle3D> triangles;
    for (double x = -5; x < 65; x++)
        for (double y = -5; y < 5; y++) {
            triangles.push_back({at(x, y), at(x + 1, y), at(x + 1, y + 1)});
            triangles.push_back({at(x, y), at(x + 1, y + 1), at(x, y + 1)});
        }
    return Shape::mesh(triangles);
}

/// Heading along x, with its z along `up`.
static Pose chassis(const Point3D &at, const Vector3D &up) {
    const Vector3D left = up.cross({1, 0, 0}).normalized(), ahead = left.cross(up);
    return vde_pose{{{ahead.x, left.x, up.x, at.x}, {ahead.y, left.y, up.y, at.y}, {ahead.z, left.z, up.z, at.z}}};
}

int main() {
    World world;
    world.add(uneven_ground());

    // Each starts a metre above the foot of its wheel, so that it also finds ground that the wheel has sunk into.
    std::vector<Probe> wheels;
    for (const Point3D &foot : {Point3D(1.3, 0.8, 0), {1.3, -0.8, 0}, {-1.3, -0.8, 0}, {-1.3, 0.8, 0}})
        wheels.push_back({foot, {0, 0, -1}, /*lift*/ 1, /*reach*/ 2});

    Point3D position;
    Vector3D up(0, 0, 1);
    for (int step = 0; step < 240; step++) {
        position.x += 0.25;
        const std::vector<ProbeHit> ground = world.probe(wheels, chassis(position, up));
        double height = 0;
        for (const ProbeHit &hit : ground) height += hit.distance / 4;
        if (!std::isfinite(height)) return 1;
        position -= up * height;
        up = (ground[0].point - ground[2].point).cross(ground[3].point - ground[1].point).normalized();

        // What is left, where the four points are not in one plane, is for the springs.
        double travel = 0;
        for (const ProbeHit &hit : world.probe(wheels, chassis(position, up)))
            travel = std::fmax(travel, std::abs(hit.distance));
        if (step % 30 == 0) std::printf("x %5.1f  z %5.2f  spring travel %.3f\n", position.x, position.z, travel);
        if (travel > 0.1) return 1;
    }
}
