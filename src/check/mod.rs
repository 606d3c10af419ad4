//! The interference check: whether two shapes clash, touch or are too close. Both are solids here.

mod curved;
#[cfg(test)]
mod tests;

use crate::convex::pair;
use crate::error::Result;
use crate::exact;
use crate::math::{self, Vec3, max, pow2};
use crate::mesh::{self, Separation};
use crate::pulse::Pulse;
use crate::query;
use crate::shape::{Kind, Placed};
use crate::solid::{self, Goal, Solid, Witness};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub tolerance: f64,
    pub clearance: f64,
    /// Whether a clash's depth may be the first that is found above the tolerance.
    pub kinds_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Clash,
    Contact,
    Clearance,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub verdict: Verdict,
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
        self.verdict == Verdict::Clash && self.distance > 0.0
    }
}

/// No tolerance is less than this share of the coordinates, so that the rounding of a pose is no clash.
pub const LEAST_TOLERANCE: f64 = pow2(-40);

/// The largest coordinate of a shape, before or after posing.
fn magnitude(placed: Placed) -> f64 {
    max(placed.shape.loose_bounds(placed.pose).magnitude(), math::largest(&placed.pose.translation()))
}

/// The lengths that decide one pair's verdict.
struct Limits {
    /// On depth.
    goal: Goal,
    contact: f64,
    reach: f64,
}

/// `None` if the shapes are farther apart than the clearance.
pub fn check(a: Placed, b: Placed, settings: &Settings, pulse: &Pulse) -> Result<Option<Finding>> {
    let (bounds_a, bounds_b) = (a.shape.loose_bounds(a.pose), b.shape.loose_bounds(b.pose));
    if bounds_a.is_empty() || bounds_b.is_empty() {
        return Ok(None);
    }
    let noise = max(LEAST_TOLERANCE * max(magnitude(a), magnitude(b)), f64::MIN_POSITIVE);
    let contact = max(settings.tolerance, noise);
    let tolerance = max(settings.tolerance + (a.shape.deflection() + b.shape.deflection()), noise);
    let goal = Goal { tolerance, noise, is_first_enough: settings.kinds_only };
    let limits = Limits { goal, contact, reach: max(contact, settings.clearance) };
    if !bounds_a.grown(limits.reach + noise).meets(&bounds_b) {
        return Ok(None);
    }
    let mut near = None;
    if let (Kind::Convex(body_a), Kind::Convex(body_b)) = (a.kind(), b.kind()) {
        // Neither term of the depth is above the shortest translation that separates.
        near = query::distance(a.kind(), b.kind(), limits.reach)?;
        let Some(near) = near else { return Ok(None) };
        let contact = pair::contact(body_a, body_b, None)?;
        if -contact.gap <= tolerance && !could_be_twins(a, b, noise)? {
            return Ok(Some(Finding { normal: contact.normal, ..apart(&near, &limits) }));
        }
    }
    let mut finding = match [a, b].iter().any(|placed| placed.shape.is_curved()) {
        true => {
            if near.is_none() {
                near = query::cancellable_distance(a.kind(), b.kind(), limits.reach, pulse)?;
            }
            curved::check(a, b, near, &limits, pulse)?
        }
        false => of_meshes(Solid::new(a.surface()?)?, Solid::new(b.surface()?)?, &limits, pulse)?,
    };
    for (side, placed) in [a, b].into_iter().enumerate() {
        match (&mut finding, placed.kind()) {
            (Some(finding), Kind::Convex(_)) => finding.triangles[side] = None,
            (Some(finding), Kind::Mesh(posed)) => finding.has_open_mesh |= !posed.mesh.topology()?.is_closed(),
            (None, _) => {}
        }
    }
    Ok(finding)
}

/// Duplicates are a clash however thin they are.
fn could_be_twins(a: Placed, b: Placed, noise: f64) -> Result<bool> {
    let (Some(a), Some(b)) = (a.aabb()?, b.aabb()?) else { return Ok(false) };
    Ok(max(math::largest(&(a.min - b.min)), math::largest(&(a.max - b.max))) <= 2.0 * noise)
}

/// A finding that is no clash. Its normal is zero if the shapes touch.
fn apart(near: &Separation, limits: &Limits) -> Finding {
    let Separation { distance, points, triangles } = *near;
    Finding {
        verdict: if distance <= limits.contact { Verdict::Contact } else { Verdict::Clearance },
        distance,
        depth: 0.0,
        points,
        triangles,
        normal: math::unit(&(points[1] - points[0])).filter(|_| distance > limits.goal.noise).unwrap_or_default(),
        is_duplicate: false,
        is_crossing: false,
        has_open_mesh: false,
    }
}

fn clash(witness: &Witness, distance: f64, is_duplicate: bool) -> Finding {
    let Witness { depth, points, triangles, is_crossing } = *witness;
    let normal = math::unit(&(points[0] - points[1])).unwrap_or(Vec3::z());
    Finding {
        verdict: Verdict::Clash,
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
fn overlap(a: Solid, b: Solid, may_be_deep: bool, limits: &Limits, pulse: &Pulse) -> Result<Overlap> {
    let is_duplicate = solid::are_duplicates(a, b, limits.goal.noise, pulse)?;
    let touching = if may_be_deep { mesh::original_pairs(a.surface(), b.surface(), pulse)? } else { Vec::new() };
    let witness = match !may_be_deep || is_duplicate && limits.goal.is_first_enough {
        true => None,
        // A duplicate is a clash at any depth, so that is measured whatever the tolerance.
        false if is_duplicate => {
            solid::depth(a, b, &touching, Goal { tolerance: limits.goal.noise, ..limits.goal }, pulse)?
        }
        false => solid::depth(a, b, &touching, limits.goal, pulse)?,
    };
    let point = a.posed_triangle(0)[0];
    let flat = Witness { depth: 0.0, points: [point; 2], triangles: [Some(0), None], is_crossing: false };
    Ok(Overlap { witness: witness.or(is_duplicate.then_some(flat)), is_duplicate, first: touching.first().copied() })
}

fn of_meshes(a: Solid, b: Solid, limits: &Limits, pulse: &Pulse) -> Result<Option<Finding>> {
    let Overlap { witness, is_duplicate, first } = overlap(a, b, true, limits, pulse)?;
    let near = match first {
        Some([i, j]) => Some(Separation::of_meeting([i, j], &a.posed_triangle(i), &b.posed_triangle(j))),
        None => mesh::distance(
            a.surface(),
            b.surface(),
            if witness.is_some() { f64::INFINITY } else { limits.reach },
            pulse,
        )?,
    };
    let Some(near) = near else { return Ok(None) };
    if let Some(witness) = witness {
        return Ok(Some(clash(&witness, near.distance, is_duplicate)));
    }
    let mut finding = apart(&near, limits);
    if let (true, [Some(i), Some(j)]) = (finding.normal == Vec3::zeros(), near.triangles) {
        finding.normal = touching_normal(a, i, b, j)?;
    }
    Ok(Some(finding))
}

/// The direction in which two triangles come apart most easily. If they are coplanar, A's outward normal.
fn touching_normal(a: Solid, i: u32, b: Solid, j: u32) -> Result<Vec3> {
    let ([p, q, r], other) = (a.posed_triangle(i), b.posed_triangle(j));
    let normal = solid::triangle_contact(&[p, q, r], &other)?.normal;
    let outward =
        exact::unit_normal(&p, &q, &r).map(|n| n * a.topology.facing * a.pose.rotation().determinant().signum());
    let is_level =
        |up: &Vec3| other.iter().all(|corner| up.dot(&(corner - p)).abs() <= pow2(-20) * math::length(&(corner - p)));
    Ok(outward.filter(is_level).unwrap_or(normal))
}

/// Whether a point is in a shape, taken as a solid. The surface counts.
pub fn contains(placed: Placed, point: &Vec3) -> Result<bool> {
    match placed.kind() {
        Kind::Mesh(posed) => Ok(Solid::new(posed)?.contains(point)),
        convex => Ok(query::closest_point(convex, point, 0.0)?.is_some()),
    }
}
