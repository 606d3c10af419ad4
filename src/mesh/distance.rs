//! The distance between two posed surfaces.
//!
//! Doubles find the closest pair of triangles, and its distance is then rounded up exactly. Whether the surfaces
//! intersect, and whether they are within the limit, are exact answers.

use super::distance_bounds::LeafLowerBounds;
use super::leaf;
use super::overlap::{TrianglePair, first_pair};
use super::pair_traversal::{MeshPair, PosedLeaf, Visitor};
use super::{PosedMesh, TieBreaker};
use crate::bvh::Slot;
use crate::bvh::pair::TraversalMode;
use crate::math::{Triangle, Vec3, min, unit};
use crate::primitive::closest::{self, Closest};
use crate::primitive::exact_distance::FeatureDistance;
use crate::primitive::{tri_tri, tri_tri_segment};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::simd::*;
use std::hint::select_unpredictable;
use std::ops::ControlFlow::{self, Break, Continue};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    pub distance: f64,
    pub points: [Vec3; 2],
    /// The triangle of each point, or `None` for a shape that is not a mesh.
    pub triangles: [Option<u32>; 2],
}

impl Separation {
    /// The zero separation of two posed triangles that intersect.
    pub fn of_meeting(pair: TrianglePair, a: &Triangle, b: &Triangle) -> Self {
        let [point, _] = tri_tri_segment(a, b).expect("the triangles meet");
        Self { distance: 0.0, points: [point; 2], triangles: pair.map(Some) }
    }

    /// The unit vector from the first point to the second, unless they are within `rounding_tolerance` of each other.
    pub fn direction(&self, rounding_tolerance: f64) -> Option<Vec3> {
        unit(&(self.points[1] - self.points[0])).filter(|_| self.distance > rounding_tolerance)
    }

    pub fn swapped(self) -> Self {
        let Self { distance, points: [a, b], triangles: [i, j] } = self;
        Self { distance, points: [b, a], triangles: [j, i] }
    }
}

/// The closest points of two surfaces, if they are at most `limit` apart.
pub fn distance(a: PosedMesh, b: PosedMesh, limit: f64, context: &Context) -> Result<Option<Separation>> {
    let Some(meshes) = MeshPair::new(a, b, context) else { return Ok(None) };
    let limit = min(limit, f64::MAX);
    let mut nearest = ClosestPairVisitor { ties: TieBreaker::new(limit), outcome: Ok(()) };
    if limit == 0.0 || search(&meshes, &mut nearest).is_break() {
        nearest.outcome?;
        let first = first_pair(&meshes).map(|(pair, [a, b])| Separation::of_meeting(pair, &a, &b));
        return context.check().map(|()| first);
    }
    let Some(winner) = nearest.ties.winner() else { return Ok(None) };
    let found = winner.measure(limit).or_else(|| {
        // The limit is within rounding of the distance, so only exact tests can say if some other pair is within it.
        let mut within = Within { limit, first: None };
        let _ = search(&meshes, &mut within);
        within.first
    });
    context.check().map(|()| found)
}

/// Whether [`distance`] would find any.
pub fn is_within(a: PosedMesh, b: PosedMesh, limit: f64, context: &Context) -> Result<bool> {
    if limit == 0.0 {
        return Ok(super::intersect(a, b));
    }
    let Some(meshes) = MeshPair::new(a, b, context) else { return Ok(false) };
    let is_found = search(&meshes, &mut AnyWithin(min(limit, f64::MAX))).is_break();
    context.check().map(|()| is_found)
}

/// Two disjoint triangles, and their closest points in doubles.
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
        let distance = quick.or_else(|| FeatureDistance::shortest(a, b, limit))?;
        Some(Separation { distance, points: self.closest.points(a, b), triangles: self.pair.map(Some) })
    }
}

trait DistancePolicy {
    /// Pairs that are certainly farther apart than this do not matter.
    fn upper_bound(&self) -> f64;

    fn wants_from(&self, _: TrianglePair) -> bool {
        true
    }

    fn take(&mut self, candidate: Candidate) -> ControlFlow<()>;
}

struct ClosestPairVisitor {
    ties: TieBreaker<TrianglePair, Candidate>,
    outcome: Result<()>,
}

impl DistancePolicy for ClosestPairVisitor {
    fn upper_bound(&self) -> f64 {
        self.ties.upper_bound()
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

impl DistancePolicy for Within {
    fn upper_bound(&self) -> f64 {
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

/// Stops at the first pair that is exactly within a limit.
struct AnyWithin(f64);

impl DistancePolicy for AnyWithin {
    fn upper_bound(&self) -> f64 {
        self.0
    }

    fn take(&mut self, new: Candidate) -> ControlFlow<()> {
        let is_certain = new.closest.distance + new.closest.error <= self.0;
        if is_certain || new.measure(self.0).is_some() { Break(()) } else { Continue(()) }
    }
}

/// Passes `policy` every pair whose lower bound is at most its upper bound. Breaks on finding triangles that intersect.
fn search(meshes: &MeshPair, policy: &mut dyn DistancePolicy) -> ControlFlow<()> {
    let mut search = DistanceSearch {
        extent: meshes.extent,
        upper_bound: policy.upper_bound(),
        policy,
        measured: 0,
        axis: Vec3::zeros(),
    };
    meshes.walk::<_, { TraversalMode::Nearest as u8 }>(Slot::ROOT, &mut search)
}

struct DistanceSearch<'a> {
    extent: f64,
    policy: &'a mut dyn DistancePolicy,
    /// A copy of [`DistancePolicy::upper_bound`].
    upper_bound: f64,
    /// The number of pairs of triangles measured so far.
    measured: usize,
    /// The direction between the closest points of the last pair measured. It is a good separating axis for neighbours.
    axis: Vec3,
}

impl Visitor<'_> for DistanceSearch<'_> {
    /// A pair's lower bound is at most two errors below its true distance, and an error is a fraction of its extent and
    /// that distance. The third error is for the rounding of the bounds in `distance_bounds`.
    #[inline(always)]
    fn max_distance(&self, extent: f64) -> f64 {
        self.upper_bound + 3.0 * closest::ERROR * (extent + self.upper_bound) + 3.0 * f64::MIN_POSITIVE
    }

    fn wants_from(&self, pair: TrianglePair) -> bool {
        self.policy.wants_from(pair)
    }

    #[inline(always)]
    fn effort(&self) -> usize {
        2 * self.measured
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, (leaf_a, a): PosedLeaf<S>, (leaf_b, b): PosedLeaf<S>) -> ControlFlow<()> {
        let (leaves, max_distance) = (LeafLowerBounds::new(simd, &a, &b), self.max_distance(self.extent));
        let pairs = leaf::tested(leaf::lane_pairs(leaf_a, leaf_b)) & leaves.open_along(&self.axis, max_distance);
        if pairs == 0 {
            return Continue(());
        }
        let (mut pairs, lower_bounds) = leaves.of_each(pairs, max_distance);
        let lower_bounds = [
            lower_bounds[0].to_array(),
            lower_bounds[1].to_array(),
            lower_bounds[2].to_array(),
            lower_bounds[3].to_array(),
        ];
        // Take the lowest bound first, which mostly prunes the others.
        let lower = |x: (f64, usize), y: (f64, usize)| select_unpredictable(y.0 < x.0, y, x);
        while let Some((lower_bound, bit)) =
            lanes(pairs).map(|bit| (lower_bounds[bit / 4 % 4][bit % 4], bit)).reduce(lower)
            && lower_bound <= self.max_distance(self.extent)
        {
            pairs ^= 1 << bit;
            let (i, j) = (bit / 4 % 4, bit % 4);
            let triangles = [leaf::triangle(&a, i), leaf::triangle(&b, j)];
            if lower_bound <= closest::ERROR * self.extent && tri_tri(&triangles[0], &triangles[1]) {
                return Break(());
            }
            self.measured += 1;
            let closest = Closest::of(simd, &triangles[0], &triangles[1]);
            if closest.distance - closest.error <= self.upper_bound {
                self.policy.take(Candidate { pair: [leaf_a.indices[i], leaf_b.indices[j]], triangles, closest })?;
                self.upper_bound = self.policy.upper_bound();
            }
            let [from, to] = closest.points(&triangles[0], &triangles[1]);
            self.axis = unit(&(to - from)).unwrap_or_default();
            pairs &= leaves.open_along(&self.axis, self.max_distance(self.extent));
        }
        Continue(())
    }
}
