//! The bodies of a world, their boxes, and when each last changed.
//!
//! Each has a slot in some arrays. Slots are in the order of ids, and those of removed bodies are given up in bulk.

use super::BodyId;
use crate::broad::MAX_BOXES;
use crate::check::LEAST_TOLERANCE;
use crate::error::{Error, Kind, Result, fail};
use crate::math::{Aabb, Pose, largest, pow2};
use crate::memory::reserve_sparingly;
use crate::shape::{Envelope, Placed, Shape};
use crate::simd::{Simd, baseline};
use std::sync::Arc;

/// The last id is kept to mean "no body".
const MAX_IDS: usize = BodyId::MAX as usize;

/// Removed bodies never hold more slots than the others.
const MAX_BODIES: usize = MAX_BOXES / 2;

const NO_SLOT: u32 = u32::MAX;

/// Which box a body has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fit {
    /// That around the shape's own box, posed.
    #[default]
    Quick,
    Tight,
    /// One that holds the shape however it turns about its origin.
    AnyRotation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traits {
    /// A bit for each group that the body is in.
    pub groups: u64,
    /// It makes no pair with a body that is in one of these.
    pub ignored_groups: u64,
    pub user: u64,
    pub is_static: bool,
    pub is_enabled: bool,
    pub fit: Fit,
}

impl Default for Traits {
    fn default() -> Self {
        Self { groups: 1, ignored_groups: 0, user: 0, is_static: false, is_enabled: true, fit: Fit::Quick }
    }
}

/// All that a move reads. A copy of the shape's envelope spares it a cache miss.
struct Placing {
    pose: Pose,
    envelope: Envelope,
    /// `None` for a body that is disabled or removed.
    fit: Option<Fit>,
}

/// The times of a body's last changes.
#[derive(Clone, Copy)]
pub struct Stamps {
    pub any: u64,
    /// Of one that may change its candidate pairs.
    pub broad: u64,
}

/// Twice the least tolerance that a shape brings to a check, however it is turned.
fn noise(envelope: &Envelope, pose: &Pose) -> f64 {
    2.0 * LEAST_TOLERANCE * (largest(&pose.translation()) + envelope.radius())
}

/// A box with room for that noise twice, and for the error of any point or distance that a query reports.
fn roomy(bounds: &Aabb, noise: f64) -> Aabb {
    let room = 2.0 * noise + pow2(-26) * bounds.longest_side() + pow2(-900);
    if bounds.is_empty() { *bounds } else { bounds.grown(room) }
}

/// The same for a shape that is no body.
pub fn roomy_bounds(Placed { shape, pose }: Placed) -> Aabb {
    roomy(&shape.loose_bounds(pose), noise(&shape.envelope(), pose))
}

#[derive(Default)]
pub struct Bodies {
    /// By id. The rest are by slot.
    slots: Vec<u32>,
    ids: Vec<BodyId>,
    /// `None` once removed.
    shapes: Vec<Option<Arc<Shape>>>,
    traits: Vec<Traits>,
    placings: Vec<Placing>,
    bounds: Vec<Aabb>,
    stamps: Vec<Stamps>,
    removed: usize,
    /// How many bodies have a convex shape, and how many of those call the host.
    convex: usize,
    calling_host: usize,
    clock: u64,
}

impl Bodies {
    /// The number of slots.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub fn find(&self, id: BodyId) -> Option<usize> {
        self.slots.get(id as usize).filter(|&&slot| slot != NO_SLOT).map(|&slot| slot as usize)
    }

    #[inline(always)]
    pub fn slot(&self, id: BodyId) -> Result<usize> {
        self.find(id).ok_or_else(|| self.absence(id))
    }

    #[cold]
    fn absence(&self, id: BodyId) -> Error {
        match self.slots.get(id as usize) {
            Some(_) => Error::new(Kind::Index, format_args!("body {id} has been removed")),
            None => Error::new(Kind::Index, format_args!("there is no body {id} in this world")),
        }
    }

    #[inline(always)]
    pub fn id(&self, slot: usize) -> BodyId {
        self.ids[slot]
    }

    pub fn are_ids_slots(&self) -> bool {
        self.slots.len() == self.len()
    }

    pub fn shape(&self, slot: usize) -> &Arc<Shape> {
        self.shapes[slot].as_ref().expect("the body is there")
    }

    pub fn placed(&self, slot: usize) -> Placed<'_> {
        Placed { shape: self.shape(slot), pose: &self.placings[slot].pose }
    }

    pub fn traits(&self, slot: usize) -> &Traits {
        &self.traits[slot]
    }

    /// Empty for a body that meets nothing.
    pub fn bounds(&self) -> &[Aabb] {
        &self.bounds
    }

    pub fn stamps(&self) -> &[Stamps] {
        &self.stamps
    }

    /// Whether a query may run the host's code, and so has to stay on the calling thread.
    pub fn calls_host(&self) -> bool {
        self.calling_host > 0
    }

    pub fn has_convex(&self) -> bool {
        self.convex > 0
    }

    pub fn noise(&self, slot: usize) -> f64 {
        noise(&self.placings[slot].envelope, &self.placings[slot].pose)
    }

    pub fn roomy_bounds(&self, slot: usize) -> Aabb {
        roomy(&self.bounds[slot], self.noise(slot))
    }

    /// Moves the clock on, and returns a time before which all changes so far were made, and after which all others
    /// are.
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Marks a body as changed.
    #[inline(always)]
    pub fn touch(&mut self, slot: usize) {
        self.stamps[slot] = Stamps { any: self.clock, broad: self.clock };
    }

    pub fn add(&mut self, shape: Arc<Shape>, pose: &Pose) -> Result<usize> {
        let slot = self.len();
        if self.slots.len() == MAX_IDS {
            fail!(Limit, "world: has used up its {MAX_IDS} body ids");
        }
        if slot - self.removed == MAX_BODIES {
            fail!(Limit, "world: has reached the limit of {MAX_BODIES} bodies");
        }
        reserve_sparingly(&mut self.slots)?;
        reserve_sparingly(&mut self.ids)?;
        reserve_sparingly(&mut self.shapes)?;
        reserve_sparingly(&mut self.traits)?;
        reserve_sparingly(&mut self.placings)?;
        reserve_sparingly(&mut self.bounds)?;
        reserve_sparingly(&mut self.stamps)?;
        self.ids.push(self.slots.len() as BodyId);
        self.slots.push(slot as u32);
        self.shapes.push(None);
        self.traits.push(Traits::default());
        self.placings.push(Placing { pose: *pose, envelope: shape.envelope(), fit: Some(Fit::Quick) });
        self.bounds.push(Aabb::EMPTY);
        self.stamps.push(Stamps { any: 0, broad: 0 });
        self.set_shape(slot, shape);
        Ok(slot)
    }

    pub fn remove(&mut self, slot: usize) {
        self.set_traits(slot, Traits { is_enabled: false, ..self.traits[slot] });
        self.slots[self.ids[slot] as usize] = NO_SLOT;
        self.removed += 1;
        self.replace_shape(slot, None);
    }

    /// Gives up the slots of removed bodies, if they are the majority. Returns whether it did.
    pub fn compact(&mut self) -> bool {
        if 2 * self.removed <= self.len() {
            return false;
        }
        fn thin<T>(items: &mut Vec<T>, shapes: &[Option<Arc<Shape>>]) {
            let mut is_kept = shapes.iter().map(Option::is_some);
            items.retain(|_| is_kept.next() == Some(true));
        }
        thin(&mut self.ids, &self.shapes);
        thin(&mut self.traits, &self.shapes);
        thin(&mut self.placings, &self.shapes);
        thin(&mut self.bounds, &self.shapes);
        thin(&mut self.stamps, &self.shapes);
        self.shapes.retain(Option::is_some);
        self.ids.iter().zip(0..).for_each(|(&id, slot)| self.slots[id as usize] = slot);
        self.removed = 0;
        true
    }

    /// Returns whether the body's box has changed. The pose that it has already is no change at all.
    #[inline(always)]
    pub fn set_pose<S: Simd>(&mut self, simd: S, slot: usize, pose: &Pose) -> bool {
        let placing = &mut self.placings[slot];
        if placing.pose.has_bits_of(simd, pose) {
            return false;
        }
        if placing.fit != Some(Fit::Quick) {
            return self.set_pose_and_refit(slot, *pose);
        }
        placing.pose = *pose;
        self.bounds[slot] = placing.envelope.posed(simd, pose);
        self.touch(slot);
        true
    }

    #[inline(never)]
    fn set_pose_and_refit(&mut self, slot: usize, pose: Pose) -> bool {
        let placing = &mut self.placings[slot];
        let is_turn = placing.fit == Some(Fit::AnyRotation) && placing.pose.translation() == pose.translation();
        placing.pose = pose;
        self.stamps[slot].any = self.clock;
        if !is_turn {
            self.refit(slot);
        }
        !is_turn
    }

    pub fn set_shape(&mut self, slot: usize, shape: Arc<Shape>) {
        self.placings[slot].envelope = shape.envelope();
        self.replace_shape(slot, Some(shape));
        self.refit(slot);
    }

    fn replace_shape(&mut self, slot: usize, shape: Option<Arc<Shape>>) {
        let recount = |count: usize, test: fn(&Shape) -> bool| {
            let [new, old] = [&shape, &self.shapes[slot]].map(|shape| usize::from(shape.as_deref().is_some_and(test)));
            count + new - old
        };
        self.convex = recount(self.convex, |shape| shape.convex().is_some());
        self.calling_host = recount(self.calling_host, Shape::calls_host);
        self.shapes[slot] = shape;
    }

    pub fn set_traits(&mut self, slot: usize, traits: Traits) {
        let old = std::mem::replace(&mut self.traits[slot], traits);
        if old != (Traits { user: old.user, ..traits }) {
            self.placings[slot].fit = traits.is_enabled.then_some(traits.fit);
            self.refit(slot);
        }
    }

    fn refit(&mut self, slot: usize) {
        let Placing { pose, envelope, fit } = &self.placings[slot];
        self.bounds[slot] = match fit {
            None => Aabb::EMPTY,
            Some(Fit::Quick) => envelope.posed(baseline(), pose),
            Some(Fit::Tight) => self.placed(slot).tight_bounds(),
            Some(Fit::AnyRotation) => envelope.turning_at(&pose.translation()),
        };
        self.touch(slot);
    }
}
