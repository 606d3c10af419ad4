//! The parts of a posed mesh that lie near a box or a plane, or farthest along a direction.

use super::PosedMesh;
use super::leaf;
use crate::bvh::Slot;
use crate::bvh::pair::{BvhPair, LeafPairVisitor, LoneBox, TraversalMode};
use crate::math::ring::dot;
use crate::math::{self, Aabb, Mat3, Plane, Pose, Triangle, Vec3, pow2, wide};
use crate::runtime::error::Result;
use crate::runtime::simd::*;
use std::ops::ControlFlow::{self, Break, Continue};

/// Receives a posed triangle with its index, and returns the new search distance, or `None` to stop.
type VisitTriangle<'a> = &'a mut dyn FnMut(u32, &Triangle) -> Result<Option<f64>>;

struct RegionSearch<'a> {
    mesh: PosedMesh<'a>,
    max_distance: f64,
    visit: VisitTriangle<'a>,
    outcome: Result<()>,
}

impl LeafPairVisitor for RegionSearch<'_> {
    const MODE: TraversalMode = TraversalMode::Nearest;

    #[inline(always)]
    fn max_distance(&self) -> f64 {
        self.max_distance
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, number: usize, _: usize) -> ControlFlow<()> {
        let leaf = &self.mesh.mesh.leaves()[number];
        let corners = leaf.posed(simd, self.mesh.pose);
        for lane in lanes(leaf::tested(leaf.mask)) {
            match (self.visit)(leaf.indices[lane], &leaf::triangle(&corners, lane)) {
                Ok(Some(max_distance)) => self.max_distance = max_distance,
                outcome => {
                    self.outcome = outcome.map(drop);
                    return Break(());
                }
            }
        }
        Continue(())
    }
}

impl PosedMesh<'_> {
    /// Passes `visit` every triangle that may be within `max_distance` of a posed box, roughly nearest first. Returns
    /// whether `visit` stopped the search.
    pub fn visit_near(self, bounds: &Aabb, pose: &Pose, max_distance: f64, visit: VisitTriangle) -> Result<bool> {
        let Some(tree) = &self.mesh.tree else { return Ok(false) };
        let lone = LoneBox::new(bounds);
        let trees = BvhPair::new([tree.boxes(), lone.boxes()], [self.pose, pose]);
        let mut near = RegionSearch { mesh: self, max_distance, visit, outcome: Ok(()) };
        let flow = dispatch!(simd => trees.traverse(simd, Slot::ROOT, &mut near));
        near.outcome.map(|()| flow.is_break())
    }

    /// [`PosedMesh::visit_near`] for a triangle.
    pub fn visit_near_triangle(self, corners: &Triangle, max_distance: f64, visit: VisitTriangle) -> Result<bool> {
        let (bounds, pose) = oriented_box(corners);
        self.visit_near(&bounds.grown(pow2(-48) * bounds.magnitude()), &pose, max_distance, visit)
    }

    /// Passes `visit` every posed triangle that may intersect a plane, with its index.
    pub fn visit_near_plane(self, plane: &Plane, mut visit: impl FnMut(u32, &Triangle) -> Result<()>) -> Result<()> {
        let Some(tree) = &self.mesh.tree else { return Ok(()) };
        tree.along_plane(self.pose, plane, |leaf| {
            let corners = leaf.posed(baseline(), self.pose);
            lanes(leaf::tested(leaf.mask))
                .try_for_each(|lane| visit(leaf.indices[lane], &leaf::triangle(&corners, lane)))
        })
    }

    /// The support point: the posed corner that is farthest along a unit vector. A tie goes to the first corner of the
    /// lowest triangle.
    pub fn support(self, dir: &Vec3) -> Option<Vec3> {
        let mut best: Option<(f64, (u32, usize), Vec3)> = None;
        self.mesh.tree.as_ref()?.find_support(self.pose, dir, |leaf| {
            let mask = leaf::tested(leaf.mask);
            for (corner, points) in leaf.posed(baseline(), self.pose).iter().enumerate() {
                let heights = dot(&wide::splat(baseline(), dir), points);
                let reaching = heights.simd_ge(best.map_or(f64::NEG_INFINITY, |best| best.0)).to_bitmask() as u32;
                for lane in lanes(reaching & mask) {
                    let (height, key) = (heights[lane % 4], (leaf.indices[lane % 4], corner));
                    if best.is_none_or(|(top, first, _)| height > top || (height == top && key < first)) {
                        best = Some((height, key, wide::lane(points, lane % 4)));
                    }
                }
            }

            best.map_or(f64::NEG_INFINITY, |best| best.0)
        });
        best.map(|best| best.2)
    }
}

/// A box around a triangle, along its longest side.
fn oriented_box(corners: &Triangle) -> (Aabb, Pose) {
    let sides = [0, 1, 2].map(|k| corners[(k + 1) % 3] - corners[k]);
    let longest = (1..3).fold(0, |best, k| if sides[k].norm_squared() > sides[best].norm_squared() { k } else { best });
    let along = math::unit(&sides[longest]).unwrap_or(Vec3::x());
    let rough = along.cross(&sides[(longest + 1) % 3]);
    let normal = math::unit(&along.cross(&rough.cross(&along))).unwrap_or_else(|| math::tangents(&along)[0]);
    let axes = Mat3::from_columns(&[along, normal.cross(&along), normal]);
    (Aabb::of_triangle(&corners.map(|corner| axes.tr_mul(&(corner - corners[0])))), Pose::in_range(&axes, &corners[0]))
}
