//! Rays on the convex shapes that are not polytopes: the least `t >= 0` on the surface. The native ones have
//! closed forms.

use super::{Core, PosedConvex, profile_raycast, support_raycast};
use crate::math::{self, Mat3, Pose, Ray, Vec3, max, max_abs, min, unit_scale};
use crate::primitive::{SurfaceHit, ray_sphere};
use crate::runtime::error::Result;

pub fn cast(body: PosedConvex, ray: &Ray) -> Result<Option<SurfaceHit>> {
    let radius = body.shape.radius;
    let axial = |radii: Vec3| radii.map(|radius| if radius == 0.0 { 1.0 } else { radius });
    Ok(match body.shape.core {
        Core::Point => ray_sphere(ray, &body.pose.translation(), radius),
        Core::Segment { half_height } => on_capsule(body.pose, radius, half_height, ray),
        Core::Cylinder { radii, half_height } => stretched(body.pose, axial(radii), ray, |line| {
            line.in_sphere(radii.map(|radius| f64::from(radius > 0.0)))?
                .within(line.in_slab(radii.imin(), half_height)?)
        }),
        Core::Cone { radius, half_height } => {
            stretched(body.pose, Vec3::new(radius, radius, 2.0 * half_height), ray, |line| {
                line.up_close(|line| line.shifted(0.5).in_cone()?.within(line.in_slab(2, 0.5)?))
            })
        }
        Core::Ellipsoid { radii } => stretched(body.pose, radii, ray, |line| line.in_sphere(Vec3::repeat(1.0))),
        Core::Revolved(ref profile) => profile_raycast::cast(body, profile, ray),
        _ => return support_raycast::cast(body, ray),
    })
}

fn on_capsule(pose: &Pose, radius: f64, half_height: f64, ray: &Ray) -> Option<SurfaceHit> {
    // A pose's orthonormality error moves the ends of the axis, but leaves the radius as it is.
    let (mut pose, mut half_height) = (*pose, half_height);
    if pose.orthonormality_error() > 0.0 {
        let axis: Vec3 = pose.rotation().column(2).into();
        let ([x, y], stretch) = (math::tangents(&axis.normalize()), axis.norm());
        pose = Pose::in_range(&Mat3::from_columns(&[x, y, axis / stretch]), &pose.translation());
        half_height *= stretch;
    }
    stretched(&pose, Vec3::repeat(radius), ray, |line| {
        // Where the parts join, rounding may put an end on a side of one that lies inside another.
        let half = half_height / radius;
        let ends = [-1.0, 1.0].map(|sense: f64| {
            let interval = line.shifted(sense * half).in_sphere(Vec3::repeat(1.0))?;
            Some(interval.with_normals(|End { normal, .. }| {
                // Compare how far the capsule extends beyond the point along the cap's normal and along the barrel's.
                let unit = math::unit(&normal).unwrap_or_default();
                if -2.0 * half * sense * unit.z > 1.0 - unit.xy().norm() {
                    math::unit(&unit.xy().push(0.0)).unwrap_or(Vec3::x())
                } else {
                    normal
                }
            }))
        });
        let barrel = line.in_sphere(Vec3::new(1.0, 1.0, 0.0)).and_then(|side| side.within(line.in_slab(2, half)?));
        let barrel = barrel.map(|interval| {
            interval.with_normals(|End { t, normal }| {
                let radial = (line.origin + line.dir * t).xy();
                if normal.z != 0.0 && radial.norm_squared() > 0.5 { radial.push(0.0) } else { normal }
            })
        });
        // A line along the barrel's surface only touches the ends.
        if line.dir.xy().norm_squared() == 0.0 && line.origin.xy().norm_squared() == 1.0 {
            return barrel.map(|interval| interval.with_normals(|_| line.origin.xy().push(0.0)));
        }
        ends.into_iter().chain([barrel]).flatten().reduce(Interval::joined)
    })
}

/// Where a line enters or leaves a solid, and the outward normal there, of any length.
#[derive(Clone, Copy)]
struct End {
    t: f64,
    normal: Vec3,
}

/// The part of a line that is in a convex solid.
#[derive(Clone, Copy)]
struct Interval {
    enter: End,
    leave: End,
}

impl Interval {
    const ALL: Self = Self {
        enter: End { t: f64::NEG_INFINITY, normal: Vec3::new(0.0, 0.0, 0.0) },
        leave: End { t: f64::INFINITY, normal: Vec3::new(0.0, 0.0, 0.0) },
    };

    fn within(self, other: Self) -> Option<Self> {
        let enter = if other.enter.t >= self.enter.t { other.enter } else { self.enter };
        let leave = if other.leave.t <= self.leave.t { other.leave } else { self.leave };
        (enter.t <= leave.t).then_some(Self { enter, leave })
    }

    fn with_normals(self, normal: impl Fn(End) -> Vec3) -> Self {
        let [enter, leave] = [self.enter, self.leave].map(|end| End { normal: normal(end), ..end });
        Self { enter, leave }
    }

    fn joined(self, other: Self) -> Self {
        let enter = if other.enter.t < self.enter.t { other.enter } else { self.enter };
        Self { enter, leave: if other.leave.t > self.leave.t { other.leave } else { self.leave } }
    }
}

#[derive(Clone, Copy)]
struct Line {
    origin: Vec3,
    dir: Vec3,
}

impl Line {
    /// The line relative to a point at height `z` on the z axis.
    fn shifted(self, z: f64) -> Self {
        Self { origin: self.origin - Vec3::z() * z, dir: self.dir }
    }

    /// The interval in a shape of about unit size, computed from a nearby origin so that points on the line keep their
    /// precision.
    fn up_close(self, interval: impl Fn(Self) -> Option<Interval>) -> Option<Interval> {
        let (squared, lead) = (self.dir.norm_squared(), 4.0);
        let advance = -self.origin.dot(&self.dir) / squared - lead;
        if advance < lead {
            return interval(self);
        }
        let origin = self.dir.cross(&self.origin.cross(&self.dir)) / squared - self.dir * lead;
        let Interval { enter, leave } = interval(Self { origin, ..self })?;
        Some(Interval { enter: End { t: enter.t + advance, ..enter }, leave: End { t: leave.t + advance, ..leave } })
    }

    /// The interval of a line parallel to a solid's surface. One that runs in the surface enters at `t = 0`.
    fn along(is_inside: bool, normal_if_on: Option<Vec3>) -> Option<Interval> {
        match normal_if_on {
            Some(normal) => Some(Interval { enter: End { t: 0.0, normal }, ..Interval::ALL }),
            None => is_inside.then_some(Interval::ALL),
        }
    }

    fn in_slab(self, axis: usize, half: f64) -> Option<Interval> {
        let (origin, dir) = (self.origin[axis], self.dir[axis]);
        if dir == 0.0 {
            return Self::along(
                origin.abs() < half,
                (origin.abs() == half).then(|| Vec3::ith(axis, 1f64.copysign(origin))),
            );
        }
        let end = |sense: f64| End { t: (half * sense - origin) / dir, normal: Vec3::ith(axis, sense) };
        Some(Interval { enter: end(-dir.signum()), leave: end(dir.signum()) })
    }

    /// The interval in the unit sphere, or in the infinite cylinder that it becomes when `axes` has a zero.
    fn in_sphere(self, axes: Vec3) -> Option<Interval> {
        let (origin, dir) = (self.origin.component_mul(&axes), self.dir.component_mul(&axes));
        let (a, c) = (dir.norm_squared(), origin.norm_squared() - 1.0);
        if a == 0.0 {
            return Self::along(c < 0.0, (c == 0.0).then_some(origin));
        }
        // In these forms neither the discriminant nor the normal cancels for a far origin.
        let moment = origin.cross(&dir);
        let root = (a - moment.norm_squared()).sqrt();
        let [enter, leave] = roots(a, origin.dot(&dir), c, root)?;
        let end = |t: f64, along: f64| End { t, normal: dir.cross(&moment) + dir * along };
        Some(Interval { enter: end(enter, -root), leave: end(leave, root) })
    }

    /// The interval in the infinite cone `x² + y² <= z²`, for `z <= 0`. It may instead be in the other nappe.
    fn in_cone(self) -> Option<Interval> {
        let (Self { origin, dir }, mirror) = (self, Vec3::new(1.0, 1.0, -1.0));
        let form = |p: &Vec3, q: &Vec3| p.component_mul(&mirror).dot(q);
        let (a, b, c) = (form(&dir, &dir), form(&origin, &dir), form(&origin, &origin));
        let normal = |at: Vec3| math::unit(&Vec3::new(at.x, at.y, 0.0)).unwrap_or_default() + Vec3::z();
        let end = |t: f64| {
            if t.is_finite() { End { t, normal: normal(origin + dir * t) } } else { End { t, ..Interval::ALL.enter } }
        };
        let moment = origin.cross(&dir);
        let discriminant = form(&moment, &moment);
        let (enter, leave) = if a == 0.0 && b == 0.0 {
            // Along the surface from the start, or from the apex.
            (c == 0.0).then(|| {
                if dir.z < 0.0 { (max(-origin.z / dir.z, 0.0), f64::INFINITY) } else { (0.0, -origin.z / dir.z) }
            })?
        } else if a >= 0.0 {
            roots(a + 0.0, b, c, discriminant.sqrt())?.into()
        } else {
            // A steep line passes through both nappes.
            let [first, last] = roots(-a, -b, -c, max(discriminant, 0.0).sqrt())?;
            if dir.z < 0.0 { (last, f64::INFINITY) } else { (f64::NEG_INFINITY, first) }
        };
        Some(Interval { enter: end(enter), leave: end(leave) })
    }
}

/// The roots of `a t² + 2 b t + c`, in order, given `a >= 0` and the square root of the discriminant.
fn roots(a: f64, b: f64, c: f64, root: f64) -> Option<[f64; 2]> {
    let q = -(b + root.copysign(b));
    let (x, y) = if q == 0.0 { (0.0, 0.0) } else { (q / a, c / q) };
    // The second is the nearer to 0, unless `c` and `q` are mere rounding, as on a tangent from the surface.
    let y = min(max(y, -x.abs()), x.abs());
    (!root.is_nan()).then(|| [min(x, y), max(x, y)])
}

/// Casts a ray on a shape that becomes a standard one when each local coordinate is divided by its `scale`.
fn stretched(pose: &Pose, scale: Vec3, ray: &Ray, interval: impl Fn(Line) -> Option<Interval>) -> Option<SurfaceHit> {
    let inverse = pose.inverse_rotation();
    let speed = unit_scale(max_abs(ray.dir()));
    let dir = (inverse * (ray.dir() * speed)).component_div(&scale);
    let step = unit_scale(max_abs(&dir));
    let line = Line { origin: (inverse * (ray.origin() - pose.translation())).component_div(&scale), dir: dir * step };
    let Interval { enter, leave } = interval(line)?;
    let end = [enter, leave].into_iter().find(|end| end.t >= 0.0 && end.t.is_finite())?;
    // The point does not come from `t`, which may underflow.
    let (t, point) = (end.t * step * speed + 0.0, ray.origin() + ray.dir() * speed * (end.t * step));
    let normal = math::unit(&inverse.tr_mul(&math::unit(&end.normal)?.component_div(&scale)))?;
    Some(SurfaceHit { t, point, normal })
}
