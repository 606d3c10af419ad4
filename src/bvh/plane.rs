//! The leaves that a plane may pass through.

use super::node::{Child, WIDTH};
use super::{Bvh, MAX_DEPTH};
use crate::math::{Plane, Pose, max_abs, pow2, unit};
use crate::runtime::error::Result;
use crate::runtime::simd::lanes;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;

impl<Leaf> Bvh<Leaf> {
    /// Passes `visit` each leaf whose posed items may intersect the plane.
    pub fn along_plane(&self, pose: &Pose, plane: &Plane, mut visit: impl FnMut(&Leaf) -> Result<()>) -> Result<()> {
        let (frame, up) = (&self.frame, unit(plane.normal()).expect("a plane has a normal"));
        let (local, offset) = (pose.rotation().tr_mul(&up), plane.point() - pose.apply(&frame.centre));
        let height = up.dot(&offset) * frame.scale;
        // Posing moves the items and the centre. Each of a height's terms then has under 12 roundings, those of `up`
        // included, and their magnitudes sum to under 4 in the tree, or to twice the offset's largest component.
        let margin = (4.0 * pose.rounding(frame.magnitude) + pow2(-47) * max_abs(&offset)) * frame.scale + pow2(-46);
        let mut tests = Tally::new(Work::BoxTests);
        let mut stack = ArrayVec::<Child, { WIDTH * MAX_DEPTH }>::new();
        stack.push(self.nodes[0].children[0]);
        while let Some(child) = stack.pop() {
            if child.is_leaf() {
                visit(&self.leaves[child.number()])?;
                continue;
            }
            let node = &self.nodes[child.number()];
            tests.add_lanes(node.mask);
            for lane in lanes(node.mask) {
                if node.height(lane, &local) >= height - margin && -node.height(lane, &-local) <= height + margin {
                    stack.push(node.children[lane]);
                }
            }
        }
        Ok(())
    }
}
