//! The support points and bounding volumes of one shape.

use super::arguments::write_hit;
use super::boundary::boundary;
use super::shape::{vde_shape, with_shape};
use super::status::vde_status;
use super::types::{read_direction, vde_aabb, vde_pose, vde_vec3};
use crate::math::Aabb;
use crate::shape::{OrientedBox, Sphere};

/// A sphere.
#[repr(C)]
pub struct vde_sphere {
    pub center: vde_vec3,
    pub radius: f64,
}

/// An oriented bounding box: the box that `vde_shape_new_box` makes of `half_extents`, at `pose`, which is not a
/// mirror.
#[repr(C)]
pub struct vde_oriented_box {
    pub pose: vde_pose,
    pub half_extents: vde_vec3,
}

impl From<Aabb> for vde_aabb {
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl From<Sphere> for vde_sphere {
    fn from(Sphere { centre, radius }: Sphere) -> Self {
        Self { center: centre.into(), radius }
    }
}

impl From<OrientedBox> for vde_oriented_box {
    fn from(OrientedBox { axes, centre, half }: OrientedBox) -> Self {
        let m = [0, 1, 2].map(|i| [axes[(i, 0)], axes[(i, 1)], axes[(i, 2)], centre[i]]);
        Self { pose: vde_pose { m }, half_extents: half.into() }
    }
}

/// The support point: a point of a posed shape that is farthest along `dir`, which has any length but zero.
///
/// `VDE_MISS` only for an empty mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_support(
    shape: *const vde_shape,
    pose: *const vde_pose,
    dir: *const vde_vec3,
    out: *mut vde_vec3,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_shape(shape, pose, |posed_shape| Ok(write_hit(out, posed_shape.support(&read_direction(dir, "dir")?)?)))
    })
}

/// The smallest axis-aligned box around a posed shape. `VDE_MISS` only for an empty mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_aabb(
    shape: *const vde_shape,
    pose: *const vde_pose,
    out: *mut vde_aabb,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { with_shape(shape, pose, |posed_shape| Ok(write_hit(out, posed_shape.aabb()?))) })
}

/// The smallest sphere around a posed shape, or for a support callback up to 0.1% larger. `VDE_MISS` only for an empty
/// mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_bounding_sphere(
    shape: *const vde_shape,
    pose: *const vde_pose,
    out: *mut vde_sphere,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { with_shape(shape, pose, |posed_shape| Ok(write_hit(out, posed_shape.bounding_sphere()?))) })
}

/// An oriented bounding box of a posed shape. It touches the shape on all six sides, and is oriented to make its volume
/// small, though not always the least. `VDE_MISS` only for an empty mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_oriented_box(
    shape: *const vde_shape,
    pose: *const vde_pose,
    out: *mut vde_oriented_box,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { with_shape(shape, pose, |posed_shape| Ok(write_hit(out, posed_shape.oriented_box()?))) })
}
