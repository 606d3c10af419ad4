//! Tessellation of a curved convex shape by an inscribed polytope.

use super::directions;
use crate::convex::{Convex, Core, PosedConvex};
use crate::exact;
use crate::math::{self, Pose, Vec3, pow2};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use std::f64::consts::TAU;

/// How far a face of an inscribed polytope may be from its shape: 0.1% of half the middle side of its box, which is
/// the radius of a rod and of a disc alike.
pub fn deflection(shape: &Convex) -> f64 {
    pow2(-10) * (shape.bounds.middle_side() / 2.0 + shape.radius) + pow2(-40) * shape.size()
}

/// The most corners. A sphere needs about 3,500; only a callback that is not convex could go on for ever.
const MAX_POINTS: usize = 8192;

/// The sides of such a polygon are within 2^-10 of the radius from its circle.
const RIM_POINTS: u32 = 72;

/// A polytope whose corners are on a curved shape. Each round refines the faces whose deflection is too large.
pub fn inscribed(shape: &Convex) -> Result<Convex> {
    let body = PosedConvex { shape, pose: &Pose::IDENTITY };
    let mut points = memory::try_collect(directions(1).chain(directions(2)).map(|dir| body.support(&dir)))?;
    // A disc that an arc runs into has no sharp rim for the rounds to find, and another shape may lie flush on it.
    if let Core::Revolved(profile) = &shape.core {
        for disc in profile.stretches.iter().filter(|stretch| stretch.ends[0].y == stretch.ends[1].y) {
            let (radius, height) = (disc.ends[0].x.max(disc.ends[1].x), disc.ends[0].y);
            for (sin, cos) in (0..RIM_POINTS).map(|step| libm::sincos(TAU * f64::from(step) / f64::from(RIM_POINTS))) {
                points.try_push(Vec3::new(radius * cos, radius * sin, height))?;
            }
        }
    }
    loop {
        let hull = Convex::hull(&points)?;
        let (corners, before) = (hull.corners().unwrap_or_default(), points.len());
        for [a, b, c] in hull.faces().iter().map(|face| face.map(|corner| corners[corner as usize])) {
            let normal = exact::unit_normal(&a, &b, &c);
            // The faces of a flat shape have no deflection, but its edges do.
            let edges = [(a, b), (b, c), (c, a)].into_iter().filter(|_| hull.is_flat());
            let outwards = edges.filter_map(|(p, q)| math::unit(&(q - p).cross(&normal?)));
            for dir in normal.into_iter().chain(outwards) {
                let point = body.support(&dir)?;
                let reached = PosedConvex { shape: &hull, ..body }.support(&dir)?;
                if dir.dot(&(point - reached)) > deflection(shape) && points.len() < MAX_POINTS {
                    points.try_push(point)?;
                }
            }
        }
        if points.len() == before {
            return Ok(hull);
        }
    }
}
