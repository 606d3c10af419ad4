//! The changes to a world's tree of nodes, which move, enable and disable its bodies. Each is all or nothing.

use super::bodies::Membership;
use super::nodes::{NodeId, NodeOptions, ROOT};
use super::{BodyId, World};
use crate::math::Pose;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory;
use crate::runtime::simd::baseline;

impl World {
    pub fn add_node(&mut self, parent: NodeId, pose: &Pose) -> Result<NodeId> {
        self.nodes.add(parent, pose)
    }

    pub fn remove_node(&mut self, node: NodeId) -> Result<()> {
        if node != ROOT && self.filter.sides.contains(&node) {
            fail!(Invalid, "node: {node} is one side of the world's pairs");
        }
        self.nodes.remove(node).about("node")
    }

    /// Gives a node another pose in its parent or, with one given, another parent.
    pub fn move_node(&mut self, node: NodeId, parent: Option<NodeId>, pose: &Pose) -> Result<()> {
        let old = self.nodes.get(node).about("node")?.parent;
        let parent = parent.unwrap_or(old);
        self.nodes.check_parent(node, parent).about("parent")?;
        let placed = self.nodes.placed(node, parent, pose).about("pose")?;
        if parent != old {
            self.nodes.set_parent(node, parent)?;
        }
        self.nodes.get_mut(node).into_iter().for_each(|node| node.pose = *pose);
        placed.iter().try_for_each(|(body, pose)| self.place(*body, None, Some(pose), parent != old))
    }

    pub fn set_node_options(&mut self, node: NodeId, options: NodeOptions) -> Result<()> {
        let old = self.nodes.get(node).about("node")?;
        if old.options != options {
            let placed = self.nodes.placed(node, old.parent, &old.pose)?;
            self.nodes.get_mut(node).into_iter().for_each(|node| node.options = options);
            placed.iter().try_for_each(|item| self.place(item.0, None, None, true))?;
        }
        Ok(())
    }

    /// Puts a body in a node, or in none, at a pose there. With no pose, it stays where it is in the world.
    pub fn set_node(&mut self, body: BodyId, node: NodeId, pose: Option<&Pose>) -> Result<()> {
        let slot = self.bodies.slot(body).about("body")?;
        self.nodes.depth(node).about("node")?;
        let in_world = pose.map(|pose| self.nodes.pose_in(node, ROOT)?.after(pose)).transpose().about("pose")?;
        let own =
            pose.map_or_else(|| self.pose_in_node(node, self.bodies.posed(slot).pose).about("node"), |pose| Ok(*pose))?;
        self.nodes.get_mut(node).into_iter().try_for_each(|node| memory::reserve(&mut node.bodies, 1))?;
        self.leave_node(slot);
        self.nodes.get_mut(node).into_iter().for_each(|node| _ = node.bodies.insert(body, own));
        self.place(body, Some(node), in_world.as_ref(), true)
    }

    /// From a pose in the world.
    pub(super) fn pose_in_node(&self, node: NodeId, pose: &Pose) -> Result<Pose> {
        self.nodes.pose_in(node, ROOT)?.inverse()?.after(pose)
    }

    pub(super) fn leave_node(&mut self, slot: usize) {
        let body = self.bodies.id(slot);
        self.nodes
            .get_mut(self.bodies.membership(slot).node)
            .into_iter()
            .for_each(|node| _ = node.bodies.remove(&body));
    }

    /// Brings a body up to date with the tree. It cannot fail for a body that is there.
    fn place(&mut self, body: BodyId, node: Option<NodeId>, pose: Option<&Pose>, has_new_pairs: bool) -> Result<()> {
        self.change(body, |bodies, nodes, slot| {
            pose.into_iter().for_each(|pose| _ = bodies.set_pose(baseline(), slot, || *pose));
            if has_new_pairs {
                let node = node.unwrap_or(bodies.membership(slot).node);
                let is_hidden = nodes.upwards(node).any(|above| above.1.options.is_disabled);
                bodies.set_membership(slot, Membership { node, is_hidden, ..*bodies.membership(slot) });
            }
        })
    }

    /// From now on a pair needs one body within each. The root as the second is all that is not within the first.
    pub fn set_sides(&mut self, sides: [NodeId; 2]) -> Result<()> {
        self.nodes.depth(sides[0]).about("a")?;
        self.nodes.depth(sides[1]).about("b")?;
        let sides = [sides[0].min(sides[1]), sides[0].max(sides[1])];
        if std::mem::replace(&mut self.filter.sides, sides) != sides {
            self.bodies.touch_all();
        }
        Ok(())
    }
}
