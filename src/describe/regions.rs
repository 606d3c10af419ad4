//! The separate places where a pair is of its kind.

use super::common::{Lump, lumps};
use super::near_regions;
use super::vicinity::VicinityPair;
use crate::boolean::{Facet, Keep, NO_SOURCE};
use crate::check::{CheckOptions, CheckTolerances, ClashKind, Finding, Place, SolidPair, Start};
use crate::math::order::ordered;
use crate::math::{self, Aabb, max, min};
use crate::runtime::context::Context;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::PosedShape;

/// The most points of a region from which its worst is looked for.
pub const MAX_STARTS: usize = 24;

/// A pair with more cells is not refined again.
const MAX_CELLS: usize = 1 << 13;

#[derive(Clone, Debug)]
pub struct Region {
    /// Its deepest or nearest.
    pub place: Place,
    pub bounds: Aabb,
    /// Of A and of B, sorted.
    pub triangles: [Vec<u32>; 2],
}

/// A region whose gap is not known yet.
pub struct Candidate {
    pub bounds: Aabb,
    pub triangles: [Vec<u32>; 2],
    pub starts: Vec<Start>,
}

/// The worst comes first. One has the finding's own points.
pub fn regions(
    shapes: [PosedShape; 2],
    finding: &Finding,
    options: &CheckOptions,
    context: &Context,
) -> Result<Vec<Region>> {
    let Some(tolerances) = CheckTolerances::of_near_pair(shapes[0], shapes[1], options) else { return Ok(Vec::new()) };
    let pair = SolidPair::new(shapes, tolerances.depth.rounding_tolerance, context)?;
    let of_plain: f64 =
        pair.solids.iter().filter(|solid| solid.faces.brep.is_plain()).map(|solid| solid.faces.deflection).sum();
    let limit = match finding.kind {
        ClashKind::Clash => -tolerances.true_depth - of_plain,
        ClashKind::Contact => tolerances.contact,
        ClashKind::Clearance => tolerances.max_distance,
    };
    let mut candidates = match finding.kind {
        ClashKind::Clash => overlaps(&pair, -limit, finding.depth, context)?,
        _ => near_regions::candidates(&pair.solids, limit + tolerances.depth.rounding_tolerance, context)?,
    };
    candidates
        .iter_mut()
        .flat_map(|candidate| &mut candidate.triangles)
        .for_each(|triangles| triangles.sort_unstable());

    // The search from a speck at the rim of a region leads into that region, so a place belongs where it ends.
    // A compound's pieces are not the triangles of its merged mesh.
    let is_compound = |side: usize| shapes[side].shape.compound().is_some();
    let triangles = [0, 1].map(|side| finding.triangles[side].filter(|_| !is_compound(side)));
    let own = Place { gap: finding.gap, points: finding.points, triangles };
    let reach = 2.0 * (limit.abs() + pair.spread);
    let (mut places, mut regions) = (memory::filled(candidates.len(), None)?, Vec::new());
    match home_of(&own, &candidates, &pair, reach)? {
        Some(home) => places[home] = Some(own),
        None => regions.try_push(Region { place: own, bounds: Aabb::EMPTY, triangles: Default::default() })?,
    }
    for (at, candidate) in candidates.iter().enumerate() {
        if places[at].is_none()
            && let Some(place) = pair.worst_near(&candidate.starts, &tolerances)?
            && place.gap <= limit + pair.least_accuracy
        {
            places[home_of(&place, &candidates, &pair, reach)?.unwrap_or(at)].get_or_insert(place);
        }
    }
    for (Candidate { bounds, triangles, .. }, place) in candidates.into_iter().zip(places) {
        if let Some(place) = place {
            regions.try_push(Region { place, bounds, triangles })?;
        }
    }
    for region in &mut regions {
        region.bounds = region.bounds.union(&Aabb::of_points(&region.place.points));
        for (side, triangles) in region.triangles.iter_mut().enumerate() {
            let (shape, place) = (shapes[side].shape, &mut region.place);
            place.triangles[side] = match is_compound(side) && place.points == own.points {
                true => finding.triangles[side],
                false => shape.host_triangle(place.triangles[side])?,
            };
            let named = triangles.iter().filter_map(|&triangle| shape.host_triangle(Some(triangle)).transpose());
            *triangles = memory::try_collect(named.chain(place.triangles[side].map(Ok)))?;
            triangles.sort_unstable();
            triangles.dedup();
        }
    }
    sort::by(&mut regions, |a, b| a.place.gap.total_cmp(&b.place.gap)).map(|()| regions)
}

/// Of the candidates that are within `reach` of a place or on its curved faces, the nearest that has its triangles.
fn home_of(place: &Place, candidates: &[Candidate], pair: &SolidPair, reach: f64) -> Result<Option<usize>> {
    pair.solids[0].solid.context.check()?;
    let rank = |(at, candidate): (usize, &Candidate)| {
        let sides = || {
            (0..2)
                .filter_map(|side| Some((pair.solids[side].faces, &candidate.triangles[side], place.triangles[side]?)))
        };
        let distance = candidate.bounds.distance(&Aabb::of_points(&place.points));
        let is_on_faces = || {
            pair.spread > -place.gap / 2.0
                && sides().all(|(faces, all, one)| {
                    all.iter().any(|&other| faces.reference(other).0 == faces.reference(one).0)
                })
        };
        let strangers = sides().filter(|(_, all, one)| all.binary_search(one).is_err()).count();
        (distance <= reach || place.gap < 0.0 && is_on_faces()).then_some((
            distance > reach,
            strangers,
            ordered(distance),
            at,
        ))
    };
    Ok(candidates.iter().enumerate().filter_map(rank).min().map(|found| found.3))
}

/// The lumps that the solids share once each is smaller by half the tolerance, so that no contact joins two of them.
fn overlaps(pair: &SolidPair, tolerance: f64, depth: f64, context: &Context) -> Result<Vec<Candidate>> {
    let chains = [pair.solids[0].solid.skin(context)?, pair.solids[1].solid.skin(context)?];
    let mut near = VicinityPair::new(&pair.solids, chains, 0.0, true, context)?;
    let fine = min(tolerance, max(depth - tolerance, tolerance / 4.0));
    while near.deviation() > fine && near.cell_count() <= MAX_CELLS {
        let limit = max(near.deviation() / 8.0, fine / 3.0);
        if !near.refine(&|_| limit)? {
            break;
        }
    }
    let inset = max(tolerance, near.deviation()) / 2.0;
    let candidate = |lump: &Lump| {
        let sourced = || lump.facets.iter().filter(|item| item.1.source != NO_SOURCE);
        let of_side = |side: usize| memory::collect(sourced().filter(|item| item.0 == side).map(|item| item.1.source));
        let starts = sourced().step_by(lump.facets.len().div_ceil(MAX_STARTS)).map(|&(side, facet)| Start {
            side,
            triangle: facet.source,
            point: math::centroid(&facet.corners),
        });
        let bounds = Facet::bounds(lump.facets.iter().map(|item| &item.1));
        Ok(Candidate {
            bounds: bounds.grown(inset),
            triangles: [of_side(0)?, of_side(1)?],
            starts: memory::collect(starts)?,
        })
    };
    let mut lumps = lumps(&near.with_cut(inset, |cut| cut.facets(Keep::Inside))?, context)?;
    lumps.retain(|lump| lump.mass.volume() > 0.0);
    if near.deviation() > 0.0 {
        join_on_faces(pair, &mut lumps, if near.deviation() > fine { f64::INFINITY } else { 2.0 * pair.spread })?;
    }
    memory::try_collect(lumps.iter().filter(|lump| !lump.facets.is_empty()).map(candidate))
}

/// Where curved faces overlap by about what their triangles stray, one place comes in many lumps. This moves those that
/// are on the same two faces, and within `reach` of each other, into the first of them.
fn join_on_faces(pair: &SolidPair, lumps: &mut [Lump], reach: f64) -> Result<()> {
    let outline = |lump: &Lump| {
        let face = |(side, facet): &(usize, Facet)| Ok((*side, pair.solids[*side].face_key(facet.source)?));
        let mut faces = memory::try_collect(lump.facets.iter().filter(|item| item.1.source != NO_SOURCE).map(face))?;
        sort::by_key(&mut faces, |&face| face)?;
        faces.dedup();
        Ok((faces, Facet::bounds(lump.facets.iter().map(|item| &item.1))))
    };
    let (outlines, mut sets) = (memory::try_collect(lumps.iter().map(outline))?, DisjointSets::new(lumps.len())?);
    for (at, (faces, bounds)) in outlines.iter().enumerate() {
        pair.solids[0].solid.context.check_now()?;
        for (before, (others, other_bounds)) in outlines[..at].iter().enumerate() {
            let shares = |side: usize| faces.iter().any(|face| face.0 == side && others.binary_search(face).is_ok());
            if bounds.distance(other_bounds) <= reach && shares(0) && shares(1) {
                sets.unite(before as u32, at as u32);
            }
        }
    }
    for (at, first) in sets.into_sets().into_iter().enumerate().filter(|&(at, first)| first as usize != at) {
        std::mem::take(&mut lumps[at].facets)
            .into_iter()
            .try_for_each(|item| lumps[first as usize].facets.try_push(item))?;
    }
    Ok(())
}
