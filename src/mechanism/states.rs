//! A list of a mechanism's states, each taken by itself, and the pairs that are in contact in the first.

use super::linkage::Step;
use super::span::Span;
use super::{Mechanism, posed};
use crate::math::max;
use crate::motion::{self, CastOptions, Drag};
use crate::query::solids;
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::runtime::memory;
use crate::world::BodyPair;
use rustc_hash::FxHashMap;

/// The most states in one call.
pub const MAX_STATES: usize = 1 << 26;

/// The states in one job.
const GROUP: usize = 64;

pub struct States<'a> {
    pub(super) mechanism: &'a Mechanism,
    values: &'a [f64],
    pub(super) count: usize,
    /// The pairs that may stay in contact, and how they start.
    pub(super) contacts: FxHashMap<BodyPair, Drag>,
    /// How those are cast.
    pub(super) dragging: CastOptions,
}

impl<'a> States<'a> {
    /// `values` has the mechanism's width of them, `count` times. They are a path's if they `are_joined`.
    pub fn new(mechanism: &'a Mechanism, values: &'a [f64], count: usize, are_joined: bool) -> Result<Self> {
        let states = Self { mechanism, values, count, contacts: FxHashMap::default(), dragging: Default::default() };
        for at in 0..if values.is_empty() { 0 } else { count } {
            let before = at.checked_sub(1).filter(|_| are_joined).map(|before| states.at(before));
            mechanism.linkage.check(before, states.at(at)).about_item("states", at)?;
        }
        Ok(states)
    }

    pub(super) fn at(&self, at: usize) -> &'a [f64] {
        &self.values[at * self.mechanism.width()..][..self.mechanism.width()]
    }

    /// Lets the pairs that start within the margin or the tolerance move in any way that makes them no clash, or takes
    /// them no deeper.
    pub fn keep_contacts(&mut self, margin: f64, tolerance: f64, context: &Context) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        self.dragging = CastOptions { margin: 0.0, from_contact: Some(tolerance), takes_solids: true };
        // A pair that an earlier cast has stopped is in contact, and none that is farther apart.
        let (mechanism, reach) = (self.mechanism, max((1.0 + motion::GAP_TOLERANCE) * margin, tolerance));
        let first = Span::new(mechanism, [self.at(0); 2], 0, [0.0, 1.0])?;
        // Facets that stand for touching faces may be their deflections apart.
        let widest = 2.0 * mechanism.world.greatest_deflection();
        mechanism.visit_pairs(&mechanism.surroundings()?, &first.swept_bounds()?, reach + widest, &mut |(parts, _)| {
            first.with_pair(&parts, |pair| {
                let poses = pair.motion.at(0.0);
                let ([a, b], slack) = (pair.posed(&poses), motion::least_overlap(pair) + pair.deflection());
                if solids::is_within(a, b, reach + slack, context)? {
                    memory::reserve(&mut self.contacts, 1)?;
                    self.contacts.insert(parts.map(|part| part.id), Drag::new(pair, &self.dragging, context)?);
                }
                Ok(reach + widest)
            })
        })
    }

    /// For each state, whether some pair is within `margin`. A pair in contact counts only where it is too deep.
    pub fn within(&self, margin: f64, context: &Context) -> Result<Vec<bool>> {
        let (mechanism, jobs) = (self.mechanism, self.count.div_ceil(GROUP));
        let (surroundings, threads) = (mechanism.surroundings()?, mechanism.threads_for(jobs, 1, context)?);
        context.begin(self.count)?;
        let groups = context.map(threads, jobs, |job, context| {
            let (mut step, mut frames, mut answers) = (Step::new(&mechanism.linkage), Vec::new(), 0u64);
            let (mut poses, mut boxes) = (Vec::new(), Vec::new());
            memory::reserve(&mut poses, mechanism.moving.len())?;
            memory::reserve(&mut boxes, mechanism.moving.len())?;
            for at in job * GROUP..self.count.min((job + 1) * GROUP) {
                step.set([self.at(at); 2])?;
                step.frames(0.0, &mut frames)?;
                poses.clear();
                poses.extend(mechanism.poses(&frames));
                boxes.clear();
                boxes.extend(mechanism.moving().zip(&poses).map(|(part, pose)| part.bounds(pose)));
                mechanism.visit_pairs(&surroundings, &boxes, margin, &mut |pair| {
                    let [a, b] = posed(&pair, &poses);
                    let is_within = match self.contacts.get(&pair.0.map(|part| part.id)) {
                        Some(drag) => drag.is_exceeded([a, b], context)?,
                        None => solids::is_within(a, b, margin, context)?,
                    };
                    answers |= u64::from(is_within) << (at % GROUP);
                    Ok(if is_within { -1.0 } else { margin })
                })?;
                context.advance();
                context.check()?;
            }
            Ok(answers)
        })?;
        context.report_now()?;
        memory::collect((0..self.count).map(|at| groups[at / GROUP] >> (at % GROUP) & 1 != 0))
    }
}
