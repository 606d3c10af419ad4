#pragma once
#include <vde/collision.hpp>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

constexpr double half_turn = 3.141592653589793, degree = half_turn / 180;

/// One placed part, in millimetres. Instances of the same part share their shape. All text is UTF-8.
struct Instance {
    std::string name;
    vde::collision::Shape shape;
    vde::core::Pose pose;
    std::string file = {};
    /// The number of the B-rep face that a triangle lies on, or 0 if there is none.
    std::function<int(std::uint32_t triangle)> face_number = [](std::uint32_t) { return 0; };
};

/// The box around one or more others.
inline vde::core::AABB3D around(const std::vector<vde::core::AABB3D> &boxes) {
    vde::core::AABB3D all = boxes.at(0);
    for (const auto &[low, high] : boxes) {
        all.min = {std::min(all.min.x, low.x), std::min(all.min.y, low.y), std::min(all.min.z, low.z)};
        all.max = {std::max(all.max.x, high.x), std::max(all.max.y, high.y), std::max(all.max.z, high.z)};
    }
    return all;
}

struct Assembly {
    std::vector<Instance> parts;
    bool is_y_up = false;

    /// The box around all parts, which are never empty.
    vde::core::AABB3D bounds() const {
        std::vector<vde::core::AABB3D> boxes;
        for (const Instance &part : parts) boxes.push_back(part.shape.aabb(part.pose).value());
        return around(boxes);
    }
};

struct ReadOptions {
    /// How far a B-rep's triangles may be from its faces, in millimetres. By default it depends on a part's size.
    std::optional<double> deflection;
    /// Millimetres in a unit of an STL, OBJ, BREP or glTF file. By default it is the format's custom.
    std::optional<double> unit;
    /// Of the names in a STEP, IGES, STL or OBJ file.
    std::string encoding = "utf-8";
};

Assembly built_in_assembly();

/// Throws std::runtime_error with the file and the cause.
Assembly read_assembly(const std::vector<std::string> &files, const ReadOptions &options);
