//! Allocation that reports failure instead of aborting the host. Every buffer whose size depends on the input
//! or the output goes through here, and so never takes from the emergency reserve.

#![allow(clippy::disallowed_methods)]

#[cfg(target_os = "linux")]
mod huge_pages;
mod reserve;

use crate::runtime::error::Result;
use reserve::on_heap_only;
use std::collections::{BinaryHeap, HashMap, HashSet, TryReserveError};
use std::hash::{BuildHasher, Hash};

/// Tests that the heap has room, before a handle is made. `Box::new` cannot report failure, so long-lived handles could
/// otherwise fill the reserve.
pub fn check_room() -> Result<()> {
    const MORE_THAN_A_HANDLE: usize = 4096;
    with_capacity::<u8>(MORE_THAN_A_HANDLE).map(|room| drop(std::hint::black_box(room)))
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    if capacity > 0 {
        on_heap_only(&mut || items.try_reserve_exact(capacity))?;
    }
    Ok(items)
}

#[inline(never)]
pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut items = with_capacity(len)?;
    items.resize(len, value);
    Ok(items)
}

/// A standard collection that can grow fallibly.
pub trait Collection {
    fn spare(&self) -> usize;
    fn grow(&mut self, additional: usize) -> std::result::Result<(), TryReserveError>;
}

macro_rules! collection {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Collection for $type {
            #[inline(always)]
            fn spare(&self) -> usize {
                self.capacity() - self.len()
            }
            fn grow(&mut self, additional: usize) -> std::result::Result<(), TryReserveError> {
                self.try_reserve(additional)
            }
        }
    )*};
}

collection!(
    [T] Vec<T>,
    [T: Ord] BinaryHeap<T>,
    [K: Eq + Hash, S: BuildHasher] HashSet<K, S>,
    [K: Eq + Hash, V, S: BuildHasher] HashMap<K, V, S>
);

/// Makes room for `additional` more items.
#[inline(always)]
pub fn reserve(items: &mut impl Collection, additional: usize) -> Result<()> {
    if items.spare() >= additional { Ok(()) } else { grow(items, additional) }
}

#[cold]
#[inline(never)]
fn grow(items: &mut impl Collection, additional: usize) -> Result<()> {
    on_heap_only(&mut || items.grow(additional))
}

/// Makes room for one more item, growing by only an eighth. For large, long-lived vectors.
pub fn reserve_sparingly<T>(items: &mut Vec<T>) -> Result<()> {
    if items.spare() > 0 { Ok(()) } else { on_heap_only(&mut || items.try_reserve_exact(items.len() / 8 + 4)) }
}

#[inline]
pub fn resize<T: Clone>(items: &mut Vec<T>, len: usize, value: T) -> Result<()> {
    reserve(items, len.saturating_sub(items.len()))?;
    items.resize(len, value);
    Ok(())
}

#[inline(never)]
pub fn collect<T>(source: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let source = source.into_iter();
    let mut items = with_capacity(source.size_hint().0)?;
    for item in source {
        items.try_push(item)?;
    }
    Ok(items)
}

#[inline(never)]
pub fn try_collect<T>(source: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut items = with_capacity(source.size_hint().0)?;
    for item in source {
        items.try_push(item?)?;
    }
    Ok(items)
}

pub fn cloned_map<K: Clone + Eq + Hash, V: Clone, S: BuildHasher + Default>(
    map: &HashMap<K, V, S>,
) -> Result<HashMap<K, V, S>> {
    let mut copy = HashMap::default();
    reserve(&mut copy, map.len())?;
    copy.extend(map.iter().map(|(key, value)| (key.clone(), value.clone())));
    Ok(copy)
}

pub trait TryPush<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
}

impl<T> TryPush<T> for Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<()> {
        reserve(self, 1)?;
        self.push(item);
        Ok(())
    }
}
