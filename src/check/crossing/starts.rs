//! Where a crossing is sought. Most triangles that meet belong to mating faces, so these tests have to be quick.

use super::path::Step;
use super::{CrossingSearch, patch};
use crate::check::accuracy::MAX_OFFSET;
use crate::math::{self, Aabb, Vec3, max, min};
use crate::mesh::TrianglePair;
use crate::primitive::clip_polygon;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::{HalfEdge, INSIDE, PosedSolidMesh};

/// A point midway through a barrier that is thicker than so many tolerances would have been deep in it.
const THIN: f64 = 3.0;

/// A triangle that is no longer than so many tolerances is small.
const SMALL: f64 = 4.0;

/// A vertex with more triangles is not searched for one that leads on.
const SMALL_FAN: usize = 16;

/// The pairs of triangles at which the solids may pass through each other.
///
/// Triangles that do so still meet once either is offset, and are persistent. The exception is one that reaches so
/// little beyond the other that the offset moves the crossing on to its neighbour.
pub fn candidates(
    searches: &[CrossingSearch; 2],
    pairs: Option<&[TrianglePair]>,
    persistent: [&[u32]; 2],
) -> Result<Vec<TrianglePair>> {
    let is_persistent = |side: usize, index: u32| persistent[side].binary_search(&index).is_ok();
    let is_suspect = |side: usize, index: u32| {
        let CrossingSearch { piercer, query, .. } = &searches[side];
        is_persistent(side, index)
            || Aabb::of_triangle(&piercer.topology.triangle(index)).longest_side() <= SMALL * query.tolerance
    };
    let mut of_suspects = Vec::new();
    for side in 0..if pairs.is_none() { 2 } else { 0 } {
        let [own, other]: [PosedSolidMesh; 2] = [searches[side].piercer, searches[side].barrier];
        let is_wanted = |&index: &u32| own.counts(index) && is_suspect(side, index);
        let suspects = memory::collect((0..own.mesh.triangle_count() as u32).filter(is_wanted))?;
        for [i, j] in own.pairs_of(&suspects, other)? {
            of_suspects.try_push(if side == 0 { [i, j] } else { [j, i] })?;
        }
    }
    sort::pairs(&mut of_suspects)?;
    of_suspects.dedup();

    let mut found = Vec::new();
    for &pair in pairs.unwrap_or(&of_suspects) {
        searches[0].context.check()?;
        let persists = [0, 1].map(|side| is_persistent(side, pair[side]));
        if (persists != [false; 2] || (0..2).all(|side| is_suspect(side, pair[side])))
            && (0..2).all(|side| persists[side] || searches[side].hands_on(pair[side], pair[1 - side]))
        {
            found.try_push(pair)?;
        }
    }
    Ok(found)
}

impl CrossingSearch<'_> {
    /// Whether a triangle of the piercer ends near the plane of one of the barrier, and the piercer goes on from there.
    fn hands_on(&self, own: u32, other: u32) -> bool {
        let (topology, corners) = (self.piercer.topology, self.barrier.topology.triangle(other));
        let Some(normal) = math::rough_normal(&corners) else { return true };
        let heights = self.piercer_triangle(own).map(|corner| normal.dot(&(corner - corners[0])));
        let is_long = |side: f64| heights.iter().any(|height| side * height > MAX_OFFSET * self.query.tolerance);
        let goes_on = |side: f64| {
            let corner = (1..3).fold(0, |best, at| if side * heights[at] > side * heights[best] { at } else { best });
            let (vertex, up) =
                (topology.indices[own as usize][corner] as usize, self.to_barrier.rotation.tr_mul(&normal) * side);
            let (fan, level) = (topology.vertex_triangles.at(vertex), up.dot(&topology.vertices[vertex]));
            let is_higher = |corner: &Vec3| up.dot(corner) > level + self.query.rounding_tolerance / 8.0;
            fan.len() > SMALL_FAN || fan.iter().any(|&index| topology.triangle(index).iter().any(is_higher))
        };
        !(is_long(-1.0) && is_long(1.0)) && [-1.0, 1.0].into_iter().all(|side| is_long(side) || goes_on(side))
    }

    /// The middle of the segment in which two triangles meet, if a crossing may pass there.
    pub(super) fn start(&self, own: u32, other: u32) -> Option<Step> {
        let (tolerance, foot, triangle) = (self.query.tolerance, self.foot(other)?, self.piercer_triangle(own));
        let rounding = self.query.rounding_tolerance / 8.0;
        let heights =
            triangle.map(|corner| self.height(&foot, &corner)).map(|h| if h.abs() <= rounding { 0.0 } else { h });
        let [mut p, mut q] = clip_polygon::section(&triangle, heights)?;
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
            let through = self.barrier.boundary().exit_distance(&(point - foot.normal * rounding), &-foot.normal);
            let is_open = self.barrier.solid.is_in_open_shell(other);
            through.map_or(is_open, |thickness| {
                let beneath = point - foot.normal * (THIN / 2.0 * tolerance);
                thickness <= THIN * tolerance || is_open && self.barrier.estimated_winding(&beneath) < INSIDE
            })
        };
        let may_cross = !HalfEdge::of(other).into_iter().zip(&sides).any(is_near_border) && is_thin();
        may_cross.then_some(Step { point, triangle: own, foot })
    }
}
