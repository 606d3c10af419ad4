//! Sweep and prune. The boxes stay sorted along one axis from each search to the next, are binned in that order into a
//! grid of columns, and are compared eight or sixteen at a time with those that follow them in a column.

use super::columns::{Columns, Narrow};
use super::{DynamicAabbTree, Pair, PairCollector, PairSearch, sorted};
use crate::math::Aabb;
use crate::runtime::error::Result;
use crate::runtime::simd::*;
use crate::runtime::stats::{Tally, Work};
use crate::runtime::{memory, parallel, sort};

/// The grain size, in boxes for each thread.
const GRAIN: usize = 8192;

/// The most boxes that are compared with one in a step.
const STEP: usize = 16;

/// Enough padding to leave a whole step once the boxes are cut into groups of four.
const PADDING: usize = STEP + 3;

/// An entry of a column is a box's index, and one of these flags for each axis on which the box starts in an earlier
/// cell. Two boxes may share many columns, but only in one have they no flag in common.
const EARLIER: [u32; 2] = [1 << 30, 1 << 31];
const INDEX: u32 = EARLIER[0] - 1;

/// A grid in which the boxes have more entries than this, on average, was misjudged from the sample.
const MOST_COPIES: usize = 16;

/// The order of the last search, and buffers that are worth keeping.
#[derive(Default)]
pub struct SweepAndPrune {
    axis: usize,
    /// Every index, in the low 32 bits, under a key that sorts by the start of its box. Empty boxes come last.
    order: Vec<u64>,
    spare: Vec<u64>,
    narrow: Vec<Narrow>,
    keys: Vec<u32>,
    entries: Vec<u32>,
}

impl SweepAndPrune {
    /// The search's pairs, sorted.
    pub fn pairs(&mut self, search: &PairSearch) -> Result<Vec<Pair>> {
        let boxes = search.boxes;
        let Some(columns) = Columns::plan(boxes, self.axis) else { return Ok(Vec::new()) };
        self.axis = columns.axis;
        memory::resize(&mut self.narrow, boxes.len(), Narrow::default())?;
        memory::resize(&mut self.keys, boxes.len(), 0)?;
        let mut present = 0;
        dispatch!(simd => for ((bounds, narrow), key) in boxes.iter().zip(&mut self.narrow).zip(&mut self.keys) {
            *narrow = columns.narrow(simd, bounds);
            let bits = narrow[0][columns.axis % 4].to_bits();
            *key = if bounds.is_empty() { u32::MAX } else { bits ^ ((bits as i32 >> 31) as u32 | 1 << 31) };
            present += usize::from(*key != u32::MAX);
        });
        self.sort()?;
        let starts = self.bin_into_columns(present, &columns)?;

        let threads = parallel::threads_for(present, GRAIN);
        let (count, jobs) = (starts.len() - 1, if threads == 1 { 1 } else { 4 * threads });
        let parts = parallel::map(threads.min(count), memory::collect(0..jobs)?, |job| {
            let (mut collector, mut column) = (PairCollector::new(search), Column::default());
            for ends in starts[job * count / jobs..=(job + 1) * count / jobs].windows(2) {
                column.search(&self.entries[ends[0]..ends[1]], &self.narrow, self.axis, &mut collector)?;
            }
            collector.finish()
        })?;
        sorted(parts)
    }

    /// Brings the order up to date with the keys.
    fn sort(&mut self) -> Result<()> {
        let count = self.narrow.len();
        if self.order.len() > count {
            self.order.clear();
        }
        let missing = count - self.order.len();
        memory::reserve(&mut self.order, missing)?;
        self.order.extend(self.order.len() as u64..count as u64);
        for entry in &mut self.order {
            *entry = u64::from(self.keys[*entry as u32 as usize]) << 32 | u64::from(*entry as u32);
        }
        if sort::if_nearly_sorted(&mut self.order) {
            return Ok(());
        }
        sort::radix(&mut self.order, &mut self.spare, 32, |entry| entry >> 32)
    }

    /// Enters the first `count` boxes of the order in their columns, and returns the columns' boundaries in `entries`.
    fn bin_into_columns(&mut self, count: usize, grid: &Columns) -> Result<Vec<usize>> {
        let cells = grid.cells;
        let order = self.order[..count].iter().map(|&entry| entry as u32);
        if cells != [1, 1] {
            let mut by_index = memory::filled(self.narrow.len(), [[0; 2]; 2])?;
            dispatch!(simd => for (span, narrow) in by_index.iter_mut().zip(&self.narrow) {
                *span = grid.span(simd, narrow);
            });
            // A separate pass, so that the cache misses overlap.
            let mut spans = memory::with_capacity(count)?;
            spans.extend(order.clone().map(|index| by_index[index as usize]));
            let mut starts = column_starts(&spans, cells)?;
            let total = starts[starts.len() - 1];
            if total <= MOST_COPIES * count {
                memory::resize(&mut self.entries, total, 0)?;
                let mut enter = |row: u8, column: u8, entry: u32| {
                    let next = &mut starts[1 + usize::from(row) * cells[1] + usize::from(column)];
                    self.entries[*next] = entry;
                    *next += 1;
                };
                for (index, [rows, columns]) in order.zip(spans) {
                    enter(rows[0], columns[0], index);
                    if (rows[0] != rows[1]) | (columns[0] != columns[1]) {
                        (columns[0] + 1..columns[1] + 1).for_each(|column| enter(rows[0], column, index | EARLIER[1]));
                        for row in rows[0] + 1..rows[1] + 1 {
                            enter(row, columns[0], index | EARLIER[0]);
                            (columns[0] + 1..columns[1] + 1).for_each(|column| enter(row, column, index | !INDEX));
                        }
                    }
                }
                starts.pop();
                return Ok(starts);
            }
        }
        self.entries.clear();
        memory::reserve(&mut self.entries, count)?;
        self.entries.extend(order);
        memory::collect([0, count])
    }
}

/// Zero, then where each column starts, then where the last ends.
fn column_starts(spans: &[[[u8; 2]; 2]], [rows, columns]: [usize; 2]) -> Result<Vec<usize>> {
    // A summed-area table: each span marks its four corners, and running sums on both axes count the spans over a cell.
    let mut marks = memory::filled((rows + 1) * (columns + 1), 0isize)?;
    for span in spans {
        let [[top, bottom], [left, right]] = span.map(|[first, last]| [usize::from(first), usize::from(last) + 1]);
        for (row, column, mark) in [(top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)] {
            marks[row * (columns + 1) + column] += mark;
        }
    }
    let mut starts = memory::with_capacity(rows * columns + 2)?;
    starts.extend([0, 0]);
    for row in 0..rows {
        let mut count = 0;
        for at in (0..columns).map(|column| row * (columns + 1) + column) {
            count += marks[at];
            marks[at + columns + 1] += marks[at];
            starts.push(starts[starts.len() - 1] + count as usize);
        }
    }
    Ok(starts)
}

/// The boxes of a step, from `first` on, that intersect the box `own`.
#[derive(Clone, Copy, Default)]
struct Hits {
    own: u32,
    first: u32,
    mask: u32,
}

/// The number of steps whose hits are buffered before any is examined, which avoids an unpredictable branch.
const BATCH: usize = 256;

/// One column's boxes, side by side for SIMD.
#[derive(Default)]
struct Column {
    boxes: Vec<Narrow>,
    /// The three low coordinates, starting with the sweep axis, then the three high ones. Each ends in `STEP` NaNs,
    /// which intersect nothing.
    sides: [Vec<f32>; 6],
}

impl Column {
    fn search(&mut self, entries: &[u32], narrow: &[Narrow], axis: usize, collector: &mut PairCollector) -> Result<()> {
        // A separate pass, so that the cache misses overlap.
        self.boxes.clear();
        memory::reserve(&mut self.boxes, entries.len() + PADDING)?;
        self.boxes.extend(entries.iter().map(|entry| narrow[(entry & INDEX) as usize]));
        self.boxes.extend([[[f32::NAN; 4]; 2]; PADDING]);
        let groups = self.boxes.as_chunks::<4>().0;
        for (corner, sides) in self.sides.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            sides.iter_mut().try_for_each(|side| memory::resize(side, 4 * groups.len(), 0.0))?;
            let [x, y, z] = sides.each_mut().map(|side| side.as_chunks_mut::<4>().0);
            for (((group, x), y), z) in groups.iter().zip(x).zip(y).zip(z) {
                let [a, b, c, d] = [0, 1, 2, 3].map(|i| f32x4::simd_from(baseline(), group[i][corner]));
                let (ac, bd) = (a.zip_low(c), b.zip_low(d));
                [*x, *y, *z] = [ac.zip_low(bd), ac.zip_high(bd), a.zip_high(c).zip_low(b.zip_high(d))].map(Into::into);
            }
            sides.rotate_left(axis);
        }
        // Where few boxes overlap the sixth after them, half a step is nearly always enough.
        let stride = entries.len() / 16 + 1;
        let reaching = (0..entries.len()).step_by(stride).filter(|&at| self.sides[0][at + 6] <= self.sides[3][at]);
        let done = match reaching.count() {
            ..=1 => dispatch!(simd => self.sweep::<_, 1>(simd, entries, collector)),
            _ => dispatch!(simd => self.sweep::<_, 2>(simd, entries, collector)),
        }?;
        search_clump_with_tree(&entries[done..], collector)
    }

    /// Offers the pairs of each box with those after it, for as long as that takes few steps for each box or pair.
    /// Returns how many boxes are done.
    #[inline(always)]
    fn sweep<S: Simd, const HALVES: usize>(
        &self,
        simd: S,
        entries: &[u32],
        collector: &mut PairCollector,
    ) -> Result<usize> {
        let sides = self.sides.each_ref().map(|side| &side[..entries.len() + STEP]);
        let (mut batch, mut noted) = ([Hits::default(); BATCH], 0);
        let (mut work, found_before, mut tests) = (0, collector.intersecting, Tally::new(Work::BoxTests));
        for own in 0..entries.len() {
            let (low, high) = (each3!(k => sides[k][own]), each3!(k => sides[k + 3][own]));
            let mut first = own + 1;
            loop {
                let mut mask = 0;
                for half in (0..8 * HALVES).step_by(8) {
                    let load = |side: usize| &sides[side][first + half..][..8];
                    let starts = each3!(k => f32x8::from_slice(simd, load(k)).simd_le(high[k]));
                    let second_ends = f32x8::from_slice(simd, load(4)).simd_ge(low[1]);
                    let third_ends = f32x8::from_slice(simd, load(5)).simd_ge(low[2]);
                    mask |= (starts[0] & starts[1] & starts[2] & second_ends & third_ends).to_bitmask() << half;
                }
                batch[noted % BATCH] = Hits { own: own as u32, first: first as u32, mask: mask as u32 };
                noted += usize::from(mask != 0);
                if noted == BATCH {
                    work += offer_hits(&self.boxes, &mut batch, entries, collector)?;
                    noted = 0;
                }
                (first, work) = (first + 8 * HALVES, work + 1);
                tests.add_lanes((1 << (8 * HALVES)) - 1);
                if sides[0][first - 1] <= high[0] {
                    continue;
                }
                break;
            }
            // Beyond this a tree is quicker.
            if work > 32 * (entries.len() + collector.intersecting - found_before) + STEP * BATCH {
                return offer_hits(&self.boxes, &mut batch[..noted], entries, collector).map(|_| own + 1);
            }
        }
        offer_hits(&self.boxes, &mut batch[..noted], entries, collector).map(|_| entries.len())
    }
}

fn belongs_here(a: u32, b: u32) -> bool {
    a & b & !INDEX == 0
}

/// Passes the hits of a batch to `collector`, and returns how many there were. Each round takes one hit from every step
/// that has any left.
#[inline(never)]
fn offer_hits(
    boxes: &[Narrow],
    mut batch: &mut [Hits],
    entries: &[u32],
    collector: &mut PairCollector,
) -> Result<usize> {
    let (mut pairs, mut count) = ([[0; 2]; BATCH], 0);
    while !batch.is_empty() {
        let (mut left, mut found) = (0, 0);
        for at in 0..batch.len() {
            let Hits { own, first, mask } = batch[at];
            let other = first + mask.trailing_zeros();
            pairs[found % BATCH] = [own, other];
            found += usize::from(belongs_here(entries[own as usize], entries[other as usize]));
            batch[left] = Hits { own, first, mask: mask & (mask - 1) };
            left += usize::from(batch[left].mask != 0);
        }
        let mut intersecting = 0;
        for at in 0..found {
            let [a, b] = pairs[at].map(|at| at as usize);
            let corner = |at: usize, side: usize| f32x4::simd_from(baseline(), boxes[at][side]);
            let is_certain = (corner(a, 0).simd_lt(corner(b, 1)) & corner(b, 0).simd_lt(corner(a, 1))).all_true();
            let indices = [entries[a] & INDEX, entries[b] & INDEX];
            pairs[intersecting % BATCH] = indices;
            intersecting += usize::from(is_certain || collector.search.boxes_intersect(indices));
        }
        collector.take(&pairs[..intersecting])?;
        count += batch.len();
        batch = &mut batch[..left];
    }
    Ok(count)
}

/// The fallback for boxes that clump on the sweep axis, or that single precision cannot tell apart.
fn search_clump_with_tree(entries: &[u32], collector: &mut PairCollector) -> Result<()> {
    let boxes = collector.search.boxes;
    let tree = DynamicAabbTree::build(entries.len(), |at| -> Aabb { boxes[(entries[at] & INDEX) as usize] })?;
    tree.pairs(0.0, |a, b| {
        let (a, b) = (entries[a as usize], entries[b as usize]);
        if belongs_here(a, b) { collector.offer(a & INDEX, b & INDEX) } else { Ok(()) }
    })
}
