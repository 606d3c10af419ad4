/* Making meshes from a host's arrays, and the queries on them. */
#include "harness.h"

static const vde_ray down = {{0.75, 0.25, 3}, {0, 0, -1}};

/* Checks that a new shape is the unit cube, and releases it. */
static int is_cube(vde_shape *shape) {
    vde_ray_hit hit;
    const int holds =
        vde_shape_raycast(shape, NULL, &down, INFINITY, &hit) == VDE_HIT && hit.t == 2 && hit.triangle == 10;
    vde_shape_release(shape);
    return holds;
}

static void layouts(void) {
    struct {
        char tag;
        float xyz[3];
        float normal[3];
    } interleaved[8];
    unsigned char packed[1 + 8 * 25];
    uint32_t from_one[36];
    vde_vec3 soup[36];
    vde_shape *shape = NULL;
    for (int i = 0; i < 8; i++) {
        const float xyz[3] = {(float)cube_vertices[i].x, (float)cube_vertices[i].y, (float)cube_vertices[i].z};
        memcpy(interleaved[i].xyz, xyz, sizeof xyz);
        memcpy(packed + 1 + 25 * i, &cube_vertices[i], sizeof(vde_vec3));
    }
    for (int i = 0; i < 36; i++) from_one[i] = cube_indices[i] + 1, soup[i] = cube_vertices[cube_indices[i]];

    vde_mesh_options options = {0};
    options.struct_size = sizeof options;
    CHECK(vde_shape_new_mesh(soup, 36, NULL, 12, &options, &shape) == VDE_OK && is_cube(shape));
    options.vertex_stride = 25;
    CHECK(vde_shape_new_mesh((void *)(packed + 1), 8, cube_indices, 12, &options, &shape) == VDE_OK && is_cube(shape));
    options.vertex_type = VDE_VERTEX_FLOAT, options.vertex_stride = sizeof interleaved[0], options.index_base = 1;
    CHECK(vde_shape_new_mesh((void *)interleaved[0].xyz, 8, from_one, 12, &options, &shape) == VDE_OK &&
          is_cube(shape));

    shape = NULL;
    CHECK_ERROR(VDE_ERR_INDEX, "indices[0]: there is no vertex 0",
                vde_shape_new_mesh((void *)interleaved[0].xyz, 8, cube_indices, 12, &options, &shape));
    options.vertex_stride = 8;
    CHECK_ERROR(VDE_ERR_INVALID, "vertex_stride", vde_shape_new_mesh(soup, 36, NULL, 12, &options, &shape));
    options.vertex_type = 2;
    CHECK_ERROR(VDE_ERR_INVALID, "vertex_type", vde_shape_new_mesh(soup, 36, NULL, 12, &options, &shape));
    CHECK_ERROR(VDE_ERR_INDEX, "vert_count", vde_shape_new_mesh(soup, 35, NULL, 12, NULL, &shape));
    CHECK_ERROR(VDE_ERR_LIMIT, "tri_count", vde_shape_new_mesh(soup, 36, NULL, (size_t)-1, NULL, &shape));
    CHECK_ERROR(VDE_ERR_NULL, "verts", vde_shape_new_mesh(NULL, 36, NULL, 12, NULL, &shape));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_new_mesh(soup, 36, NULL, 12, NULL, NULL));
    soup[35].z = NAN;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "verts[35]", vde_shape_new_mesh(soup, 36, cube_indices, 12, NULL, &shape));
    CHECK(shape == NULL);
}

static void options_of_other_versions(void) {
    struct {
        vde_mesh_options known;
        uint64_t later;
    } newer;
    vde_shape *shape = NULL;
    memset(&newer, 0, sizeof newer);
    CHECK_ERROR(VDE_ERR_INVALID, "struct_size",
                vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, &newer.known, &shape));
    newer.known.struct_size = sizeof newer;
    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, &newer.known, &shape) == VDE_OK && is_cube(shape));
    newer.later = 1;
    CHECK_ERROR(VDE_ERR_INVALID, "options",
                vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, &newer.known, &shape));
    newer.known.struct_size = 8, newer.known.index_base = 99;
    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, &newer.known, &shape) == VDE_OK && is_cube(shape));
}

static void rays(const vde_shape *cube) {
    enum { COUNT = 5000 };
    static vde_ray fan[COUNT];
    static vde_ray_hit hits[COUNT];
    const vde_pose mirror = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}};
    const vde_pose scaled = {{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}}};
    vde_ray_hit hit;
    CHECK(vde_shape_raycast(cube, &mirror, &down, 3, &hit) == VDE_HIT && hit.t == 3 && hit.body == VDE_NO_INDEX);
    CHECK(is_at(hit.point, 0.75, 0.25, 0) && is_at(hit.normal, 0, 0, 1));
    CHECK(vde_shape_raycast(cube, &mirror, &down, nextafter(3, 0), NULL) == VDE_MISS);
    union {
        vde_ray ray;
        vde_ray_hit hit;
    } both = {down};
    CHECK(vde_shape_raycast(cube, &mirror, &both.ray, 3, &both.hit) == VDE_HIT && both.hit.t == 3);
    CHECK_ERROR(VDE_ERR_INVALID, "pose: the rotation", vde_shape_raycast(cube, &scaled, &down, 9, &hit));
    CHECK_ERROR(VDE_ERR_INVALID, "t_max", vde_shape_raycast(cube, NULL, &down, -1, &hit));
    CHECK_ERROR(VDE_ERR_NULL, "shape", vde_shape_raycast(NULL, NULL, &down, 9, &hit));

    int agreeing = 0, misses = 0;
    for (int i = 0; i < COUNT; i++) fan[i] = (vde_ray){{0.5, 0.5, 2}, {i * 0.0002, 0, -1}};
    CHECK(vde_set_thread_count(3) == VDE_OK && vde_shape_raycast_batch(cube, NULL, fan, COUNT, 9, hits) == VDE_OK);
    for (int i = 0; i < COUNT; i++) {
        const int is_hit = vde_shape_raycast(cube, NULL, &fan[i], 9, &hit) == VDE_HIT;
        agreeing += is_hit ? !memcmp(&hit, &hits[i], sizeof hit) : isinf(hits[i].t) && hits[i].triangle == VDE_NO_INDEX;
        misses += !is_hit;
    }
    CHECK(agreeing == COUNT && misses == 2499);
    CHECK(vde_shape_raycast_batch(cube, NULL, NULL, 0, 9, NULL) == VDE_OK);
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_raycast_batch(cube, NULL, fan, 1, 9, NULL));
    fan[COUNT - 1].dir.x = NAN, hits[0].t = -1;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "rays[4999]: dir", vde_shape_raycast_batch(cube, NULL, fan, COUNT, 9, hits));
    CHECK(hits[0].t == -1);
}

typedef struct {
    vde_triangle_pair last;
    size_t count;
    int is_sorted;
    int32_t verdict;
} Tally;

static int32_t tally(void *user, const vde_triangle_pair *pairs, size_t count) {
    Tally *t = user;
    for (size_t i = 0; i < count; t->last = pairs[i++], t->count++)
        t->is_sorted &= !t->count || t->last.a < pairs[i].a || (t->last.a == pairs[i].a && t->last.b < pairs[i].b);
    return t->verdict;
}

static void pairs(const vde_shape *cube) {
    const vde_pose corner = moved(1, 1, 1), above = moved(0, 0, 1.5), lost = moved(0, NAN, 0);
    vde_closest closest;
    Tally all = {{0, 0}, 0, 1, 0}, none = all, stopped = {{0, 0}, 0, 1, 1};
    CHECK(vde_shape_intersect(cube, NULL, cube, &corner) == VDE_HIT);
    CHECK(vde_shape_intersect(cube, NULL, cube, &above) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "pose_b", vde_shape_intersect(cube, NULL, cube, &lost));

    /* Six triangles of each cube hold the common corner. */
    CHECK(vde_mesh_triangle_pairs(cube, NULL, cube, &corner, tally, &all) == VDE_HIT && all.count == 36 &&
          all.is_sorted);
    CHECK(vde_mesh_triangle_pairs(cube, NULL, cube, &above, tally, &none) == VDE_MISS && none.count == 0);
    CHECK(vde_mesh_triangle_pairs(cube, NULL, cube, NULL, tally, &stopped) == VDE_HIT);
    CHECK(vde_mesh_triangle_pairs(cube, NULL, cube, NULL, NULL, NULL) == VDE_HIT);
    CHECK(vde_mesh_triangle_pairs(cube, NULL, cube, &above, NULL, NULL) == VDE_MISS);

    CHECK(vde_shape_distance(cube, NULL, cube, &corner, INFINITY, &closest) == VDE_HIT && closest.distance == 0);
    CHECK(is_at(closest.point_a, 1, 1, 1) && is_at(closest.point_b, 1, 1, 1) && closest.triangle_a == 2);
    CHECK(vde_shape_distance(cube, NULL, cube, &above, 0.5, &closest) == VDE_HIT && closest.distance == 0.5);
    CHECK(closest.point_a.z == 1 && closest.point_b.z == 1.5 && closest.triangle_a == 0 && closest.triangle_b == 0);
    CHECK(vde_shape_distance(cube, NULL, cube, &above, nextafter(0.5, 0), NULL) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "max_distance", vde_shape_distance(cube, NULL, cube, NULL, -1, &closest));
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "max_distance", vde_shape_distance(cube, NULL, cube, NULL, NAN, &closest));
    CHECK_ERROR(VDE_ERR_NULL, "b: is NULL", vde_shape_distance(cube, NULL, NULL, NULL, 1, &closest));
}

typedef struct {
    vde_triangle items[3000];
    size_t count, calls;
    int32_t answer;
} Collected;

static int32_t collect(void *user, const vde_triangle *items, size_t count) {
    Collected *all = user;
    memcpy(all->items + all->count, items, count * sizeof *items);
    return all->count += count, all->calls++, all->answer;
}

static void reading_back(const vde_shape *cube) {
    static vde_triangle given[3000];
    static Collected all;
    vde_shape *mesh = NULL, *ball = NULL;
    CHECK(vde_mesh_visit_triangles(cube, collect, &all) == VDE_HIT && all.count == 12);
    for (int at = 0; at < 12; at++) {
        const uint32_t *of = cube_indices + 3 * at;
        const vde_triangle expected = {cube_vertices[of[0]], cube_vertices[of[1]], cube_vertices[of[2]]};
        CHECK(!memcmp(all.items + at, &expected, sizeof expected));
    }
    /* Scattered, with repeats and with some that have no area. */
    for (int at = 0; at < 3000; at++)
        given[at] = (vde_triangle){{at * 37 % 101, 0, -0.0}, {at % 7, 0, 0}, {0, at % 3, 0}};
    for (uint32_t builder = VDE_BUILDER_TOP_DOWN; builder <= VDE_BUILDER_INSERTION; builder++) {
        const vde_mesh_options options = {.struct_size = sizeof options, .builder = builder};
        CHECK(vde_shape_new_mesh(&given[0].v0, 9000, NULL, 3000, &options, &mesh) == VDE_OK);
        all.count = 0, all.answer = 0;
        CHECK(vde_mesh_visit_triangles(mesh, collect, &all) == VDE_HIT && all.count == 3000);
        CHECK(!memcmp(all.items, given, sizeof given));
        all.count = all.calls = 0, all.answer = 1;
        CHECK(vde_mesh_visit_triangles(mesh, collect, &all) == VDE_HIT && all.calls == 1 && all.count < 3000);
        vde_shape_release(mesh);
    }
    CHECK(vde_shape_new_mesh(NULL, 0, NULL, 0, NULL, &mesh) == VDE_OK && vde_shape_new_sphere(1, &ball) == VDE_OK);
    CHECK(vde_mesh_visit_triangles(mesh, collect, &all) == VDE_MISS && all.calls == 1);
    CHECK(vde_mesh_visit_triangles(cube, NULL, NULL) == VDE_HIT);
    CHECK_ERROR(VDE_ERR_INVALID, "mesh", vde_mesh_visit_triangles(ball, collect, &all));
    CHECK_ERROR(VDE_ERR_NULL, "mesh", vde_mesh_visit_triangles(NULL, collect, &all));
    vde_shape_release(mesh), vde_shape_release(ball);
}

static void emptiness(const vde_shape *cube) {
    vde_shape *empty = NULL;
    CHECK(vde_shape_new_mesh(NULL, 0, NULL, 0, NULL, &empty) == VDE_OK);
    CHECK(vde_shape_intersect(empty, NULL, cube, NULL) == VDE_MISS);
    CHECK(vde_shape_distance(cube, NULL, empty, NULL, INFINITY, NULL) == VDE_MISS);
    vde_shape_release(empty);
    vde_shape_retain(NULL);
    vde_shape_release(NULL);
}

int main(void) {
    vde_shape *cube = new_cube();
    layouts();
    options_of_other_versions();
    rays(cube);
    pairs(cube);
    reading_back(cube);
    emptiness(cube);
    vde_shape_retain(cube);
    vde_shape_release(cube);
    CHECK(is_cube(cube));
    return finish();
}
