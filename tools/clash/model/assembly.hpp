// The parts that a run checks, in millimetres.
#pragma once
#include "mesh.hpp"

#include <memory>
#include <string>

/// What the instances of a part share.
struct Geometry {
    vde::collision::Shape shape;
    /// How far the triangles may be from the true faces.
    double deflection = 0;
    /// False for a sheet, which encloses nothing.
    bool is_solid = true;
    /// For each triangle, the number of its B-rep face. Empty for a mesh.
    std::vector<int> face_numbers = {};
    /// The numbers of the faces that are checked by their triangles, each with the cause.
    std::vector<std::pair<int, std::string>> refused_faces = {};

    /// 0 for a mesh, and for VDE_NO_INDEX.
    int face_number(std::uint32_t triangle) const {
        return triangle < face_numbers.size() ? face_numbers[triangle] : 0;
    }
};

struct Part {
    /// A path that no other part has, in UTF-8.
    std::string name;
    std::shared_ptr<const Geometry> geometry;
    vde::collision::Pose pose;
    /// Empty for a built-in part.
    std::string file = {};
    AABB3D bounds = geometry->shape.aabb(pose).value();
    /// Where the slashes between the names of the path are. A name may have slashes of its own.
    std::vector<std::uint32_t> separators = {};

    const vde::collision::Shape &shape() const { return geometry->shape; }
};

struct Assembly {
    std::vector<Part> parts;
    bool is_y_up = false;

    /// The box around all parts, or a point if there are none.
    AABB3D bounds() const {
        AABB3D all = parts.empty() ? AABB3D() : parts[0].bounds;
        for (const Part &part : parts) all = around(all, part.bounds);
        return all;
    }
};
