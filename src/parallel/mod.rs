//! Threads that live no longer than the call that starts them, so that a host may fork or unload the library.

mod atomic_pool;
mod batch;
mod cost;
mod crew;
mod fork;
mod lent;
mod own;
mod queue;

pub use batch::Batch;
pub use cost::{JobCost, JobTimer};
pub use crew::{Crew, Pool, Task, set_pool, set_thread_count, threads_for};
pub use fork::LockOwner;

use crate::error::Result;
use crate::memory;
use crate::stats::Relay;
use queue::Queue;
use std::mem::MaybeUninit;

/// Runs `work` on every job, on at most `threads` threads, of which the caller's is one.
///
/// A failure ends the run. Jobs start in order, and the error is that of the earliest job that failed, so it does
/// not depend on timing.
pub fn for_each<J>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> Result<()> + Sync,
) -> Result<()> {
    share(threads, jobs, &work, &work, || {})
}

/// The same, where the calling thread has its own way to `work`, and runs `idle` once no job is left to start.
pub fn share<J>(
    threads: usize,
    mut jobs: impl Iterator<Item = J> + Send,
    helper_work: impl Fn(J) -> Result<()> + Sync,
    own_work: impl Fn(J) -> Result<()>,
    idle: impl Fn(),
) -> Result<()> {
    if threads <= 1 {
        return jobs.try_for_each(own_work);
    }
    let (queue, relay) = (Queue::new(jobs), Relay::new());
    let helper_work = |job| relay.run(|| helper_work(job));
    if let Some(pool) = crew::current_pool() {
        lent::run(pool, threads, &queue, &helper_work, &own_work, &idle)?;
        return queue.outcome();
    }
    own::run(threads - 1, &|| queue.drain(&helper_work, &|| false), &|| {
        queue.drain(&own_work, &|| false);
        idle();
    })?;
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

/// The vector of `item(0)` to `item(len - 1)`. For many cheap items: each is written once, by the thread that
/// made it, which also shares out the page faults.
pub fn generate<T: Copy + Send>(threads: usize, len: usize, item: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    generate_beside(threads, &mut vec![(); len], |at, ()| item(at))
}

/// The same with an item for each of `others`, which making it may change.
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
    use crate::error::fail;
    use std::thread;

    /// Our own threads, then pools that leave the caller idle, that use it alone, and that run nothing.
    fn on_each_crew(test: impl Fn(usize)) {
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
            Crew::new(0, pool).unwrap().run(|| [1, 2, 7].map(&test));
        }
    }

    #[test]
    fn results_keep_their_order_on_any_threads() {
        let squares: Vec<usize> = (0..1000).map(|i| i * i).collect();
        on_each_crew(|threads| {
            assert_eq!(generate(threads, 1000, |i| i * i).unwrap(), squares);
            assert_eq!(map(threads, (0..1000).collect(), |i: usize| Ok(i * i)).unwrap(), squares);
        });
    }

    #[test]
    fn the_earliest_failure_is_reported() {
        let work = |job: usize| if job >= 40 { fail!(Invalid, "job {job}") } else { Ok(()) };
        on_each_crew(|threads| assert_eq!(for_each(threads, 0..1000, work).unwrap_err().to_string(), "job 40"));
    }

    #[test]
    fn a_panic_in_a_job_is_an_error_with_its_location() {
        crate::unwind::install_hook();
        let (line, work) = (line!(), |job: usize| if job == 40 { panic!("job {job}") } else { Ok(()) });
        on_each_crew(|threads| {
            let error = crate::unwind::catch(|| for_each(threads, 0..1000, work)).unwrap_err();
            assert_eq!(error.to_string(), format!("a bug in vde-collision at {}:{line}: job 40", file!()));
        });
    }

    #[test]
    fn a_count_holds_for_its_call_alone_and_jobs_start_no_threads() {
        let crew = |count| Crew::new(count, None).unwrap();
        let counts = crew(5).run(|| [crew(3).run(|| threads_for(99, 1)), crew(0).run(|| threads_for(99, 1))]);
        assert_eq!(counts, [3, 5]);
        assert_eq!(crew(5).run(|| generate(2, 9, |_| threads_for(99, 1))).unwrap(), [1; 9]);
    }
}
