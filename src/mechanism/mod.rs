//! Mechanisms: a tree of joints that carries some bodies of a world, and queries on its states and paths.
//!
//! Bodies are solids here. A path is cut into spans, and each pair whose swept boxes meet in a span is cast.

mod clearance;
mod linkage;
mod meetings;
mod path;
mod span;
mod states;
#[cfg(test)]
mod tests;

pub use linkage::{Joint, JointKind, MAX_JOINTS};
pub use meetings::Meeting;
pub use path::{Path, PathHit};
pub use states::{MAX_STATES, States};

use crate::broad::nearness_rank;
use crate::math::{Aabb, Pose};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::{PosedShape, Shape};
use crate::world::{BodyId, BodyOptions, Selection, World, WorldQuery, fat_bounds};
use linkage::{Frame, Linkage, Step, check_rigid};
use std::sync::Arc;

/// A body that a joint carries.
#[derive(Clone, Copy)]
pub struct Link {
    pub body: BodyId,
    pub joint: usize,
    pub offset: Pose,
}

pub struct Mechanism {
    linkage: Linkage,
    /// Sorted by body.
    links: Vec<Link>,
    /// Those that are enabled and not empty: their places in `links`, and their shapes.
    moving: Vec<(usize, Arc<Shape>)>,
    /// A copy in which only the bodies that stay are enabled.
    world: World,
}

/// A body, and the joint that carries it if there is one.
#[derive(Clone, Copy)]
struct Part<'a> {
    id: BodyId,
    shape: &'a Shape,
    joint: Option<usize>,
    offset: &'a Pose,
}

impl Part<'_> {
    fn bounds(&self, pose: &Pose) -> Aabb {
        fat_bounds(PosedShape { shape: self.shape, pose })
    }
}

/// Two bodies with the lower id first, and for each that moves, its place among those.
type Candidate<'a> = ([Part<'a>; 2], [Option<usize>; 2]);

impl Mechanism {
    pub fn new(world: &World, joints: Vec<Joint>, links: &[Link]) -> Result<Self> {
        let linkage = Linkage::new(joints)?;
        for (at, link) in links.iter().enumerate() {
            let check = || {
                world.shape(link.body)?;
                let Some(error) = linkage.errors.get(link.joint) else {
                    fail!(Index, "joint: is {}, but there are {} joints", link.joint, linkage.joints.len());
                };
                check_rigid(error + link.offset.orthonormality_error()).about("offset")
            };
            check().about_item("links", at)?;
        }
        let mut order = memory::collect(0..links.len())?;
        sort::by_key(&mut order, |&at| (links[at].body, at))?;
        if let Some(&[first, second]) = order.windows(2).find(|two| links[two[0]].body == links[two[1]].body) {
            fail!(Invalid, "links[{second}]: body: {} is on links[{first}] already", links[first].body);
        }
        let (links, mut world) = (memory::collect(order.iter().map(|&at| links[at]))?, world.try_clone()?);
        let mut moving = Vec::new();
        for (at, link) in links.iter().enumerate() {
            let (_, &options, bounds) = world.body(link.body)?;
            if !bounds.is_empty() {
                moving.try_push((at, world.shape(link.body)?.clone()))?;
            }
            world.set_options(link.body, BodyOptions { is_enabled: false, ..options })?;
        }
        Ok(Self { linkage, links, moving, world })
    }

    /// The numbers in one state.
    pub fn width(&self) -> usize {
        self.linkage.width
    }

    /// A body's pose in a state.
    pub fn pose(&self, state: &[f64], body: BodyId) -> Result<Pose> {
        self.linkage.check(None, state).about("state")?;
        let Ok(at) = self.links.binary_search_by_key(&body, |link| link.body) else {
            return Ok(*self.world.body(body)?.0.pose);
        };
        let (mut step, mut frames) = (Step::new(&self.linkage), Vec::new());
        step.set([state; 2])?;
        step.frames(0.0, &mut frames)?;
        Ok(self.links[at].pose(&frames))
    }

    fn part(&self, moving: usize) -> Part<'_> {
        let (link, shape) = (&self.links[self.moving[moving].0], &self.moving[moving].1);
        Part { id: link.body, shape, joint: Some(link.joint), offset: &link.offset }
    }

    fn moving(&self) -> impl Iterator<Item = Part<'_>> {
        (0..self.moving.len()).map(|at| self.part(at))
    }

    fn poses(&self, frames: &[Frame]) -> impl Iterator<Item = Pose> {
        self.moving.iter().map(|(at, _)| self.links[*at].pose(frames))
    }

    /// The bodies that stay where they are.
    fn surroundings(&self) -> Result<WorldQuery<'_>> {
        self.world.view(Selection { groups: u64::MAX, ignored: &[] })
    }

    /// How many threads to use for so many jobs. A shape that calls the host stays on the calling thread.
    fn threads_for(&self, jobs: usize, grain: usize, context: &Context) -> Result<usize> {
        Ok(if self.surroundings()?.batch().calls_host { 1 } else { context.threads_for(jobs, grain) })
    }

    /// Passes `visit` the pairs whose boxes are within `reach`, in an order that may depend on the world's tree. It
    /// returns the reach from then on, and a negative one stops.
    fn visit_pairs<'a>(
        &'a self,
        surroundings: &WorldQuery<'a>,
        boxes: &[Aabb],
        mut reach: f64,
        visit: &mut dyn FnMut(Candidate<'a>) -> Result<f64>,
    ) -> Result<()> {
        let mut offer = |mut parts: [Part<'a>; 2], mut places: [Option<usize>; 2], reach: &mut f64| -> Result<f64> {
            if parts[0].id > parts[1].id {
                parts.reverse();
                places.reverse();
            }
            if parts[0].joint != parts[1].joint && self.world.accepts(parts.map(|part| part.id))? {
                *reach = visit((parts, places))?;
            }
            Ok(*reach)
        };
        for (at, bounds) in boxes.iter().enumerate().rev() {
            surroundings.visit_near(bounds, reach, &mut |id, body| {
                let still = Part { id, shape: body.shape, joint: None, offset: body.pose };
                offer([still, self.part(at)], [None, Some(at)], &mut reach)
            })?;
        }
        // Sweep and prune, along the axis on which the boxes are most spread out.
        let centres = boxes.iter().fold(Aabb::EMPTY, |all, one| all.union(&Aabb::of_point(&one.centre())));
        let axis = if boxes.is_empty() { 0 } else { (centres.max - centres.min).imax() };
        let mut order = memory::collect(0..boxes.len())?;
        sort::by(&mut order, |&a, &b| boxes[a].min[axis].total_cmp(&boxes[b].min[axis]).then(a.cmp(&b)))?;
        for (place, &a) in order.iter().enumerate() {
            for &b in &order[place + 1..] {
                if reach < 0.0 || boxes[b].min[axis] - boxes[a].max[axis] > reach {
                    break;
                }
                if nearness_rank(&boxes[a])(&boxes[b]) <= reach {
                    offer([self.part(a), self.part(b)], [Some(a), Some(b)], &mut reach)?;
                }
            }
        }
        Ok(())
    }
}

impl Link {
    fn pose(&self, frames: &[Frame]) -> Pose {
        frames[self.joint].after(&Frame::of(&self.offset)).pose()
    }
}

/// A candidate's shapes, given the poses of the bodies that move.
fn posed<'a>((parts, places): &Candidate<'a>, poses: &'a [Pose]) -> [PosedShape<'a>; 2] {
    let of = |side: usize| places[side].map_or(parts[side].offset, |at| &poses[at]);
    [0, 1].map(|side| PosedShape { shape: parts[side].shape, pose: of(side) })
}
