/* Warm starts and manifolds. */
#include "harness.h"

static int support_calls;

/* A long, thin box. */
static int32_t beam(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    *out = (vde_vec3){copysign(9, dir->x), copysign(0.5, dir->y), copysign(0.5, dir->z)};
    return (void)user, support_calls++, 0;
}

static void warm_start(void) {
    const vde_support support = {beam, NULL};
    vde_shape *shape = NULL;
    vde_contact_cache cache = {{0}};
    int calls[2] = {0, 0};
    CHECK(vde_shape_new_support(&support, NULL, &shape) == VDE_OK);
    for (int frame = 0; frame < 50; frame++) {
        const double c = cos(0.5 + 0.001 * frame), s = sin(0.5 + 0.001 * frame);
        const vde_pose pose = {{{c, 0, -s, 12}, {0, 1, 0, 0.2}, {s, 0, c, 6.5}}};
        vde_gjk_result results[2];
        for (int warm = 0; warm < 2; warm++) {
            support_calls = 0;
            CHECK(vde_convex_contact_cached(shape, NULL, shape, &pose, warm ? &cache : NULL, &results[warm]) ==
                  VDE_MISS);
            calls[warm] += support_calls;
        }
        CHECK(near(results[0].distance, results[1].distance));
        if (frame == 40) memset(&cache, 0xFF, sizeof cache);
    }
    CHECK(calls[1] < calls[0]);
    vde_shape_release(shape);
}

typedef struct {
    int manifolds, points, upright;
} Tally;

static int32_t tally(void *user, const vde_manifold *manifolds, size_t count) {
    Tally *t = user;
    for (size_t i = 0; i < count; i++) {
        t->manifolds++, t->points += (int)manifolds[i].count;
        t->upright += is_at(manifolds[i].normal, 0, 0, 1) && manifolds[i].triangle >= 10 &&
                      near(manifolds[i].points[0].gap, -0.01);
    }
    return 0;
}

static void manifolds(void) {
    const vde_vec3 half = {0.25, 0.25, 0.25};
    const vde_pose stacked = moved(0.25, 0, 0.49), hovering = moved(0, 0, 0.6), on_diagonal = moved(0.5, 0.5, 1.24);
    vde_shape *box = NULL, *floor_ = new_cube();
    vde_manifold manifold;
    Tally found = {0, 0, 0};
    CHECK(vde_shape_new_box(&half, &box) == VDE_OK);

    CHECK(vde_convex_manifold(box, NULL, box, &stacked, 0, NULL, &manifold) == VDE_HIT && manifold.count == 4);
    CHECK(is_at(manifold.normal, 0, 0, 1) && manifold.triangle == VDE_NO_INDEX);
    for (int i = 0; i < 4; i++) {
        const vde_contact_point p = manifold.points[i];
        CHECK(near(p.gap, -0.01) && near(fabs(p.point_a.x - 0.125), 0.125) &&
              is_at(p.point_b, p.point_a.x, p.point_a.y, 0.24));
    }
    CHECK(vde_convex_manifold(box, NULL, box, &hovering, 0.05, NULL, &manifold) == VDE_MISS);
    CHECK(vde_convex_manifold(box, NULL, box, &hovering, 0.2, NULL, &manifold) == VDE_HIT && manifold.count == 4);
    CHECK_ERROR(VDE_ERR_INVALID, "max_distance", vde_convex_manifold(box, NULL, box, NULL, -1, NULL, &manifold));

    CHECK(vde_mesh_manifolds(floor_, NULL, box, &on_diagonal, 0, tally, &found) == VDE_HIT);
    CHECK(found.manifolds == 2 && found.upright == 2 && found.points == 6);
    CHECK_ERROR(VDE_ERR_INVALID, "a: is a convex shape", vde_mesh_manifolds(box, NULL, floor_, NULL, 0, tally, &found));
    CHECK(vde_mesh_manifolds(floor_, NULL, box, &on_diagonal, 0, NULL, NULL) == VDE_HIT);
    const vde_pose aloft = moved(0, 0, 9);
    CHECK(vde_mesh_manifolds(floor_, NULL, box, &aloft, 0, NULL, NULL) == VDE_MISS);
    vde_shape_release(box);
    vde_shape_release(floor_);
}

int main(void) {
    warm_start();
    manifolds();
    return finish();
}
