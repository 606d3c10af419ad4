//! Many posed shapes, and the pairs of them that meet.

#[cfg(test)]
mod tests;

use crate::check::{self, Finding, LEAST_TOLERANCE, Settings};
use crate::error::{About, Result, fail};
use crate::math::{Aabb, Pose};
use crate::memory::{self, TryPush};
use crate::pulse::{self, Report};
use crate::shape::{Placed, Shape};
use crate::{broad, parallel, query};
use std::sync::Arc;

/// 0, 1, 2, ... in the order added, and never reused.
pub type BodyId = u32;

/// With the lower id first.
pub type BodyPair = [BodyId; 2];

/// The last id is kept to mean "no body".
const MAX_BODIES: usize = BodyId::MAX as usize;

/// Candidate pairs for each thread.
const PAIR_SHARE: usize = 16;

struct Body {
    shape: Arc<Shape>,
    pose: Pose,
    bounds: Aabb,
}

#[derive(Default)]
pub struct World {
    /// By id. `None` once removed.
    bodies: Vec<Option<Body>>,
}

impl World {
    pub fn add(&mut self, shape: Arc<Shape>, pose: Pose) -> Result<BodyId> {
        if self.bodies.len() == MAX_BODIES {
            fail!(Limit, "world: has used up its {MAX_BODIES} body ids");
        }
        self.bodies.try_push(Some(Body { bounds: shape.loose_bounds(&pose), shape, pose }))?;
        Ok(self.bodies.len() as BodyId - 1)
    }

    pub fn remove(&mut self, id: BodyId) -> Result<()> {
        self.body(id).about("body")?;
        self.bodies[id as usize] = None;
        Ok(())
    }

    /// Moves all of the bodies or, on an error, none. Of two poses for one body the later holds.
    pub fn set_poses(&mut self, ids: &[BodyId], poses: &[Pose]) -> Result<()> {
        ids.iter().enumerate().try_for_each(|(at, &id)| self.body(id).map(drop).about_item("bodies", at))?;
        for (&id, pose) in ids.iter().zip(poses) {
            if let Some(body) = &mut self.bodies[id as usize] {
                (body.pose, body.bounds) = (*pose, body.shape.loose_bounds(pose));
            }
        }
        Ok(())
    }

    /// The pairs whose boxes meet, sorted.
    pub fn candidates(&self) -> Result<Vec<BodyPair>> {
        self.pairs_of(|body| body.bounds)
    }

    fn pairs_of(&self, bounds: impl Fn(&Body) -> Aabb) -> Result<Vec<BodyPair>> {
        broad::overlapping_pairs(
            self.bodies.iter().zip(0..).filter_map(|(body, id)| Some((id, bounds(body.as_ref()?)))),
        )
    }

    /// The pairs that clash, touch or are within the clearance, sorted.
    pub fn check(&self, settings: &Settings, report: Option<Report>) -> Result<Vec<(BodyPair, Finding)>> {
        let reach = settings.tolerance.max(settings.clearance) / 2.0;
        let noise =
            |body: &Body| 2.0 * LEAST_TOLERANCE * check::magnitude(Placed { shape: &body.shape, pose: &body.pose });
        let candidates =
            self.pairs_of(
                |body| if body.bounds.is_empty() { body.bounds } else { body.bounds.grown(reach + noise(body)) },
            )?;
        let findings = pulse::map(self.threads_for(candidates.len(), 1), &candidates, report, |&[a, b], pulse| {
            check::check(self.placed(a)?, self.placed(b)?, settings, pulse)
        })?;
        memory::collect(candidates.into_iter().zip(findings).filter_map(|(pair, finding)| Some((pair, finding?))))
    }

    /// The pairs whose shapes meet, sorted.
    pub fn collisions(&self) -> Result<Vec<BodyPair>> {
        let candidates = self.candidates()?;
        let threads = self.threads_for(candidates.len(), PAIR_SHARE);
        let verdicts = parallel::map(threads, candidates, |[a, b]| {
            Ok(query::intersect(self.placed(a)?, self.placed(b)?)?.then_some([a, b]))
        })?;
        memory::collect(verdicts.into_iter().flatten())
    }

    fn threads_for(&self, pairs: usize, share: usize) -> usize {
        let calls_host = self.bodies.iter().flatten().any(|body| body.shape.calls_host());
        if calls_host { 1 } else { parallel::threads_for(pairs, share) }
    }

    fn body(&self, id: BodyId) -> Result<&Body> {
        match self.bodies.get(id as usize) {
            Some(Some(body)) => Ok(body),
            Some(None) => fail!(Index, "body {id} has been removed"),
            None => fail!(Index, "there is no body {id} in this world"),
        }
    }

    fn placed(&self, id: BodyId) -> Result<Placed<'_>> {
        self.body(id).map(|body| Placed { shape: &body.shape, pose: &body.pose })
    }
}
