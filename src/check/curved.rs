//! The check where a native shape is curved, and neither is a mesh with faces. Support points give their distance.

use super::classify::{Evidence, SignedGap, Verdict};
use super::faces::SolidPair;
use super::support;
use super::tolerances::CheckTolerances;
use crate::convex::{self, Convex, PosedConvex, pair};
use crate::math::{Pose, Vec3, max, min};
use crate::mesh::Separation;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};
use crate::shape::{PosedShape, PosedShapeKind, directions};

/// `near` is their distance, if that is within reach.
pub fn evidence(
    a: PosedShape,
    b: PosedShape,
    near: Option<Separation>,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Evidence>> {
    let gap = |closest: Separation| -> Result<Evidence> {
        let normal = match closest.direction(tolerances.depth.rounding_tolerance) {
            Some(direction) => direction,
            None => touching_normal([a, b], &closest, context)?,
        };
        let gap = SignedGap::of_gap(closest.distance, [0.0; 2], tolerances.deflection);
        Ok(Evidence { verdict: Verdict::Gap { closest, normal }, gap })
    };
    if near.is_none_or(|near| near.distance > 0.0) && is_inside([a, b], context)? == Some(false) {
        return near.map(gap).transpose();
    }
    if are_known_by_faces([a, b]) {
        let deepest = SolidPair::new([a, b], tolerances.depth.rounding_tolerance, context)?.deepest(tolerances)?;
        return match deepest.clash(|| surface_distance(a, b, context))? {
            None => Ok(deepest.contact(near.map(gap).transpose()?)),
            clash => Ok(clash),
        };
    }
    let Some((witness, is_duplicate)) = support::deepest(a, b, tolerances, context)? else {
        let is_buried = is_inside([a, b], context)? == Some(true);
        let bounded = |found: Evidence| {
            let [distance, depth] = if is_buried { [0.0, found.gap.value] } else { [found.gap.value, 0.0] };
            Evidence {
                gap: SignedGap::of_gap(distance, [depth, tolerances.depth.tolerance], tolerances.deflection),
                ..found
            }
        };
        return Ok(near.map(gap).transpose()?.map(bounded));
    };
    let distance = if is_duplicate { 0.0 } else { surface_distance(a, b, context)? };
    let gap = SignedGap::of_clash(&witness, tolerances.deflection, !tolerances.depth.is_first_enough);
    Ok(Some(Evidence { verdict: Verdict::Overlap { witness, distance, is_duplicate }, gap }))
}

/// Whether neither shape is known by its support points alone.
pub fn are_known_by_faces(shapes: [PosedShape; 2]) -> bool {
    shapes.iter().all(|posed| posed.shape.has_faces() || !posed.shape.is_curved())
}

/// For shapes that do not meet. A convex shape is then wholly on one side of a closed mesh. `None` for an open one.
fn is_inside(shapes: [PosedShape; 2], context: &Context) -> Result<Option<bool>> {
    for side in 0..2 {
        if let (PosedShapeKind::Mesh(_), PosedShapeKind::Convex(body)) = (shapes[side].kind(), shapes[1 - side].kind())
        {
            let solid = shapes[side].solid(context)?;
            let point = body.support(&Vec3::x())?;
            return Ok(solid.solid.is_closed().then(|| solid.contains(&point)));
        }
    }
    Ok(Some(false))
}

/// The direction in which a convex shape comes off another, or off a mesh's triangle, most easily.
fn touching_normal(shapes: [PosedShape; 2], closest: &Separation, context: &Context) -> Result<Vec3> {
    let triangle = match closest.triangles.iter().position(Option::is_some) {
        Some(side) => {
            Convex::triangle(&shapes[side].solid(context)?.posed_triangle(closest.triangles[side].unwrap_or(0)))
        }
        None => Convex::POINT,
    };
    let [a, b] = shapes.map(|posed| match posed.kind() {
        PosedShapeKind::Convex(body) => body,
        _ => PosedConvex { shape: &triangle, pose: &Pose::IDENTITY },
    });
    Ok(pair::contact(a, b, None)?.normal)
}

/// The distance between the surfaces of two shapes that clash, which is positive if one is inside the other.
fn surface_distance(a: PosedShape, b: PosedShape, context: &Context) -> Result<f64> {
    match (a.kind(), b.kind()) {
        (PosedShapeKind::Convex(a), PosedShapeKind::Convex(b)) => {
            Ok(max(containment_clearance(a, b, context)?, containment_clearance(b, a, context)?))
        }
        (PosedShapeKind::Mesh(mesh), PosedShapeKind::Convex(body))
        | (PosedShapeKind::Convex(body), PosedShapeKind::Mesh(mesh)) => {
            // Depth in a convex shape is concave, so a triangle inside one is shallowest at a corner.
            let mut least = f64::INFINITY;
            query::visit_near(mesh, body, least, |_, corners, triangle| {
                context.check_now()?;
                match pair::proximity(body, triangle, f64::INFINITY)? {
                    Some(near) if near.distance > 0.0 => least = min(least, near.distance),
                    _ => corners.iter().try_for_each(|corner| {
                        convex::point::contact(body, corner).map(|c| least = min(least, -c.gap))
                    })?,
                }
                Ok((least > 0.0).then_some(least))
            })?;
            Ok(max(least, 0.0))
        }
        _ => unreachable!("a mesh is not curved, and a compound is checked by its leaves"),
    }
}

/// How far `inner` is from getting out of `outer`, or 0: the least, over all directions, by which `outer` reaches
/// farther. From each of the best few directions of a grid, the point of `inner` and the normal of `outer` improve
/// each other in turn.
fn containment_clearance(inner: PosedConvex, outer: PosedConvex, context: &Context) -> Result<f64> {
    let margin = |dir: &Vec3| -> Result<f64> { Ok(dir.dot(&(outer.support(dir)? - inner.support(dir)?))) };
    let mut starts: Vec<(f64, Vec3)> = memory::try_collect(directions(5).map(|dir| Ok((margin(&dir)?, dir))))?;
    sort::by(&mut starts, |x, y| x.0.total_cmp(&y.0))?;
    let mut least = starts[0].0;
    for &(mut last, mut dir) in &starts[..8] {
        for _ in 0..64 {
            context.check_now()?;
            if least <= 0.0 {
                return Ok(0.0);
            }
            dir = convex::point::contact(outer, &inner.support(&dir)?)?.normal;
            let next = margin(&dir)?;
            least = min(least, next);
            if next >= last {
                break;
            }
            last = next;
        }
    }
    Ok(max(least, 0.0))
}
