//! Tolerances and clearances for pairs of bodies and of classes.

use super::{BodyId, BodyPair};
use crate::check::CheckOptions;
use crate::math::max;
use crate::runtime::error::Result;
use crate::runtime::memory;
use rustc_hash::FxHashMap;

/// Stands for every class.
pub const ANY_CLASS: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rule {
    /// The host's number for it.
    pub id: u32,
    pub is_ignored: bool,
    /// `None` leaves it to the check.
    pub tolerance: Option<f64>,
    pub clearance: Option<f64>,
}

impl Rule {
    pub fn applied(&self, options: &CheckOptions) -> CheckOptions {
        let (tolerance, clearance) =
            (self.tolerance.unwrap_or(options.tolerance), self.clearance.unwrap_or(options.clearance));
        CheckOptions { tolerance, clearance, ..*options }
    }

    /// The greatest distance that it states.
    pub fn reach(&self) -> f64 {
        if self.is_ignored { 0.0 } else { max(self.tolerance.unwrap_or(0.0), self.clearance.unwrap_or(0.0)) }
    }
}

#[derive(Default)]
pub struct Rules {
    pub of_bodies: FxHashMap<BodyPair, Rule>,
    /// With the lower class first, and how many such rules had been set before.
    of_classes: FxHashMap<[u32; 2], (Rule, u64)>,
    count: u64,
    /// No rule has ever reached farther.
    pub reach: f64,
}

impl Rules {
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            of_bodies: memory::cloned_map(&self.of_bodies)?,
            of_classes: memory::cloned_map(&self.of_classes)?,
            ..*self
        })
    }

    pub fn is_empty(&self) -> bool {
        self.of_bodies.is_empty() && self.of_classes.is_empty()
    }

    /// `None` removes it.
    pub fn set_for_bodies(&mut self, pair: BodyPair, rule: Option<Rule>) -> Result<()> {
        let Some(rule) = rule else {
            self.of_bodies.remove(&pair);
            return Ok(());
        };
        memory::reserve(&mut self.of_bodies, 1)?;
        self.of_bodies.insert(pair, rule);
        self.reach = max(self.reach, rule.reach());
        Ok(())
    }

    pub fn set_for_classes(&mut self, [a, b]: [u32; 2], rule: Option<Rule>) -> Result<()> {
        let Some(rule) = rule else {
            self.of_classes.remove(&[a.min(b), a.max(b)]);
            return Ok(());
        };
        memory::reserve(&mut self.of_classes, 1)?;
        self.of_classes.insert([a.min(b), a.max(b)], (rule, self.count));
        (self.count, self.reach) = (self.count + 1, max(self.reach, rule.reach()));
        Ok(())
    }

    pub fn forget(&mut self, is_gone: impl Fn(BodyId) -> bool) {
        self.of_bodies.retain(|&[a, b], _| !is_gone(a) && !is_gone(b));
    }

    /// That of the bodies, or else of both their classes, or else the later of those of either class with any.
    #[inline]
    pub fn of(&self, pair: BodyPair, [a, b]: [u32; 2]) -> Rule {
        if self.is_empty() {
            return Rule::default();
        }
        let of_classes = |a: u32, b: u32| self.of_classes.get(&[a.min(b), a.max(b)]);
        let with_any =
            || [a, b].into_iter().filter_map(|class| of_classes(class, ANY_CLASS)).max_by_key(|found| found.1);
        let by_class = || of_classes(a, b).or_else(with_any).map(|found| &found.0);
        self.of_bodies.get(&pair).or_else(by_class).copied().unwrap_or_default()
    }

    /// By class, how far its rules reach if that is beyond `reach`. Of each rule's two classes, `sides` tells which
    /// count.
    pub fn wide_classes(&self, reach: f64, sides: impl Fn([u32; 2]) -> [bool; 2]) -> Result<FxHashMap<u32, f64>> {
        let mut reaches = FxHashMap::default();
        for (&classes, (rule, _)) in self.of_classes.iter().filter(|item| item.1.0.reach() > reach) {
            memory::reserve(&mut reaches, 2)?;
            for (class, _) in classes.into_iter().zip(sides(classes)).filter(|item| item.1) {
                let known = reaches.entry(class).or_insert(0.0);
                *known = max(*known, rule.reach());
            }
        }
        Ok(reaches)
    }
}
