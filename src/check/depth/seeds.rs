//! Places on a probe's surface that may have the host's interior beneath them.

use crate::math::{self, Aabb, Triangle, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;

/// A point of a surface and its unit normal, in the host's frame.
#[derive(Clone, Copy)]
pub struct Seed {
    pub point: Vec3,
    pub normal: Vec3,
    width: f64,
}

const WIDEST: usize = 8;

#[derive(Default)]
pub struct Seeds {
    /// The widest pieces that lie in the host or against it, widest first.
    pub widest: Vec<Seed>,
    /// Every triangle beside which the host's surface faces the same way. That is how a duplicate lies, where a part
    /// that merely rests on the host faces the other way.
    pub same_facing: Vec<Seed>,
}

impl Seeds {
    pub fn is_empty(&self) -> bool {
        self.widest.is_empty() && self.same_facing.is_empty()
    }

    /// Offers a piece of `triangle`, by its corners.
    pub fn offer_piece(&mut self, corners: &[Vec3], triangle: &Triangle) -> Result<()> {
        let width = Aabb::of_points(corners).middle_side();
        let place = self.widest.partition_point(|seed| seed.width >= width);
        if let Some(normal) = (place < WIDEST).then(|| math::rough_normal(triangle)).flatten() {
            self.widest.try_push(Seed { point: corners.iter().sum::<Vec3>() / corners.len() as f64, normal, width })?;
            self.widest[place..].rotate_right(1);
            self.widest.truncate(WIDEST);
        }
        Ok(())
    }

    /// Offers a triangle with the host's that are beside it. `sense` is -1 if their windings mean opposite things.
    pub fn offer_same_facing(
        &mut self,
        own: &Triangle,
        mut others: impl Iterator<Item = Triangle>,
        sense: f64,
    ) -> Result<()> {
        let Some(facing) = math::rough_normal(own) else { return Ok(()) };
        let is_same_facing = |[a, b, c]: &Triangle| {
            let area = ((b - a) * math::unit_scale(math::max_abs(&(b - a)))).cross(&(c - a));
            sense * facing.dot(&area) > 0.5 * area.abs().sum()
        };
        let Some(other) = others.find(is_same_facing) else { return Ok(()) };
        let [(own_width, own), (other_width, other)] = [*own, other].map(|t| (Aabb::of_triangle(&t).middle_side(), t));
        let (width, [a, b, c]) = if own_width <= other_width { (own_width, own) } else { (other_width, other) };
        self.same_facing.try_push(Seed { point: (a + b + c) / 3.0, normal: facing, width })
    }
}
