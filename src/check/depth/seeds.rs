//! Places on an intruder's surface that may have the container's interior beneath them.

use super::DepthSearch;
use crate::math::{self, Aabb, Triangle, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;

/// A point of a surface and its unit normal, in the container's frame.
#[derive(Clone, Copy)]
pub struct Seed {
    pub point: Vec3,
    pub normal: Vec3,
    width: f64,
}

const WIDEST: usize = 8;

#[derive(Default)]
pub struct Seeds {
    /// The widest polygons that lie in the container or against it, widest first.
    pub widest: Vec<Seed>,
    /// Every triangle beside which the container's surface faces the same way. That is how a duplicate lies, where a
    /// part that merely rests on the container faces the other way.
    pub same_facing: Vec<Seed>,
}

impl Seeds {
    pub fn is_empty(&self) -> bool {
        self.widest.is_empty() && self.same_facing.is_empty()
    }

    /// Offers a polygon of `triangle`, by its corners.
    pub fn offer_polygon(&mut self, corners: &[Vec3], triangle: &Triangle) -> Result<()> {
        let width = Aabb::of_points(corners).middle_side();
        let place = self.widest.partition_point(|seed| seed.width >= width);
        if let Some(normal) = (place < WIDEST).then(|| math::rough_normal(triangle)).flatten() {
            self.widest.try_push(Seed { point: corners.iter().sum::<Vec3>() / corners.len() as f64, normal, width })?;
            self.widest[place..].rotate_right(1);
            self.widest.truncate(WIDEST);
        }
        Ok(())
    }

    /// Adds a triangle beside which the container's surface faces the same way.
    pub fn add_same_facing(&mut self, triangle: &Triangle) -> Result<()> {
        let (point, width) = (math::centroid(triangle), Aabb::of_triangle(triangle).middle_side());
        math::rough_normal(triangle).map_or(Ok(()), |normal| self.same_facing.try_push(Seed { point, normal, width }))
    }
}

impl DepthSearch<'_> {
    /// Offers a triangle of the intruder, with the triangles of the container that are beside it.
    pub(super) fn offer_same_facing(
        &self,
        seeds: &mut Seeds,
        index: u32,
        beside: &mut dyn Iterator<Item = u32>,
    ) -> Result<()> {
        let (own, container) = (self.triangle(index), self.container);
        let Some(normal) = math::rough_normal(&own) else { return Ok(()) };
        let outward = normal * (self.intruder.solid.facing(index) * self.to_container.rotation.determinant());
        for other in beside {
            let [a, b, c] = container.topology.triangle(other);
            let area = ((b - a) * math::unit_scale(math::max_abs(&(b - a)))).cross(&(c - a));
            if container.solid.facing(other) * outward.dot(&area) > 0.5 * area.abs().sum() {
                let width = |triangle: &Triangle| Aabb::of_triangle(triangle).middle_side();
                let narrower = if width(&own) <= width(&[a, b, c]) { own } else { [a, b, c] };
                return seeds.same_facing.try_push(Seed {
                    point: math::centroid(&narrower),
                    normal,
                    width: width(&narrower),
                });
            }
        }
        Ok(())
    }
}
