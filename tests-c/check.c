/* Solids and the interference check. */
#include "harness.h"

#include <stdlib.h>

static vde_clash_options options_of(double tolerance, double clearance) {
    vde_clash_options options;
    memset(&options, 0, sizeof options);
    options.struct_size = sizeof options, options.tolerance = tolerance, options.clearance = clearance;
    return options;
}

static void solids(const vde_shape *cube, const vde_shape *ball) {
    const vde_vec3 middle = {0.5, 0.5, 0.5}, corner = {1, 1, 1}, beyond = {0.5, 0.5, nextafter(1, 2)},
                   lost = {NAN, 0, 0};
    vde_shape *holed = NULL;
    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 11, NULL, &holed) == VDE_OK);
    CHECK(vde_mesh_is_closed(cube) == VDE_HIT && vde_mesh_is_closed(holed) == VDE_MISS);
    CHECK(vde_shape_contains_point(cube, NULL, &middle) == VDE_HIT &&
          vde_shape_contains_point(holed, NULL, &middle) == VDE_HIT);
    CHECK(vde_shape_contains_point(cube, NULL, &corner) == VDE_HIT &&
          vde_shape_contains_point(cube, NULL, &beyond) == VDE_MISS);
    CHECK(vde_shape_contains_point(ball, NULL, &cube_vertices[0]) == VDE_HIT &&
          vde_shape_contains_point(ball, NULL, &corner) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex shape", vde_mesh_is_closed(ball));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "point", vde_shape_contains_point(cube, NULL, &lost));

    vde_clash found;
    CHECK(vde_shape_check(holed, NULL, cube, NULL, NULL, &found) == VDE_HIT && found.flags == VDE_FLAG_OPEN_MESH);
    vde_shape_release(holed);
}

static void kinds(const vde_shape *cube, const vde_shape *ball) {
    const vde_pose sunk = moved(0, 0, 0.8), flush = moved(0, 0, 1), close = moved(0, 0, 1.25),
                   inside = moved(0.5, 0.5, 0.5);
    vde_clash_options options = options_of(0.1, 0.3);
    vde_clash found;
    CHECK(vde_shape_check(cube, NULL, cube, &sunk, &options, &found) == VDE_HIT && found.kind == VDE_CLASH);
    CHECK(near(found.depth, 0.2) && found.distance == 0 && found.flags == 0 && is_at(found.normal, 0, 0, 1) &&
          found.a == VDE_NO_INDEX);
    CHECK(vde_shape_check(cube, NULL, cube, &flush, NULL, &found) == VDE_HIT && found.kind == VDE_CONTACT &&
          found.depth == 0);
    CHECK(vde_shape_check(cube, NULL, cube, &close, &options, &found) == VDE_HIT && found.kind == VDE_CLEARANCE &&
          found.distance == 0.25);
    CHECK(vde_shape_check(cube, NULL, cube, &close, NULL, &found) == VDE_MISS);
    CHECK(vde_shape_check(cube, NULL, cube, NULL, &options, &found) == VDE_HIT && found.flags == VDE_FLAG_DUPLICATE);
    CHECK(vde_shape_check(cube, NULL, ball, &inside, &options, &found) == VDE_HIT && found.flags == VDE_FLAG_CONTAINED);
    CHECK(near(found.distance, 0.25) && found.depth > 0.46 && found.triangle_b == VDE_NO_INDEX);

    options.flags = VDE_CHECK_KINDS_ONLY;
    CHECK(vde_shape_check(cube, NULL, cube, &sunk, &options, &found) == VDE_HIT && found.kind == VDE_CLASH &&
          found.depth > 0.1);
    options.flags = 2;
    CHECK_ERROR(VDE_ERR_INVALID, "options: flags", vde_shape_check(cube, NULL, cube, NULL, &options, &found));
    options = options_of(-1, 0);
    CHECK_ERROR(VDE_ERR_INVALID, "options: tolerance", vde_shape_check(cube, NULL, cube, NULL, &options, &found));
    options = options_of(0, INFINITY);
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "options: clearance", vde_shape_check(cube, NULL, cube, NULL, &options, &found));

    vde_mesh_options coarse = {0};
    vde_shape *rough = NULL;
    coarse.struct_size = sizeof coarse, coarse.deflection = -0.15;
    CHECK_ERROR(VDE_ERR_INVALID, "deflection", vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, &coarse, &rough));
    coarse.deflection = 0.15, options = options_of(0.1, 0);
    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, &coarse, &rough) == VDE_OK);
    CHECK(vde_shape_check(rough, NULL, cube, &sunk, &options, &found) == VDE_HIT && found.kind == VDE_CONTACT);
    vde_shape_release(rough);
}

typedef struct {
    vde_world *world;
    int calls, cancel_at, refused;
    size_t done, total;
} Watch;

static int32_t watch(void *user, size_t done, size_t total) {
    Watch *w = user;
    w->refused += w->world && vde_world_remove(w->world, 0) == VDE_ERR_BUSY;
    w->done = done, w->total = total;
    return ++w->calls == w->cancel_at;
}

static void worlds(const vde_shape *cube) {
    vde_clash_options options = options_of(0.05, 0.3);
    const vde_clash *items;
    size_t count, again;
    Watch w = {NULL, 0, 2, 0, 0, 0};
    CHECK(vde_world_new(NULL, &w.world) == VDE_OK);
    for (int i = 0; i < 200; i++) {
        const vde_pose pose = moved(i % 20 * (1 + 0.1 * (i / 20 % 3 - 1)), i / 20 * 2, 0);
        CHECK(vde_world_add(w.world, cube, &pose, NULL) == VDE_OK);
    }
    CHECK(vde_set_thread_count(1) == VDE_OK && vde_world_check(w.world, &options, &items, &count) == VDE_OK &&
          count == 190);
    CHECK(items[0].kind == VDE_CLASH && items[19].a == 20 && items[19].kind == VDE_CONTACT &&
          items[38].kind == VDE_CLEARANCE);
    vde_clash *first = memcpy(malloc(count * sizeof *first), items, count * sizeof *first);

    options.progress = watch, options.user = &w;
    CHECK(vde_set_thread_count(4) == VDE_OK);
    CHECK_ERROR(VDE_ERR_CANCELLED, "progress", vde_world_check(w.world, &options, &items, &again));
    CHECK(w.calls == 2 && !memcmp(first, items, count * sizeof *first));
    CHECK(vde_world_check(w.world, &options, &items, &again) == VDE_OK && again == count);
    CHECK(!memcmp(first, items, count * sizeof *first) && w.done == w.total && w.refused == w.calls);
    CHECK_ERROR(VDE_ERR_NULL, "items", vde_world_check(w.world, NULL, NULL, &count));
    free(first);
    vde_world_free(w.world);
}

/* Two flush sheets of 20,000 triangles are one pair, and still report progress before they are done. */
static void one_large_pair(void) {
    enum { CELLS = 100 };
    static vde_triangle sheet[2 * CELLS * CELLS];
    const vde_pose shifted = moved(0.3, 0.4, 0);
    vde_clash_options options = options_of(0.01, 0);
    vde_shape *shape = NULL;
    Watch w = {NULL, 0, 3, 0, 0, 0};
    for (int i = 0; i < 2 * CELLS * CELLS; i++) {
        const double x = i / 2 % CELLS, y = i / 2 / CELLS;
        sheet[i] = (vde_triangle){{x, y, 0}, {x + 1, y + i % 2, 0}, {x + 1 - i % 2, y + 1, 0}};
    }
    options.progress = watch, options.user = &w;
    CHECK(vde_shape_new_mesh(&sheet[0].v0, 6 * CELLS * CELLS, NULL, 2 * CELLS * CELLS, NULL, &shape) == VDE_OK);
    CHECK(vde_shape_check(shape, NULL, shape, &shifted, &options, NULL) == VDE_ERR_CANCELLED && w.done == 0 &&
          w.total == 1);
    vde_shape_release(shape);
}

int main(void) {
    vde_shape *cube = new_cube(), *ball = NULL;
    CHECK(vde_shape_new_sphere(0.25, &ball) == VDE_OK);
    solids(cube, ball);
    kinds(cube, ball);
    worlds(cube);
    one_large_pair();
    vde_shape_release(cube);
    vde_shape_release(ball);
    return finish();
}
