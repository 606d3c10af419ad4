//! Deep points that are on neither surface, as in a duplicate, or where one part swallows a boss of the other.
//!
//! They are summits of the distance from the host's surface. We climb to them from the best point of the probe's
//! surface, from the middle of the material beneath the seeds, and from a coarse search of the common box.

use super::surface::Seed;
use super::{Sample, Search, Solid};
use crate::error::Result;
use crate::math::{self, Aabb, Ray, Vec3, max, min};
use crate::memory::TryPush;
use crate::mesh::{Caster, INSIDE};

const CLIMB_STEPS: usize = 32;

/// How many cells of the common box are sampled.
const CELLS: usize = 48;

impl<'a> Search<'a> {
    /// Takes a sample that is deeper than the best. After a large gain it climbs, since a high threshold saves work.
    pub(super) fn take(&mut self, sample: Sample) -> Result<()> {
        self.best = Some(sample);
        if sample.depth > max(self.goal.tolerance, 1.5 * self.climbed) { self.climb(sample) } else { Ok(()) }
    }

    /// `own` are seeds from this search, and `theirs` from the one the other way round.
    pub(super) fn through_interior(&mut self, own: &[Seed], theirs: &[Seed]) -> Result<()> {
        if self.host.mesh.bounds().grown(-self.threshold()).is_empty() {
            return self.finish();
        }
        let turned = |seed: &Seed| (self.to_host.apply(&seed.point), self.to_host.rotation * seed.normal);
        let mut starts: Vec<Sample> = Vec::new();
        for (point, normal) in own.iter().map(|seed| (seed.point, seed.normal)).chain(theirs.iter().map(turned)) {
            self.pulse.check()?;
            for sample in [normal, -normal].iter().filter_map(|dir| self.beneath(&point, dir)) {
                starts.try_push(sample)?;
            }
        }
        if max(self.depth(), self.known) > 1.05 * self.goal.tolerance && !self.goal.is_first_enough {
            self.sample_box(&mut starts)?;
        }
        starts.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        let mut climbed: Vec<Sample> = Vec::new();
        for start in starts {
            let is_new = climbed.iter().all(|old| math::length(&(old.point - start.point)) > old.depth);
            if climbed.len() < 3 && is_new && start.depth > 0.4 * self.threshold() && !self.is_done() {
                self.climb(start)?;
                climbed.try_push(start)?;
            }
        }
        self.finish()
    }

    fn finish(&mut self) -> Result<()> {
        match self.best {
            Some(best) if best.depth > max(self.climbed, self.goal.tolerance) => self.climb(best),
            _ => Ok(()),
        }
    }

    /// The sample at a point, if that is in the host. It is taken to be in the probe.
    fn in_host(&self, point: &Vec3) -> Option<Sample> {
        (self.host.likely_winding(point) >= INSIDE).then(|| self.measure(point))?
    }

    fn measure(&self, point: &Vec3) -> Option<Sample> {
        let nearest = self.host.mesh.nearest(point, f64::INFINITY)?;
        Some(Sample { depth: nearest.distance, point: *point, nearest: (nearest.point, nearest.index), triangle: None })
    }

    fn is_in_probe(&self, point: &Vec3) -> bool {
        self.probe.likely_winding(&self.to_probe.apply(point)) >= INSIDE
    }

    /// Halfway through the material that both solids have behind a point of one of their surfaces.
    fn beneath(&self, point: &Vec3, dir: &Vec3) -> Option<Sample> {
        let start = point + dir * (1.1 * self.goal.tolerance);
        let ray = Ray::in_range(start, *dir);
        let through_host = Caster::new(self.host.mesh, None).cast(&ray, f64::INFINITY)?.t;
        let middle = point + dir * ((through_host + 1.1 * self.goal.tolerance) / 2.0);
        self.is_in_probe(&middle).then(|| self.in_host(&middle))?
    }

    /// Halves the most promising cell of the common box again and again. Depth changes no faster than position.
    fn sample_box(&self, starts: &mut Vec<Sample>) -> Result<()> {
        let (probe, host) = (self.probe.mesh.bounds(), self.host.mesh.bounds().grown(-self.threshold()));
        let reach = self.to_host.rotation.abs() * ((probe.max - probe.min) / 2.0);
        let centre = self.to_host.apply(&probe.centre());
        let common =
            Aabb { min: host.min.zip_map(&(centre - reach), max), max: host.max.zip_map(&(centre + reach), min) };
        let mut cells = vec![(f64::INFINITY, common)];
        for _ in 0..CELLS {
            self.pulse.check()?;
            let top = (0..cells.len()).max_by(|&i, &j| cells[i].0.total_cmp(&cells[j].0));
            let Some((_, cell)) = top.map(|top| cells.swap_remove(top)).filter(|top| !top.1.is_empty()) else { break };
            let (middle, radius) = (cell.centre(), math::length(&(cell.max - cell.min)) / 2.0);
            let Some(sample) = self.measure(&middle) else { break };
            if sample.depth + radius <= self.threshold() {
                continue;
            }
            let height = if self.host.likely_winding(&middle) >= INSIDE { sample.depth } else { -sample.depth };
            if height + radius <= self.threshold() {
                continue;
            }
            if self.is_in_probe(&middle) {
                if height > 0.0 {
                    starts.try_push(sample)?;
                }
            } else if self.probe.mesh.nearest(&self.to_probe.apply(&middle), radius).is_none() {
                continue;
            }
            let (axis, mut low, mut high) = ((cell.max - cell.min).imax(), cell, cell);
            (low.max[axis], high.min[axis]) = (middle[axis], middle[axis]);
            cells.extend([(height + radius, low), (height + radius, high)]);
        }
        Ok(())
    }

    /// Climbs by guesses at the winding numbers, and again by the true ones if the summit turns out to be outside.
    fn climb(&mut self, start: Sample) -> Result<()> {
        let is_proven = |search: &Self, at: &Sample| {
            search.host.winding(&at.point) >= INSIDE
                && (at.triangle.is_some() || search.probe.winding(&search.to_probe.apply(&at.point)) >= INSIDE)
        };
        for winding in [Solid::likely_winding, Solid::winding] {
            let summit = self.summit(start, winding)?;
            if summit.depth <= self.depth() {
                break;
            }
            if is_proven(self, &summit) {
                self.best = Some(summit);
                break;
            }
        }
        self.climbed = self.depth();
        Ok(())
    }

    /// Moves away from the host's nearest point, staying in the probe. Where that brings another part of the host
    /// nearer, it goes on along the ridge between the two.
    fn summit(&self, mut at: Sample, winding: fn(Solid<'a>, &Vec3) -> f64) -> Result<Sample> {
        let uphill = |sample: &Sample| (sample.point - sample.nearest.0) / sample.depth;
        let (mut dir, mut step) = (uphill(&at), 0.9 * at.depth);
        for _ in 0..CLIMB_STEPS {
            self.pulse.check()?;
            let is_enough = self.goal.is_first_enough && at.depth > 1.01 * self.goal.tolerance;
            let Some(way) = math::unit(&dir).filter(|_| step > 4e-3 * at.depth && !is_enough) else { break };
            let Some(next) = self.in_probe_near(&(at.point + way * step), winding) else { break };
            // A move shorter than the depth cannot leave a closed host.
            let stays = self.host.topology.is_closed() && math::length(&(next.point - at.point)) < at.depth;
            let gain = next.depth - at.depth;
            if gain > 0.0 && (stays || winding(self.host, &next.point) >= INSIDE) {
                let moved = math::length(&(next.point - at.point));
                step = min(if gain > 1e-3 * step { max(1.5 * step, moved) } else { 0.25 * step }, 4.0 * next.depth);
                at = next;
            } else {
                step *= 0.5;
            }
            if next.depth > 0.0 {
                // The point of least length between the two slopes rises against both.
                let (other, turn) = (uphill(&next), uphill(&next) - dir);
                let share = (-dir.dot(&turn) / (turn.norm_squared() + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
                dir = if dir.norm() < 0.02 { other } else { dir + turn * share };
            }
        }
        Ok(at)
    }

    /// The sample at a point, or at the probe's nearest point to it.
    fn in_probe_near(&self, point: &Vec3, winding: fn(Solid<'a>, &Vec3) -> f64) -> Option<Sample> {
        if winding(self.probe, &self.to_probe.apply(point)) >= INSIDE {
            return self.measure(point);
        }
        let nearest = self.probe.mesh.nearest(&self.to_probe.apply(point), f64::INFINITY)?;
        Some(Sample { triangle: Some(nearest.index), ..self.measure(&self.to_host.apply(&nearest.point))? })
    }
}
