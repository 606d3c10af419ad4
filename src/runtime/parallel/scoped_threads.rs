//! The library's own threads, joined before the call returns. If the system refuses one, the others do its work.

use super::Task;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// Runs `help` on up to `count` new threads and `own` on this one. Returns when they have all left our code.
///
/// This uses pthreads, because a `std::thread` starts by registering a destructor, and glibc aborts if it has no memory
/// for that.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn run(count: usize, help: Task, own: &dyn Fn()) -> Result<()> {
    use libc::c_void;
    use std::mem::MaybeUninit;

    /// The stack size of a worker, which includes the host's thread-local storage.
    const STACK_BYTES: usize = 2 << 20;

    struct Workers(Vec<libc::pthread_t>);
    impl Drop for Workers {
        fn drop(&mut self) {
            // SAFETY: each thread has been started, and is joined once.
            self.0.iter().for_each(|&worker| _ = unsafe { libc::pthread_join(worker, std::ptr::null_mut()) });
        }
    }
    extern "C" fn start(task: *mut c_void) -> *mut c_void {
        // SAFETY: `task` points to `help`, which outlives the workers.
        unsafe { (*task.cast::<Task>())() };
        std::ptr::null_mut()
    }

    let (mut workers, task) = (Workers(memory::with_capacity(count)?), (&raw const help).cast_mut().cast());
    let (mut attributes, mut worker) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the attributes and each thread's id are only read once the call that writes them has succeeded.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), STACK_BYTES);
            while workers.0.len() < count
                && libc::pthread_create(worker.as_mut_ptr(), attributes.as_ptr(), start, task) == 0
            {
                workers.0.push(worker.assume_init());
            }
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    own();
    Ok(())
}

#[cfg(not(unix))]
pub fn run(count: usize, help: Task, own: &dyn Fn()) -> Result<()> {
    std::thread::scope(|scope| {
        let mut workers = memory::with_capacity(count)?;
        workers.extend((0..count).map_while(|_| std::thread::Builder::new().spawn_scoped(scope, help).ok()));
        own();
        // The scope would wait only for the closures.
        workers.into_iter().for_each(|worker| drop(worker.join()));
        Ok(())
    })
}
