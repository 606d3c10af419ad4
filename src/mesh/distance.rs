//! The distance between two posed surfaces.
//!
//! Doubles find the nearest pair of triangles, and its distance is then rounded up exactly. Whether the surfaces
//! meet, and whether they are within the limit, are exact answers.

use super::couple::{Couple, PosedLeaf, Visitor};
use super::floors::Floors;
use super::leaf;
use super::overlap::{TrianglePair, first_pair};
use super::{Posed, Ties};
use crate::bvh::Slot;
use crate::bvh::pair::Goal;
use crate::error::Result;
use crate::math::{Triangle, Vec3, min, unit};
use crate::primitive::closest::{self, Closest};
use crate::primitive::span::Span;
use crate::primitive::{tri_tri, tri_tri_segment};
use crate::pulse::Pulse;
use crate::simd::*;
use std::hint::select_unpredictable;
use std::ops::ControlFlow::{self, Break, Continue};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    pub distance: f64,
    pub points: [Vec3; 2],
    /// `None` for a shape that is no mesh.
    pub triangles: [Option<u32>; 2],
}

impl Separation {
    /// For two posed triangles that meet.
    pub fn of_meeting(pair: TrianglePair, a: &Triangle, b: &Triangle) -> Self {
        let [point, _] = tri_tri_segment(a, b).expect("the triangles meet");
        Self { distance: 0.0, points: [point; 2], triangles: pair.map(Some) }
    }

    pub fn swapped(self) -> Self {
        let Self { distance, points: [a, b], triangles: [i, j] } = self;
        Self { distance, points: [b, a], triangles: [j, i] }
    }
}

/// The closest points of two surfaces, if they are at most `limit` apart.
pub fn distance(a: Posed, b: Posed, limit: f64, pulse: &Pulse) -> Result<Option<Separation>> {
    let Some(couple) = Couple::new(a, b, pulse) else { return Ok(None) };
    let limit = min(limit, f64::MAX);
    let mut nearest = Nearest { ties: Ties::new(limit), outcome: Ok(()) };
    if limit == 0.0 || search(&couple, &mut nearest).is_break() {
        nearest.outcome?;
        let first = first_pair(&couple).map(|(pair, [a, b])| Separation::of_meeting(pair, &a, &b));
        return pulse.check().map(|()| first);
    }
    let Some(winner) = nearest.ties.winner() else { return Ok(None) };
    let found = winner.measure(limit).or_else(|| {
        // The limit is within rounding of the distance, so only exact tests can say if some other pair keeps to it.
        let mut within = Within { limit, first: None };
        let _ = search(&couple, &mut within);
        within.first
    });
    pulse.check().map(|()| found)
}

/// Two triangles that do not meet.
struct Candidate {
    pair: TrianglePair,
    triangles: [Triangle; 2],
    closest: Closest,
}

impl Candidate {
    fn measure(&self, limit: f64) -> Option<Separation> {
        let [a, b] = &self.triangles;
        let span = self.closest.span(a, b);
        let quick = span.is_real().then(|| span.length()).filter(|&length| length <= limit);
        let distance = quick.or_else(|| Span::shortest(a, b, limit))?;
        Some(Separation { distance, points: self.closest.points(a, b), triangles: self.pair.map(Some) })
    }
}

trait Judge {
    /// Pairs that are certainly farther apart than this do not matter.
    fn ceiling(&self) -> f64;

    fn wants_from(&self, _: TrianglePair) -> bool {
        true
    }

    fn take(&mut self, candidate: Candidate) -> ControlFlow<()>;
}

struct Nearest {
    ties: Ties<TrianglePair, Candidate>,
    outcome: Result<()>,
}

impl Judge for Nearest {
    fn ceiling(&self) -> f64 {
        self.ties.ceiling()
    }

    fn take(&mut self, new: Candidate) -> ControlFlow<()> {
        self.outcome = self.ties.offer(new.closest.distance, new.closest.error, new.pair, new);
        if self.outcome.is_ok() { Continue(()) } else { Break(()) }
    }
}

/// Finds the least indices among the pairs that are exactly within a limit.
struct Within {
    limit: f64,
    first: Option<Separation>,
}

impl Judge for Within {
    fn ceiling(&self) -> f64 {
        self.limit
    }

    fn wants_from(&self, pair: TrianglePair) -> bool {
        self.first.is_none_or(|first| pair.map(Some) < first.triangles)
    }

    fn take(&mut self, new: Candidate) -> ControlFlow<()> {
        if self.wants_from(new.pair) {
            self.first = new.measure(self.limit).or(self.first);
        }
        Continue(())
    }
}

/// Shows the judge every pair whose floor is at most its ceiling. Breaks on finding triangles that meet.
fn search(couple: &Couple, judge: &mut dyn Judge) -> ControlFlow<()> {
    let mut search =
        Search { extent: couple.extent, ceiling: judge.ceiling(), judge, measured: 0, axis: Vec3::zeros() };
    couple.walk::<_, { Goal::Nearest as u8 }>(Slot::ROOT, &mut search)
}

struct Search<'a> {
    extent: f64,
    judge: &'a mut dyn Judge,
    /// A copy of [`Judge::ceiling`].
    ceiling: f64,
    /// Pairs of triangles.
    measured: usize,
    /// The direction between the closest points of the last of those, along which most of its neighbours are farther.
    axis: Vec3,
}

impl Visitor<'_> for Search<'_> {
    /// A pair's floor is at most two errors below its true distance, and an error is a fraction of its extent and
    /// that distance. The third is for the rounding of the bounds in `floors`.
    #[inline(always)]
    fn reach(&self, extent: f64) -> f64 {
        self.ceiling + 3.0 * closest::ERROR * (extent + self.ceiling) + 3.0 * f64::MIN_POSITIVE
    }

    fn wants_from(&self, pair: TrianglePair) -> bool {
        self.judge.wants_from(pair)
    }

    #[inline(always)]
    fn effort(&self) -> usize {
        2 * self.measured
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, (leaf_a, a): PosedLeaf<S>, (leaf_b, b): PosedLeaf<S>) -> ControlFlow<()> {
        let (leaves, reach) = (Floors::new(simd, &a, &b), self.reach(self.extent));
        let pairs = leaf::tested(leaf::lane_pairs(leaf_a, leaf_b)) & leaves.open_along(&self.axis, reach);
        if pairs == 0 {
            return Continue(());
        }
        let (mut pairs, floors) = leaves.of_each(pairs, reach);
        let floors = [floors[0].to_array(), floors[1].to_array(), floors[2].to_array(), floors[3].to_array()];
        // The lowest first, which mostly puts the others out of reach.
        let lower = |x: (f64, usize), y: (f64, usize)| select_unpredictable(y.0 < x.0, y, x);
        while let Some((floor, bit)) = lanes(pairs).map(|bit| (floors[bit / 4 % 4][bit % 4], bit)).reduce(lower)
            && floor <= self.reach(self.extent)
        {
            pairs ^= 1 << bit;
            let (i, j) = (bit / 4 % 4, bit % 4);
            let triangles = [leaf::triangle(&a, i), leaf::triangle(&b, j)];
            if floor <= closest::ERROR * self.extent && tri_tri(&triangles[0], &triangles[1]) {
                return Break(());
            }
            self.measured += 1;
            let closest = Closest::of(simd, &triangles[0], &triangles[1]);
            if closest.distance - closest.error <= self.ceiling {
                self.judge.take(Candidate { pair: [leaf_a.indices[i], leaf_b.indices[j]], triangles, closest })?;
                self.ceiling = self.judge.ceiling();
            }
            let [from, to] = closest.points(&triangles[0], &triangles[1]);
            self.axis = unit(&(to - from)).unwrap_or_default();
            pairs &= leaves.open_along(&self.axis, self.reach(self.extent));
        }
        Continue(())
    }
}
