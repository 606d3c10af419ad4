/* A cylinder about z as a coarse mesh with its true faces: the bottom, the side and the top. */
#ifndef VDE_TESTS_ROD_H
#define VDE_TESTS_ROD_H

#include <vde/collision.h>

#include <string.h>

enum { ROD_SIDES = 8, ROD_VERTICES = 2 * ROD_SIDES + 2, ROD_TRIANGLES = 4 * ROD_SIDES };

/* It points into itself, so it must stay where it was made. */
typedef struct {
    vde_vec3 vertices[ROD_VERTICES];
    uint32_t indices[ROD_TRIANGLES][3], triangle_faces[ROD_TRIANGLES], rims[2][ROD_SIDES + 1];
    vde_face faces[3];
    vde_edge edges[2];
    vde_brep brep;

} rod;

static inline void describe_rod(rod *made, double radius, double height) {
    /* Points of a circle that need no sines, so that they are the same everywhere. */
    static const double circle[ROD_SIDES][2] = {{1, 0},  {0.6, 0.8},   {0, 1},  {-0.8, 0.6},
                                                {-1, 0}, {-0.6, -0.8}, {0, -1}, {0.8, -0.6}};
    memset(made, 0, sizeof *made);
    for (uint32_t i = 0; i < ROD_SIDES; i++) {
        const uint32_t a = i, b = (i + 1) % ROD_SIDES, c = b + ROD_SIDES, d = a + ROD_SIDES;
        const uint32_t corners[4][3] = {{b, a, 2 * ROD_SIDES}, {a, b, c}, {a, c, d}, {d, c, 2 * ROD_SIDES + 1}};
        made->vertices[a] = (vde_vec3){radius * circle[i][0], radius * circle[i][1], 0};
        made->vertices[d] = (vde_vec3){radius * circle[i][0], radius * circle[i][1], height};
        memcpy(made->indices[4 * i], corners, sizeof corners);
        for (uint32_t k = 0; k < 4; k++) made->triangle_faces[4 * i + k] = (k + 1) / 2;
    }
    made->vertices[2 * ROD_SIDES + 1].z = height;
    made->faces[1].surface = (vde_surface){.kind = VDE_SURFACE_CYLINDER, .axis = {0, 0, 1}, .radius = radius};
    for (uint32_t end = 0; end < 2; end++) {
        const vde_vec3 centre = {0, 0, end * height};
        made->faces[2 * end].surface = (vde_surface){.kind = VDE_SURFACE_PLANE, .origin = centre, .axis = {0, 0, 1}};
        for (uint32_t i = 0; i <= ROD_SIDES; i++) made->rims[end][i] = end * ROD_SIDES + i % ROD_SIDES;
        made->edges[end] =
            (vde_edge){.curve = {.kind = VDE_CURVE_CIRCLE, .origin = centre, .axis = {0, 0, 1}, .radius = radius},
                       .vertices = made->rims[end],
                       .vertex_count = ROD_SIDES + 1};
    }
    made->brep = (vde_brep){.struct_size = sizeof made->brep,
                            .triangle_faces = made->triangle_faces,
                            .faces = made->faces,
                            .face_count = 3,
                            .edges = made->edges,
                            .edge_count = 2};
}

static inline vde_status new_rod(const rod *described, vde_shape **out) {
    return vde_shape_new_brep(described->vertices, ROD_VERTICES, described->indices[0], ROD_TRIANGLES, &described->brep,
                              NULL, out);
}

#endif
