//! The check of a pair with a compound.
//!
//! Each pair of leaves is checked by itself, with its true faces. That gives the distance of the unions. It gives their
//! depth too, unless leaves cover each other where the other shape is: a point is deeper in a union than in any leaf
//! only if a second leaf is within that depth of it. The merged mesh of the leaves is then checked as well.

use super::classify::{ClashKind, Finding, SignedGap};
use super::tolerances::{CheckOptions, CheckTolerances};
use crate::math::{Aabb, max, min};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;
use crate::shape::{PosedLeaf, PosedShape};

/// What has been found of the pairs of leaves within some reach.
struct Survey<'a> {
    worst: Option<Finding>,
    /// The least that any pair's gap may be, and the least distance of any two surfaces.
    low: f64,
    distance: f64,
    /// The pairs, with their distances as solids.
    near: Vec<([PosedLeaf<'a>; 2], f64)>,
}

pub fn check(
    shapes: [PosedShape; 2],
    options: &CheckOptions,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Finding>> {
    let first = survey(shapes, options, tolerances.max_distance, context)?;
    let Some(worst) = first.worst else { return Ok(None) };
    let mut found = Finding { bounds: SignedGap { low: first.low, ..worst.bounds }, ..worst };
    found.is_duplicate &= first.near.len() == 1;
    let is_settled = worst.kind == ClashKind::Clash && options.kinds_only && worst.distance == 0.0;
    if worst.gap <= tolerances.depth.rounding_tolerance && !is_settled {
        // A crossing has no bound on its depth, and is a clash whatever the union's is.
        let depth = if first.low.is_finite() { -first.low } else { worst.depth };
        let reach = max(max(depth, 0.0) + tolerances.depth.rounding_tolerance, worst.distance);
        let wider = (reach > tolerances.max_distance)
            .then(|| survey(shapes, &CheckOptions { clearance: reach, kinds_only: true, ..*options }, reach, context));
        let around = wider.transpose()?.unwrap_or(first);
        if found.kind == ClashKind::Clash {
            found.distance = min(found.distance, around.distance);
        }
        if may_cover_each_other(&around, reach, tolerances.depth.rounding_tolerance)? {
            found = with_union(shapes, found, options, context)?;
        }
    }
    found.gap_error = max(found.gap_error, found.bounds.error() + tolerances.depth.rounding_tolerance);
    let is_judged = !found.is_duplicate && !found.is_crossing && found.bounds.low < found.bounds.value;
    found.is_uncertain |= is_judged && found.bounds != worst.bounds && !tolerances.settles(found.kind, &found.bounds);
    Ok(Some(found))
}

fn survey<'a>(
    shapes: [PosedShape<'a>; 2],
    options: &CheckOptions,
    reach: f64,
    context: &Context,
) -> Result<Survey<'a>> {
    let mut survey = Survey { worst: None, low: f64::INFINITY, distance: f64::INFINITY, near: Vec::new() };
    let (mut worst_keys, mut has_open_mesh) = ([0; 2], false);
    PosedShape::visit_leaf_pairs(shapes, reach, &mut |leaves| {
        context.check_now()?;
        let Some(found) = super::check(leaves[0].posed(), leaves[1].posed(), options, context)? else {
            return Ok(reach);
        };
        let (keys, is_overlap) = (leaves.map(PosedLeaf::key), found.kind == ClashKind::Clash);
        survey.near.try_push((leaves.map(|leaf| *leaf), if is_overlap { 0.0 } else { found.distance }))?;
        (survey.low, survey.distance) = (min(survey.low, found.bounds.low), min(survey.distance, found.distance));
        has_open_mesh |= found.has_open_mesh && is_overlap;
        let rank = |found: &Finding| (found.kind as u8, found.gap);
        if survey.worst.is_none_or(|worst| (rank(&found), keys) < (rank(&worst), worst_keys)) {
            let triangles = PosedLeaf::pieces(leaves, found.triangles);
            (survey.worst, worst_keys) = (Some(Finding { triangles, ..found }), keys);
        }
        Ok(reach)
    })?;
    survey.worst.iter_mut().for_each(|worst| worst.has_open_mesh |= has_open_mesh);
    Ok(survey)
}

/// Whether two leaves of one shape that are within `reach` of the other have boxes that meet.
fn may_cover_each_other(survey: &Survey, reach: f64, rounding: f64) -> Result<bool> {
    for side in 0..2 {
        let mut boxes: Vec<(u32, Aabb)> = Vec::new();
        for (leaves, _) in survey.near.iter().filter(|near| near.1 <= reach) {
            boxes.try_push((leaves[side].key(), leaves[side].own_bounds().grown(rounding)))?;
        }
        sort::by_key(&mut boxes, |entry| entry.0)?;
        boxes.dedup_by_key(|entry| entry.0);
        let mut do_meet = false;
        let tree = crate::broad::DynamicAabbTree::build(boxes.len(), |at| boxes[at].1)?;
        for (at, (_, bounds)) in boxes.iter().enumerate() {
            tree.overlapping(bounds, |other| {
                do_meet |= other as usize != at;
                Ok(())
            })?;
            if do_meet {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Adds what the merged meshes tell to the finding of the leaves.
fn with_union(shapes: [PosedShape; 2], found: Finding, options: &CheckOptions, context: &Context) -> Result<Finding> {
    let options = CheckOptions { clearance: 0.0, ..*options };
    let Some(union) = super::check(shapes[0].merged(context)?, shapes[1].merged(context)?, &options, context)? else {
        return Ok(found);
    };
    let is_deeper = union.kind == ClashKind::Clash
        && (found.kind != ClashKind::Clash || union.is_duplicate || union.bounds.high < found.bounds.value);
    let low = min(found.bounds.low, union.bounds.low);
    if !is_deeper {
        return Ok(Finding { bounds: SignedGap { low, ..found.bounds }, ..found });
    }
    let name = |side: usize| match shapes[side].shape.compound() {
        Some(_) => Ok(shapes[side].shape.host_triangle(union.triangles[side])?.or(found.triangles[side])),
        None => Ok(union.triangles[side]),
    };
    Ok(Finding { triangles: [name(0)?, name(1)?], ..union })
}
