//! The support query: the leaves that may extend farthest along a direction.

use super::node::{Child, WIDTH};
use super::{Bvh, MAX_DEPTH, push_sorted};
use crate::math::{Pose, Vec3, pow2};
use crate::runtime::simd::lanes;
use crate::runtime::stats::{Tally, Work};
use arrayvec::ArrayVec;

impl<Leaf> Bvh<Leaf> {
    /// Passes `visit` each leaf whose posed items may have the greatest height along the unit vector `dir`. `visit`
    /// returns the greatest height so far.
    pub fn find_support(&self, pose: &Pose, dir: &Vec3, mut visit: impl FnMut(&Leaf) -> f64) {
        let (frame, local) = (&self.frame, pose.rotation().tr_mul(dir));
        // Posing the items and the centre, and taking the height of each, rounds by less than this.
        let base = dir.dot(&pose.apply(&frame.centre)) + 8.0 * pose.rounding(frame.magnitude);
        // Heights above the base, in the tree's unit, are kept negated so that the highest is on top.
        let mut tests = Tally::new(Work::BoxTests);
        let mut stack = ArrayVec::<(Child, f32), { WIDTH * MAX_DEPTH }>::new();
        stack.push((self.nodes[0].children[0], f32::NEG_INFINITY));
        let (mut best, unit) = (f64::NEG_INFINITY, 1.0 / frame.scale);
        let is_below = |depth: f32, best: f64| base - f64::from(depth) * unit < best;
        while let Some((child, depth)) = stack.pop() {
            if is_below(depth, best) {
                continue;
            }
            if child.is_leaf() {
                best = visit(&self.leaves[child.number()]);
                continue;
            }
            let (node, bottom) = (&self.nodes[child.number()], stack.len());
            tests.add_lanes(node.mask);
            let depths: [f32; WIDTH] = std::array::from_fn(|lane| (-node.height(lane, &local) - pow2(-48)) as f32);
            // Narrowing may have raised a depth by 2^-24 of itself.
            let depths = depths.map(|depth| depth - depth.abs() * f32::EPSILON);
            let open = (0..WIDTH).fold(0, |open, lane| open | u32::from(!is_below(depths[lane], best)) << lane);
            for lane in lanes(open & node.mask) {
                push_sorted(&mut stack, bottom, (node.children[lane], depths[lane]), |entry| entry.1);
            }
        }
    }
}
