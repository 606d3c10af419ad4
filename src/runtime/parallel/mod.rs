//! Threads that live no longer than the call that starts them, so that a host may fork or unload the library.

mod atomic_pool;
mod batch;
mod config;
mod cost;
mod fork;
mod host_pool;
mod queue;
mod scoped_threads;

pub use batch::Batch;
pub use config::{Pool, Task, ThreadConfig, set_pool, set_thread_count, threads_for};
pub use cost::{JobCost, JobTimer};
pub use fork::LockOwner;

use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::stats::WorkerCounts;
use queue::{Queue, RunNext};
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

/// Runs `work` on every job, on at most `threads` threads, of which the caller's is one.
///
/// A failure ends the run. Jobs start in order, and the error is that of the earliest job that failed, so it does
/// not depend on timing.
pub fn for_each<J>(
    threads: usize,
    mut jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> Result<()> + Sync,
) -> Result<()> {
    run_with_caller(threads, &mut || jobs.next(), &work, &work, &|| {})
}

/// [`for_each`], where the calling thread runs `own_work` on its jobs, and `idle` once no job is left to start.
#[inline(never)]
pub fn run_with_caller<J>(
    threads: usize,
    next_job: &mut (dyn FnMut() -> Option<J> + Send),
    other_work: &(dyn Fn(J) -> Result<()> + Sync),
    own_work: &dyn Fn(J) -> Result<()>,
    idle: &dyn Fn(),
) -> Result<()> {
    if threads <= 1 {
        while let Some(job) = next_job() {
            own_work(job)?;
        }
        return Ok(());
    }
    let jobs = Mutex::new(std::iter::from_fn(next_job).enumerate());
    let run_next = |work: &dyn Fn(J) -> Result<()>| {
        let (number, job) = jobs.lock().unwrap_or_else(PoisonError::into_inner).next()?;
        Some((number, work(job)))
    };
    run_on_threads(threads, &|| run_next(other_work), &|| run_next(own_work), idle)
}

/// The part of [`run_with_caller`] that is compiled once for all kinds of job.
fn run_on_threads(
    threads: usize,
    other_next: &(dyn Fn() -> Option<(usize, Result<()>)> + Sync),
    own_next: &RunNext,
    idle: &dyn Fn(),
) -> Result<()> {
    let (queue, worker_counts) = (Queue::default(), WorkerCounts::of_this_thread());
    let help = |should_yield: &dyn Fn() -> bool| worker_counts.run(|| queue.drain(other_next, should_yield));
    match config::current_pool() {
        Some(pool) => host_pool::run(pool, threads, &queue, &help, own_next, idle)?,
        None => scoped_threads::run(threads - 1, &|| help(&|| false), &|| {
            queue.drain(own_next, &|| false);
            idle();
        })?,
    }
    queue.outcome()
}

/// The results of `work` on each job, in order. For jobs that are each worth handing to a thread.
pub fn map<J: Send, T: Send>(threads: usize, jobs: Vec<J>, work: impl Fn(J) -> Result<T> + Sync) -> Result<Vec<T>> {
    let mut slots = memory::collect(jobs.iter().map(|_| None))?;
    for_each(threads, jobs.into_iter().zip(&mut slots), |(job, slot)| {
        *slot = Some(work(job)?);
        Ok(())
    })?;
    let mut results = memory::with_capacity(slots.len())?;
    results.extend(slots.into_iter().flatten());
    Ok(results)
}

/// The vector of `item(0)` to `item(len - 1)`, for many cheap items. Each is written once, by the thread that made it,
/// which also spreads the page faults over the threads.
pub fn generate<T: Copy + Send>(threads: usize, len: usize, item: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    generate_beside(threads, &mut vec![(); len], |at, ()| item(at))
}

/// [`generate`] with one item for each element of `others`, which `item` may modify.
#[allow(unsafe_code)]
pub fn generate_beside<T: Copy + Send, U: Send>(
    threads: usize,
    others: &mut [U],
    item: impl Fn(usize, &mut U) -> T + Sync,
) -> Result<Vec<T>> {
    let len = others.len();
    let mut items = memory::with_capacity(len)?;
    let chunk = len.div_ceil(4 * threads).max(1);
    let chunks = items.spare_capacity_mut()[..len].chunks_mut(chunk).zip(others.chunks_mut(chunk)).enumerate();
    for_each(threads, chunks, |(number, (slots, others)): (usize, (&mut [MaybeUninit<T>], &mut [U]))| {
        for (offset, (slot, other)) in slots.iter_mut().zip(others).enumerate() {
            slot.write(item(number * chunk + offset, other));
        }
        Ok(())
    })?;
    // SAFETY: every job ran to its end, and together they wrote the first `len` slots.
    unsafe { items.set_len(len) };
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::error::fail;
    use std::thread;

    /// Runs `test` on our own threads, then on pools that leave the caller idle, that use only it, and that run
    /// nothing.
    fn on_each_config(test: impl Fn(usize)) {
        let apart = |_, count, task: Task| {
            thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(task))));
            Ok(())
        };
        let in_turn = |_, count, task: Task| {
            (0..count).for_each(|_| task());
            Ok(())
        };
        let pools = [apart, in_turn, |_, _, _: Task| Ok(())].map(|run| Some(Pool { run, state: [0; 2] }));
        for pool in [None].into_iter().chain(pools) {
            ThreadConfig::new(0, pool).unwrap().run(|| [1, 2, 7].map(&test));
        }
    }

    #[test]
    fn results_keep_their_order_on_any_threads() {
        let squares: Vec<usize> = (0..1000).map(|i| i * i).collect();
        on_each_config(|threads| {
            assert_eq!(generate(threads, 1000, |i| i * i).unwrap(), squares);
            assert_eq!(map(threads, (0..1000).collect(), |i: usize| Ok(i * i)).unwrap(), squares);
        });
    }

    #[test]
    fn the_earliest_failure_is_reported() {
        let work = |job: usize| if job >= 40 { fail!(Invalid, "job {job}") } else { Ok(()) };
        on_each_config(|threads| assert_eq!(for_each(threads, 0..1000, work).unwrap_err().to_string(), "job 40"));
    }

    #[test]
    fn a_panic_in_a_job_is_an_error_with_its_location() {
        crate::runtime::unwind::install_hook();
        let (line, work) = (line!(), |job: usize| if job == 40 { panic!("job {job}") } else { Ok(()) });
        on_each_config(|threads| {
            let error = crate::runtime::unwind::catch(|| for_each(threads, 0..1000, work)).unwrap_err();
            assert_eq!(
                error.to_string(),
                format!("a bug in vde-collision at {}:{line}: job 40", file!().trim_start_matches("tests/../"))
            );
        });
    }

    #[test]
    fn a_count_holds_for_its_call_alone_and_jobs_start_no_threads() {
        let config = |count| ThreadConfig::new(count, None).unwrap();
        let counts = config(5).run(|| [config(3).run(|| threads_for(99, 1)), config(0).run(|| threads_for(99, 1))]);
        assert_eq!(counts, [3, 5]);
        assert_eq!(config(5).run(|| generate(2, 9, |_| threads_for(99, 1))).unwrap(), [1; 9]);
    }
}
