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
    const uint32_t newer[2] = {8, 1};
    vde_world *world = NULL;
    CHECK_ERROR(VDE_ERR_INVALID, "options", vde_world_new((const vde_world_options *)newer, &world));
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

int main(void) {
    creation();
    bodies();
    return finish();
}
