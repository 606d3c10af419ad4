//! The leaves near a point, nearest first. The point is in the items' own coordinates.

use super::Bvh;
use crate::math::{Vec3, max_abs, min, pow2};
use crate::runtime::simd::*;

impl<Leaf> Bvh<Leaf> {
    /// Passes `visit` each leaf that may be within `max_distance` of `point`. `visit` returns the new limit, or a
    /// negative number to stop.
    #[inline(always)]
    pub fn near_point<S: Simd>(&self, simd: S, point: &Vec3, max_distance: f64, mut visit: impl FnMut(&Leaf) -> f64) {
        // Moving a very far point closer only shortens its distances, and keeps their squares finite.
        let local = ((point - self.frame.centre) * self.frame.scale).map(|x| x.clamp(-pow2(60), pow2(60)));
        // Narrowing moves the point by 2^-24 of itself, and a distance has under eight more such roundings.
        let limit_for = |max_distance: f64| {
            let local_distance =
                min(max_distance * self.frame.scale * (1.0 + pow2(-20)) + pow2(-22) * max_abs(&local), pow2(63));
            if max_distance < 0.0 { -1.0 } else { (local_distance * local_distance + pow2(-120)) as f32 }
        };
        let at = each3!(k => local[k] as f32);
        self.descend(
            limit_for(max_distance),
            #[inline(always)]
            |node, limit| {
                let [x, y, z] = each3!(k => {
                    let faces = |side: usize| f32x8::simd_from(simd, node.faces[k][side]);
                    (faces(0) - at[k]).max(-faces(1) + at[k]).max(0.0)
                });
                let squares = x.mul_add(x, y.mul_add(y, z * z));
                (squares.simd_le(limit).to_bitmask() as u32, squares.to_array())
            },
            #[inline(always)]
            |leaf, limit| *limit = limit_for(visit(leaf)),
        );
    }
}
