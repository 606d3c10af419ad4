//! Front-to-back traversal of one tree: depth first, nearest child first, for any measure of distance.

use super::node::{Child, Node, WIDTH};
use super::{Bvh, MAX_DEPTH};
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;
use std::hint::select_unpredictable;

/// The state of a traversal. Its stack is kept apart, so that the cursor can stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    next: Child,
    limit: f32,
}

impl<Leaf> Bvh<Leaf> {
    /// Visits the leaves within `limit`. `test` gives the lanes of a node that are within the limit, and the distance
    /// of each, which is never negative. `visit` may lower the limit.
    #[inline(always)]
    pub(super) fn descend(
        &self,
        limit: f32,
        test: impl Fn(&Node, f32) -> (u32, [f32; WIDTH]),
        mut visit: impl FnMut(&Leaf, &mut f32),
    ) {
        let (mut cursor, mut stack, mut tests) = (self.at_root(limit), Stack::new(), Tally::new(Work::BoxTests));
        while self.step(
            &mut cursor,
            &mut stack,
            &mut tests,
            #[inline(always)]
            |node, limit| test(node, limit),
            #[inline(always)]
            |leaf, limit| visit(leaf, limit),
        ) {}
    }

    #[inline(always)]
    pub(super) fn at_root(&self, limit: f32) -> Cursor {
        Cursor { next: self.nodes[0].children[0], limit }
    }

    /// Processes one node or leaf, and prefetches the next. Returns `false` after the last, with the stack empty.
    #[inline(always)]
    pub(super) fn step(
        &self,
        Cursor { next, limit }: &mut Cursor,
        stack: &mut Stack,
        tests: &mut Tally,
        test: impl FnOnce(&Node, f32) -> (u32, [f32; WIDTH]),
        visit: impl FnOnce(&Leaf, &mut f32),
    ) -> bool {
        if next.is_leaf() {
            visit(&self.leaves[next.number()], limit);
        } else {
            let node = &self.nodes[next.number()];
            tests.add_lanes(node.mask);
            let (mask, distances) = test(node, *limit);
            let mask = mask & node.mask;
            // With no child to take, the first is fetched in vain, which is quicker than to wait for a choice.
            *next = node.children[mask.trailing_zeros() as usize % WIDTH];
            self.prefetch(*next);
            if mask != 0 {
                if mask & (mask - 1) != 0 {
                    *next = self.nearest_of(node, mask, &distances, stack);
                }
                return true;
            }
        }
        while let Some(entry) = stack.pop() {
            if entry.distance() <= *limit {
                *next = entry.child();
                return true;
            }
        }
        false
    }

    /// The nearest of the two or more children in `mask`. The rest go on the stack, farthest first, and no branch
    /// depends on their order.
    #[inline(always)]
    fn nearest_of(&self, node: &Node, mut mask: u32, distance: &[f32; WIDTH], stack: &mut Stack) -> Child {
        let take = |mask: &mut u32| {
            let lane = mask.trailing_zeros() as usize % WIDTH;
            *mask &= *mask - 1;
            StackEntry::new(distance[lane], node.children[lane])
        };
        let ordered = |a: StackEntry, b: StackEntry| select_unpredictable(b < a, (b, a), (a, b));
        let (first, second) = (take(&mut mask), take(&mut mask));
        self.prefetch(second.child());
        let ((mut nearest, mut runner_up), base) = (ordered(first, second), stack.len());
        while mask != 0 {
            let (mut new, third);
            new = take(&mut mask);
            self.prefetch(new.child());
            for old in &mut stack[base..] {
                (new, *old) = ordered(new, *old);
            }
            (new, third) = ordered(new, runner_up);
            (nearest, runner_up) = ordered(nearest, new);
            stack.push(third);
        }
        stack.push(runner_up);
        nearest.child()
    }
}

pub(super) type Stack = ArrayVec<StackEntry, { WIDTH * MAX_DEPTH }>;

/// A child and its distance. Entries sort as their bits do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct StackEntry(u64);

impl StackEntry {
    #[inline(always)]
    fn new(distance: f32, child: Child) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(child.to_bits()))
    }

    #[inline(always)]
    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn child(self) -> Child {
        Child::from_bits(self.0 as u32)
    }
}
