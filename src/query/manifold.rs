//! The contact manifolds of a convex shape with a mesh, for hosts that simulate.
//!
//! Taken alone, a triangle pushes a shape out by the shortest translation, which may be sideways over an internal edge,
//! or into the part that the triangle belongs to: the internal-edge problem. Such false normals are recognised from the
//! triangles around the contact and not from shared vertices, so soups and T-junctions are no different.

use super::mesh_convex::visit_near;
use crate::convex::manifold::{self, Manifold};
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::exact;
use crate::math::{self, Pose, Ray, Triangle, Vec3, max_abs, pow2};
use crate::mesh::{MeshRaycaster, PosedMesh};
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;

/// Surfaces at less than this angle to each other are one flat surface. It is above the error of a curved shape's
/// normal.
const FLAT: f64 = pow2(-10);

/// A triangle's contact with the shape, as if it were alone.
struct TriangleContact {
    index: u32,
    corners: Triangle,
    contact: Contact,
    /// The triangle's normal, on the side of the shape's centre.
    facing: Option<Vec3>,
}

/// The manifolds by triangle index. Normals point away from the mesh.
pub fn on_mesh(mesh: PosedMesh, body: PosedConvex, max_gap: f64) -> Result<Vec<(u32, Manifold)>> {
    let touches = touches(mesh, body, max_gap)?;
    let Some(deepest) = touches.iter().min_by(|a, b| a.contact.gap.total_cmp(&b.contact.gap)) else {
        return Ok(Vec::new());
    };
    // A triangle's own normal may replace a false one. Unless all the triangles' normals agree, it must not make the
    // shape seem far deeper than it is.
    let is_coplanar =
        |touch: &TriangleContact| touch.facing.zip(deepest.facing).is_none_or(|(a, b)| a.dot(&b) > 1.0 - FLAT);
    let least_gap = if touches.iter().all(is_coplanar) {
        f64::NEG_INFINITY
    } else {
        2.0 * deepest.contact.gap.min(0.0) - pow2(-20) * body.shape.size()
    };
    let (mut manifolds, mut too_deep) = (Vec::new(), None::<(u32, Manifold)>);
    let mut last: Option<(&TriangleContact, bool)> = None;
    for touch in touches.iter().filter(|touch| !is_hidden(mesh, body, touch)) {
        let TriangleContact { index, contact, facing, .. } = *touch;
        let triangle = PosedConvex { shape: &Convex::triangle(&touch.corners), pose: &Pose::IDENTITY };
        if let Some(normal) = facing.filter(|normal| normal.dot(&contact.normal) > 1.0 - FLAT * FLAT / 2.0) {
            manifolds
                .try_push((index, manifold::of_contact(triangle, body, &Contact { normal, ..contact }, max_gap)?))?;
            continue;
        }
        // All the triangles around one vertex ask the same question.
        let (asked, is_false) = match last.filter(|last| is_same_point(last.0, touch)) {
            Some(last) => last,
            None => (
                touch,
                contact.normal.dot(&(body.centre() - contact.point_a)) < 0.0 || is_internal_feature(mesh, touch)?,
            ),
        };
        last = Some((asked, is_false));
        let manifold = match facing {
            _ if !is_false => manifold::of_contact(triangle, body, &contact, max_gap)?,
            Some(normal) => manifold::along(triangle, body, &normal, max_gap)?,
            None => continue,
        };
        match manifold.first() {
            Some(first) if first.gap >= least_gap => manifolds.try_push((index, manifold))?,
            Some(first) if too_deep.as_ref().is_none_or(|other| first.gap > other.1[0].gap) => {
                too_deep = Some((index, manifold))
            }
            _ => {}
        }
    }
    // A shape within `max_gap` always gets some contact: that of a sharp tip may really be so deep.
    if manifolds.is_empty() {
        let plausible = too_deep.filter(|(_, manifold)| manifold[0].gap >= 16.0 * least_gap);
        manifolds.try_push(plausible.unwrap_or_else(|| (deepest.index, [deepest.contact].into_iter().collect())))?;
    }
    Ok(manifolds)
}

/// The contact of each triangle within `max_gap`, sorted by index.
fn touches(mesh: PosedMesh, body: PosedConvex, max_gap: f64) -> Result<Vec<TriangleContact>> {
    let mut touches = Vec::new();
    visit_near(mesh, body, max_gap, |index, corners, triangle| {
        let contact =
            pair::proximity(body, triangle, max_gap)?.map(|_| pair::contact(triangle, body, None)).transpose()?;
        if let Some(contact) = contact.filter(|contact| contact.gap <= max_gap) {
            let [a, b, c] = corners;
            let facing =
                exact::unit_normal(a, b, c).map(|normal| normal * 1f64.copysign(normal.dot(&(body.centre() - a))));
            touches.try_push(TriangleContact { index, corners: *corners, contact, facing })?;
        }
        Ok(Some(max_gap))
    })?;
    sort::by_key(&mut touches, |touch| touch.index)?;
    Ok(touches)
}

impl TriangleContact {
    /// Points this close count as one. That is wide enough for the seams of a mesh stored in single precision.
    fn resolution(&self) -> f64 {
        let [a, b, c] = self.corners;
        pow2(-20) * max_abs(&(b - a)).max(max_abs(&(c - a))) + pow2(-44) * max_abs(&self.contact.point_a)
    }
}

fn is_same_point(a: &TriangleContact, b: &TriangleContact) -> bool {
    max_abs(&(a.contact.point_a - b.contact.point_a)) <= a.resolution()
        && max_abs(&(a.contact.normal - b.contact.normal)) <= FLAT * FLAT
}

/// Whether other triangles lie between the shape's centre and this triangle, as a table's top does for its side.
fn is_hidden(mesh: PosedMesh, body: PosedConvex, touch: &TriangleContact) -> bool {
    let ([a, b, c], at) = (touch.corners, touch.contact.point_a);
    let target = at + ((a - at) + (b - at) + (c - at)) * pow2(-8);
    let Ok(ray) = Ray::new(body.centre(), target - body.centre()) else { return false };
    MeshRaycaster::new(mesh.mesh, Some(mesh.pose))
        .cast_after(&ray, 0.0, 1.0 - pow2(-24))
        .is_some_and(|hit| hit.triangle != touch.index as usize)
}

/// Whether the contact is on an internal edge or vertex: some triangle at its point on the mesh rises from there along
/// the normal.
fn is_internal_feature(mesh: PosedMesh, touch: &TriangleContact) -> Result<bool> {
    let (at, resolution) = (&touch.contact.point_a, touch.resolution());
    let point = PosedConvex { shape: &Convex::POINT, pose: &Pose::at(at) };
    let climbs = |corner: &Vec3, up: &Vec3, slope: f64| {
        up.dot(&(corner - at)) > slope * math::length(&(corner - at)) + resolution
    };
    visit_near(mesh, point, resolution, |index, corners, triangle| {
        let is_coplanar =
            |up: Vec3| corners.iter().all(|corner| !climbs(corner, &up, FLAT) && !climbs(corner, &-up, FLAT));
        // The normal of a curved shape leans a little along a ridge. That allowance does not apply within one plane.
        let slope = if index != touch.index && touch.facing.is_some_and(is_coplanar) { 0.0 } else { FLAT };
        let rises = corners.iter().any(|corner| climbs(corner, &touch.contact.normal, slope));
        Ok((!rises || pair::proximity(point, triangle, resolution)?.is_none()).then_some(resolution))
    })
}
