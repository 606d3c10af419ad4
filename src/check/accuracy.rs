//! The numbers behind the check's promises, which `docs/check.md` states.

use crate::math::pow2;

/// No tolerance is less than this fraction of the coordinates, so that the rounding of a pose is no clash.
pub const LEAST_TOLERANCE: f64 = pow2(-40);

/// A tolerance is widened for rounding by at most this fraction of itself.
pub const MAX_ALLOWANCE: f64 = pow2(-7);

/// A depth of this many tolerances is always reported as a clash.
pub const CERTAIN_CLASH: f64 = 1.05;

/// The search skips regions that cannot be deeper than this many tolerances, or this many times the best depth.
pub const PRUNE_BEFORE_CLASH: f64 = 1.04;

/// Once a clash is known, the search skips regions that cannot be deeper than this many times the best depth. So a
/// reported depth is within 8% of the true one.
pub const PRUNE_AFTER_CLASH: f64 = 1.08;

/// The inward-offset test moves a vertex by at most this many tolerances, rounding included.
pub const MAX_OFFSET: f64 = 1.01;

/// A search for kinds alone stops at a depth of this many tolerances, which is still a clash once it has been posed.
pub const SUFFICIENT_DEPTH: f64 = 1.01;

/// A polygon whose middle is nearer to a triangle than this fraction of the pruning threshold can be trimmed around it.
pub const COVERED_FRACTION: f64 = 0.96;

const _: () = {
    assert!(1.0 < MAX_OFFSET && MAX_OFFSET < PRUNE_BEFORE_CLASH);
    assert!(1.0 < SUFFICIENT_DEPTH && SUFFICIENT_DEPTH < PRUNE_BEFORE_CLASH);
    assert!(PRUNE_BEFORE_CLASH * (1.0 + MAX_ALLOWANCE) < CERTAIN_CLASH && CERTAIN_CLASH < PRUNE_AFTER_CLASH);
    // Trimming leaves at least the margin that pruning keeps above the best depth, so each cut makes progress.
    assert!(COVERED_FRACTION * PRUNE_BEFORE_CLASH <= 1.0);
};
