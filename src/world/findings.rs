//! The update of a world's findings, as a job that can be stopped and resumed.

use super::pair_cache::{List, MakeRoom};
use super::pairs::Changed;
use super::trial::{Judged, WorldCheck};
use super::{BodyPair, World};
use crate::broad::Pair;
use crate::check::{self, Finding};
use crate::runtime::context::{Context, ProgressFn, cancelled};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel::JobTimer;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A guess at the nanoseconds for each triangle of a pair, until pairs have been timed.
pub const CHECK_COST: u64 = 1000;

/// Receives a finding, and returns whether to stop.
pub type FoundFn<'a> = &'a dyn Fn(BodyPair, &Judged) -> bool;

/// How the host follows a check. Both callbacks run on the calling thread.
#[derive(Clone, Copy, Default)]
pub struct Watcher<'a> {
    pub progress: Option<ProgressFn<'a>>,
    pub found: Option<FoundFn<'a>>,
    /// Whether stopping lets the pairs in hand finish.
    pub finishes_pairs: bool,
}

/// The pairs of the bodies that have changed since the last update.
pub struct Job {
    check: WorldCheck,
    /// It is out of date once a body has changed at this time or later.
    time: u64,
    changed: Changed,
    /// Without those that are on record as misses.
    pairs: Vec<Pair>,
    /// Indices of the pairs that need a search, and how many did at first.
    pending: Vec<u32>,
    total: usize,
    /// Those that are on record, or will be once the others are, and that the host has not been told of.
    untold: Vec<u32>,
    is_prepared: bool,
    /// The findings of the first pairs, as far as all were on record.
    head: List<Judged>,
}

impl World {
    /// If it fails or is stopped, the list stays as it was, and the pairs that are done stay on record.
    pub fn update_findings(&mut self, check: &WorldCheck, watcher: Watcher, make_room: MakeRoom) -> Result<()> {
        let is_current = |job: &Job| job.check == *check && !self.bodies.has_changed_since(job.time);
        let mut job = self.caches.job.take().filter(is_current).map_or_else(|| self.plan(check), Ok)?;
        let outcome = self.work_on(&mut job, watcher).and_then(|()| self.finish(&mut job, make_room));
        if outcome.is_err() {
            self.caches.job = Some(job);
        }
        outcome
    }

    fn plan(&mut self, check: &WorldCheck) -> Result<Job> {
        self.sweep_records()?;
        let is_same_check = self.caches.check == *check;
        let time = if is_same_check { self.caches.findings.time } else { 0 };
        let changed = self.changed(time, |revisions| revisions.any)?;
        let (mut pairs, mut kept) = (self.pairs_in_reach(&changed, &check.options)?, 0);
        let (mut pending, mut untold, mut first_instances) = (Vec::new(), Vec::new(), FxHashMap::default());
        let (mut head, mut cursor) = (List::default(), 0);
        for at in 0..pairs.len() {
            let trial = self.trial(pairs[at], check);
            let known = trial.on_record(self, &mut cursor);
            let mut is_repeat = false;
            if let (None, Some(key)) = (&known, trial.placements(self)) {
                memory::reserve(&mut first_instances, 1)?;
                is_repeat = first_instances.insert(key, trial.options) == Some(trial.options);
            }
            match known {
                Some(None) => continue,
                None if !is_repeat => pending.try_push(kept as u32)?,
                _ => untold.try_push(kept as u32)?,
            }
            if let Some(finding) = known.flatten().filter(|_| head.pairs.len() == kept) {
                head.try_push(trial.pair, trial.judged(finding))?;
            }
            (pairs[kept], kept) = (pairs[at], kept + 1);
        }
        pairs.truncate(kept);

        if check.options.kinds_only != self.caches.check.options.kinds_only {
            self.caches.findings.pair_cost = None;
        }
        let (time, total) = (self.bodies.tick(), pending.len());
        Ok(Job { check: *check, time, changed, pairs, pending, total, untold, is_prepared: false, head })
    }

    /// Passes on those of the untold findings that are on record.
    fn tell(&self, job: &mut Job, found: Option<FoundFn>) -> Result<()> {
        let (Some(found), mut is_stopped) = (found, false) else { return Ok(()) };
        let mut cursor = 0;
        job.untold.retain(|&at| {
            let trial = self.trial(job.pairs[at as usize], &job.check);
            let Some(known) = (!is_stopped).then(|| trial.on_record(self, &mut cursor)).flatten() else { return true };
            is_stopped = known.is_some_and(|finding| found(trial.pair, &trial.judged(finding)));
            false
        });
        if is_stopped { cancelled() } else { Ok(()) }
    }

    fn work_on(&mut self, job: &mut Job, watcher: Watcher) -> Result<()> {
        self.tell(job, watcher.found)?;
        let pairs = || job.pending.iter().map(|&at| job.pairs[at as usize]);
        let cost = self.caches.findings.pair_cost.unwrap_or_else(|| self.guess_cost(pairs(), CHECK_COST));
        let (threads, timer) = (self.pair_threads(pairs(), cost), JobTimer::default());
        // Places in `pending` with their answers, in the order of finishing.
        let finished = Mutex::new(Vec::<(usize, Option<Finding>)>::new());
        let answer = |at: usize| finished.lock().unwrap_or_else(PoisonError::into_inner).get(at).copied();
        let trial = |at: usize| self.trial(job.pairs[job.pending[at] as usize], &job.check);
        let (told, is_stopped, is_prepared) = (Cell::new(0), AtomicBool::new(false), Cell::new(job.is_prepared));
        let report = |done: usize, _: usize| {
            while let Some(found) = watcher.found.filter(|_| !is_stopped.load(Relaxed))
                && let Some((at, finding)) = answer(told.get())
            {
                told.set(told.get() + 1);
                is_stopped.store(finding.is_some_and(|one| found(trial(at).pair, &trial(at).judged(one))), Relaxed);
            }
            if let Some(progress) = watcher.progress.filter(|_| !is_stopped.load(Relaxed)) {
                is_stopped.store(progress(job.total - job.pending.len() + done, job.total), Relaxed);
            }
            is_stopped.load(Relaxed) && !watcher.finishes_pairs
        };
        let is_watched = watcher.progress.is_some() || watcher.found.is_some();
        let outcome = Context::run(Default::default(), is_watched.then_some(&report), |context| {
            context.begin(job.pending.len())?;
            if threads > 1 && !is_prepared.get() {
                check::prepare(pairs().flat_map(|pair| self.shapes(pair)).map(|posed| posed.shape), context)?;
                is_prepared.set(true);
            }
            let alone = self.dominant_pair(pairs());
            let work = |at: usize, context: &Context| {
                // Each call gets some way, however short its slice.
                if at != alone.unwrap_or(0) && is_stopped.load(Relaxed) {
                    return cancelled();
                }
                let found = timer.time(|| trial(at).run(self, context))?;
                finished.lock().unwrap_or_else(PoisonError::into_inner).try_push((at, found))?;
                context.advance();
                Ok(())
            };
            // A job that has the threads to itself can share them out.
            alone.map_or(Ok(()), |at| work(at, context))?;
            context.for_each(threads, job.pending.len(), &|at, context| {
                if Some(at) == alone { Ok(()) } else { work(at, context) }
            })?;
            context.report_now()
        });

        let finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        job.is_prepared = is_prepared.get();
        self.caches.findings.note_cost(cost, timer, finished.len());
        let kept = finished.iter().enumerate().try_for_each(|(order, &(at, found))| {
            self.trial(job.pairs[job.pending[at] as usize], &job.check).keep(self, found)?;
            if order >= told.get() && found.is_some() {
                job.untold.try_push(job.pending[at])?;
            }
            job.pending[at] = u32::MAX;
            Ok(())
        });
        job.pending.retain(|&at| at != u32::MAX);
        outcome.and(kept)?;
        if is_stopped.into_inner() && watcher.found.is_some() && !job.untold.is_empty() {
            return cancelled();
        }
        self.tell(job, watcher.found)
    }

    fn finish(&mut self, job: &mut Job, make_room: MakeRoom) -> Result<()> {
        let (mut fresh, mut cursor) = (std::mem::take(&mut job.head), 0);
        for &pair in &job.pairs[fresh.pairs.len()..] {
            let trial = self.trial(pair, &job.check);
            // Instances under different rules share one record.
            let found = trial.on_record(self, &mut cursor).map_or_else(|| trial.run(self, &Context::default()), Ok)?;
            found.into_iter().try_for_each(|finding| fresh.try_push(trial.pair, trial.judged(finding)))?;
        }
        self.record(|caches| &mut caches.findings, &job.changed, fresh, make_room)?;
        self.caches.check = job.check;
        Ok(())
    }
}
