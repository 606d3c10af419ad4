//! The wrapper around every entry: the floating-point mode, panics, and the error message.

use super::status::{self, VDE_OK, vde_status};
use crate::runtime::error::{Error, Result};
use crate::runtime::fpenv::Mode;
use crate::runtime::unwind;
use libc::{c_char, c_void};
use std::cell::Cell;
use std::io::Write;

/// The host's floating-point mode during a call, in which its callbacks run.
#[derive(Clone, Copy)]
pub struct Host(Mode);

thread_local! {
    /// The host's mode, while we work in ours. It is only written when the two differ.
    static HOST_MODE: Cell<Mode> = const { Cell::new(Mode::STANDARD) };
}

impl Host {
    /// The host of the current call. For the callbacks that a shape keeps, which the core calls without a `Host`.
    pub fn of_this_call() -> Self {
        Self(HOST_MODE.get())
    }

    /// Runs one of the host's callbacks in the host's floating-point mode.
    #[inline(always)]
    pub fn call<T>(self, callback: impl FnOnce() -> T) -> T {
        if self.0.is_standard() { callback() } else { in_mode(self.0, Mode::STANDARD, callback) }
    }
}

/// Passes all the items at once to a host's visitor, which may be NULL. The status tells whether there is any.
pub unsafe fn visit_all<T>(
    visit: Option<unsafe extern "C" fn(*mut c_void, *const T, usize) -> i32>,
    user: *mut c_void,
    items: &[T],
) -> vde_status {
    if let (Some(visit), false) = (visit, items.is_empty()) {
        // SAFETY: the host vouches for its function.
        Host::of_this_call().call(|| unsafe { visit(user, items.as_ptr(), items.len()) });
    }
    status::of_answer(!items.is_empty())
}

/// Runs `work` in `mode`, with `host` on record as the host's. A call that a callback makes starts afresh.
#[cold]
#[inline(never)]
fn in_mode<T>(mode: Mode, host: Mode, work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    let outer = HOST_MODE.replace(host);
    mode.run(&mut || result = work.take().map(|work| work()));
    HOST_MODE.set(outer);
    result.expect("the work has run")
}

/// Runs the body of an entry point. This wrapper is compiled once for all of them.
#[inline(never)]
pub fn boundary(body: &dyn Fn(Host) -> Result<vde_status>) -> vde_status {
    fast_boundary(body)
}

/// [`boundary`] compiled together with its body, which saves about 10 ns. For entries that take under a microsecond.
#[inline(always)]
pub fn fast_boundary(body: impl FnOnce(Host) -> Result<vde_status>) -> vde_status {
    unwind::install_hook();
    in_our_mode(|host| guarded(host, body))
}

/// Runs the body and records its error. Not inlined, so that no arithmetic can be moved ahead of the test of the mode.
#[inline(never)]
fn guarded(host: Host, body: impl FnOnce(Host) -> Result<vde_status>) -> vde_status {
    unwind::catch(|| body(host)).unwrap_or_else(record)
}

/// Drops a handle that is NULL or came from a `Box`.
pub unsafe fn free<T>(handle: *mut T) {
    boundary(&|_| {
        if !handle.is_null() {
            // SAFETY: the caller's contract.
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(VDE_OK)
    });
}

/// Runs `work` in the standard floating-point mode, whichever the host has set. All its arithmetic must be in calls
/// that cannot be inlined.
#[inline(always)]
pub fn in_our_mode<T>(work: impl FnOnce(Host) -> T) -> T {
    let host = Host(Mode::current());
    if host.0.is_standard() { work(host) } else { in_mode(Mode::STANDARD, host.0, || work(host)) }
}

const MESSAGE_BYTES: usize = 256;

thread_local! {
    /// The last error's text. An array has no destructor, which a thread might have to run after the library was
    /// unloaded.
    static LAST_ERROR: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

#[cold]
#[inline(never)]
fn record(error: Error) -> vde_status {
    let mut message = [0; MESSAGE_BYTES];
    // The write can only fail by truncating the message.
    let _ = write!(&mut message[..MESSAGE_BYTES - 1], "{error}");
    LAST_ERROR.set(message);
    status::of_error(error.kind())
}

/// This thread's last error, as "argument: cause" or the cause alone; empty if it has had none. Never NULL.
///
/// The text belongs to the thread, and stays until its next error. A call that succeeds does not clear it.
#[unsafe(no_mangle)]
pub extern "C" fn vde_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast())
}
