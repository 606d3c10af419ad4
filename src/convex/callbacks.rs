//! Two shapes that are known by their support points alone.

use super::gjk::{self, Outcome, Wanted};
use super::support::{Difference, Support};
use super::{Contact, FIRST_DIRECTION, epa, inverted};
use crate::error::Result;
use crate::simd::dispatch;

pub fn intersect(a: impl Support, b: impl Support) -> Result<bool> {
    let (mut difference, mut dir) = (Difference::new(a, b), FIRST_DIRECTION);
    match dispatch!(simd => inverted::meet(simd, &mut difference, &mut dir))? {
        Some(answer) => Ok(answer),
        None => Ok(matches!(gjk::run(&mut difference, &dir, Wanted::side_of(0.0))?, Outcome::Touching(_))),
    }
}

/// Zero for shapes that meet.
pub fn distance(a: impl Support, b: impl Support) -> Result<f64> {
    match gjk::run(&mut Difference::new(a, b), &FIRST_DIRECTION, Wanted::DISTANCE)? {
        Outcome::Apart(contact) => Ok(contact.gap),
        _ => Ok(0.0),
    }
}

pub fn contact(a: impl Support, b: impl Support) -> Result<Contact> {
    epa::contact(&mut Difference::new(a, b), &FIRST_DIRECTION)
}
