/* What solids share: volumes, bodies, contact areas, escapes and the details of findings. */
#include "harness.h"
#include "rod.h"

static int32_t cancel(void *user, size_t done, size_t total) { return (void)user, done <= total; }

static void volumes_and_bodies(const vde_shape *cube) {
    const vde_pose sunk = moved(0.5, 0, 0.75), flush = moved(0.25, 0, 1);
    vde_common found;
    CHECK(vde_shape_common(cube, NULL, cube, &sunk, NULL, &found) == VDE_HIT && near(found.volume, 0.125));
    CHECK(is_at(found.centroid, 0.75, 0.5, 0.875) && found.volume_error < 1e-12 && found.flags == 0);
    CHECK(vde_shape_common(cube, NULL, cube, NULL, NULL, &found) == VDE_HIT && near(found.volume, 1));
    CHECK(vde_shape_common(cube, NULL, cube, &flush, NULL, NULL) == VDE_MISS);

    vde_shape *body = NULL, *holed = NULL, *pin = NULL;
    vde_mesh_diagnosis made;
    CHECK(vde_shape_new_common(cube, NULL, cube, &flush, NULL, &body) == VDE_MISS && !body);
    CHECK(vde_shape_new_common(cube, NULL, cube, &sunk, NULL, &body) == VDE_HIT && vde_mesh_is_closed(body) == VDE_HIT);
    CHECK(vde_mesh_diagnose(body, NULL, &made) == VDE_OK && near(made.volume, 0.125) && made.flipped_triangles == 0);
    CHECK_ERROR(VDE_ERR_NULL, "out", vde_shape_new_common(cube, NULL, cube, &sunk, NULL, NULL));

    CHECK(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 11, NULL, &holed) == VDE_OK);
    CHECK(vde_shape_common(holed, NULL, cube, &sunk, NULL, &found) == VDE_HIT && found.flags == VDE_FLAG_OPEN_MESH);
    CHECK(near(found.volume, 0.125));

    /* Eight sides hold nine tenths of the true rod. */
    rod described;
    const vde_pose standing = moved(0.5, 0.5, 0.997);
    describe_rod(&described, 0.25, 2);
    CHECK(new_rod(&described, &pin) == VDE_OK && vde_shape_common(cube, NULL, pin, &standing, NULL, &found) == VDE_HIT);
    const double exact = 3.14159265358979 * 0.0625 * 0.003;
    CHECK(fabs(found.volume - exact) <= fmin(found.volume_error, 1e-3 * exact));

    const vde_common_options options = {.struct_size = sizeof options, .progress = cancel};
    CHECK(vde_shape_common(cube, NULL, cube, &sunk, &options, &found) == VDE_ERR_CANCELLED);
    CHECK_ERROR(VDE_ERR_NULL, "b", vde_shape_common(cube, NULL, NULL, NULL, NULL, &found));
    vde_shape_release(body), vde_shape_release(holed), vde_shape_release(pin);
}

static void areas(const vde_shape *cube) {
    const vde_pose above = moved(0.25, 0.5, 1.001), at_an_edge = moved(1, 0, 1);
    double area = -1;
    CHECK(vde_shape_contact_area(cube, NULL, cube, &above, 0.0005, &area) == VDE_MISS && area == -1);
    CHECK(vde_shape_contact_area(cube, NULL, cube, &above, 0.002, &area) == VDE_HIT && near(area, 0.375));
    CHECK(vde_shape_contact_area(cube, NULL, cube, &at_an_edge, 0.002, NULL) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "tolerance", vde_shape_contact_area(cube, NULL, cube, NULL, -1, &area));
}

static void escapes(const vde_shape *cube) {
    const vde_pose sunk = moved(0.5, 0, 0.75), flush = moved(0.25, 0, 1);
    vde_escape_options options = {.struct_size = sizeof options, .direction = {-3, 0, 0}};
    vde_vec3 move;
    CHECK(vde_shape_escape(cube, NULL, cube, &sunk, NULL, &move) == VDE_HIT && is_at(move, 0, 0, 0.25));
    CHECK(vde_shape_escape(cube, NULL, cube, &sunk, &options, &move) == VDE_HIT && is_at(move, -1.5, 0, 0));
    CHECK(vde_shape_escape(cube, NULL, cube, &flush, NULL, &move) == VDE_MISS);
    options.direction = (vde_vec3){0, 0, 1}, options.tolerance = 0.1;
    CHECK(vde_shape_escape(cube, NULL, cube, &sunk, &options, &move) == VDE_HIT && fabs(move.z - 0.15) < 0.005);
    options.direction.x = NAN;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "options: direction", vde_shape_escape(cube, NULL, cube, &sunk, &options, &move));

    /* A ball is buried in the middle cube of a block of 27, nearest to its top. */
    vde_world *world = NULL;
    vde_shape *ball = NULL;
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_shape_new_sphere(0.125, &ball) == VDE_OK);
    for (int n = 0; n < 27; n++) {
        const vde_pose pose = moved(n % 3, n / 3 % 3, n / 9);
        CHECK(vde_world_add(world, cube, &pose, NULL) == VDE_OK);
    }
    const vde_pose buried = moved(1.5, 1.5, 1.75), away = moved(9, 9, 9);
    CHECK(vde_world_escape(world, ball, &buried, NULL, NULL, &move) == VDE_HIT && move.z >= 1.375 - 1e-7);
    CHECK(sqrt(move.x * move.x + move.y * move.y + move.z * move.z) < 1.39);
    const vde_body middle = 13;
    const vde_query_options query = {.struct_size = sizeof query, .ignored = &middle, .ignored_count = 1};
    const vde_pose nearly = moved(1.25, 1, 1);
    CHECK(vde_world_escape(world, cube, &nearly, NULL, &query, &move) == VDE_HIT && is_at(move, -0.25, 0, 0));
    CHECK(vde_world_escape(world, ball, &away, NULL, NULL, &move) == VDE_MISS);
    vde_world_free(world), vde_shape_release(ball);
}

typedef struct {
    int count, most;
    vde_details last;
    vde_region region;
    vde_contact_patch patch;
    vde_vec3 corner;
} Seen;

static int32_t see(void *user, const vde_details *items, size_t count) {
    Seen *seen = user;
    seen->count += (int)count, seen->last = items[count - 1];
    if (seen->last.region_count) seen->region = seen->last.regions[0];
    if (seen->last.patch_count) seen->patch = seen->last.patches[0], seen->corner = seen->patch.corners[0];
    if (seen->last.body) CHECK(vde_mesh_is_closed(seen->last.body) == VDE_HIT);
    return seen->count == seen->most;
}

static void details(const vde_shape *cube) {
    const vde_pose poses[] = {moved(0, 0, 0), moved(0.5, 0.25, 0.75), moved(0, 0.5, -1)};
    const vde_clash_options check = {.struct_size = sizeof check, .tolerance = 0.01};
    Seen seen = {0};
    CHECK(vde_shape_describe(cube, NULL, cube, poses + 1, 31, &check, see, &seen) == VDE_HIT && seen.count == 1);
    CHECK(near(seen.last.common.volume, 0.09375) && is_at(seen.last.escape, 0, 0, 0.25) && seen.last.body);
    CHECK(seen.last.region_count == 1 && seen.region.gap == seen.last.finding.gap && seen.region.triangle_count_b >= 3);
    CHECK(fabs(seen.region.aabb.min.x - 0.5) < 0.01 && fabs(seen.region.aabb.max.z - 1) < 0.01);
    CHECK_ERROR(VDE_ERR_INVALID, "wanted", vde_shape_describe(cube, NULL, cube, NULL, 32, NULL, see, &seen));

    vde_world *world = NULL;
    const vde_clash *found;
    size_t count;
    CHECK(vde_world_new(NULL, &world) == VDE_OK && vde_world_describe(world, 31, NULL, see, &seen) == VDE_MISS);
    for (int i = 0; i < 3; i++) CHECK(vde_world_add(world, cube, poses + i, NULL) == VDE_OK);
    CHECK(vde_world_check(world, &check, &found, &count) == VDE_OK && count == 2);
    seen = (Seen){0};
    CHECK(vde_world_describe(world, VDE_DETAIL_PATCHES, NULL, see, &seen) == VDE_HIT && seen.count == 2);
    CHECK(seen.last.finding.b == 2 && near(seen.last.area, 0.5) && !seen.last.region_count && !seen.last.body);
    CHECK(is_at(seen.patch.normal, 0, 0, -1) && seen.patch.triangle_b >= 10 && seen.corner.z == 0);
    seen = (Seen){.most = 1};
    CHECK(vde_world_describe(world, VDE_DETAIL_VOLUME, NULL, see, &seen) == VDE_HIT && seen.count == 1);

    vde_body_pair pair = {2, 0};
    vde_describe_options options = {.struct_size = sizeof options, .pairs = &pair, .pair_count = 1};
    CHECK(vde_world_describe(world, VDE_DETAIL_REGIONS, &options, see, &seen) == VDE_HIT && seen.last.finding.b == 2);
    options.progress = cancel;
    CHECK(vde_world_describe(world, 0, &options, see, &seen) == VDE_ERR_CANCELLED);
    pair.b = 1;
    CHECK_ERROR(VDE_ERR_INVALID, "pairs[0]: bodies 2 and 1 are no", vde_world_describe(world, 0, &options, see, &seen));
    CHECK(vde_world_set_poses(world, &pair.b, poses, 1) == VDE_OK);
    CHECK_ERROR(VDE_ERR_INVALID, "body 1 has changed", vde_world_describe(world, 0, NULL, see, &seen));
    vde_world_free(world);
}

int main(void) {
    vde_shape *cube = new_cube();
    volumes_and_bodies(cube);
    areas(cube);
    escapes(cube);
    details(cube);
    vde_shape_release(cube);
    return finish();
}
