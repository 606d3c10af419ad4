//! Convex shapes, and pairs of them.
//!
//! A pair is worked on as the difference A - B, the set of `a - b`. It holds the origin when the shapes meet, and
//! its nearest point to the origin is their closest approach.

mod boxes;
pub mod callbacks;
mod descent;
mod epa;
mod face;
mod gjk;
mod hull;
mod inverted;
mod lowest;
pub mod manifold;
mod march;
mod nearest;
pub mod pair;
mod polytope;
pub mod raycast;
mod sat;
mod shapes;
mod simplex;
mod support;
#[cfg(test)]
mod tests;

pub use hull::{Hull, check_point_count, outline};
pub use sat::hulls_intersect;
pub use shapes::{Body, Convex, Core, Custom};
pub use support::Support;

use crate::math::Vec3;

/// How two convex shapes lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The distance if positive; otherwise minus the depth, the shortest translation that separates.
    pub gap: f64,
    pub point_a: Vec3,
    /// Of unit length, from A towards B.
    pub normal: Vec3,
}

impl Contact {
    pub fn point_b(&self) -> Vec3 {
        self.point_a + self.normal * self.gap
    }
}

/// With nothing known of the shapes, any direction will do. This one is no face normal of an aligned box.
const FIRST_DIRECTION: Vec3 = Vec3::new(0.8, 0.48, 0.36);
