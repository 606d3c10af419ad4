//! The distance between convex shapes by GJK: Gilbert, Johnson and Keerthi (1988), cited in `johnson`.
//!
//! An answer rests on two bounds: a support plane gives the lower, and a point of the simplex the upper. Doubles
//! usually bring them together. When they stall, as on a nearly degenerate simplex, the search goes on with an exact
//! simplex, which always makes progress.

use super::Contact;
use super::simplex::Simplex;
use super::simplex_solver::{SimplexSolver, Step};
use super::support::{MinkowskiDifference, Support};
use crate::math::{Vec3, max, norm, pow2};
use crate::runtime::error::Result;
use crate::runtime::simd::{Simd, dispatch};

pub enum Outcome {
    Apart(Contact),
    /// The simplex contains the origin, or comes within twice the rounding tolerance of it.
    Touching(Simplex),
    /// The shapes are farther apart than the wanted range.
    Beyond,
    /// The shapes are nearer than the wanted range, though they may not touch.
    Within,
}

/// The distances that are of interest. A search ends as soon as it knows that the true one is outside them.
#[derive(Clone, Copy)]
pub struct DistanceRange {
    least: f64,
    most: f64,
    /// Whether the normal has to achieve the distance. If not, any support plane so far may end the search.
    needs_normal: bool,
}

impl DistanceRange {
    pub const DISTANCE: Self = Self::up_to(f64::INFINITY);
    pub const CONTACT: Self = Self { needs_normal: true, ..Self::DISTANCE };

    pub const fn up_to(most: f64) -> Self {
        Self { least: 0.0, most, needs_normal: false }
    }

    pub const fn side_of(distance: f64) -> Self {
        Self { least: distance, most: distance, needs_normal: false }
    }
}

/// Below this squared distance the products of a step in doubles could underflow.
pub const SMALLEST_SQUARE: f64 = pow2(-400);

#[inline(never)]
pub fn run<A: Support, B: Support>(
    difference: &mut MinkowskiDifference<A, B>,
    first: &Vec3,
    wanted: DistanceRange,
) -> Result<Outcome> {
    dispatch!(simd => descend(simd, difference, first, wanted))
}

#[inline(always)]
fn descend<S: Simd, A: Support, B: Support>(
    simd: S,
    difference: &mut MinkowskiDifference<A, B>,
    first: &Vec3,
    wanted: DistanceRange,
) -> Result<Outcome> {
    let mut vertex = difference.support(first)?;
    let (mut solver, mut nearest) = (SimplexSolver::new(simd, &vertex), vertex.w);
    let (mut squared, mut lower) = (nearest.norm_squared(), f64::NEG_INFINITY);
    let mut away = nearest;
    while squared > SMALLEST_SQUARE {
        let upper = squared.sqrt();
        if upper <= max(2.0 * difference.rounding_tolerance(), wanted.least) {
            let simplex = solver.simplex();
            match norm(&simplex.toward(&Vec3::zeros()).w) {
                reached if reached <= 2.0 * difference.rounding_tolerance() => return Ok(Outcome::Touching(simplex)),
                reached if reached <= wanted.least => return Ok(Outcome::Within),
                _ => break,
            }
        }
        if wanted.needs_normal || upper - lower > difference.tolerance() {
            vertex = difference.support(&-away)?;
            let height = nearest.dot(&vertex.w) * (1.0 / upper);
            lower = if wanted.needs_normal { height } else { max(lower, height) };
            if lower > wanted.most + 2.0 * difference.rounding_tolerance() {
                return Ok(Outcome::Beyond);
            }
        }
        if upper - lower <= difference.tolerance() {
            let witness = solver.simplex().toward(&Vec3::zeros());
            if norm(&(witness.w - nearest)) <= difference.tolerance() && lower > difference.rounding_tolerance() {
                return Ok(Outcome::Apart(Contact {
                    gap: upper,
                    point_a: witness.a,
                    normal: nearest * (-1.0 / upper),
                }));
            }
            break;
        }
        match solver.advance(simd, &vertex) {
            Step::Nearest { outward, factor } => {
                let before = squared;
                nearest = outward * factor;
                squared = nearest.norm_squared();
                // A host's function may square a direction, so it gets one of the size of the shapes.
                away = if A::IS_MEASURED { outward } else { nearest };
                if squared.is_nan() || squared >= before {
                    break;
                }
            }
            Step::Inside(simplex) => return Ok(Outcome::Touching(simplex)),
            Step::Unsure(simplex) => return run_exactly(difference, simplex, wanted),
        }
    }
    run_exactly(difference, solver.simplex(), wanted)
}

#[cold]
#[inline(never)]
fn run_exactly<A: Support, B: Support>(
    difference: &mut MinkowskiDifference<A, B>,
    mut simplex: Simplex,
    wanted: DistanceRange,
) -> Result<Outcome> {
    loop {
        let Some(feature) = simplex.reduce_exactly(&Vec3::zeros()) else { return Ok(Outcome::Touching(simplex)) };
        let Some(dir) = feature.to_origin() else { return Ok(Outcome::Touching(simplex)) };
        let upper = -dir.dot(&simplex.vertices()[0].w);
        if upper <= 2.0 * difference.rounding_tolerance() {
            return Ok(Outcome::Touching(simplex));
        }
        let vertex = difference.support_outlined(&dir)?;
        let lower = -dir.dot(&vertex.w);
        if lower > wanted.most + 2.0 * difference.rounding_tolerance() {
            return Ok(Outcome::Beyond);
        }
        // The new vertex may have raised the rounding tolerance. Otherwise "apart" needs a plane between the shapes.
        if upper <= 2.0 * difference.rounding_tolerance() {
            return Ok(Outcome::Touching(simplex));
        }
        if upper - lower <= difference.tolerance() && lower > difference.rounding_tolerance() {
            return Ok(Outcome::Apart(Contact {
                gap: max(upper, lower),
                point_a: simplex.point_of(&feature).a,
                normal: dir,
            }));
        }
        simplex.push(vertex);
    }
}
