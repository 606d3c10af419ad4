// A small assembly that needs no file: a bracket bolted to a base, with a few design faults.
#include "assembly.hpp"

#include <cmath>

using namespace vde::collision;

namespace {

/// A convex outline in the xy-plane, anticlockwise, raised from z = 0 to `height`.
Shape prism(const std::vector<Point3D> &outline, double height) {
    const Vector3D up(0, 0, height);
    std::vector<Triangle3D> triangles;
    for (std::size_t i = 0; i < outline.size(); i++) {
        const Point3D &first = outline[0], &p = outline[i], &q = outline[(i + 1) % outline.size()];
        triangles.insert(triangles.end(), {{p, q, q + up}, {p, q + up, p + up}});
        if (p != first && q != first) triangles.insert(triangles.end(), {{first, q, p}, {first + up, p + up, q + up}});
    }
    return Shape::mesh(triangles);
}

Shape block(double x, double y, double z) { return prism({{0, 0, 0}, {x, 0, 0}, {x, y, 0}, {0, y, 0}}, z); }

Shape rod(double radius, double length, int sides) {
    std::vector<Point3D> outline;
    for (int i = 0; i < sides; i++) {
        const double angle = 2 * std::acos(-1.0) * i / sides;
        outline.emplace_back(radius * std::cos(angle), radius * std::sin(angle), 0);
    }
    return prism(outline, length);
}

} // namespace

Assembly built_in_assembly() {
    const Shape bolt_head = rod(6, 5, 6);
    const Pose lying = Pose::rotation({0, 1, 0}, std::acos(0.0));
    return {
        {"base", block(120, 80, 10), Pose()},
        {"bracket", block(30, 60, 40), Pose::translation({10, 10, 10})},
        {"left bolt head", bolt_head, Pose::translation({25, 20, 50})},
        {"right bolt head", bolt_head, Pose::translation({25, 60, 50})},
        {"right bolt head (copy)", bolt_head, Pose::translation({25, 60, 50})}, // pasted twice
        {"motor", block(35, 40, 35), Pose::translation({70, 20, 10})},
        {"shaft", rod(4, 33, 32), lying.translated({37, 40, 30})},       // 3 mm too long
        {"cover", block(2, 50, 40), Pose::translation({105.5, 15, 12})}, // 0.5 mm from the motor
        {"stray pin", rod(1.5, 6, 16), Pose::translation({55, 70, 2})},  // lost inside the base
    };
}
