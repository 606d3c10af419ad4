//! A world's lists of pairs. Each update recomputes only the pairs of bodies that have changed since the last.

use super::bodies::Revisions;
use super::findings::Job;
use super::pair_cache::{List, MakeRoom, PairCache};
use super::rules::ANY_CLASS;
use super::trial::{Judged, WorldCheck};
use super::{BodyPair, BroadPhase, PairFilter, World};
use crate::broad::{Pair, PairSearch, check_pair_count};
use crate::check::CheckOptions;
use crate::math::{Aabb, Vec3, max, pow2};
use crate::query;
use crate::runtime::memory::TryPush;
use rustc_hash::FxHashMap;

use crate::runtime::error::{Result, fail};
use crate::runtime::parallel::{JobCost, JobTimer};
use crate::runtime::simd::dispatch;
use crate::runtime::{memory, parallel, sort};
use crate::shape::{PosedShape, Shape};
use std::borrow::Cow;

/// The most pairs in one job of `collisions`.
const MAX_PAIRS_PER_JOB: usize = 16;

/// A guess at the nanoseconds for each triangle of a pair, until pairs have been timed.
const COLLISION_COST: u64 = 10;

/// A convex shape counts as this many triangles in such a guess.
const CONVEX_TRIANGLES: usize = 12;

/// Finding one body's pairs in the tree costs about as much as sweep and prune does for this many bodies.
const QUERY_COST: usize = 24;

/// The bodies that have changed since some time.
pub(super) struct Changed {
    by_slot: Vec<bool>,
    is_all: bool,
}

#[derive(Default)]
pub(super) struct PairCaches {
    candidates: PairCache<()>,
    collisions: PairCache<()>,
    pub findings: PairCache<Judged>,
    /// What `findings` was made with.
    pub check: WorldCheck,
    /// An update of it that has been stopped.
    pub job: Option<Job>,
    /// For a warm start: the points of each pair's last clash, each in its body's frame.
    pub witnesses: FxHashMap<BodyPair, [Vec3; 2]>,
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
    pub fn findings(&self) -> &PairCache<Judged> {
        &self.caches.findings
    }

    /// A pair's finding. It fails if a body has changed since.
    pub(super) fn current_finding(&self, pair: BodyPair, slots: [usize; 2]) -> Result<Option<&Judged>> {
        let found = self.caches.findings.get(pair);
        if let Some(side) = (0..2)
            .find(|&side| found.is_some() && self.bodies.revisions()[slots[side]].geometry >= self.caches.findings.time)
        {
            fail!(Invalid, "body {} has changed since the last check", pair[side]);
        }
        Ok(found)
    }

    pub fn update_candidates(&mut self) -> Result<&[BodyPair]> {
        let changed = self.changed(self.caches.candidates.time, |revisions| revisions.broad)?;
        let mut pairs = self.near_pairs(&changed, None)?;
        if !self.bodies.are_ids_slots() {
            pairs.iter_mut().for_each(|pair| *pair = self.ids(*pair));
        }
        let fresh = List { values: vec![(); pairs.len()], pairs };
        self.record(|caches| &mut caches.candidates, &changed, fresh, &mut |_| Ok(()))?;
        Ok(self.candidates().pairs())
    }

    pub fn update_collisions(&mut self) -> Result<&[BodyPair]> {
        let changed = self.changed(self.caches.collisions.time, |revisions| revisions.any)?;
        // A curved shape also intersects what is within the rounding tolerance of the larger of the two.
        let pairs = self.near_pairs(&changed, self.bodies.has_convex().then_some(0.0))?;
        let cost =
            self.caches.collisions.pair_cost.unwrap_or_else(|| self.guess_cost(pairs.iter().copied(), COLLISION_COST));
        let (threads, timer) = (self.pair_threads(pairs.iter().copied(), cost), JobTimer::default());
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

    /// The bodies of which some revision is at `time` or later.
    pub(super) fn changed(&self, time: u64, revision: impl Fn(&Revisions) -> u64) -> Result<Changed> {
        let time = if self.bodies.general_revision >= time { 0 } else { time };
        let mut by_slot = memory::filled(self.bodies.len(), false)?;
        dispatch!(_simd => for (is_changed, revisions) in by_slot.iter_mut().zip(self.bodies.revisions()) {
            *is_changed = revision(revisions) >= time;
        });
        Ok(Changed { is_all: !by_slot.contains(&false), by_slot })
    }

    pub(super) fn record<V: Copy>(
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
        let Self { bodies, filter, nodes, tree, sweep, .. } = self;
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
            (changed.by_slot[a] || changed.by_slot[b]) && filter.accepts(bodies, nodes, [a, b])
        };
        let is_plain = changed.is_all && filter.accepts_all() && nodes.is_empty();
        let search = PairSearch::new(&boxes, if is_plain { None } else { Some(&accepts) }, self.max_pairs);
        // The tree's boxes already include the rounding tolerance, and the factor covers the rounding of the distance.
        let max_distance = max_distance.unwrap_or(0.0) * (1.0 + pow2(-48));
        match (query_bodies, self.broad_phase) {
            (Some(query_bodies), _) => search.around(tree.get(bodies)?, max_distance, &query_bodies),
            (None, BroadPhase::Tree) => search.in_tree(tree.get(bodies)?, max_distance),
            _ => sweep.pairs(&search),
        }
    }

    /// [`World::near_pairs`] for a check, with each pair at the reach of its own rule.
    ///
    /// A rule that reaches farther than the check costs a query for each body of its smaller class.
    pub(super) fn pairs_in_reach(&mut self, changed: &Changed, options: &CheckOptions) -> Result<Vec<Pair>> {
        let reach = max(options.tolerance, options.clearance);
        let mut pairs = self.near_pairs(changed, Some(reach))?;
        let Self { bodies, filter, nodes, .. } = &*self;
        if filter.rules.reach <= reach {
            return Ok(pairs);
        }
        let mut offer = |a: usize, b: usize| {
            let (slots, is_new) = ([a.min(b), a.max(b)], a != b && (changed.by_slot[a] || changed.by_slot[b]));
            let own = filter.rule(bodies, slots).reach();
            let is_near = || bodies.fat_bounds(a).grown(own * (1.0 + pow2(-20))).meets(&bodies.fat_bounds(b));
            if is_new
                && own > reach
                && !bodies.bounds()[a].is_empty()
                && is_near()
                && filter.accepts(bodies, nodes, slots)
            {
                pairs.try_push(slots.map(|slot| slot as u32))?;
            }
            // A pair may come from each of its bodies, and from the check's own reach.
            check_pair_count(pairs.len() / 3, self.max_pairs)
        };
        let of_bodies = filter.rules.of_bodies.iter().filter(|item| item.1.reach() > reach);
        of_bodies.filter_map(|(&[a, b], _)| bodies.find(a).zip(bodies.find(b))).try_for_each(|(a, b)| offer(a, b))?;

        let is_few = changed.by_slot.iter().filter(|&&is| is).count() <= bodies.len() / QUERY_COST;
        let mut sizes = FxHashMap::<u32, usize>::default();
        for slot in 0..if is_few { 0 } else { bodies.len() } {
            memory::reserve(&mut sizes, 1)?;
            *sizes.entry(bodies.membership(slot).class).or_default() += 1;
        }
        let is_smaller = |[a, b]: [u32; 2]| b == ANY_CLASS || sizes.get(&a) <= sizes.get(&b);
        let wide = filter
            .rules
            .wide_classes(reach, |classes| [is_few || is_smaller(classes), is_few || !is_smaller(classes)])?;
        for slot in (0..if wide.is_empty() { 0 } else { bodies.len() }).filter(|&slot| !is_few || changed.by_slot[slot])
        {
            let own = [bodies.membership(slot).class, ANY_CLASS]
                .iter()
                .filter_map(|class| wide.get(class).copied())
                .reduce(max);
            if let Some(own) = own.filter(|_| !bodies.bounds()[slot].is_empty()) {
                let bounds = bodies.fat_bounds(slot).grown(own * (1.0 + pow2(-19)));
                self.tree.get(bodies)?.overlapping(&bounds, |other| offer(slot, other as usize))?;
            }
        }
        sort::pairs(&mut pairs)?;
        pairs.dedup();
        check_pair_count(pairs.len(), self.max_pairs).map(|()| pairs)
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

    pub(super) fn shapes(&self, slots: Pair) -> [PosedShape<'_>; 2] {
        slots.map(|slot| self.bodies.posed(slot as usize))
    }

    /// The mean cost of these pairs, at `per_triangle` nanoseconds for each triangle of both shapes.
    pub(super) fn guess_cost(&self, pairs: impl ExactSizeIterator<Item = Pair>, per_triangle: u64) -> JobCost {
        let count = pairs.len().max(1);
        let triangles = pairs.flat_map(|pair| self.shapes(pair)).map(|posed| match posed.shape {
            Shape::Mesh(mesh) => mesh.triangle_count(),
            other => other.triangle_count() + CONVEX_TRIANGLES,
        });
        JobCost(per_triangle * (triangles.sum::<usize>() / count) as u64)
    }

    /// The place of a pair of large shapes that is likely to take longer than all the others together.
    pub(super) fn dominant_pair(&self, pairs: impl Iterator<Item = Pair>) -> Option<usize> {
        const LARGE: usize = 1 << 14;
        let (mut largest, mut total) = ((0, 0), 0);
        for (at, pair) in pairs.enumerate() {
            let [a, b] = self.shapes(pair).map(|posed| posed.shape.triangle_count());
            (largest, total) = (largest.max((a.min(b), at)), total + a.min(b));
        }
        (largest.0 >= LARGE && 2 * largest.0 > total).then_some(largest.1)
    }

    pub(super) fn pair_threads(&self, mut pairs: impl ExactSizeIterator<Item = Pair>, cost: JobCost) -> usize {
        let (count, calls_host) =
            (pairs.len(), |pair: Pair| self.shapes(pair).iter().any(|posed| posed.shape.calls_host()));
        if self.bodies.calls_host() && pairs.any(calls_host) { 1 } else { cost.threads_for(count) }
    }
}
