//! Sub-assemblies.

use super::{change, vde_world};
use crate::ffi::arguments::{check_flags, write};
use crate::ffi::status::vde_status;
use crate::ffi::types::{read_pose, vde_body, vde_pose};
use crate::world::NodeOptions;

/// A sub-assembly: a node in a world's tree. Ids count up from 0, and are never reused. As a parent, `VDE_NO_INDEX` is
/// the world itself.
pub type vde_node = u32;

/// For `vde_world_set_node_flags`: all bodies in and below the node are disabled, whatever their own flags.
pub const VDE_NODE_DISABLED: u32 = 1;
/// The node counts as one part, so no pair within it is listed.
pub const VDE_NODE_ONE_PART: u32 = 2;

/// Adds an empty node, at a pose in its parent. `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_add_node(
    world: *mut vde_world,
    parent: vde_node,
    pose: *const vde_pose,
    out: *mut vde_node,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| state.world.add_node(parent, &read_pose(pose, "pose")?).map(|node| write(out, node)))
    }
}

/// Removes a node, which must be empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_remove_node(world: *mut vde_world, node: vde_node) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.remove_node(node)) }
}

/// Puts a body in a node, or in none, at a pose there. **A NULL pose leaves it where it is in the world.**
///
/// `vde_world_set_poses` and `vde_world_get_body` still have its pose in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_node(
    world: *mut vde_world,
    body: vde_body,
    node: vde_node,
    pose: *const vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| state.world.set_node(body, node, (!pose.is_null()).then_some(&read_pose(pose, "pose")?)))
    }
}

/// Gives a node another pose in its parent, which moves all that is in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_node_pose(
    world: *mut vde_world,
    node: vde_node,
    pose: *const vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.move_node(node, None, &read_pose(pose, "pose")?)) }
}

/// Moves a node to a pose in another parent. A cycle is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_node_parent(
    world: *mut vde_world,
    node: vde_node,
    parent: vde_node,
    pose: *const vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.move_node(node, Some(parent), &read_pose(pose, "pose")?)) }
}

/// Replaces a node's `VDE_NODE_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_node_flags(world: *mut vde_world, node: vde_node, flags: u32) -> vde_status {
    let options =
        NodeOptions { is_disabled: flags & VDE_NODE_DISABLED != 0, is_one_part: flags & VDE_NODE_ONE_PART != 0 };
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| {
            check_flags(flags, VDE_NODE_DISABLED | VDE_NODE_ONE_PART, "flags")?;
            state.world.set_node_options(node, options)
        })
    }
}

/// Keeps in all three lists only the pairs with a body within each of two nodes, which may be the same.
///
/// `VDE_NO_INDEX` for one is all that is outside the other. For both, it is all pairs again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_sides(world: *mut vde_world, a: vde_node, b: vde_node) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_sides([a, b])) }
}
