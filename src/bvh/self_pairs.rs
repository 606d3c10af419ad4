//! Self-collision traversal: the pairs of leaves of one tree whose boxes intersect. All boxes are in one frame, so they
//! are compared directly.

use super::node::{Node, Slot, WIDTH};
use super::{Bvh, MAX_DEPTH};
use crate::runtime::simd::*;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;
use std::ops::ControlFlow;

/// The children of `node` that intersect the box in a lane of `other`.
#[inline(always)]
fn overlapping_children<S: Simd>(simd: S, node: &Node, (other, lane): (&Node, usize)) -> u32 {
    let [x, y, z] = each3!(k => {
        let [low, high] = [f32x8::simd_from(simd, node.faces[k][0]), f32x8::simd_from(simd, node.faces[k][1])];
        low.simd_le(other.faces[k][1][lane]) & high.simd_ge(other.faces[k][0][lane])
    });
    (x & y & z).to_bitmask() as u32 & node.mask
}

impl<Leaf> Bvh<Leaf> {
    /// The start slots for the pairs of leaves whose lowest common ancestor is node `number`, and for each of its own
    /// leaves with itself. The nodes from 0 to [`Bvh::node_count`] together give every pair once.
    pub fn child_pairs(&self, number: usize) -> ArrayVec<[Slot; 2], { WIDTH * (WIDTH + 1) / 2 }> {
        let (node, mut starts, mut tests) = (&self.nodes[number], ArrayVec::new(), Tally::new(Work::BoxTests));
        for lane in lanes(node.mask) {
            tests.add_lanes(node.mask >> lane >> 1);
            let from = lane + usize::from(!node.children[lane].is_leaf());
            let others = lanes(overlapping_children(baseline(), node, (node, lane)) >> from << from);
            starts.extend(others.map(|other| [Slot::new(number, lane), Slot::new(number, other)]));
        }
        starts
    }

    /// For each start, passes `visit` the pairs of a leaf under its first slot and one under its second whose boxes
    /// intersect.
    #[inline(always)]
    pub fn traverse_self_pairs<S: Simd>(
        &self,
        simd: S,
        starts: &[[Slot; 2]],
        mut visit: impl FnMut(&Leaf, &Leaf) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut stack = ArrayVec::<[Slot; 2], { 2 * WIDTH * (MAX_DEPTH + 3) }>::new();
        let mut tests = Tally::new(Work::BoxTests);
        stack.extend(starts.iter().copied());
        while let Some(slots) = stack.pop() {
            let boxes = [slots[0].find(&self.nodes), slots[1].find(&self.nodes)];
            let [a, b] = boxes.map(|(node, lane)| node.children[lane]);
            if a.is_leaf() & b.is_leaf() {
                visit(&self.leaves[a.number()], &self.leaves[b.number()])?;
                continue;
            }
            let size = |(node, lane): (&Node, usize)| {
                (0..3).map(|k| node.faces[k][1][lane] - node.faces[k][0][lane]).sum::<f32>()
            };
            let own = usize::from(a.is_leaf() || (!b.is_leaf() && size(boxes[1]) > size(boxes[0])));
            let number = [a, b][own].number();
            tests.add_lanes(self.nodes[number].mask);
            for lane in lanes(overlapping_children(simd, &self.nodes[number], boxes[1 - own])) {
                let slot = Slot::new(number, lane);
                self.prefetch(self.nodes[number].children[lane]);
                stack.push(if own == 0 { [slot, slots[1]] } else { [slots[0], slot] });
            }
        }
        ControlFlow::Continue(())
    }
}
