/* Bodies and their pairs. */
#include "harness.h"

/* Whether the colliding pairs, written as "0-1 2-3 ", are these. */
static int collisions_are(vde_world *world, const char *expected) {
    const vde_body_pair *pairs;
    size_t count;
    char text[100] = "";
    if (vde_world_collisions(world, &pairs, &count) != VDE_OK) return 0;
    for (size_t i = 0; i < count && i < 10; i++) sprintf(text + strlen(text), "%u-%u ", pairs[i].a, pairs[i].b);
    return !strcmp(text, expected);
}

static void creation(void) {
    const struct {
        vde_world_options known;
        uint64_t unknown;
    } newer = {{.struct_size = sizeof newer}, 1};
    vde_world_options options = {.struct_size = sizeof options, .broad_phase = 3};
    vde_world *world = NULL;
    CHECK_ERROR(VDE_ERR_INVALID, "options", vde_world_new(&newer.known, &world));
    CHECK_ERROR(VDE_ERR_INVALID, "broad_phase is 3", vde_world_new(&options, &world));
    options.broad_phase = VDE_BROAD_PHASE_TREE, options.thread_count = 5000;
    CHECK_ERROR(VDE_ERR_LIMIT, "thread_count", vde_world_new(&options, &world));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_world_new(NULL, NULL));
    CHECK_ERROR(VDE_ERR_NULL, "world", vde_world_remove(NULL, 0));
    CHECK(world == NULL);
    vde_world_free(NULL);
}

static void bodies(void) {
    /* Turned 45 degrees, so that its box meets body 0 but it does not. */
    const double s = sqrt(0.5);
    const vde_pose turned = {{{s, -s, 0, -0.6}, {s, s, 0, 0.9}, {0, 0, 1, 0}}};
    const vde_pose beside = moved(1, 0, 0), moves[2] = {moved(9, 0, 0), moved(9, 1, 0)};
    const vde_pose bad_moves[2] = {moved(0, 0, 0), moved(INFINITY, 0, 0)};
    const vde_body both[2] = {1, 2}, unknown[2] = {1, 7};
    const vde_body_pair *pairs;
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    vde_body body = 99;
    size_t count;

    CHECK(vde_world_new(NULL, &world) == VDE_OK && collisions_are(world, ""));
    CHECK(vde_world_add(world, cube, NULL, &body) == VDE_OK && body == 0);
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_world_add(world, NULL, NULL, &body));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "pose", vde_world_add(world, cube, &bad_moves[1], &body));
    CHECK(vde_world_add(world, cube, &beside, NULL) == VDE_OK);
    CHECK(vde_world_add(world, cube, &turned, &body) == VDE_OK && body == 2);
    CHECK(vde_world_candidates(world, &pairs, &count) == VDE_OK && collisions_are(world, "0-1 "));
    CHECK(count == 2 && pairs[1].a == 0 && pairs[1].b == 2);
    CHECK_ERROR(VDE_ERR_NULL, "pairs", vde_world_candidates(world, NULL, &count));
    CHECK_ERROR(VDE_ERR_NULL, "count", vde_world_collisions(world, &pairs, NULL));

    CHECK(vde_world_set_poses(world, both, moves, 2) == VDE_OK && collisions_are(world, "1-2 "));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "poses[1]", vde_world_set_poses(world, both, bad_moves, 2));
    CHECK_ERROR(VDE_ERR_INDEX, "bodies[1]: there is no body 7", vde_world_set_poses(world, unknown, moves, 2));
    CHECK(vde_world_set_poses(world, NULL, NULL, 0) == VDE_OK && collisions_are(world, "1-2 "));

    CHECK(vde_world_remove(world, 2) == VDE_OK);
    CHECK_ERROR(VDE_ERR_INDEX, "has been removed", vde_world_remove(world, 2));
    CHECK(vde_world_add(world, cube, &beside, &body) == VDE_OK && body == 3);
    vde_shape_release(cube);
    CHECK(collisions_are(world, "0-3 "));
    vde_world_free(world);
}

/* Four cubes in a row, each touching the next. */
static vde_world *new_row(uint32_t broad_phase) {
    const vde_world_options options = {.struct_size = sizeof options, .broad_phase = broad_phase};
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    CHECK(vde_world_new(&options, &world) == VDE_OK);
    for (int x = 0; x < 4; x++) {
        const vde_pose pose = moved(x, 0, 0);
        CHECK(vde_world_add(world, cube, &pose, NULL) == VDE_OK);
    }
    vde_shape_release(cube);
    return world;
}

static void filters(uint32_t broad_phase) {
    vde_world *world = new_row(broad_phase);
    vde_body_options fixed = {.struct_size = sizeof fixed, .flags = VDE_BODY_STATIC, .groups = 2, .user_value = 77};
    const vde_body_options shy = {.struct_size = sizeof shy, .ignored_groups = 2, .bounds = VDE_BOUNDS_ANY_ROTATION};
    vde_pair_filter filter = {.struct_size = sizeof filter, .flags = VDE_PAIRS_SKIP_STATIC};
    vde_body_info info;

    CHECK(vde_world_set_body_options(world, 0, &fixed) == VDE_OK);
    CHECK(vde_world_set_body_options(world, 1, &fixed) == VDE_OK && collisions_are(world, "0-1 1-2 2-3 "));
    CHECK(vde_world_set_pair_filter(world, &filter) == VDE_OK && collisions_are(world, "1-2 2-3 "));
    filter.flags = 0, filter.groups_a = 1, filter.groups_b = 2;
    CHECK(vde_world_set_pair_filter(world, &filter) == VDE_OK && collisions_are(world, "1-2 "));
    CHECK(vde_world_set_pair_filter(world, NULL) == VDE_OK && collisions_are(world, "0-1 1-2 2-3 "));
    CHECK(vde_world_set_body_options(world, 2, &shy) == VDE_OK && collisions_are(world, "0-1 2-3 "));
    CHECK(vde_world_set_pair_ignored(world, 3, 2, 1) == VDE_OK && collisions_are(world, "0-1 "));
    CHECK(vde_world_set_enabled(world, 1, 0) == VDE_OK && collisions_are(world, ""));
    CHECK(vde_world_get_body(world, 1, &info) == VDE_OK && info.flags == (VDE_BODY_STATIC | VDE_BODY_DISABLED));
    CHECK(info.user_value == 77 && info.groups == 2 && info.pose.m[0][3] == 1 && info.aabb.min.x > info.aabb.max.x);
    CHECK(vde_world_set_enabled(world, 1, 1) == VDE_OK && vde_world_set_pair_ignored(world, 2, 3, 0) == VDE_OK);
    CHECK(vde_world_get_body(world, 2, &info) == VDE_OK && info.bounds == VDE_BOUNDS_ANY_ROTATION);
    CHECK(fabs(info.aabb.min.y + sqrt(3)) < 1e-3 && vde_mesh_is_closed(info.shape) == VDE_HIT);

    fixed.flags = 64, filter.flags = 2;
    CHECK_ERROR(VDE_ERR_INVALID, "flags is 0x40", vde_world_set_body_options(world, 0, &fixed));
    fixed.flags = 0, fixed.bounds = 9;
    CHECK_ERROR(VDE_ERR_INVALID, "bounds is 9", vde_world_set_body_options(world, 0, &fixed));
    CHECK_ERROR(VDE_ERR_INVALID, "filter: flags", vde_world_set_pair_filter(world, &filter));
    CHECK_ERROR(VDE_ERR_INVALID, "both body 1", vde_world_set_pair_ignored(world, 1, 1, 1));
    CHECK_ERROR(VDE_ERR_INDEX, "b: there is no body 4", vde_world_set_pair_ignored(world, 1, 4, 1));
    CHECK_ERROR(VDE_ERR_INDEX, "body", vde_world_set_enabled(world, 4, 1));
    CHECK_ERROR(VDE_ERR_INDEX, "body", vde_world_get_body(world, 4, &info));
    CHECK(collisions_are(world, "0-1 2-3 "));
    vde_world_free(world);
}

static void changes(uint32_t broad_phase) {
    vde_world *world = new_row(broad_phase);
    const vde_pose into_first = moved(0.5, 0, 0);
    const vde_body second = 1;
    const vde_clash *items;
    vde_pair_changes since;
    vde_shape *ball = NULL;
    size_t count;

    CHECK(vde_world_changes(world, VDE_LIST_COLLISIONS, &since) == VDE_OK && !since.began_count && !since.ended_count);
    CHECK(collisions_are(world, "0-1 1-2 2-3 ") && vde_world_check(world, NULL, &items, &count) == VDE_OK);
    CHECK(vde_world_changes(world, VDE_LIST_COLLISIONS, &since) == VDE_OK && since.began_count == 3);
    CHECK(vde_world_set_poses(world, &second, &into_first, 1) == VDE_OK && collisions_are(world, "0-1 2-3 "));
    CHECK(vde_world_changes(world, VDE_LIST_COLLISIONS, &since) == VDE_OK && since.began_count == 0);
    CHECK(since.ended_count == 1 && since.ended[0].a == 1 && since.ended[0].b == 2);
    CHECK(vde_world_check(world, NULL, &items, &count) == VDE_OK && count == 2 && items[0].kind == VDE_CLASH);
    CHECK(vde_world_changes(world, VDE_LIST_CHECK, &since) == VDE_OK && since.ended_count == 2);
    CHECK(since.began_count == 1 && since.began[0].a == 0 && since.began[0].b == 1);
    CHECK_ERROR(VDE_ERR_INVALID, "list: is 0", vde_world_changes(world, 0, &since));

    CHECK(vde_shape_new_sphere(1.6, &ball) == VDE_OK && vde_world_set_shape(world, 1, ball) == VDE_OK);
    vde_shape_release(ball);
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_world_set_shape(world, 1, NULL));
    CHECK(collisions_are(world, "0-1 1-2 2-3 "));
    vde_world_free(world);
}

static void a_hundred_thousand_in_one_place(uint32_t broad_phase) {
    const vde_world_options options = {.struct_size = sizeof options, .broad_phase = broad_phase};
    const vde_body_pair *pairs = NULL;
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    size_t count = 7;
    CHECK(vde_world_new(&options, &world) == VDE_OK);
    for (int i = 0; i < 100000; i++) vde_world_add(world, cube, NULL, NULL);
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 16777216 pairs", vde_world_candidates(world, &pairs, &count));
    CHECK(pairs == NULL && count == 7);
    for (vde_body body = 2; body < 100000; body++) vde_world_remove(world, body);
    CHECK(collisions_are(world, "0-1 "));
    vde_shape_release(cube);
    vde_world_free(world);
}

static void rays(void) {
    vde_world *world = new_row(VDE_BROAD_PHASE_SWEEP);
    const vde_ray all[2] = {{{-1, 0.25, 0.5}, {1, 0, 0}}, {{-1, 5, 0}, {1, 0, 0}}},
                  bad[2] = {all[0], {{0, 0, 0}, {0, 0, 0}}};
    const vde_body first_two[2] = {1, 0}, unknown = 8;
    vde_query_options options = {.struct_size = sizeof options, .ignored = first_two, .ignored_count = 2};
    vde_ray_hit hit, hits[2];
    uint8_t any[2] = {9, 9};

    CHECK(vde_world_raycast(world, all, 0, INFINITY, NULL, &hit) == VDE_HIT && hit.body == 0 && hit.t == 1);
    CHECK(vde_world_raycast(world, all, 1, INFINITY, NULL, &hit) == VDE_HIT && hit.body == 0 && hit.t == 2);
    CHECK(vde_world_raycast(world, all, 0, 3, &options, &hit) == VDE_HIT && hit.body == 2 && hit.triangle < 2);
    CHECK(is_at(hit.point, 2, 0.25, 0.5) && is_at(hit.normal, -1, 0, 0));
    CHECK(vde_world_raycast_any(world, all, 0, 2.5, &options) == VDE_MISS);
    CHECK(vde_world_raycast_any(world, all, 0, 2.5, NULL) == VDE_HIT);
    CHECK_ERROR(VDE_ERR_INVALID, "rays[1]", vde_world_raycast_any_batch(world, bad, 2, 0, 9, NULL, any));
    CHECK(any[0] == 9 && vde_world_raycast_any_batch(world, all, 2, 0, 9, NULL, any) == VDE_OK && any[0] == 1 &&
          !any[1]);
    CHECK(vde_world_raycast_batch(world, all, 2, 4.5, 9, NULL, hits) == VDE_OK && hits[0].body == 3);
    CHECK(isinf(hits[1].t) && hits[1].body == VDE_NO_INDEX);
    CHECK_ERROR(VDE_ERR_INVALID, "t_min", vde_world_raycast(world, all, -1, 9, NULL, &hit));
    CHECK_ERROR(VDE_ERR_INVALID, "above t_max", vde_world_raycast(world, all, 2, 1, NULL, &hit));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "t_min", vde_world_raycast_any(world, all, NAN, 9, NULL));
    options.ignored = &unknown, options.ignored_count = 1;
    CHECK_ERROR(VDE_ERR_INDEX, "ignored[0]", vde_world_raycast(world, all, 0, 9, &options, &hit));
    options.ignored_count = 0, options.groups = 2;
    CHECK(vde_world_raycast(world, all, 0, 9, &options, &hit) == VDE_MISS);
    vde_world_free(world);
}

typedef struct {
    vde_world *world;
    unsigned bodies;
} Found;

static int32_t note(void *user, const vde_body *bodies, size_t count) {
    Found *found = user;
    vde_body_info info;
    for (size_t i = 0; i < count; i++) found->bodies |= 1u << bodies[i];
    CHECK_ERROR(VDE_ERR_BUSY, "world", vde_world_get_body(found->world, 0, &info));
    CHECK_ERROR(VDE_ERR_BUSY, "world", vde_world_remove(found->world, 0));
    return 0;
}

static void volumes(void) {
    Found found = {new_row(VDE_BROAD_PHASE_AUTO), 0};
    const vde_aabb slice = {{2, -1, -1}, {2, 9, 9}}, inside = {{0.2, 0.2, 0.2}, {0.8, 0.8, 0.8}},
                   bad = {{1, 0, 0}, {0, 0, 0}};
    const vde_pose above = moved(2.5, 0.5, 3), resting = moved(0.5, 0.5, 1.4);
    const vde_vec3 point = {9, 0.5, 0.5};
    vde_shape *ball = NULL;
    vde_closest closest;
    vde_body body = 99;

    CHECK(vde_world_intersect_aabb(found.world, &slice, NULL, note, &found) == VDE_HIT && found.bodies == 6);
    CHECK(vde_world_intersect_aabb(found.world, &inside, NULL, NULL, NULL) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "box: is inverted", vde_world_intersect_aabb(found.world, &bad, NULL, NULL, NULL));
    CHECK(vde_shape_new_sphere(0.5, &ball) == VDE_OK);
    CHECK(vde_world_intersect(found.world, ball, &resting, NULL, note, &found) == VDE_HIT && found.bodies == 7);
    CHECK(vde_world_distance(found.world, ball, &above, 1, NULL, &body, &closest) == VDE_MISS && body == 99);
    CHECK(vde_world_distance(found.world, ball, &above, 2, NULL, &body, &closest) == VDE_HIT && body == 2);
    CHECK(near(closest.distance, 1.5) && is_at(closest.point_a, 2.5, 0.5, 1));
    CHECK(vde_world_closest_point(found.world, &point, INFINITY, NULL, &body, NULL) == VDE_HIT && body == 3);
    CHECK_ERROR(VDE_ERR_INVALID, "max_distance", vde_world_closest_point(found.world, &point, -1, NULL, &body, NULL));
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_world_distance(found.world, NULL, NULL, 1, NULL, NULL, NULL));
    vde_shape_release(ball);
    vde_world_free(found.world);
}

static void adding_with_options(void) {
    vde_body_options options = {.struct_size = sizeof options, .groups = 2, .ignored_groups = 1, .user_value = 42};
    const vde_pose pose = moved(0.5, 0, 0);
    const vde_body_pair *list;
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    vde_body body = 99;
    vde_body_info info;
    size_t count;
    CHECK(vde_world_new(NULL, &world) == VDE_OK);
    options.bounds = 77;
    CHECK_ERROR(VDE_ERR_INVALID, "options: bounds", vde_world_add_with_options(world, cube, &pose, &options, &body));
    options.bounds = VDE_BOUNDS_TIGHT;
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_world_add_with_options(world, NULL, &pose, &options, &body));
    CHECK_ERROR(VDE_ERR_NULL, "world", vde_world_add_with_options(NULL, cube, &pose, &options, &body));
    CHECK(body == 99 && vde_world_get_body(world, 0, &info) == VDE_ERR_INDEX);

    CHECK(vde_world_add_with_options(world, cube, &pose, &options, &body) == VDE_OK && body == 0);
    CHECK(vde_world_get_body(world, 0, &info) == VDE_OK && info.groups == 2 && info.ignored_groups == 1);
    CHECK(info.user_value == 42 && info.bounds == VDE_BOUNDS_TIGHT && is_at(info.aabb.min, 0.5, 0, 0));
    CHECK(vde_world_add_with_options(world, cube, NULL, NULL, NULL) == VDE_OK);
    CHECK(vde_world_collisions(world, &list, &count) == VDE_OK && count == 0);
    CHECK(vde_world_add_with_options(world, cube, NULL, &options, &body) == VDE_OK && body == 2);
    CHECK(vde_world_collisions(world, &list, &count) == VDE_OK && count == 1 && list[0].a == 0 && list[0].b == 2);
    vde_world_free(world);
    vde_shape_release(cube);
}

int main(void) {
    adding_with_options();
    creation();
    bodies();
    for (uint32_t broad_phase = VDE_BROAD_PHASE_AUTO; broad_phase <= VDE_BROAD_PHASE_TREE; broad_phase++) {
        filters(broad_phase);
        changes(broad_phase);
        a_hundred_thousand_in_one_place(broad_phase);
    }
    rays();
    volumes();
    return finish();
}
