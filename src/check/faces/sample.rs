//! True points of one solid's faces with their places in the other solid, and how to find better ones.

use super::probe::{Probe, Subject};
use crate::brep::field::Field;
use crate::brep::{Doubt, Feature, Least, Piece};
use crate::math::{self, Vec3};
use crate::runtime::error::Result;
use crate::solid::Location;

/// Polishing looks at a piece of this fraction of the size each time, at most so often.
const ZOOM: f64 = 0.25;
const MAX_ZOOMS: usize = 10;

const MAX_TURNS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The own solid's place in the pair.
    pub side: usize,
    /// In the other solid's frame.
    pub point: Vec3,
    /// `None` for a point inside the own solid.
    pub triangle: Option<u32>,
    pub location: Location,
}

/// What makes one sample better than another.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Nearest,
    Deepest,
}

impl Aim {
    /// Less is better.
    pub fn cost(self, sample: &Sample) -> f64 {
        if self == Self::Nearest { sample.location.nearest.distance } else { -sample.location.depth() }
    }
}

impl Sample {
    /// Its two points in the world and their triangles, in the order of the pair.
    pub fn ends(&self, probe: &Probe) -> ([Vec3; 2], [Option<u32>; 2]) {
        let mut points = [self.point, self.location.nearest.point].map(|point| probe.other.solid.pose.apply(&point));
        let mut triangles = [self.triangle, Some(self.location.nearest.triangle)];
        points.rotate_left(self.side);
        triangles.rotate_left(self.side);
        (points, triangles)
    }

    /// The other solid's outward normal, as a unit vector in the world from A towards B.
    pub fn normal(&self, probe: &Probe) -> Vec3 {
        let outward = probe.other.solid.pose.rotation() * self.location.nearest.normal;
        math::unit(&outward).unwrap_or(Vec3::z()) * [-1.0, 1.0][self.side]
    }

    /// The sum of the doubts at its two ends.
    pub fn doubt(&self, probe: &Probe) -> Doubt {
        let own = self.triangle.map(|triangle| probe.own.faces.doubt(triangle)).unwrap_or_default();
        let other = probe.other.faces.doubt(self.location.nearest.triangle);
        Doubt {
            mismatch: own.mismatch + other.mismatch,
            tolerance: own.tolerance + other.tolerance,
            deflection: own.deflection + other.deflection,
        }
    }
}

impl Probe<'_> {
    /// For a true point of the own solid, in the other's frame.
    pub fn locate(&self, point: Vec3, triangle: Option<u32>) -> Result<Option<Sample>> {
        let location = self.other.locate(&point)?;
        self.spend(5 + location.map_or(0, |location| location.rivals / 2))?;
        Ok(location.map(|location| Sample { side: self.side, point, triangle, location }))
    }

    /// At some weights within a piece, or on the trim that is nearest to them.
    pub fn sample(&self, piece: &Piece, at: &Vec3, is_on_trim: bool) -> Result<Option<Sample>> {
        let (point, triangle) = self.own.faces.true_point(piece, at, is_on_trim);
        self.locate(self.to_other.apply(&point), Some(triangle))
    }

    /// Over a subject, a function that is less where samples are better, if their nearest feature stays that of one.
    pub fn cost_field(&self, subject: &mut Subject, sample: &Sample, aim: Aim) -> Result<Option<Field>> {
        let Location { nearest, is_inside, .. } = sample.location;
        let sign = if is_inside && aim == Aim::Deepest { -1.0 } else { 1.0 };
        let is_off_surface = nearest.distance > self.other.faces.doubt(nearest.triangle).mismatch;
        let tangent = match nearest.feature {
            Feature::Edge(tangent) if is_off_surface => tangent,
            Feature::Vertex if is_off_surface => Vec3::zeros(),
            _ => {
                let facing = self.other.facing(nearest.triangle)?;
                return Ok(self.heights(subject, nearest.triangle)?.map(|(patch, heights)| {
                    let node = (0..patch.points.len())
                        .min_by_key(|&at| math::order::ordered((patch.points[at] - sample.point).norm_squared()));
                    let side = if facing == 0.0 { 1f64.copysign(heights.field[node.unwrap_or(0)]) } else { facing };
                    heights.field.map(|height| height * side * if is_inside { -sign } else { 1.0 })
                }));
            }
        };
        let across = |offset: Vec3| (offset - tangent * tangent.dot(&offset)).norm_squared();
        Ok(Some(subject.patch.points.map(|point| sign * across(point - nearest.point))))
    }

    /// A step of Newton's method from a sample to the best point of a piece. Also returns its weights.
    pub fn improve(
        &self,
        piece: &Piece,
        subject: &mut Subject,
        sample: &Sample,
        aim: Aim,
    ) -> Result<Option<(Sample, Vec3)>> {
        let Some(field) = self.cost_field(subject, sample, aim)? else { return Ok(None) };
        let Least { at, is_on_trim, .. } = subject.patch.least(&field, 1.0, true, f64::INFINITY);
        Ok(self.sample(piece, &at, is_on_trim)?.map(|sample| (sample, at)))
    }

    /// Improves a sample within its triangle, until that gains less than `accuracy`.
    pub fn polish(&self, sample: Sample, aim: Aim, accuracy: f64) -> Result<Sample> {
        let mut best = sample;
        for mut piece in sample.triangle.into_iter().flat_map(|triangle| self.own.faces.pieces(triangle)) {
            let mut last = best;
            for _ in 0..MAX_ZOOMS {
                let Some(mut subject) = self.subject(&piece)? else { break };
                let Some((next, at)) = self.improve(&piece, &mut subject, &last, aim)? else { break };
                if aim.cost(&next) < aim.cost(&best) {
                    best = next;
                }
                if (aim.cost(&next) - aim.cost(&last)).abs() <= accuracy {
                    break;
                }
                (last, piece) = (next, piece.zoomed(&at, ZOOM));
            }
        }
        Ok(best)
    }

    /// The sample from the other solid's side, at a sample's nearest point. `self` is the probe from that side.
    pub fn returned(&self, sample: &Sample) -> Result<Option<Sample>> {
        self.locate(self.to_other.apply(&sample.location.nearest.point), Some(sample.location.nearest.triangle))
    }

    /// At the true point above a point of one of the own solid's triangles, which is given in the world.
    pub fn above(&self, triangle: u32, point: &Vec3) -> Result<Option<Sample>> {
        let Some(piece) = self.own.faces.pieces(triangle).next() else { return Ok(None) };
        self.sample(&piece, &math::weights_in(&self.own.solid.posed_triangle(triangle), point), false)
    }
}

/// Improves a sample from both sides in turn. That leads from triangle to triangle, and onto edges.
pub fn polish(probes: &[Probe; 2], mut best: Sample, aim: Aim, accuracy: f64) -> Result<Sample> {
    let mut last = best;
    for round in 0..MAX_TURNS {
        let before = aim.cost(&best);
        if aim == Aim::Nearest && before <= accuracy {
            break;
        }
        let start = if round == 0 { Some(last) } else { probes[1 - last.side].returned(&last)? };
        let Some(start) = start else { break };
        last = probes[start.side].polish(start, aim, accuracy)?;
        best = if aim.cost(&last) < before { last } else { best };
        if round > 0 && before - aim.cost(&best) <= accuracy {
            break;
        }
    }
    Ok(best)
}
