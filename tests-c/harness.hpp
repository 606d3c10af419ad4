// What the C++ tests add to the harness.
#pragma once
#include "harness.h"

#include <vde/collision.hpp>

using namespace vde::collision;

inline bool near(const Point3D &a, const Point3D &b) { return (a - b).norm() <= 1e-9; }

/// The status of the Error that `call` throws, or VDE_OK.
template <class F> vde_status thrown_status(F call) {
    try {
        call();
    } catch (const Error &error) {
        return std::strchr(error.what(), ':') ? error.status() : VDE_OK;
    }
    return VDE_OK;
}
#define CHECK_THROWS(status, ...) CHECK(thrown_status([&] { (void)(__VA_ARGS__); }) == (status))

/// What a host's callback might throw.
struct HostFault {};

template <class F> bool throws_host_fault(F call) {
    try {
        call();
    } catch (const HostFault &) {
        return true;
    }
    return false;
}

inline Shape cube_mesh() { return Shape::mesh(&cube_vertices[0].x, 8, cube_indices, 12); }
