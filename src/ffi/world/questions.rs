//! Questions about a world's own pairs that change nothing.

use super::nodes::vde_node;
use super::pairs::{read_groups, vde_body_pair, vde_clash_fn};
use super::{inspect, vde_world};
use crate::check::ClashKind;
use crate::ffi::arguments::{read_growable, slice, write, write_hit};
use crate::ffi::boundary::visit_all;
use crate::ffi::check::{vde_clash, vde_clash_options, with_options};
use crate::ffi::shape::vde_closest;
use crate::ffi::status::{self, vde_status};
use crate::ffi::types::{VDE_NO_INDEX, read_pose, vde_body, vde_pose};
use crate::math::check_bound;
use crate::runtime::error::{About, Result};
use crate::runtime::memory;
use crate::world::{BodySet, Mover};
use libc::c_void;

/// The enabled bodies that pass all of these tests. NULL is all.
#[repr(C)]
pub struct vde_body_set {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// A body must be in one of these groups. 0 is all.
    pub groups: u64,
    /// Unless this is NULL, it must be within that node.
    pub node: *const vde_node,
    /// Unless this is NULL, it must be one of these.
    pub bodies: *const vde_body,
    pub body_count: usize,
}

unsafe fn read_set<'a>(set: *const vde_body_set, name: &str) -> Result<BodySet<'a>> {
    // SAFETY: the caller's contract.
    unsafe {
        let vde_body_set { reserved, groups, node, bodies, body_count, .. } = read_growable(set, name)?;
        crate::ffi::arguments::check_flags(reserved, 0, "reserved").about(name)?;
        let listed = slice(bodies, body_count, "bodies").about(name)?;
        let node = node.as_ref().copied().unwrap_or(VDE_NO_INDEX);
        Ok(BodySet { groups: read_groups(groups), node, bodies: (!bodies.is_null()).then_some(listed) })
    }
}

unsafe fn try_pose(
    world: *const vde_world,
    mover: Mover,
    pose: *const vde_pose,
    options: *const vde_clash_options,
    visit: vde_clash_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the caller's contract.
    unsafe {
        inspect(world, &|world| {
            let pose = read_pose(pose, "pose")?;
            let found = with_options(options, |options, context| {
                world.findings_at(mover, &pose, options, visit.is_none(), context)
            })?;
            visit_all(
                visit,
                user,
                &memory::collect(found.iter().map(|(pair, judged)| vde_clash::judged(*pair, judged)))?,
            );
            Ok(status::of_answer(found.iter().any(|found| found.1.finding.kind == ClashKind::Clash)))
        })
    }
}

/// Passes `visit` the findings that a body would have at a pose, under the world's rules and filters. `VDE_HIT` if one
/// of them is a clash. With a NULL visitor, it stops at the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_try_body(
    world: *const vde_world,
    body: vde_body,
    pose: *const vde_pose,
    options: *const vde_clash_options,
    visit: vde_clash_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { try_pose(world, Mover::Body(body), pose, options, visit, user) }
}

/// `vde_world_try_body` for all that is within a node, at a pose in its parent, against all that is not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_try_node(
    world: *const vde_world,
    node: vde_node,
    pose: *const vde_pose,
    options: *const vde_clash_options,
    visit: vde_clash_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { try_pose(world, Mover::Node(node), pose, options, visit, user) }
}

unsafe fn find_pair(
    world: *const vde_world,
    [a, b]: [*const vde_body_set; 2],
    (max_distance, is_first_enough): (f64, bool),
    pair: *mut vde_body_pair,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the caller's contract.
    unsafe {
        inspect(world, &|world| {
            check_bound(max_distance).about("max_distance")?;
            let found = world.nearest_pair([read_set(a, "a")?, read_set(b, "b")?], max_distance, is_first_enough)?;
            Ok(write_hit(
                out,
                found.map(|([a, b], closest)| {
                    write(pair, vde_body_pair { a, b });
                    closest
                }),
            ))
        })
    }
}

/// The nearest two bodies of two sets by `vde_shape_distance`, if they are at most `max_distance` apart. Pairs that the
/// world's lists leave out do not count, and ties go to the lowest ids.
///
/// Here `pair->a` is the body of the first set, whichever id is lower. `pair` and `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_nearest_pair(
    world: *const vde_world,
    a: *const vde_body_set,
    b: *const vde_body_set,
    max_distance: f64,
    pair: *mut vde_body_pair,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { find_pair(world, [a, b], (max_distance, false), pair, out) }
}

/// Whether `vde_world_nearest_pair` would find a pair. It stops at the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_any_pair_within(
    world: *const vde_world,
    a: *const vde_body_set,
    b: *const vde_body_set,
    max_distance: f64,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { find_pair(world, [a, b], (max_distance, true), std::ptr::null_mut(), std::ptr::null_mut()) }
}
