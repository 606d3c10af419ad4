//! A path through some states, and the first time at which a pair comes within a margin.

use super::linkage::Step;
use super::span::{SPAN_TURN, Span};
use super::{Part, States};
use crate::math::{Pose, Vec3, length};
use crate::motion::{self, Drag, Impact, MovingPair};
use crate::query::solids;
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::TryPush;
use crate::runtime::sort;
use crate::shape::PosedShape;
use crate::solid::RelativePose;
use crate::world::BodyPair;
use std::sync::Mutex;

/// The most spans of a path.
const MAX_SPANS: usize = 1 << 26;

/// The spans that are worth a thread.
const SPAN_GRAIN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathHit {
    /// State `k` is at time `k`.
    pub time: f64,
    pub distance: f64,
    pub pair: BodyPair,
    pub points: [Vec3; 2],
}

pub struct Path<'a> {
    pub(super) states: States<'a>,
    /// For each step from one state to the next, the number of spans up to its end. One state is a step that stays.
    ends: Vec<usize>,
}

impl<'a> Path<'a> {
    pub fn new(states: States<'a>) -> Result<Self> {
        let mut path = Self { states, ends: Vec::new() };
        let (mut step, mut total) = (Step::new(&path.states.mechanism.linkage), 0);
        for at in 0..path.states.count.saturating_sub(1).max(path.states.count.min(1)) {
            step.set(path.step(at))?;
            total += ((step.turn()? / SPAN_TURN).ceil() as usize).max(1);
            if total > MAX_SPANS {
                fail!(Limit, "states[{at}]: the path has more than the limit of {MAX_SPANS} steps and radians by then");
            }
            path.ends.try_push(total)?;
        }
        Ok(path)
    }

    fn step(&self, at: usize) -> [&'a [f64]; 2] {
        [self.states.at(at), self.states.at((at + 1).min(self.states.count - 1))]
    }

    pub(super) fn span_count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub(super) fn span(&self, number: usize) -> Result<Span<'a>> {
        let at = self.ends.partition_point(|&end| end <= number);
        let first = if at == 0 { 0 } else { self.ends[at - 1] };
        let times = [number, number + 1].map(|end| (end - first) as f64 / (self.ends[at] - first) as f64);
        Span::new(self.states.mechanism, self.step(at), at, times)
    }

    /// The time on the path. One state has no other time than 0.
    pub(super) fn time(&self, span: &Span, time: f64) -> f64 {
        if self.states.count == 1 { 0.0 } else { span.path_time(time) }
    }

    /// The pairs that may come within `reach` in a span, in order.
    pub(super) fn candidates(&self, span: &Span<'a>, reach: f64) -> Result<Vec<[Part<'a>; 2]>> {
        let (mechanism, mut pairs) = (span.mechanism, Vec::new());
        let add = &mut |(parts, _)| pairs.try_push(parts).map(|()| reach);
        mechanism.visit_pairs(&mechanism.surroundings()?, &span.swept_bounds()?, reach, add)?;
        sort::by_key(&mut pairs, |parts| parts.map(|part| part.id))?;
        Ok(pairs)
    }

    /// Runs `work` on each span by its number, on the call's threads and roughly in order.
    pub(super) fn for_each_span(
        &self,
        context: &Context,
        work: &(dyn Fn(usize, &Context) -> Result<()> + Sync),
    ) -> Result<()> {
        let threads = self.states.mechanism.threads_for(self.span_count(), SPAN_GRAIN, context)?;
        context.begin(self.span_count())?;
        context.for_each(threads, self.span_count(), &|number, context| {
            work(number, context).map(|()| context.advance())
        })?;
        context.report_now()
    }

    /// The pair's closest points at a time of a span.
    pub(super) fn hit(&self, span: &Span, parts: &[Part; 2], time: f64, context: &Context) -> Result<PathHit> {
        let poses = span.poses_of(parts, time);
        let [a, b] = [0, 1].map(|side| PosedShape { shape: parts[side].shape, pose: &poses[side] });
        let closest = solids::distance(a, b, f64::INFINITY, context)?.expect("neither body is empty");
        let (time, pair) = (self.time(span, time), parts.map(|part| part.id));
        Ok(PathHit { time, distance: closest.distance, pair, points: closest.points })
    }

    /// The impact of a pair that may stay in contact.
    pub(super) fn drag(&self, pair: MovingPair, context: &Context) -> Result<Option<Impact>> {
        Drag::new(pair, &self.states.dragging, context)?.cast(pair, context)
    }

    /// Ties go to the lowest pair.
    pub fn cast(&self, margin: f64, context: &Context) -> Result<Option<PathHit>> {
        let first = Mutex::new(None::<(usize, PathHit)>);
        let lock = || first.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        self.for_each_span(context, &|number, context| {
            if lock().is_none_or(|first| number < first.0)
                && let Some(hit) = self.cast_span(number, margin, context)?
            {
                let mut first = lock();
                *first = first.filter(|first| first.0 < number).or(Some((number, hit)));
            }
            Ok(())
        })?;
        Ok(lock().map(|first| first.1))
    }

    fn cast_span(&self, number: usize, margin: f64, context: &Context) -> Result<Option<PathHit>> {
        let (span, mut first) = (self.span(number)?, None::<(f64, [Part; 2], Option<[Vec3; 2]>)>);
        for parts in self.candidates(&span, motion::MAX_STOP_GAP * margin)? {
            let limit = first.map_or(1.0, |first| first.0);
            let found = span.with_pair(&parts, |pair| {
                if self.states.contacts.contains_key(&parts.map(|part| part.id)) {
                    // Shapes in contact are close in many places, so the points are those of the impact.
                    return Ok(self.drag(pair, context)?.map(|Impact { time, points, .. }| {
                        let (own, in_world) = (pair.motion.at(time), span.poses_of(&parts, time));
                        let local = |side: usize| RelativePose::between(&Pose::IDENTITY, &own[side]);
                        (time, Some([0, 1].map(|side| in_world[side].apply(&local(side).apply(&points[side])))))
                    }));
                }
                let poses = pair.motion.at(0.0);
                let [a, b] = pair.posed(&poses);
                if number == 0 && solids::is_within(a, b, margin, context)? {
                    return Ok(Some((0.0, None)));
                }
                Ok(motion::first_at_margin(pair, margin, [0.0, limit], context)?.map(|impact| (impact.time, None)))
            })?;
            let found = found.filter(|found| first.is_none() || found.0 < limit);
            first = found.map(|(time, points)| (time, parts, points)).or(first);
            if first.is_some_and(|first| first.0 == 0.0) {
                break;
            }
        }
        let Some((time, parts, points)) = first else { return Ok(None) };
        let hit = self.hit(&span, &parts, time, context)?;
        let points = points.filter(|[a, b]| hit.distance == 0.0 || length(&(b - a)) <= hit.distance);
        Ok(Some(PathHit { points: points.unwrap_or(hit.points), ..hit }))
    }
}
