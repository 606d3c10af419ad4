//! The distance between convex shapes: Gilbert, Johnson and Keerthi (1988), cited in `nearest`.
//!
//! An answer rests on two bounds: a support plane below, and a point of the simplex above. Doubles usually bring
//! them together. When they stall, as on a needle-thin simplex, the search goes on with an exact simplex, which
//! always makes progress.

use super::Contact;
use super::simplex::{Simplex, Step};
use super::support::{Difference, Support};
use crate::error::Result;
use crate::math::{Vec3, max, pow2};

pub enum Outcome {
    Apart(Contact),
    /// The simplex holds the origin, or comes within twice the noise of it.
    Touching(Simplex),
    /// The shapes are farther apart than the limit.
    Beyond,
}

/// Below this squared distance the products of a step in doubles could underflow.
const SMALLEST_SQUARE: f64 = pow2(-400);

#[inline(always)]
pub fn run<A: Support, B: Support>(difference: &mut Difference<A, B>, first: &Vec3, limit: f64) -> Result<Outcome> {
    let start = difference.support(first)?;
    let (mut simplex, mut nearest) = (Simplex::new(start), start.w);
    let mut squared = nearest.norm_squared();
    while squared > SMALLEST_SQUARE {
        let upper = squared.sqrt();
        if upper <= 2.0 * difference.noise() {
            if simplex.toward(&Vec3::zeros()).w.norm() <= 2.0 * difference.noise() {
                return Ok(Outcome::Touching(simplex));
            }
            break;
        }
        let vertex = difference.support(&-nearest)?;
        // The lower bound times `upper`.
        let level = nearest.dot(&vertex.w);
        if level > (limit + 2.0 * difference.noise()) * upper {
            return Ok(Outcome::Beyond);
        }
        if squared - level <= difference.tolerance() * upper {
            let witness = simplex.toward(&Vec3::zeros());
            if (witness.w - nearest).norm() <= difference.tolerance() && level > difference.noise() * upper {
                return Ok(Outcome::Apart(Contact {
                    gap: upper,
                    point_a: witness.a,
                    normal: nearest * (-1.0 / upper),
                }));
            }
            break;
        }
        match simplex.advance(vertex) {
            Step::Inside => return Ok(Outcome::Touching(simplex)),
            Step::Nearest(point) if point.norm_squared() < squared => {
                (nearest, squared) = (point, point.norm_squared())
            }
            _ => break,
        }
    }
    run_exactly(difference, simplex, limit)
}

#[cold]
#[inline(never)]
fn run_exactly<A: Support, B: Support>(
    difference: &mut Difference<A, B>,
    mut simplex: Simplex,
    limit: f64,
) -> Result<Outcome> {
    loop {
        let Some(feature) = simplex.reduce_exactly(&Vec3::zeros()) else { return Ok(Outcome::Touching(simplex)) };
        let Some(dir) = feature.to_origin() else { return Ok(Outcome::Touching(simplex)) };
        let upper = -dir.dot(&simplex.vertices()[0].w);
        if upper <= 2.0 * difference.noise() {
            return Ok(Outcome::Touching(simplex));
        }
        let vertex = difference.support(&dir)?;
        let lower = -dir.dot(&vertex.w);
        if lower > limit + 2.0 * difference.noise() {
            return Ok(Outcome::Beyond);
        }
        // The new vertex may have raised the noise. Otherwise "apart" needs a plane between the shapes.
        if upper <= 2.0 * difference.noise() {
            return Ok(Outcome::Touching(simplex));
        }
        if upper - lower <= difference.tolerance() && lower > difference.noise() {
            return Ok(Outcome::Apart(Contact {
                gap: max(upper, lower),
                point_a: simplex.point_of(&feature).a,
                normal: dir,
            }));
        }
        simplex.push(vertex);
    }
}
