//! Which pairs of bodies a world's lists leave out.

use super::bodies::{Bodies, BodyOptions};
use super::nodes::{NodeId, Nodes, ROOT};
use super::rules::{Rule, Rules};
use super::{BodyId, BodyPair};
use crate::runtime::error::Result;
use crate::runtime::memory;
use rustc_hash::FxHashSet;

/// The rules that name no body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairFilter {
    pub skips_static: bool,
    /// A pair needs one body in some group of the first set, and the other in some group of the second.
    pub sets: [u64; 2],
}

impl Default for PairFilter {
    fn default() -> Self {
        Self { skips_static: false, sets: [u64::MAX; 2] }
    }
}

impl PairFilter {
    /// The body's results on three tests, each of which some body of every accepted pair passes.
    pub fn needs(&self, body_options: &BodyOptions) -> [bool; 3] {
        let [first, second] = self.sets.map(|set| body_options.groups & set != 0);
        [!(self.skips_static && body_options.is_static), first, second]
    }
}

pub struct Filter {
    pub pairs: PairFilter,
    /// A pair needs a body within each. The root as the second is all that is outside the first.
    pub sides: [NodeId; 2],
    pub rules: Rules,
    ignored: FxHashSet<BodyPair>,
    /// Whether any body has ever ignored a group.
    has_masks: bool,
}

impl Default for Filter {
    fn default() -> Self {
        let (pairs, rules, ignored) = Default::default();
        Self { pairs, sides: [ROOT; 2], rules, ignored, has_masks: false }
    }
}

impl Filter {
    pub fn try_clone(&self) -> Result<Self> {
        let mut ignored = FxHashSet::default();
        memory::reserve(&mut ignored, self.ignored.len())?;
        ignored.extend(&self.ignored);
        Ok(Self { rules: self.rules.try_clone()?, ignored, ..*self })
    }

    pub fn note(&mut self, body_options: &BodyOptions) {
        self.has_masks |= body_options.ignored_groups != 0;
    }

    /// Sets whether a pair is ignored, and returns whether that is a change.
    pub fn set_ignored(&mut self, pair: BodyPair, is_ignored: bool) -> Result<bool> {
        memory::reserve(&mut self.ignored, usize::from(is_ignored))?;
        Ok(if is_ignored { self.ignored.insert(pair) } else { self.ignored.remove(&pair) })
    }

    pub fn forget(&mut self, is_gone: impl Fn(BodyId) -> bool) {
        self.ignored.retain(|&[a, b]| !is_gone(a) && !is_gone(b));
        self.rules.forget(is_gone);
    }

    pub fn accepts_all(&self) -> bool {
        self.pairs == PairFilter::default() && self.ignored.is_empty() && !self.has_masks && self.rules.is_empty()
    }

    pub fn rule(&self, bodies: &Bodies, slots: [usize; 2]) -> Rule {
        self.rules.of(slots.map(|slot| bodies.id(slot)), slots.map(|slot| bodies.membership(slot).class))
    }

    fn accepts_nodes(&self, nodes: &Nodes, [a, b]: [NodeId; 2]) -> bool {
        let [first, second] = self.sides;
        let spans = |a, b| {
            nodes.is_within(a, first)
                && if second == ROOT { !nodes.is_within(b, first) } else { nodes.is_within(b, second) }
        };
        (first == ROOT || spans(a, b) || spans(b, a))
            && !nodes.upwards(nodes.common([a, b])).any(|above| above.1.options.is_one_part)
    }

    /// The lower slot comes first.
    pub fn accepts(&self, bodies: &Bodies, nodes: &Nodes, slots: [usize; 2]) -> bool {
        let [a, b] = slots.map(|slot| bodies.body_options(slot));
        let (of_a, of_b) = (self.pairs.needs(a), self.pairs.needs(b));
        (of_a[0] || of_b[0])
            && ((of_a[1] && of_b[2]) || (of_a[2] && of_b[1]))
            && (a.groups & b.ignored_groups) | (b.groups & a.ignored_groups) == 0
            && !self.ignored.contains(&slots.map(|slot| bodies.id(slot)))
            && (self.rules.is_empty() || !self.rule(bodies, slots).is_ignored)
            && (nodes.is_empty() || self.accepts_nodes(nodes, slots.map(|slot| bodies.membership(slot).node)))
    }
}
