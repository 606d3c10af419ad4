//! The parts of a posed mesh that lie near a box or a plane, or farthest along a direction.

use super::Posed;
use super::leaf;
use crate::bvh::Slot;
use crate::bvh::pair::{Couple, Goal, LoneBox, Visitor};
use crate::error::Result;
use crate::math::{Aabb, Plane, Pose, Triangle, Vec3};
use crate::simd::*;
use std::ops::ControlFlow::{self, Break, Continue};

/// Takes a posed triangle with its index, and gives the new reach, or `None` to stop.
type Visit<'a> = &'a mut dyn FnMut(u32, &Triangle) -> Result<Option<f64>>;

struct Near<'a> {
    mesh: Posed<'a>,
    reach: f64,
    visit: Visit<'a>,
    outcome: Result<()>,
}

impl Visitor for Near<'_> {
    const GOAL: Goal = Goal::Nearest;

    #[inline(always)]
    fn reach(&self) -> f64 {
        self.reach
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, number: usize, _: usize) -> ControlFlow<()> {
        let leaf = &self.mesh.mesh.leaves()[number];
        let corners = leaf.posed(simd, self.mesh.pose);
        for lane in lanes(leaf::tested(leaf.mask)) {
            match (self.visit)(leaf.indices[lane], &leaf::triangle(&corners, lane)) {
                Ok(Some(reach)) => self.reach = reach,
                stop => {
                    self.outcome = stop.map(drop);
                    return Break(());
                }
            }
        }
        Continue(())
    }
}

impl Posed<'_> {
    /// Shows `visit` every triangle that may be within `reach` of a posed box, roughly nearest first.
    /// Returns whether it stopped the search.
    pub fn visit_near(self, bounds: &Aabb, pose: &Pose, reach: f64, visit: Visit) -> Result<bool> {
        let Some(tree) = &self.mesh.tree else { return Ok(false) };
        let lone = LoneBox::new(bounds);
        let couple = Couple::new([tree.boxes(), lone.boxes()], [self.pose, pose]);
        let mut near = Near { mesh: self, reach, visit, outcome: Ok(()) };
        let flow = dispatch!(simd => couple.walk(simd, Slot::ROOT, &mut near));
        near.outcome.map(|()| flow.is_break())
    }

    /// Shows `visit` every posed triangle that may meet a plane, with its index.
    pub fn visit_near_plane(self, plane: &Plane, mut visit: impl FnMut(u32, &Triangle) -> Result<()>) -> Result<()> {
        let Some(tree) = &self.mesh.tree else { return Ok(()) };
        tree.along_plane(self.pose, plane, |leaf| {
            let corners = leaf.posed(baseline(), self.pose);
            lanes(leaf::tested(leaf.mask))
                .try_for_each(|lane| visit(leaf.indices[lane], &leaf::triangle(&corners, lane)))
        })
    }

    /// The posed corner that is farthest along a unit vector; on a tie, the first of the lowest triangle.
    pub fn support(self, dir: &Vec3) -> Option<Vec3> {
        let mut best: Option<(f64, (u32, usize), Vec3)> = None;
        self.mesh.tree.as_ref()?.climb(self.pose, dir, |leaf| {
            for lane in lanes(leaf::tested(leaf.mask)) {
                for (corner, point) in leaf.triangle(lane).map(|point| self.pose.apply(&point)).into_iter().enumerate()
                {
                    let (height, key) = (dir.dot(&point), (leaf.indices[lane], corner));
                    if best.is_none_or(|(top, first, _)| height > top || (height == top && key < first)) {
                        best = Some((height, key, point));
                    }
                }
            }
            best.map_or(f64::NEG_INFINITY, |best| best.0)
        });
        best.map(|best| best.2)
    }
}
