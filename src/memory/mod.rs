//! Allocation that reports failure instead of aborting the host. Every buffer whose size depends on the input
//! or the output goes through here.

#[cfg(target_os = "linux")]
mod huge_pages;
mod lazy;
mod reserve;

pub use lazy::Lazy;
pub use reserve::take_refusal;

use crate::error::{Error, Result};

/// Fails for a vector that has had to be put in the reserve.
#[inline(always)]
fn check_on_heap<T>(items: &[T]) -> Result<()> {
    if reserve::holds(items.as_ptr()) { Err(Error::OUT_OF_MEMORY) } else { Ok(()) }
}

/// To be called before making a handle. A box cannot fail, so a host could otherwise use up the reserve on them.
pub fn check_room() -> Result<()> {
    const MORE_THAN_A_HANDLE: usize = 4096;
    with_capacity::<u8>(MORE_THAN_A_HANDLE).map(|room| drop(std::hint::black_box(room)))
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    check_on_heap(&items)?;
    Ok(items)
}

pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut items = with_capacity(len)?;
    items.resize(len, value);
    Ok(items)
}

/// Makes room for one more item, and for an eighth more when it has to grow. For large vectors that last.
pub fn reserve_sparingly<T>(items: &mut Vec<T>) -> Result<()> {
    // One that an earlier failure has left in the reserve grows too, which takes it out again.
    if items.len() == items.capacity() || reserve::holds(items.as_ptr()) {
        items.try_reserve_exact(items.capacity() - items.len() + items.len() / 8 + 4)?;
    }
    check_on_heap(items)
}

/// `Vec::try_reserve`, but it fails where the room would be in the emergency reserve.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    if reserve::holds(items.as_ptr()) {
        // An earlier failure has left the vector there. Growing takes it out again.
        items.try_reserve_exact(additional.max(items.capacity() - items.len() + 1))?;
    } else {
        items.try_reserve(additional)?;
    }
    check_on_heap(items)
}

#[inline]
pub fn resize<T: Clone>(items: &mut Vec<T>, len: usize, value: T) -> Result<()> {
    reserve(items, len.saturating_sub(items.len()))?;
    items.resize(len, value);
    Ok(())
}

pub fn collect<T>(source: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    try_collect(source.into_iter().map(Ok))
}

pub fn try_collect<T>(source: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut items = with_capacity(source.size_hint().0)?;
    for item in source {
        items.try_push(item?)?;
    }
    Ok(items)
}

pub trait TryPush<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
}

impl<T> TryPush<T> for Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<()> {
        if self.len() == self.capacity() {
            self.try_reserve(1)?;
            check_on_heap(self)?;
        }
        self.push(item);
        Ok(())
    }
}

/// Items grouped by a key from 0 up, each group in the order given.
pub struct Groups<T> {
    items: Vec<T>,
    /// Key `k` has those from `starts[k]` to `starts[k + 1]`.
    starts: Vec<u32>,
}

impl<T: Copy + Default> Groups<T> {
    /// `keyed` is run twice.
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
