//! Ray traversal with a conservative slab test: the leaves that a ray may hit, nearest first.

use super::node::Node;
use super::ordered_traversal::{Cursor, Stack};
use super::{Bvh, Frame};
use crate::math::{Mat3, Pose, Ray, Vec3, max, max_abs, min, pow2};
use crate::runtime::simd::*;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;

/// What all rays against one posed tree have in common.
pub struct Placement {
    /// The inverse rotation and the translation of the pose. `None` for the identity.
    to_local: Option<(Mat3, Vec3)>,
    /// How far, in local coordinates, posing may have moved an item from where the tree has it.
    drift: f64,
}

impl Placement {
    #[inline(always)]
    pub fn new<Leaf>(tree: &Bvh<Leaf>, pose: Option<&Pose>) -> Self {
        match pose {
            None => Self { to_local: None, drift: 0.0 },
            // The bound also covers the rounding of mapping the ray back through the pose.
            Some(pose) => Self {
                to_local: Some((pose.inverse_rotation(), pose.translation())),
                drift: 4.0 * pose.rounding(tree.frame.magnitude),
            },
        }
    }
}

/// A ray in a tree's coordinates, thickened so that it hits every box whose posed items the true ray hits.
///
/// It has a parameter `s` of its own, with `s = (t - t_start) * s_per_t`.
struct RaySlabs<S: Simd> {
    /// For each axis, which of a box's faces the ray crosses first.
    near_face: [usize; 3],
    /// `s` at a face is `face * slope - offset`.
    near_slope: [f32x8<S>; 3],
    near_offset: [f32x8<S>; 3],
    far_slope: [f32x8<S>; 3],
    far_offset: [f32x8<S>; 3],
    t_start: f64,
    /// Rounded up, by more than narrowing can take from a product with it.
    s_per_t: f64,
}

/// Eight single-precision roundings, which cover either of two errors of an `s`. One is five roundings of the origin:
/// its narrowing, its padding, the offset, and two for a product with a face. The other is five of `s` itself: the
/// direction's narrowing, two for the slope, that product and its sum.
const SINGLE_ERROR: f32 = pow2(-21) as f32;

/// A ray is narrowed as it is if its origin is at most this far from the centre of the frame, and the largest component
/// of its direction is within a factor of [`MAX_SPEED`] of 1.
const NEAR: f32 = 64.0;
const MAX_SPEED: f32 = pow2(30) as f32;

impl<S: Simd> RaySlabs<S> {
    #[inline(always)]
    fn new(simd: S, frame: &Frame, placement: &Placement, ray: &Ray) -> Self {
        // Under a pose, the origin and the direction each have fewer than 32 double roundings of their largest
        // component, and the direction's act over the distance to the tree's far side. Without one, the origin has one
        // of each component, for which `SINGLE_ERROR` has room.
        let (origin, dir, drift) = match &placement.to_local {
            None => (*ray.origin(), *ray.dir(), 0.0),
            Some((inverse, translation)) => {
                let origin = inverse * (ray.origin() - translation);
                (origin, inverse * ray.dir(), placement.drift + pow2(-46) * max_abs(&(origin - frame.centre)))
            }
        };
        let wide = |v: Vec3| f64x4::simd_from(simd, [v.x, v.y, v.z, v.z]);
        let (origin, dir) = ((wide(origin) - wide(frame.centre)) * frame.scale, wide(dir));

        // The far side is up to 4 more away. Raising components to at most 2^-60 of the largest adds less.
        let mut thickness = drift * frame.scale + pow2(-46) * 4.0;
        let (mut narrow, mut t_start, mut s_per_t) = (origin.narrow(dir), 0.0, frame.scale);
        let pair = |low: f32, high: f32| f32x4::splat(simd, low).combine(f32x4::splat(simd, high));
        let is_too_slow = narrow.abs().simd_ge(1.0 / MAX_SPEED).to_bitmask() < 1 << 4;
        if narrow.abs().simd_gt(pair(NEAR, MAX_SPEED)).any_true() || is_too_slow {
            let speed = dir.abs().reduce_max();
            let (dir, dot) = (dir / speed, |terms: [f64; 4]| terms[0] + terms[1] + terms[2]);
            // Single precision cannot represent a far origin well, so move it along the ray, to before all boxes.
            thickness += pow2(-46) * origin.abs().reduce_max();
            let ahead = -dot((origin * dir).to_array()) - 4.0 * (1.0 + thickness);
            let advance = max(0.0, ahead / dot((dir * dir).to_array()));
            s_per_t *= speed;
            t_start = advance / s_per_t * (1.0 - pow2(-50));
            // An origin that is still too far to narrow is that of a miss, or of a ray as thick as to hit every box.
            narrow = (origin + dir * advance).max(-pow2(100)).min(pow2(100)).narrow(dir);
            thickness = if thickness < pow2(90) { 2.0 * thickness } else { f64::INFINITY };
        }

        let (origin, dir) = narrow.split();
        let least = (1.0 / MAX_SPEED) * pow2(-60) as f32;
        let slope = f32x4::splat(simd, 1.0).copysign(dir) / dir.abs().max(least);
        let (near_slope, far_slope) = (slope * (1.0 - SINGLE_ERROR), slope * (1.0 + SINGLE_ERROR));
        // The thickness has room for its own roundings.
        let pad = origin.abs().mul_add(SINGLE_ERROR, (thickness * (1.0 + pow2(-20))) as f32).copysign(dir);
        // An offset may overflow to an infinity, which has the right effect. `face * slope` cannot.
        let (near_offset, far_offset) = ((origin + pad) * near_slope, (origin - pad) * far_slope);
        let signs = dir.bitcast::<i32x4<S>>().simd_lt(0).to_bitmask() as usize;
        Self {
            near_face: each3!(k => signs >> k & 1),
            near_slope: each3!(k => f32x8::splat(simd, near_slope[k])),
            near_offset: each3!(k => f32x8::splat(simd, near_offset[k])),
            far_slope: each3!(k => f32x8::splat(simd, far_slope[k])),
            far_offset: each3!(k => f32x8::splat(simd, far_offset[k])),
            t_start,
            s_per_t: s_per_t * (1.0 + f64::from(SINGLE_ERROR)),
        }
    }

    /// An `s` that is not before `t`, unless both are before all boxes.
    #[inline(always)]
    fn limit(&self, t: f64) -> f32 {
        ((t - self.t_start) * self.s_per_t + pow2(-100)) as f32
    }

    /// The children that the ray hits by `limit`, and the `s` at which it enters each.
    #[inline(always)]
    fn test(&self, simd: S, node: &Node, limit: f32) -> (u32, [f32; 8]) {
        let near = each3!(k => {
            let faces = f32x8::simd_from(simd, node.faces[k][self.near_face[k] % 2]);
            faces.mul_sub(self.near_slope[k], self.near_offset[k])
        });
        let far = each3!(k => {
            let faces = f32x8::simd_from(simd, node.faces[k][(self.near_face[k] ^ 1) % 2]);
            faces.mul_sub(self.far_slope[k], self.far_offset[k])
        });
        // Compare as integers, which on many processors takes a quarter of the time. That orders non-negative floats,
        // and puts the others before them. Those include -0, but the thickness keeps a true exit above 0.
        let [near, far]: [[i32x8<S>; 3]; 2] = [each3!(k => near[k].bitcast()), each3!(k => far[k].bitcast())];
        let enter = near[0].max(near[1]).max(near[2].max(0));
        let leave = far[0].min(far[1]).min(far[2].min(limit.to_bits() as i32));
        (!enter.simd_gt(leave).to_bitmask() as u32, enter.bitcast::<f32x8<S>>().to_array())
    }
}

impl<Leaf> Bvh<Leaf> {
    /// Passes `visit` each leaf that `ray` may hit by `t_max`. `visit` returns the `t` beyond which hits no longer
    /// matter.
    #[inline(always)]
    pub fn cast<S: Simd>(
        &self,
        simd: S,
        placement: &Placement,
        ray: &Ray,
        mut t_max: f64,
        mut visit: impl FnMut(&Leaf) -> f64,
    ) {
        let slabs = RaySlabs::new(simd, &self.frame, placement, ray);
        self.descend(
            slabs.limit(t_max),
            #[inline(always)]
            |node, limit| slabs.test(simd, node, limit),
            #[inline(always)]
            |leaf, limit| {
                t_max = min(visit(leaf), t_max);
                *limit = slabs.limit(t_max);
            },
        );
    }
}

/// The visitor of a batch of rays: it keeps a state for each ray, and receives the leaves that the ray may hit.
pub trait RayBatchVisitor<Leaf> {
    type State;

    fn begin(&mut self, ray: usize) -> Self::State;

    /// Returns the `t` beyond which hits no longer matter.
    fn visit<S: Simd>(&mut self, simd: S, state: &mut Self::State, leaf: &Leaf) -> f64;

    fn end(&mut self, ray: usize, state: &Self::State);
}

/// The number of rays whose traversals are interleaved.
const ACTIVE_RAYS: usize = 8;

/// A ray whose traversal is in progress.
struct ActiveRay<S: Simd, State> {
    ray: usize,
    slabs: RaySlabs<S>,
    cursor: Cursor,
    state: State,
}

impl<Leaf> Bvh<Leaf> {
    /// [`Self::cast`] for each of `rays`. Their steps are interleaved, to hide memory latency.
    #[inline(always)]
    pub fn cast_each<S: Simd, T: RayBatchVisitor<Leaf>>(
        &self,
        simd: S,
        placement: &Placement,
        rays: &[Ray],
        t_max: f64,
        visitor: &mut T,
    ) {
        let mut tests = Tally::new(Work::BoxTests);
        let mut stacks: [Stack; ACTIVE_RAYS] = std::array::from_fn(|_| Stack::new());
        let mut active_rays = ArrayVec::<_, ACTIVE_RAYS>::new();
        for ray in 0..rays.len().min(ACTIVE_RAYS) {
            active_rays.push(self.launch(simd, placement, rays, ray, t_max, visitor));
        }
        let (mut waiting, mut active_mask) = (active_rays.len()..rays.len(), (1u32 << active_rays.len()) - 1);
        while active_mask != 0 {
            for lane in lanes(active_mask) {
                let ActiveRay { ray, slabs, cursor, state } = &mut active_rays[lane];
                let is_active = self.step(
                    cursor,
                    &mut stacks[lane],
                    &mut tests,
                    #[inline(always)]
                    |node, limit| slabs.test(simd, node, limit),
                    #[inline(always)]
                    |leaf, limit| *limit = slabs.limit(visitor.visit(simd, state, leaf)),
                );
                if !is_active {
                    visitor.end(*ray, state);
                    match waiting.next() {
                        Some(ray) => active_rays[lane] = self.launch(simd, placement, rays, ray, t_max, visitor),
                        None => active_mask ^= 1 << lane,
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn launch<S: Simd, T: RayBatchVisitor<Leaf>>(
        &self,
        simd: S,
        placement: &Placement,
        rays: &[Ray],
        ray: usize,
        t_max: f64,
        visitor: &mut T,
    ) -> ActiveRay<S, T::State> {
        let slabs = RaySlabs::new(simd, &self.frame, placement, &rays[ray]);
        ActiveRay { ray, cursor: self.at_root(slabs.limit(t_max)), slabs, state: visitor.begin(ray) }
    }
}
