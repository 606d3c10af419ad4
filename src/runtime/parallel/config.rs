//! Which threads a call may use: how many, and whether they are ours or a pool of the host's.

use super::atomic_pool::AtomicPool;
use crate::runtime::error::{Result, fail};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const MAX_THREADS: usize = 1024;

/// The work of each thread of a pool. It does not panic.
pub type Task<'a> = &'a (dyn Fn() + Sync);

/// Given a pool's state, runs a task up to the given number of times concurrently, and returns when all have ended.
pub type RunFn = fn([usize; 2], usize, Task) -> Result<()>;

/// A thread pool supplied by the host. It is plain data, so that a thread can hold one without a destructor.
#[derive(Clone, Copy)]
pub struct Pool {
    pub run: RunFn,
    pub state: [usize; 2],
}

/// A thread count and a pool. What is unset is inherited from the enclosing call, then from the process.
#[derive(Clone, Copy, Default)]
pub struct ThreadConfig {
    /// The most threads, the caller's included. 0 is unset, which for the process means one for each core.
    count: usize,
    pool: Option<Pool>,
}

static PROCESS_COUNT: AtomicUsize = AtomicUsize::new(0);
static PROCESS_POOL: AtomicPool = AtomicPool::none();

thread_local!(static OF_CALL: Cell<ThreadConfig> = const { Cell::new(ThreadConfig::UNSET) });

impl ThreadConfig {
    const UNSET: Self = Self { count: 0, pool: None };

    /// One thread: for work that is itself one job among many.
    pub const SERIAL: Self = Self { count: 1, pool: None };

    pub fn new(count: usize, pool: Option<Pool>) -> Result<Self> {
        if count > MAX_THREADS {
            fail!(Limit, "{count} is more than the limit of {MAX_THREADS} threads");
        }
        Ok(Self { count, pool })
    }

    fn or(self, outer: Self) -> Self {
        Self { count: if self.count == 0 { outer.count } else { self.count }, pool: self.pool.or(outer.pool) }
    }

    /// Runs `work` with this configuration.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.or(OF_CALL.get()).run_in_place_of_current(work)
    }

    /// Runs `work` as if this thread were in no call, so that the calls which it makes inherit nothing.
    pub(super) fn suspend<T>(work: impl FnOnce() -> T) -> T {
        Self::UNSET.run_in_place_of_current(work)
    }

    #[inline(always)]
    fn run_in_place_of_current<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(ThreadConfig);
        impl Drop for Restore {
            fn drop(&mut self) {
                OF_CALL.set(self.0);
            }
        }
        let _restore = Restore(OF_CALL.replace(self));
        work()
    }
}

pub fn set_thread_count(count: usize) -> Result<()> {
    PROCESS_COUNT.store(ThreadConfig::new(count, None)?.count, Ordering::Relaxed);
    Ok(())
}

pub fn set_pool(pool: Option<Pool>) {
    PROCESS_POOL.store(pool);
}

pub(super) fn current_pool() -> Option<Pool> {
    OF_CALL.get().pool.or_else(|| PROCESS_POOL.load())
}

/// The number of cores that this thread may use. Asking the system reads several files, so the answer is cached, but
/// only briefly: a host may change its affinity or its quota.
fn core_count() -> usize {
    const KEPT_FOR: Duration = Duration::from_secs(1);
    thread_local!(static LAST: Cell<Option<(Instant, usize)>> = const { Cell::new(None) });
    let fresh = LAST.get().filter(|(asked, _)| asked.elapsed() < KEPT_FOR);
    let answer = fresh.unwrap_or_else(|| (Instant::now(), thread::available_parallelism().map_or(1, usize::from)));
    LAST.set(Some(answer));
    answer.1
}

/// How many threads to use for `work` units, if each thread needs `grain` of them to be worth starting.
pub fn threads_for(work: usize, grain: usize) -> usize {
    if work < 2 * grain {
        return 1;
    }
    let counts = [OF_CALL.get().count, PROCESS_COUNT.load(Ordering::Relaxed)];
    let allowed = counts.into_iter().find(|&count| count != 0).unwrap_or_else(core_count);
    allowed.min(work / grain)
}
