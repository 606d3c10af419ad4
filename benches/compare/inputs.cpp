#include "inputs.hpp"

#include "files.hpp"
#include "gearbox.hpp"

#include <numeric>
#include <stdexcept>
#include <unordered_map>

namespace compare {

std::uint64_t support_calls;

namespace {

using vde::collision::Shape;

/// Without the triangles that have no area, which some peers refuse.
Part proper_mesh(const std::string &path) {
    const Part all = read_stl(path);
    Part kept{all.vertices, {}};
    for (std::size_t i = 0; i < all.triangles.size(); i++)
        if (triangle_of(all, i).normal() != Vector3D()) kept.triangles.push_back(all.triangles[i]);
    if (kept.triangles.empty()) throw std::runtime_error(path + ": has no triangle with an area");
    return kept;
}

/// A square in z = 0, of a grid whose points are shifted at random.
Part sheet(Random &random, std::size_t triangles) {
    const auto cells = std::uint32_t(std::ceil(std::sqrt(double(triangles) / 2))), row = cells + 1;
    Part part;
    for (std::uint32_t at = 0; at < row * row; at++) {
        const std::uint32_t x = at / row, y = at % row;
        part.vertices.push_back(Point3D(x, y, 0) + times(random.in_cube(), {0.2, 0.2, 0}));
        if (x < cells && y < cells)
            part.triangles.insert(part.triangles.end(), {{at, at + row, at + row + 1}, {at, at + row + 1, at + 1}});
    }
    return part;
}

/// The second copy is turned and slid in until it touches the first, and then moved on by a share of the diagonal.
MeshPairs near_copies(Random &random, Part mesh, MeshPairs::Query query, bool stays_level) {
    struct Spread {
        std::size_t count;
        double low, high;
    };
    const Spread spreads[] = {{256, -0.02, 0.02}, {32, -0.25, 0}, {128, 0.001, 0.05}}, spread = spreads[int(query)];
    const auto turn = [&] {
        return stays_level ? Pose::rotation({0, 0, 1}, random.between(0, 2 * bench::pi)) : random.turn();
    };
    const Vector3D axes(1, 1, stays_level ? 0 : 1);
    const Shape shape = mesh.shape();
    const AABB3D box = bounds_of(mesh.vertices);
    const double diagonal = (box.max - box.min).norm();

    MeshPairs made{query, std::move(mesh), turn(), {}};
    made.a = made.a.translated(times(random.in_cube(), axes) * diagonal);
    while (made.b.size() < spread.count) {
        const Pose turned = turn();
        const Vector3D out = times(random.direction(), axes).normalized() * diagonal;
        const Vector3D to_centre = made.a.apply(centre_of(box)) - turned.apply(centre_of(box));
        const auto at = [&](double share) { return turned.translated(to_centre + out * share); };
        const auto touches = [&](double share) { return intersect(shape, made.a, shape, at(share)); };
        double inside = 0, outside = 1;
        for (int step = 0; step < 9; step++) {
            const double middle = (inside + outside) / 2;
            (touches(middle) ? inside : outside) = middle;
        }
        const double share = outside + random.between(spread.low, spread.high);
        if (query != MeshPairs::Query::distance || !touches(share)) made.b.push_back(at(share));
    }
    return made;
}

/// With `before` applied ahead of each pose, and `after` behind it.
MeshPairs reposed(MeshPairs pairs, const Pose &after, const Pose &before = {}) {
    pairs.a = after * pairs.a * before;
    for (Pose &pose : pairs.b) pose = after * pose * before;
    return pairs;
}

Part subdivided(const Part &coarse) {
    Part fine{coarse.vertices, {}};
    std::unordered_map<std::uint64_t, std::uint32_t> middles(2 * coarse.triangles.size());
    const auto middle = [&](std::uint32_t a, std::uint32_t b) {
        const auto [at, is_new] =
            middles.insert({std::uint64_t(std::min(a, b)) << 32 | std::max(a, b), std::uint32_t(fine.vertices.size())});
        if (is_new) fine.vertices.push_back((coarse.vertices[a] + coarse.vertices[b]) / 2);
        return at->second;
    };
    for (const auto &[a, b, c] : coarse.triangles) {
        const std::uint32_t ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
        fine.triangles.insert(fine.triangles.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
    return fine;
}

constexpr std::size_t convex_count = 4096;
constexpr Vector3D convex_half(1, 0.7, 0.5);

std::vector<Point3D> on_ellipsoid(Random &random, std::size_t count) {
    std::vector<Point3D> points(count);
    for (Point3D &point : points) point = times(random.direction(), convex_half);
    return points;
}

Point3D farthest(const std::vector<Point3D> &points, const Vector3D &direction) {
    const Point3D *best = &points[0];
    double reach = best->dot(direction);
    for (const Point3D &point : points)
        if (const double along = point.dot(direction); along > reach) reach = along, best = &point;
    return *best;
}

Point3D mean(const std::vector<Point3D> &points) {
    return std::accumulate(points.begin(), points.end(), Point3D()) / double(points.size());
}

/// Two poses of a convex shape that share an inner point, or else have a slab between them.
template <class Support>
std::pair<Pose, Pose> near_pair(Random &random, const Point3D &inner, Support support, bool overlaps) {
    Pose a = random.turn(), b = random.turn();
    const Vector3D shift = random.in_cube() * 10, across = random.direction();
    const Point3D tip_a = support(inverse(a).apply(across)), tip_b = support(inverse(b).apply(-across));
    a = a.translated(shift);
    if (overlaps) {
        const double share = random.between(0.7, 0.99);
        // The last term keeps the shared point off the line of centres, which is a degenerate start for GJK.
        const auto below = [&](const Point3D &tip) {
            return inner + (tip - inner) * share + (support(random.direction()) - inner) * (0.5 - share / 2);
        };
        const Point3D in_a = below(tip_a), in_b = below(tip_b);
        return {a, b.translated(a.apply(in_a) - b.apply(in_b))};
    }
    b = b.translated(a.apply(inner) - b.apply(inner));
    return {a, b.translated(across * (across.dot(a.apply(tip_a) - b.apply(tip_b)) + random.between(0.001, 0.2)))};
}

std::int32_t cloud_support(void *user, const vde_vec3 *direction, vde_vec3 *out) {
    support_calls++;
    const Point3D point = farthest(*static_cast<const std::vector<Point3D> *>(user), *direction);
    *out = {point.x, point.y, point.z};
    return 0;
}

} // namespace

MeshPairs mesh_pairs(const Sources &sources, MeshPairs::Query query) {
    Random random(sources.seed);
    return near_copies(random, proper_mesh(sources.mesh), query, false);
}

MeshPairs flush_pairs(const Sources &sources, MeshPairs::Query query, bool is_slanted) {
    Random random(sources.seed);
    const MeshPairs level = near_copies(random, sheet(random, proper_mesh(sources.mesh).triangles.size()), query, true);
    return is_slanted ? reposed(level, random.turn()) : level;
}

MeshPairs far_pairs(const Sources &sources, MeshPairs::Query query, bool by_vertices) {
    const Pose away = Pose::translation({1e9, -1e9, 1e9});
    MeshPairs pairs = mesh_pairs(sources, query);
    if (by_vertices) pairs.mesh = posed(away, pairs.mesh);
    return reposed(pairs, away, by_vertices ? inverse(away) : Pose());
}

TrianglePairs triangle_pairs(const Sources &sources) {
    const MeshPairs copies = mesh_pairs(sources, MeshPairs::Query::pairs);
    const auto box_of = [](const Triangle3D &t) { return bounds_of(std::array{t.v0, t.v1, t.v2}); };
    // Slivers are left out, since inexact peers would differ on them.
    const auto is_proper = [](const Triangle3D &t) {
        return (t.v1 - t.v0).cross(t.v2 - t.v0).norm() > 1e-9 * (t.v1 - t.v0).dot(t.v1 - t.v0);
    };
    vde::collision::World boxes;
    for (std::size_t i = 0; i < copies.mesh.triangles.size(); i++) {
        const AABB3D box = box_of(triangle_of(copies.mesh, i));
        boxes.add(Shape::box((box.max - box.min) / 2), Pose::translation(centre_of(box)));
    }
    std::vector<std::array<Triangle3D, 2>> found;
    for (const Pose &pose : copies.b) {
        const Part second = posed(inverse(copies.a) * pose, copies.mesh);
        for (std::size_t i = 0; i < second.triangles.size(); i++) {
            const Triangle3D b = triangle_of(second, i);
            for (std::uint32_t near : boxes.intersect(box_of(b)))
                if (const Triangle3D a = triangle_of(copies.mesh, near); is_proper(a) && is_proper(b))
                    found.push_back({a, b});
        }
    }
    if (found.empty()) throw std::runtime_error(sources.mesh + ": its copies have no triangles near each other");

    Random random(sources.seed);
    TrianglePairs sample;
    for (std::size_t i = 0; i < std::min<std::size_t>(found.size(), 65536); i++) {
        std::swap(found[i], found[i + std::size_t(random.between(0, double(found.size() - i)))]);
        sample.a.push_back(found[i][0]), sample.b.push_back(found[i][1]);
    }
    return sample;
}

Rays rays(const Sources &sources, std::size_t least_triangles, std::size_t count) {
    Rays made{read_stl(sources.mesh), {}};
    while (made.mesh.triangles.size() < least_triangles) made.mesh = subdivided(made.mesh);
    const AABB3D box = bounds_of(made.mesh.vertices);
    Random random(sources.seed);
    const auto within = [&](double share) {
        return centre_of(box) + times(box.max - box.min, random.in_cube()) * share;
    };
    while (made.rays.size() < count) {
        const Point3D origin = within(1);
        made.rays.emplace_back(origin, (within(0.5) - origin).normalized());
    }
    return made;
}

ConvexPairs convex_pairs(const Sources &sources, ConvexPairs::Kind kind, std::size_t corners, bool wants_depth) {
    using Kind = ConvexPairs::Kind;
    Random random(sources.seed);
    ConvexPairs made{kind, wants_depth, {}, kind == Kind::cylinder ? Vector3D(0.5, 0.5, 1) : convex_half, {}, {}};
    if (kind == Kind::hull) {
        const auto hull = hull_geometry(Shape::hull(on_ellipsoid(random, corners)));
        made.hull = {hull.vertices, hull.triangles};
    }
    const auto support = [&](const Vector3D &d) {
        if (kind == Kind::hull) return farthest(made.hull.vertices, d);
        const Vector3D sides = kind == Kind::box ? Vector3D(std::copysign(1, d.x), std::copysign(1, d.y), 0)
                                                 : Vector3D(d.x, d.y, 0).normalized();
        return times(made.half, sides + Vector3D(0, 0, std::copysign(1, d.z)));
    };
    const Point3D inner = kind == Kind::hull ? mean(made.hull.vertices) : Point3D();
    while (made.a.size() < convex_count) {
        const auto [a, b] = near_pair(random, inner, support, wants_depth);
        made.a.push_back(a), made.b.push_back(b);
    }
    return made;
}

Callbacks callbacks(const Sources &sources, std::size_t points, bool wants_distance) {
    Random random(sources.seed);
    Callbacks made{wants_distance, {}, {}, {}};
    // The callbacks point into it.
    made.clouds.reserve(2 * convex_count);
    while (made.a.size() < convex_count) {
        const Part cloud{on_ellipsoid(random, points), {}};
        const auto support = [&](const Vector3D &direction) { return farthest(cloud.vertices, direction); };
        const auto [a, b] =
            near_pair(random, mean(cloud.vertices), support, !wants_distance && random.between(0, 1) < 0.5);
        made.a.push_back({cloud_support, &made.clouds.emplace_back(posed(a, cloud).vertices)});
        made.b.push_back({cloud_support, &made.clouds.emplace_back(posed(b, cloud).vertices)});
    }
    return made;
}

MovingBoxes moving_boxes(const Sources &sources, std::size_t count, std::size_t frames, int dimensions) {
    Random random(sources.seed);
    const Vector3D axes(dimensions > 2, dimensions > 1, 1);
    const double reach = std::pow(double(count) / 2, 1.0 / dimensions);
    MovingBoxes made;
    made.centres.resize(frames + 1);
    while (made.half.size() < count) {
        made.half.push_back(Vector3D(0.5, 0.5, 0.5) + random.in_cube() / 4);
        const Vector3D start = times(random.in_cube(), axes) * reach, velocity = times(random.in_cube(), axes) * 0.1;
        for (std::size_t frame = 0; frame <= frames; frame++)
            made.centres[frame].push_back(start + velocity * double(frame));
    }
    return made;
}

Assembly assembly(const Sources &sources, double tolerance, double clearance) {
    Assembly made = sources.scene.empty() ? gearbox(sources.seed) : read_scene(sources.scene);
    made.tolerance = tolerance, made.clearance = clearance;
    return made;
}

} // namespace compare
