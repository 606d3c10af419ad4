//! Motions, and shape casts (continuous collision detection).

use super::arguments::{Argument, check_flags, read, read_options, required, write, write_hit};
use super::boundary::boundary;
use super::progress::{vde_progress_fn, with_context};
use super::shape::{borrow_shape, vde_shape};
use super::status::{VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, vde_body, vde_pose, vde_vec3};
use super::world::{vde_query_options, vde_world, with_view, write_body_hit};
use crate::math::{Motion, check_size};
use crate::motion::{self, CastOptions, Impact, Moving, MovingPair, Sunk};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::parallel::ThreadConfig;
use crate::world::SunkIn;
use libc::c_void;

/// A motion from `start` at time 0 to `end` at time 1. The shape's origin moves in a straight line, and the shape
/// rotates about a fixed axis by the smaller angle, both at constant speed. Both poses are mirrors, or neither is.
#[repr(C)]
pub struct vde_motion {
    pub start: vde_pose,
    pub end: vde_pose,
}

/// The result of a shape cast: the time of impact, and the closest points at that time.
#[repr(C)]
pub struct vde_impact {
    /// The time of impact, from 0 to 1.
    pub time: f64,
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    /// The unit normal, from A towards B.
    pub normal: vde_vec3,
    /// The triangles of the two points; `VDE_NO_INDEX` for a convex shape.
    pub triangle_a: u32,
    pub triangle_b: u32,
}

/// For `vde_cast_options.flags`: shapes that are in contact may move apart or along each other. They stop only where
/// they would come nearer than the margin or, if they start within it, nearer than they were.
pub const VDE_CAST_FROM_CONTACT: u32 = 1;

/// For `vde_cast_options.flags`: a mesh is a solid, so a shape that starts inside it overlaps it.
pub const VDE_CAST_SOLIDS: u32 = 2;

/// How far the shapes of a cast from contact are in each other at its start, if that is more than it allows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_sunk {
    /// 0 if they are not sunk.
    pub depth: f64,
    /// A point of each shape, `depth` apart.
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    /// The way out for B, of unit length.
    pub normal: vde_vec3,
    /// In a world, the body that the shape is deepest in, which is A. Otherwise `VDE_NO_INDEX`.
    pub body: vde_body,
    pub reserved: u32,
}

/// The options of a cast or a slide.
#[repr(C)]
pub struct vde_cast_options {
    pub struct_size: u32,
    /// `VDE_CAST_*`.
    pub flags: u32,
    /// The distance at which the shapes stop.
    pub margin: f64,
    /// With `VDE_CAST_FROM_CONTACT`, how far the shapes may dip into the margin or, if they touch, into each other.
    pub tolerance: f64,
    /// Lets the host cancel a long cast or slide. May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
    /// Is told whether the shapes start sunk in each other, be the cast a hit or a miss. Only a cast from contact measures
    /// that. May be NULL.
    pub sunk: *mut vde_sunk,
}

impl Argument for vde_motion {
    type Checked = Motion;
    fn check(&self) -> Result<Motion> {
        Motion::new(&self.start.check().about("start")?, &self.end.check().about("end")?)
    }
}

/// Runs a cast or a slide with the host's options. `implied_flags` are taken as set, whatever the host says.
pub(super) unsafe fn with_cast_options<T>(
    options: *const vde_cast_options,
    implied_flags: u32,
    run: impl FnOnce(&CastOptions, &Context) -> Result<(T, SunkIn)>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    let vde_cast_options { flags, margin, tolerance, progress, user, sunk, .. } = unsafe { read_options(options) }?;
    check_flags(flags, VDE_CAST_FROM_CONTACT | VDE_CAST_SOLIDS, "options: flags")?;
    check_size(margin).about("options: margin")?;
    check_size(tolerance).about("options: tolerance")?;
    let is_from_contact = (flags | implied_flags) & VDE_CAST_FROM_CONTACT != 0;
    let options = CastOptions {
        margin,
        from_contact: is_from_contact.then_some(tolerance),
        takes_solids: flags & VDE_CAST_SOLIDS != 0,
    };
    let body = |context: &Context| context.as_one_unit(|| run(&options, context));
    // SAFETY: the caller's contract.
    let (result, found) = unsafe { with_context(ThreadConfig::default(), progress, user, body) }?;
    let (body, Sunk { depth, points: [a, b], normal }) = found.unwrap_or((VDE_NO_INDEX, Sunk::default()));
    // SAFETY: the caller's contract.
    unsafe {
        write(sunk, vde_sunk { depth, point_a: a.into(), point_b: b.into(), normal: normal.into(), body, reserved: 0 })
    };
    Ok(result)
}

impl From<Impact> for vde_impact {
    fn from(Impact { time, points: [a, b], normal, triangles }: Impact) -> Self {
        let [triangle_a, triangle_b] = triangles.map(|triangle| triangle.unwrap_or(VDE_NO_INDEX));
        Self { time, point_a: a.into(), point_b: b.into(), normal: normal.into(), triangle_a, triangle_b }
    }
}

/// The pose of a motion at a time from 0 to 1, as a cast computes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_motion_pose(motion: *const vde_motion, time: f64, out: *mut vde_pose) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let motion = read(motion, "motion")?;
        check_size(time).about("time")?;
        if time > 1.0 {
            fail!(Invalid, "time: {time} is above 1");
        }
        required(out).about("out")?.write((&motion.at(time)).into());
        Ok(VDE_OK)
    })
}

unsafe fn cast_pair(
    (a, motion_a): (*const vde_shape, *const vde_motion),
    (b, motion_b): (*const vde_shape, *const vde_motion),
    options: &CastOptions,
    context: &Context,
) -> Result<(Option<Impact>, SunkIn)> {
    // SAFETY: the caller's contract.
    unsafe {
        let a = Moving { shape: borrow_shape(a, "a")?, motion: &read(motion_a, "motion_a")? };
        let b = Moving { shape: borrow_shape(b, "b")?, motion: &read(motion_b, "motion_b")? };
        let outcome = MovingPair::with([a, b], |pair| motion::cast(pair, options, 1.0, context))?;
        Ok((outcome.impact, outcome.sunk.map(|sunk| (VDE_NO_INDEX, sunk))))
    }
}

/// The time of impact: when two moving shapes first come within `margin`; 0 if they start so. A mesh is a surface here.
///
/// It never tunnels and is never late: at that time the shapes are from `margin` to 1.01 `margin` apart, plus 1e-9 of
/// their size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_cast(
    a: *const vde_shape,
    motion_a: *const vde_motion,
    b: *const vde_shape,
    motion_b: *const vde_motion,
    margin: f64,
    out: *mut vde_impact,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        check_size(margin).about("margin")?;
        let options = CastOptions { margin, ..CastOptions::default() };
        Ok(write_hit(out, cast_pair((a, motion_a), (b, motion_b), &options, &Context::default())?.0))
    })
}

/// `vde_shape_cast` with options, which hold the margin and can allow a start in contact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_cast_with_options(
    a: *const vde_shape,
    motion_a: *const vde_motion,
    b: *const vde_shape,
    motion_b: *const vde_motion,
    options: *const vde_cast_options,
    out: *mut vde_impact,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let cast = |options: &_, context: &Context| cast_pair((a, motion_a), (b, motion_b), options, context);
        Ok(write_hit(out, with_cast_options(options, 0, cast)?))
    })
}

/// The first body that stops a moving shape, and the impact with that body as A. Ties go to the lowest body.
///
/// To cast a body of the world, pass its shape, and have `query` ignore it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_cast(
    world: *const vde_world,
    shape: *const vde_shape,
    motion: *const vde_motion,
    options: *const vde_cast_options,
    query: *const vde_query_options,
    body: *mut vde_body,
    out: *mut vde_impact,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_view(world, query, &|view| {
            let moving = Moving { shape: borrow_shape(shape, "shape")?, motion: &read(motion, "motion")? };
            let found = with_cast_options(options, 0, |options, context| view.cast(moving, options, context))?;
            Ok(write_body_hit(body, out, found))
        })
    }
}
