//! The pairs of boxes that a traversal of two trees has yet to open: a stack, and a best-first queue.
//!
//! A purely depth-first search for the nearest pair would finish each wrong subtree with a loose upper bound, and test
//! three times the triangles. So it descends to a pair of leaves, then resumes from the nearest pair that it has
//! postponed.

use super::MAX_DEPTH;
use super::node::{Slot, WIDTH};
use crate::runtime::memory;
use arrayvec::ArrayVec;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The size of a box that cannot be opened.
pub const LEAF: f32 = -1.0;

/// While this many pairs are postponed, the traversal is depth first, which bounds its memory.
const MOST_POSTPONED: usize = 2048;

/// A pair of nodes to visit. `Ord` is reversed, so that `BinaryHeap` pops the smallest gap first.
#[derive(Clone, Copy)]
pub struct NodePair {
    pub slots: [Slot; 2],
    pub sizes: [f32; 2],
    pub gap: f32,
}

pub struct PairQueue {
    pub stack: ArrayVec<NodePair, { 2 * WIDTH * MAX_DEPTH }>,
    postponed: BinaryHeap<NodePair>,
}

impl PairQueue {
    #[inline(always)]
    pub fn new() -> Self {
        Self { stack: ArrayVec::new(), postponed: BinaryHeap::new() }
    }

    /// The top of the stack. Once that is empty, the nearest postponed pair, if its gap is at most `max_gap`.
    #[inline(always)]
    pub fn next(&mut self, max_gap: Option<f32>) -> Option<NodePair> {
        match (self.stack.pop(), max_gap) {
            (None, Some(max_gap)) => self.postponed.pop().filter(|entry| entry.gap <= max_gap),
            (entry, _) => entry,
        }
    }

    /// Moves the stack from `base` up into the queue, except for the top and the pairs of leaves, which are cheaper to
    /// test than to sort.
    #[inline(always)]
    pub fn postpone_from(&mut self, base: usize) {
        let (count, waiting) = (self.stack.len(), self.postponed.len());
        if count < base + 2 || waiting >= MOST_POSTPONED || memory::reserve(&mut self.postponed, 4 * WIDTH).is_err() {
            return;
        }
        let mut kept = base;
        for at in base..count {
            let entry = self.stack[at];
            if at + 1 == count || (entry.sizes[0] < 0.0 && entry.sizes[1] < 0.0) {
                self.stack[kept] = entry;
                kept += 1;
            } else {
                self.postponed.push(entry);
            }
        }
        self.stack.truncate(kept);
    }
}

impl Ord for NodePair {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        other.gap.total_cmp(&self.gap)
    }
}

impl PartialOrd for NodePair {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for NodePair {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for NodePair {}
