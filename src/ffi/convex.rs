//! Making convex shapes.

use super::arguments::{borrow, checked_slice, required, slice, write};
use super::boundary::{Host, boundary};
use super::gjk::{Callback, vde_support};
use super::shape::{borrow_shape, create, vde_shape};
use super::status::{VDE_OK, vde_status};
use super::types::vde_vec3;
use crate::convex::profile::{Profile, ProfilePoint};
use crate::convex::{self, Convex, Core, Custom, Support};
use crate::math::Vec3;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::shape::Shape;
use libc::c_void;

/// Tells the host that the library has finished with `user`.
pub type vde_release_fn = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// The corners and faces of a hull. The arrays belong to the shape, and last as long as it does.
#[repr(C)]
pub struct vde_hull_geometry {
    /// The input points that are corners, in their order, each once.
    pub verts: *const vde_vec3,
    pub vert_count: usize,
    /// Three indices for each triangle, anticlockwise from outside.
    pub indices: *const u32,
    /// The number of triangles. A flat hull has those of both sides. A point or a segment has none.
    pub tri_count: usize,
}

/// A point of the profile of a solid of revolution.
#[repr(C)]
pub struct vde_profile_point {
    /// The distance from the axis.
    pub radius: f64,
    pub z: f64,
    /// 0 for a line from the point before. Otherwise the radius of the shorter arc from there, which bulges outwards.
    pub arc_radius: f64,
}

unsafe fn create_convex(out: *mut *mut vde_shape, build: impl Fn() -> Result<Convex>) -> vde_status {
    // SAFETY: the caller's contract.
    boundary(&|_| unsafe { create(out, || build().map(Shape::from)) })
}

/// Makes a sphere around the origin. Any size of this or another convex shape may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_sphere(radius: f64, out: *mut *mut vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::sphere(radius)) }
}

/// Makes a box around the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_box(half_extents: *const vde_vec3, out: *mut *mut vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::cuboid((*borrow(half_extents, "half_extents")?).into())) }
}

/// Makes a capsule: all that is within `radius` of the segment along z from `-half_height` to `half_height`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_capsule(radius: f64, half_height: f64, out: *mut *mut vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::capsule(radius, half_height)) }
}

/// Makes a cylinder along z, from `-half_height` to `half_height`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_cylinder(radius: f64, half_height: f64, out: *mut *mut vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::cylinder(radius, half_height)) }
}

/// Makes a cone along z, with its base at `-half_height` and its apex at `half_height`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_cone(radius: f64, half_height: f64, out: *mut *mut vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::cone(radius, half_height)) }
}

/// Makes a cone with its tip cut off, along z from `-half_height` to `half_height`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_frustum(
    bottom_radius: f64,
    top_radius: f64,
    half_height: f64,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::frustum(bottom_radius, top_radius, half_height)) }
}

/// Makes the solid that a profile sweeps about z. The points go upwards, and discs close the two ends.
///
/// A profile that is not convex, by more than 1e-5 radians, is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_revolved(
    points: *const vde_profile_point,
    count: usize,
    out: *mut *mut vde_shape,
) -> vde_status {
    let read = |&vde_profile_point { radius, z, arc_radius }| ProfilePoint { radius, height: z, arc_radius };
    // SAFETY: the header's rules for pointers.
    unsafe {
        create_convex(out, || {
            Profile::check_count(count)?;
            Convex::revolved(&memory::collect(slice(points, count, "points")?.iter().map(read))?)
        })
    }
}

/// Makes an ellipsoid around the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_ellipsoid(radii: *const vde_vec3, out: *mut *mut vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { create_convex(out, || Convex::ellipsoid((*borrow(radii, "radii")?).into())) }
}

/// Makes the exact convex hull of one or more points, which may be duplicated, collinear or coplanar.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_hull(
    points: *const vde_vec3,
    count: usize,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        create_convex(out, || {
            convex::check_point_count(count)?;
            Convex::hull(checked_slice(points, count, "points")?)
        })
    }
}

/// Reads back a shape that `vde_shape_new_hull` made. Any other is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_hull_get_geometry(hull: *const vde_shape, out: *mut vde_hull_geometry) -> vde_status {
    // SAFETY: the header's rules for pointers. A `Vec3` is three doubles.
    boundary(&|_| unsafe {
        let (shape, out) = (borrow_shape(hull, "hull")?, required(out).about("out")?);
        let Some(Convex { core: Core::Hull(hull), .. }) = shape.convex() else {
            fail!(Invalid, "hull: was not made by vde_shape_new_hull");
        };
        let (verts, vert_count) = (hull.vertices().as_ptr().cast(), hull.vertices().len());
        let (indices, tri_count) = (hull.faces().as_ptr().cast(), hull.faces().len());
        write(out.as_ptr(), vde_hull_geometry { verts, vert_count, indices, tri_count });
        Ok(VDE_OK)
    })
}

/// A support callback that a shape keeps.
struct OwnedSupportCallback {
    callback: Callback,
    release: vde_release_fn,
}

// SAFETY: the host's pointer is only passed back to it, and only on a thread on which it has called the library.
unsafe impl Send for OwnedSupportCallback {}
// SAFETY: as above.
unsafe impl Sync for OwnedSupportCallback {}

impl Custom for OwnedSupportCallback {
    fn support(&self, dir: &Vec3) -> Result<Vec3> {
        Callback { host: Host::of_this_call(), ..self.callback }.support(dir)
    }
}

impl Drop for OwnedSupportCallback {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the host vouches for its function.
            Host::of_this_call().call(|| unsafe { release(self.callback.user) });
        }
    }
}

/// Makes a convex shape from a support callback, which works in the shape's own frame.
///
/// The shape keeps the callback, and calls it here and in each query, on the thread that makes the query. `release`
/// may be NULL. Otherwise it is called once with `support->user` when the shape is freed, but not if this call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_support(
    support: *const vde_support,
    release: vde_release_fn,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        create_convex(out, || {
            let callback = Callback::read(support, "support", Host::of_this_call())?;
            let bounds = Convex::bounds_of(&OwnedSupportCallback { callback, release: None })?;
            Ok(Convex::custom(Box::new(OwnedSupportCallback { callback, release }), bounds))
        })
    }
}
