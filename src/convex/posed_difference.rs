//! The Minkowski difference of two posed convex shapes.

use super::support::{CURVED_SLACK, MinkowskiDifference, Support};
use super::{Convex, PosedConvex};
use crate::math::{Mat3, ROUNDOFF, Vec3, max_abs, min};
use crate::runtime::error::Result;

/// A posed core, measured from A's origin so that a pair far from the world's keeps its precision.
pub(super) struct Framed<'a> {
    shape: &'a Convex,
    rotation: Mat3,
    pub shift: Vec3,
}

impl Support for Framed<'_> {
    const IS_MEASURED: bool = true;

    #[inline(always)]
    fn support(&mut self, dir: &Vec3) -> Result<Vec3> {
        let m = &self.rotation;
        let local = self.shape.core_support_inlined(&Vec3::new(
            m.column(0).dot(dir),
            m.column(1).dot(dir),
            m.column(2).dot(dir),
        ))?;
        Ok(m.column(0) * local.x + m.column(1) * local.y + (m.column(2) * local.z + self.shift))
    }
}

#[inline(always)]
pub(super) fn difference<'a>(a: PosedConvex<'a>, b: PosedConvex<'a>) -> MinkowskiDifference<Framed<'a>, Framed<'a>> {
    let framed = |body: PosedConvex<'a>| Framed {
        shape: body.shape,
        rotation: body.pose.rotation(),
        shift: body.pose.translation() - a.pose.translation(),
    };
    // Once for the posed corners that exact answers are about, and once for our own arithmetic.
    let rounding = |body: PosedConvex| 2.0 * body.rounding();
    let (sizes, between) = (a.shape.size() + b.shape.size(), max_abs(&(b.centre() - a.centre())));
    // Accuracy is promised against the shapes' size, so the rest of a long distance between them counts only as
    // rounding.
    // It enters each of the two bounds by a dot product with a unit vector, which errs by `3 √3 u` of it.
    let near = min(between, 2.0 * sizes);
    let rounding = rounding(a) + rounding(b) + 12.0 * ROUNDOFF * (between - near);
    let mut difference = MinkowskiDifference::of_known_scale(framed(a), framed(b), sizes + near, rounding);
    // A callback may well describe a polytope, so it counts as curved only once it is slow to converge.
    let is_known_round = |body: PosedConvex| !body.shape.has_flat_core() && !body.shape.is_custom();
    difference.is_polytope = a.shape.has_flat_core() && b.shape.has_flat_core();
    difference.slack = if is_known_round(a) || is_known_round(b) { CURVED_SLACK } else { 0.0 };
    difference
}
