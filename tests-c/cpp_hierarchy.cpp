// Builders, deformation and the cost model, from C++.
#include "harness.hpp"

static const Ray3Dd down({0.75, 0.25, 3}, {0, 0, -1});

static void builders() {
    MeshOptions options;
    options.builder = Builder::bottom_up;
    options.weights.assign(12, 1);
    const auto build = [&] { return Shape::mesh(&cube_vertices[0].x, 8, cube_indices, 12, options); };
    CHECK(mesh_info(build()).builder == VDE_BUILDER_BOTTOM_UP && build().raycast(down)->triangle == 10);
    options.weights.back() = -1;
    CHECK_THROWS(VDE_ERR_INVALID, build());
    options.weights.pop_back();
    CHECK_THROWS(VDE_ERR_INVALID, build());
}

static void deformation(const Shape &cube) {
    std::vector<vde_vec3> tall(cube_vertices, cube_vertices + 8);
    std::vector<float> floats;
    for (vde_vec3 &vertex : tall) {
        vertex.z *= 2;
        floats.insert(floats.end(), {float(vertex.x), float(vertex.y), float(vertex.z), 0});
    }
    CHECK(deformed(cube, tall).raycast(down)->t == 1 && mesh_info(deformed(cube, tall)).refit_count == 1);
    const Shape rebuilt = deformed(cube, floats.data(), 8, {Rebuild::always, 4 * sizeof(float)});
    CHECK(rebuilt.raycast(down)->t == 1 && mesh_info(rebuilt).refit_count == 0);
    CHECK_THROWS(VDE_ERR_INVALID, deformed(cube, std::vector<Point3D>(7)));
    CHECK(cube.raycast(down)->t == 2);

    std::vector<Triangle3D> soup = {{{0, 0, 0}, {2, 0, 0}, {0, 2, 0}}};
    const Shape flat = Shape::mesh(soup);
    soup[0].v0.z = soup[0].v1.z = soup[0].v2.z = -1;
    CHECK(deformed(flat, soup).raycast(down)->t == 4);
}

static void counting(const Shape &cube) {
    CHECK(throws_host_fault([] { (void)count_work([] { throw HostFault(); }); }));
    const Counts counts = count_work([&] { return cube.raycast(down); });
    CHECK(counts.box_tests == mesh_info(cube).leaf_count && counts.triangle_tests > 0);
    CHECK_THROWS(VDE_ERR_INVALID, count_work([] { return count_work([] {}); }));
    CHECK(count_work([] {}).box_tests == 0);
}

int main() {
    builders();
    deformation(cube_mesh());
    counting(cube_mesh());
    return finish();
}
