//! Reading and writing through the host's pointers.
//!
//! The contract of every unsafe function here: a pointer is NULL, or valid and aligned for as long as it is used.

use super::status::{self, vde_status};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// A C struct that has a validated form in the core.
pub trait Argument {
    type Checked;
    fn check(&self) -> Result<Self::Checked>;
}

#[inline(always)]
pub fn required<T>(pointer: *const T) -> Result<NonNull<T>> {
    match NonNull::new(pointer.cast_mut()) {
        Some(pointer) => Ok(pointer),
        None => fail!(Null, "is NULL"),
    }
}

/// The argument `out` of a call that makes a handle, if there is memory for one.
pub fn handle_output<T>(out: *mut *mut T) -> Result<NonNull<*mut T>> {
    let out = required(out).about("out")?;
    memory::check_room().map(|()| out)
}

#[inline(always)]
pub unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the caller's contract.
    required(pointer).about(name).map(|pointer| unsafe { pointer.as_ref() })
}

#[inline(always)]
pub unsafe fn read<T: Argument>(pointer: *const T, name: &str) -> Result<T::Checked> {
    // SAFETY: the caller's contract.
    unsafe { borrow(pointer, name) }?.check().about(name)
}

/// [`read`] with no copy, for a checked type of the same layout.
#[inline(always)]
pub unsafe fn read_in_place<'a, T: Argument + 'a>(pointer: *const T, name: &str) -> Result<&'a T::Checked> {
    const { assert!(size_of::<T>() == size_of::<T::Checked>() && align_of::<T>() == align_of::<T::Checked>()) };
    // SAFETY: the caller's contract.
    unsafe { read(pointer, name).map(|_| &*pointer.cast()) }
}

/// Refuses the count of an array, before any of its items is read.
pub fn check_count(count: usize, limit: usize, name: &str) -> Result<()> {
    if count > limit {
        fail!(Limit, "{name}: {count} is more than the limit of {limit}");
    }
    Ok(())
}

/// Checks that `count` items, `stride` bytes apart, could be an array. It may be NULL when it is empty.
#[inline(always)]
pub fn array<T>(pointer: *const T, count: usize, stride: usize, name: &str) -> Result<NonNull<T>> {
    // No 64-bit system gives a process more, so a larger count is a mistake such as a negative `int`.
    const MAX_BYTES: usize = 1 << 47;
    if count == 0 {
        return Ok(NonNull::dangling());
    }
    if count > MAX_BYTES / stride {
        fail!(Limit, "{name}: a count of {count} is more than any memory holds");
    }
    required(pointer).about(name)
}

#[inline(always)]
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    let start = array(pointer, count, size_of::<T>(), name)?;
    // SAFETY: the caller's contract, for `count` items.
    Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), count) })
}

/// An output array, which nothing else may refer to.
pub unsafe fn out_slice<'a, T>(pointer: *mut T, count: usize, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
    let start = array(pointer.cast::<MaybeUninit<T>>(), count, size_of::<T>(), name)?;
    // SAFETY: the caller's contract, for `count` items.
    Ok(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), count) })
}

/// An array whose items are all valid, seen as their checked type, which must have the same layout.
pub unsafe fn checked_slice<'a, T: Argument + 'a>(
    pointer: *const T,
    count: usize,
    name: &str,
) -> Result<&'a [T::Checked]> {
    const { assert!(size_of::<T>() == size_of::<T::Checked>() && align_of::<T>() == align_of::<T::Checked>()) };
    // SAFETY: the caller's contract.
    unsafe {
        check_all(slice(pointer, count, name)?, name)?;
        slice(pointer.cast(), count, name)
    }
}

pub fn check_all<T: Argument>(items: &[T], name: &str) -> Result<()> {
    items.iter().enumerate().try_for_each(|(at, item)| item.check().map(drop).about_item(name, at))
}

/// Writes a result, unless the host passed NULL for it.
#[inline(always)]
pub unsafe fn write<T>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: the caller's contract.
        unsafe { out.write(value) };
    }
}

/// Writes a hit, and nothing for a miss.
#[inline(always)]
pub unsafe fn write_hit<T>(out: *mut T, hit: Option<impl Into<T>>) -> vde_status {
    let is_hit = hit.is_some();
    if let Some(hit) = hit {
        // SAFETY: the caller's contract.
        unsafe { write(out, hit.into()) };
    }
    status::of_answer(is_hit)
}

/// Reads an options struct from a host that may know fewer or more fields than we do.
///
/// `T` starts with a `u32` that holds its size, has no padding, and is valid for any bytes. NULL and the fields that
/// the host lacks read as zero.
pub unsafe fn read_growable<T>(options: *const T, name: &str) -> Result<T> {
    const MAX_BYTES: usize = 4096;
    // SAFETY: the caller's contract, by which the struct has as many bytes as it says.
    unsafe {
        let mut known = MaybeUninit::<T>::zeroed();
        if !options.is_null() {
            let size = options.cast::<u32>().read() as usize;
            if !(4..=MAX_BYTES).contains(&size) || !size.is_multiple_of(4) {
                fail!(Invalid, "{name}: struct_size is {size}; set it to the size of the struct");
            }
            let (head, tail) =
                std::slice::from_raw_parts(options.cast::<u8>(), size).split_at(size.min(size_of::<T>()));
            if let Some(at) = tail.iter().position(|&byte| byte != 0) {
                fail!(Invalid, "{name}: byte {} sets a field that this version does not have", head.len() + at);
            }
            known.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(head.as_ptr(), head.len());
        }
        Ok(known.assume_init())
    }
}

/// [`read_growable`] for an argument of the usual name.
pub unsafe fn read_options<T>(options: *const T) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe { read_growable(options, "options") }
}

/// Accepts a field of an options struct that has no bits but `known` ones.
pub fn check_flags(flags: u32, known: u32, name: &str) -> Result<()> {
    if flags & !known != 0 {
        fail!(Invalid, "{name} is {flags:#x}, which has a bit that this version does not know");
    }
    Ok(())
}
