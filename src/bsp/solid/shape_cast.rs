//! The first stop of a convex shape that moves without turning.

use super::bevel::{MovingShape, PosedFace, TraceHit};
use super::walk::Path;
use super::{BspImpact, PosedSolidBsp};
use crate::convex::{Convex, PosedConvex};
use crate::math::{Aabb, Mat3, Pose, Vec3, tangents};
use crate::runtime::error::Result;

impl PosedSolidBsp<'_> {
    pub fn trace_sphere(&self, start: &Vec3, radius: f64, motion: &Vec3) -> Result<Option<BspImpact>> {
        self.trace(PosedConvex { shape: &Convex::sphere(radius)?, pose: &Pose::at(start) }, motion)
    }

    /// The cylinder's middle is at `start`, and its axis is along the unit vector `up`.
    pub fn trace_cylinder(
        &self,
        (start, up): (&Vec3, &Vec3),
        radius: f64,
        half_height: f64,
        motion: &Vec3,
    ) -> Result<Option<BspImpact>> {
        let [x, y] = tangents(up);
        let pose = Pose::from_parts(&Mat3::from_columns(&[x, y, *up]), start)?;
        self.trace(PosedConvex { shape: &Convex::cylinder(radius, half_height)?, pose: &pose }, motion)
    }

    /// Where the body is stopped on its way by `motion`: never later than its first contact with the solid.
    pub fn trace(&self, body: PosedConvex, motion: &Vec3) -> Result<Option<BspImpact>> {
        // A shape that meets no triangle is inside or outside as a whole.
        if self.contains(&body.pose.apply(&body.shape.core_support(&Vec3::z())?))? {
            return Ok(Some(BspImpact::AtStart));
        }
        let (mover, start) = (MovingShape::new(body, motion, &self.local)?, body.pose.translation());
        // A stop is nearly always followed by a contact, so at first that is only checked for the earliest.
        let mut first = self.first_stop(body, &mover, motion, false)?;
        if let Some((stop, index)) = first
            && !stop.is_at_start()
            && !mover.goes_on_to_meet(&self.face(index, &start), &stop)?
        {
            first = self.first_stop(body, &mover, motion, true)?;
        }
        Ok(first.map(|(stop, triangle)| match stop {
            _ if stop.is_at_start() => BspImpact::AtStart,
            TraceHit { t, point, normal, .. } => BspImpact::Surface { t, point: point + start, normal, triangle },
        }))
    }

    /// The earliest stop and its triangle. With `must_meet`, triangles that the shape passes close by are left out.
    fn first_stop(
        &self,
        body: PosedConvex,
        mover: &MovingShape,
        motion: &Vec3,
        must_meet: bool,
    ) -> Result<Option<(TraceHit, u32)>> {
        let (Self { tree, local }, start) = (self, body.pose.translation());
        // The way into the mesh's frame stretches the radius by no more than this.
        let stretch = 1.0 + 3.0 * local.pose().map_or(0.0, Pose::orthonormality_error);
        let rim = body.shape.radius * stretch + mover.margin();
        let reach = |normal: &Vec3| mover.core_heights(&local.normal_to_world(normal)).map(|[a, b]| [a - rim, b + rim]);
        let mut bounds = Aabb::EMPTY;
        for k in 0..3 {
            [bounds.min[k], bounds.max[k]] = reach(&Vec3::ith(k, 1.0))?;
        }

        let (mut first, mut limit, mut guess) = (None::<(TraceHit, u32)>, 1.0, None);
        // A triangle that was cut up is in several lists.
        let mut seen = [u32::MAX; 64];
        tree.walk(&Path { start: local.point(&start), motion: local.vector(motion), bounds }, reach, |list| {
            for &index in list {
                if std::mem::replace(&mut seen[index as usize % 64], index) == index {
                    continue;
                }
                let face = self.face(index, &start);
                let Some(stop) = mover.stop(&face, limit, &mut guess)? else { continue };
                if stop.is_at_start() {
                    first = Some((stop, index));
                    return Ok(-1.0);
                }
                if first.is_none_or(|(first, lowest)| (stop.t, stop.gap, index) < (first.t, first.gap, lowest))
                    && (!must_meet || mover.goes_on_to_meet(&face, &stop)?)
                {
                    (first, limit) = (Some((stop, index)), stop.t);
                }
            }
            Ok(limit)
        })?;
        Ok(first)
    }

    /// A posed triangle, measured from `start`.
    #[inline(always)]
    fn face(&self, index: u32, start: &Vec3) -> PosedFace {
        let (corners, normal) = (&self.tree.triangles[index as usize], &self.tree.normals[index as usize]);
        PosedFace {
            corners: self.local.triangle_to_world(corners).map(|corner| corner - start),
            normal: self.local.pose().map_or(*normal, |_| self.local.normal_to_world(normal).normalize()),
        }
    }
}
