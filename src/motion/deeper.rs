//! The cast of two shapes that start as a clash: when they first go deeper.
//!
//! The overlap of pieces says little about a deep clash. A wire's triangles overlap a panel's by much, whichever way it
//! is pulled, and a buried part's overlap none. So a cast of the pieces only says where to look, and the check decides.
//! Where pieces cannot be trusted, the check is made at short steps.

use super::MovingPair;
use super::earliest_impact::{Search, Stop};

use super::impact::Impact;
use super::soundings::TRULY_DEEP;
use super::tolerances::{CastTolerances, least_overlap};
use crate::check::{self, Finding, PRUNE_AFTER_CLASH};
use crate::math::{self, Pose, Vec3, max, min, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::solid::{RelativePose, TrueSolid};

/// Pieces may overlap by this many times the depth at the start.
const PIECE_OVERLAP: f64 = 1.25;

// A sounding that is truly deep is then deeper than any point was at the start.
const _: () = assert!(TRULY_DEEP * PIECE_OVERLAP > PRUNE_AFTER_CLASH);

/// Pieces are not trusted in a clash that is deeper than this fraction of a shape's thickness.
const BURIED: f64 = 1.0 / 16.0;

/// The steps of the check. They are more than the first only for a thin shape that goes far.
const STEPS: [f64; 2] = [32.0, 1024.0];

/// The clash that two shapes start with.
#[derive(Clone, Copy)]
pub struct Clashing {
    start: Finding,
    /// A depth above this is certainly deeper than at the start, and not allowed.
    limit: f64,
    /// How far pieces may overlap.
    pub overlap: f64,
}

impl Clashing {
    pub fn new(pair: MovingPair, start: &Finding, allowed: f64) -> Self {
        // The depth of a crossing is no depth of a point, and those are all within what is allowed.
        let depth = if start.is_crossing { 0.0 } else { start.depth };
        let is_true = pair.shapes.iter().any(|shape| shape.is_brep());
        let doubt = match is_true {
            true if start.is_crossing => 0.0,
            true => start.gap_error,
            // Facets that turn past each other rise and fall.
            false if pair.motion.turn_rate() > 0.0 => pair.deflection(),
            false => 0.0,
        };
        let floor = if is_true { allowed - pair.deflection() } else { allowed };
        let limit = max(floor, PRUNE_AFTER_CLASH * depth + doubt + least_overlap(pair));
        let overlap = max(allowed, PIECE_OVERLAP * (depth + if is_true { pair.deflection() } else { doubt }));
        Self { start: *start, limit, overlap: overlap + least_overlap(pair) }
    }

    /// The tolerance for a check that finds what is deeper. That adds the deflections, unless there are true faces.
    pub fn tolerance(&self, pair: MovingPair) -> f64 {
        max(self.limit - if pair.shapes.iter().any(|shape| shape.is_brep()) { 0.0 } else { pair.deflection() }, 0.0)
    }

    pub fn first_deeper(
        &self,
        pair: MovingPair,
        tolerances: CastTolerances,
        context: &Context,
    ) -> Result<Option<Impact>> {
        let descent = Descent { clashing: self, pair, least: least_overlap(pair), context };
        let (creep, thinnest, speed) = (descent.creep()?, pair.thickness(), pair.speed());
        // Other points may go too deep before the deepest does, but not on a way that is shorter than their leeway.
        let end = creep.map_or(1.0, |impact| impact.time);
        if creep.is_some() && end * speed <= self.limit - self.start.depth {
            return Ok(creep);
        }

        let step = max(max(self.limit / 4.0, min(speed / STEPS[0], thinnest / 4.0)) / speed, 1.0 / STEPS[1]);
        let is_buried = self.start.distance > 0.0 || self.limit > BURIED * thinnest;
        let (mut time, mut is_stepping) = (0.0, false);
        // What the pieces have found, from the last time that they were cast.
        let mut found: Option<(f64, Impact, bool)> = None;
        let mut is_cast_due = true;
        while time < end {
            if std::mem::take(&mut is_cast_due) {
                let search = Search::new(pair, tolerances, [time, end], context).run(None)?;
                // Walls that are too thin for the allowed overlap pass through each other with no depth to show for it.
                let is_thin = |stop: &Stop| stop.is_sounding() && stop.depths.iter().all(|&depth| depth < self.overlap);
                found = search.best.zip(search.impact()?).map(|(stop, at)| (stop.toi.time, at, is_thin(&stop)));
            }
            let goal = found.map_or(end, |found| found.0);
            let next = if is_stepping || is_buried { min(time + step, goal) } else { goal };
            let reached = found.filter(|found| found.0 <= next);

            if let Some(deeper) = descent.deeper_at(next)? {
                return descent.stop(time, next, &deeper, reached.map(|found| found.1)).map(Some);
            }
            if let Some((_, impact, true)) = reached {
                return Ok(Some(impact));
            }
            if reached.is_some() {
                (found, is_stepping) = (None, true);
            } else if is_stepping && pair.closest(next, 0.0, context)?.is_none() {
                (is_stepping, is_cast_due) = (false, true);
            }
            time = next;
        }
        Ok(creep)
    }
}

struct Descent<'a> {
    clashing: &'a Clashing,
    pair: MovingPair<'a>,
    least: f64,
    context: &'a Context<'a>,
}

/// A point of the shape `side`, in its frame, that is followed through the other solid.
struct Probe<'a> {
    pair: MovingPair<'a>,
    side: usize,
    point: Vec3,
    other: TrueSolid<'a>,
}

impl Descent<'_> {
    fn clash_at(&self, time: f64) -> Result<Option<Finding>> {
        let poses = self.pair.motion.at(time);
        check::clash(self.pair.posed(&poses), self.clashing.tolerance(self.pair), self.context)
    }

    /// Shapes that cross at the start may go on crossing, and copies of one part may stay so.
    fn deeper_at(&self, time: f64) -> Result<Option<Finding>> {
        Ok(match self.clash_at(time)? {
            Some(found) if found.is_duplicate => None,
            Some(found) if found.is_crossing && self.clash_at(0.0)?.is_some() => None,
            found => found,
        })
    }

    /// The point of a finding that is inside the other solid.
    fn probe(&self, time: f64, found: &Finding) -> Result<Option<Probe<'_>>> {
        let (poses, mut best) = (self.pair.motion.at(time), None::<(f64, Probe)>);
        for side in 0..if found.is_crossing { 0 } else { 2 } {
            let point = poses[side].inverse_rotation() * (found.points[side] - poses[side].translation());
            let other = self.pair.posed(&[Pose::IDENTITY; 2])[1 - side].true_solid(self.context)?;
            let probe = Probe { pair: self.pair, side, point, other };
            let depth = probe.depth(time)?;
            best = if depth > best.as_ref().map_or(0.0, |best| best.0) { Some((depth, probe)) } else { best };
        }
        Ok(best.map(|best| best.1))
    }

    /// A depth is known only to within a few percent, and short moves would add those up. So the deepest point at the
    /// start may not go deeper at all, if going on that way would take it past the limit.
    fn creep(&self) -> Result<Option<Impact>> {
        let Some(probe) = self.probe(0.0, &self.clashing.start)? else { return Ok(None) };
        let (depth, limit) = (probe.depth(0.0)?, self.clashing.limit);
        let end = self.pair.motion.extended(f64::INFINITY).end();
        for time in [min(depth / (16.0 * self.pair.speed()), 1.0), 1.0] {
            let gain = probe.depth(time)? - depth;
            let ahead = min(time * max(1.5 * (limit - depth) / gain, 1.0), end);
            if gain > self.least && gain <= 2.0 * (limit - depth) && probe.depth(ahead)? > limit {
                return probe.traced_back([0.0, time], ahead, depth + self.least / 4.0).map(Some);
            }
        }
        Ok(None)
    }

    /// Where to stop shapes that were no deeper at the time `good`, and are at the time `bad`.
    fn stop(&self, good: f64, bad: f64, deeper: &Finding, of_pieces: Option<Impact>) -> Result<Impact> {
        let Some(probe) = self.probe(bad, deeper)? else {
            let Finding { points, normal, triangles, .. } = *deeper;
            return Ok(of_pieces.unwrap_or(Impact { time: good, points, normal, triangles }));
        };
        let level = min(probe.depth(0.0)?, self.clashing.start.depth) + self.least / 4.0;
        let traced = probe.traced_back([0.0, bad], bad, level)?;
        let impact = of_pieces.filter(|impact| impact.time <= traced.time).unwrap_or(traced);
        // Another point may have been too deep before this one was.
        let is_good = impact.time <= good || self.deeper_at(impact.time)?.is_none();
        Ok(if is_good { impact } else { Impact { time: good, ..impact } })
    }
}

impl Probe<'_> {
    fn place(&self, poses: &[Pose; 2]) -> Vec3 {
        RelativePose::between(&poses[self.side], &poses[1 - self.side]).apply(&self.point)
    }

    fn depth(&self, time: f64) -> Result<f64> {
        let nearest = self.other.nearest_from_inside(&self.place(&self.pair.motion.at(time)))?;
        Ok(nearest.map_or(0.0, |nearest| nearest.distance))
    }

    /// The impact at a time between two when the point gets deeper than `level`. Its normal is the way out at the time
    /// `deep`.
    fn traced_back(&self, [mut good, mut bad]: [f64; 2], deep: f64, level: f64) -> Result<Impact> {
        for _ in 0..52 {
            let middle = (good + bad) / 2.0;
            (good, bad) = if self.depth(middle)? <= level { (middle, bad) } else { (good, middle) };
        }
        let place = self.place(&self.pair.motion.at(deep));
        let nearest = self.other.nearest_from_inside(&place)?.expect("the point is deep at that time");
        // A face's own normal is exact, where that of two points so near each other is not.
        let out = math::unit(&(nearest.point - place)).unwrap_or(nearest.normal);
        let cosine = out.dot(&nearest.normal);
        let out = if cosine.abs() > 1.0 - pow2(-20) { nearest.normal * cosine.signum() } else { out };

        let (poses, other) = (self.pair.motion.at(good), 1 - self.side);
        let (point, out) = (poses[self.side].apply(&self.point), (poses[other].rotation() * out).normalize());
        let (mut points, mut triangles) = ([point; 2], [None; 2]);
        points[other] += out * self.depth(good)?;
        triangles[other] = self.pair.shapes[other].mesh().map(|_| nearest.triangle);
        Ok(Impact { time: good, points, normal: if self.side == 1 { out } else { -out }, triangles })
    }
}
