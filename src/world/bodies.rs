//! The bodies of a world, their boxes, and when each last changed.
//!
//! Each body has a slot in parallel arrays. Slots are in the order of ids, and those of removed bodies are freed in
//! bulk.

use super::BodyId;
use super::nodes::{NodeId, ROOT};
use crate::broad::MAX_BOXES;
use crate::check::LEAST_TOLERANCE;
use crate::math::{Aabb, Pose, max_abs, pow2};
use crate::runtime::error::{Error, ErrorKind, Result, fail};
use crate::runtime::memory::{self, reserve_sparingly};
use crate::runtime::simd::{Simd, baseline};
use crate::shape::{LooseBounds, PosedShape, Shape};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most ids. The last value is kept to mean "no body".
const MAX_IDS: usize = BodyId::MAX as usize;

/// The most bodies: half the slots, since removed bodies never hold more slots than the others.
pub const MAX_BODIES: usize = MAX_BOXES / 2;

const NO_SLOT: u32 = u32::MAX;

/// Which box a body has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BoundsKind {
    /// The box around the shape's own box, posed.
    #[default]
    Quick,
    Tight,
    /// A box that contains the shape under any rotation about its origin.
    AnyRotation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyOptions {
    /// A bit for each group that the body is in.
    pub groups: u64,
    /// The body makes no pair with a body that is in one of these groups.
    pub ignored_groups: u64,
    pub user: u64,
    pub is_static: bool,
    pub is_enabled: bool,
    pub bounds_kind: BoundsKind,
}

impl Default for BodyOptions {
    fn default() -> Self {
        Self {
            groups: 1,
            ignored_groups: 0,
            user: 0,
            is_static: false,
            is_enabled: true,
            bounds_kind: BoundsKind::Quick,
        }
    }
}

/// All that a move reads. The copy of the shape's loose bounds saves a cache miss.
#[derive(Clone)]
struct PoseState {
    pose: Pose,
    unposed_bounds: LooseBounds,
    /// The kind of box, or `None` for a body that is disabled or removed.
    bounds_kind: Option<BoundsKind>,
}

/// What a body belongs to.
#[derive(Clone, Copy)]
pub struct Membership {
    pub class: u32,
    pub node: NodeId,
    /// Whether that node, or one above it, is disabled.
    pub is_hidden: bool,
}

/// No two worlds are ever at the same time, so a time tells a body's shape and pose in all copies of its world.
fn next_time() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

/// The times of a body's last changes.
#[derive(Clone, Copy)]
pub struct Revisions {
    pub any: u64,
    /// The time of the last change that may affect the body's candidate pairs.
    pub broad: u64,
    /// That of its shape or pose.
    pub geometry: u64,
}

/// Twice the least tolerance that a shape brings to a check, under any rotation.
fn rounding_tolerance(unposed_bounds: &LooseBounds, pose: &Pose) -> f64 {
    2.0 * LEAST_TOLERANCE * (max_abs(&pose.translation()) + unposed_bounds.radius())
}

/// A box widened by twice the rounding tolerance, and by the error of any point or distance that a query reports.
fn fat_aabb(bounds: &Aabb, rounding_tolerance: f64) -> Aabb {
    let margin = 2.0 * rounding_tolerance + pow2(-26) * bounds.longest_side() + pow2(-900);
    if bounds.is_empty() { *bounds } else { bounds.grown(margin) }
}

/// [`fat_aabb`] for a shape that is not a body.
pub fn fat_bounds(PosedShape { shape, pose }: PosedShape) -> Aabb {
    fat_aabb(&shape.loose_bounds(pose), rounding_tolerance(&shape.unposed_bounds(), pose))
}

#[derive(Default)]
pub struct Bodies {
    /// The slot of each id. The other arrays are indexed by slot.
    slots: Vec<u32>,
    ids: Vec<BodyId>,
    /// The shapes. `None` for a removed body.
    shapes: Vec<Option<Arc<Shape>>>,
    body_options: Vec<BodyOptions>,
    memberships: Vec<Membership>,
    pose_states: Vec<PoseState>,
    bounds: Vec<Aabb>,
    revisions: Vec<Revisions>,
    removed: usize,
    /// How many bodies have a convex shape, and how many of those call the host.
    convex: usize,
    calling_host: usize,
    /// A copy is made through a shared reference, and moves this on.
    clock: AtomicU64,
    /// The time of the last change that may affect any pair.
    pub general_revision: u64,
}

impl Bodies {
    pub fn new() -> Self {
        Self { clock: next_time().into(), ..Self::default() }
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().flatten().map(Arc::as_ref)
    }

    pub fn try_clone(&self) -> Result<Self> {
        fn cloned<T: Clone>(items: &[T]) -> Result<Vec<T>> {
            memory::collect(items.iter().cloned())
        }
        self.clock.fetch_max(next_time(), Relaxed);
        Ok(Self {
            slots: cloned(&self.slots)?,
            ids: cloned(&self.ids)?,
            shapes: cloned(&self.shapes)?,
            body_options: cloned(&self.body_options)?,
            memberships: cloned(&self.memberships)?,
            pose_states: cloned(&self.pose_states)?,
            bounds: cloned(&self.bounds)?,
            revisions: cloned(&self.revisions)?,
            clock: next_time().into(),
            ..*self
        })
    }

    pub fn membership(&self, slot: usize) -> &Membership {
        &self.memberships[slot]
    }

    pub fn set_membership(&mut self, slot: usize, membership: Membership) {
        self.memberships[slot] = membership;
        self.refit(slot);
    }

    pub fn has_changed_since(&self, time: u64) -> bool {
        self.general_revision >= time || self.revisions.iter().any(|revisions| revisions.any >= time)
    }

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
        self.find(id).ok_or_else(|| self.unknown_body_error(id))
    }

    #[cold]
    fn unknown_body_error(&self, id: BodyId) -> Error {
        match self.slots.get(id as usize) {
            Some(_) => Error::new(ErrorKind::Index, format_args!("body {id} has been removed")),
            None => Error::new(ErrorKind::Index, format_args!("there is no body {id} in this world")),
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

    pub fn posed(&self, slot: usize) -> PosedShape<'_> {
        PosedShape { shape: self.shape(slot), pose: &self.pose_states[slot].pose }
    }

    pub fn body_options(&self, slot: usize) -> &BodyOptions {
        &self.body_options[slot]
    }

    /// The box of each slot. It is empty for a body that intersects nothing.
    pub fn bounds(&self) -> &[Aabb] {
        &self.bounds
    }

    pub fn revisions(&self) -> &[Revisions] {
        &self.revisions
    }

    /// Whether a query may run the host's code, and so has to stay on the calling thread.
    pub fn calls_host(&self) -> bool {
        self.calling_host > 0
    }

    pub fn has_convex(&self) -> bool {
        self.convex > 0
    }

    pub fn rounding_tolerance(&self, slot: usize) -> f64 {
        rounding_tolerance(&self.pose_states[slot].unposed_bounds, &self.pose_states[slot].pose)
    }

    pub fn fat_bounds(&self, slot: usize) -> Aabb {
        fat_aabb(&self.bounds[slot], self.rounding_tolerance(slot))
    }

    /// Advances the clock. Returns a time that is later than all changes so far, and not later than any to come.
    pub fn tick(&mut self) -> u64 {
        *self.clock.get_mut() = next_time();
        *self.clock.get_mut()
    }

    /// Marks a body's pairs as changed, though its shape and pose are not.
    pub fn touch(&mut self, slot: usize) {
        let now = *self.clock.get_mut();
        self.revisions[slot] = Revisions { any: now, broad: now, ..self.revisions[slot] };
    }

    pub fn touch_all(&mut self) {
        self.general_revision = *self.clock.get_mut();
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
        reserve_sparingly(&mut self.body_options)?;
        reserve_sparingly(&mut self.memberships)?;
        reserve_sparingly(&mut self.pose_states)?;
        reserve_sparingly(&mut self.bounds)?;
        reserve_sparingly(&mut self.revisions)?;
        self.ids.push(self.slots.len() as BodyId);
        self.slots.push(slot as u32);
        self.shapes.push(None);
        self.body_options.push(BodyOptions::default());
        self.memberships.push(Membership { class: 0, node: ROOT, is_hidden: false });
        self.pose_states.push(PoseState {
            pose: *pose,
            unposed_bounds: shape.unposed_bounds(),
            bounds_kind: Some(BoundsKind::Quick),
        });
        self.bounds.push(Aabb::EMPTY);
        self.revisions.push(Revisions { any: 0, broad: 0, geometry: 0 });
        self.set_shape(slot, shape);
        Ok(slot)
    }

    pub fn remove(&mut self, slot: usize) {
        self.set_options(slot, BodyOptions { is_enabled: false, ..self.body_options[slot] });
        self.slots[self.ids[slot] as usize] = NO_SLOT;
        self.removed += 1;
        self.memberships[slot].node = ROOT;
        self.replace_shape(slot, None);
    }

    /// Frees the slots of removed bodies, if they are the majority. Returns whether it did.
    pub fn compact(&mut self) -> bool {
        if 2 * self.removed <= self.len() {
            return false;
        }
        fn drop_removed<T>(items: &mut Vec<T>, shapes: &[Option<Arc<Shape>>]) {
            let mut is_kept = shapes.iter().map(Option::is_some);
            items.retain(|_| is_kept.next() == Some(true));
        }
        drop_removed(&mut self.ids, &self.shapes);
        drop_removed(&mut self.body_options, &self.shapes);
        drop_removed(&mut self.memberships, &self.shapes);
        drop_removed(&mut self.pose_states, &self.shapes);
        drop_removed(&mut self.bounds, &self.shapes);
        drop_removed(&mut self.revisions, &self.shapes);
        self.shapes.retain(Option::is_some);
        self.ids.iter().zip(0..).for_each(|(&id, slot)| self.slots[id as usize] = slot);
        self.removed = 0;
        true
    }

    /// Sets a pose, and returns whether the body's box has changed. Setting the same pose again is no change at all.
    #[inline(always)]
    pub fn set_pose<S: Simd>(&mut self, simd: S, slot: usize, read_pose: impl Fn() -> Pose) -> bool {
        let (pose_state, pose) = (&mut self.pose_states[slot], &read_pose());
        if pose_state.pose.has_bits_of(simd, pose) {
            return false;
        }
        if pose_state.bounds_kind != Some(BoundsKind::Quick) {
            // Reading the pose again here keeps the first copy out of memory, which the fast path would wait for.
            return self.set_pose_and_refit(slot, read_pose());
        }
        pose_state.pose = *pose;
        self.bounds[slot] = pose_state.unposed_bounds.posed(simd, pose);
        let now = *self.clock.get_mut();
        self.revisions[slot] = Revisions { any: now, broad: now, geometry: now };
        true
    }

    #[inline(never)]
    fn set_pose_and_refit(&mut self, slot: usize, pose: Pose) -> bool {
        let pose_state = &mut self.pose_states[slot];
        let only_rotates = pose_state.bounds_kind == Some(BoundsKind::AnyRotation)
            && pose_state.pose.translation() == pose.translation();
        pose_state.pose = pose;
        let now = *self.clock.get_mut();
        self.revisions[slot] = Revisions { any: now, geometry: now, ..self.revisions[slot] };
        if !only_rotates {
            self.refit(slot);
        }
        !only_rotates
    }

    pub fn set_shape(&mut self, slot: usize, shape: Arc<Shape>) {
        self.pose_states[slot].unposed_bounds = shape.unposed_bounds();
        self.replace_shape(slot, Some(shape));
        self.revisions[slot].geometry = *self.clock.get_mut();
        self.refit(slot);
    }

    fn replace_shape(&mut self, slot: usize, shape: Option<Arc<Shape>>) {
        let recount = |count: usize, test: fn(&Shape) -> bool| {
            let [new, old] = [&shape, &self.shapes[slot]].map(|shape| usize::from(shape.as_deref().is_some_and(test)));
            count + new - old
        };
        self.convex = recount(self.convex, |shape| shape.mesh().is_none());
        self.calling_host = recount(self.calling_host, Shape::calls_host);
        self.shapes[slot] = shape;
    }

    pub fn set_options(&mut self, slot: usize, body_options: BodyOptions) {
        let old = std::mem::replace(&mut self.body_options[slot], body_options);
        if old != (BodyOptions { user: old.user, ..body_options }) {
            self.refit(slot);
        }
    }

    fn refit(&mut self, slot: usize) {
        let BodyOptions { is_enabled, bounds_kind, .. } = self.body_options[slot];
        self.pose_states[slot].bounds_kind = (is_enabled && !self.memberships[slot].is_hidden).then_some(bounds_kind);
        let PoseState { pose, unposed_bounds, bounds_kind } = &self.pose_states[slot];
        self.bounds[slot] = match bounds_kind {
            None => Aabb::EMPTY,
            Some(BoundsKind::Quick) => unposed_bounds.posed(baseline(), pose),
            Some(BoundsKind::Tight) => self.posed(slot).tight_bounds(),
            Some(BoundsKind::AnyRotation) => unposed_bounds.for_any_rotation(&pose.translation()),
        };
        self.touch(slot);
    }
}
