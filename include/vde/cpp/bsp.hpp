// Part of <vde/collision.hpp>: the two BSP trees of a mesh.
#ifndef VDE_CPP_BSP_HPP
#define VDE_CPP_BSP_HPP

#include "shape.hpp"

#include <memory>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// The first contact of a trace with a solid. See `vde_trace_hit`.
struct TraceHit {
    double t = 0;
    PlainPoint point;
    PlainVector normal;
    std::uint32_t triangle = VDE_NO_INDEX;
    bool starts_in_contact = false;
};

/// The settings for building a SolidBsp. See `vde_solid_bsp_options`.
struct SolidBspOptions {
    /// The maximum number of fragments that the planes may cut the triangles into. 0 picks one from the mesh's size.
    std::uint32_t max_pieces = 0;
    /// The maximum number of threads for the build. 0 uses the setting of `set_thread_count`.
    std::uint32_t thread_count = 0;
};

/// The settings for building an AxisBsp. See `vde_axis_bsp_options`.
struct AxisBspOptions {
    /// The maximum number of threads for the build. 0 uses the setting of `set_thread_count`.
    std::uint32_t thread_count = 0;
};

/// The immutable, surface-aligned BSP tree of a closed mesh. Copies share it, and any number of threads may query it.
///
/// The first argument of each query is the pose of the solid.
class SolidBsp {
public:
    explicit SolidBsp(const Shape &mesh, const SolidBspOptions &options = {}) {
        auto converted = detail::options<vde_solid_bsp_options>();
        converted.max_pieces = options.max_pieces;
        converted.thread_count = options.thread_count;
        vde_solid_bsp *made = nullptr;
        detail::check(vde_solid_bsp_new(mesh.handle(), &converted, &made));
        handle_.reset(made, vde_solid_bsp_free);
    }

    const vde_solid_bsp *handle() const noexcept { return handle_.get(); }

    [[nodiscard]] bool contains_point(const Pose &pose, const PlainPoint &point) const {
        return detail::check(vde_solid_bsp_contains_point(handle(), detail::c(pose), detail::c(point)));
    }

    [[nodiscard]] std::optional<TraceHit> trace_segment(const Pose &pose, const PlainPoint &start,
                                                        const PlainVector &displacement) const {
        return trace(vde_solid_bsp_trace_segment, pose, detail::c(start), detail::c(displacement));
    }

    [[nodiscard]] std::optional<TraceHit> trace_sphere(const Pose &pose, double radius, const PlainPoint &start,
                                                       const PlainVector &displacement) const {
        return trace(vde_solid_bsp_trace_sphere, pose, radius, detail::c(start), detail::c(displacement));
    }

    [[nodiscard]] std::optional<TraceHit> trace_cylinder(const Pose &pose, double radius, double half_height,
                                                         const PlainVector &up, const PlainPoint &start,
                                                         const PlainVector &displacement) const {
        return trace(vde_solid_bsp_trace_cylinder, pose, radius, half_height, detail::c(up), detail::c(start),
                     detail::c(displacement));
    }

    [[nodiscard]] std::optional<TraceHit> trace_convex(const Pose &pose, const Shape &shape, const Pose &start,
                                                       const PlainVector &displacement) const {
        return trace(vde_solid_bsp_trace_convex, pose, shape.handle(), detail::c(start), detail::c(displacement));
    }

private:
    template <class Query, class... Arguments>
    std::optional<TraceHit> trace(Query query, const Pose &pose, Arguments... arguments) const {
        vde_trace_hit hit;
        if (!detail::check(query(handle(), detail::c(pose), arguments..., &hit))) return std::nullopt;
        return TraceHit{hit.t, hit.point, hit.normal, hit.triangle, hit.starts_in_contact != 0};
    }

    std::shared_ptr<vde_solid_bsp> handle_;
};

/// The immutable, axis-aligned BSP tree (k-d tree) of any mesh. `raycast`, `raycast_batch` and `probe` give the same
/// answers as on the Shape. Copies share the tree, and any number of threads may query it.
class AxisBsp : public detail::RayTarget<AxisBsp> {
public:
    explicit AxisBsp(const Shape &mesh, const AxisBspOptions &options = {}) {
        auto converted = detail::options<vde_axis_bsp_options>();
        converted.thread_count = options.thread_count;
        vde_axis_bsp *made = nullptr;
        detail::check(vde_axis_bsp_new(mesh.handle(), &converted, &made));
        handle_.reset(made, vde_axis_bsp_free);
    }

    const vde_axis_bsp *handle() const noexcept { return handle_.get(); }

private:
    friend RayTarget;
    static auto ray_queries() {
        return std::make_tuple(vde_axis_bsp_raycast, vde_axis_bsp_raycast_batch, vde_axis_bsp_probe);
    }

    std::shared_ptr<vde_axis_bsp> handle_;
};

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
