//! Many like queries, whose answers are stored all or not at all.

use super::{crew, fill, threads_for, try_generate};
use crate::error::Result;

#[derive(Clone, Copy)]
pub struct Batch {
    /// Queries for each thread, and for each job that a thread takes.
    pub share: usize,
    /// Whether a query may run the host's code, and so has to stay on the calling thread.
    pub calls_host: bool,
    pub may_fail: bool,
}

impl Batch {
    /// Stores `query(i)` in each of `slots`. Where an error could come halfway, the answers are held until the end.
    pub fn run<T: Clone + Default + Send, S: Send>(
        self,
        slots: &mut [S],
        query: impl Fn(usize) -> Result<T> + Sync,
        store: impl Fn(&mut S, T) + Sync,
    ) -> Result<()> {
        let threads = if self.calls_host { 1 } else { threads_for(slots.len(), self.share) };
        // A host's pool may fail after it has run some jobs.
        if self.may_fail || (threads > 1 && crew::current_pool().is_some()) {
            let answers = try_generate(threads, slots.len(), self.share, query)?;
            slots.iter_mut().zip(answers).for_each(|(slot, answer)| store(slot, answer));
            return Ok(());
        }
        fill(threads, slots, self.share, |at, slot| query(at).map(|answer| store(slot, answer)))
    }
}
