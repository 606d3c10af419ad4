//! Running a queue on a host's pool.
//!
//! Only the calling thread may run the host's callbacks, and a pool may or may not give that thread a task. If it does,
//! that task is the caller's share. If not, the helpers come back now and then, so that the caller gets a turn.

use super::queue::Queue;
use super::{Crew, Pool};
use crate::error::Result;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long helpers take new jobs without the calling thread.
const ROUND: Duration = Duration::from_millis(50);

type Work<'a, I> = dyn Fn(<I as Iterator>::Item) -> Result<()> + 'a;

pub fn run<I: Iterator + Send>(
    pool: Pool,
    threads: usize,
    queue: &Queue<I>,
    helper_work: &(impl Fn(I::Item) -> Result<()> + Sync),
    own_work: &Work<I>,
    idle: &dyn Fn(),
) -> Result<()> {
    let own_share = || {
        queue.drain(own_work, &|| false);
        idle();
    };
    let own_share = Homebound::new(&own_share);
    while !queue.is_finished() {
        let (start, has_joined) = (Instant::now(), AtomicBool::new(false));
        let task = || match own_share.get() {
            // A callback that waits on the pool may be handed a second task, beneath which the first is stuck.
            Some(_) if has_joined.swap(true, Ordering::Relaxed) => {}
            Some(own_share) => own_share(),
            None => queue.drain(helper_work, &|| !has_joined.load(Ordering::Relaxed) && start.elapsed() > ROUND),
        };
        // While it waits, a work-stealing pool may give this thread tasks of the host's that call the library.
        Crew::suspend(|| (pool.run)(pool.state, threads, &task))?;
        // One job, which reports progress, and which gets the work done even if the pool runs nothing.
        queue.drain(own_work, &|| true);
    }
    Ok(())
}

/// A function that all threads may hold, but only the one that made it can call.
struct Homebound<'a> {
    function: &'a dyn Fn(),
    home: usize,
}

#[allow(unsafe_code)]
// SAFETY: `get` is the only way to the function, and gives it to one thread alone.
unsafe impl Sync for Homebound<'_> {}

impl<'a> Homebound<'a> {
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
