//! Deforming a mesh, and the statistics of its tree.

use super::arguments::{read_options, required};
use super::boundary::boundary;
use super::mesh::{borrow_mesh, read_vertices};
use super::shape::{create, vde_shape};
use super::status::{VDE_OK, vde_status};
use super::threads::read_thread_config;
use super::types::vde_vec3;
use crate::mesh::{Rebuild, TreeInfo};
use crate::runtime::error::{About, fail};
use crate::shape::Shape;

/// For `vde_deform_options.rebuild`: refit the tree, and rebuild it if its SAH cost is then over 1.5 times what it was
/// when last built.
pub const VDE_REBUILD_WHEN_DECAYED: u32 = 0;
/// Only refit, which takes the same short time in every frame.
pub const VDE_REBUILD_NEVER: u32 = 1;
/// Build the tree anew.
pub const VDE_REBUILD_ALWAYS: u32 = 2;

/// How to read a mesh's new vertices, and what to do with its tree.
#[repr(C)]
pub struct vde_deform_options {
    pub struct_size: u32,
    /// The vertex type and stride, as in `vde_mesh_options`, for the new vertices. Neither is inherited from the old
    /// mesh.
    pub vertex_type: u32,
    pub vertex_stride: u32,
    /// `VDE_REBUILD_*`.
    pub rebuild: u32,
    /// The most threads for this call. 0 leaves it to `vde_set_thread_count`.
    pub thread_count: u32,
}

/// A mesh's size, and the quality of its tree.
#[repr(C)]
pub struct vde_mesh_info {
    pub vert_count: usize,
    pub tri_count: usize,
    /// A node has up to eight children, and a leaf up to four triangles.
    pub node_count: usize,
    pub leaf_count: usize,
    /// The memory of the tree with its triangles, the indices and the weights. Deformations of one mesh share the last
    /// two.
    pub bytes: usize,
    /// The surface area heuristic (SAH): the areas of all nodes' and leaves' boxes over the root's, which is how many a
    /// random line through the root hits.
    pub sah_cost: f64,
    /// The most nodes above a leaf.
    pub depth: u32,
    /// `VDE_BUILDER_*`.
    pub builder: u32,
    /// The refits since the tree was last built.
    pub refit_count: u32,
    pub reserved: [u32; 5],
}

/// Makes a mesh with the triangles, the builder, the weights and the deflection of `mesh`, and with new vertices.
///
/// `vert_count` must be the one that `mesh` was made with. `mesh` stays as it is, and either may be released first.
/// Every query on the new mesh answers as it would on one made afresh. It has no true faces.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_deformed(
    mesh: *const vde_shape,
    verts: *const vde_vec3,
    vert_count: usize,
    options: *const vde_deform_options,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        create(out, || {
            let (mesh, options) = (borrow_mesh(mesh)?, read_options(options)?);
            let rebuild = match options.rebuild {
                VDE_REBUILD_WHEN_DECAYED => Rebuild::WhenDecayed,
                VDE_REBUILD_NEVER => Rebuild::Never,
                VDE_REBUILD_ALWAYS => Rebuild::Always,
                other => fail!(Invalid, "options: rebuild is {other}, which is no VDE_REBUILD_* value"),
            };
            mesh.check_vertex_count(vert_count)?;
            let vertices = read_vertices(verts, vert_count, options.vertex_type, options.vertex_stride)?;
            read_thread_config(options.thread_count, None)?.run(|| mesh.deformed(&vertices, rebuild)).map(Shape::from)
        })
    })
}

/// Describes a mesh and its tree, which it traverses once. Returns `VDE_OK`. A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_get_info(mesh: *const vde_shape, out: *mut vde_mesh_info) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let (mesh, out) = (borrow_mesh(mesh)?, required(out).about("out")?);
        let TreeInfo { nodes, leaves, depth, cost } = mesh.tree_info();
        out.write(vde_mesh_info {
            vert_count: mesh.source().vertex_count,
            tri_count: mesh.triangle_count(),
            node_count: nodes,
            leaf_count: leaves,
            bytes: mesh.bytes() + mesh.brep().map_or(0, |brep| brep.bytes()),
            sah_cost: cost,
            depth,
            builder: mesh.source().build_options.builder as u32,
            refit_count: mesh.refits(),
            reserved: [0; 5],
        });
        Ok(VDE_OK)
    })
}
