//! A short translation after which a solid overlaps no other.
//!
//! Along one direction, a `sweep` finds the first free place exactly. The `search` tries many, and improves the best.
//! Both work on triangles. For `true_faces` they give first guesses, which the check then corrects.

mod search;
mod sweep;
mod true_faces;

use super::{common, magnitude, overlap};
use crate::convex::pair;
use crate::math::{Aabb, Vec3, max, pow2};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::shape::{PosedShape, PosedShapeKind};
use sweep::Sweep;

#[derive(Clone, Copy, Default)]
pub struct EscapeOptions {
    /// Of unit length. `None` is any.
    pub direction: Option<Vec3>,
    /// An overlap that is no deeper may stay.
    pub tolerance: f64,
}

pub trait Obstacles {
    /// Those that may meet a box, always in the same order.
    fn near(&self, bounds: &Aabb) -> Result<Vec<PosedShape<'_>>>;
}

impl Obstacles for PosedShape<'_> {
    fn near(&self, bounds: &Aabb) -> Result<Vec<PosedShape<'_>>> {
        memory::collect(self.shape.loose_bounds(self.pose).meets(bounds).then_some(*self))
    }
}

/// The escape of B from A. `None` if they do not overlap.
pub fn of_pair(a: PosedShape, b: PosedShape, options: &EscapeOptions, context: &Context) -> Result<Option<Vec3>> {
    if let (PosedShapeKind::Convex(first), PosedShapeKind::Convex(second), None) =
        (a.kind(), b.kind(), options.direction)
    {
        let contact = pair::contact(first, second, None)?;
        let depth = -contact.gap - options.tolerance;
        // How far short the depth of curved shapes may be, as `docs/guarantees.md` has it.
        let size = (first.shape.size() + second.shape.size()) * f64::from(a.shape.is_curved() || b.shape.is_curved());
        let doubt = size * if depth > size / 200.0 { 1e-4 } else { 1e-7 };
        return Ok((depth > crate::check::rounding_tolerance(a, b)).then(|| contact.normal * (depth + doubt)));
    }
    among(&a, b, options, context)
}

/// `None` if the mover overlaps no obstacle.
pub fn among(
    obstacles: &dyn Obstacles,
    mover: PosedShape,
    options: &EscapeOptions,
    context: &Context,
) -> Result<Option<Vec3>> {
    let near = obstacles.near(&mover.shape.loose_bounds(mover.pose))?;
    // Faces that are flush must slide along each other, so the mover is drawn in by more than its rounding.
    let rounding = pow2(-49) * near.iter().map(|&other| magnitude(other, mover)).fold(0.0, max);
    if near.is_empty() {
        return Ok(None);
    }
    let is_curved = |posed: &PosedShape| posed.shape.is_curved() || posed.shape.is_brep();
    if near.iter().chain([&mover]).any(is_curved) {
        return true_faces::escape(obstacles, mover, &near, options, context);
    }
    let sweep = Sweep::new(obstacles, mover, max(options.tolerance, rounding), context)?;
    if sweep.is_free(&Vec3::zeros())? || !overlaps_any(&near, mover, options.tolerance, context)? {
        return Ok(None);
    }
    let found = search::escape(&sweep, options.direction)?;
    // The way out may lead to a curved obstacle, whose triangles are inside it.
    let there = obstacles.near(&mover.shape.loose_bounds(&mover.pose.moved_to(&(mover.pose.translation() + found))))?;
    if there.iter().any(is_curved) {
        return true_faces::escape(obstacles, mover, &there, options, context);
    }
    Ok(Some(found))
}

/// A solid cannot be drawn in where it is thin or touches itself, so the sweep may take a contact for an overlap.
fn overlaps_any(obstacles: &[PosedShape], mover: PosedShape, tolerance: f64, context: &Context) -> Result<bool> {
    let is_open = |posed: PosedShape| posed.solid(context).map(|solid| !solid.solid.is_closed());
    for &other in obstacles {
        // Sheets overlap with no volume.
        let is_overlap = match tolerance > 0.0 {
            true => overlap(other, mover, tolerance, true, context)?.is_some(),
            false => is_open(other)? || is_open(mover)? || common(other, mover, context)?.is_some(),
        };
        if is_overlap {
            return Ok(true);
        }
    }
    Ok(false)
}
