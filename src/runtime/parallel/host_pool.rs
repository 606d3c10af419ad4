//! Running a job queue on a thread pool supplied by the host.
//!
//! Only the calling thread may run the host's callbacks, and a pool may or may not give that thread a task. If it does,
//! the caller works in that task. If not, the workers return periodically, so that the caller gets a turn.

use super::queue::{Queue, RunNext};
use super::{Pool, ThreadConfig};
use crate::runtime::error::Result;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long workers take new jobs without the calling thread.
const ROUND: Duration = Duration::from_millis(50);

/// Runs `queue` on `pool`. `help` drains the queue on a pool thread until the function passed to it returns true.
pub fn run(
    pool: Pool,
    threads: usize,
    queue: &Queue,
    help: &(dyn Fn(&dyn Fn() -> bool) + Sync),
    own_next: &RunNext,
    idle: &dyn Fn(),
) -> Result<()> {
    let caller_task = || {
        queue.drain(own_next, &|| false);
        idle();
    };
    let caller_task = ThreadBound::new(&caller_task);
    while !queue.is_finished() {
        let (start, has_joined) = (Instant::now(), AtomicBool::new(false));
        let task = || match caller_task.get() {
            // A callback that waits on the pool may be handed a second task, which would block the first beneath it.
            Some(_) if has_joined.swap(true, Ordering::Relaxed) => {}
            Some(caller_task) => caller_task(),
            None => help(&|| !has_joined.load(Ordering::Relaxed) && start.elapsed() > ROUND),
        };
        // While it waits, a work-stealing pool may give this thread tasks of the host's that call the library.
        ThreadConfig::suspend(|| (pool.run)(pool.state, threads, &task))?;
        // Run one job here. That reports progress, and gets the work done even if the pool runs nothing.
        queue.drain(own_next, &|| true);
    }
    Ok(())
}

/// A function that all threads may hold, but only the one that made it can call.
struct ThreadBound<'a> {
    function: &'a dyn Fn(),
    owner: usize,
}

#[allow(unsafe_code)]
// SAFETY: `get` is the only access to the function, and gives it to one thread alone.
unsafe impl Sync for ThreadBound<'_> {}

impl<'a> ThreadBound<'a> {
    fn new(function: &'a dyn Fn()) -> Self {
        Self { function, owner: this_thread() }
    }

    fn get(&self) -> Option<&dyn Fn()> {
        (this_thread() == self.owner).then_some(self.function)
    }
}

/// An id that is unique among live threads. `thread::current` would leave our destructor on a thread of the host's.
fn this_thread() -> usize {
    thread_local!(static MARK: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });
    MARK.with(|mark| mark.as_ptr().addr())
}
