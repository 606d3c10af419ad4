//! Making a call, and holding it to the rules that all calls share.

use crate::*;
use std::ffi::{CStr, c_void};
use std::fmt;
use std::mem::MaybeUninit;

/// A status, and the result if one was written. Replies are equal if all their bits are.
pub struct Reply<T> {
    pub status: vde_status,
    pub written: Option<T>,
}

/// The bytes of a result. Every result is plain numbers, with no padding.
pub fn bytes<T>(value: &T) -> &[u8] {
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) }
}

pub fn last_error() -> String {
    unsafe { CStr::from_ptr(vde_last_error()) }.to_string_lossy().into()
}

#[track_caller]
pub fn ask<T>(call: impl FnOnce(*mut T) -> vde_status) -> Reply<T> {
    const BLANK: u8 = 0xA5;
    let mut out = MaybeUninit::<T>::uninit();
    unsafe { out.as_mut_ptr().write_bytes(BLANK, 1) };
    let status = call(out.as_mut_ptr());
    let written = Some(unsafe { out.assume_init() }).filter(|out| bytes(out).iter().any(|&byte| byte != BLANK));
    if status < 0 {
        assert!(status != VDE_ERR_INTERNAL && written.is_none() && !last_error().is_empty(), "{}", last_error());
    }
    Reply { status, written }
}

/// The reply of a call that has no result.
#[track_caller]
pub fn tell(status: vde_status) -> Reply<()> {
    ask(|_| status)
}

/// The answer of a call that must not fail.
#[track_caller]
pub fn yes(status: vde_status) -> bool {
    assert!(status == VDE_HIT || status == VDE_MISS, "status {status}: {}", last_error());
    status == VDE_HIT
}

impl<T> Reply<T> {
    /// The result of a call that writes only on a hit.
    #[track_caller]
    pub fn hit(self) -> Option<T> {
        assert_eq!(yes(self.status), self.written.is_some());
        self.written
    }

    /// The result of a call that always writes.
    #[track_caller]
    pub fn value(self) -> T {
        yes(self.status);
        self.written.expect("nothing was written")
    }
}

impl<T> From<Option<T>> for Reply<T> {
    fn from(written: Option<T>) -> Self {
        Self { status: written.is_some().into(), written }
    }
}

impl<T> PartialEq for Reply<T> {
    fn eq(&self, other: &Self) -> bool {
        self.status == other.status && self.written.as_ref().map(bytes) == other.written.as_ref().map(bytes)
    }
}

impl<T> fmt::Debug for Reply<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = self.written.as_ref().map_or(&[][..], bytes).as_chunks().0;
        write!(f, "{} {:?}", self.status, words.iter().map(|&word| f64::from_ne_bytes(word)).collect::<Vec<_>>())
    }
}

/// A copy of an array that the library owns.
///
/// # Safety
/// `items` points to `count` items.
pub unsafe fn copied<T>(items: *const T, count: usize) -> Vec<T> {
    (0..count).map(|at| unsafe { items.add(at).read() }).collect()
}

/// The items of a call that returns a list by pointer and count.
#[track_caller]
pub fn listed<T>(call: impl FnOnce(*mut *const T, *mut usize) -> vde_status) -> Vec<T> {
    let mut items = std::ptr::null();
    let count = ask(|count| call(&mut items, count)).value();
    unsafe { copied(items, count) }
}

type Visitor<T> = Option<unsafe extern "C" fn(*mut c_void, *const T, usize) -> i32>;

/// The items that a call passes to its visitor.
#[track_caller]
pub fn visited<T>(call: impl FnOnce(Visitor<T>, *mut c_void) -> vde_status) -> Vec<T> {
    unsafe extern "C" fn keep<T>(all: *mut c_void, items: *const T, count: usize) -> i32 {
        unsafe { (*all.cast::<Vec<T>>()).extend(copied(items, count)) };
        0
    }
    let mut all = Vec::new();
    assert_eq!(yes(call(Some(keep), (&raw mut all).cast())), !all.is_empty());
    all
}

/// An options struct, which is zero but for its size and the given fields.
#[macro_export]
macro_rules! options {
    ($name:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        $name { struct_size: size_of::<$name>() as u32, $($field $(: $value)?,)* ..$crate::call::zeroed() }
    };
}

/// A zeroed value, for the structs of the ABI, all of which may be zero.
#[doc(hidden)]
pub fn zeroed<T>() -> T {
    unsafe { std::mem::zeroed() }
}

pub fn c_triangle(&[a, b, c]: &Triangle) -> vde_triangle {
    vde_triangle { v0: a.into(), v1: b.into(), v2: c.into() }
}

pub fn c_ray(origin: &Vec3, dir: &Vec3) -> vde_ray {
    vde_ray { origin: (*origin).into(), dir: (*dir).into() }
}

pub fn triangles_intersect(a: &Triangle, b: &Triangle) -> bool {
    yes(unsafe { vde_tri_tri_intersect(&c_triangle(a), &c_triangle(b)) })
}
