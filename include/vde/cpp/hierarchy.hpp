// Part of <vde/collision.hpp>: mesh deformation, and the cost of a mesh's tree and of queries.
#ifndef VDE_CPP_HIERARCHY_HPP
#define VDE_CPP_HIERARCHY_HPP

#include "shape.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

enum class Rebuild : std::uint32_t {
    when_decayed = VDE_REBUILD_WHEN_DECAYED,
    never = VDE_REBUILD_NEVER,
    always = VDE_REBUILD_ALWAYS
};

/// The settings of `deformed`. See `vde_deform_options`.
struct DeformOptions {
    Rebuild rebuild = Rebuild::when_decayed;
    /// Bytes from one vertex to the next. 0 is tightly packed.
    std::uint32_t vertex_stride = 0;
    /// The maximum number of threads. 0 uses the setting of `set_thread_count`.
    std::uint32_t thread_count = 0;
};

using MeshInfo = vde_mesh_info;
using Counts = vde_counts;

/// A copy of a mesh with new vertex positions, from a host's own array. `mesh` is unchanged.
template <class Real>
[[nodiscard]] Shape deformed(const Shape &mesh, const Real *xyz, std::size_t vertex_count,
                             const DeformOptions &options = {}) {
    auto layout = detail::options<vde_deform_options>();
    layout.vertex_type = detail::vertex_type<Real>();
    layout.vertex_stride = options.vertex_stride;
    layout.thread_count = options.thread_count;
    layout.rebuild = std::uint32_t(options.rebuild);
    const auto *vertices = static_cast<const vde_vec3 *>(static_cast<const void *>(xyz));
    vde_shape *handle = nullptr;
    detail::check(vde_shape_new_deformed(mesh.handle(), vertices, vertex_count, &layout, &handle));
    return Shape::adopt(handle);
}

/// A copy of a mesh with its vertices moved to new points, which may be a host's own.
template <class Point, detail::IfConverts<Point, PlainPoint> * = nullptr>
[[nodiscard]] Shape deformed(const Shape &mesh, const std::vector<Point> &vertices, const DeformOptions &options = {}) {
    return deformed(mesh, detail::List<PlainPoint>(vertices).data<double>(), vertices.size(),
                    {options.rebuild, 0, options.thread_count});
}
[[nodiscard]] inline Shape deformed(const Shape &mesh, const std::vector<PlainPoint> &vertices,
                                    const DeformOptions &options = {}) {
    return deformed<PlainPoint>(mesh, vertices, options);
}

/// A copy of a mesh that was made from separate triangles, with new triangles, which may be the engine's.
template <class Triangle, detail::IfConverts<Triangle, PlainTriangle> * = nullptr>
[[nodiscard]] Shape deformed(const Shape &mesh, const std::vector<Triangle> &triangles,
                             const DeformOptions &options = {}) {
    return deformed(mesh, detail::List<PlainTriangle>(triangles).data<double>(), 3 * triangles.size(),
                    {options.rebuild, 0, options.thread_count});
}
[[nodiscard]] inline Shape deformed(const Shape &mesh, const std::vector<PlainTriangle> &triangles,
                                    const DeformOptions &options = {}) {
    return deformed<PlainTriangle>(mesh, triangles, options);
}

[[nodiscard]] inline MeshInfo mesh_info(const Shape &mesh) {
    MeshInfo info;
    detail::check(vde_mesh_get_info(mesh.handle(), &info));
    return info;
}

/// Counts the work of the queries that `calls()` makes on this thread. Counts cannot be nested.
template <class Calls> [[nodiscard]] Counts count_work(Calls &&calls) {
    Counts counts;
    detail::check(vde_counting_start());
    struct StopOnUnwind {
        bool is_armed = true;
        ~StopOnUnwind() {
            if (is_armed) vde_counting_stop(nullptr);
        }
    } guard;
    (void)calls();
    guard.is_armed = false;
    detail::check(vde_counting_stop(&counts));
    return counts;
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
