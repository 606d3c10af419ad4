//! Rays on a convex solid of revolution.
//!
//! The signed distance is convex along a line, so Newton's method from outside never passes the surface.

use super::PosedConvex;
use super::profile::{Profile, signed_distance};
use crate::math::{self, Ray, max, max_abs, pow2};
use crate::primitive::SurfaceHit;

/// Even a tangent gains a bit with each step.
const MAX_STEPS: usize = 128;

/// The least `t >= 0` on the surface.
pub fn cast(body: PosedConvex, profile: &Profile, ray: &Ray) -> Option<SurfaceHit> {
    let (inverse, heading) = (body.pose.inverse_rotation(), math::unit(ray.dir())?);
    let (origin, dir) = (inverse * (ray.origin() - body.pose.translation()), inverse * heading);
    // The line is measured from where it passes the shape's centre, so that a far origin rounds only once.
    let middle = (body.shape.bounds.centre() - origin).dot(&dir) / dir.norm_squared();
    let (base, extent) = (origin + dir * middle, 2.0 * body.shape.size());
    let rounding = profile.rounding() + pow2(-50) * (max_abs(ray.origin()) + max_abs(&body.pose.translation()));
    let hit = |distance: f64, normal| {
        let (t, point) = (distance / math::length(ray.dir()), ray.origin() + heading * distance);
        Some(SurfaceHit { t, point, normal: math::unit(&inverse.tr_mul(&normal))? })
    };
    let (height, normal) = signed_distance(&profile.stretches, &origin);
    if height.abs() <= rounding {
        return hit(0.0, normal);
    }
    // From inside, the exit is found backwards from beyond the shape.
    let sense = 1f64.copysign(height);
    let mut along = if height > 0.0 { max(-middle, -extent) } else { extent };
    for _ in 0..MAX_STEPS {
        let (height, normal) = signed_distance(&profile.stretches, &(base + dir * along));
        let approach = -sense * normal.dot(&dir);
        if height <= profile.rounding() {
            return hit(max(middle + along, 0.0), normal);
        }
        if approach <= 0.0 || height > 2.0 * extent * approach {
            return if height <= rounding { hit(max(middle + along, 0.0), normal) } else { None };
        }
        along += sense * height / approach;
    }
    None
}
