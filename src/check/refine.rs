//! The second step of the check: the depth or the distance that a pair's regions prove.

use super::classify::Evidence;
use super::curved;
use super::depth::{self, Witness};
use super::find::{Intersection, Regions};
use super::tolerances::CheckTolerances;
use crate::convex::{Convex, PosedConvex, pair};
use crate::exact;
use crate::math::{self, Pose, Vec3, pow2};
use crate::mesh::{self, Separation};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShape;
use crate::solid::PosedSolidMesh;

/// `None` if the solids turn out to be out of reach.
pub fn evidence(
    a: PosedShape,
    b: PosedShape,
    regions: &Regions,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Evidence>> {
    match regions {
        &Regions::Shallow { closest, contact } => Ok(Some(Evidence::Gap { closest, normal: contact.normal })),
        &Regions::Curved { closest } => curved::evidence(a, b, closest, tolerances, context),
        &Regions::Parted { closest } => gap(a.solid(context)?, b.solid(context)?, closest, tolerances).map(Some),
        Regions::Faceted { closest, intersection } => {
            let (a, b) = (a.solid(context)?, b.solid(context)?);
            of_meshes(a, b, *closest, intersection, tolerances, context)
        }
    }
}

fn of_meshes(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    closest: Option<Separation>,
    intersection: &Intersection,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Evidence>> {
    let is_duplicate = intersection.is_duplicate;
    let witness = if is_duplicate {
        Some(depth::of_duplicates(a, b, Some(intersection), tolerances.depth, context)?)
    } else {
        depth::deepest(a, b, intersection, tolerances.depth, context)?
    };
    match (witness, closest) {
        // A contact of flush faces that is only within rounding does not tell whether the surfaces meet.
        (Some(witness), Some(near)) if 0.0 < near.distance && near.distance < tolerances.depth.rounding_tolerance => {
            overlap(a, b, witness, None, is_duplicate, context)
        }
        (Some(witness), _) => overlap(a, b, witness, closest, is_duplicate, context),
        (None, closest) => closest.map(|closest| gap(a, b, closest, tolerances)).transpose(),
    }
}

fn gap(a: PosedSolidMesh, b: PosedSolidMesh, closest: Separation, tolerances: &CheckTolerances) -> Result<Evidence> {
    let normal = match (closest.direction(tolerances.depth.rounding_tolerance), closest.triangles) {
        (None, [Some(i), Some(j)]) => touching_normal(a, i, b, j)?,
        (direction, _) => direction.unwrap_or_default(),
    };
    Ok(Evidence::Gap { closest, normal })
}

/// A solid that is inside another may be any distance from its surface.
fn overlap(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    witness: Witness,
    closest: Option<Separation>,
    is_duplicate: bool,
    context: &Context,
) -> Result<Option<Evidence>> {
    let closest =
        if closest.is_some() { closest } else { mesh::distance(a.surface(), b.surface(), f64::INFINITY, context)? };
    Ok(closest.map(|closest| Evidence::Overlap { witness, distance: closest.distance, is_duplicate }))
}

/// The direction in which two triangles come apart most easily. If they are coplanar, A's outward normal.
fn touching_normal(a: PosedSolidMesh, i: u32, b: PosedSolidMesh, j: u32) -> Result<Vec3> {
    let ([p, q, r], other) = (a.posed_triangle(i), b.posed_triangle(j));
    let body = |shape| PosedConvex { shape, pose: &Pose::IDENTITY };
    let normal = pair::contact(body(&Convex::triangle(&[p, q, r])), body(&Convex::triangle(&other)), None)?.normal;
    let sign = 1f64.copysign(a.solid.facing(i)) * a.pose.rotation().determinant().signum();
    let is_coplanar =
        |up: &Vec3| other.iter().all(|corner| up.dot(&(corner - p)).abs() <= pow2(-20) * math::length(&(corner - p)));
    Ok(exact::unit_normal(&p, &q, &r).map(|normal| normal * sign).filter(is_coplanar).unwrap_or(normal))
}
