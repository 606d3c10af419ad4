//! The patch of the barrier along a path, and how far either can be bent without parting them.

use super::path::Step;
use super::{CREASE, CrossingSearch, Foot};
use crate::exact::{Sign, orient3d, orient3d_each};
use crate::math::{Aabb, Triangle, Vec3};
use crate::primitive::closest::Closest;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::HalfEdge;
use rustc_hash::FxHashSet;

/// The most pairs of a path's segment and a patch's triangle, to prove a crossing and to find a longer margin for one.
const MOST_WORK: [usize; 2] = [1 << 22, 1 << 14];

/// A point of the path and one of the patch that are as far apart as the margin, with their triangles.
#[derive(Clone, Copy)]
pub struct Margin {
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
}

/// The distance between two triangles, segments or points that do not intersect, and their closest points. It errs by
/// 2^-46 of their size, which is far below the rounding tolerance.
#[inline(never)]
pub fn closest(a: &Triangle, b: &Triangle) -> (f64, [Vec3; 2]) {
    let found = Closest::between(a, b);
    (found.distance, found.points(a, b))
}

impl CrossingSearch<'_> {
    /// The margin of a path, up to `reach`, against the patch that grows from `first`. `None` if the path does not pass
    /// through it, or passes within `least` of its border.
    pub(super) fn margin(&self, path: &[Step], first: Foot, reach: f64, least: f64) -> Result<Option<Margin>> {
        let most_work = MOST_WORK[usize::from(least > self.query.tolerance)];
        let (mut patch, mut members) = (memory::collect([first])?, FxHashSet::default());
        memory::reserve(&mut members, 1)?;
        members.insert(first.triangle);
        let mut nearest = (f64::INFINITY, Margin { points: [Vec3::zeros(); 2], triangles: [None; 2] });
        let mut offer = |(distance, points): (f64, [Vec3; 2]), triangles| {
            if distance < nearest.0 {
                nearest = (distance, Margin { points, triangles });
            }
        };

        // The border is made of the edges that an odd number of the patch's triangles have. Only those in reach matter.
        let is_border = |members: &FxHashSet<u32>, edge: HalfEdge| {
            self.barrier.solid.across(edge).filter(|other| members.contains(&other.triangle())).count() % 2 == 0
        };
        let (mut near_edges, mut done) = (Vec::new(), 0);
        while let Some(&foot) = patch.get(done) {
            self.context.check()?;
            done += 1;
            if done * path.len() > most_work {
                return Ok(None);
            }
            for edge in HalfEdge::of(foot.triangle) {
                let Some((found, step)) = self.nearest_step(path, edge, reach) else { continue };
                near_edges.try_push((edge, found))?;
                if !is_border(&members, edge) {
                    continue;
                }
                // A smooth surface is not followed around to its far side, but a fold is taken however sharp it is.
                let is_wanted = |next: &Foot| {
                    next.normal.dot(&step.foot.normal) > CREASE
                        || next.normal.dot(&foot.normal) <= CREASE
                        || foot.normal.dot(&step.foot.normal) <= CREASE
                };
                match self.across(&foot, edge).filter(is_wanted) {
                    Some(next) => {
                        memory::reserve(&mut members, 1)?;
                        if members.insert(next.triangle) {
                            patch.try_push(next)?;
                        }
                    }
                    None if found.0 <= least => return Ok(None),
                    None => {}
                }
            }
        }
        for &(edge, found) in near_edges.iter().filter(|near| is_border(&members, near.0)) {
            offer(found, [None, Some(edge.triangle())]);
        }

        // The count is exact for a path that is shifted off all edges, by far less than any margin.
        let shift = Vec3::new(0.7129, -0.4421, 0.3271) * (self.query.rounding_tolerance / 16.0);
        let mut is_odd = false;
        for foot in &patch {
            self.context.check()?;
            let triangle = self.barrier.topology.triangle(foot.triangle);
            for end in [&path[0], &path[path.len() - 1]] {
                offer(closest(&[end.point; 3], &triangle), [Some(end.triangle), Some(foot.triangle)]);
            }
            for pair in path.windows(2) {
                let Some(passes) = passes_through(&(pair[0].point + shift), &(pair[1].point + shift), &triangle) else {
                    return Ok(None);
                };
                is_odd ^= passes;
            }
        }
        let (distance, mut margin) = nearest;
        if distance > reach {
            margin.points[0] = margin.points[1] + (margin.points[0] - margin.points[1]) * (reach / distance);
            margin.triangles[0] = None;
        }
        Ok(is_odd.then_some(margin))
    }

    /// The distance from the path to an edge with their closest points, and the step there, if that is within reach.
    fn nearest_step(&self, path: &[Step], edge: HalfEdge, reach: f64) -> Option<((f64, [Vec3; 2]), Step)> {
        let edge = self.barrier_edge(edge);
        let bounds = Aabb::of_triangle(&edge).grown(reach);
        let measure = |pair: &[Step]| {
            let segment = [pair[0].point, pair[1].point, pair[1].point];
            bounds.meets(&Aabb::of_triangle(&segment)).then(|| (closest(&segment, &edge), pair[0]))
        };
        path.windows(2).filter_map(measure).filter(|near| near.0.0 <= reach).min_by(|a, b| a.0.0.total_cmp(&b.0.0))
    }
}

/// Whether a segment passes through a triangle. `None` if it may touch it otherwise.
fn passes_through(p: &Vec3, q: &Vec3, triangle: &Triangle) -> Option<bool> {
    let [from, to, _] = orient3d_each(triangle, &[*p, *q, *q]);
    if from == to {
        return Some(false);
    }
    let turns = [0, 1, 2].map(|at| orient3d(p, q, &triangle[at], &triangle[(at + 1) % 3]));
    let is_missed = turns.contains(&Sign::Positive) && turns.contains(&Sign::Negative);
    (is_missed || ![from, to, turns[0], turns[1], turns[2]].contains(&Sign::Zero)).then_some(!is_missed)
}
