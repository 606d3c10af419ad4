//! The distance between two posed surfaces.
//!
//! Doubles find the nearest pair of triangles, and its distance is then rounded up exactly. Whether the surfaces
//! meet, and whether they are within the limit, are exact answers.

use super::couple::{Couple, PosedLeaf, Visitor};
use super::leaf::{self, Corners};
use super::overlap::{TrianglePair, first_pair};
use super::{Posed, Ties};
use crate::bvh::pair::{Goal, Slot};
use crate::error::Result;
use crate::math::ring::{add, sub};
use crate::math::wide::{self, Wide3, quick_cross, quick_dot};
use crate::math::{Triangle, Vec3, min, pow2};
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
    #[inline(always)]
    fn ceiling(&self) -> f64 {
        self.ties.ceiling()
    }

    #[inline(never)]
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

    #[inline(never)]
    fn take(&mut self, new: Candidate) -> ControlFlow<()> {
        if self.wants_from(new.pair) {
            self.first = new.measure(self.limit).or(self.first);
        }
        Continue(())
    }
}

/// Shows the judge every pair whose floor is at most its ceiling. Breaks on finding triangles that meet.
fn search(couple: &Couple, judge: &mut impl Judge) -> ControlFlow<()> {
    couple.walk(Slot::ROOT, &mut Search { extent: couple.extent, judge, measured: 0 })
}

struct Search<'a, J> {
    extent: f64,
    judge: &'a mut J,
    /// Pairs of triangles.
    measured: usize,
}

impl<J: Judge> Visitor<'_> for Search<'_, J> {
    const GOAL: Goal = Goal::Nearest;

    /// A pair's floor is at most two errors below its true distance, and an error is a fraction of its extent and
    /// that distance. The third is for the rounding of the bounds in `floors`.
    #[inline(always)]
    fn reach(&self, extent: f64) -> f64 {
        let ceiling = self.judge.ceiling();
        ceiling + 3.0 * closest::ERROR * (extent + ceiling) + 3.0 * f64::MIN_POSITIVE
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
        let pairs = leaf::tested(leaf::lane_pairs(leaf_a, leaf_b));
        let (mut pairs, floors) = floors(simd, &a, &b, pairs, self.reach(self.extent));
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
            if closest.distance - closest.error <= self.judge.ceiling() {
                self.judge.take(Candidate { pair: [leaf_a.indices[i], leaf_b.indices[j]], triangles, closest })?;
            }
        }
        Continue(())
    }
}

/// Lower bounds on the distances of 16 pairs of triangles, and those of `pairs` whose bound is at most `reach`.
///
/// The gap along any axis is such a bound, however the axis was rounded. Projecting costs under `32 u` of the
/// leaves' extent and distance. We try each pair's line of centres, then the two normals.
#[inline(always)]
fn floors<S: Simd>(simd: S, a: &Corners<S>, b: &Corners<S>, mut pairs: u32, reach: f64) -> (u32, [f64x4<S>; 4]) {
    let origin = wide::splat(simd, &wide::lane(&a[0], 0));
    let (a, b) = (each3!(i => sub(&a[i], &origin)), each3!(i => sub(&b[i], &origin)));
    let (sums_a, sums_b) = (add(&add(&a[0], &a[1]), &a[2]), add(&add(&b[0], &b[1]), &b[2]));
    let mut floors = [f64x4::splat(simd, 0.0); 4];
    let mut open = 0;
    for i in 0..4 {
        let axes = shrunk(&sub(&sums_b, &wide::splat(simd, &wide::lane(&sums_a, i))));
        let ([_, top_a], [bottom_b, _]) = (range(&axes, &one(simd, &a, i)), range(&axes, &b));
        floors[i] = bottom_b - top_a;
        open |= floors[i].simd_le(reach).to_bitmask() << (4 * i);
    }
    pairs &= open as u32;
    if pairs == 0 {
        return (0, floors);
    }
    let (normals_a, normals_b) = (normals(&a), normals(&b));
    let (levels_a, levels_b) = (range(&normals_a, &a), range(&normals_b, &b));
    open = 0;
    for i in 0..4 {
        let by_a = range(&wide::splat(simd, &wide::lane(&normals_a, i)), &b);
        let by_b = range(&normals_b, &one(simd, &a, i));
        let gap_a = (by_a[0] - levels_a[1][i]).max(-by_a[1] + levels_a[0][i]);
        let gap_b = (by_b[0] - levels_b[1]).max(levels_b[0] - by_b[1]);
        floors[i] = floors[i].max(gap_a).max(gap_b);
        open |= floors[i].simd_le(reach).to_bitmask() << (4 * i);
    }
    (pairs & open as u32, floors)
}

/// One lane's triangle in every lane.
#[inline(always)]
pub(super) fn one<S: Simd>(simd: S, corners: &Corners<S>, lane: usize) -> Corners<S> {
    each3!(corner => wide::splat(simd, &wide::lane(&corners[corner], lane)))
}

/// Each vector at unit length, or shorter where its square underflows.
#[inline(always)]
fn shrunk<S: Simd>(v: &Wide3<S>) -> Wide3<S> {
    let factor = (quick_dot(v, v) + pow2(-1000)).sqrt().recip();
    each3!(k => v[k] * factor)
}

#[inline(always)]
pub(super) fn normals<S: Simd>([p, q, r]: &Corners<S>) -> Wide3<S> {
    shrunk(&quick_cross(&sub(q, p), &sub(r, p)))
}

/// The least and greatest projection of each triangle on its lane's axis.
#[inline(always)]
pub(super) fn range<S: Simd>(axes: &Wide3<S>, corners: &Corners<S>) -> [f64x4<S>; 2] {
    let [p, q, r] = each3!(corner => quick_dot(axes, &corners[corner]));
    [p.min(q).min(r), p.max(q).max(r)]
}
