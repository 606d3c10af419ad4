//! One pair of a world as its check sees it: under its rule, in its frame, and with what is on record.

use super::nodes::ROOT;
use super::records::{Placement, Record, Records, Sort};
use super::{BodyPair, World};
use crate::broad::Pair;
use crate::check::{self, CheckOptions, CheckTolerances, Finding};
use crate::math::{self, Pose};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::shape::PosedShape;
use rustc_hash::FxHashSet;

/// The settings of a world's check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorldCheck {
    /// For the pairs that have no rule.
    pub options: CheckOptions,
    /// Whether a check of kinds alone starts from the last witnesses.
    pub is_warm: bool,
    /// Whether a pair within a node is checked in the frame of that.
    pub in_node_frames: bool,
}

impl WorldCheck {
    fn sort(&self) -> Sort {
        match (self.options.kinds_only, self.is_warm) {
            (false, _) => Sort::Full,
            (true, false) => Sort::KindsOnly,
            (true, true) => Sort::WarmStart,
        }
    }
}

/// A finding, with the rule that has judged it and the options that this came to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judged {
    pub finding: Finding,
    pub rule: u32,
    pub options: CheckOptions,
}

pub struct Trial {
    pub pair: BodyPair,
    slots: [usize; 2],
    pub options: CheckOptions,
    rule: u32,
    sort: Sort,
    /// The pose of the node in whose frame it is checked, and those of the bodies in that.
    frame: Option<(Pose, [Pose; 2])>,
}

impl World {
    pub(super) fn trial(&self, slots: Pair, check: &WorldCheck) -> Trial {
        let slots = slots.map(|slot| slot as usize);
        let (pair, rule) = (slots.map(|slot| self.bodies.id(slot)), self.filter.rule(&self.bodies, slots));
        let in_node = || {
            let node = self.nodes.common(slots.map(|slot| self.bodies.membership(slot).node));
            let own = |slot: usize| self.pose_below(slot, node);
            Some((self.nodes.pose_in(node, ROOT).ok().filter(|_| node != ROOT)?, [own(slots[0])?, own(slots[1])?]))
        };
        let frame = if check.in_node_frames { in_node() } else { None };
        Trial { pair, slots, options: rule.applied(&check.options), rule: rule.id, sort: check.sort(), frame }
    }

    /// A body's pose in a node that it is below.
    fn pose_below(&self, slot: usize, outer: u32) -> Option<Pose> {
        let node = self.bodies.membership(slot).node;
        self.nodes.pose_in(node, outer).ok()?.after(self.nodes.get(node).ok()?.bodies.get(&self.bodies.id(slot))?).ok()
    }

    fn is_current(&self, pair: BodyPair, record: &Record) -> bool {
        (0..2).all(|k| {
            self.bodies.find(pair[k]).is_some_and(|slot| self.bodies.revisions()[slot].geometry == record.revisions[k])
        })
    }

    /// Drops the records of bodies that have changed, once they may be half of all.
    pub(super) fn sweep_records(&mut self) -> Result<()> {
        let mut shared = std::mem::take(&mut self.records);
        let is_due = shared.get().is_some_and(|records| records.of_bodies.is_due() || records.of_placements.is_due());
        let outcome = if is_due { shared.get_mut().and_then(|records| self.sweep(records)) } else { Ok(()) };
        self.records = shared;
        outcome
    }

    fn sweep(&self, records: &mut Records) -> Result<()> {
        records.of_bodies.sweep(|key, record| self.is_current(key.0, record))?;
        let mut placements = FxHashSet::default();
        for slot in (0..self.bodies.len()).filter(|_| records.of_placements.iter().next().is_some()) {
            for pose in
                self.nodes.upwards(self.bodies.membership(slot).node).filter_map(|above| self.pose_below(slot, above.0))
            {
                memory::reserve(&mut placements, 1)?;
                placements.insert(Placement::new(self.bodies.shape(slot), &pose));
            }
        }
        records.of_placements.sweep(|key, _| key.0.iter().all(|placement| placements.contains(placement)))
    }

    /// Takes over what a copy has found for the pairs that are the same in both worlds.
    pub fn take_results(&mut self, copy: &World) -> Result<()> {
        let Some(theirs) = copy.records.get().filter(|_| !self.records.is_shared_with(&copy.records)) else {
            return Ok(());
        };
        let current = memory::collect(theirs.of_bodies.iter().filter(|(key, record)| self.is_current(key.0, record)))?;
        self.caches.job = None;
        let ours = self.records.get_mut()?;
        current.into_iter().try_for_each(|(key, record)| ours.of_bodies.insert(*key, *record))?;
        theirs.of_placements.iter().try_for_each(|(key, record)| ours.of_placements.insert(key.clone(), *record))
    }
}

impl Trial {
    fn shapes<'a>(&'a self, world: &'a World) -> [PosedShape<'a>; 2] {
        [0, 1].map(|k| {
            let posed = world.bodies.posed(self.slots[k]);
            PosedShape { pose: self.frame.as_ref().map_or(posed.pose, |frame| &frame.1[k]), ..posed }
        })
    }

    fn revisions(&self, world: &World) -> [u64; 2] {
        self.slots.map(|slot| world.bodies.revisions()[slot].geometry)
    }

    /// `None` for a pair in the world's frame.
    pub fn placements(&self, world: &World) -> Option<([Placement; 2], Sort)> {
        let poses = &self.frame.as_ref()?.1;
        Some(([0, 1].map(|k| Placement::new(world.bodies.shape(self.slots[k]), &poses[k])), self.sort))
    }

    /// The answer in the pair's frame, if a record settles it. `cursor` is a guess at where that is, and moves on.
    pub fn on_record(&self, world: &World, cursor: &mut usize) -> Option<Option<Finding>> {
        let [a, b] = self.shapes(world);
        // Boxes that meet in the world may be apart in a node.
        if self.frame.is_some() && CheckTolerances::of_near_pair(a, b, &self.options).is_none() {
            return Some(None);
        }
        let records = world.records.get()?;
        let record = match self.placements(world) {
            Some(key) => records.of_placements.get(&key)?,
            None => records
                .of_bodies
                .get_near(cursor, &(self.pair, self.sort))
                .filter(|record| record.revisions == self.revisions(world))?,
        };
        check::settled([a, b], (&record.options, &record.finding), &self.options)
    }

    /// The answer in the pair's frame.
    pub fn run(&self, world: &World, context: &Context) -> Result<Option<Finding>> {
        let shapes = self.shapes(world);
        if let Some(points) = world.caches.witnesses.get(&self.pair).filter(|_| self.sort == Sort::WarmStart)
            && let Some(found) = check::still_clashing(shapes, points, &self.options, context)?
        {
            return Ok(Some(found));
        }
        check::check(shapes[0], shapes[1], &self.options, context)
    }

    pub fn keep(&self, world: &mut World, finding: Option<Finding>) -> Result<()> {
        if self.sort == Sort::WarmStart {
            world.caches.witnesses.remove(&self.pair);
            if let Some(found) = finding.filter(|found| found.kind == check::ClashKind::Clash && !found.is_crossing) {
                let poses = self.shapes(world).map(|posed| *posed.pose);
                let own = [0, 1].map(|k| poses[k].inverse_rotation() * (found.points[k] - poses[k].translation()));
                memory::reserve(&mut world.caches.witnesses, 1)?;
                world.caches.witnesses.insert(self.pair, own);
            }
        }
        let (key, revisions) = (self.placements(world), self.revisions(world));
        let (records, record) = (
            world.records.get_mut()?,
            Record { of: (self.pair, self.sort), revisions, options: self.options, finding },
        );
        match key {
            Some(key) => records.of_placements.insert(key, record),
            None => records.of_bodies.insert(record.of, record),
        }
    }

    /// From an answer in the pair's frame.
    pub fn judged(&self, mut finding: Finding) -> Judged {
        if let Some((pose, _)) = &self.frame {
            finding.points = finding.points.map(|point| pose.apply(&point));
            finding.normal = math::unit(&(pose.rotation() * finding.normal)).unwrap_or(finding.normal);
        }
        Judged { finding, rule: self.rule, options: self.options }
    }
}
