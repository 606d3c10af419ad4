//! Ray casts against a posed mesh.

use super::Mesh;
use super::leaf::Leaf;
use crate::bvh::ray::{Placement, RayBatchVisitor};
use crate::bvh::{Bvh, LEAF_SIZE};
use crate::exact::is_degenerate;
use crate::math::{Pose, Ray, Triangle, outward, wide};
use crate::primitive::ray_triangle::ClosestHitCollector;
use crate::primitive::{SurfaceHit, TriangleHit, ray_touch};
use crate::runtime::simd::*;
use crate::runtime::stats::{Tally, Work};
use std::mem::MaybeUninit;

impl Mesh {
    /// The nearest hit with `0 < t <= t_max`. Under a mirror the normal is flipped, so that outward stays outward.
    ///
    /// It goes to `answer` inside the kernel, which saves a copy. Each use compiles the search again.
    #[inline(always)]
    pub fn raycast<R>(
        &self,
        pose: Option<&Pose>,
        ray: &Ray,
        t_max: f64,
        answer: impl FnOnce(Option<TriangleHit>) -> R,
    ) -> R {
        dispatch!(simd => {
            let mut nearest = ClosestHitCollector::new(ray, t_max);
            MeshRaycaster::new(self, pose).search(simd, &mut nearest, 0, &mut |_, _| {});
            answer(outcome(&nearest, pose))
        })
    }
}

/// A posed mesh, ready for any number of rays.
pub struct MeshRaycaster<'a> {
    tree: Option<(&'a Bvh<Leaf>, Placement)>,
    /// The pose, or `None` for the identity.
    pose: Option<&'a Pose>,
}

impl<'a> MeshRaycaster<'a> {
    #[inline(always)]
    pub fn new(mesh: &'a Mesh, pose: Option<&'a Pose>) -> Self {
        Self { tree: mesh.tree.as_ref().map(|tree| (tree, Placement::new(tree, pose))), pose }
    }

    /// [`Mesh::raycast`], skipping the hits at or before a positive `t_min`.
    pub fn cast_after(&self, ray: &Ray, t_min: f64, t_max: f64) -> Option<TriangleHit> {
        let mut nearest = ClosestHitCollector::new(ray, t_max).after(t_min);
        self.offer(&mut nearest, 0);
        outcome(&nearest, self.pose)
    }

    /// [`Self::cast_after`] for many rays, whose numbers and hits go to `answer` in any order.
    pub fn cast_each(
        &self,
        rays: &[Ray],
        [t_min, t_max]: [f64; 2],
        mut answer: impl FnMut(usize, Option<TriangleHit>),
    ) {
        let Some((tree, placement)) = &self.tree else { return (0..rays.len()).for_each(|ray| answer(ray, None)) };
        let mut batch =
            RayBatch { rays, t_min, t_max, pose: self.pose, tests: Tally::new(Work::TriangleTests), answer };
        dispatch!(simd => tree.cast_each(simd, placement, rays, t_max, &mut batch));
    }

    /// [`Mesh::raycast`] for the surface of a convex polytope, where a ray that starts on it or runs along it hits too.
    pub fn cast_on_polytope(&self, ray: &Ray, t_max: f64, is_flat: bool) -> Option<SurfaceHit> {
        let mut first: Option<(SurfaceHit, bool)> = None;
        let mut grazes = |triangle: &Triangle, _| {
            // A ray that runs along a face of a solid has crossed another face at that point, or started there.
            let touch = ray_touch(ray, triangle).filter(|touch| touch.t <= t_max && (is_flat || touch.t == 0.0));
            // On a tie, a triangle with an area has the better normal.
            let order = |(hit, is_degenerate): &(SurfaceHit, bool)| (hit.t, *is_degenerate, hit.normal.data.0);
            let touch = touch.map(|touch| (touch, is_degenerate(triangle)));
            first = touch.filter(|touch| first.is_none_or(|first| order(touch) < order(&first))).or(first);
        };
        let mut nearest = ClosestHitCollector::new(ray, t_max);
        self.offer_with_grazes(&mut nearest, 0, &mut grazes);
        let crossing = outcome(&nearest, self.pose);
        let crossing = crossing.map(|TriangleHit { t, point, normal, .. }| SurfaceHit { t, point, normal });
        let mut hit = match (first, crossing) {
            (Some((touch, _)), crossing) if crossing.is_none_or(|crossing| touch.t < crossing.t) => {
                SurfaceHit { normal: outward(touch.normal, self.pose), ..touch }
            }
            _ => crossing?,
        };
        // Both sides of a flat shape are outside. Take the one that faces the ray.
        if is_flat && hit.normal.dot(ray.dir()) > 0.0 {
            hit.normal = -hit.normal;
        }
        Some(hit)
    }

    /// Offers the triangles, numbered from `first`, to a collector that may cover other meshes too. The caller must
    /// flip the normal under a mirror.
    pub fn offer(&self, nearest: &mut ClosestHitCollector, first: usize) {
        self.offer_with_grazes(nearest, first, &mut |_, _| {});
    }

    #[inline(never)]
    fn offer_with_grazes(
        &self,
        nearest: &mut ClosestHitCollector,
        first: usize,
        mut grazes: &mut dyn FnMut(&Triangle, usize),
    ) {
        dispatch!(simd => self.search(simd, nearest, first, &mut grazes));
    }

    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        nearest: &mut ClosestHitCollector,
        first: usize,
        grazes: &mut impl FnMut(&Triangle, usize),
    ) {
        let Some((tree, placement)) = &self.tree else { return };
        let mut tests = Tally::new(Work::TriangleTests);
        tree.cast(
            simd,
            placement,
            nearest.ray(),
            nearest.bound(),
            #[inline(always)]
            |leaf| {
                tests.add_lanes(leaf.mask);
                offer(simd, nearest, (leaf, self.pose), first, grazes)
            },
        );
    }
}

/// Offers a leaf's triangles, numbered from `first`. Returns the `t` beyond which hits no longer matter.
#[inline(always)]
pub(super) fn offer<S: Simd>(
    simd: S,
    nearest: &mut ClosestHitCollector,
    (leaf, pose): (&Leaf, Option<&Pose>),
    first: usize,
    grazes: &mut impl FnMut(&Triangle, usize),
) -> f64 {
    let index = |lane: usize| first + leaf.indices[lane % LEAF_SIZE] as usize;
    let mut room = MaybeUninit::uninit();
    nearest.offer(simd, wide::placed(simd, &leaf.coordinates, pose, &mut room), leaf.mask, index, grazes);
    nearest.bound()
}

#[inline(always)]
fn outcome(nearest: &ClosestHitCollector, pose: Option<&Pose>) -> Option<TriangleHit> {
    let hit = nearest.finish()?;
    Some(TriangleHit { normal: outward(hit.normal, pose), ..hit })
}

/// The visitor of a batch of rays on one posed mesh.
struct RayBatch<'a, F> {
    rays: &'a [Ray],
    t_min: f64,
    t_max: f64,
    pose: Option<&'a Pose>,
    tests: Tally,
    answer: F,
}

impl<'a, F: FnMut(usize, Option<TriangleHit>)> RayBatchVisitor<Leaf> for RayBatch<'a, F> {
    type State = ClosestHitCollector<'a>;

    #[inline(always)]
    fn begin(&mut self, ray: usize) -> ClosestHitCollector<'a> {
        ClosestHitCollector::new(&self.rays[ray], self.t_max).after(self.t_min)
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, nearest: &mut ClosestHitCollector<'a>, leaf: &Leaf) -> f64 {
        self.tests.add_lanes(leaf.mask);
        offer(simd, nearest, (leaf, self.pose), 0, &mut |_, _| {})
    }

    #[inline(always)]
    fn end(&mut self, ray: usize, nearest: &ClosestHitCollector<'a>) {
        (self.answer)(ray, outcome(nearest, self.pose));
    }
}
