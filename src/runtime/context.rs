//! How long work reports its progress and learns that it has been cancelled.

use crate::runtime::error::{Result, fail};
use crate::runtime::{memory, parallel};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Takes the jobs done and their total, and returns whether to cancel. It only ever runs on the calling thread.
pub type ProgressFn<'a> = &'a dyn Fn(usize, usize) -> bool;

/// A beat is a microsecond or so of work.
const POLLS_PER_REPORT: u32 = 2048;

/// How often a calling thread that has run out of jobs reports while the others finish.
const IDLE_REPORT: Duration = Duration::from_millis(10);

/// The state of a run that all its threads share.
struct Run {
    total: usize,
    done: Mutex<usize>,
    changed: Condvar,
    is_cancelled: AtomicBool,
}

impl Run {
    fn done(&self) -> MutexGuard<'_, usize> {
        self.done.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One thread's link to a run. The default belongs to none, and is never cancelled.
#[derive(Default)]
pub struct Context<'a> {
    run: Option<&'a Run>,
    /// The calling thread's alone.
    report: Option<ProgressFn<'a>>,
    polls: Cell<u32>,
}

impl Context<'_> {
    /// To be called often. Returns whether the work should stop.
    #[inline(always)]
    pub fn poll(&self) -> bool {
        let Some(run) = self.run else { return false };
        self.polls.set(self.polls.get().wrapping_add(1));
        if self.polls.get().is_multiple_of(POLLS_PER_REPORT) {
            self.report();
        }
        run.is_cancelled.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        if self.poll() {
            fail!(Cancelled, "options: the progress callback cancelled the call");
        }
        Ok(())
    }

    /// [`Context::check`] before a step that may take a millisecond.
    pub fn check_now(&self) -> Result<()> {
        self.polls.set(self.polls.get() | (POLLS_PER_REPORT / 16 - 1));
        self.check()
    }

    #[inline(never)]
    fn report(&self) {
        if let (Some(run), Some(report)) = (self.run, &self.report) {
            let done = *run.done();
            if !run.is_cancelled.load(Ordering::Relaxed) && report(done, run.total) {
                run.is_cancelled.store(true, Ordering::Relaxed);
            }
        }
    }
}

/// The results of `work` on each job, in order, with progress reported from start to finish.
pub fn map<J: Sync, T: Send>(
    threads: usize,
    jobs: &[J],
    report: Option<ProgressFn>,
    work: impl Fn(&J, &Context) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let run =
        Run { total: jobs.len(), done: Mutex::new(0), changed: Condvar::new(), is_cancelled: AtomicBool::new(false) };
    let mut slots = memory::collect(jobs.iter().map(|_| None))?;
    let has_failed = AtomicBool::new(false);
    let run_job = |(job, slot): (&J, &mut Option<T>), context: &Context| {
        /// Also on an error or a panic, which the calling thread must not go on waiting for.
        struct Finish<'a>(&'a Run, &'a AtomicBool, bool);
        impl Drop for Finish<'_> {
            fn drop(&mut self) {
                self.1.fetch_or(!self.2, Ordering::Relaxed);
                *self.0.done() += usize::from(self.2);
                self.0.changed.notify_one();
            }
        }
        let mut finish = Finish(&run, &has_failed, false);
        context.check()?;
        *slot = Some(work(job, context)?);
        finish.2 = true;
        Ok(())
    };
    let own = Context { run: Some(&run), report, polls: Cell::new(0) };
    own.report();
    let wait = || {
        while own.report.is_some() && !has_failed.load(Ordering::Relaxed) && *run.done() < run.total {
            drop(run.changed.wait_timeout(run.done(), IDLE_REPORT));
            own.report();
        }
    };
    parallel::run_with_caller(
        threads,
        jobs.iter().zip(&mut slots),
        |job| run_job(job, &Context { run: Some(&run), ..Context::default() }),
        |job| run_job(job, &own).inspect(|()| own.report()),
        wait,
    )?;
    own.report();
    own.check()?;
    memory::collect(slots.into_iter().flatten())
}
