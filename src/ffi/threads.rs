//! Thread counts, and the hook for a host's pool.

use super::boundary::{Host, boundary, in_our_mode};
use super::reentry::QueryStack;
use super::status::{VDE_OK, vde_status};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::parallel::{self, Pool, Task, ThreadConfig};
use libc::c_void;

/// One task for a host's pool. It may run on any thread, in any floating-point mode.
pub type vde_task_fn = Option<unsafe extern "C" fn(task: *mut c_void)>;

/// A thread pool supplied by the host: calls `run(task)` `count` times, concurrently where it can, and returns when all
/// those calls have. It returns 0, or anything else for `VDE_ERR_CALLBACK`. While it waits, it may run other work that
/// calls the library.
pub type vde_parallel_for_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, run: vde_task_fn, task: *mut c_void, count: usize) -> i32>;

/// What a host's pool passes back to `run_task`.
struct PoolTask<'a> {
    task: Task<'a>,
    /// The queries that the calling thread is inside.
    queries: QueryStack,
}

unsafe extern "C" fn run_task(task: *mut c_void) {
    // SAFETY: the host passes back what `run_on_pool` gave it, before that returns.
    in_our_mode(|_| unsafe {
        let PoolTask { task, queries } = &*task.cast();
        queries.run(task);
    });
}

fn run_on_pool([function, user]: [usize; 2], count: usize, task: Task) -> Result<()> {
    let mut task = PoolTask { task, queries: QueryStack::current() };
    // SAFETY: the state comes from `pool`, and the host vouches for its function.
    let status = Host::of_this_call().call(|| unsafe {
        let function = std::mem::transmute::<*const (), vde_parallel_for_fn>(function as *const ());
        // While it waits, a work-stealing pool may run the host's other tasks here, which are no callbacks.
        QueryStack::EMPTY.run(|| {
            function.map_or(0, |function| function(user as *mut c_void, Some(run_task), (&raw mut task).cast(), count))
        })
    });
    if status != 0 {
        fail!(Callback, "parallel_for: failed with {status}");
    }
    Ok(())
}

pub(super) fn pool(parallel_for: vde_parallel_for_fn, user: *mut c_void) -> Option<Pool> {
    parallel_for.map(|function| Pool { run: run_on_pool, state: [function as usize, user as usize] })
}

/// Reads the field `thread_count` of an options struct.
pub(super) fn read_thread_config(thread_count: u32, pool: Option<Pool>) -> Result<ThreadConfig> {
    ThreadConfig::new(thread_count as usize, pool).about("options: thread_count")
}

/// Sets the most threads that one call may use, for the whole process. A world or a call may have its own count.
///
/// 0, the default, is one for each core; 1 never starts a thread; above 1024 is `VDE_ERR_LIMIT`.
#[unsafe(no_mangle)]
pub extern "C" fn vde_set_thread_count(count: u32) -> vde_status {
    boundary(&|_| parallel::set_thread_count(count as usize).about("count").map(|()| VDE_OK))
}

/// Gives the library a pool, for the whole process, so that it starts no threads. A world may have its own pool.
///
/// NULL removes the pool. A pool must stay valid until calls that have already begun have returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_set_thread_pool(parallel_for: vde_parallel_for_fn, user: *mut c_void) -> vde_status {
    boundary(&|_| {
        parallel::set_pool(pool(parallel_for, user));
        Ok(VDE_OK)
    })
}
