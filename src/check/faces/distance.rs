//! The distance between true faces.

use super::SolidPair;
use super::gauge::Heights;
use super::probe::{Guide, Probe};
use super::queue::{Budget, Queue};
use super::sample::{Aim, Sample, polish};
use crate::brep::Piece;
use crate::check::accuracy::{POLISHED, SETTLING};
use crate::check::classify::{Evidence, SignedGap, Verdict};
use crate::math::{self, Vec3, max, min};
use crate::mesh::{self, Separation};
use crate::runtime::error::Result;
use arrayvec::ArrayVec;

/// The vertices that are tried for one that is outside the other solid.
const OUTSIDE_TRIALS: usize = 12;

/// Enough to get from the size of a pair to the least accuracy.
const BISECTIONS: usize = 34;

#[derive(Clone, Copy)]
pub struct DistanceGoal {
    /// The distances at which the verdict changes, in order. Nothing beyond the last matters.
    pub limits: [f64; 2],
    pub accuracy: f64,
    /// Whether a point of one solid inside the other ends the search.
    pub stops_inside: bool,
}

pub struct Nearness {
    pub closest: Separation,
    /// Of unit length, from A towards B.
    normal: Vec3,
    pub gap: SignedGap,
    /// Whether the surfaces are known not to meet.
    pub are_apart: bool,
    /// A point of one solid inside the other, at which the search has stopped.
    pub inside: Option<Sample>,
    /// Whether the shell of that point also has one outside.
    pub is_crossed: bool,
    /// Whether the last limit has steered the search.
    pub was_limited: bool,
}

impl Nearness {
    pub fn into_evidence(self) -> Evidence {
        Evidence { verdict: Verdict::Gap { closest: self.closest, normal: self.normal }, gap: self.gap }
    }
}

struct Search<'a> {
    probes: &'a [Probe<'a>; 2],
    goal: DistanceGoal,
    /// The accuracy, or more once that has cost too much.
    margin: f64,
    best: Sample,
    inside: Option<Sample>,
    /// No piece that has been settled is nearer.
    low: f64,
    /// By minus their lower bounds.
    queue: Queue<Piece>,
}

/// `seed` has the closest points of the triangles. `None` if it leads to no true point.
pub fn search(pair: &SolidPair, seed: &Separation, goal: DistanceGoal) -> Result<Option<Nearness>> {
    let probes = [0, 1].map(|side| Probe::new(pair, side));
    // The finer mesh is the one whose pieces are held against the other.
    let side = usize::from(pair.solids[1].solid.mesh.triangle_count() > pair.solids[0].solid.mesh.triangle_count());
    let Some(best) = probes[side].above(seed.triangles[side].unwrap_or(0), &seed.points[side])? else {
        return Ok(None);
    };
    let mut search = Search {
        probes: &probes,
        goal,
        margin: goal.accuracy,
        best,
        inside: None,
        low: f64::INFINITY,
        queue: Queue::new(),
    };
    search.offer(best);
    search.polish()?;
    let seeded = search.distance();
    if !search.is_over() {
        let [a, b] = pair.solids.each_ref().map(|solid| solid.solid.surface());
        let is_near =
            &mesh::near_triangles(a, b, search.need() + pair.spread, [side == 0, side == 1], pair.context)?[side];
        search.run(&probes[side], is_near)?;
    }
    if search.distance() < seeded {
        search.polish()?;
    }
    search.finish(seeded > goal.limits[1]).map(Some)
}

impl Search<'_> {
    fn distance(&self) -> f64 {
        self.best.location.nearest.distance
    }

    /// Pieces that are farther than this are of no interest.
    fn need(&self) -> f64 {
        let (distance, DistanceGoal { limits, accuracy, .. }) = (self.distance(), self.goal);
        let is_undecided = |&limit: &f64| distance - self.margin < limit && limit < distance - SETTLING * accuracy;
        min(limits.into_iter().rfind(is_undecided).unwrap_or(max(distance - self.margin, distance / 2.0)), limits[1])
    }

    fn is_over(&self) -> bool {
        self.inside.is_some() || self.distance() <= self.goal.accuracy / 2.0
    }

    fn offer(&mut self, sample: Sample) {
        if sample.location.nearest.distance < self.distance() {
            self.best = sample;
        }
        if self.goal.stops_inside && sample.location.depth() > sample.doubt(&self.probes[sample.side]).mismatch {
            self.inside.get_or_insert(sample);
        }
    }

    fn polish(&mut self) -> Result<()> {
        if self.inside.is_none() {
            self.offer(polish(self.probes, self.best, Aim::Nearest, POLISHED * self.goal.accuracy)?);
        }
        Ok(())
    }

    fn run(&mut self, probe: &Probe, is_near: &[bool]) -> Result<()> {
        let mut count = 0;
        for triangle in (0..is_near.len() as u32).filter(|&at| is_near[at as usize] && probe.own.solid.counts(at)) {
            probe.own.faces.pieces(triangle).try_for_each(|piece| self.visit(probe, piece))?;
            count += 1;
        }
        let mut budget = Budget::new(probe.work(), count);
        while let Some((key, piece)) = self.queue.pop().filter(|next| !self.is_over() && -next.0 <= self.need()) {
            let Some(relaxation) = budget.relaxation(probe.work()) else {
                self.low = min(self.low, -key);
                break;
            };
            self.margin *= relaxation;
            piece.quarters().into_iter().try_for_each(|quarter| self.visit(probe, quarter))?;
        }
        Ok(())
    }

    /// Settles a piece, or queues it.
    fn visit(&mut self, probe: &Probe, piece: Piece) -> Result<()> {
        let Some(mut subject) = (!self.is_over()).then(|| probe.subject(&piece)).transpose()?.flatten() else {
            return Ok(());
        };
        let near = probe.near(&mut subject, self.need())?;
        let mut guides: ArrayVec<Guide, 2> =
            probe.own_gauge(piece.triangle).map(|gauge| (gauge, Heights::zero())).into_iter().collect();
        let (own, mut is_sampled) = (probe.own.faces.doubt(piece.triangle), false);
        for other in &near {
            // No sample comes closer to a bound than the faces' mismatch lets it.
            let slack = 2.0 * (own.mismatch + probe.other.faces.doubt(other.triangle).mismatch);
            let need = |search: &Self| search.need() - slack;
            let mut gap = other.gap;
            if gap <= need(self) {
                gap = probe.gap(&mut subject, other.triangle, need(self), &mut guides, false)?;
            }
            if gap <= need(self) && !std::mem::replace(&mut is_sampled, true) {
                let start = math::weights_in(&subject.patch.corners(), &other.point);
                let Some(first) = probe.sample(&piece, &start, false)? else { continue };
                let (second, end) =
                    probe.improve(&piece, &mut subject, &first, Aim::Nearest)?.unwrap_or((first, start));
                let better = if Aim::Nearest.cost(&second) < Aim::Nearest.cost(&first) { second } else { first };
                let returned = self.probes[1 - probe.side].returned(&better)?;
                [first, second].into_iter().chain(returned).for_each(|sample| self.offer(sample));
                if first.location.is_inside != second.location.is_inside {
                    self.bisect(probe, &piece, if first.location.is_inside { [start, end] } else { [end, start] })?;
                }
                if self.is_over() {
                    return Ok(());
                }
                let own_point =
                    returned.map_or(better.point, |back| probe.to_other.apply(&back.location.nearest.point));
                let gauge =
                    probe.revolved_gauge([piece.triangle, other.triangle], &own_point, &better.location.nearest.point);
                guides.extend(probe.guide(gauge, &subject)?);
            }
            if gap <= need(self)
                && (subject.patch.is_trimmed()
                    || subject.patch.bulge == 0.0
                    || !probe.is_coarse(&mut subject, other.triangle, need(self))?)
            {
                gap = probe.gap(&mut subject, other.triangle, need(self), &mut guides, true)?;
            }
            if gap <= need(self) {
                return self.queue.push(-max(near[0].gap, 0.0), piece);
            }
            self.low = min(self.low, gap);
        }
        Ok(())
    }

    /// Seeks the point at which a piece enters the other solid, between weights that are inside and outside that.
    /// Splitting pieces would reach it only after all others along the curve in which the surfaces cross.
    fn bisect(&mut self, probe: &Probe, piece: &Piece, mut ends: [Vec3; 2]) -> Result<()> {
        for _ in 0..BISECTIONS {
            let middle = (ends[0] + ends[1]) / 2.0;
            let Some(sample) = (!self.is_over()).then(|| probe.sample(piece, &middle, false)).transpose()?.flatten()
            else {
                break;
            };
            ends[usize::from(!sample.location.is_inside)] = middle;
            self.offer(sample);
        }
        Ok(())
    }

    fn finish(&self, was_limited: bool) -> Result<Nearness> {
        let probe = &self.probes[self.best.side];
        let ((points, triangles), doubt) = (self.best.ends(probe), self.best.doubt(probe));
        let (distance, doubt) = (math::length(&(points[1] - points[0])), doubt.tolerance + doubt.deflection);
        let closest = Separation { distance, points, triangles };
        // Beyond the last limit, the bound only says so.
        let need = if self.need() >= self.goal.limits[1] { self.need().next_up() + doubt } else { self.need() };
        let low = if self.is_over() { 0.0 } else { min(self.low, need) };
        Ok(Nearness {
            closest,
            normal: closest.direction(POLISHED * self.goal.accuracy).unwrap_or_else(|| self.best.normal(probe)),
            gap: SignedGap { value: distance, low: min(max(low, 0.0), distance) - doubt, high: distance + doubt },
            are_apart: low > 0.0,
            inside: self.inside,
            was_limited,
            is_crossed: self.inside.map(|inside| self.has_outside(&inside)).transpose()?.unwrap_or(false),
        })
    }

    /// Whether one of a few vertices of a sample's shell is outside the other solid.
    fn has_outside(&self, sample: &Sample) -> Result<bool> {
        let probe = &self.probes[sample.side];
        let (own, count) = (probe.own.solid, probe.own.solid.mesh.triangle_count());
        let shell = sample.triangle.and_then(|triangle| own.solid.shell_of(triangle));
        for triangle in
            (0..count as u32).step_by(count / OUTSIDE_TRIALS + 1).filter(|&at| own.solid.shell_of(at) == shell)
        {
            for corner in own.topology.triangle(triangle).map(|corner| probe.to_other.apply(&corner)) {
                if !probe.other.bounds().meets(&math::Aabb::of_point(&corner))
                    || probe.other.locate(&corner)?.is_none_or(|at| !at.is_inside)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
