//! Queries that take a mesh as a solid, so that a shape inside it overlaps it.

use super::{cancellable_distance, compound};
use crate::math::{Aabb, Vec3};
use crate::mesh::{self, Separation};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, PosedShapeKind, has_compound};

/// For two leaves whose surfaces do not meet: a mesh that has some of the other shape inside it, and a point of that.
pub fn containment(shapes: [PosedShape; 2], context: &Context) -> Result<Option<(usize, Separation)>> {
    for (side, outer) in shapes.into_iter().enumerate() {
        let (Some(mesh), inner) = (outer.shape.mesh(), shapes[1 - side]) else { continue };
        let bounds = outer.shape.loose_bounds(outer.pose);
        if !bounds.meets(&inner.shape.loose_bounds(inner.pose)) {
            continue;
        }
        let try_point = |point: Vec3, triangle: Option<u32>| -> Result<Option<(usize, Separation)>> {
            let local = outer.pose.inverse_rotation() * (point - outer.pose.translation());
            // A point that is apart from the surface is well inside the box, or else the rounding of this is no matter.
            let may_be_inside =
                mesh.bounds().grown(outer.pose.rounding(bounds.magnitude())).meets(&Aabb::of_point(&local));
            let mut triangles = [triangle; 2];
            triangles[side] = None;
            let is_inside = may_be_inside && outer.solid(context)?.contains(&point);
            Ok(is_inside.then_some((side, Separation { distance: 0.0, points: [point; 2], triangles })))
        };
        let found = match inner.kind() {
            PosedShapeKind::Convex(body) => try_point(body.support(&Vec3::z())?, None)?,
            _ => {
                let solid = inner.solid(context)?;
                let corner = |index: u32| inner.pose.apply(&solid.topology.triangle(index)[0]);
                let tries = solid.solid.components.iter().map(|&index| try_point(corner(index), Some(index)));
                tries.filter_map(Result::transpose).next().transpose()?
            }
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The closest points, if they are at most `limit` apart. Solids that overlap have a point in common.
pub fn distance(a: PosedShape, b: PosedShape, limit: f64, context: &Context) -> Result<Option<Separation>> {
    if has_compound([a, b]) {
        return compound::nearest([a, b], limit, &mut |a, b, limit| distance(a, b, limit, context));
    }
    match cancellable_distance(a, b, limit, context)? {
        Some(touching) if touching.distance == 0.0 => Ok(Some(touching)),
        apart => Ok(containment([a, b], context)?.map(|inside| inside.1).or(apart)),
    }
}

/// Whether [`distance`] would find any.
pub fn is_within(a: PosedShape, b: PosedShape, limit: f64, context: &Context) -> Result<bool> {
    let are_near = match (a.kind(), b.kind()) {
        (PosedShapeKind::Mesh(a), PosedShapeKind::Mesh(b)) => mesh::is_within(a, b, limit, context)?,
        _ if has_compound([a, b]) => return compound::any([a, b], limit, &|a, b| is_within(a, b, limit, context)),
        _ if limit == 0.0 => super::intersect(a, b)?,
        _ => cancellable_distance(a, b, limit, context)?.is_some(),
    };
    Ok(are_near || containment([a, b], context)?.is_some())
}
