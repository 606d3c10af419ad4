//! Waiting for another thread, in a process that may have been forked.

use std::sync::atomic::{AtomicU32, Ordering};

/// The process whose threads use some lock, or 0 before its first use.
///
/// `fork` copies a lock but not the thread that holds it, so a child that waited for the lock might wait for ever.
#[derive(Default)]
pub struct LockOwner(AtomicU32);

impl LockOwner {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// Call before taking the lock. Returns false if a parent process has used the lock, which must then be avoided.
    pub fn claim(&self) -> bool {
        let process = std::process::id();
        self.0
            .compare_exchange(0, process, Ordering::SeqCst, Ordering::SeqCst)
            .err()
            .is_none_or(|first| first == process)
    }
}
