// Both BSP trees beside the BVH: the time of a build, its bytes, and the time of each query, all on one thread.
#include "parts.hpp"
#include "timing.hpp"

#include <string>

namespace {

using namespace bench;

/// Builds a tree, and prints what that takes.
template <class Build> auto built(const std::string &name, const Part &part, Build build) {
    print_time((name + ": build").c_str(), race(3, {[&] { build(); }})[0]);
    const double before = heap_bytes();
    auto tree = build();
    print((name + ": bytes for each triangle").c_str(), (heap_bytes() - before) / double(part.triangles.size()), "B");
    return tree;
}

/// Floors of rooms with doorways, as blocks that overlap where they meet. About 3 across.
Part building(int rooms, int floors) {
    Part part;
    const double side = 3.0 / rooms, wall = side / 20;
    const auto add_block = [&](const Point3D &low, const Vector3D &size) {
        const auto first = std::uint32_t(part.vertices.size());
        for (int i = 0; i < 8; i++)
            part.vertices.push_back(low + Vector3D(size.x * (i & 1), size.y * (i >> 1 & 1), size.z * (i >> 2)));
        const std::uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                           {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
        for (const auto &face : faces)
            for (int i = 1; i < 3; i++)
                part.triangles.push_back({first + face[0], first + face[i], first + face[i + 1]});
    };
    for (int floor = 0; floor < floors; floor++) {
        const double level = side * (floor - floors / 2.0);
        add_block({-1.5, -1.5, level}, {3, 3, wall});
        for (int room = 0; room < rooms * rooms; room++) {
            const Point3D corner(side * (room / rooms) - 1.5, side * (room % rooms) - 1.5, level);
            add_block(corner, {0.7 * side, wall, side});
            add_block(corner, {wall, 0.7 * side, side});
        }
    }
    return part;
}

void compare(const std::string &name, const Part &part) {
    std::printf("%s, %zu triangles\n", name.c_str(), part.triangles.size());
    const Shape mesh = built("  BVH", part, [&] { return part.shape(); });
    // The mesh works out its topology once, for whoever asks first.
    (void)is_closed(mesh);
    const AxisBsp axis = built("  axis-aligned BSP", part, [&] { return AxisBsp(mesh); });
    const SolidBsp solid = built("  solid BSP", part, [&] { return SolidBsp(mesh); });

    // Each motion starts in the part's box or near it, with room for the shapes, and is as long as the part is wide.
    const double radius = 0.02;
    const AABB3D box = *mesh.aabb();
    Random random(1);
    const auto near_part = [&] {
        return Point3D(random.between(box.min.x, box.max.x), random.between(box.min.y, box.max.y),
                       random.between(box.min.z, box.max.z));
    };
    std::vector<Point3D> points(20000);
    std::generate(points.begin(), points.end(), near_part);
    std::vector<Ray3Dd> moves;
    while (moves.size() < points.size()) {
        const Point3D start = near_part() + 0.3 * random.in_cube();
        if (!mesh.contains_point({}, start) && !mesh.closest_point({}, start, 2 * radius))
            moves.emplace_back(start, 3 * (near_part() - start).normalized());
    }
    std::vector<Point3D> corners(16);
    std::generate(corners.begin(), corners.end(), [&] { return radius * random.direction(); });
    const Shape hull = Shape::hull(corners), ball = Shape::sphere(radius);

    std::vector<const char *> names;
    std::vector<std::function<void()>> rivals;
    const auto enter = [&](const char *what, const auto &inputs, auto query) {
        names.push_back(what);
        rivals.push_back([&inputs, query] {
            for (const auto &input : inputs) (void)query(input);
        });
    };
    enter("  ray: BVH", moves, [&](auto &ray) { return mesh.raycast(ray, 1); });
    enter("  ray: axis-aligned BSP", moves, [&](auto &ray) { return axis.raycast(ray, 1); });
    enter("  segment: solid BSP", moves, [&](auto &ray) { return solid.trace_segment({}, ray.origin, ray.direction); });
    enter("  point inside: BVH", points, [&](auto &point) { return mesh.contains_point({}, point); });
    enter("  point inside: solid BSP", points, [&](auto &point) { return solid.contains_point({}, point); });
    const auto cast_of = [&](const Shape &shape) {
        return [&mesh, shape](const Ray3Dd &ray) {
            return cast(mesh, {}, shape, {Pose::translation(ray.origin), Pose::translation(ray.at(1))});
        };
    };
    enter("  moving sphere: cast on the BVH", moves, cast_of(ball));
    enter("  moving cylinder: cast on the BVH", moves, cast_of(Shape::cylinder(radius, radius)));
    enter("  moving hull of 16 points: cast on the BVH", moves, cast_of(hull));
    enter("  moving sphere: solid BSP", moves,
          [&](auto &ray) { return solid.trace_sphere({}, radius, ray.origin, ray.direction); });
    enter("  moving cylinder: solid BSP", moves,
          [&](auto &ray) { return solid.trace_cylinder({}, radius, radius, {0, 0, 1}, ray.origin, ray.direction); });
    enter("  moving hull of 16 points: solid BSP", moves,
          [&](auto &ray) { return solid.trace_convex({}, hull, Pose::translation(ray.origin), ray.direction); });
    const std::vector<double> times = race(3, rivals);
    for (std::size_t i = 0; i < times.size(); i++) print_time(names[i], times[i] / double(points.size()));
}

} // namespace

int main() {
    set_thread_count(1);
    compare("building", building(10, 4));
    compare("bush", bush(0.8, 1.5, 1, 256, 4));
    compare("handwheel", handwheel(300, 100));
}
