//! The lengths that decide when a cast stops.

use super::Moving;
use crate::math::{largest, max, min, pow2};
use crate::shape::Shape;

/// The gap at which a cast stops. A negative one is an overlap, measured as the shortest translation that separates.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The gap never falls below this,
    pub level: f64,
    /// and the cast stops at most this much above it.
    pub band: f64,
    /// Whether pieces that start below the level may move as long as they get no deeper.
    pub spares_the_start: bool,
    /// What a curved shape's gap may be wrong by, unless it is found with care.
    pub coarseness: f64,
}

/// The narrowest band that rounding allows, and that keeps the promise of 1e-9 of the size.
///
/// GJK takes gaps below `2^-43` of the sizes and `2^-48` of the coordinates for touching. A step aims at the middle of the
/// band, which has to be well above that.
pub fn least_band(shapes: [Moving; 2]) -> f64 {
    let sizes = shapes.map(|moving| moving.shape.envelope().size());
    let coordinates = shapes.map(|Moving { shape, motion }| {
        shape.envelope().radius() + max(largest(&motion.start().translation()), largest(&motion.end().translation()))
    });
    pow2(-33) * min(sizes[0], sizes[1])
        + pow2(-39) * max(sizes[0], sizes[1])
        + pow2(-45) * max(coordinates[0], coordinates[1])
        + pow2(-900)
}

/// Shapes that start in contact may always come this much nearer, so that rounding does not stop a slide.
pub fn least_overlap(shapes: [Moving; 2]) -> f64 {
    32.0 * least_band(shapes)
}

impl Limits {
    pub fn new(shapes: [Moving; 2], level: f64, band: f64, spares_the_start: bool) -> Self {
        let is_round = |shape: &Shape| shape.convex().is_some_and(|convex| !convex.has_flat_core());
        let sizes: f64 = shapes.iter().map(|moving| moving.shape.envelope().size()).sum();
        let coarseness = if shapes.iter().any(|moving| is_round(moving.shape)) { pow2(-28) * sizes } else { 0.0 };
        Self { level, band, spares_the_start, coarseness }
    }

    /// Pieces that stay farther apart than this do not stop the cast.
    pub fn reach(&self) -> f64 {
        self.level + 2.0 * self.band + self.coarseness
    }
}
