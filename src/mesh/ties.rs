use crate::error::Result;
use crate::math::min;
use crate::memory::TryPush;

/// Finds the least key among the candidates that rounding cannot tell from the nearest.
///
/// That does not depend on the order in which they come, and it sends an exact tie to the lowest index.
pub struct Ties<K, T> {
    ceiling: f64,
    /// Those that may yet win: none has both a lower floor and a lower key than another.
    rivals: Vec<Rival<K, T>>,
}

struct Rival<K, T> {
    floor: f64,
    key: K,
    item: T,
}

impl<K: Ord + Copy, T> Ties<K, T> {
    pub fn new(limit: f64) -> Self {
        Self { ceiling: limit, rivals: Vec::new() }
    }

    /// Candidates that are certainly farther than this do not matter.
    #[inline(always)]
    pub fn ceiling(&self) -> f64 {
        self.ceiling
    }

    /// Offers a candidate whose true distance is within `error` of `distance`.
    pub fn offer(&mut self, distance: f64, error: f64, key: K, item: T) -> Result<()> {
        let new = Rival { floor: distance - error, key, item };
        self.ceiling = min(self.ceiling, distance + error);
        let outdoes = |x: &Rival<K, T>, y: &Rival<K, T>| x.floor <= y.floor && x.key < y.key;
        self.rivals.retain(|old| old.floor <= self.ceiling && !outdoes(&new, old));
        if new.floor > self.ceiling || self.rivals.iter().any(|old| outdoes(old, &new)) {
            return Ok(());
        }
        self.rivals.try_push(new)
    }

    pub fn winner(self) -> Option<T> {
        self.rivals.into_iter().min_by_key(|rival| rival.key).map(|rival| rival.item)
    }
}
