//! Making meshes from a host's arrays, and the queries that only meshes have.

use super::arguments::{array, read_options, slice};
use super::boundary::boundary;
use super::shape::{create, vde_shape, with_pair};
use super::status::{self, vde_status};
use super::types::{vde_pose, vde_vec3};
use crate::error::{About, Result, fail};
use crate::math::{Vec3, check_size};
use crate::memory;
use crate::mesh::{self, Faces, Mesh};
use crate::query::as_mesh;
use crate::shape::Shape;
use libc::c_void;
use std::borrow::Cow;
use std::ops::ControlFlow;

/// A vertex starts with three doubles.
pub const VDE_VERTEX_DOUBLE: u32 = 0;
/// A vertex starts with three floats.
pub const VDE_VERTEX_FLOAT: u32 = 1;

/// How to read a host's arrays, and how exact they are.
#[repr(C)]
pub struct vde_mesh_options {
    pub struct_size: u32,
    /// `VDE_VERTEX_DOUBLE` or `VDE_VERTEX_FLOAT`.
    pub vertex_type: u32,
    /// Bytes from one vertex to the next, with any alignment. 0 is tightly packed.
    pub vertex_stride: u32,
    /// The index of the first vertex: 1 for Open CASCADE or OBJ. Triangles are always reported from 0.
    pub index_base: u32,
    /// How far the triangles may be from the surface that they stand for. A check adds both bodies' deflections to its
    /// tolerance on depth, so that a coarse bolt in its own hole is a contact.
    pub deflection: f64,
}

/// A triangle of the first mesh and one of the second.
#[repr(C)]
pub struct vde_triangle_pair {
    pub a: u32,
    pub b: u32,
}

/// Receives some pairs, which last until it returns. It returns 0 to go on, and anything else to stop.
pub type vde_triangle_pair_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, pairs: *const vde_triangle_pair, count: usize) -> i32>;

unsafe fn read_vertices<'a>(
    verts: *const vde_vec3,
    count: usize,
    options: &vde_mesh_options,
) -> Result<Cow<'a, [Vec3]>> {
    let size = match options.vertex_type {
        VDE_VERTEX_DOUBLE => size_of::<[f64; 3]>(),
        VDE_VERTEX_FLOAT => size_of::<[f32; 3]>(),
        other => fail!(Invalid, "options: vertex_type is {other}, not VDE_VERTEX_DOUBLE or VDE_VERTEX_FLOAT"),
    };
    let stride = match options.vertex_stride as usize {
        0 => size,
        stride if stride < size => fail!(Invalid, "options: vertex_stride is {stride}, but a vertex has {size} bytes"),
        stride => stride,
    };
    let is_float = options.vertex_type == VDE_VERTEX_FLOAT;
    let start = array(verts, count, stride, "verts")?.cast::<u8>();
    // SAFETY: the caller's contract, for `count` vertices of this layout. A `Vec3` is three doubles.
    unsafe {
        if !is_float && stride == size && verts.is_aligned() {
            return slice(verts.cast(), count, "verts").map(Cow::Borrowed);
        }
        let vertex = |at: usize| match start.add(at * stride) {
            bytes if is_float => Vec3::from(bytes.cast::<[f32; 3]>().read_unaligned().map(f64::from)),
            bytes => Vec3::from(bytes.cast::<[f64; 3]>().read_unaligned()),
        };
        memory::collect((0..count).map(vertex)).map(Cow::Owned)
    }
}

/// Makes a mesh from any triangles: unwelded, open, degenerate, or none at all.
///
/// `indices` holds three for each triangle. If it is NULL, each three vertices in turn are a triangle. For floats or
/// interleaved vertices, cast the pointer and describe them in `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_mesh(
    verts: *const vde_vec3,
    vert_count: usize,
    indices: *const u32,
    tri_count: usize,
    options: *const vde_mesh_options,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(|_| unsafe {
        create(out, || {
            let options = read_options(options)?;
            check_size(options.deflection).about("options: deflection")?;
            mesh::check_triangle_count(tri_count)?;
            let faces = match indices.is_null() {
                true => Faces::Soup(tri_count),
                false => {
                    Faces::Indexed { corners: slice(indices.cast(), tri_count, "indices")?, base: options.index_base }
                }
            };
            Mesh::new(&read_vertices(verts, vert_count, &options)?, faces)
                .map(|mesh| Shape::Mesh(mesh.with_deflection(options.deflection)))
        })
    })
}

/// Passes every pair of triangles that meet to `visit`, sorted by (a, b), in one or more batches.
///
/// `VDE_HIT` if there is any pair, whether or not `visit` stops early. A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_triangle_pairs(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    visit: vde_triangle_pair_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers. A `vde_triangle_pair` is two `u32`.
    boundary(|host| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let (a, b) = (as_mesh(a, "a")?, as_mesh(b, "b")?);
            let Some(visit) = visit else { fail!(Null, "visit: is NULL") };
            let any = mesh::triangle_pairs(a, b, |pairs| {
                match host.call(|| visit(user, pairs.as_ptr().cast(), pairs.len())) {
                    0 => ControlFlow::Continue(()),
                    _ => ControlFlow::Break(()),
                }
            });
            any.map(status::of_answer)
        })
    })
}
