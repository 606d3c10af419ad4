//! The lengths that decide when a cast stops.

use super::MovingPair;
use crate::math::{max, min, pow2};
use crate::shape::Shape;

/// The gap at which a cast stops, and its tolerances. A negative gap is a penetration depth.
#[derive(Clone, Copy)]
pub struct CastTolerances {
    /// The gap never falls below this.
    pub target_gap: f64,
    /// The cast stops at most this much above `target_gap`.
    pub gap_tolerance: f64,
    /// For a cast from contact, the gap above `target_gap` to which stopped pieces are moved back. Pieces that start
    /// below `target_gap` may then move as long as they get no deeper.
    pub resting_gap: Option<f64>,
    /// Whether pieces that are too thin to overlap by `-target_gap` are stopped before they pass through each other.
    pub guards_tunnelling: bool,
    /// A bound on the error of a curved shape's gap, unless it is found at full precision.
    pub curved_gap_error: f64,
}

/// The least gap tolerance that rounding allows, and that keeps the promise of 1e-9 of the size.
///
/// GJK takes gaps below `2^-43` of the sizes and `2^-48` of the coordinates for touching. A step aims at half the gap
/// tolerance, which has to be well above that.
pub fn least_gap_tolerance(pair: MovingPair) -> f64 {
    let [a, b] = pair.shapes.map(Shape::unposed_bounds);
    pow2(-33) * min(a.size(), b.size())
        + pow2(-39) * max(a.size(), b.size())
        + pow2(-45) * (max(a.radius(), b.radius()) + pair.motion.magnitude())
        + pow2(-900)
}

/// Shapes that start in contact may always come this much nearer, so that rounding does not stop a slide.
pub fn least_overlap(pair: MovingPair) -> f64 {
    32.0 * least_gap_tolerance(pair)
}

impl CastTolerances {
    pub fn new(pair: MovingPair, target_gap: f64, gap_tolerance: f64, resting_gap: Option<f64>) -> Self {
        let is_round = |shape: &&Shape| shape.convex().is_some_and(|convex| !convex.has_flat_core());
        let sizes: f64 = pair.shapes.iter().map(|shape| shape.unposed_bounds().size()).sum();
        let curved_gap_error = if pair.shapes.iter().any(is_round) { pow2(-28) * sizes } else { 0.0 };
        // Any two triangles that lie flat on each other are thin, so two meshes have soundings instead.
        let guards_tunnelling = target_gap < 0.0 && pair.shapes.iter().any(|shape| shape.convex().is_some());
        Self { target_gap, gap_tolerance, resting_gap, guards_tunnelling, curved_gap_error }
    }

    /// The tolerances of a plain cast to another target gap.
    pub fn at(&self, target_gap: f64) -> Self {
        Self { target_gap, resting_gap: None, guards_tunnelling: false, ..*self }
    }

    /// Pieces that stay farther apart than this do not stop the cast.
    pub fn max_distance(&self) -> f64 {
        (if self.guards_tunnelling { 0.0 } else { self.target_gap }) + 2.0 * self.gap_tolerance + self.curved_gap_error
    }
}
