//! Penetration depths and contact manifolds.

use super::arguments::{write, write_hit};
use super::boundary::{boundary, fast_boundary, visit_all};
use super::gjk::vde_gjk_result;
use super::shape::{vde_shape, with_pair};
use super::status::{self, vde_status};
use super::types::{VDE_NO_INDEX, vde_pose, vde_vec3};
use crate::convex::manifold::{self, Manifold};
use crate::convex::{Contact, PosedConvex, pair};
use crate::describe;
use crate::math::{Vec3, check_bound};
use crate::query::{as_convex, as_mesh};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::runtime::memory;

use libc::c_void;

/// A warm start for one pair of convex shapes: what their last query found, to start the next one near the answer.
///
/// Zero it before the first use. Its contents are private, and stale or wrong ones cost only time.
#[repr(C)]
pub struct vde_contact_cache {
    pub state: [f64; 8],
}

/// One point of a manifold: `point_b - point_a = gap * normal`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct vde_contact_point {
    pub point_a: vde_vec3,
    pub point_b: vde_vec3,
    /// The signed distance, which is negative where the shapes overlap.
    pub gap: f64,
}

/// A contact manifold: one to four points, the deepest first.
#[repr(C)]
pub struct vde_manifold {
    /// The unit normal, from A towards B.
    pub normal: vde_vec3,
    pub count: u32,
    /// The mesh's triangle; `VDE_NO_INDEX` for two convex shapes.
    pub triangle: u32,
    pub points: [vde_contact_point; 4],
}

/// A visitor of manifolds.
pub type vde_manifold_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, manifolds: *const vde_manifold, count: usize) -> i32>;

impl vde_manifold {
    fn new(manifold: &Manifold, triangle: u32) -> Self {
        let point =
            |c: &Contact| vde_contact_point { point_a: c.point_a.into(), point_b: c.point_b().into(), gap: c.gap };
        let points = std::array::from_fn(|i| manifold.get(i).map(point).unwrap_or_default());
        Self { normal: manifold[0].normal.into(), count: manifold.len() as u32, triangle, points }
    }
}

/// The contact of two bodies, warm-started from a cache that may be NULL.
#[inline(always)]
unsafe fn cached_contact<T>(
    a: PosedConvex,
    b: PosedConvex,
    cache: *mut vde_contact_cache,
    finish: impl FnOnce(&Contact) -> Result<T>,
) -> Result<T> {
    // SAFETY: the caller's contract.
    let last = unsafe { cache.as_ref() }.map(|cache| Vec3::from_column_slice(&cache.state[..3]));
    let (contact, normal) = pair::contact_after(a, b, last)?;
    let result = finish(&contact)?;
    let [x, y, z] = normal.data.0[0];
    // SAFETY: the caller's contract.
    unsafe { write(cache, vde_contact_cache { state: [x, y, z, 0.0, 0.0, 0.0, 0.0, 0.0] }) };
    Ok(result)
}

/// The distance or the penetration depth of two convex shapes, with witness points and the normal, for a hit and a miss
/// alike.
///
/// As with `vde_gjk_full`, shapes within rounding of touching are a hit. A mesh is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_convex_contact(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    out: *mut vde_gjk_result,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { vde_convex_contact_cached(a, pose_a, b, pose_b, std::ptr::null_mut(), out) }
}

/// `vde_convex_contact`, warm-started from `cache`, which it then updates. `cache` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_convex_contact_cached(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    cache: *mut vde_contact_cache,
    out: *mut vde_gjk_result,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    fast_boundary(|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            cached_contact(as_convex(a, "a")?, as_convex(b, "b")?, cache, |contact| {
                write(out, (*contact).into());
                Ok(status::of_answer(contact.gap <= 0.0))
            })
        })
    })
}

/// The manifold of two convex shapes. `VDE_HIT` when they are at most `max_distance` apart.
///
/// No point has a gap above `max_distance`. `cache` may be NULL, and is updated also on a miss.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_convex_manifold(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    max_distance: f64,
    cache: *mut vde_contact_cache,
    out: *mut vde_manifold,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let (a, b) = (as_convex(a, "a")?, as_convex(b, "b")?);
            check_bound(max_distance).about("max_distance")?;
            cached_contact(a, b, cache, |contact| {
                let found = (contact.gap <= max_distance).then(|| manifold::of_contact(a, b, contact, max_distance));
                Ok(write_hit(out, found.transpose()?.map(|found| vde_manifold::new(&found, VDE_NO_INDEX))))
            })
        })
    })
}

/// Passes to `visit` a manifold for each triangle of the mesh `a` that the convex shape `b` rests on or penetrates, up
/// to `max_distance` away, in the order of the triangles. `VDE_HIT` if there is any.
///
/// Both sides of a triangle count. An edge between triangles gives a normal of its own only where it is convex, so a
/// shape slides freely over the internal edges of a flat floor, welded or not.
///
/// If `b` is a mesh too, there is a manifold for each direction in which the two press on each other, with one of the
/// triangles of `a` there. A closed mesh then pushes outwards only. Either shape may be a compound, whose
/// children's manifolds come in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_manifolds(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    max_distance: f64,
    visit: vde_manifold_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            if a.shape.compound().is_none() {
                as_mesh(a, "a")?;
            }
            check_bound(max_distance).about("max_distance")?;
            let found = describe::manifolds::of_shapes([a, b], max_distance, &Context::default())?;
            let found = memory::collect(
                found.iter().map(|found| vde_manifold::new(&found.1, found.0.unwrap_or(VDE_NO_INDEX))),
            )?;
            Ok(visit_all(visit, user, &found))
        })
    })
}
