//! Pairs of convex shapes, known by their support points.
//!
//! Everything here works on the difference A - B, the set of `a - b`. It holds the origin when the shapes meet, and
//! its nearest point to the origin is their closest approach.

mod epa;
mod gjk;
mod nearest;
mod polytope;
mod sat;
mod simplex;
mod support;
#[cfg(test)]
mod tests;

pub use sat::hulls_intersect;
pub use support::Support;

use crate::error::Result;
use crate::math::Vec3;
use gjk::Outcome;
use support::Difference;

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

pub fn intersect(a: impl Support, b: impl Support) -> Result<bool> {
    let outcome = gjk::run(&mut Difference::new(a, b), &FIRST_DIRECTION, 0.0)?;
    Ok(matches!(outcome, Outcome::Touching(_)))
}

/// Zero for shapes that meet.
pub fn distance(a: impl Support, b: impl Support) -> Result<f64> {
    match gjk::run(&mut Difference::new(a, b), &FIRST_DIRECTION, f64::INFINITY)? {
        Outcome::Apart(contact) => Ok(contact.gap),
        _ => Ok(0.0),
    }
}

pub fn contact(a: impl Support, b: impl Support) -> Result<Contact> {
    let mut difference = Difference::new(a, b);
    match gjk::run(&mut difference, &FIRST_DIRECTION, f64::INFINITY)? {
        Outcome::Apart(contact) => Ok(contact),
        Outcome::Touching(simplex) => epa::run(&mut difference, simplex),
        Outcome::Beyond => unreachable!("nothing is beyond an infinite limit"),
    }
}
