#include "topology.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace {

std::size_t hash_of(const Point3D &point) {
    std::uint64_t hash = 0;
    // Adding 0 turns -0 into 0, which it equals.
    for (const double coordinate : {point.x + 0.0, point.y + 0.0, point.z + 0.0}) {
        std::uint64_t bits;
        std::memcpy(&bits, &coordinate, sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
    }
    return std::size_t(hash);
}

/// A half-edge, as it is filed under its lower vertex.
struct EdgeUse {
    std::uint32_t upper, triangle;
    std::uint8_t corner;
    bool is_rising, is_paired;
};

bool is_degenerate(const Triangle &t, const std::vector<std::uint32_t> &welded) {
    return welded[t[0]] == welded[t[1]] || welded[t[1]] == welded[t[2]] || welded[t[2]] == welded[t[0]];
}

/// Whether two triangles leave their common edge in the same direction.
bool is_folded(const Mesh &mesh, const EdgeUse &a, const EdgeUse &b) {
    const Vector3D first = mesh.area_vector(mesh.triangles[a.triangle]),
                   second = mesh.area_vector(mesh.triangles[b.triangle]);
    const double dot = first.dot(second) * (a.is_rising == b.is_rising ? 1 : -1);
    return dot > 0 && dot * dot > (1 - 1e-10) * first.dot(first) * second.dot(second);
}

/// The best partner for `use` among the uses after it, or null. One that runs the other way agrees on the outside.
EdgeUse *partner_of(const Mesh &mesh, EdgeUse *use, EdgeUse *end) {
    constexpr int lookahead = 16;
    EdgeUse *best = nullptr;
    for (EdgeUse *other = use + 1; other < end && other - use <= lookahead; other++) {
        if (other->is_paired || is_folded(mesh, *use, *other)) continue;
        if (other->is_rising != use->is_rising) return other;
        if (!best) best = other;
    }
    return best;
}

} // namespace

std::vector<std::vector<std::uint32_t>> DisjointSets::sets() {
    std::vector<std::vector<std::uint32_t>> all;
    std::vector<std::uint32_t> index(parents_.size());
    for (std::uint32_t item = 0; item < parents_.size(); item++) {
        if (find(item) == item) {
            index[item] = std::uint32_t(all.size());
            all.emplace_back();
        }
        all[index[find(item)]].push_back(item);
    }
    return all;
}

std::vector<std::uint32_t> weld(const std::vector<Point3D> &points) {
    std::size_t size = 16;
    while (size < 2 * points.size()) size *= 2;
    std::vector<std::uint32_t> table(size, VDE_NO_INDEX), welded(points.size());
    for (std::uint32_t i = 0; i < points.size(); i++) {
        std::size_t slot = hash_of(points[i]) & (size - 1);
        while (table[slot] != VDE_NO_INDEX && points[table[slot]] != points[i]) slot = (slot + 1) & (size - 1);
        if (table[slot] == VDE_NO_INDEX) table[slot] = i;
        welded[i] = table[slot];
    }
    return welded;
}

std::vector<std::uint32_t> weld(const std::vector<Point3D> &points, double tolerance) {
    std::vector<std::uint32_t> welded = weld(points);
    if (!(tolerance > 0)) return welded;
    // Cells are so much wider than the tolerance that most points need to look in only one.
    const auto cell_of = [&](const Point3D &point) {
        const Point3D scaled = point / (16 * tolerance);
        return Point3D(std::round(scaled.x), std::round(scaled.y), std::round(scaled.z));
    };
    std::unordered_multimap<std::size_t, std::uint32_t> cells;
    for (std::uint32_t i = 0; i < points.size(); i++) {
        if (welded[i] != i) {
            welded[i] = welded[welded[i]];
            continue;
        }
        const Vector3D margin(tolerance, tolerance, tolerance);
        const Point3D low = cell_of(points[i] - margin), high = cell_of(points[i] + margin);
        for (int corner = 0; corner < (low == high ? 1 : 8); corner++) {
            const Point3D cell(corner & 1 ? high.x : low.x, corner & 2 ? high.y : low.y, corner & 4 ? high.z : low.z);
            for (auto [each, end] = cells.equal_range(hash_of(cell)); each != end; ++each)
                if ((points[each->second] - points[i]).norm() <= tolerance)
                    welded[i] = std::min(welded[i], each->second);
        }
        if (welded[i] == i) cells.emplace(hash_of(cell_of(points[i])), i);
    }
    return welded;
}

Adjacency::Adjacency(const Mesh &mesh, const std::vector<std::uint32_t> &welded, bool first_edges_only)
    : components(mesh.triangles.size()) {
    const auto for_each_edge = [&](auto visit) {
        for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); triangle++) {
            const Triangle &t = mesh.triangles[triangle];
            if (first_edges_only ? welded[t[0]] == welded[t[1]] : is_degenerate(t, welded)) continue;
            for (std::uint8_t corner = 0; corner < (first_edges_only ? 1 : 3); corner++) {
                const std::uint32_t from = welded[t[corner]], to = welded[t[(corner + 1) % 3]];
                visit(std::min(from, to), EdgeUse{std::max(from, to), triangle, corner, from < to, false});
            }
        }
    };
    // A counting sort by the lower vertex. Each entry is first where that vertex's uses start, and then where they end.
    std::vector<std::size_t> ends(welded.size() + 1);
    for_each_edge([&](std::uint32_t lower, const EdgeUse &) { ends[lower + 1]++; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<EdgeUse> uses(ends.back());
    for_each_edge([&](std::uint32_t lower, const EdgeUse &use) { uses[ends[lower]++] = use; });

    EdgeUse *use = uses.data();
    for (const std::size_t count : ends) {
        EdgeUse *const last = uses.data() + count;
        std::sort(use, last, [](const EdgeUse &a, const EdgeUse &b) {
            return a.upper != b.upper ? a.upper < b.upper : a.triangle < b.triangle;
        });
        for (EdgeUse *end = use; use < last; use++) {
            while (end < last && end->upper == use->upper) end++;
            if (use->is_paired) continue;
            if (EdgeUse *partner = partner_of(mesh, use, end)) {
                partner->is_paired = true;
                components.unite(use->triangle, partner->triangle);
            } else {
                boundary.push_back({use->triangle, use->corner});
            }
        }
    }
}

Shells::Shells(const Mesh &mesh) {
    const std::vector<std::uint32_t> welded = weld(mesh.vertices);
    Adjacency adjacency(mesh, welded);
    DisjointSets &components = adjacency.components;
    boundary = std::move(adjacency.boundary);

    std::vector<std::uint32_t> first_triangle(boundary.empty() ? 0 : welded.size(), VDE_NO_INDEX);
    for (const auto &[triangle, corner] : boundary) {
        for (const std::uint32_t end : {corner, (corner + 1) % 3}) {
            std::uint32_t &first = first_triangle[welded[mesh.triangles[triangle][end]]];
            if (first == VDE_NO_INDEX) first = triangle;
            components.unite(first, triangle);
        }
    }
    std::vector<bool> is_open(mesh.triangles.size());
    for (const HalfEdge &edge : boundary) is_open[components.find(edge.triangle)] = true;
    for (std::vector<std::uint32_t> &triangles : components.sets())
        if (const std::uint32_t root = triangles[0]; !is_degenerate(mesh.triangles[root], welded))
            shells.push_back({std::move(triangles), !is_open[root]});
}
