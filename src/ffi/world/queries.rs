//! Queries on all the bodies of a world. In each pair the body is A.

use super::pairs::read_groups;
use super::{inspect, vde_world};
use crate::ffi::arguments::{read, read_growable, slice, write, write_hit};
use crate::ffi::boundary::visit_all;
use crate::ffi::rays::{answer_rays, check_interval, vde_ray_hit};
use crate::ffi::shape::{vde_closest, vde_shape, with_shape};
use crate::ffi::status::{self, vde_status};
use crate::ffi::types::{vde_aabb, vde_body, vde_pose, vde_ray, vde_vec3};
use crate::math::check_bound;
use crate::runtime::error::{About, Result};
use crate::runtime::parallel::ThreadConfig;
use crate::world::{Selection, WorldQuery};
use libc::c_void;

/// Which bodies a query on a world is about. It never sees a disabled one.
#[repr(C)]
pub struct vde_query_options {
    pub struct_size: u32,
    /// The most threads for a batch of rays. 0 leaves it to the world.
    pub thread_count: u32,
    /// Only bodies in one of these groups count. 0 is all.
    pub groups: u64,
    /// Bodies that do not count, such as the one that asks.
    pub ignored: *const vde_body,
    pub ignored_count: usize,
}

/// A visitor of bodies.
pub type vde_body_fn = Option<unsafe extern "C" fn(user: *mut c_void, bodies: *const vde_body, count: usize) -> i32>;

/// Runs the body of a query.
pub(in crate::ffi) unsafe fn with_view(
    world: *const vde_world,
    query: *const vde_query_options,
    answer: &dyn Fn(&WorldQuery) -> Result<vde_status>,
) -> vde_status {
    // SAFETY: the caller's contract.
    unsafe {
        inspect(world, &|world| {
            let vde_query_options { thread_count, groups, ignored, ignored_count, .. } = read_growable(query, "query")?;
            let ignored = slice(ignored, ignored_count, "query: ignored")?;
            let view = world.view(Selection { groups: read_groups(groups), ignored })?;
            ThreadConfig::new(thread_count as usize, None).about("query: thread_count")?.run(|| answer(&view))
        })
    }
}

/// Writes a hit and its body, and nothing for a miss.
pub(in crate::ffi) unsafe fn write_body_hit<T>(
    body: *mut vde_body,
    out: *mut T,
    hit: Option<(vde_body, impl Into<T>)>,
) -> vde_status {
    // SAFETY: the caller's contract.
    unsafe { write_hit(out, hit.inspect(|hit| write(body, hit.0)).map(|hit| hit.1)) }
}

/// The nearest hit of a ray on any body, by the rules of `vde_shape_raycast`. Ties go to the lowest body.
///
/// A positive `t_min` skips the hits whose `t`, exact or as it would be reported, is at most that. So passing a hit's
/// `t` gives the next surface along the ray.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_raycast(
    world: *const vde_world,
    ray: *const vde_ray,
    t_min: f64,
    t_max: f64,
    query: *const vde_query_options,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_interval(t_min, t_max)?;
            Ok(write_hit(
                out,
                view.raycast(&read(ray, "ray")?, t_min, t_max)?.map(|hit| vde_ray_hit::on_body(Some(hit))),
            ))
        })
    }
}

/// Whether `vde_world_raycast` would hit. It stops at the first hit that it finds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_raycast_any(
    world: *const vde_world,
    ray: *const vde_ray,
    t_min: f64,
    t_max: f64,
    query: *const vde_query_options,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_interval(t_min, t_max)?;
            view.raycast_any(&read(ray, "ray")?, t_min, t_max).map(status::of_answer)
        })
    }
}

/// `vde_world_raycast` for `count` rays, on several threads if there are many. Returns `VDE_OK`.
///
/// `out` has room for `count` hits and does not overlap `rays`. A miss has `t` = +infinity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_raycast_batch(
    world: *const vde_world,
    rays: *const vde_ray,
    count: usize,
    t_min: f64,
    t_max: f64,
    query: *const vde_query_options,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_interval(t_min, t_max)?;
            answer_rays(view.batch(), (rays, count), out, |ray| view.raycast(ray, t_min, t_max), vde_ray_hit::on_body)
        })
    }
}

/// `vde_world_raycast_any` for `count` rays. It writes 1 for a hit and 0 for a miss, and returns `VDE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_raycast_any_batch(
    world: *const vde_world,
    rays: *const vde_ray,
    count: usize,
    t_min: f64,
    t_max: f64,
    query: *const vde_query_options,
    out: *mut u8,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_interval(t_min, t_max)?;
            answer_rays(view.batch(), (rays, count), out, |ray| view.raycast_any(ray, t_min, t_max), u8::from)
        })
    }
}

/// Passes to `visit` the bodies that intersect a posed shape, as `vde_shape_intersect` defines it, sorted by id.
/// `VDE_HIT` if there is any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_intersect(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    query: *const vde_query_options,
    visit: vde_body_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            with_shape(shape, pose, |posed| Ok(visit_all(visit, user, &view.intersecting(posed)?)))
        })
    }
}

/// `vde_world_intersect` by the rules of `vde_shape_intersect_solids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_intersect_solids(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    query: *const vde_query_options,
    visit: vde_body_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            with_shape(shape, pose, |posed| Ok(visit_all(visit, user, &view.overlapping(posed)?)))
        })
    }
}

/// `vde_world_intersect` for a solid box. It tests the bodies themselves, not their boxes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_intersect_aabb(
    world: *const vde_world,
    r#box: *const vde_aabb,
    query: *const vde_query_options,
    visit: vde_body_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| Ok(visit_all(visit, user, &view.intersecting_box(&read(r#box, "box")?)?)))
    }
}

/// The body that is nearest to a posed shape, and what `vde_shape_distance` gives with the body as A. `VDE_HIT` when
/// that is at most `max_distance`. Ties go to the lowest body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_distance(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    max_distance: f64,
    query: *const vde_query_options,
    body: *mut vde_body,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_bound(max_distance).about("max_distance")?;
            with_shape(shape, pose, |posed| Ok(write_body_hit(body, out, view.nearest(posed, max_distance)?)))
        })
    }
}

/// `vde_world_distance` by the rules of `vde_shape_distance_solids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_distance_solids(
    world: *const vde_world,
    shape: *const vde_shape,
    pose: *const vde_pose,
    max_distance: f64,
    query: *const vde_query_options,
    body: *mut vde_body,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_bound(max_distance).about("max_distance")?;
            with_shape(shape, pose, |posed| Ok(write_body_hit(body, out, view.nearest_solid(posed, max_distance)?)))
        })
    }
}

/// `vde_world_distance` for a point, as in `vde_shape_closest_point`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_closest_point(
    world: *const vde_world,
    point: *const vde_vec3,
    max_distance: f64,
    query: *const vde_query_options,
    body: *mut vde_body,
    out: *mut vde_closest,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            check_bound(max_distance).about("max_distance")?;
            Ok(write_body_hit(body, out, view.nearest_to_point(&read(point, "point")?, max_distance)?))
        })
    }
}
