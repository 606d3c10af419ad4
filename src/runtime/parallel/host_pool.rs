//! Running a queue on a host's pool.
//!
//! Only the calling thread may run the host's callbacks, and a pool may or may not give that thread a task. If it does,
//! that task is the caller's share. If not, the helpers come back now and then, so that the caller gets a turn.

use super::queue::{Queue, RunNext};
use super::{Pool, ThreadConfig};
use crate::runtime::error::Result;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long helpers take new jobs without the calling thread.
const ROUND: Duration = Duration::from_millis(50);

/// `help` drains the queue on a thread of the pool, until the function that it is given says that is enough.
pub fn run(
    pool: Pool,
    threads: usize,
    queue: &Queue,
    help: &(dyn Fn(&dyn Fn() -> bool) + Sync),
    own_next: &RunNext,
    idle: &dyn Fn(),
) -> Result<()> {
    let own_share = || {
        queue.drain(own_next, &|| false);
        idle();
    };
    let own_share = ThreadBound::new(&own_share);
    while !queue.is_finished() {
        let (start, has_joined) = (Instant::now(), AtomicBool::new(false));
        let task = || match own_share.get() {
            // A callback that waits on the pool may be handed a second task, beneath which the first is stuck.
            Some(_) if has_joined.swap(true, Ordering::Relaxed) => {}
            Some(own_share) => own_share(),
            None => help(&|| !has_joined.load(Ordering::Relaxed) && start.elapsed() > ROUND),
        };
        // While it waits, a work-stealing pool may give this thread tasks of the host's that call the library.
        ThreadConfig::suspend(|| (pool.run)(pool.state, threads, &task))?;
        // One job, which reports progress, and which gets the work done even if the pool runs nothing.
        queue.drain(own_next, &|| true);
    }
    Ok(())
}

/// A function that all threads may hold, but only the one that made it can call.
struct ThreadBound<'a> {
    function: &'a dyn Fn(),
    home: usize,
}

#[allow(unsafe_code)]
// SAFETY: `get` is the only way to the function, and gives it to one thread alone.
unsafe impl Sync for ThreadBound<'_> {}

impl<'a> ThreadBound<'a> {
    fn new(function: &'a dyn Fn()) -> Self {
        Self { function, home: this_thread() }
    }

    fn get(&self) -> Option<&dyn Fn()> {
        (this_thread() == self.home).then_some(self.function)
    }
}

/// Differs between living threads. `thread::current` would leave a destructor of ours on a thread of the host's.
fn this_thread() -> usize {
    thread_local!(static MARK: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });
    MARK.with(|mark| mark.as_ptr().addr())
}
