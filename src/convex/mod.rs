//! Convex shapes, and pairs of them.
//!
//! A pair is treated as its Minkowski difference A - B, the set of `a - b`. That contains the origin when the shapes
//! intersect, and its nearest point to the origin is their closest approach.

mod boolean_gjk;
mod boxes;
pub mod callbacks;
mod epa;
mod exact_intersect;
mod face;
mod face_queue;
mod gjk;
mod hull;
mod johnson;
pub mod manifold;
pub mod pair;
pub mod point;
mod polytope;
mod posed_difference;
pub mod profile;
mod profile_raycast;
pub mod raycast;
mod shapes;
mod simplex;
mod simplex_solver;
mod support;
mod support_raycast;
#[cfg(test)]
mod tests;

pub use exact_intersect::hulls_intersect;
pub use hull::{Hull, check_point_count, outline};
pub use shapes::{Convex, Core, Custom, PosedConvex};
pub use support::Support;

use crate::math::Vec3;

/// The signed distance of two convex shapes, with its witness point and normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The distance if positive; otherwise minus the penetration depth, the shortest translation that separates.
    pub gap: f64,
    pub point_a: Vec3,
    /// The unit normal, from A towards B.
    pub normal: Vec3,
}

impl Contact {
    pub fn point_b(&self) -> Vec3 {
        self.point_a + self.normal * self.gap
    }
}

/// The first search direction when nothing is known. Any will do; this one is no face normal of an axis-aligned box.
const FIRST_DIRECTION: Vec3 = Vec3::new(0.8, 0.48, 0.36);
