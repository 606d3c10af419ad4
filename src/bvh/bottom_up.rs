//! The bottom-up builder: Meister and Bittner, "Parallel Locally-Ordered Clustering for Bounding Volume Hierarchy
//! Construction" (2018). In each round, clusters that are each other's best neighbour along the curve are joined.
//!
//! Our departures: it starts from whole leaves; the first rounds are run block by block, within the cache; and a round
//! that would join too few, or leave the tree too deep, pairs all neighbours instead.

use super::binary::{Branch, Item};
use super::{MAX_DEPTH, morton};
use crate::error::Result;
use crate::{memory, parallel};

/// How many clusters to each side are tried.
const RADIUS: usize = 4;

/// Items in a block. The tree depends on this, and so not on the threads.
const BLOCK: usize = 8192;
const BLOCK_ROUNDS: usize = 8;

/// `order` is that of [`morton::order`].
pub fn build(items: &[Item], order: &[u32], threads: usize) -> Result<Vec<Branch>> {
    let blocks = parallel::map(threads, memory::collect(order.chunks(BLOCK).enumerate())?, |(number, order)| {
        let mut tree = memory::with_capacity(2 * order.len() / 3 + 2)?;
        morton::add_leaves(items, order, number * BLOCK, &mut tree)?;
        let mut clusters = memory::collect(tree.iter().enumerate().map(|(at, leaf)| Item::of(leaf.0, at)))?;
        (0..BLOCK_ROUNDS).try_for_each(|_| round(&mut clusters, &mut tree, false))?;
        Ok((tree, clusters))
    })?;
    let mut clusters = memory::with_capacity(blocks.iter().map(|block| block.1.len()).sum())?;
    let mut tree = memory::with_capacity(blocks.iter().map(|block| block.0.len() + block.1.len()).sum())?;
    for (branches, roots) in blocks {
        clusters.extend(roots.iter().map(|root| Item::of(root.0, tree.len() + root.index() as usize)));
        tree.extend_from_slice(&branches);
    }
    for rounds_left in (0..MAX_DEPTH - BLOCK_ROUNDS).rev() {
        let must_halve = clusters.len() > 1 << rounds_left;
        round(&mut clusters, &mut tree, must_halve)?;
    }
    Ok(tree)
}

/// A cluster's index is the place of its root in `tree`.
fn round(clusters: &mut Vec<Item>, tree: &mut Vec<Branch>, must_halve: bool) -> Result<()> {
    let count = clusters.len();
    if count == 1 {
        return Ok(());
    }
    let mut partners = best_neighbours(clusters)?;
    let is_mutual = |partners: &[u32], at: usize| partners[partners[at] as usize] as usize == at;
    if must_halve || (0..count).filter(|&at| is_mutual(&partners, at)).count() <= count / 8 {
        partners.iter_mut().zip(0..).for_each(|(partner, at)| *partner = (at ^ 1).min(count as u32 - 1));
    }
    // Two lists made without a branch, since no pattern would predict one.
    let (mut firsts, mut kept) = (memory::filled(count / 2 + 1, 0)?, memory::filled(count + 1, 0)?);
    let (mut first_count, mut kept_count) = (0, 0);
    for at in 0..count {
        let (partner, is_mutual) = (partners[at] as usize, is_mutual(&partners, at));
        (firsts[first_count], kept[kept_count]) = (at as u32, at as u32);
        first_count += usize::from(is_mutual & (partner > at));
        kept_count += usize::from(!is_mutual | (partner >= at));
    }
    tree.try_reserve(first_count)?;
    for &at in &firsts[..first_count] {
        let [a, b] = [at, partners[at as usize]].map(|at| clusters[at as usize]);
        let bounds = a.0.union(&b.0);
        clusters[at as usize] = Item::of(bounds, tree.len());
        tree.push(Branch::fork(bounds, tree.len(), [a.index() as usize, b.index() as usize]));
    }
    (0..kept_count).for_each(|at| clusters[at] = clusters[kept[at] as usize]);
    clusters.truncate(kept_count);
    Ok(())
}

/// For each of two or more clusters, the place of the one that makes the least box with it.
fn best_neighbours(clusters: &[Item]) -> Result<Vec<u32>> {
    // A pair's rank is its area, whose lowest bits give way to the gap, to the parity of the pair's first cluster, and
    // to whether the other one comes first. So equal boxes pair off.
    const TIE_BITS: u32 = RADIUS.ilog2() + 2;
    let mut ranks = memory::filled(clusters.len(), u32::MAX)?;
    for (at, cluster) in clusters.iter().enumerate() {
        let mut best = ranks[at];
        for (gap, (other, rank)) in (0..RADIUS as u32).zip(clusters[at + 1..].iter().zip(&mut ranks[at + 1..])) {
            let area = cluster.0.union(&other.0).half_area().to_bits() >> TIE_BITS << TIE_BITS;
            let own = area | gap << 2 | (at as u32 & 1) << 1;
            (best, *rank) = (best.min(own), (*rank).min(own | 1));
        }
        let gap = (best >> 2) % RADIUS as u32 + 1;
        ranks[at] = if best & 1 == 0 { at as u32 + gap } else { at as u32 - gap };
    }
    Ok(ranks)
}
