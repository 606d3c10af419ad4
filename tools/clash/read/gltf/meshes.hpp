// The triangles of a glTF mesh, as a viewer shows them before any animation.
#pragma once
#include "document.hpp"

/// `weights` are those of the morph targets. `joints` is empty, or a skin's matrices from the mesh to the scene.
Mesh read_mesh(const tinygltf::Model &model, const tinygltf::Mesh &mesh, const std::vector<double> &weights,
               const std::vector<Placement> &joints);
