//! Shape casts (continuous collision detection): the first time at which two moving shapes come within a margin.

use super::MovingPair;
use super::drag::Drag;
use super::earliest_impact::Search;
use super::footing::Sunk;
use super::impact::Impact;
use super::tolerances::{CastTolerances, least_gap_tolerance};
use crate::math::Vec3;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;

#[derive(Clone, Copy, Debug, Default)]
pub struct CastOptions {
    pub margin: f64,
    /// If set, the cast is from contact: shapes may stay at the margin, or as near as they start. They stop only when
    /// they come nearer, and more than this tolerance within the margin or into each other.
    pub from_contact: Option<f64>,
    /// Whether a mesh is a solid, so that a shape inside it overlaps it.
    pub takes_solids: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub impact: Option<Impact>,
    /// Only a cast from contact measures it.
    pub sunk: Option<Sunk>,
}

/// A cast stops at a gap of at most this many margins, beyond rounding. Promised in `docs/motion.md`.
pub const MAX_STOP_GAP: f64 = 1.01;

/// The fraction of the margin by which a cast may stop short of it.
pub const GAP_TOLERANCE: f64 = 1.0 / 1024.0;

// The search distance for leaves exceeds the margin by twice the gap tolerance.
const _: () = assert!(1.0 + 2.0 * GAP_TOLERANCE < MAX_STOP_GAP);

/// An impact that is certain to be after the time `limit` may be left out.
pub fn cast(pair: MovingPair, options: &CastOptions, limit: f64, context: &Context) -> Result<Outcome> {
    if pair.is_empty() {
        return Ok(Outcome::default());
    }
    if options.from_contact.is_some() {
        let drag = Drag::new(pair, options, context)?;
        return Ok(Outcome { impact: drag.cast(pair, context)?, sunk: drag.sunk });
    }
    if pair.has_compound() {
        let of_leaves = |_, pair: MovingPair, limit: f64| Ok(cast(pair, options, limit, context)?.impact);
        return Ok(Outcome { impact: pair.first_of_leaves(options.margin, [0.0, limit], &of_leaves)?, sunk: None });
    }
    // Shapes that move as one are not advanced, so they stop at once if their drift could bring them to the margin.
    let impact = match pair.closest(0.0, options.margin + pair.drift().unwrap_or(0.0), context)? {
        Some(start) => Some(Impact::at(pair, 0.0, &start, context)?),
        None => match if options.takes_solids { buried(pair, context)? } else { None } {
            None => surface_impact(pair, options.margin, [0.0, limit], context)?,
            buried => buried,
        },
    };
    Ok(Outcome { impact, sunk: None })
}

/// The impact at time 0 of a shape that is inside the other's solid. Its normal is the nearest way out.
fn buried(pair: MovingPair, context: &Context) -> Result<Option<Impact>> {
    let poses = pair.motion.at(0.0);
    let Some((_, inside)) = query::solids::containment(pair.posed(&poses), context)? else { return Ok(None) };
    let normal = pair.closest(0.0, f64::INFINITY, context)?.and_then(|closest| closest.swapped().direction(0.0));
    let normal = normal.unwrap_or(Vec3::z());
    Ok(Some(Impact { time: 0.0, points: inside.points, normal, triangles: inside.triangles }))
}

/// The first of some times at which two surfaces come within a margin, but for at most `slack` beyond it.
pub fn first_within(
    pair: MovingPair,
    [margin, slack]: [f64; 2],
    times: [f64; 2],
    context: &Context,
) -> Result<Option<Impact>> {
    if pair.drift().is_some() {
        return Ok(None);
    }
    pair.first_of_leaves(margin + 2.0 * slack, times, &|_, pair, limit| {
        let tolerances = CastTolerances::new(pair, margin, slack + least_gap_tolerance(pair), None);
        Search::new(pair, tolerances, [times[0], limit], context).run(None)?.impact()
    })
}

/// [`first_within`] with the slack of a cast.
pub fn first_at_margin(pair: MovingPair, margin: f64, times: [f64; 2], context: &Context) -> Result<Option<Impact>> {
    first_within(pair, [margin, GAP_TOLERANCE * margin], times, context)
}

fn surface_impact(pair: MovingPair, margin: f64, times: [f64; 2], context: &Context) -> Result<Option<Impact>> {
    let Some(first) = first_at_margin(pair, margin, times, context)? else { return Ok(None) };
    // Of the many triangles within the gap tolerance, the one with the earliest impact need not be the nearest.
    match if first.triangles == [None; 2] { None } else { pair.closest(first.time, first.gap(), context)? } {
        Some(nearer) if nearer.triangles != first.triangles => Impact::at(pair, first.time, &nearer, context).map(Some),
        _ => Ok(Some(first)),
    }
}

impl MovingPair<'_> {
    /// The most that the shapes' gap changes, if they move as one to within rounding. It is at most half of the least
    /// gap tolerance.
    pub(super) fn drift(self) -> Option<f64> {
        let slip = self.motion.slip(self.shapes.iter().map(|shape| shape.unposed_bounds().radius()).sum())?;
        // That is `64 u` of the coordinates, and posing both shapes at two times rounds by at most `4 * 13 u`.
        let rounding = least_gap_tolerance(self) / 4.0;
        (slip <= rounding).then(|| if self.motion.at(0.0) == self.motion.at(1.0) { 0.0 } else { slip + rounding })
    }
}
