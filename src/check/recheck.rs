//! What an earlier check of a pair tells of a later one.

use super::classify::{self, ClashKind, Evidence, Finding, SignedGap, Verdict};
use super::depth::Witness;
use super::tolerances::{CheckOptions, CheckTolerances};

use crate::math::{self, Vec3, max, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, has_compound};
use crate::solid::RelativePose;

/// A depth of this many tolerances is a clash to any search.
const CERTAIN: f64 = 1.125;

/// The most steps that a witness takes to get deeper.
const MAX_STEPS: usize = 3;

/// The answer that a check with `options` would give, to the bit, if an `earlier` one of the same posed shapes tells.
///
/// A finding does not depend on the clearance, but for whether it is reported and whether it is certain.
pub fn settled(
    shapes: [PosedShape; 2],
    earlier: (&CheckOptions, &Option<Finding>),
    options: &CheckOptions,
) -> Option<Option<Finding>> {
    if earlier.0 == options {
        return Some(*earlier.1);
    }
    let Some(now) = CheckTolerances::of_near_pair(shapes[0], shapes[1], options) else { return Some(None) };
    // A compound's bounds come from all its leaves within the clearance.
    if has_compound(shapes) || *earlier.0 != (CheckOptions { clearance: earlier.0.clearance, ..*options }) {
        return None;
    }
    let before = CheckTolerances::new(shapes[0], shapes[1], earlier.0, now.depth.rounding_tolerance).max_distance;
    let Some(found) = earlier.1 else { return (now.max_distance <= before).then_some(None) };
    // Right at a limit, the search of a distance takes that into account.
    let size = shapes[0].shape.unposed_bounds().size() + shapes[1].shape.unposed_bounds().size();
    let is_true = shapes.iter().any(|posed| posed.shape.is_brep());
    let margin = pow2(-26) * (size + found.distance) + if is_true { 2.0 * found.gap_error } else { 0.0 };
    if now.max_distance == before || found.kind == ClashKind::Clash || found.distance == 0.0 && !is_true {
        Some(Some(*found))
    } else if found.distance + margin <= math::min(now.max_distance, before) {
        Some(Some(Finding { is_uncertain: !now.settles(found.kind, &found.bounds), ..*found }))
    } else {
        (found.distance - margin > now.max_distance).then_some(None)
    }
}

/// A clash, if a point of one solid that was deep in the other still is. `points` has one of each in its own frame.
///
/// The witness is taken deeper where that is easy, so that it lasts for more moves.
pub fn still_clashing(
    shapes: [PosedShape; 2],
    points: &[Vec3; 2],
    options: &CheckOptions,
    context: &Context,
) -> Result<Option<Finding>> {
    let Some(tolerances) = CheckTolerances::of_near_pair(shapes[0], shapes[1], options) else { return Ok(None) };
    if has_compound(shapes) || shapes.iter().any(|posed| posed.shape.is_curved() && !posed.shape.has_faces()) {
        return Ok(None);
    }
    let solids = [shapes[0].true_solid(context)?, shapes[1].true_solid(context)?];
    for (side, own) in solids.iter().enumerate() {
        let other = &solids[1 - side];
        let (mut point, to_own) =
            (RelativePose::new(own.solid, other.solid).apply(&points[side]), RelativePose::new(other.solid, own.solid));
        let Some(mut nearest) = other.nearest_from_inside(&point)? else { continue };
        let doubt = |triangle: u32| other.faces.doubt(triangle).tolerance + other.faces.doubt(triangle).deflection;
        let of_own = if own.faces.brep.is_plain() { own.faces.deflection } else { 0.0 };
        let enough = CERTAIN * (tolerances.true_depth + of_own + doubt(nearest.triangle));
        for _ in 0..if nearest.distance < 8.0 * enough { MAX_STEPS } else { 0 } {
            let way = math::unit(&(point - nearest.point)).unwrap_or_default() * max(nearest.distance, enough);
            let Some(next) = other.nearest_from_inside(&(point + way))?.filter(|next| next.distance > nearest.distance)
            else {
                break;
            };
            if own.nearest_from_inside(&to_own.apply(&(point + way)))?.is_none() {
                break;
            }
            (point, nearest) = (point + way, next);
        }
        if nearest.distance > enough {
            let ends = [point, nearest.point].map(|end| other.solid.pose.apply(&end));
            let witness =
                Witness::inside(side, math::length(&(ends[1] - ends[0])), ends, [None, Some(nearest.triangle)]);
            let gap = SignedGap::of_clash(&witness, of_own + doubt(nearest.triangle), false);
            let evidence = Evidence { verdict: Verdict::Overlap { witness, distance: 0.0, is_duplicate: false }, gap };
            return classify::finding(shapes, &evidence, &tolerances, context).map(Some);
        }
    }
    Ok(None)
}
