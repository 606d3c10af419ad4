//! The triangles that a ray passes through, which tell what surrounds its origin.

use super::Mesh;
use super::leaf;
use super::obb_tree::{BudgetCounter, ObbTreeRef};
use crate::bvh::ray::Placement;
use crate::math::{Pose, Ray, Vec3, min, pow2, wide};
use crate::primitive::ray_triangle::{Passage, ShearedRay, passages};
use crate::runtime::simd::*;
use std::mem::MaybeUninit;

/// Receives the crossings of one ray, in no particular order.
pub trait CrossingSink {
    /// Forgets all crossings so far.
    fn clear(&mut self);

    /// `sign` is 1 if the ray leaves through the front of the unposed triangle, and -1 if it enters there.
    fn add(&mut self, triangle: u32, sign: i32);
}

impl Mesh {
    /// Casts a ray from `point` that grazes no edge, and returns its direction in the mesh's frame. `None` if the point
    /// is on the surface. The crossings are exact for the posed vertices.
    pub fn crossings_from(&self, pose: Option<&Pose>, point: &Vec3, sink: &mut dyn CrossingSink) -> Option<Vec3> {
        let local = pose.map_or(*point, |pose| pose.inverse_rotation() * (point - pose.translation()));
        // The shortest way out of the box meets the fewest triangles.
        let (up, down) = (self.bounds.max - local, local - self.bounds.min);
        let axis = up.zip_map(&down, min).imin();
        let mut dir =
            Vec3::from_fn(|k, _| [if up[axis] < down[axis] { 1.0 } else { -1.0 }, 0.3271, 0.1353][(k + 3 - axis) % 3]);
        let mut random = fastrand::Rng::with_seed(0);
        loop {
            let ray = Ray::in_range(*point, pose.map_or(dir, |pose| pose.rotation() * dir));
            match self.crossings(pose, &ray, sink) {
                Ok(()) => return Some(dir),
                Err(Passage::Start) => return None,
                // The ray grazed an edge, which almost no other will.
                Err(_) => dir = Vec3::from_fn(|_, _| random.f64_inclusive() - 0.5 + pow2(-60)),
            }
        }
    }

    /// Fails if the ray starts on a triangle or grazes an edge.
    #[inline(never)]
    pub fn crossings(&self, pose: Option<&Pose>, ray: &Ray, sink: &mut dyn CrossingSink) -> Result<(), Passage> {
        sink.clear();
        let Some(tree) = &self.tree else { return Ok(()) };
        let handedness = if pose.is_some_and(Pose::is_mirror) { -1 } else { 1 };
        let (mut walk, mut budget) = (Walk { sink, handedness, fault: None }, BudgetCounter::new(self));
        let (sheared, mut room) = (ShearedRay::new(ray, 0.0), MaybeUninit::uninit());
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
                let triangles = wide::placed(simd, &leaf.coordinates, pose, &mut room);
                passages(simd, &sheared, triangles, leaf::tested(leaf.mask), |lane, passage| {
                    walk.add(leaf.indices[lane % 4], passage)
                });
                f64::INFINITY
            },
        ));
        if let Some(obb_tree) = budget.obb_tree {
            walk.restart_in_obb_tree(obb_tree, pose, ray);
        }
        walk.fault.map_or(Ok(()), Err)
    }
}

struct Walk<'a> {
    sink: &'a mut dyn CrossingSink,
    /// -1 under a mirror, which turns every triangle over.
    handedness: i32,
    /// A start on the surface takes precedence over a graze.
    fault: Option<Passage>,
}

impl Walk<'_> {
    #[inline(always)]
    fn add(&mut self, triangle: u32, passage: Passage) {
        match passage {
            Passage::Through(sign) => self.sink.add(triangle, sign as i32 * self.handedness),
            Passage::Start => self.fault = Some(passage),
            Passage::Edge => self.fault = self.fault.or(Some(passage)),
        }
    }

    #[inline(never)]
    fn restart_in_obb_tree(&mut self, obb_tree: ObbTreeRef, pose: Option<&Pose>, ray: &Ray) {
        self.sink.clear();
        let (sheared, mut room) = (ShearedRay::new(ray, 0.0), MaybeUninit::uninit());
        obb_tree.along(pose, ray, &mut |leaf| {
            let triangles = wide::placed(baseline(), &leaf.coordinates, pose, &mut room);
            passages(baseline(), &sheared, triangles, leaf::tested(leaf.mask), |lane, passage| {
                obb_tree.duplicates.all_like(leaf.indices[lane % 4]).for_each(|index| self.add(index, passage))
            });
        });
    }
}
