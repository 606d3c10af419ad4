//! The separate places where two surfaces are within reach of each other.
//!
//! On each surface, the triangles within reach are joined across the edges that are too. A large triangle may still be
//! near several places, so a region is one such set of each surface, and a triangle is linked to its nearest in each set.

use super::regions::{Candidate, MAX_STARTS};
use crate::check::Start;
use crate::math::{Aabb, Triangle, Vec3, min, pow2};
use crate::mesh::{self, triangle_gap};
use crate::runtime::context::Context;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::{HalfEdge, TrueSolid};

/// A triangle of one side with the nearest of the other.
#[derive(Clone, Copy)]
struct Link {
    side: usize,
    triangles: [u32; 2],
    gap: f64,
    point: Vec3,
}

pub fn candidates(solids: &[TrueSolid; 2], reach: f64, context: &Context) -> Result<Vec<Candidate>> {
    let spread = solids[0].faces.brep.deviation + solids[1].faces.brep.deviation;
    let [a, b] = solids.each_ref().map(|solid| solid.solid.surface());
    let is_near = mesh::near_triangles(a, b, reach + spread, [true; 2], context)?;
    let mut links = Vec::new();
    let sets = [join(solids, 0, &is_near[0], reach, &mut links)?, join(solids, 1, &is_near[1], reach, &mut links)?];
    for side in 0..2 {
        let mut known = links.iter().map(|link| sets[1 - side][link.triangles[1 - side] as usize]);
        if known.next().is_some_and(|first| known.any(|other| other != first)) {
            link_to_other_sets(solids, side, &sets[1 - side], reach, &mut links)?;
        }
    }
    let key = |link: &Link| [0, 1].map(|side| sets[side][link.triangles[side] as usize]);
    sort::by(&mut links, |x, y| key(x).cmp(&key(y)).then(x.gap.total_cmp(&y.gap)))?;
    memory::try_collect(links.chunk_by(|x, y| key(x) == key(y)).map(|links| {
        let of_side = |side: usize| links.iter().map(move |link| link.triangles[side]);
        let [first, second] = [0, 1].map(|side| {
            let boxes = of_side(side).map(|triangle| Aabb::of_triangle(&solids[side].solid.posed_triangle(triangle)));
            boxes.fold(Aabb::EMPTY, |all, one| all.union(&one))
        });
        // The nearest triangles are not those of the nearest faces if they stray by more than the gaps differ.
        let count = links.partition_point(|link| link.gap <= links[0].gap + 2.0 * spread);
        let starts = links[..count].iter().step_by(count.div_ceil(MAX_STARTS));
        Ok(Candidate {
            bounds: first
                .grown(reach + spread)
                .intersection(&second.grown(reach + spread))
                .intersection(&first.union(&second)),
            triangles: [memory::collect(of_side(0))?, memory::collect(of_side(1))?],
            starts: memory::collect(starts.map(|at| Start {
                side: at.side,
                triangle: at.triangles[at.side],
                point: at.point,
            }))?,
        })
    }))
}

/// Adds the links of one side, and returns each triangle's set.
fn join(solids: &[TrueSolid; 2], side: usize, is_near: &[bool], reach: f64, links: &mut Vec<Link>) -> Result<Vec<u32>> {
    let (own, other) = (&solids[side], &solids[1 - side]);
    let (mut sets, mut partners) = (DisjointSets::new(is_near.len())?, memory::filled(is_near.len(), None)?);
    for triangle in (0..is_near.len() as u32).filter(|&at| is_near[at as usize] && own.solid.counts(at)) {
        let (corners, reach) = (own.solid.posed_triangle(triangle), reach + own.faces.deviation(triangle));
        let Some((gap, partner, point)) = nearest(other, &corners, reach, false, &|_| true)? else { continue };
        let triangles = if side == 0 { [triangle, partner] } else { [partner, triangle] };
        links.try_push(Link { side, triangles, gap, point })?;
        partners[triangle as usize] = Some(partner);
        for (corner, edge) in HalfEdge::of(triangle).into_iter().enumerate() {
            let segment = [corners[corner], corners[(corner + 1) % 3], corners[(corner + 1) % 3]];
            for neighbour in own.solid.solid.across(edge).map(HalfEdge::triangle) {
                if partners[neighbour as usize].is_some()
                    && sets.find(neighbour) != sets.find(triangle)
                    && nearest(other, &segment, reach, true, &|_| true)?.is_some()
                {
                    sets.unite(triangle, neighbour);
                }
            }
        }
    }
    Ok(sets.into_sets())
}

/// A long triangle may cross several of the other surface's `sets`.
fn link_to_other_sets(
    solids: &[TrueSolid; 2],
    side: usize,
    sets: &[u32],
    reach: f64,
    links: &mut Vec<Link>,
) -> Result<()> {
    let (own, other, mut linked) = (&solids[side], &solids[1 - side], Vec::new());
    for at in 0..links.len() {
        let mut link = links[at];
        let triangle = link.triangles[side];
        let (corners, reach) = (own.solid.posed_triangle(triangle), reach + own.faces.deviation(triangle));
        linked.clear();
        while link.side == side {
            linked.try_push(sets[link.triangles[1 - side] as usize])?;
            let Some(next) = nearest(other, &corners, reach, false, &|at| !linked.contains(&sets[at as usize]))? else {
                break;
            };
            (link.gap, link.triangles[1 - side], link.point) = next;
            links.try_push(link)?;
        }
    }
    Ok(())
}

/// Of the triangles whose faces may be within `reach` of a posed one, the nearest, or any if that `is_enough`. It comes
/// with their distance and the point of the posed one.
fn nearest(
    solid: &TrueSolid,
    corners: &Triangle,
    reach: f64,
    is_enough: bool,
    counts: &dyn Fn(u32) -> bool,
) -> Result<Option<(f64, u32, Vec3)>> {
    let (mut best, mut limit) = (None::<(f64, u32, Vec3)>, reach + solid.faces.brep.deviation);
    solid.solid.surface().visit_near_triangle(corners, limit, &mut |index, other| {
        let most = min(reach + solid.faces.deviation(index), limit);
        let may_win = best.is_none_or(|best| best.0 > 0.0 || index < best.1);
        if may_win && counts(index) && solid.solid.counts(index) && mesh::may_be_within(corners, other, most) {
            let (gap, [point, _]) = triangle_gap(corners, other);
            if gap <= reach + solid.faces.deviation(index) && best.is_none_or(|best| (gap, index) < (best.0, best.1)) {
                (best, limit) = (Some((gap, index, point)), gap + pow2(-20) * reach);
            }
        }
        solid.solid.context.check().map(|()| (!is_enough || best.is_none()).then_some(limit))
    })?;
    Ok(best)
}
