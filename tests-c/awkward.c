/* Awkward meshes by each builder, on a small stack. The work has to be far below that on all pairs of triangles. */
#include "awkward.h"
#include "confine.h"

enum { TRIANGLES = 12000 };

/* A query may waste 2,048 tests for each triangle before it turns to the second tree, and a check makes two such. All
 * pairs are 12,000 for each, or half that within one mesh. */
static uint64_t most_tests(int query) {
    return (query == CHECK_APART || query == CHECK_SUNK ? 5000 : 2500) * TRIANGLES;
}

static uint64_t count_tests(int query, int kind, vde_shape *const meshes[2], vde_status *status) {
    vde_counts counts;
    CHECK(vde_counting_start() == VDE_OK);
    *status = awkward_query(query, kind, meshes);
    CHECK(vde_counting_stop(&counts) == VDE_OK);
    return counts.triangle_tests;
}

/* A check also asks about tens of points for each triangle that is in the mouth of a hole. That is more than all pairs
 * at this size, so only its growth can tell: twice the triangles would take four times the tests. */
static int grows_in_proportion(int query, int kind, uint64_t tests) {
    vde_shape *meshes[2];
    vde_status status;
    awkward_pair(kind, 0, 2 * TRIANGLES, VDE_BUILDER_TOP_DOWN, meshes);
    const uint64_t more = count_tests(query, kind, meshes, &status);
    vde_shape_release(meshes[0]);
    vde_shape_release(meshes[1]);
    return status >= 0 && more < 2.5 * (double)tests;
}

static void try_meshes(int kind, int is_closed, uint32_t builder) {
    vde_shape *meshes[2];
    awkward_pair(kind, is_closed, TRIANGLES, builder, meshes);
    for (int query = 0; query < AWKWARD_QUERIES; query++) {
        /* The first pays for the second tree. After that the builder has little say. */
        if (is_closed ? builder != VDE_BUILDER_TOP_DOWN && query > INTERSECT : !awkward_minds_holes(query)) continue;
        vde_status status;
        const uint64_t tests = count_tests(query, kind, meshes, &status);
        const int must_hit = query == DISTANCE || (query == SELF && kind == IDENTICAL);
        const int must_miss = query == INTERSECT || query == PAIRS || (query == SELF && kind != IDENTICAL);
        const int holds = status >= must_hit && (!must_miss || status == VDE_MISS) &&
                          (tests <= most_tests(query) || (!is_closed && grows_in_proportion(query, kind, tests)));
        if (!holds)
            printf("%s, %s, builder %u, %s: %s after %.0f tests for each triangle\n", awkward_kinds[kind],
                   is_closed ? "closed" : "open", (unsigned)builder, awkward_queries[query], vde_status_name(status),
                   (double)tests / TRIANGLES);
        CHECK(holds);
    }
    vde_shape_release(meshes[0]);
    vde_shape_release(meshes[1]);
}

/* A cone of slivers spins on the base of another while it sinks. All triangles of the two bases meet at the hub. */
static vde_status spin_on_fan(size_t slivers, double sunk, vde_counts *counts) {
    vde_vec3 *corners = malloc(6 * slivers * sizeof *corners);
    for (size_t at = 0; at < 6 * slivers; at++) {
        const size_t corner = at % 3, is_base = at / 3 % 2, spoke = (at / 6 + (corner == 2 - is_base)) % slivers;
        const double turn = 6.283185307179586 * (double)spoke / (double)slivers;
        corners[at] = corner ? (vde_vec3){cos(turn), sin(turn), 0} : (vde_vec3){0, 0, !is_base};
    }
    const vde_pose under = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}};
    const vde_motion still = {under, under};
    const vde_motion spin = {moved(0, 0, 0), {{{0.6, -0.8, 0, 0.1}, {0.8, 0.6, 0, 0}, {0, 0, 1, -sunk}}}};
    const vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT, .tolerance = 0.01};
    vde_shape *cone = NULL;
    CHECK(vde_shape_new_mesh(corners, 6 * slivers, NULL, 2 * slivers, NULL, &cone) == VDE_OK);
    CHECK(vde_counting_start() == VDE_OK);
    const vde_status status = vde_shape_cast_with_options(cone, &still, cone, &spin, &options, NULL);
    CHECK(vde_counting_stop(counts) == VDE_OK);
    vde_shape_release(cone);
    free(corners);
    return status;
}

static void *try_all(void *unused) {
    for (int kind = 0; kind < AWKWARD_KINDS; kind++) {
        for (uint32_t builder = 0; builder <= VDE_BUILDER_INSERTION; builder++) try_meshes(kind, 1, builder);
        try_meshes(kind, 0, VDE_BUILDER_TOP_DOWN);
    }
    vde_counts counts;
    CHECK(spin_on_fan(TRIANGLES, 0, &counts) == VDE_MISS && counts.triangle_tests <= 2 * most_tests(DISTANCE));
    CHECK(spin_on_fan(256, 0.5, &counts) == VDE_HIT);
    return unused;
}

int main(void) {
    CHECK(vde_set_thread_count(1) == VDE_OK && on_small_stack(try_all, NULL));
    return finish();
}
