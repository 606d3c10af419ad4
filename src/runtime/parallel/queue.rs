//! Jobs that several threads take in turn.

use super::ThreadConfig;
use crate::runtime::error::{Error, Result};
use crate::runtime::unwind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Takes the next job and runs it. Returns its number and its outcome, or `None` if there are no more.
pub type RunNext<'a> = dyn Fn() -> Option<(usize, Result<()>)> + 'a;

#[derive(Default)]
pub struct Queue {
    /// Whether the jobs have run out, or one has failed.
    is_finished: AtomicBool,
    /// The error of the earliest job that has failed, with its number.
    failure: Mutex<Option<(usize, Error)>>,
}

impl Queue {
    pub fn is_finished(&self) -> bool {
        self.is_finished.load(Relaxed)
    }

    /// Runs jobs until none is left, or `should_yield` returns true after one. A job starts no threads of its own.
    pub fn drain(&self, run_next: &RunNext, should_yield: &dyn Fn() -> bool) {
        let take_jobs = || {
            while !self.is_finished() {
                match run_next() {
                    None => self.is_finished.store(true, Relaxed),
                    Some((number, Err(error))) => self.fail(number, error),
                    Some((_, Ok(()))) if should_yield() => break,
                    Some((_, Ok(()))) => {}
                }
            }
            Ok(())
        };
        // A panic is caught on its own thread, which alone knows its location. It ranks with the first job's error.
        if let Err(error) = unwind::catch(|| ThreadConfig::SERIAL.run(take_jobs)) {
            self.fail(0, error);
        }
    }

    fn fail(&self, number: usize, error: Error) {
        self.is_finished.store(true, Relaxed);
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if failure.as_ref().is_none_or(|first| number < first.0) {
            *failure = Some((number, error));
        }
    }

    pub fn outcome(self) -> Result<()> {
        self.failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), |failure| Err(failure.1))
    }
}
