//! Threads of our own. Where the system refuses one, the others do its share.

use super::Task;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// Runs `help` on up to `count` new threads and `own` on this one. Returns when they have all left our code.
///
/// A thread of Rust's runtime starts by registering a destructor, and glibc aborts if it has no memory for that.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn run(count: usize, help: Task, own: &dyn Fn()) -> Result<()> {
    use libc::c_void;
    use std::mem::MaybeUninit;

    /// The host's thread-local storage is taken out of this too.
    const STACK_BYTES: usize = 2 << 20;

    struct Helpers(Vec<libc::pthread_t>);
    impl Drop for Helpers {
        fn drop(&mut self) {
            // SAFETY: each has been started, and is joined once.
            self.0.iter().for_each(|&helper| _ = unsafe { libc::pthread_join(helper, std::ptr::null_mut()) });
        }
    }
    extern "C" fn start(task: *mut c_void) -> *mut c_void {
        // SAFETY: it points to `help`, which outlives the helpers.
        unsafe { (*task.cast::<Task>())() };
        std::ptr::null_mut()
    }

    let (mut helpers, task) = (Helpers(memory::with_capacity(count)?), (&raw const help).cast_mut().cast());
    let (mut attributes, mut helper) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the attributes and each thread's id are only read once the call that writes them has succeeded.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), STACK_BYTES);
            while helpers.0.len() < count
                && libc::pthread_create(helper.as_mut_ptr(), attributes.as_ptr(), start, task) == 0
            {
                helpers.0.push(helper.assume_init());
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
        let mut helpers = memory::with_capacity(count)?;
        helpers.extend((0..count).map_while(|_| std::thread::Builder::new().spawn_scoped(scope, help).ok()));
        own();
        // The scope would wait only for the closures.
        helpers.into_iter().for_each(|helper| drop(helper.join()));
        Ok(())
    })
}
