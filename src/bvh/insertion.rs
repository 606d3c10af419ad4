//! The incremental builder: Goldsmith and Salmon, "Automatic Creation of Object Hierarchies for Ray Tracing" (1987),
//! with the rotations of Kopta and others, "Fast, Effective BVH Updates for Animated Scenes" (2012).
//!
//! Our departures: it inserts whole leaves, in random rounds that double in size, and siblings never differ in height
//! by more than [`SLACK`], so that no input makes a chain.
//!
//! `broad::tree` inserts with rotations too, and shares no code with this. That tree is dynamic, so it has parent links
//! and removal, and its boxes are doubles whose cost is the sum of their sides. This one is built once, in single
//! precision, by surface area, and needs a hard bound on its height.

use super::binary::{BinaryNode, Bounds};
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The most by which siblings differ in height. A tree of height `h` then has at least `1.38^(h - 3)` leaves, so none
/// is higher than 63.
const SLACK: u32 = 3;

const FIRST_ROUND: usize = 1024;

/// A node of the tree being built. A leaf has height 0, and keeps its index in the input.
#[derive(Clone, Copy)]
struct InsertionNode {
    bounds: Bounds,
    children: [u32; 2],
    height: u32,
}

struct InsertionTree(Vec<InsertionNode>);

pub fn build(leaves: &[Bounds]) -> Result<Vec<BinaryNode>> {
    let (mut builder, mut tree) =
        (InsertionTree(memory::with_capacity(2 * leaves.len())?), memory::with_capacity(2 * leaves.len())?);
    builder.0.extend(leaves.iter().map(|&bounds| InsertionNode { bounds, children: [0; 2], height: 0 }));
    tree.extend(leaves.iter().enumerate().map(|(at, &bounds)| BinaryNode::terminal(bounds, at..at + 1)));
    let mut order = memory::collect(0..leaves.len() as u32)?;
    fastrand::Rng::with_seed(0).shuffle(&mut order);
    // The leaves are along a Morton curve, so within a round each path is nearly the last one, and is in the cache.
    let mut rest = &mut order[..];
    while rest.len() > FIRST_ROUND {
        let round;
        (rest, round) = rest.split_at_mut(rest.len() / 2);
        round.sort_unstable();
    }
    let root = order[1..].iter().fold(order[0], |root, &leaf| builder.insert(root, leaf));
    builder.store(root, &mut tree);
    Ok(tree)
}

impl InsertionTree {
    fn at(&self, number: u32) -> &InsertionNode {
        &self.0[number as usize]
    }

    fn joined(&self, children: [u32; 2]) -> InsertionNode {
        let [a, b] = children.map(|child| self.at(child));
        InsertionNode { bounds: a.bounds.union(&b.bounds), children, height: 1 + a.height.max(b.height) }
    }

    /// Inserts `leaf` under `root`, and returns the subtree's new root.
    fn insert(&mut self, root: u32, leaf: u32) -> u32 {
        let (InsertionNode { bounds, mut children, height }, new) = (*self.at(root), self.at(leaf).bounds);
        // A lower bound on the cost of descending into a child: its growth, and a new parent for the leaf.
        let costs = children.map(|child| {
            let child = self.at(child);
            let grown = child.bounds.union(&new).half_area();
            let added = if child.height == 0 { grown } else { grown - child.bounds.half_area() + new.half_area() };
            (added, grown, child.height)
        });
        let side = usize::from(costs[1] < costs[0]);
        if height == 0 || (height <= SLACK && bounds.half_area() < costs[side].0) {
            self.0.push(self.joined([root, leaf]));
            return self.0.len() as u32 - 1;
        }
        children[side] = self.insert(children[side], leaf);
        let children = self.rotated(children, height);
        self.0[root as usize] = self.joined(children);
        root
    }

    /// Swaps one of two siblings with a child of the other, if that restores their balance, or saves area and keeps
    /// the balance. Their parent stays at least as high as before the insertion, and no higher than after it.
    fn rotated(&mut self, siblings: [u32; 2], old_height: u32) -> [u32; 2] {
        let heights = siblings.map(|sibling| self.at(sibling).height);
        let is_balanced = heights[0].abs_diff(heights[1]) <= SLACK;
        let mut best = (if is_balanced { 0.0 } else { f32::INFINITY }, None);
        for side in (0..2).filter(|&side| heights[side] > 0) {
            let (opened, uncle) = (self.at(siblings[side]), siblings[1 - side]);
            for [raised, left] in [opened.children, [opened.children[1], opened.children[0]]] {
                let (lowered, raised_height) = (self.joined([left, uncle]), self.at(raised).height);
                let top = heights[0].max(heights[1]);
                let is_allowed = self.at(left).height.abs_diff(heights[1 - side]) <= SLACK
                    && lowered.height.abs_diff(raised_height) <= SLACK
                    && (old_height - 1..=top).contains(&lowered.height.max(raised_height));
                let change = lowered.bounds.half_area() - opened.bounds.half_area();
                if is_allowed && change < best.0 {
                    best = (change, Some((siblings[side], lowered, raised)));
                }
            }
        }
        let Some((number, lowered, raised)) = best.1 else { return siblings };
        self.0[number as usize] = lowered;
        [number, raised]
    }

    /// Appends the internal nodes of a subtree to the leaves in `tree`, and returns the index of its root.
    fn store(&self, root: u32, tree: &mut Vec<BinaryNode>) -> usize {
        let node = self.at(root);
        if node.height == 0 {
            return root as usize;
        }
        let children = node.children.map(|child| self.store(child, tree));
        tree.push(BinaryNode::internal(node.bounds, tree.len(), children));
        tree.len() - 1
    }
}
