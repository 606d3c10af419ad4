//! Simultaneous traversal of two posed trees, for the pairs of leaves that may be within some distance of each other.
//!
//! Each step opens the larger of two boxes and tests the other against its eight children, in the children's own
//! frame, along the six face normals.

use super::node::{Child, Node, Slot, WIDTH};
use super::pair_queue::{LEAF, NodePair, PairQueue};
use super::{Bvh, Frame};
use crate::math::{Aabb, Pose, Vec3, max, max_abs, min, pow2, unit_scale};
use crate::runtime::prefetch::prefetch;
use crate::runtime::simd::*;
use crate::runtime::stats::{Tally, Work};
use std::ops::ControlFlow;

#[derive(Clone, Copy, PartialEq)]
pub enum TraversalMode {
    /// Every pair whose boxes intersect, in any order.
    AllOverlaps,
    /// Every pair whose boxes intersect, the most overlapping first.
    AnyOverlap,
    /// Every pair within [`LeafPairVisitor::max_distance`], roughly nearest first.
    Nearest,
    /// The same pairs in any order, for a distance that stays as it is.
    AllWithin,
}

impl TraversalMode {
    /// The modes by discriminant, which is how a const parameter names one.
    pub const ALL: [Self; 4] = [Self::AllOverlaps, Self::AnyOverlap, Self::Nearest, Self::AllWithin];
}

pub trait LeafPairVisitor {
    const MODE: TraversalMode;

    /// The distance beyond which pairs no longer matter.
    fn max_distance(&self) -> f64 {
        0.0
    }

    /// A hint that a leaf of one tree may soon be visited.
    #[inline(always)]
    fn prefetch_leaf(&self, _side: usize, _leaf: usize) {}

    /// Receives the numbers of two leaves.
    fn visit<S: Simd>(&mut self, simd: S, a: usize, b: usize) -> ControlFlow<()>;
}

/// The error of a gap, as a fraction of the sum of all the coordinates and extents that it is made from.
///
/// None of those passes through more than twelve single-precision roundings, the matrix's included, which leaves 20 to
/// spare.
const SINGLE_ERROR: f32 = pow2(-19) as f32;

/// The transform from the other tree into one tree's frame. Lengths are in a unit common to both, in which they are
/// below 1.
struct RelativeTransform {
    rotation: [[f32; 3]; 3],
    abs_rotation: [[f32; 3]; 3],
    translation: [f32; 3],
    /// Half of one unit of this tree, and of the other, measured in the common unit.
    half_own: f32,
    half_other: f32,
    /// The error of a gap from the translation and from posing, whatever the boxes.
    fixed_error: f32,
    /// The error of a gap for each unit of the other box's size, since its axes are only nearly orthogonal.
    size_error: f32,
}

/// A tree without its leaves' contents.
#[derive(Clone, Copy)]
pub struct BvhNodes<'a> {
    pub(super) frame: &'a Frame,
    pub(super) nodes: &'a [Node],
}

/// One box, which can stand in for a tree with a single leaf.
pub struct LoneBox(Frame, [Node; 1]);

impl LoneBox {
    pub fn new(bounds: &Aabb) -> Self {
        let (frame, mut node) = (Frame::centred(bounds.centre(), bounds), Node::EMPTY);
        node.set(0, frame.enclose(bounds), Child::leaf(0));
        Self(frame, [node])
    }

    pub fn boxes(&self) -> BvhNodes<'_> {
        BvhNodes { frame: &self.0, nodes: &self.1 }
    }
}

/// Two posed trees, ready for simultaneous traversal.
pub struct BvhPair<'a> {
    trees: [BvhNodes<'a>; 2],
    views: [RelativeTransform; 2],
    /// Turns a distance between posed items into one in the common unit that is certainly no shorter.
    to_common: f64,
}

impl<'a> BvhPair<'a> {
    #[inline(always)]
    pub fn new(trees: [BvhNodes<'a>; 2], poses: [&Pose; 2]) -> Self {
        let frames = [trees[0].frame, trees[1].frame];
        let apart = poses[1].apply(&frames[1].centre) - poses[0].apply(&frames[0].centre);
        let unit = min(unit_scale(max_abs(&apart)), min(frames[0].scale, frames[1].scale));
        // Once for the items and once for the centres.
        let drift = 2.5 * (poses[0].rounding(frames[0].magnitude) + poses[1].rounding(frames[1].magnitude));
        // An entry of `MᵀM - I`, for the rotation M from one frame to the other, is below this.
        let orthonormality_error = 4.0 * (poses[0].orthonormality_error() + poses[1].orthonormality_error());
        let view = |own: usize, apart| {
            let inverse = poses[own].inverse_rotation();
            let rotation = (inverse * poses[1 - own].rotation()).cast::<f32>();
            let translation: Vec3 = inverse * apart * unit;
            let rotation = each3!(i => each3!(j => rotation[(i, j)]));
            RelativeTransform {
                rotation,
                abs_rotation: each3!(i => each3!(j => rotation[i][j].abs())),
                translation: each3!(k => translation[k] as f32),
                half_own: (0.5 * unit / frames[own].scale) as f32,
                half_other: (0.5 * unit / frames[1 - own].scale) as f32,
                // The lower limit covers underflow. The upper one, at which all boxes intersect, prevents overflow.
                fixed_error: min(max(drift * unit, pow2(-50)), 64.0) as f32
                    + SINGLE_ERROR * translation.abs().sum() as f32,
                size_error: SINGLE_ERROR + orthonormality_error as f32,
            }
        };
        let to_common = unit * (1.0 + 2.0 * orthonormality_error + 4.0 * f64::from(SINGLE_ERROR));
        Self { trees, views: [view(0, apart), view(1, -apart)], to_common }
    }

    /// Passes `visitor` the pairs of a leaf under `start` in the first tree and any leaf of the second.
    #[inline(always)]
    pub fn traverse<S: Simd, V: LeafPairVisitor>(&self, simd: S, start: Slot, visitor: &mut V) -> ControlFlow<()> {
        let mut max_distance = (visitor.max_distance() * self.to_common) as f32;
        let mut tests = Tally::new(Work::BoxTests);
        let mut queue = PairQueue::new();
        let sizes = [self.first_size(0, start), self.first_size(1, Slot::ROOT)];
        queue.stack.push(NodePair { slots: [start, Slot::ROOT], sizes, gap: 0.0 });
        while let Some(NodePair { slots, sizes, gap }) =
            queue.next((V::MODE == TraversalMode::Nearest).then_some(max_distance))
        {
            if V::MODE == TraversalMode::Nearest && gap > max_distance {
                continue;
            }
            let own = usize::from(sizes[1] > sizes[0]);
            if sizes[own] < 0.0 {
                let [a, b] = [self.child(0, slots[0]).number(), self.child(1, slots[1]).number()];
                visitor.visit(simd, a, b)?;
                max_distance = (visitor.max_distance() * self.to_common) as f32;
                continue;
            }
            let number = self.child(own, slots[own]).number();
            let node = &self.trees[own].nodes[number];
            tests.add_lanes(node.mask);
            let other = slots[1 - own].find(self.trees[1 - own].nodes);
            let (gaps, child_sizes) = self.views[own].gaps(simd, V::MODE, node, other);
            let mask = gaps.simd_le(max_distance).to_bitmask() as u32 & node.mask;
            let (gaps, child_sizes, base) = (gaps.to_array(), child_sizes.to_array(), queue.stack.len());
            for lane in lanes(mask) {
                let lane = lane % WIDTH;
                let slot = Slot::new(number, lane);
                let child = node.children[lane];
                let size = if child.is_leaf() { LEAF } else { child_sizes[lane] };
                if child.is_leaf() {
                    visitor.prefetch_leaf(own, child.number());
                } else {
                    prefetch(self.trees[own].nodes.as_ptr().wrapping_add(child.number()), size_of::<Node>());
                }
                let entry = NodePair {
                    slots: if own == 0 { [slot, slots[1]] } else { [slots[0], slot] },
                    sizes: if own == 0 { [size, sizes[1]] } else { [sizes[0], size] },
                    gap: gaps[lane],
                };
                match V::MODE {
                    TraversalMode::AllOverlaps | TraversalMode::AllWithin => queue.stack.push(entry),
                    _ => super::push_sorted(&mut queue.stack, base, entry, |entry| entry.gap),
                }
            }
            if V::MODE == TraversalMode::Nearest {
                queue.postpone_from(base);
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn child(&self, side: usize, slot: Slot) -> Child {
        let (node, lane) = slot.find(self.trees[side].nodes);
        node.children[lane]
    }

    fn first_size(&self, side: usize, slot: Slot) -> f32 {
        if self.child(side, slot).is_leaf() { LEAF } else { self.views[side].half_own }
    }
}

#[inline(always)]
fn combine<S: Simd>(v: &[f32x8<S>; 3], weights: [f32; 3], start: f32x8<S>) -> f32x8<S> {
    presimplified!(start.simd, v[2].mul_add(weights[2], v[1].mul_add(weights[1], v[0].mul_add(weights[0], start))))
}

#[inline(always)]
fn dot<S: Simd>(a: &[f32x8<S>; 3], b: &[f32x8<S>; 3]) -> f32x8<S> {
    presimplified!(a[0].simd, a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0])))
}

impl RelativeTransform {
    /// For each child of `node`: a lower bound on its distance from the other tree's box, which is not positive if they
    /// may intersect; and its size.
    #[inline(always)]
    fn gaps<S: Simd>(
        &self,
        simd: S,
        mode: TraversalMode,
        node: &Node,
        (other, lane): (&Node, usize),
    ) -> (f32x8<S>, f32x8<S>) {
        let (m, abs_m) = (&self.rotation, &self.abs_rotation);
        let centre = each3!(k => (other.faces[k][1][lane] + other.faces[k][0][lane]) * self.half_other);
        let half = each3!(k => (other.faces[k][1][lane] - other.faces[k][0][lane]) * self.half_other);
        let row = |r: &[f32; 3], v: &[f32; 3]| r[0] * v[0] + r[1] * v[1] + r[2] * v[2];
        let error = self.fixed_error
            + SINGLE_ERROR * (centre[0].abs() + centre[1].abs() + centre[2].abs())
            + self.size_error * (half[0] + half[1] + half[2]);

        let low = each3!(k => f32x8::simd_from(simd, node.faces[k][0]));
        let high = each3!(k => f32x8::simd_from(simd, node.faces[k][1]));
        let halves = each3!(k => (high[k] - low[k]) * self.half_own);
        let sizes = halves[0] + halves[1] + halves[2];
        let error = sizes.mul_add(SINGLE_ERROR, error);
        let offsets = each3!(k => (high[k] + low[k]).mul_sub(self.half_own, row(&m[k], &centre) + self.translation[k]));

        // Along the children's axes, then along the other box's.
        let own = each3!(k => offsets[k].abs() - halves[k] - row(&abs_m[k], &half));
        let projected =
            each3!(j => offsets[2].mul_add(m[2][j], offsets[1].mul_add(m[1][j], offsets[0] * m[0][j])).abs());
        let theirs =
            each3!(j => projected[j] - combine(&halves, each3!(k => abs_m[k][j]), f32x8::splat(simd, half[j])));
        if matches!(mode, TraversalMode::AllOverlaps | TraversalMode::AnyOverlap) {
            let widest = own[0].max(own[1]).max(own[2]).max(theirs[0].max(theirs[1]).max(theirs[2]));
            return (widest - error, sizes);
        }

        // Gaps along three axes at right angles add like the sides of a box. The line of centres is a seventh axis.
        let (own, theirs) = (each3!(k => own[k].max(0.0)), each3!(k => theirs[k].max(0.0)));
        let diagonal = dot(&own, &own).max(dot(&theirs, &theirs)).sqrt();
        let squared = dot(&offsets, &offsets);
        let covered = combine(&projected, half, dot(&each3!(k => offsets[k].abs()), &halves));
        let between = (squared - covered) / squared.max(pow2(-100) as f32).sqrt();
        (error.mul_add(-2.0, diagonal.max(between)), sizes)
    }
}

impl<Leaf> Bvh<Leaf> {
    #[inline(always)]
    pub fn boxes(&self) -> BvhNodes<'_> {
        BvhNodes { frame: &self.frame, nodes: &self.nodes }
    }

    /// Each leaf, with the slot from which a traversal visits it alone.
    pub fn leaf_slots(&self) -> impl Iterator<Item = (&Leaf, Slot)> {
        self.nodes.iter().enumerate().flat_map(move |(number, node)| {
            lanes(node.mask)
                .filter(|&lane| node.children[lane].is_leaf())
                .map(move |lane| (&self.leaves[node.children[lane].number()], Slot::new(number, lane)))
        })
    }
}
