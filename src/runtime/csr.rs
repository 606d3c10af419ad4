//! Compressed sparse rows: items grouped by an integer key.

use super::error::Result;
use super::memory::filled;

/// Items grouped by a key from 0 up, each group in the order given.
pub struct Csr<T> {
    items: Vec<T>,
    /// The items of key `k` are those from `starts[k]` to `starts[k + 1]`.
    starts: Vec<u32>,
}

impl<T: Copy + Default> Csr<T> {
    /// Groups the `(key, item)` pairs that `keyed` yields. `keyed` is called twice.
    pub fn new<I: Iterator<Item = (u32, T)>>(key_count: usize, keyed: impl Fn() -> I) -> Result<Self> {
        let mut starts = filled(key_count + 2, 0)?;
        keyed().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = filled(starts[key_count + 1] as usize, T::default())?;
        keyed().for_each(|(key, item)| {
            items[starts[key as usize + 1] as usize] = item;
            starts[key as usize + 1] += 1;
        });
        Ok(Self { items, starts })
    }

    #[inline(always)]
    pub fn at(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
