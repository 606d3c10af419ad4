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

/// In a contact of triangles, an overlap that may be this fraction of the tolerance is measured.
pub const SHOWN_OVERLAP: f64 = pow2(-6);

/// On true faces, a depth or distance is bounded to this fraction of the tolerance. That leaves room within a tenth for
/// the faces' own tolerances.
pub const FACE_ACCURACY: f64 = 1.0 / 16.0;

/// And to no less than this fraction of the pair's size, which is under half of 1e-9.
pub const LEAST_FACE_ACCURACY: f64 = pow2(-31);

/// That holds for a depth of up to this many tolerances.
pub const ACCURATE_DEPTH: f64 = 50.0;

/// Beyond, the search skips pieces that cannot be deeper than this many times the best depth.
pub const PRUNE_DEEP_FACES: f64 = 1.07;

/// Where the bound would leave the verdict open, it is made tighter, down to this fraction of the accuracy.
pub const SETTLING: f64 = pow2(-8);

/// The witness is polished until it gains less than this fraction of the accuracy.
pub const POLISHED: f64 = pow2(-14);

const _: () = {
    assert!(FACE_ACCURACY < 0.1 && LEAST_FACE_ACCURACY < 0.5e-9 && PRUNE_DEEP_FACES < PRUNE_AFTER_CLASH);
    assert!(1.0 < MAX_OFFSET && MAX_OFFSET < PRUNE_BEFORE_CLASH);
    assert!(1.0 < SUFFICIENT_DEPTH && SUFFICIENT_DEPTH < PRUNE_BEFORE_CLASH);
    assert!(PRUNE_BEFORE_CLASH * (1.0 + MAX_ALLOWANCE) < CERTAIN_CLASH && CERTAIN_CLASH < PRUNE_AFTER_CLASH);
    // Trimming leaves at least the margin that pruning keeps above the best depth, so each cut makes progress.
    assert!(COVERED_FRACTION * PRUNE_BEFORE_CLASH <= 1.0);
};

/// By how much of their size the depth of curved convex shapes may be too great, since it comes from a polytope.
pub const CURVED_DEPTH_ACCURACY: f64 = 1e-6;
