use super::Posed;
use super::leaf::{Corners, Leaf};
use crate::bvh::pair;
use crate::math::Pose;
use crate::pulse::Pulse;
use crate::simd::Simd;

/// Two posed meshes, ready to be walked together.
pub struct Couple<'a> {
    pub boxes: pair::Couple<'a>,
    leaves: [&'a [Leaf]; 2],
    poses: [&'a Pose; 2],
    /// A walk that it stops has no answer.
    pub pulse: &'a Pulse<'a>,
}

impl<'a> Couple<'a> {
    /// `None` if either mesh is empty.
    #[inline(always)]
    pub fn new(a: Posed<'a>, b: Posed<'a>, pulse: &'a Pulse<'a>) -> Option<Self> {
        let (trees, poses) = ([a.mesh.tree.as_ref()?, b.mesh.tree.as_ref()?], [a.pose, b.pose]);
        Some(Self {
            boxes: pair::Couple::new(trees.map(|tree| tree.boxes()), poses),
            leaves: trees.map(|tree| tree.leaves()),
            poses,
            pulse,
        })
    }

    /// A leaf of one mesh, and its posed corners.
    #[inline(always)]
    pub fn leaf<S: Simd>(&self, simd: S, side: usize, number: usize) -> (&'a Leaf, Corners<S>) {
        let leaf = &self.leaves[side][number];
        (leaf, leaf.posed(simd, self.poses[side]))
    }
}
