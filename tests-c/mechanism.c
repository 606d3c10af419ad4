/* Mechanisms: a cube on an arm swings about z, towards another cube. */
#include "harness.h"

static vde_meeting seen[4];
static size_t seen_count;

static int32_t keep(void *user, const vde_meeting *items, size_t count) {
    (void)user;
    for (size_t at = 0; at < count && seen_count < 4; at++) seen[seen_count++] = items[at];
    return 0;
}

static int32_t cancel(void *user, size_t done, size_t total) { return (void)user, (void)done, (void)total, 1; }

static void swinging(const vde_mechanism *arm) {
    const double quarter = acos(0), states[] = {0, quarter, 9 * quarter}, apart[] = {0, -2 * quarter};
    vde_path_options options = {.struct_size = sizeof options, .progress = cancel};
    uint8_t answers[3] = {7, 7, 7};
    vde_path_hit hit;
    vde_pose pose;

    CHECK(vde_mechanism_pose(arm, &quarter, 1, &pose) == VDE_OK && near(pose.m[1][3], 3) && near(pose.m[1][0], 1));
    CHECK_ERROR(VDE_ERR_CANCELLED, "progress", vde_mechanism_within(arm, states, 3, 0, &options, answers));
    CHECK(answers[0] == 7 && vde_mechanism_within(arm, states, 3, 0, NULL, answers) == VDE_HIT);
    CHECK(answers[0] == 0 && answers[1] == 1 && answers[2] == 1);

    /* The arm's leading face, at y = 1 in its frame, reaches the other cube's corner at (0.5, 3.5). */
    CHECK(vde_mechanism_cast(arm, states, 3, 0, NULL, &hit) == VDE_HIT && hit.a == 0 && hit.b == 1);
    CHECK(near(hit.time * quarter, atan2(3.5, 0.5) - asin(1 / hypot(3.5, 0.5))) && hit.distance < 1e-9);
    CHECK(vde_mechanism_meetings(arm, states, 3, 0, NULL, keep, NULL) == VDE_HIT && seen_count == 3);
    CHECK(seen[0].start == hit.time && seen[0].end > 1 && seen[2].end == 2 && seen[1].a == 0 && seen[1].b == 1);

    CHECK(vde_mechanism_cast(arm, apart, 2, 0.5, NULL, &hit) == VDE_MISS);
    CHECK(vde_mechanism_clearance(arm, apart, 2, 1e-6, NULL, &hit) == VDE_HIT);
    CHECK(hit.time == 0 && near(hit.distance, hypot(2.5, 2.5)) && is_at(hit.point_b, 3, 1, hit.point_a.z));
    CHECK(vde_mechanism_cast(arm, NULL, 0, 0, NULL, &hit) == VDE_MISS);

    CHECK_ERROR(VDE_ERR_NOT_FINITE, "states[1]", vde_mechanism_cast(arm, (double[]){0, NAN}, 2, 0, NULL, &hit));
    CHECK_ERROR(VDE_ERR_LIMIT, "states[1]", vde_mechanism_cast(arm, (double[]){0, 1e6}, 2, 0, NULL, &hit));
    CHECK_ERROR(VDE_ERR_INVALID, "accuracy", vde_mechanism_clearance(arm, states, 2, -1, NULL, &hit));
    CHECK_ERROR(VDE_ERR_NULL, "states", vde_mechanism_within(arm, NULL, 2, 0, NULL, answers));
}

/* The host gives the poses of the second cube, which slides on the first and is then pushed into it. */
static void sampled(const vde_world *world) {
    const vde_joint joint = {.kind = VDE_JOINT_FREE, .parent = VDE_NO_INDEX, .origin = moved(-0.5, 3.5, 0)};
    const vde_link link = {1, 0, moved(0, 0, 0)};
    const vde_pose poses[] = {moved(0, 0, 1), moved(0.5, 0, 1), moved(0.5, 0, 0.5)};
    const vde_path_options options = {.struct_size = sizeof options, .flags = VDE_PATH_FROM_CONTACT};
    vde_mechanism *mechanism = NULL;
    vde_path_hit hit;
    CHECK(vde_mechanism_new(world, &joint, 1, &link, 1, NULL, &mechanism) == VDE_OK);
    CHECK(vde_mechanism_cast(mechanism, (const double *)poses, 3, 0, NULL, &hit) == VDE_HIT && hit.time == 0);
    CHECK(vde_mechanism_cast(mechanism, (const double *)poses, 3, 0, &options, &hit) == VDE_HIT && near(hit.time, 1));
    vde_mechanism_free(mechanism);
}

int main(void) {
    vde_shape *cube = new_cube();
    const vde_pose post = moved(-0.5, 3.5, 0);
    vde_joint joint = {.kind = VDE_JOINT_REVOLUTE, .parent = 0, .origin = moved(0, 0, 0)};
    vde_link links[] = {{1, 0, moved(3, 0, 0)}, {1, 0, moved(0, 0, 0)}};
    vde_world *world = NULL;
    vde_mechanism *arm = NULL;
    vde_body body;
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_add(world, cube, &post, &body) == VDE_OK);
    CHECK(vde_world_add(world, cube, NULL, &body) == VDE_OK);

    CHECK_ERROR(VDE_ERR_INVALID, "joints[0]: axis", vde_mechanism_new(world, &joint, 1, links, 1, NULL, &arm));
    joint.axis.z = 5;
    CHECK_ERROR(VDE_ERR_INDEX, "joints[0]: parent", vde_mechanism_new(world, &joint, 1, links, 1, NULL, &arm));
    joint.parent = VDE_NO_INDEX;
    CHECK_ERROR(VDE_ERR_INVALID, "links[1]: body", vde_mechanism_new(world, &joint, 1, links, 2, NULL, &arm));
    links[1].body = 9;
    CHECK_ERROR(VDE_ERR_INDEX, "links[1]: body", vde_mechanism_new(world, &joint, 1, links, 2, NULL, &arm));
    CHECK_ERROR(VDE_ERR_LIMIT, "joint_count", vde_mechanism_new(world, &joint, 1u << 21, links, 1, NULL, &arm));
    CHECK(!arm && vde_mechanism_new(world, &joint, 1, links, 1, NULL, &arm) == VDE_OK);

    sampled(world);
    vde_world_free(world);
    vde_shape_release(cube);
    swinging(arm);
    vde_mechanism_free(arm);
    vde_mechanism_free(NULL);
    return finish();
}
