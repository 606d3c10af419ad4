#include "built_in.hpp"

#include <cmath>

using namespace vde::collision;

namespace {

using SharedGeometry = std::shared_ptr<const Geometry>;

/// The closed surface through rings of equally many points. Each is convex, and anticlockwise as seen from the next.
SharedGeometry loft(const std::vector<std::vector<Point3D>> &rings) {
    std::vector<Triangle3D> triangles;
    const std::vector<Point3D> &first = rings.front(), &last = rings.back();
    for (std::size_t i = 0; i < first.size(); i++) {
        const std::size_t j = (i + 1) % first.size();
        for (auto ring = rings.begin(), next = ring + 1; next != rings.end(); ring++, next++)
            triangles.insert(triangles.end(),
                             {{(*ring)[i], (*ring)[j], (*next)[j]}, {(*ring)[i], (*next)[j], (*next)[i]}});
        if (i > 0 && j > 0)
            triangles.insert(triangles.end(), {{first[0], first[j], first[i]}, {last[0], last[i], last[j]}});
    }
    return std::make_shared<Geometry>(Geometry{Shape::mesh(triangles)});
}

SharedGeometry prism(const std::vector<Point3D> &outline, const Vector3D &along) {
    std::vector<Point3D> moved;
    for (const Point3D &point : outline) moved.push_back(point + along);
    return loft({outline, moved});
}

SharedGeometry block(double x, double y, double z) {
    return prism({{0, 0, 0}, {x, 0, 0}, {x, y, 0}, {0, y, 0}}, {0, 0, z});
}

/// Around the z-axis.
std::vector<Point3D> circle(double radius, double z, int sides = 96) {
    std::vector<Point3D> points;
    for (int i = 0; i < sides; i++)
        points.emplace_back(radius * std::cos(2 * pi * i / sides), radius * std::sin(2 * pi * i / sides), z);
    return points;
}

/// Stands on z = 0, and is round about the x-axis at `height`.
SharedGeometry bracket(double thickness, double foot, double radius, double height) {
    std::vector<Point3D> outline = {{0, -foot / 2, 0}, {0, foot / 2, 0}};
    for (int degrees = 20; degrees <= 160; degrees += 4)
        outline.emplace_back(0, radius * std::cos(degrees * pi / 180), height + radius * std::sin(degrees * pi / 180));
    return prism(outline, {thickness, 0, 0});
}

/// Rises from the origin, bends over towards +y, and comes down again.
SharedGeometry pipe(double radius, double span, double height, double bend) {
    std::vector<std::vector<Point3D>> rings;
    const auto add_ring = [&](double angle, const Point3D &centre) {
        const Pose pose = Pose::rotation({-1, 0, 0}, angle).translated(centre);
        rings.push_back(circle(radius, 0, 48));
        for (Point3D &point : rings.back()) point = pose.apply(point);
    };
    add_ring(0, {});
    for (int side = 0; side < 2; side++)
        for (int step = 0; step <= 24; step++) {
            const double angle = pi * (24 * side + step) / 48;
            add_ring(angle,
                     {0, (side ? span - bend : bend) - bend * std::cos(angle), height - bend + bend * std::sin(angle)});
        }
    add_ring(pi, {0, span, 0});
    return loft(rings);
}

} // namespace

Assembly built_in_assembly() {
    const SharedGeometry bolt_head = loft({circle(7, 0, 6), circle(7, 6, 6)});
    const SharedGeometry motor =
        loft({circle(12, 0), circle(12, 5), circle(21, 5), circle(24, 8), circle(24, 57), circle(21, 60)});
    const SharedGeometry shaft =
        loft({circle(6, 0), circle(6, 22), circle(17, 22), circle(17, 30), circle(6, 30), circle(6, 52)});
    const Pose lying = Pose::rotation({0, 1, 0}, pi / 2);
    return {{
        {"base", block(180, 100, 12), Pose()},
        {"bracket", bracket(18, 56, 15, 24), Pose::translation({22, 50, 12})},
        {"shaft", shaft, lying.translated({33, 50, 36})}, // 7 mm too long
        {"motor", motor, lying.translated({85, 50, 36})},
        {"coolant pipe", pipe(5, 76, 47, 18), Pose::translation({118, 12, 12})}, // 6 mm too low
        {"cover", block(3, 70, 54), Pose::translation({145.5, 15, 12})},         // 0.5 mm from the motor
        {"front bolt", bolt_head, Pose::translation({166, 14, 12})},
        {"rear bolt", bolt_head, Pose::translation({166, 86, 12})},
        {"rear bolt (copy)", bolt_head, Pose::translation({166, 86, 12})},                      // pasted twice
        {"stray pin", loft({circle(2.5, 0), circle(2.5, 20)}), lying.translated({62, 3.5, 5})}, // lost inside the base
    }};
}
