//! The host's options, and the lengths that they come to for one pair.

use super::accuracy::{LEAST_FACE_ACCURACY, LEAST_TOLERANCE, MAX_ALLOWANCE};
use super::classify::{ClashKind, SignedGap};
use super::depth::DepthQuery;
use crate::math::{Aabb, max, max_abs, min};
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
    /// For triangles, so with the deflections added.
    pub depth: DepthQuery,
    /// The sum of those.
    pub deflection: f64,
    /// A greater depth of true faces is a clash.
    pub true_depth: f64,
    /// A pair that is no clash is a contact up to this distance.
    pub contact: f64,
    /// A pair that is farther apart is not reported.
    pub max_distance: f64,
    /// The error of a gap that comes from the support points of a curved shape, and otherwise 0.
    pub support_error: f64,
    /// A bound that passes one of these lengths by no more than this leaves no doubt. For exact triangles, none does.
    slack: f64,
}

/// The tolerance for the rounding of two shapes' poses.
pub fn rounding_tolerance(a: PosedShape, b: PosedShape) -> f64 {
    rounding_within(a, b, &[a, b].map(|posed| posed.shape.loose_bounds(posed.pose)))
}

/// `bounds` are the shapes' loose boxes.
fn rounding_within(a: PosedShape, b: PosedShape, bounds: &[Aabb; 2]) -> f64 {
    // The largest coordinate, before or after posing.
    let origins = max(max_abs(&a.pose.translation()), max_abs(&b.pose.translation()));
    let magnitude = max(max(bounds[0].magnitude(), bounds[1].magnitude()), origins);
    max(LEAST_TOLERANCE * magnitude, f64::MIN_POSITIVE)
}

impl CheckTolerances {
    /// `None` if the boxes of the shapes are too far apart for any finding.
    pub fn of_near_pair(a: PosedShape, b: PosedShape, options: &CheckOptions) -> Option<Self> {
        let bounds = [a, b].map(|posed| posed.shape.loose_bounds(posed.pose));
        if bounds[0].is_empty() || bounds[1].is_empty() {
            return None;
        }
        let rounding_tolerance = rounding_within(a, b, &bounds);
        let tolerances = Self::new(a, b, options, rounding_tolerance);
        bounds[0].grown(tolerances.max_distance + rounding_tolerance).meets(&bounds[1]).then_some(tolerances)
    }

    /// At any distance, given the pair's [`rounding_tolerance`].
    pub(super) fn new(a: PosedShape, b: PosedShape, options: &CheckOptions, rounding_tolerance: f64) -> Self {
        let deflection = a.shape.deflection() + b.shape.deflection();

        // An overlap that equals the tolerance grows by the rounding of the poses, and by their departure from
        // rigidity.
        let stretch = 2.0 * (a.pose.orthonormality_error() + b.pose.orthonormality_error());
        let widened = |length: f64, rounding: f64| {
            max(length + min(rounding + stretch * length, MAX_ALLOWANCE * length), rounding)
        };
        let tolerance = widened(options.tolerance + deflection, rounding_tolerance);
        let depth = DepthQuery { tolerance, rounding_tolerance, is_first_enough: options.kinds_only };
        let (contact, true_depth) =
            (max(options.tolerance, rounding_tolerance), widened(options.tolerance, rounding_tolerance));
        let least = LEAST_FACE_ACCURACY * max(a.shape.unposed_bounds().size(), b.shape.unposed_bounds().size());
        let slack = if deflection > 0.0 || a.shape.has_faces() || b.shape.has_faces() {
            2.0 * (least + rounding_tolerance)
        } else {
            f64::INFINITY
        };
        let support_error = if a.shape.is_curved() || b.shape.is_curved() { 2.0 * least } else { 0.0 };
        let mut tolerances = Self {
            depth,
            deflection,
            true_depth,
            contact,
            max_distance: max(contact, options.clearance),
            support_error,
            slack,
        };
        if a.shape.is_brep() || b.shape.is_brep() {
            // A file rounds its faces, so what was drawn to equal a limit is a little to either side of it.
            let rounding = max(least, rounding_tolerance);
            tolerances.true_depth = widened(options.tolerance, rounding);
            tolerances.contact = tolerances.true_depth;
            tolerances.max_distance = max(tolerances.contact, widened(options.clearance, rounding));
        }
        tolerances
    }

    /// Whether every gap within some bounds is of one kind.
    pub fn settles(&self, kind: ClashKind, gap: &SignedGap) -> bool {
        let [low, high] = match kind {
            ClashKind::Clash => [f64::NEG_INFINITY, -self.true_depth],
            ClashKind::Contact => [-self.true_depth, self.contact],
            ClashKind::Clearance => [self.contact, self.max_distance],
        };
        gap.low >= low - self.slack && gap.high <= high + self.slack
    }
}
