/* Probes on a shape and on a world. */
#include "harness.h"

int main(void) {
    const vde_probe probes[5] = {{{0.5, 0.25, 0.5}, {0, 0, -2}, 0.5, 1},
                                 {{0.5, 0.25, 0}, {0, 0, -2}, 0.3, 1},
                                 {{0.5, 0.25, -0.25}, {0, 0, -2}, 0.5, 1},
                                 {{0.5, 0.25, 2}, {0, 0, -2}, 0.5, 1},
                                 {{2.5, 0.25, 0}, {0, 0, -2}, 0.5, INFINITY}};
    const vde_pose carrier = moved(0, 0, 1), beside = moved(2.5, 0.25, -3);
    vde_probe bad[2] = {probes[0], probes[0]};
    vde_shape *cube = new_cube(), *ball = NULL;
    vde_world *world = NULL;
    vde_axis_bsp *bsp = NULL;
    vde_probe_hit hits[5], again[5];

    CHECK(vde_shape_probe(cube, NULL, probes, 5, &carrier, hits) == VDE_OK);
    CHECK(near(hits[0].distance, 0.5) && hits[1].distance == 0 && near(hits[2].distance, -0.25));
    CHECK(is_at(hits[2].point, 0.5, 0.25, 1) && is_at(hits[2].normal, 0, 0, 1) && hits[2].triangle == 10);
    CHECK(hits[2].body == VDE_NO_INDEX && isinf(hits[3].distance) && isinf(hits[4].distance));
    CHECK(vde_axis_bsp_new(cube, NULL, &bsp) == VDE_OK &&
          vde_axis_bsp_probe(bsp, NULL, probes, 5, &carrier, again) == VDE_OK);
    CHECK(!memcmp(hits, again, sizeof hits));
    CHECK_ERROR(VDE_ERR_NULL, "bsp", vde_axis_bsp_probe(NULL, NULL, probes, 5, NULL, again));
    vde_axis_bsp_free(bsp);

    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_shape_new_sphere(1, &ball) == VDE_OK);
    CHECK(vde_world_add(world, cube, NULL, NULL) == VDE_OK && vde_world_add(world, ball, &beside, NULL) == VDE_OK);
    CHECK(vde_world_probe(world, probes, 5, &carrier, NULL, hits) == VDE_OK && hits[1].distance == 0 &&
          hits[1].body == 0);
    CHECK(near(hits[4].distance, 3) && hits[4].body == 1 && hits[4].triangle == VDE_NO_INDEX);
    CHECK(vde_world_probe(world, NULL, 0, NULL, NULL, NULL) == VDE_OK);

    bad[1].lift = -1;
    CHECK_ERROR(VDE_ERR_INVALID, "probes[1]: lift", vde_shape_probe(cube, NULL, bad, 2, NULL, hits));
    bad[1].lift = bad[1].dir.z = 0;
    CHECK_ERROR(VDE_ERR_INVALID, "probes[1]: dir: is zero", vde_world_probe(world, bad, 2, NULL, NULL, hits));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_probe(cube, NULL, probes, 1, NULL, NULL));
    CHECK(near(hits[0].distance, 0.5));
    vde_world_free(world);
    vde_shape_release(ball);
    vde_shape_release(cube);
    return finish();
}
