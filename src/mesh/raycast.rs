use super::Mesh;
use super::leaf::Leaf;
use crate::bvh::Tree;
use crate::bvh::ray::Placement;
use crate::math::{Pose, Ray};
use crate::primitive::TriangleHit;
use crate::primitive::ray_triangle::Nearest;
use crate::simd::*;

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
        dispatch!(simd => self.kernel(simd, ray, t_max))
    }

    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, ray: &Ray, t_max: f64) -> Option<TriangleHit> {
        let (tree, placement) = self.tree.as_ref()?;
        let mut nearest = Nearest::new(ray, t_max);
        tree.cast(
            simd,
            placement,
            ray,
            t_max,
            #[inline(always)]
            |leaf| {
                let corners = match self.pose {
                    Some(pose) => leaf.posed(simd, pose),
                    None => leaf.corners(simd),
                };
                nearest.offer(simd, &corners, leaf.mask, |lane| leaf.indices[lane] as usize);
                nearest.bound()
            },
        );
        let mut hit = nearest.finish()?;
        if self.pose.is_some_and(Pose::is_mirror) {
            hit.normal = -hit.normal;
        }
        Some(hit)
    }
}
