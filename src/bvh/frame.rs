//! The normalised frame in which a tree stores its single-precision boxes.

use crate::math::{Aabb, Vec3, max, max_abs, min, pow2, unit_scale};
use crate::runtime::sort;
use arrayvec::ArrayVec;

/// The coordinates of a tree's boxes: `(p - centre) * scale`, which lie within [-1, 1].
///
/// Single precision then serves a part of any size, however far it is from the origin.
#[derive(Clone, Copy)]
pub struct Frame {
    pub centre: Vec3,
    /// A power of two.
    pub scale: f64,
    /// The largest magnitude of an item's own coordinates, which the rounding error of a pose scales with.
    pub magnitude: f64,
}

impl Frame {
    /// A frame centred on the median of a sample, so that one outlier does not cost the other items their precision.
    pub(super) fn fitted(count: usize, all: &Aabb, bounds: impl Fn(usize) -> Aabb) -> Self {
        const SAMPLE: usize = 15;
        let taken = count.min(SAMPLE);
        let mut sample: ArrayVec<Vec3, SAMPLE> = (0..taken).map(|i| bounds(i * count / taken).centre()).collect();
        let centre = Vec3::from_fn(|k, _| {
            sort::few_by(&mut sample, |a, b| a[k].total_cmp(&b[k]));
            sample[taken / 2][k]
        });
        Self::centred(centre, all)
    }

    pub(super) fn centred(centre: Vec3, all: &Aabb) -> Self {
        let radius = max(max_abs(&(all.max - centre)), max_abs(&(all.min - centre)));
        // The cap keeps any coordinate in range finite after scaling.
        Self { centre, scale: min(unit_scale(radius), pow2(800)), magnitude: all.magnitude() }
    }

    /// The corners of a single-precision box around `bounds`.
    #[inline(always)]
    pub(super) fn enclose(&self, bounds: &Aabb) -> [[f32; 3]; 2] {
        // The subtraction and the narrowing together move a value by less than 2^-23 of itself, or it underflows.
        let outwards = |p: &Vec3, sign: f64| {
            let local = (p - self.centre) * self.scale;
            [local.x, local.y, local.z].map(|x| (x + sign * (x.abs() * pow2(-23) + pow2(-60))) as f32)
        };
        [outwards(&bounds.min, -1.0), outwards(&bounds.max, 1.0)]
    }
}
