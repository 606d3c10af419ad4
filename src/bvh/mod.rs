//! A bounding volume hierarchy (BVH) with eight children to a node and up to four items to a leaf.
//!
//! Its boxes are in single precision, so it only ever culls. Each traversal widens its tests by all the rounding
//! between the boxes and the posed items, and leaves the decision to its caller.

mod binary;
mod bottom_up;
mod build;
mod collapse;
mod frame;
mod half_space;
mod insertion;
mod leaf_partition;
mod metrics;
mod morton;
mod node;
mod ordered_traversal;
pub mod pair;
mod pair_queue;
mod plane;
mod point;
pub mod ray;
mod refit;
mod self_pairs;
pub mod shape_cast;
mod support;
mod top_down;
#[cfg(test)]
mod validate;
mod weights;

pub use build::{BuildOptions, Builder};
pub use half_space::HalfSpace;
pub use node::Slot;
pub use weights::Weights;

use crate::runtime::prefetch::prefetch;
use crate::runtime::simd::lanes;
use crate::runtime::stats::{self, Work};
use arrayvec::ArrayVec;
use frame::Frame;
use node::{Child, Node, WIDTH};
use std::hint::select_unpredictable;

pub const LEAF_SIZE: usize = 4;

/// An item's index has to fit [`binary::BuildItem`], and a node's number times eight has to fit 32 bits.
pub const MAX_ITEMS: usize = 1 << 29;

/// No path from the root is longer, which bounds the recursion of a build and the stack of a traversal.
const MAX_DEPTH: usize = 72;

/// The grain size of a build, in items for each thread. Fewer are done before a thread has started.
const BUILD_GRAIN: usize = 8192;

pub struct Bvh<Leaf> {
    frame: Frame,
    /// Node 0 has the root as its only child, so that every box, the root's too, is a lane of some node.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

impl<Leaf> Bvh<Leaf> {
    #[inline(always)]
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// Boxes two levels below the root, which between them hold each leaf once.
    pub fn subtrees(&self) -> ArrayVec<Slot, { WIDTH * WIDTH }> {
        let below = |slot: Slot| {
            let (node, lane) = slot.find(&self.nodes);
            let (child, is_leaf) = (node.children[lane].number(), node.children[lane].is_leaf());
            let lanes = lanes(if is_leaf { 0 } else { self.nodes[child].mask }).map(move |lane| Slot::new(child, lane));
            lanes.chain(is_leaf.then_some(slot))
        };
        below(Slot::ROOT).flat_map(below).collect()
    }

    /// Prefetches a child without a branch, so that the load overlaps the mispredictions before the child is visited.
    #[inline(always)]
    fn prefetch(&self, child: Child) {
        // Offsets from the child's own bits, so that no instruction has to clear the mark of a leaf.
        let (bits, mark) = (child.to_bits() as usize, Child::leaf(0).to_bits() as usize);
        let leaf = self.leaves.as_ptr().wrapping_sub(mark).wrapping_add(bits).cast::<Node>();
        let start = select_unpredictable(child.is_leaf(), leaf, self.nodes.as_ptr().wrapping_add(bits));
        prefetch(start, size_of::<Node>().max(size_of::<Leaf>()));
    }

    /// Counts every box of the tree as updated, after a build or a refit.
    fn counted(self) -> Self {
        stats::add(Work::UpdatedBoxes, (self.node_count() + self.leaves.len()) as u64);
        self
    }
}

/// Pushes `entry` so that the stack from `base` up stays sorted, with the least key on top.
#[inline(always)]
fn push_sorted<T: Copy, const N: usize>(stack: &mut ArrayVec<T, N>, base: usize, entry: T, key: impl Fn(&T) -> f32) {
    let mut at = stack.len();
    stack.push(entry);
    while at > base && key(&stack[at - 1]) < key(&entry) {
        stack[at] = stack[at - 1];
        at -= 1;
        stack[at] = entry;
    }
}
