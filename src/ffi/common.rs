//! The common volume, the contact area and the escape of two shapes.

use super::arguments::{Argument, handle_output, read_options, write_hit};
use super::boundary::boundary;
use super::check::VDE_FLAG_OPEN_MESH;
use super::progress::{vde_progress_fn, with_context};
use super::shape::{create, vde_shape, with_pair, with_shape};
use super::status::{VDE_HIT, VDE_MISS, vde_status};
use super::threads::read_thread_config;
use super::types::{vde_pose, vde_vec3};
use super::world::{vde_query_options, vde_world, with_view};
use crate::describe::escape::{self, EscapeOptions};
use crate::describe::{self, Common};
use crate::math::{check_size, unit};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use libc::c_void;

/// What two solids have in common.
#[repr(C)]
#[derive(Default)]
pub struct vde_common {
    pub volume: f64,
    /// A bound or, with `VDE_FLAG_OPEN_MESH`, an estimate.
    pub volume_error: f64,
    pub centroid: vde_vec3,
    /// `VDE_FLAG_OPEN_MESH`, or 0.
    pub flags: u32,
    pub reserved: u32,
}

/// How `vde_shape_common` and `vde_shape_new_common` run.
#[repr(C)]
pub struct vde_common_options {
    pub struct_size: u32,
    /// The most threads. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
    /// May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
}

/// What an escape may do, and how it runs.
#[repr(C)]
pub struct vde_escape_options {
    pub struct_size: u32,
    /// The most threads. 0 leaves it to the world, or to `vde_set_thread_count`.
    pub thread_count: u32,
    /// The escape is the first free place along this, whatever its length. Zero allows any direction.
    pub direction: vde_vec3,
    /// Overlaps of about this depth may stay, such as those of a screw with its thread.
    pub tolerance: f64,
    /// May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
}

impl From<Common> for vde_common {
    fn from(Common { volume, error, centroid, has_open_mesh }: Common) -> Self {
        let flags = u32::from(has_open_mesh) * VDE_FLAG_OPEN_MESH;
        Self { volume, volume_error: error, centroid: centroid.into(), flags, reserved: 0 }
    }
}

unsafe fn with_common_options<T>(
    options: *const vde_common_options,
    run: impl FnOnce(&Context) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe {
        let vde_common_options { thread_count, progress, user, .. } = read_options(options)?;
        with_context(read_thread_config(thread_count, None)?, progress, user, |context| {
            context.as_one_unit(|| run(context))
        })
    }
}

unsafe fn with_escape_options<T>(
    options: *const vde_escape_options,
    run: impl FnOnce(&EscapeOptions, &Context) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe {
        let vde_escape_options { thread_count, direction, tolerance, progress, user, .. } = read_options(options)?;
        check_size(tolerance).about("options: tolerance")?;
        let options = EscapeOptions { direction: unit(&direction.check().about("options: direction")?), tolerance };
        with_context(read_thread_config(thread_count, None)?, progress, user, |context| {
            context.as_one_unit(|| run(&options, context))
        })
    }
}

/// The volume that two posed shapes share as solids, and its centroid. `VDE_MISS` if there is none.
///
/// It is exact but for rounding on meshes without holes, and is that of the true solids where there are faces.
/// `options` and `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_common(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    options: *const vde_common_options,
    out: *mut vde_common,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            Ok(write_hit(out, with_common_options(options, |context| describe::common(a, b, context))?))
        })
    })
}

/// Makes the body that two posed shapes share: a closed mesh that faces outwards, in the world's frame. `VDE_MISS` if
/// it has no volume, and then nothing is made.
///
/// Where there are true faces, it is still the body of the triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_common(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    options: *const vde_common_options,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            handle_output(out)?;
            let body = with_common_options(options, |context| describe::common_body(a, b, context))?;
            body.map_or(Ok(VDE_MISS), |body| create(out, || Ok(body)).map(|_| VDE_HIT))
        })
    })
}

/// The area of A's boundary from which B's, facing it, is at most `tolerance` away on either side. `VDE_MISS` if there
/// is none. `area` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_contact_area(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    tolerance: f64,
    area: *mut f64,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            check_size(tolerance).about("tolerance")?;
            let found = describe::contact_area(a, b, tolerance, &Context::default())?;
            Ok(write_hit(area, Some(found).filter(|&found| found > 0.0)))
        })
    })
}

/// A short translation of B after which the solids no longer overlap. `VDE_MISS` if they do not overlap now.
///
/// It is a place to be, and the way there may be blocked. `options` and `translation` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_escape(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    options: *const vde_escape_options,
    translation: *mut vde_vec3,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let found = with_escape_options(options, |options, context| escape::of_pair(a, b, options, context))?;
            Ok(write_hit(translation, found))
        })
    })
}

/// `vde_shape_escape` of a shape from all of a world's bodies, which are solids here, however deep it is in them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_escape(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    options: *const vde_escape_options,
    query: *const vde_query_options,
    translation: *mut vde_vec3,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            with_shape(shape, pose, |mover| {
                let found =
                    with_escape_options(options, |options, context| escape::among(view, mover, options, context))?;
                Ok(write_hit(translation, found))
            })
        })
    }
}
