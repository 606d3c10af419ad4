//! The true faces that a mesh was made from, in the terms of STEP (ISO 10303-42).

use super::arguments::{check_count, check_flags, read_growable, read_options, required, slice, write_hit};
use super::boundary::{Host, boundary};
use super::mesh::{borrow_mesh, read_mesh, vde_mesh_options};
use super::shape::{create, vde_shape};
use super::status::vde_status;
use super::types::vde_vec3;
use crate::brep::{
    self, Analytic, Axis, BrepInput, Curve, EdgeInput, FaceInput, Item, Knots, SplineCurve, SplineSurface, Surface,
};
use crate::math::Vec3;
use crate::mesh::Mesh;
use crate::runtime::error::{About, Error, Result, fail};
use crate::runtime::memory;
use crate::shape::Shape;
use crate::solid::SolidMesh;
use libc::{c_char, c_void};

/// For `vde_surface.kind`: the face is its triangles.
pub const VDE_SURFACE_NONE: u32 = 0;
/// Through `origin`, at right angles to `axis`.
pub const VDE_SURFACE_PLANE: u32 = 1;
/// Of `radius`, about the line through `origin` along `axis`.
pub const VDE_SURFACE_CYLINDER: u32 = 2;
/// About that line. It has `radius` at `origin`, and widens along `axis` by `semi_angle`, in radians.
pub const VDE_SURFACE_CONE: u32 = 3;
/// Of `radius`, about `origin`.
pub const VDE_SURFACE_SPHERE: u32 = 4;
/// The points at `minor_radius` from a circle of `radius` about `origin` and `axis`.
pub const VDE_SURFACE_TORUS: u32 = 5;
/// `spline`. Its triangles need `corner_uvs`.
pub const VDE_SURFACE_NURBS: u32 = 6;

/// For `vde_curve.kind`: through `origin`, along `axis`.
pub const VDE_CURVE_LINE: u32 = 1;
/// Of `radius`, about `origin` and `axis`.
pub const VDE_CURVE_CIRCLE: u32 = 2;
/// About `origin` and `axis`, with `radius` along `ref_direction` and `minor_radius` across it.
pub const VDE_CURVE_ELLIPSE: u32 = 3;
/// `spline`. Its edge needs `parameters`.
pub const VDE_CURVE_NURBS: u32 = 4;

/// One parameter of a NURBS.
#[repr(C)]
pub struct vde_knots {
    /// From 1 to 25.
    pub degree: u32,
    /// 0 as in STEP, where there are `control_point_count + degree + 1` knots, counted with their multiplicities.
    /// 1 as in Open CASCADE: the knots span one period, with one multiplicity at both ends, and there are as many
    /// control points as knots before the last. The first `degree + 1` shape the first span, and they wrap round.
    pub is_periodic: u32,
    pub control_point_count: usize,
    /// In order, from the least.
    pub values: *const f64,
    /// One for each value, or NULL if knots are repeated in `values`.
    pub multiplicities: *const u32,
    pub count: usize,
}

/// A B-spline curve or surface, which is rational if it has weights.
#[repr(C)]
pub struct vde_nurbs {
    /// Along u and along v. A curve has only the first.
    pub knots: [vde_knots; 2],
    /// On a surface, the index along v changes faster. They are not multiplied by their weights.
    pub control_points: *const vde_vec3,
    /// One for each control point, all positive, or NULL.
    pub weights: *const f64,
}

/// The surface of a face. Which way it faces does not matter. A kind reads only the fields that it names.
#[repr(C)]
pub struct vde_surface {
    /// `VDE_SURFACE_*`.
    pub kind: u32,
    /// Must be 0.
    pub reserved: u32,
    pub origin: vde_vec3,
    /// Of any length but zero.
    pub axis: vde_vec3,
    pub radius: f64,
    pub minor_radius: f64,
    pub semi_angle: f64,
    pub spline: vde_nurbs,
}

/// The curve of an edge. A kind reads only the fields that it names.
#[repr(C)]
pub struct vde_curve {
    /// `VDE_CURVE_*`.
    pub kind: u32,
    /// Must be 0.
    pub reserved: u32,
    pub origin: vde_vec3,
    /// Of any length but zero, as `ref_direction` is.
    pub axis: vde_vec3,
    pub ref_direction: vde_vec3,
    pub radius: f64,
    pub minor_radius: f64,
    pub spline: vde_nurbs,
}

/// The part of a surface that some triangles cover, up to the curves of its edges.
#[repr(C)]
pub struct vde_face {
    pub surface: vde_surface,
    /// How far the surface may be from the true one, by the model's tolerance or by a conversion. It counts in
    /// `gap_error`.
    pub tolerance: f64,
    /// How far the triangles may be from the true face. It counts only if there is no surface, or that is refused.
    pub deflection: f64,
}

/// An edge, and the sides of triangles that follow it.
#[repr(C)]
pub struct vde_edge {
    pub curve: vde_curve,
    /// How far the curve may be from the true edge. It counts in `gap_error`.
    pub tolerance: f64,
    /// Indices of the mesh's vertices from one end to the other, numbered from `index_base`. Vertices with equal
    /// coordinates are the same, so those of either face will do.
    pub vertices: *const u32,
    /// For a NURBS, the curve's parameter at each of those. Otherwise it may be NULL.
    pub parameters: *const f64,
    pub vertex_count: usize,
}

/// Receives a face whose surface is refused or an edge whose curve is, and the cause. The other index is
/// `VDE_NO_INDEX`. If it returns 0, the mesh is made without that surface or curve.
pub type vde_refusal_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, face: u32, edge: u32, cause: *const c_char) -> i32>;

/// The true faces of a mesh. All of it is copied.
#[repr(C)]
pub struct vde_brep {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// For each triangle, an index into `faces` or `VDE_NO_INDEX`.
    pub triangle_faces: *const u32,
    /// For each triangle, u and v at each of its three corners. Only those on a NURBS are read, so it may be NULL.
    pub corner_uvs: *const f64,
    pub faces: *const vde_face,
    pub face_count: usize,
    /// Where a face ends and no edge is given, the sides stand for it, and how far they may be off counts as an error.
    /// So straight edges may be left out.
    pub edges: *const vde_edge,
    pub edge_count: usize,
    /// If it is NULL, the first refusal is the call's error.
    pub refused: vde_refusal_fn,
    pub user: *mut c_void,
}

/// The most faces, edges, or vertices along one edge.
const MAX_ITEMS: usize = 1 << 29;

/// An array that may be NULL, and is then empty.
unsafe fn optional_slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: the caller's contract.
    unsafe { slice(pointer, if pointer.is_null() { 0 } else { count }, name) }
}

impl vde_knots {
    unsafe fn read(&self) -> Result<Knots> {
        check_flags(self.is_periodic, 1, "is_periodic")?;
        // SAFETY: the caller's contract.
        let (values, multiplicities) = unsafe {
            (
                slice(self.values, self.count, "values")?,
                optional_slice(self.multiplicities, self.count, "multiplicities")?,
            )
        };
        Knots::new(self.degree as usize, values, multiplicities, self.is_periodic != 0, self.control_point_count)
    }
}

impl vde_nurbs {
    unsafe fn net<'a>(&self, count: usize) -> Result<(&'a [Vec3], &'a [f64])> {
        brep::check_control_point_count(count)?;
        // SAFETY: the caller's contract. A `Vec3` is three doubles.
        unsafe {
            Ok((
                slice(self.control_points.cast(), count, "control_points")?,
                optional_slice(self.weights, count, "weights")?,
            ))
        }
    }

    unsafe fn surface(&self) -> Result<SplineSurface> {
        // SAFETY: the caller's contract.
        unsafe {
            let knots = [self.knots[0].read().about("along u")?, self.knots[1].read().about("along v")?];
            let (points, weights) = self.net(knots[0].count * knots[1].count)?;
            SplineSurface::new(knots, points, weights)
        }
    }

    unsafe fn curve(&self) -> Result<SplineCurve> {
        // SAFETY: the caller's contract.
        unsafe {
            let knots = self.knots[0].read()?;
            let (points, weights) = self.net(knots.count)?;
            SplineCurve::new(knots, points, weights)
        }
    }
}

fn vector(v: &vde_vec3) -> Vec3 {
    Vec3::new(v.x, v.y, v.z)
}

impl vde_surface {
    unsafe fn read(&self) -> Result<Option<Surface>> {
        check_flags(self.reserved, 0, "reserved")?;
        let axis = || Axis::new(vector(&self.origin), &vector(&self.axis));
        let analytic = match self.kind {
            VDE_SURFACE_NONE => return Ok(None),
            VDE_SURFACE_PLANE => Analytic::Plane(axis()?),
            VDE_SURFACE_CYLINDER => Analytic::cylinder(axis()?, self.radius)?,
            VDE_SURFACE_CONE => Analytic::cone(axis()?, self.radius, self.semi_angle)?,
            VDE_SURFACE_SPHERE => Analytic::sphere(vector(&self.origin), self.radius)?,
            VDE_SURFACE_TORUS => Analytic::torus(axis()?, self.radius, self.minor_radius)?,
            // SAFETY: the caller's contract.
            VDE_SURFACE_NURBS => return unsafe { self.spline.surface() }.map(|spline| Some(Surface::Spline(spline))),
            other => fail!(Invalid, "kind: is {other}, which is no VDE_SURFACE_* value"),
        };
        Ok(Some(Surface::Analytic(analytic)))
    }
}

impl vde_curve {
    unsafe fn read(&self) -> Result<Curve> {
        check_flags(self.reserved, 0, "reserved")?;
        let axis = || Axis::new(vector(&self.origin), &vector(&self.axis));
        match self.kind {
            VDE_CURVE_LINE => axis().map(Curve::Line),
            VDE_CURVE_CIRCLE => Curve::circle(axis()?, self.radius),
            VDE_CURVE_ELLIPSE => {
                Curve::ellipse(axis()?, &vector(&self.ref_direction), [self.radius, self.minor_radius])
            }
            // SAFETY: the caller's contract.
            VDE_CURVE_NURBS => unsafe { self.spline.curve() }.map(Curve::Spline),
            other => fail!(Invalid, "kind: is {other}, which is no VDE_CURVE_* value"),
        }
    }
}

impl vde_edge {
    unsafe fn read(&self, vertices: &[Vec3], base: u32) -> Result<EdgeInput> {
        check_count(self.vertex_count, MAX_ITEMS, "vertex_count")?;
        // SAFETY: the caller's contract.
        let (curve, indices, parameters) = unsafe {
            let count = self.vertex_count;
            (
                self.curve.read(),
                slice(self.vertices, count, "vertices")?,
                optional_slice(self.parameters, count, "parameters")?,
            )
        };
        let point = |(at, &index): (usize, &u32)| match vertices.get((index as usize).wrapping_sub(base as usize)) {
            Some(&point) => Ok(point),
            None => fail!(Index, "vertices[{at}]: there is no vertex {index} among {}", vertices.len()),
        };
        let (points, parameters) =
            (memory::try_collect(indices.iter().enumerate().map(point))?, memory::collect(parameters.iter().copied())?);
        Ok(EdgeInput { curve, tolerance: self.tolerance, points, parameters })
    }
}

/// Gives a mesh the faces that the host describes. `vertices` are those that it was made from.
unsafe fn attach(mesh: Mesh, brep: &vde_brep, vertices: &[Vec3], base: u32, host: Host) -> Result<SolidMesh> {
    // SAFETY: the caller's contract. The host vouches for its function. Two doubles are a `Uv`.
    unsafe {
        let count = mesh.triangle_count();
        check_flags(brep.reserved, 0, "reserved")?;
        check_count(brep.face_count, MAX_ITEMS, "face_count")?;
        check_count(brep.edge_count, MAX_ITEMS, "edge_count")?;
        let read_face = |face: &vde_face| FaceInput {
            surface: face.surface.read().transpose(),
            tolerance: face.tolerance,
            deflection: face.deflection,
        };
        let edges = slice(brep.edges, brep.edge_count, "edges")?.iter().enumerate();
        let input = BrepInput {
            triangle_faces: slice(brep.triangle_faces, count, "triangle_faces")?,
            uvs: optional_slice(brep.corner_uvs.cast(), count, "corner_uvs")?,
            faces: memory::collect(slice(brep.faces, brep.face_count, "faces")?.iter().map(read_face))?,
            edges: memory::try_collect(edges.map(|(at, edge)| edge.read(vertices, base).about_item("edges", at)))?,
        };
        let mut fault = |item: Item, error: Error| {
            let (name, at, [face, edge]) = match item {
                Item::Face(at) => ("faces", at, [at as u32, u32::MAX]),
                Item::Edge(at) => ("edges", at, [u32::MAX, at as u32]),
            };
            let cause = format!("{error}\0");
            match brep.refused.map(|refused| host.call(|| refused(brep.user, face, edge, cause.as_ptr().cast()))) {
                Some(0) => Ok(()),
                _ => Err(error).about_item(name, at),
            }
        };
        SolidMesh::with_faces(mesh, input, &mut fault)
    }
}

/// `vde_shape_new_mesh` for triangles with the true faces that they were made from. The check is then that of the true
/// solid. Rays, casts and the other queries stay on the triangles.
///
/// `options->deflection` is that of the triangles that have no face.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_shape_new_brep(
    verts: *const vde_vec3,
    vert_count: usize,
    indices: *const u32,
    tri_count: usize,
    brep: *const vde_brep,
    options: *const vde_mesh_options,
    out: *mut *mut vde_shape,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|host| unsafe {
        create(out, || {
            let (brep, options) =
                (read_growable(required(brep).about("brep")?.as_ptr(), "brep")?, read_options(options)?);
            let (mesh, vertices) = read_mesh(verts, vert_count, indices, tri_count, &options)?;
            attach(mesh, &brep, &vertices, options.index_base, host).map(Shape::Mesh).about("brep")
        })
    })
}

/// The face of a triangle, as it was given in `triangle_faces`. `VDE_MISS` if it has none, and for `VDE_NO_INDEX`.
///
/// A convex shape is `VDE_ERR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_mesh_triangle_face(mesh: *const vde_shape, triangle: u32, face: *mut u32) -> vde_status {
    // SAFETY: the header's rules for pointers.
    boundary(&|_| unsafe {
        let mesh = borrow_mesh(mesh)?;
        if triangle != u32::MAX && triangle as usize >= mesh.triangle_count() {
            fail!(Index, "triangle: there is no triangle {triangle} among {}", mesh.triangle_count());
        }
        Ok(write_hit(face, mesh.brep().map(|brep| brep.face_of(triangle)).filter(|&found| found != brep::NO_FACE)))
    })
}
