//! Ray traversal with a conservative slab test: the leaves that a ray may hit, nearest first.

use super::node::Node;
use super::ordered_traversal::{Cursor, Stack};
use super::{Bvh, Frame};
use crate::math::{Mat3, Pose, Ray, Vec3, max, pow2};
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
    s_per_t: f64,
}

/// Four single-precision roundings, with room to spare. A slope, an offset, their product and its sum have no more.
const SINGLE_ERROR: f64 = pow2(-21);

impl<S: Simd> RaySlabs<S> {
    #[inline(always)]
    fn new(simd: S, frame: &Frame, placement: &Placement, ray: &Ray) -> Self {
        let (origin, dir) = match &placement.to_local {
            None => (*ray.origin(), *ray.dir()),
            Some((inverse, translation)) => (inverse * (ray.origin() - translation), inverse * ray.dir()),
        };
        let wide = |v: Vec3| f64x4::simd_from(simd, [v.x, v.y, v.z, v.z]);
        let (mut origin, dir) = (wide((origin - frame.centre) * frame.scale), wide(dir));
        let speed = dir.abs().reduce_max();
        let s_per_t = frame.scale * speed;

        // The origin and the direction have each had fewer than 32 double roundings, and the direction's act over the
        // distance to the tree's far side. Raising its components to at least 2^-60 adds less than that.
        let distance = origin.abs().reduce_max();
        let mut thickness = placement.drift * frame.scale + pow2(-46) * (distance + 4.0);

        // Single precision cannot represent a far origin well, so move it along the ray, to a point before all boxes.
        let mut t_start = 0.0;
        if distance > 64.0 {
            let (dir, dot) = (dir / speed, |terms: [f64; 4]| terms[0] + terms[1] + terms[2]);
            let ahead = -dot((origin * dir).to_array()) - 4.0 * (1.0 + thickness);
            let advance = max(0.0, ahead / dot((dir * dir).to_array()));
            origin += dir * advance;
            t_start = advance / s_per_t * (1.0 - pow2(-50));
            thickness *= 2.0;
        }

        let slope = f64x4::splat(simd, speed).copysign(dir) / dir.abs().max(speed * pow2(-60));
        let pad = (origin.abs() * SINGLE_ERROR + thickness).copysign(dir);
        let (near_slope, far_slope) = (slope * (1.0 - SINGLE_ERROR), slope * (1.0 + SINGLE_ERROR));
        // An offset may overflow to an infinity, which has the right effect. `face * slope` cannot.
        let near = near_slope.narrow((origin + pad) * near_slope);
        let far = far_slope.narrow((origin - pad) * far_slope);
        Self {
            near_face: each3!(k => usize::from(dir[k].is_sign_negative())),
            near_slope: each3!(k => f32x8::splat(simd, near[k])),
            near_offset: each3!(k => f32x8::splat(simd, near[k + 4])),
            far_slope: each3!(k => f32x8::splat(simd, far[k])),
            far_offset: each3!(k => f32x8::splat(simd, far[k + 4])),
            t_start,
            s_per_t,
        }
    }

    /// An `s` that is not before `t`.
    #[inline(always)]
    fn limit(&self, t: f64) -> f32 {
        let s = (t - self.t_start) * self.s_per_t;
        (s + s.abs() * SINGLE_ERROR + pow2(-100)) as f32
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
                let nearer = visit(leaf);
                if nearer < t_max {
                    (t_max, *limit) = (nearer, slabs.limit(nearer));
                }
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
        let mut stacks = [const { Stack::new_const() }; ACTIVE_RAYS];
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
