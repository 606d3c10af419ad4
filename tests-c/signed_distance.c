/* Signed distances, and the other queries that take a mesh as a solid. */
#include "harness.h"

static int32_t cancel(void *user, size_t done, size_t total) {
    *(size_t *)user = total;
    return done == total;
}

static void of_a_shape(const vde_shape *cube) {
    const vde_pose pose = moved(10, 0, 0);
    vde_vec3 points[] = {{10.4, 0.5, 0.9}, {14, 5, 0.5}, {10.4, 0.5, 1}, {10.5, 0.5, 0.5}};
    vde_signed_distance out[4], before[4];
    CHECK(vde_shape_signed_distance_batch(cube, &pose, points, 4, NULL, out) == VDE_OK);
    CHECK(near(out[0].distance, -0.1) && is_at(out[0].point, 10.4, 0.5, 1) && is_at(out[0].normal, 0, 0, 1));
    CHECK(out[0].triangle >= 10 && out[0].flags == 0);
    CHECK(near(out[1].distance, 5) && is_at(out[1].normal, 0.6, 0.8, 0));
    CHECK(out[2].distance <= 0 && near(out[2].distance, 0) && is_at(out[2].normal, 0, 0, 1));

    size_t total = 0;
    vde_signed_distance_options options = {.struct_size = sizeof options, .max_distance = 0.2};
    CHECK(vde_shape_signed_distance_batch(cube, &pose, points, 4, &options, out) == VDE_OK &&
          near(out[0].distance, -0.1));
    CHECK(out[1].distance == INFINITY && out[3].distance == -INFINITY && out[3].triangle == VDE_NO_INDEX);

    memcpy(before, out, sizeof out);
    options.progress = cancel, options.user = &total;
    CHECK(vde_shape_signed_distance_batch(cube, NULL, points, 4, &options, out) == VDE_ERR_CANCELLED && total == 4);
    options.max_distance = -1;
    CHECK_ERROR(VDE_ERR_INVALID, "max_distance", vde_shape_signed_distance_batch(cube, NULL, points, 4, &options, out));
    points[2].y = NAN;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "points[2]", vde_shape_signed_distance_batch(cube, NULL, points, 4, NULL, out));
    CHECK_ERROR(VDE_ERR_LIMIT, "count", vde_shape_signed_distance_batch(cube, NULL, points, (size_t)-1, NULL, out));
    CHECK(memcmp(before, out, sizeof out) == 0);
    CHECK(vde_shape_signed_distance_batch(cube, NULL, NULL, 0, NULL, NULL) == VDE_OK);

    vde_shape *open = NULL;
    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 11, NULL, &open) == VDE_OK);
    CHECK(vde_shape_signed_distance_batch(open, NULL, &(vde_vec3){0.5, 0.5, 0.1}, 1, NULL, out) == VDE_OK);
    CHECK(near(out[0].distance, -0.1) && out[0].flags == VDE_FLAG_OPEN_MESH);
    vde_shape_release(open);
}

static void buried(const vde_shape *cube, const vde_shape *ball) {
    const vde_pose inside = moved(0.5, 0.5, 0.5), beside = moved(2, 0.5, 0.5);
    vde_closest closest;
    CHECK(vde_shape_intersect(cube, NULL, ball, &inside) == VDE_MISS);
    CHECK(vde_shape_intersect_solids(cube, NULL, ball, &inside) == VDE_HIT);
    CHECK(vde_shape_intersect_solids(cube, NULL, ball, &beside) == VDE_MISS);
    CHECK(vde_shape_distance_solids(ball, &inside, cube, NULL, 0, &closest) == VDE_HIT && closest.distance == 0);
    CHECK(vde_shape_distance_solids(ball, &beside, cube, NULL, 1, &closest) == VDE_HIT && near(closest.distance, 0.9));

    vde_world *world = NULL;
    vde_body first, second, body, bodies[3];
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_add(world, ball, &beside, &first) == VDE_OK);
    CHECK(vde_world_add(world, cube, NULL, &second) == VDE_OK);
    CHECK(vde_world_intersect(world, ball, &inside, NULL, NULL, NULL) == VDE_MISS);
    CHECK(vde_world_intersect_solids(world, ball, &inside, NULL, NULL, NULL) == VDE_HIT);
    CHECK(vde_world_distance_solids(world, ball, &inside, INFINITY, NULL, &body, &closest) == VDE_HIT);
    CHECK(body == second && closest.distance == 0);

    const vde_vec3 points[] = {{1.7, 0.5, 0.5}, {0.8, 0.5, 0.5}, {9, 9, 9}};
    const vde_signed_distance_options options = {.struct_size = sizeof options, .max_distance = 1};
    vde_signed_distance out[3];
    CHECK(vde_world_signed_distance_batch(world, points, 3, NULL, &options, bodies, out) == VDE_OK);
    CHECK(bodies[0] == first && near(out[0].distance, 0.2) && out[0].triangle == VDE_NO_INDEX);
    CHECK(bodies[1] == second && near(out[1].distance, -0.2) && bodies[2] == VDE_NO_INDEX &&
          out[2].distance == INFINITY);
    const vde_query_options query = {.struct_size = sizeof query, .ignored = &first, .ignored_count = 1};
    CHECK(vde_world_signed_distance_batch(world, points, 1, &query, NULL, NULL, out) == VDE_OK &&
          near(out[0].distance, 0.7));
    vde_world_free(world);
}

int main(void) {
    vde_shape *cube = new_cube(), *ball = NULL;
    CHECK(vde_shape_new_sphere(0.1, &ball) == VDE_OK);
    of_a_shape(cube);
    buried(cube, ball);
    vde_shape_release(cube);
    vde_shape_release(ball);
    return finish();
}
