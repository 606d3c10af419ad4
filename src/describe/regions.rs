//! The separate places where a pair is of its kind.

use super::common::{Lump, lumps};
use super::near_regions;
use super::vicinity::VicinityPair;
use crate::boolean::{Keep, NO_SOURCE};
use crate::check::{CheckOptions, CheckTolerances, ClashKind, Finding, Place, SolidPair, Start};
use crate::math::{self, Aabb, max, min};
use crate::runtime::context::Context;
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
    let candidates = match finding.kind {
        ClashKind::Clash => overlaps(&pair, -limit, finding.depth, context)?,
        _ => near_regions::candidates(&pair.solids, limit + tolerances.depth.rounding_tolerance, context)?,
    };

    let own = Place { gap: finding.gap, points: finding.points, triangles: finding.triangles };
    let witness = Aabb::of_points(&own.points);
    let remoteness = |at: usize| candidates[at].bounds.distance(&witness);
    let home = (0..candidates.len()).min_by(|&a, &b| remoteness(a).total_cmp(&remoteness(b)));
    let home = home.filter(|&at| remoteness(at) <= 2.0 * (limit.abs() + pair.spread));
    let mut regions = Vec::new();
    if home.is_none() {
        regions.try_push(Region { place: own, bounds: witness, triangles: Default::default() })?;
    }
    for (at, Candidate { bounds, triangles, starts }) in candidates.into_iter().enumerate() {
        let place = match home == Some(at) {
            true => Some(own),
            false => pair.worst_near(&starts, &tolerances)?.filter(|place| place.gap <= limit + pair.least_accuracy),
        };
        if let Some(place) = place {
            regions.try_push(Region { place, bounds, triangles })?;
        }
    }
    for region in &mut regions {
        region.bounds = region.bounds.union(&Aabb::of_points(&region.place.points));
        for (side, triangles) in region.triangles.iter_mut().enumerate() {
            region.place.triangles[side].into_iter().try_for_each(|triangle| triangles.try_push(triangle))?;
            triangles.sort_unstable();
            triangles.dedup();
            // The triangles of a convex shape are our own, and mean nothing to the host.
            if shapes[side].shape.mesh().is_none() {
                (*triangles, region.place.triangles[side]) = Default::default();
            }
        }
    }
    sort::by(&mut regions, |a, b| a.place.gap.total_cmp(&b.place.gap)).map(|()| regions)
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
        let bounds = lump.facets.iter().fold(Aabb::EMPTY, |all, item| all.union(&Aabb::of_triangle(&item.1.corners)));
        Ok(Candidate {
            bounds: bounds.grown(inset),
            triangles: [of_side(0)?, of_side(1)?],
            starts: memory::collect(starts)?,
        })
    };
    let lumps = lumps(&near.with_cut(inset, |cut| cut.facets(Keep::Inside))?, context)?;
    memory::try_collect(lumps.iter().filter(|lump| lump.mass.volume() > 0.0).map(candidate))
}
