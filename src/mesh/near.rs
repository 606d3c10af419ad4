//! The triangles of two meshes that come near the other mesh.

use super::{PosedMesh, leaf};
use crate::bvh::Slot;
use crate::bvh::pair::{BvhPair, LeafPairVisitor, TraversalMode};
use crate::math::{Aabb, Triangle, Vec3, max, min};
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
    let closest = dispatch!(simd => Closest::of(simd, a, b));
    let gap = max(closest.distance - closest.error, 0.0);
    (if gap > 0.0 && tri_tri(a, b) { 0.0 } else { gap }, closest.points(a, b))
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
    is_near: [Vec<bool>; 2],
    context: &'a Context<'a>,
}

impl LeafPairVisitor for NearSearch<'_> {
    const MODE: TraversalMode = TraversalMode::Nearest;

    fn max_distance(&self) -> f64 {
        self.reach
    }

    #[inline(never)]
    fn visit<S: Simd>(&mut self, _: S, a: usize, b: usize) -> ControlFlow<()> {
        let leaves = [&self.meshes[0].mesh.leaves()[a], &self.meshes[1].mesh.leaves()[b]];
        let is_marked =
            |side: usize| lanes(leaves[side].mask).all(|lane| self.is_near[side][leaves[side].indices[lane] as usize]);
        if !(is_marked(0) && is_marked(1)) {
            let posed = [0, 1].map(|side| leaves[side].posed(baseline(), self.meshes[side].pose));
            for (i, j) in lanes(leaf::tested(leaves[0].mask)).flat_map(|i| lanes(leaves[1].mask).map(move |j| (i, j))) {
                let [first, second] = [leaves[0].indices[i] as usize, leaves[1].indices[j] as usize];
                let [a, b] = [leaf::triangle(&posed[0], i), leaf::triangle(&posed[1], j)];
                let is_known = self.is_near[0][first] && self.is_near[1][second];
                if !is_known && may_be_within(&a, &b, self.reach) && triangle_gap(&a, &b).0 <= self.reach {
                    (self.is_near[0][first], self.is_near[1][second]) = (true, true);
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
    let mut search = NearSearch { meshes: [a, b], reach, is_near, context };
    if let (Some(first), Some(second)) = (&a.mesh.tree, &b.mesh.tree) {
        let trees = BvhPair::new([first.boxes(), second.boxes()], [a.pose, b.pose]);
        _ = dispatch!(simd => trees.traverse(simd, Slot::ROOT, &mut search));
    }
    context.check().map(|()| search.is_near)
}
