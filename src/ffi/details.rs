//! The details of findings.

use super::arguments::{check_flags, read_options, slice};
use super::boundary::{Host, boundary};
use super::check::{vde_clash, vde_clash_options, with_options};
use super::common::vde_common;
use super::progress::{vde_progress_fn, with_context};
use super::shape::{vde_shape, with_pair};
use super::status::{self, vde_status};
use super::threads::read_thread_config;
use super::types::{VDE_NO_INDEX, vde_aabb, vde_pose, vde_vec3};
use super::world::{inspect, vde_body_pair, vde_world};
use crate::check::{self, Finding, Place};
use crate::describe::{self, ContactPatch, Details, Region, Wanted};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::world::{BodyPair, Judged};
use libc::c_void;
use std::sync::Arc;

/// For `wanted`: a clash's `common`.
pub const VDE_DETAIL_VOLUME: u32 = 1;
/// A clash's `body`.
pub const VDE_DETAIL_BODY: u32 = 2;
/// Any finding's `regions`.
pub const VDE_DETAIL_REGIONS: u32 = 4;
/// The `patches` and the `area` of a contact or a clash.
pub const VDE_DETAIL_PATCHES: u32 = 8;
/// A clash's `escape`.
pub const VDE_DETAIL_ESCAPE: u32 = 16;

/// One of the separate places where a pair is of its kind.
#[repr(C)]
pub struct vde_region {
    /// The distance there, or minus the depth, and the two points that show it.
    pub gap: f64,
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    pub aabb: vde_aabb,
    /// The triangles of each side, sorted. A convex shape has none.
    pub triangles_a: *const u32,
    pub triangle_count_a: usize,
    pub triangles_b: *const u32,
    pub triangle_count_b: usize,
}

/// Where one face of A lies on one of B. A face is a true one, or else the triangles that hang together in one plane.
#[repr(C)]
pub struct vde_contact_patch {
    pub area: f64,
    /// The mean of the unit normals from A towards B. It is shorter on a curved face, and zero all round a shaft.
    pub normal: vde_vec3,
    /// One triangle of each face, or `VDE_NO_INDEX` for a convex shape.
    pub triangle_a: u32,
    pub triangle_b: u32,
    /// Convex polygons on A that do not overlap, one after another. Each is anticlockwise around its own normal.
    pub corners: *const vde_vec3,
    /// How many corners each has.
    pub polygon_sizes: *const u32,
    pub polygon_count: usize,
}

/// A finding, and what was wanted of it. All else is zero. Its pointers last until the visitor returns.
#[repr(C)]
pub struct vde_details {
    pub finding: vde_clash,
    /// Zero for a clash without a volume, such as a crossing.
    pub common: vde_common,
    /// As from `vde_shape_new_common`, or NULL. Retain it to keep it.
    pub body: *const vde_shape,
    /// As from `vde_shape_escape`.
    pub escape: vde_vec3,
    /// The sum of the patches' areas.
    pub area: f64,
    /// The deepest or nearest comes first.
    pub regions: *const vde_region,
    pub region_count: usize,
    /// The largest comes first.
    pub patches: *const vde_contact_patch,
    pub patch_count: usize,
    pub reserved: [u64; 4],
}

/// A visitor of details.
pub type vde_details_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, items: *const vde_details, count: usize) -> i32>;

/// Which findings `vde_world_describe` is about, and how it runs.
#[repr(C)]
pub struct vde_describe_options {
    pub struct_size: u32,
    /// The most threads. 0 leaves it to the world.
    pub thread_count: u32,
    /// In either order. NULL is all the findings.
    pub pairs: *const vde_body_pair,
    pub pair_count: usize,
    /// May be NULL. It counts pairs.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
}

fn read_wanted(wanted: u32) -> Result<Wanted> {
    check_flags(wanted, 2 * VDE_DETAIL_ESCAPE - 1, "wanted")?;
    let [volume, body, regions, patches, escape] =
        [VDE_DETAIL_VOLUME, VDE_DETAIL_BODY, VDE_DETAIL_REGIONS, VDE_DETAIL_PATCHES, VDE_DETAIL_ESCAPE]
            .map(|bit| wanted & bit != 0);
    Ok(Wanted { volume, body, regions, patches, escape })
}

impl From<&Region> for vde_region {
    fn from(Region { place: Place { gap, points, .. }, bounds, triangles: [a, b] }: &Region) -> Self {
        Self {
            gap: *gap,
            point_a: points[0].into(),
            point_b: points[1].into(),
            aabb: (*bounds).into(),
            triangles_a: a.as_ptr(),
            triangle_count_a: a.len(),
            triangles_b: b.as_ptr(),
            triangle_count_b: b.len(),
        }
    }
}

impl From<&ContactPatch> for vde_contact_patch {
    fn from(patch: &ContactPatch) -> Self {
        let [triangle_a, triangle_b] = patch.triangles.map(|triangle| triangle.unwrap_or(VDE_NO_INDEX));
        Self {
            area: patch.area,
            normal: patch.normal.into(),
            triangle_a,
            triangle_b,
            corners: patch.corners.as_ptr().cast(),
            polygon_sizes: patch.sizes.as_ptr(),
            polygon_count: patch.sizes.len(),
        }
    }
}

/// Passes the host each item in turn. Returns whether it wants more.
unsafe fn visit_details(
    visit: vde_details_fn,
    user: *mut c_void,
    items: &[(BodyPair, Judged, Details)],
) -> Result<bool> {
    for (pair, judged, details) in items {
        let regions = memory::collect(details.regions.iter().map(vde_region::from))?;
        let patches = memory::collect(details.patches.iter().map(vde_contact_patch::from))?;
        let item = vde_details {
            finding: vde_clash::judged(*pair, judged),
            common: details.common.map(vde_common::from).unwrap_or_default(),
            body: details.body.as_ref().map_or(std::ptr::null(), |body| Arc::as_ptr(body).cast()),
            escape: details.escape.unwrap_or_default().into(),
            area: patches.iter().fold(0.0, |sum, patch| sum + patch.area),
            regions: regions.as_ptr(),
            region_count: regions.len(),
            patches: patches.as_ptr(),
            patch_count: patches.len(),
            reserved: [0; 4],
        };
        // SAFETY: the host vouches for its function.
        if visit.is_none_or(|visit| Host::of_this_call().call(|| unsafe { visit(user, &item, 1) }) != 0) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// `vde_shape_check`, which passes `visit` the finding with the `VDE_DETAIL_*` that are `wanted`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_describe(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    wanted: u32,
    options: *const vde_clash_options,
    visit: vde_details_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let wanted = read_wanted(wanted)?;
            let found = with_options(options, |options, context| {
                let described = |finding: Finding| {
                    Ok((
                        [VDE_NO_INDEX; 2],
                        Judged { finding, rule: 0, options: *options },
                        describe::describe([a, b], &finding, options, wanted, context)?,
                    ))
                };
                context.as_one_unit(|| check::check(a, b, options, context)?.map(described).transpose())
            })?;
            visit_details(visit, user, found.as_slice()).map(|_| status::of_answer(found.is_some()))
        })
    })
}

/// Passes `visit` the findings of the last `vde_world_check` in order, each with the `VDE_DETAIL_*` that are `wanted`.
/// `VDE_HIT` if there is any. `options` may be NULL.
///
/// A pair that is no such finding, or one of whose bodies has changed since, is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_world_describe(
    world: *const vde_world,
    wanted: u32,
    options: *const vde_describe_options,
    visit: vde_details_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers. A `vde_body_pair` is two ids.
    unsafe {
        inspect(world, &|world| {
            let (wanted, options) = (read_wanted(wanted)?, read_options(options)?);
            let pairs = slice(options.pairs.cast(), options.pair_count, "options: pairs")?;
            with_context(read_thread_config(options.thread_count, None)?, options.progress, options.user, |context| {
                let pairs = (!options.pairs.is_null()).then_some(pairs);
                world.describe(pairs, wanted, context, &mut |items| visit_details(visit, user, items))
            })
            .map(status::of_answer)
        })
    }
}
