//! A world's three lists of pairs. Each update recomputes only the pairs of bodies that have changed since the last.

use super::bodies::Revisions;
use super::pair_cache::{List, MakeRoom, PairCache};
use super::{BodyPair, BroadPhase, PairFilter, World};
use crate::broad::{Pair, PairSearch};
use crate::check::{self, CheckOptions, Finding};
use crate::math::{Aabb, max, pow2};
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::runtime::parallel::{JobCost, JobTimer};
use crate::runtime::simd::dispatch;
use crate::runtime::{memory, parallel};
use crate::shape::{PosedShape, Shape};
use std::borrow::Cow;

/// The most pairs in one job of `collisions`.
const MAX_PAIRS_PER_JOB: usize = 16;

/// Guesses at the nanoseconds for each triangle of a pair, until pairs have been timed.
const COLLISION_COST: u64 = 10;
const CHECK_COST: u64 = 1000;

/// A convex shape counts as this many triangles in such a guess.
const CONVEX_TRIANGLES: usize = 12;

/// Finding one body's pairs in the tree costs about as much as sweep and prune does for this many bodies.
const QUERY_COST: usize = 24;

/// The bodies that have changed since some time.
struct Changed {
    by_slot: Vec<bool>,
    is_all: bool,
}

#[derive(Default)]
pub(super) struct PairCaches {
    candidates: PairCache<()>,
    collisions: PairCache<()>,
    findings: PairCache<Finding>,
    /// The options that `findings` was made with.
    options: CheckOptions,
}

impl World {
    /// The pairs whose boxes intersect, as of the last [`World::update_candidates`].
    pub fn candidates(&self) -> &PairCache<()> {
        &self.caches.candidates
    }

    /// The pairs whose shapes intersect, as of the last [`World::update_collisions`].
    pub fn collisions(&self) -> &PairCache<()> {
        &self.caches.collisions
    }

    /// The pairs that clash, touch or are within the clearance, as of the last [`World::update_findings`].
    pub fn findings(&self) -> &PairCache<Finding> {
        &self.caches.findings
    }

    /// A pair's finding with the options that it was found under. It fails if a body has changed since.
    pub(super) fn current_finding(&self, pair: BodyPair, slots: [usize; 2]) -> Result<Option<(Finding, CheckOptions)>> {
        let found = self.caches.findings.get(pair);
        if let Some(side) = (0..2)
            .find(|&side| found.is_some() && self.bodies.revisions()[slots[side]].any >= self.caches.findings.time)
        {
            fail!(Invalid, "body {} has changed since the last check", pair[side]);
        }
        Ok(found.map(|&found| (found, self.caches.options)))
    }

    pub fn update_candidates(&mut self) -> Result<&[BodyPair]> {
        let time = self.caches.candidates.time;
        let changed = self.changed(|revisions| revisions.broad >= time)?;
        let mut pairs = self.near_pairs(&changed, None)?;
        if !self.bodies.are_ids_slots() {
            pairs.iter_mut().for_each(|pair| *pair = self.ids(*pair));
        }
        let fresh = List { values: vec![(); pairs.len()], pairs };
        self.record(|caches| &mut caches.candidates, &changed, fresh, &mut |_| Ok(()))?;
        Ok(self.candidates().pairs())
    }

    pub fn update_collisions(&mut self) -> Result<&[BodyPair]> {
        let time = self.caches.collisions.time;
        let changed = self.changed(|revisions| revisions.any >= time)?;
        // A curved shape also intersects what is within the rounding tolerance of the larger of the two.
        let pairs = self.near_pairs(&changed, self.bodies.has_convex().then_some(0.0))?;
        let cost = self.caches.collisions.pair_cost.unwrap_or_else(|| self.guess_cost(&pairs, COLLISION_COST));
        let (threads, timer) = (self.pair_threads(&pairs, cost), JobTimer::default());
        let per_job = (pairs.len() / (4 * threads)).clamp(1, MAX_PAIRS_PER_JOB);
        let mut verdicts = memory::filled(pairs.len(), false)?;
        parallel::for_each(threads, pairs.chunks(per_job).zip(verdicts.chunks_mut(per_job)), |(pairs, verdicts)| {
            timer.time(|| {
                for (&pair, verdict) in pairs.iter().zip(verdicts) {
                    let [a, b] = self.shapes(pair);
                    *verdict = query::intersect(a, b)?;
                }
                Ok(())
            })
        })?;
        self.caches.collisions.note_cost(cost, timer, pairs.len());
        let fresh = List::new(pairs.iter().zip(&verdicts).filter(|item| *item.1).map(|item| (self.ids(*item.0), ())))?;
        self.record(|caches| &mut caches.collisions, &changed, fresh, &mut |_| Ok(()))?;
        Ok(self.collisions().pairs())
    }

    pub fn update_findings(&mut self, options: &CheckOptions, context: &Context, make_room: MakeRoom) -> Result<()> {
        let (time, is_same_check) = (self.caches.findings.time, self.caches.options == *options);
        let changed = self.changed(|revisions| revisions.any >= time || !is_same_check)?;
        let pairs = self.near_pairs(&changed, Some(max(options.tolerance, options.clearance)))?;
        let timed = self.caches.findings.pair_cost.filter(|_| is_same_check);
        let cost = timed.unwrap_or_else(|| self.guess_cost(&pairs, CHECK_COST));
        let (threads, timer) = (self.pair_threads(&pairs, cost), JobTimer::default());
        context.begin(pairs.len())?;
        if threads > 1 {
            check::prepare(pairs.iter().flat_map(|&pair| self.shapes(pair)).map(|posed| posed.shape), context)?;
        }
        let findings = context.map(threads, pairs.len(), |at, context| {
            let [a, b] = self.shapes(pairs[at]);
            timer.time(|| check::check(a, b, options, context)).inspect(|_| context.advance())
        })?;
        context.report_now()?;
        self.caches.findings.note_cost(cost, timer, pairs.len());
        let fresh =
            List::new(pairs.iter().zip(&findings).filter_map(|(&pair, &found)| Some((self.ids(pair), found?))))?;
        self.record(|caches| &mut caches.findings, &changed, fresh, make_room)?;
        self.caches.options = *options;
        Ok(())
    }

    fn changed(&self, has_changed: impl Fn(&Revisions) -> bool) -> Result<Changed> {
        let mut by_slot = memory::filled(self.bodies.len(), false)?;
        dispatch!(_simd => for (is_changed, revisions) in by_slot.iter_mut().zip(self.bodies.revisions()) {
            *is_changed = has_changed(revisions);
        });
        Ok(Changed { is_all: !by_slot.contains(&false), by_slot })
    }

    fn record<V: Copy>(
        &mut self,
        select: fn(&mut PairCaches) -> &mut PairCache<V>,
        changed: &Changed,
        fresh: List<V>,
        make_room: MakeRoom,
    ) -> Result<()> {
        let cache = select(&mut self.caches);
        if changed.is_all {
            make_room(fresh.pairs.len())?;
            cache.replace_all(fresh);
        } else {
            let is_outdated = |id| self.bodies.find(id).is_none_or(|slot| changed.by_slot[slot]);
            cache.replace(|[a, b]| is_outdated(a) | is_outdated(b), fresh, self.max_pairs, make_room)?;
        }
        cache.time = self.bodies.tick();
        Ok(())
    }

    /// The slots of the accepted pairs that have a changed body and whose boxes intersect or, given a `max_distance`,
    /// are within that plus the rounding tolerance.
    fn near_pairs(&mut self, changed: &Changed, max_distance: Option<f64>) -> Result<Vec<Pair>> {
        let query_bodies = self.query_bodies(changed)?;
        if query_bodies.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let Self { bodies, filter, tree, sweep, .. } = self;
        let boxes: Cow<[Aabb]> = match max_distance {
            None => bodies.bounds().into(),
            Some(max_distance) => {
                let grown = |(slot, bounds): (usize, &Aabb)| {
                    if bounds.is_empty() {
                        *bounds
                    } else {
                        bounds.grown(max_distance / 2.0 + bodies.rounding_tolerance(slot))
                    }
                };
                memory::collect(bodies.bounds().iter().enumerate().map(grown))?.into()
            }
        };
        let accepts = |pair: Pair| {
            let [a, b] = pair.map(|slot| slot as usize);
            (changed.by_slot[a] || changed.by_slot[b]) && filter.accepts(bodies, [a, b])
        };
        let is_plain = changed.is_all && filter.accepts_all();
        let search = PairSearch::new(&boxes, if is_plain { None } else { Some(&accepts) }, self.max_pairs);
        // The tree's boxes already include the rounding tolerance, and the factor covers the rounding of the distance.
        let max_distance = max_distance.unwrap_or(0.0) * (1.0 + pow2(-48));
        match (query_bodies, self.broad_phase) {
            (Some(query_bodies), _) => search.around(tree.get(bodies)?, max_distance, &query_bodies),
            (None, BroadPhase::Tree) => search.in_tree(tree.get(bodies)?, max_distance),
            _ => sweep.pairs(&search),
        }
    }

    /// Sorted slots that include a body of each wanted pair, if they are few enough to query one by one.
    fn query_bodies(&self, changed: &Changed) -> Result<Option<Vec<u32>>> {
        let count = self.bodies.len();
        let most_changed = match self.broad_phase {
            BroadPhase::Auto => count / QUERY_COST,
            BroadPhase::Sweep => 0,
            BroadPhase::Tree => count / 3,
        };
        let few = |most: usize, is_queried: &dyn Fn(usize) -> bool| {
            let slots = (0..count).filter(|&slot| is_queried(slot) && !self.bodies.bounds()[slot].is_empty());
            Ok(Some(memory::collect(slots.take(most + 1).map(|slot| slot as u32))?)
                .filter(|query_bodies| query_bodies.len() <= most))
        };
        let needs = |slot: usize| self.filter.pairs.needs(self.bodies.body_options(slot));
        // More bodies are worth querying for a filter, since that also skips the pairs that it would reject.
        let tests = if self.filter.pairs == PairFilter::default() { 0 } else { 3 };
        let by_filter = (0..tests).map(|test| few(most_changed.max(count / 8), &|slot| needs(slot)[test]));
        let by_change = few(most_changed, &|slot| changed.by_slot[slot]);
        [by_change].into_iter().chain(by_filter).find_map(Result::transpose).transpose()
    }

    #[inline(always)]
    fn ids(&self, slots: Pair) -> BodyPair {
        slots.map(|slot| self.bodies.id(slot as usize))
    }

    fn shapes(&self, slots: Pair) -> [PosedShape<'_>; 2] {
        slots.map(|slot| self.bodies.posed(slot as usize))
    }

    /// The mean cost of these pairs, at `per_triangle` nanoseconds for each triangle of both shapes.
    fn guess_cost(&self, pairs: &[Pair], per_triangle: u64) -> JobCost {
        let triangles = pairs.iter().flat_map(|&pair| self.shapes(pair)).map(|posed| match posed.shape {
            Shape::Mesh(mesh) => mesh.triangle_count(),
            Shape::Convex(_) => CONVEX_TRIANGLES,
        });
        JobCost(per_triangle * (triangles.sum::<usize>() / pairs.len().max(1)) as u64)
    }

    fn pair_threads(&self, pairs: &[Pair], cost: JobCost) -> usize {
        let calls_host = |&pair: &Pair| self.shapes(pair).iter().any(|posed| posed.shape.calls_host());
        if self.bodies.calls_host() && pairs.iter().any(calls_host) { 1 } else { cost.threads_for(pairs.len()) }
    }
}
