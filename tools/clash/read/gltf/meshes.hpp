// The triangles of a glTF mesh, as a viewer shows them before any animation.
#pragma once
#include "document.hpp"

class MeshReader {
public:
    explicit MeshReader(const tinygltf::Model &model) : model_(model) {}

    /// `weights` are those of the morph targets. `joints` is empty, or a skin's matrices from the mesh to the scene.
    Mesh read(const tinygltf::Mesh &mesh, const std::vector<double> &weights, const std::vector<Placement> &joints);

private:
    struct Vertices {
        std::vector<Point3D> points;
        /// For each point, its index in the mesh that is being made, or VDE_NO_INDEX.
        std::vector<std::uint32_t> indices;
    };

    const tinygltf::Model &model_;
    /// By accessor, the lists that a primitive has used only a little of. A file may keep all its vertices in one.
    std::map<int, Vertices> pools_;
};
