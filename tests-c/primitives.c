/* Rays, triangles and boxes. */
#include "harness.h"

static const vde_ray down = {{1, 2, 5}, {0, 0, -2}}, up = {{1, 2, 5}, {0, 0, 1}}, still = {{1, 2, 5}, {0, 0, 0}};
static const vde_triangle floor_ = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, broken = {{0, 0, 0}, {4, NAN, 0}, {0, 4, 0}};
static const vde_aabb box = {{0, 0, 1}, {4, 4, 7}}, inverted = {{0, 5, 0}, {4, 4, 4}};

static void rays_on_triangles(void) {
    const vde_triangle shelf = {{0, 0, 3}, {4, 0, 3}, {0, 4, 3}}, list[4] = {floor_, shelf, shelf, broken};
    const vde_ray far = {{1e31, 0, 0}, {1, 0, 0}}, short_ = {{0, 0, 0}, {1e-300, 0, 0}};
    vde_ray_tri_result hit;
    CHECK(vde_ray_triangle_intersect(&down, &floor_, &hit) == VDE_HIT);
    CHECK(hit.t == 2.5 && hit.u == 0.25 && hit.v == 0.5 && is_at(hit.point, 1, 2, 0) && hit.triangle == 0);
    CHECK(vde_ray_triangle_intersect(&up, &floor_, &hit) == VDE_MISS && hit.t == 2.5);
    CHECK(vde_ray_triangle_intersect(&down, &floor_, NULL) == VDE_HIT);
    CHECK_ERROR(VDE_ERR_NULL, "ray: is NULL", vde_ray_triangle_intersect(NULL, &floor_, &hit));
    CHECK_ERROR(VDE_ERR_INVALID, "ray: dir: is zero", vde_ray_triangle_intersect(&still, &floor_, &hit));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "tri: NaN", vde_ray_triangle_intersect(&down, &broken, &hit));
    CHECK_ERROR(VDE_ERR_LIMIT, "ray: origin", vde_ray_triangle_intersect(&far, &floor_, &hit));
    CHECK_ERROR(VDE_ERR_LIMIT, "ray: dir", vde_ray_triangle_intersect(&short_, &floor_, &hit));

    CHECK(vde_ray_mesh_intersect(&down, list, 3, &hit) == VDE_HIT && hit.t == 1 && hit.triangle == 1);
    CHECK(vde_ray_mesh_intersect(&down, NULL, 0, &hit) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_NULL, "tris", vde_ray_mesh_intersect(&down, NULL, 1, &hit));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "tris[3]", vde_ray_mesh_intersect(&down, list, 4, &hit));
    CHECK_ERROR(VDE_ERR_LIMIT, "tris", vde_ray_mesh_intersect(&down, list, (size_t)-1, &hit));
    CHECK(hit.t == 1);
}

static void rays_on_solids(void) {
    const vde_vec3 centre = {1, 2, 0}, zero = {0, 0, 0}, vertical = {0, 0, 1e300}, sideways = {1, 0, 0};
    double enter = 0, leave = 0, t = 0;
    vde_ray_sphere_result hit;
    CHECK(vde_ray_aabb_intersect(&down, &box, &enter, &leave) == VDE_HIT && enter == -1 && leave == 2);
    CHECK(vde_ray_aabb_intersect(&up, &box, NULL, &leave) == VDE_HIT && leave == 2);
    CHECK_ERROR(VDE_ERR_INVALID, "box: is inverted: min.y", vde_ray_aabb_intersect(&down, &inverted, &enter, &leave));

    CHECK(vde_ray_sphere_intersect(&down, &centre, 2, &hit) == VDE_HIT && hit.t == 1.5 && is_at(hit.normal, 0, 0, 1));
    CHECK(vde_ray_sphere_intersect(&down, &centre, 7, &hit) == VDE_HIT && hit.t == 6 && is_at(hit.point, 1, 2, -7));
    CHECK(vde_ray_sphere_intersect(&down, &centre, 0, &hit) == VDE_HIT && hit.t == 2.5);
    CHECK(vde_ray_sphere_intersect(&up, &centre, 2, &hit) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "radius: -1 is negative", vde_ray_sphere_intersect(&down, &centre, -1, &hit));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "radius", vde_ray_sphere_intersect(&down, &centre, INFINITY, &hit));

    CHECK(vde_ray_plane_intersect(&down, &centre, &vertical, &t) == VDE_HIT && t == 2.5);
    CHECK(vde_ray_plane_intersect(&down, &centre, &sideways, &t) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "normal: is zero", vde_ray_plane_intersect(&down, &centre, &zero, &t));
    CHECK_ERROR(VDE_ERR_NULL, "point", vde_ray_plane_intersect(&down, NULL, &vertical, &t));
}

static void triangles(void) {
    const vde_triangle resting = {{1, 1, 0}, {1, 1, 2}, {1, 2, 2}}, hovering = {{1, 1, 1e-300}, {1, 1, 2}, {1, 2, 2}};
    vde_segment common;
    CHECK(vde_tri_tri_intersect(&floor_, &resting) == VDE_HIT && vde_tri_tri_intersect(&floor_, &hovering) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "b: NaN", vde_tri_tri_intersect(&floor_, &broken));

    CHECK(vde_tri_tri_intersect_detailed(&floor_, &resting, &common) == VDE_HIT);
    CHECK(is_at(common.p0, 1, 1, 0) && is_at(common.p1, 1, 1, 0));
    CHECK(vde_tri_tri_intersect_detailed(&floor_, &hovering, &common) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_NULL, "a: is NULL", vde_tri_tri_intersect_detailed(NULL, &floor_, &common));

    CHECK(vde_tri_aabb_overlap(&resting, &box) == VDE_HIT && vde_tri_aabb_overlap(&floor_, &box) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "box", vde_tri_aabb_overlap(&floor_, &inverted));
}

int main(void) {
    rays_on_triangles();
    rays_on_solids();
    triangles();
    return finish();
}
