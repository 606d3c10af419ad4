//! Choosing a thread count for jobs that may take a microsecond or a minute, from what such jobs took before.

use super::threads_for;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// The nanoseconds of work that are worth a thread: a few times what it takes to start and join one.
const GRAIN: u64 = 100_000;

/// The nanoseconds that one job is expected to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobCost(pub u64);

impl JobCost {
    pub fn threads_for(self, jobs: usize) -> usize {
        threads_for(self.0.saturating_mul(jobs as u64) as usize, GRAIN as usize).min(jobs.max(1))
    }

    /// The estimate after `jobs` more have been timed. It rises at once and at most halves, because a thread too few
    /// can cost much more than a thread too many.
    pub fn updated(self, timer: JobTimer, jobs: usize) -> Self {
        timer.0.into_inner().checked_div(jobs as u64).map_or(self, |mean| Self(mean.max(self.0 / 2)))
    }
}

/// Sums the nanoseconds that jobs take on all threads, excluding thread start-up.
#[derive(Default)]
pub struct JobTimer(AtomicU64);

impl JobTimer {
    #[inline(always)]
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::parallel::ThreadConfig;

    #[test]
    fn threads_follow_the_work_and_never_outnumber_the_jobs() {
        let threads = |cost, jobs| ThreadConfig::new(8, None).unwrap().run(|| JobCost(cost).threads_for(jobs));
        assert_eq!([threads(2_000, 2), threads(2_000, 150), threads(u64::MAX, 2), threads(u64::MAX, 0)], [1, 3, 2, 1]);
    }

    #[test]
    fn an_estimate_rises_at_once_and_falls_by_halves() {
        let after = |total: u64, jobs| JobCost(1000).updated(JobTimer(total.into()), jobs).0;
        assert_eq!([after(90_000, 3), after(30, 3), after(0, 0)], [30_000, 500, 1000]);
    }
}
