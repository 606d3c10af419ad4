// The builders, refits, self-intersections and curves, on a million triangles.
#include "parts.hpp"
#include "timing.hpp"

#include <string>

#ifdef VDE_BENCH_CGAL
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <CGAL/Surface_mesh.h>
#endif

using namespace bench;

namespace {

const char *const builder_names[3] = {"top-down", "bottom-up", "insertion"};

MeshOptions with_builder(int builder) {
    MeshOptions options;
    options.builder = Builder(builder);
    return options;
}

void build_and_refit(const Part &part, const std::string &threads) {
    std::vector<Point3D> bent = part.vertices;
    for (Point3D &vertex : bent) vertex.z += 0.1 * std::sin(2 * vertex.x);
    const Shape shape = part.shape();
    std::vector<std::function<void()>> rivals;
    for (int builder = 0; builder < 3; builder++) rivals.push_back([&, builder] { part.shape(with_builder(builder)); });
    rivals.push_back([&] { (void)deformed(shape, bent); });
    const std::vector<double> times = race(5, rivals);
    for (int i = 0; i < 3; i++) print_time(("build, " + std::string(builder_names[i]) + threads).c_str(), times[i]);
    print_time(("refit" + threads).c_str(), times[3]);
    print_at_least(("top-down build over bottom-up" + threads).c_str(), times[0] / times[1], 2);
    print_at_least(("top-down build over refit" + threads).c_str(), times[0] / times[3], 5);
}

void quality(const Part &part) {
    Random random(1);
    std::vector<Ray3Dd> rays(200000);
    for (Ray3Dd &ray : rays) {
        ray.origin = random.direction() * 3;
        ray.direction = part.vertices[std::size_t(random.between(0, double(part.vertices.size())))] +
                        random.in_cube() * 0.1 - ray.origin;
    }
    for (int builder = 0; builder < 3; builder++) {
        const Shape shape = part.shape(with_builder(builder));
        const std::string name = builder_names[builder];
        const auto cast = [&] { (void)shape.raycast_batch(rays); };
        const MeshInfo info = mesh_info(shape);
        print((name + ": SAH cost").c_str(), info.sah_cost, "");
        print((name + ": size").c_str(), double(info.bytes) / double(info.tri_count), "bytes a triangle");
        print((name + ": box tests").c_str(), double(count_work(cast).box_tests) / double(rays.size()), "a ray");
        print_time((name + ": one ray").c_str(), race(3, {cast})[0] / double(rays.size()));
    }
}

void curves(const Part &part) {
    const Shape shape = part.shape();
    const Pose pose = Pose::rotation({1, 2, 3}, 1).translated({0.3, 0.2, 0.1});
    const std::vector<double> times = race(3, {[&] { (void)triangle_pairs(shape, {}, shape, pose); },
                                               [&] { (void)intersection_curves(shape, {}, shape, pose); },
                                               [&] { (void)plane_curves(shape, pose, {}, {1, 0, 0}); }});
    print("two copies that cross", double(triangle_pairs(shape, {}, shape, pose).size()), "pairs");
    print_time("their triangle pairs", times[0]);
    print_time("their curves", times[1]);
    print_time("the curves of a plane", times[2]);
}

#ifdef VDE_BENCH_CGAL
/// Returns whether it finds the same pairs. Its own mesh is made before the clock starts.
bool beside_cgal(const Part &part, const std::vector<TrianglePair> &ours, double our_time) {
    using Mesh = CGAL::Surface_mesh<CGAL::Epick::Point_3>;
    Mesh mesh;
    for (const Point3D &p : part.vertices) mesh.add_vertex({p.x, p.y, p.z});
    for (const auto &[a, b, c] : part.triangles)
        mesh.add_face(Mesh::Vertex_index(a), Mesh::Vertex_index(b), Mesh::Vertex_index(c));
    std::vector<std::pair<Mesh::Face_index, Mesh::Face_index>> theirs;
    const double time = race(2, {[&] {
                                 theirs.clear();
                                 CGAL::Polygon_mesh_processing::self_intersections(mesh, std::back_inserter(theirs));
                             }})[0];
    print_time("CGAL's self_intersections", time);
    print_at_least("CGAL's time over ours, with our build", time / our_time, 3);
    for (auto &[a, b] : theirs)
        if (b < a) std::swap(a, b);
    std::sort(theirs.begin(), theirs.end());
    return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), [](TrianglePair pair, const auto &other) {
        return pair.a == other.first.idx() && pair.b == other.second.idx();
    });
}
#else
bool beside_cgal(const Part &, const std::vector<TrianglePair> &, double) {
    std::puts("CGAL is not installed, so it is not measured.");
    return true;
}
#endif

bool self_intersection(Part part) {
    // A dent that pushes the top of the tube through its bottom.
    for (Point3D &p : part.vertices) p.z -= 0.9 * std::exp(-20 * std::pow((p - Point3D(1, 0, 0.4)).norm(), 2));
    const Shape shape = part.shape();
    std::vector<TrianglePair> pairs;
    const std::vector<double> times =
        race(3, {[&] { pairs = self_intersections(shape); }, [&] { (void)self_intersections(part.shape()); }});
    print("self-intersections", double(pairs.size()), "pairs");
    print_time("finding them", times[0]);
    print_time("the same with the build", times[1]);
    return beside_cgal(part, pairs, times[1]);
}

} // namespace

int main() {
    const Part part = handwheel(1250, 400);
    build_and_refit(part, ", all cores");
    vde_set_thread_count(1);
    build_and_refit(part, ", one thread");
    quality(part);
    curves(part);
    if (self_intersection(part)) return 0;
    std::puts("error: CGAL finds other pairs");
    return 1;
}
