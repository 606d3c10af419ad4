//! A sorted list of pairs, each with a value, that is kept up to date in part.

use super::BodyPair;
use crate::broad::check_pair_count;

use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::parallel::{JobCost, JobTimer};

/// Receives a bound on a list's new length, as the last step of an update that may fail. A caller that keeps a copy of
/// the list reserves it here, so that the two never differ.
pub type MakeRoom<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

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

    /// Takes out the items at `places`, which are in order, and puts in `fresh`, for which there is room. Returns
    /// whether all other items have stayed in place.
    fn splice(&mut self, places: &[usize], fresh: &Self) -> bool {
        if places.iter().map(|&at| &self.pairs[at]).eq(&fresh.pairs) {
            places.iter().zip(&fresh.values).for_each(|(&at, value)| self.values[at] = *value);
            return true;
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
        false
    }

    fn shift(&mut self, items: std::ops::Range<usize>, to: usize) {
        self.pairs.copy_within(items.clone(), to);
        self.values.copy_within(items, to);
    }
}

/// One world's answer to one question, as of some time.
pub struct PairCache<V> {
    list: List<V>,
    /// What the last update took out, and what it put in. `None` is the whole list.
    dropped: List<V>,
    added: Option<List<V>>,
    /// The places that the last update wrote in place. `None` if it moved other items too.
    rewritten: Option<Vec<usize>>,
    /// Changes to the world from this time on are not yet in the list.
    pub(super) time: u64,

    /// What one pair has lately taken to test. It decides the thread count, and no answer.
    pub(super) pair_cost: Option<JobCost>,
}

impl<V> Default for PairCache<V> {
    fn default() -> Self {
        Self { list: List::default(), dropped: List::default(), added: None, rewritten: None, time: 0, pair_cost: None }
    }
}

impl<V: Copy> PairCache<V> {
    pub fn pairs(&self) -> &[BodyPair] {
        &self.list.pairs
    }

    /// Brings a converted copy of the list up to date. The copy is from before the last update, and has room.
    pub fn update_copy<T>(&self, copy: &mut Vec<T>, convert: impl Fn(BodyPair, &V) -> T) {
        let List { pairs, values } = &self.list;
        if let Some(places) = &self.rewritten {
            return places.iter().for_each(|&at| copy[at] = convert(pairs[at], &values[at]));
        }
        // No item has moved that comes before all the dropped and the added ones.
        let first_changed =
            self.added.as_ref().and_then(|added| added.pairs.iter().take(1).chain(self.dropped.pairs.first()).min());
        let kept = first_changed.map_or(0, |first| pairs.partition_point(|pair| pair < first));
        copy.truncate(kept);
        copy.extend((kept..pairs.len()).map(|at| convert(pairs[at], &values[at])));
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
        (self.dropped, self.added, self.rewritten) = (std::mem::replace(&mut self.list, fresh), None, None);
    }

    /// Replaces the outdated pairs by `fresh`, all of which count as outdated. On an error nothing changes.
    pub(super) fn replace(
        &mut self,
        is_outdated: impl Fn(BodyPair) -> bool,
        fresh: List<V>,
        limit: usize,
        make_room: MakeRoom,
    ) -> Result<()> {
        let List { pairs, values } = &mut self.list;
        let places = memory::collect((0..pairs.len()).filter(|&at| is_outdated(pairs[at])))?;
        let dropped = List::new(places.iter().map(|&at| (pairs[at], values[at])))?;
        let growth = fresh.pairs.len().saturating_sub(places.len());
        let len = pairs.len() + growth;
        check_pair_count(len, limit)?;
        memory::reserve(pairs, growth)?;
        memory::reserve(values, growth)?;
        make_room(len)?;
        self.rewritten = self.list.splice(&places, &fresh).then_some(places);
        (self.dropped, self.added) = (dropped, Some(fresh));
        Ok(())
    }
}
