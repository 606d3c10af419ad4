//! Turning a panic into an error that says where it happened.

use crate::runtime::error::{Error, ErrorKind, Result};
use crate::runtime::parallel::LockOwner;
use std::any::Any;
use std::cell::Cell;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::Once;

#[cfg(not(panic = "unwind"))]
compile_error!(
    "vde-collision must not abort its host, so it needs panic = \"unwind\". Remove panic = \"abort\" from cargo's \
     configuration and -C panic=abort from RUSTFLAGS, or build it with CMake, which overrides the first"
);

const LOCATION_BYTES: usize = 96;

thread_local! {
    /// The file and line of the panic that is unwinding this thread, padded with zeros. An array has no destructor.
    static LOCATION: Cell<[u8; LOCATION_BYTES]> = const { Cell::new([0; LOCATION_BYTES]) };
}

static HOOK: Once = Once::new();

/// Makes panics record their location, and print nothing.
#[inline(always)]
pub fn install_hook() {
    if !HOOK.is_completed() {
        install_hook_once();
    }
}

#[cold]
fn install_hook_once() {
    static OWNER: LockOwner = LockOwner::new();
    if OWNER.claim() {
        // The library carries its own copy of Rust's runtime, so this silences nobody else's panics.
        HOOK.call_once(|| {
            #[cfg(test)]
            let print = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                info.location().inspect(|location| record(location));
                #[cfg(test)]
                print(info);
            }));
        });
    }
}

fn record(location: &Location) {
    // A dependency's path starts in the builder's home folder. Keep it from the folder of the crate on.
    let file = location.file();
    let in_crate = file.rfind("/src/").or(file.rfind("\\src\\")).unwrap_or(0);
    let start = file[..in_crate].rfind(['/', '\\']).map_or(0, |separator| separator + 1);
    let mut text = [0; LOCATION_BYTES];
    // The write can only fail by truncating the text.
    let _ = write!(&mut text[..], "{}:{}", file[start..].trim_start_matches("../"), location.line());
    LOCATION.set(text);
}

struct OutOfMemory;

/// Unwinds to [`catch`], which reports an out-of-memory error. For code that cannot return an error.
#[cold]
pub fn out_of_memory() -> ! {
    panic::resume_unwind(Box::new(OutOfMemory))
}

/// Runs `work`, and turns its panic into an error.
#[inline(always)]
pub fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(error_of(payload)))
}

#[cold]
#[inline(never)]
fn error_of(payload: Box<dyn Any + Send>) -> Error {
    if payload.is::<OutOfMemory>() {
        return Error::OUT_OF_MEMORY;
    }
    let location = LOCATION.replace([0; LOCATION_BYTES]);
    let location = String::from_utf8_lossy(&location);
    let location = location.trim_end_matches('\0');
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    Error::new(ErrorKind::Internal, format_args!("a bug in vde-collision at {location}: {}", text.unwrap_or("unknown")))
}
