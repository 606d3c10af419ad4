//! A sorted list of pairs, each with a value, that is kept up to date in part.

use super::BodyPair;
use crate::broad::check_pair_count;
use crate::check::Settings;
use crate::error::Result;
use crate::memory;
use crate::parallel::{JobCost, JobTimer};

/// Pairs in order, and their values.
pub struct List<V> {
    pub pairs: Vec<BodyPair>,
    pub values: Vec<V>,
}

impl<V> Default for List<V> {
    fn default() -> Self {
        Self { pairs: Vec::new(), values: Vec::new() }
    }
}

impl<V: Copy> List<V> {
    pub fn new(items: impl Iterator<Item = (BodyPair, V)> + Clone) -> Result<Self> {
        let count = items.clone().count();
        let mut list = (memory::with_capacity(count)?, memory::with_capacity(count)?);
        list.extend(items);
        Ok(Self { pairs: list.0, values: list.1 })
    }

    /// The pairs that `other` lacks, or has with a value that is not alike.
    fn without(&self, other: &Self, are_alike: impl Fn(&V, &V) -> bool) -> Result<Vec<BodyPair>> {
        let mut others = other.pairs.iter().zip(&other.values).peekable();
        let is_new = |&(pair, value): &(&BodyPair, &V)| {
            while others.next_if(|other| other.0 < pair).is_some() {}
            others.peek().is_none_or(|other| other.0 != pair || !are_alike(other.1, value))
        };
        memory::collect(self.pairs.iter().zip(&self.values).filter(is_new).map(|item| *item.0))
    }

    /// Takes out the items at `places`, which are in order, and puts in `fresh`, for which there is room.
    fn splice(&mut self, places: &[usize], fresh: &Self) {
        if places.iter().map(|&at| &self.pairs[at]).eq(&fresh.pairs) {
            return places.iter().zip(&fresh.values).for_each(|(&at, value)| self.values[at] = *value);
        }
        let mut end = self.pairs.len();
        for (before, &at) in places.iter().enumerate() {
            self.shift(at + 1..places.get(before + 1).copied().unwrap_or(end), at - before);
        }
        end -= places.len();
        self.pairs.truncate(end);
        self.values.truncate(end);
        self.pairs.extend_from_slice(&fresh.pairs);
        self.values.extend_from_slice(&fresh.values);
        for (before, (&pair, &value)) in fresh.pairs.iter().zip(&fresh.values).enumerate().rev() {
            let at = self.pairs[..end].iter().rposition(|old| *old < pair).map_or(0, |last| last + 1);
            self.shift(at..end, at + before + 1);
            (self.pairs[at + before], self.values[at + before], end) = (pair, value, at);
        }
    }

    fn shift(&mut self, items: std::ops::Range<usize>, to: usize) {
        self.pairs.copy_within(items.clone(), to);
        self.values.copy_within(items, to);
    }
}

/// One world's answer to one question, as of some time.
pub struct Ledger<V> {
    list: List<V>,
    /// What the last update took out, and what it put in. `None` is the whole list.
    dropped: List<V>,
    added: Option<List<V>>,
    /// Changes to the world from this time on are not yet in the list.
    pub(super) time: u64,
    /// For a check, those that it was made with.
    pub(super) settings: Settings,
    /// What one pair has lately taken to test. It decides the thread count, and no answer.
    pub(super) pair_cost: Option<JobCost>,
}

impl<V> Default for Ledger<V> {
    fn default() -> Self {
        Self {
            list: List::default(),
            dropped: List::default(),
            added: None,
            time: 0,
            settings: Settings::default(),
            pair_cost: None,
        }
    }
}

impl<V: Copy> Ledger<V> {
    pub fn pairs(&self) -> &[BodyPair] {
        &self.list.pairs
    }

    pub fn values(&self) -> &[V] {
        &self.list.values
    }

    /// The pairs that began with the last update, and those that ended. One whose value is no longer alike does both.
    pub fn changes(&self, are_alike: impl Fn(&V, &V) -> bool) -> Result<[Vec<BodyPair>; 2]> {
        let added = self.added.as_ref().unwrap_or(&self.list);
        Ok([added.without(&self.dropped, &are_alike)?, self.dropped.without(added, &are_alike)?])
    }

    /// Records the time of `count` pairs, which were each `expected` to take so long.
    pub(super) fn note_cost(&mut self, expected: JobCost, timer: JobTimer, count: usize) {
        self.pair_cost = if count == 0 { self.pair_cost } else { Some(expected.updated(timer, count)) };
    }

    pub(super) fn replace_all(&mut self, fresh: List<V>) {
        (self.dropped, self.added) = (std::mem::replace(&mut self.list, fresh), None);
    }

    /// Replaces the outdated pairs by `fresh`, all of which count as outdated. On an error nothing changes.
    pub(super) fn replace(
        &mut self,
        is_outdated: impl Fn(BodyPair) -> bool,
        fresh: List<V>,
        limit: usize,
    ) -> Result<()> {
        let List { pairs, values } = &mut self.list;
        let places = memory::collect((0..pairs.len()).filter(|&at| is_outdated(pairs[at])))?;
        let dropped = List::new(places.iter().map(|&at| (pairs[at], values[at])))?;
        let growth = fresh.pairs.len().saturating_sub(places.len());
        check_pair_count(pairs.len() + growth, limit)?;
        pairs.try_reserve(growth)?;
        values.try_reserve(growth)?;
        self.list.splice(&places, &fresh);
        (self.dropped, self.added) = (dropped, Some(fresh));
        Ok(())
    }
}
