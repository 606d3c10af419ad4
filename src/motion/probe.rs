//! Rays that stand in for a body, as a vehicle's wheels do.

use crate::math::{self, Pose, Ray, Vec3, check_bound, check_direction, check_point, check_size, max_abs, pow2};
use crate::query::raycast::Hit;
use crate::runtime::error::{About, Result};

#[derive(Clone, Copy, Debug)]
pub struct Probe {
    point: Vec3,
    /// The direction, of unit length.
    dir: Vec3,
    lift: f64,
    reach: f64,
}

impl Probe {
    pub fn new(point: Vec3, dir: &Vec3, lift: f64, reach: f64) -> Result<Self> {
        check_point(&point).about("point")?;
        check_size(lift).about("lift")?;
        check_bound(reach).about("reach")?;
        Ok(Self { point, dir: check_direction(dir).about("dir")?, lift, reach })
    }

    /// The first surface from `lift` behind the point to `reach` beyond it, with `t` measured from the point. `cast`
    /// gives the nearest hit of a ray up to some `t`, with any data of the caller's.
    pub fn measure<T>(
        &self,
        pose: &Pose,
        cast: impl Fn(&Ray, f64) -> Result<Option<(T, Hit)>>,
    ) -> Result<Option<(T, Hit)>> {
        let (point, dir) = (pose.apply(&self.point), math::unit(&(pose.rotation() * self.dir)).unwrap_or(self.dir));
        // This exceeds the rounding of the raised origin, and the error of a `t` from there.
        let window = pow2(-28) * self.lift + pow2(-46) * max_abs(&point) + pow2(-900);
        let from = |height: f64, dir: Vec3, t_max: f64| cast(&Ray::in_range(point - dir * height, dir), t_max);
        let with_t = |(found, hit): (T, Hit), t: f64| Some((found, Hit { t, ..hit })).filter(|_| t <= self.reach);

        let height = self.lift + window;
        let Some(found) = from(height, dir, height + self.reach + window)? else { return Ok(None) };
        let t = found.1.t - height;
        if t.abs() > window {
            return Ok(with_t(found, t));
        }
        // Rays from the point itself tell exactly which side it is on. Neither hits a triangle that it lies in.
        let [down, up] = [from(0.0, dir, 2.0 * window)?, from(0.0, -dir, 2.0 * window)?].map(|hit| Some(hit?.1.t));
        Ok(with_t(found, up.map(|t| 0.0 - t).or(down).unwrap_or(0.0)))
    }
}
