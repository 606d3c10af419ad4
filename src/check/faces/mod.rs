//! The check of true faces. The triangles only say where to look.
//!
//! Both searches are branch and bound over the pieces of one solid's faces. A `sample` is a true point with its true
//! distance from the other solid, and the best is the witness. The other end of the bound comes from `probe`, which
//! shows that a piece is clear of the other solid's faces:
//!
//! - `distance`: by more than the best so far, less the accuracy.
//! - `depth`: at all, once `push` has moved it by no more than the best so far, plus the accuracy.

mod cover;
mod depth;
mod distance;
mod gap;
mod gauge;
mod interior;
mod outside;
mod probe;
mod push;
mod quadtree;
mod queue;
mod sample;
mod spine;

use super::accuracy::{FACE_ACCURACY, LEAST_FACE_ACCURACY};
use super::classify::{Evidence, SignedGap, Verdict};
use super::depth::{self as mesh_depth, Depth, DepthQuery};
use super::find::Intersection;
use super::tolerances::CheckTolerances;
use crate::math::{self, Vec3, max, min};
use crate::mesh::{self, Separation};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::PosedShape;
use crate::solid::TrueSolid;
use depth::{Deepest, DepthGoal};
use distance::{DistanceGoal, Nearness};

/// Two solids, and what all searches on them share.
pub struct SolidPair<'a> {
    pub solids: [TrueSolid<'a>; 2],
    /// How far a distance or depth of the triangles may be from that of the faces.
    pub spread: f64,
    /// No search is asked for a smaller error.
    pub least_accuracy: f64,
    context: &'a Context<'a>,
}

/// A point in the world, on or near a triangle of one solid.
#[derive(Clone, Copy)]
pub struct Start {
    pub side: usize,
    pub triangle: u32,
    pub point: Vec3,
}

/// A point of each solid, and their distance or minus their depth.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub gap: f64,
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
}

impl<'a> SolidPair<'a> {
    pub fn new(shapes: [PosedShape<'a>; 2], rounding_tolerance: f64, context: &'a Context<'a>) -> Result<Self> {
        let solids = [shapes[0].true_solid(context)?, shapes[1].true_solid(context)?];
        let size = max(solids[0].bounds().longest_side(), solids[1].bounds().longest_side());
        // The last term covers poses that are not quite rigid.
        let spread = (solids[0].faces.brep.deviation + solids[1].faces.brep.deviation) * (1.0 + math::pow2(-10));
        let least_accuracy = max(LEAST_FACE_ACCURACY * size, rounding_tolerance / 2.0);
        Ok(Self { solids, spread: spread + rounding_tolerance, least_accuracy, context })
    }

    fn accuracy(&self, tolerances: &CheckTolerances) -> f64 {
        max(FACE_ACCURACY * tolerances.contact, self.least_accuracy)
    }

    fn closest_triangles(&self, max_distance: f64) -> Result<Option<Separation>> {
        let [a, b] = &self.solids;
        mesh::distance(a.solid.surface(), b.solid.surface(), max_distance + self.spread, self.context)
    }

    /// The distance between the surfaces, with a bound on its error. `None` if it is certainly above `max_distance`.
    pub fn distance(&self, max_distance: f64, accuracy: f64) -> Result<Option<(Separation, f64)>> {
        let Some(seed) = self.closest_triangles(max_distance)? else { return Ok(None) };
        let accuracy = max(accuracy / 2.0, self.least_accuracy);
        let goal = DistanceGoal { limits: [max_distance; 2], accuracy, stops_inside: false };
        let found = distance::search(self, &seed, goal)?;
        Ok(found.filter(|found| found.gap.low <= max_distance).map(|found| (found.closest, found.gap.error())))
    }

    /// `None` if the solids are out of reach.
    pub fn evidence(&self, tolerances: &CheckTolerances) -> Result<Option<Evidence>> {
        let accuracy = self.accuracy(tolerances);
        let nearness = |limit: f64| {
            let goal = DistanceGoal { limits: [tolerances.contact, limit], accuracy, stops_inside: true };
            self.closest_triangles(limit)?.map_or(Ok(None), |seed| distance::search(self, &seed, goal))
        };
        let mut near = nearness(tolerances.max_distance)?;
        let is_outside =
            |near: &Option<Nearness>| Ok(near.as_ref().is_none_or(|near| near.are_apart) && !self.has_part_inside()?);
        let mut are_apart = is_outside(&near)?;
        // What is found must not depend on the clearance, so that a world need not search again when that changes.
        let is_found = !are_apart || near.as_ref().is_some_and(|near| near.closest.distance <= tolerances.max_distance);
        if is_found && near.as_ref().is_none_or(|near| near.was_limited) {
            near = nearness(f64::INFINITY)?;
            are_apart = is_outside(&near)?;
        }
        if are_apart {
            return Ok(near.filter(|near| near.gap.low <= tolerances.max_distance).map(Nearness::into_evidence));
        }
        let deepest = self.deepest_from(near.as_ref().and_then(|near| near.inside), tolerances)?;
        if let Some(clash) = deepest.clash(|| self.distance_of_clash(near.as_ref(), accuracy))? {
            return Ok(Some(clash));
        }
        Ok(deepest.contact(near.map(Nearness::into_evidence)))
    }

    /// The deepest or nearest place that a local search finds from the best of some starts.
    pub fn worst_near(&self, starts: &[Start], tolerances: &CheckTolerances) -> Result<Option<Place>> {
        let (probes, mut best) = ([0, 1].map(|side| probe::Probe::new(self, side)), None::<sample::Sample>);
        for start in starts {
            let found = probes[start.side].above(start.triangle, &start.point)?;
            best =
                found.filter(|found| best.is_none_or(|best| found.location.depth() > best.location.depth())).or(best);
        }
        let Some(best) = best else { return Ok(None) };
        let best = sample::polish(&probes, best, sample::Aim::Deepest, self.accuracy(tolerances) / 4.0)?;
        let (points, triangles) = best.ends(&probes[best.side]);
        Ok(Some(Place { gap: 0.0 - best.location.depth(), points, triangles }))
    }

    /// Whether a part of one solid is in the other, given that their surfaces do not meet.
    fn has_part_inside(&self) -> Result<bool> {
        for side in 0..2 {
            let (own, other) = (self.solids[side].solid, &self.solids[1 - side]);
            let to_other = crate::solid::RelativePose::new(own, other.solid);
            for &triangle in &own.solid.components {
                self.context.check()?;
                let corner = to_other.apply(&own.topology.triangle(triangle)[0]);
                if other.bounds().meets(&math::Aabb::of_point(&corner))
                    && other.locate(&corner)?.is_some_and(|at| at.is_inside)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub fn deepest(&self, tolerances: &CheckTolerances) -> Result<Deepest> {
        self.deepest_from(None, tolerances)
    }

    /// The triangles tell of duplicates, of crossings and of deep points that are on neither surface.
    fn deepest_from(&self, start: Option<sample::Sample>, tolerances: &CheckTolerances) -> Result<Deepest> {
        let [a, b] = [self.solids[0].solid, self.solids[1].solid];
        let coarse =
            DepthQuery { tolerance: tolerances.true_depth + a.mesh.deflection + b.mesh.deflection, ..tolerances.depth };
        let intersection = Intersection::new(a, b, &coarse, self.context)?;
        let (mut of_triangles, suspects) = mesh_depth::deepest_point(a, b, &intersection, coarse, self.context)?;
        if intersection.is_duplicate {
            of_triangles = Depth::Clash(mesh_depth::of_duplicates(a, b, Some(&intersection), coarse, self.context)?);
        }
        let goal = DepthGoal {
            tolerance: tolerances.true_depth,
            accuracy: self.accuracy(tolerances),
            is_first_enough: coarse.is_first_enough,
        };
        let mut deepest = depth::search(self, start, &of_triangles, intersection.is_duplicate, goal)?;
        if deepest.is_clash {
            return Ok(deepest);
        }
        let other_clash = match of_triangles {
            Depth::Clash(witness) if intersection.is_duplicate => Some(deepest.witness.unwrap_or(witness)),
            // A part that is tiny beside the other may be deep in it by less than the search can tell.
            Depth::Clash(witness) if witness.depth <= self.least_accuracy => Some(witness),
            _ => suspects.crossing([a, b], &intersection, coarse, self.context)?,
        };
        let deflection = a.mesh.deflection + b.mesh.deflection;
        if let Some(witness) = other_clash {
            (deepest.witness, deepest.is_clash) = (Some(witness), true);
            deepest.gap = SignedGap::of_clash(&witness, deflection, true);
        } else if !a.solid.is_closed()
            && !b.solid.is_closed()
            && intersection.pairs.is_none_or(|pairs| !pairs.is_empty())
        {
            // Two sheets may cross by as much as their triangles leave open.
            deepest.gap.low = min(deepest.gap.low, -2.0 * deflection);
        }
        Ok(deepest)
    }

    /// It is 0 unless one solid may be inside the other.
    fn distance_of_clash(&self, near: Option<&Nearness>, accuracy: f64) -> Result<f64> {
        let distance = match near {
            Some(near) if near.inside.is_none() => near.closest.distance,
            Some(near) if near.is_crossed => 0.0,
            _ => self.distance(f64::INFINITY, 2.0 * accuracy)?.map_or(0.0, |found| found.0.distance),
        };
        Ok(if distance <= accuracy { 0.0 } else { distance })
    }
}

impl Deepest {
    /// `distance` gives that between the surfaces.
    pub fn clash(&self, distance: impl FnOnce() -> Result<f64>) -> Result<Option<Evidence>> {
        let Some(witness) = self.witness.filter(|_| self.is_clash) else { return Ok(None) };
        let (is_duplicate, gap) = (self.is_duplicate, self.gap);
        let distance = if is_duplicate || witness.is_crossing { 0.0 } else { distance()? };
        Ok(Some(Evidence { verdict: Verdict::Overlap { witness, distance, is_duplicate }, gap }))
    }

    /// For solids that do not clash, given what is known of their distance.
    pub fn contact(&self, near: Option<Evidence>) -> Option<Evidence> {
        let Some(witness) = self.witness else {
            let low = |near: &Evidence| min(near.gap.low, self.gap.low);
            return near.map(|near| Evidence { gap: SignedGap { low: low(&near), ..near.gap }, ..near });
        };
        let closest = Separation { distance: 0.0, points: [self.deep_point; 2], triangles: witness.triangles };
        Some(Evidence { verdict: Verdict::Gap { closest, normal: self.normal }, gap: self.gap })
    }
}
