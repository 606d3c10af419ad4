//! The solid of a mesh.

use super::arguments::{read, read_options, write};
use super::boundary::boundary;
use super::mesh::borrow_mesh;
use super::progress::{vde_progress_fn, with_context};
use super::shape::{vde_shape, with_shape};
use super::status::{self, VDE_OK, vde_status};
use super::threads::read_thread_config;
use super::types::{VDE_NO_INDEX, vde_pose, vde_vec3};
use crate::query;
use crate::solid::Diagnosis;
use libc::c_void;

/// What is wrong with a mesh, and what solid was made of it. Equal vertices are merged first.
#[repr(C)]
pub struct vde_mesh_diagnosis {
    /// Of the solid, in the mesh's units. Overlapping shells count once, and cavities are taken out.
    pub volume: f64,
    /// Of the solid's boundary, without buried faces.
    pub area: f64,
    /// All shells: material, cavities and open ones.
    pub shells: u32,
    pub cavities: u32,
    pub open_shells: u32,
    /// Stored facing into the material or, in an open shell, against most of it.
    pub flipped_triangles: u32,
    /// With the corners of an earlier triangle, in either winding.
    pub doubled_triangles: u32,
    /// With two equal corners.
    pub collapsed_triangles: u32,
    /// With material on both sides, in whole or in part.
    pub buried_triangles: u32,
    /// Edges with one triangle, once doubled triangles count once. They border holes, cracks and T-junctions.
    pub boundary_edges: u32,
    /// Edges with more than two.
    pub non_manifold_edges: u32,
    /// 1 if the solid's boundary has holes. Its inside and its volume are then estimates, and its findings have
    /// `VDE_FLAG_OPEN_MESH`.
    pub is_estimate: u32,
    /// For an estimate, the first triangle at an edge that is left open. Otherwise `VDE_NO_INDEX`.
    pub open_triangle: u32,
    pub reserved: [u32; 9],
}

/// How `vde_mesh_diagnose` runs.
#[repr(C)]
pub struct vde_diagnosis_options {
    pub struct_size: u32,
    /// The most threads. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
    /// May be NULL.
    pub progress: vde_progress_fn,
    pub user: *mut c_void,
}

impl From<Diagnosis> for vde_mesh_diagnosis {
    fn from(found: Diagnosis) -> Self {
        // A mesh has at most 2^29 triangles, and three times as many edges.
        Self {
            volume: found.volume,
            area: found.area,
            shells: found.shells as u32,
            cavities: found.cavities as u32,
            open_shells: found.open_shells as u32,
            flipped_triangles: found.flipped_triangles as u32,
            doubled_triangles: found.doubled_triangles as u32,
            collapsed_triangles: found.collapsed_triangles as u32,
            buried_triangles: found.buried_triangles as u32,
            boundary_edges: found.boundary_edges as u32,
            non_manifold_edges: found.non_manifold_edges as u32,
            is_estimate: found.is_estimate.into(),
            open_triangle: found.first_open_triangle.unwrap_or(VDE_NO_INDEX),
            reserved: [0; 9],
        }
    }
}

/// Whether a point is in a posed shape, or on its surface. A mesh is a solid here, the same one as in the check.
///
/// Without holes the answer is exact, whichever way the triangles face. Shells with holes hold the points around which
/// their winding number is at least 3/4 in magnitude.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_contains_point(
    shape: *const vde_shape,
    pose: *const vde_pose,
    point: *const vde_vec3,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        with_shape(shape, pose, |posed| query::contains(posed, &read(point, "point")?).map(status::of_answer))
    })
}

/// Whether each edge of a mesh is cancelled by an opposite one, once equal vertices are merged. This describes the
/// triangles as they were given. `vde_mesh_diagnose` tells whether their solid has holes.
///
/// A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_is_closed(mesh: *const vde_shape) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe { Ok(status::of_answer(borrow_mesh(mesh)?.topology()?.is_closed()?)) })
}

/// Works out the solid of a mesh, keeps it for later checks, and describes it. `options` may be NULL.
///
/// A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_diagnose(
    mesh: *const vde_shape,
    options: *const vde_diagnosis_options,
    out: *mut vde_mesh_diagnosis,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (mesh, vde_diagnosis_options { thread_count, progress, user, .. }) =
            (borrow_mesh(mesh)?, read_options(options)?);
        let threads = read_thread_config(thread_count, None)?;
        let found = with_context(threads, progress, user, |context| context.as_one_unit(|| mesh.diagnose(context)))?;
        write(out, found.into());
        Ok(VDE_OK)
    })
}
