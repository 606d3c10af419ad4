/* Prints a hash of the results of each kind of query. They must be the same for any number of threads, and
 * scripts/cross compares them between platforms. So the inputs come from integers and single operations, never libm. */
#include "tour.h"

#include <inttypes.h>

enum { SIDE = 40, TRIANGLES = 2 * SIDE * SIDE, SHAPES = 9, RAYS = 2000 };
static vde_shape *shapes[SHAPES];
static uint64_t state, hash;

static int below(int range) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int)((state >> 33) % (uint64_t)range);
}

/* Tenths on a small lattice give many ties and near ties. */
static vde_vec3 point(int tenths) {
    vde_vec3 p;
    p.x = 0.1 * (below(2 * tenths + 1) - tenths);
    p.y = 0.1 * (below(2 * tenths + 1) - tenths);
    p.z = 0.1 * (below(2 * tenths + 1) - tenths);
    return p;
}

static vde_triangle triangle(void) {
    vde_triangle t;
    t.v0 = point(3), t.v1 = point(3), t.v2 = point(3);
    return t;
}

static vde_ray ray(int tenths) {
    vde_ray r;
    r.origin = point(tenths), r.dir = point(3);
    r.dir.z += 0.05;
    return r;
}

/* From a quaternion of small integers. */
static vde_pose pose(int tenths) {
    const double w = 1 + below(3), x = below(5) - 2, y = below(5) - 2, z = below(5) - 2;
    const double s = 2 / (w * w + x * x + y * y + z * z);
    const vde_vec3 t = point(tenths);
    const vde_pose p = {{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), t.x},
                         {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), t.y},
                         {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), t.z}}};
    return p;
}

static void mix(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3u;
}

static void mix_status(vde_status status) {
    if (status < 0) CHECK(status >= 0);
    mix(&status, sizeof status);
}

/* Hashes the status of a call and the `out` that it writes. No result struct has padding. */
#define MIX(type, call)                                                                                                \
    do {                                                                                                               \
        type out;                                                                                                      \
        memset(&out, 0, sizeof out);                                                                                   \
        mix_status(call);                                                                                              \
        mix(&out, sizeof out);                                                                                         \
    } while (0)

static void make_shapes(void) {
    static vde_vec3 ground[SIDE + 1][SIDE + 1];
    static vde_triangle soup[TRIANGLES];
    const vde_vec3 sizes = {0.9, 0.6, 0.4};
    vde_vec3 cloud[60];
    for (int i = 0; i <= SIDE; i++)
        for (int j = 0; j <= SIDE; j++) ground[i][j] = (vde_vec3){0.1 * i - 2, 0.1 * j - 2, 0.1 * below(3)};
    for (int k = 0; k < TRIANGLES; k++) {
        const int i = k / 2 / SIDE, j = k / 2 % SIDE;
        soup[k] = (vde_triangle){ground[i + k % 2][j + k % 2], ground[i + 1 - k % 2][j + k % 2],
                                 ground[i + k % 2][j + 1 - k % 2]};
    }
    for (int i = 0; i < 60; i++) cloud[i] = point(8);
    shapes[0] = new_cube();
    mix_status(vde_shape_new_mesh(&soup[0].v0, 3 * TRIANGLES, NULL, TRIANGLES, NULL, shapes + 1));
    mix_status(vde_shape_new_hull(cloud, 60, shapes + 2));
    mix_status(vde_shape_new_box(&sizes, shapes + 3));
    mix_status(vde_shape_new_sphere(0.7, shapes + 4));
    mix_status(vde_shape_new_capsule(0.3, 0.6, shapes + 5));
    mix_status(vde_shape_new_cylinder(0.5, 0.7, shapes + 6));
    mix_status(vde_shape_new_cone(0.6, 0.8, shapes + 7));
    mix_status(vde_shape_new_ellipsoid(&sizes, shapes + 8));
}

static void primitives(void) {
    for (int i = 0; i < 5000; i++) {
        const vde_triangle a = triangle(), b = triangle();
        const vde_ray r = ray(3), plane = ray(3);
        MIX(vde_segment, vde_tri_tri_intersect_detailed(&a, &b, &out));
        MIX(vde_ray_tri_result, vde_ray_triangle_intersect(&r, &a, &out));
        MIX(vde_ray_sphere_result, vde_ray_sphere_intersect(&r, &a.v0, 0.3, &out));
        MIX(double, vde_ray_plane_intersect(&r, &plane.origin, &plane.dir, &out));
    }
}

static void rays(void) {
    static vde_ray list[RAYS];
    static vde_ray_hit hits[RAYS];
    for (int s = 0; s < SHAPES; s++) {
        const vde_pose at = pose(3);
        for (int i = 0; i < RAYS; i++) list[i] = ray(12);
        mix_status(vde_shape_raycast_batch(shapes[s], &at, list, RAYS, INFINITY, hits));
        mix(hits, sizeof hits);
    }
}

static void bounds(void) {
    for (int s = 0; s < SHAPES; s++) {
        const vde_pose at = pose(3);
        MIX(vde_aabb, vde_shape_aabb(shapes[s], &at, &out));
        MIX(vde_sphere, vde_shape_bounding_sphere(shapes[s], &at, &out));
        MIX(vde_oriented_box, vde_shape_oriented_box(shapes[s], &at, &out));
    }
}

static void distances(void) {
    for (int i = 0; i < 8 * SHAPES * SHAPES; i++) {
        const vde_pose a = pose(20), b = pose(20);
        MIX(vde_closest, vde_shape_distance(shapes[i % SHAPES], &a, shapes[i / SHAPES % SHAPES], &b, INFINITY, &out));
    }
}

static void contacts(void) {
    for (int i = 0; i < 500; i++) {
        const vde_shape *first = shapes[2 + i % 7], *second = shapes[2 + i / 7 % 7];
        const vde_pose a = pose(7), b = pose(7);
        MIX(vde_gjk_result, vde_convex_contact(first, &a, second, &b, &out));
        MIX(vde_manifold, vde_convex_manifold(first, &a, second, &b, 0.1, NULL, &out));
    }
}

static void casts(void) {
    for (int i = 0; i < SHAPES * SHAPES; i++) {
        vde_motion a, b;
        a.start = pose(40), a.end = pose(5), b.start = pose(5), b.end = pose(5);
        MIX(vde_impact, vde_shape_cast(shapes[i % SHAPES], &a, shapes[i / SHAPES], &b, 0.01, &out));
    }
}

static void slides(void) {
    const vde_cast_options options = {.struct_size = sizeof options, .flags = VDE_CAST_FROM_CONTACT, .tolerance = 0.01};
    for (int i = 0; i < 8 * SHAPES; i++) {
        vde_motion a, b;
        a.start = pose(30), a.end = pose(3), b.start = b.end = pose(3);
        MIX(vde_impact, vde_shape_cast_with_options(shapes[i % 3 ? 0 : 3], &a, shapes[i / 8], &b, &options, &out));
    }
}

static void curves(void) {
    for (int i = 0; i < 8; i++) {
        const vde_pose at = pose(3);
        const vde_polyline *lines = NULL;
        vde_curves *found = NULL;
        size_t count = 0;
        mix_status(vde_mesh_intersection_curves(shapes[1], NULL, shapes[i % 2], &at, &found));
        mix_status(vde_curves_get_polylines(found, &lines, &count));
        for (size_t k = 0; k < count; k++) mix(lines[k].points, (lines[k].segment_count + 1) * sizeof(vde_vec3));
        vde_curves_free(found);
    }
}

static void traces(void) {
    vde_solid_bsp *tree = NULL;
    mix_status(vde_solid_bsp_new(shapes[0], NULL, &tree));
    for (int i = 0; i < 1000; i++) {
        const vde_pose at = pose(3);
        const vde_vec3 start = point(15), motion = point(20);
        MIX(vde_trace_hit, vde_solid_bsp_trace_sphere(tree, &at, 0.3, &start, &motion, &out));
    }
    vde_solid_bsp_free(tree);
}

static void check(void) {
    const vde_clash_options options = {.struct_size = sizeof options, .tolerance = 0.02, .clearance = 0.3};
    const vde_clash *found = NULL;
    vde_world *world = NULL;
    size_t count = 0;
    mix_status(vde_world_new(NULL, &world));
    for (int i = 0; i < 2 * SHAPES; i++) {
        const vde_pose at = pose(18);
        MIX(vde_body, vde_world_add(world, shapes[i % SHAPES], &at, &out));
    }
    mix_status(vde_world_check(world, &options, &found, &count));
    mix(found, count * sizeof *found);
    CHECK(count > 20);
    vde_world_free(world);
}

static void overlaps(void) {
    for (int i = 0; i < 2 * SHAPES; i++) {
        const vde_pose a = pose(3), b = pose(3);
        MIX(vde_common, vde_shape_common(shapes[i / SHAPES], &a, shapes[i % SHAPES], &b, NULL, &out));
        MIX(double, vde_shape_contact_area(shapes[i / SHAPES], &a, shapes[i % SHAPES], &b, 0.1, &out));
        if (i < SHAPES) MIX(vde_vec3, vde_shape_escape(shapes[0], &a, shapes[i], &b, NULL, &out));
    }
}

static void mechanisms(void) {
    vde_joint joints[3];
    vde_link links[3];
    double states[3 * 200];
    uint8_t answers[200];
    vde_world *world = NULL;
    vde_mechanism *arm = NULL;
    mix_status(vde_world_new(NULL, &world));
    for (uint32_t i = 0; i < 6; i++) {
        const vde_pose at = pose(50);
        MIX(vde_body, vde_world_add(world, shapes[i], &at, &out));
    }
    for (uint32_t i = 0; i < 3; i++) {
        joints[i] = (vde_joint){VDE_JOINT_REVOLUTE, i - 1, pose(30), {0, 0.1 * i, 1}, 0.1 * i, {0, 0}};
        links[i] = (vde_link){2 * i, i, pose(20)};
    }
    for (int i = 0; i < 3 * 200; i++) states[i] = 0.1 * below(30);
    mix_status(vde_mechanism_new(world, joints, 3, links, 3, NULL, &arm));
    mix_status(vde_mechanism_within(arm, states, 200, 0.1, NULL, answers));
    mix(answers, sizeof answers);
    for (int i = 0; i < 6; i++) {
        MIX(vde_path_hit, vde_mechanism_cast(arm, states + 30 * i, 10, 0.1, NULL, &out));
        MIX(vde_path_hit, vde_mechanism_clearance(arm, states + 30 * i, 2, 0.01, NULL, &out));
    }
    vde_mechanism_free(arm);
    vde_world_free(world);
}

static void tour(void) { CHECK((hash = tour_whole())); }

static uint64_t hash_of(void (*queries)(void), uint32_t threads) {
    state = 1, hash = 0;
    mix_status(vde_set_thread_count(threads));
    make_shapes();
    queries();
    for (int s = 0; s < SHAPES; s++) vde_shape_release(shapes[s]);
    return hash;
}

static void print(const char *name, void (*queries)(void)) {
    const uint64_t alone = hash_of(queries, 1);
    CHECK(hash_of(queries, 3) == alone);
    printf("%-10s %016" PRIx64 "\n", name, alone);
}

int main(void) {
    print("primitives", primitives);
    print("rays", rays);
    print("bounds", bounds);
    print("distances", distances);
    print("contacts", contacts);
    print("casts", casts);
    print("slides", slides);
    print("curves", curves);
    print("traces", traces);
    print("check", check);
    print("overlaps", overlaps);
    print("mechanisms", mechanisms);
    tour_prepare();
    print("tour", tour);
    return finish();
}
