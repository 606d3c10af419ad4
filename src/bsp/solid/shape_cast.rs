//! Shape traces: the first hit of a convex shape that translates without rotating.

use super::bevel::{MovingShape, PosedFace, TraceHit};
use super::traversal::Path;
use super::{BspImpact, PosedSolidBsp};
use crate::convex::{Convex, PosedConvex};
use crate::math::{Aabb, Mat3, Pose, Vec3, tangents};
use crate::runtime::error::Result;

impl PosedSolidBsp<'_> {
    pub fn trace_sphere(&self, start: &Vec3, radius: f64, motion: &Vec3) -> Result<Option<BspImpact>> {
        self.trace(PosedConvex { shape: &Convex::sphere(radius)?, pose: &Pose::at(start) }, motion)
    }

    /// Traces a cylinder whose centre is at `start`, and whose axis is along the unit vector `up`.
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

    /// Where the body is stopped as it moves by `motion`: never later than its first contact with the solid.
    pub fn trace(&self, body: PosedConvex, motion: &Vec3) -> Result<Option<BspImpact>> {
        // A shape that intersects no triangle is inside or outside as a whole.
        if self.blocks(&body.pose.apply(&body.shape.core_support(&Vec3::z())?))? {
            return Ok(Some(BspImpact::AtStart));
        }
        let (moving, start) = (MovingShape::new(body, motion, &self.local)?, body.pose.translation());
        // A hit is nearly always followed by a true contact, so at first that is only checked for the earliest.
        let mut first = self.first_hit(body, &moving, motion, false)?;
        if let Some((hit, index)) = first
            && !hit.is_at_start()
            && !moving.would_intersect(&self.face(index, &start), &hit)?
        {
            first = self.first_hit(body, &moving, motion, true)?;
        }
        Ok(first.map(|(hit, triangle)| match hit {
            _ if hit.is_at_start() => BspImpact::AtStart,
            TraceHit { t, point, normal, .. } => BspImpact::Surface { t, point: point + start, normal, triangle },
        }))
    }

    /// The earliest hit and its triangle. With `must_intersect`, triangles that the shape only passes close by are left
    /// out.
    fn first_hit(
        &self,
        body: PosedConvex,
        moving: &MovingShape,
        motion: &Vec3,
        must_intersect: bool,
    ) -> Result<Option<(TraceHit, u32)>> {
        let (Self { tree, local }, start) = (self, body.pose.translation());
        // The transform into the mesh's frame stretches the radius by no more than this.
        let stretch = 1.0 + 3.0 * local.pose().map_or(0.0, Pose::orthonormality_error);
        let padding = body.shape.radius * stretch + moving.margin();
        let heights_along = |normal: &Vec3| {
            moving.core_heights(&local.normal_to_world(normal)).map(|[a, b]| [a - padding, b + padding])
        };
        let mut bounds = Aabb::EMPTY;
        for k in 0..3 {
            [bounds.min[k], bounds.max[k]] = heights_along(&Vec3::ith(k, 1.0))?;
        }

        let (mut first, mut limit, mut guess) = (None::<(TraceHit, u32)>, 1.0, None);
        // A triangle that was cut up is in several lists.
        let mut seen = [u32::MAX; 64];
        tree.traverse(
            &Path { start: local.point(&start), motion: local.vector(motion), bounds },
            heights_along,
            |list| {
                for &index in list {
                    if std::mem::replace(&mut seen[index as usize % 64], index) == index {
                        continue;
                    }
                    let face = self.face(index, &start);
                    let Some(hit) = moving.hit(&face, limit, &mut guess)? else { continue };
                    if hit.is_at_start() {
                        first = Some((hit, index));
                        return Ok(-1.0);
                    }
                    if first.is_none_or(|(first, lowest)| (hit.t, hit.gap, index) < (first.t, first.gap, lowest))
                        && (!must_intersect || moving.would_intersect(&face, &hit)?)
                    {
                        (first, limit) = (Some((hit, index)), hit.t);
                    }
                }
                Ok(limit)
            },
        )?;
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
