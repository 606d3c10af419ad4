//! Shape casts (continuous collision detection): the first time at which two moving shapes come within a margin.

use super::Moving;
use super::earliest_impact::{EarliestImpact, earliest_impact};
use super::tolerances::{CastTolerances, least_gap_tolerance, least_overlap};
use crate::convex::{Contact, Convex, PosedConvex, pair};
use crate::math::{Aabb, Pose, Vec3, length, max, min, pow2};
use crate::mesh::Separation;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShapeKind;

#[derive(Clone, Copy, Debug, Default)]
pub struct CastOptions {
    pub margin: f64,
    /// If set, the cast is from contact: shapes may stay at the margin, or as near as they start. They stop only when
    /// they come nearer, and more than this tolerance within the margin or into each other.
    pub from_contact: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub time: f64,
    pub points: [Vec3; 2],
    /// The unit normal, from A towards B.
    pub normal: Vec3,
    pub triangles: [Option<u32>; 2],
}

impl Impact {
    pub fn gap(&self) -> f64 {
        self.normal.dot(&(self.points[1] - self.points[0]))
    }
}

/// A cast stops at a gap of at most this many margins, beyond rounding. Promised in `docs/motion.md`.
pub const MAX_STOP_GAP: f64 = 1.01;

/// The fraction of the margin by which a cast may stop short of it.
const GAP_TOLERANCE: f64 = 1.0 / 1024.0;

// The search distance for leaves exceeds the margin by twice the gap tolerance.
const _: () = assert!(1.0 + 2.0 * GAP_TOLERANCE < MAX_STOP_GAP);

/// The fraction of the margin that a slide may dip into, as it does over a floor that is not quite flat.
const DIP: f64 = 1.0 / 64.0;

/// The impact, if any. One that is certain to be after the time `limit` may be left out.
pub fn cast(shapes: [Moving; 2], options: &CastOptions, limit: f64, context: &Context) -> Result<Option<Impact>> {
    if shapes.iter().any(|moving| moving.shape.loose_bounds(moving.motion.start()).is_empty()) {
        return Ok(None);
    }
    let margin = options.margin;
    let drift = drift(shapes);
    // Shapes that move as one are not advanced, so they stop at once if their drift could bring them to the margin.
    let max_distance = margin + drift.filter(|_| options.from_contact.is_none()).unwrap_or(0.0);
    match (closest(shapes, 0.0, max_distance, context)?, options.from_contact) {
        (Some(start), None) => impact(shapes, 0.0, &start).map(Some),
        _ if drift.is_some() => Ok(None),
        (start, Some(tolerance)) => {
            sliding(shapes, margin, start.map_or(margin, |start| start.distance), tolerance, context)
        }
        (None, None) => {
            let tolerances =
                CastTolerances::new(shapes, margin, GAP_TOLERANCE * margin + least_gap_tolerance(shapes), None);
            let Some(EarliestImpact { toi, triangles }) = earliest_impact(shapes, &tolerances, limit, context)? else {
                return Ok(None);
            };
            // Of the many triangles within the gap tolerance, the one with the earliest impact need not be the nearest.
            match if triangles == [None; 2] { None } else { closest(shapes, toi.time, toi.contact.gap, context)? } {
                Some(nearer) if nearer.triangles != triangles => impact(shapes, toi.time, &nearer).map(Some),
                _ => Ok(Some(of_contact(toi.time, &toi.contact, triangles))),
            }
        }
    }
}

/// A cast from contact, for shapes that may stay `resting_gap` apart, which is at most the margin.
fn sliding(
    shapes: [Moving; 2],
    margin: f64,
    resting_gap: f64,
    tolerance: f64,
    context: &Context,
) -> Result<Option<Impact>> {
    let least = least_overlap(shapes);
    // The tolerance is measured from the margin, and not from the start, or each cast would grant it anew.
    let target_gap = match min(margin - max(DIP * margin, tolerance), resting_gap - least) {
        target_gap if target_gap >= least => target_gap,
        _ => -max(tolerance, least) - shapes[0].shape.deflection() - shapes[1].shape.deflection(),
    };
    let first = earliest_impact(
        shapes,
        &CastTolerances::new(shapes, target_gap, least_gap_tolerance(shapes), Some(resting_gap)),
        1.0,
        context,
    )?;
    Ok(first.map(|EarliestImpact { toi, triangles }| of_contact(toi.time, &toi.contact, triangles)))
}

/// The most that the shapes' gap changes, if they move as one to within rounding: with the same translation, and the
/// same rotation about one axis. It is at most half of the least gap tolerance.
fn drift(shapes: [Moving; 2]) -> Option<f64> {
    let [a, b] = shapes.map(|moving| moving.motion);
    if a.start() == a.end() && b.start() == b.end() {
        return Some(0.0);
    }
    let radii: f64 = shapes.iter().map(|moving| moving.shape.unposed_bounds().radius()).sum();
    let orbit = a.spin().cross(&(b.start().translation() - a.start().translation()));
    let turn = length(&(a.spin() - b.spin())) + a.blend_rate() + b.blend_rate();
    let own = if a == b { 0.0 } else { length(&(a.shift() - b.shift())) + length(&orbit) + turn * radii };
    // That is `64 u` of the coordinates, and posing both shapes at two times rounds by at most `4 * 13 u`.
    let rounding = least_gap_tolerance(shapes) / 4.0;
    (own <= rounding).then_some(own + rounding)
}

fn closest(shapes: [Moving; 2], time: f64, limit: f64, context: &Context) -> Result<Option<Separation>> {
    let poses = shapes.map(|moving| moving.motion.at(time));
    query::cancellable_distance(
        shapes[0].at(&poses[0]).kind(),
        shapes[1].at(&poses[1]).kind(),
        max(limit, 0.0),
        context,
    )
}

fn of_contact(time: f64, contact: &Contact, triangles: [Option<u32>; 2]) -> Impact {
    Impact { time, points: [contact.point_a, contact.point_b()], normal: contact.normal, triangles }
}

/// The impact at the closest points, with a normal, which the points alone do not give where they nearly coincide.
fn impact(shapes: [Moving; 2], time: f64, closest: &Separation) -> Result<Impact> {
    let poses: [Pose; 2] = shapes.map(|moving| moving.motion.at(time));
    let mut triangles = [None, None];
    for side in 0..2 {
        let (posed, point) = (shapes[side].at(&poses[side]), Aabb::of_point(&closest.points[side]));
        let PosedShapeKind::Mesh(mesh) = posed.kind() else { continue };
        // Far more than the point may be off its triangle.
        let max_distance = pow2(12) * (least_gap_tolerance([shapes[side]; 2]) + least_gap_tolerance(shapes));
        mesh.visit_near(&point, &Pose::IDENTITY, max_distance, &mut |index, corners| {
            triangles[side] = Some(Convex::triangle(corners));
            Ok((Some(index) != closest.triangles[side]).then_some(max_distance))
        })?;
    }
    let [a, b] = [0, 1].map(|side| match shapes[side].shape.convex() {
        Some(shape) => PosedConvex { shape, pose: &poses[side] },
        None => {
            PosedConvex { shape: triangles[side].as_ref().expect("the point is on the mesh"), pose: &Pose::IDENTITY }
        }
    });
    Ok(Impact { time, points: closest.points, normal: pair::contact(a, b, None)?.normal, triangles: closest.triangles })
}
