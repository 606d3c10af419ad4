/* Support callbacks and polyhedra. */
#include "harness.h"

/* A cube of side 2 around the point `user`. */
static int32_t cube(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    const vde_vec3 *at = user;
    *out = (vde_vec3){at->x + copysign(1, dir->x), at->y + copysign(1, dir->y), at->z + copysign(1, dir->z)};
    return 0;
}

static int32_t failing(void *user, const vde_vec3 *dir, vde_vec3 *out) { return cube(user, dir, out), 7; }
static int32_t silent(void *user, const vde_vec3 *dir, vde_vec3 *out) { return (void)user, (void)dir, (void)out, 0; }

static int32_t nested(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    const vde_support inner = {cube, user};
    return vde_gjk_intersect(&inner, &inner) == VDE_HIT ? cube(user, dir, out) : 1;
}

static void callbacks(void) {
    vde_vec3 places[4] = {{0, 0, 0}, {5, 6, 0}, {2, 0.5, 0}, {0, 1.75, 0}};
    const vde_support a = {cube, places}, apart = {cube, places + 1}, touching = {cube, places + 2};
    const vde_support sunk = {nested, places + 3}, fails = {failing, places}, mute = {silent, NULL},
                      none = {NULL, NULL};
    vde_gjk_result result;
    double distance = -1;

    CHECK(vde_gjk_intersect(&a, &apart) == VDE_MISS && vde_gjk_intersect(&a, &touching) == VDE_HIT);
    CHECK(vde_gjk_distance(&a, &sunk, &distance) == VDE_HIT && distance == 0);
    CHECK(vde_gjk_distance(&a, &apart, &distance) == VDE_MISS && near(distance, 5));
    CHECK(vde_gjk_full(&a, &apart, &result) == VDE_MISS && near(result.distance, 5) && result.depth == 0);
    CHECK(is_at(result.normal, 0.6, 0.8, 0) && near(result.point_a.x, 1) && near(result.point_b.y, 5));
    CHECK(vde_gjk_full(&a, &touching, &result) == VDE_HIT && near(result.depth, 0) && is_at(result.normal, 1, 0, 0));
    CHECK(vde_gjk_full(&a, &sunk, &result) == VDE_HIT && result.distance == 0 && near(result.depth, 0.25));
    CHECK(is_at(result.normal, 0, 1, 0) && near(result.point_a.y, 1) && near(result.point_b.y, 0.75));
    CHECK(vde_gjk_full(&a, &sunk, NULL) == VDE_HIT && vde_gjk_distance(&a, &apart, NULL) == VDE_MISS);

    CHECK_ERROR(VDE_ERR_NULL, "a: is NULL", vde_gjk_intersect(NULL, &a));
    CHECK_ERROR(VDE_ERR_NULL, "b: the support function", vde_gjk_intersect(&a, &none));
    CHECK_ERROR(VDE_ERR_CALLBACK, "b: the support function returned 7", vde_gjk_distance(&a, &fails, &distance));
    CHECK_ERROR(VDE_ERR_CALLBACK, "a: the support function wrote no", vde_gjk_full(&mute, &a, &result));
    CHECK(near(distance, 5) && near(result.depth, 0.25));
}

static void polyhedra(void) {
    const int32_t *faces = (const int32_t *)cube_indices, flat[3] = {0, 1, 2}, negative[3] = {0, -1, 2};
    vde_vec3 sheet[3] = {{2, 0, 1}, {0, 2, 1}, {3, 3, 9}};
    CHECK(vde_sat_intersect(cube_vertices, 8, faces, 12, sheet, 3, flat, 1) == VDE_HIT);
    sheet[0].x = nextafter(2, 3);
    CHECK(vde_sat_intersect(cube_vertices, 8, faces, 12, sheet, 3, flat, 1) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INDEX, "faces_b[1]", vde_sat_intersect(cube_vertices, 8, faces, 12, sheet, 3, negative, 1));
    CHECK_ERROR(VDE_ERR_INDEX, "faces_a", vde_sat_intersect(cube_vertices, 7, faces, 12, sheet, 3, flat, 1));
    CHECK_ERROR(VDE_ERR_INVALID, "verts_a", vde_sat_intersect(NULL, 0, NULL, 0, sheet, 3, flat, 1));
    CHECK_ERROR(VDE_ERR_NULL, "faces_b", vde_sat_intersect(sheet, 3, flat, 1, sheet, 3, NULL, 1));
}

int main(void) {
    callbacks();
    polyhedra();
    return finish();
}
