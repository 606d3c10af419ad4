//! Sorts items along a Morton curve, and partitions that order into leaves.

use super::LEAF_SIZE;
use super::leaf_partition::Runs;
use crate::math::order::{MORTON_BITS, morton};
use crate::math::{Aabb, Vec3, pow2};
use crate::runtime::error::Result;
use crate::runtime::{parallel, sort};

const CELLS: usize = 1 << MORTON_BITS;

/// Low 32 bits: the item's index. High 32 bits: its Morton cell while sorting, and afterwards an `f32`, the area of the
/// smallest cell of any size that contains both it and the previous item.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MortonEntry(u64);

impl MortonEntry {
    #[inline(always)]
    fn new(key: u32, index: u32) -> Self {
        Self(u64::from(key) << 32 | u64::from(index))
    }

    #[inline(always)]
    fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 as u32
    }
}

pub struct MortonOrder {
    pub entries: Vec<MortonEntry>,
}

impl MortonOrder {
    /// Sorts `count` items, which lie within `all`, by their centres. `unit` scales `all` to a size of about 1.
    pub fn new(
        count: usize,
        all: &Aabb,
        unit: f64,
        threads: usize,
        bounds: &(impl Fn(usize) -> Aabb + Sync),
    ) -> Result<Self> {
        let grid = Grid::over(all, unit);
        let entry = |index: usize| MortonEntry::new(grid.cell(&(*bounds)(index).centre()), index as u32);
        let mut entries = parallel::generate(threads, count, entry)?;
        arrange(&mut entries, &grid, &|index| bounds(index).centre())?;
        Ok(Self { entries })
    }

    /// Partitions the order into runs of three or four items, which keeps the tree small, with the least total cell
    /// area.
    pub fn leaves(&self, threads: usize) -> Result<Runs> {
        Runs::cheapest(self.entries.len(), LEAF_SIZE - 1, threads, |at| {
            let step = |ahead: usize| self.entries.get(at + ahead).map_or(0, |entry| entry.key());
            let short = step(1).max(step(2));
            [short, short.max(step(3))].map(f32::from_bits)
        })
    }
}

/// Sorts entries by their cells in `grid`, then replaces each cell with its area.
///
/// A crowded cell gets a grid of its own, so that an outlier does not cost the rest their order. Each grid is a
/// thousand times finer than the last, so the recursion is at most six deep.
fn arrange(entries: &mut [MortonEntry], grid: &Grid, centre: &impl Fn(usize) -> Vec3) -> Result<()> {
    const CLUSTER_SIZE: usize = 2 * LEAF_SIZE;
    sort::radix(entries, &mut Vec::new(), 3 * MORTON_BITS, |entry| entry.key().into())?;
    let (mut at, mut previous) = (0, entries[0].key());
    while at < entries.len() {
        let (cell, mut len) = (entries[at].key(), 1);
        if entries.get(at + CLUSTER_SIZE).is_some_and(|entry| entry.key() == cell) && !grid.is_finest {
            len = entries[at..].iter().take_while(|entry| entry.key() == cell).count();
            let (cluster, centre_of) =
                (&mut entries[at..at + len], |entry: &MortonEntry| centre(entry.index() as usize));
            let all = cluster.iter().fold(Aabb::EMPTY, |all, entry| all.union(&Aabb::of_point(&centre_of(entry))));
            let finer = Grid::over(&all, grid.unit);
            cluster
                .iter_mut()
                .for_each(|entry| *entry = MortonEntry::new(finer.cell(&centre_of(entry)), entry.index()));
            arrange(cluster, &finer, centre)?;
        }
        entries[at] = MortonEntry::new(grid.area_bits(cell ^ previous), entries[at].index());
        (at, previous) = (at + len, cell);
    }
    Ok(())
}

/// A grid of cubic cells.
struct Grid {
    low: Vec3,
    cells_per_length: f64,
    unit: f64,
    cell_area: f32,
    is_finest: bool,
}

impl Grid {
    fn over(all: &Aabb, unit: f64) -> Self {
        const FINEST: f64 = pow2(-50);
        let size = ((all.max - all.min).max() * unit).max(FINEST);
        let side = size / (CELLS - 1) as f64;
        Self {
            low: all.min,
            cells_per_length: unit / side,
            unit,
            cell_area: (side * side) as f32,
            is_finest: size == FINEST,
        }
    }

    #[inline(always)]
    fn cell(&self, point: &Vec3) -> u32 {
        // Adding 2^52 leaves the nearest whole number in the lowest bits.
        let along = |k: usize| ((point[k] - self.low[k]) * self.cells_per_length + pow2(52)).to_bits() as usize;
        morton([along(0), along(1), along(2)])
    }

    /// The bits of the approximate area of the smallest cell that contains two cells whose codes differ by
    /// `difference`. Three more bits make four times the area.
    #[inline(always)]
    fn area_bits(&self, difference: u32) -> u32 {
        self.cell_area.to_bits() + (2 * difference + 1).ilog2() * ((2 << 23) / 3)
    }
}
