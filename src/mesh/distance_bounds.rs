//! Lower bounds on the distances of the 16 pairs of triangles in two leaves.
//!
//! The gap along any axis is such a bound, however the axis was rounded. Projecting costs under `32 u` of the leaves'
//! extent and distance.

use super::leaf::Corners;
use crate::math::ring::{add, sub};
use crate::math::wide::{self, Wide3, fused_cross, fused_dot};
use crate::math::{Vec3, pow2};
use crate::runtime::simd::*;

/// Two posed leaves, measured from a corner of the first.
pub struct LeafLowerBounds<S: Simd> {
    simd: S,
    a: Corners<S>,
    b: Corners<S>,
}

impl<S: Simd> LeafLowerBounds<S> {
    #[inline(always)]
    pub fn new(simd: S, a: &Corners<S>, b: &Corners<S>) -> Self {
        let origin = wide::splat(simd, &wide::lane(&a[0], 0));
        Self { simd, a: each3!(i => sub(&a[i], &origin)), b: each3!(i => sub(&b[i], &origin)) }
    }

    /// The pairs whose gap along one axis, a unit vector or zero, is at most `max_gap`.
    #[inline(always)]
    pub fn open_along(&self, axis: &Vec3, max_gap: f64) -> u32 {
        let axis = wide::splat(self.simd, axis);
        let ([_, top_a], [bottom_b, _]) = (range(&axis, &self.a), range(&axis, &self.b));
        let mut open = 0;
        for i in 0..4 {
            open |= (bottom_b - top_a[i]).simd_le(max_gap).to_bitmask() << (4 * i);
        }
        open as u32
    }

    /// The `pairs` whose bound is at most `max_gap`, and the bounds: along each pair's line of centres, then along its
    /// two normals.
    #[inline(always)]
    pub fn of_each(&self, mut pairs: u32, max_gap: f64) -> (u32, [f64x4<S>; 4]) {
        let (simd, a, b) = (self.simd, &self.a, &self.b);
        let (sums_a, sums_b) = (add(&add(&a[0], &a[1]), &a[2]), add(&add(&b[0], &b[1]), &b[2]));
        let mut bounds = [f64x4::splat(simd, 0.0); 4];
        let mut open = 0;
        for i in 0..4 {
            let axes = shrunk(&sub(&sums_b, &wide::splat(simd, &wide::lane(&sums_a, i))));
            let ([_, top_a], [bottom_b, _]) = (range(&axes, &one(simd, a, i)), range(&axes, b));
            bounds[i] = bottom_b - top_a;
            open |= bounds[i].simd_le(max_gap).to_bitmask() << (4 * i);
        }
        pairs &= open as u32;
        if pairs == 0 {
            return (0, bounds);
        }
        let (normals_a, normals_b) = (normals(a), normals(b));
        let (heights_a, heights_b) = (range(&normals_a, a), range(&normals_b, b));
        open = 0;
        for i in 0..4 {
            let by_a = range(&wide::splat(simd, &wide::lane(&normals_a, i)), b);
            let by_b = range(&normals_b, &one(simd, a, i));
            let gap_a = (by_a[0] - heights_a[1][i]).max(-by_a[1] + heights_a[0][i]);
            let gap_b = (by_b[0] - heights_b[1]).max(heights_b[0] - by_b[1]);
            bounds[i] = bounds[i].max(gap_a).max(gap_b);
            open |= bounds[i].simd_le(max_gap).to_bitmask() << (4 * i);
        }
        (pairs & open as u32, bounds)
    }
}

/// One lane's triangle in every lane.
#[inline(always)]
pub fn one<S: Simd>(simd: S, corners: &Corners<S>, lane: usize) -> Corners<S> {
    each3!(corner => wide::splat(simd, &wide::lane(&corners[corner], lane)))
}

/// Each vector at unit length, or shorter where its square underflows.
#[inline(always)]
fn shrunk<S: Simd>(v: &Wide3<S>) -> Wide3<S> {
    presimplified!(v[0].simd, {
        let factor = (fused_dot(v, v) + pow2(-1000)).sqrt().recip();
        each3!(k => v[k] * factor)
    })
}

#[inline(always)]
pub fn normals<S: Simd>([p, q, r]: &Corners<S>) -> Wide3<S> {
    shrunk(&fused_cross(&sub(q, p), &sub(r, p)))
}

/// The least and greatest projection of each triangle on its lane's axis.
#[inline(always)]
pub fn range<S: Simd>(axes: &Wide3<S>, corners: &Corners<S>) -> [f64x4<S>; 2] {
    presimplified!(axes[0].simd, {
        let [p, q, r] = each3!(corner => fused_dot(axes, &corners[corner]));
        [p.min(q).min(r), p.max(q).max(r)]
    })
}
