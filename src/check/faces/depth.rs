//! The depth of true solids: the deepest point of each one's faces in the other.

use super::probe::{Probe, Subject};
use super::push::{Escape, Push, Way, slack};
use super::queue::{Budget, Queue};
use super::sample::{Aim, Sample, polish};
use super::{SolidPair, cover, interior};
use crate::brep::field::{INNER_NODE, WEIGHTS};
use crate::brep::{Analytic, Piece, Surface};
use crate::check::accuracy::{ACCURATE_DEPTH, POLISHED, PRUNE_AFTER_CLASH, PRUNE_DEEP_FACES, SETTLING};
use crate::check::classify::SignedGap;
use crate::check::depth::{Depth, Witness};
use crate::math::{self, Vec3, max, min};
use crate::mesh;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::INSIDE;
use arrayvec::ArrayVec;

/// The faces under which a deep point is looked for, because they lie on the other solid's and face the same way.
const MAX_INTERIOR_SEEDS: usize = 8;

#[derive(Clone, Copy)]
pub struct DepthGoal {
    /// A greater depth is a clash, once the deflections at its two ends are taken off.
    pub tolerance: f64,
    pub accuracy: f64,
    pub is_first_enough: bool,
}

pub struct Deepest {
    /// `None` if no overlap was found.
    pub witness: Option<Witness>,
    /// The end of the witness that is in both solids, and the unit normal from A towards B there.
    pub deep_point: Vec3,
    pub normal: Vec3,
    pub is_clash: bool,
    pub is_duplicate: bool,
    pub gap: SignedGap,
}

/// A piece that could not be settled.
#[derive(Clone, Copy)]
struct Pending {
    side: usize,
    piece: Piece,
    /// The longest move that was tried.
    reach: f64,
    /// At the corners, a function that is zero where two faces of the other solid are equally near.
    ridge: Option<[f64; 3]>,
    /// A piece that has been cut along a ridge is quartered next, so that all pieces shrink.
    is_cut: bool,
}

struct Search<'a> {
    probes: &'a [Probe<'a>; 2],
    goal: DepthGoal,
    /// The deflections of those meshes that are plain.
    deflection: f64,
    best: Option<Sample>,
    /// Its depth, less the deflections at its ends.
    score: f64,
    /// No piece that has been settled is deeper.
    high: f64,
    ways: [Way; 2],
    /// The settled piece that may be the deepest, and how deep. An overlap below the accuracy is found there.
    likeliest: Option<(f64, usize, Piece)>,
    /// Points just inside the own solid, with its side and face.
    interior_seeds: Vec<(usize, u32, Vec3)>,
    /// By their upper bounds.
    queue: Queue<Pending>,
}

/// `of_triangles` is what the same search has found on the triangles.
pub fn search(
    pair: &SolidPair,
    start: Option<Sample>,
    of_triangles: &Depth,
    is_duplicate: bool,
    goal: DepthGoal,
) -> Result<Deepest> {
    let probes = [0, 1].map(|side| Probe::new(pair, side));
    let deflection =
        pair.solids.iter().filter(|solid| solid.faces.brep.is_plain()).map(|solid| solid.faces.deflection).sum();
    let mut search = Search {
        probes: &probes,
        goal,
        deflection,
        best: None,
        score: f64::NEG_INFINITY,
        high: 0.0,
        ways: [Way::Above(None); 2],
        likeliest: None,
        interior_seeds: Vec::new(),
        queue: Queue::new(),
    };
    start.into_iter().for_each(|start| search.offer(start));
    let coarse = if let Depth::Clash(witness) = of_triangles { Some(*witness) } else { None };
    let mut interior = search.seed(coarse.filter(|witness| !witness.is_crossing), pair.spread)?;
    // What is placed twice is deepest inside, and so is anything whose surface is no deeper than that.
    let is_done =
        is_duplicate || goal.is_first_enough && interior.is_some_and(|found| search.score_of(&found) > goal.tolerance);
    if !is_done {
        search.run(pair)?;
        search.polish()?;
    }
    for &(side, _, point) in if interior.is_none() { &search.interior_seeds[..] } else { &[] } {
        let Some(start) = interior::sample(&probes[side], point)? else { continue };
        let found = interior::ascend(&probes[side], start, 2.0 * start.location.depth(), goal.accuracy / 4.0)?;
        interior = interior.filter(|best| best.location.depth() >= found.location.depth()).or(Some(found));
    }
    if let Some(found) = interior.filter(|found| found.location.depth() > search.high) {
        search.offer(found);
        search.high = PRUNE_AFTER_CLASH * found.location.depth() + goal.accuracy;
    }
    let of_both = pair.solids[0].solid.mesh.deflection + pair.solids[1].solid.mesh.deflection;
    let by_triangles = match of_triangles {
        Depth::Clash(witness) => PRUNE_AFTER_CLASH * witness.depth,
        Depth::Shallow { bound, .. } => *bound,
    };
    search.high =
        if goal.is_first_enough && search.is_over() { f64::INFINITY } else { min(search.high, by_triangles + of_both) };
    Ok(Deepest { is_duplicate, ..search.finish() })
}

impl Search<'_> {
    fn score_of(&self, sample: &Sample) -> f64 {
        sample.location.depth() - sample.doubt(&self.probes[sample.side]).deflection
    }

    fn offer(&mut self, sample: Sample) {
        if sample.location.is_inside && self.score_of(&sample) > self.score {
            (self.best, self.score) = (Some(sample), self.score_of(&sample));
        }
    }

    fn is_over(&self) -> bool {
        self.goal.is_first_enough && self.score > self.goal.tolerance
    }

    fn depth(&self) -> f64 {
        max(self.score + self.deflection, 0.0)
    }

    /// Points that are at most this deep are of no interest.
    fn threshold(&self) -> f64 {
        let (depth, DepthGoal { tolerance, accuracy, .. }) = (self.depth(), self.goal);
        let decisive = tolerance + self.deflection;
        match () {
            _ if depth > ACCURATE_DEPTH * tolerance => max(PRUNE_DEEP_FACES * depth, depth + accuracy),
            _ if depth + SETTLING * accuracy < decisive => min(depth + accuracy, decisive),
            _ => depth + accuracy,
        }
    }

    /// Starts from the triangles' witness. Returns the deepest point near that which is on neither surface.
    fn seed(&mut self, witness: Option<Witness>, spread: f64) -> Result<Option<Sample>> {
        let mut interior = None;
        for (probe, Witness { points, triangles, .. }) in self.probes.iter().filter_map(|probe| Some((probe, witness?)))
        {
            let Some(triangle) = triangles[probe.side] else {
                let pose = probe.other.solid.pose;
                let start =
                    interior::sample(probe, pose.inverse_rotation() * (points[probe.side] - pose.translation()))?;
                let step = start.map_or(0.0, |start| spread + start.location.depth() / 8.0);
                let accuracy = max(self.goal.accuracy / 4.0, math::pow2(-12) * step);
                interior = start.map(|start| interior::ascend(probe, start, step, accuracy)).transpose()?;
                continue;
            };
            if let Some(sample) = probe.above(triangle, &points[probe.side])? {
                self.offer(sample);
            }
        }
        if let Some(best) = self.best.filter(|_| !self.is_over()) {
            self.offer(self.probes[best.side].polish(best, Aim::Deepest, self.goal.accuracy / 4.0)?);
        }
        Ok(interior)
    }

    fn run(&mut self, pair: &SolidPair) -> Result<()> {
        if self.is_over() {
            return Ok(());
        }
        let [a, b] = pair.solids.each_ref().map(|solid| solid.solid.surface());
        let (near, mut count) = (mesh::near_triangles(a, b, pair.spread, [true; 2], pair.context)?, 0);
        for (probe, is_near) in self.probes.iter().zip(near) {
            for triangle in candidates(probe, is_near)? {
                probe
                    .own
                    .faces
                    .pieces(triangle)
                    .try_for_each(|piece| self.visit(probe, piece, f64::INFINITY, false))?;
                count += 1;
            }
        }
        let work = |search: &Self| search.probes[0].work() + search.probes[1].work();
        let (mut budget, accuracy) = (Budget::new(work(self), count), self.goal.accuracy);
        while let Some((bound, Pending { side, piece, reach, ridge, is_cut })) = self.queue.pop() {
            let probe = &self.probes[side];
            let relaxation = budget.relaxation(work(self));
            self.goal.accuracy *= relaxation.unwrap_or(1.0);
            if bound <= self.threshold() || self.is_over() || relaxation.is_none() {
                self.high = max(self.high, bound + self.deflection);
                break;
            }
            if self.threshold() - reach > self.goal.accuracy / 2.0 {
                self.visit(probe, piece, bound, is_cut)?;
            } else if let Some(parts) = ridge.filter(|_| !is_cut).and_then(|values| piece.cut(values)) {
                parts.into_iter().try_for_each(|part| self.visit(probe, part, bound, true))?;
            } else {
                piece.quarters().into_iter().try_for_each(|quarter| self.visit(probe, quarter, bound, false))?;
            }
        }
        self.goal.accuracy = accuracy;
        Ok(())
    }

    /// Settles a piece that is no deeper than `bound`, or queues it.
    fn visit(&mut self, probe: &Probe, piece: Piece, bound: f64, is_cut: bool) -> Result<()> {
        let Some(mut subject) = (!self.is_over()).then(|| probe.subject(&piece)).transpose()?.flatten() else {
            return Ok(());
        };
        let (reach, doubt) = (self.threshold(), probe.own.faces.doubt(piece.triangle));
        let of_own = doubt.tolerance + doubt.deflection;
        let mut bound = min(bound, cover::by_box(probe, &subject.patch));
        if bound > reach && reach > 4.0 * self.goal.accuracy + subject.patch.bulge {
            bound = min(bound, cover::by_triangle(probe, &subject.patch, reach)?);
        }
        let is_deep = reach > 4.0 * self.goal.accuracy + subject.patch.size();
        let last = self.ways[probe.side];
        let is_torus =
            matches!(probe.own.faces.surface(piece.triangle), Some(Surface::Analytic(Analytic::Torus { .. })));
        let others =
            [Way::Above(None), Way::Along(-1.0), Way::Along(1.0)].into_iter().filter(|&way| !way.is_like(last));
        let (mut ridge, mut is_sampled) = (None, false);
        // A piece that is small beside its depth is near a ridge or a peak, where no move takes it out.
        for (way, at) in [last].into_iter().chain(others.filter(|_| !is_deep)).zip(0..) {
            if bound > self.threshold() && !is_sampled && (is_deep || at == 1) {
                let by_samples;
                ((by_samples, ridge), is_sampled) = (self.try_samples(probe, &piece, &mut subject)?, true);
                bound = min(bound, by_samples);
            }
            if bound <= self.threshold()
                || at > 0 && (self.threshold() > reach + self.goal.accuracy / 2.0 || ridge.is_some() && !is_cut)
            {
                break;
            }
            let mut push = Push::new(probe, &piece, &mut subject, self.depth(), self.threshold());
            if let Some(escape) = push.escape(way)? {
                self.high = max(self.high, escape.bound + of_own);
                return self.note(probe, &piece, &mut subject, &escape);
            }
            // Heights over a torus are often exact where those of the torus are not.
            if push.is_coarse && !(at == 0 && piece.is_whole() && is_torus) {
                break;
            }
        }
        if bound <= self.threshold() + slack(probe.own, piece.triangle) {
            self.high = max(
                self.high,
                bound + of_own + probe.other.faces.deflection * f64::from(probe.other.faces.brep.is_plain()),
            );
            return Ok(());
        }
        self.queue.push(bound, Pending { side: probe.side, piece, reach, ridge, is_cut })
    }

    /// Keeps what a move that has worked tells of the pair.
    fn note(&mut self, probe: &Probe, piece: &Piece, subject: &mut Subject, escape: &Escape) -> Result<()> {
        if escape.way != Way::Above(None) {
            self.ways[probe.side] = escape.way;
        }
        let Way::Above(Some(wall)) = escape.way else { return Ok(()) };
        if self.likeliest.is_none_or(|likeliest| escape.depth > likeliest.0) {
            self.likeliest = Some((escape.depth, probe.side, *piece));
        }
        let (face, Some(node)) = (probe.own.faces.reference(piece.triangle).0, subject.patch.inner_node()) else {
            return Ok(());
        };
        if self.interior_seeds.len() < MAX_INTERIOR_SEEDS
            && !self.interior_seeds.iter().any(|seed| (seed.0, seed.1) == (probe.side, face))
        {
            let (point, Some(gauge)) = (subject.patch.points[node], probe.gauge(wall)) else { return Ok(()) };
            let Some(foot) = gauge.surface.foot(&point, &gauge.start) else { return Ok(()) };
            let outward =
                probe.to_other.rotation * probe.own.faces.normal(piece, &WEIGHTS[node]) * probe.own.facing(face)?;
            let (facing, step) = (probe.other.facing(wall)?, self.goal.tolerance / 2.0 + self.goal.accuracy);
            if facing * outward.dot(&foot.normal) > 0.5 && facing * foot.height < step {
                let start = point - outward * (step + max(facing * foot.height, 0.0));
                if interior::sample(probe, start)?.is_some() {
                    self.interior_seeds.try_push((probe.side, face, start))?;
                }
            }
        }
        Ok(())
    }

    /// Offers a few points of a piece. Returns an upper bound on its depth, and the ridge that crosses it, if any.
    fn try_samples(&mut self, probe: &Probe, piece: &Piece, subject: &mut Subject) -> Result<(f64, Option<[f64; 3]>)> {
        let start = WEIGHTS[subject.patch.inner_node().unwrap_or(INNER_NODE)];
        let start = if subject.patch.is_trimmed() { start } else { Vec3::repeat(1.0 / 3.0) };
        let Some(first) = probe.sample(piece, &start, false)? else { return Ok((0.0, None)) };
        let (mut samples, mut ridge) = (ArrayVec::<Sample, 3>::from_iter([first]), None);
        if cover::by_samples(probe, &subject.patch, &samples) > self.threshold()
            && let Some((second, end)) = probe.improve(piece, subject, &first, Aim::Deepest)?
        {
            samples.push(second);
            let differences = differences(probe, subject, [&first, &second])?;
            let [before, after] = [start, end].map(|at| at.dot(&differences));
            if (before < 0.0) != (after < 0.0) {
                samples.extend(probe.sample(piece, &(start + (end - start) * (before / (before - after))), false)?);
                ridge = samples.get(2).filter(|third| third.location.is_inside).map(|_| differences.into());
            }
        }
        samples.iter().for_each(|&sample| self.offer(sample));
        Ok((cover::by_samples(probe, &subject.patch, &samples), ridge))
    }

    fn polish(&mut self) -> Result<()> {
        let accuracy = POLISHED * self.goal.accuracy;
        if let Some((_, side, piece)) =
            self.likeliest.filter(|likeliest| likeliest.0 > self.depth() + accuracy && !self.is_over())
            && let Some(start) = self.probes[side].sample(&piece, &Vec3::repeat(1.0 / 3.0), false)?
        {
            self.offer(self.probes[side].polish(start, Aim::Deepest, accuracy)?);
        }
        if let Some(best) = self.best.filter(|_| !self.is_over()) {
            self.offer(polish(self.probes, best, Aim::Deepest, accuracy)?);
        }
        Ok(())
    }

    fn finish(&self) -> Deepest {
        let gap = SignedGap { value: 0.0, low: -self.high, high: 0.0 };
        let none = Deepest {
            witness: None,
            deep_point: Vec3::zeros(),
            normal: Vec3::z(),
            is_clash: false,
            is_duplicate: false,
            gap,
        };
        let Some(best) = self.best else { return none };
        let probe = &self.probes[best.side];
        let ((points, triangles), doubt) = (best.ends(probe), best.doubt(probe));
        let depth = math::length(&(points[1] - points[0]));
        let is_clash = depth - doubt.deflection > self.goal.tolerance;
        if !is_clash && depth <= doubt.mismatch + POLISHED * self.goal.accuracy {
            return none;
        }
        let doubt = doubt.tolerance + doubt.deflection;
        Deepest {
            witness: Some(Witness { depth, points, triangles, is_crossing: false }),
            deep_point: points[best.side],
            normal: best.normal(probe),
            is_clash,
            gap: SignedGap { value: -depth, low: -max(self.high, depth + doubt), high: doubt - depth },
            ..none
        }
    }
}

/// At a subject's corners, the difference between its heights over the surfaces that two samples are nearest to.
fn differences(probe: &Probe, subject: &mut Subject, samples: [&Sample; 2]) -> Result<Vec3> {
    let mut differences = Vec3::zeros();
    for (sample, sign) in samples.into_iter().zip([1.0, -1.0]) {
        let triangle = sample.location.nearest.triangle;
        let (facing, Some((_, heights))) = (probe.other.facing(triangle)?, probe.heights(subject, triangle)?) else {
            return Ok(Vec3::zeros());
        };
        differences += Vec3::from_column_slice(&heights.field[..3]) * (sign * facing);
    }
    Ok(differences)
}

/// The triangles that are near the other solid's surface or inside it. One that is not near is wholly on one side,
/// which is that of its neighbours.
fn candidates(probe: &Probe, mut is_listed: Vec<bool>) -> Result<Vec<u32>> {
    let own = probe.own.solid;
    let mut listed = memory::collect((0..is_listed.len() as u32).filter(|&at| is_listed[at as usize]))?;
    let (near_count, mut is_seen) = (listed.len(), memory::filled(own.topology.vertices.len(), false)?);
    let is_inside = |vertex: u32| {
        probe.other.solid.winding(&probe.to_other.apply(&own.topology.vertices[vertex as usize])) >= INSIDE
    };
    for &triangle in &own.solid.components {
        if !is_listed[triangle as usize] && is_inside(own.topology.indices[triangle as usize][0]) {
            is_listed[triangle as usize] = true;
            listed.try_push(triangle)?;
        }
    }
    let mut next = 0;
    while let Some(&triangle) = listed.get(next) {
        probe.context.check()?;
        for vertex in own.topology.indices[triangle as usize] {
            let fan = own.topology.vertex_triangles.at(vertex as usize);
            if !std::mem::replace(&mut is_seen[vertex as usize], true)
                && fan.iter().any(|&other| !is_listed[other as usize])
                && (next >= near_count && probe.other.solid.allows_flood_fill() || is_inside(vertex))
            {
                for &other in fan {
                    if !std::mem::replace(&mut is_listed[other as usize], true) {
                        listed.try_push(other)?;
                    }
                }
            }
        }
        next += 1;
    }
    listed.retain(|&triangle| own.counts(triangle));
    Ok(listed)
}
