//! The world handle.

use super::arguments::{Argument, borrow, read_options, required, slice, write};
use super::boundary::boundary;
use super::check::vde_clash;
use super::shape::{share_shape, vde_shape};
use super::status::{VDE_OK, vde_status};
use super::types::{read_pose, vde_pose};
use crate::error::{About, Result, fail};
use crate::memory;
use crate::world::{BodyPair, World};
use std::sync::{Mutex, TryLockError};

/// A set of posed shapes. It takes one call at a time: another meanwhile is `VDE_ERR_BUSY`.
pub struct vde_world(Mutex<State>);

/// A world, and the lists that it has lent to the host.
#[derive(Default)]
pub(super) struct State {
    pub world: World,
    candidates: Vec<BodyPair>,
    collisions: Vec<BodyPair>,
    pub clashes: Vec<vde_clash>,
}

/// Room for a world's settings. There are none yet.
#[repr(C)]
pub struct vde_world_options {
    pub struct_size: u32,
}

/// A body's id: 0, 1, 2, ... in the order added, and never reused.
pub type vde_body = u32;

/// Two bodies, with `a < b`.
#[repr(C)]
pub struct vde_body_pair {
    pub a: vde_body,
    pub b: vde_body,
}

/// Runs the body of an entry point that has the world to itself.
pub(super) unsafe fn with_world(world: *mut vde_world, body: impl FnOnce(&mut State) -> Result<()>) -> vde_status {
    boundary(|_| {
        // SAFETY: the caller's contract.
        let mut state = match unsafe { borrow(world, "world") }?.0.try_lock() {
            Ok(state) => state,
            // A panic has been reported, and a world changes only after all that can fail.
            Err(TryLockError::Poisoned(state)) => state.into_inner(),
            Err(TryLockError::WouldBlock) => fail!(Busy, "world: is inside another call"),
        };
        body(&mut state).map(|()| VDE_OK)
    })
}

/// Replaces the list `kept` by a new one, and lends that to the host as items of the same layout.
pub(super) unsafe fn lend<T, C>(
    kept: &mut Vec<T>,
    (items, name): (*mut *const C, &str),
    count: *mut usize,
    make: impl FnOnce() -> Result<Vec<T>>,
) -> Result<()> {
    const { assert!(size_of::<T>() == size_of::<C>()) };
    let (items, count) = (required(items).about(name)?, required(count).about("count")?);
    *kept = make()?;
    // SAFETY: the caller's contract.
    unsafe {
        items.write(kept.as_ptr().cast());
        count.write(kept.len());
    }
    Ok(())
}

/// Makes an empty world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_new(options: *const vde_world_options, out: *mut *mut vde_world) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(|_| unsafe {
        read_options(options)?;
        required(out).about("out")?.write(Box::into_raw(Box::new(vde_world(Mutex::default()))));
        Ok(VDE_OK)
    })
}

/// Frees a world, which must not be inside a call, and drops its references to shapes. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_free(world: *mut vde_world) {
    boundary(|_| {
        if !world.is_null() {
            // SAFETY: the header's rules for pointers; a world comes from `vde_world_new`.
            drop(unsafe { Box::from_raw(world) });
        }
        Ok(VDE_OK)
    });
}

/// Adds a body. The world takes a reference of its own to the shape, which any number of bodies may share.
///
/// `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_add(
    world: *mut vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    out: *mut vde_body,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_world(world, |state| {
            write(out, state.world.add(share_shape(shape, "shape")?, read_pose(pose, "pose")?)?);
            Ok(())
        })
    }
}

/// Gives `bodies[i]` the pose `poses[i]`, for `count` bodies. On an error none of them moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_poses(
    world: *mut vde_world,
    bodies: *const vde_body,
    poses: *const vde_pose,
    count: usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_world(world, |state| {
            let (bodies, poses) = (slice(bodies, count, "bodies")?, slice(poses, count, "poses")?);
            let poses = poses.iter().enumerate().map(|(at, pose)| pose.check().about_item("poses", at));
            state.world.set_poses(bodies, &memory::try_collect(poses)?)
        })
    }
}

/// Removes a body. Its id is `VDE_ERR_INDEX` from then on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_remove(world: *mut vde_world, body: vde_body) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { with_world(world, |state| state.world.remove(body)) }
}

/// Lists the pairs of bodies whose bounding boxes meet, which include all that collide. Returns `VDE_OK`.
///
/// The list is sorted by (a, b). It belongs to the world, and lasts until the next call of this function on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_candidates(
    world: *mut vde_world,
    pairs: *mut *const vde_body_pair,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_world(world, |state| lend(&mut state.candidates, (pairs, "pairs"), count, || state.world.candidates()))
    }
}

/// Lists the pairs of bodies that meet, as `vde_shape_intersect` has it. Returns `VDE_OK`.
///
/// The list is sorted by (a, b). It belongs to the world, and lasts until the next call of this function on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_collisions(
    world: *mut vde_world,
    pairs: *mut *const vde_body_pair,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_world(world, |state| lend(&mut state.collisions, (pairs, "pairs"), count, || state.world.collisions()))
    }
}
