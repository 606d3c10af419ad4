//! Puts items in order along a Morton curve, and cuts that order into leaves.

use super::LEAF_SIZE;
use super::leaf_partition::Runs;
use crate::math::order::{MORTON_BITS, morton};
use crate::math::{Aabb, Vec3, pow2};
use crate::runtime::error::Result;
use crate::runtime::{parallel, sort};

const CELLS: usize = 1 << MORTON_BITS;

/// An item's index, below a mark. That is its cell until it has its place, and then the bits of a float: the area of
/// the least cell of any size that holds both it and the item before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MortonEntry(u64);

impl MortonEntry {
    #[inline(always)]
    fn new(mark: u32, index: u32) -> Self {
        Self(u64::from(mark) << 32 | u64::from(index))
    }

    #[inline(always)]
    fn mark(self) -> u32 {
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
    /// Through the centres of `count` items, which lie within `all`. `unit` brings that to a size of about 1.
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

    /// Runs of three or four items, which keeps the tree small, in the least cells.
    pub fn leaves(&self, threads: usize) -> Result<Runs> {
        Runs::cheapest(self.entries.len(), LEAF_SIZE - 1, threads, |at| {
            let step = |ahead: usize| self.entries.get(at + ahead).map_or(0, |entry| entry.mark());
            let short = step(1).max(step(2));
            [short, short.max(step(3))].map(f32::from_bits)
        })
    }
}

/// Sorts stops by their cells in `grid`, and marks them with their areas.
///
/// A crowded cell gets a grid of its own, so that a stray item does not cost the rest their order. Each is a thousand
/// times finer, so there are at most six levels.
fn arrange(entries: &mut [MortonEntry], grid: &Grid, centre: &impl Fn(usize) -> Vec3) -> Result<()> {
    const CROWD: usize = 2 * LEAF_SIZE;
    sort::radix(entries, &mut Vec::new(), 3 * MORTON_BITS, |entry| entry.mark().into())?;
    let (mut at, mut previous) = (0, entries[0].mark());
    while at < entries.len() {
        let (cell, mut len) = (entries[at].mark(), 1);
        if entries.get(at + CROWD).is_some_and(|entry| entry.mark() == cell) && !grid.is_finest {
            len = entries[at..].iter().take_while(|entry| entry.mark() == cell).count();
            let (crowd, centre_of) = (&mut entries[at..at + len], |entry: &MortonEntry| centre(entry.index() as usize));
            let all = crowd.iter().fold(Aabb::EMPTY, |all, entry| all.union(&Aabb::of_point(&centre_of(entry))));
            let finer = Grid::over(&all, grid.unit);
            crowd.iter_mut().for_each(|entry| *entry = MortonEntry::new(finer.cell(&centre_of(entry)), entry.index()));
            arrange(crowd, &finer, centre)?;
        }
        entries[at] = MortonEntry::new(grid.area_bits(cell ^ previous), entries[at].index());
        (at, previous) = (at + len, cell);
    }
    Ok(())
}

/// Cubic cells.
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

    /// Roughly, for two cells that differ in these bits. Three more bits make four times the area.
    #[inline(always)]
    fn area_bits(&self, difference: u32) -> u32 {
        self.cell_area.to_bits() + (2 * difference + 1).ilog2() * ((2 << 23) / 3)
    }
}
