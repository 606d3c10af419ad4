//! A mesh and a point: the nearest triangle, and the way to the surface.

use super::leaf::{self, Leaf};
use super::obb_tree::{BudgetCounter, ObbTreeRef};
use super::{Mesh, raycast};
use crate::bvh::ray::Placement;
use crate::math::wide;
use crate::math::{Ray, Triangle, Vec3, max_abs, pow2, unit_scale};
use crate::primitive::closest;
use crate::primitive::ray_triangle;
use crate::runtime::error::Result;
use crate::runtime::simd::*;

#[derive(Clone, Copy, Debug)]
pub struct ClosestPoint {
    pub distance: f64,
    pub point: Vec3,
    pub index: u32,
}

impl Mesh {
    /// The nearest point of the unposed surface, if it is within `reach`. In doubles, with ties to the lowest index.
    pub fn nearest(&self, point: &Vec3, reach: f64) -> Option<ClosestPoint> {
        dispatch!(simd => self.find_nearest(simd, point, reach))
    }

    #[inline(always)]
    fn find_nearest<S: Simd>(&self, simd: S, point: &Vec3, reach: f64) -> Option<ClosestPoint> {
        let extent = max_abs(&(self.bounds.max - point)).max(max_abs(&(self.bounds.min - point)));
        let (factor, error) = (unit_scale(extent), closest::ERROR * extent);
        let (mut best, mut budget) = ((reach, u32::MAX, Vec3::zeros()), BudgetCounter::new(self));
        self.tree.as_ref()?.near_point(
            simd,
            point,
            reach + error,
            #[inline(always)]
            |leaf| if budget.should_fall_back() { -1.0 } else { improve(simd, &mut best, leaf, point, factor) + error },
        );
        if let Some(obb_tree) = budget.obb_tree {
            improve_in_obb_tree(obb_tree, &mut best, point, factor);
        }
        (best.1 != u32::MAX).then(|| ClosestPoint { distance: best.0, point: point + best.2 / factor, index: best.1 })
    }

    /// Passes `visit` each unposed triangle that may be within `reach` of a point, roughly nearest first. It returns
    /// the reach from then on.
    pub fn visit_near_point(
        &self,
        point: &Vec3,
        mut reach: f64,
        visit: &mut dyn FnMut(u32) -> Result<f64>,
    ) -> Result<()> {
        let Some(tree) = &self.tree else { return Ok(()) };
        let extent = max_abs(&(self.bounds.max - point)).max(max_abs(&(self.bounds.min - point)));
        // The error of these distances, and as much again for those that `visit` finds.
        let (factor, error, simd) = (unit_scale(extent), 2.0 * closest::ERROR * extent, baseline());
        let mut outcome = Ok(());
        tree.near_point(simd, point, reach + error, |leaf| {
            let (squares, _) = closest::on_triangles(simd, &wide::splat(simd, point), &leaf.corners(simd), factor);
            for lane in lanes(leaf::tested(leaf.mask)) {
                if outcome.is_ok() && squares[lane % 4].sqrt() / factor <= reach + error {
                    outcome = visit(leaf.indices[lane % 4]).map(|next| reach = next);
                }
            }
            if outcome.is_ok() { reach + error } else { -1.0 }
        });
        outcome
    }

    /// Whether some unposed triangle that may be within `reach` of `point` passes `test`.
    pub fn any_near(&self, point: &Vec3, reach: f64, test: &dyn Fn(&Triangle) -> bool) -> bool {
        let mut is_found = false;
        if let Some(tree) = &self.tree {
            tree.near_point(baseline(), point, reach, |leaf| {
                is_found |= lanes(leaf::tested(leaf.mask)).any(|lane| test(&leaf.triangle(lane)));
                if is_found { -1.0 } else { reach }
            });
        }
        is_found
    }

    /// The `t` of a ray's first hit on the unposed surface. This is for a query that casts many, and so cannot afford
    /// to try most triangles for each.
    pub fn first_hit(&self, ray: &Ray) -> Option<f64> {
        let (tree, mut nearest) = (self.tree.as_ref()?, ray_triangle::ClosestHitCollector::new(ray, f64::INFINITY));
        let mut budget = BudgetCounter::new(self);
        dispatch!(simd => tree.cast(
            simd,
            &Placement::new(tree, None),
            ray,
            f64::INFINITY,
            #[inline(always)]
            |leaf| if budget.should_fall_back() { -1.0 } else { offer(simd, &mut nearest, leaf) },
        ));
        if let Some(obb_tree) = budget.obb_tree {
            obb_tree.along(None, ray, &mut |leaf| _ = offer(baseline(), &mut nearest, leaf));
        }
        nearest.finish().map(|hit| hit.t)
    }
}

/// The nearest so far: its distance, its index, and the way there times a factor.
type Best = (f64, u32, Vec3);

/// Returns the least distance now. `factor` brings all lengths to below 1.
#[inline(always)]
fn improve<S: Simd>(simd: S, best: &mut Best, leaf: &Leaf, point: &Vec3, factor: f64) -> f64 {
    let (points, corners, least) = (wide::splat(simd, point), leaf.corners(simd), best.0 * factor);
    let mask = leaf::tested(leaf.mask) & !closest::are_beyond(simd, &points, &corners, factor, least);
    if mask == 0 {
        return best.0;
    }
    let (squares, offsets) = closest::on_triangles(simd, &points, &corners, factor);
    // Most leaves have nothing nearer, which shows before the square root. The factor covers that and this square.
    if squares.simd_le(least * least * (1.0 + pow2(-50)) + f64::MIN_POSITIVE).to_bitmask() as u32 & mask == 0 {
        return best.0;
    }
    let distances = squares.sqrt() * (1.0 / factor);
    for lane in lanes(distances.simd_le(best.0).to_bitmask() as u32 & mask) {
        if (distances[lane % 4], leaf.indices[lane % 4]) < (best.0, best.1) {
            *best = (distances[lane % 4], leaf.indices[lane % 4], wide::lane(&offsets, lane % 4));
        }
    }
    best.0
}

#[inline(never)]
fn improve_in_obb_tree(obb_tree: ObbTreeRef, best: &mut Best, point: &Vec3, factor: f64) {
    // What a distance loses when its square underflows.
    let error = pow2(-500) / factor;
    obb_tree.near_point(point, best.0 + error, &mut |leaf| improve(baseline(), best, leaf, point, factor) + error);
}

/// Returns the `t` beyond which no hit matters now.
#[inline(always)]
fn offer<S: Simd>(simd: S, nearest: &mut ray_triangle::ClosestHitCollector, leaf: &Leaf) -> f64 {
    leaf::tested(leaf.mask);
    raycast::offer(simd, nearest, (leaf, None), 0, &mut |_, _| {})
}
