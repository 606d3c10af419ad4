//! The same tree around items that have moved.

use super::binary::{Bounds, Item};
use super::{BUILD_SHARE, Frame, LEAF_SIZE, Tree};
use crate::error::Result;
use crate::math::Aabb;
use crate::simd::lanes;
use crate::{memory, parallel};

impl<Leaf: Copy + Send + Sync> Tree<Leaf> {
    /// `moved` gives a leaf anew, with its box. Also returns the box of them all.
    pub fn refitted(&self, moved: impl Fn(&Leaf) -> (Leaf, Aabb) + Sync) -> Result<(Self, Aabb)> {
        let threads = parallel::threads_for(LEAF_SIZE * self.leaves.len(), BUILD_SHARE);
        let mut boxes = memory::filled(self.leaves.len(), Aabb::EMPTY)?;
        let leaves = parallel::generate_beside(threads, &mut boxes, |number, bounds| {
            let leaf;
            (leaf, *bounds) = moved(&self.leaves[number]);
            leaf
        })?;
        let all = boxes.iter().fold(Aabb::EMPTY, |all, bounds| all.union(bounds));
        let frame = Frame::fitted(boxes.len(), &all, |number| boxes[number]);
        let mut nodes = parallel::generate(threads, self.nodes.len(), |number| {
            let mut node = self.nodes[number];
            for (lane, child) in lanes(node.mask).map(|lane| (lane, self.nodes[number].children[lane])) {
                if child.is_leaf() {
                    node.set(lane, frame.enclose(&boxes[child.number()]), child);
                }
            }
            node
        })?;
        // A node comes before its children.
        for number in (0..nodes.len()).rev() {
            let children = nodes[number].children;
            for lane in lanes(nodes[number].mask).filter(|&lane| !children[lane].is_leaf()) {
                let below = &nodes[children[lane].number()];
                let around =
                    lanes(below.mask).fold(Bounds::EMPTY, |all, i| all.union(&Item::new(&below.corners(i), 0).0));
                nodes[number].set(lane, around.corners(), children[lane]);
            }
        }
        Ok((Self { frame, nodes, leaves }.counted(), all))
    }
}
