// Part of <vde/collision.hpp>: intersection curves, plane sections and self-intersections of meshes.
#ifndef VDE_CPP_CURVES_HPP
#define VDE_CPP_CURVES_HPP

#include "shape.hpp"

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// One intersection curve. See `vde_polyline`.
struct Polyline {
    /// The vertices. A closed polyline repeats its first point at the end.
    std::vector<PlainPoint> points;
    /// `triangles[i]` holds the segment from `points[i]` to `points[i + 1]`.
    std::vector<TrianglePair> triangles;
    bool is_closed = false;
    /// For a section: its area, which is negative for a hole, and the polyline that it is a hole in. See `vde_loop`.
    double area = 0;
    std::uint32_t hole_in = VDE_NO_INDEX;

    double length() const {
        double sum = 0;
        for (std::size_t i = 1; i < points.size(); i++) sum += (points[i] - points[i - 1]).norm();
        return sum;
    }
};

/// The polygon that two coplanar triangles share. See `vde_overlap`.
struct Overlap {
    TrianglePair triangles{};
    std::vector<PlainPoint> polygon;
};

/// The intersection of a mesh with a mesh or a plane. See `vde_curves`.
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
    const vde_loop *loops = nullptr;
    check(vde_curves_get_loops(handle, &loops, &count));
    for (std::size_t at = 0; at < count; at++)
        curves.polylines[at].area = loops[at].area, curves.polylines[at].hole_in = loops[at].hole_in;
    const vde_overlap *overlap = nullptr;
    for (check(vde_curves_get_overlaps(handle, &overlap, &count)); count > 0; count--, overlap++)
        curves.overlaps.push_back({overlap->triangles, cpp(overlap->polygon)});
    return curves;
}

} // namespace detail

/// The intersection curves of two meshes, and their coplanar overlaps.
[[nodiscard]] inline Curves intersection_curves(const Shape &a, const Pose &pose_a, const Shape &b,
                                                const Pose &pose_b) {
    return detail::find_curves(vde_mesh_intersection_curves, a.handle(), detail::c(pose_a), b.handle(),
                               detail::c(pose_b));
}

/// The outline of a mesh's section by the plane through `point`, and its triangles in that plane. Loose ends that are
/// at most `max_gap` apart are joined.
[[nodiscard]] inline Curves plane_curves(const Shape &mesh, const Pose &pose, const PlainPoint &point,
                                         const PlainVector &normal, double max_gap = 0) {
    return detail::find_curves(vde_mesh_section, mesh.handle(), detail::c(pose), detail::c(point), detail::c(normal),
                               max_gap);
}

/// The polygon that two triangles share. Empty unless they are coplanar and overlap in an area.
[[nodiscard]] inline std::vector<PlainPoint> tri_tri_overlap_polygon(const PlainTriangle &a, const PlainTriangle &b) {
    vde_polygon polygon{};
    detail::check(vde_tri_tri_overlap_polygon(detail::c(a), detail::c(b), &polygon));
    return detail::cpp(polygon);
}

/// Calls `visit` on each pair of a mesh's triangles that intersect outside their shared vertices or edge,
/// in order, until `visit` returns false. True if there is such a pair.
inline bool visit_self_intersections(const Shape &mesh, const std::function<bool(const TrianglePair &)> &visit) {
    const auto query = detail::pair_query(vde_mesh_self_intersections, mesh.handle());
    return detail::visit_pairs(query, visit);
}

/// The self-intersecting pairs of a mesh's triangles, sorted, with `a < b`.
[[nodiscard]] inline std::vector<TrianglePair> self_intersections(const Shape &mesh) {
    return detail::gathered<TrianglePair>(detail::pair_query(vde_mesh_self_intersections, mesh.handle()));
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
