/* Sliding, pushing free and bouncing. */
#include "harness.h"

static vde_vec3 origin_of(vde_pose pose) {
    const vde_vec3 origin = {pose.m[0][3], pose.m[1][3], pose.m[2][3]};
    return origin;
}

static int32_t sum_normals(void *user, const vde_body_impact *impacts, size_t count) {
    vde_vec3 *sum = user;
    for (size_t i = 0; i < count; i++) {
        CHECK(impacts[i].body == 0);
        sum->x += impacts[i].impact.normal.x, sum->y += impacts[i].impact.normal.y,
            sum->z += impacts[i].impact.normal.z;
    }
    return 0;
}

/* A ball inside the unit cube. */
static void in_a_room(void) {
    const vde_pose middle = moved(0.5, 0.5, 0.5), sunk = moved(0.05, 0.5, 0.02);
    const vde_vec3 far = {9, 0.25, -20}, little = {0.1, 0, 0}, bad = {NAN, 0, 0};
    vde_cast_options options = {.struct_size = sizeof options};
    vde_shape *cube = new_cube(), *ball = NULL, *large = NULL;
    vde_vec3 normals = {0, 0, 0};
    vde_world *world = NULL;
    vde_pose end;

    CHECK(vde_shape_new_sphere(0.1, &ball) == VDE_OK && vde_shape_new_sphere(0.6, &large) == VDE_OK);
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_add(world, cube, NULL, NULL) == VDE_OK);
    CHECK(vde_world_move_and_slide(world, ball, &middle, &far, NULL, NULL, sum_normals, &normals, &end) == VDE_HIT);
    CHECK(is_at(origin_of(end), 0.9, 0.75, 0.1) && is_at(normals, -1, 0, 1));
    CHECK(vde_world_move_and_slide(world, ball, &middle, &little, NULL, NULL, NULL, NULL, &end) == VDE_MISS);
    CHECK(is_at(origin_of(end), 0.6, 0.5, 0.5));
    options.margin = -1;
    CHECK_ERROR(VDE_ERR_INVALID, "margin",
                vde_world_move_and_slide(world, ball, NULL, &far, &options, NULL, NULL, NULL, &end));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "displacement",
                vde_world_move_and_slide(world, ball, NULL, &bad, NULL, NULL, NULL, NULL, &end));
    CHECK(vde_world_move_and_slide(world, ball, &middle, &far, NULL, NULL, NULL, NULL, NULL) == VDE_HIT);

    CHECK(vde_world_push_out(world, ball, &middle, 0.1, NULL, &end) == VDE_MISS);
    CHECK(vde_world_push_out(world, ball, &sunk, 0.1, NULL, &end) == VDE_HIT && is_at(origin_of(end), 0.2, 0.5, 0.2));
    CHECK_ERROR(VDE_ERR_NO_CONVERGENCE, "room", vde_world_push_out(world, large, &middle, 0, NULL, &end));
    CHECK_ERROR(VDE_ERR_INVALID, "shape: is a mesh", vde_world_push_out(world, cube, &sunk, 0, NULL, &end));
    vde_world_free(world);
    vde_shape_release(large);
    vde_shape_release(ball);
    vde_shape_release(cube);
}

static void impulses(void) {
    const vde_vec3 point = {0, 0, 0}, normal = {2, 0, 0}, back = {-1, 0, 0};
    const vde_rigid_body light = {.mass = 1, .center = {-1, 0, 0}, .velocity = {.linear = {4, 0, 0}}};
    vde_rigid_body heavy = {.mass = 3, .inertia = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .center = {1, 0, 0}};
    vde_impulse found;

    CHECK(vde_contact_impulse(&light, &heavy, &point, &normal, 1, 0.5, &found) == VDE_HIT &&
          is_at(found.impulse, 6, 0, 0));
    CHECK(is_at(found.velocity_a.linear, -2, 0, 0) && is_at(found.velocity_b.linear, 2, 0, 0));
    CHECK(vde_contact_impulse(&light, &heavy, &point, &back, 1, 0, &found) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "restitution", vde_contact_impulse(&light, &heavy, &point, &normal, 1.1, 0, &found));
    CHECK_ERROR(VDE_ERR_INVALID, "friction", vde_contact_impulse(&light, &heavy, &point, &normal, 1, -1, &found));
    CHECK_ERROR(VDE_ERR_INVALID, "normal: is zero", vde_contact_impulse(&light, &heavy, &point, &point, 1, 0, &found));
    heavy.inertia[1][1] = -1;
    CHECK_ERROR(VDE_ERR_INVALID, "b: inertia", vde_contact_impulse(&light, &heavy, &point, &normal, 1, 0, &found));
}

int main(void) {
    in_a_room();
    impulses();
    return finish();
}
