//! The shape handle, and the queries that take shapes of any kind.

use super::arguments::{Argument, borrow, check_all, handle_output, out_slice, read, required, slice, write_hit};
use super::boundary::{boundary, fast_boundary};
use super::status::{self, VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, read_optional_pose, read_pose, vde_pose, vde_ray, vde_vec3};
use crate::math::{Ray, check_bound};
use crate::mesh::Separation;
use crate::query;
use crate::query::raycast::{Hit, Target, batch};
use crate::runtime::error::{About, Result};
use crate::runtime::parallel::Batch;
use crate::shape::{PosedShape, Shape};
use arrayvec::ArrayVec;
use std::ops::Range;
use std::sync::Arc;

/// A shape: immutable, reference counted, and usable from any number of threads at once.
pub struct vde_shape;

/// The hit of a ray on a shape.
#[repr(C)]
pub struct vde_ray_hit {
    pub t: f64,
    /// On a mesh, `point = (1 - u - v) v0 + u v1 + v v2` for the posed corners of the triangle. Otherwise 0.
    pub u: f64,
    pub v: f64,
    pub point: vde_vec3,
    /// The unit normal. On a mesh it follows the winding, flipped under a mirror so that outward stays outward.
    pub normal: vde_vec3,
    /// The triangle that was hit; `VDE_NO_INDEX` on a convex shape.
    pub triangle: u32,
    /// The body that was hit; `VDE_NO_INDEX` for a ray at a single shape.
    pub body: u32,
}

impl From<Hit> for vde_ray_hit {
    #[inline(always)]
    fn from(Hit { t, point, normal, triangle }: Hit) -> Self {
        let (triangle, u, v) = triangle.unwrap_or((VDE_NO_INDEX, 0.0, 0.0));
        Self { t, u, v, point: point.into(), normal: normal.into(), triangle, body: VDE_NO_INDEX }
    }
}

impl vde_ray_hit {
    #[inline(always)]
    pub(super) fn or_miss(hit: Option<Hit>) -> Self {
        hit.map_or_else(Self::miss, Self::from)
    }

    /// A hit on a body, or the miss of a batch.
    pub(super) fn on_body(found: Option<(u32, Hit)>) -> Self {
        found.map_or_else(Self::miss, |(body, hit)| Self { body, ..hit.into() })
    }

    fn miss() -> Self {
        let zero = vde_vec3::default();
        Self { t: f64::INFINITY, u: 0.0, v: 0.0, point: zero, normal: zero, triangle: VDE_NO_INDEX, body: VDE_NO_INDEX }
    }
}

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

/// The nearest hit of a ray on a posed shape, with `t <= t_max`, which may be infinite.
///
/// A mesh follows the rules of `vde_ray_triangle_intersect`. No ray slips between neighbouring triangles. On a
/// convex shape it is the least `t >= 0` on the surface, which from inside is the exit, and the normal is outward.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_raycast(
    shape: *const vde_shape,
    pose: *const vde_pose,
    ray: *const vde_ray,
    t_max: f64,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe {
        let (shape, pose, ray) = (borrow_shape(shape, "shape")?, read_optional_pose(pose, "pose")?, read(ray, "ray")?);
        check_bound(t_max).about("t_max")?;
        Ok(write_hit(out, Target::new(shape, pose.as_ref())?.cast(&ray, t_max)?))
    })
}

/// `vde_shape_raycast` for `count` rays, on several threads if there are many. Returns `VDE_OK`.
///
/// `out` has room for `count` hits and does not overlap `rays`. A miss has `t` = +infinity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_raycast_batch(
    shape: *const vde_shape,
    pose: *const vde_pose,
    rays: *const vde_ray,
    count: usize,
    t_max: f64,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (shape, pose) = (borrow_shape(shape, "shape")?, read_optional_pose(pose, "pose")?);
        let target = Target::new(shape, pose.as_ref())?;
        check_bound(t_max).about("t_max")?;
        let batch = batch(shape.calls_host());
        answer_groups(
            batch,
            (rays, count),
            out,
            |rays, answer| target.cast_each(rays, t_max, answer),
            vde_ray_hit::or_miss,
        )
    })
}

/// Reads a batch of rays, and writes what `cast` gives for each: all of them or, on an error, none.
pub(super) unsafe fn answer_rays<T: Clone + Default + Send, C: Send>(
    batch: Batch,
    rays: (*const vde_ray, usize),
    out: *mut C,
    cast: impl Fn(&Ray) -> Result<T> + Sync,
    convert: impl Fn(T) -> C + Sync,
) -> Result<vde_status> {
    let each = |rays: &[Ray], answer: &mut dyn FnMut(usize, T)| {
        rays.iter().enumerate().try_for_each(|(at, ray)| cast(ray).map(|found| answer(at, found)))
    };
    // SAFETY: the caller's contract.
    unsafe { answer_groups(batch, rays, out, each, convert) }
}

/// [`answer_rays`], where `cast` takes several rays at once.
unsafe fn answer_groups<T: Clone + Default + Send, C: Send>(
    batch: Batch,
    (rays, count): (*const vde_ray, usize),
    out: *mut C,
    cast: impl Fn(&[Ray], &mut dyn FnMut(usize, T)) -> Result<()> + Sync,
    convert: impl Fn(T) -> C + Sync,
) -> Result<vde_status> {
    // SAFETY: the caller's contract.
    let (rays, out) = unsafe { (slice(rays, count, "rays")?, out_slice(out, count, "out")?) };
    check_all(rays, "rays")?;
    let query = |numbers: Range<usize>, answer: &mut dyn FnMut(usize, T)| {
        let mut group = ArrayVec::<Ray, { Batch::GROUP }>::new();
        rays[numbers].iter().try_for_each(|ray| ray.check().map(|ray| group.push(ray)))?;
        cast(&group, answer)
    };
    batch.run(out, query, |slot, answer| _ = slot.write(convert(answer))).map(|()| VDE_OK)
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
            Ok(write_hit(out, query::distance(a.kind(), b.kind(), max_distance)?))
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
            Ok(write_hit(out, query::closest_point(posed_shape.kind(), &point, max_distance)?))
        })
    })
}
