/* Native convex shapes, alone and against each other and meshes. */
#include "harness.h"

enum { KINDS = 8 };
static int support_calls, releases, is_failing;

/* A cube of side 2. */
static int32_t cube_support(void *user, const vde_vec3 *dir, vde_vec3 *out) {
    *out = (vde_vec3){copysign(1, dir->x), copysign(1, dir->y), copysign(1, dir->z)};
    return (void)user, support_calls++, is_failing;
}
static void release(void *user) { ++*(int *)user; }
static const vde_support callback = {cube_support, &releases};

/* Each reaches from z = -1 to z = 1 along its axis. */
static void make_all(vde_shape *shapes[KINDS]) {
    const vde_vec3 sizes = {0.5, 0.75, 1},
                   points[7] = {{0, 0, 1}, {1, 0, 0}, {0, 0, 0}, {-1, 1, 0}, {-1, -1, 0}, {0, 0, -1}, {1, 0, 0}};
    CHECK(vde_shape_new_sphere(1, &shapes[0]) == VDE_OK && vde_shape_new_box(&sizes, &shapes[1]) == VDE_OK);
    CHECK(vde_shape_new_capsule(0.25, 0.75, &shapes[2]) == VDE_OK &&
          vde_shape_new_cylinder(0.5, 1, &shapes[3]) == VDE_OK);
    CHECK(vde_shape_new_cone(0.5, 1, &shapes[4]) == VDE_OK && vde_shape_new_ellipsoid(&sizes, &shapes[5]) == VDE_OK);
    CHECK(vde_shape_new_hull(points, 7, &shapes[6]) == VDE_OK);
    CHECK(vde_shape_new_support(&callback, release, &shapes[7]) == VDE_OK);
}

static void bad_shapes(void) {
    const vde_vec3 negative = {1, -1, 1}, points[2] = {{0, 0, 0}, {0, NAN, 0}};
    vde_shape *shape = NULL;
    CHECK_ERROR(VDE_ERR_INVALID, "radius: -1 is negative", vde_shape_new_sphere(-1, &shape));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_new_sphere(1, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "half_extents", vde_shape_new_box(&negative, &shape));
    CHECK_ERROR(VDE_ERR_INVALID, "half_height", vde_shape_new_capsule(1, -1, &shape));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "radius", vde_shape_new_cylinder(NAN, 1, &shape));
    CHECK_ERROR(VDE_ERR_LIMIT, "half_height", vde_shape_new_cone(1, 1e31, &shape));
    CHECK_ERROR(VDE_ERR_NULL, "radii", vde_shape_new_ellipsoid(NULL, &shape));
    CHECK_ERROR(VDE_ERR_INVALID, "at least one point", vde_shape_new_hull(NULL, 0, &shape));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "points[1]", vde_shape_new_hull(points, 2, &shape));
    is_failing = 1;
    CHECK_ERROR(VDE_ERR_CALLBACK, "support", vde_shape_new_support(&callback, release, &shape));
    is_failing = 0;
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_new_support(&callback, release, NULL));
    CHECK(shape == NULL && releases == 0);
}

static void alone(const vde_shape *shape) {
    const vde_pose raised = moved(0, 0, 2);
    const vde_ray down = {{0, 0, 9}, {0, 0, -2}}, inside = {{0, 0, 2}, {0, 0, -1}};
    const vde_vec3 above = {0, 0, 5}, middle = {0, 0, 2}, up = {0, 0, 1e-200}, zero = {0, 0, 0};
    vde_ray_hit hit;
    vde_closest closest;
    vde_vec3 tip;
    vde_aabb box;
    vde_sphere sphere;
    vde_oriented_box oriented;
    CHECK(vde_shape_raycast(shape, &raised, &down, 9, &hit) == VDE_HIT && near(hit.t, 3) && hit.normal.z > 0);
    CHECK(hit.triangle == VDE_NO_INDEX && vde_shape_raycast(shape, &raised, &down, 2.9, NULL) == VDE_MISS);
    CHECK(vde_shape_raycast_batch(shape, &raised, &inside, 1, 9, &hit) == VDE_OK && near(hit.t, 1) && hit.normal.z < 0);
    CHECK(vde_shape_closest_point(shape, &raised, &above, 9, &closest) == VDE_HIT && near(closest.distance, 2));
    CHECK(vde_shape_closest_point(shape, &raised, &middle, 0, &closest) == VDE_HIT && is_at(closest.point_a, 0, 0, 2));
    CHECK(vde_shape_closest_point(shape, &raised, &above, 1.9, NULL) == VDE_MISS);
    CHECK(vde_shape_support(shape, &raised, &up, &tip) == VDE_HIT && tip.z == 3);
    CHECK(vde_shape_aabb(shape, &raised, &box) == VDE_HIT && box.min.z == 1 && box.max.z == 3);
    CHECK(vde_shape_bounding_sphere(shape, &raised, &sphere) == VDE_HIT && sphere.radius >= 1 && sphere.radius < 1.74);
    CHECK(vde_shape_oriented_box(shape, &raised, &oriented) == VDE_HIT);
    CHECK(oriented.half_extents.x * oriented.half_extents.y * oriented.half_extents.z < 1 + 1e-9);
    CHECK_ERROR(VDE_ERR_INVALID, "dir: is zero", vde_shape_support(shape, NULL, &zero, &tip));
    CHECK_ERROR(VDE_ERR_NULL, "point", vde_shape_closest_point(shape, NULL, NULL, 1, &closest));
}

static void together(const vde_shape *a, const vde_shape *b) {
    const vde_pose apart = moved(0, 0, 2.5), touching = moved(0, 0, 2), sunk = moved(0, 0, 1.99);
    vde_closest closest;
    vde_gjk_result result;
    CHECK(vde_shape_intersect(a, NULL, b, &touching) == VDE_HIT && vde_shape_intersect(a, NULL, b, &apart) == VDE_MISS);
    CHECK(vde_shape_distance(a, NULL, b, &apart, 1, &closest) == VDE_HIT && fabs(closest.distance - 0.5) < 1e-8);
    CHECK(vde_convex_contact(a, NULL, b, &apart, &result) == VDE_MISS && fabs(result.distance - 0.5) < 1e-8);
    CHECK(vde_convex_contact(a, NULL, b, &sunk, &result) == VDE_HIT && result.depth > 0 && result.depth < 0.0101);
}

static void on_a_mesh(const vde_shape *shape, const vde_shape *mesh) {
    const vde_pose above = moved(0.75, 0.25, 2.5), resting = moved(0.75, 0.25, 2);
    vde_closest closest;
    CHECK(vde_shape_intersect(shape, &resting, mesh, NULL) == VDE_HIT &&
          vde_shape_intersect(mesh, NULL, shape, &above) == VDE_MISS);
    CHECK(vde_shape_distance(shape, &above, mesh, NULL, INFINITY, &closest) == VDE_HIT &&
          fabs(closest.distance - 0.5) < 1e-8);
    CHECK(closest.triangle_a == VDE_NO_INDEX && closest.triangle_b < 12 && near(closest.point_b.z, 1));
    CHECK_ERROR(VDE_ERR_INVALID, "b: is a mesh", vde_convex_contact(shape, NULL, mesh, NULL, NULL));
    CHECK_ERROR(VDE_ERR_INVALID, "a: is a convex shape", vde_mesh_triangle_pairs(shape, NULL, mesh, NULL, NULL, NULL));
}

static void hull_geometry(const vde_shape *hull, const vde_shape *other) {
    vde_hull_geometry geometry;
    CHECK(vde_hull_get_geometry(hull, &geometry) == VDE_OK && geometry.vert_count == 5 && geometry.tri_count == 6);
    CHECK(is_at(geometry.verts[0], 0, 0, 1) && geometry.indices[17] < 5);
    CHECK_ERROR(VDE_ERR_INVALID, "hull", vde_hull_get_geometry(other, &geometry));
}

static void failing_callbacks(const vde_shape *shape, const vde_shape *mesh) {
    const vde_ray ray = {{0, 0, 9}, {0, 0, -1}};
    vde_ray_hit hit = {0};
    vde_aabb box;
    is_failing = 1;
    CHECK_ERROR(VDE_ERR_CALLBACK, "returned 1", vde_shape_intersect(mesh, NULL, shape, NULL));
    CHECK_ERROR(VDE_ERR_CALLBACK, "returned 1", vde_shape_aabb(shape, NULL, &box));
    CHECK(vde_shape_raycast_batch(shape, NULL, &ray, 1, 99, &hit) == VDE_ERR_CALLBACK && hit.t == 0);
    is_failing = 0;
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_shape_bounding_sphere(NULL, NULL, NULL));
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_shape_oriented_box(NULL, NULL, NULL));
}

int main(void) {
    vde_shape *shapes[KINDS] = {NULL}, *mesh = new_cube();
    bad_shapes();
    make_all(shapes);
    for (int i = 0; i < KINDS; i++) {
        alone(shapes[i]);
        on_a_mesh(shapes[i], mesh);
        for (int j = 0; j < KINDS; j++) together(shapes[i], shapes[j]);
    }
    hull_geometry(shapes[6], shapes[1]);
    failing_callbacks(shapes[7], mesh);
    CHECK(releases == 0);
    for (int i = 0; i < KINDS; i++) vde_shape_release(shapes[i]);
    vde_shape_release(mesh);
    CHECK(releases == 1);
    return finish();
}
