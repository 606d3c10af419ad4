// Which triangles of a mesh hang together.
#pragma once
#include "../model/mesh.hpp"

#include <numeric>

/// Union-find, with path halving. The root of a set is its lowest member.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::uint32_t find(std::uint32_t item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }

    void unite(std::uint32_t a, std::uint32_t b) {
        a = find(a), b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

    /// The members of each set, in order.
    std::vector<std::vector<std::uint32_t>> sets();

private:
    std::vector<std::uint32_t> parents_;
};

/// The triangle's edge from `corner` to the next.
struct HalfEdge {
    std::uint32_t triangle, corner;
};

/// For each point, the lowest index of an equal one.
std::vector<std::uint32_t> weld(const std::vector<Point3D> &points);

/// For each point, the index of one that stands for all those within about `tolerance` of it.
std::vector<std::uint32_t> weld(const std::vector<Point3D> &points, double tolerance);

/// Pairs off the triangles at each edge. Where more than two meet, neighbours in the mesh's order are paired, since
/// exporters write one solid after another. Triangles that lie on each other are never paired.
struct Adjacency {
    /// Of triangles. One with two equal corners is alone in its set.
    DisjointSets components;
    /// The edges that have no partner.
    std::vector<HalfEdge> boundary;

    /// `welded` gives each vertex's representative. With `first_edges_only`, each triangle just shows which side of its
    /// first edge a surface lies on.
    Adjacency(const Mesh &mesh, const std::vector<std::uint32_t> &welded, bool first_edges_only = false);
};

struct Shell {
    std::vector<std::uint32_t> triangles;
    bool is_closed;
};

/// Open shells that share a vertex are one, so that a crack does not divide a solid. Triangles with two equal corners
/// are left out.
struct Shells {
    std::vector<Shell> shells;
    std::vector<HalfEdge> boundary;

    explicit Shells(const Mesh &mesh);
};
