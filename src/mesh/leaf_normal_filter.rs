//! A separating-axis test that rejects two leaves before they are posed.
//!
//! A leaf of a surface is mostly a thin slab across the normal of any of its triangles. That normal `n` is carried
//! into the other mesh's frame, which costs far less than posing 24 corners.

use super::PosedMesh;
use super::distance_bounds::range;
use super::leaf::Leaf;
use crate::exact::UNDERFLOW;
use crate::math::wide::{self, fused_cross, fused_dot};
use crate::math::{ROUNDOFF, max_abs, ring};
use crate::runtime::simd::*;

/// The test for one pair of meshes, with the poses `[R | t]` and `[Q | t + d]`. Measured from `t` along `R n`, a point
/// `p` of the first has the height `(RᵀR n)·p`, and a point `q` of the other `(QᵀR n)·q + (Rᵀd)·n`. That holds for any
/// matrices, so their orthonormality error does not enter.
pub struct LeafNormalFilter {
    /// For each mesh as the first, the rows of `RᵀR` and of `Rᵀ [Q | d]`.
    views: [[[[f64; 4]; 3]; 2]; 2],
    /// The error of a gap, for each unit of `|n|₁`.
    slack: f64,
}

impl LeafNormalFilter {
    #[inline(always)]
    pub fn new(meshes: [PosedMesh; 2]) -> Self {
        let view = |own: usize| {
            let [r, q] = [meshes[own].pose.rows(), meshes[1 - own].pose.rows()];
            let relative = each3!(i => [q[i][0], q[i][1], q[i][2], q[i][3] - r[i][3]]);
            let entry =
                |m: &[[f64; 4]; 3], k: usize, j: usize| r[0][k] * m[0][j] + r[1][k] * m[1][j] + r[2][k] * m[2][j];
            [r, &relative].map(|m| each3!(k => [0, 1, 2, 3].map(|j| entry(m, k, j))))
        };
        // An entry of a matrix errs by `3 u`, so one of a carried normal by `6 u |n|₁`. With its own roundings a
        // height errs by `24 u |n|₁` of the point's largest coordinate, and the offset by `13 u |n|₁` of `d`'s. The
        // last two sums add `4 u` of each, and posing moves a corner by its rounding, along a vector of about `|n|₂`.
        let of_mesh = |PosedMesh { mesh, pose }: PosedMesh| {
            32.0 * ROUNDOFF * mesh.bounds.magnitude() + 2.0 * pose.rounding(mesh.bounds.magnitude())
        };
        let apart = max_abs(&(meshes[1].pose.translation() - meshes[0].pose.translation()));
        Self { views: [view(0), view(1)], slack: of_mesh(meshes[0]) + of_mesh(meshes[1]) + 32.0 * ROUNDOFF * apart }
    }

    /// True only if no posed triangle of one leaf intersects one of the other.
    #[inline(always)]
    pub fn are_apart<S: Simd>(&self, simd: S, [a, b]: [&Leaf; 2]) -> bool {
        self.is_separated(simd, 0, a, b) || self.is_separated(simd, 1, b, a)
    }

    #[inline(always)]
    fn is_separated<S: Simd>(&self, simd: S, side: usize, own: &Leaf, other: &Leaf) -> bool {
        let (own, other) = (own.corners(simd), other.corners(simd));
        let normal = wide::lane(&fused_cross(&ring::sub(&own[1], &own[0]), &ring::sub(&own[2], &own[0])), 0);
        let (view, weights) = (&self.views[side], wide::splat(simd, &normal));
        let for_own = fused_dot(&each3!(k => f64x4::simd_from(simd, view[0][k])), &weights);
        let for_other = fused_dot(&each3!(k => f64x4::simd_from(simd, view[1][k])), &weights);
        let [low, high] = range(&each3!(k => f64x4::splat(simd, for_own[k])), &own);
        let [bottom, top] = range(&each3!(k => f64x4::splat(simd, for_other[k])), &other);
        let error = self.slack * normal.abs().sum() + UNDERFLOW;
        let (above, below) = (high.reduce_max() - for_other[3] + error, low.reduce_min() - for_other[3] - error);
        bottom.simd_gt(above).all_true() | top.simd_lt(below).all_true()
    }
}
