//! The traversal of a shape cast: the pairs of leaves of two moving trees that may come within some distance of each
//! other, roughly earliest first.
//!
//! Time is cut into steps over which each point, seen from the other tree, stays near a straight line. Along each of
//! the six face normals of two boxes their gap then has a lower bound that is linear in time, so one test gives the
//! interval in which they may be near. Their children are tested within that interval alone.

use super::node::{Node, Slot, WIDTH};
use super::pair::BvhNodes;
use super::{MAX_DEPTH, push_sorted};
use crate::math::wide::fused_dot;
use crate::math::{Extent, RelativeMotion, Vec3, length, max, min, pow2};
use crate::runtime::error::Result;
use crate::runtime::simd::*;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;

/// A motion is cut into at most 2 to this power time steps.
const MOST_HALVINGS: u32 = 12;

pub trait CastVisitor {
    /// Receives the numbers of two leaves and the time interval in which they may be near. Returns the time after which
    /// pairs no longer matter.
    fn visit(&mut self, leaves: [usize; 2], times: [f64; 2]) -> Result<f64>;

    /// Whether it knows that nothing in two boxes ever comes near. Neither is much larger than the smaller tree.
    fn are_parted(&mut self, _: [Slot; 2]) -> bool {
        false
    }
}

impl<F: FnMut([usize; 2], [f64; 2]) -> Result<f64>> CastVisitor for F {
    fn visit(&mut self, leaves: [usize; 2], times: [f64; 2]) -> Result<f64> {
        self(leaves, times)
    }
}

pub struct CastTraversal<'a> {
    trees: [BvhNodes<'a>; 2],
    motion: &'a RelativeMotion<'a>,
    /// The search distance in either tree's own lengths, with all rounding.
    max_distance: f64,
    /// For each tree, a bound on the acceleration of the other's points in its frame.
    accelerations: [f64; 2],
    /// A time step is short enough when paths bend by less than this length, a fraction of a leaf's size.
    straightness: f64,
}

impl<'a> CastTraversal<'a> {
    pub fn new(trees: [BvhNodes<'a>; 2], motion: &'a RelativeMotion<'a>, max_distance: f64) -> Self {
        let rates = [1, 0].map(|side| {
            let (frame, [low, high]) = (trees[side].frame, trees[side].nodes[0].corners(0));
            let [low, high] = [low, high].map(|corner| Vec3::from(corner.map(f64::from)) / frame.scale);
            motion.rates(side, Extent::ball(&(frame.centre + (low + high) / 2.0), length(&(high - low)) / 2.0))
        });
        // A tree's boxes lie within one of its units from its centre. No length below has had more than 64 roundings,
        // and none is made from any larger than these.
        let radii: f64 = trees.iter().map(|tree| length(&tree.frame.centre) + 2.0 / tree.frame.scale).sum();
        let travel = rates[0].speed * (motion.end() - 1.0);
        let rounding = pow2(-46) * (radii + 4.0 * motion.magnitude() + travel) + f64::MIN_POSITIVE;
        let leaf_size = |tree: BvhNodes| 0.25 / (tree.frame.scale * (tree.nodes.len() as f64).sqrt());
        Self {
            trees,
            motion,
            max_distance: 1.001 * max_distance + rounding,
            accelerations: rates.map(|rates| rates.acceleration),
            straightness: min(leaf_size(trees[0]), leaf_size(trees[1])) / 4.0,
        }
    }

    /// Passes `visitor` the pairs from the time `from` to `limit`, some of them more than once.
    pub fn run(&self, [from, mut limit]: [f64; 2], visitor: &mut dyn CastVisitor) -> Result<()> {
        // The steps are taken in order, so each starts where the last one ended.
        let mut steps = ArrayVec::<(f64, [AffineRows; 2], u32), { MOST_HALVINGS as usize + 1 }>::new();
        steps.push((self.motion.end(), self.views(self.motion.end()), 0));
        let (mut start, mut first) = (from, self.views(from));
        while let Some((end, last, halvings)) = steps.pop().filter(|_| start <= limit) {
            let bends = self.accelerations.map(|most| most * (end - start) * (end - start) / 8.0);
            let step = TimeStep { traversal: self, start, length: end - start, ends: [first, last], bends };
            if max(bends[0], bends[1]) <= self.straightness || halvings == MOST_HALVINGS {
                limit = dispatch!(simd => step.traverse(simd, limit, visitor))?;
            } else if step.test(baseline(), 0, &self.trees[0].nodes[0], Slot::ROOT, [0.0, 1.0]).0 != 0 {
                let middle = (start + end) / 2.0;
                steps.extend([(end, last, halvings + 1), (middle, self.views(middle), halvings + 1)]);
                continue;
            }
            (start, first) = (end, last);
        }
        Ok(())
    }

    fn views(&self, time: f64) -> [AffineRows; 2] {
        let (poses, frames) = (self.motion.at(time), self.trees.map(|tree| tree.frame));
        let apart = poses[1].apply(&frames[1].centre) - poses[0].apply(&frames[0].centre);
        [(0, apart), (1, -apart)].map(|(own, apart)| {
            let inverse = poses[own].inverse_rotation();
            let (rotation, shift): (_, Vec3) = (inverse * poses[1 - own].rotation(), inverse * apart);
            each3!(k => [rotation[(k, 0)], rotation[(k, 1)], rotation[(k, 2)], shift[k]])
        })
    }
}

/// The rows of the map from the other tree to one's own, each measured from its centre in its items' lengths.
type AffineRows = [[f64; 4]; 3];

struct TimeStep<'a> {
    traversal: &'a CastTraversal<'a>,
    start: f64,
    length: f64,
    /// The maps between the trees, indexed by end of the step, then by tree.
    ends: [[AffineRows; 2]; 2],
    /// How far a path deviates from its chord, for each tree.
    bends: [f64; 2],
}

#[derive(Clone, Copy)]
struct CastEntry {
    slots: [Slot; 2],
    /// The times at which the boxes may be near, as fractions of the step.
    interval: [f64; 2],
}

/// The centres and half extents of some boxes.
type Lanes<S> = [[f64x4<S>; 3]; 2];

#[inline(always)]
fn centred<S: Simd>(scale: f64, face: impl Fn(usize, usize) -> f64x4<S>) -> Lanes<S> {
    [each3!(k => (face(k, 1) + face(k, 0)) * (0.5 / scale)), each3!(k => (face(k, 1) - face(k, 0)) * (0.5 / scale))]
}

impl TimeStep<'_> {
    #[inline(always)]
    fn traverse<S: Simd>(&self, simd: S, mut limit: f64, visitor: &mut dyn CastVisitor) -> Result<f64> {
        let trees = &self.traversal.trees;
        let mut tests = Tally::new(Work::BoxTests);
        let mut stack = ArrayVec::<CastEntry, { 2 * WIDTH * MAX_DEPTH }>::new();
        stack.push(CastEntry { slots: [Slot::ROOT; 2], interval: [0.0, 1.0] });
        let small = 16.0 / max(trees[0].frame.scale, trees[1].frame.scale);
        while let Some(CastEntry { slots, interval }) = stack.pop() {
            let interval = [interval[0], min(interval[1], (limit - self.start) / self.length + pow2(-38))];
            if interval[0] > interval[1] {
                continue;
            }
            let [(a, size_a), (b, size_b)] = [0, 1].map(|side| {
                let (node, lane) = slots[side].find(trees[side].nodes);
                let size: f32 = (0..3).map(|k| node.faces[k][1][lane] - node.faces[k][0][lane]).sum();
                (node.children[lane], f64::from(size) / trees[side].frame.scale)
            });
            if max(size_a, size_b) <= small && visitor.are_parted(slots) {
                continue;
            }
            if a.is_leaf() && b.is_leaf() {
                let times = interval.map(|fraction| self.start + fraction * self.length);
                limit = visitor.visit([a.number(), b.number()], times)?;
                continue;
            }
            let own = usize::from(a.is_leaf() || (!b.is_leaf() && size_b > size_a));
            let number = [a, b][own].number();
            let (node, base) = (&trees[own].nodes[number], stack.len());
            tests.add_lanes(node.mask);
            let (mask, intervals) = self.test(simd, own, node, slots[1 - own], interval);
            for lane in lanes(mask) {
                let mut entry = CastEntry { slots, interval: [intervals[0][lane % WIDTH], intervals[1][lane % WIDTH]] };
                entry.slots[own] = Slot::new(number, lane);
                push_sorted(&mut stack, base, entry, |entry| entry.interval[0] as f32);
            }
        }
        Ok(limit)
    }

    /// The children of a node of the tree `own` that may come near a box of the other within `interval`, and when.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, own: usize, node: &Node, other: Slot, interval: [f64; 2]) -> (u32, [[f64; 8]; 2]) {
        let trees = &self.traversal.trees;
        let (parent, lane) = other.find(trees[1 - own].nodes);
        let other = centred(
            trees[1 - own].frame.scale,
            #[inline(always)]
            |k, side| f64x4::splat(simd, parent.faces[k][side][lane].into()),
        );
        let (mut mask, mut intervals) = (0, [[0.0; WIDTH]; 2]);
        for first in [0, 4] {
            if node.mask >> first == 0 {
                break;
            }
            let children = centred(
                trees[own].frame.scale,
                #[inline(always)]
                |k, side| {
                    let faces = &node.faces[k][side][first..];
                    f64x4::simd_from(simd, [faces[0].into(), faces[1].into(), faces[2].into(), faces[3].into()])
                },
            );
            let mut open = [f64x4::splat(simd, interval[0]), f64x4::splat(simd, interval[1])];
            self.clip(own, &children, &other, &mut open);
            if open[0].simd_le(open[1]).to_bitmask() != 0 {
                self.clip(1 - own, &other, &children, &mut open);
            }
            mask |= (open[0].simd_le(open[1]).to_bitmask() as u32) << first;
            (0..2).for_each(|end| intervals[end][first..][..4].copy_from_slice(&open[end].to_array()));
        }
        (mask & node.mask, intervals)
    }

    /// Narrows `open` to the times at which no axis of the tree `own` certainly separates its boxes from the other's.
    #[inline(always)]
    fn clip<S: Simd>(&self, own: usize, [centre, half]: &Lanes<S>, other: &Lanes<S>, open: &mut [f64x4<S>; 2]) {
        let max_distance = self.traversal.max_distance + self.bends[own];
        // By end, then by axis.
        let (mut offsets, mut extents) = ([*centre; 2], [*half; 2]);
        for end in 0..2 {
            for k in 0..3 {
                let ([at, sides], r) = (other, &self.ends[end][own][k]);
                offsets[end][k] = at[0].mul_add(r[0], at[1].mul_add(r[1], at[2].mul_add(r[2], -centre[k] + r[3])));
                let extent = sides[0].mul_add(r[0].abs(), sides[1].mul_add(r[1].abs(), half[k]));
                extents[end][k] = sides[2].mul_add(r[2].abs(), extent);
            }
        }
        for k in 0..3 {
            let near = [extents[0][k] + max_distance, extents[1][k] + max_distance];
            narrow(open, offsets[0][k] - near[0], offsets[1][k] - near[1]);
            narrow(open, -offsets[0][k] - near[0], -offsets[1][k] - near[1]);
        }
        // Those axes let boxes be √3 times the search distance apart. A seventh axis is the shortest vector between
        // them at the end of the interval, when they are nearest if they are closing.
        let axis = each3!(k => {
            let offset = (offsets[1][k] - offsets[0][k]).mul_add(open[1].max(0.0), offsets[0][k]);
            (offset.abs() - extents[0][k]).max(0.0).copysign(offset)
        });
        let (slants, least) =
            (each3!(k => axis[k].abs()), (fused_dot(&axis, &axis) + pow2(-1000)).sqrt() * max_distance);
        let first = fused_dot(&axis, &offsets[0]) - fused_dot(&slants, &extents[0]) - least;
        narrow(open, first, fused_dot(&axis, &offsets[1]) - fused_dot(&slants, &extents[1]) - least);
    }
}

/// Narrows `open` to where a gap is not positive, given its values at both ends of the step.
#[inline(always)]
fn narrow<S: Simd>(open: &mut [f64x4<S>; 2], first: f64x4<S>, last: f64x4<S>) {
    presimplified!(first.simd, {
        // If the gap is positive at both ends, either bound empties the interval.
        let (crossing, is_first_apart, is_last_apart) = (first / (first - last), first.simd_gt(0.0), last.simd_gt(0.0));
        open[0] = is_first_apart.select(open[0].max(is_last_apart.select(first + 2.0, crossing)), open[0]);
        open[1] = is_last_apart.select(open[1].min(is_first_apart.select(-last, crossing)), open[1]);
    })
}
