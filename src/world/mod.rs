//! Many posed shapes: the pairs of them that intersect, and queries on them all.

mod assemblies;
mod bodies;
mod details;
mod filter;
mod findings;
mod lazy_tree;
mod motion;
mod nodes;
mod pair_cache;
mod pairs;
mod queries;
mod questions;
mod rays;
mod records;
mod rules;

#[cfg(test)]
mod tests;
mod trial;

pub use bodies::{BodyOptions, BoundsKind, MAX_BODIES, fat_bounds};
pub use filter::PairFilter;
pub use findings::Watcher;
pub use motion::{Slide, SunkIn};
pub use nodes::NodeOptions;
pub use queries::{Selection, WorldQuery};
pub use questions::{BodySet, Mover};
pub use rules::Rule;
pub use trial::{Judged, WorldCheck};

use crate::broad::SweepAndPrune;
use crate::math::{Aabb, Pose};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::runtime::simd::{baseline, dispatch};
use crate::shape::{PosedShape, Shape};
use bodies::{Bodies, Membership};
use filter::Filter;
use lazy_tree::LazyTree;
use nodes::{Nodes, ROOT};
use pairs::PairCaches;
use records::SharedRecords;
use rules::ANY_CLASS;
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
    nodes: Nodes,
    records: SharedRecords,
    tree: LazyTree,
    sweep: SweepAndPrune,
    caches: PairCaches,
}

impl World {
    pub fn new(broad_phase: BroadPhase, max_pairs: usize) -> Self {
        let (filter, nodes, records, tree, sweep, caches) = Default::default();
        Self { broad_phase, max_pairs, bodies: Bodies::new(), filter, nodes, records, tree, sweep, caches }
    }

    /// It shares the shapes and the records. Its lists are empty.
    pub fn try_clone(&self) -> Result<Self> {
        let (bodies, filter, nodes) = (self.bodies.try_clone()?, self.filter.try_clone()?, self.nodes.try_clone()?);
        Ok(Self { bodies, filter, nodes, records: self.records.clone(), ..Self::new(self.broad_phase, self.max_pairs) })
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
        self.leave_node(self.bodies.slot(id).about("body")?);
        self.change(id, |bodies, _, slot| bodies.remove(slot))?;
        self.caches.job = None;
        if self.bodies.compact() {
            self.filter.forget(|id| self.bodies.find(id).is_none());
            (self.tree, self.sweep, self.caches.witnesses) = Default::default();
        }
        Ok(())
    }

    /// Gives `ids[i]` the pose `pose(i)`. It moves all of the bodies or, on an error, none. Of two poses for one body
    /// the later holds.
    pub fn set_poses(&mut self, ids: &[BodyId], pose: impl Fn(usize) -> Pose) -> Result<()> {
        ids.iter().enumerate().try_for_each(|(at, &id)| self.bodies.slot(id).map(drop).about_item("bodies", at))?;
        if !self.nodes.is_empty() {
            self.set_poses_in_nodes(ids, &pose)?;
        }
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

    /// Keeps the poses that bodies have in their nodes in step with new ones in the world.
    #[cold]
    fn set_poses_in_nodes(&mut self, ids: &[BodyId], pose: &dyn Fn(usize) -> Pose) -> Result<()> {
        let mut moved = rustc_hash::FxHashMap::default();
        for (at, &id) in ids.iter().enumerate() {
            let slot = self.bodies.slot(id)?;
            let node = self.bodies.membership(slot).node;
            if node != ROOT
                && (moved.contains_key(&id) || !pose(at).has_bits_of(baseline(), self.bodies.posed(slot).pose))
            {
                memory::reserve(&mut moved, 1)?;
                moved.insert(id, (node, self.pose_in_node(node, &pose(at)).about_item("poses", at)?));
            }
        }
        for (id, (node, pose)) in moved {
            self.nodes.get_mut(node).and_then(|node| node.bodies.get_mut(&id)).into_iter().for_each(|own| *own = pose);
        }
        Ok(())
    }

    pub fn set_shape(&mut self, id: BodyId, shape: Arc<Shape>) -> Result<()> {
        self.change(id, |bodies, _, slot| bodies.set_shape(slot, shape))?;
        self.caches.witnesses.retain(|pair, _| !pair.contains(&id));
        Ok(())
    }

    pub fn set_class(&mut self, id: BodyId, class: u32) -> Result<()> {
        if class == ANY_CLASS {
            fail!(Invalid, "body_class: is {class}, which stands for any class");
        }
        self.change(id, |bodies, _, slot| bodies.set_membership(slot, Membership { class, ..*bodies.membership(slot) }))
    }

    /// `None` removes the rule.
    pub fn set_body_rule(&mut self, a: BodyId, b: BodyId, rule: Option<Rule>) -> Result<()> {
        let (pair, slot) = self.pair(a, b)?;
        self.filter.rules.set_for_bodies(pair, rule).map(|()| self.bodies.touch(slot))
    }

    pub fn set_class_rule(&mut self, classes: [u32; 2], rule: Option<Rule>) -> Result<()> {
        if classes == [ANY_CLASS; 2] {
            fail!(Invalid, "a, b: both stand for any class; the options of the check hold for all pairs");
        }
        self.filter.rules.set_for_classes(classes, rule).map(|()| self.bodies.touch_all())
    }

    /// Two different bodies in order, and the slot of one.
    fn pair(&self, a: BodyId, b: BodyId) -> Result<(BodyPair, usize)> {
        let (slot, _) = (self.bodies.slot(a).about("a")?, self.bodies.slot(b).about("b")?);
        if a == b {
            fail!(Invalid, "a, b: are both body {a}");
        }
        Ok(([a.min(b), a.max(b)], slot))
    }

    pub fn set_options(&mut self, id: BodyId, body_options: BodyOptions) -> Result<()> {
        self.change(id, |bodies, _, slot| bodies.set_options(slot, body_options))?;
        self.filter.note(&body_options);
        Ok(())
    }

    fn change(&mut self, id: BodyId, change: impl FnOnce(&mut Bodies, &Nodes, usize)) -> Result<()> {
        let slot = self.bodies.slot(id).about("body")?;
        change(&mut self.bodies, &self.nodes, slot);
        self.tree.invalidate(slot, self.bodies.len());
        Ok(())
    }

    pub fn set_pair_ignored(&mut self, a: BodyId, b: BodyId, is_ignored: bool) -> Result<()> {
        let (pair, slot) = self.pair(a, b)?;
        if self.filter.set_ignored(pair, is_ignored)? {
            self.bodies.touch(slot);
        }
        Ok(())
    }

    pub fn set_pair_filter(&mut self, filter: PairFilter) {
        if std::mem::replace(&mut self.filter.pairs, filter) != filter {
            self.bodies.touch_all();
        }
    }

    /// Whether the filters allow a pair, enabled or not.
    pub fn accepts(&self, [a, b]: BodyPair) -> Result<bool> {
        Ok(self.filter.accepts(&self.bodies, &self.nodes, [self.bodies.slot(a)?, self.bodies.slot(b)?]))
    }

    pub fn greatest_deflection(&self) -> f64 {
        self.bodies.shapes().map(Shape::deflection).fold(0.0, f64::max)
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
