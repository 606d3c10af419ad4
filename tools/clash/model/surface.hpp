// The triangles of a body, with the true faces that they were made from.
#pragma once
#include "mesh.hpp"

#include <string>

/// A body at the size that it is used at, in millimetres.
struct Surface {
    /// What a B-rep's topology says about the body. A mesh says nothing.
    enum class Topology {
        unknown,
        single_shell_solid,
        solid,
        /// Made as surfaces, so a sheet unless they happen to close.
        surface_model
    };

    Mesh mesh;
    /// For each triangle, the number of its B-rep face. Empty for a mesh.
    std::vector<int> face_numbers = {};
    /// How far the triangles may be from the true faces.
    double deflection = 0;
    Topology topology = Topology::unknown;
    /// Why some of the body is missing, if any is.
    std::string loss = {};
    /// It has no faces if the body is checked by its triangles.
    vde::collision::Brep brep = {};
    /// The indices in `brep` of the faces whose surfaces could not be converted, each with the cause.
    std::vector<std::pair<std::uint32_t, std::string>> unconverted_faces = {};
    /// The greatest of `face_numbers` that `append` has given.
    int last_face_number = 0;

    /// Some of the triangles, which are in order, as a body of their own.
    Surface subset(const std::vector<std::uint32_t> &triangles) const;

    /// Adds a placed copy of another body. Its faces are numbered on from this one's.
    void append(const Surface &other, const vde::collision::Pose &pose);
};
