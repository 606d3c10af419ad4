/* The harness, for C and C++: checks that count and go on, and a few inputs that many tests use. */
#ifndef VDE_TESTS_HARNESS_H
#define VDE_TESTS_HARNESS_H

#include <vde/collision.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static int checks_passed, checks_failed;

static inline void check_at(int holds, const char *text, const char *file, int line) {
    ++*(holds ? &checks_passed : &checks_failed);
    if (!holds) printf("%s:%d: failed: %s (last error: %s)\n", file, line, text, vde_last_error());
}

#define CHECK(...) check_at((__VA_ARGS__) ? 1 : 0, #__VA_ARGS__, __FILE__, __LINE__)

/* The call fails with this status, and its message holds these words. */
#define CHECK_ERROR(status, words, ...) CHECK((__VA_ARGS__) == (status) && strstr(vde_last_error(), words))

static inline int finish(void) {
    printf("%d passed, %d failed\n", checks_passed, checks_failed);
    return checks_failed != 0;
}

static inline int near(double a, double b) { return fabs(a - b) <= 1e-9; }
static inline int is_at(vde_vec3 p, double x, double y, double z) {
    return near(p.x, x) && near(p.y, y) && near(p.z, z);
}

static inline vde_pose moved(double x, double y, double z) {
    const vde_pose pose = {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}};
    return pose;
}

/* The unit cube, facing outwards. Triangles 10 and 11 are its top. */
static const vde_vec3 cube_vertices[8] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                          {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
static const uint32_t cube_indices[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                          2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};

static inline vde_shape *new_cube(void) {
    vde_shape *cube = NULL;
    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, NULL, &cube) == VDE_OK);
    return cube;
}

#endif
