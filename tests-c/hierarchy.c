/* Builders, weights, deformation and the cost model. */
#include "harness.h"

enum { SIDE = 41, VERTS = SIDE * SIDE, TRIS = 2 * (SIDE - 1) * (SIDE - 1), RAYS = 4096 };

static vde_vec3 sheet[VERTS], bent[VERTS];
static uint32_t indices[3 * TRIS];
static double weights[TRIS];
static vde_ray rays[RAYS];

static void make_inputs(void) {
    uint32_t *next = indices;
    for (uint32_t at = 0; at < VERTS; at++) {
        const double x = at % SIDE, y = at / SIDE;
        const uint32_t cell[6] = {at, at + 1, at + SIDE + 1, at, at + SIDE + 1, at + SIDE};
        sheet[at] = (vde_vec3){x, y, sin(x / 3) * cos(y / 5)};
        bent[at] = (vde_vec3){x + 0.25, y, sin(x / 3 + 1) * cos(y / 5)};
        for (int i = 0; i < 6 && x < SIDE - 1 && y < SIDE - 1; i++) *next++ = cell[i] + 1;
    }
    for (int i = 0; i < TRIS; i++) weights[i] = i < 8;
    for (int i = 0; i < RAYS; i++) rays[i] = (vde_ray){{i % 64 * 0.75, i / 64 * 0.5, 5}, {i % 3 * 0.1, 0, -1}};
}

static vde_mesh_options options_for(uint32_t builder, const double *some_weights) {
    vde_mesh_options options = {0};
    options.struct_size = sizeof options;
    options.index_base = 1;
    options.builder = builder;
    options.weight_count = some_weights ? TRIS : 0;
    options.weights = some_weights;
    return options;
}

static vde_shape *new_sheet(const vde_vec3 *verts, uint32_t builder, const double *some_weights) {
    const vde_mesh_options options = options_for(builder, some_weights);
    vde_shape *shape = NULL;
    CHECK(vde_shape_new_mesh(verts, VERTS, indices, TRIS, &options, &shape) == VDE_OK);
    return shape;
}

static vde_mesh_info info_of(const vde_shape *mesh) {
    vde_mesh_info info = {0};
    CHECK(vde_mesh_get_info(mesh, &info) == VDE_OK);
    return info;
}

static int answer_alike(const vde_shape *a, const vde_shape *b) {
    static vde_ray_hit hits[2][RAYS];
    const vde_shape *shapes[2] = {a, b};
    const vde_pose above = moved(3, 1, 4), across = {{{1, 0, 0, 35}, {0, 0, -1, 20}, {0, 1, 0, -2}}};
    const vde_clash_options options = {.struct_size = sizeof options, .tolerance = 0.05};
    vde_closest closest[2];
    vde_clash clashes[2];
    for (int i = 0; i < 2; i++) {
        CHECK(vde_shape_raycast_batch(shapes[i], NULL, rays, RAYS, INFINITY, hits[i]) == VDE_OK);
        CHECK(vde_shape_distance(shapes[i], NULL, shapes[i], &above, INFINITY, &closest[i]) == VDE_HIT);
        CHECK(vde_shape_check(shapes[i], NULL, shapes[i], &across, &options, &clashes[i]) == VDE_HIT);
    }
    return !memcmp(hits[0], hits[1], sizeof hits[0]) && !memcmp(closest, closest + 1, sizeof *closest) &&
           !memcmp(clashes, clashes + 1, sizeof *clashes);
}

static void builders(const vde_shape *plain) {
    for (uint32_t builder = VDE_BUILDER_TOP_DOWN; builder <= VDE_BUILDER_INSERTION; builder++)
        for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
            vde_shape *mesh = new_sheet(sheet, builder, is_weighted ? weights : NULL);
            const vde_mesh_info info = info_of(mesh);
            CHECK(answer_alike(mesh, plain));
            CHECK(info.builder == builder && info.vert_count == VERTS && info.tri_count == TRIS);
            CHECK(4 * info.leaf_count >= TRIS && 7 * info.node_count + 1 >= info.leaf_count);
            CHECK(info.depth >= 4 && info.depth < 10 && info.sah_cost > 1 && info.refit_count == 0);
            CHECK(info.bytes > 72 * TRIS && info.bytes <= 130 * TRIS);
            vde_shape_release(mesh);
        }
}

static void bad_recipes(void) {
    vde_shape *mesh = NULL;
    vde_mesh_options options = options_for(3, weights);
    CHECK_ERROR(VDE_ERR_INVALID, "builder", vde_shape_new_mesh(sheet, VERTS, indices, TRIS, &options, &mesh));
    options.builder = VDE_BUILDER_BOTTOM_UP, weights[9] = -1;
    CHECK_ERROR(VDE_ERR_INVALID, "weights[9]: -1 is negative",
                vde_shape_new_mesh(sheet, VERTS, indices, TRIS, &options, &mesh));
    weights[9] = INFINITY;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "weights[9]", vde_shape_new_mesh(sheet, VERTS, indices, TRIS, &options, &mesh));
    weights[9] = 0, options.weight_count = 0;
    CHECK_ERROR(VDE_ERR_INVALID, "weight_count", vde_shape_new_mesh(sheet, VERTS, indices, TRIS, &options, &mesh));
    options.weight_count = TRIS, options.weights = NULL;
    CHECK_ERROR(VDE_ERR_NULL, "weights", vde_shape_new_mesh(sheet, VERTS, indices, TRIS, &options, &mesh));
    options.weights = weights, options.thread_count = 5000;
    CHECK_ERROR(VDE_ERR_LIMIT, "thread_count", vde_shape_new_mesh(sheet, VERTS, indices, TRIS, &options, &mesh));
    CHECK(mesh == NULL);
}

static void deformation(const vde_shape *plain) {
    static float scrambled[VERTS][4];
    vde_shape *first = new_sheet(sheet, VDE_BUILDER_INSERTION, weights), *fresh = new_sheet(bent, 0, NULL);
    vde_shape *second = NULL, *third = NULL;
    CHECK(vde_shape_new_deformed(first, bent, VERTS, NULL, &second) == VDE_OK);
    CHECK(answer_alike(first, plain));
    vde_shape_release(first);
    CHECK(answer_alike(second, fresh));
    CHECK(info_of(second).refit_count == 1 && info_of(second).builder == VDE_BUILDER_INSERTION);

    /* Every other cell goes to the far side of a gap, which no refit can mend. */
    for (int at = 0; at < VERTS; at++) {
        scrambled[at][0] = (float)(at % SIDE), scrambled[at][1] = (float)(at / SIDE / 2);
        scrambled[at][2] = (float)(at / SIDE % 2 * 40);
    }
    vde_deform_options options = {sizeof options, VDE_VERTEX_FLOAT, sizeof scrambled[0], 0, 1};
    for (options.rebuild = VDE_REBUILD_WHEN_DECAYED; options.rebuild <= VDE_REBUILD_ALWAYS; options.rebuild++) {
        CHECK(vde_shape_new_deformed(second, (void *)scrambled, VERTS, &options, &third) == VDE_OK);
        CHECK(info_of(third).refit_count == (options.rebuild == VDE_REBUILD_NEVER ? 2 : 0));
        vde_shape_release(third);
    }

    third = NULL;
    CHECK_ERROR(VDE_ERR_INVALID, "rebuild", vde_shape_new_deformed(second, (void *)scrambled, VERTS, &options, &third));
    CHECK_ERROR(VDE_ERR_INVALID, "vert_count", vde_shape_new_deformed(second, sheet, VERTS - 1, NULL, &third));
    CHECK_ERROR(VDE_ERR_INVALID, "vert_count", vde_shape_new_deformed(second, sheet, VERTS + 1, NULL, &third));
    CHECK_ERROR(VDE_ERR_NULL, "verts", vde_shape_new_deformed(second, NULL, VERTS, NULL, &third));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_new_deformed(second, sheet, VERTS, NULL, NULL));
    bent[5].y = NAN;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "verts[5]", vde_shape_new_deformed(second, bent, VERTS, NULL, &third));
    CHECK(third == NULL && answer_alike(second, fresh));
    vde_shape_release(second);
    vde_shape_release(fresh);
}

static void other_shapes(const vde_shape *plain) {
    vde_shape *ball = NULL, *empty = NULL, *moved_empty = NULL;
    vde_mesh_info info;
    CHECK(vde_shape_new_sphere(1, &ball) == VDE_OK);
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex", vde_shape_new_deformed(ball, sheet, VERTS, NULL, &empty));
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex", vde_mesh_get_info(ball, &info));
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_mesh_get_info(plain, NULL));
    CHECK(vde_shape_new_mesh(NULL, 0, NULL, 0, NULL, &empty) == VDE_OK);
    CHECK(vde_shape_new_deformed(empty, NULL, 0, NULL, &moved_empty) == VDE_OK);
    info = info_of(moved_empty);
    CHECK(info.node_count == 0 && info.depth == 0 && info.sah_cost == 0 && info.bytes == 0);
    vde_shape_release(ball);
    vde_shape_release(empty);
    vde_shape_release(moved_empty);
}

static void counting(const vde_shape *plain) {
    static vde_ray_hit hits[RAYS];
    vde_counts counts[2];
    vde_shape *copy = NULL;
    CHECK_ERROR(VDE_ERR_INVALID, "not been started", vde_counting_stop(counts));
    for (uint32_t i = 0; i < 2; i++) {
        CHECK(vde_set_thread_count(1 + 2 * i) == VDE_OK && vde_counting_start() == VDE_OK);
        CHECK_ERROR(VDE_ERR_INVALID, "already", vde_counting_start());
        CHECK(vde_shape_raycast_batch(plain, NULL, rays, RAYS, INFINITY, hits) == VDE_OK);
        CHECK(vde_counting_stop(&counts[i]) == VDE_OK);
    }
    CHECK(!memcmp(counts, counts + 1, sizeof *counts));
    CHECK(counts->box_tests > 8 * RAYS && counts->triangle_tests > RAYS && counts->triangle_tests < 20 * RAYS);
    CHECK(counts->exact_fallbacks > 0 && counts->updated_boxes == 0);

    const vde_mesh_info info = info_of(plain);
    CHECK(vde_counting_start() == VDE_OK && vde_shape_new_deformed(plain, sheet, VERTS, NULL, &copy) == VDE_OK);
    CHECK(vde_counting_stop(counts) == VDE_OK && counts->updated_boxes == info.node_count + info.leaf_count);
    CHECK(counts->box_tests == 0 && vde_counting_start() == VDE_OK && vde_counting_stop(NULL) == VDE_OK);
    vde_shape_release(copy);
}

int main(void) {
    make_inputs();
    vde_shape *plain = new_sheet(sheet, VDE_BUILDER_TOP_DOWN, NULL);
    builders(plain);
    bad_recipes();
    deformation(plain);
    other_shapes(plain);
    counting(plain);
    vde_shape_release(plain);
    return finish();
}
