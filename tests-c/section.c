/* Sections of a mesh with cracks. */
#include "harness.h"

/* The area of the unit cube's section when one of its sides is moved out by `crack`, or -1 if it is not one loop. */
static double area_of(double crack, double max_gap) {
    vde_vec3 corners[36];
    for (int at = 0; at < 36; at++) corners[at] = cube_vertices[cube_indices[at]];
    for (int at = 0; at < 6; at++) corners[at].x -= crack;
    vde_shape *cube = NULL;
    vde_curves *curves = NULL;
    const vde_loop *loops = NULL;
    size_t count = 0;
    const vde_vec3 point = {0, 0, 0.3}, normal = {0, 0, 2};
    CHECK(vde_shape_new_mesh(corners, 36, NULL, 12, NULL, &cube) == VDE_OK);
    CHECK_ERROR(VDE_ERR_INVALID, "max_gap", vde_mesh_section(cube, NULL, &point, &normal, -1, &curves));
    CHECK(vde_mesh_section(cube, NULL, &point, &normal, max_gap, &curves) == VDE_OK);
    CHECK(vde_curves_get_loops(curves, &loops, &count) == VDE_OK && count > 0 && loops[0].hole_in == VDE_NO_INDEX);
    const double area = count == 1 ? loops[0].area : -1;
    vde_curves_free(curves);
    vde_shape_release(cube);
    return area;
}

int main(void) {
    CHECK(near(area_of(0, 0), 1) && near(area_of(4e-14, 0), 1));
    CHECK(area_of(0.01, 0) == -1 && area_of(0.01, 0.009) == -1);
    CHECK(near(area_of(0.01, 0.011), 1.01) && near(area_of(0.01, INFINITY), 1.01));
    return finish();
}
