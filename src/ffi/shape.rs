//! The shape handle, and the queries that take shapes of any kind.

use super::arguments::{borrow, handle_output, read, required, write_hit};
use super::boundary::{boundary, fast_boundary};
use super::status::{self, VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, read_pose, vde_pose, vde_vec3};
use crate::math::check_bound;
use crate::mesh::Separation;
use crate::query::{self, solids};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::shape::{PosedShape, Shape};
use std::sync::Arc;

/// A shape: immutable, reference counted, and usable from any number of threads at once.
pub struct vde_shape;

/// The closest points of two shapes. For shapes that intersect, both are one point that they have in common.
#[repr(C)]
pub struct vde_closest {
    pub distance: f64,
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    /// The triangles of the two points; `VDE_NO_INDEX` for a convex shape.
    pub triangle_a: u32,
    pub triangle_b: u32,
}

impl From<Separation> for vde_closest {
    fn from(Separation { distance, points: [a, b], triangles }: Separation) -> Self {
        let [triangle_a, triangle_b] = triangles.map(|triangle| triangle.unwrap_or(VDE_NO_INDEX));
        Self { distance, point_a: a.into(), point_b: b.into(), triangle_a, triangle_b }
    }
}

/// Checks `out`, builds a shape and writes its handle.
pub(super) unsafe fn create(out: *mut *mut vde_shape, build: impl FnOnce() -> Result<Shape>) -> Result<vde_status> {
    let out = handle_output(out)?;
    let handle = Arc::into_raw(Arc::new(build()?));
    // SAFETY: the caller's contract.
    unsafe { out.write(handle.cast_mut().cast()) };
    Ok(VDE_OK)
}

#[inline(always)]
pub(super) unsafe fn borrow_shape<'a>(handle: *const vde_shape, name: &str) -> Result<&'a Shape> {
    // SAFETY: the caller's contract; a handle comes from `create`.
    unsafe { borrow(handle.cast(), name) }
}

/// A reference of our own to the host's shape.
pub(super) unsafe fn share_shape(handle: *const vde_shape, name: &str) -> Result<Arc<Shape>> {
    let shape = required(handle).about(name)?.cast::<Shape>().as_ptr();
    // SAFETY: the caller's contract; a handle comes from `create`.
    unsafe {
        Arc::increment_strong_count(shape);
        Ok(Arc::from_raw(shape))
    }
}

/// Reads the two arguments that most queries on one shape start with.
pub(super) unsafe fn with_shape<T>(
    shape: *const vde_shape,
    pose: *const vde_pose,
    query: impl FnOnce(PosedShape) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe { query(PosedShape { shape: borrow_shape(shape, "shape")?, pose: &read_pose(pose, "pose")? }) }
}

/// Reads the four arguments that most queries on two shapes start with.
#[inline(always)]
pub(super) unsafe fn with_pair<T>(
    (a, pose_a): (*const vde_shape, *const vde_pose),
    (b, pose_b): (*const vde_shape, *const vde_pose),
    query: impl FnOnce(PosedShape, PosedShape) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe {
        let a = PosedShape { shape: borrow_shape(a, "a")?, pose: &read_pose(pose_a, "pose_a")? };
        query(a, PosedShape { shape: borrow_shape(b, "b")?, pose: &read_pose(pose_b, "pose_b")? })
    }
}

/// Adds a reference to a shape. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_retain(shape: *const vde_shape) {
    if !shape.is_null() {
        // SAFETY: the header's rules for pointers; a handle comes from `create`.
        unsafe { Arc::increment_strong_count(shape.cast::<Shape>()) };
    }
}

/// Drops a reference to a shape, and frees it with the last. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_release(shape: *const vde_shape) {
    boundary(&|_| {
        if !shape.is_null() {
            // SAFETY: the header's rules for pointers; a handle comes from `create`.
            unsafe { Arc::decrement_strong_count(shape.cast::<Shape>()) };
        }
        Ok(VDE_OK)
    });
}

/// Whether two posed shapes intersect, touching included. A convex shape is a solid, but a mesh is a surface: what is
/// wholly inside a mesh does not intersect it.
///
/// The answer is exact for meshes, boxes and hulls. Other shapes intersect when they are within rounding of touching.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_intersect(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe { with_pair((a, pose_a), (b, pose_b), query::intersect).map(status::of_answer) })
}

/// The closest points of two posed shapes. `VDE_HIT` when they are at most `max_distance` apart.
///
/// `max_distance` may be infinite, but a small one is quicker. The distance is 0 only for shapes that intersect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_distance(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    max_distance: f64,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            check_bound(max_distance).about("max_distance")?;
            Ok(write_hit(out, query::distance(a, b, max_distance)?))
        })
    })
}

/// `vde_shape_intersect` with each mesh as the solid of `vde_shape_contains_point`, so that what is inside it counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_intersect_solids(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            solids::is_within(a, b, 0.0, &Context::default()).map(status::of_answer)
        })
    })
}

/// `vde_shape_distance` with each mesh as a solid. A shape that is inside one is at the distance 0, with a point of its
/// own for both and no triangle of that mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_distance_solids(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    max_distance: f64,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            check_bound(max_distance).about("max_distance")?;
            Ok(write_hit(out, solids::distance(a, b, max_distance, &Context::default())?))
        })
    })
}

/// `vde_shape_distance` with a point for B. `point_a` is the shape's closest point: `point` itself, if that is
/// inside a convex shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_closest_point(
    shape: *const vde_shape,
    pose: *const vde_pose,
    point: *const vde_vec3,
    max_distance: f64,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_shape(shape, pose, |posed_shape| {
            let point = read(point, "point")?;
            check_bound(max_distance).about("max_distance")?;
            Ok(write_hit(out, query::closest_point(posed_shape, &point, max_distance)?))
        })
    })
}
