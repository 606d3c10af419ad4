// Part of <vde/collision.hpp>: shape casts and collision response. Casts against a World are its members.
#ifndef VDE_CPP_MOTION_HPP
#define VDE_CPP_MOTION_HPP

#include "shape.hpp"

#include <functional>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// A rigid motion at constant linear and angular velocity. See `vde_motion`.
struct Motion {
    Pose start, end;

    static Motion resting(const Pose &pose = {}) { return {pose, pose}; }

    /// The pose at a time from 0 to 1.
    [[nodiscard]] Pose at(double time) const {
        vde_pose pose;
        detail::check(vde_motion_pose(detail::as<vde_motion>(this), time, &pose));
        return pose;
    }
};

/// The time of impact of a shape cast, and the contact at that time. See `vde_impact`.
struct Impact {
    double time = 0;
    PlainPoint point_a, point_b;
    PlainVector normal;
    std::uint32_t triangle_a = VDE_NO_INDEX, triangle_b = VDE_NO_INDEX;
};

/// How far the shapes of a cast from contact start in each other. See `vde_sunk`.
struct Sunk {
    /// 0 if they are not sunk.
    double depth = 0;
    PlainPoint point_a, point_b;
    PlainVector normal;
    vde_body body = VDE_NO_INDEX;
    std::uint32_t reserved = 0;
};

/// The settings of a shape cast or a slide. See `vde_cast_options`.
struct CastOptions {
    double margin = 0;
    /// Lets shapes that start within the margin separate, or slide along each other.
    bool from_contact = false;
    double tolerance = 0;
    /// The progress callback. Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
    /// Takes a mesh as a solid, so that a shape inside it overlaps it.
    bool solids = false;
    /// Is told whether the shapes start sunk in each other.
    Sunk *sunk = nullptr;
};

struct Velocity {
    PlainVector linear, angular;
};

/// A body's mass properties and velocity. The default is immovable. See `vde_rigid_body`.
struct RigidBody {
    double mass = 0;
    double inertia[3][3] = {};
    PlainPoint center;
    Velocity velocity;
};

/// A contact impulse, and the velocities after it. See `vde_impulse`.
struct Impulse {
    PlainVector impulse;
    Velocity velocity_a, velocity_b;
};

namespace detail {

inline const vde_motion *c(const Motion &motion) { return as<vde_motion>(&motion); }

/// Converts options to their C struct, which borrows from `given`.
inline vde_cast_options c(const CastOptions &given) {
    auto converted = options<vde_cast_options>();
    converted.flags = (given.from_contact ? VDE_CAST_FROM_CONTACT : 0) | (given.solids ? VDE_CAST_SOLIDS : 0);
    converted.sunk = as<vde_sunk>(given.sunk);
    converted.margin = given.margin;
    converted.tolerance = given.tolerance;
    set_progress(converted, given.progress);
    return converted;
}

} // namespace detail

/// The time of impact of two moving shapes. Empty if they never come within the margin.
[[nodiscard]] inline std::optional<Impact> cast(const Shape &a, const Motion &motion_a, const Shape &b,
                                                const Motion &motion_b, const CastOptions &options = {}) {
    Impact impact;
    const auto status =
        vde_shape_cast_with_options(a.handle(), detail::c(motion_a), b.handle(), detail::c(motion_b),
                                    detail::address(detail::c(options)), detail::as<vde_impact>(&impact));
    return detail::found(status, impact);
}

/// The impulse at a contact whose normal points from A to B. Empty if the bodies are not approaching there.
[[nodiscard]] inline std::optional<Impulse> contact_impulse(const RigidBody &a, const RigidBody &b,
                                                            const PlainPoint &point, const PlainVector &normal,
                                                            double restitution, double friction) {
    Impulse found;
    const auto status =
        vde_contact_impulse(detail::as<vde_rigid_body>(&a), detail::as<vde_rigid_body>(&b), detail::c(point),
                            detail::c(normal), restitution, friction, detail::as<vde_impulse>(&found));
    return detail::found(status, found);
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
