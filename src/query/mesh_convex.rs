//! A mesh against a convex shape: each triangle near the shape is taken as a convex shape itself.

use crate::convex::{Convex, PosedConvex, pair};
use crate::math::{Pose, Triangle, pow2};
use crate::mesh::{PosedMesh, Separation, TieBreaker};
use crate::runtime::context::Context;
use crate::runtime::error::Result;

/// Passes `visit` each triangle that may be within `max_distance` of the body. `visit` returns the new limit, or `None`
/// to stop. Returns whether it stopped.
pub fn visit_near(
    mesh: PosedMesh,
    body: PosedConvex,
    max_distance: f64,
    mut visit: impl FnMut(u32, &Triangle, PosedConvex) -> Result<Option<f64>>,
) -> Result<bool> {
    let margin = margin(mesh, body);
    let widened = |max_distance: f64| max_distance * (1.0 + ERROR) + margin + body.shape.radius;
    mesh.visit_near(&body.shape.bounds, body.pose, widened(max_distance), &mut |index, corners| {
        let triangle = PosedConvex { shape: &Convex::triangle(corners), pose: &Pose::IDENTITY };
        Ok(visit(index, corners, triangle)?.map(widened))
    })
}

/// Twice the error of a distance from GJK is below this fraction of the two sizes and that distance.
const ERROR: f64 = pow2(-27);

/// Twice the error of any triangle's distance from the body, except for the part that grows with the distance.
fn margin(mesh: PosedMesh, body: PosedConvex) -> f64 {
    let (bounds, shape) = (mesh.mesh.bounds(), body.shape);
    let rounding = mesh.pose.rounding(bounds.magnitude()) + body.rounding();
    let fraction = if shape.has_flat_core() { pow2(-39) } else { ERROR };
    fraction * (shape.size() + bounds.longest_side()) + 128.0 * rounding
}

pub fn intersect(mesh: PosedMesh, body: PosedConvex) -> Result<bool> {
    visit_near(mesh, body, 0.0, |_, _, triangle| Ok((!pair::intersect(body, triangle)?).then_some(0.0)))
}

/// The closest points, with the mesh as the first shape, if they are at most `limit` apart.
pub fn distance(mesh: PosedMesh, body: PosedConvex, limit: f64, context: &Context) -> Result<Option<Separation>> {
    let separation = |index: u32, found: pair::Proximity| Separation {
        distance: found.distance,
        points: [found.points[1], found.points[0]],
        triangles: [Some(index), None],
    };
    let (mut ties, margin) = (TieBreaker::new(f64::INFINITY), margin(mesh, body));
    let mut first_intersecting: Option<Separation> = None;
    visit_near(mesh, body, limit, |index, _, triangle| {
        context.check_now()?;
        let max_distance = |ties: &TieBreaker<u32, Separation>| limit.min(ties.upper_bound());
        if first_intersecting.is_none_or(|first| Some(index) < first.triangles[0]) {
            let max_distance =
                if first_intersecting.is_some() { 0.0 } else { max_distance(&ties) * (1.0 + ERROR) + margin };
            match pair::proximity(body, triangle, max_distance)? {
                Some(found) if found.distance == 0.0 => first_intersecting = Some(separation(index, found)),
                Some(found) if found.distance <= limit => {
                    ties.offer(found.distance, found.error, index, separation(index, found))?
                }
                _ => {}
            }
        }
        Ok(Some(if first_intersecting.is_some() { 0.0 } else { max_distance(&ties) }))
    })?;
    Ok(first_intersecting.or(ties.winner()))
}
