// How time and memory grow with a mesh: an ordinary one from one to ten million triangles, and awkward ones.
#include "../tests-c/awkward.h"
#include "parts.hpp"
#include "timing.hpp"

#include <ctime>
#include <string>

using namespace bench;

namespace {

/// Processor time, which other load disturbs less than it does the wall clock.
template <class Work> double busy_seconds(Work &&work) {
    const std::clock_t start = std::clock();
    work();
    return double(std::clock() - start) / CLOCKS_PER_SEC;
}

struct Cost {
    double build = 1e9, topology = 1e9, mesh_bytes = 0, topology_bytes = 0;
};

Cost cost_of(const Part &part, std::uint32_t builder) {
    const vde_mesh_options options = {sizeof options, 0, 0, 0, 0, builder, 0, nullptr, 0};
    Cost cost;
    for (int round = 0; round < 3; round++) {
        vde_shape *mesh = nullptr;
        const double before = heap_bytes();
        cost.build = std::min(cost.build, busy_seconds([&] {
                                  vde_shape_new_mesh(reinterpret_cast<const vde_vec3 *>(part.vertices.data()),
                                                     part.vertices.size(), part.triangles[0].data(),
                                                     part.triangles.size(), &options, &mesh);
                              }));
        cost.mesh_bytes = heap_bytes() - before;
        if (builder == VDE_BUILDER_TOP_DOWN) {
            cost.topology = std::min(cost.topology, busy_seconds([&] { vde_mesh_is_closed(mesh); }));
            cost.topology_bytes = heap_bytes() - before - cost.mesh_bytes;
        }
        vde_shape_release(mesh);
    }
    return cost;
}

void compare(const std::string &what, double small, double large, const char *unit) {
    print((what + ", one million").c_str(), small, unit);
    print_at_most((what + ", ten million over one").c_str(), large / small, 13);
}

void ordinary() {
    const Part small = handwheel(1000, 500), large = handwheel(3125, 1600);
    const std::string builders[] = {"top-down", "bottom-up", "insertion"};
    for (std::uint32_t builder = 0; builder < 3; builder++) {
        const Cost one = cost_of(small, builder), ten = cost_of(large, builder);
        compare("build " + builders[builder], one.build * 1e3, ten.build * 1e3, "ms");
        compare("memory " + builders[builder], one.mesh_bytes / 1e6, ten.mesh_bytes / 1e6, "MB");
        if (builder != VDE_BUILDER_TOP_DOWN) continue;
        compare("topology", one.topology * 1e3, ten.topology * 1e3, "ms");
        compare("memory of the topology", one.topology_bytes / 1e6, ten.topology_bytes / 1e6, "MB");
    }
}

/// Each query has meshes of its own, so that it pays for whatever is made when first needed.
double time_awkward(int kind, bool is_closed, int query, std::size_t count) {
    vde_shape *meshes[2];
    const double build = busy_seconds([&] { awkward_pair(kind, is_closed, count, VDE_BUILDER_TOP_DOWN, meshes); });
    const double time = query < 0 ? build : busy_seconds([&] { awkward_query(query, kind, meshes); });
    for (vde_shape *mesh : meshes) vde_shape_release(mesh);
    return time;
}

void awkward(std::size_t count) {
    std::printf("\n%-39s %9zu %9zu triangles; quadratic would be 16 times\n", "ms for", count, 4 * count);
    for (int kind = 0; kind < AWKWARD_KINDS; kind++)
        for (const bool is_closed : {true, false})
            for (int query = -1; query < AWKWARD_QUERIES; query++) {
                if (!is_closed && !awkward_minds_holes(query)) continue;
                const double small = time_awkward(kind, is_closed, query, count);
                const double large = time_awkward(kind, is_closed, query, 4 * count);
                std::printf("%-12s %-6s %-19s %9.3f %9.3f %7.1f times\n", awkward_kinds[kind],
                            is_closed ? "closed" : "open", query < 0 ? "two builds" : awkward_queries[query],
                            small * 1e3, large * 1e3, large / small);
                std::fflush(stdout);
            }
}

} // namespace

/// With a number of triangles, only the awkward meshes.
int main(int count, char **arguments) {
    vde_set_thread_count(1);
    if (count == 1) ordinary();
    awkward(count == 1 ? 8000 : std::stoul(arguments[1]));
}
