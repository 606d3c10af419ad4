//! A world's three lists of pairs. Each redoes only the pairs of bodies that have changed since it was last asked for.

use super::bodies::Stamps;
use super::ledger::{Ledger, List};
use super::{BodyPair, BroadPhase, PairFilter, World};
use crate::broad::{Pair, Search};
use crate::check::{self, Finding, Settings};
use crate::error::Result;
use crate::math::{Aabb, max, pow2};
use crate::mesh::Mesh;
use crate::parallel::{JobCost, JobTimer};
use crate::pulse::{self, Report};
use crate::shape::{Placed, Shape};
use crate::simd::dispatch;
use crate::{memory, parallel, query};
use std::borrow::Cow;
use std::cmp::Reverse;

/// The most pairs in one job of `collisions`.
const MAX_PAIRS_PER_JOB: usize = 16;

/// Guesses at the nanoseconds for each triangle of a pair, until pairs have been timed.
const COLLISION_COST: u64 = 10;
const CHECK_COST: u64 = 1000;

/// A convex shape counts as this many triangles in such a guess.
const CONVEX_TRIANGLES: usize = 12;

/// Triangles whose topology is worth a thread.
const TOPOLOGY_GRAIN: usize = 1024;

/// Finding one body's pairs in the tree costs about as much as this many bodies of a sweep.
const SEED_COST: usize = 24;

/// The bodies that have changed since some time.
struct Changed {
    by_slot: Vec<bool>,
    is_all: bool,
}

impl World {
    /// The pairs whose boxes meet.
    pub fn candidates(&mut self, ledger: &mut Ledger<()>) -> Result<()> {
        let changed = self.changed(|stamps| stamps.broad >= ledger.time)?;
        let mut pairs = self.near_pairs(&changed, None)?;
        if !self.bodies.are_ids_slots() {
            pairs.iter_mut().for_each(|pair| *pair = self.ids(*pair));
        }
        self.record(ledger, &changed, List { values: vec![(); pairs.len()], pairs })
    }

    /// The pairs whose shapes meet.
    pub fn collisions(&mut self, ledger: &mut Ledger<()>) -> Result<()> {
        let changed = self.changed(|stamps| stamps.any >= ledger.time)?;
        // A curved shape also meets what is within the noise of the larger of the two.
        let pairs = self.near_pairs(&changed, self.bodies.has_convex().then_some(0.0))?;
        let cost = ledger.pair_cost.unwrap_or_else(|| self.guess_cost(&pairs, COLLISION_COST));
        let (threads, timer) = (self.pair_threads(&pairs, cost), JobTimer::default());
        let per_job = (pairs.len() / (4 * threads)).clamp(1, MAX_PAIRS_PER_JOB);
        let mut verdicts = memory::filled(pairs.len(), false)?;
        parallel::for_each(threads, pairs.chunks(per_job).zip(verdicts.chunks_mut(per_job)), |(pairs, verdicts)| {
            timer.time(|| {
                pairs.iter().zip(verdicts).try_for_each(|(&pair, verdict)| {
                    let [a, b] = self.shapes(pair);
                    query::intersect(a, b).map(|meets| *verdict = meets)
                })
            })
        })?;
        ledger.note_cost(cost, timer, pairs.len());
        let fresh = List::new(pairs.iter().zip(&verdicts).filter(|item| *item.1).map(|item| (self.ids(*item.0), ())))?;
        self.record(ledger, &changed, fresh)
    }

    /// The pairs that clash, touch or are within the clearance, each with the `value` of its finding.
    pub fn check<V: Copy + Send>(
        &mut self,
        ledger: &mut Ledger<V>,
        settings: &Settings,
        report: Option<Report>,
        value: impl Fn(BodyPair, &Finding) -> V + Sync,
    ) -> Result<()> {
        let changed = self.changed(|stamps| stamps.any >= ledger.time || ledger.settings != *settings)?;
        let pairs = self.near_pairs(&changed, Some(max(settings.tolerance, settings.clearance)))?;
        let timed = ledger.pair_cost.filter(|_| ledger.settings == *settings);
        let cost = timed.unwrap_or_else(|| self.guess_cost(&pairs, CHECK_COST));
        let (threads, timer) = (self.pair_threads(&pairs, cost), JobTimer::default());
        if threads > 1 {
            self.prepare_solids(threads, &pairs, report)?;
        }
        let values = pulse::map(threads, &pairs, report, |&pair, pulse| {
            let [a, b] = self.shapes(pair);
            let finding = timer.time(|| check::check(a, b, settings, pulse))?;
            Ok(finding.map(|finding| value(self.ids(pair), &finding)))
        })?;
        ledger.note_cost(cost, timer, pairs.len());
        let fresh = List::new(pairs.iter().zip(&values).filter_map(|(&pair, &value)| Some((self.ids(pair), value?))))?;
        self.record(ledger, &changed, fresh).map(|()| ledger.settings = *settings)
    }

    /// Gives each mesh its topology. Neighbouring pairs share meshes, so threads would otherwise do that twice.
    fn prepare_solids(&self, threads: usize, pairs: &[Pair], report: Option<Report>) -> Result<()> {
        let shapes = pairs.iter().flat_map(|&pair| self.shapes(pair));
        let mut meshes: Vec<&Mesh> = memory::collect(shapes.filter_map(|placed| match placed.shape {
            Shape::Mesh(mesh) if !mesh.has_topology() => Some(mesh),
            _ => None,
        }))?;
        meshes.sort_unstable_by_key(|&mesh| (Reverse(mesh.triangle_count()), std::ptr::from_ref(mesh)));
        meshes.dedup_by_key(|mesh| std::ptr::from_ref(*mesh));
        if meshes.is_empty() {
            return Ok(());
        }
        let no_progress = |_, _| report.is_some_and(|report| report(0, pairs.len()));
        let report = report.map(|_| &no_progress as Report);
        let triangles: usize = meshes.iter().map(|mesh| mesh.triangle_count()).sum();
        let threads = threads.min(meshes.len()).min(parallel::threads_for(triangles, TOPOLOGY_GRAIN));
        pulse::map(threads, &meshes, report, |mesh, _| mesh.topology().map(drop)).map(drop)
    }

    fn changed(&self, has_changed: impl Fn(&Stamps) -> bool) -> Result<Changed> {
        let mut by_slot = memory::filled(self.bodies.len(), false)?;
        dispatch!(_simd => for (is_changed, stamps) in by_slot.iter_mut().zip(self.bodies.stamps()) {
            *is_changed = has_changed(stamps);
        });
        Ok(Changed { is_all: !by_slot.contains(&false), by_slot })
    }

    fn record<V: Copy>(&mut self, ledger: &mut Ledger<V>, changed: &Changed, fresh: List<V>) -> Result<()> {
        let is_outdated = |id| self.bodies.find(id).is_none_or(|slot| changed.by_slot[slot]);
        match changed.is_all {
            true => ledger.replace_all(fresh),
            false => ledger.replace(|[a, b]| is_outdated(a) | is_outdated(b), fresh, self.max_pairs)?,
        }
        ledger.time = self.bodies.tick();
        Ok(())
    }

    /// The slots of the accepted pairs with a changed body whose boxes meet, or are within `reach` and the noise.
    fn near_pairs(&mut self, changed: &Changed, reach: Option<f64>) -> Result<Vec<Pair>> {
        let seeds = self.seeds(changed)?;
        if seeds.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let Self { bodies, filter, index, sweep, .. } = self;
        let boxes: Cow<[Aabb]> = match reach {
            None => bodies.bounds().into(),
            Some(reach) => {
                let grown = |(slot, bounds): (usize, &Aabb)| match bounds.is_empty() {
                    true => *bounds,
                    false => bounds.grown(reach / 2.0 + bodies.noise(slot)),
                };
                memory::collect(bodies.bounds().iter().enumerate().map(grown))?.into()
            }
        };
        let accepts = |pair: Pair| {
            let [a, b] = pair.map(|slot| slot as usize);
            (changed.by_slot[a] || changed.by_slot[b]) && filter.accepts(bodies, [a, b])
        };
        let is_plain = changed.is_all && filter.accepts_all();
        let search = Search::new(&boxes, if is_plain { None } else { Some(&accepts) }, self.max_pairs);
        // The tree's boxes have the noise to spare, and the factor covers the rounding of the reach.
        let reach = reach.unwrap_or(0.0) * (1.0 + pow2(-48));
        match (seeds, self.broad_phase) {
            (Some(seeds), _) => search.around(index.tree(bodies)?, reach, &seeds),
            (None, BroadPhase::Tree) => search.in_tree(index.tree(bodies)?, reach),
            _ => sweep.pairs(&search),
        }
    }

    /// Slots, in order, of which each wanted pair has one, if there are few enough to look up one by one.
    fn seeds(&self, changed: &Changed) -> Result<Option<Vec<u32>>> {
        let count = self.bodies.len();
        let most_changed = match self.broad_phase {
            BroadPhase::Auto => count / SEED_COST,
            BroadPhase::Sweep => 0,
            BroadPhase::Tree => count / 3,
        };
        let few = |most: usize, is_seed: &dyn Fn(usize) -> bool| {
            let slots = (0..count).filter(|&slot| is_seed(slot) && !self.bodies.bounds()[slot].is_empty());
            Ok(Some(memory::collect(slots.take(most + 1).map(|slot| slot as u32))?).filter(|seeds| seeds.len() <= most))
        };
        let needs = |slot: usize| self.filter.pairs.needs(self.bodies.traits(slot));
        // A filter's seeds are worth more, since they also spare us the pairs that it would turn down.
        let tests = if self.filter.pairs == PairFilter::default() { 0 } else { 3 };
        let by_filter = (0..tests).map(|test| few(most_changed.max(count / 8), &|slot| needs(slot)[test]));
        let by_change = few(most_changed, &|slot| changed.by_slot[slot]);
        [by_change].into_iter().chain(by_filter).find_map(Result::transpose).transpose()
    }

    #[inline(always)]
    fn ids(&self, slots: Pair) -> BodyPair {
        slots.map(|slot| self.bodies.id(slot as usize))
    }

    fn shapes(&self, slots: Pair) -> [Placed<'_>; 2] {
        slots.map(|slot| self.bodies.placed(slot as usize))
    }

    /// The mean cost of these pairs, at `per_triangle` nanoseconds for each triangle of both shapes.
    fn guess_cost(&self, pairs: &[Pair], per_triangle: u64) -> JobCost {
        let triangles = pairs.iter().flat_map(|&pair| self.shapes(pair)).map(|placed| match placed.shape {
            Shape::Mesh(mesh) => mesh.triangle_count(),
            Shape::Convex(_) => CONVEX_TRIANGLES,
        });
        JobCost(per_triangle * (triangles.sum::<usize>() / pairs.len().max(1)) as u64)
    }

    fn pair_threads(&self, pairs: &[Pair], cost: JobCost) -> usize {
        let calls_host = |&pair: &Pair| self.shapes(pair).iter().any(|placed| placed.shape.calls_host());
        if self.bodies.calls_host() && pairs.iter().any(calls_host) { 1 } else { cost.threads_for(pairs.len()) }
    }
}
