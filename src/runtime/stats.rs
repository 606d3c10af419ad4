//! Counts of the work that queries do, for a thread that has asked for them.
//!
//! While no thread counts, a traversal only sums in a local and then reads one shared word.

use crate::runtime::error::{Result, fail};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

#[derive(Clone, Copy)]
pub enum Work {
    BoxTests,
    TriangleTests,
    ExactFallbacks,
    UpdatedBoxes,
}

/// The counts, indexed by [`Work`].
pub type Counts = [u64; 4];

/// The number of threads that are counting. While it is 0, no thread reads its thread-local storage.
static COUNTING: AtomicUsize = AtomicUsize::new(0);

thread_local!(static COUNTS: Cell<Option<Counts>> = const { Cell::new(None) });

pub fn start() -> Result<()> {
    if COUNTS.get().is_some() {
        fail!(Invalid, "counting: has already been started on this thread");
    }
    COUNTING.fetch_add(1, Relaxed);
    COUNTS.set(Some(Counts::default()));
    Ok(())
}

pub fn stop() -> Result<Counts> {
    let Some(counts) = COUNTS.take() else { fail!(Invalid, "counting: has not been started on this thread") };
    COUNTING.fetch_sub(1, Relaxed);
    Ok(counts)
}

#[inline(always)]
pub fn add(work: Work, amount: u64) {
    if COUNTING.load(Relaxed) != 0 {
        record(work, amount);
    }
}

#[cold]
#[inline(never)]
fn record(work: Work, amount: u64) {
    if let Some(mut counts) = COUNTS.get() {
        counts[work as usize] += amount;
        COUNTS.set(Some(counts));
    }
}

/// A local count for an inner loop, added to the thread's counts on drop.
pub struct Tally(Work, u64);

impl Tally {
    #[inline(always)]
    pub fn new(work: Work) -> Self {
        Self(work, 0)
    }

    /// Counts the occupied lanes of a node or a leaf, which are the lowest bits of `mask`.
    #[inline(always)]
    pub fn add_lanes(&mut self, mask: u32) {
        self.1 += u64::from((u64::from(mask) + 1).trailing_zeros());
    }
}

impl Drop for Tally {
    #[inline(always)]
    fn drop(&mut self) {
        add(self.0, self.1);
    }
}

/// Sums the workers' counts. On drop, adds them to the calling thread's counts.
pub struct WorkerCounts(Option<[AtomicU64; 4]>);

impl WorkerCounts {
    pub fn of_this_thread() -> Self {
        Self(COUNTS.get().map(|_| Default::default()))
    }

    /// Runs `work` on any thread and sums its counts. The thread's own counts, if it is the host's, are preserved.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore<'a>(&'a WorkerCounts, Option<Counts>);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                if let (Some(counts), Some(sums)) = (COUNTS.replace(self.1), &self.0.0) {
                    sums.iter().zip(counts).for_each(|(sum, count)| _ = sum.fetch_add(count, Relaxed));
                }
            }
        }
        let _restore = Restore(self, COUNTS.replace(self.0.as_ref().map(|_| Counts::default())));
        work()
    }
}

impl Drop for WorkerCounts {
    fn drop(&mut self) {
        if let (Some(sums), Some(counts)) = (&self.0, COUNTS.get()) {
            COUNTS.set(Some(std::array::from_fn(|at| counts[at] + sums[at].load(Relaxed))));
        }
    }
}
