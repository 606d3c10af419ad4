/* Awkward meshes by each builder, on a small stack. The work has to be far below that on all pairs of triangles. */
#include "awkward.h"
#include "confine.h"

enum { TRIANGLES = 12000 };

/* A query may waste 2,048 tests for each triangle before it turns to the second tree, and a check makes two such. All
 * pairs are 12,000 for each, or half that within one mesh. */
static uint64_t most_tests(int query) { return (query == CHECK_APART || query == CHECK_SUNK ? 5000 : 2500) * TRIANGLES; }

static void try_meshes(int kind, int is_closed, uint32_t builder) {
    vde_shape *meshes[2];
    awkward_pair(kind, is_closed, TRIANGLES, builder, meshes);
    for (int query = 0; query < AWKWARD_QUERIES; query++) {
        /* The first pays for the second tree. After that the builder has little say. */
        if (is_closed ? builder != VDE_BUILDER_TOP_DOWN && query > INTERSECT : !awkward_minds_holes(query)) continue;
        vde_counts counts;
        CHECK(vde_counting_start() == VDE_OK);
        const vde_status status = awkward_query(query, kind, meshes);
        CHECK(vde_counting_stop(&counts) == VDE_OK);
        const int must_hit = query == DISTANCE || (query == SELF && kind == IDENTICAL);
        const int must_miss = query == INTERSECT || query == PAIRS || (query == SELF && kind != IDENTICAL);
        const int holds = status >= must_hit && (!must_miss || status == VDE_MISS) && counts.triangle_tests <= most_tests(query);
        if (!holds)
            printf("%s, %s, builder %u, %s: %s after %.0f tests for each triangle\n", awkward_kinds[kind],
                   is_closed ? "closed" : "open", (unsigned)builder, awkward_queries[query], vde_status_name(status),
                   (double)counts.triangle_tests / TRIANGLES);
        CHECK(holds);
    }
    vde_shape_release(meshes[0]);
    vde_shape_release(meshes[1]);
}

/* A cone of slivers spins on the base of another. It is stopped only if it also sinks. */
static void spin_on_fan(void) {
    enum { SLIVERS = 512 };
    static vde_vec3 corners[6 * SLIVERS];
    for (int at = 0; at < 6 * SLIVERS; at++) {
        const int corner = at % 3, is_base = at / 3 % 2;
        const double turn = 6.283185307179586 / SLIVERS * ((at / 6 + (corner == 2 - is_base)) % SLIVERS);
        corners[at] = corner ? (vde_vec3){cos(turn), sin(turn), 0} : (vde_vec3){0, 0, !is_base};
    }
    const vde_pose under = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}};
    const vde_motion still = {under, under};
    vde_motion spin = {moved(0, 0, 0), {{{0.6, -0.8, 0, 0.1}, {0.8, 0.6, 0, 0}, {0, 0, 1, 0}}}};
    const vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT, .tolerance = 0.01};
    vde_shape *cone = NULL;
    vde_counts counts;
    CHECK(vde_shape_new_mesh(corners, 6 * SLIVERS, NULL, 2 * SLIVERS, NULL, &cone) == VDE_OK);
    CHECK(vde_counting_start() == VDE_OK);
    CHECK(vde_shape_cast_with_options(cone, &still, cone, &spin, &options, NULL) == VDE_MISS);
    CHECK(vde_counting_stop(&counts) == VDE_OK && counts.triangle_tests < SLIVERS * SLIVERS);
    spin.end.m[2][3] = -0.5;
    CHECK(vde_shape_cast_with_options(cone, &still, cone, &spin, &options, NULL) == VDE_HIT);
    vde_shape_release(cone);
}

static void *try_all(void *unused) {
    for (int kind = 0; kind < AWKWARD_KINDS; kind++) {
        for (uint32_t builder = 0; builder <= VDE_BUILDER_INSERTION; builder++) try_meshes(kind, 1, builder);
        try_meshes(kind, 0, VDE_BUILDER_TOP_DOWN);
    }
    spin_on_fan();
    return unused;
}

int main(void) {
    CHECK(vde_set_thread_count(1) == VDE_OK && on_small_stack(try_all, NULL));
    return finish();
}
