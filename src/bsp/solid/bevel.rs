//! The time of impact of a translating convex shape with one triangle, by bevel planes.
//!
//! The triangle's plane, shifted by the shape's extent, is right where the shape lands on the face, but beside a sharp
//! edge it would block from afar. Bevel planes cut that excess off. Any support plane of the triangle is a safe one,
//! since the two cannot intersect while it separates them. So bevels are not stored, but made for the shape at hand:
//! first some cheap ones, then the plane normal to the gap, for as long as that advances the time.

use crate::bsp::common::Local;
use crate::convex::{Convex, Core, PosedConvex, pair};
use crate::math::{self, Mat3, Pose, Triangle, Vec3, max, max_abs, pow2, unit_scale, wide};
use crate::primitive::closest;
use crate::runtime::error::Result;
use crate::runtime::simd::*;

/// The skin width, as a fraction of the shape's size; rounding is added. A shape stops from 1 to [`WIDEST`] skins short
/// of contact.
const SKIN: f64 = pow2(-22);
const WIDEST: f64 = 2.5;

/// A shape is only stopped by what it would come within this fraction of its size of, plus rounding. That is far less
/// than a skin, so it can slide on after a hit.
const GRAZE: f64 = pow2(-31);

/// The most bevels for one triangle; past this it is a hit. Each removes most of the remaining gap, so no triangle
/// needs half as many.
const MAX_BEVELS: usize = 100;

/// A moving shape, in a frame with the world's axes and its origin at the start.
pub struct MovingShape<'a> {
    shape: &'a Convex,
    /// The shape's pose without its translation.
    turn: Pose,
    rotation: Mat3,
    /// The centre of the shape's box.
    centre: Vec3,
    motion: Vec3,
    slack: f64,
    skin: f64,
    graze: f64,
}

/// A triangle in the moving shape's frame, and the unit normal of a plane that contains it.
pub struct PosedFace {
    pub corners: Triangle,
    pub normal: Vec3,
}

/// A support plane of a triangle. The shape is at least `gap - closing * t` in front of it.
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

#[derive(Clone, Copy)]
pub struct TraceHit {
    pub t: f64,
    pub gap: f64,
    pub point: Vec3,
    pub normal: Vec3,
}

impl TraceHit {
    pub fn is_at_start(&self) -> bool {
        self.t == 0.0 && self.gap <= 0.0
    }
}

impl<'a> MovingShape<'a> {
    pub fn new(PosedConvex { shape, pose }: PosedConvex<'a>, motion: &Vec3, mesh: &Local) -> Result<Self> {
        // A support point is posed, and may fall short of the farthest by rounding: hence the factor.
        let slack = mesh.slack(max_abs(&pose.translation()) + 2.0 * (shape.bounds.magnitude() + shape.radius));
        let rotation = pose.rotation();
        Ok(Self {
            shape,
            turn: Pose::from_parts(&rotation, &Vec3::zeros())?,
            rotation,
            centre: rotation * shape.bounds.centre(),
            motion: *motion,
            slack,
            skin: SKIN * shape.size() + 8.0 * slack,
            graze: GRAZE * shape.size() + 2.0 * slack,
        })
    }

    /// No triangle stops the shape from farther away. It includes the rounding of the transform into the mesh's frame.
    pub fn margin(&self) -> f64 {
        WIDEST * self.skin + 2.0 * self.slack
    }

    /// The support point of the shape's core along a vector of about unit length.
    #[inline(always)]
    fn core_support(&self, dir: &Vec3) -> Result<Vec3> {
        if matches!(self.shape.core, Core::Point) {
            return Ok(Vec3::zeros());
        }
        Ok(self.rotation * self.shape.core_support(&self.rotation.tr_mul(dir))?)
    }

    /// The least and the greatest height of the core along a vector of about unit length.
    #[inline(always)]
    pub fn core_heights(&self, dir: &Vec3) -> Result<[f64; 2]> {
        let high = self.core_support(dir)?.dot(dir);
        let is_symmetric =
            matches!(self.shape.core, Core::Point | Core::Segment { .. } | Core::Box { .. } | Core::Cylinder { .. });
        Ok([if is_symmetric { -high } else { self.core_support(&-dir)?.dot(dir) }, high])
    }

    /// The plane with this unit normal that has the triangle just behind it.
    #[inline(always)]
    fn bevel(&self, PosedFace { corners: [a, b, c], .. }: &PosedFace, normal: &Vec3) -> Result<Bevel> {
        let top = max(max(normal.dot(a), normal.dot(b)), normal.dot(c));
        let gap = self.core_support(&-normal)?.dot(normal) - self.shape.radius - top - self.slack;
        Ok(Bevel { normal: *normal, gap, closing: -normal.dot(&self.motion) })
    }

    /// The triangle's own plane, facing the shape.
    fn front(&self, face: &PosedFace) -> Result<Bevel> {
        self.bevel(face, &(face.normal * 1f64.copysign(face.normal.dot(&(self.centre - face.corners[0])))))
    }

    /// The bevel that is normal to the gap at time `t`, and the triangle's nearest point.
    fn tightest(&self, face: &PosedFace, front: &Bevel, t: f64, hint: &Vec3) -> Result<(Bevel, Vec3)> {
        // The shape's lowest point is often its nearest. It is if some plane leaves as wide a gap.
        let moved = self.motion * t;
        let lowest = self.core_support(&-front.normal)? + moved;
        let to_triangle = vector_to(&face.corners, &lowest);
        let at_least = math::length(&to_triangle) - self.shape.radius - 2.0 * self.slack;
        if front.gap_at(t) >= at_least {
            return Ok((*front, lowest + to_triangle));
        }
        if let Some(normal) = math::unit(&-to_triangle) {
            let bevel = self.bevel(face, &normal)?;
            if bevel.gap_at(t) >= at_least {
                return Ok((bevel, lowest + to_triangle));
            }
        }
        let triangle = Convex::triangle(&face.corners.map(|corner| corner - moved));
        let shape = PosedConvex { shape: self.shape, pose: &self.turn };
        let contact = pair::contact(shape, PosedConvex { shape: &triangle, pose: &Pose::IDENTITY }, Some(-hint))?;
        Ok((self.bevel(face, &-contact.normal)?, contact.point_b() + moved))
    }

    /// Where the shape comes within about a skin of the triangle while still approaching, if that is by `limit`.
    ///
    /// `guess` keeps the normal of the last bevel, which often rules out the next triangle too.
    pub fn hit(&self, face: &PosedFace, limit: f64, guess: &mut Option<Vec3>) -> Result<Option<TraceHit>> {
        let (front, mut t) = (self.front(face)?, 0.0);
        // A face stops a shape at two skins and an edge at one, so that a seam in a floor gives no normal.
        let may_hit = |bevel: &Bevel, t: &mut f64, skins: f64| bevel.advance(t, skins * self.skin) && *t <= limit;
        if !may_hit(&front, &mut t, 2.0) {
            return Ok(None);
        }
        let rules_out = |normal: Option<Vec3>, t: &mut f64| -> Result<bool> {
            normal.map_or(Ok(false), |normal| Ok(!may_hit(&self.bevel(face, &normal)?, t, 2.0)))
        };
        let from_triangle = |t: f64| math::unit(&-vector_to(&face.corners, &(self.centre + self.motion * t)));
        if rules_out(*guess, &mut t)? || rules_out(from_triangle(t), &mut t)? {
            return Ok(None);
        }
        if !matches!(self.shape.core, Core::Point) {
            // The planes along the motion through each edge, for a shape that passes beside the triangle.
            let (along, corners) = (self.motion * unit_scale(max_abs(&self.motion)), &face.corners);
            for i in 0..3 {
                let across = math::unit(&(corners[(i + 1) % 3] - corners[i]).cross(&along));
                let outwards = |across: Vec3| across * 1f64.copysign(across.dot(&(corners[i] - corners[(i + 2) % 3])));
                if rules_out(across.map(outwards), &mut t)? {
                    return Ok(None);
                }
            }
        }

        let mut rounds = 0;
        loop {
            let (bevel, point) = self.tightest(face, &front, t, &guess.unwrap_or(front.normal))?;
            let (gap, then) = (bevel.gap_at(t), t);
            (*guess, rounds) = (Some(bevel.normal), rounds + 1);
            let is_on_face = gap <= WIDEST * self.skin && front.gap_at(t) >= 0.75 * gap;
            if is_on_face || gap <= 1.5 * self.skin || rounds == MAX_BEVELS {
                let normal = if is_on_face { front.normal } else { bevel.normal };
                return Ok(bevel.advance(&mut t, 0.0).then_some(TraceHit { t: then, gap, point, normal }));
            }
            if !may_hit(&bevel, &mut t, 1.0) {
                return Ok(None);
            }
        }
    }

    /// Whether the shape, continuing from `hit`, would intersect the triangle, and not just pass close by.
    pub fn would_intersect(&self, face: &PosedFace, hit: &TraceHit) -> Result<bool> {
        let (front, mut bevel, mut t) = (self.front(face)?, self.bevel(face, &hit.normal)?, hit.t);
        for _ in 0..MAX_BEVELS {
            if !bevel.advance(&mut t, 0.5 * self.graze) {
                return Ok(false);
            }
            bevel = self.tightest(face, &front, t, &bevel.normal)?.0;
            if bevel.gap_at(t) <= self.graze {
                return Ok(bevel.advance(&mut t, 0.0));
            }
        }
        Ok(true)
    }
}

/// The vector from a point to the nearest point of a triangle.
fn vector_to(corners: &Triangle, point: &Vec3) -> Vec3 {
    let factor = unit_scale(corners.iter().fold(0.0, |most, corner| max(most, max_abs(&(corner - point)))));
    let to_triangle = dispatch!(simd => {
        let corners = each3!(i => wide::splat(simd, &corners[i]));
        wide::lane(&closest::on_triangles(simd, &wide::splat(simd, point), &corners, factor).1, 0)
    });
    to_triangle / factor
}
