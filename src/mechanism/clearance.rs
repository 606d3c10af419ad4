//! The least distance of any pair over a whole path.
//!
//! Samples give a first guess. Then each pair is cast with a margin just below the best so far. Where it is stopped, its
//! distance is followed downhill to a new best, and the cast goes on with the lower margin.

use super::path::{Path, PathHit};
use super::span::Span;
use super::{Part, posed};
use crate::broad::widened_limit;
use crate::math::{max, min};
use crate::motion::{self, MovingPair};
use crate::query::solids;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The samples in each span.
const SAMPLES: usize = 2;

/// The most distances that one descent measures.
const DESCENT_STEPS: usize = 24;

/// A distance, the span and the time in it, and the pair.
type Best<'a> = (f64, usize, f64, [Part<'a>; 2]);

impl<'a> Path<'a> {
    /// A time and a pair whose distance is at most `accuracy` above the least. Pairs in contact are left out.
    pub fn clearance(&self, accuracy: f64, context: &Context) -> Result<Option<PathHit>> {
        let mut best = None;
        context.begin(2 * self.span_count())?;
        for number in 0..self.span_count() {
            let span = self.span(number)?;
            for sample in usize::from(number > 0)..=SAMPLES {
                self.sample(&span, (number, sample as f64 / SAMPLES as f64), &mut best, context)?;
            }
            context.advance();
        }
        let Some(mut best) = best else { return context.report_now().map(|()| None) };
        // The span of the best sample comes first, since it most likely holds the answer.
        let likely = best.1;
        for number in std::iter::once(likely).chain((0..self.span_count()).filter(|&number| number != likely)) {
            if best.0 > accuracy {
                self.improve(number, accuracy, &mut best, context)?;
            }
            context.advance();
        }
        context.report_now()?;
        self.hit(&self.span(best.1)?, &best.3, best.2, context).map(Some)
    }

    fn sample(
        &self,
        span: &Span<'a>,
        (number, time): (usize, f64),
        best: &mut Option<Best<'a>>,
        context: &Context,
    ) -> Result<()> {
        let (mechanism, poses) = (span.mechanism, span.poses(time)?);
        let boxes = memory::collect(mechanism.moving().zip(&poses).map(|(part, pose)| part.bounds(pose)))?;
        let rank = |best: &Best| (best.0, best.1, best.2, best.3.map(|part| part.id));
        let reach = |best: &Option<Best>| best.map_or(f64::INFINITY, |best| best.0);
        context.check_now()?;
        mechanism.visit_pairs(&mechanism.surroundings()?, &boxes, reach(best), &mut |pair| {
            let [a, b] = posed(&pair, &poses);
            let size = a.error_scale() + b.error_scale();
            if !self.states.contacts.contains_key(&pair.0.map(|part| part.id)) {
                let found =
                    solids::distance(a, b, widened_limit(best.map(|best| best.0), size, f64::INFINITY), context)?;
                let found = found.map(|found| (found.distance, number, time, pair.0));
                *best = found.filter(|found| best.is_none_or(|best| rank(found) < rank(&best))).or(*best);
            }
            Ok(reach(best))
        })
    }

    fn improve(&self, number: usize, accuracy: f64, best: &mut Best<'a>, context: &Context) -> Result<()> {
        let span = self.span(number)?;
        let mut pairs = self.candidates(&span, best.0)?;
        if let Some(at) = pairs.iter().position(|parts| parts.map(|part| part.id) == best.3.map(|part| part.id)) {
            pairs[..=at].rotate_right(1);
        }
        for parts in pairs.iter().filter(|parts| !self.states.contacts.contains_key(&parts.map(|part| part.id))) {
            span.with_pair(parts, |pair| {
                let (accuracy, mut from) = (max(accuracy, motion::least_overlap(pair)), 0.0);
                while best.0 > accuracy
                    && let Some(impact) =
                        motion::first_within(pair, [best.0 - accuracy, accuracy / 4.0], [from, 1.0], context)?
                {
                    // It is nearer than the best by most of the accuracy, so this ends.
                    let (distance, time) = descend(pair, impact.time, best.0, accuracy, context)?;
                    (*best, from) = ((min(distance, best.0 - accuracy / 2.0), number, time, *parts), impact.time);
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// A low distance of a pair at or after the time `start`, when it is below `limit`, and its time.
fn descend(pair: MovingPair, start: f64, limit: f64, accuracy: f64, context: &Context) -> Result<(f64, f64)> {
    let distance = |time: f64| Ok((pair.closest(time, limit, context)?.map_or(limit, |found| found.distance), time));
    let mut middle: (f64, f64) = distance(start)?;
    // The steps grow until the distance rises again, and then the wider side of the bracket is halved.
    let (mut before, mut after, mut step) =
        (middle, None::<(f64, f64)>, max(8.0 * accuracy / pair.speed(), 1.0 / 256.0));
    for _ in 0..DESCENT_STEPS {
        let time = match after {
            _ if middle.0 <= accuracy => break,
            None if middle.1 == 1.0 => break,
            None => min(middle.1 + step, 1.0),
            Some(after) if max(before.0, after.0) - middle.0 <= accuracy => break,
            Some(after) if after.1 - middle.1 > middle.1 - before.1 => (middle.1 + after.1) / 2.0,
            Some(_) => (before.1 + middle.1) / 2.0,
        };
        let tried: (f64, f64) = distance(time)?;
        match (tried.0 < middle.0, time > middle.1) {
            (true, true) => (before, middle) = (middle, tried),
            (true, false) => (after, middle) = (Some(middle), tried),
            (false, true) => after = Some(tried),
            (false, false) => before = tried,
        }
        step *= 3.0;
    }
    Ok(middle)
}
