//! Sub-assemblies: a tree of nodes, each with a pose in its parent, and with bodies that have a pose in it.

use super::BodyId;
use crate::math::Pose;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self, TryPush};
use rustc_hash::FxHashMap;

/// A node's id: 0, 1, 2, ... in the order added, and never reused.
pub type NodeId = u32;

/// The parent of what is in no node.
pub const ROOT: NodeId = NodeId::MAX;

const MAX_DEPTH: u32 = 256;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct NodeOptions {
    pub is_disabled: bool,
    /// No pair within it is listed.
    pub is_one_part: bool,
}

pub struct Node {
    pub parent: NodeId,
    /// In its parent.
    pub pose: Pose,
    pub options: NodeOptions,
    /// 1 for a child of the root.
    depth: u32,
    children: Vec<NodeId>,
    /// With their poses in it.
    pub bodies: FxHashMap<BodyId, Pose>,
}

/// `None` for a node that has been removed.
#[derive(Default)]
pub struct Nodes(Vec<Option<Node>>);

impl Nodes {
    pub fn try_clone(&self) -> Result<Self> {
        let copy = |node: &Node| {
            let children = memory::collect(node.children.iter().copied())?;
            Ok(Node { children, bodies: memory::cloned_map(&node.bodies)?, ..*node })
        };
        memory::try_collect(self.0.iter().map(|node| node.as_ref().map(copy).transpose())).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, id: NodeId) -> Result<&Node> {
        match self.0.get(id as usize) {
            Some(Some(node)) => Ok(node),
            Some(None) => fail!(Index, "node {id} has been removed"),
            None => fail!(Index, "there is no node {id} in this world"),
        }
    }

    /// `None` for the root.
    pub fn get_mut(&mut self, id: NodeId) -> Option<&mut Node> {
        self.0.get_mut(id as usize)?.as_mut()
    }

    /// Accepts a node or the root, and returns its depth.
    pub fn depth(&self, id: NodeId) -> Result<u32> {
        if id == ROOT { Ok(0) } else { self.get(id).map(|node| node.depth) }
    }

    /// A node and those above it, without the root.
    pub fn upwards(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &Node)> {
        let at = |id: NodeId| Some((id, self.0.get(id as usize)?.as_ref()?));
        std::iter::successors(at(id), move |(_, node)| at(node.parent))
    }

    pub fn is_within(&self, id: NodeId, outer: NodeId) -> bool {
        outer == ROOT || self.upwards(id).any(|above| above.0 == outer)
    }

    /// The lowest node that has both.
    pub fn common(&self, ids: [NodeId; 2]) -> NodeId {
        let depths = ids.map(|id| self.depth(id).unwrap_or(0));
        let [a, b] = [0, 1].map(|k| self.upwards(ids[k]).skip(depths[k].saturating_sub(depths[1 - k]) as usize));
        a.zip(b).find(|(a, b)| a.0 == b.0).map_or(ROOT, |found| found.0.0)
    }

    /// A node's pose in one above it. The poses are multiplied from the top down.
    pub fn pose_in(&self, id: NodeId, outer: NodeId) -> Result<Pose> {
        let mut above = arrayvec::ArrayVec::<&Pose, { MAX_DEPTH as usize }>::new();
        above.extend(self.upwards(id).take_while(|above| above.0 != outer).map(|above| &above.1.pose));
        above.iter().rev().try_fold(Pose::IDENTITY, |outer, pose| outer.after(pose))
    }

    /// A node and all below it, parents first.
    pub fn subtree(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let (mut all, mut next) = (memory::filled(1, id)?, 0);
        while let Some(&id) = all.get(next) {
            self.get(id)?.children.iter().try_for_each(|&child| all.try_push(child))?;
            next += 1;
        }
        Ok(all)
    }

    /// Each body in or below a node, sorted, with the pose that it has if the node has `pose` in `parent`.
    pub fn placed(&self, id: NodeId, parent: NodeId, pose: &Pose) -> Result<Vec<(BodyId, Pose)>> {
        let (mut stack, mut placed) = (memory::filled(1, (id, self.pose_in(parent, ROOT)?.after(pose)?))?, Vec::new());
        while let Some((id, pose)) = stack.pop() {
            let node = self.get(id)?;
            node.bodies.iter().try_for_each(|(&body, own)| placed.try_push((body, pose.after(own)?)))?;
            node.children.iter().try_for_each(|&child| stack.try_push((child, pose.after(&self.get(child)?.pose)?)))?;
        }
        crate::runtime::sort::by_key(&mut placed, |item| item.0).map(|()| placed)
    }

    pub fn add(&mut self, parent: NodeId, pose: &Pose) -> Result<NodeId> {
        let (id, depth) = (self.0.len() as NodeId, self.depth(parent).about("parent")? + 1);
        check_depth(depth)?;
        if id == ROOT {
            fail!(Limit, "world: has used up its {ROOT} node ids");
        }
        self.pose_in(parent, ROOT)?.after(pose).about("pose")?;
        memory::reserve_sparingly(&mut self.0)?;
        self.get_mut(parent).into_iter().try_for_each(|parent| parent.children.try_push(id))?;
        let (options, children, bodies) = Default::default();
        self.0.push(Some(Node { parent, pose: *pose, options, depth, children, bodies }));
        Ok(id)
    }

    /// It must be empty.
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        let node = self.get(id)?;
        if !node.children.is_empty() || !node.bodies.is_empty() {
            fail!(Invalid, "node {id} still has {} nodes and {} bodies", node.children.len(), node.bodies.len());
        }
        self.unlink(id, node.parent);
        self.0[id as usize] = None;
        Ok(())
    }

    fn unlink(&mut self, id: NodeId, parent: NodeId) {
        self.get_mut(parent).into_iter().for_each(|parent| parent.children.retain(|&child| child != id));
    }

    /// Accepts a node or the root as the new parent of a node.
    pub fn check_parent(&self, id: NodeId, parent: NodeId) -> Result<()> {
        self.depth(parent)?;
        if self.is_within(parent, id) {
            fail!(Invalid, "node {parent} is node {id} or is in it, which would make a cycle");
        }
        Ok(())
    }

    /// For a parent that has passed [`Nodes::check_parent`].
    pub fn set_parent(&mut self, id: NodeId, parent: NodeId) -> Result<()> {
        let (moved, old) = (self.subtree(id)?, self.get(id)?);
        let (old_parent, [from, to]) = (old.parent, [old.depth, self.depth(parent)? + 1]);
        moved.iter().try_for_each(|&below| check_depth(self.depth(below)? - from + to))?;
        self.get_mut(parent).into_iter().try_for_each(|parent| memory::reserve(&mut parent.children, 1))?;
        self.unlink(id, old_parent);
        self.get_mut(parent).into_iter().for_each(|parent| parent.children.push(id));
        self.get_mut(id).into_iter().for_each(|node| node.parent = parent);
        moved
            .into_iter()
            .for_each(|below| self.get_mut(below).into_iter().for_each(|node| node.depth = node.depth - from + to));
        Ok(())
    }
}

fn check_depth(depth: u32) -> Result<()> {
    if depth > MAX_DEPTH {
        fail!(Limit, "parent: would nest nodes deeper than the limit of {MAX_DEPTH}");
    }
    Ok(())
}
