//! Which threads a call may use: how many, and whether they are ours or a pool of the host's.

use crate::error::{Result, fail};
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

const MAX_THREADS: usize = 1024;

/// What each thread of a pool does. It does not panic.
pub type Task<'a> = &'a (dyn Fn() + Sync);

/// Threads that the host lends. It is plain data, so that a thread can hold one without a destructor.
#[derive(Clone, Copy)]
pub struct Pool {
    /// Runs a task up to so many times at once, given `state`, and returns when all have ended.
    pub run: fn([usize; 2], usize, Task) -> Result<()>,
    pub state: [usize; 2],
}

/// What is left unset comes from the enclosing call, then from the process.
#[derive(Clone, Copy, Default)]
pub struct Crew {
    /// The most threads, the caller's included. 0 is unset, which for the process means one for each core.
    count: usize,
    pool: Option<Pool>,
}

static OF_PROCESS: Mutex<Crew> = Mutex::new(Crew::UNSET);

thread_local!(static OF_CALL: Cell<Crew> = const { Cell::new(Crew::UNSET) });

fn of_process() -> MutexGuard<'static, Crew> {
    OF_PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Crew {
    const UNSET: Self = Self { count: 0, pool: None };

    /// For work that is itself one job among many.
    pub const ALONE: Self = Self { count: 1, pool: None };

    pub fn new(count: usize, pool: Option<Pool>) -> Result<Self> {
        if count > MAX_THREADS {
            fail!(Limit, "{count} is more than the limit of {MAX_THREADS} threads");
        }
        Ok(Self { count, pool })
    }

    fn or(self, outer: Self) -> Self {
        Self { count: if self.count == 0 { outer.count } else { self.count }, pool: self.pool.or(outer.pool) }
    }

    fn current() -> Self {
        OF_CALL.get().or(*of_process())
    }

    /// Runs `work` with this crew.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Crew);
        impl Drop for Restore {
            fn drop(&mut self) {
                OF_CALL.set(self.0);
            }
        }
        let _restore = Restore(OF_CALL.replace(self.or(OF_CALL.get())));
        work()
    }
}

pub fn set_thread_count(count: usize) -> Result<()> {
    of_process().count = Crew::new(count, None)?.count;
    Ok(())
}

pub fn set_pool(pool: Option<Pool>) {
    of_process().pool = pool;
}

pub(super) fn current_pool() -> Option<Pool> {
    Crew::current().pool
}

/// How many threads to use for `work` units, when each thread needs `share` of them to repay its start.
pub fn threads_for(work: usize, share: usize) -> usize {
    if work < 2 * share {
        return 1;
    }
    let allowed = match Crew::current().count {
        0 => thread::available_parallelism().map_or(1, usize::from),
        count => count,
    };
    allowed.min(work / share)
}
