//! The top-down builder, binned SAH: Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies" (2007).
//!
//! Our departures: a side costs its area times the leaves that it needs, not its items, which keeps leaves full;
//! a large node bins only a sample; and boxes are found on the way back up, so that splitting just moves items.

use super::binary::{BinaryNode, Bounds, BuildItem};
use super::{LEAF_SIZE, MAX_DEPTH, MAX_ITEMS};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel;
use crate::runtime::simd::*;

const MAX_BINS: usize = 32;
const SAMPLE: usize = 1024;

/// From this depth on, nodes split at the median, which reaches the leaves by `MAX_DEPTH` for any input.
const MAX_SAH_DEPTH: usize = MAX_DEPTH - MAX_ITEMS.ilog2() as usize;

/// Items that will be one subtree.
struct Subrange<'a> {
    items: &'a mut [BuildItem],
    start: usize,
    depth: usize,
}

impl<'a> Subrange<'a> {
    /// Splits the items in two. Not inlined, which keeps the bins out of each frame of the recursion.
    #[inline(never)]
    fn split(self) -> [Self; 2] {
        let Self { items, start, depth } = self;
        let middle = if depth < MAX_SAH_DEPTH { dispatch!(simd => split_by_area(simd, items)) } else { None };
        let middle = middle.unwrap_or_else(|| halve(items));
        let (left, right) = items.split_at_mut(middle);
        [Self { items: left, start, depth: depth + 1 }, Self { items: right, start: start + middle, depth: depth + 1 }]
    }

    fn build(self) -> Result<Vec<BinaryNode>> {
        // Enough for leaves that are three quarters full.
        let mut tree = memory::with_capacity(2 * self.items.len() / 3 + 1)?;
        self.grow(&mut tree).map(|()| tree)
    }

    fn grow(self, tree: &mut Vec<BinaryNode>) -> Result<()> {
        if self.items.len() <= LEAF_SIZE {
            let last = self.items.len() - 1;
            let bounds = (1..LEAF_SIZE).fold(self.items[0].0, |all, i| all.union(&self.items[i.min(last)].0));
            return tree.try_push(BinaryNode::terminal(bounds, self.start..self.start + self.items.len()));
        }
        let [left, right] = self.split();
        left.grow(tree)?;
        let left_end = tree.len();
        right.grow(tree)?;
        let children = [left_end - 1, tree.len() - 1];
        tree.try_push(BinaryNode::internal(tree[children[0]].0.union(&tree[children[1]].0), tree.len(), children))
    }
}

/// Reorders `items` and returns the tree over them, which is the same for any number of threads.
pub fn build(items: &mut [BuildItem], threads: usize) -> Result<Vec<BinaryNode>> {
    let job_size = items.len() / (12 * threads);
    let mut parts = memory::collect([Subrange { items, start: 0, depth: 0 }])?;
    if threads == 1 {
        return parts.remove(0).build();
    }
    let is_large = |part: &Subrange| part.items.len() > job_size.max(LEAF_SIZE);
    while parts.iter().any(is_large) {
        let split = parallel::map(threads.min(parts.len()), parts, |part| {
            Ok(if is_large(&part) { part.split().map(Some) } else { [Some(part), None] })
        })?;
        parts = memory::collect(split.into_iter().flatten().flatten())?;
    }
    joined(parallel::map(threads, parts, |part| Ok((part.depth, part.build()?)))?, threads)
}

/// Joins subtrees that are in order, each with its depth, into one tree. The internal nodes above them come last.
fn joined(mut subtrees: Vec<(usize, Vec<BinaryNode>)>, threads: usize) -> Result<Vec<BinaryNode>> {
    let mut starts = memory::collect([0])?;
    subtrees.iter().try_for_each(|(_, subtree)| starts.try_push(starts[starts.len() - 1] + subtree.len()))?;
    let (first_internal, mut internals) = (starts[subtrees.len()], memory::with_capacity(subtrees.len())?);
    // Two neighbours of equal depth on this stack are siblings.
    let mut waiting: Vec<(usize, usize, Bounds)> = memory::with_capacity(MAX_DEPTH)?;
    for ((depth, subtree), end) in subtrees.iter().zip(&starts[1..]) {
        let (mut depth, mut root, mut bounds) = (*depth, end - 1, subtree[subtree.len() - 1].0);
        while let Some((_, left, beside)) = waiting.pop_if(|left| left.0 == depth) {
            let children = [left, root];
            (depth, root, bounds) = (depth - 1, first_internal + internals.len(), beside.union(&bounds));
            internals.push(BinaryNode::internal(bounds, root, children));
        }
        waiting.push((depth, root, bounds));
    }
    let len = first_internal + internals.len();
    subtrees.try_push((0, internals))?;
    parallel::generate(threads, len, |at| {
        let number = starts.partition_point(|&start| start <= at) - 1;
        subtrees[number].1[at - starts[number]]
    })
}

/// Splits at the median of the widest axis, leaving whole leaves on the left.
#[inline(never)]
fn halve(items: &mut [BuildItem]) -> usize {
    let [min, max] = items.iter().fold(Bounds::EMPTY, |all, item| all.union(&item.0)).corners();
    let axis = (0..3).max_by(|&i, &j| (max[i] - min[i]).total_cmp(&(max[j] - min[j]))).unwrap_or(0);
    let middle = (items.len() / 2).next_multiple_of(LEAF_SIZE);
    items.select_nth_unstable_by(middle, |a, b| a.position_along(axis).total_cmp(&b.position_along(axis)));
    middle
}

/// Partitions at the cheapest plane between bins. `None` when no plane has items on both sides.
#[inline(always)]
fn split_by_area<S: Simd>(simd: S, items: &mut [BuildItem]) -> Option<usize> {
    match items.len() {
        0..=12 => split_with_bins::<S, 4>(simd, items),
        13..=48 => split_with_bins::<S, 8>(simd, items),
        49..=400 => split_with_bins::<S, 16>(simd, items),
        _ => split_with_bins::<S, MAX_BINS>(simd, items),
    }
}

#[inline(always)]
fn split_with_bins<S: Simd, const BINS: usize>(simd: S, items: &mut [BuildItem]) -> Option<usize> {
    let step = if BINS < MAX_BINS { 1 } else { (items.len() / SAMPLE) | 1 };
    let (mut low, mut high) = (items[0].position(simd), items[0].position(simd));
    for item in items.iter().step_by(step) {
        (low, high) = (low.min(item.position(simd)), high.max(item.position(simd)));
    }
    // Just short of `BINS`, so that the highest item falls in the last bin.
    let to_bin = f32x4::splat(simd, BINS as f32 - 0.01) / (high - low).max(1e-30);

    let mut bins = [[Bounds::EMPTY; 3]; BINS];
    let mut counts = [[0i32; 4]; BINS];
    for item in items.iter().step_by(step) {
        let bin: i32x4<S> = ((item.position(simd) - low) * to_bin).to_int();
        for axis in 0..3 {
            let bin = bin[axis] as usize % BINS;
            bins[bin][axis].0 = bins[bin][axis].load(simd).min(item.0.load(simd)).to_array();
            counts[bin][axis] += 1;
        }
    }

    let mut right_costs = [f32x4::splat(simd, 0.0); BINS];
    let mut side = BinAccumulator::new(simd);
    for bin in (1..BINS).rev() {
        right_costs[bin] = side.take(simd, &bins[bin], counts[bin]);
    }
    // An empty side costs NaN, which is never cheaper.
    let (mut costs, mut planes) = (f32x4::splat(simd, f32::INFINITY), f32x4::splat(simd, 0.0));
    let mut side = BinAccumulator::new(simd);
    for bin in 1..BINS {
        let cost = side.take(simd, &bins[bin - 1], counts[bin - 1]) + right_costs[bin];
        let is_cheaper = cost.simd_lt(costs);
        (costs, planes) = (is_cheaper.select(cost, costs), is_cheaper.select(f32x4::splat(simd, bin as f32), planes));
    }
    let axis = usize::from(costs[1] < costs[0]);
    let axis = if costs[2] < costs[axis] { 2 } else { axis };
    if planes[axis] == 0.0 {
        return None;
    }

    let (low, to_bin, plane) = (low[axis], to_bin[axis], planes[axis]);
    let mut middle = 0;
    for i in 0..items.len() {
        let goes_left = (items[i].position_along(axis) - low) * to_bin < plane;
        items.swap(i, middle);
        middle += usize::from(goes_left);
    }
    Some(middle)
}

/// The items on one side of a plane, for each of the three axes.
struct BinAccumulator<S: Simd> {
    bounds: [f32x8<S>; 3],
    counts: i32x4<S>,
}

impl<S: Simd> BinAccumulator<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { bounds: [Bounds::EMPTY.load(simd); 3], counts: i32x4::splat(simd, 0) }
    }

    /// Adds one more bin, and returns the side's cost in a lane for each axis.
    #[inline(always)]
    fn take(&mut self, simd: S, bin: &[Bounds; 3], counts: [i32; 4]) -> f32x4<S> {
        self.bounds = each3!(axis => self.bounds[axis].min(bin[axis].load(simd)));
        self.counts += i32x4::simd_from(simd, counts);
        let [a, b, c] = each3!(axis => {
            let (min, minus_max) = self.bounds[axis].split();
            min + minus_max
        });
        let (ac, bb) = (a.zip_low(c), b.zip_low(b));
        let (x, y, z) = (ac.zip_low(bb), ac.zip_high(bb), a.zip_high(c).zip_low(b.zip_high(b)));
        let leaves: f32x4<S> = ((self.counts + (LEAF_SIZE as i32 - 1)) >> LEAF_SIZE.ilog2()).to_float();
        (x * y + z * (x + y)) * leaves
    }
}
