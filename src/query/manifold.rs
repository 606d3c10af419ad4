//! Contact manifolds, for hosts that simulate.

use super::mesh_convex::visit_near;
use crate::convex::manifold::{self, Manifold};
use crate::convex::{Body, Contact, Convex, pair};
use crate::error::Result;
use crate::exact;
use crate::math::{self, Pose, Triangle, Vec3, largest, pow2};
use crate::memory::TryPush;
use crate::mesh::Posed;

/// The contacts of a convex shape with each triangle of a mesh, by index. Normals point away from the mesh.
///
/// Taken alone, a triangle pushes sideways on a shape that slides over its edge. Such a normal is false when the
/// mesh goes on in that direction, and the triangle's own normal is used instead. That is judged from the triangles
/// at the point of contact, so it holds for soups and T-junctions too.
pub fn on_mesh(mesh: Posed, body: Body, max_gap: f64) -> Result<Vec<(u32, Manifold)>> {
    let mut manifolds = Vec::new();
    let mut shallowest: Option<(u32, Contact)> = None;
    visit_near(mesh, body, max_gap, |index, corners, triangle| {
        if pair::proximity(body, triangle, max_gap)?.is_none() {
            return Ok(Some(max_gap));
        }
        let contact = pair::contact(triangle, body, None)?;
        if contact.gap > max_gap {
            return Ok(Some(max_gap));
        }
        let [a, b, c] = corners;
        let facing = exact::unit_normal(a, b, c).map(|normal| normal * 1f64.copysign(normal.dot(&(body.centre() - a))));
        let manifold = match facing {
            Some(normal) if normal.dot(&contact.normal) > 1.0 - FLAT * FLAT / 2.0 => {
                manifold::of_contact(triangle, body, &Contact { normal, ..contact }, max_gap)?
            }
            _ if !goes_on(mesh, (index, corners), facing, &contact)? => {
                manifold::of_contact(triangle, body, &contact, max_gap)?
            }
            Some(normal) => manifold::along(triangle, body, &normal, max_gap)?,
            None => Manifold::new(),
        };
        if !manifold.is_empty() {
            manifolds.try_push((index, manifold))?;
        } else if shallowest.is_none_or(|(first, least)| (contact.gap.abs(), index) < (least.gap.abs(), first)) {
            shallowest = Some((index, contact));
        }
        Ok(Some(max_gap))
    })?;
    // A shape that is in reach of the mesh always gets some contact.
    if let Some((index, contact)) = shallowest.filter(|_| manifolds.is_empty()) {
        manifolds.try_push((index, [contact].into_iter().collect()))?;
    }
    manifolds.sort_unstable_by_key(|manifold| manifold.0);
    Ok(manifolds)
}

/// Surfaces that meet at less than this angle are one flat surface. It is above the error of a curved shape's normal.
const FLAT: f64 = pow2(-10);

/// Whether some triangle at the contact's point on the mesh rises from there along the normal.
fn goes_on(mesh: Posed, (own_index, own): (u32, &Triangle), facing: Option<Vec3>, contact: &Contact) -> Result<bool> {
    let at = &contact.point_a;
    let size = largest(&(own[1] - own[0])).max(largest(&(own[2] - own[0])));
    // Wide enough for the seams of a mesh that was stored in single precision.
    let reach = pow2(-20) * size + pow2(-44) * largest(at);
    let point = Body { shape: &Convex::POINT, pose: &Pose::at(at) };
    visit_near(mesh, point, reach, |index, corners, triangle| {
        let climbs = |corner: &Vec3, up: &Vec3, slope: f64| {
            up.dot(&(corner - at)) > slope * math::length(&(corner - at)) + reach
        };
        let is_level =
            |up: Vec3| corners.iter().all(|corner| !climbs(corner, &up, FLAT) && !climbs(corner, &-up, FLAT));
        // The normal of a curved shape leans a little along a ridge. That excuse does not hold within one plane.
        let slope = if index != own_index && facing.is_some_and(is_level) { 0.0 } else { FLAT };
        let rises = |corner: &Vec3| climbs(corner, &contact.normal, slope);
        let is_beyond = corners.iter().any(rises) && pair::proximity(point, triangle, reach)?.is_some();
        Ok((!is_beyond).then_some(reach))
    })
}
