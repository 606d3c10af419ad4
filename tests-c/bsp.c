/* The solid BSP and the axis-aligned BSP. */
#include "harness.h"

static const vde_vec3 above = {0.25, 0.5, 5}, down = {0, 0, -8}, up = {0, 0, 1}, zero = {0, 0, 0};
static const vde_vec3 not_finite = {0, NAN, 0};
static const vde_pose scaled = {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}};

/* Whether a shape that came down from `above` was stopped by the cube's top, just before `t`. */
static int lands(vde_status status, const vde_trace_hit *hit, double t) {
    return status == VDE_HIT && hit->t <= t && hit->t > t - 1e-6 && !hit->starts_in_contact &&
           is_at(hit->normal, 0, 0, 1) && hit->triangle >= 10;
}

static void solid_creation(void) {
    const uint32_t newer[4] = {16, 0, 0, 1};
    vde_solid_bsp_options options = {sizeof options, 11, 1};
    vde_shape *cube = new_cube(), *open = NULL, *empty = NULL, *ball = NULL;
    vde_solid_bsp *bsp = NULL;
    vde_shape_new_mesh(cube_vertices, 8, cube_indices, 10, NULL, &open);
    vde_shape_new_mesh(NULL, 0, NULL, 0, NULL, &empty);
    vde_shape_new_sphere(1, &ball);

    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is not closed: 4 edges", vde_solid_bsp_new(open, NULL, &bsp));
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex shape", vde_solid_bsp_new(ball, NULL, &bsp));
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 11 pieces", vde_solid_bsp_new(cube, &options, &bsp));
    options.max_pieces = UINT32_MAX;
    CHECK_ERROR(VDE_ERR_LIMIT, "options: max_pieces", vde_solid_bsp_new(cube, &options, &bsp));
    CHECK_ERROR(VDE_ERR_INVALID, "options", vde_solid_bsp_new(cube, (const vde_solid_bsp_options *)newer, &bsp));
    CHECK_ERROR(VDE_ERR_NULL, "mesh", vde_solid_bsp_new(NULL, NULL, &bsp));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_solid_bsp_new(cube, NULL, NULL));
    CHECK(bsp == NULL);

    options.max_pieces = 12;
    CHECK(vde_solid_bsp_new(cube, &options, &bsp) == VDE_OK);
    vde_solid_bsp_free(bsp);
    CHECK(vde_solid_bsp_new(empty, NULL, &bsp) == VDE_OK);
    CHECK(vde_solid_bsp_contains_point(bsp, NULL, &zero) == VDE_MISS);
    CHECK(vde_solid_bsp_trace_segment(bsp, NULL, &above, &down, NULL) == VDE_MISS);
    CHECK(vde_solid_bsp_trace_sphere(bsp, NULL, 9, &above, &down, NULL) == VDE_MISS);
    vde_solid_bsp_free(bsp);
    vde_solid_bsp_free(NULL);
    vde_shape_release(cube), vde_shape_release(open), vde_shape_release(empty), vde_shape_release(ball);
}

static void points_and_segments(const vde_solid_bsp *bsp) {
    const vde_vec3 corner = {1, 1, 1}, middle = {0.5, 0.5, 0.5}, to_top = {0, 0, -4}, short_of_top = {0, 0, -3.999999};
    const vde_pose raised = moved(0, 0, 4.5);
    vde_trace_hit hit;

    CHECK(vde_solid_bsp_contains_point(bsp, NULL, &corner) == VDE_HIT);
    CHECK(vde_solid_bsp_contains_point(bsp, NULL, &above) == VDE_MISS);
    CHECK(vde_solid_bsp_contains_point(bsp, &raised, &above) == VDE_HIT);
    CHECK_ERROR(VDE_ERR_NULL, "bsp", vde_solid_bsp_contains_point(NULL, NULL, &above));
    CHECK_ERROR(VDE_ERR_INVALID, "pose", vde_solid_bsp_contains_point(bsp, &scaled, &above));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "point", vde_solid_bsp_contains_point(bsp, NULL, &not_finite));

    CHECK(lands(vde_solid_bsp_trace_segment(bsp, NULL, &above, &down, &hit), &hit, 0.5));
    CHECK(is_at(hit.point, 0.25, 0.5, 1));
    CHECK(lands(vde_solid_bsp_trace_segment(bsp, NULL, &above, &to_top, &hit), &hit, 1));
    CHECK(vde_solid_bsp_trace_segment(bsp, NULL, &above, &short_of_top, &hit) == VDE_MISS && near(hit.t, 1));
    CHECK(vde_solid_bsp_trace_segment(bsp, NULL, &above, &zero, &hit) == VDE_MISS);
    CHECK(vde_solid_bsp_trace_segment(bsp, NULL, &middle, &up, &hit) == VDE_HIT && hit.starts_in_contact == 1);
    CHECK(hit.t == 0 && hit.triangle == VDE_NO_INDEX && is_at(hit.normal, 0, 0, 0));
    CHECK_ERROR(VDE_ERR_NULL, "start", vde_solid_bsp_trace_segment(bsp, NULL, NULL, &down, &hit));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "displacement", vde_solid_bsp_trace_segment(bsp, NULL, &above, &not_finite, &hit));
}

static void shapes(const vde_solid_bsp *bsp) {
    const vde_vec3 sideways = {7, 0, 0}, tip[4] = {{0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {-1, -1, 0}};
    const vde_pose lowered = moved(0, 0, -1), start = moved(0.25, 0.5, 5);
    vde_shape *hull = NULL, *cube = new_cube();
    vde_trace_hit hit;
    vde_shape_new_hull(tip, 4, &hull);

    CHECK(lands(vde_solid_bsp_trace_sphere(bsp, NULL, 2, &above, &down, &hit), &hit, 0.25));
    CHECK(lands(vde_solid_bsp_trace_sphere(bsp, &lowered, 0, &above, &down, &hit), &hit, 0.625));
    CHECK(vde_solid_bsp_trace_sphere(bsp, NULL, 3.999, &above, &sideways, &hit) == VDE_MISS);
    CHECK(vde_solid_bsp_trace_sphere(bsp, NULL, 4, &above, &up, &hit) == VDE_HIT && hit.starts_in_contact);
    CHECK_ERROR(VDE_ERR_INVALID, "radius", vde_solid_bsp_trace_sphere(bsp, NULL, -1, &above, &down, &hit));
    CHECK_ERROR(VDE_ERR_NULL, "bsp", vde_solid_bsp_trace_sphere(NULL, NULL, 1, &above, &down, &hit));

    CHECK(lands(vde_solid_bsp_trace_cylinder(bsp, NULL, 1, 3, &up, &above, &down, &hit), &hit, 0.125));
    CHECK(lands(vde_solid_bsp_trace_cylinder(bsp, NULL, 1, 3, &sideways, &above, &down, &hit), &hit, 0.375));
    CHECK_ERROR(VDE_ERR_INVALID, "up: is zero",
                vde_solid_bsp_trace_cylinder(bsp, NULL, 1, 3, &zero, &above, &down, &hit));
    CHECK_ERROR(VDE_ERR_NULL, "up", vde_solid_bsp_trace_cylinder(bsp, NULL, 1, 3, NULL, &above, &down, &hit));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "half_height",
                vde_solid_bsp_trace_cylinder(bsp, NULL, 1, NAN, &up, &above, &down, &hit));

    CHECK(lands(vde_solid_bsp_trace_convex(bsp, NULL, hull, &start, &down, &hit), &hit, 0.375));
    CHECK(is_at(hit.point, 0.25, 0.5, 1));
    CHECK_ERROR(VDE_ERR_INVALID, "shape: is a mesh", vde_solid_bsp_trace_convex(bsp, NULL, cube, &start, &down, &hit));
    CHECK_ERROR(VDE_ERR_INVALID, "start", vde_solid_bsp_trace_convex(bsp, NULL, hull, &scaled, &down, &hit));
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_solid_bsp_trace_convex(bsp, NULL, NULL, &start, &down, &hit));
    vde_shape_release(hull), vde_shape_release(cube);
}

static void rays(void) {
    enum { COUNT = 125 };
    const uint32_t newer[3] = {12, 0, 1};
    const vde_axis_bsp_options crowd = {sizeof crowd, 5000};
    const vde_pose mirror = {{{-1, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const vde_ray falling = {above, down};
    vde_ray fan[COUNT];
    vde_ray_hit ours[COUNT], theirs[COUNT], hit;
    vde_shape *cube = new_cube(), *empty = NULL, *ball = NULL;
    vde_axis_bsp *bsp = NULL;
    vde_shape_new_mesh(NULL, 0, NULL, 0, NULL, &empty);
    vde_shape_new_sphere(1, &ball);

    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex shape", vde_axis_bsp_new(ball, NULL, &bsp));
    CHECK_ERROR(VDE_ERR_INVALID, "options", vde_axis_bsp_new(cube, (const vde_axis_bsp_options *)newer, &bsp));
    CHECK_ERROR(VDE_ERR_LIMIT, "options: thread_count", vde_axis_bsp_new(cube, &crowd, &bsp));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_axis_bsp_new(cube, NULL, NULL));
    CHECK(vde_axis_bsp_new(empty, NULL, &bsp) == VDE_OK);
    CHECK(vde_axis_bsp_raycast(bsp, NULL, &falling, INFINITY, &hit) == VDE_MISS);
    vde_axis_bsp_free(bsp);

    /* At the corners, the edges and the diagonals, and beside the cube. */
    for (int i = 0; i < COUNT; i++) {
        const vde_ray ray = {{2, 2, 2}, {0.5 * (i % 5) - 2.5, 0.5 * (i / 5 % 5) - 2.5, 0.5 * (i / 25) - 2.5}};
        fan[i] = ray;
    }
    CHECK(vde_axis_bsp_new(cube, NULL, &bsp) == VDE_OK);
    CHECK(vde_shape_raycast_batch(cube, &mirror, fan, COUNT, 1, theirs) == VDE_OK);
    vde_shape_release(cube), vde_shape_release(empty), vde_shape_release(ball);
    CHECK(vde_axis_bsp_raycast_batch(bsp, &mirror, fan, COUNT, 1, ours) == VDE_OK);
    CHECK(!memcmp(ours, theirs, sizeof ours));
    CHECK(vde_axis_bsp_raycast_batch(bsp, NULL, NULL, 0, 1, NULL) == VDE_OK);
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_axis_bsp_raycast_batch(bsp, NULL, fan, COUNT, 1, NULL));
    fan[7].dir = zero;
    CHECK_ERROR(VDE_ERR_INVALID, "rays[7]", vde_axis_bsp_raycast_batch(bsp, NULL, fan, COUNT, 1, ours));
    CHECK(!memcmp(ours, theirs, sizeof ours));

    CHECK(vde_axis_bsp_raycast(bsp, NULL, &falling, 0.5, &hit) == VDE_HIT && hit.t == 0.5 && hit.triangle == 11);
    CHECK(vde_axis_bsp_raycast(bsp, NULL, &falling, 0.49, &hit) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "t_max", vde_axis_bsp_raycast(bsp, NULL, &falling, -1, &hit));
    CHECK_ERROR(VDE_ERR_INVALID, "pose", vde_axis_bsp_raycast(bsp, &scaled, &falling, 1, &hit));
    CHECK_ERROR(VDE_ERR_NULL, "bsp", vde_axis_bsp_raycast(NULL, NULL, &falling, 1, &hit));
    vde_axis_bsp_free(bsp);
    vde_axis_bsp_free(NULL);
}

int main(void) {
    vde_shape *cube = new_cube();
    vde_solid_bsp *bsp = NULL;
    CHECK(vde_solid_bsp_new(cube, NULL, &bsp) == VDE_OK);
    vde_shape_release(cube);
    points_and_segments(bsp);
    shapes(bsp);
    vde_solid_bsp_free(bsp);
    solid_creation();
    rays();
    return finish();
}
