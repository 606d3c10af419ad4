// True faces through the C++ header.
#include "harness.hpp"

namespace {

const std::vector<Point3D> corners = {{5, 0, 0}, {0, 5, 0}, {-5, 0, 0}, {0, -5, 0}, {0, 0, 5}, {0, 0, -5}};
const std::vector<std::array<std::uint32_t, 3>> octahedron = {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4},
                                                              {1, 0, 5}, {2, 1, 5}, {3, 2, 5}, {0, 3, 5}};

/// A half ball on a cone, whose rim is a periodic NURBS.
Brep spinning_top(double radius) {
    Brep brep;
    brep.add_face({BrepSurface::sphere({}, radius), 0, 2.2}, 4);
    brep.add_face({BrepSurface::cone({}, {0, 0, 1}, 5, std::atan(1.0))}, 4);
    const double w = std::sqrt(0.5);
    const std::vector<Point3D> ring = {{5, 0, 0},  {5, 5, 0},   {0, 5, 0},  {-5, 5, 0},
                                       {-5, 0, 0}, {-5, -5, 0}, {0, -5, 0}, {5, -5, 0}};
    const BrepKnots knots = {2, {0, 1, 2, 3, 4}, {2, 2, 2, 2, 2}, true};
    brep.edges.push_back({BrepCurve::nurbs(knots, ring, {1, w, 1, w, 1, w, 1, w}), {0, 1, 2, 3, 0}, {0, 1, 2, 3, 4}});
    return brep;
}

} // namespace

int main() {
    const Shape top = spinning_top(5).mesh(corners, octahedron), ball = Shape::sphere(2);
    const Pose on_dome = Pose::translation(Vector3D(2, 3, 6) * (6.997 / 7));
    const Clash found = check(top, {}, ball, on_dome, {0.001}).value();
    CHECK(found.kind == ClashKind::clash && near(found.gap, -0.003) && found.gap_error < 1e-4 && !found.is_uncertain());
    CHECK(triangle_face(top, found.triangle_a) == 0u && !triangle_face(top, found.triangle_b));

    const Pose under_cone = Pose::translation({3, 4, -5});
    const TrueDistance apart = true_distance(top, {}, ball, under_cone, {10, 1e-6}).value();
    CHECK(near(apart.distance, 5 * std::sqrt(0.5) - 2) && apart.error <= 1e-6 &&
          triangle_face(top, apart.triangle_a) == 1u);
    CHECK(!true_distance(top, {}, ball, under_cone, {1}));
    CHECK_THROWS(VDE_ERR_CANCELLED,
                 true_distance(top, {}, ball, under_cone, {10, 0, [](auto, auto) { return false; }}));

    // Twice the size, and elsewhere.
    Pose map = Pose::translation({1, 2, 3});
    map.m[0][0] = map.m[1][1] = map.m[2][2] = 2;
    Brep larger = spinning_top(5);
    std::vector<Point3D> moved_corners;
    for (const Point3D &corner : corners) moved_corners.push_back(corner * 2 + Vector3D(1, 2, 3));
    for (BrepFace &face : larger.faces) face.surface = face.surface.transformed(map, 2);
    larger.edges[0].curve = larger.edges[0].curve.transformed(map, 2);
    CHECK(near(
        true_distance(larger.mesh(moved_corners, octahedron), {}, ball, Pose::translation({5, 8, 15})).value().distance,
        2));

    CHECK_THROWS(VDE_ERR_INVALID, spinning_top(6).mesh(corners, octahedron));
    CHECK_THROWS(VDE_ERR_INVALID, spinning_top(5).mesh(corners, {}));
    CHECK_THROWS(VDE_ERR_INVALID, BrepCurve::nurbs({1, {0, 0, 1, 1}}, corners));
    CHECK(throws_host_fault(
        [&] { (void)spinning_top(6).mesh(corners, octahedron, {}, [](auto...) { throw HostFault(); }); }));
    std::vector<std::uint32_t> refused;
    const Shape partial =
        spinning_top(6).mesh(corners, octahedron, {}, [&](auto face, auto, auto) { refused.push_back(face); });
    CHECK(refused == std::vector<std::uint32_t>{0} &&
          check(partial, {}, ball, on_dome, {0.001, 3}).value().is_uncertain());
    return finish();
}
