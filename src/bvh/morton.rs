//! Puts items in order along a Morton curve, and cuts that order into leaves.

use super::LEAF_SIZE;
use super::binary::{Bounds, Branch, Item};
use crate::error::Result;
use crate::math::pow2;
use crate::{memory, parallel};

/// For each axis, and for each digit of the sort.
const BITS: u32 = 10;
const CELLS: usize = 1 << BITS;

/// Fewer keys are sorted by comparing them.
const LEAST_FOR_RADIX: usize = 512;

/// Bit `i` of the index, at bit `3 i`.
const SPREAD: [u32; CELLS] = {
    let (mut table, mut cell) = ([0; CELLS], 1);
    while cell < CELLS {
        table[cell] = table[cell / 2] << 3 | cell as u32 & 1;
        cell += 1;
    }
    table
};

/// An item's cell, above its index.
type Key = u64;

/// The indices of the items along the curve. Item `i` has the index `i`.
pub fn order(items: &[Item], threads: usize) -> Result<Vec<u32>> {
    let grid = Grid::around(items.iter());
    let mut keys = parallel::generate(threads, items.len(), |index| grid.key(&items[index]))?;
    sort(&mut keys)?;
    refine(&mut keys, items)?;
    parallel::generate(threads, keys.len(), |at| keys[at] as u32)
}

/// Gives the items of each crowded cell a grid of their own, so that a stray item does not cost the rest their order.
///
/// Each level is a thousand times finer, so there are at most eight before the grid has no size.
fn refine(keys: &mut [Key], items: &[Item]) -> Result<()> {
    for cell in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|cell| cell.len() > 2 * LEAF_SIZE) {
        let grid = Grid::around(cell.iter().map(|&key| &items[key as u32 as usize]));
        if grid.scale > 0.0 {
            cell.iter_mut().for_each(|key| *key = grid.key(&items[*key as u32 as usize]));
            sort(cell)?;
            refine(cell, items)?;
        }
    }
    Ok(())
}

/// Cubic cells around some items' positions.
struct Grid {
    low: [f32; 4],
    /// Zero if the positions are closer together than any box is wide.
    scale: f32,
}

impl Grid {
    fn around<'a>(items: impl Iterator<Item = &'a Item>) -> Self {
        let all = items.fold(Bounds::EMPTY, |all, item| {
            let [x, y, z, w] = std::array::from_fn(|k| item.position_along(k));
            all.union(&Bounds([x, y, z, w, -x, -y, -z, -w]))
        });
        let size = (0..3).map(|k| -all.0[k + 4] - all.0[k]).fold(0.0, f32::max);
        let scale = if size > pow2(-60) as f32 { (CELLS - 1) as f32 / size } else { 0.0 };
        Self { low: std::array::from_fn(|k| all.0[k]), scale }
    }

    #[inline(always)]
    fn key(&self, item: &Item) -> Key {
        // Adding 2^23 leaves the nearest whole number in the lowest bits.
        let cells: [f32; 4] =
            std::array::from_fn(|k| (item.position_along(k) - self.low[k]) * self.scale + pow2(23) as f32);
        let bits = |k: usize| SPREAD[cells[k].to_bits() as usize % CELLS] << k;
        Key::from(bits(0) | bits(1) | bits(2)) << 32 | Key::from(item.index())
    }
}

/// For keys that are in the order of their indices. Not inlined, which keeps the counts out of the recursion.
#[inline(never)]
fn sort(keys: &mut [Key]) -> Result<()> {
    if keys.len() < LEAST_FOR_RADIX {
        keys.sort_unstable();
        return Ok(());
    }
    let digit = |key: Key, pass: usize| (key >> (32 + BITS * pass as u32)) as usize % CELLS;
    let mut starts = [[0u32; CELLS]; 3];
    keys.iter().for_each(|&key| (0..3).for_each(|pass| starts[pass][digit(key, pass)] += 1));
    let mut spare = memory::collect(keys.iter().copied())?;
    let (mut from, mut to) = (&mut spare[..], keys);
    for (pass, starts) in starts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        for &key in from.iter() {
            let start = &mut starts[digit(key, pass)];
            to[*start as usize] = key;
            *start += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}

/// Adds to `tree` the leaves with the least total area that hold three or four neighbours each, which keeps the tree
/// small. `order` is the part of the curve from `start` on.
pub fn add_leaves(items: &[Item], order: &[u32], start: usize, tree: &mut Vec<Branch>) -> Result<()> {
    let boxes = memory::collect(order.iter().map(|&index| items[index as usize].0))?;
    // For the items from each place on: the least area, and the length of the first leaf. Only the last may be short.
    let mut best = memory::filled(boxes.len() + LEAF_SIZE, (0.0, LEAF_SIZE as u32))?;
    let around =
        |at: usize, len: usize| (1..len).fold(boxes[at], |all, i| all.union(&boxes[(at + i).min(boxes.len() - 1)]));
    for at in (0..boxes.len()).rev() {
        let [short, full] = [LEAF_SIZE - 1, LEAF_SIZE].map(|len| around(at, len).half_area() + best[at + len].0);
        best[at] = (if short < full { short } else { full }, LEAF_SIZE as u32 - u32::from(short < full));
    }
    tree.try_reserve(boxes.len().div_ceil(LEAF_SIZE - 1))?;
    let mut at = 0;
    while at < boxes.len() {
        let len = (best[at].1 as usize).min(boxes.len() - at);
        let bounds = around(at, LEAF_SIZE - 1).union(&boxes[at + len - 1]);
        tree.push(Branch::leaf(bounds, start + at, len));
        at += len;
    }
    Ok(())
}
