//! The details of a world's findings, and the way out from among its bodies.

use super::{BodyPair, Judged, World, WorldQuery};

use crate::describe::escape::Obstacles;
use crate::describe::{self, Details, Wanted};
use crate::math::Aabb;
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::shape::PosedShape;

/// So many findings are described before they are passed on, which bounds the memory.
const BATCH: usize = 64;

/// Receives some findings with their details, and returns whether to go on.
pub type VisitDetails<'a> = &'a mut dyn FnMut(&[(BodyPair, Judged, Details)]) -> Result<bool>;

impl World {
    /// Describes some findings of the last check, or all, in order. Returns whether there was any.
    pub fn describe(
        &self,
        pairs: Option<&[BodyPair]>,
        wanted: Wanted,
        context: &Context,
        visit: VisitDetails,
    ) -> Result<bool> {
        let find = |(at, &[a, b]): (usize, &BodyPair)| {
            let pair = [a.min(b), a.max(b)];
            let found = || {
                let slots = [self.bodies.slot(pair[0])?, self.bodies.slot(pair[1])?];
                let Some(judged) = self.current_finding(pair, slots)? else {
                    fail!(Invalid, "bodies {a} and {b} are no finding of the last check")
                };
                Ok((pair, slots.map(|slot| self.bodies.posed(slot)), judged))
            };
            if pairs.is_some() { found().about_item("pairs", at) } else { found().about("world") }
        };
        let jobs = memory::try_collect(pairs.unwrap_or(self.findings().pairs()).iter().enumerate().map(find))?;
        context.begin(jobs.len())?;
        for jobs in jobs.chunks(BATCH) {
            let calls_host = jobs.iter().any(|job| job.1.iter().any(|posed| posed.shape.calls_host()));
            let threads = if calls_host { 1 } else { context.threads_for(jobs.len(), 1) };
            let described = context.map(threads, jobs.len(), |at, context| {
                let (pair, shapes, judged) = jobs[at];
                let details = describe::describe(shapes, &judged.finding, &judged.options, wanted, context)?;
                context.advance();
                Ok((pair, *judged, details))
            })?;
            if !visit(&described)? {
                return Ok(true);
            }
        }
        context.report_now().map(|()| !jobs.is_empty())
    }
}

impl Obstacles for WorldQuery<'_> {
    fn near(&self, bounds: &Aabb) -> Result<Vec<PosedShape<'_>>> {
        memory::try_collect(self.within(bounds, |_| Ok(true))?.into_iter().map(|id| self.posed(id)))
    }
}
