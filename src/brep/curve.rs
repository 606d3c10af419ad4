//! The curves that edges lie on, and the point of one that is nearest to another.

use super::spline::{CONVERGED, NEWTON_STEPS, SplineCurve};
use super::surface::{Axis, Uv, check_radius};
use crate::math::{self, Vec3, check_direction, max, min, norm, pow2};
use crate::runtime::error::{About, Result, fail};

#[derive(Clone)]
pub enum Curve {
    Line(Axis),
    Circle {
        axis: Axis,
        radius: f64,
    },
    /// The points `centre + semi_axes[0] cos t + semi_axes[1] sin t`.
    Ellipse {
        centre: Vec3,
        semi_axes: [Vec3; 2],
    },
    Spline(SplineCurve),
}

/// A point of a curve.
#[derive(Clone, Copy)]
pub struct CurvePoint {
    pub point: Vec3,
    /// Of unit length, or zero at a cusp. On a circle it turns anticlockwise about the axis.
    pub tangent: Vec3,
    /// Whether the search ended at a limit of the parameter.
    pub is_at_limit: bool,
}

impl Curve {
    pub fn circle(axis: Axis, radius: f64) -> Result<Self> {
        Ok(Self::Circle { axis, radius: check_radius(radius, "radius")? })
    }

    /// `radii[0]` is along the part of `reference` that is at right angles to the axis.
    pub fn ellipse(axis: Axis, reference: &Vec3, radii: [f64; 2]) -> Result<Self> {
        let reference = check_direction(reference).about("ref_direction")?;
        let Some(second) = math::unit(&axis.dir.cross(&reference)) else {
            fail!(Invalid, "ref_direction: is along the axis")
        };
        let radii = [check_radius(radii[0], "radius")?, check_radius(radii[1], "minor_radius")?];
        Ok(Self::Ellipse { centre: axis.origin, semi_axes: [second.cross(&axis.dir) * radii[0], second * radii[1]] })
    }

    /// The parameter of a point of an ellipse, within half a turn of `near`. Lines and circles need none.
    pub fn parameter_of(&self, point: &Vec3, near: f64) -> f64 {
        let Self::Ellipse { centre, semi_axes } = self else { return 0.0 };
        let [x, y] = semi_axes.map(|axis| axis.dot(&(point - centre)) / axis.norm_squared());
        let angle = libm::atan2(y, x);
        angle + ((near - angle) / std::f64::consts::TAU).round() * std::f64::consts::TAU
    }

    /// [`super::knots::Knots::steps`] between two parameters. 0 but on a spline.
    pub fn steps(&self, from: f64, to: f64) -> f64 {
        if let Self::Spline(spline) = self { spline.knots.steps(min(from, to), max(from, to)) } else { 0.0 }
    }

    /// The nearest point. On a curve with a parameter it is the locally nearest from `start`, within `limits`.
    pub fn nearest(&self, point: &Vec3, start: f64, limits: [f64; 2]) -> CurvePoint {
        let free = |point, tangent| CurvePoint { point, tangent, is_at_limit: false };
        match self {
            Self::Line(line) => free(point - line.split(point).0, line.dir),
            Self::Circle { axis, radius } => {
                let radial = axis.radial(point);
                free(axis.origin + radial * *radius, axis.dir.cross(&radial))
            }
            Self::Ellipse { centre, semi_axes: [a, b] } => {
                let derivatives = |t: f64| {
                    let turn: Uv = <[f64; 2]>::from(libm::sincos(t)).into();
                    let offset = a * turn.y + b * turn.x;
                    [centre + offset, b * turn.y - a * turn.x, -offset]
                };
                descend(&derivatives, point, start, limits, min(norm(a), norm(b)))
            }
            Self::Spline(spline) => descend(&|t| spline.derivatives(t), point, start, limits, spline.size()),
        }
    }
}

/// Newton's method on the distance. Where it does not converge, the result is still a point of the curve.
fn descend(derivatives: &dyn Fn(f64) -> [Vec3; 3], point: &Vec3, start: f64, ends: [f64; 2], size: f64) -> CurvePoint {
    let limited = |t: f64| min(max(t, min(ends[0], ends[1])), max(ends[0], ends[1]));
    let (mut t, mut last) = (limited(start), (start, f64::INFINITY));
    let mut found = CurvePoint { point: *point, tangent: Vec3::zeros(), is_at_limit: true };
    for _ in 0..NEWTON_STEPS {
        let [on_curve, first, second] = derivatives(t);
        let (offset, speed) = (point - on_curve, first.norm_squared());
        if norm(&offset) > last.1 + CONVERGED * size {
            t = last.0 + (t - last.0) / 4.0;
            continue;
        }
        let bent = speed - offset.dot(&second);
        let step =
            if speed > 0.0 { offset.dot(&first) / if bent > pow2(-5) * speed { bent } else { speed } } else { 0.0 };
        let next = limited(t + step);
        let is_at_limit = (t + step - next).abs() * speed.sqrt() > CONVERGED * size;
        found = CurvePoint { point: on_curve, tangent: math::unit(&first).unwrap_or_default(), is_at_limit };
        if (next - t).abs() * speed.sqrt() <= CONVERGED * size {
            found.point += first * (next - t);
            break;
        }
        (last, t) = ((t, norm(&offset)), next);
    }
    found
}
