//! A host's progress callback, and the context that a long call runs in.

use super::boundary::Host;
use crate::runtime::context::{Context, ProgressFn};
use crate::runtime::error::Result;
use crate::runtime::parallel::ThreadConfig;
use libc::c_void;

/// Receives how much of `total` is done: at the start, at the end, and often in between, also within one large pair.
/// A check counts pairs, and a cast is one unit. Anything but 0 ends the call with `VDE_ERR_CANCELLED`.
pub type vde_progress_fn = Option<unsafe extern "C" fn(user: *mut c_void, done: usize, total: usize) -> i32>;

pub(super) unsafe fn with_context<T>(
    threads: ThreadConfig,
    progress: vde_progress_fn,
    user: *mut c_void,
    body: impl FnOnce(&Context) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe { with_reporter(progress, user, |report| Context::run(threads, report, body)) }
}

pub(super) unsafe fn with_reporter<T>(
    progress: vde_progress_fn,
    user: *mut c_void,
    body: impl FnOnce(Option<ProgressFn>) -> T,
) -> T {
    let host = Host::of_this_call();
    // SAFETY: the host vouches for its function.
    let report = progress.map(|progress| move |done, total| host.call(|| unsafe { progress(user, done, total) }) != 0);
    body(report.as_ref().map(|report| report as ProgressFn))
}
