//! Queries on the dynamic tree. Each passes its visitor the indices of boxes.

use super::{DynamicAabbTree, MAX_HEIGHT, NONE, cost};
use crate::math::Aabb;
use crate::runtime::error::Result;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;

impl DynamicAabbTree {
    /// Visits each box that intersects `bounds`.
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(u32) -> Result<()>) -> Result<()> {
        self.in_order(0.0, Self::rank_by_overlap(bounds), |index| visit(index).map(|()| 0.0))
    }

    pub fn rank_by_overlap(bounds: &Aabb) -> impl Fn(&Aabb) -> f64 {
        |other| if other.meets(bounds) { 0.0 } else { f64::INFINITY }
    }

    /// Visits each box whose `rank` is finite and at most a bound, roughly lowest first. `visit` returns the new bound.
    ///
    /// No box may rank lower than one that contains it.
    #[inline(always)]
    pub fn in_order(
        &self,
        bound: f64,
        rank: impl Fn(&Aabb) -> f64,
        mut visit: impl FnMut(u32) -> Result<f64>,
    ) -> Result<()> {
        let mut stack = ArrayVec::<(f64, u32), { MAX_HEIGHT + 2 }>::new();
        let ranked = |at: u32| (rank(&self.node(at).bounds), at);
        stack.extend((self.root != NONE).then(|| ranked(self.root)));
        let (mut bound, mut tests) = (bound.min(f64::MAX), Tally::new(Work::BoxTests));
        while let Some((mut lowest, mut at)) = stack.pop() {
            while lowest <= bound {
                let node = self.node(at);
                if node.height == 0 {
                    bound = visit(node.children[0])?.min(f64::MAX);
                    break;
                }
                let (first, second) = (ranked(node.children[0]), ranked(node.children[1]));
                tests.add_lanes(0b11);
                let (near, far) = if second.0 < first.0 { (second, first) } else { (first, second) };
                if far.0 <= bound {
                    stack.push(far);
                }
                (lowest, at) = near;
            }
        }
        Ok(())
    }

    /// Visits each pair of boxes that intersect when one is grown by `margin`, once and in either order.
    pub fn pairs(&self, margin: f64, mut visit: impl FnMut(u32, u32) -> Result<()>) -> Result<()> {
        // A node is paired with itself to find the pairs within it. Each step down either side adds two entries at
        // most.
        let mut stack = ArrayVec::<[u32; 2], { 2 * MAX_HEIGHT + 4 }>::new();
        stack.extend((self.root != NONE).then_some([self.root; 2]));
        let mut tests = Tally::new(Work::BoxTests);
        while let Some([a, b]) = stack.pop() {
            tests.add_lanes(u32::from(a != b));
            let (first, second) = (self.node(a), self.node(b));
            if a == b {
                if first.height > 0 {
                    let [left, right] = first.children;
                    stack.extend([[left; 2], [right; 2], [left, right]]);
                }
            } else if first.bounds.grown(margin).meets(&second.bounds) {
                if first.height == 0 && second.height == 0 {
                    visit(first.children[0], second.children[0])?;
                } else if second.height == 0 || (first.height > 0 && cost(&first.bounds) > cost(&second.bounds)) {
                    stack.extend(first.children.map(|child| [child, b]));
                } else {
                    stack.extend(second.children.map(|child| [a, child]));
                }
            }
        }
        Ok(())
    }
}
