//! Shapes in motion: when they first come near, probes, and what to do about a hit.

mod advance;
mod cast;
pub mod impulse;
mod limits;
mod pieces;
mod planes;
pub mod probe;
#[cfg(test)]
mod tests;
mod thrust;

pub use cast::{Impact, Settings, cast};
pub use limits::least_overlap;
pub use planes::Planes;

use crate::math::{Motion, Pose};
use crate::shape::{Placed, Shape};

#[derive(Clone, Copy)]
pub struct Moving<'a> {
    pub shape: &'a Shape,
    pub motion: &'a Motion,
}

impl<'a> Moving<'a> {
    fn at(self, pose: &'a Pose) -> Placed<'a> {
        Placed { shape: self.shape, pose }
    }
}
