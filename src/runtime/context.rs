//! The context of a long call: its threads, its progress, and whether it has been cancelled.

use super::error::{Result, fail};
use super::memory;
use super::parallel::{self, ThreadConfig};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Receives the units of work that are done and their total, and returns whether to cancel. It only ever runs on the
/// calling thread.
pub type ProgressFn<'a> = &'a dyn Fn(usize, usize) -> bool;

/// A poll stands for about a microsecond of work.
const POLLS_PER_REPORT: u32 = 2048;

/// How often a calling thread that has run out of jobs reports while the others finish.
const IDLE_REPORT: Duration = Duration::from_millis(10);

/// The state that all threads of a call share.
#[derive(Default)]
struct Call {
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

/// One thread's link to its call. The default is never cancelled and reports nothing.
#[derive(Default)]
pub struct Context<'a> {
    call: Option<&'a Call>,
    /// The progress callback. `None` on any thread but the caller's.
    progress: Option<ProgressFn<'a>>,
    polls: Cell<u32>,
}

impl Context<'_> {
    /// Runs the body of a long call. `threads` holds for all that the body does, tree builds included.
    pub fn run<T>(
        threads: ThreadConfig,
        progress: Option<ProgressFn>,
        body: impl FnOnce(&Context) -> Result<T>,
    ) -> Result<T> {
        let call = Call::default();
        threads.run(|| body(&Context { call: progress.is_some().then_some(&call), progress, polls: Cell::new(0) }))
    }

    /// Announces how many units of work there are, and makes the first report.
    pub fn begin(&self, total: usize) -> Result<()> {
        self.call.inspect(|call| call.total.store(total, Relaxed));
        self.report_now()
    }

    /// Counts one unit of work as done.
    pub fn advance(&self) {
        self.advance_by(1);
    }

    pub fn advance_by(&self, units: usize) {
        self.call.inspect(|call| _ = call.done.fetch_add(units, Relaxed));
    }

    /// Runs `work` as the call's only unit, with a report before it and after it.
    pub fn as_one_unit<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin(1)?;
        let result = work()?;
        self.advance();
        self.report_now().map(|()| result)
    }

    /// Returns whether the work should stop. Inner loops call this about once a microsecond.
    #[inline(always)]
    pub fn poll(&self) -> bool {
        let Some(call) = self.call else { return false };
        self.polls.set(self.polls.get().wrapping_add(1));
        if self.polls.get().is_multiple_of(POLLS_PER_REPORT) {
            self.report();
        }
        call.is_cancelled.load(Relaxed)
    }

    /// [`Context::poll`], returning cancellation as an error.
    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        if self.poll() { cancelled() } else { Ok(()) }
    }

    /// [`Context::check`] before a step that may take a millisecond.
    pub fn check_now(&self) -> Result<()> {
        self.polls.set(self.polls.get() | (POLLS_PER_REPORT / 16 - 1));
        self.check()
    }

    /// [`Context::check`] that always reports, however recent the last report is.
    pub fn report_now(&self) -> Result<()> {
        self.polls.set(POLLS_PER_REPORT - 1);
        self.check()
    }

    #[inline(never)]
    fn report(&self) {
        if let (Some(call), Some(progress)) = (self.call, self.progress)
            && !call.is_cancelled.load(Relaxed)
            && progress(call.done.load(Relaxed), call.total.load(Relaxed))
        {
            call.is_cancelled.store(true, Relaxed);
        }
    }

    /// How many threads to use for `work` units, if each thread needs `grain` of them to be worth starting. Inside a
    /// job that shares the call's threads with other jobs, that is 1.
    pub fn threads_for(&self, work: usize, grain: usize) -> usize {
        parallel::threads_for(work, grain)
    }

    /// Runs the jobs from 0 to `count` on at most `threads` threads, each with a context of this call. The calling
    /// thread goes on reporting while it waits for the others.
    pub fn for_each(
        &self,
        threads: usize,
        count: usize,
        work: &(dyn Fn(usize, &Context) -> Result<()> + Sync),
    ) -> Result<()> {
        let (call, pending) = (self.call, PendingJobs { count: Mutex::new(count), changed: Condvar::new() });
        let run_job = |job: usize, context: &Context| {
            let mut finish = FinishJob { pending: &pending, has_failed: true };
            context.check()?;
            work(job, context)?;
            finish.has_failed = false;
            Ok(())
        };
        let wait = || {
            while self.progress.is_some() && *pending.lock() > 0 {
                drop(pending.changed.wait_timeout(pending.lock(), IDLE_REPORT));
                self.report();
            }
        };
        let mut jobs = 0..count;
        parallel::run_with_caller(
            threads,
            &mut || jobs.next(),
            &|job| run_job(job, &Context { call, ..Context::default() }),
            &|job| run_job(job, self).inspect(|()| self.report()),
            &wait,
        )
    }

    /// [`Context::for_each`] for jobs with results, which come in order.
    pub fn map<T: Send>(
        &self,
        threads: usize,
        count: usize,
        work: impl Fn(usize, &Context) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let slots = memory::collect((0..count).map(|_| Mutex::new(None)))?;
        self.for_each(threads, count, &|job, context| {
            let result = work(job, context)?;
            *slots[job].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
            Ok(())
        })?;
        memory::collect(slots.into_iter().filter_map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[cold]
pub fn cancelled() -> Result<()> {
    fail!(Cancelled, "options: the progress callback cancelled the call")
}

/// The jobs that the calling thread has yet to wait for.
struct PendingJobs {
    count: Mutex<usize>,
    changed: Condvar,
}

impl PendingJobs {
    fn lock(&self) -> MutexGuard<'_, usize> {
        self.count.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counts a job as finished when dropped. After an error or a panic no more jobs start, so none is waited for.
struct FinishJob<'a> {
    pending: &'a PendingJobs,
    has_failed: bool,
}

impl Drop for FinishJob<'_> {
    fn drop(&mut self) {
        let mut count = self.pending.lock();
        *count = if self.has_failed { 0 } else { count.saturating_sub(1) };
        self.pending.changed.notify_one();
    }
}
