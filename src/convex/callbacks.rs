//! Two shapes that are known by their support points alone.

use super::gjk::{self, Outcome, Wanted};
use super::support::{Difference, Support};
use super::{Contact, FIRST_DIRECTION, epa};
use crate::error::Result;

pub fn intersect(a: impl Support, b: impl Support) -> Result<bool> {
    let outcome = gjk::run(&mut Difference::new(a, b), &FIRST_DIRECTION, Wanted::side_of(0.0))?;
    Ok(matches!(outcome, Outcome::Touching(_)))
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
