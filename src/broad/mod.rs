//! The broad phase: which of many boxes intersect. A box is known by its index in a slice, and an empty one intersects
//! nothing.

mod columns;
mod nearness;
mod slabs;
mod sweep_and_prune;
#[cfg(test)]
mod tests;
mod tree;

pub use nearness::{nearness_rank, widened_limit};
pub use slabs::TreeRaySlabs;
pub use sweep_and_prune::SweepAndPrune;
pub use tree::DynamicAabbTree;

use crate::math::Aabb;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory;
use crate::runtime::sort;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The indices of two boxes, with the lower first.
pub type Pair = [u32; 2];

/// The most boxes. Sweep and prune packs two flags with an index, and the tree has two nodes for each box.
pub const MAX_BOXES: usize = 1 << 28;

/// Pairs that a filter rejects take time too, so they are capped at this many times the pair limit.
const REFUSED_FACTOR: usize = 16;

/// One search for pairs. Any number of threads may collect for it.
pub struct PairSearch<'a> {
    boxes: &'a [Aabb],
    accepts: Option<&'a (dyn Fn(Pair) -> bool + Sync)>,
    limit: usize,
    accepted: AtomicUsize,
    refused: AtomicUsize,
}

pub fn check_pair_count(count: usize, limit: usize) -> Result<()> {
    if count > limit {
        fail!(Limit, "world: has more than its limit of {limit} pairs; are many bodies in one place?");
    }
    Ok(())
}

impl<'a> PairSearch<'a> {
    /// A search for the pairs of `boxes` that intersect and that pass `accepts`, if it is given.
    pub fn new(boxes: &'a [Aabb], accepts: Option<&'a (dyn Fn(Pair) -> bool + Sync)>, limit: usize) -> Self {
        Self { boxes, accepts, limit, accepted: AtomicUsize::new(0), refused: AtomicUsize::new(0) }
    }

    /// The pairs, found through `tree`. Two of its boxes must be within `margin` of each other whenever ours intersect.
    pub fn in_tree(&self, tree: &DynamicAabbTree, margin: f64) -> Result<Vec<Pair>> {
        let mut collector = PairCollector::new(self);
        tree.pairs(margin, |a, b| collector.offer(a, b))?;
        sorted([collector.finish()?])
    }

    /// The pairs of [`Self::in_tree`] that have a box in `queried`, which is sorted.
    pub fn around(&self, tree: &DynamicAabbTree, margin: f64, queried: &[u32]) -> Result<Vec<Pair>> {
        let mut collector = PairCollector::new(self);
        for &query in queried {
            tree.overlapping(&self.boxes[query as usize].grown(margin), |other| {
                if other > query || queried.binary_search(&other).is_err() {
                    collector.offer(query, other)
                } else {
                    Ok(())
                }
            })?;
        }
        sorted([collector.finish()?])
    }

    #[inline(always)]
    fn boxes_intersect(&self, [a, b]: [u32; 2]) -> bool {
        self.boxes[a as usize].meets(&self.boxes[b as usize])
    }
}

fn sorted(parts: impl IntoIterator<Item = Vec<Pair>>) -> Result<Vec<Pair>> {
    let mut parts = parts.into_iter();
    let mut pairs = parts.next().unwrap_or_default();
    for part in parts {
        memory::reserve(&mut pairs, part.len())?;
        pairs.extend(part);
    }
    sort::pairs(&mut pairs).map(|()| pairs)
}

/// One thread's part of a search.
struct PairCollector<'a> {
    search: &'a PairSearch<'a>,
    pairs: Vec<Pair>,
    /// How many intersecting pairs were found, accepted or not.
    intersecting: usize,
    /// The accepted and refused counts when they were last added to the search's totals.
    reported: (usize, usize),
}

impl<'a> PairCollector<'a> {
    fn new(search: &'a PairSearch<'a>) -> Self {
        Self { search, pairs: Vec::new(), intersecting: 0, reported: (0, 0) }
    }

    /// Takes two boxes that may intersect.
    #[inline(always)]
    fn offer(&mut self, a: u32, b: u32) -> Result<()> {
        if self.search.boxes_intersect([a, b]) { self.take(&[[a, b]]) } else { Ok(()) }
    }

    /// Takes pairs of intersecting boxes, each in either order.
    #[inline(always)]
    fn take(&mut self, pairs: &[[u32; 2]]) -> Result<()> {
        memory::reserve(&mut self.pairs, pairs.len())?;
        let ordered = pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]);
        match self.search.accepts {
            None => self.pairs.extend(ordered),
            Some(accepts) => self.pairs.extend(ordered.filter(|&pair| accepts(pair))),
        }
        self.intersecting += pairs.len();
        if self.intersecting - self.reported.0 - self.reported.1 >= 1 << 12 { self.report() } else { Ok(()) }
    }

    #[inline(never)]
    fn report(&mut self) -> Result<()> {
        let PairSearch { accepted, refused, limit, .. } = self.search;
        let add = |total: &AtomicUsize, more: usize| total.fetch_add(more, Ordering::Relaxed) + more;
        let counts = (self.pairs.len(), self.intersecting - self.pairs.len());
        let reported = std::mem::replace(&mut self.reported, counts);
        check_pair_count(add(accepted, counts.0 - reported.0), *limit)?;
        let most = limit.saturating_mul(REFUSED_FACTOR);
        if add(refused, counts.1 - reported.1) > most {
            fail!(Limit, "world: has over {most} pairs that its filters leave out; are many bodies in one place?");
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Pair>> {
        self.report().map(|()| self.pairs)
    }
}
