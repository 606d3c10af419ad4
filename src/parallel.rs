//! Threads that live no longer than the call that starts them, so that a host may fork or unload the library.

use crate::error::{Result, fail};
use crate::memory::{self, TryPush};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

pub const MAX_THREADS: usize = 1024;

/// The most threads that one call may use, the caller's included. 0 means one for each core.
static THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);

pub fn set_thread_count(count: usize) -> Result<()> {
    if count > MAX_THREADS {
        fail!(Limit, "{count} is more than the limit of {MAX_THREADS} threads");
    }
    THREAD_COUNT.store(count, Ordering::Relaxed);
    Ok(())
}

/// How many threads to use for `work` units, when each thread needs `share` of them to repay its start.
pub fn threads_for(work: usize, share: usize) -> usize {
    if work < 2 * share {
        return 1;
    }
    let allowed = match THREAD_COUNT.load(Ordering::Relaxed) {
        0 => thread::available_parallelism().map_or(1, usize::from),
        count => count,
    };
    allowed.min(work / share)
}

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
    idle: impl FnOnce(),
) -> Result<()> {
    if threads <= 1 {
        return jobs.try_for_each(own_work);
    }
    let queue = Mutex::new(Some(jobs.enumerate()));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let drain = |work: &dyn Fn(J) -> Result<()>| loop {
        let (number, job) = lock().as_mut()?.next()?;
        if let Err(error) = work(job) {
            *lock() = None;
            return Some((number, error));
        }
    };
    let mut failures = memory::with_capacity(threads)?;
    thread::scope(|scope| {
        let mut helpers = memory::with_capacity(threads - 1)?;
        // Where the system refuses a thread, the others do its share.
        helpers.extend(
            (1..threads).map_while(|_| thread::Builder::new().spawn_scoped(scope, || drain(&helper_work)).ok()),
        );
        failures.extend(drain(&own_work));
        idle();
        // The scope would wait only for the closures. Joining waits until the threads have left our code.
        for helper in helpers {
            failures.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        failures.into_iter().min_by_key(|failure| failure.0).map_or(Ok(()), |failure| Err(failure.1))
    })
}

/// The results of `work` on each job, in order. For jobs that are each worth handing to a thread.
pub fn map<J: Send, T: Send>(threads: usize, jobs: Vec<J>, work: impl Fn(J) -> Result<T> + Sync) -> Result<Vec<T>> {
    let mut slots = memory::collect(jobs.iter().map(|_| None))?;
    for_each(threads, jobs.into_iter().zip(&mut slots), |(job, slot)| {
        *slot = Some(work(job)?);
        Ok(())
    })?;
    let mut results = memory::with_capacity(slots.len())?;
    slots.into_iter().flatten().try_for_each(|result| results.try_push(result))?;
    Ok(results)
}

/// The vector of `item(0)` to `item(len - 1)`. For many cheap items: each is written once, by the thread that
/// made it, which also shares out the page faults.
#[allow(unsafe_code)]
pub fn generate<T: Copy + Send>(threads: usize, len: usize, item: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    let mut items = memory::with_capacity(len)?;
    let chunk = len.div_ceil(4 * threads).max(1);
    let chunks = items.spare_capacity_mut()[..len].chunks_mut(chunk).enumerate();
    for_each(threads, chunks, |(number, slots): (usize, &mut [MaybeUninit<T>])| {
        for (offset, slot) in slots.iter_mut().enumerate() {
            slot.write(item(number * chunk + offset));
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

    #[test]
    fn results_keep_their_order_on_any_thread_count() {
        let squares: Vec<usize> = (0..1000).map(|i| i * i).collect();
        for threads in [1, 2, 7] {
            assert_eq!(generate(threads, 1000, |i| i * i).unwrap(), squares);
            assert_eq!(map(threads, (0..1000).collect(), |i: usize| Ok(i * i)).unwrap(), squares);
        }
    }

    #[test]
    fn the_earliest_failure_is_reported() {
        let work = |job: usize| if job >= 40 { fail!(Invalid, "job {job}") } else { Ok(()) };
        for threads in [1, 2, 7] {
            assert_eq!(for_each(threads, 0..1000, work).unwrap_err().to_string(), "job 40");
        }
    }
}
