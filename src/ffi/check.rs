//! The interference check.

use super::arguments::{check_flags, read_options, write, write_hit};
use super::boundary::boundary;
use super::progress::{vde_progress_fn, with_context};
use super::shape::{vde_closest, vde_shape, with_pair};
use super::status::vde_status;
use super::threads::read_thread_config;
use super::types::{VDE_NO_INDEX, vde_body, vde_pose, vde_vec3};
use crate::check::{self, CheckOptions, ClashKind, Finding};
use crate::math::{check_bound, check_size};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::runtime::parallel::ThreadConfig;
use crate::world::Judged;
use libc::c_void;

/// For `vde_clash.kind`: the depth is above the tolerance, the bodies cross, or they are duplicates.
pub const VDE_CLASH: i32 = 1;
/// No clash, and the distance is at most the tolerance.
pub const VDE_CONTACT: i32 = 2;
/// Neither of those, and the distance is at most the clearance.
pub const VDE_CLEARANCE: i32 = 3;

/// For `vde_clash.flags`: a clash whose surfaces do not meet.
pub const VDE_FLAG_CONTAINED: u32 = 1;
/// The same triangles in the same place.
pub const VDE_FLAG_DUPLICATE: u32 = 2;
/// The bodies pass through each other, though no point is deeper than the tolerance. `depth` is then a length by which
/// one must be bent to part them.
pub const VDE_FLAG_CROSSING: u32 = 4;
/// The solid of a body has holes, so its inside is an estimate.
pub const VDE_FLAG_OPEN_MESH: u32 = 8;

/// The true solids might be of another kind: `gap_error` reaches past the tolerance or the clearance.
pub const VDE_FLAG_UNCERTAIN: u32 = 16;

/// The bits of `vde_clash.flags` from this one up are the `id` of the world's rule that has judged the pair.
pub const VDE_FLAG_RULE_SHIFT: u32 = 8;

/// For `vde_clash_options.flags`: stop at the first proof of a clash. The kinds are the same, but a depth is then only
/// some value above the tolerance.
pub const VDE_CHECK_KINDS_ONLY: u32 = 1;
/// In a world's check: that, and try each pair's last witness first. Only the kinds are then those of a new world.
pub const VDE_CHECK_WARM_START: u32 = 256;
/// In a world's check: take a pair within a node in the frame of that node. It is then not searched again when the node
/// moves, nor for another instance. The last bits differ from those without this flag.
pub const VDE_CHECK_IN_NODE_FRAMES: u32 = 512;
/// In a world's check: when a callback cancels, finish the pairs in hand first. Each call then gets some way.
pub const VDE_CHECK_FINISH_PAIRS: u32 = 1024;

/// What the check found for one pair. Always `point_b - point_a` is along `normal`, or against it for a clash.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_clash {
    /// `VDE_NO_INDEX` from `vde_shape_check`.
    pub a: vde_body,
    pub b: vde_body,
    /// `VDE_CLASH`, `VDE_CONTACT` or `VDE_CLEARANCE`.
    pub kind: i32,
    /// `VDE_FLAG_*`.
    pub flags: u32,
    /// Between the surfaces, so it is positive for a contained body.
    pub distance: f64,
    /// For a clash, a lower bound on the depth, which the two points prove by being that far apart. Otherwise 0.
    pub depth: f64,
    /// On or in A, and on or in B. For a clash they are the two ends of the depth, and otherwise the closest points.
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    /// Of unit length, from A towards B.
    pub normal: vde_vec3,
    /// `VDE_NO_INDEX` for a convex shape, and for a point that is not on its body's surface.
    pub triangle_a: u32,
    pub triangle_b: u32,
    /// The distance or, if it is negative, the overlap. So a contact tells play from interference.
    pub gap: f64,
    /// The gap of the true solids is within this of `gap`. It is infinite for a crossing, and for a clash of
    /// `VDE_CHECK_KINDS_ONLY`.
    pub gap_error: f64,
}

/// What a check reports, and how it runs.
#[repr(C)]
pub struct vde_clash_options {
    pub struct_size: u32,
    /// `VDE_CHECK_*`.
    pub flags: u32,
    /// Overlaps and gaps up to this are contacts. It is never taken as less than 2^-40 of a pair's coordinates.
    pub tolerance: f64,
    /// Gaps up to this are reported too.
    pub clearance: f64,
    /// May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
    /// The most threads. 0 leaves it to the world, or to `vde_set_thread_count`.
    pub thread_count: u32,
    /// Must be 0.
    pub reserved: u32,
}

impl vde_clash {
    pub(super) fn judged(pair: [vde_body; 2], judged: &Judged) -> Self {
        let clash = Self::new(pair, &judged.finding);
        Self { flags: clash.flags | judged.rule << VDE_FLAG_RULE_SHIFT, ..clash }
    }

    pub(super) fn new([a, b]: [vde_body; 2], found: &Finding) -> Self {
        let flags = [
            (found.is_contained(), VDE_FLAG_CONTAINED),
            (found.is_duplicate, VDE_FLAG_DUPLICATE),
            (found.is_crossing, VDE_FLAG_CROSSING),
            (found.has_open_mesh, VDE_FLAG_OPEN_MESH),
            (found.is_uncertain, VDE_FLAG_UNCERTAIN),
        ];
        Self {
            a,
            b,
            kind: match found.kind {
                ClashKind::Clash => VDE_CLASH,
                ClashKind::Contact => VDE_CONTACT,
                ClashKind::Clearance => VDE_CLEARANCE,
            },
            flags: flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum(),
            distance: found.distance,
            depth: found.depth,
            point_a: found.points[0].into(),
            point_b: found.points[1].into(),
            normal: found.normal.into(),
            triangle_a: found.triangles[0].unwrap_or(VDE_NO_INDEX),
            triangle_b: found.triangles[1].unwrap_or(VDE_NO_INDEX),
            gap: found.gap,
            gap_error: found.gap_error,
        }
    }
}

/// Returns the options as they were given too.
pub(super) unsafe fn read_clash_options(
    options: *const vde_clash_options,
) -> Result<(CheckOptions, ThreadConfig, vde_clash_options)> {
    // SAFETY: the caller's contract.
    let given @ vde_clash_options { flags, tolerance, clearance, thread_count, reserved, .. } =
        unsafe { read_options(options) }?;
    check_size(tolerance).about("options: tolerance")?;
    check_size(clearance).about("options: clearance")?;
    let kinds_only = VDE_CHECK_KINDS_ONLY | VDE_CHECK_WARM_START;
    check_flags(flags, kinds_only | VDE_CHECK_IN_NODE_FRAMES | VDE_CHECK_FINISH_PAIRS, "options: flags")?;
    check_flags(reserved, 0, "options: reserved")?;
    Ok((
        CheckOptions { tolerance, clearance, kinds_only: flags & kinds_only != 0 },
        read_thread_config(thread_count, None)?,
        given,
    ))
}

pub(super) unsafe fn with_options<T>(
    options: *const vde_clash_options,
    run: impl FnOnce(&CheckOptions, &Context) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    unsafe {
        let (options, threads, given) = read_clash_options(options)?;
        with_context(threads, given.progress, given.user, |context| run(&options, context))
    }
}

/// Checks two posed shapes, both taken as solids. `VDE_MISS` if they are neither a clash, a contact, nor within the
/// clearance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_check(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    options: *const vde_clash_options,
    out: *mut vde_clash,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let found =
                with_options(options, |options, context| context.as_one_unit(|| check::check(a, b, options, context)))?;
            Ok(write_hit(out, found.map(|found| vde_clash::new([VDE_NO_INDEX; 2], &found))))
        })
    })
}

/// How `vde_shape_true_distance` runs.
#[repr(C)]
pub struct vde_true_distance_options {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The error that is good enough. It is never taken as less than 1e-9 of the shapes' size.
    pub accuracy: f64,
    /// May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
}

/// The closest points of two shapes' true surfaces, and in `error` a bound on the error of their distance. As in a
/// finding, that is positive for one shape inside another.
///
/// `VDE_MISS` if it is certainly above `max_distance`, which may be infinite. `options`, `out` and `error` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_true_distance(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    max_distance: f64,
    options: *const vde_true_distance_options,
    out: *mut vde_closest,
    error: *mut f64,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let vde_true_distance_options { reserved, accuracy, progress, user, .. } = read_options(options)?;
            check_bound(max_distance).about("max_distance")?;
            check_size(accuracy).about("options: accuracy")?;
            check_flags(reserved, 0, "options: reserved")?;
            let found = with_context(read_thread_config(0, None)?, progress, user, |context| {
                context.as_one_unit(|| check::true_distance(a, b, max_distance, accuracy, context))
            })?;
            found.inspect(|found| write(error, found.1));
            Ok(write_hit(out, found.map(|found| found.0)))
        })
    })
}
