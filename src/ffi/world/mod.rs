//! The world handle, and its locking.

mod bodies;
mod pairs;
mod queries;
mod questions;

mod nodes;
mod rules;

pub use pairs::*;
pub use queries::*;
#[cfg(any(test, feature = "fuzz"))]
#[allow(unused_imports)]
pub use {bodies::*, nodes::*, questions::*, rules::*};

use super::arguments::{borrow, handle_output, read_options, required};
use super::boundary::{boundary, free};
use super::reentry;
use super::status::{VDE_OK, vde_status};
use super::threads::{pool, read_thread_config, vde_parallel_for_fn};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::parallel::ThreadConfig;
use crate::world::{BroadPhase, DEFAULT_MAX_PAIRS, World};
use libc::c_void;
use std::sync::{RwLock, TryLockError, TryLockResult};

/// A set of posed shapes.
///
/// Functions that take a `const vde_world *` may run from many threads at once. Any other needs the world to itself.
/// A call that breaks this rule, or that comes from one of the world's own callbacks, is `VDE_ERR_BUSY`.
pub struct vde_world {
    state: RwLock<WorldState>,
    threads: ThreadConfig,
}

struct WorldState {
    world: World,
    arrays: pairs::HostArrays,
}

/// For `vde_world_options.broad_phase`: the tree when few bodies have changed, and otherwise sweep and prune.
pub const VDE_BROAD_PHASE_AUTO: u32 = 0;
/// Sweep and prune, for scenes in which most bodies move.
pub const VDE_BROAD_PHASE_SWEEP: u32 = 1;
/// A dynamic AABB tree, for scenes that are mostly still. Queries use it whatever the broad phase.
pub const VDE_BROAD_PHASE_TREE: u32 = 2;

#[repr(C)]
pub struct vde_world_options {
    pub struct_size: u32,
    /// `VDE_BROAD_PHASE_*`. All give the same pairs.
    pub broad_phase: u32,
    /// A list that needs more pairs of boxes than this is `VDE_ERR_LIMIT`. 0 is 2^24.
    pub max_pairs: u32,
    /// The most threads for a call on this world. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
    /// A pool for calls on this world, which must outlive it. NULL leaves it to `vde_set_thread_pool`.
    pub parallel_for: vde_parallel_for_fn,
    pub user: *mut c_void,
}

fn lock_or_busy<G>(lock: TryLockResult<G>) -> Result<G> {
    match lock {
        Ok(guard) => Ok(guard),
        // A panic has been reported, and a world changes only after all that can fail.
        Err(TryLockError::Poisoned(guard)) => Ok(guard.into_inner()),
        Err(TryLockError::WouldBlock) => fail!(Busy, "world: is inside another call"),
    }
}

/// Runs the body of an entry point that has the world to itself.
unsafe fn change(world: *mut vde_world, body: &dyn Fn(&mut WorldState) -> Result<()>) -> vde_status {
    boundary(&|_| {
        // SAFETY: the caller's contract.
        let world = unsafe { borrow(world, "world") }?;
        let mut state = lock_or_busy(world.state.try_write())?;
        world.threads.run(|| body(&mut state)).map(|()| VDE_OK)
    })
}

/// Runs the body of an entry point that shares the world with other threads, but not with its own callbacks.
pub(super) unsafe fn inspect(world: *const vde_world, body: &dyn Fn(&World) -> Result<vde_status>) -> vde_status {
    boundary(&|_| {
        // SAFETY: the caller's contract.
        let handle = unsafe { borrow(world, "world") }?;
        if reentry::is_inside(world.cast()) {
            return lock_or_busy(Err(TryLockError::WouldBlock));
        }
        let state = lock_or_busy(handle.state.try_read())?;
        reentry::inside(world.cast(), || handle.threads.run(|| body(&state.world)))
    })
}

/// Makes an empty world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_new(options: *const vde_world_options, out: *mut *mut vde_world) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let options = read_options(options)?;
        let broad_phase = match options.broad_phase {
            VDE_BROAD_PHASE_AUTO => BroadPhase::Auto,
            VDE_BROAD_PHASE_SWEEP => BroadPhase::Sweep,
            VDE_BROAD_PHASE_TREE => BroadPhase::Tree,
            other => fail!(Invalid, "options: broad_phase is {other}, which is no VDE_BROAD_PHASE_*"),
        };
        let threads = read_thread_config(options.thread_count, pool(options.parallel_for, options.user))?;
        let max_pairs = if options.max_pairs == 0 { DEFAULT_MAX_PAIRS } else { options.max_pairs as usize };
        let state = RwLock::new(WorldState { world: World::new(broad_phase, max_pairs), arrays: Default::default() });
        handle_output(out)?.write(Box::into_raw(Box::new(vde_world { state, threads })));
        Ok(VDE_OK)
    })
}

/// Makes a copy of a world, for a check on another thread. It has the same ids, rules and threads, and shares the shapes
/// and the answers of the checks so far. Its lists are empty until they are asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_copy(world: *const vde_world, out: *mut *mut vde_world) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        inspect(world, &|source| {
            required(out).about("out")?;
            let state = RwLock::new(WorldState { world: source.try_clone()?, arrays: Default::default() });
            handle_output(out)?.write(Box::into_raw(Box::new(vde_world { state, threads: (*world).threads })));
            Ok(VDE_OK)
        })
    }
}

/// Takes over the answers of a copy's checks, finished or not, for the pairs whose shapes and poses have changed in
/// neither world since the copy was made. The next check uses them, and no list changes until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_take_results(world: *mut vde_world, copy: *const vde_world) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| {
            if std::ptr::eq(world, copy) {
                fail!(Invalid, "copy: is the world itself");
            }
            state.world.take_results(&lock_or_busy(borrow(copy, "copy")?.state.try_read()).about("copy")?.world)
        })
    }
}

/// Frees a world, which must not be inside a call, and drops its references to shapes. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_free(world: *mut vde_world) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(world) }
}
