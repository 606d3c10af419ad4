//! A sorted list of pairs, each with a value, that is updated incrementally.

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

    pub fn try_push(&mut self, pair: BodyPair, value: V) -> Result<()> {
        memory::reserve_sparingly(&mut self.pairs)?;
        memory::reserve_sparingly(&mut self.values)?;
        self.pairs.push(pair);
        self.values.push(value);
        Ok(())
    }

    /// The pairs that `other` lacks, or has with a value that is not alike.
    fn without(&self, other: &Self, are_alike: impl Fn(&V, &V) -> bool) -> Result<Vec<BodyPair>> {
        // Not a `Peekable`, whose unset item LLVM tests ahead of its tag, which Valgrind reports.
        let mut next = 0;
        let is_new = |&(pair, value): &(&BodyPair, &V)| {
            next += other.pairs[next..].iter().take_while(|&other| other < pair).count();
            other.pairs.get(next) != Some(pair) || !are_alike(&other.values[next], value)
        };
        memory::collect(self.pairs.iter().zip(&self.values).filter(is_new).map(|item| *item.0))
    }

    /// Removes the items at `indices`, which are sorted, and inserts `fresh`, for which there is room. Returns whether
    /// all other items have kept their indices.
    fn splice(&mut self, indices: &[usize], fresh: &Self) -> bool {
        if indices.iter().map(|&at| &self.pairs[at]).eq(&fresh.pairs) {
            indices.iter().zip(&fresh.values).for_each(|(&at, value)| self.values[at] = *value);
            return true;
        }
        let mut end = self.pairs.len();
        for (before, &at) in indices.iter().enumerate() {
            self.shift(at + 1..indices.get(before + 1).copied().unwrap_or(end), at - before);
        }
        end -= indices.len();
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

/// The cached result of one pair query on a world, as of some time.
pub struct PairCache<V> {
    list: List<V>,
    /// What the last update removed, and what it added. `None` is the whole list.
    dropped: List<V>,
    added: Option<List<V>>,
    /// The indices that the last update overwrote in place. `None` if it moved other items too.
    rewritten: Option<Vec<usize>>,
    /// Changes to the world from this time on are not yet in the list.
    pub(super) time: u64,

    /// The recent cost of testing one pair. It decides the thread count, and no answer.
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

    pub fn get(&self, pair: BodyPair) -> Option<&V> {
        self.list.pairs.binary_search(&pair).ok().map(|at| &self.list.values[at])
    }

    /// Brings a converted copy of the list up to date. The copy is from before the last update, and has room.
    pub fn update_copy<T>(&self, copy: &mut Vec<T>, convert: impl Fn(BodyPair, &V) -> T) {
        let List { pairs, values } = &self.list;
        if let Some(indices) = &self.rewritten {
            return indices.iter().for_each(|&at| copy[at] = convert(pairs[at], &values[at]));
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
        let indices = memory::collect((0..pairs.len()).filter(|&at| is_outdated(pairs[at])))?;
        let dropped = List::new(indices.iter().map(|&at| (pairs[at], values[at])))?;
        let growth = fresh.pairs.len().saturating_sub(indices.len());
        let len = pairs.len() + growth;
        check_pair_count(len, limit)?;
        memory::reserve(pairs, growth)?;
        memory::reserve(values, growth)?;
        make_room(len)?;
        self.rewritten = self.list.splice(&indices, &fresh).then_some(indices);
        (self.dropped, self.added) = (dropped, Some(fresh));
        Ok(())
    }
}
