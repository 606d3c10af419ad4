use super::Mesh;
use super::leaf::{self, Leaf};
use crate::bvh::ray::Placement;
use crate::bvh::{LEAF_SIZE, Tree};
use crate::exact::is_degenerate;
use crate::math::{Pose, Ray, Triangle, outward};
use crate::primitive::ray_triangle::Nearest;
use crate::primitive::{SurfaceHit, TriangleHit, ray_touch};
use crate::simd::*;
use crate::stats::{Tally, Work};

/// A posed mesh, ready for any number of rays.
pub struct Caster<'a> {
    tree: Option<(&'a Tree<Leaf>, Placement)>,
    /// `None` for the identity.
    pose: Option<&'a Pose>,
}

impl<'a> Caster<'a> {
    #[inline(always)]
    pub fn new(mesh: &'a Mesh, pose: Option<&'a Pose>) -> Self {
        Self { tree: mesh.tree.as_ref().map(|tree| (tree, Placement::new(tree, pose))), pose }
    }

    /// The nearest hit with `0 < t <= t_max`. Under a mirror the normal is flipped, so that outward stays outward.
    #[inline]
    pub fn cast(&self, ray: &Ray, t_max: f64) -> Option<TriangleHit> {
        dispatch!(simd => self.kernel(simd, ray, t_max, &mut |_| {}))
    }

    /// The same for the surface of a convex polytope, where a ray that starts on it or runs along it hits too.
    pub fn cast_on_polytope(&self, ray: &Ray, t_max: f64, is_flat: bool) -> Option<SurfaceHit> {
        let mut first: Option<(SurfaceHit, bool)> = None;
        let mut grazes = |triangle: &Triangle| {
            // A ray that runs along a face of a solid has crossed another face at that point, or started there.
            let touch = ray_touch(ray, triangle).filter(|touch| touch.t <= t_max && (is_flat || touch.t == 0.0));
            // On a tie, a triangle with an area has the better normal.
            let order = |(hit, is_degenerate): &(SurfaceHit, bool)| (hit.t, *is_degenerate, hit.normal.data.0);
            let touch = touch.map(|touch| (touch, is_degenerate(triangle)));
            first = touch.filter(|touch| first.is_none_or(|first| order(touch) < order(&first))).or(first);
        };
        let crossing = dispatch!(simd => self.kernel(simd, ray, t_max, &mut grazes));
        let crossing = crossing.map(|TriangleHit { t, point, normal, .. }| SurfaceHit { t, point, normal });
        let mut hit = match (first, crossing) {
            (Some((touch, _)), crossing) if crossing.is_none_or(|crossing| touch.t < crossing.t) => {
                SurfaceHit { normal: outward(touch.normal, self.pose), ..touch }
            }
            _ => crossing?,
        };
        // Both sides of a flat shape are outside. Take the one that faces the ray.
        if is_flat && hit.normal.dot(ray.dir()) > 0.0 {
            hit.normal = -hit.normal;
        }
        Some(hit)
    }

    #[inline(always)]
    fn kernel<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        t_max: f64,
        grazes: &mut impl FnMut(&Triangle),
    ) -> Option<TriangleHit> {
        let mut nearest = Nearest::new(ray, t_max);
        self.search(simd, &mut nearest, 0, grazes);
        let hit = nearest.finish()?;
        Some(TriangleHit { normal: outward(hit.normal, self.pose), ..hit })
    }

    /// Offers the triangles, numbered from `first`, to a search that may take in other meshes too. The caller sees to
    /// the normal under a mirror.
    pub fn offer(&self, nearest: &mut Nearest, first: usize) {
        dispatch!(simd => self.search(simd, nearest, first, &mut |_| {}));
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, nearest: &mut Nearest, first: usize, grazes: &mut impl FnMut(&Triangle)) {
        let Some((tree, placement)) = &self.tree else { return };
        let mut tests = Tally::new(Work::TriangleTests);
        tree.cast(
            simd,
            placement,
            nearest.ray(),
            nearest.bound(),
            #[inline(always)]
            |leaf| {
                tests.add_lanes(leaf.mask);
                let index = |lane: usize| first + leaf.indices[lane % LEAF_SIZE] as usize;
                match self.pose {
                    None => {
                        let member = |lane| (leaf.triangle(lane), index(lane));
                        nearest.offer(simd, &leaf.corners(simd), leaf.mask, member, grazes);
                    }
                    Some(pose) => {
                        let corners = leaf.posed(simd, pose);
                        let member = |lane| (leaf::triangle(&corners, lane), index(lane));
                        nearest.offer(simd, &corners, leaf.mask, member, grazes);
                    }
                }
                nearest.bound()
            },
        );
    }
}
