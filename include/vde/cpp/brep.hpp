// Part of <vde/collision.hpp>: the true faces that a mesh was made from.
#ifndef VDE_CPP_BREP_HPP
#define VDE_CPP_BREP_HPP

#include "shape.hpp"

#include <limits>
#include <string>

namespace vde::collision {
inline namespace VDE_CPP_ABI {

/// One parameter of a NURBS. See `vde_knots`.
struct BrepKnots {
    std::uint32_t degree = 0;
    std::vector<double> values = {};
    /// One for each value, or empty if knots are repeated in `values`.
    std::vector<std::uint32_t> multiplicities = {};
    bool is_periodic = false;

    /// The number of control points that these knots are for.
    std::size_t control_point_count() const {
        std::size_t all = 0, last = 0;
        for (std::size_t i = 0; i < values.size(); i++) {
            const std::size_t times = i < multiplicities.size() ? multiplicities[i] : 1;
            all += times;
            last += values[i] == values.back() ? times : 0;
        }
        const std::size_t spare = is_periodic ? last : degree + std::size_t(1);
        return all > spare ? all - spare : 0;
    }
};

namespace detail {

struct Nurbs {
    std::vector<BrepKnots> knots;
    std::vector<PlainPoint> control_points;
    std::vector<double> weights;
};

/// A `vde_surface` or a `vde_curve`, with the arrays that it points to. Copies share those.
template <class Self, class C> class BrepGeometry {
public:
    const C &c() const { return c_; }

    /// The geometry under a map that rotates, mirrors and moves, and that may also scale by `scale`.
    Self transformed(const Pose &map, double scale = 1) const {
        const auto apply = [&](const vde_vec3 &v, double w) {
            const auto row = [&](int i) {
                return map.m[i][0] * v.x + map.m[i][1] * v.y + map.m[i][2] * v.z + map.m[i][3] * w;
            };
            return vde_vec3{row(0), row(1), row(2)};
        };
        Self moved = static_cast<const Self &>(*this);
        moved.c_.origin = apply(c_.origin, 1);
        moved.c_.axis = apply(c_.axis, 0);
        if constexpr (std::is_same_v<C, vde_curve>) moved.c_.ref_direction = apply(c_.ref_direction, 0);
        moved.c_.radius *= scale;
        moved.c_.minor_radius *= scale;
        if (nurbs_) {
            Nurbs nurbs = *nurbs_;
            for (PlainPoint &point : nurbs.control_points) point = apply({point.x, point.y, point.z}, 1);
            moved.set(std::move(nurbs));
        }
        return moved;
    }

protected:
    static Self placed(std::uint32_t kind, const PlainPoint &origin, const PlainVector &axis, double radius = 0,
                       double minor_radius = 0) {
        Self made;
        made.c_.kind = kind;
        made.c_.origin = {origin.x, origin.y, origin.z};
        made.c_.axis = {axis.x, axis.y, axis.z};
        made.c_.radius = radius;
        made.c_.minor_radius = minor_radius;
        return made;
    }

    static Self spline(std::uint32_t kind, Nurbs nurbs) {
        std::size_t count = 1;
        for (const BrepKnots &knots : nurbs.knots) {
            if (!knots.multiplicities.empty() && knots.multiplicities.size() != knots.values.size())
                fail(VDE_ERR_INVALID, "multiplicities: there must be one for each knot, or none");
            count *= knots.control_point_count();
        }
        if (nurbs.control_points.size() != count)
            fail(VDE_ERR_INVALID, "control_points: are not as many as the knots need");
        if (!nurbs.weights.empty() && nurbs.weights.size() != count)
            fail(VDE_ERR_INVALID, "weights: there must be one for each control point, or none");
        Self made = placed(kind, {}, {});
        made.set(std::move(nurbs));
        return made;
    }

    C c_ = {};

private:
    void set(Nurbs nurbs) {
        nurbs_ = std::make_shared<const Nurbs>(std::move(nurbs));
        for (std::size_t i = 0; i < nurbs_->knots.size(); i++) {
            const BrepKnots &knots = nurbs_->knots[i];
            c_.spline.knots[i] = {knots.degree,
                                  knots.is_periodic,
                                  knots.control_point_count(),
                                  knots.values.data(),
                                  knots.multiplicities.empty() ? nullptr : knots.multiplicities.data(),
                                  knots.values.size()};
        }
        c_.spline.control_points =
            static_cast<const vde_vec3 *>(static_cast<const void *>(nurbs_->control_points.data()));
        c_.spline.weights = nurbs_->weights.empty() ? nullptr : nurbs_->weights.data();
    }

    std::shared_ptr<const Nurbs> nurbs_;
};

} // namespace detail

/// The surface of a face. The default is none, so that the face is its triangles. See `vde_surface`.
class BrepSurface : public detail::BrepGeometry<BrepSurface, vde_surface> {
public:
    static BrepSurface plane(const PlainPoint &origin, const PlainVector &normal) {
        return placed(VDE_SURFACE_PLANE, origin, normal);
    }
    static BrepSurface cylinder(const PlainPoint &origin, const PlainVector &axis, double radius) {
        return placed(VDE_SURFACE_CYLINDER, origin, axis, radius);
    }
    /// It has `radius` at `origin`, and widens along `axis` by `semi_angle`, in radians.
    static BrepSurface cone(const PlainPoint &origin, const PlainVector &axis, double radius, double semi_angle) {
        BrepSurface made = placed(VDE_SURFACE_CONE, origin, axis, radius);
        made.c_.semi_angle = semi_angle;
        return made;
    }
    static BrepSurface sphere(const PlainPoint &center, double radius) {
        return placed(VDE_SURFACE_SPHERE, center, {}, radius);
    }
    static BrepSurface torus(const PlainPoint &center, const PlainVector &axis, double major_radius,
                             double minor_radius) {
        return placed(VDE_SURFACE_TORUS, center, axis, major_radius, minor_radius);
    }
    /// The index along v changes faster.
    static BrepSurface nurbs(BrepKnots u, BrepKnots v, std::vector<PlainPoint> control_points,
                             std::vector<double> weights = {}) {
        return spline(VDE_SURFACE_NURBS, {{std::move(u), std::move(v)}, std::move(control_points), std::move(weights)});
    }
};

/// The curve of an edge. See `vde_curve`.
class BrepCurve : public detail::BrepGeometry<BrepCurve, vde_curve> {
public:
    static BrepCurve line(const PlainPoint &origin, const PlainVector &direction) {
        return placed(VDE_CURVE_LINE, origin, direction);
    }
    static BrepCurve circle(const PlainPoint &center, const PlainVector &axis, double radius) {
        return placed(VDE_CURVE_CIRCLE, center, axis, radius);
    }
    /// `radius` is along `ref_direction`, and `minor_radius` across it.
    static BrepCurve ellipse(const PlainPoint &center, const PlainVector &axis, const PlainVector &ref_direction,
                             double radius, double minor_radius) {
        BrepCurve made = placed(VDE_CURVE_ELLIPSE, center, axis, radius, minor_radius);
        made.c_.ref_direction = {ref_direction.x, ref_direction.y, ref_direction.z};
        return made;
    }
    static BrepCurve nurbs(BrepKnots knots, std::vector<PlainPoint> control_points, std::vector<double> weights = {}) {
        return spline(VDE_CURVE_NURBS, {{std::move(knots)}, std::move(control_points), std::move(weights)});
    }
};

/// See `vde_face`.
struct BrepFace {
    BrepSurface surface;
    double tolerance = 0, deflection = 0;
};

/// See `vde_edge`.
struct BrepEdge {
    BrepCurve curve;
    std::vector<std::uint32_t> vertices;
    /// For a NURBS, one for each vertex.
    std::vector<double> parameters = {};
    double tolerance = 0;
};

/// The true faces of a mesh, which are added in the order of their triangles. See `vde_brep`.
struct Brep {
    /// u and v at each corner of a triangle.
    using CornerUvs = std::array<std::array<double, 2>, 3>;
    /// Receives a face whose surface is refused or an edge whose curve is, and the cause. The other index is
    /// `VDE_NO_INDEX`. The mesh is then made without that surface or curve.
    using Refused = std::function<void(std::uint32_t face, std::uint32_t edge, const std::string &cause)>;

    std::vector<BrepFace> faces;
    std::vector<BrepEdge> edges;
    /// For each triangle, an index into `faces` or `VDE_NO_INDEX`. Triangles beyond its end have no face.
    std::vector<std::uint32_t> triangle_faces;
    /// For each triangle, up to the last that is on a NURBS.
    std::vector<CornerUvs> corner_uvs;

    /// Gives the next `triangle_count` triangles a face, and returns its index.
    std::uint32_t add_face(BrepFace face, std::size_t triangle_count) {
        triangle_faces.insert(triangle_faces.end(), triangle_count, std::uint32_t(faces.size()));
        faces.push_back(std::move(face));
        return std::uint32_t(faces.size() - 1);
    }

    /// The same for a NURBS, with the parameters of each triangle.
    std::uint32_t add_face(BrepFace face, const std::vector<CornerUvs> &uvs) {
        corner_uvs.resize(triangle_faces.size());
        corner_uvs.insert(corner_uvs.end(), uvs.begin(), uvs.end());
        return add_face(std::move(face), uvs.size());
    }

    /// The mesh with these faces. With no `refused`, the first refusal is thrown.
    [[nodiscard]] Shape mesh(const std::vector<PlainPoint> &vertices,
                             const std::vector<std::array<std::uint32_t, 3>> &triangles,
                             const MeshOptions &options = {}, const Refused &refused = nullptr) const {
        if (triangle_faces.size() > triangles.size() || corner_uvs.size() > triangles.size())
            detail::fail(VDE_ERR_INVALID, "triangles: are fewer than the faces were added for");
        std::vector<std::uint32_t> all_faces = triangle_faces;
        all_faces.resize(triangles.size(), VDE_NO_INDEX);
        std::vector<CornerUvs> all_uvs = corner_uvs;
        all_uvs.resize(corner_uvs.empty() ? 0 : triangles.size());
        std::vector<vde_face> c_faces;
        for (const BrepFace &face : faces) c_faces.push_back({face.surface.c(), face.tolerance, face.deflection});
        std::vector<vde_edge> c_edges;
        for (const BrepEdge &edge : edges) {
            const bool has_parameters = edge.parameters.size() == edge.vertices.size();
            c_edges.push_back({edge.curve.c(), edge.tolerance, edge.vertices.data(),
                               has_parameters ? edge.parameters.data() : nullptr, edge.vertices.size()});
        }
        auto brep = detail::options<vde_brep>();
        brep.triangle_faces = all_faces.data();
        brep.corner_uvs = all_uvs.empty() ? nullptr : all_uvs[0][0].data();
        brep.faces = c_faces.data(), brep.face_count = c_faces.size();
        brep.edges = c_edges.data(), brep.edge_count = c_edges.size();
        brep.user = const_cast<Refused *>(&refused);
        if (refused)
            brep.refused = [](void *user, std::uint32_t face, std::uint32_t edge, const char *cause) noexcept {
                return detail::shielded([&] { return (*static_cast<const Refused *>(user))(face, edge, cause), 0; });
            };
        vde_mesh_options layout = detail::c(options);
        layout.vertex_stride = 0;
        vde_shape *made = nullptr;
        const auto *points = static_cast<const vde_vec3 *>(static_cast<const void *>(vertices.data()));
        const auto status =
            vde_shape_new_brep(points, vertices.size(), triangles.empty() ? nullptr : triangles[0].data(),
                               triangles.size(), &brep, &layout, &made);
        if (status < 0 && refused) detail::rethrow_pending();
        detail::check(status);
        return Shape::adopt(made);
    }
};

/// The face of a triangle of a mesh, if it has one. `triangle` may be `VDE_NO_INDEX`.
[[nodiscard]] inline std::optional<std::uint32_t> triangle_face(const Shape &mesh, std::uint32_t triangle) {
    std::uint32_t face = 0;
    const auto status = vde_mesh_triangle_face(mesh.handle(), triangle, &face);
    return detail::found(status, face);
}

/// The closest points of two true surfaces, and a bound on the error of their distance.
struct TrueDistance : Closest {
    double error = 0;
};

/// See `vde_true_distance_options`.
struct TrueDistanceOptions {
    double max_distance = std::numeric_limits<double>::infinity(), accuracy = 0;
    /// The progress callback. Returning false cancels the call, with an Error of status `VDE_ERR_CANCELLED`.
    std::function<bool(std::size_t done, std::size_t total)> progress = nullptr;
};

/// Empty if the distance is certainly above the greatest.
[[nodiscard]] inline std::optional<TrueDistance> true_distance(const Shape &a, const Pose &pose_a, const Shape &b,
                                                               const Pose &pose_b,
                                                               const TrueDistanceOptions &options = {}) {
    auto converted = detail::options<vde_true_distance_options>();
    converted.accuracy = options.accuracy;
    detail::set_progress(converted, options.progress);
    TrueDistance found;
    const auto status =
        vde_shape_true_distance(a.handle(), detail::c(pose_a), b.handle(), detail::c(pose_b), options.max_distance,
                                &converted, detail::as<vde_closest>(static_cast<Closest *>(&found)), &found.error);
    return detail::found(status, found);
}

} // namespace VDE_CPP_ABI
} // namespace vde::collision

#endif
