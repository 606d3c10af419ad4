/* The manual's table of limits. Each trial has a cap on its processor time, and little memory. */
#define _GNU_SOURCE
#include "confine.h"
#include "tour.h"

#include <sys/mman.h>

/* A count that is refused is refused before any item is read. */
static const void *unreadable;

static int counts(void) {
    const vde_mesh_options singles = {.struct_size = sizeof singles, .vertex_type = VDE_VERTEX_FLOAT};
    const size_t triangles = ((size_t)1 << 29) + 1;
    vde_shape *shape = NULL;
    cap_memory(1 << 20);
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 536870912 triangles",
                vde_shape_new_mesh(unreadable, 3, unreadable, triangles, NULL, &shape));
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 536870912 triangles",
                vde_shape_new_mesh(unreadable, 3 * triangles, NULL, triangles, &singles, &shape));
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 67108864 points", vde_shape_new_hull(unreadable, (1 << 26) + 1, &shape));
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 1024 threads", vde_set_thread_count(1025));
    return !shape;
}

static int true_faces(void) {
    const size_t too_many = ((size_t)1 << 29) + 1;
    static const double ends[2] = {0, 1};
    static const uint32_t twice[2] = {2, 2};
    const vde_knots line = {1, 0, 2, ends, twice, 2};
    vde_shape *shape = NULL;
    vde_surface *side = &tour_rod.faces[1].surface;
    cap_memory(1 << 20);
#define CHECK_ROD(words, ...)                                                                                          \
    tour_prepare(), __VA_ARGS__, CHECK_ERROR(VDE_ERR_LIMIT, words, new_rod(&tour_rod, &shape))
#define CHECK_KNOTS(words, ...)                                                                                        \
    CHECK_ROD(words, side->kind = VDE_SURFACE_NURBS,                                                                   \
              side->spline = (vde_nurbs){{line, {__VA_ARGS__}}, unreadable, NULL})
    CHECK_ROD("face_count", tour_rod.brep.faces = unreadable, tour_rod.brep.face_count = too_many);
    CHECK_ROD("edge_count", tour_rod.brep.edges = unreadable, tour_rod.brep.edge_count = too_many);
    CHECK_ROD("vertex_count", tour_rod.edges[1].vertices = unreadable, tour_rod.edges[1].vertex_count = too_many);
    CHECK_ROD("radius", side->radius = 2e30);
    CHECK_ROD("at least 1e-30", describe_rod(&tour_rod, 1e-31, 1e-31));
    CHECK_KNOTS("limit of 25", 26, 0, 27, unreadable, NULL, 54);
    CHECK_KNOTS("limit of 1048576 control points", 1, 0, (1 << 20) + 1, unreadable, NULL, (1 << 20) + 3);
    return !shape;
}

static int assemblies(void) {
    const vde_rule rule = {.struct_size = sizeof rule, .id = 1 << 24};
    const vde_body_set set = {.struct_size = sizeof set, .bodies = unreadable, .body_count = (size_t)1 << 46};
    vde_world *world = NULL;
    vde_node node = VDE_NO_INDEX;
    cap_memory(1 << 20);
    CHECK(vde_world_new(NULL, &world) == VDE_OK);
    for (int level = 0; level < 256; level++) CHECK(vde_world_add_node(world, node, NULL, &node) == VDE_OK);
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 256", vde_world_add_node(world, node, NULL, &node));
    CHECK_ERROR(VDE_ERR_LIMIT, "2^24", vde_world_set_class_rule(world, 0, 1, &rule));
    CHECK_ERROR(VDE_ERR_LIMIT, "any memory", vde_world_any_pair_within(world, &set, NULL, 1));
    return 1;
}

static int mechanisms(void) {
    enum { COUNT = 1100 };
    static vde_joint chain[COUNT];
    static double swings[COUNT];
    tour_scene scene;
    vde_mechanism *made = NULL;
    for (uint32_t at = 0; at < COUNT; at++) {
        chain[at] = (vde_joint){VDE_JOINT_PRISMATIC, at - 1, moved(0, 0, 0), {0, 0, 1}, 0, {0, 0}};
        swings[at] = at % 2 * 65536.0;
    }
    tour_prepare();
    CHECK(tour_open(&scene) >= 0);
    const vde_world *world = scene.world;
    cap_memory(1 << 20);
    CHECK_ERROR(VDE_ERR_LIMIT, "joint_count",
                vde_mechanism_new(world, unreadable, (1 << 20) + 1, NULL, 0, NULL, &made));
    CHECK_ERROR(VDE_ERR_LIMIT, "link_count",
                vde_mechanism_new(world, chain, 1, unreadable, (1 << 27) + 1, NULL, &made));
    CHECK_ERROR(VDE_ERR_LIMIT, "joints[1024]", vde_mechanism_new(world, chain, COUNT, NULL, 0, NULL, &made));
    CHECK_ERROR(VDE_ERR_LIMIT, "state_count", vde_mechanism_cast(scene.arm, unreadable, (1 << 26) + 1, 0, NULL, NULL));
    CHECK_ERROR(VDE_ERR_LIMIT, "steps and radians", vde_mechanism_cast(scene.arm, swings, COUNT, 0, NULL, NULL));
    swings[1]++;
    CHECK_ERROR(VDE_ERR_LIMIT, "in one step", vde_mechanism_cast(scene.arm, swings, 2, 0, NULL, NULL));
    return !made;
}

/* Ten million triangles need a gigabyte. Their indices are all zero, and take no real memory. */
static int huge_mesh(void) {
    const size_t count = 10000000;
    const uint32_t *indices = calloc(3 * count, sizeof *indices);
    vde_shape *mesh = NULL;
    cap_memory(400 << 20);
    CHECK_ERROR(VDE_ERR_MEMORY, "out of memory", vde_shape_new_mesh(cube_vertices, 8, indices, count, NULL, &mesh));
    return !mesh && new_ring(100);
}

/* Most of the threads get no stack, and the rest do their work. */
static int most_threads(void) {
    enum { RAYS = 200000 };
    static vde_ray rays[RAYS];
    static vde_ray_hit hits[RAYS];
    for (int at = 0; at < RAYS; at++) rays[at] = (vde_ray){{0.3, 0.4, 2 + at}, {0, 0, -1}};
    cap_memory(16 << 20);
    CHECK(vde_set_thread_count(1024) == VDE_OK &&
          vde_shape_raycast_batch(new_cube(), NULL, rays, RAYS, INFINITY, hits) >= 0);
    int right = 0;
    for (int at = 0; at < RAYS; at++) right += hits[at].t == 1 + at;
    return right == RAYS;
}

static int coordinates(void) {
    const double most = 1e30, beyond = nextafter(most, INFINITY);
    const vde_pose far = moved(most, 0, 0), too_far = moved(beyond, 0, 0);
    vde_vec3 corners[8];
    vde_shape *mesh = NULL, *hull = NULL;
    vde_clash clash;
    for (int at = 0; at < 8; at++)
        corners[at] = (vde_vec3){at & 1 ? most : -most, at & 2 ? most : -most, at & 4 ? most : -most};
    cap_memory(4 << 20);
    CHECK(vde_shape_new_mesh(corners, 8, cube_indices, 12, NULL, &mesh) == VDE_OK);
    CHECK(vde_shape_new_hull(corners, 8, &hull) == VDE_OK);
    CHECK(vde_shape_check(mesh, NULL, hull, &far, NULL, &clash) == VDE_HIT && clash.depth > 0.9 * most);
    CHECK_ERROR(VDE_ERR_LIMIT, "pose_b", vde_shape_check(mesh, NULL, hull, &too_far, NULL, &clash));
    corners[7].z = beyond;
    CHECK_ERROR(VDE_ERR_LIMIT, "verts[7]", vde_shape_new_mesh(corners, 8, cube_indices, 12, NULL, &mesh));
    CHECK_ERROR(VDE_ERR_LIMIT, "points[7]", vde_shape_new_hull(corners, 8, &hull));
    CHECK_ERROR(VDE_ERR_LIMIT, "radius", vde_shape_new_sphere(beyond, &hull));
    return 1;
}

/* Plates through one place, each turned its own way, cut each other into millions of pieces. */
static int bsp_pieces(void) {
    enum { PLATES = 300 };
    static vde_vec3 corners[36 * PLATES];
    vde_shape *mesh = NULL;
    vde_solid_bsp *bsp = NULL;
    for (int at = 0; at < 36 * PLATES; at++) {
        const vde_vec3 p = cube_vertices[cube_indices[at % 36]];
        const double plate = at / 36, x = p.x - 0.5, y = p.y - 0.5;
        corners[at] = (vde_vec3){x, y, 0.01 * p.z + x * sin(plate) + y * cos(1.7 * plate) + 0.1 * sin(3.1 * plate)};
    }
    CHECK(vde_shape_new_mesh(corners, 36 * PLATES, NULL, 12 * PLATES, NULL, &mesh) == VDE_OK);
    cap_memory(64 << 20);
    CHECK_ERROR(VDE_ERR_LIMIT, "limit of 123136 pieces; raise", vde_solid_bsp_new(mesh, NULL, &bsp));
    return !bsp;
}

/* Bodies in one place have five thousand million pairs. Once they have been moved apart, the world works again. */
static int pairs(void) {
    enum { BODIES = 100000 };
    vde_shape *cube = new_cube();
    cap_memory(400 << 20);
    for (uint32_t phase = VDE_BROAD_PHASE_SWEEP; phase <= VDE_BROAD_PHASE_TREE; phase++) {
        const vde_world_options options = {.struct_size = sizeof options, .broad_phase = phase, .thread_count = 1};
        const vde_body_pair *list;
        const vde_clash *clashes;
        vde_world *world = NULL;
        size_t count = 0;
        CHECK(vde_world_new(&options, &world) == VDE_OK);
        for (int at = 0; at < BODIES; at++) vde_world_add(world, cube, NULL, NULL);
        CHECK_ERROR(VDE_ERR_LIMIT, "limit of 16777216 pairs", vde_world_check(world, NULL, &clashes, &count));
        for (vde_body body = 0; body < BODIES; body++) {
            const vde_pose pose = moved(body, 0, 0);
            vde_world_set_poses(world, &body, &pose, 1);
        }
        CHECK(vde_world_candidates(world, &list, &count) == VDE_OK && count == BODIES - 1);
        vde_world_free(world);
    }
    return 1;
}

/* As many as a world allows need tens of gigabytes, so memory ends first. */
static int bodies(void) {
    vde_shape *cube = new_cube();
    vde_world *world = NULL;
    vde_body last = 0, next = 0;
    vde_status status = vde_world_new(NULL, &world);
    cap_memory(400 << 20);
    while (status == VDE_OK) status = vde_world_add(world, cube, NULL, &last);
    cap_memory(RLIM_INFINITY);
    return status == VDE_ERR_MEMORY && last > 1000000 && vde_world_add(world, cube, NULL, &next) == VDE_OK &&
           next == last + 1;
}

int main(void) {
    unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(holds_in_child(counts));
    CHECK(holds_in_child(true_faces));
    CHECK(holds_in_child(assemblies));
    CHECK(holds_in_child(mechanisms));
    CHECK(holds_in_child(huge_mesh));
    CHECK(holds_in_child(most_threads));
    CHECK(holds_in_child(coordinates));
    CHECK(holds_in_child(bsp_pieces));
    CHECK(holds_in_child(pairs));
    CHECK(holds_in_child(bodies));
    return finish();
}
