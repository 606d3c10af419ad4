//! Intersection curves of meshes, and sections by a plane.

use super::arguments::{borrow, handle_output, read, required, write_hit};
use super::boundary::{boundary, free};
use super::mesh::vde_triangle_pair;
use super::shape::{borrow_shape, vde_shape, with_pair};
use super::status::{VDE_OK, vde_status};
use super::types::{VDE_NO_INDEX, read_plane, read_pose, vde_pose, vde_triangle, vde_vec3};
use crate::math::check_bound;
use crate::mesh::TrianglePair;
use crate::mesh::curves::{self, Curves, Loop, Polyline};
use crate::primitive::{Polygon, tri_tri_overlap};
use crate::query::as_mesh;
use crate::runtime::error::{About, Result};
use crate::runtime::memory;
use crate::shape::PosedShape;

/// The polylines and the coplanar overlaps that one call found. It is immutable, and does not refer to the shapes.
pub struct vde_curves {
    /// What `polylines` point into.
    _arrays: Vec<Polyline>,
    polylines: Vec<vde_polyline>,
    overlaps: Vec<vde_overlap>,
    loops: Vec<vde_loop>,
}

/// An intersection curve. It runs along B's normal crossed with A's, so anticlockwise around a solid's section by a
/// plane, seen from the side that the plane's normal points to.
#[repr(C)]
pub struct vde_polyline {
    /// `segment_count + 1` points. Each coordinate is the double nearest to the exact one.
    pub points: *const vde_vec3,
    /// For each segment, two triangles that it lies on. For a plane, `b` is `VDE_NO_INDEX`. Across a gap
    /// that `vde_mesh_section` has bridged, both are.
    pub triangles: *const vde_triangle_pair,
    pub segment_count: usize,
    /// 1 if the curve is a loop, whose last point is its first. Otherwise 0.
    pub is_closed: u32,
    pub reserved: u32,
}

/// What a polyline of a section encloses.
#[repr(C)]
pub struct vde_loop {
    /// Negative for a hole, so that all sum to the section's area. It is 0 for an open polyline.
    pub area: f64,
    /// The index of the polyline that this one is a hole in, or `VDE_NO_INDEX`.
    pub hole_in: u32,
    pub reserved: u32,
}

/// A convex polygon.
#[repr(C)]
pub struct vde_polygon {
    /// The number of corners, from 3 to 6. The points after those are zero.
    pub count: usize,
    pub points: [vde_vec3; 6],
}

/// The area that two coplanar triangles have in common, wound as the first. For a plane, `b` is `VDE_NO_INDEX`.
#[repr(C)]
pub struct vde_overlap {
    pub triangles: vde_triangle_pair,
    pub polygon: vde_polygon,
}

impl From<Polygon> for vde_polygon {
    fn from(corners: Polygon) -> Self {
        let points = std::array::from_fn(|at| corners.get(at).map_or_else(vde_vec3::default, |&point| point.into()));
        Self { count: corners.len(), points }
    }
}

/// Checks `out`, finds the curves and writes their handle.
unsafe fn create(out: *mut *mut vde_curves, find: impl FnOnce() -> Result<Curves>) -> Result<vde_status> {
    let out = handle_output(out)?;
    let Curves { polylines, overlaps, loops } = find()?;
    let of_loop =
        |found: &Loop| vde_loop { area: found.area, hole_in: found.outline.unwrap_or(VDE_NO_INDEX), reserved: 0 };
    let view = |polyline: &Polyline| vde_polyline {
        points: polyline.points.as_ptr().cast(),
        triangles: polyline.triangles.as_ptr().cast(),
        segment_count: polyline.triangles.len(),
        is_closed: polyline.is_closed.into(),
        reserved: 0,
    };
    let overlap = |([a, b], corners): (TrianglePair, Polygon)| vde_overlap {
        triangles: vde_triangle_pair { a, b },
        polygon: corners.into(),
    };
    let curves = vde_curves {
        polylines: memory::collect(polylines.iter().map(view))?,
        overlaps: memory::collect(overlaps.into_iter().map(overlap))?,
        loops: memory::collect(loops.iter().map(of_loop))?,
        _arrays: polylines,
    };
    // SAFETY: the caller's contract.
    unsafe { out.write(Box::into_raw(Box::new(curves))) };
    Ok(VDE_OK)
}

/// The curves in which two posed meshes cross, and their coplanar overlaps. Returns `VDE_OK`, also if there are none.
///
/// The curves bound the part of A's surface that is strictly inside B, so all are closed if both meshes are. Surfaces
/// that only touch give none, except along the boundary edges of an open mesh. A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_intersection_curves(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    out: *mut *mut vde_curves,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            create(out, || curves::of_meshes(as_mesh(a, "a")?, as_mesh(b, "b")?))
        })
    })
}

/// `vde_mesh_intersection_curves` for a posed mesh and the plane through `point`. `normal` has any length but zero.
///
/// The curves outline the section. A face that lies in the plane is part of that, and its triangles are the overlaps.
/// Gaps of up to 1e-12 of the largest coordinate are mere rounding, and are closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_plane_curves(
    mesh: *const vde_shape,
    pose: *const vde_pose,
    point: *const vde_vec3,
    normal: *const vde_vec3,
    out: *mut *mut vde_curves,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { vde_mesh_section(mesh, pose, point, normal, 0.0, out) }
}

/// `vde_mesh_plane_curves` for a mesh with cracks. Loose ends that are at most `max_gap` apart are joined, the nearest
/// first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_section(
    mesh: *const vde_shape,
    pose: *const vde_pose,
    point: *const vde_vec3,
    normal: *const vde_vec3,
    max_gap: f64,
    out: *mut *mut vde_curves,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let posed_shape = PosedShape { shape: borrow_shape(mesh, "mesh")?, pose: &read_pose(pose, "pose")? };
        let plane = read_plane(point, normal)?;
        check_bound(max_gap).about("max_gap")?;
        create(out, || curves::of_plane(as_mesh(posed_shape, "mesh")?, &plane, max_gap))
    })
}

unsafe fn return_list<T>(list: &[T], items: *mut *const T, count: *mut usize) -> Result<vde_status> {
    let (items, count) = (required(items).about("items")?, required(count).about("count")?);
    // SAFETY: the caller's contract.
    unsafe {
        items.write(list.as_ptr());
        count.write(list.len());
    }
    Ok(VDE_OK)
}

/// Lists the polylines. They last until the curves are freed. Returns `VDE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_curves_get_polylines(
    curves: *const vde_curves,
    items: *mut *const vde_polyline,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { return_list(&borrow(curves, "curves")?.polylines, items, count) })
}

/// Lists the overlaps, sorted by their triangles. They last until the curves are freed. Returns `VDE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_curves_get_overlaps(
    curves: *const vde_curves,
    items: *mut *const vde_overlap,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { return_list(&borrow(curves, "curves")?.overlaps, items, count) })
}

/// Lists what each polyline of a section encloses, in their order. The curves of two meshes have none. Returns `VDE_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_curves_get_loops(
    curves: *const vde_curves,
    items: *mut *const vde_loop,
    count: *mut usize,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { return_list(&borrow(curves, "curves")?.loops, items, count) })
}

/// Frees curves. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_curves_free(curves: *mut vde_curves) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(curves) }
}

/// The polygon that two triangles have in common, wound as `a` is.
///
/// `VDE_MISS` unless they lie exactly in one plane and share an area there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_tri_tri_overlap_polygon(
    a: *const vde_triangle,
    b: *const vde_triangle,
    out: *mut vde_polygon,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { Ok(write_hit(out, tri_tri_overlap(&read(a, "a")?, &read(b, "b")?))) })
}
