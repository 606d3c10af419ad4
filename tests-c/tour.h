/* A tour of the calls on true faces, overlaps, assemblies, mechanisms, compounds and points, for the tests that repeat
 * calls under some stress. Each stop digests its answers and changes nothing in the scene, so many threads may share
 * one. It ends at its first error, and does no arithmetic of its own. */
#ifndef VDE_TESTS_TOUR_H
#define VDE_TESTS_TOUR_H

#include "ring.h"
#include "rod.h"

typedef struct {
    /* No world has these, so their solids are not yet worked out. */
    vde_shape *rod, *sheet, *cubes;
    /* It has been checked. Cube 1 is sunk in cube 0, and rod 2 stands on that. */
    vde_world *world;
    /* It swings cube 1. */
    vde_mechanism *arm;
} tour_scene;

static rod tour_rod;
static const vde_pose tour_tilt = {{{1, 0, 0, 0.4}, {0, 0.8, -0.6, 0.5}, {0, 0.6, 0.8, 0.7}}};
static const vde_pose tour_above = {{{1, 0, 0, 0.5}, {0, 1, 0, 0.4}, {0, 0, 1, 1}}};
static const vde_clash_options tour_check = {.struct_size = sizeof tour_check, .tolerance = 0.01, .clearance = 0.5};

/* Call it once, before all else. */
static inline void tour_prepare(void) { describe_rod(&tour_rod, 0.25, 1); }

/* Makes a call, unless one has failed. */
#define THEN(call) (void)(status >= 0 && (status = (call)) >= 0)

/* The same, and digests its status and the `out` that it writes. */
#define THEN_DIGEST(type, call)                                                                                        \
    do {                                                                                                               \
        type out;                                                                                                      \
        memset(&out, 0, sizeof out);                                                                                   \
        THEN(call);                                                                                                    \
        digest(sum, &status, sizeof status), digest(sum, &out, sizeof out);                                            \
    } while (0)

#define DIGESTER(name, type)                                                                                           \
    static inline int32_t name(void *sum, const type *items, size_t count) {                                           \
        return digest(sum, items, count * sizeof *items), 0;                                                           \
    }
DIGESTER(digest_triangles, vde_triangle)
DIGESTER(digest_clashes, vde_clash)
DIGESTER(digest_meetings, vde_meeting)

static inline int32_t digest_details(void *sum, const vde_details *items, size_t count) {
    for (const vde_details *item = items; item < items + count; item++) {
        digest(sum, item, offsetof(vde_details, body));
        digest(sum, &item->escape, sizeof item->escape);
        for (size_t at = 0; at < item->region_count; at++)
            digest(sum, item->regions + at, offsetof(vde_region, triangles_a));
        for (size_t at = 0; at < item->patch_count; at++)
            digest(sum, item->patches + at, offsetof(vde_contact_patch, corners));
    }
    return 0;
}

/* Two triangles under a NURBS with a bump. */
static inline vde_status new_tour_sheet(vde_shape **out) {
    static const vde_vec3 net[9] = {{0, 0, 0},   {0, 0.5, 0}, {0, 1, 0},   {0.5, 0, 0}, {0.5, 0.5, 0.4},
                                    {0.5, 1, 0}, {1, 0, 0},   {1, 0.5, 0}, {1, 1, 0}};
    static const uint32_t corners[6] = {0, 6, 8, 0, 8, 2}, triangle_faces[2] = {0, 0};
    static const double knots[6] = {0, 0, 0, 1, 1, 1}, uvs[12] = {0, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1};
    const vde_knots along = {.degree = 2, .control_point_count = 3, .values = knots, .count = 6};
    const vde_face face = {.surface = {.kind = VDE_SURFACE_NURBS, .spline = {{along, along}, net, NULL}}};
    const vde_brep brep = {.struct_size = sizeof brep,
                           .triangle_faces = triangle_faces,
                           .corner_uvs = uvs,
                           .faces = &face,
                           .face_count = 1};
    return vde_shape_new_brep(net, 9, corners, 2, &brep, NULL, out);
}

/* The unit cube, and one that overlaps it and has a flipped triangle. */
static inline vde_status new_tour_cubes(vde_shape **out) {
    vde_vec3 corners[72];
    for (int at = 0; at < 36; at++) {
        const uint32_t index = cube_indices[at < 2 ? 1 - at : at];
        corners[at] = cube_vertices[cube_indices[at]];
        corners[36 + at] = (vde_vec3){index & 1 ? 1.5 : 0.5, index & 2 ? 0.75 : 0.25, index & 4 ? 0.75 : -0.5};
    }
    return vde_shape_new_mesh(corners, 72, NULL, 24, NULL, out);
}

/* Close the scene even if this fails. */
static inline vde_status tour_open(tour_scene *scene) {
    const vde_body_options options = {.struct_size = sizeof options, .bounds = VDE_BOUNDS_TIGHT};
    const vde_joint joint = {VDE_JOINT_REVOLUTE, VDE_NO_INDEX, moved(-2, 0.25, 0.25), {0, 0, 1}, 0.1, {0, 0}};
    const vde_link link = {1, 0, moved(1.25, 0, 0)};
    const vde_pose sunk = moved(-0.75, 0.25, 0.25);
    const vde_clash *found;
    size_t count;
    vde_shape *cube = NULL, *post = NULL;
    vde_status status = VDE_OK;
    memset(scene, 0, sizeof *scene);
    THEN(new_rod(&tour_rod, &scene->rod));
    THEN(new_tour_sheet(&scene->sheet));
    THEN(new_tour_cubes(&scene->cubes));
    THEN(vde_shape_new_mesh(cube_vertices, 8, cube_indices, 12, NULL, &cube));
    THEN(new_rod(&tour_rod, &post));
    THEN(vde_world_new(NULL, &scene->world));
    THEN(vde_world_add(scene->world, cube, NULL, NULL));
    THEN(vde_world_add(scene->world, cube, &sunk, NULL));
    THEN(vde_world_add_with_options(scene->world, post, &tour_above, &options, NULL));
    THEN(vde_world_check(scene->world, &tour_check, &found, &count));
    THEN(vde_mechanism_new(scene->world, &joint, 1, &link, 1, NULL, &scene->arm));
    vde_shape_release(cube), vde_shape_release(post);
    return status;
}

static inline void tour_close(tour_scene *scene) {
    vde_shape_release(scene->rod), vde_shape_release(scene->sheet), vde_shape_release(scene->cubes);
    vde_world_free(scene->world), vde_mechanism_free(scene->arm);
    memset(scene, 0, sizeof *scene);
}

static inline vde_status tour_making(const tour_scene *scene, uint64_t *sum) {
    const vde_quaternion turn = {0.1, 0.2, 0.3, 0.9};
    tour_scene own;
    vde_status status = tour_open(&own);
    THEN_DIGEST(uint32_t, vde_mesh_triangle_face(own.rod, 5, &out));
    THEN(vde_mesh_visit_triangles(scene->rod, digest_triangles, sum));
    THEN_DIGEST(vde_pose, vde_pose_from_quaternion(&turn, cube_vertices + 3, &out));
    THEN_DIGEST(vde_pose, vde_pose_invert(&tour_tilt, &out));
    THEN_DIGEST(vde_pose, vde_pose_multiply(&tour_tilt, &tour_tilt, &out));
    tour_close(&own);
    return status;
}

static inline vde_status tour_faces(const tour_scene *scene, uint64_t *sum) {
    const vde_true_distance_options options = {.struct_size = sizeof options, .accuracy = 1e-3};
    const vde_pose low = moved(0.5, 0.4, 0.05);
    vde_status status = VDE_OK;
    THEN_DIGEST(vde_closest,
                vde_shape_true_distance(scene->sheet, NULL, scene->rod, &tour_tilt, INFINITY, &options, &out, NULL));
    THEN_DIGEST(vde_clash, vde_shape_check(scene->sheet, NULL, scene->rod, &low, &tour_check, &out));
    return status;
}

static inline vde_status tour_overlaps(const tour_scene *scene, uint64_t *sum) {
    vde_shape *body = NULL;
    vde_status status = VDE_OK;
    THEN_DIGEST(vde_mesh_diagnosis, vde_mesh_diagnose(scene->cubes, NULL, &out));
    THEN_DIGEST(vde_common, vde_shape_common(scene->cubes, NULL, scene->rod, &tour_tilt, NULL, &out));
    THEN_DIGEST(double, vde_shape_contact_area(scene->cubes, NULL, scene->rod, &tour_above, 0.01, &out));
    THEN(vde_shape_new_common(scene->cubes, NULL, scene->cubes, &tour_tilt, NULL, &body));
    THEN(vde_mesh_visit_triangles(body, digest_triangles, sum));
    vde_shape_release(body);
    return status;
}

static inline vde_status tour_details(const tour_scene *scene, uint64_t *sum) {
    const vde_escape_options up = {.struct_size = sizeof up, .direction = {0, 0.1, 1}};
    vde_status status = VDE_OK;
    THEN_DIGEST(vde_vec3, vde_shape_escape(scene->cubes, NULL, scene->rod, &tour_tilt, &up, &out));
    THEN_DIGEST(vde_vec3, vde_world_escape(scene->world, scene->cubes, &tour_tilt, &up, NULL, &out));
    THEN(vde_shape_describe(scene->cubes, NULL, scene->rod, &tour_above, 15, &tour_check, digest_details, sum));
    THEN(vde_world_describe(scene->world, 31, NULL, digest_details, sum));
    return status;
}

static inline vde_status tour_questions(const tour_scene *scene, uint64_t *sum) {
    const vde_body ends[2] = {1, 2};
    const vde_body_set set = {.struct_size = sizeof set, .bodies = ends, .body_count = 2};
    vde_status status = VDE_OK;
    THEN_DIGEST(vde_closest, vde_world_nearest_pair(scene->world, &set, &set, INFINITY, NULL, &out));
    THEN_DIGEST(char, vde_world_any_pair_within(scene->world, &set, NULL, 0.1));
    THEN(vde_world_try_body(scene->world, 1, &tour_tilt, &tour_check, digest_clashes, sum));
    return status;
}

/* One copy of the world gets rules and nodes, and takes the results of another. */
static inline vde_status tour_assembly(const tour_scene *scene, uint64_t *sum) {
    const vde_rule rule = {.struct_size = sizeof rule, .flags = VDE_RULE_CLEARANCE, .clearance = 2, .id = 7};
    const vde_clash *found;
    size_t count;
    vde_world *world = NULL, *copy = NULL;
    vde_node nodes[3] = {0};
    vde_status status = vde_world_copy(scene->world, &world);
    for (vde_body at = 0; at < 3; at++) {
        THEN(vde_world_add_node(world, VDE_NO_INDEX, NULL, nodes + at));
        THEN(vde_world_set_node(world, at, nodes[at], NULL));
    }
    THEN(vde_world_set_class(world, 1, 1));
    THEN(vde_world_set_class_rule(world, 0, 1, &rule));
    THEN(vde_world_set_body_rule(world, 0, 2, &rule));
    THEN(vde_world_set_node_parent(world, nodes[2], nodes[1], NULL));
    THEN(vde_world_set_node_flags(world, nodes[1], VDE_NODE_ONE_PART));
    THEN(vde_world_try_node(world, nodes[1], &tour_above, &tour_check, digest_clashes, sum));
    THEN(vde_world_set_node_pose(world, nodes[1], &tour_tilt));
    THEN(vde_world_set_sides(world, nodes[0], nodes[1]));
    THEN(vde_world_copy(world, &copy));
    THEN(vde_world_check_and_visit(copy, &tour_check, NULL, NULL, &found, &count));
    THEN(vde_world_take_results(world, copy));
    THEN(vde_world_set_node(world, 2, VDE_NO_INDEX, NULL));
    THEN(vde_world_remove_node(world, nodes[2]));
    THEN(vde_world_check(world, &tour_check, &found, &count));
    if (status >= 0) digest_clashes(sum, found, count);
    vde_world_free(world), vde_world_free(copy);
    return status;
}

static inline vde_status tour_mechanism(const tour_scene *scene, uint64_t *sum) {
    const vde_path_options dragging = {.struct_size = sizeof dragging, .flags = VDE_PATH_FROM_CONTACT};
    const double states[4] = {2, 1.2, 0, -1.5};
    vde_status status = VDE_OK;
    THEN_DIGEST(vde_pose, vde_mechanism_pose(scene->arm, states, 1, &out));
    THEN_DIGEST(uint32_t, vde_mechanism_within(scene->arm, states, 4, 0.1, NULL, (uint8_t *)&out));
    THEN_DIGEST(vde_path_hit, vde_mechanism_cast(scene->arm, states, 4, 0.1, NULL, &out));
    THEN_DIGEST(vde_path_hit, vde_mechanism_cast(scene->arm, states + 2, 2, 0, &dragging, &out));
    THEN_DIGEST(vde_path_hit, vde_mechanism_clearance(scene->arm, states, 2, 0.01, NULL, &out));
    THEN(vde_mechanism_meetings(scene->arm, states, 4, 0.1, NULL, digest_meetings, sum));
    return status;
}

static inline vde_status tour_compound(const tour_scene *scene, uint64_t *sum) {
    const vde_profile_point profile[3] = {{0.1, 0, 0}, {0.2, 0.1, 0.1}, {0.2, 1, 0}};
    const vde_motion rest = {moved(0, 0, 0), moved(0, 0, 0)}, falling = {moved(0.3, 0.3, 4), tour_tilt};
    const vde_ray ray = {{0.1, 0.05, 9}, {0, 0, -1}};
    vde_shape *cutter = NULL, *holder = NULL, *tool = NULL;
    vde_status status = VDE_OK;
    THEN(vde_shape_new_revolved(profile, 3, &cutter));
    THEN(vde_shape_new_frustum(0.3, 0.4, 0.25, &holder));
    const vde_child children[3] = {{cutter, rest.start}, {holder, moved(0, 0, 3)}, {scene->cubes, tour_above}};
    THEN(vde_shape_new_compound(children, 3, &tool));
    THEN_DIGEST(uint32_t, vde_compound_locate(tool, 7, NULL, &out));
    THEN_DIGEST(vde_ray_hit, vde_shape_raycast_after(tool, NULL, &ray, 6, INFINITY, &out));
    THEN_DIGEST(vde_ray_hit, vde_shape_raycast_after_batch(tool, NULL, &ray, 1, 7, INFINITY, &out));
    THEN_DIGEST(vde_impact, vde_shape_cast(scene->cubes, &rest, tool, &falling, 0.01, &out));
    THEN_DIGEST(vde_clash, vde_shape_check(scene->cubes, NULL, tool, &tour_tilt, &tour_check, &out));
    THEN_DIGEST(vde_common, vde_shape_common(scene->cubes, NULL, tool, &tour_tilt, NULL, &out));
    vde_shape_release(cutter), vde_shape_release(holder), vde_shape_release(tool);
    return status;
}

static inline vde_status tour_solids(const tour_scene *scene, uint64_t *sum) {
    const vde_vec3 point = {0.6, 0.4, 0.3}, normal = {0.1, 0.2, 1};
    const vde_loop *loops;
    size_t count;
    vde_curves *section = NULL;
    vde_status status = VDE_OK;
    THEN_DIGEST(vde_signed_distance, vde_shape_signed_distance_batch(scene->cubes, NULL, &point, 1, NULL, &out));
    THEN_DIGEST(vde_signed_distance, vde_world_signed_distance_batch(scene->world, &point, 1, NULL, NULL, NULL, &out));
    THEN_DIGEST(char, vde_shape_intersect_solids(scene->cubes, NULL, scene->rod, &tour_tilt));
    THEN_DIGEST(vde_closest, vde_shape_distance_solids(scene->sheet, NULL, scene->rod, &tour_above, 9, &out));
    THEN_DIGEST(char, vde_world_intersect_solids(scene->world, scene->sheet, &tour_tilt, NULL, NULL, NULL));
    THEN_DIGEST(vde_closest, vde_world_distance_solids(scene->world, scene->sheet, &tour_tilt, 9, NULL, NULL, &out));
    for (int at = 0; at < 2; at++) {
        THEN(vde_mesh_section(at ? scene->cubes : scene->sheet, NULL, at ? &point : cube_vertices + 1, &normal, 9,
                              &section));
        THEN(vde_curves_get_loops(section, &loops, &count));
        if (status >= 0) digest(sum, loops, count * sizeof *loops);
        vde_curves_free(section), section = NULL;
    }
    return status;
}

enum { TOUR_STOPS = 9 };
static vde_status (*const tour_stops[TOUR_STOPS])(const tour_scene *, uint64_t *) = {
    tour_making,   tour_faces,     tour_overlaps, tour_details, tour_questions,
    tour_assembly, tour_mechanism, tour_compound, tour_solids};

/* The digest of all stops in a new scene, or 0 after an error. */
static inline uint64_t tour_whole(void) {
    uint64_t sum = 0;
    tour_scene scene;
    vde_status status = tour_open(&scene);
    for (int stop = 0; stop < TOUR_STOPS; stop++) THEN(tour_stops[stop](&scene, &sum));
    tour_close(&scene);
    return status < 0 ? 0 : sum | 1;
}

#endif
