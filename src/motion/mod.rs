//! Shapes in motion: casts, probes, and collision response.

mod cast;
mod conservative_advancement;
mod deeper;
mod drag;
mod earliest_impact;
mod footing;
mod impact;
pub mod impulse;
mod leaves;
pub mod probe;
mod soundings;
#[cfg(test)]
mod tests;
mod tolerances;

pub use cast::{CastOptions, GAP_TOLERANCE, MAX_STOP_GAP, cast, first_at_margin, first_within};
pub use drag::Drag;
pub use footing::Sunk;
pub use impact::Impact;
pub use tolerances::least_overlap;

use crate::math::{Extent, Motion, Pose, RelativeMotion, min};
use crate::mesh::Separation;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, Shape};

#[derive(Clone, Copy)]
pub struct Moving<'a> {
    pub shape: &'a Shape,
    pub motion: &'a Motion,
}

/// Two shapes, and how they move against each other.
#[derive(Clone, Copy)]
pub struct MovingPair<'a> {
    pub shapes: [&'a Shape; 2],
    pub motion: &'a RelativeMotion<'a>,
}

impl<'a> MovingPair<'a> {
    pub fn with<T>([a, b]: [Moving; 2], work: impl FnOnce(MovingPair) -> T) -> T {
        Motion::relative([a.motion, b.motion], |motion| work(MovingPair { shapes: [a.shape, b.shape], motion }))
    }

    pub fn posed(self, poses: &'a [Pose; 2]) -> [PosedShape<'a>; 2] {
        [0, 1].map(|side| PosedShape { shape: self.shapes[side], pose: &poses[side] })
    }

    /// The closest points of the surfaces at some time, if they are at most `limit` apart.
    pub fn closest(self, time: f64, limit: f64, context: &Context) -> Result<Option<Separation>> {
        let poses = self.motion.at(time);
        let [a, b] = self.posed(&poses);
        query::cancellable_distance(a, b, limit.max(0.0), context)
    }

    /// Bounds the rate at which their distance or their depth changes.
    pub fn speed(self) -> f64 {
        let of = |side: usize| {
            self.motion.rates(side, Extent::of(&self.shapes[side].loose_bounds(&Pose::IDENTITY).corners())).speed
        };
        min(of(0), of(1))
    }

    /// The least side of either shape's own box, unless that one is flat.
    pub fn thickness(self) -> f64 {
        let [a, b] = self.shapes.map(|shape| shape.unposed_bounds().thickness());
        if a > 0.0 && b > 0.0 { min(a, b) } else { a + b }
    }

    pub fn deflection(self) -> f64 {
        self.shapes[0].deflection() + self.shapes[1].deflection()
    }

    fn is_empty(self) -> bool {
        self.shapes.iter().any(|shape| shape.unposed_bounds().is_empty())
    }
}
