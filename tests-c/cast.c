/* Casts of two shapes, and of one through a world. */
#include "harness.h"

static vde_motion sliding(vde_pose start, vde_pose end) {
    const vde_motion motion = {start, end};
    return motion;
}

static int32_t ball_support(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    const double length = sqrt(dir->x * dir->x + dir->y * dir->y + dir->z * dir->z);
    const vde_vec3 point = {dir->x / length, dir->y / length, dir->z / length};
    *out = point;
    return *(int *)user;
}

static void pairs(const vde_shape *cube) {
    const vde_pose quarter_turn = {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}};
    const vde_motion rest = sliding(moved(0, 0, 0), moved(0, 0, 0)), swing = sliding(moved(0, 0, 0), quarter_turn);
    const vde_motion through = sliding(moved(11, 0.25, 0.5), moved(-9, 0.25, 0.5));
    const vde_motion wall = sliding(moved(0, 1.25, 0), moved(0, 1.25, 0));
    int fails = 0;
    const vde_support support = {ball_support, &fails};
    vde_shape *ball = NULL;
    vde_impact impact;
    vde_pose pose;

    CHECK(vde_shape_cast(cube, &rest, cube, &through, 0, &impact) == VDE_HIT && near(impact.time, 0.5));
    CHECK(is_at(impact.normal, 1, 0, 0) && near(impact.point_a.x, 1) && impact.triangle_a < 12);
    CHECK(vde_shape_cast(cube, &through, cube, &through, 0, &impact) == VDE_HIT && impact.time == 0);
    CHECK(vde_shape_cast(cube, &wall, cube, &rest, 0.24, NULL) == VDE_MISS);
    /* The far corner rises as sqrt(2) sin(45 degrees + the turn). */
    CHECK(vde_shape_cast(cube, &swing, cube, &wall, 0, &impact) == VDE_HIT);
    CHECK(near(impact.time, asin(1.25 / sqrt(2)) / acos(0) - 0.5) && is_at(impact.normal, 0, 1, 0));
    CHECK(vde_motion_pose(&swing, 0.5, &pose) == VDE_OK && near(pose.m[1][0], sqrt(0.5)));

    CHECK(vde_shape_new_support(&support, NULL, &ball) == VDE_OK);
    CHECK(vde_shape_cast(ball, &through, cube, &rest, 1, &impact) == VDE_HIT && impact.triangle_a == VDE_NO_INDEX);
    CHECK(0.3995 <= impact.time && impact.time <= 0.4);
    fails = 1;
    CHECK_ERROR(VDE_ERR_CALLBACK, "support", vde_shape_cast(ball, &through, cube, &rest, 1, &impact));
    vde_shape_release(ball);
}

static void bad_input(const vde_shape *cube) {
    const vde_pose mirror = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const vde_motion rest = sliding(mirror, mirror), flip = sliding(moved(0, 0, 0), mirror);
    const vde_motion lost = sliding(moved(0, 0, 0), moved(NAN, 0, 0));
    vde_cast_options options = {.struct_size = sizeof options, .tolerance = -1};
    vde_pose pose;
    CHECK_ERROR(VDE_ERR_INVALID, "motion_b: one of start and end is a mirror",
                vde_shape_cast(cube, &rest, cube, &flip, 0, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "margin: -1 is negative", vde_shape_cast(cube, &rest, cube, &rest, -1, NULL));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "margin", vde_shape_cast(cube, &rest, cube, &rest, INFINITY, NULL));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "motion_a: end", vde_shape_cast(cube, &lost, cube, &rest, 0, NULL));
    CHECK_ERROR(VDE_ERR_NULL, "motion_a", vde_shape_cast(cube, NULL, cube, &rest, 0, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "tolerance", vde_shape_cast_with_options(cube, &rest, cube, &rest, &options, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "time", vde_motion_pose(&rest, 1.5, &pose));
}

/* Body 1 lies on body 0, and body 2 stands in its way. */
static void in_a_world(const vde_shape *cube) {
    const vde_pose poses[3] = {moved(0, 0, 0), moved(0, 0, 1), moved(3, 0, 1)};
    const vde_motion along = sliding(poses[1], moved(4, 0, 1)), down = sliding(poses[1], poses[0]);
    const vde_motion up = sliding(poses[1], moved(0, 0, 5)), rest = sliding(poses[0], poses[0]);
    const vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT};
    const vde_body itself = 1;
    const vde_query_options query = {.struct_size = sizeof query, .ignored = &itself, .ignored_count = 1};
    vde_world *world = NULL;
    vde_impact impact;
    vde_body body;

    CHECK(vde_world_new(NULL, &world) == VDE_OK);
    for (int i = 0; i < 3; i++) vde_world_add(world, cube, &poses[i], NULL);
    CHECK(vde_world_cast(world, cube, &along, NULL, &query, &body, &impact) == VDE_HIT && body == 0 &&
          impact.time == 0);
    CHECK(vde_world_cast(world, cube, &along, &options, &query, &body, &impact) == VDE_HIT && body == 2);
    CHECK(near(impact.time, 0.5) && is_at(impact.normal, -1, 0, 0));
    CHECK(vde_world_cast(world, cube, &up, &options, &query, NULL, NULL) == VDE_MISS);
    CHECK(vde_shape_cast_with_options(cube, &rest, cube, &down, &options, &impact) == VDE_HIT && near(impact.time, 0));
    const vde_query_options unsized = {0};
    CHECK_ERROR(VDE_ERR_INVALID, "query: struct_size",
                vde_world_cast(world, cube, &up, &options, &unsized, NULL, NULL));
    CHECK_ERROR(VDE_ERR_NULL, "motion", vde_world_cast(world, cube, NULL, NULL, NULL, NULL, NULL));
    vde_world_free(world);
}

typedef struct {
    /* The report that cancels, counted from 1, or 0 for none. */
    int cancel_at, reports;
    size_t done;
} Watcher;

static int32_t watch(void *user, size_t done, size_t total) {
    Watcher *watcher = user;
    CHECK(total == 1 && watcher->done <= done && done <= total);
    watcher->done = done;
    return ++watcher->reports == watcher->cancel_at;
}

/* All that a cast or a slide writes or passes to its visitor. */
typedef struct {
    vde_impact impact;
    vde_pose pose;
    vde_body body;
} Outputs;

static int32_t keep_impact(void *user, const vde_body_impact *impacts, size_t count) {
    return ((Outputs *)user)->impact = impacts[count - 1].impact, 0;
}

enum { TILES = 100 };
enum { SLIDE, WORLD_CAST, SHAPE_CAST, LONG_CALLS };

/* A cube slides over a row of tiles into a wall, or a wheel spins just above the cube until it lands. */
static vde_status long_call(int call, const vde_world *world, const vde_shape *cube, Watcher *watcher, Outputs *out) {
    const vde_motion along = sliding(moved(0, 0, 1), moved(2 * TILES, 0, 1));
    const vde_vec3 displacement = {2 * TILES, 0, 0};
    vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT, .user = watcher};
    options.progress = watcher ? watch : NULL;
    memset(out, 0x5a, sizeof *out);
    if (call == SLIDE)
        return vde_world_move_and_slide(world, cube, &along.start, &displacement, &options, NULL, keep_impact, out,
                                        &out->pose);
    if (call == WORLD_CAST) return vde_world_cast(world, cube, &along, &options, NULL, &out->body, &out->impact);

    /* The wheel sinks by twice its gap, and so lands halfway. */
    const vde_motion rest = sliding(moved(0, 0, 0), moved(0, 0, 0));
    const vde_pose turned = {{{0, -1, 0, 0.5}, {1, 0, 0, 2 - 1e-8}, {0, 0, 1, 0.5}}};
    const vde_motion spin = sliding(moved(0.5, 2 + 1e-8, 0.5), turned);
    vde_shape *wheel = NULL;
    CHECK(vde_shape_new_cylinder(1, 0.25, &wheel) == VDE_OK);
    options.flags = 0;
    const vde_status status = vde_shape_cast_with_options(cube, &rest, wheel, &spin, &options, &out->impact);
    vde_shape_release(wheel);
    return status;
}

static void cancelling(const vde_shape *cube) {
    vde_world *world = NULL;
    Outputs unwritten, usual, out;
    memset(&unwritten, 0x5a, sizeof unwritten);
    CHECK(vde_world_new(NULL, &world) == VDE_OK);
    for (int x = 0; x <= TILES; x++) {
        const vde_pose pose = moved(x, 0, x == TILES);
        vde_world_add(world, cube, &pose, NULL);
    }
    for (int call = 0; call < LONG_CALLS; call++) {
        Watcher whole = {0, 0, 0};
        CHECK(long_call(call, world, cube, NULL, &usual) == VDE_HIT);
        CHECK(long_call(call, world, cube, &whole, &out) == VDE_HIT && whole.reports > 2 && whole.done == 1);
        CHECK(out.impact.time == usual.impact.time && out.pose.m[0][3] == usual.pose.m[0][3] && out.body == usual.body);
        /* At the start, from inside, and at the end. */
        const int moments[3] = {1, 2, whole.reports};
        for (int at = 0; at < 3; at++) {
            Watcher watcher = {moments[at], 0, 0};
            CHECK_ERROR(VDE_ERR_CANCELLED, "progress", long_call(call, world, cube, &watcher, &out));
            CHECK(watcher.reports == moments[at] && watcher.done == (at == 2));
            CHECK(!memcmp(&out, &unwritten, sizeof out));
        }
    }
    vde_world_free(world);
}

int main(void) {
    vde_shape *cube = new_cube();
    pairs(cube);
    bad_input(cube);
    in_a_world(cube);
    cancelling(cube);
    vde_shape_release(cube);
    return finish();
}
