//! Boolean GJK: a quick test of whether two shapes intersect, for when there is no warm start.
//!
//! Whether the hull of some points contains the origin depends on their directions alone. So this is GJK on the support
//! points after inversion, `w / |w|²`. That turns a plane through three of them into a sphere through them and the
//! origin, and each step aims along the line to its centre. On all but flat shapes it saves a tenth to a fifth of the
//! steps. It proves nothing about distance, so near-ties are left to `gjk`.

use super::gjk::SMALLEST_SQUARE;
use super::simplex_solver::{SimplexSolver, Step};
use super::support::{MinkowskiDifference, Support};
use crate::math::Vec3;
use crate::runtime::error::Result;
use crate::runtime::simd::Simd;

/// Each step rounds the points of the simplex once more, and this many roundings are far below the rounding tolerance.
const MOST_STEPS: usize = 10;

/// Whether the shapes intersect, or `None` if unsure. The origin is then near the surface, and `dir` is left at the
/// last direction tried.
#[inline(always)]
pub fn intersect<S: Simd, A: Support, B: Support>(
    simd: S,
    difference: &mut MinkowskiDifference<A, B>,
    dir: &mut Vec3,
) -> Result<Option<bool>> {
    let first = difference.support(dir)?;
    let (mut solver, mut away) = (SimplexSolver::new(simd, &first), first.w);
    // The simplex is kept scaled by this factor, which leaves the newest vertex unscaled.
    let mut scale = first.w.norm_squared();
    for _ in 0..MOST_STEPS {
        if !(SMALLEST_SQUARE..1.0 / SMALLEST_SQUARE).contains(&away.norm_squared()) || scale < SMALLEST_SQUARE {
            break;
        }
        *dir = -away;
        let vertex = difference.support(dir)?;
        let (height, error) = (away.dot(&vertex.w), 2.0 * difference.rounding_tolerance() * away.abs().sum());
        if height >= -error {
            return Ok((height > error).then_some(false));
        }
        let squared = vertex.w.norm_squared();
        solver.scale(squared * (1.0 / scale));
        scale = squared;
        match solver.advance(simd, &vertex) {
            Step::Nearest { outward, factor } => away = outward * factor,
            Step::Inside(_) => return Ok(Some(true)),
            Step::Unsure(_) => break,
        }
    }
    Ok(None)
}
