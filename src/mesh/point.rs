//! A mesh and a point: the nearest triangle, the way to the surface, and the winding number.

use super::boundary::OpenBoundary;
use super::leaf::{self, Leaf};
use super::obb_tree::{BudgetCounter, ObbTreeRef};
use super::{Mesh, raycast};
use crate::bvh::ray::Placement;
use crate::math::wide;
use crate::math::{Pose, Ray, Triangle, Vec3, max_abs, min, pow2, unit_scale};
use crate::primitive::closest;
use crate::primitive::ray_triangle::{self, Passage, passages};
use crate::runtime::simd::*;

#[derive(Clone, Copy, Debug)]
pub struct ClosestPoint {
    pub distance: f64,
    pub point: Vec3,
    pub index: u32,
}

/// A point is in a solid if its winding number is at least this in magnitude. At 1/2, the open parts of real
/// buildings clash with things that they do not touch.
pub const INSIDE: f64 = 0.75;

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

    /// The magnitude of the winding number around a point: exact for a closed mesh, and for an open one accurate
    /// enough to compare with [`INSIDE`]. `None` if the point is on the surface.
    pub fn winding(&self, boundary: &OpenBoundary, pose: Option<&Pose>, point: &Vec3) -> Option<f64> {
        let local = pose.map_or(*point, |pose| pose.inverse_rotation() * (point - pose.translation()));
        // The shortest way out of the box meets the fewest triangles.
        let (up, down) = (self.bounds.max - local, local - self.bounds.min);
        let axis = up.zip_map(&down, min).imin();
        let mut dir =
            Vec3::from_fn(|k, _| [if up[axis] < down[axis] { 1.0 } else { -1.0 }, 0.3271, 0.1353][(k + 3 - axis) % 3]);
        let mut random = fastrand::Rng::with_seed(0);
        loop {
            let ray = Ray::in_range(*point, pose.map_or(dir, |pose| pose.rotation() * dir));
            match self.crossings(pose, &ray) {
                Err(Passage::Start) => return None,
                // The ray grazed an edge, which almost no other will.
                Err(_) => dir = Vec3::from_fn(|_, _| random.f64_inclusive() - 0.5 + pow2(-60)),
                Ok(count) if boundary.is_empty() => return Some(f64::from(count.abs())),
                Ok(count) => {
                    let (count, dir) =
                        (f64::from(if pose.is_some_and(Pose::is_mirror) { -count } else { count }), dir.normalize());
                    let within = |accuracy: f64| {
                        (count + dispatch!(simd => boundary.winding(simd, &local, &dir, accuracy))).abs()
                    };
                    let is_clear = |&(accuracy, winding): &(f64, f64)| (winding - INSIDE).abs() >= accuracy;
                    let mut tries = [pow2(-5), pow2(-10), 0.0].into_iter().map(|accuracy| (accuracy, within(accuracy)));
                    return Some(tries.find(is_clear).map_or(0.0, |found| found.1));
                }
            }
        }
    }

    /// The signed crossings of three rays from a point, in magnitude, if they all agree. For an open mesh that is a
    /// guess at the winding number, which is wrong only if all three leave through holes, or none does that should.
    pub fn winding_by_three_rays(&self, point: &Vec3) -> Option<f64> {
        const DIRECTIONS: [[f64; 3]; 3] =
            [[1.0, 0.3271, 0.1353], [-0.5772, 0.7129, -0.4421], [-0.3679, -0.9159, 0.2897]];
        let count = |dir: [f64; 3]| self.crossings(None, &Ray::in_range(*point, dir.into())).ok();
        let first = count(DIRECTIONS[0])?;
        DIRECTIONS[1..].iter().all(|&dir| count(dir) == Some(first)).then_some(f64::from(first.abs()))
    }

    /// How many more times the ray leaves through a triangle's front than it enters.
    #[inline(never)]
    fn crossings(&self, pose: Option<&Pose>, ray: &Ray) -> Result<i32, Passage> {
        let Some(tree) = &self.tree else { return Ok(0) };
        let (mut crossings, mut budget) = (CrossingCount::default(), BudgetCounter::new(self));
        dispatch!(simd => tree.cast(
            simd,
            &Placement::new(tree, pose),
            ray,
            f64::INFINITY,
            #[inline(always)]
            |leaf| {
                if budget.should_fall_back() {
                    return -1.0;
                }
                passages(simd, ray, &leaf::in_place(simd, leaf, pose), leaf::tested(leaf.mask), |passage| {
                    crossings.add(passage, 1)
                });
                f64::INFINITY
            },
        ));
        let CrossingCount { count, starts_on, grazes } =
            budget.obb_tree.map_or(crossings, |obb_tree| CrossingCount::in_obb_tree(obb_tree, pose, ray));
        if starts_on {
            Err(Passage::Start)
        } else if grazes {
            Err(Passage::Edge)
        } else {
            Ok(count)
        }
    }
}

/// The nearest so far: its distance, its index, and the way there times a factor.
type Best = (f64, u32, Vec3);

/// Returns the least distance now. `factor` brings all lengths to below 1.
#[inline(always)]
fn improve<S: Simd>(simd: S, best: &mut Best, leaf: &Leaf, point: &Vec3, factor: f64) -> f64 {
    let (squares, offsets) = closest::on_triangles(simd, &wide::splat(simd, point), &leaf.corners(simd), factor);
    let distances = squares.sqrt() * (1.0 / factor);
    for lane in lanes(distances.simd_le(best.0).to_bitmask() as u32 & leaf::tested(leaf.mask)) {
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
    raycast::offer(simd, nearest, (leaf, None), 0, &mut |_| {})
}

#[derive(Default)]
struct CrossingCount {
    count: i32,
    starts_on: bool,
    grazes: bool,
}

impl CrossingCount {
    #[inline(always)]
    fn add(&mut self, passage: Passage, times: i32) {
        match passage {
            Passage::Through(sign) => self.count += times * sign as i32,
            Passage::Start => self.starts_on = true,
            Passage::Edge => self.grazes = true,
        }
    }

    #[inline(never)]
    fn in_obb_tree(obb_tree: ObbTreeRef, pose: Option<&Pose>, ray: &Ray) -> Self {
        let mut crossings = Self::default();
        obb_tree.along(pose, ray, &mut |leaf| {
            let corners = leaf::in_place(baseline(), leaf, pose);
            for lane in lanes(leaf::tested(leaf.mask)) {
                let times = 1 + obb_tree.duplicates.of(leaf.indices[lane]).len() as i32;
                passages(baseline(), ray, &corners, 1 << lane, |passage| crossings.add(passage, times));
            }
        });
        crossings
    }
}
