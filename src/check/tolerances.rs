//! The host's options, and the lengths that they come to for one pair.

use super::accuracy::{LEAST_TOLERANCE, MAX_ALLOWANCE};
use super::depth::DepthQuery;
use crate::math::{max, max_abs, min};
use crate::shape::PosedShape;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CheckOptions {
    pub tolerance: f64,
    pub clearance: f64,
    /// Whether a clash's depth may be the first that is found above the tolerance.
    pub kinds_only: bool,
}

/// The lengths that decide one pair's kind.
pub struct CheckTolerances {
    pub depth: DepthQuery,
    /// A pair that is no clash is a contact up to this distance.
    pub contact: f64,
    /// A pair that is farther apart is not reported.
    pub max_distance: f64,
}

impl CheckTolerances {
    /// `None` if the boxes of the shapes are too far apart for any finding.
    pub fn of_near_pair(a: PosedShape, b: PosedShape, options: &CheckOptions) -> Option<Self> {
        let bounds = [a, b].map(|posed| posed.shape.loose_bounds(posed.pose));
        if bounds[0].is_empty() || bounds[1].is_empty() {
            return None;
        }
        // The largest coordinate, before or after posing.
        let origins = max(max_abs(&a.pose.translation()), max_abs(&b.pose.translation()));
        let magnitude = max(max(bounds[0].magnitude(), bounds[1].magnitude()), origins);
        let rounding_tolerance = max(LEAST_TOLERANCE * magnitude, f64::MIN_POSITIVE);
        let contact = max(options.tolerance, rounding_tolerance);
        let max_distance = max(contact, options.clearance);
        let stated = options.tolerance + (a.shape.deflection() + b.shape.deflection());
        // An overlap that equals the tolerance grows by the rounding of the poses, and by their departure from
        // rigidity.
        let stretch = 2.0 * (a.pose.orthonormality_error() + b.pose.orthonormality_error());
        let allowance = min(rounding_tolerance + stretch * stated, MAX_ALLOWANCE * stated);
        let tolerance = max(stated + allowance, rounding_tolerance);
        let depth = DepthQuery { tolerance, rounding_tolerance, is_first_enough: options.kinds_only };
        let are_near = bounds[0].grown(max_distance + rounding_tolerance).meets(&bounds[1]);
        are_near.then_some(Self { depth, contact, max_distance })
    }
}
