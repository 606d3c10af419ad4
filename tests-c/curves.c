/* Intersection curves, coplanar overlaps and self-intersections. */
#include "harness.h"

typedef struct summary {
    size_t polylines, loops, overlaps;
    double length, area;
    vde_triangle_pair last;
} summary;

static double apart(vde_vec3 p, vde_vec3 q) { return hypot(hypot(p.x - q.x, p.y - q.y), p.z - q.z); }

/* Seen from above. */
static double area_of(const vde_polygon *polygon) {
    double sum = 0;
    for (size_t i = 0; i < polygon->count; i++) {
        const vde_vec3 p = polygon->points[i], q = polygon->points[(i + 1) % polygon->count];
        sum += (p.x * q.y - p.y * q.x) / 2;
    }
    return sum;
}

/* Sums up some curves, and frees them. */
static summary sum_up(vde_curves *curves) {
    summary sum = {0};
    const vde_polyline *lines = NULL;
    const vde_overlap *overlaps = NULL;
    CHECK(vde_curves_get_polylines(curves, &lines, &sum.polylines) == VDE_OK);
    CHECK(vde_curves_get_overlaps(curves, &overlaps, &sum.overlaps) == VDE_OK);
    for (size_t i = 0; i < sum.polylines; i++) {
        const vde_vec3 *points = lines[i].points;
        CHECK(lines[i].is_closed == (apart(points[0], points[lines[i].segment_count]) == 0));
        sum.loops += lines[i].is_closed;
        sum.last = lines[i].triangles[lines[i].segment_count - 1];
        for (size_t j = 0; j < lines[i].segment_count; j++) sum.length += apart(points[j], points[j + 1]);
    }
    for (size_t i = 0; i < sum.overlaps; i++) sum.area += area_of(&overlaps[i].polygon);
    vde_curves_free(curves);
    return sum;
}

static summary of_cubes(const vde_shape *cube, double x, double y, double z) {
    const vde_pose pose = moved(x, y, z);
    vde_curves *curves = NULL;
    CHECK(vde_mesh_intersection_curves(cube, NULL, cube, &pose, &curves) == VDE_OK);
    return sum_up(curves);
}

static void two_meshes(const vde_shape *cube) {
    summary sum = of_cubes(cube, 0.5, 0.5, 0.5);
    CHECK(sum.polylines == 1 && sum.loops == 1 && near(sum.length, 3) && sum.overlaps == 0);
    CHECK(sum.last.a < 12 && sum.last.b < 12);
    sum = of_cubes(cube, 0.5, 0, 0);
    CHECK(sum.polylines == 1 && sum.loops == 1 && near(sum.length, 4) && sum.overlaps > 0);
    for (int z = -1; z <= 1; z += 2) {
        sum = of_cubes(cube, 0.5, 0.25, z);
        CHECK(sum.polylines == 0 && near(sum.area, z * 0.375));
    }
    sum = of_cubes(cube, 3, 0, 0);
    CHECK(sum.polylines == 0 && sum.overlaps == 0);
}

static void planes(const vde_shape *cube) {
    const vde_vec3 centre = {0.5, 0.5, 0.5}, slant = {2, 2, 2}, origin = {0, 0, 0}, up = {0, 0, 1};
    const vde_pose lowered = moved(0, 0, -0.5);
    vde_curves *curves = NULL;
    vde_shape *side = NULL, *empty = NULL;
    CHECK(vde_mesh_plane_curves(cube, NULL, &centre, &slant, &curves) == VDE_OK);
    summary sum = sum_up(curves);
    CHECK(sum.loops == 1 && near(sum.length, 3 * sqrt(2)) && sum.last.b == VDE_NO_INDEX);
    CHECK(vde_mesh_plane_curves(cube, NULL, &origin, &up, &curves) == VDE_OK);
    sum = sum_up(curves);
    CHECK(sum.loops == 1 && near(sum.length, 4) && sum.overlaps == 2 && near(sum.area, -1));

    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 2, NULL, &side) == VDE_OK);
    CHECK(vde_mesh_plane_curves(side, &lowered, &origin, &up, &curves) == VDE_OK);
    sum = sum_up(curves);
    CHECK(sum.polylines == 1 && sum.loops == 0 && near(sum.length, 1));
    CHECK(vde_shape_new_mesh(NULL, 0, NULL, 0, NULL, &empty) == VDE_OK);
    CHECK(vde_mesh_plane_curves(empty, NULL, &origin, &up, &curves) == VDE_OK && sum_up(curves).polylines == 0);
    CHECK(vde_mesh_intersection_curves(cube, NULL, empty, NULL, &curves) == VDE_OK && sum_up(curves).polylines == 0);
    vde_shape_release(side);
    vde_shape_release(empty);
}

static void one_pair(void) {
    const vde_triangle a = {{0, 0, 1}, {6, 0, 1}, {0, 6, 1}}, star = {{4, 4, 1}, {4, -2, 1}, {-2, 4, 1}};
    const vde_triangle beside = {{6, 0, 1}, {6, 6, 1}, {0, 6, 1}}, tilted = {{0, 0, 1}, {6, 0, 1}, {0, 6, 2}};
    const vde_triangle broken = {{0, 0, 1}, {NAN, 0, 1}, {0, 6, 1}};
    vde_polygon polygon;
    CHECK(vde_tri_tri_overlap_polygon(&a, &star, &polygon) == VDE_HIT && polygon.count == 6);
    CHECK(area_of(&polygon) == 12);
    CHECK(vde_tri_tri_overlap_polygon(&star, &a, &polygon) == VDE_HIT && area_of(&polygon) == -12);
    CHECK(vde_tri_tri_overlap_polygon(&a, &a, NULL) == VDE_HIT);
    CHECK(vde_tri_tri_overlap_polygon(&a, &beside, &polygon) == VDE_MISS);
    CHECK(vde_tri_tri_overlap_polygon(&a, &tilted, &polygon) == VDE_MISS && polygon.count == 6);
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "b:", vde_tri_tri_overlap_polygon(&a, &broken, &polygon));
    CHECK_ERROR(VDE_ERR_NULL, "a:", vde_tri_tri_overlap_polygon(NULL, &a, &polygon));
}

typedef struct listing {
    size_t count;
    vde_triangle_pair first;
} listing;

static int32_t list(void *user, const vde_triangle_pair *pairs, size_t count) {
    listing *seen = user;
    if (seen->count == 0) seen->first = pairs[0];
    seen->count += count;
    return 0;
}

static void self_intersections(const vde_shape *cube, const vde_shape *ball) {
    const vde_triangle soup[] = {
        {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}},      /* the floor */
        {{-0.0, 0, 0}, {0, 4, 0}, {-4, 0, 0}},  /* shares an edge with it */
        {{1, 1, -1}, {1, 1, 1}, {1, 1, 0}},     /* pierces it, but has no area */
        {{4, 0, 0}, {2, 1, -1}, {2, 1, 1}},     /* shares a vertex, and cuts it */
        {{0, 4, 0}, {0, 0, 0}, {0.5, 0.25, 0}}, /* is folded onto it */
    };
    vde_shape *mesh = NULL;
    listing seen = {0};
    CHECK(vde_mesh_self_intersections(cube, list, &seen) == VDE_MISS && seen.count == 0);
    CHECK(vde_shape_new_mesh(&soup[0].v0, 15, NULL, 5, NULL, &mesh) == VDE_OK);
    CHECK(vde_mesh_self_intersections(mesh, list, &seen) == VDE_HIT);
    CHECK(seen.count == 2 && seen.first.a == 0 && seen.first.b == 3);
    CHECK(vde_mesh_self_intersections(mesh, NULL, NULL) == VDE_HIT);
    CHECK(vde_mesh_self_intersections(cube, NULL, NULL) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_NULL, "mesh", vde_mesh_self_intersections(NULL, list, &seen));
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex", vde_mesh_self_intersections(ball, list, &seen));
    vde_shape_release(mesh);
}

static void bad_input(const vde_shape *cube, const vde_shape *ball) {
    const vde_vec3 zero = {0, 0, 0}, up = {0, 0, 1}, broken = {0, INFINITY, 0};
    const vde_pose scaled = {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}};
    const vde_polyline *lines = NULL;
    vde_curves *curves = NULL;
    size_t count = 7;
    CHECK_ERROR(VDE_ERR_INVALID, "b: is a convex", vde_mesh_intersection_curves(cube, NULL, ball, NULL, &curves));
    CHECK_ERROR(VDE_ERR_INVALID, "pose_a", vde_mesh_intersection_curves(cube, &scaled, cube, NULL, &curves));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_mesh_intersection_curves(cube, NULL, cube, NULL, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex", vde_mesh_plane_curves(ball, NULL, &zero, &up, &curves));
    CHECK_ERROR(VDE_ERR_INVALID, "normal", vde_mesh_plane_curves(cube, NULL, &zero, &zero, &curves));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "point", vde_mesh_plane_curves(cube, NULL, &broken, &up, &curves));
    CHECK_ERROR(VDE_ERR_NULL, "curves", vde_curves_get_polylines(curves, &lines, &count));
    CHECK(vde_mesh_plane_curves(cube, NULL, &zero, &up, &curves) == VDE_OK);
    CHECK_ERROR(VDE_ERR_NULL, "count", vde_curves_get_polylines(curves, &lines, NULL));
    CHECK_ERROR(VDE_ERR_NULL, "items", vde_curves_get_overlaps(curves, NULL, &count));
    CHECK(lines == NULL && count == 7);
    vde_curves_free(curves);
    vde_curves_free(NULL);
}

int main(void) {
    vde_shape *cube = new_cube(), *ball = NULL;
    CHECK(vde_shape_new_sphere(1, &ball) == VDE_OK);
    two_meshes(cube);
    planes(cube);
    one_pair();
    self_intersections(cube, ball);
    bad_input(cube, ball);
    vde_shape_release(cube);
    vde_shape_release(ball);
    return finish();
}
