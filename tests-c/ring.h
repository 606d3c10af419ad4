/* A closed mesh of any size, and a way to compare long answers. */
#ifndef VDE_TESTS_RING_H
#define VDE_TESTS_RING_H

#include "harness.h"

#include <stdlib.h>

/* A torus about z with radii 1 and 0.4, as a soup of 2 * steps * steps triangles, to be freed. */
static inline vde_vec3 *new_ring_corners(size_t steps) {
    static const size_t around[6] = {0, 1, 1, 0, 1, 0}, across[6] = {0, 0, 1, 0, 1, 1};
    vde_vec3 *corners = malloc(6 * steps * steps * sizeof *corners);
    for (size_t at = 0; at < 6 * steps * steps; at++) {
        const double step = 6.283185307179586 / (double)steps;
        const double a = step * (double)((at / 6 / steps + around[at % 6]) % steps);
        const double b = step * (double)((at / 6 + across[at % 6]) % steps), out = 1 + 0.4 * cos(b);
        corners[at] = (vde_vec3){out * cos(a), out * sin(a), 0.4 * sin(b)};
    }
    return corners;
}

static inline vde_shape *new_ring(size_t steps) {
    vde_vec3 *corners = new_ring_corners(steps);
    vde_shape *ring = NULL;
    CHECK(vde_shape_new_mesh(corners, 6 * steps * steps, NULL, 2 * steps * steps, NULL, &ring) == VDE_OK);
    free(corners);
    return ring;
}

/* A ring in this pose crosses one that has none. */
static const vde_pose ring_tilt = {{{1, 0, 0, 0.3}, {0, 0.8, -0.6, 0.1}, {0, 0.6, 0.8, 0.2}}};

static inline void digest(uint64_t *sum, const void *bytes, size_t count) {
    for (size_t at = 0; at < count; at++) *sum = (*sum ^ ((const unsigned char *)bytes)[at]) * 0x100000001b3 + 1;
}

static inline int32_t digest_pairs(void *sum, const vde_triangle_pair *pairs, size_t count) {
    return digest(sum, pairs, count * sizeof *pairs), 0;
}

#endif
