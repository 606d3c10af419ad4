//! Every pair that meets along a path, and when.
//!
//! A cast finds when a pair comes within the margin, so no meeting is missed. When it leaves is found by short steps
//! and bisection, so two meetings that are less than a step apart may be reported as one.

use super::Part;
use super::path::Path;
use super::span::Span;
use crate::math::{max, min};
use crate::motion::{self, Drag, MovingPair};
use crate::query::solids;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::world::BodyPair;
use std::sync::{Mutex, PoisonError};

/// The fewest and the most steps in a span. In between, a step moves a body by an eighth of the thinner one.
const STEPS: [f64; 2] = [8.0, 256.0];

/// The end of a meeting is found to within 2 to the minus this of a step.
const HALVINGS: usize = 20;

/// A pair has left the margin at this many times it. That is beyond where a cast stops, so the next one gets away.
const LEFT: f64 = 1.005;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meeting {
    pub pair: BodyPair,
    pub times: [f64; 2],
}

impl Path<'_> {
    /// Sorted by their starts, and then by their pairs.
    pub fn meetings(&self, margin: f64, context: &Context) -> Result<Vec<Meeting>> {
        let all = Mutex::new(Vec::new());
        self.for_each_span(context, &|number, context| {
            let (span, mut found) = (self.span(number)?, Vec::new());
            for parts in self.candidates(&span, motion::MAX_STOP_GAP * margin)? {
                self.meetings_of(&span, &parts, margin, &mut found, context)?;
            }
            let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
            memory::reserve(&mut *all, found.len()).map(|()| all.append(&mut found))
        })?;
        let mut all: Vec<Meeting> = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        sort::by_key(&mut all, |meeting| (meeting.pair, meeting.times.map(f64::to_bits)))?;
        all.dedup_by(|next, last| {
            let goes_on = next.pair == last.pair && next.times[0] <= last.times[1];
            last.times[1] = if goes_on { max(last.times[1], next.times[1]) } else { last.times[1] };
            goes_on
        });
        sort::by_key(&mut all, |meeting| (meeting.times[0].to_bits(), meeting.pair))?;
        Ok(all)
    }

    fn meetings_of(
        &self,
        span: &Span,
        parts: &[Part; 2],
        margin: f64,
        found: &mut Vec<Meeting>,
        context: &Context,
    ) -> Result<()> {
        let ids = parts.map(|part| part.id);
        span.with_pair(parts, |pair| {
            let watch = Watch { pair, margin, contact: self.states.contacts.get(&ids), context };
            let mut from = 0.0;
            loop {
                let entry = match watch.contact {
                    _ if from == 0.0 && watch.meets(0.0, margin)? => Some(0.0),
                    // A cast from contact starts at time 0, so the rest of the span becomes a span of its own.
                    Some(_) => span.rest(from)?.with_pair(parts, |rest| {
                        Ok(self.drag(rest, context)?.map(|impact| from + (1.0 - from) * impact.time))
                    })?,
                    None => motion::first_at_margin(pair, margin, [from, 1.0], context)?.map(|impact| impact.time),
                };
                let Some(entry) = entry else { return Ok(()) };
                from = watch.exit(entry)?;
                found.try_push(Meeting { pair: ids, times: [entry, from].map(|time| self.time(span, time)) })?;
                if from >= 1.0 {
                    return Ok(());
                }
            }
        })
    }
}

struct Watch<'a> {
    pair: MovingPair<'a>,
    margin: f64,
    contact: Option<&'a Drag>,
    context: &'a Context<'a>,
}

impl Watch<'_> {
    fn meets(&self, time: f64, margin: f64) -> Result<bool> {
        let poses = self.pair.motion.at(time);
        let [a, b] = self.pair.posed(&poses);
        self.context.check_now()?;
        match self.contact {
            Some(drag) => drag.is_exceeded([a, b], self.context),
            None => solids::is_within(a, b, margin, self.context),
        }
    }

    /// A time after `entry` at which the pair has just left, or else the end.
    fn exit(&self, entry: f64) -> Result<f64> {
        let steps = min(max(8.0 * self.pair.speed() / self.pair.thickness(), STEPS[0]), STEPS[1]);
        let meets = |time: f64| self.meets(time, LEFT * self.margin + motion::least_overlap(self.pair));
        let (mut inside, mut outside) = (entry, min(entry + 1.0 / steps, 1.0));
        while meets(outside)? {
            if outside == 1.0 {
                return Ok(1.0);
            }
            (inside, outside) = (outside, min(outside + 1.0 / steps, 1.0));
        }
        // A pair in contact is stopped before it is too deep, and may not be so a step later either.
        for _ in 0..if self.contact.is_some() && inside == entry { 0 } else { HALVINGS } {
            let middle = (inside + outside) / 2.0;
            (inside, outside) = if meets(middle)? { (middle, outside) } else { (inside, middle) };
        }
        Ok(outside)
    }
}
