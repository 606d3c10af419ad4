// Open CASCADE's surfaces and curves, in the terms of vde::collision::Brep.
#ifndef VDE_OCCT_GEOMETRY_HPP
#define VDE_OCCT_GEOMETRY_HPP

#include "collision.hpp"

#include <GeomAdaptor_Curve.hxx>
#include <GeomAdaptor_Surface.hxx>
#include <GeomConvert.hxx>
#include <GeomConvert_ApproxCurve.hxx>
#include <GeomConvert_ApproxSurface.hxx>
#include <Geom_BSplineCurve.hxx>
#include <Geom_BSplineSurface.hxx>
#include <Geom_BezierCurve.hxx>
#include <Geom_BezierSurface.hxx>
#include <Geom_OffsetSurface.hxx>
#include <Geom_RectangularTrimmedSurface.hxx>
#include <Geom_SweptSurface.hxx>

#include <Precision.hxx>
#include <gp_Circ.hxx>
#include <gp_Cone.hxx>
#include <gp_Cylinder.hxx>
#include <gp_Elips.hxx>
#include <gp_Lin.hxx>
#include <gp_Pln.hxx>
#include <gp_Sphere.hxx>
#include <gp_Torus.hxx>

#include <algorithm>
#include <cmath>

namespace vde::collision::detail::occt {

/// What has no exact NURBS is approximated to this length, or as nearly as so many spans can.
constexpr double approximation = 1e-6;
constexpr int max_spans = 64, max_degree = 9;

/// From a parameter of Open CASCADE's to that of a NURBS. Only an arc's differs.
struct Reparametrisation {
    /// An arc is made of spans of this angle, with parameters from one whole number to the next.
    double start = 0, span = 0;
    int spans = 0;

    double operator()(double t) const {
        if (spans == 0) return t;
        const double before = std::clamp(std::floor((t - start) / span), 0.0, spans - 1.0);
        return before + (1 + std::tan((t - start - (before + 0.5) * span) / 2) / std::tan(span / 4)) / 2;
    }
};

/// A curve between two parameters as a NURBS.
struct Profile {
    BrepKnots knots;
    std::vector<PlainPoint> points;
    std::vector<double> weights;
    Reparametrisation parameter = {};
    double error = 0;

    /// The points `center + x cos t + y sin t`.
    static Profile arc(const PlainPoint &center, const PlainVector &x, const PlainVector &y, double first,
                       double last) {
        const int spans = std::clamp(int(std::ceil((last - first) / 1.6)), 1, 64);
        const double span = (last - first) / spans;
        Profile made{{2}, {}, {}, {first, span, spans}};
        for (int i = 0; i <= 2 * spans; i++) {
            const double angle = first + i * span / 2, weight = i % 2 ? std::cos(span / 2) : 1;
            made.points.push_back(center + (x * std::cos(angle) + y * std::sin(angle)) / weight);
            made.weights.push_back(weight);
            made.knots.values.push_back(i / 2);
        }
        made.knots.values.insert(made.knots.values.begin(), 0);
        made.knots.values.insert(made.knots.values.end(), 2, spans);
        return made;
    }

    static Profile of(const Geom_BSplineCurve &spline, double error = 0) {
        Profile made{{std::uint32_t(spline.Degree()), {}, {}, spline.IsPeriodic()}, {}, {}, {}, error};
        for (int i = 1; i <= spline.NbKnots(); i++) {
            made.knots.values.push_back(spline.Knot(i));
            made.knots.multiplicities.push_back(std::uint32_t(spline.Multiplicity(i)));
        }
        for (int i = 1; i <= spline.NbPoles(); i++) {
            made.points.push_back(spline.Pole(i));
            made.weights.push_back(spline.Weight(i));
        }
        return made;
    }

    static Profile of(const Handle(Geom_Curve) & curve, double first, double last) {
        const GeomAdaptor_Curve known(curve);
        const auto on = [&](const auto &conic, double x, double y) {
            return arc(conic.Location(), PlainVector(conic.XAxis().Direction()) * x,
                       PlainVector(conic.YAxis().Direction()) * y, first, last);
        };
        switch (known.GetType()) {
        case GeomAbs_Line:
            return {{1, {first, first, last, last}}, {known.Value(first), known.Value(last)}, {1, 1}};
        case GeomAbs_Circle:
            return on(known.Circle(), known.Circle().Radius(), known.Circle().Radius());
        case GeomAbs_Ellipse:
            return on(known.Ellipse(), known.Ellipse().MajorRadius(), known.Ellipse().MinorRadius());
        case GeomAbs_BSplineCurve:
            return of(*known.BSpline());
        case GeomAbs_BezierCurve:
            return of(*GeomConvert::CurveToBSplineCurve(known.Bezier()));
        default:
            const Handle(Adaptor3d_Curve) part = new GeomAdaptor_Curve(curve, first, last);
            const GeomConvert_ApproxCurve made(part, approximation, GeomAbs_C1, max_spans, max_degree);
            if (!made.HasResult()) throw Standard_Failure("it could not be approximated");
            return of(*made.Curve(), made.MaxError());
        }
    }
};

/// A curve between two parameters.
struct Curve {
    BrepCurve curve;
    double error = 0;

    Curve(const Handle(Geom_Curve) & source, double first, double last) {
        const GeomAdaptor_Curve known(source);
        if (known.GetType() == GeomAbs_Line) {
            curve = BrepCurve::line(known.Value(first), known.Line().Direction());
        } else if (known.GetType() == GeomAbs_Circle) {
            curve = BrepCurve::circle(known.Circle().Location(), known.Circle().Axis().Direction(),
                                      known.Circle().Radius());
        } else if (known.GetType() == GeomAbs_Ellipse) {
            const gp_Elips ellipse = known.Ellipse();
            curve = BrepCurve::ellipse(ellipse.Location(), ellipse.Axis().Direction(), ellipse.XAxis().Direction(),
                                       ellipse.MajorRadius(), ellipse.MinorRadius());
        } else {
            Profile made = Profile::of(source, first, last);
            curve = BrepCurve::nurbs(std::move(made.knots), std::move(made.points), std::move(made.weights));
            error = made.error;
        }
    }
};

/// A surface within a box of parameters. Those of revolution and extrusions are exact if their profiles are.
struct Surface {
    BrepSurface surface;
    Reparametrisation u, v;
    double error = 0;

    Surface(Handle(Geom_Surface) source, const std::array<double, 2> &low, const std::array<double, 2> &high) {
        source = basis_of(source);
        const GeomAdaptor_Surface known(source);
        const auto origin = [](const auto &placed) { return PlainPoint(placed.Location()); };
        const auto axis = [](const auto &placed) { return PlainVector(placed.Position().Direction()); };
        const auto profile = [&](std::size_t k) {
            return Profile::of(Handle(Geom_SweptSurface)::DownCast(source)->BasisCurve(), low[k], high[k]);
        };
        switch (known.GetType()) {
        case GeomAbs_Plane:
            surface = BrepSurface::plane(known.Value(low[0], low[1]), axis(known.Plane()));
            break;
        case GeomAbs_Cylinder:
            surface =
                BrepSurface::cylinder(origin(known.Cylinder()), axis(known.Cylinder()), known.Cylinder().Radius());
            break;
        case GeomAbs_Cone:
            surface = BrepSurface::cone(origin(known.Cone()), axis(known.Cone()), known.Cone().RefRadius(),
                                        known.Cone().SemiAngle());
            break;
        case GeomAbs_Sphere:
            surface = BrepSurface::sphere(origin(known.Sphere()), known.Sphere().Radius());
            break;
        case GeomAbs_Torus:
            surface = BrepSurface::torus(origin(known.Torus()), axis(known.Torus()), known.Torus().MajorRadius(),
                                         known.Torus().MinorRadius());
            break;
        case GeomAbs_BSplineSurface:
            set(*known.BSpline());
            break;
        case GeomAbs_BezierSurface:
            set(*GeomConvert::SurfaceToBSplineSurface(known.Bezier()));
            break;
        case GeomAbs_SurfaceOfExtrusion:
            extrude(profile(0), known.Direction(), low[1], high[1]);
            break;
        case GeomAbs_SurfaceOfRevolution:
            revolve(profile(1), known.AxeOfRevolution(), low[0], high[0]);
            break;
        default:
            approximate(source, low, high);
        }
    }

private:
    /// Without any trim, and with an offset of an analytic surface as the one that it is.
    static Handle(Geom_Surface) basis_of(const Handle(Geom_Surface) & source) {
        if (const auto trimmed = Handle(Geom_RectangularTrimmedSurface)::DownCast(source))
            return basis_of(trimmed->BasisSurface());
        const auto offset = Handle(Geom_OffsetSurface)::DownCast(source);
        return offset && offset->Surface() ? basis_of(offset->Surface()) : source;
    }

    void set(const Geom_BSplineSurface &spline) {
        BrepKnots along_u{std::uint32_t(spline.UDegree()), {}, {}, spline.IsUPeriodic()},
            along_v{std::uint32_t(spline.VDegree()), {}, {}, spline.IsVPeriodic()};
        for (int i = 1; i <= spline.NbUKnots(); i++)
            along_u.values.push_back(spline.UKnot(i)),
                along_u.multiplicities.push_back(std::uint32_t(spline.UMultiplicity(i)));
        for (int i = 1; i <= spline.NbVKnots(); i++)
            along_v.values.push_back(spline.VKnot(i)),
                along_v.multiplicities.push_back(std::uint32_t(spline.VMultiplicity(i)));
        std::vector<PlainPoint> points;
        std::vector<double> weights;
        for (int i = 1; i <= spline.NbUPoles(); i++)
            for (int j = 1; j <= spline.NbVPoles(); j++)
                points.push_back(spline.Pole(i, j)), weights.push_back(spline.Weight(i, j));
        surface = BrepSurface::nurbs(std::move(along_u), std::move(along_v), std::move(points), std::move(weights));
    }

    void extrude(const Profile &profile, const PlainVector &direction, double first, double last) {
        std::vector<PlainPoint> points;
        std::vector<double> weights;
        for (std::size_t i = 0; i < profile.points.size(); i++)
            for (const double length : {first, last})
                points.push_back(profile.points[i] + direction * length), weights.push_back(profile.weights[i]);
        surface =
            BrepSurface::nurbs(profile.knots, {1, {first, first, last, last}}, std::move(points), std::move(weights));
        u = profile.parameter, error = profile.error;
    }

    void revolve(const Profile &profile, const gp_Ax1 &axis, double first, double last) {
        const Profile turn = Profile::arc({}, {1, 0, 0}, {0, 1, 0}, first, last);
        const PlainVector direction = axis.Direction();
        std::vector<PlainPoint> points;
        std::vector<double> weights;
        for (std::size_t i = 0; i < turn.points.size(); i++)
            for (std::size_t j = 0; j < profile.points.size(); j++) {
                const PlainVector offset = profile.points[j] - PlainPoint(axis.Location());
                const PlainVector radial = offset - direction * offset.dot(direction);
                points.push_back(profile.points[j] + radial * (turn.points[i].x - 1) +
                                 direction.cross(radial) * turn.points[i].y);
                weights.push_back(turn.weights[i] * profile.weights[j]);
            }
        surface = BrepSurface::nurbs(turn.knots, profile.knots, std::move(points), std::move(weights));
        u = turn.parameter, v = profile.parameter, error = profile.error;
    }

    void approximate(const Handle(Geom_Surface) & source, const std::array<double, 2> &low,
                     const std::array<double, 2> &high) {
        const Handle(Adaptor3d_Surface) part = new GeomAdaptor_Surface(source, low[0], high[0], low[1], high[1]);
        const GeomConvert_ApproxSurface made(part, approximation, GeomAbs_C1, GeomAbs_C1, max_degree, max_degree,
                                             max_spans, 0);
        if (!made.HasResult()) throw Standard_Failure("it could not be approximated");
        set(*made.Surface());
        error = made.MaxError();
    }
};

} // namespace vde::collision::detail::occt

#endif
