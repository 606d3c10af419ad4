//! The interference check: whether two shapes clash, touch or are too close. Both are solids here.

mod curved;
#[cfg(test)]
mod tests;

use crate::convex::pair;
use crate::exact;
use crate::math::{self, Vec3, max, pow2};
use crate::mesh::{self, Separation};
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, PosedShapeKind};
use crate::solid::{self, DepthQuery, PosedSolidMesh, Witness};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CheckOptions {
    pub tolerance: f64,
    pub clearance: f64,
    /// Whether a clash's depth may be the first that is found above the tolerance.
    pub kinds_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClashKind {
    Clash,
    Contact,
    Clearance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub verdict: ClashKind,
    /// Between the surfaces.
    pub distance: f64,
    /// Zero but for a clash.
    pub depth: f64,
    /// For a clash, its witness. Otherwise the closest points.
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
    /// Of unit length, from A towards B.
    pub normal: Vec3,
    pub is_duplicate: bool,
    pub is_crossing: bool,
    pub has_open_mesh: bool,
}

impl Finding {
    pub fn is_contained(&self) -> bool {
        self.verdict == ClashKind::Clash && self.distance > 0.0
    }
}

/// No tolerance is less than this share of the coordinates, so that the rounding of a pose is no clash.
pub const LEAST_TOLERANCE: f64 = pow2(-40);

/// The largest coordinate of a shape, before or after posing.
fn magnitude(placed: PosedShape) -> f64 {
    max(placed.shape.loose_bounds(placed.pose).magnitude(), math::max_abs(&placed.pose.translation()))
}

/// The lengths that decide one pair's verdict.
struct CheckTolerances {
    /// On depth.
    depth: DepthQuery,
    contact: f64,
    reach: f64,
}

/// `None` if the shapes are farther apart than the clearance.
pub fn check(a: PosedShape, b: PosedShape, options: &CheckOptions, context: &Context) -> Result<Option<Finding>> {
    let (bounds_a, bounds_b) = (a.shape.loose_bounds(a.pose), b.shape.loose_bounds(b.pose));
    if bounds_a.is_empty() || bounds_b.is_empty() {
        return Ok(None);
    }
    let rounding_tolerance = max(LEAST_TOLERANCE * max(magnitude(a), magnitude(b)), f64::MIN_POSITIVE);
    let contact = max(options.tolerance, rounding_tolerance);
    let tolerance = max(options.tolerance + (a.shape.deflection() + b.shape.deflection()), rounding_tolerance);
    let depth = DepthQuery { tolerance, rounding_tolerance, is_first_enough: options.kinds_only };
    let tolerances = CheckTolerances { depth, contact, reach: max(contact, options.clearance) };
    if !bounds_a.grown(tolerances.reach + rounding_tolerance).meets(&bounds_b) {
        return Ok(None);
    }
    let mut near = None;
    if let (PosedShapeKind::Convex(body_a), PosedShapeKind::Convex(body_b)) = (a.kind(), b.kind()) {
        // Neither term of the depth is above the shortest translation that separates.
        near = query::distance(a.kind(), b.kind(), tolerances.reach)?;
        let Some(near) = near else { return Ok(None) };
        let contact = pair::contact(body_a, body_b, None)?;
        if -contact.gap <= tolerance && !could_be_duplicates(a, b, rounding_tolerance)? {
            return Ok(Some(Finding { normal: contact.normal, ..apart(&near, &tolerances) }));
        }
    }
    let mut finding = match [a, b].iter().any(|placed| placed.shape.is_curved()) {
        true => {
            if near.is_none() {
                near = query::cancellable_distance(a.kind(), b.kind(), tolerances.reach, context)?;
            }
            curved::check(a, b, near, &tolerances, context)?
        }
        false => {
            of_meshes(PosedSolidMesh::new(a.surface()?)?, PosedSolidMesh::new(b.surface()?)?, &tolerances, context)?
        }
    };
    for (side, placed) in [a, b].into_iter().enumerate() {
        match (&mut finding, placed.kind()) {
            (Some(finding), PosedShapeKind::Convex(_)) => finding.triangles[side] = None,
            (Some(finding), PosedShapeKind::Mesh(posed)) => {
                finding.has_open_mesh |= !posed.mesh.topology()?.is_closed()
            }
            (None, _) => {}
        }
    }
    Ok(finding)
}

/// Duplicates are a clash however thin they are.
fn could_be_duplicates(a: PosedShape, b: PosedShape, rounding_tolerance: f64) -> Result<bool> {
    let (Some(a), Some(b)) = (a.aabb()?, b.aabb()?) else { return Ok(false) };
    Ok(max(math::max_abs(&(a.min - b.min)), math::max_abs(&(a.max - b.max))) <= 2.0 * rounding_tolerance)
}

/// A finding that is no clash. Its normal is zero if the shapes touch.
fn apart(near: &Separation, tolerances: &CheckTolerances) -> Finding {
    let Separation { distance, points, triangles } = *near;
    Finding {
        verdict: if distance <= tolerances.contact { ClashKind::Contact } else { ClashKind::Clearance },
        distance,
        depth: 0.0,
        points,
        triangles,
        normal: math::unit(&(points[1] - points[0]))
            .filter(|_| distance > tolerances.depth.rounding_tolerance)
            .unwrap_or_default(),
        is_duplicate: false,
        is_crossing: false,
        has_open_mesh: false,
    }
}

fn clash(witness: &Witness, distance: f64, is_duplicate: bool) -> Finding {
    let Witness { depth, points, triangles, is_crossing } = *witness;
    let normal = math::unit(&(points[0] - points[1])).unwrap_or(Vec3::z());
    Finding {
        verdict: ClashKind::Clash,
        distance,
        depth,
        points,
        triangles,
        normal,
        is_duplicate,
        is_crossing,
        has_open_mesh: false,
    }
}

/// What the triangles of two meshes show.
struct Overlap {
    witness: Option<Witness>,
    is_duplicate: bool,
    /// The least pair of triangles that meet.
    first: Option<mesh::TrianglePair>,
}

/// Unless they `may_be_deep`, this only finds whether they are duplicates.
fn overlap(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    may_be_deep: bool,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Overlap> {
    let is_duplicate = solid::are_duplicates(a, b, tolerances.depth.rounding_tolerance, context)?;
    let touching = if may_be_deep { mesh::original_pairs(a.surface(), b.surface(), context)? } else { Vec::new() };
    let witness = match !may_be_deep || is_duplicate && tolerances.depth.is_first_enough {
        true => None,
        // A duplicate is a clash at any depth, so that is measured whatever the tolerance.
        false if is_duplicate => solid::depth(
            a,
            b,
            &touching,
            DepthQuery { tolerance: tolerances.depth.rounding_tolerance, ..tolerances.depth },
            context,
        )?,
        false => solid::depth(a, b, &touching, tolerances.depth, context)?,
    };
    let point = a.posed_triangle(0)[0];
    let flat = Witness { depth: 0.0, points: [point; 2], triangles: [Some(0), None], is_crossing: false };
    Ok(Overlap { witness: witness.or(is_duplicate.then_some(flat)), is_duplicate, first: touching.first().copied() })
}

fn of_meshes(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Finding>> {
    let Overlap { witness, is_duplicate, first } = overlap(a, b, true, tolerances, context)?;
    let near = match first {
        Some([i, j]) => Some(Separation::of_meeting([i, j], &a.posed_triangle(i), &b.posed_triangle(j))),
        None => mesh::distance(
            a.surface(),
            b.surface(),
            if witness.is_some() { f64::INFINITY } else { tolerances.reach },
            context,
        )?,
    };
    let Some(near) = near else { return Ok(None) };
    if let Some(witness) = witness {
        return Ok(Some(clash(&witness, near.distance, is_duplicate)));
    }
    let mut finding = apart(&near, tolerances);
    if let (true, [Some(i), Some(j)]) = (finding.normal == Vec3::zeros(), near.triangles) {
        finding.normal = touching_normal(a, i, b, j)?;
    }
    Ok(Some(finding))
}

/// The direction in which two triangles come apart most easily. If they are coplanar, A's outward normal.
fn touching_normal(a: PosedSolidMesh, i: u32, b: PosedSolidMesh, j: u32) -> Result<Vec3> {
    let ([p, q, r], other) = (a.posed_triangle(i), b.posed_triangle(j));
    let normal = solid::triangle_contact(&[p, q, r], &other)?.normal;
    let outward = exact::unit_normal(&p, &q, &r)
        .map(|n| n * a.topology.orientation_sign * a.pose.rotation().determinant().signum());
    let is_level =
        |up: &Vec3| other.iter().all(|corner| up.dot(&(corner - p)).abs() <= pow2(-20) * math::length(&(corner - p)));
    Ok(outward.filter(is_level).unwrap_or(normal))
}

/// Whether a point is in a shape, taken as a solid. The surface counts.
pub fn contains(placed: PosedShape, point: &Vec3) -> Result<bool> {
    match placed.kind() {
        PosedShapeKind::Mesh(posed) => Ok(PosedSolidMesh::new(posed)?.contains(point)),
        convex => Ok(query::closest_point(convex, point, 0.0)?.is_some()),
    }
}
