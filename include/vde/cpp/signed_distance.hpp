// Part of <vde/collision.hpp>: the signed distances of many points, as shapes and worlds give them.
#ifndef VDE_CPP_SIGNED_DISTANCE_HPP
#define VDE_CPP_SIGNED_DISTANCE_HPP

#include "rays.hpp"

#include <functional>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// Where a point is from a solid. See `vde_signed_distance`.
struct SignedDistance {
    double distance = unlimited;
    PlainPoint point;
    PlainVector normal;
    std::uint32_t triangle = VDE_NO_INDEX, flags = 0;
};

/// The same for a world, with the body.
struct BodySignedDistance : SignedDistance {
    vde_body body = VDE_NO_INDEX;
};

struct SignedDistanceOptions {
    /// Points that are farther from the boundary get an infinite distance, with its sign. 0 is no limit too.
    double max_distance = unlimited;
    /// The progress callback. Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    /// The maximum number of threads. 0 uses the world's or the process's setting.
    std::uint32_t thread_count = 0;
};

namespace detail {

/// Converts options to their C struct, which borrows from `given`.
inline vde_signed_distance_options c(const SignedDistanceOptions &given) {
    auto converted = options<vde_signed_distance_options>();
    converted.thread_count = given.thread_count;
    converted.max_distance = given.max_distance;
    set_progress(converted, given.progress);
    return converted;
}

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
