// Part of <vde/collision.hpp>: rays and probes, as shapes, axis-aligned BSP trees and worlds take them.
#ifndef VDE_CPP_RAYS_HPP
#define VDE_CPP_RAYS_HPP

#include "lists.hpp"
#include "pose.hpp"

#include <cstdint>
#include <limits>
#include <tuple>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// The `t_max` or `max_distance` that sets no limit.
inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The nearest hit of a ray. See `vde_ray_hit`.
struct RayHit {
    double t = unlimited, u = 0, v = 0;
    PlainPoint point;
    PlainVector normal;
    std::uint32_t triangle = VDE_NO_INDEX, body = VDE_NO_INDEX;

    /// False for a miss in a batch.
    bool is_hit() const { return t < unlimited; }
};

/// The interval of a ray that is searched. A positive `t_min` is excluded, and `t_max` is included.
struct RayRange {
    double t_min = 0, t_max = unlimited;
};

/// A ray that measures the signed distance from a point to a surface along `direction`. See `vde_probe`.
struct Probe {
    PlainPoint point;
    PlainVector direction;
    double lift = 0, reach = unlimited;
};

/// The surface that a probe found. See `vde_probe_hit`.
struct ProbeHit {
    double distance = unlimited;
    PlainPoint point;
    PlainVector normal;
    std::uint32_t triangle = VDE_NO_INDEX, body = VDE_NO_INDEX;

    bool is_hit() const { return distance < unlimited; }
};

namespace detail {

/// Calls `query(probes, count, hits)`, and returns the hits.
template <class Query> std::vector<ProbeHit> probed(const std::vector<Probe> &probes, Query query) {
    std::vector<ProbeHit> hits(probes.size());
    check(query(as<vde_probe>(probes.data()), probes.size(), as<vde_probe_hit>(hits.data())));
    return hits;
}

/// Adds ray casts and probes to a class that has `handle()`, and `ray_queries()` for its three C functions.
template <class Self> class RayTarget {
public:
    [[nodiscard]] std::optional<RayHit> raycast(const PlainRay &ray, double t_max = unlimited) const {
        return cast(nullptr, ray, t_max);
    }
    [[nodiscard]] std::optional<RayHit> raycast(const Pose &pose, const PlainRay &ray, double t_max = unlimited) const {
        return cast(c(pose), ray, t_max);
    }

    /// Casts many rays, and returns one entry for each. The rays may be the engine's.
    [[nodiscard]] std::vector<RayHit> raycast_batch(const std::vector<PlainRay> &rays, double t_max = unlimited) const {
        return raycast_batch<PlainRay>(rays, t_max);
    }
    [[nodiscard]] std::vector<RayHit> raycast_batch(const Pose &pose, const std::vector<PlainRay> &rays,
                                                    double t_max = unlimited) const {
        return raycast_batch<PlainRay>(pose, rays, t_max);
    }
    template <class Ray>
    [[nodiscard]] std::vector<RayHit> raycast_batch(const std::vector<Ray> &rays, double t_max = unlimited) const {
        return cast(nullptr, List<PlainRay>(rays), t_max);
    }
    template <class Ray>
    [[nodiscard]] std::vector<RayHit> raycast_batch(const Pose &pose, const std::vector<Ray> &rays,
                                                    double t_max = unlimited) const {
        return cast(c(pose), List<PlainRay>(rays), t_max);
    }

    /// Casts probes that are given in the frame of `probe_pose`, and returns one entry for each.
    [[nodiscard]] std::vector<ProbeHit> probe(const Pose &pose, const std::vector<Probe> &probes,
                                              const Pose &probe_pose = {}) const {
        return probed(probes, [&](const vde_probe *first, std::size_t count, vde_probe_hit *out) {
            return std::get<2>(Self::ray_queries())(target(), c(pose), first, count, c(probe_pose), out);
        });
    }

private:
    auto target() const { return static_cast<const Self &>(*this).handle(); }

    std::optional<RayHit> cast(const vde_pose *pose, const PlainRay &ray, double t_max) const {
        RayHit hit;
        const auto status = std::get<0>(Self::ray_queries())(target(), pose, c(ray), t_max, as<vde_ray_hit>(&hit));
        return found(status, hit);
    }

    std::vector<RayHit> cast(const vde_pose *pose, const List<PlainRay> &rays, double t_max) const {
        std::vector<RayHit> hits(rays.size());
        detail::check(std::get<1>(Self::ray_queries())(target(), pose, rays.data<vde_ray>(), rays.size(), t_max,
                                                       as<vde_ray_hit>(hits.data())));
        return hits;
    }
};

} // namespace detail
} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
