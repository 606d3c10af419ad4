//! Queries on shapes of any kind. A mesh is a surface here, and a convex shape is a solid.

pub mod manifold;
mod mesh_convex;
pub mod raycast;
#[cfg(test)]
mod tests;

pub use mesh_convex::visit_near;

use crate::convex::{Body, Convex, pair};
use crate::error::{Result, fail};
use crate::math::{Pose, Vec3};
use crate::mesh::{self, Posed, Separation};
use crate::pulse::Pulse;
use crate::shape::{Kind, Placed};

pub fn intersect(a: Placed, b: Placed) -> Result<bool> {
    match (a.kind(), b.kind()) {
        (Kind::Mesh(a), Kind::Mesh(b)) => Ok(mesh::intersect(a, b)),
        (Kind::Convex(a), Kind::Convex(b)) => pair::intersect(a, b),
        (Kind::Mesh(mesh), Kind::Convex(body)) | (Kind::Convex(body), Kind::Mesh(mesh)) => {
            mesh_convex::intersect(mesh, body)
        }
    }
}

/// The closest points of two shapes, if they are at most `limit` apart.
#[inline(always)]
pub fn distance(a: Kind, b: Kind, limit: f64) -> Result<Option<Separation>> {
    cancellable_distance(a, b, limit, &Pulse::default())
}

#[inline(always)]
pub fn cancellable_distance(a: Kind, b: Kind, limit: f64, pulse: &Pulse) -> Result<Option<Separation>> {
    match (a, b) {
        (Kind::Mesh(a), Kind::Mesh(b)) => mesh::distance(a, b, limit, pulse),
        (Kind::Convex(a), Kind::Convex(b)) => {
            let found = pair::proximity(a, b, limit)?.filter(|found| found.distance <= limit);
            Ok(found.map(|found| Separation { distance: found.distance, points: found.points, triangles: [None; 2] }))
        }
        (Kind::Mesh(a), Kind::Convex(b)) => mesh_convex::distance(a, b, limit, pulse),
        (Kind::Convex(a), Kind::Mesh(b)) => Ok(mesh_convex::distance(b, a, limit, pulse)?.map(Separation::swapped)),
    }
}

/// The same for a shape and a point, which is the second of the two.
pub fn closest_point(shape: Kind, point: &Vec3, limit: f64) -> Result<Option<Separation>> {
    let found = distance(shape, Kind::Convex(Body { shape: &Convex::POINT, pose: &Pose::at(point) }), limit)?;
    let on_shape = |found: &Separation| if found.distance == 0.0 { *point } else { found.points[0] };
    Ok(found.map(|found| Separation { points: [on_shape(&found), *point], ..found }))
}

/// For the queries that take one kind of shape only. `name` is the argument's.
pub fn as_mesh<'a>(placed: Placed<'a>, name: &str) -> Result<Posed<'a>> {
    match placed.kind() {
        Kind::Mesh(mesh) => Ok(mesh),
        Kind::Convex(_) => fail!(Invalid, "{name}: is a convex shape, but must be a mesh"),
    }
}

#[inline(always)]
pub fn as_convex<'a>(placed: Placed<'a>, name: &str) -> Result<Body<'a>> {
    match placed.kind() {
        Kind::Convex(body) => Ok(body),
        Kind::Mesh(_) => fail!(Invalid, "{name}: is a mesh, but must be a convex shape"),
    }
}
