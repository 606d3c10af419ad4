/* Meshes that boxes along the axes cannot sort out, and queries on them whose answers are small. For C and C++. */
#ifndef VDE_TESTS_AWKWARD_H
#define VDE_TESTS_AWKWARD_H

#include <vde/collision.h>

#include <math.h>
#include <stdlib.h>

enum { IDENTICAL, COLLAPSED, NEEDLES, FANS, SHRINKING, AWKWARD_KINDS };
static const char *const awkward_kinds[] = {"identical", "collapsed", "needles", "fans", "shrinking"};

enum { RAYS, INSIDE, INTERSECT, DISTANCE, PAIRS, CURVES, SELF, CHECK_APART, CHECK_SUNK, AXIS_BSP, SOLID_BSP };
enum { AWKWARD_QUERIES = SOLID_BSP + 1 };
static const char *const awkward_queries[] = {
    "100 rays", "100 points inside", "intersect",   "distance", "pairs",    "curves",
    "self",     "check, apart",      "check, sunk", "axis BSP", "solid BSP"};

static inline int awkward_minds_holes(int query) {
    return query == INSIDE || query == CHECK_APART || query == CHECK_SUNK;
}

/* Askew to every axis. */
static inline vde_vec3 awkward_point(double x, double y, double z) {
    const vde_vec3 point = {(2 * x - y + 2 * z) / 3, (2 * x + 2 * y - z) / 3, (2 * y + 2 * z - x) / 3};
    return point;
}

/* Corner `k` of tetrahedron `i` of `count`. Those of the two sides lie among each other, and do not meet. */
static inline vde_vec3 awkward_corner(int kind, int side, size_t i, size_t count, int k) {
    const double x = k == 1, y = k == 2, z = k == 3, place = ((double)i + 0.5 * side) / (double)count;
    const double step = 1 / (double)count, turn = 6.283185307179586 * step * (double)((i + (k == 2)) % count);
    const double size = pow(1e-60, place), thickness = size * 10 * step / (1 + 100 * step);
    switch (kind) {
    case IDENTICAL:
        return awkward_point(x + 0.4 * side, y + 0.4 * side, z + 0.4 * side);
    case COLLAPSED:
        return awkward_point(0.01 * side, 0, 0);
    case NEEDLES:
        return awkward_point(x + 0.1 * place, place + 0.1 * step * y, 0.1 * step * z + 0.2 * step * side * place);
    case FANS: /* A cone on its base, with a second one that leans over its rim. */
        return awkward_point((x + y) * cos(turn) + side, (x + y) * sin(turn), 0.1 * z + 0.11 * side);
    default:
        return awkward_point(size - thickness * x, size * y, size * z);
    }
}

/* Two meshes of `count` triangles each. An open one has one face of each tetrahedron. */
static inline void awkward_pair(int kind, int is_closed, size_t count, uint32_t builder, vde_shape *meshes[2]) {
    /* A closed fan has only the first two, since the faces between its tetrahedra cancel. */
    static const int faces[12] = {1, 2, 3, 0, 2, 1, 0, 1, 3, 0, 3, 2};
    const size_t each = !is_closed ? 3 : kind == FANS ? 6 : 12;
    const vde_mesh_options options = {sizeof options, 0, 0, 0, 0, builder, 0, NULL, 0};
    vde_vec3 *corners = (vde_vec3 *)malloc(3 * count * sizeof *corners);
    for (int side = 0; side < 2; side++) {
        for (size_t at = 0; at < 3 * count; at++)
            corners[at] = awkward_corner(kind, side, at / each, 3 * count / each, faces[at % each]);
        meshes[side] = NULL;
        vde_shape_new_mesh(corners, 3 * count, NULL, count, &options, meshes + side);
    }
    free(corners);
}

static inline int32_t awkward_stop(void *user, const vde_triangle_pair *pairs, size_t count) {
    return (void)user, (void)pairs, count > 0;
}

/* Returns the last status. */
static inline vde_status awkward_query(int query, int kind, vde_shape *const meshes[2]) {
    const vde_shape *a = meshes[0], *b = meshes[1];
    /* This sinks a few pieces of one mesh into some of the other. */
    const vde_vec3 shift = kind == FANS        ? awkward_point(0.9, 0, -0.105)
                           : kind == SHRINKING ? awkward_point(0.9, 0.3, 0.3)
                                               : awkward_point(-0.3, -0.3, kind == NEEDLES ? 0 : -0.3);
    const vde_pose sunk = {{{1, 0, 0, shift.x}, {0, 1, 0, shift.y}, {0, 0, 1, shift.z}}};
    vde_curves *curves = NULL;
    vde_axis_bsp *axis = NULL;
    vde_solid_bsp *solid = NULL;
    vde_status status = VDE_OK;
    switch (query) {
    case INTERSECT:
        return vde_shape_intersect(a, NULL, b, NULL);
    case DISTANCE:
        return vde_shape_distance(a, NULL, b, NULL, INFINITY, NULL);
    case PAIRS:
        return vde_mesh_triangle_pairs(a, NULL, b, NULL, awkward_stop, NULL);
    case SELF:
        return vde_mesh_self_intersections(a, awkward_stop, NULL);
    case CHECK_APART:
        return vde_shape_check(a, NULL, b, NULL, NULL, NULL);
    case CHECK_SUNK:
        return vde_shape_check(a, NULL, b, &sunk, NULL, NULL);
    case CURVES:
        status = vde_mesh_intersection_curves(a, NULL, b, NULL, &curves);
        break;
    case AXIS_BSP:
        status = vde_axis_bsp_new(a, NULL, &axis);
        break;
    case SOLID_BSP:
        status = vde_solid_bsp_new(a, NULL, &solid);
        break;
    }
    for (int i = 0; i < 100 && status >= 0 && !curves; i++) {
        const vde_ray ray = {awkward_point(0.3, 0.003 * i, 0.01), awkward_point(-0.1, 0.1, -1)};
        status = axis            ? vde_axis_bsp_raycast(axis, NULL, &ray, INFINITY, NULL)
                 : solid         ? vde_solid_bsp_trace_segment(solid, NULL, &ray.origin, &ray.dir, NULL)
                 : query == RAYS ? vde_shape_raycast(a, NULL, &ray, INFINITY, NULL)
                                 : vde_shape_contains_point(a, NULL, &ray.origin);
    }
    vde_curves_free(curves);
    vde_axis_bsp_free(axis);
    vde_solid_bsp_free(solid);
    return status;
}

#endif
