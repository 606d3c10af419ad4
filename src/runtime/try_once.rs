//! Fallible, lock-free lazy initialisation.

#![allow(unsafe_code)]

use super::memory::with_capacity;
use crate::runtime::error::Result;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

/// A boxed value that is made when it is first needed.
///
/// No thread waits for another: if two race, both make it and one is kept. So a `fork` in between leaves no lock held.
pub struct TryOnce<T> {
    /// The value: null, or from a `Box` that only `take` frees.
    value: AtomicPtr<T>,
    /// Makes `TryOnce` `Send` and `Sync` exactly when a `OnceLock` would be.
    owns: PhantomData<OnceLock<Box<T>>>,
}

impl<T> TryOnce<T> {
    pub const fn new() -> Self {
        Self { value: AtomicPtr::new(null_mut()), owns: PhantomData }
    }

    pub fn is_made(&self) -> bool {
        self.get().is_some()
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: the value was complete when it was published, and cannot be taken while `self` is borrowed.
        unsafe { self.value.load(Ordering::Acquire).as_ref() }
    }

    #[inline(always)]
    pub fn get_or_try(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        self.get().map_or_else(|| self.publish(make()?), Ok)
    }

    /// Publishes `value` unless another thread was first. Returns the value that was published.
    #[cold]
    fn publish(&self, value: T) -> Result<&T> {
        // `Box::new` cannot report failure, and a boxed slice of one item has the same layout.
        let mut one = with_capacity(1)?;
        one.push(value);
        let ours = Box::into_raw(one.into_boxed_slice()).cast::<T>();
        // SAFETY: both pointers come from a `Box`. If ours is not published, no other thread has seen it.
        unsafe {
            Ok(match self.value.compare_exchange(null_mut(), ours, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) => &*ours,
                Err(theirs) => {
                    drop(Box::from_raw(ours));
                    &*theirs
                }
            })
        }
    }

    pub fn take(&mut self) -> Option<T> {
        let value = std::mem::replace(self.value.get_mut(), null_mut());
        // SAFETY: the pointer is from a `Box`, and no other copy of it is left.
        (!value.is_null()).then(|| *unsafe { Box::from_raw(value) })
    }
}

impl<T> Default for TryOnce<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for TryOnce<T> {
    fn drop(&mut self) {
        self.take();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::rc::Rc;

    #[test]
    fn the_first_value_to_be_finished_is_kept_and_each_is_dropped_once() {
        let (lazy, first, second) = (TryOnce::new(), Rc::new(1), Rc::new(2));
        let overtaken = || lazy.get_or_try(|| Ok(first.clone())).map(|_| second.clone());
        assert_eq!(**lazy.get_or_try(overtaken).unwrap(), 1);
        assert_eq!([&first, &second].map(Rc::strong_count), [2, 1]);
        drop(lazy);
        assert_eq!(Rc::strong_count(&first), 1);
    }
}
