//! Status codes and their names.

use crate::runtime::error::ErrorKind;
use libc::c_char;

/// The result of a call. Negative is an error. `VDE_HIT` is "true" or "has a value".
pub type vde_status = i32;

// These are typed as `i32`, since cbindgen would otherwise put them after all the structs.
/// Done.
pub const VDE_OK: i32 = 0;
/// No, or nothing was found.
pub const VDE_MISS: i32 = 0;
/// Yes, or something was found.
pub const VDE_HIT: i32 = 1;
/// A required pointer is NULL.
pub const VDE_ERR_NULL: i32 = -1;
/// The input holds a NaN or an infinity.
pub const VDE_ERR_NOT_FINITE: i32 = -2;
/// A zero direction, a negative radius, a scaled pose, or the like.
pub const VDE_ERR_INVALID: i32 = -3;
/// A vertex index or a body id does not exist.
pub const VDE_ERR_INDEX: i32 = -4;
/// A size or a coordinate is past a documented limit.
pub const VDE_ERR_LIMIT: i32 = -5;
/// A callback failed, wrote nothing or gave a point that is not finite.
pub const VDE_ERR_CALLBACK: i32 = -6;
/// An iteration ended without an answer: a support callback describes no convex shape, or a shape finds no room.
pub const VDE_ERR_NO_CONVERGENCE: i32 = -7;
/// The host cancelled the call.
pub const VDE_ERR_CANCELLED: i32 = -8;
/// There is not enough memory.
pub const VDE_ERR_MEMORY: i32 = -9;
/// A bug in the library, which was caught. Please report it with `vde_last_error`.
pub const VDE_ERR_INTERNAL: i32 = -10;
/// The world is inside another call.
pub const VDE_ERR_BUSY: i32 = -11;

pub(super) fn of_error(kind: ErrorKind) -> vde_status {
    match kind {
        ErrorKind::Null => VDE_ERR_NULL,
        ErrorKind::NotFinite => VDE_ERR_NOT_FINITE,
        ErrorKind::Invalid => VDE_ERR_INVALID,
        ErrorKind::Index => VDE_ERR_INDEX,
        ErrorKind::Limit => VDE_ERR_LIMIT,
        ErrorKind::Callback => VDE_ERR_CALLBACK,
        ErrorKind::NoConvergence => VDE_ERR_NO_CONVERGENCE,
        ErrorKind::Cancelled => VDE_ERR_CANCELLED,
        ErrorKind::Memory => VDE_ERR_MEMORY,
        ErrorKind::Internal => VDE_ERR_INTERNAL,
        ErrorKind::Busy => VDE_ERR_BUSY,
    }
}

#[inline(always)]
pub(super) fn of_answer(is_hit: bool) -> vde_status {
    if is_hit { VDE_HIT } else { VDE_MISS }
}

/// The name of a status, such as "VDE_ERR_NULL", as a static string. 0 is "VDE_OK", and a number that is no status
/// is "VDE_UNKNOWN_STATUS".
#[unsafe(no_mangle)]
pub extern "C" fn vde_status_name(status: vde_status) -> *const c_char {
    let name = match status {
        VDE_OK => c"VDE_OK",
        VDE_HIT => c"VDE_HIT",
        VDE_ERR_NULL => c"VDE_ERR_NULL",
        VDE_ERR_NOT_FINITE => c"VDE_ERR_NOT_FINITE",
        VDE_ERR_INVALID => c"VDE_ERR_INVALID",
        VDE_ERR_INDEX => c"VDE_ERR_INDEX",
        VDE_ERR_LIMIT => c"VDE_ERR_LIMIT",
        VDE_ERR_CALLBACK => c"VDE_ERR_CALLBACK",
        VDE_ERR_NO_CONVERGENCE => c"VDE_ERR_NO_CONVERGENCE",
        VDE_ERR_CANCELLED => c"VDE_ERR_CANCELLED",
        VDE_ERR_MEMORY => c"VDE_ERR_MEMORY",
        VDE_ERR_INTERNAL => c"VDE_ERR_INTERNAL",
        VDE_ERR_BUSY => c"VDE_ERR_BUSY",
        _ => c"VDE_UNKNOWN_STATUS",
    };
    name.as_ptr()
}
