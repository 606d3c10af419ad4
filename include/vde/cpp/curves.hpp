// Part of <vde/collision.hpp>: where meshes cross each other, a plane, or themselves.
#ifndef VDE_CPP_CURVES_HPP
#define VDE_CPP_CURVES_HPP

#include "shape.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// As `vde_polyline`.
struct Polyline {
    /// A closed one ends with its first point again.
    std::vector<PlainPoint> points;
    /// `triangles[i]` holds the segment from `points[i]` to `points[i + 1]`.
    std::vector<TrianglePair> triangles;
    bool is_closed = false;

    double length() const {
        double sum = 0;
        for (std::size_t i = 1; i < points.size(); i++) sum += (points[i] - points[i - 1]).norm();
        return sum;
    }
};

/// As `vde_overlap`.
struct Overlap {
    TrianglePair triangles{};
    std::vector<PlainPoint> polygon;
};

/// As `vde_curves`.
struct Curves {
    std::vector<Polyline> polylines;
    std::vector<Overlap> overlaps;
};

namespace detail {

inline std::vector<PlainPoint> cpp(const vde_polygon &polygon) {
    return {polygon.points, polygon.points + polygon.count};
}

template <class Find, class... Arguments> Curves find_curves(Find find, Arguments... arguments) {
    vde_curves *handle = nullptr;
    check(find(arguments..., &handle));
    const std::unique_ptr<vde_curves, void (*)(vde_curves *)> owner(handle, vde_curves_free);
    Curves curves;
    std::size_t count = 0;
    const vde_polyline *line = nullptr;
    for (check(vde_curves_get_polylines(handle, &line, &count)); count > 0; count--, line++)
        curves.polylines.push_back({{line->points, line->points + line->segment_count + 1},
                                    {line->triangles, line->triangles + line->segment_count},
                                    line->is_closed != 0});
    const vde_overlap *overlap = nullptr;
    for (check(vde_curves_get_overlaps(handle, &overlap, &count)); count > 0; count--, overlap++)
        curves.overlaps.push_back({overlap->triangles, cpp(overlap->polygon)});
    return curves;
}

} // namespace detail

/// The curves in which two meshes cross, and their coplanar overlaps.
[[nodiscard]] inline Curves intersection_curves(const Shape &a, const Pose &pose_a, const Shape &b,
                                                const Pose &pose_b) {
    return detail::find_curves(vde_mesh_intersection_curves, a.handle(), detail::c(pose_a), b.handle(),
                               detail::c(pose_b));
}

/// The outline of a mesh's section by the plane through `point`, and its triangles in that plane.
[[nodiscard]] inline Curves plane_curves(const Shape &mesh, const Pose &pose, const PlainPoint &point,
                                         const PlainVector &normal) {
    return detail::find_curves(vde_mesh_plane_curves, mesh.handle(), detail::c(pose), detail::c(point),
                               detail::c(normal));
}

/// Empty unless the triangles lie in one plane and share an area there.
[[nodiscard]] inline std::vector<PlainPoint> tri_tri_overlap_polygon(const PlainTriangle &a, const PlainTriangle &b) {
    vde_polygon polygon{};
    detail::check(vde_tri_tri_overlap_polygon(detail::c(a), detail::c(b), &polygon));
    return detail::cpp(polygon);
}

/// Calls `visit` on each pair of a mesh's triangles that meet anywhere but in the vertices or the edge that they share,
/// in order, while it returns true. Tells whether there is any.
inline bool visit_self_intersections(const Shape &mesh, const std::function<bool(const TrianglePair &)> &visit) {
    const auto query = detail::pair_query(vde_mesh_self_intersections, mesh.handle());
    return detail::visit_pairs(query, visit);
}

/// All those pairs, sorted, with `a < b`.
[[nodiscard]] inline std::vector<TrianglePair> self_intersections(const Shape &mesh) {
    return detail::gathered<TrianglePair>(detail::pair_query(vde_mesh_self_intersections, mesh.handle()));
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
