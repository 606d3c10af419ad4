use crate::bvh::LEAF_SIZE;
use crate::math::wide::{self, Wide3};
use crate::math::{Pose, Triangle, Vec3};
use crate::simd::*;

/// Up to four triangles, one in each lane. Unused lanes repeat the last triangle. Five cache lines.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, axis and lane.
    coordinates: [[[f64; LEAF_SIZE]; 3]; 3],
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
        let triangles = indices.map(|index| triangle(index as usize));
        let coordinates = each3!(corner => each3!(k => std::array::from_fn(|lane| triangles[lane][corner][k])));
        Self { coordinates, indices, mask: (1 << members.len()) - 1 }
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> Triangle {
        each3!(corner => Vec3::from(each3!(k => self.coordinates[corner][k][lane % LEAF_SIZE])))
    }

    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S) -> Corners<S> {
        each3!(corner => each3!(k => f64x4::simd_from(simd, self.coordinates[corner][k])))
    }

    #[inline(always)]
    pub fn posed<S: Simd>(&self, simd: S, pose: &Pose) -> Corners<S> {
        let corners = self.corners(simd);
        each3!(corner => wide::posed(pose, &corners[corner]))
    }
}

/// `None` for the pose is the identity.
#[inline(always)]
pub fn in_place<S: Simd>(simd: S, leaf: &Leaf, pose: Option<&Pose>) -> Corners<S> {
    match pose {
        Some(pose) => leaf.posed(simd, pose),
        None => leaf.corners(simd),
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

/// Turns bit `4 j + i` into bit `4 i + j`.
#[inline(always)]
pub fn transposed(pairs: u32) -> u32 {
    let swapped = (pairs ^ pairs >> 3) & 0x0A0A;
    let pairs = pairs ^ swapped ^ swapped << 3;
    let swapped = (pairs ^ pairs >> 6) & 0x00CC;
    pairs ^ swapped ^ swapped << 6
}
