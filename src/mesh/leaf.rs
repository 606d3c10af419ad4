//! The leaf of a mesh's trees: four triangles in SIMD layout, and tests on pairs of leaves.

use crate::bvh::LEAF_SIZE;
use crate::math::wide::{self, FourTriangles, Wide3};
use crate::math::{Aabb, Pose, Triangle};
use crate::runtime::simd::*;
use crate::runtime::stats::{self, Work};

/// Up to four triangles, one in each lane. Unused lanes repeat the last triangle. Five cache lines.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Leaf {
    pub coordinates: FourTriangles,
    pub indices: [u32; LEAF_SIZE],
    /// A bit for each lane in use.
    pub mask: u32,
}

/// The three corners of four triangles.
pub type Corners<S> = [Wide3<S>; 3];

impl Leaf {
    #[inline(always)]
    pub fn new(members: &[u32], triangle: impl Fn(usize) -> Triangle) -> Self {
        let indices: [u32; LEAF_SIZE] = std::array::from_fn(|lane| members[lane.min(members.len() - 1)]);
        Self::of(indices, (1 << members.len()) - 1, triangle)
    }

    /// A leaf with this one's indices and new coordinates.
    #[inline(always)]
    pub fn moved(&self, triangle: impl Fn(usize) -> Triangle) -> Self {
        Self::of(self.indices, self.mask, triangle)
    }

    #[inline(always)]
    fn of(indices: [u32; LEAF_SIZE], mask: u32, triangle: impl Fn(usize) -> Triangle) -> Self {
        let at = |lane: usize| indices[lane] as usize;
        let four = [triangle(at(0)), triangle(at(1)), triangle(at(2)), triangle(at(3))];
        Self { coordinates: wide::gathered(|lane| &four[lane]), indices, mask }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let [low, high] = boxes(&self.corners(baseline()));
        Aabb { min: each3!(k => low[k].reduce_min()).into(), max: each3!(k => high[k].reduce_max()).into() }
    }

    /// One coordinate of one corner, for each lane.
    #[inline(always)]
    pub fn along(&self, corner: usize, axis: usize) -> &[f64; LEAF_SIZE] {
        &self.coordinates[corner][axis]
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> Triangle {
        wide::triangle_in(&self.coordinates, lane)
    }

    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S) -> Corners<S> {
        presimplified!(simd, each3!(corner => each3!(k => f64x4::simd_from(simd, self.coordinates[corner][k]))))
    }

    #[inline(always)]
    pub fn posed<S: Simd>(&self, simd: S, pose: &Pose) -> Corners<S> {
        let corners = self.corners(simd);
        each3!(corner => wide::posed(pose, &corners[corner]))
    }
}

#[inline(always)]
pub fn triangle<S: Simd>(corners: &Corners<S>, lane: usize) -> Triangle {
    each3!(corner => wide::lane(&corners[corner], lane % LEAF_SIZE))
}

/// The pairs of lanes that two leaves use. Bit `4 i + j` is for lane `i` of `a` and lane `j` of `b`.
#[inline(always)]
pub fn lane_pairs(a: &Leaf, b: &Leaf) -> u32 {
    (b.mask * 0x1111) & ((1 << (4 * a.mask.count_ones())) - 1)
}

/// Counts a triangle test for each bit of a mask of lanes or of lane pairs, and returns the mask.
#[inline(always)]
pub fn tested(mask: u32) -> u32 {
    stats::add(Work::TriangleTests, mask.count_ones().into());
    mask
}

/// The least and the greatest coordinates of each triangle.
#[inline(always)]
pub fn boxes<S: Simd>([p, q, r]: &Corners<S>) -> [Wide3<S>; 2] {
    presimplified!(p[0].simd, [each3!(k => p[k].min(q[k]).min(r[k])), each3!(k => p[k].max(q[k]).max(r[k]))])
}

/// The pairs of lanes whose boxes intersect.
#[inline(always)]
pub fn boxes_meet<S: Simd>(a: &Corners<S>, b: &Corners<S>) -> u32 {
    let ([low_a, high_a], [low_b, high_b]) = (boxes(a), boxes(b));
    let mut meet = 0;
    for i in 0..4 {
        let [x, y, z] = each3!(k => low_b[k].simd_le(high_a[k][i]) & high_b[k].simd_ge(low_a[k][i]));
        meet |= (x & y & z).to_bitmask() << (4 * i);
    }
    meet as u32
}

/// Turns bit `4 j + i` into bit `4 i + j`.
#[inline(always)]
pub fn transposed(pairs: u32) -> u32 {
    let swapped = (pairs ^ pairs >> 3) & 0x0A0A;
    let pairs = pairs ^ swapped ^ swapped << 3;
    let swapped = (pairs ^ pairs >> 6) & 0x00CC;
    pairs ^ swapped ^ swapped << 6
}
