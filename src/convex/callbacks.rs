//! Queries on two shapes that are given only by their support functions.

use super::gjk::{self, DistanceRange, Outcome};
use super::support::{MinkowskiDifference, Support};
use super::{Contact, FIRST_DIRECTION, boolean_gjk, epa};
use crate::runtime::error::Result;
use crate::runtime::simd::dispatch;

pub fn intersect(a: impl Support, b: impl Support) -> Result<bool> {
    let (mut difference, mut dir) = (MinkowskiDifference::new(a, b), FIRST_DIRECTION);
    match dispatch!(simd => boolean_gjk::intersect(simd, &mut difference, &mut dir))? {
        Some(answer) => Ok(answer),
        None => Ok(matches!(gjk::run(&mut difference, &dir, DistanceRange::side_of(0.0))?, Outcome::Touching(_))),
    }
}

/// The distance, which is zero for shapes that intersect.
pub fn distance(a: impl Support, b: impl Support) -> Result<f64> {
    match gjk::run(&mut MinkowskiDifference::new(a, b), &FIRST_DIRECTION, DistanceRange::DISTANCE)? {
        Outcome::Apart(contact) => Ok(contact.gap),
        _ => Ok(0.0),
    }
}

pub fn contact(a: impl Support, b: impl Support) -> Result<Contact> {
    epa::contact(&mut MinkowskiDifference::new(a, b), &FIRST_DIRECTION)
}
