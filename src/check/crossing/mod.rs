//! Bodies that pass through each other, though neither is deep in the other: sheets, foils and wires.
//!
//! The proof is a path on one body, the piercer, and a patch of the other's surface, the barrier. The path passes through
//! the patch an odd number of times. Let `m` be the least distance from the path to the patch's border, and from the
//! path's ends to the patch. While either is bent by less than `m`, no end reaches the patch and the path does not slip
//! over its border, so the number stays odd and the bodies stay joined. They cross if `m` is above the tolerance.
//!
//! That holds for any path and any patch, so how they are found only decides which crossings are proven:
//!
//! 1. Each pair of triangles that meet is a start, unless the barrier is thick there or the piercer only touches it.
//! 2. `path`: from there the path climbs away from the barrier, on both of its sides.
//! 3. `patch`: the patch grows along the path, as far as the barrier's surface is smooth.

mod patch;
mod path;

use super::depth::{DepthQuery, Witness};
use crate::math::{self, Ray, Triangle, Vec3, max, min};
use crate::mesh::{self, Mesh, PosedMesh, TrianglePair};
use crate::primitive::clip_polygon;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::{HalfEdge, PosedSolidMesh, RelativePose};
use path::{DeadEnds, Step};

/// The first path goes so many tolerances from the barrier, and each next one [`GROWTH`] times as far as the last.
const FIRST_HEIGHT: f64 = 1.1;
const GROWTH: f64 = 4.0;

/// A point midway through a barrier that is thicker than so many tolerances would have been deep in it.
const THIN: f64 = 3.0;

/// The cosine of the angle between normals above which an edge is smooth, and of that above which it is a crease.
const SMOOTH: f64 = 0.5;
const CREASE: f64 = -0.5;

/// A vertex with more triangles is not searched for one that leads on.
const SMALL_FAN: usize = 16;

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
    let of_persistent;
    let pairs = match pairs {
        Some(pairs) => pairs,
        None => {
            of_persistent = persistent_pairs(solids, persistent, context)?;
            &of_persistent
        }
    };
    let mut best: Option<Witness> = None;
    for side in 0..2 {
        let (piercer, barrier) = (solids[side], solids[1 - side]);
        let (to_barrier, to_piercer) = (RelativePose::new(piercer, barrier), RelativePose::new(barrier, piercer));
        let search = CrossingSearch { piercer, barrier, to_barrier, to_piercer, query, context };
        let mut dead_ends = DeadEnds::default();
        for pair in pairs {
            context.check()?;
            let Some(start) = search.start(pair[side], pair[1 - side], persistent[side]) else { continue };
            if let Some(mut witness) = search.prove(start, &mut dead_ends)? {
                witness.points.rotate_left(side);
                witness.triangles.rotate_left(side);
                best = best.filter(|best| best.depth >= witness.depth).or(Some(witness));
                break;
            }
        }
        if best.is_some() && query.is_first_enough {
            break;
        }
    }
    Ok(best)
}

/// The pairs that meet, without those in which a large flat face has been offset clear of the other solid.
fn persistent_pairs(
    solids: [PosedSolidMesh; 2],
    persistent: [&[u32]; 2],
    context: &Context,
) -> Result<Vec<TrianglePair>> {
    const LARGE_FACE: u32 = 64;
    let part = |side: usize| -> Result<(Mesh, Vec<u32>)> {
        let PosedSolidMesh { solid, topology, .. } = solids[side];
        let (faces, count) = (solid.faces(topology, context)?, topology.indices.len());

        let mut sizes = memory::filled(count, 0)?;
        (0..count as u32).for_each(|index| _ = sizes.get_mut(faces.of(index) as usize).map(|size| *size += 1));
        let is_kept = |&index: &u32| {
            let is_small = sizes.get(faces.of(index) as usize).is_none_or(|&size| size < LARGE_FACE);
            !solid.is_repeat(topology, index) && (is_small || persistent[side].binary_search(&index).is_ok())
        };
        let kept = memory::collect((0..count as u32).filter(is_kept))?;
        Ok((Mesh::of_triangles(&memory::collect(kept.iter().map(|&index| topology.triangle(index)))?)?, kept))
    };
    let mut pairs = Vec::new();
    let parts = [part(0)?, part(1)?];
    for side in 0..2 {
        let own = PosedMesh { mesh: &parts[side].0, pose: solids[side].pose };
        for [i, j] in mesh::pairs_where(own, solids[1 - side].surface(), &|_| true, context)? {
            let mut pair = [parts[side].1[i as usize], j];
            pair.rotate_left(side);
            pairs.try_push(pair)?;
        }
    }
    sort::pairs(&mut pairs)?;
    pairs.dedup();
    Ok(pairs)
}

/// All points are in the barrier's frame.
struct CrossingSearch<'a> {
    piercer: PosedSolidMesh<'a>,
    barrier: PosedSolidMesh<'a>,
    to_barrier: RelativePose,
    to_piercer: RelativePose,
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
        (cosine > SMOOTH || cosine > CREASE && (solid.is_in_open_shell(foot.triangle) || is_concave())).then_some(next)
    }

    /// The middle of the segment in which two triangles meet, if a crossing may pass there.
    fn start(&self, own: u32, other: u32, persistent: &[u32]) -> Option<Step> {
        let (tolerance, foot, triangle) = (self.query.tolerance, self.foot(other)?, self.piercer_triangle(own));
        let rounding = self.query.rounding_tolerance / 8.0;
        let heights =
            triangle.map(|corner| self.height(&foot, &corner)).map(|h| if h.abs() <= rounding { 0.0 } else { h });
        let [mut p, mut q] = clip_polygon::section(&triangle, heights)?;
        // An offset that takes a triangle out has only moved the crossing to the next, if the piercer goes on there.
        if persistent.binary_search(&own).is_err() {
            let is_long = [-1.0, 1.0].map(|side: f64| heights.iter().any(|height| side * height > tolerance));
            let goes_on = |at: usize| is_long[at] || self.rises_from(own, &heights, &foot, [-1.0, 1.0][at]);
            if is_long == [true; 2] || !goes_on(0) || !goes_on(1) {
                return None;
            }
        }
        let sides = self.edge_planes(&foot);
        for (origin, outward) in &sides {
            let (a, b) = (outward.dot(&(p - origin)), outward.dot(&(q - origin)));
            if min(a, b) < 0.0 && max(a, b) > 0.0 {
                let cut = p + (q - p) * (a / (a - b));
                (p, q) = if a > 0.0 { (cut, q) } else { (p, cut) };
            }
        }
        let point = p + (q - p) / 2.0;
        let is_near_border = |(edge, (origin, outward)): (HalfEdge, &(Vec3, Vec3))| {
            outward.dot(&(origin - point)) <= tolerance
                && self.across(&foot, edge).is_none()
                && patch::closest(&[point; 3], &self.barrier_edge(edge)).0 <= tolerance
        };
        let is_thin = || {
            let through =
                self.barrier.boundary().first_hit(&Ray::in_range(point - foot.normal * rounding, -foot.normal));
            through.is_none_or(|thickness| thickness <= THIN * tolerance)
        };
        let may_cross = !HalfEdge::of(other).into_iter().zip(&sides).any(is_near_border)
            && (self.barrier.solid.is_in_open_shell(other) || is_thin());
        may_cross.then_some(Step { point, triangle: own, foot })
    }

    /// Whether the piercer goes on to one side of a plane from the corner of a triangle that is farthest to that side.
    fn rises_from(&self, own: u32, heights: &[f64; 3], foot: &Foot, side: f64) -> bool {
        let topology = self.piercer.topology;
        let corner = (1..3).fold(0, |best, at| if side * heights[at] > side * heights[best] { at } else { best });
        let (vertex, up) =
            (topology.indices[own as usize][corner] as usize, self.to_piercer.rotation * foot.normal * side);
        let (fan, level) = (topology.vertex_triangles.at(vertex), up.dot(&topology.vertices[vertex]));
        let is_higher = |corner: &Vec3| up.dot(corner) > level + self.query.rounding_tolerance / 8.0;
        fan.len() > SMALL_FAN || fan.iter().any(|&index| topology.triangle(index).iter().any(is_higher))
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
            let Some(found) = self.margin(&path.steps, start.foot, 1.05 * height, least)? else { break };
            let points = found.points.map(|point| self.barrier.pose.apply(&point));
            let depth = math::length(&(points[1] - points[0]));
            if depth > least {
                best = Some(Witness { depth, points, triangles: found.triangles, is_crossing: true });
            }
            // In a crease an end is nearer to the patch than it is high, and a longer path may yet do.
            if !path.is_complete || best.is_some() && self.query.is_first_enough || depth < height / GROWTH {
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
