//! Jobs that several threads take in turn.

use super::Crew;
use crate::error::{Error, Result};
use crate::unwind;
use std::iter::Enumerate;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Queue<I>(Mutex<State<I>>);

struct State<I> {
    /// `None` once they have run out, or one has failed.
    jobs: Option<Enumerate<I>>,
    /// That of the earliest job, with its number.
    failure: Option<(usize, Error)>,
}

impl<I: Iterator> Queue<I> {
    pub fn new(jobs: I) -> Self {
        Self(Mutex::new(State { jobs: Some(jobs.enumerate()), failure: None }))
    }

    fn lock(&self) -> MutexGuard<'_, State<I>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_finished(&self) -> bool {
        self.lock().jobs.is_none()
    }

    fn next(&self) -> Option<(usize, I::Item)> {
        let mut state = self.lock();
        let next = state.jobs.as_mut()?.next();
        state.jobs.take_if(|_| next.is_none());
        next
    }

    /// Does jobs while there are any, and until `has_had_enough` after one. A job starts no threads of its own.
    pub fn drain(&self, work: &dyn Fn(I::Item) -> Result<()>, has_had_enough: &dyn Fn() -> bool) {
        let take_jobs = || {
            while let Some((number, job)) = self.next() {
                if let Err(error) = work(job) {
                    self.fail(number, error);
                }
                if has_had_enough() {
                    break;
                }
            }
            Ok(())
        };
        // A panic is caught on its own thread, which alone knows its location. It ranks with the first job's error.
        if let Err(error) = unwind::catch(|| Crew::ALONE.run(take_jobs)) {
            self.fail(0, error);
        }
    }

    fn fail(&self, number: usize, error: Error) {
        let mut state = self.lock();
        state.jobs = None;
        if state.failure.as_ref().is_none_or(|first| number < first.0) {
            state.failure = Some((number, error));
        }
    }

    pub fn outcome(self) -> Result<()> {
        let State { failure, .. } = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        failure.map_or(Ok(()), |failure| Err(failure.1))
    }
}
