//! The slab test for the dynamic tree: when a ray, or a moving box, enters a box.

use crate::math::{Aabb, Vec3, max, max_abs, min, pow2, unit_scale};

/// A ray, prepared for slab tests.
pub struct TreeRaySlabs {
    /// The origin, moved a little forwards for the entry faces, and backwards for the exit faces.
    origins: [Vec3; 2],
    /// The reciprocals of the direction, after it has been multiplied by `scale`.
    slopes: Vec3,
    scale: f64,
}

impl TreeRaySlabs {
    /// Prepares a ray. With a direction of zero it stays at its origin.
    pub fn new(origin: &Vec3, dir: &Vec3) -> Self {
        let scale = unit_scale(max_abs(dir));
        // A curved shape may be hit by a ray that misses it by the rounding of a far origin, which is below this.
        let thickness = dir.map(|x| (pow2(-40) * max_abs(origin)).copysign(x));
        Self { origins: [origin + thickness, origin - thickness], slopes: (dir * scale).map(f64::recip), scale }
    }

    /// A lower bound on the `t` at which the ray enters a box. It is infinite if the ray is not in the box after
    /// `t_min`.
    ///
    /// Each `t` has three roundings. A slope that overflows is that of a drift of under 2^-900 across the whole range
    /// of coordinates, for which the tree's boxes must have room. The NaN of a ray along a face drops out of `max` and `min`.
    #[inline(always)]
    pub fn entry(&self, bounds: &Aabb, t_min: f64) -> f64 {
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for k in 0..3 {
            let (near, far) =
                if self.slopes[k] < 0.0 { (bounds.max[k], bounds.min[k]) } else { (bounds.min[k], bounds.max[k]) };
            enter = max((near - self.origins[0][k]) * self.slopes[k], enter);
            leave = min((far - self.origins[1][k]) * self.slopes[k], leave);
        }
        let (enter, leave) = (enter * (1.0 - pow2(-50)) * self.scale, leave * (1.0 + pow2(-50)) * self.scale);
        if max(enter, t_min) <= leave { enter } else { f64::INFINITY }
    }
}
