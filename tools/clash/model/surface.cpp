#include "surface.hpp"

#include <algorithm>
#include <unordered_map>

using namespace vde::collision;

namespace {

/// Gives each of some items a new index, in the order in which they are first asked for.
struct Renumbering {
    std::unordered_map<std::uint32_t, std::uint32_t> indices;

    template <class Item>
    std::uint32_t take(std::uint32_t index, const std::vector<Item> &from, std::vector<Item> &to) {
        const auto [entry, is_new] = indices.try_emplace(index, std::uint32_t(to.size()));
        if (is_new) to.push_back(from[index]);
        return entry->second;
    }
};

} // namespace

Surface Surface::subset(const std::vector<std::uint32_t> &triangles) const {
    Surface piece{{}, {}, deflection, topology == Topology::surface_model ? topology : Topology::unknown};
    Renumbering vertices, faces;
    for (const std::uint32_t index : triangles) {
        Triangle &triangle = piece.mesh.triangles.emplace_back(mesh.triangles[index]);
        for (std::uint32_t &corner : triangle) corner = vertices.take(corner, mesh.vertices, piece.mesh.vertices);
        if (!face_numbers.empty()) piece.face_numbers.push_back(face_numbers[index]);
        if (index < brep.corner_uvs.size()) piece.brep.corner_uvs.push_back(brep.corner_uvs[index]);
        if (index >= brep.triangle_faces.size()) continue;
        const std::uint32_t face = brep.triangle_faces[index];
        piece.brep.triangle_faces.push_back(face == VDE_NO_INDEX ? face
                                                                 : faces.take(face, brep.faces, piece.brep.faces));
    }
    for (const BrepEdge &edge : brep.edges) {
        const auto is_kept = [&](std::uint32_t vertex) { return vertices.indices.count(vertex) > 0; };
        if (!std::all_of(edge.vertices.begin(), edge.vertices.end(), is_kept)) continue;
        for (std::uint32_t &vertex : piece.brep.edges.emplace_back(edge).vertices) vertex = vertices.indices[vertex];
    }
    for (const auto &[face, cause] : unconverted_faces)
        if (faces.indices.count(face)) piece.unconverted_faces.emplace_back(faces.indices[face], cause);
    return piece;
}

void Surface::append(const Surface &other, const Pose &pose) {
    const std::size_t before = mesh.triangles.size();
    const auto first_vertex = std::uint32_t(mesh.vertices.size()), first_face = std::uint32_t(brep.faces.size());
    const Placement placement = Placement::of(pose);
    mesh.append(other.mesh, placement);
    deflection = std::max(deflection, other.deflection);
    if (!other.face_numbers.empty()) {
        face_numbers.resize(before);
        for (const int number : other.face_numbers) face_numbers.push_back(last_face_number + number);
        last_face_number = *std::max_element(face_numbers.begin() + std::ptrdiff_t(before), face_numbers.end());
    }
    if (!face_numbers.empty()) face_numbers.resize(mesh.triangles.size());

    brep.triangle_faces.resize(before, VDE_NO_INDEX);
    for (const std::uint32_t face : other.brep.triangle_faces)
        brep.triangle_faces.push_back(face == VDE_NO_INDEX ? face : first_face + face);
    if (!other.brep.corner_uvs.empty()) brep.corner_uvs.resize(before);
    for (Brep::CornerUvs uvs : other.brep.corner_uvs) {
        if (placement.determinant() < 0) std::swap(uvs[1], uvs[2]);
        brep.corner_uvs.push_back(uvs);
    }
    for (const BrepFace &face : other.brep.faces)
        brep.faces.push_back({face.surface.transformed(pose), face.tolerance, face.deflection});
    for (BrepEdge edge : other.brep.edges) {
        edge.curve = edge.curve.transformed(pose);
        for (std::uint32_t &vertex : edge.vertices) vertex += first_vertex;
        brep.edges.push_back(std::move(edge));
    }
    for (const auto &[face, cause] : other.unconverted_faces) unconverted_faces.emplace_back(first_face + face, cause);
}
