//! Making meshes from a host's arrays, and the queries that only meshes have.

use super::arguments::{array, read_options, slice};
use super::boundary::{Host, boundary};

use super::shape::{borrow_shape, create, vde_shape, with_pair};
use super::status::{self, vde_status};
use super::threads::read_thread_config;
use super::types::{vde_pose, vde_triangle, vde_vec3};
use crate::bvh::{BuildOptions, Builder, Weights};
use crate::math::{Pose, Vec3, check_size};
use crate::mesh::{self, Faces, Mesh, TrianglePair};
use crate::query::as_mesh;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::shape::PosedShape;
use crate::solid::SolidMesh;
use libc::c_void;
use std::borrow::Cow;
use std::ops::ControlFlow;

/// For `vde_mesh_options.vertex_type`: a vertex starts with three doubles.
pub const VDE_VERTEX_DOUBLE: u32 = 0;
/// A vertex starts with three floats.
pub const VDE_VERTEX_FLOAT: u32 = 1;

/// For `vde_mesh_options.builder`: splits from the top by the surface area heuristic, for the quickest queries.
pub const VDE_BUILDER_TOP_DOWN: u32 = 0;
/// Clusters neighbours along a Morton curve. It is the quickest to build.
pub const VDE_BUILDER_BOTTOM_UP: u32 = 1;
/// Inserts leaf after leaf into a balanced tree.
pub const VDE_BUILDER_INSERTION: u32 = 2;

/// How to read a host's arrays, how exact they are, and how to build their tree.
#[repr(C)]
pub struct vde_mesh_options {
    pub struct_size: u32,
    /// `VDE_VERTEX_DOUBLE` or `VDE_VERTEX_FLOAT`.
    pub vertex_type: u32,
    /// Bytes from one vertex to the next, with any alignment. 0 is tightly packed.
    pub vertex_stride: u32,
    /// The index of the first vertex: 1 for Open CASCADE or OBJ. Triangles are always reported from 0.
    pub index_base: u32,
    /// How far the triangles may be from the surface that they approximate. A check adds both bodies' deflections to
    /// its tolerance on penetration depth, so that a coarse bolt in its own hole is a contact.
    pub deflection: f64,
    /// `VDE_BUILDER_*`. No answer depends on it, nor on the weights.
    pub builder: u32,
    /// The most threads for the build. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
    /// How often each triangle is hit, in any unit. None may be negative. Heavy regions come nearer the tree's root.
    pub weights: *const f64,
    /// The number of triangles, or 0 if `weights` is NULL.
    pub weight_count: usize,
}

/// A triangle of the first mesh and one of the second, or two of one mesh.
#[repr(C)]
pub struct vde_triangle_pair {
    pub a: u32,
    pub b: u32,
}

/// A visitor of pairs of triangles.
pub type vde_triangle_pair_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, pairs: *const vde_triangle_pair, count: usize) -> i32>;

/// A visitor of triangles.
pub type vde_triangle_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, items: *const vde_triangle, count: usize) -> i32>;

impl vde_mesh_options {
    unsafe fn build_options(&self, tri_count: usize) -> Result<BuildOptions> {
        let builder = match self.builder {
            VDE_BUILDER_TOP_DOWN => Builder::TopDown,
            VDE_BUILDER_BOTTOM_UP => Builder::BottomUp,
            VDE_BUILDER_INSERTION => Builder::Insertion,
            other => fail!(Invalid, "builder: is {other}, which is no VDE_BUILDER_* value"),
        };
        let count = self.weight_count;
        if count != tri_count && (count != 0 || !self.weights.is_null()) {
            fail!(Invalid, "weight_count: is {count}, but there are {tri_count} triangles");
        }
        // SAFETY: the caller's contract.
        Ok(BuildOptions { builder, weights: Weights::new(unsafe { slice(self.weights, count, "weights") }?)? })
    }
}

/// Reads the argument `mesh` of a function that takes no pose.
pub(super) unsafe fn borrow_mesh<'a>(mesh: *const vde_shape) -> Result<&'a SolidMesh> {
    // SAFETY: the caller's contract.
    let posed_shape = PosedShape { shape: unsafe { borrow_shape(mesh, "mesh") }?, pose: &Pose::IDENTITY };
    as_mesh(posed_shape, "mesh").and_then(|_| posed_shape.shape.surface())
}

/// Wraps the host's visitor. NULL stops at once.
fn pair_visitor(
    host: Host,
    visit: vde_triangle_pair_fn,
    user: *mut c_void,
) -> impl FnMut(&[TrianglePair]) -> ControlFlow<()> {
    // SAFETY: the host vouches for its function. A `vde_triangle_pair` is two `u32`.
    move |pairs| match visit.map(|visit| host.call(|| unsafe { visit(user, pairs.as_ptr().cast(), pairs.len()) })) {
        Some(0) => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}

pub(super) unsafe fn read_vertices<'a>(
    verts: *const vde_vec3,
    count: usize,
    vertex_type: u32,
    vertex_stride: u32,
) -> Result<Cow<'a, [Vec3]>> {
    let size = match vertex_type {
        VDE_VERTEX_DOUBLE => size_of::<[f64; 3]>(),
        VDE_VERTEX_FLOAT => size_of::<[f32; 3]>(),
        other => fail!(Invalid, "options: vertex_type is {other}, not VDE_VERTEX_DOUBLE or VDE_VERTEX_FLOAT"),
    };
    let stride = match vertex_stride as usize {
        0 => size,
        stride if stride < size => fail!(Invalid, "options: vertex_stride is {stride}, but a vertex has {size} bytes"),
        stride => stride,
    };
    let is_float = vertex_type == VDE_VERTEX_FLOAT;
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

/// Builds a mesh from the host's arrays. Also returns its vertices.
pub(super) unsafe fn read_mesh<'a>(
    verts: *const vde_vec3,
    vert_count: usize,
    indices: *const u32,
    tri_count: usize,
    options: &vde_mesh_options,
) -> Result<(Mesh, Cow<'a, [Vec3]>)> {
    check_size(options.deflection).about("options: deflection")?;
    mesh::check_triangle_count(tri_count)?;
    // SAFETY: the caller's contract.
    unsafe {
        let faces = if indices.is_null() {
            Faces::Soup(tri_count)
        } else {
            Faces::Indexed { indices: slice(indices.cast(), tri_count, "indices")?, base: options.index_base }
        };
        let vertices = read_vertices(verts, vert_count, options.vertex_type, options.vertex_stride)?;
        let build_options = options.build_options(tri_count).about("options")?;
        let mesh = read_thread_config(options.thread_count, None)?
            .run(|| Mesh::with_options(&vertices, faces, build_options))?;
        Ok((mesh.with_deflection(options.deflection), vertices))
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
    boundary(&|_| unsafe {
        create(out, || Ok(read_mesh(verts, vert_count, indices, tri_count, &read_options(options)?)?.0.into()))
    })
}

/// Passes a mesh's triangles to `visit`, as they were given and in their order. `VDE_HIT` if there is any.
///
/// A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_visit_triangles(
    mesh: *const vde_shape,
    visit: vde_triangle_fn,
    user: *mut c_void,
) -> vde_status {
    const BATCH: usize = 1024;
    // SAFETY: the header's rules for pointers. The host vouches for its function.
    boundary(&|host| unsafe {
        let mesh = borrow_mesh(mesh)?;
        if let Some(visit) = visit {
            let mut batch = memory::with_capacity(BATCH.min(mesh.triangle_count()))?;
            let mut triangles =
                mesh.triangles_in_order()?.map(|[a, b, c]| vde_triangle { v0: a.into(), v1: b.into(), v2: c.into() });
            loop {
                batch.clear();
                batch.extend(triangles.by_ref().take(BATCH));
                if batch.is_empty() || host.call(|| visit(user, batch.as_ptr(), batch.len())) != 0 {
                    break;
                }
            }
        }
        Ok(status::of_answer(mesh.triangle_count() > 0))
    })
}

/// Passes every pair of intersecting triangles to `visit`, sorted by (a, b). `VDE_HIT` if there is any.
///
/// A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_triangle_pairs(
    a: *const vde_shape,
    pose_a: *const vde_pose,
    b: *const vde_shape,
    pose_b: *const vde_pose,
    visit: vde_triangle_pair_fn,
    user: *mut c_void,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|host| unsafe {
        with_pair((a, pose_a), (b, pose_b), |a, b| {
            let (a, b) = (as_mesh(a, "a")?, as_mesh(b, "b")?);
            mesh::triangle_pairs(a, b, pair_visitor(host, visit, user)).map(status::of_answer)
        })
    })
}

/// `vde_mesh_triangle_pairs` for the triangles of one mesh that intersect anywhere but in the vertices or the edge that
/// they share, with `a < b`. It runs on several threads if the mesh is large.
///
/// Vertices are shared if their coordinates are equal. Triangles with no area take no part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_self_intersections(
    mesh: *const vde_shape,
    visit: vde_triangle_pair_fn,
    user: *mut c_void,
) -> vde_status {
    boundary(&|host| {
        // SAFETY: the header's rules for pointers.
        let mesh = unsafe { borrow_mesh(mesh) }?;
        mesh::self_intersections(mesh, pair_visitor(host, visit, user)).map(status::of_answer)
    })
}
