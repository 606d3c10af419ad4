//! Front-to-back traversal of one tree: depth first, nearest child first, for any measure of distance.

use super::node::{Child, Node, WIDTH};
use super::{Bvh, MAX_DEPTH};
use crate::runtime::simd::lanes;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;
use std::hint::select_unpredictable;

/// The state of a traversal. Its stack is kept apart, so that the cursor can stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    next: Child,
    limit: f32,
}

impl Cursor {
    /// Moves to the nearest child that waits and is still within the limit, and tells whether there is one.
    #[inline(always)]
    fn pop(&mut self, Stack(stack): &mut Stack) -> bool {
        while let Some(entry) = stack.pop() {
            if entry.is_within(self.limit) {
                self.next = entry.child();
                return true;
            }
        }
        false
    }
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
        let nodes = &self.nodes[..];
        loop {
            // The nodes have a loop of their own, which keeps what they need in registers.
            while let Some(node) = cursor.next.node_in(nodes) {
                let is_open = self.open(
                    node,
                    &mut cursor,
                    &mut stack,
                    &mut tests,
                    #[inline(always)]
                    |node, limit| test(node, limit),
                );
                if !is_open && !cursor.pop(&mut stack) {
                    return;
                }
            }
            visit(&self.leaves[cursor.next.number()], &mut cursor.limit);
            if !cursor.pop(&mut stack) {
                return;
            }
        }
    }

    #[inline(always)]
    pub(super) fn at_root(&self, limit: f32) -> Cursor {
        Cursor { next: self.nodes[0].children[0], limit }
    }

    /// Processes one node or leaf, and prefetches the next. Returns `false` after the last, with the stack empty.
    #[inline(always)]
    pub(super) fn step(
        &self,
        cursor: &mut Cursor,
        stack: &mut Stack,
        tests: &mut Tally,
        test: impl FnOnce(&Node, f32) -> (u32, [f32; WIDTH]),
        visit: impl FnOnce(&Leaf, &mut f32),
    ) -> bool {
        match cursor.next.node_in(&self.nodes) {
            None => visit(&self.leaves[cursor.next.number()], &mut cursor.limit),
            Some(node) => {
                if self.open(node, cursor, stack, tests, test) {
                    return true;
                }
            }
        }
        cursor.pop(stack)
    }

    /// Moves from a node to its nearest child within the limit, and tells whether there is one.
    #[inline(always)]
    fn open(
        &self,
        node: &Node,
        Cursor { next, limit }: &mut Cursor,
        Stack(stack): &mut Stack,
        tests: &mut Tally,
        test: impl FnOnce(&Node, f32) -> (u32, [f32; WIDTH]),
    ) -> bool {
        tests.add_lanes(node.mask);
        let (mask, distances) = test(node, *limit);
        let mask = mask & node.mask;
        // The lowest and the highest lane are fetched before any branch. One that is fetched twice, or in vain, costs
        // less than to wait for a choice. With no lane, both are the last, which is mostly unused and leads to node 0.
        let ends =
            [(mask | 1 << (WIDTH - 1)).trailing_zeros(), mask.leading_zeros() ^ 31].map(|lane| lane as usize % WIDTH);
        *next = node.children[ends[0]];
        self.prefetch(*next);
        self.prefetch(node.children[ends[1]]);
        if mask == 0 {
            return false;
        }
        if mask & (mask - 1) != 0 {
            *next = self.nearest_of(node, ends, mask, &distances, stack);
        }
        true
    }

    /// The nearest of the two or more children in `mask`, whose lowest and highest lanes are `ends`. The rest go on
    /// the stack, farthest first, and no branch depends on their order.
    #[inline(always)]
    fn nearest_of(
        &self,
        node: &Node,
        ends: [usize; 2],
        mask: u32,
        distance: &[f32; WIDTH],
        stack: &mut Entries,
    ) -> Child {
        let entry = |lane: usize| StackEntry::new(distance[lane % WIDTH], node.children[lane % WIDTH]);
        let ordered = |a: StackEntry, b: StackEntry| select_unpredictable(b < a, (b, a), (a, b));
        let ((mut nearest, mut runner_up), base) = (ordered(entry(ends[0]), entry(ends[1])), stack.len());
        for lane in lanes((mask & (mask - 1)) ^ (1 << ends[1])) {
            let (mut new, third);
            new = entry(lane);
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

/// The children that wait, nearest last. Its alignment becomes that of a traversal's frame, so that no vector which is
/// spilled there straddles two cache lines.
#[repr(align(32))]
pub(super) struct Stack(Entries);

impl Stack {
    /// Not a constant, which would be written out in full.
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(Entries::new())
    }
}

type Entries = ArrayVec<StackEntry, { WIDTH * MAX_DEPTH }>;

/// A child and its distance. Entries sort as their bits do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct StackEntry(u64);

impl StackEntry {
    #[inline(always)]
    fn new(distance: f32, child: Child) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(child.to_bits()))
    }

    /// A distance is never negative, so it compares with any limit as their bits do.
    #[inline(always)]
    fn is_within(self, limit: f32) -> bool {
        (self.0 >> 32) as i32 <= limit.to_bits() as i32
    }

    #[inline(always)]
    fn child(self) -> Child {
        Child::from_bits(self.0 as u32)
    }
}
