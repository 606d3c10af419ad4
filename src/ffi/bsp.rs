//! The two BSP trees of a mesh.

use super::arguments::{borrow, handle_output, read, read_options, write_hit};
use super::boundary::{boundary, free};
use super::mesh::borrow_mesh;
use super::rays::{answer_rays, vde_ray_hit};
use super::shape::{borrow_shape, share_shape, vde_shape};
use super::status::{self, VDE_OK, vde_status};
use super::threads::read_thread_config;
use super::types::{VDE_NO_INDEX, read_direction, read_optional_pose, read_pose, vde_pose, vde_ray, vde_vec3};
use crate::bsp::{AxisBsp, BspImpact, PosedSolidBsp, SolidBsp};
use crate::math::{Vec3, check_bound};
use crate::query::as_convex;
use crate::query::raycast::batch;
use crate::runtime::error::{About, Result};
use crate::shape::PosedShape;

/// The surface-aligned BSP of a closed mesh: immutable, and usable from any number of threads at once.
pub struct vde_solid_bsp(SolidBsp);

/// The axis-aligned BSP (k-d tree) of any mesh: immutable, and usable from any number of threads at once.
pub struct vde_axis_bsp(pub(super) AxisBsp);

/// How to build a solid BSP.
#[repr(C)]
pub struct vde_solid_bsp_options {
    pub struct_size: u32,
    /// The most pieces into which the planes may cut the triangles, up to 2^28. The default is 65,536 plus 16 for each
    /// triangle, but at most 2^21.
    pub max_pieces: u32,
    /// The most threads for the build. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
}

/// How to build an axis-aligned BSP.
#[repr(C)]
pub struct vde_axis_bsp_options {
    pub struct_size: u32,
    /// The most threads for the build. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
}

/// Where a trace is stopped.
#[repr(C)]
pub struct vde_trace_hit {
    /// The fraction of the displacement that is free, from 0 to 1.
    pub t: f64,
    /// The contact point, on the surface of the solid.
    pub point: vde_vec3,
    /// The unit normal, from the solid towards the moving shape.
    pub normal: vde_vec3,
    pub triangle: u32,
    /// 1 if the moving shape touches the solid or is inside it at the start, whichever way it moves. Then `t`, `point`
    /// and `normal` are zero, and `triangle` is `VDE_NO_INDEX`.
    pub starts_in_contact: u32,
}

impl From<BspImpact> for vde_trace_hit {
    fn from(impact: BspImpact) -> Self {
        let zero = vde_vec3::default();
        match impact {
            BspImpact::AtStart => {
                Self { t: 0.0, point: zero, normal: zero, triangle: VDE_NO_INDEX, starts_in_contact: 1 }
            }
            BspImpact::Surface { t, point, normal, triangle } => {
                Self { t, point: point.into(), normal: normal.into(), triangle, starts_in_contact: 0 }
            }
        }
    }
}

/// Checks `out`, builds a tree and writes its handle.
unsafe fn create<T>(out: *mut *mut T, build: impl Fn() -> Result<T>) -> vde_status {
    boundary(&|_| {
        let out = handle_output(out)?;
        let handle = Box::into_raw(Box::new(build()?));
        // SAFETY: the caller's contract.
        unsafe { out.write(handle) };
        Ok(VDE_OK)
    })
}

/// Reads the arguments that all traces have, and writes the result.
#[inline(always)]
unsafe fn trace(
    (bsp, pose): (*const vde_solid_bsp, *const vde_pose),
    displacement: *const vde_vec3,
    out: *mut vde_trace_hit,
    run: impl Fn(PosedSolidBsp, &Vec3) -> Result<Option<BspImpact>>,
) -> vde_status {
    // SAFETY: the caller's contract.
    boundary(&|_| unsafe {
        let (bsp, pose, displacement) =
            (borrow(bsp, "bsp")?, read_optional_pose(pose, "pose")?, read(displacement, "displacement")?);
        Ok(write_hit(out, run(bsp.0.posed(pose.as_ref()), &displacement)?))
    })
}

/// Builds the solid BSP of a closed mesh, to which it takes a reference of its own.
///
/// An open mesh is `VDE_ERR_INVALID`, and the message names an open edge. A tree that outgrows `max_pieces` is
/// `VDE_ERR_LIMIT`, as soon as it does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_new(
    mesh: *const vde_shape,
    options: *const vde_solid_bsp_options,
    out: *mut *mut vde_solid_bsp,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        create(out, || {
            let (mesh, options) = (share_shape(mesh, "mesh")?, read_options(options)?);
            read_thread_config(options.thread_count, None)?
                .run(|| SolidBsp::new(mesh, options.max_pieces as usize))
                .map(vde_solid_bsp)
        })
    }
}

/// Frees a tree, which must not be inside a call. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_free(bsp: *mut vde_solid_bsp) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(bsp) }
}

/// Whether a point is in the posed solid, or on its surface: exactly the answer of `vde_shape_contains_point`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_contains_point(
    bsp: *const vde_solid_bsp,
    pose: *const vde_pose,
    point: *const vde_vec3,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (bsp, pose, point) = (borrow(bsp, "bsp")?, read_optional_pose(pose, "pose")?, read(point, "point")?);
        bsp.0.posed(pose.as_ref()).contains(&point).map(status::of_answer)
    })
}

/// The least `t` from 0 to 1 at which `start + t * displacement` is in the posed solid. `displacement` may be zero.
///
/// `t` is rounded down, by less than 4e-15 of itself. What the segment would hit edge-on just that much beyond its end
/// may be reported too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_trace_segment(
    bsp: *const vde_solid_bsp,
    pose: *const vde_pose,
    start: *const vde_vec3,
    displacement: *const vde_vec3,
    out: *mut vde_trace_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        trace((bsp, pose), displacement, out, |solid, displacement| {
            solid.trace_segment(&read(start, "start")?, displacement)
        })
    }
}

/// Moves a convex shape from the pose `start` by `displacement`, without rotating, until the posed solid stops it.
///
/// It never misses a contact, and stops just short of it, so that the next trace can slide on or move away. The gap
/// left is at most 1e-6 of the shape's size, plus 1e-8 of the triangle's, plus 1e-11 of the largest coordinate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_trace_convex(
    bsp: *const vde_solid_bsp,
    pose: *const vde_pose,
    shape: *const vde_shape,
    start: *const vde_pose,
    displacement: *const vde_vec3,
    out: *mut vde_trace_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        trace((bsp, pose), displacement, out, |solid, displacement| {
            let posed_shape = PosedShape { shape: borrow_shape(shape, "shape")?, pose: &read_pose(start, "start")? };
            solid.trace(as_convex(posed_shape, "shape")?, displacement)
        })
    }
}

/// `vde_solid_bsp_trace_convex` for a sphere with its centre at `start`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_trace_sphere(
    bsp: *const vde_solid_bsp,
    pose: *const vde_pose,
    radius: f64,
    start: *const vde_vec3,
    displacement: *const vde_vec3,
    out: *mut vde_trace_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        trace((bsp, pose), displacement, out, |solid, displacement| {
            solid.trace_sphere(&read(start, "start")?, radius, displacement)
        })
    }
}

/// `vde_solid_bsp_trace_convex` for a cylinder with its centre at `start`, and its axis along `up`.
///
/// `up` is in the world's frame, as `start` and `displacement` are, and of any length but zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_solid_bsp_trace_cylinder(
    bsp: *const vde_solid_bsp,
    pose: *const vde_pose,
    radius: f64,
    half_height: f64,
    up: *const vde_vec3,
    start: *const vde_vec3,
    displacement: *const vde_vec3,
    out: *mut vde_trace_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        trace((bsp, pose), displacement, out, |solid, displacement| {
            let up = read_direction(up, "up")?;
            solid.trace_cylinder((&read(start, "start")?, &up), radius, half_height, displacement)
        })
    }
}

/// Builds the axis-aligned BSP of any mesh. It copies the triangles, so the mesh may be released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_axis_bsp_new(
    mesh: *const vde_shape,
    options: *const vde_axis_bsp_options,
    out: *mut *mut vde_axis_bsp,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        create(out, || {
            let threads = read_thread_config(read_options(options)?.thread_count, None)?;
            threads.run(|| AxisBsp::new(borrow_mesh(mesh)?)).map(vde_axis_bsp)
        })
    }
}

/// Frees a tree, which must not be inside a call. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_axis_bsp_free(bsp: *mut vde_axis_bsp) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(bsp) }
}

/// `vde_shape_raycast` on the tree's mesh, with the same answer in every bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_axis_bsp_raycast(
    bsp: *const vde_axis_bsp,
    pose: *const vde_pose,
    ray: *const vde_ray,
    t_max: f64,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (bsp, pose, ray) = (borrow(bsp, "bsp")?, read_optional_pose(pose, "pose")?, read(ray, "ray")?);
        check_bound(t_max).about("t_max")?;
        Ok(write_hit(out, bsp.0.posed(pose.as_ref()).cast(&ray, t_max)))
    })
}

/// `vde_shape_raycast_batch` on the tree's mesh, with the same rules and the same answers in every bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_axis_bsp_raycast_batch(
    bsp: *const vde_axis_bsp,
    pose: *const vde_pose,
    rays: *const vde_ray,
    count: usize,
    t_max: f64,
    out: *mut vde_ray_hit,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (bsp, pose) = (borrow(bsp, "bsp")?, read_optional_pose(pose, "pose")?);
        let target = bsp.0.posed(pose.as_ref());
        check_bound(t_max).about("t_max")?;
        answer_rays(batch(None), (rays, count), out, |ray| Ok(target.cast(ray, t_max)), vde_ray_hit::or_miss)
    })
}
