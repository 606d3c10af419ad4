//! Shapes in motion: casts, probes, and collision response.

mod cast;
mod conservative_advancement;
mod earliest_impact;
pub mod impulse;
pub mod probe;

mod spin_plane;
#[cfg(test)]
mod tests;
mod tolerances;

pub use cast::{CastOptions, Impact, MAX_STOP_GAP, cast};

pub use tolerances::least_overlap;

use crate::math::{Motion, Pose};
use crate::shape::{PosedShape, Shape};

#[derive(Clone, Copy)]
pub struct Moving<'a> {
    pub shape: &'a Shape,
    pub motion: &'a Motion,
}

impl<'a> Moving<'a> {
    fn at(self, pose: &'a Pose) -> PosedShape<'a> {
        PosedShape { shape: self.shape, pose }
    }
}
