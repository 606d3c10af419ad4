//! Questions about a world's own pairs that change nothing. They follow its rules and filters.

use super::bodies::fat_bounds;
use super::nodes::{NodeId, ROOT};
use super::rules::ANY_CLASS;
use super::trial::Judged;
use super::{BodyId, BodyPair, World};
use crate::broad::{nearness_rank, widened_limit};
use crate::check::{self, CheckOptions, ClashKind};
use crate::math::{Pose, max, pow2};
use crate::mesh::Separation;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::PosedShape;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What is tried at another pose.
#[derive(Clone, Copy)]
pub enum Mover {
    /// At a pose in the world.
    Body(BodyId),
    /// At a pose in its parent.
    Node(NodeId),
}

/// The bodies that pass all three tests.
#[derive(Clone, Copy)]
pub struct BodySet<'a> {
    pub groups: u64,
    pub node: NodeId,
    pub bodies: Option<&'a [BodyId]>,
}

impl World {
    /// The findings that a mover would have with the rest, sorted. If `is_first_enough`, some of those are left out
    /// once there is a clash.
    pub fn findings_at(
        &self,
        mover: Mover,
        pose: &Pose,
        options: &CheckOptions,
        is_first_enough: bool,
        context: &Context,
    ) -> Result<Vec<(BodyPair, Judged)>> {
        let moved = match mover {
            Mover::Body(body) => self.bodies.slot(body).about("body").and_then(|_| memory::filled(1, (body, *pose)))?,
            Mover::Node(node) => {
                self.nodes.placed(node, self.nodes.get(node).about("node")?.parent, pose).about("pose")?
            }
        };
        let (tree, mut jobs) = (self.tree.get(&self.bodies)?, Vec::new());
        let (rules, reach) = (&self.filter.rules, max(options.tolerance, options.clearance));
        let wide = rules.wide_classes(reach, |_| [true; 2])?;
        let of_bodies = rules.of_bodies.values().map(|rule| rule.reach()).fold(reach, max);
        for (id, pose) in &moved {
            let slot = self.bodies.slot(*id)?;
            let own = PosedShape { pose, ..self.bodies.posed(slot) };
            let classes = [self.bodies.membership(slot).class, ANY_CLASS];
            let reach = classes.iter().filter_map(|class| wide.get(class).copied()).fold(of_bodies, max);
            if self.bodies.bounds()[slot].is_empty() {
                continue;
            }
            tree.overlapping(&fat_bounds(own).grown(reach * (1.0 + pow2(-20))), |other| {
                let (mut slots, mut shapes) = ([slot, other as usize], [own, self.bodies.posed(other as usize)]);
                if slots[0] > slots[1] {
                    (slots, shapes) = ([slots[1], slots[0]], [shapes[1], shapes[0]]);
                }
                let is_moved = moved.binary_search_by_key(&self.bodies.id(other as usize), |item| item.0).is_ok();
                if is_moved || !self.filter.accepts(&self.bodies, &self.nodes, slots) {
                    Ok(())
                } else {
                    jobs.try_push((slots, shapes))
                }
            })?;
        }
        sort::by_key(&mut jobs, |job| job.0)?;
        context.begin(jobs.len())?;
        let pairs = jobs.iter().map(|job| job.0.map(|slot| slot as u32));
        let threads = self.pair_threads(
            pairs.clone(),
            self.caches.findings.pair_cost.unwrap_or_else(|| self.guess_cost(pairs, super::findings::CHECK_COST)),
        );
        let has_clash = AtomicBool::new(false);
        let found = context.map(threads, jobs.len(), |at, context| {
            let ((slots, [a, b]), is_over) = (jobs[at], is_first_enough && has_clash.load(Relaxed));
            let rule = self.filter.rule(&self.bodies, slots);
            let options = rule.applied(options);
            let found = if is_over { None } else { check::check(a, b, &options, context)? };
            has_clash.fetch_or(found.is_some_and(|found| found.kind == ClashKind::Clash), Relaxed);
            context.advance();
            Ok(found
                .map(|finding| (slots.map(|slot| self.bodies.id(slot)), Judged { finding, rule: rule.id, options })))
        })?;
        context.report_now()?;
        memory::collect(found.into_iter().flatten())
    }

    /// By slot.
    fn members(&self, set: &BodySet) -> Result<Vec<bool>> {
        self.nodes.depth(set.node).about("node")?;
        let mut members = memory::filled(self.bodies.len(), set.bodies.is_none())?;
        for (at, &id) in set.bodies.unwrap_or_default().iter().enumerate() {
            members[self.bodies.slot(id).about_item("bodies", at)?] = true;
        }
        for (slot, is_member) in members.iter_mut().enumerate().filter(|item| *item.1) {
            *is_member = !self.bodies.bounds()[slot].is_empty()
                && self.bodies.body_options(slot).groups & set.groups != 0
                && (set.node == ROOT || self.nodes.is_within(self.bodies.membership(slot).node, set.node));
        }
        Ok(members)
    }

    /// The nearest pair with a body of each set, in their order, if it is within `limit`. Ties go to the lowest ids.
    /// If `is_first_enough`, it is any such pair.
    pub fn nearest_pair(
        &self,
        sets: [BodySet; 2],
        limit: f64,
        is_first_enough: bool,
    ) -> Result<Option<([BodyId; 2], Separation)>> {
        let members = [self.members(&sets[0]).about("a")?, self.members(&sets[1]).about("b")?];
        let [first, second] = members.each_ref().map(|members| members.iter().filter(|&&is| is).count());
        let (side, tree, mut best) =
            (usize::from(second < first), self.tree.get(&self.bodies)?, None::<([usize; 2], Separation)>);
        for slot in (0..self.bodies.len()).filter(|&slot| members[side][slot]) {
            let bounds = self.bodies.fat_bounds(slot);
            let bound = |best: &Option<([usize; 2], Separation)>| {
                best.map_or(limit, |best| if is_first_enough { -1.0 } else { best.1.distance })
            };
            tree.in_order(bound(&best), nearness_rank(&bounds), |other| {
                let (other, mut slots) = (other as usize, [slot, other as usize]);
                slots.rotate_left(side);
                let is_repeat = slots[0] >= slots[1] && members[0][slots[1]] && members[1][slots[0]];
                if members[1 - side][other]
                    && !is_repeat
                    && best.is_none_or(|best| (0.0, slots) < (best.1.distance, best.0))
                    && self.filter.accepts(&self.bodies, &self.nodes, [slot.min(other), slot.max(other)])
                {
                    let [a, b] = slots.map(|slot| self.bodies.posed(slot));
                    let size = a.error_scale() + b.error_scale();
                    let found = query::distance(a, b, widened_limit(best.map(|best| best.1.distance), size, limit))?;
                    let is_nearer = |found: &Separation| {
                        best.is_none_or(|best| (found.distance, slots) < (best.1.distance, best.0))
                    };
                    best = found.filter(is_nearer).map(|found| (slots, found)).or(best);
                }
                Ok(bound(&best))
            })?;
        }
        Ok(best.map(|(slots, found)| (slots.map(|slot| self.bodies.id(slot)), found)))
    }
}
