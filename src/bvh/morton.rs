//! Puts items in order along a Morton curve, and cuts that order into leaves.

use super::LEAF_SIZE;
use super::runs::Runs;
use crate::error::Result;
use crate::math::order::{MORTON_BITS, morton};
use crate::math::{Aabb, Vec3, pow2};
use crate::{parallel, sort};

const CELLS: usize = 1 << MORTON_BITS;

/// An item's index, below a mark. That is its cell until it has its place, and then the bits of a float: the area of
/// the least cell of any size that holds both it and the item before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop(u64);

impl Stop {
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

pub struct Curve {
    pub stops: Vec<Stop>,
}

impl Curve {
    /// Through the centres of `count` items, which lie within `all`. `unit` brings that to a size of about 1.
    pub fn new(
        count: usize,
        all: &Aabb,
        unit: f64,
        threads: usize,
        bounds: &(impl Fn(usize) -> Aabb + Sync),
    ) -> Result<Self> {
        let grid = Grid::over(all, unit);
        let stop = |index: usize| Stop::new(grid.cell(&(*bounds)(index).centre()), index as u32);
        let mut stops = parallel::generate(threads, count, stop)?;
        arrange(&mut stops, &grid, &|index| bounds(index).centre())?;
        Ok(Self { stops })
    }

    /// Runs of three or four items, which keeps the tree small, in the least cells.
    pub fn leaves(&self, threads: usize) -> Result<Runs> {
        Runs::cheapest(self.stops.len(), LEAF_SIZE - 1, threads, |at| {
            let step = |ahead: usize| self.stops.get(at + ahead).map_or(0, |stop| stop.mark());
            let short = step(1).max(step(2));
            [short, short.max(step(3))].map(f32::from_bits)
        })
    }
}

/// Sorts stops by their cells in `grid`, and marks them with their areas.
///
/// A crowded cell gets a grid of its own, so that a stray item does not cost the rest their order. Each is a thousand
/// times finer, so there are at most six levels.
fn arrange(stops: &mut [Stop], grid: &Grid, centre: &impl Fn(usize) -> Vec3) -> Result<()> {
    const CROWD: usize = 2 * LEAF_SIZE;
    sort::radix(stops, &mut Vec::new(), 3 * MORTON_BITS, |stop| stop.mark().into())?;
    let (mut at, mut previous) = (0, stops[0].mark());
    while at < stops.len() {
        let (cell, mut len) = (stops[at].mark(), 1);
        if stops.get(at + CROWD).is_some_and(|stop| stop.mark() == cell) && !grid.is_finest {
            len = stops[at..].iter().take_while(|stop| stop.mark() == cell).count();
            let (crowd, centre_of) = (&mut stops[at..at + len], |stop: &Stop| centre(stop.index() as usize));
            let all = crowd.iter().fold(Aabb::EMPTY, |all, stop| all.union(&Aabb::of_point(&centre_of(stop))));
            let finer = Grid::over(&all, grid.unit);
            crowd.iter_mut().for_each(|stop| *stop = Stop::new(finer.cell(&centre_of(stop)), stop.index()));
            arrange(crowd, &finer, centre)?;
        }
        stops[at] = Stop::new(grid.area_bits(cell ^ previous), stops[at].index());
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
