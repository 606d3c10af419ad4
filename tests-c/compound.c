/* Compounds and round tools. */
#include "harness.h"

static int32_t count_manifolds(void *user, const vde_manifold *manifolds, size_t count) {
    for (size_t at = 0; at < count; at++) *(int *)user += near(fabs(manifolds[at].normal.z), 1);
    return 0;
}

static uint32_t child_of(const vde_shape *compound, uint32_t triangle) {
    uint32_t child = VDE_NO_INDEX;
    CHECK(vde_compound_locate(compound, triangle, &child, NULL) == VDE_OK);
    return child;
}

static void round_tools(void) {
    const vde_profile_point bull_nose[] = {{4, 0, 0}, {6, 2, 2}, {6, 30, 0}},
                            stepped[] = {{1, 0, 0}, {1, 1, 0}, {2, 2, 0}};
    vde_shape *cutter = NULL, *frustum = NULL, *refused = NULL;
    CHECK(vde_shape_new_revolved(bull_nose, 3, &cutter) == VDE_OK &&
          vde_shape_new_frustum(1, 3, 2, &frustum) == VDE_OK);
    vde_ray_hit hit;
    const vde_ray up = {{5, 0, -1}, {0, 0, 1}}, inwards = {{9, 0, 0}, {-1, 0, 0}};
    CHECK(vde_shape_raycast(cutter, NULL, &up, INFINITY, &hit) == VDE_HIT && near(hit.t, 3 - sqrt(3)));
    CHECK(is_at(hit.normal, 0.5, 0, -sqrt(0.75)));
    CHECK(vde_shape_raycast(frustum, NULL, &inwards, INFINITY, &hit) == VDE_HIT && near(hit.t, 7));
    CHECK(vde_shape_raycast_after(frustum, NULL, &inwards, hit.t, INFINITY, &hit) == VDE_HIT && near(hit.t, 11));
    CHECK_ERROR(VDE_ERR_INVALID, "points[2]: the profile is not convex", vde_shape_new_revolved(stepped, 3, &refused));
    CHECK_ERROR(VDE_ERR_LIMIT, "count", vde_shape_new_revolved(stepped, 1025, &refused));
    CHECK_ERROR(VDE_ERR_NULL, "points", vde_shape_new_revolved(NULL, 2, &refused));
    CHECK_ERROR(VDE_ERR_INVALID, "top_radius", vde_shape_new_frustum(1, -1, 1, &refused));
    CHECK(!refused);
    vde_shape_release(cutter);
    vde_shape_release(frustum);
}

/* A floor of a mesh and a box, flush at x = 1 and with its top at z = 1. */
static vde_shape *new_floor(void) {
    vde_shape *cube = new_cube(), *box = NULL, *floor = NULL;
    CHECK(vde_shape_new_box(&(vde_vec3){0.5, 0.5, 0.5}, &box) == VDE_OK);
    const vde_child children[] = {{cube, moved(0, 0, 0)}, {box, moved(1.5, 0.5, 0.5)}};
    CHECK(vde_shape_new_compound(children, 2, &floor) == VDE_OK);
    vde_shape_release(cube);
    vde_shape_release(box);
    return floor;
}

static void queries(const vde_shape *floor, const vde_shape *ball) {
    const vde_ray rays[] = {{{0.3, 0.6, 5}, {0, 0, -1}}, {{1.5, 0.5, 5}, {0, 0, -1}}};
    vde_ray_hit hits[2];
    uint32_t child, triangle;
    CHECK(vde_shape_raycast_batch(floor, NULL, rays, 2, INFINITY, hits) == VDE_OK && near(hits[1].t, 4));
    CHECK(vde_compound_locate(floor, hits[0].triangle, &child, &triangle) == VDE_OK && child == 0 && triangle >= 10);
    CHECK(vde_compound_locate(floor, hits[1].triangle, &child, &triangle) == VDE_OK && child == 1 &&
          triangle == VDE_NO_INDEX);
    CHECK(vde_shape_raycast_after_batch(floor, NULL, rays, 2, 4, INFINITY, hits) == VDE_OK);
    CHECK(near(hits[0].t, 5) && near(hits[1].t, 5));
    CHECK_ERROR(VDE_ERR_INVALID, "t_min", vde_shape_raycast_after_batch(floor, NULL, rays, 2, 4, 3, hits));
    CHECK_ERROR(VDE_ERR_INDEX, "triangle", vde_compound_locate(floor, 14, NULL, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "compound", vde_compound_locate(ball, 0, NULL, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "is a compound", vde_mesh_is_closed(floor));

    /* In the joint, the ball's depth is that below the top, and not that in either child. */
    const vde_pose joint = moved(1, 0.5, 0.7), resting = moved(1, 0.5, 1.1), above = moved(1.5, 0.5, 2);
    vde_clash found;
    CHECK(vde_shape_check(floor, NULL, ball, &joint, NULL, &found) == VDE_HIT && found.kind == VDE_CLASH);
    CHECK(fabs(found.depth - 0.4) < 0.005 && child_of(floor, found.triangle_a) < 2);
    vde_closest closest;
    CHECK(vde_shape_distance(ball, &above, floor, NULL, 1, &closest) == VDE_HIT && near(closest.distance, 0.9));
    CHECK(closest.triangle_a == VDE_NO_INDEX && child_of(floor, closest.triangle_b) == 1);
    int upright = 0;
    CHECK(vde_mesh_manifolds(floor, NULL, ball, &resting, 0.01, count_manifolds, &upright) == VDE_HIT && upright >= 2);
    vde_aabb box;
    CHECK(vde_shape_aabb(floor, &above, &box) == VDE_HIT && is_at(box.min, 1.5, 0.5, 2) && is_at(box.max, 3.5, 1.5, 3));
}

static void in_a_world(const vde_shape *floor, const vde_shape *ball) {
    vde_world *world = NULL;
    vde_body body;
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_add(world, floor, NULL, &body) == VDE_OK);
    const vde_cast_options dragging = {.struct_size = sizeof dragging, .flags = VDE_CAST_FROM_CONTACT};
    const vde_motion across = {moved(0.2, 0.5, 1.1), moved(1.8, 0.5, 1.1)},
                     down = {moved(1.5, 0.5, 2.1), moved(1.5, 0.5, 0.1)};
    vde_impact impact;
    CHECK(vde_world_cast(world, ball, &across, &dragging, NULL, &body, &impact) == VDE_MISS);
    CHECK(vde_world_cast(world, ball, &down, &dragging, NULL, &body, &impact) == VDE_HIT);
    CHECK(fabs(impact.time - 0.5) < 1e-6 && child_of(floor, impact.triangle_a) == 1);
    vde_world_free(world);
}

static void bad_and_empty(const vde_shape *ball) {
    vde_child children[] = {{ball, moved(0, 0, 0)}, {NULL, moved(0, 0, 0)}};
    vde_shape *made = NULL;
    CHECK_ERROR(VDE_ERR_NULL, "children[1]: shape", vde_shape_new_compound(children, 2, &made));
    children[0].pose.m[0][0] = 2;
    CHECK_ERROR(VDE_ERR_INVALID, "children[0]: pose", vde_shape_new_compound(children, 1, &made));
    CHECK_ERROR(VDE_ERR_LIMIT, "children", vde_shape_new_compound(children, ((size_t)1 << 20) + 1, &made));
    CHECK(!made && vde_shape_new_compound(NULL, 0, &made) == VDE_OK);
    CHECK(vde_shape_intersect(made, NULL, ball, NULL) == VDE_MISS && vde_shape_aabb(made, NULL, NULL) == VDE_MISS);
    CHECK(vde_shape_check(ball, NULL, made, NULL, NULL, NULL) == VDE_MISS);
    CHECK(vde_shape_contains_point(made, NULL, &(vde_vec3){0, 0, 0}) == VDE_MISS);
    vde_shape_release(made);
}

int main(void) {
    vde_shape *floor = new_floor(), *ball = NULL;
    CHECK(vde_shape_new_sphere(0.1, &ball) == VDE_OK);
    round_tools();
    queries(floor, ball);
    in_a_world(floor, ball);
    bad_and_empty(ball);
    vde_shape_release(floor);
    vde_shape_release(ball);
    return finish();
}
