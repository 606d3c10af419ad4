//! The leaves near a point, nearest first. The point is in the items' own coordinates.

use super::node::{Child, WIDTH};
use super::{MAX_DEPTH, Tree, push_sorted};
use crate::math::{Vec3, largest, min, pow2};
use crate::simd::*;
use crate::stats::{Tally, Work};
use arrayvec::ArrayVec;

impl<Leaf> Tree<Leaf> {
    /// Offers `visit` each leaf that may be within `reach` of `point`. It returns the new reach, or a negative one.
    #[inline(always)]
    pub fn near_point<S: Simd>(&self, simd: S, point: &Vec3, reach: f64, mut visit: impl FnMut(&Leaf) -> f64) {
        // Moving a very far point closer only shortens its distances, and keeps their squares finite.
        let local = ((point - self.frame.centre) * self.frame.scale).map(|x| x.clamp(-pow2(60), pow2(60)));
        // Narrowing moves the point by 2^-24 of itself, and a distance has under eight more such roundings.
        let limit_for = |reach: f64| {
            let local_reach = min(reach * self.frame.scale * (1.0 + pow2(-20)) + pow2(-22) * largest(&local), pow2(63));
            if reach < 0.0 { -1.0 } else { (local_reach * local_reach + pow2(-120)) as f32 }
        };
        let (at, mut limit) = (each3!(k => local[k] as f32), limit_for(reach));
        let mut tests = Tally::new(Work::BoxTests);
        let mut stack = ArrayVec::<(Child, f32), { WIDTH * MAX_DEPTH }>::new();
        stack.push((self.nodes[0].children[0], 0.0));
        while let Some((child, squared)) = stack.pop() {
            if squared > limit {
                continue;
            }
            if child.is_leaf() {
                limit = limit_for(visit(&self.leaves[child.number()]));
                continue;
            }
            let (node, base) = (&self.nodes[child.number()], stack.len());
            tests.add_lanes(node.mask);
            let [x, y, z] = each3!(k => {
                let [low, high] = [f32x8::simd_from(simd, node.faces[k][0]), f32x8::simd_from(simd, node.faces[k][1])];
                (low - at[k]).max(-high + at[k]).max(0.0)
            });
            let squares = x.mul_add(x, y.mul_add(y, z * z));
            let (mask, squares) = (squares.simd_le(limit).to_bitmask() as u32 & node.mask, squares.to_array());
            for lane in lanes(mask) {
                push_sorted(&mut stack, base, (node.children[lane % WIDTH], squares[lane % WIDTH]), |entry| entry.1);
            }
        }
    }
}
