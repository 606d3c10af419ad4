//! Splines that are analytic in disguise. Each candidate is made from the curvature at a few points, and is then
//! compared with the spline in every span.

use super::curve::Curve;
use super::spline::{SplineCurve, SplineSurface};
use super::surface::{Analytic, Axis, Uv};
use crate::math::{self, Aabb, Vec3, max, norm, pow2};
use crate::runtime::error::Result;

/// A candidate may be off by this fraction of the size. What it is off by counts in the error of every result.
const MAX_ERROR: f64 = pow2(-27);

/// Heights over a surface whose radius is this many times the size are too coarsely rounded.
const MAX_RADIUS: f64 = pow2(16);

/// A point of a surface, with its principal curvatures. A centre of curvature is `point + normal / curvature`.
struct Curvature {
    point: Vec3,
    normal: Vec3,
    /// The greater in magnitude, and the lesser.
    principal: [f64; 2],
}

impl Curvature {
    fn at(surface: &SplineSurface, uv: &Uv) -> Option<Self> {
        let jet = surface.jet(uv);
        let [du, dv] = &jet.first;
        let normal = math::unit(&du.cross(dv))?;
        let [uu, uv, vv] = jet.second.map(|second| second.dot(&normal));
        // The second fundamental form in an orthonormal basis, where its eigenvalues do not cancel on a sphere.
        let lean = du.dot(dv) / du.norm_squared();
        let lengths = [norm(du), norm(&(dv - du * lean))];
        let (a, b) = (uu / (lengths[0] * lengths[0]), (uv - lean * uu) / (lengths[0] * lengths[1]));
        let c = (vv - 2.0 * lean * uv + lean * lean * uu) / (lengths[1] * lengths[1]);
        let (mean, spread) = ((a + c) / 2.0, ((a - c) * (a - c) / 4.0 + b * b).sqrt());
        Some(Self { point: jet.point, normal, principal: [mean + spread.copysign(mean), mean - spread.copysign(mean)] })
    }

    fn centre(&self, curvature: f64) -> Vec3 {
        self.point + self.normal / curvature
    }
}

/// The circle through three points, with an axis that they go anticlockwise about.
fn circle([a, b, c]: [Vec3; 3]) -> Option<(Axis, f64)> {
    let (p, q) = (b - a, c - a);
    let normal = p.cross(&q);
    let offset = (q * p.norm_squared() - p * q.norm_squared()).cross(&normal) / (2.0 * normal.norm_squared());
    Some((Axis { origin: a + offset, dir: math::unit(&normal)? }, norm(&offset)))
}

/// The centres of a cone's greater curvature are on its axis.
fn cone(samples: &[Curvature; 3]) -> Option<Analytic> {
    let [first, _, last] = samples.each_ref().map(|sample| sample.centre(sample.principal[0]));
    let axis = Axis { origin: first, dir: math::unit(&(last - first))? };
    Analytic::revolved(axis, &samples[1].point, &(samples[1].point - samples[1].centre(samples[1].principal[0])))
}

/// One curvature of a torus is the same everywhere, and its centres are on the major circle.
fn torus(samples: &[Curvature; 3], curvature: f64) -> Option<Analytic> {
    let (axis, major) = circle(samples.each_ref().map(|sample| sample.centre(curvature)))?;
    let is_across = axis.split(&samples[1].point).0.dot(&(samples[1].centre(curvature) - axis.origin)) < 0.0;
    Some(Analytic::Torus { axis, major: if is_across { -major } else { major }, minor: 1.0 / curvature.abs() })
}

/// What a spline is within a box of parameters, and by how much it departs from that.
pub fn surface(spline: &SplineSurface, low: &Uv, high: &Uv) -> Result<Option<(Analytic, f64)>> {
    let at = |u: f64, v: f64| Curvature::at(spline, &(low + (high - low).component_mul(&Uv::new(u, v))));
    let (Some(a), Some(b), Some(c)) = (at(0.13, 0.17), at(0.47, 0.43), at(0.79, 0.83)) else { return Ok(None) };
    let size = Aabb::of_points(&[a.point, b.point, c.point]).longest_side();
    let [greater, lesser] = b.principal;
    let (plane, point) = (Analytic::Plane(Axis { origin: b.point, dir: b.normal }), b.point);
    let sphere =
        Analytic::Sphere { centre: b.centre((greater + lesser) / 2.0), radius: 2.0 / (greater + lesser).abs() };
    let samples = [a, b, c];
    let candidates = [Some(plane), Some(sphere), cone(&samples), torus(&samples, greater), torus(&samples, lesser)];
    let (us, vs) = (spline.knots[0].samples(low.x, high.x)?, spline.knots[1].samples(low.y, high.y)?);
    let error_of = |candidate: Analytic| {
        let reach = match candidate {
            Analytic::Plane(_) => 0.0,
            Analytic::Sphere { radius, .. } => radius,
            Analytic::Cone { axis, .. } => norm(&(axis.origin - point)),
            Analytic::Torus { major, minor, .. } => major.abs() + minor,
        };
        let grid = us.iter().flat_map(|&u| vs.iter().map(move |&v| spline.point(&Uv::new(u, v))));
        let points = samples.iter().map(|sample| sample.point).chain(grid);
        let error = departure(&mut points.map(|point| candidate.height(&point).abs()), size)?;
        (reach <= MAX_RADIUS * size).then_some((candidate, error))
    };
    Ok(candidates.into_iter().flatten().find_map(error_of))
}

/// What a spline is between two parameters, and by how much it departs from that.
pub fn curve(spline: &SplineCurve, [low, high]: [f64; 2]) -> Result<Option<(Curve, f64)>> {
    let points = [0.1, 0.45, 0.8].map(|share| spline.derivatives(low + (high - low) * share)[0]);
    let size = Aabb::of_points(&points).longest_side();
    let line = math::unit(&(points[2] - points[0])).map(|dir| Curve::Line(Axis { origin: points[1], dir }));
    let circle = circle(points).filter(|circle| circle.1 <= MAX_RADIUS * size);
    let samples = spline.knots.samples(low, high)?;
    let error_of = |candidate: Curve| {
        let points = samples.iter().map(|&t| spline.derivatives(t)[0]);
        let mut distances = points.map(|point| norm(&(candidate.nearest(&point, 0.0, [0.0; 2]).point - point)));
        departure(&mut distances, size).map(|error| (candidate, error))
    };
    Ok([line, circle.map(|(axis, radius)| Curve::Circle { axis, radius })].into_iter().flatten().find_map(error_of))
}

/// Twice the greatest distance, to allow for what lies between the samples. `None` at the first that is too great.
fn departure(mut distances: &mut dyn Iterator<Item = f64>, size: f64) -> Option<f64> {
    let worse = |worst: f64, distance: f64| (distance <= MAX_ERROR * size).then(|| max(worst, 2.0 * distance));
    (&mut distances).try_fold(0.0, worse)
}
