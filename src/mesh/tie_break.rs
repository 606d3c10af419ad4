//! Deterministic tie-breaking among nearly equal distances.

use crate::math::min;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;

/// Finds the least key among the candidates that rounding cannot tell from the nearest.
///
/// The winner does not depend on the order of the candidates, and an exact tie goes to the lowest key.
pub struct TieBreaker<K, T> {
    upper_bound: f64,
    /// The candidates that may yet win: none has both a smaller lower bound and a smaller key than another.
    candidates: Vec<TiedCandidate<K, T>>,
}

struct TiedCandidate<K, T> {
    lower_bound: f64,
    key: K,
    item: T,
}

impl<K: Ord + Copy, T> TieBreaker<K, T> {
    pub fn new(limit: f64) -> Self {
        Self { upper_bound: limit, candidates: Vec::new() }
    }

    /// Candidates that are certainly farther than this do not matter.
    #[inline(always)]
    pub fn upper_bound(&self) -> f64 {
        self.upper_bound
    }

    /// Offers a candidate whose true distance is within `error` of `distance`.
    pub fn offer(&mut self, distance: f64, error: f64, key: K, item: T) -> Result<()> {
        let new = TiedCandidate { lower_bound: distance - error, key, item };
        self.upper_bound = min(self.upper_bound, distance + error);
        let dominates =
            |x: &TiedCandidate<K, T>, y: &TiedCandidate<K, T>| x.lower_bound <= y.lower_bound && x.key < y.key;
        self.candidates.retain(|old| old.lower_bound <= self.upper_bound && !dominates(&new, old));
        if new.lower_bound > self.upper_bound || self.candidates.iter().any(|old| dominates(old, &new)) {
            return Ok(());
        }
        self.candidates.try_push(new)
    }

    pub fn winner(self) -> Option<T> {
        self.candidates.into_iter().min_by_key(|candidate| candidate.key).map(|candidate| candidate.item)
    }
}
