#include "rows.hpp"

#include <memory>

namespace compare {
namespace {

using Names = std::vector<std::string>;
using Query = MeshPairs::Query;

std::size_t operations_of(const TrianglePairs &in) { return in.a.size(); }
std::size_t operations_of(const Callbacks &in) { return in.a.size(); }
std::size_t operations_of(const ConvexPairs &in) { return in.a.size(); }
std::size_t operations_of(const Rays &in) { return in.rays.size(); }
std::size_t operations_of(const Build &) { return 1; }
std::size_t operations_of(const MeshPairs &in) { return in.b.size(); }
std::size_t operations_of(const MovingBoxes &in) { return in.centres.size() - 1; }
std::size_t operations_of(const Assembly &) { return 1; }

template <class Make, class... Arguments> Maker maker(Make make, Arguments... arguments) {
    return [=](const Sources &sources) {
        using Input = decltype(make(sources, arguments...));
        const auto input = std::make_shared<Input>(make(sources, arguments...));
        Workload workload{operations_of(*input), [input](Backend &backend) { return backend.job(*input); }};
        if constexpr (std::is_same_v<Input, MovingBoxes>) workload.boxes = input.get();
        if constexpr (std::is_same_v<Input, Build>) workload.triangles = input->mesh.triangles.size();
        return workload;
    };
}

Build build(const Sources &sources, std::size_t least_triangles) { return {rays(sources, least_triangles, 16)}; }

void add_convex_rows(std::vector<Row> &rows) {
    rows.push_back({"gjk-intersect-8", maker(callbacks, 8, false), {"parry", "ccd"}, 1e-3, 1.3});
    rows.push_back({"gjk-intersect-64", maker(callbacks, 64, false), {"parry", "ccd"}, 1e-3, 1.1});
    rows.push_back({"gjk-distance-8", maker(callbacks, 8, true), {"parry"}, 1e-4, 1.3});
    rows.push_back({"gjk-distance-64", maker(callbacks, 64, true), {"parry"}, 1e-4, 1.1});

    using Kind = ConvexPairs::Kind;
    const Names peers{"coal", "coal-nesterov", "fcl", "fcl-indep", "parry", "bullet", "bullet-epa2"};
    const auto add = [&](const std::string &name, Kind kind, std::size_t corners, bool wants_depth, double target) {
        rows.push_back({"convex-" + name, maker(convex_pairs, kind, corners, wants_depth), peers, 1e-3, target});
    };
    add("distance-hull32", Kind::hull, 32, false, 1.5);
    add("distance-hull500", Kind::hull, 500, false, 1.8);
    add("distance-box", Kind::box, 0, false, 1.4);
    add("distance-cylinder", Kind::cylinder, 0, false, 1.1);
    add("depth-hull32", Kind::hull, 32, true, 1.3);
    add("depth-hull500", Kind::hull, 500, true, 2.5);
    add("depth-box", Kind::box, 0, true, 10);
    add("depth-cylinder", Kind::cylinder, 0, true, 1.5);
}

void add_mesh_rows(std::vector<Row> &rows) {
    const std::pair<std::string, std::size_t> sizes[] = {{"cad", 0}, {"1m", 500'000}};
    for (const auto &[size, least] : sizes) {
        rows.push_back(
            {"build-" + size, maker(build, least), {"cgal", "embree", "embree-robust", "parry", "coal"}, 1e-4, 1.5});
        rows.back().rival = "embree";
    }
    for (const auto &[size, least] : sizes) {
        const Names peers{"parry", "embree", "embree-robust", "embree-high", "cgal"};
        rows.push_back({"ray-" + size, maker(rays, least, 131072), peers, 1e-4, 0.9});
        rows.back().has_batch = true;
    }
    rows.push_back({"mesh-intersect",
                    maker(mesh_pairs, Query::intersect),
                    {"cgal", "fcl", "coal", "parry", "parry-bvtt"},
                    1e-3,
                    7,
                    true});
    rows.push_back(
        {"mesh-pairs", maker(mesh_pairs, Query::pairs), {"cgal", "fcl", "coal", "parry-bvtt"}, 1e-3, 9, true});
    rows.push_back({"mesh-distance", maker(mesh_pairs, Query::distance), {"fcl", "coal", "parry"}, 1e-5, 12});
}

/// The mesh rows once more, on input that is hard for exact arithmetic.
template <class Make> void add_hard_rows(std::vector<Row> &rows, const std::string &family, Make make, bool flag) {
    const std::pair<const char *, Query> queries[] = {
        {"-intersect", Query::intersect}, {"-pairs", Query::pairs}, {"-distance", Query::distance}};
    for (const auto &[name, query] : queries) {
        const bool is_count = query != Query::distance;
        rows.push_back({family + name, maker(make, query, flag), {is_count ? "cgal" : "parry"}, 1e-5, 3, is_count});
        rows.back().ordinary = maker(mesh_pairs, query);
        rows.back().is_per_pair = query == Query::pairs;
    }
}

void add_world_rows(std::vector<Row> &rows) {
    const Names peers{"parry", "fcl", "coal", "bullet", "bullet-deferred"};
    rows.push_back({"broad-10k", maker(moving_boxes, 10'000, 32, 3), peers, 0, 2});
    rows.push_back({"broad-100k", maker(moving_boxes, 100'000, 8, 3), peers, 0, 1.5});
    rows.push_back({"broad-plane-10k", maker(moving_boxes, 10'000, 32, 2), peers, 0, 1.2});
    rows.push_back({"broad-line-10k", maker(moving_boxes, 10'000, 32, 1), peers, 0, 1});
    // Inexact peers differ on a few pairs of faces that touch by design.
    rows.push_back(
        {"assembly-collide", maker(assembly, 0, 0), {"cgal", "fcl", "coal", "parry", "parry-bvtt"}, 0.05, 3, true});
    rows.push_back({"assembly-check", maker(assembly, 0.1, 1), {"fcl", "coal", "parry-bvtt"}, 0.02, 1});
}

} // namespace

std::vector<Row> all_rows() {
    std::vector<Row> rows{{"tri-tri", maker(triangle_pairs), {"cgal", "fcl", "parry"}, 1e-3, 2, true}};
    add_convex_rows(rows);
    add_mesh_rows(rows);
    add_hard_rows(rows, "far-vertices", far_pairs, true);
    add_hard_rows(rows, "far-poses", far_pairs, false);
    add_hard_rows(rows, "flush-level", flush_pairs, false);
    add_hard_rows(rows, "flush-slanted", flush_pairs, true);
    add_world_rows(rows);
    return rows;
}

} // namespace compare
