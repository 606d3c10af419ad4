//! Bodies that pass through each other, though neither is deep in the other: sheets, foils and wires.
//!
//! The proof is a path on one body, the piercer, and a patch of the other's surface, the barrier. The path passes
//! through the patch an odd number of times. Let `m` be the least distance from the path to the patch's border, and
//! from the path's ends to the patch. While either is bent by less than `m`, no end reaches the patch and the path does
//! not slip over its border, so the number stays odd and the bodies stay joined. They cross if `m` is above the
//! tolerance.
//!
//! That holds for any path and any patch, so how they are found only decides which crossings are proven:
//!
//! 1. `starts`: a path starts where two triangles meet, unless they only touch or the barrier is thick there.
//! 2. `path`: from there the path climbs away from the barrier, on both of its sides.
//! 3. `patch`: the patch grows along the path, as far as the barrier's surface is smooth.
//!
//! A barrier with a cavity has a second search: see `vessel`.

mod patch;
mod path;
mod starts;
mod vessel;

use super::depth::{DepthQuery, Witness};
use crate::math::{self, Triangle, Vec3};
use crate::mesh::TrianglePair;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::solid::{HalfEdge, PosedSolidMesh, RelativePose};
use path::{DeadEnds, Step};

/// The first path goes so many tolerances from the barrier, and each next one [`GROWTH`] times as far as the last.
const FIRST_HEIGHT: f64 = 1.1;
const GROWTH: f64 = 4.0;

/// The cosine of the angle between normals above which an edge is smooth, and of that above which it is a crease.
const SMOOTH: f64 = 0.5;
const CREASE: f64 = -0.5;

/// The steps of a path that goes straight through, on all but the finest meshes.
const SHORT_PATH: usize = 8;

/// A witness that two solids cross. Call it only if their depth is within the tolerance.
///
/// `pairs` are the triangles that meet, unless they were too many. `persistent` holds, sorted, each solid's triangles
/// that an inward offset by the tolerance did not take out of the other.
pub fn find(
    solids: [PosedSolidMesh; 2],
    pairs: Option<&[TrianglePair]>,
    persistent: [&[u32]; 2],
    query: DepthQuery,
    context: &Context,
) -> Result<Option<Witness>> {
    let searches = [0, 1].map(|side| {
        let (piercer, barrier) = (solids[side], solids[1 - side]);
        CrossingSearch { piercer, barrier, to_barrier: RelativePose::new(piercer, barrier), query, context }
    });
    let do_meet = pairs.is_none_or(|pairs| !pairs.is_empty());
    let (pairs, mut best) = (starts::candidates(&searches, pairs, persistent)?, None::<Witness>);
    for (side, search) in searches.iter().enumerate() {
        let mut dead_ends = DeadEnds::default();
        let mut found = None;
        for pair in &pairs {
            context.check()?;
            let Some(start) = search.start(pair[side], pair[1 - side]) else { continue };
            found = search.prove(start, &mut dead_ends)?;
            if found.is_some() {
                break;
            }
        }
        if found.is_none() && do_meet && search.barrier.solid.has_cavities() {
            found = search.prove_by_cavity()?;
        }
        if let Some(mut witness) = found {
            witness.points.rotate_left(side);
            witness.triangles.rotate_left(side);
            best = best.filter(|best| best.depth >= witness.depth).or(Some(witness));
        }
        if best.is_some() && query.is_first_enough {
            break;
        }
    }
    Ok(best)
}

/// All points are in the barrier's frame.
struct CrossingSearch<'a> {
    piercer: PosedSolidMesh<'a>,
    barrier: PosedSolidMesh<'a>,
    to_barrier: RelativePose,
    query: DepthQuery,
    context: &'a Context<'a>,
}

/// A triangle of the barrier, and its outward normal.
#[derive(Clone, Copy)]
struct Foot {
    triangle: u32,
    normal: Vec3,
}

impl CrossingSearch<'_> {
    fn piercer_triangle(&self, index: u32) -> Triangle {
        self.piercer.topology.triangle(index).map(|corner| self.to_barrier.apply(&corner))
    }

    /// `None` for a triangle that has no area or bounds nothing.
    fn foot(&self, triangle: u32) -> Option<Foot> {
        let facing = Some(self.barrier.solid.facing(triangle)).filter(|&facing| facing != 0.0)?;
        Some(Foot { triangle, normal: math::rough_normal(&self.barrier.topology.triangle(triangle))? * facing })
    }

    fn height(&self, foot: &Foot, point: &Vec3) -> f64 {
        foot.normal.dot(&(point - self.barrier.topology.triangle(foot.triangle)[0]))
    }

    /// The triangle in which the barrier's surface goes on across an edge of `foot`.
    ///
    /// It does not go around a sharp outer edge of a closed shell, which is where a hole or a plate ends. A thin wall
    /// that is folded there has an inner edge on its other side, along which it does go on.
    fn across(&self, foot: &Foot, edge: HalfEdge) -> Option<Foot> {
        let (solid, topology) = (self.barrier.solid, self.barrier.topology);
        let others = solid.across(edge).filter_map(|other| Some((other, self.foot(other.triangle())?)));
        let (other, next) =
            others.max_by(|a, b| a.1.normal.dot(&foot.normal).total_cmp(&b.1.normal.dot(&foot.normal)))?;
        let cosine = next.normal.dot(&foot.normal);
        let is_concave = || self.height(foot, &topology.vertices[other.vertices(topology)[2] as usize]) > 0.0;
        (cosine > SMOOTH || solid.is_in_open_shell(foot.triangle) && cosine > CREASE || is_concave()).then_some(next)
    }

    /// For each edge of a triangle, its start and the unit vector in the plane that points away from the triangle.
    fn edge_planes(&self, foot: &Foot) -> [(Vec3, Vec3); 3] {
        let corners = self.barrier.topology.triangle(foot.triangle);
        edge_planes(&corners, &(foot.normal * self.barrier.solid.facing(foot.triangle)))
    }

    /// As a triangle with two equal corners.
    fn barrier_edge(&self, edge: HalfEdge) -> Triangle {
        let [start, end, _] = edge.vertices(self.barrier.topology);
        [start, end, end].map(|vertex| self.barrier.topology.vertices[vertex as usize])
    }

    /// The witness has the piercer's point first. Ever longer paths are tried, so that its depth tells how bad it is.
    fn prove(&self, start: Step, dead_ends: &mut DeadEnds) -> Result<Option<Witness>> {
        let (mut best, mut height): (Option<Witness>, f64) = (None, FIRST_HEIGHT * self.query.tolerance);
        loop {
            let mut fresh = DeadEnds::default();
            let dead_ends = if best.is_none() { &mut *dead_ends } else { &mut fresh };
            let Some(path) = self.path(start, height, dead_ends)? else { break };
            let least = best.map_or(self.query.tolerance, |best| best.depth);
            let Some(found) = self.margin(&path.steps, start.foot, 1.05 * height, least)? else {
                // A long path has found its way around the barrier, and others would follow it.
                if path.steps.len() > SHORT_PATH {
                    dead_ends.add(path.vertices)?;
                }
                break;
            };
            let points = found.points.map(|point| self.barrier.pose.apply(&point));
            let depth = math::length(&(points[1] - points[0]));
            if depth > least {
                best = Some(Witness { depth, points, triangles: found.triangles, is_crossing: true });
            }
            // In a crease an end is nearer to the patch than it is high, and a longer path may yet do.
            if !path.is_complete || best.is_some() && self.query.is_first_enough || depth < height / (GROWTH * GROWTH) {
                break;
            }
            height *= GROWTH;
        }
        Ok(best)
    }
}

/// `normal` is that of the triangle's winding.
fn edge_planes(corners: &Triangle, normal: &Vec3) -> [(Vec3, Vec3); 3] {
    [0, 1, 2]
        .map(|at| (corners[at], math::unit(&(corners[(at + 1) % 3] - corners[at]).cross(normal)).unwrap_or_default()))
}
