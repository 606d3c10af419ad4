use crate::math::min;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;

/// Finds the least key among the candidates that rounding cannot tell from the nearest.
///
/// That does not depend on the order in which they come, and it sends an exact tie to the lowest index.
pub struct TieBreaker<K, T> {
    upper_bound: f64,
    /// Those that may yet win: none has both a lower floor and a lower key than another.
    rivals: Vec<TiedCandidate<K, T>>,
}

struct TiedCandidate<K, T> {
    lower_bound: f64,
    key: K,
    item: T,
}

impl<K: Ord + Copy, T> TieBreaker<K, T> {
    pub fn new(limit: f64) -> Self {
        Self { upper_bound: limit, rivals: Vec::new() }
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
        let outdoes =
            |x: &TiedCandidate<K, T>, y: &TiedCandidate<K, T>| x.lower_bound <= y.lower_bound && x.key < y.key;
        self.rivals.retain(|old| old.lower_bound <= self.upper_bound && !outdoes(&new, old));
        if new.lower_bound > self.upper_bound || self.rivals.iter().any(|old| outdoes(old, &new)) {
            return Ok(());
        }
        self.rivals.try_push(new)
    }

    pub fn winner(self) -> Option<T> {
        self.rivals.into_iter().min_by_key(|rival| rival.key).map(|rival| rival.item)
    }
}
