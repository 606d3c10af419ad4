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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Random, v};

    #[test]
    fn a_point_is_found_again_and_never_from_beyond_the_reach() {
        let (mut random, mut all) = (Random::new(70), Vec::new());
        let mut points = OutsidePoints::new(&Aabb { min: v(-1, -1, -1), max: v(1, 1, 1) });
        for _ in 0..400 {
            let corners = [(); 3].map(|()| random.in_cube());
            points.add(&corners).unwrap();
            all.extend(corners);
            assert!(points.has_near(&corners, 1e-12));
            let (moved, reach) = (corners.map(|corner| corner + random.in_cube() * 1e-5), random.between(0.0, 1e-5));
            let is_near = moved.iter().any(|corner| all.iter().any(|known| (known - corner).norm() < reach));
            assert!(is_near || !points.has_near(&moved, reach));
        }
    }
}
