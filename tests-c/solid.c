/* The solid of a mesh: its diagnosis, and verdicts that do not depend on its triangles. */
#include "harness.h"

enum { MOST_CORNERS = 4 * 36 };

typedef struct {
    vde_vec3 corners[MOST_CORNERS];
    size_t count;
} soup;

/* A box that faces inwards if an odd number of its sides run backwards. */
static void add_box(soup *to, vde_vec3 low, vde_vec3 high) {
    const uint32_t *indices = (const uint32_t *)cube_indices;
    for (int at = 0; at < 36; at++) {
        const vde_vec3 unit = cube_vertices[indices[at]];
        to->corners[to->count++] =
            (vde_vec3){unit.x > 0 ? high.x : low.x, unit.y > 0 ? high.y : low.y, unit.z > 0 ? high.z : low.z};
    }
}

static soup box(vde_vec3 low, vde_vec3 high) {
    soup made = {.count = 0};
    add_box(&made, low, high);
    return made;
}

static void flip(soup *in, size_t triangle) {
    const vde_vec3 first = in->corners[3 * triangle];
    in->corners[3 * triangle] = in->corners[3 * triangle + 1];
    in->corners[3 * triangle + 1] = first;
}

static vde_shape *mesh_of(const soup *triangles) {
    vde_shape *mesh = NULL;
    CHECK(vde_shape_new_mesh(triangles->corners, triangles->count, NULL, triangles->count / 3, NULL, &mesh) == VDE_OK);
    return mesh;
}

static vde_mesh_diagnosis diagnosis_of(const soup *triangles) {
    vde_shape *mesh = mesh_of(triangles);
    vde_mesh_diagnosis found;
    CHECK(vde_mesh_diagnose(mesh, NULL, &found) == VDE_OK);
    vde_shape_release(mesh);
    return found;
}

static vde_clash check_of(const soup *a, const soup *b, double tolerance) {
    vde_shape *meshes[2] = {mesh_of(a), mesh_of(b)};
    const vde_clash_options options = {.struct_size = sizeof options, .tolerance = tolerance};
    vde_clash found = {.kind = 0};
    CHECK(vde_shape_check(meshes[0], NULL, meshes[1], NULL, &options, &found) == VDE_HIT);
    vde_shape_release(meshes[0]);
    vde_shape_release(meshes[1]);
    return found;
}

static const vde_vec3 low = {0, 0, 0}, high = {10, 10, 10};

static void orientation(void) {
    const soup bolt = box((vde_vec3){4, 4, 4}, (vde_vec3){6, 6, 6});
    soup block = box(low, high);
    for (size_t triangle = 0; triangle < 12; triangle += 3) flip(&block, triangle);
    vde_mesh_diagnosis found = diagnosis_of(&block);
    CHECK(found.shells == 1 && found.flipped_triangles == 4);
    CHECK(!found.is_estimate && found.open_triangle == VDE_NO_INDEX);
    CHECK(near(found.volume / 1000, 1) && near(found.area / 600, 1));
    const vde_clash buried = check_of(&block, &bolt, 0.1);
    CHECK(buried.kind == VDE_CLASH && buried.flags == VDE_FLAG_CONTAINED && buried.depth > 4.6);

    block = box(low, high);
    add_box(&block, low, high);
    for (size_t triangle = 12; triangle < 24; triangle++) flip(&block, triangle);
    found = diagnosis_of(&block);
    CHECK(found.shells == 1 && found.doubled_triangles == 12 && near(found.volume / 1000, 1));

    block = box(low, high);
    add_box(&block, (vde_vec3){6, 6, 6}, (vde_vec3){4, 4, 4});
    found = diagnosis_of(&block);
    CHECK(found.shells == 2 && found.cavities == 1 && near(found.volume / 992, 1));
    CHECK(check_of(&block, &bolt, 0.1).kind == VDE_CONTACT);

    block = box(low, high);
    block.count -= 3;
    found = diagnosis_of(&block);
    CHECK(found.is_estimate && found.open_shells == 1 && found.boundary_edges == 3 && found.open_triangle < 11);
}

static void buried_faces(void) {
    soup layers = box(low, (vde_vec3){10, 10, 5});
    add_box(&layers, (vde_vec3){0, 0, 5}, high);
    const vde_mesh_diagnosis found = diagnosis_of(&layers);
    CHECK(found.shells == 2 && found.non_manifold_edges == 4 && found.buried_triangles > 0);
    CHECK(near(found.area / 600, 1));
    const soup shim = box((vde_vec3){4, 4, 4.95}, (vde_vec3){6, 6, 5.05});
    const vde_clash clash = check_of(&layers, &shim, 0.1);
    CHECK(clash.kind == VDE_CLASH && clash.depth > 4.6 && clash.depth < 5.001);
}

static void passing_through(void) {
    const soup panel = box(low, (vde_vec3){10, 10, 0.4}), wire = box((vde_vec3){3, 4, -9}, (vde_vec3){3.4, 4.4, 9});
    const vde_clash thin = check_of(&panel, &wire, 0.5), thick = check_of(&panel, &wire, 0.1);
    CHECK(thin.kind == VDE_CLASH && thin.flags == VDE_FLAG_CROSSING && thin.depth > 0.5);
    CHECK(thick.kind == VDE_CLASH && thick.flags == 0 && thick.depth > 0.18 && thick.depth < 0.2001);
}

static int32_t cancel(void *calls, size_t done, size_t total) {
    ++*(int *)calls;
    return done == 0 && total == 1;
}

static void errors(void) {
    const soup block = box(low, high);
    vde_shape *mesh = mesh_of(&block), *ball = NULL;
    int calls = 0;
    const vde_diagnosis_options options = {.struct_size = sizeof options, .progress = cancel, .user = &calls};
    vde_mesh_diagnosis found = {.shells = 77};
    CHECK(vde_mesh_diagnose(mesh, &options, &found) == VDE_ERR_CANCELLED && calls == 1 && found.shells == 77);
    CHECK(vde_mesh_diagnose(mesh, NULL, NULL) == VDE_OK);
    CHECK(vde_shape_new_sphere(1, &ball) == VDE_OK);
    CHECK_ERROR(VDE_ERR_INVALID, "mesh: is a convex shape", vde_mesh_diagnose(ball, NULL, &found));
    CHECK_ERROR(VDE_ERR_NULL, "mesh", vde_mesh_diagnose(NULL, NULL, &found));
    vde_shape_release(ball);
    vde_shape_release(mesh);
}

int main(void) {
    orientation();
    buried_faces();
    passing_through();
    errors();
    return finish();
}
