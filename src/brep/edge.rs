//! An edge, and the sides of triangles that lie along it.

use super::curve::{Curve, CurvePoint};
use super::surface::Uv;
use crate::math::{self, Aabb, Triangle, Vec3, norm, pow2};

/// The edge of a side for which no curve is given.
pub const NO_EDGE: u32 = u32::MAX;

pub struct Edge {
    pub curve: Curve,
    /// The parameters of its ends.
    pub range: [f64; 2],
    /// The chord of an arc of a circle: a point of it, and a vector that leads from it to the arc. `None` for a whole
    /// circle, and for any other curve.
    pub chord: Option<[Vec3; 2]>,
    /// No point that a trim cuts off is farther from the curve.
    pub overhang: f64,
}

/// A side of a triangle at which its face ends.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub triangle: u32,
    /// The side runs from this corner to the next.
    pub corner: usize,
    pub edge: u32,
    /// At those corners.
    pub parameters: [f64; 2],
    /// This vector times the curve's tangent points into the face.
    pub up: Vec3,
    /// For a circle, that direction in the plane of a meridian. It is the same all round.
    pub inward: Uv,
    /// How far the face goes on beyond the side's image, or 0.
    pub lune: f64,
    /// How far the side's image goes on beyond the face, or 0.
    pub overhang: f64,
    /// Whether the triangle is wide enough for its image to be bent so that this side follows the curve.
    pub is_bent: bool,
    /// Insets down to minus this are rounding or mismatch.
    pub slack: f64,
}

/// Where a point of a face's surface is, as seen from one of its edges.
pub struct Inset {
    /// About the distance from the curve, and negative on the side that is not the face's. Beyond the edge's ends, a
    /// curve with a parameter goes on straight.
    pub length: f64,
    /// Whether the point is beside the edge, and not beyond an end.
    pub is_beside: bool,
}

/// The part of a side's slack that is for rounding, given the corners of its triangle.
pub fn rounding_slack(corners: &Triangle) -> f64 {
    let bounds = Aabb::of_triangle(corners);
    pow2(-44) * bounds.magnitude() + pow2(-36) * bounds.longest_side()
}

impl Side {
    /// The barycentric weights at a fraction of the way.
    pub fn weights(&self, share: f64) -> Vec3 {
        let mut weights = Vec3::zeros();
        (weights[self.corner], weights[(self.corner + 1) % 3]) = (1.0 - share, share);
        weights
    }

    /// How far along its chord a point is, given the corners of its triangle.
    pub fn share(&self, corners: &Triangle, point: &Vec3) -> f64 {
        let along = corners[(self.corner + 1) % 3] - corners[self.corner];
        along.dot(&(point - corners[self.corner])) / along.norm_squared()
    }

    pub fn parameter(&self, share: f64) -> f64 {
        self.parameters[0] + (self.parameters[1] - self.parameters[0]) * share
    }
}

impl Edge {
    /// The nearest point of the edge's curve, searched from a fraction of the way along a side.
    pub fn nearest(&self, side: &Side, point: &Vec3, share: f64) -> CurvePoint {
        self.curve.nearest(point, side.parameter(share), self.range)
    }

    pub fn inset(&self, side: &Side, point: &Vec3, share: f64) -> Inset {
        if let Curve::Circle { axis, radius } = &self.curve {
            let (across, along) = axis.split(point);
            let distance = norm(&across);
            let is_on_arc = |[on, out]: [Vec3; 2]| ((axis.origin - on) * distance + across * *radius).dot(&out) >= 0.0;
            let length = Uv::new(distance - radius, along).dot(&side.inward);
            return Inset { length, is_beside: self.chord.is_none_or(is_on_arc) };
        }
        let nearest = self.nearest(side, point, share);
        let inward = math::unit(&side.up.cross(&nearest.tangent)).unwrap_or_default();
        Inset { length: inward.dot(&(point - nearest.point)), is_beside: !nearest.is_at_limit }
    }

    /// Whether a point with this inset is in a lune that a triangle covers, though it is not part of the face.
    pub fn cuts_off(&self, side: &Side, inset: &Inset) -> bool {
        inset.is_beside && inset.length < -side.slack && -inset.length <= self.overhang
    }
}
