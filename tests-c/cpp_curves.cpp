// Intersection curves and self-intersections, from C++.
#include "harness.hpp"

static void curves(const Shape &cube) {
    const Curves crossing = intersection_curves(cube, {}, cube, Pose::translation({0.5, 0.25, 0.75}));
    CHECK(crossing.polylines.size() == 1 && crossing.overlaps.empty());
    const Polyline &loop = crossing.polylines.at(0);
    CHECK(loop.is_closed && loop.points.front() == loop.points.back() && near(loop.length(), 3));
    CHECK(loop.triangles.size() + 1 == loop.points.size());

    const Curves top = plane_curves(cube, Pose::translation({0, 0, -1}), {}, {0, 0, 1});
    CHECK(top.polylines.size() == 1 && top.polylines.at(0).length() == 4 && top.overlaps.size() == 2);
    CHECK(top.overlaps.at(1).triangles.a == 11 && top.overlaps.at(1).polygon.size() == 3);

    CHECK_THROWS(VDE_ERR_INVALID, intersection_curves(cube, {}, Shape::sphere(1), {}));
    CHECK_THROWS(VDE_ERR_INVALID, plane_curves(cube, {}, {}, {}));
}

static void polygons() {
    const Triangle3D a({0, 0, 0}, {2, 0, 0}, {0, 2, 0});
    CHECK(tri_tri_overlap_polygon(a, {{1, 1, 0}, {-9, 1, 0}, {1, -9, 0}}).size() == 4);
    CHECK(tri_tri_overlap_polygon(a, {{1, 1, 1}, {-9, 1, 1}, {1, -9, 1}}).empty());
}

static void self_intersection(const Shape &cube) {
    const Shape heap = Shape::mesh(std::vector<Triangle3D>(3, {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}}));
    CHECK(self_intersections(cube).empty() && self_intersections(heap).size() == 3);
    int calls = 0;
    CHECK(visit_self_intersections(heap, nullptr) && !visit_self_intersections(cube, nullptr));
    CHECK(visit_self_intersections(heap, [&](const TrianglePair &) { return ++calls < 2; }) && calls == 2);
    CHECK(throws_host_fault(
        [&] { visit_self_intersections(heap, [](const TrianglePair &) -> bool { throw HostFault(); }); }));
}

int main() {
    curves(cube_mesh());
    polygons();
    self_intersection(cube_mesh());
    return finish();
}
