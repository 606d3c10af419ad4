//! Points that are known to be outside a solid. A patch that is clear of its faces and reaches one of them is outside
//! too, which spares a search for most neighbours of a patch.

use crate::math::{Aabb, Triangle, Vec3, norm, pow2};
use crate::runtime::error::Result;
use crate::runtime::memory;
use rustc_hash::FxHashMap;

/// All are forgotten when there are more.
const KEPT_POINTS: usize = 1 << 14;

pub struct OutsidePoints {
    /// The last one in each cell of a fine grid.
    by_cell: FxHashMap<(i32, i32, i32), Vec3>,
    origin: Vec3,
    scale: f64,
}

impl OutsidePoints {
    /// `bounds` are the solid's.
    pub fn new(bounds: &Aabb) -> Self {
        Self { by_cell: FxHashMap::default(), origin: bounds.min, scale: pow2(16) * bounds.unit_scale() }
    }

    /// The offset keeps round numbers from the borders of cells.
    fn cell(&self, point: &Vec3) -> (i32, i32, i32) {
        let cell = ((point - self.origin) * self.scale).map(|x| (x + 0.6353) as i32);
        (cell.x, cell.y, cell.z)
    }

    pub fn add(&mut self, corners: &Triangle) -> Result<()> {
        if self.by_cell.len() > KEPT_POINTS {
            self.by_cell.clear();
        }
        memory::reserve(&mut self.by_cell, corners.len())?;
        corners.iter().for_each(|corner| _ = self.by_cell.insert(self.cell(corner), *corner));
        Ok(())
    }

    /// True only if one is within `reach` of a corner.
    pub fn has_near(&self, corners: &Triangle, reach: f64) -> bool {
        let is_near =
            |corner: &Vec3| self.by_cell.get(&self.cell(corner)).is_some_and(|known| norm(&(known - corner)) < reach);
        corners.iter().any(is_near)
    }
}
