//! Many posed shapes: the pairs of them that intersect, and queries on them all.

mod bodies;
mod details;
mod filter;
mod lazy_tree;
mod motion;
mod pair_cache;
mod pairs;
mod queries;
mod rays;
mod slabs;
#[cfg(test)]
mod tests;

pub use bodies::{BodyOptions, BoundsKind};
pub use filter::PairFilter;

pub use queries::{Selection, WorldQuery};

use crate::broad::SweepAndPrune;
use crate::math::{Aabb, Pose};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::simd::dispatch;
use crate::shape::{PosedShape, Shape};
use bodies::Bodies;
use filter::Filter;
use lazy_tree::LazyTree;
use pairs::PairCaches;
use std::sync::Arc;

/// A body's id: 0, 1, 2, ... in the order added, and never reused.
pub type BodyId = u32;

/// Two bodies, with the lower id first.
pub type BodyPair = [BodyId; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BroadPhase {
    /// The tree when few bodies have changed, and otherwise sweep and prune.
    Auto,
    Sweep,
    Tree,
}

pub const DEFAULT_MAX_PAIRS: usize = 1 << 24;

pub struct World {
    broad_phase: BroadPhase,
    max_pairs: usize,
    bodies: Bodies,
    filter: Filter,
    tree: LazyTree,
    sweep: SweepAndPrune,
    caches: PairCaches,
}

impl World {
    pub fn new(broad_phase: BroadPhase, max_pairs: usize) -> Self {
        let (bodies, filter, tree, sweep, caches) = Default::default();
        Self { broad_phase, max_pairs, bodies, filter, tree, sweep, caches }
    }

    pub fn add(&mut self, shape: Arc<Shape>, pose: &Pose) -> Result<BodyId> {
        let slot = self.bodies.add(shape, pose)?;
        self.tree.invalidate(slot, self.bodies.len());
        Ok(self.bodies.id(slot))
    }

    /// Adds a body with these options or, on an error, changes nothing.
    pub fn add_with_options(&mut self, shape: Arc<Shape>, pose: &Pose, body_options: BodyOptions) -> Result<BodyId> {
        let id = self.add(shape, pose)?;
        // The new body has the last slot.
        self.bodies.set_options(self.bodies.len() - 1, body_options);
        self.filter.note(&body_options);
        Ok(id)
    }

    pub fn remove(&mut self, id: BodyId) -> Result<()> {
        self.change(id, Bodies::remove)?;
        if self.bodies.compact() {
            self.filter.forget(|id| self.bodies.find(id).is_none());
            (self.tree, self.sweep) = Default::default();
        }
        Ok(())
    }

    /// Gives `ids[i]` the pose `pose(i)`. It moves all of the bodies or, on an error, none. Of two poses for one body
    /// the later holds.
    pub fn set_poses(&mut self, ids: &[BodyId], pose: impl Fn(usize) -> Pose) -> Result<()> {
        ids.iter().enumerate().try_for_each(|(at, &id)| self.bodies.slot(id).map(drop).about_item("bodies", at))?;
        dispatch!(simd => {
            for (at, &id) in ids.iter().enumerate() {
                let slot = self.bodies.slot(id)?;
                if self.bodies.set_pose(simd, slot, || pose(at)) {
                    self.tree.invalidate(slot, self.bodies.len());
                }
            }
            Ok(())
        })
    }

    pub fn set_shape(&mut self, id: BodyId, shape: Arc<Shape>) -> Result<()> {
        self.change(id, |bodies, slot| bodies.set_shape(slot, shape))
    }

    pub fn set_options(&mut self, id: BodyId, body_options: BodyOptions) -> Result<()> {
        self.change(id, |bodies, slot| bodies.set_options(slot, body_options))?;
        self.filter.note(&body_options);
        Ok(())
    }

    fn change(&mut self, id: BodyId, change: impl FnOnce(&mut Bodies, usize)) -> Result<()> {
        let slot = self.bodies.slot(id).about("body")?;
        change(&mut self.bodies, slot);
        self.tree.invalidate(slot, self.bodies.len());
        Ok(())
    }

    pub fn set_pair_ignored(&mut self, a: BodyId, b: BodyId, is_ignored: bool) -> Result<()> {
        let (slot, _) = (self.bodies.slot(a).about("a")?, self.bodies.slot(b).about("b")?);
        if a == b {
            fail!(Invalid, "a, b: are both body {a}");
        }
        if self.filter.set_ignored([a.min(b), a.max(b)], is_ignored)? {
            self.bodies.touch(slot);
        }
        Ok(())
    }

    pub fn set_pair_filter(&mut self, filter: PairFilter) {
        if std::mem::replace(&mut self.filter.pairs, filter) != filter {
            (0..self.bodies.len()).for_each(|slot| self.bodies.touch(slot));
        }
    }

    pub fn shape(&self, id: BodyId) -> Result<&Arc<Shape>> {
        self.bodies.slot(id).about("body").map(|slot| self.bodies.shape(slot))
    }

    /// A body's posed shape, options and box. The box is empty while the body is disabled.
    pub fn body(&self, id: BodyId) -> Result<(PosedShape<'_>, &BodyOptions, &Aabb)> {
        let slot = self.bodies.slot(id).about("body")?;
        Ok((self.bodies.posed(slot), self.bodies.body_options(slot), &self.bodies.bounds()[slot]))
    }
}
