//! Adding, changing and removing bodies.

use super::{change, inspect, vde_world};
use crate::ffi::arguments::{Argument, check_flags, read_options, required, slice, write};
use crate::ffi::shape::{share_shape, vde_shape};
use crate::ffi::status::{VDE_OK, vde_status};
use crate::ffi::types::{read_pose, vde_aabb, vde_body, vde_pose};
use crate::math::Poses;
use crate::runtime::error::{About, Result, fail};
use crate::world::{BodyOptions, BoundsKind};
use std::sync::Arc;

/// For `vde_body_options.flags`: `VDE_PAIRS_SKIP_STATIC` leaves out the pairs of such bodies. They may still be moved.
pub const VDE_BODY_STATIC: u32 = 1;
/// The body is in no pair, and no query finds it.
pub const VDE_BODY_DISABLED: u32 = 2;

/// For `vde_body_options.bounds`: the box around the shape's own box, as posed. It is tight for a box, and for a pose
/// that keeps the axes.
pub const VDE_BOUNDS_QUICK: u32 = 0;
/// The smallest box, up to rounding, at six support queries for each move. A callback shape gets the quick one.
pub const VDE_BOUNDS_TIGHT: u32 = 1;
/// A box that contains the body under any rotation about its origin, so that rotating it costs the broad phase nothing.
pub const VDE_BOUNDS_ANY_ROTATION: u32 = 2;

/// All of a body but its shape and pose. `vde_world_add` gives a body the defaults.
#[repr(C)]
pub struct vde_body_options {
    pub struct_size: u32,
    /// `VDE_BODY_*`.
    pub flags: u32,
    /// A bit for each of the 64 groups that the body is in. 0 means the lowest group alone, and reads back as 1.
    pub groups: u64,
    /// A mask: the body makes no pair with one that is in any of these groups.
    pub ignored_groups: u64,
    /// A value of the host's, which the library only stores. A pointer fits.
    pub user_value: u64,
    /// `VDE_BOUNDS_*`. It decides the candidates, and no other answer.
    pub bounds: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// A body as it is now. The fields from `groups` to `bounds` are those of `vde_body_options`.
#[repr(C)]
pub struct vde_body_info {
    /// The world's reference, which lasts while the body has this shape.
    pub shape: *const vde_shape,
    pub pose: vde_pose,
    /// The body's box in the broad phase. For a disabled body or an empty mesh, `min` is above `max`.
    pub aabb: vde_aabb,
    pub groups: u64,
    pub ignored_groups: u64,
    pub user_value: u64,
    pub flags: u32,
    pub bounds: u32,
    pub reserved: [u64; 4],
}

const BOUNDS_KINDS: [(u32, BoundsKind); 3] = [
    (VDE_BOUNDS_QUICK, BoundsKind::Quick),
    (VDE_BOUNDS_TIGHT, BoundsKind::Tight),
    (VDE_BOUNDS_ANY_ROTATION, BoundsKind::AnyRotation),
];

impl Argument for vde_body_options {
    type Checked = BodyOptions;
    fn check(&self) -> Result<BodyOptions> {
        let Self { flags, groups, ignored_groups, user_value: user, bounds, reserved, .. } = *self;
        check_flags(flags, VDE_BODY_STATIC | VDE_BODY_DISABLED, "options: flags")?;
        check_flags(reserved, 0, "options: reserved")?;
        let Some(&(_, bounds_kind)) = BOUNDS_KINDS.iter().find(|bounds_kind| bounds_kind.0 == bounds) else {
            fail!(Invalid, "options: bounds is {bounds}, which is no VDE_BOUNDS_*")
        };
        let (is_static, is_enabled) = (flags & VDE_BODY_STATIC != 0, flags & VDE_BODY_DISABLED == 0);
        Ok(BodyOptions { groups: groups.max(1), ignored_groups, user, is_static, is_enabled, bounds_kind })
    }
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
        change(world, &|state| {
            write(out, state.world.add(share_shape(shape, "shape")?, &read_pose(pose, "pose")?)?);
            Ok(())
        })
    }
}

/// `vde_world_add` and `vde_world_set_body_options` in one call. On an error no body is added, and no id is used up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_add_with_options(
    world: *mut vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    options: *const vde_body_options,
    out: *mut vde_body,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| {
            let (shape, pose) = (share_shape(shape, "shape")?, read_pose(pose, "pose")?);
            write(out, state.world.add_with_options(shape, &pose, read_options(options)?.check()?)?);
            Ok(())
        })
    }
}

/// Removes a body. Its id is `VDE_ERR_INDEX` from then on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_remove(world: *mut vde_world, body: vde_body) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.remove(body)) }
}

/// Gives `bodies[i]` the pose `poses[i]`, for `count` bodies. On an error none of them moves.
///
/// A body that is given the pose that it has does not count as changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_poses(
    world: *mut vde_world,
    bodies: *const vde_body,
    poses: *const vde_pose,
    count: usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| {
            let (bodies, poses) = (slice(bodies, count, "bodies")?, Poses::new(slice(poses.cast(), count, "poses")?)?);
            state.world.set_poses(
                bodies,
                #[inline(always)]
                |at| poses.at(at),
            )
        })
    }
}

/// Gives a body another shape, and keeps its id, pose and options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_shape(
    world: *mut vde_world,
    body: vde_body,
    shape: *const vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_shape(body, share_shape(shape, "shape")?)) }
}

/// Replaces all of a body's options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_body_options(
    world: *mut vde_world,
    body: vde_body,
    options: *const vde_body_options,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(world, &|state| state.world.set_options(body, read_options(options)?.check()?)) }
}

/// Sets `VDE_BODY_DISABLED` if `enabled` is 0, and otherwise clears it. The body's other options stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_set_enabled(world: *mut vde_world, body: vde_body, enabled: i32) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(world, &|state| {
            state.world.set_options(body, BodyOptions { is_enabled: enabled != 0, ..*state.world.body(body)?.1 })
        })
    }
}

/// Reads a body back. Returns `VDE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_get_body(
    world: *const vde_world,
    body: vde_body,
    out: *mut vde_body_info,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        inspect(world, &|world| {
            let (posed, &BodyOptions { groups, ignored_groups, user, is_static, is_enabled, bounds_kind }, aabb) =
                world.body(body)?;
            required(out).about("out")?.write(vde_body_info {
                shape: Arc::as_ptr(world.shape(body)?).cast(),
                pose: posed.pose.into(),
                aabb: (*aabb).into(),
                groups,
                ignored_groups,
                user_value: user,
                flags: (u32::from(is_static) * VDE_BODY_STATIC) | (u32::from(!is_enabled) * VDE_BODY_DISABLED),
                bounds: BOUNDS_KINDS
                    .iter()
                    .find(|known| known.1 == bounds_kind)
                    .map_or(VDE_BOUNDS_QUICK, |known| known.0),
                reserved: [0; 4],
            });
            Ok(VDE_OK)
        })
    }
}
