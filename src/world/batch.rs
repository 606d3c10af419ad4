use crate::error::Result;
use crate::{memory, parallel};

/// The vector of `item(0)` to `item(len - 1)`, which threads take `share` at a time.
pub fn batch<T: Clone + Default + Send>(
    threads: usize,
    len: usize,
    share: usize,
    item: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut items = memory::filled(len, T::default())?;
    parallel::for_each(threads, items.chunks_mut(share).enumerate(), |(job, slots)| {
        slots.iter_mut().zip(job * share..).try_for_each(|(slot, at)| item(at).map(|value| *slot = value))
    })?;
    Ok(items)
}
