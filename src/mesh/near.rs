//! The triangles of two meshes that come near the other mesh.

use super::distance_bounds::LeafLowerBounds;
use super::{PosedMesh, leaf};
use crate::bvh::Slot;
use crate::bvh::pair::{BvhPair, LeafPairVisitor, TraversalMode};
use crate::math::{Aabb, Triangle, Vec3, max, max_abs, min, pow2};
use crate::primitive::closest::Closest;
use crate::primitive::tri_tri::tri_tri;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::*;
use std::ops::ControlFlow::{self, Break, Continue};

/// A lower bound on the distance of two triangles, and their closest points unless they intersect.
#[inline(never)]
pub fn triangle_gap(a: &Triangle, b: &Triangle) -> (f64, [Vec3; 2]) {
    let closest = Closest::between(a, b);
    let gap = max(closest.distance - closest.error, 0.0);
    (if gap > 0.0 && tri_tri(a, b) { 0.0 } else { gap }, closest.points(a, b))
}

/// Whether [`triangle_gap`] is at most `reach`.
#[inline(never)]
fn are_within(a: &Triangle, b: &Triangle, reach: f64) -> bool {
    let closest = Closest::between(a, b);
    closest.distance - closest.error <= reach || tri_tri(a, b)
}

/// Whether one triangle is more than `reach` from another along that one's normal. Any direction would do, so the
/// normal of a sliver may be wrong.
#[inline(always)]
pub fn is_beyond_plane([p, q, r]: &Triangle, other: &Triangle, reach: f64) -> bool {
    let normal = (q - p).cross(&(r - p));
    let [a, b, c] = other.map(|corner| normal.dot(&(corner - p)));
    let own = max(normal.dot(&(q - p)).abs(), normal.dot(&(r - p)).abs());
    let beyond = max(min(min(a, b), c), -max(max(a, b), c)) - own;
    beyond > 0.0 && beyond * beyond > reach * reach * normal.norm_squared()
}

/// False only if two triangles are more than `reach` apart, by their boxes or their planes.
#[inline(always)]
pub fn may_be_within(a: &Triangle, b: &Triangle, reach: f64) -> bool {
    Aabb::of_triangle(a).grown(reach).meets(&Aabb::of_triangle(b))
        && !is_beyond_plane(a, b, reach)
        && !is_beyond_plane(b, a, reach)
}

struct NearSearch<'a> {
    meshes: [PosedMesh<'a>; 2],
    reach: f64,
    /// Covers the errors of a lower bound and of a gap.
    rounding: f64,
    is_near: [Vec<bool>; 2],
    context: &'a Context<'a>,
}

impl LeafPairVisitor for NearSearch<'_> {
    const MODE: TraversalMode = TraversalMode::AllWithin;

    fn max_distance(&self) -> f64 {
        self.reach
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, a: usize, b: usize) -> ControlFlow<()> {
        let leaves = [&self.meshes[0].mesh.leaves()[a], &self.meshes[1].mesh.leaves()[b]];
        let is_marked =
            |is_near: &[Vec<bool>; 2], side: usize, lane: usize| is_near[side][leaves[side].indices[lane % 4] as usize];
        if !(0..4).all(|lane| is_marked(&self.is_near, 0, lane) & is_marked(&self.is_near, 1, lane)) {
            let (first, second) =
                (leaves[0].posed(simd, self.meshes[0].pose), leaves[1].posed(simd, self.meshes[1].pose));
            let pairs = leaf::tested(leaf::lane_pairs(leaves[0], leaves[1]));
            let (open, _) = LeafLowerBounds::new(simd, &first, &second).of_each(pairs, self.reach + self.rounding);
            for (i, j) in lanes(open).map(|pair| (pair / 4, pair % 4)) {
                let is_known = is_marked(&self.is_near, 0, i) && is_marked(&self.is_near, 1, j);
                if !is_known && are_within(&leaf::triangle(&first, i), &leaf::triangle(&second, j), self.reach) {
                    self.is_near[0][leaves[0].indices[i % 4] as usize] = true;
                    self.is_near[1][leaves[1].indices[j] as usize] = true;
                }
            }
        }
        if self.context.poll() { Break(()) } else { Continue(()) }
    }
}

/// By mesh and by triangle: whether it is within `reach` of the other mesh, but for rounding. All are, for a mesh that
/// is not `wanted`.
pub fn near_triangles(
    a: PosedMesh,
    b: PosedMesh,
    reach: f64,
    wanted: [bool; 2],
    context: &Context,
) -> Result<[Vec<bool>; 2]> {
    let is_near =
        [memory::filled(a.mesh.triangle_count, !wanted[0])?, memory::filled(b.mesh.triangle_count, !wanted[1])?];
    // They come to under `32 u + 256 u` of a coordinate difference. A posed coordinate is under twice a mesh's own,
    // plus the translation.
    let magnitude = |posed: PosedMesh| 2.0 * posed.mesh.bounds.magnitude() + max_abs(&posed.pose.translation());
    let rounding = pow2(-43) * (magnitude(a) + magnitude(b) + reach);
    let mut search = NearSearch { meshes: [a, b], reach, rounding, is_near, context };
    if let (Some(first), Some(second)) = (&a.mesh.tree, &b.mesh.tree) {
        let trees = BvhPair::new([first.boxes(), second.boxes()], [a.pose, b.pose]);
        _ = dispatch!(simd => trees.traverse(simd, Slot::ROOT, &mut search));
    }
    context.check().map(|()| search.is_near)
}
