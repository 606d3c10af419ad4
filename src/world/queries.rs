//! Queries that change nothing, and so may run from many threads at once. The body is the first shape of each pair.

use super::bodies::{Bodies, fat_bounds};
use super::{BodyId, World};
use crate::broad::{DynamicAabbTree, nearness_rank, widened_limit};
use crate::convex::Convex;
use crate::math::{Aabb, Pose, Vec3};
use crate::mesh::Separation;
use crate::query::signed_distance::{Gauge, SignedDistance};
use crate::query::{self, solids};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel::Batch;
use crate::shape::{PosedShape, Shape};

/// The bodies that a query is about.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// A body must be in one of these groups.
    pub groups: u64,
    /// These bodies are left out.
    pub ignored: &'a [BodyId],
}

/// Some bodies of a world, ready for any number of queries.
pub struct WorldQuery<'a> {
    bodies: &'a Bodies,
    tree: &'a DynamicAabbTree,
    groups: u64,
    /// The slots of the ignored bodies, sorted.
    ignored: Vec<usize>,
}

impl World {
    pub fn view(&self, selection: Selection) -> Result<WorldQuery<'_>> {
        let slot = |(at, &id)| self.bodies.slot(id).about_item("query: ignored", at);
        let mut ignored = memory::try_collect(selection.ignored.iter().enumerate().map(slot))?;
        ignored.sort_unstable();
        Ok(WorldQuery { bodies: &self.bodies, tree: self.tree.get(&self.bodies)?, groups: selection.groups, ignored })
    }
}

impl<'a> WorldQuery<'a> {
    /// [`DynamicAabbTree::in_order`] over the selected bodies.
    #[inline(always)]
    pub(super) fn in_order(
        &self,
        mut bound: f64,
        rank: impl Fn(&Aabb) -> f64,
        mut visit: impl FnMut(BodyId, PosedShape<'a>) -> Result<f64>,
    ) -> Result<()> {
        self.tree.in_order(bound, rank, |slot| {
            let slot = slot as usize;
            let is_in_groups = self.groups == u64::MAX || self.bodies.body_options(slot).groups & self.groups != 0;
            if is_in_groups && self.ignored.binary_search(&slot).is_err() {
                bound = visit(self.bodies.id(slot), self.bodies.posed(slot))?;
            }
            Ok(bound)
        })
    }

    /// Passes `visit` the bodies whose boxes are within `reach` of a fat box, nearest first. It returns the reach from
    /// then on.
    pub fn visit_near(
        &self,
        bounds: &Aabb,
        reach: f64,
        visit: &mut dyn FnMut(BodyId, PosedShape<'a>) -> Result<f64>,
    ) -> Result<()> {
        self.in_order(reach, nearness_rank(bounds), visit)
    }

    pub(super) fn posed(&self, id: BodyId) -> Result<PosedShape<'a>> {
        self.bodies.slot(id).map(|slot| self.bodies.posed(slot))
    }

    /// The batch settings for many rays. A ray on a convex shape may fail, since the shape calls the host or has yet to
    /// build its surface.
    pub fn batch(&self) -> Batch {
        Batch { grain: 256, calls_host: self.bodies.calls_host(), may_fail: self.bodies.has_convex() }
    }

    /// The bodies whose boxes intersect `bounds` and that pass a test, sorted by id.
    pub(super) fn within(&self, bounds: &Aabb, test: impl Fn(PosedShape) -> Result<bool>) -> Result<Vec<BodyId>> {
        let mut found = Vec::new();
        let rank = DynamicAabbTree::rank_by_overlap(bounds);
        self.in_order(0.0, rank, |id, body| if test(body)? { found.try_push(id) } else { Ok(()) }.map(|()| 0.0))?;
        found.sort_unstable();
        Ok(found)
    }

    /// The bodies that intersect a shape, sorted by id.
    pub fn intersecting(&self, shape: PosedShape) -> Result<Vec<BodyId>> {
        self.within(&fat_bounds(shape), |body| query::intersect(body, shape))
    }

    pub fn intersecting_box(&self, bounds: &Aabb) -> Result<Vec<BodyId>> {
        // A hull keeps its corners as they are, where a centre and half extents would round them.
        let shape = Shape::from(Convex::hull(&bounds.corners())?);
        let solid = PosedShape { shape: &shape, pose: &Pose::IDENTITY };
        self.within(bounds, |body| {
            Ok(bounds.holds(&body.shape.loose_bounds(body.pose)) || query::intersect(body, solid)?)
        })
    }

    /// The body that is nearest to a shape, if it is at most `limit` away. Ties go to the lowest id.
    pub fn nearest(&self, shape: PosedShape, limit: f64) -> Result<Option<(BodyId, Separation)>> {
        self.nearest_by(&fat_bounds(shape), limit, |body, limit| query::distance(body, shape, limit))
    }

    /// [`Self::intersecting`], with meshes as solids.
    pub fn overlapping(&self, shape: PosedShape) -> Result<Vec<BodyId>> {
        self.within(&fat_bounds(shape), |body| solids::is_within(body, shape, 0.0, &Context::default()))
    }

    /// [`Self::nearest`], with meshes as solids.
    pub fn nearest_solid(&self, shape: PosedShape, limit: f64) -> Result<Option<(BodyId, Separation)>> {
        self.nearest_by(&fat_bounds(shape), limit, |body, limit| {
            solids::distance(body, shape, limit, &Context::default())
        })
    }

    /// The least signed distance of a point from any body. Ties go to the lowest id.
    pub fn signed_distance(
        &self,
        gauge: &mut Gauge,
        point: &Vec3,
        limit: f64,
    ) -> Result<(Option<BodyId>, SignedDistance)> {
        let mut best = (None, SignedDistance::OUTSIDE);
        self.in_order(limit, nearness_rank(&Aabb::of_point(point)), |id, body| {
            let found = gauge.measure(body, id, point, limit)?;
            if found.distance < f64::INFINITY && (found.distance, Some(id)) < (best.1.distance, best.0) {
                best = (Some(id), found);
            }
            Ok(best.1.distance.clamp(0.0, limit))
        })?;
        Ok(best)
    }

    pub fn nearest_to_point(&self, point: &Vec3, limit: f64) -> Result<Option<(BodyId, Separation)>> {
        self.nearest_by(&Aabb::of_point(point), limit, |body, limit| query::closest_point(body, point, limit))
    }

    fn nearest_by(
        &self,
        bounds: &Aabb,
        limit: f64,
        measure: impl Fn(PosedShape, f64) -> Result<Option<Separation>>,
    ) -> Result<Option<(BodyId, Separation)>> {
        let mut best: Option<(BodyId, Separation)> = None;
        self.in_order(limit, nearness_rank(bounds), |id, body| {
            let so_far = best.map(|(id, found)| (found.distance, id));
            if so_far.is_none_or(|so_far| (0.0, id) < so_far) {
                let size = body.error_scale() + bounds.longest_side();
                let max_distance = widened_limit(so_far.map(|so_far| so_far.0), size, limit);
                let found =
                    measure(body, max_distance)?.filter(|found| so_far.is_none_or(|best| (found.distance, id) < best));
                best = found.map(|found| (id, found)).or(best);
            }
            Ok(best.map_or(limit, |best| best.1.distance))
        })?;
        Ok(best)
    }
}
