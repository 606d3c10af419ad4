//! An optional [`Pool`] that threads read and replace with no lock, so that a `fork` can leave none held.
//!
//! A pool is too wide for one atomic. As in a sequence lock, a reader retries if the value changed under it. But a
//! writer fills a spare slot and then publishes it in one step, so a writer that stops halfway blocks nobody.

use super::Pool;
use super::config::RunFn;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, fence};

/// One slot holds the value, and each of the others serves one concurrent writer.
const SLOTS: usize = 64;

struct PoolSlot {
    is_taken: AtomicBool,
    run: AtomicPtr<()>,
    state: [AtomicUsize; 2],
}

pub struct AtomicPool {
    /// 0 for no pool. Otherwise the number of the write times `SLOTS`, plus its slot.
    current: AtomicUsize,
    writes: AtomicUsize,
    slots: [PoolSlot; SLOTS],
}

impl AtomicPool {
    pub const fn none() -> Self {
        let slots = [const {
            let state = [AtomicUsize::new(0), AtomicUsize::new(0)];
            PoolSlot { is_taken: AtomicBool::new(false), run: AtomicPtr::new(std::ptr::null_mut()), state }
        }; SLOTS];
        Self { current: AtomicUsize::new(0), writes: AtomicUsize::new(1), slots }
    }

    #[allow(unsafe_code)]
    pub fn load(&self) -> Option<Pool> {
        loop {
            let version = self.current.load(Acquire);
            if version == 0 {
                return None;
            }
            let slot = &self.slots[version % SLOTS];
            let (run, state) = (slot.run.load(Relaxed), slot.state.each_ref().map(|word| word.load(Relaxed)));
            // With the writer's fence: if a word is from a later write, the version is seen to have changed.
            fence(Acquire);
            if self.current.load(Relaxed) == version {
                // SAFETY: `fill_spare_slot` stored a `RunFn` there before the slot was published.
                return Some(Pool { run: unsafe { std::mem::transmute::<*mut (), RunFn>(run) }, state });
            }
        }
    }

    pub fn store(&self, pool: Option<Pool>) {
        let replaced = self.current.swap(pool.map_or(0, |pool| self.fill_spare_slot(pool)), AcqRel);
        if replaced != 0 {
            self.slots[replaced % SLOTS].is_taken.store(false, Release);
        }
    }

    /// Stores `pool` in a free slot. Returns the value of `current` that publishes the slot.
    fn fill_spare_slot(&self, pool: Pool) -> usize {
        let at = loop {
            match self.slots.iter().position(|slot| !slot.is_taken.swap(true, Acquire)) {
                Some(at) => break at,
                None => std::thread::yield_now(),
            }
        };
        fence(Release);
        self.slots[at].run.store(pool.run as *mut (), Relaxed);
        self.slots[at].state.iter().zip(pool.state).for_each(|(word, value)| word.store(value, Relaxed));
        self.writes.fetch_add(1, Relaxed) * SLOTS + at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(number: usize) -> Pool {
        Pool { run: |_, _, _| Ok(()), state: [number, !number] }
    }

    #[test]
    fn readers_never_see_parts_of_two_pools() {
        let shared = AtomicPool::none();
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let shared = &shared;
                scope.spawn(move || {
                    for round in 0..200_000 {
                        shared.store(Some(numbered(4 * round + thread)));
                        let [number, complement] = shared.load().unwrap().state;
                        assert_eq!(number, !complement);
                    }
                });
            }
        });
        shared.store(None);
        assert!(shared.load().is_none() && shared.slots.iter().all(|slot| !slot.is_taken.load(Relaxed)));
    }

    #[test]
    fn a_writer_that_stops_halfway_holds_up_nobody() {
        let shared = AtomicPool::none();
        shared.store(Some(numbered(1)));
        shared.fill_spare_slot(numbered(2));
        assert_eq!(shared.load().unwrap().state[0], 1);
        shared.store(Some(numbered(3)));
        assert_eq!(shared.load().unwrap().state[0], 3);
    }
}
