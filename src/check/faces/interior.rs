//! Deep points that are on neither solid's surface, as in a part that is placed twice. This is a local search.

use super::probe::Probe;
use super::sample::Sample;
use crate::math::{self, Vec3};
use crate::runtime::error::Result;

const MAX_STEPS: usize = 96;

/// For a point in the other solid's frame. `None` unless it is in both solids.
pub fn sample(probe: &Probe, point: Vec3) -> Result<Option<Sample>> {
    let Some(sample) = probe.locate(point, None)?.filter(|sample| sample.location.is_inside) else { return Ok(None) };
    Ok(probe.own.locate(&probe.to_own.apply(&point))?.is_some_and(|own| own.is_inside).then_some(sample))
}

/// Moves away from the other solid's boundary, with a first step of this length, and stays in the own solid.
pub fn ascend(probe: &Probe, mut best: Sample, mut step: f64, accuracy: f64) -> Result<Sample> {
    let away = |sample: &Sample| math::unit(&(sample.point - sample.location.nearest.point)).unwrap_or_default();
    let mut dir = away(&best);
    for _ in 0..MAX_STEPS {
        if step <= accuracy {
            break;
        }
        let Some(unit) = math::unit(&dir) else { break };
        match sample(probe, best.point + unit * step)? {
            Some(next) if next.location.depth() > best.location.depth() => (best, step) = (next, 1.5 * step),
            // Another face is nearer there. The way on is the shortest vector between the two ways from them.
            Some(next) => {
                let other = away(&next);
                let share = (dir.dot(&(dir - other)) / (dir - other).norm_squared()).clamp(0.0, 1.0);
                dir = if share > 0.0 && share < 1.0 { dir + (other - dir) * share } else { away(&best) };
                step *= 0.6;
                if dir.norm_squared() < 1.0 / 256.0 {
                    dir = away(&best);
                }
            }
            None => step *= 0.5,
        }
    }
    Ok(best)
}
