//! Queries on shapes of any kind. A mesh is a surface here, and a convex shape is a solid.

pub mod compound;
pub mod manifold;
mod mesh_convex;
pub mod raycast;
pub mod signed_distance;
pub mod solids;
#[cfg(test)]
mod tests;

pub use mesh_convex::visit_near;

use crate::convex::{Convex, PosedConvex, pair};
use crate::math::{Pose, Vec3};
use crate::mesh::{self, PosedMesh, Separation};
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::shape::{PosedShape, PosedShapeKind, Shape};

pub fn intersect(a: PosedShape, b: PosedShape) -> Result<bool> {
    match (a.kind(), b.kind()) {
        (PosedShapeKind::Mesh(a), PosedShapeKind::Mesh(b)) => Ok(mesh::intersect(a, b)),
        (PosedShapeKind::Convex(a), PosedShapeKind::Convex(b)) => pair::intersect(a, b),
        (PosedShapeKind::Mesh(mesh), PosedShapeKind::Convex(body))
        | (PosedShapeKind::Convex(body), PosedShapeKind::Mesh(mesh)) => mesh_convex::intersect(mesh, body),
        _ => compound::any([a, b], 0.0, &intersect),
    }
}

/// The closest points of two shapes, if they are at most `limit` apart.
#[inline(always)]
pub fn distance(a: PosedShape, b: PosedShape, limit: f64) -> Result<Option<Separation>> {
    cancellable_distance(a, b, limit, &Context::default())
}

#[inline(always)]
pub fn cancellable_distance(a: PosedShape, b: PosedShape, limit: f64, context: &Context) -> Result<Option<Separation>> {
    match (a.kind(), b.kind()) {
        (PosedShapeKind::Mesh(a), PosedShapeKind::Mesh(b)) => mesh::distance(a, b, limit, context),
        (PosedShapeKind::Convex(a), PosedShapeKind::Convex(b)) => {
            let found = pair::proximity(a, b, limit)?.filter(|found| found.distance <= limit);
            Ok(found.map(|found| Separation { distance: found.distance, points: found.points, triangles: [None; 2] }))
        }
        (PosedShapeKind::Mesh(a), PosedShapeKind::Convex(b)) => mesh_convex::distance(a, b, limit, context),
        (PosedShapeKind::Convex(a), PosedShapeKind::Mesh(b)) => {
            Ok(mesh_convex::distance(b, a, limit, context)?.map(Separation::swapped))
        }
        _ => compound::distance([a, b], limit, context),
    }
}

/// [`distance`] for a shape and a point, which is the second of the two.
pub fn closest_point(shape: PosedShape, point: &Vec3, limit: f64) -> Result<Option<Separation>> {
    let found = distance(shape, PosedShape { shape: &Convex::POINT.into(), pose: &Pose::at(point) }, limit)?;
    let on_shape = |found: &Separation| if found.distance == 0.0 { *point } else { found.points[0] };
    Ok(found.map(|found| Separation { points: [on_shape(&found), *point], ..found }))
}

/// Whether a point is in a shape or on its surface. For this query alone, a mesh is a solid.
pub fn contains(posed: PosedShape, point: &Vec3) -> Result<bool> {
    match posed.shape {
        Shape::Mesh(mesh) => mesh.contains(posed.pose, point),
        Shape::Convex(_) => Ok(closest_point(posed, point, 0.0)?.is_some()),
        Shape::Compound(_) => {
            let at = PosedShape { shape: &Convex::POINT.into(), pose: &Pose::at(point) };
            compound::any([posed, at], 0.0, &|leaf, _| contains(leaf, point))
        }
    }
}

/// The shape as a mesh, or an error that names the argument `name`.
pub fn as_mesh<'a>(posed: PosedShape<'a>, name: &str) -> Result<PosedMesh<'a>> {
    match posed.kind() {
        PosedShapeKind::Mesh(mesh) => Ok(mesh),
        PosedShapeKind::Convex(_) => fail!(Invalid, "{name}: is a convex shape, but must be a mesh"),
        PosedShapeKind::Compound => fail!(Invalid, "{name}: is a compound, but must be a mesh"),
    }
}

#[inline(always)]
pub fn as_convex<'a>(posed: PosedShape<'a>, name: &str) -> Result<PosedConvex<'a>> {
    match posed.kind() {
        PosedShapeKind::Convex(body) => Ok(body),
        PosedShapeKind::Mesh(_) => fail!(Invalid, "{name}: is a mesh, but must be a convex shape"),
        PosedShapeKind::Compound => fail!(Invalid, "{name}: is a compound, but must be a convex shape"),
    }
}
