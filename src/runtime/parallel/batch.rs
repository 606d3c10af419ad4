//! Batches of independent queries, whose answers are stored all or not at all.

use super::{config, for_each, threads_for};
use crate::runtime::error::Result;
use crate::runtime::memory;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Batch {
    /// The grain size: the number of queries that is worth a thread.
    pub grain: usize,
    /// Whether a query may run the host's code, and so has to stay on the calling thread.
    pub calls_host: bool,
    pub may_fail: bool,
}

impl Batch {
    /// The most queries in one job.
    const GROUP: usize = 256;

    /// Fills `slots`. `query` receives a range of query indices, and reports each answer by its offset in that range.
    ///
    /// If an error could occur partway, the answers are buffered until the end.
    pub fn run<T: Clone + Default + Send, S: Send>(
        self,
        slots: &mut [S],
        query: impl Fn(Range<usize>, &mut dyn FnMut(usize, T)) -> Result<()> + Sync,
        store: impl Fn(&mut S, T) + Sync,
    ) -> Result<()> {
        let threads = if self.calls_host { 1 } else { threads_for(slots.len(), self.grain) };
        // A host's pool may fail after it has run some jobs.
        if self.may_fail || (threads > 1 && config::current_pool().is_some()) {
            let mut answers = memory::filled(slots.len(), T::default())?;
            self.fill(threads, &mut answers, query, |slot, answer| *slot = answer)?;
            slots.iter_mut().zip(answers).for_each(|(slot, answer)| store(slot, answer));
            return Ok(());
        }
        self.fill(threads, slots, query, store)
    }

    fn fill<T, S: Send>(
        self,
        threads: usize,
        slots: &mut [S],
        query: impl Fn(Range<usize>, &mut dyn FnMut(usize, T)) -> Result<()> + Sync,
        store: impl Fn(&mut S, T) + Sync,
    ) -> Result<()> {
        for_each(threads, slots.chunks_mut(Self::GROUP).enumerate(), |(job, slots)| {
            let first = job * Self::GROUP;
            query(first..first + slots.len(), &mut |at, answer| store(&mut slots[at], answer))
        })
    }
}
