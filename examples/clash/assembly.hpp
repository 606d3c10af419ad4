#pragma once
#include <vde/collision.hpp>

#include <string>
#include <vector>

/// One placed part. Instances of the same part share their shape.
struct Instance {
    std::string name;
    vde::collision::Shape shape;
    vde::core::Pose pose;
};

using Assembly = std::vector<Instance>;

Assembly built_in_assembly();

/// Lengths are in millimetres. Throws std::runtime_error with the cause.
Assembly read_step(const std::string &path);
