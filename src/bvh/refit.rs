//! Refitting: new boxes for moved items, with the tree's topology unchanged.

use super::binary::Bounds;
use super::{BUILD_GRAIN, Bvh, Frame, LEAF_SIZE};
use crate::math::Aabb;
use crate::runtime::error::Result;
use crate::runtime::simd::lanes;
use crate::runtime::{memory, parallel};

impl<Leaf: Copy + Send + Sync> Bvh<Leaf> {
    /// The refitted tree, and the box of all its items. `moved` gives the new leaf for a leaf's number, and its box.
    pub fn refitted(&self, moved: impl Fn(usize) -> (Leaf, Aabb) + Sync) -> Result<(Self, Aabb)> {
        let threads = parallel::threads_for(LEAF_SIZE * self.leaves.len(), BUILD_GRAIN);
        let mut boxes = memory::filled(self.leaves.len(), Aabb::EMPTY)?;
        let leaves = parallel::generate_beside(threads, &mut boxes, |number, bounds| {
            let leaf;
            (leaf, *bounds) = moved(number);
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
                let around = lanes(below.mask).fold(Bounds::EMPTY, |all, i| all.union(&Bounds::new(&below.corners(i))));
                nodes[number].set(lane, around.corners(), children[lane]);
            }
        }
        Ok((Self { frame, nodes, leaves }.counted(), all))
    }
}
