//! An escape of true solids. A mover that is smaller by the triangles' deviations is free too early, and one that is
//! larger too late. The check then corrects each.

use super::sweep::Sweep;
use super::{EscapeOptions, Obstacles, search};
use crate::check::Finding;
use crate::describe::{least_overlap, overlap};
use crate::math::{self, Vec3, check_point, max, norm, pow2};
use crate::primitive::half_spaces::Planes;
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result};
use crate::shape::PosedShape;

const MAX_PUSHES: usize = 12;

/// The share of its length by which an escape may be too long.
const ACCURACY: f64 = pow2(-10);

struct Trial<'a> {
    obstacles: &'a dyn Obstacles,
    mover: PosedShape<'a>,
    tolerance: f64,
    context: &'a Context<'a>,
}

/// The obstacles that are `near` tell how far triangles stray.
pub fn escape(
    obstacles: &dyn Obstacles,
    mover: PosedShape,
    near: &[PosedShape],
    options: &EscapeOptions,
    context: &Context,
) -> Result<Option<Vec3>> {
    let trial = Trial { obstacles, mover, tolerance: options.tolerance, context };
    let Some((first, _)) = trial.deepest(&Vec3::zeros(), false)? else { return Ok(None) };
    let least = -first.gap - options.tolerance;
    let deviation = |posed: &PosedShape| Ok(posed.true_solid(context)?.solid.mesh.deflection);
    let of_others = near.iter().map(deviation).try_fold(0.0, |most, one: Result<f64>| one.map(|one| max(most, one)))?;
    let spread = deviation(&mover)? + of_others + least_overlap(near[0], mover);
    let guess = |inset: f64| {
        search::escape(&Sweep::new(obstacles, mover, options.tolerance + inset, context)?, options.direction)
    };
    let early = guess(spread)?;
    if let Some(dir) = options.direction {
        return trial.along(&dir, least, max(norm(&early), least)).map(Some);
    }
    // A thin mover cannot be made smaller by so much, and its early guess is then no such thing.
    let near_start = if norm(&early) < 4.0 * spread { trial.pushed(Vec3::zeros())? } else { None };
    let (pushed, late) = (near_start.map_or_else(|| trial.pushed(early), |found| Ok(Some(found)))?, guess(-spread)?);
    // A move that is much shorter than the late one cannot be beaten along that.
    if pushed.is_some_and(|pushed| norm(&pushed) <= max(norm(&late) - 2.0 * spread, norm(&early) + 4.0 * spread)) {
        return Ok(pushed);
    }
    let along = trial.along(&math::unit(&late).unwrap_or(first.normal), least, max(norm(&late), least))?;
    Ok(Some(pushed.filter(|pushed| norm(pushed) <= norm(&along)).unwrap_or(along)))
}

impl Trial<'_> {
    /// The deepest clash after a move, or any if that `is_enough`. It comes with the tolerance that it has passed.
    fn deepest(&self, shift: &Vec3, is_enough: bool) -> Result<Option<(Finding, f64)>> {
        check_point(&(self.mover.pose.translation() + shift)).about("translation")?;
        let pose = self.mover.pose.moved_to(&(self.mover.pose.translation() + shift));
        let (mover, mut deepest) = (PosedShape { pose: &pose, ..self.mover }, None::<(Finding, f64)>);
        for other in self.obstacles.near(&mover.shape.loose_bounds(&pose))? {
            let tolerance = max(self.tolerance, least_overlap(other, mover));
            let found = overlap(other, mover, tolerance, is_enough, self.context)?;
            if let Some(found) = found.filter(|found| deepest.is_none_or(|deepest| found.gap < deepest.0.gap)) {
                deepest = Some((found, tolerance));
                if is_enough {
                    break;
                }
            }
        }
        Ok(deepest)
    }

    /// Pushes the mover out of each clash in turn, along its normal. `None` if that does not free it.
    fn pushed(&self, mut shift: Vec3) -> Result<Option<Vec3>> {
        let mut planes = Planes::default();
        math::unit(&shift).into_iter().for_each(|dir| planes.add(dir, norm(&shift) / 2.0));
        for _ in 0..MAX_PUSHES {
            let Some((found, tolerance)) = self.deepest(&shift, false)? else { return Ok(Some(shift)) };
            let push = (-found.gap - self.tolerance) * (1.0 + ACCURACY) + tolerance * ACCURACY;
            planes.add(found.normal, found.normal.dot(&shift) + push);
            let Some(next) = planes.nearest(&Vec3::zeros()) else { break };
            shift = next;
        }
        Ok(None)
    }

    /// A free place along a unit vector, beyond `blocked`. Steps from `guess` on double until one is free, and then
    /// they halve.
    fn along(&self, dir: &Vec3, mut blocked: f64, guess: f64) -> Result<Vec3> {
        let (mut free, mut step) = (guess, 0.0);
        while let Some((found, _)) = self.deepest(&(dir * free), false)? {
            // No move that is shorter than the depth frees it.
            let least = (-found.gap - self.tolerance) * (1.0 + ACCURACY / 2.0);
            step = max(least / max(found.normal.dot(dir), 0.25), 2.0 * step);
            (blocked, free) = (free + least, free + step);
        }
        while free - blocked > ACCURACY * free {
            let middle = (blocked + free) / 2.0;
            *if self.deepest(&(dir * middle), true)?.is_some() { &mut blocked } else { &mut free } = middle;
        }
        Ok(dir * free)
    }
}
