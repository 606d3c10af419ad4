//! The second step of the check: the depth or the distance that a pair's regions prove.

use super::accuracy::{CURVED_DEPTH_ACCURACY, FACE_ACCURACY, SHOWN_OVERLAP};
use super::classify::{Evidence, SignedGap, Verdict};
use super::curved;
use super::depth::{self, Depth, DepthQuery, Witness};
use super::faces::SolidPair;
use super::find::{Intersection, Regions};
use super::tolerances::CheckTolerances;
use crate::convex;
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::exact;
use crate::math::{self, Pose, Vec3, pow2};
use crate::mesh::{self, Separation};
use crate::query;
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
        &Regions::Shallow { closest, contact } => {
            let bound = math::max(-contact.gap, 0.0);
            let found = if is_worth_showing(bound, tolerances) { shallow_convex_depth(a, b, &contact)? } else { 0.0 };
            let mut gap = SignedGap::of_gap(closest.distance, [found, bound], 0.0);
            let is_curved = a.shape.is_curved() || b.shape.is_curved();
            let size = a.shape.unposed_bounds().size() + b.shape.unposed_bounds().size();
            if found > 0.0 && is_curved {
                gap.high = math::min(gap.value + CURVED_DEPTH_ACCURACY * size, 0.0);
            }
            // Where rims meet, the move that parts them says little about the depth.
            let is_wide = gap.error() > FACE_ACCURACY * tolerances.contact && is_worth_showing(bound, tolerances);
            if is_wide && (a.shape.has_faces() || b.shape.has_faces()) && curved::are_known_by_faces([a, b]) {
                let pair = SolidPair::new([a, b], tolerances.depth.rounding_tolerance, context)?;
                let deepest = pair.deepest(tolerances)?;
                gap = if !deepest.is_clash && deepest.gap.error() < gap.error() { deepest.gap } else { gap };
            }
            // On curved shapes the contact has points of its own, and its normal is not quite along the closest ones.
            let normal = closest.direction(pow2(-26) * size).filter(|_| is_curved).unwrap_or(contact.normal);
            Ok(Some(Evidence { verdict: Verdict::Gap { closest, normal }, gap }))
        }
        Regions::TrueFaces => {
            SolidPair::new([a, b], tolerances.depth.rounding_tolerance, context)?.evidence(tolerances)
        }
        &Regions::Curved { closest } => curved::evidence(a, b, closest, tolerances, context),
        &Regions::Parted { closest, bound } => {
            gap(a.solid(context)?, b.solid(context)?, closest, [0.0, bound], tolerances, context).map(Some)
        }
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
    let depth = if is_duplicate {
        Depth::Clash(depth::of_duplicates(a, b, Some(intersection), tolerances.depth, context)?)
    } else {
        depth::deepest(a, b, intersection, tolerances.depth, context)?
    };
    match depth {
        Depth::Clash(witness) => {
            // A contact of flush faces that is only within rounding does not tell whether the surfaces meet.
            let is_decisive =
                |near: &Separation| near.distance == 0.0 || near.distance >= tolerances.depth.rounding_tolerance;
            overlap([a, b], witness, closest.filter(is_decisive), is_duplicate, tolerances, context)
        }
        Depth::Shallow { found, bound } => {
            closest.map(|closest| gap(a, b, closest, [found, bound], tolerances, context)).transpose()
        }
    }
}

/// Whether an overlap of at most `bound`, which is no clash, is worth measuring.
fn is_worth_showing(bound: f64, tolerances: &CheckTolerances) -> bool {
    let DepthQuery { tolerance, rounding_tolerance, is_first_enough } = tolerances.depth;
    !is_first_enough
        && bound <= tolerance
        && bound > SHOWN_OVERLAP * tolerance + tolerances.deflection + 4.0 * rounding_tolerance
}

/// The deeper of a contact's two points in the other shape.
fn shallow_convex_depth(a: PosedShape, b: PosedShape, contact: &Contact) -> Result<f64> {
    let mut deepest = 0.0;
    for (point, other) in [(contact.point_a, b), (contact.point_b(), a)] {
        deepest = math::max(deepest, -convex::point::contact(query::as_convex(other, "shape")?, &point)?.gap);
    }
    Ok(math::min(deepest, -contact.gap))
}

/// `overlap` has the bounds on the depth.
fn gap(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    closest: Separation,
    mut overlap: [f64; 2],
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Evidence> {
    let normal = match (closest.direction(tolerances.depth.rounding_tolerance), closest.triangles) {
        (None, [Some(i), Some(j)]) => touching_normal(a, i, b, j)?,
        (direction, _) => direction.unwrap_or_default(),
    };
    if closest.distance == 0.0 && overlap[0] == 0.0 && is_worth_showing(overlap[1], tolerances) {
        let finer = DepthQuery { tolerance: overlap[1] / 2.0, ..tolerances.depth };
        overlap = match depth::deepest(a, b, &Intersection::new(a, b, &finer, context)?, finer, context)? {
            Depth::Clash(witness) if !witness.is_crossing => [witness.depth, overlap[1]],
            Depth::Clash(_) => overlap,
            Depth::Shallow { found, bound } => [found, bound],
        };
    }
    // A thin part may lie just beneath the other's face, and not touch it.
    let holds = |outer: PosedSolidMesh, point: &Vec3| outer.solid.is_closed() && outer.contains(point);
    let is_buried = closest.distance > tolerances.depth.rounding_tolerance
        && closest.distance <= overlap[1]
        && (holds(a, &closest.points[1]) || holds(b, &closest.points[0]));
    let gap = match is_buried {
        true => SignedGap::of_gap(0.0, [math::max(overlap[0], closest.distance), overlap[1]], tolerances.deflection),
        false => SignedGap::of_gap(closest.distance, overlap, tolerances.deflection),
    };
    Ok(Evidence { verdict: Verdict::Gap { closest, normal }, gap })
}

/// A solid that is inside another may be any distance from its surface.
fn overlap(
    [a, b]: [PosedSolidMesh; 2],
    witness: Witness,
    closest: Option<Separation>,
    is_duplicate: bool,
    tolerances: &CheckTolerances,
    context: &Context,
) -> Result<Option<Evidence>> {
    let closest =
        if closest.is_some() { closest } else { mesh::distance(a.surface(), b.surface(), f64::INFINITY, context)? };
    let gap = SignedGap::of_clash(&witness, tolerances.deflection, !tolerances.depth.is_first_enough);
    Ok(closest.map(|closest| Evidence {
        verdict: Verdict::Overlap { witness, distance: closest.distance, is_duplicate },
        gap,
    }))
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
