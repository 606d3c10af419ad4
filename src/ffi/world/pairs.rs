//! A world's lists of pairs, and their filters.

use super::{WorldState, change, vde_world};
use crate::ffi::arguments::{check_flags, read_growable, required};
use crate::ffi::boundary::Host;
use crate::ffi::check::{
    VDE_CHECK_FINISH_PAIRS, VDE_CHECK_IN_NODE_FRAMES, VDE_CHECK_WARM_START, read_clash_options, vde_clash,
    vde_clash_options,
};
use crate::ffi::progress::with_reporter;
use crate::ffi::status::vde_status;
use crate::ffi::types::vde_body;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::world::{BodyPair, Judged, PairFilter, Watcher, WorldCheck};
use libc::c_void;

/// The arrays that the host reads, where the world's own lists have another layout.
#[derive(Default)]
pub(super) struct HostArrays {
    clashes: Vec<vde_clash>,
    changes: [Vec<BodyPair>; 2],
}

/// Two bodies, with `a < b`.
#[repr(C)]
pub struct vde_body_pair {
    pub a: vde_body,
    pub b: vde_body,
}

/// For `vde_pair_filter.flags`: leave out the pairs of two `VDE_BODY_STATIC` bodies.
pub const VDE_PAIRS_SKIP_STATIC: u32 = 1;

/// The options that say which pairs a world's lists include.
#[repr(C)]
pub struct vde_pair_filter {
    pub struct_size: u32,
    /// `VDE_PAIRS_*`.
    pub flags: u32,
    /// One set against another: a pair needs a body in one of `groups_a`, and the other in one of `groups_b`. 0 is all.
    pub groups_a: u64,
    pub groups_b: u64,
}

/// For `vde_world_changes`: the list of `vde_world_candidates`.
pub const VDE_LIST_CANDIDATES: u32 = 1;
/// The list of `vde_world_collisions`.
pub const VDE_LIST_COLLISIONS: u32 = 2;
/// The list of `vde_world_check`.
pub const VDE_LIST_CHECK: u32 = 3;

/// How one of a world's lists has changed. Both arrays are sorted by (a, b).
#[repr(C)]
pub struct vde_pair_changes {
    pub began: *const vde_body_pair,
    pub began_count: usize,
    pub ended: *const vde_body_pair,
    pub ended_count: usize,
}

/// Reads a mask of groups, in which 0 is all of them.
pub(super) fn read_groups(groups: u64) -> u64 {
    if groups == 0 { u64::MAX } else { groups }
}

/// Updates a list, and gives the host a pointer to it as items of the same layout.
unsafe fn return_list<T, C>(
    world: *mut vde_world,
    (items, name): (*mut *const C, &str),
    count: *mut usize,
    update: impl Fn(&mut WorldState) -> Result<&[T]>,
) -> vde_status {
    const { assert!(size_of::<T>() == size_of::<C>()) };
    // SAFETY: the caller's contract.
    unsafe {
        change(world, &|state| {
            let (items, count) = (required(items).about(name)?, required(count).about("count")?);
            let list = update(state)?;
            items.write(list.as_ptr().cast());
            count.write(list.len());
            Ok(())
        })
    }
}

/// Replaces the filter on the pairs of all three lists. NULL includes every pair.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_pair_filter(
    world: *mut vde_world,
    filter: *const vde_pair_filter,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| {
            let vde_pair_filter { flags, groups_a, groups_b, .. } = read_growable(filter, "filter")?;
            check_flags(flags, VDE_PAIRS_SKIP_STATIC, "filter: flags")?;
            let sets = [groups_a, groups_b].map(read_groups);
            state.world.set_pair_filter(PairFilter { skips_static: flags & VDE_PAIRS_SKIP_STATIC != 0, sets });
            Ok(())
        })
    }
}

/// Leaves one pair out of all three lists or, if `ignored` is 0, includes it again. The two may come in either order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_pair_ignored(
    world: *mut vde_world,
    a: vde_body,
    b: vde_body,
    ignored: i32,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_pair_ignored(a, b, ignored != 0)) }
}

/// Lists the pairs of bodies whose bounding boxes intersect, which include all that collide. Returns `VDE_OK`.
///
/// The list is sorted by (a, b). It belongs to the world, and lasts until the next call of this function, which redoes
/// only the pairs of bodies that have changed meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_candidates(
    world: *mut vde_world,
    pairs: *mut *const vde_body_pair,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { return_list(world, (pairs, "pairs"), count, |state| state.world.update_candidates()) }
}

/// Lists the pairs of bodies that intersect, as `vde_shape_intersect` defines it. Returns `VDE_OK`.
///
/// The list is sorted and kept as that of `vde_world_candidates` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_collisions(
    world: *mut vde_world,
    pairs: *mut *const vde_body_pair,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { return_list(world, (pairs, "pairs"), count, |state| state.world.update_collisions()) }
}

/// Lists the pairs of bodies that `vde_shape_check` would report. Returns `VDE_OK`.
///
/// The list is sorted and kept as that of `vde_world_candidates` is. A pair is searched again only if no earlier
/// answer settles it. So a call that is cancelled loses only the pairs in hand, and the next goes on from there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_check(
    world: *mut vde_world,
    options: *const vde_clash_options,
    items: *mut *const vde_clash,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { vde_world_check_and_visit(world, options, None, std::ptr::null_mut(), items, count) }
}

/// A visitor of findings.
pub type vde_clash_fn = Option<unsafe extern "C" fn(user: *mut c_void, items: *const vde_clash, count: usize) -> i32>;

/// `vde_world_check`, which also passes `visit` each finding as it is found, on the calling thread and in no fixed
/// order. Anything but 0 from `visit` cancels the call.
///
/// Findings of the last list come again only if a body of theirs, a rule, a filter or the options have changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_check_and_visit(
    world: *mut vde_world,
    options: *const vde_clash_options,
    visit: vde_clash_fn,
    user: *mut c_void,
    items: *mut *const vde_clash,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        return_list(world, (items, "items"), count, |WorldState { world, arrays: HostArrays { clashes, .. } }| {
            let (options, threads, given) = read_clash_options(options)?;
            let [is_warm, in_node_frames, finishes_pairs] =
                [VDE_CHECK_WARM_START, VDE_CHECK_IN_NODE_FRAMES, VDE_CHECK_FINISH_PAIRS]
                    .map(|flag| given.flags & flag != 0);
            let (check, host) = (WorldCheck { options, is_warm, in_node_frames }, Host::of_this_call());
            let found = visit.map(|visit| {
                move |pair, judged: &Judged| {
                    let item = vde_clash::judged(pair, judged);
                    host.call(|| visit(user, &item, 1)) != 0
                }
            });
            let mut make_room = |len: usize| memory::reserve(clashes, len.saturating_sub(clashes.len()));
            with_reporter(given.progress, given.user, |progress| {
                let watcher = Watcher { progress, found: found.as_ref().map(|found| found as _), finishes_pairs };
                threads.run(|| world.update_findings(&check, watcher, &mut make_room))
            })?;
            world.findings().update_copy(clashes, vde_clash::judged);
            Ok(clashes)
        })
    }
}

/// The pairs that came into a `VDE_LIST_*` with the last successful call of its function, and those that left it.
/// Returns `VDE_OK`.
///
/// A pair of the check whose kind changed has both ended and begun. The two lists belong to the world, and last until
/// the next call of this function on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_changes(world: *mut vde_world, list: u32, out: *mut vde_pair_changes) -> vde_status {
    // SAFETY: the header's rules for pointers. A `vde_body_pair` is two ids.
    unsafe {
        change(world, &|WorldState { world, arrays }| {
            let out = required(out).about("out")?;
            arrays.changes = match list {
                VDE_LIST_CANDIDATES => world.candidates().changes(<()>::eq),
                VDE_LIST_COLLISIONS => world.collisions().changes(<()>::eq),
                VDE_LIST_CHECK => world.findings().changes(|a, b| a.finding.kind == b.finding.kind),
                other => fail!(Invalid, "list: is {other}, which is no VDE_LIST_*"),
            }?;
            let [(began, began_count), (ended, ended_count)] =
                arrays.changes.each_ref().map(|pairs| (pairs.as_ptr().cast(), pairs.len()));
            out.write(vde_pair_changes { began, began_count, ended, ended_count });
            Ok(())
        })
    }
}
