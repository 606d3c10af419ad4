//! The broad phase: which of many boxes meet. A box is known by its place in a slice, and an empty one meets nothing.

mod columns;
mod sweep_and_prune;
#[cfg(test)]
mod tests;
mod tree;

pub use sweep_and_prune::SweepAndPrune;
pub use tree::DynamicAabbTree;

use crate::math::Aabb;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory;
use crate::runtime::sort;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The places of two boxes, with the lower first.
pub type Pair = [u32; 2];

/// The sweep keeps two flags beside a place, and the tree has two nodes for each.
pub const MAX_BOXES: usize = 1 << 28;

/// Pairs that a filter turns down take time too, so there may be only this many times the limit of them.
const REFUSED_FACTOR: usize = 16;

/// One search for pairs. Any number of threads may gather for it.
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
    /// For the pairs of `boxes` that meet and that `accepts`, if given, lets pass.
    pub fn new(boxes: &'a [Aabb], accepts: Option<&'a (dyn Fn(Pair) -> bool + Sync)>, limit: usize) -> Self {
        Self { boxes, accepts, limit, accepted: AtomicUsize::new(0), refused: AtomicUsize::new(0) }
    }

    /// The pairs in `tree`, whose boxes hold ours once `reach` is added between them.
    pub fn in_tree(&self, tree: &DynamicAabbTree, reach: f64) -> Result<Vec<Pair>> {
        let mut gather = Gather::new(self);
        tree.pairs(reach, |a, b| gather.offer(a, b))?;
        sorted([gather.finish()?])
    }

    /// Those of them that have a box in `queried`, which are in order.
    pub fn around(&self, tree: &DynamicAabbTree, reach: f64, queried: &[u32]) -> Result<Vec<Pair>> {
        let mut gather = Gather::new(self);
        for &query in queried {
            tree.meeting(&self.boxes[query as usize].grown(reach), |other| {
                if other > query || queried.binary_search(&other).is_err() {
                    gather.offer(query, other)
                } else {
                    Ok(())
                }
            })?;
        }
        sorted([gather.finish()?])
    }

    #[inline(always)]
    fn meet(&self, [a, b]: [u32; 2]) -> bool {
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
struct Gather<'a> {
    search: &'a PairSearch<'a>,
    pairs: Vec<Pair>,
    /// How many pairs of boxes met, accepted or not.
    met: usize,
    /// The two counts when the search was last told of them.
    told: (usize, usize),
}

impl<'a> Gather<'a> {
    fn new(search: &'a PairSearch<'a>) -> Self {
        Self { search, pairs: Vec::new(), met: 0, told: (0, 0) }
    }

    /// Takes two boxes that may meet.
    #[inline(always)]
    fn offer(&mut self, a: u32, b: u32) -> Result<()> {
        if self.search.meet([a, b]) { self.take(&[[a, b]]) } else { Ok(()) }
    }

    /// Takes pairs of boxes that meet, each in either order.
    #[inline(always)]
    fn take(&mut self, pairs: &[[u32; 2]]) -> Result<()> {
        memory::reserve(&mut self.pairs, pairs.len())?;
        let ordered = pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]);
        match self.search.accepts {
            None => self.pairs.extend(ordered),
            Some(accepts) => self.pairs.extend(ordered.filter(|&pair| accepts(pair))),
        }
        self.met += pairs.len();
        if self.met - self.told.0 - self.told.1 >= 1 << 12 { self.tell() } else { Ok(()) }
    }

    #[inline(never)]
    fn tell(&mut self) -> Result<()> {
        let PairSearch { accepted, refused, limit, .. } = self.search;
        let add = |total: &AtomicUsize, more: usize| total.fetch_add(more, Ordering::Relaxed) + more;
        let counts = (self.pairs.len(), self.met - self.pairs.len());
        let told = std::mem::replace(&mut self.told, counts);
        check_pair_count(add(accepted, counts.0 - told.0), *limit)?;
        let most = limit.saturating_mul(REFUSED_FACTOR);
        if add(refused, counts.1 - told.1) > most {
            fail!(Limit, "world: has over {most} pairs that its filters leave out; are many bodies in one place?");
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Pair>> {
        self.tell().map(|()| self.pairs)
    }
}
