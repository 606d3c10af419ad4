#include "patches.hpp"

#include <algorithm>

namespace {

/// Seams are rounded differently on their two sides. Ends this near, as a fraction of the size of all seams, are one.
constexpr double seam_fraction = 1e-5;
/// The most that closing a seam may move a vertex, in millimetres.
constexpr double max_seam_width = 0.005;
/// With more open edges than this over all instances, bodies that are solids alone are left as they are.
constexpr std::size_t max_seam_edges = 2'000'000;

using Members = std::vector<std::uint32_t>;

class Joiner {
public:
    Joiner(const UnfoldedModel &file, Stopwatch &library) : library_(library) {
        std::size_t edges = 0;
        for (Occurrence *leaf : file.leaves)
            if (leaf->instance.prototype && !leaf->instance.prototype->boundary().empty()) {
                pieces_.push_back(leaf);
                edges += leaf->instance.prototype->boundary().size();
            }
        const auto is_solid = [](Occurrence *leaf) { return leaf->instance.prototype->is_solid(); };
        if (edges > max_seam_edges && pieces_.size() > 1)
            pieces_.erase(std::remove_if(pieces_.begin(), pieces_.end(), is_solid), pieces_.end());
    }

    std::vector<std::vector<std::string>> run() {
        if (pieces_.size() < 2) return {};
        DisjointSets parts(pieces_.size());
        std::vector<bool> is_settled(pieces_.size());
        auto [connected, is_open] = match_seams();
        for (const Members &members : connected.sets()) {
            if (members.size() < 2) continue;
            const bool is_closed =
                std::none_of(members.begin(), members.end(), [&, &open = is_open](auto i) { return open[i]; });
            // Seams with T-junctions match only in places, and still enclose a solid.
            if (!is_closed && (solids_among(members) > 1 || !merged(members)->is_solid())) continue;
            for (const std::uint32_t i : members) {
                parts.unite(members[0], i);
                is_settled[i] = true;
            }
        }
        std::map<std::size_t, Members> families;
        for (std::uint32_t i = 0; i < pieces_.size(); i++)
            if (!is_settled[i] && pieces_[i]->node->family) families[pieces_[i]->node->family].push_back(i);
        for (auto &[family, members] : families) {
            if (solids_among(members) > 1)
                members.erase(std::remove_if(members.begin(), members.end(), [&](auto i) { return at(i).is_solid(); }),
                              members.end());
            for (const std::uint32_t i : members) parts.unite(members[0], i);
        }

        std::vector<std::vector<std::string>> renamed;
        for (const Members &members : parts.sets())
            if (members.size() > 1)
                if (std::vector<std::string> paths = replace(members); !paths.empty())
                    renamed.push_back(std::move(paths));
        return renamed;
    }

private:
    Prototype &at(std::uint32_t piece) const { return *pieces_[piece]->instance.prototype; }

    std::size_t solids_among(const Members &members) const {
        return std::size_t(std::count_if(members.begin(), members.end(), [&](auto i) { return at(i).is_solid(); }));
    }

    /// Which pieces share a boundary edge, and which still have one that no other shares.
    std::pair<DisjointSets, std::vector<bool>> match_seams() {
        // One triangle for each boundary edge, turned so that this is its first edge.
        Mesh seams;
        Members owners;
        for (std::uint32_t piece = 0; piece < pieces_.size(); piece++) {
            const Mesh &mesh = at(piece).surface().mesh;
            for (const auto &[triangle, corner] : at(piece).boundary()) {
                const auto first = std::uint32_t(seams.vertices.size());
                for (std::uint32_t i = 0; i < 3; i++)
                    seams.vertices.push_back(
                        pieces_[piece]->instance.pose.apply(mesh.vertices[mesh.triangles[triangle][(corner + i) % 3]]));
                seams.triangles.push_back({first, first + 1, first + 2});
                owners.push_back(piece);
            }
        }
        AABB3D box(seams.vertices[0], seams.vertices[0]);
        for (const Point3D &vertex : seams.vertices) box = around(box, {vertex, vertex});
        seam_width_ = std::min(seam_fraction * (box.max - box.min).norm(), max_seam_width);

        Adjacency adjacency(seams, weld(seams.vertices, seam_width_), true);
        DisjointSets connected(pieces_.size());
        for (std::uint32_t edge = 0; edge < owners.size(); edge++)
            connected.unite(owners[edge], owners[adjacency.components.find(edge)]);
        std::vector<bool> is_open(pieces_.size());
        for (const HalfEdge &edge : adjacency.boundary) is_open[owners[edge.triangle]] = true;
        return {std::move(connected), std::move(is_open)};
    }

    /// All the members' triangles, in the assembly's coordinates, with the seams closed.
    std::shared_ptr<Prototype> merged(const Members &members) const {
        Surface all;
        Mesh &mesh = all.mesh;

        std::vector<Point3D> ends;
        for (const std::uint32_t piece : members) {
            const Surface &surface = at(piece).surface();
            const std::size_t first = mesh.vertices.size();
            all.append(surface, pieces_[piece]->instance.pose);
            for (const auto &[triangle, corner] : at(piece).boundary())
                for (const std::uint32_t end : {corner, (corner + 1) % 3})
                    ends.push_back(mesh.vertices[first + surface.mesh.triangles[triangle][end]]);
        }

        // Each vertex that equals the end of a boundary edge moves to that end's representative.
        const std::vector<std::uint32_t> near = weld(ends, seam_width_);
        ends.insert(ends.end(), mesh.vertices.begin(), mesh.vertices.end());
        const std::vector<std::uint32_t> equal = weld(ends);
        for (std::size_t i = 0; i < mesh.vertices.size(); i++)
            if (const std::uint32_t end = equal[near.size() + i]; end < near.size()) mesh.vertices[i] = ends[near[end]];
        return std::make_shared<Prototype>(std::move(all), library_);
    }

    /// Returns the members' paths, unless they all had one name or family.
    std::vector<std::string> replace(const Members &members) {
        Occurrence &first = *pieces_[members[0]];
        const Instance joined{merged(members), {}};
        std::vector<std::string> paths;
        bool has_one_name = true, has_one_family = first.node->family != 0;
        for (const std::uint32_t piece : members) {
            Occurrence &leaf = *pieces_[piece];
            paths.push_back(leaf.path);
            has_one_name &= leaf.name == first.name;
            has_one_family &= leaf.node->family == first.node->family;
            if (first.loss.empty()) first.loss = leaf.loss;
            if (&leaf != &first) leaf.node = nullptr;
        }
        first.instance = joined;
        first.is_name_optional |= !has_one_name;
        return has_one_name || has_one_family ? std::vector<std::string>() : paths;
    }

    Stopwatch &library_;
    std::vector<Occurrence *> pieces_;
    double seam_width_ = 0;
};

} // namespace

std::vector<std::vector<std::string>> join_patches(UnfoldedModel &file, Stopwatch &library) {
    return Joiner(file, library).run();
}
