//! The signed distances of many points from a shape or a world.

use super::arguments::{checked_slice, out_slice, read_options};
use super::boundary::boundary;
use super::check::VDE_FLAG_OPEN_MESH;
use super::progress::{vde_progress_fn, with_context};
use super::shape::{vde_shape, with_shape};
use super::status::{VDE_OK, vde_status};
use super::threads::read_thread_config;
use super::types::{VDE_NO_INDEX, vde_body, vde_pose, vde_vec3};
use super::world::{vde_query_options, vde_world, with_view};
use crate::math::{Vec3, check_bound};
use crate::query::signed_distance::{Gauge, SignedDistance, check_point_count, measure_all};
use crate::runtime::error::{About, Result};
use libc::c_void;

/// Where a point is from a solid.
#[repr(C)]
pub struct vde_signed_distance {
    /// To the solid's boundary: at most 0 exactly where `vde_shape_contains_point` holds. Beyond `max_distance` it is
    /// infinite, with its sign, and there is no point, normal or triangle.
    pub distance: f64,
    /// The nearest point of the boundary.
    pub point: vde_vec3,
    /// Outward there, and of unit length. At an edge or a corner it is along the line to the point.
    pub normal: vde_vec3,
    /// `VDE_NO_INDEX` for a convex shape.
    pub triangle: u32,
    /// `VDE_FLAG_OPEN_MESH` if the sign is an estimate.
    pub flags: u32,
}

/// How signed distances are found.
#[repr(C)]
pub struct vde_signed_distance_options {
    pub struct_size: u32,
    /// The most threads. 0 leaves it to the query, the world or `vde_set_thread_count`.
    pub thread_count: u32,
    /// Points that are farther from the boundary get only their side, and sooner. 0 is no limit.
    pub max_distance: f64,
    /// Counts points. May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
}

impl From<SignedDistance> for vde_signed_distance {
    fn from(SignedDistance { distance, point, normal, triangle, has_open_mesh }: SignedDistance) -> Self {
        let (triangle, flags) = (triangle.unwrap_or(VDE_NO_INDEX), if has_open_mesh { VDE_FLAG_OPEN_MESH } else { 0 });
        Self { distance, point: point.into(), normal: normal.into(), triangle, flags }
    }
}

/// Measures a point from some solids within a limit, and names the body.
type Measure<'a> = &'a (dyn Fn(&mut Gauge, &Vec3, f64) -> Result<(vde_body, SignedDistance)> + Sync);

unsafe fn answer(
    (points, count): (*const vde_vec3, usize),
    options: *const vde_signed_distance_options,
    (bodies, out): (*mut vde_body, *mut vde_signed_distance),
    calls_host: bool,
    measure: Measure,
) -> Result<vde_status> {
    check_point_count(count)?;
    // SAFETY: the caller's contract.
    unsafe {
        let vde_signed_distance_options { thread_count, max_distance, progress, user, .. } = read_options(options)?;
        check_bound(max_distance).about("options: max_distance")?;
        let limit = if max_distance == 0.0 { f64::INFINITY } else { max_distance };
        let (points, out) = (checked_slice(points, count, "points")?, out_slice(out, count, "out")?);
        let bodies = out_slice(bodies, if bodies.is_null() { 0 } else { count }, "bodies")?;
        with_context(read_thread_config(thread_count, None)?, progress, user, |context| {
            let of_point = |gauge: &mut Gauge, point: &Vec3| measure(gauge, point, limit);
            measure_all(points, calls_host, context, &of_point, &mut |at, (body, found)| {
                out[at].write(found.into());
                bodies.get_mut(at).map(|slot| slot.write(body));
            })
        })?;
    }
    Ok(VDE_OK)
}

/// The signed distances of `count` points from a posed shape, taken as a solid, on several threads if there are many.
/// Returns `VDE_OK`. `options` may be NULL.
///
/// `out` has room for `count` answers and does not overlap `points`. On an error nothing is written. An answer depends
/// neither on the other points nor on the threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_signed_distance_batch(
    shape: *const vde_shape,
    pose: *const vde_pose,
    points: *const vde_vec3,
    count: usize,
    options: *const vde_signed_distance_options,
    out: *mut vde_signed_distance,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_shape(shape, pose, |posed| {
            answer(
                (points, count),
                options,
                (std::ptr::null_mut(), out),
                posed.shape.calls_host(),
                &|gauge, point, limit| Ok((VDE_NO_INDEX, gauge.measure(posed, 0, point, limit)?)),
            )
        })
    })
}

/// `vde_shape_signed_distance_batch` for a world: the least signed distance from any body, with ties to the lowest.
///
/// `bodies` receives that body for each point, or `VDE_NO_INDEX` if the distance is +infinity. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_signed_distance_batch(
    world: *const vde_world,
    points: *const vde_vec3,
    count: usize,
    query: *const vde_query_options,
    options: *const vde_signed_distance_options,
    bodies: *mut vde_body,
    out: *mut vde_signed_distance,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            answer((points, count), options, (bodies, out), view.batch().calls_host, &|gauge, point, limit| {
                view.signed_distance(gauge, point, limit).map(|(body, found)| (body.unwrap_or(VDE_NO_INDEX), found))
            })
        })
    }
}
