//! The way down one tree, nearest child first, for any measure of nearness.

use super::node::{Child, Node, WIDTH};
use super::{MAX_DEPTH, Tree};
use crate::stats::{Tally, Work};
use arrayvec::ArrayVec;
use std::hint::select_unpredictable;

impl<Leaf> Tree<Leaf> {
    /// `test` gives the lanes of a node that are within the limit, and how far each is, which is never negative.
    /// `visit` may lower the limit.
    #[inline(always)]
    pub(super) fn descend(
        &self,
        mut limit: f32,
        test: impl Fn(&Node, f32) -> (u32, [f32; WIDTH]),
        mut visit: impl FnMut(&Leaf, &mut f32),
    ) {
        let mut tests = Tally::new(Work::BoxTests);
        let mut stack = Stack::new();
        let mut next = self.nodes[0].children[0];
        loop {
            if next.is_leaf() {
                visit(&self.leaves[next.number()], &mut limit);
            } else {
                let node = &self.nodes[next.number()];
                tests.add_lanes(node.mask);
                let (mask, distances) = test(node, limit);
                let mask = mask & node.mask;
                next = select_unpredictable(mask != 0, node.children[mask.trailing_zeros() as usize % WIDTH], next);
                self.prefetch(next);
                if mask != 0 {
                    if mask & (mask - 1) != 0 {
                        next = self.nearest_of(node, mask, &distances, &mut stack);
                    }
                    continue;
                }
            }
            next = loop {
                match stack.pop() {
                    Some(entry) if entry.distance() <= limit => break entry.child(),
                    Some(_) => {}
                    None => return,
                }
            };
        }
    }

    /// Of the two or more children in `mask`. The rest go on the stack, farthest first, and no branch depends on their
    /// order.
    #[inline(always)]
    fn nearest_of(&self, node: &Node, mut mask: u32, distance: &[f32; WIDTH], stack: &mut Stack) -> Child {
        let take = |mask: &mut u32| {
            let lane = mask.trailing_zeros() as usize % WIDTH;
            *mask &= *mask - 1;
            Entry::new(distance[lane], node.children[lane])
        };
        let ordered = |a: Entry, b: Entry| select_unpredictable(b < a, (b, a), (a, b));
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

type Stack = ArrayVec<Entry, { WIDTH * MAX_DEPTH }>;

/// A child, and how far it is. Entries sort as their bits do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Entry(u64);

impl Entry {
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
