//! The bottom-up builder, PLOC: Meister and Bittner, "Parallel Locally-Ordered Clustering for Bounding Volume Hierarchy
//! Construction" (2018). Each round merges the clusters that are mutual nearest neighbours along the Morton curve.
//!
//! Our departures: it starts from whole nodes, which are the runs of leaves with the least area, and so has a
//! twentieth as many clusters as there are items. A round that would join too few, or leave the tree too deep, pairs
//! all neighbours instead.

use super::MAX_DEPTH;
use super::binary::{BinaryNode, Bounds, BuildItem};
use super::leaf_partition::Runs;
use super::node::WIDTH;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// How many clusters to each side are tried.
const RADIUS: usize = 4;

/// The fewest leaves in a node of the lowest level.
const FEWEST: usize = 5;

/// Builds the binary tree over `leaves`, which are in Morton order.
pub fn build(leaves: &[Bounds], threads: usize) -> Result<Vec<BinaryNode>> {
    let runs = Runs::cheapest(leaves.len(), FEWEST, threads, |at| {
        let leaf = |ahead: usize| &leaves[(at + ahead).min(leaves.len() - 1)];
        let mut around = (1..FEWEST - 1).fold(leaves[at], |all, ahead| all.union(leaf(ahead)));
        std::array::from_fn::<_, { WIDTH - FEWEST + 1 }, _>(|extra| {
            around = around.union(leaf(FEWEST - 1 + extra));
            around.half_area()
        })
    })?;
    let mut tree = memory::with_capacity(2 * runs.count())?;
    for range in (0..runs.count()).map(|run| runs.span(run..run + 1)) {
        tree.push(BinaryNode::terminal(
            leaves[range.clone()].iter().fold(Bounds::EMPTY, |all, leaf| all.union(leaf)),
            range,
        ));
    }
    let mut clusters = memory::collect(tree.iter().enumerate().map(|(at, terminal)| BuildItem::new(terminal.0, at)))?;
    for rounds_left in (0..MAX_DEPTH - 1).rev() {
        let must_halve = clusters.len() as u128 > 1 << rounds_left;
        round(&mut clusters, &mut tree, must_halve)?;
    }
    Ok(tree)
}

/// One round of merging. A cluster's index is that of its root in `tree`.
fn round(clusters: &mut Vec<BuildItem>, tree: &mut Vec<BinaryNode>, must_halve: bool) -> Result<()> {
    let count = clusters.len();
    if count == 1 {
        return Ok(());
    }
    let mut partners = best_neighbours(clusters)?;
    let is_mutual = |partners: &[u32], at: usize| partners[partners[at] as usize] as usize == at;
    if must_halve || (0..count).filter(|&at| is_mutual(&partners, at)).count() <= count / 8 {
        partners.iter_mut().zip(0..).for_each(|(partner, at)| *partner = (at ^ 1).min(count as u32 - 1));
    }
    // Both lists are built without branches, which would be unpredictable.
    let (mut firsts, mut kept) = (memory::filled(count / 2 + 1, 0)?, memory::filled(count + 1, 0)?);
    let (mut first_count, mut kept_count) = (0, 0);
    for at in 0..count {
        let (partner, is_mutual) = (partners[at] as usize, is_mutual(&partners, at));
        (firsts[first_count], kept[kept_count]) = (at as u32, at as u32);
        first_count += usize::from(is_mutual & (partner > at));
        kept_count += usize::from(!is_mutual | (partner >= at));
    }
    for &at in &firsts[..first_count] {
        let [a, b] = [at, partners[at as usize]].map(|at| clusters[at as usize]);
        let bounds = a.0.union(&b.0);
        clusters[at as usize] = BuildItem::new(bounds, tree.len());
        tree.push(BinaryNode::internal(bounds, tree.len(), [a.index() as usize, b.index() as usize]));
    }
    (0..kept_count).for_each(|at| clusters[at] = clusters[kept[at] as usize]);
    clusters.truncate(kept_count);
    Ok(())
}

/// For each of two or more clusters, the index of the neighbour whose union with it has the least area.
fn best_neighbours(clusters: &[BuildItem]) -> Result<Vec<u32>> {
    // A pair's rank is its area, with the lowest bits replaced by the gap, the parity of the pair's first cluster, and
    // whether the other one comes first. So equal boxes pair off.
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
