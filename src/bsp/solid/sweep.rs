//! A convex shape that moves without turning.
//!
//! A face's plane, shifted by the shape's reach, is right where the shape lands on the face, but beside a sharp edge it
//! would block from afar. Bevel planes cut that excess off. Any plane that touches the triangle is a safe one, since the
//! two cannot meet while it lies between them. So bevels are not stored, but made for the shape at hand: first two
//! cheap guesses, then the plane square to the gap, for as long as one gains time.

use super::walk::Path;
use super::{Impact, PosedSolid};
use crate::convex::{Body, Convex, Core, pair};
use crate::error::Result;
use crate::math::{self, Aabb, Mat3, Pose, Triangle, Vec3, largest, max, pow2, tangents};

/// A shape stops from 1 to 2.5 skins short of contact. The skin is this share of its size, plus rounding.
const SKIN: f64 = pow2(-22);

/// A shape is only stopped by what it would come within this share of its size of, plus rounding. That is far less than
/// a skin, so it can slide on from a stop.
const GRAZE: f64 = pow2(-31);

/// Each bevel takes off most of the gap that is left, so that no triangle needs half as many. Past this it is a hit.
const MAX_BEVELS: usize = 100;

/// A moving shape, in a frame with the world's axes and its origin at the start.
struct Mover<'a> {
    shape: &'a Convex,
    /// The shape's pose without its translation.
    turn: Pose,
    rotation: Mat3,
    /// Of the shape's box.
    centre: Vec3,
    motion: Vec3,
    slack: f64,
    skin: f64,
    graze: f64,
}

/// A plane that touches a triangle. The shape is at least `gap - closing * t` in front of it.
#[derive(Clone, Copy)]
struct Bevel {
    normal: Vec3,
    gap: f64,
    closing: f64,
}

impl Bevel {
    #[inline(always)]
    fn gap_at(&self, t: f64) -> f64 {
        self.gap - self.closing * t
    }

    /// Moves `t` on to when the gap has shrunk to `target`. Returns false if the shapes stay apart from `t` to the end.
    #[inline(always)]
    fn advance(&self, t: &mut f64, target: f64) -> bool {
        let gap = self.gap_at(*t);
        if gap > 0.0 && self.gap_at(1.0) > 0.0 {
            return false;
        }
        if gap > target {
            *t = max(*t, (self.gap - target) / self.closing);
        }
        true
    }
}

/// Where one triangle stops the shape.
#[derive(Clone, Copy)]
struct Stop {
    t: f64,
    /// Not positive only for a shape that starts in contact.
    gap: f64,
    point: Vec3,
    normal: Vec3,
}

fn turned(rotation: &Mat3, translation: &Vec3) -> Result<Pose> {
    Pose::new(&[0, 1, 2].map(|i| [rotation[(i, 0)], rotation[(i, 1)], rotation[(i, 2)], translation[i]]))
}

impl PosedSolid<'_> {
    pub fn trace_sphere(&self, start: &Vec3, radius: f64, motion: &Vec3) -> Result<Option<Impact>> {
        self.trace(Body { shape: &Convex::sphere(radius)?, pose: &Pose::at(start) }, motion)
    }

    /// The cylinder's middle is at `start`, and its axis is along the unit vector `up`.
    pub fn trace_cylinder(
        &self,
        (start, up): (&Vec3, &Vec3),
        radius: f64,
        half_height: f64,
        motion: &Vec3,
    ) -> Result<Option<Impact>> {
        let [x, y] = tangents(up);
        let pose = turned(&Mat3::from_columns(&[x, y, *up]), start)?;
        self.trace(Body { shape: &Convex::cylinder(radius, half_height)?, pose: &pose }, motion)
    }

    /// Where the body is stopped on its way by `motion`: never later than its first contact with the solid.
    pub fn trace(&self, body: Body, motion: &Vec3) -> Result<Option<Impact>> {
        let (Self { tree, local }, Body { shape, pose }) = (self, body);
        let (start, rotation) = (pose.translation(), pose.rotation());
        // A shape that meets no triangle is inside or outside as a whole.
        if self.contains(&pose.apply(&shape.core_support(&Vec3::z())?))? {
            return Ok(Some(Impact::AtStart));
        }
        // A support point is posed, and may fall short of the farthest by rounding: hence the factor.
        let slack = local.slack(largest(&start) + 2.0 * (shape.bounds.magnitude() + shape.radius));
        let (skin, graze) = (SKIN * shape.size() + 8.0 * slack, GRAZE * shape.size() + 2.0 * slack);
        let (turn, centre) = (turned(&rotation, &Vec3::zeros())?, rotation * shape.bounds.centre());
        let mover = Mover { shape, turn, rotation, centre, motion: *motion, slack, skin, graze };

        // The pose of the mesh stretches the radius by no more than this.
        let stretch = 1.0 + 3.0 * local.pose().map_or(0.0, Pose::skew);
        let rim = shape.radius * stretch + 2.5 * skin + 2.0 * slack;
        let reach = |normal: &Vec3| mover.core_heights(&local.normal_to_world(normal)).map(|[a, b]| [a - rim, b + rim]);
        let mut bounds = Aabb::EMPTY;
        for k in 0..3 {
            [bounds.min[k], bounds.max[k]] = reach(&Vec3::ith(k, 1.0))?;
        }

        let path = Path { start: local.point(&start), motion: local.vector(motion), bounds };
        let (mut first, mut guess): (Option<(Stop, u32)>, _) = (None, None);
        // A triangle that was cut up is in several lists.
        let mut seen = [u32::MAX; 64];
        tree.walk(&path, reach, |list| {
            for &index in list {
                if std::mem::replace(&mut seen[index as usize % 64], index) == index {
                    continue;
                }
                let triangle = local.triangle_to_world(&tree.triangles[index as usize]).map(|corner| corner - start);
                let mut normal = tree.normals[index as usize];
                if local.pose().is_some() {
                    normal = local.normal_to_world(&normal).normalize();
                }
                let limit = first.map_or(1.0, |(first, _)| first.t);
                let Some(stop) = mover.stop(&triangle, &normal, limit, &mut guess)? else { continue };
                if first.is_none_or(|(first, lowest)| (stop.t, stop.gap, index) < (first.t, first.gap, lowest)) {
                    first = Some((stop, index));
                }
                if stop.gap <= 0.0 && stop.t == 0.0 {
                    return Ok(-1.0);
                }
            }
            Ok(first.map_or(1.0, |(first, _)| first.t))
        })?;
        Ok(first.map(|(Stop { t, gap, point, normal }, triangle)| {
            if gap <= 0.0 && t == 0.0 {
                Impact::AtStart
            } else {
                Impact::Surface { t, point: point + start, normal, triangle }
            }
        }))
    }
}

impl Mover<'_> {
    /// The greatest height of the shape's core along a vector of about unit length.
    #[inline(always)]
    fn core_height(&self, dir: &Vec3) -> Result<f64> {
        if matches!(self.shape.core, Core::Point) {
            return Ok(0.0);
        }
        let dir = self.rotation.tr_mul(dir);
        Ok(self.shape.core_support(&dir)?.dot(&dir))
    }

    /// The least and the greatest.
    #[inline(always)]
    fn core_heights(&self, dir: &Vec3) -> Result<[f64; 2]> {
        let high = self.core_height(dir)?;
        let is_symmetric = matches!(self.shape.core, Core::Segment { .. } | Core::Box { .. } | Core::Cylinder { .. });
        Ok([if is_symmetric { -high } else { -self.core_height(&-dir)? }, high])
    }

    /// The plane with this unit normal that has the triangle just behind it.
    #[inline(always)]
    fn bevel(&self, [a, b, c]: &Triangle, normal: &Vec3) -> Result<Bevel> {
        let top = max(max(normal.dot(a), normal.dot(b)), normal.dot(c));
        let gap = -self.core_height(&-normal)? - self.shape.radius - top - self.slack;
        Ok(Bevel { normal: *normal, gap, closing: -normal.dot(&self.motion) })
    }

    /// The bevel that is square to the gap at time `t`, and the triangle's nearest point.
    fn tightest_bevel(&self, triangle: &Triangle, t: f64, hint: &Vec3) -> Result<(Bevel, Vec3)> {
        let moved = self.motion * t;
        let face = Convex::triangle(&triangle.map(|corner| corner - moved));
        let shape = Body { shape: self.shape, pose: &self.turn };
        let contact = pair::contact(shape, Body { shape: &face, pose: &Pose::IDENTITY }, Some(-hint))?;
        Ok((self.bevel(triangle, &-contact.normal)?, contact.point_b() + moved))
    }

    /// Where a triangle stops the shape, if that is by `limit`. `guess` keeps the normal of the last bevel, which
    /// often rules out the next triangle too.
    fn stop(&self, triangle: &Triangle, normal: &Vec3, limit: f64, guess: &mut Option<Vec3>) -> Result<Option<Stop>> {
        let side = normal.dot(&(self.centre - triangle[0]));
        let face = self.bevel(triangle, &(normal * 1f64.copysign(side)))?;
        let mut t = 0.0;
        let may_stop = |bevel: &Bevel, t: &mut f64| bevel.advance(t, self.skin) && *t <= limit;
        // A face stops a shape sooner than an edge at the same distance, so that a seam in a floor gives no normal.
        if !face.advance(&mut t, 2.0 * self.skin) || t > limit {
            return Ok(None);
        }
        if let Some(guess) = guess
            && !may_stop(&self.bevel(triangle, guess)?, &mut t)
        {
            return Ok(None);
        }
        let middle = (triangle[0] + triangle[1] + triangle[2]) * (1.0 / 3.0);
        if let Some(away) = math::unit(&(self.centre + self.motion * t - middle))
            && !may_stop(&self.bevel(triangle, &away)?, &mut t)
        {
            return Ok(None);
        }

        // Close in until the gap is about a skin, which is the stop. Then go on, to see that the shape does not just
        // pass by.
        let (mut stop, mut hint) = (None, face.normal);
        for round in 1..=MAX_BEVELS {
            let (bevel, point) = self.tightest_bevel(triangle, t, &hint)?;
            let gap = bevel.gap_at(t);
            (hint, *guess) = (bevel.normal, Some(bevel.normal));
            let is_on_face = gap <= 2.5 * self.skin && face.gap_at(t) >= 0.75 * gap;
            if stop.is_none() && (is_on_face || gap <= 1.5 * self.skin || round == MAX_BEVELS) {
                stop = Some(Stop { t, gap, point, normal: if is_on_face { face.normal } else { bevel.normal } });
            }
            let is_open = match stop {
                Some(_) => bevel.advance(&mut t, 0.5 * self.graze),
                None => may_stop(&bevel, &mut t),
            };
            if !is_open {
                return Ok(None);
            }
            if gap <= self.graze {
                break;
            }
        }
        Ok(stop)
    }
}
