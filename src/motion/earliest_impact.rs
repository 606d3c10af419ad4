//! The earliest impact among the convex pieces of two shapes: a mesh's triangles, or the whole of a convex shape.
//!
//! Each pair of pieces is advanced by itself from the start, so its time of impact does not depend on the tree or on
//! the other pairs.

use super::conservative_advancement::{MovingConvexPair, TimeOfImpact};
use super::impact::Impact;
use super::tolerances::{CastTolerances, least_gap_tolerance, least_overlap};
use super::{MovingPair, soundings};
use crate::convex::Convex;
use crate::math::{Aabb, Extent, RelativeMotion, Vec3, max, min};
use crate::mesh::shape_cast::{Indexed, Sweep};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::Shape;

/// A piece of each shape: a triangle of a mesh, or `None` for the whole of a convex shape.
pub type PiecePair = [Option<Indexed>; 2];

/// What has stopped a cast.
#[derive(Clone, Copy)]
pub struct Stop {
    pub toi: TimeOfImpact,
    pub pieces: PiecePair,
    /// How far each piece lies beneath the surface that it stands for. Only those of a sounding do.
    pub depths: [f64; 2],
}

impl Stop {
    fn triangles(&self) -> [Option<u32>; 2] {
        self.pieces.map(|piece| Some(piece?.0))
    }

    pub fn is_sounding(&self) -> bool {
        self.depths != [0.0; 2]
    }
}

/// The search for the earliest impact.
pub struct Search<'a> {
    pub pair: MovingPair<'a>,
    pub tolerances: CastTolerances,
    pub context: &'a Context<'a>,
    pub from: f64,
    /// The time of the best impact or, if there is none yet, the time after which none is wanted.
    pub limit: f64,
    pub best: Option<Stop>,
}

impl<'a> Search<'a> {
    pub fn new(pair: MovingPair<'a>, tolerances: CastTolerances, times: [f64; 2], context: &'a Context<'a>) -> Self {
        Self { pair, tolerances, context, from: times[0], limit: times[1], best: None }
    }

    /// `room` is a mesh that the other shape is inside of, and is to stay in.
    pub fn run(mut self, room: Option<usize>) -> Result<Self> {
        match self.pair.shapes {
            [Shape::Convex(_), Shape::Convex(_)] => _ = self.try_pair([None; 2], [self.from, self.limit])?,
            [Shape::Mesh(mesh), Shape::Convex(other)] | [Shape::Convex(other), Shape::Mesh(mesh)] => {
                let side = usize::from(self.pair.shapes[0].convex().is_some());
                let sweep = self.sweep(max(self.tolerances.max_distance(), 0.0) + other.convex.radius);
                sweep.against_box(mesh, side, &other.convex.bounds, &mut |triangle, times| {
                    let mut pieces = [None; 2];
                    pieces[side] = Some(triangle);
                    self.try_pair(pieces, times)
                })?;
            }
            [Shape::Mesh(a), Shape::Mesh(b)] if self.are_boxes_parted([a.bounds(), b.bounds()]) => {}
            [Shape::Mesh(a), Shape::Mesh(b)] => {
                let sweep = self.sweep(self.tolerances.max_distance());
                sweep
                    .between([a, b], None, self.context, &mut |pieces, times| self.try_pair(pieces.map(Some), times))?;
                if self.tolerances.target_gap < 0.0 {
                    soundings::cast(&mut self, [a, b], room)?;
                }
            }
            _ => unreachable!("a compound is cast by its leaves"),
        }
        Ok(self)
    }

    /// Whether B's box stays beyond a side of A's, as a disc that spins on a plate does.
    fn are_boxes_parted(&self, [a, b]: [&Aabb; 2]) -> bool {
        let (motion, corners, tolerances) = (self.pair.motion, b.corners(), &self.tolerances);
        let ends = [self.from, motion.end()].map(|time| {
            let (rotation, shift) = RelativeMotion::between(&motion.at(time), 1);
            Aabb::of_points(&corners.map(|corner| rotation * corner + shift))
        });
        let (swept, rates) = (ends[0].union(&ends[1]), motion.rates(1, Extent::of(&corners)));
        let sag = |k: usize| rates.acceleration_along(&Vec3::ith(k, 1.0)) * motion.end() * motion.end() / 8.0;
        // No sounding stops an overlap of half that of rounding.
        let least = max(tolerances.max_distance(), -least_overlap(self.pair) / 2.0);
        let least = least + 0.001 * least.abs() + least_gap_tolerance(self.pair);
        // Two sheets are within that of being on either side of each other.
        let has_sides = |&k: &usize| a.max[k] - a.min[k] + ends[0].max[k] - ends[0].min[k] > -4.0 * least;
        (0..3).filter(has_sides).any(|k| max(swept.min[k] - a.max[k], a.min[k] - swept.max[k]) - sag(k) > least)
    }

    pub fn sweep(&self, max_distance: f64) -> Sweep<'a> {
        Sweep { motion: self.pair.motion, max_distance, times: [self.from, self.limit] }
    }

    fn with_pieces<T>(&self, pieces: &PiecePair, work: impl FnOnce(MovingConvexPair) -> T) -> T {
        let triangles = pieces.each_ref().map(|piece| piece.as_ref().map(|piece| Convex::triangle(&piece.1)));
        let shapes = [0, 1].map(|side| triangles[side].as_ref().or(self.pair.shapes[side].convex()));
        let shapes = shapes.map(|shape| shape.expect("a mesh enters by its triangles"));
        work(MovingConvexPair::new(shapes, self.pair.motion, self.context))
    }

    /// The impact of two pieces that can be near only from `start` to `end`, unless it is after the limit.
    pub fn impact_of(
        &self,
        pieces: &PiecePair,
        tolerances: &CastTolerances,
        [start, end]: [f64; 2],
    ) -> Result<Option<TimeOfImpact>> {
        let (whole, end) = ([self.from, self.pair.motion.end()], min(end, self.limit));
        if start > end {
            return Ok(None);
        }
        self.with_pieces(pieces, |pieces| {
            let wide = tolerances.at(tolerances.max_distance());
            let may_meet =
                start == self.from && end == self.limit || pieces.advance([start, end], &wide, end)?.is_some();
            if may_meet { pieces.advance(whole, tolerances, self.limit) } else { Ok(None) }
        })
    }

    pub fn is_best(&self, stop: &Stop) -> bool {
        let rank = |stop: &Stop| (stop.toi.time, stop.depths, stop.triangles());
        self.best.is_none_or(|best| rank(stop) < rank(&best))
    }

    pub fn take(&mut self, stop: Stop) {
        (self.limit, self.best) = (stop.toi.time, Some(stop));
    }

    /// Returns the new limit.
    fn try_pair(&mut self, pieces: PiecePair, times: [f64; 2]) -> Result<f64> {
        let stop = self.impact_of(&pieces, &self.tolerances, times)?.map(|toi| Stop { toi, pieces, depths: [0.0; 2] });
        stop.filter(|stop| self.is_best(stop)).into_iter().for_each(|stop| self.take(stop));
        Ok(self.limit)
    }

    /// The earliest impact. For a cast from contact, its time is moved back to when the gap last fell to `resting_gap`.
    pub fn impact(&self) -> Result<Option<Impact>> {
        let Some(stop) = &self.best else { return Ok(None) };
        let (mut toi, depth) = (stop.toi, stop.depths[0] + stop.depths[1]);
        if let Some(resting_gap) = self.tolerances.resting_gap {
            let resting_gap = max(resting_gap, self.tolerances.gap_tolerance) + depth;
            toi =
                self.with_pieces(&stop.pieces, |pieces| pieces.entry(self.from, &toi, resting_gap, &self.tolerances))?;
        }
        toi.contact.gap -= depth;
        toi.contact.point_a += toi.contact.normal * stop.depths[0];
        Ok(Some(Impact::of_contact(toi.time, &toi.contact, stop.triangles())))
    }
}
