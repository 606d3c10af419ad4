//! Rays on a shape of any kind.

use super::arguments::{checked_slice, out_slice, read, read_in_place, slice, write_hit};
use super::boundary::{boundary, fast_boundary};
use super::shape::{borrow_shape, vde_shape};
use super::status::{VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, read_optional_pose, vde_pose, vde_ray, vde_vec3};
use crate::math::{Ray, check_bound, check_range};
use crate::query::raycast::{self, Hit, Target, batch};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::parallel::Batch;
use std::ops::Range;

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
    /// The triangle that was hit; `VDE_NO_INDEX` on a convex shape. For a compound, see `vde_compound_locate`.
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

pub(super) fn check_interval(t_min: f64, t_max: f64) -> Result<()> {
    check_range(&[t_min], f64::MAX).and(check_bound(t_min)).about("t_min")?;
    check_bound(t_max).about("t_max")?;
    if t_min > t_max {
        fail!(Invalid, "t_min: {t_min} is above t_max, which is {t_max}");
    }
    Ok(())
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
    fast_boundary(move |_| unsafe {
        let shape = borrow_shape(shape, "shape")?;
        // By reference from the start, which saves a copy.
        let pose = if pose.is_null() { None } else { Some(&read(pose, "pose")?) };
        // The quick way writes the hit while it still borrows the ray.
        let are_apart = ray.addr().abs_diff(out.addr()) >= size_of::<vde_ray_hit>();
        let ray = read_in_place(ray, "ray")?;
        check_bound(t_max).about("t_max")?;
        Ok(match shape.mesh().filter(|_| are_apart) {
            Some(mesh) => mesh.raycast(
                pose,
                ray,
                t_max,
                #[inline(always)]
                move |hit| write_hit(out, hit.map(Hit::from)),
            ),
            None => write_hit(out, raycast::cast(shape, pose, ray, t_max)?),
        })
    })
}

/// `vde_shape_raycast` with a `t_min`, as in `vde_world_raycast`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_raycast_after(
    shape: *const vde_shape,
    pose: *const vde_pose,
    ray: *const vde_ray,
    t_min: f64,
    t_max: f64,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (shape, pose, ray) = (borrow_shape(shape, "shape")?, read_optional_pose(pose, "pose")?, read(ray, "ray")?);
        check_interval(t_min, t_max)?;
        Ok(write_hit(out, Target::new(shape, pose.as_ref())?.cast_after(&ray, t_min, t_max)?))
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
    unsafe { vde_shape_raycast_after_batch(shape, pose, rays, count, 0.0, t_max, out) }
}

/// `vde_shape_raycast_batch` with a `t_min`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_raycast_after_batch(
    shape: *const vde_shape,
    pose: *const vde_pose,
    rays: *const vde_ray,
    count: usize,
    t_min: f64,
    t_max: f64,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (shape, pose) = (borrow_shape(shape, "shape")?, read_optional_pose(pose, "pose")?);
        let target = Target::new(shape, pose.as_ref())?;
        check_interval(t_min, t_max)?;
        let batch = batch(Some(shape));
        answer_groups(
            batch,
            (rays, count),
            out,
            |rays, answer| target.cast_each(rays, [t_min, t_max], answer),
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
    // SAFETY: it is an array, as has just been seen.
    let rays = unsafe { checked_slice(rays.as_ptr(), count, "rays") }?;
    let query = |numbers: Range<usize>, answer: &mut dyn FnMut(usize, T)| cast(&rays[numbers], answer);
    batch.run(out, query, |slot, answer| _ = slot.write(convert(answer))).map(|()| VDE_OK)
}
