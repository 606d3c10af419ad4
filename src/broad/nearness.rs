//! The order and the limits of a search for the nearest of many shapes.

use crate::math::{Aabb, min, pow2};

/// A lower bound on any distance that is reported between what two fat boxes hold.
///
/// A reported distance is within 2^-28 of the sizes and itself. The fat boxes cover the part due to the sizes.
pub fn nearness_rank(bounds: &Aabb) -> impl Fn(&Aabb) -> f64 {
    |other| bounds.distance(other) * (1.0 - pow2(-26))
}

/// Well beyond the best distance so far, so that a pair's answer does not depend on which others came first.
pub fn widened_limit(best: Option<f64>, size: f64, limit: f64) -> f64 {
    best.map_or(limit, |best| min(limit, best * (1.0 + pow2(-20)) + (size * pow2(-20) + pow2(-1000))))
}
