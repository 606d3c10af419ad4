/* True faces: their gaps, their bounds, and what is refused. */
#include "harness.h"
#include "rod.h"

static const vde_clash_options micrometre = {.struct_size = sizeof micrometre, .tolerance = 0.001, .clearance = 0.05};

/* Between two of the rods' vertices, where their triangles are 1.5 apart. */
static vde_pose beside(double gap) { return moved((20 + gap) * 0.8, (20 + gap) * 0.6, 2); }

static vde_shape *rod_of(const rod *described) {
    vde_shape *made = NULL;
    CHECK(new_rod(described, &made) == VDE_OK);
    return made;
}

static void two_rollers(void) {
    rod described;
    describe_rod(&described, 10, 30);
    vde_shape *roller = rod_of(&described);
    const vde_pose still = moved(0, 0, 0), far = beside(0.051);
    const double gaps[] = {-0.003, -0.0005, 0, 0.0005, 0.003};
    const int32_t kinds[] = {VDE_CLASH, VDE_CONTACT, VDE_CONTACT, VDE_CONTACT, VDE_CLEARANCE};
    vde_clash found;
    for (int i = 0; i < 5; i++) {
        const vde_pose pose = beside(gaps[i]);
        uint32_t face = 9;
        CHECK(vde_shape_check(roller, &still, roller, &pose, &micrometre, &found) == VDE_HIT && found.kind == kinds[i]);
        CHECK(fabs(found.gap - gaps[i]) <= found.gap_error && found.gap_error <= 1e-4 && found.flags == 0);
        CHECK(vde_mesh_triangle_face(roller, found.triangle_a, &face) == VDE_HIT && face < 3);
        CHECK(vde_shape_intersect(roller, &still, roller, &pose) == VDE_MISS);
    }
    CHECK(vde_shape_check(roller, &still, roller, &far, &micrometre, &found) == VDE_MISS);

    vde_closest closest;
    double error = 1;
    vde_true_distance_options options = {.struct_size = sizeof options, .accuracy = 1e-6};
    CHECK(vde_shape_true_distance(roller, &still, roller, &far, INFINITY, &options, &closest, &error) == VDE_HIT);
    CHECK(near(closest.distance, 0.051) && error <= 1e-6 && fabs(closest.point_a.x - 8) < 1e-4);
    CHECK(vde_shape_true_distance(roller, &still, roller, &far, 0.05, NULL, NULL, NULL) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INVALID, "max_distance",
                vde_shape_true_distance(roller, &still, roller, &far, -1, NULL, NULL, NULL));
    options.accuracy = NAN;
    CHECK_ERROR(VDE_ERR_NOT_FINITE, "accuracy",
                vde_shape_true_distance(roller, &still, roller, &far, 1, &options, NULL, NULL));
    CHECK(vde_mesh_triangle_face(roller, VDE_NO_INDEX, NULL) == VDE_MISS);
    CHECK_ERROR(VDE_ERR_INDEX, "triangle", vde_mesh_triangle_face(roller, ROD_TRIANGLES, NULL));
    vde_shape_release(roller);
}

static int32_t cancel(void *user, size_t done, size_t total) { return (void)user, (void)done, (void)total, 1; }

/* Each rod is turned so that its box is that of its flats, and its true faces reach beyond. */
static void a_row_in_a_world(void) {
    enum { COUNT = 40 };
    rod described;
    describe_rod(&described, 10, 30);
    vde_shape *roller = rod_of(&described);
    vde_clash lists[2][COUNT];
    for (uint32_t threads = 1; threads <= 2; threads++) {
        vde_world *world = NULL;
        const vde_body_options tight = {.struct_size = sizeof tight, .bounds = VDE_BOUNDS_TIGHT};
        vde_clash_options options = micrometre;
        const vde_clash *found = NULL;
        size_t count = 0;
        vde_body last = 0;
        CHECK(vde_world_new(NULL, &world) == VDE_OK);
        for (int i = 0; i < COUNT; i++) {
            const vde_pose pose = {{{0.8, 0.6, 0, 19.997 * i}, {-0.6, 0.8, 0, 0}, {0, 0, 1, 0.1 * i}}};
            CHECK(vde_world_add_with_options(world, roller, &pose, &tight, &last) == VDE_OK);
        }
        options.thread_count = 3 * threads - 2, options.progress = cancel;
        CHECK(vde_world_check(world, &options, &found, &count) == VDE_ERR_CANCELLED);
        options.progress = NULL;
        CHECK(vde_world_check(world, &options, &found, &count) >= 0 && count == COUNT - 1);
        for (size_t i = 0; i < count; i++) CHECK(found[i].kind == VDE_CLASH && fabs(found[i].gap + 0.003) < 1e-6);
        memcpy(lists[threads - 1], found, (COUNT - 1) * sizeof *found);
        const vde_pose away = moved(19.997 * (COUNT - 1) + 0.013, 0, 0);
        CHECK(vde_world_set_poses(world, &last, &away, 1) == VDE_OK);
        CHECK(vde_world_check(world, &options, &found, &count) >= 0 && count == COUNT - 1);
        CHECK(found[count - 1].kind == VDE_CLEARANCE && fabs(found[count - 1].gap - 0.01) < 1e-6);
        vde_world_free(world);
    }
    CHECK(memcmp(lists[0], lists[1], (COUNT - 1) * sizeof lists[0][0]) == 0);
    vde_shape_release(roller);
}

/* The top of the unit cube is a dome, z = 1 + 16 x (1 - x) y (1 - y) / 10. */
static void a_nurbs_among_plain_triangles(void) {
    const double knots[] = {0, 1};
    const uint32_t multiplicities[] = {3, 3};
    const vde_knots along = {
        .degree = 2, .control_point_count = 3, .values = knots, .multiplicities = multiplicities, .count = 2};
    vde_vec3 points[9];
    double uvs[36][2], weights[9];
    uint32_t triangle_faces[12];
    for (int i = 0; i < 9; i++) points[i] = (vde_vec3){i / 3 / 2.0, i % 3 / 2.0, i == 4 ? 1.4 : 1}, weights[i] = 2;
    for (int i = 0; i < 36; i++)
        uvs[i][0] = cube_vertices[cube_indices[i]].x, uvs[i][1] = cube_vertices[cube_indices[i]].y;
    for (int i = 0; i < 12; i++) triangle_faces[i] = i < 10 ? VDE_NO_INDEX : 0;
    vde_face top = {.surface = {.kind = VDE_SURFACE_NURBS, .spline = {{along, along}, points, weights}}};
    vde_brep brep = {.struct_size = sizeof brep,
                     .triangle_faces = triangle_faces,
                     .corner_uvs = uvs[0],
                     .faces = &top,
                     .face_count = 1};

    vde_shape *domed = NULL, *cube = new_cube(), *none = NULL;
    CHECK(vde_shape_new_brep(cube_vertices, 8, cube_indices, 12, &brep, NULL, &domed) == VDE_OK);
    const vde_pose still = moved(0, 0, 0), above = moved(0.1, 0.2, 1.098);
    vde_clash found;
    CHECK(vde_shape_check(domed, &still, cube, &above, &micrometre, &found) == VDE_HIT && found.kind == VDE_CLASH);
    CHECK(near(found.gap, -0.002) && found.gap_error < 1e-4 && fabs(found.point_a.x - 0.5) < 1e-4);
    CHECK(vde_mesh_triangle_face(domed, 3, NULL) == VDE_MISS && vde_mesh_triangle_face(cube, 3, NULL) == VDE_MISS);

#define REFUSED(status, words)                                                                                         \
    CHECK_ERROR(status, words, vde_shape_new_brep(cube_vertices, 8, cube_indices, 12, &brep, NULL, &none))
    weights[5] = 0;
    REFUSED(VDE_ERR_INVALID, "brep: faces[0]: weights[5]");
    weights[5] = 2, points[7].y = INFINITY;
    REFUSED(VDE_ERR_NOT_FINITE, "faces[0]: control_points[7]");
    points[7].y = 0.5, uvs[31][0] = NAN;
    REFUSED(VDE_ERR_NOT_FINITE, "faces[0]: corner_uvs");
    brep.corner_uvs = NULL;
    REFUSED(VDE_ERR_NULL, "corner_uvs is NULL");
    top.surface.spline.knots[1].degree = 26;
    REFUSED(VDE_ERR_LIMIT, "along v: degree");
    top.surface.spline.knots[0].control_point_count = (size_t)1 << 40;
    REFUSED(VDE_ERR_LIMIT, "limit of 1048576 control points");
    top.surface.kind = 7;
    REFUSED(VDE_ERR_INVALID, "faces[0]: kind");
    brep.triangle_faces = NULL;
    REFUSED(VDE_ERR_NULL, "triangle_faces");
    CHECK_ERROR(VDE_ERR_NULL, "brep", vde_shape_new_brep(cube_vertices, 8, cube_indices, 12, NULL, NULL, &none));
    CHECK(none == NULL);
    vde_shape_release(domed), vde_shape_release(cube);
}

static int32_t note(void *user, uint32_t face, uint32_t edge, const char *cause) {
    CHECK(face == 1 && edge == VDE_NO_INDEX && strstr(cause, "from the surface"));
    return (*(int32_t *)user)++;
}

static void a_refused_face_falls_back_to_its_triangles(void) {
    rod described;
    vde_shape *made = NULL;
    describe_rod(&described, 10, 30);
    described.rims[1][3] = ROD_VERTICES;
    CHECK_ERROR(VDE_ERR_INDEX, "edges[1]: vertices[3]", new_rod(&described, &made));
    describe_rod(&described, 10, 30);
    described.edges[1].curve.axis.z = 0;
    CHECK_ERROR(VDE_ERR_INVALID, "edges[1]: axis: is zero", new_rod(&described, &made));
    describe_rod(&described, 10, 30);
    described.faces[1].surface.radius = 11, described.faces[1].deflection = 1.1;
    CHECK_ERROR(VDE_ERR_INVALID, "faces[1]: a corner of triangle 1 is 1.000e0 from the surface",
                new_rod(&described, &made));

    int32_t calls = 0;
    described.brep.refused = note, described.brep.user = &calls;
    made = rod_of(&described);
    const vde_pose still = moved(0, 0, 0), pose = moved(19.99, 0, 2);
    vde_clash found;
    CHECK(calls == 1 && vde_shape_check(made, &still, made, &pose, &micrometre, &found) == VDE_HIT);
    CHECK(found.flags == VDE_FLAG_UNCERTAIN && found.gap_error >= 1.1);
    vde_shape_release(made);
    CHECK_ERROR(VDE_ERR_INVALID, "faces[1]", new_rod(&described, &made));
}

int main(void) {
    two_rollers();
    a_row_in_a_world();
    a_nurbs_among_plain_triangles();
    a_refused_face_falls_back_to_its_triangles();
    return finish();
}
