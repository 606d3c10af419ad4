//! How long work reports its progress and learns that it has been cancelled.

use crate::error::{Result, fail};
use crate::{memory, parallel};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Takes the jobs done and their total, and returns whether to cancel. It only ever runs on the calling thread.
pub type Report<'a> = &'a dyn Fn(usize, usize) -> bool;

/// A beat is a microsecond or so of work.
const BEATS_PER_REPORT: u32 = 2048;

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
pub struct Pulse<'a> {
    run: Option<&'a Run>,
    /// The calling thread's alone.
    report: Option<Report<'a>>,
    beats: Cell<u32>,
}

impl Pulse<'_> {
    /// To be called often. Returns whether the work should stop.
    #[inline(always)]
    pub fn beat(&self) -> bool {
        let Some(run) = self.run else { return false };
        self.beats.set(self.beats.get().wrapping_add(1));
        if self.beats.get().is_multiple_of(BEATS_PER_REPORT) {
            self.report();
        }
        run.is_cancelled.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        if self.beat() {
            fail!(Cancelled, "options: the progress callback cancelled the call");
        }
        Ok(())
    }

    /// [`Pulse::check`] before a step that may take a millisecond.
    pub fn check_now(&self) -> Result<()> {
        self.beats.set(self.beats.get() | (BEATS_PER_REPORT / 16 - 1));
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
    report: Option<Report>,
    work: impl Fn(&J, &Pulse) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let run =
        Run { total: jobs.len(), done: Mutex::new(0), changed: Condvar::new(), is_cancelled: AtomicBool::new(false) };
    let mut slots = memory::collect(jobs.iter().map(|_| None))?;
    let has_failed = AtomicBool::new(false);
    let run_job = |(job, slot): (&J, &mut Option<T>), pulse: &Pulse| {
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
        pulse.check()?;
        *slot = Some(work(job, pulse)?);
        finish.2 = true;
        Ok(())
    };
    let own = Pulse { run: Some(&run), report, beats: Cell::new(0) };
    own.report();
    let wait = || {
        while own.report.is_some() && !has_failed.load(Ordering::Relaxed) && *run.done() < run.total {
            drop(run.changed.wait_timeout(run.done(), IDLE_REPORT));
            own.report();
        }
    };
    parallel::share(
        threads,
        jobs.iter().zip(&mut slots),
        |job| run_job(job, &Pulse { run: Some(&run), ..Pulse::default() }),
        |job| run_job(job, &own).inspect(|()| own.report()),
        wait,
    )?;
    own.report();
    own.check()?;
    memory::collect(slots.into_iter().flatten())
}
