//! A dynamic AABB tree: a binary tree whose boxes can be inserted, moved and removed.
//!
//! After each change, the nodes above it are rotated: for less cost as in Kopta and others, "Fast, Effective BVH
//! Updates for Animated Scenes" (2012), and for balance where one side has grown much taller. A box costs the sum of
//! its sides, which unlike its area still means something for boxes on a line.

mod search;

use crate::math::{Aabb, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::stats::{Tally, Work};

const NONE: u32 = u32::MAX;

/// No tree is taller, which bounds the stack of a search.
const MAX_HEIGHT: usize = 96;

/// Past this depth a build splits at the median, which ends it within 28 more levels for any input.
const MAX_MIDDLE_DEPTH: usize = 40;

/// Siblings that differ by more in height are rebalanced whatever it costs.
const MAX_TILT: u32 = 4;

/// A node, which fills one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct TreeNode {
    bounds: Aabb,
    /// The children or, for a leaf, its box's index twice.
    children: [u32; 2],
    /// The parent or, for a free node, the next free one.
    parent: u32,
    /// The height of the subtree: 0 for a leaf.
    height: u32,
}

pub struct DynamicAabbTree {
    nodes: Vec<TreeNode>,
    root: u32,
    first_free: u32,
    /// The leaf node of each box.
    leaves: Vec<u32>,
}

impl Default for DynamicAabbTree {
    fn default() -> Self {
        Self { nodes: Vec::new(), root: NONE, first_free: NONE, leaves: Vec::new() }
    }
}

#[inline(always)]
fn cost(bounds: &Aabb) -> f64 {
    (bounds.max - bounds.min).sum()
}

impl DynamicAabbTree {
    /// A tree of the boxes with indices from 0 to `count`, built top down by splitting at the midpoint of their
    /// centres.
    pub fn build(count: usize, bounds: impl Fn(usize) -> Aabb) -> Result<Self> {
        let centre = |index: usize| Some(bounds(index)).filter(|bounds| !bounds.is_empty()).map(|b| b.centre());
        let mut items = memory::collect((0..count).filter_map(|index| Some((centre(index)?, index as u32))))?;
        let (nodes, leaves) = (memory::with_capacity(2 * items.len())?, memory::filled(count, NONE)?);
        let mut tree = Self { nodes, leaves, ..Self::default() };
        if !items.is_empty() {
            tree.root = tree.grow(&mut items, 0, &bounds);
        }
        Ok(tree)
    }

    fn grow(&mut self, items: &mut [(Vec3, u32)], depth: usize, bounds: &dyn Fn(usize) -> Aabb) -> u32 {
        if let [(_, index)] = *items {
            return self.add_leaf(index, bounds(index as usize));
        }
        let centres = items.iter().fold(Aabb::EMPTY, |all, item| all.union(&Aabb::of_point(&item.0)));
        let axis = (centres.max - centres.min).imax();
        let (plane, mut middle) = (centres.centre()[axis], 0);
        for at in 0..items.len() {
            let goes_left = items[at].0[axis] < plane;
            items.swap(at, middle);
            middle += usize::from(goes_left);
        }
        if middle == 0 || depth >= MAX_MIDDLE_DEPTH {
            middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        }
        let (left, right) = items.split_at_mut(middle);
        let children = [self.grow(left, depth + 1, bounds), self.grow(right, depth + 1, bounds)];
        let internal = self.add_node(*self.node(children[0]));
        self.join(internal, children);
        internal
    }

    /// Sets a box, which may be empty. On an error the tree is still valid, with the old box or the new.
    pub fn set(&mut self, index: usize, bounds: &Aabb) -> Result<()> {
        memory::reserve(&mut self.nodes, 2)?;
        if index >= self.leaves.len() {
            memory::resize(&mut self.leaves, index + 1, NONE)?;
        }
        if self.root != NONE && self.node(self.root).height as usize >= MAX_HEIGHT {
            *self = Self::build(self.leaves.len(), |index| self.bounds_at(index))?;
            memory::reserve(&mut self.nodes, 2)?;
        }
        if self.bounds_at(index) != *bounds {
            self.remove(index);
            if !bounds.is_empty() {
                let leaf = self.add_leaf(index as u32, *bounds);
                self.insert(leaf);
            }
        }
        Ok(())
    }

    fn bounds_at(&self, index: usize) -> Aabb {
        self.nodes.get(self.leaves[index] as usize).map_or(Aabb::EMPTY, |leaf| leaf.bounds)
    }

    #[inline(always)]
    fn node(&self, at: u32) -> &TreeNode {
        &self.nodes[at as usize]
    }

    /// Stores a node and returns its index. The caller has reserved room for it.
    fn add_node(&mut self, node: TreeNode) -> u32 {
        let Some(free) = self.nodes.get_mut(self.first_free as usize) else {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        };
        std::mem::replace(&mut self.first_free, std::mem::replace(free, node).parent)
    }

    fn add_leaf(&mut self, index: u32, bounds: Aabb) -> u32 {
        self.leaves[index as usize] = self.add_node(TreeNode { bounds, children: [index; 2], parent: NONE, height: 0 });
        self.leaves[index as usize]
    }

    fn free(&mut self, at: u32) {
        self.nodes[at as usize].parent = std::mem::replace(&mut self.first_free, at);
    }

    /// Descends to a leaf, each time into the child that grows the least, and makes that the new leaf's sibling.
    fn insert(&mut self, leaf: u32) {
        if self.root == NONE {
            self.root = leaf;
            return;
        }
        let (bounds, mut sibling) = (self.node(leaf).bounds, self.root);
        while self.node(sibling).height > 0 {
            let children = self.node(sibling).children;
            let [first, second] = children.map(|child| {
                let TreeNode { bounds: old, height, .. } = self.node(child);
                // A leaf gets a new parent, all of which is added cost. Of two that contain the box, take the smaller.
                let joined = cost(&old.union(&bounds));
                (if *height == 0 { joined } else { joined - cost(old) }, joined, *height)
            });
            sibling = children[usize::from(second < first)];
        }
        let internal = self.add_node(*self.node(sibling));
        self.replace(sibling, internal);
        self.join(internal, [sibling, leaf]);
        self.refit(internal);
    }

    fn remove(&mut self, index: usize) {
        let leaf = std::mem::replace(&mut self.leaves[index], NONE);
        let Some(&TreeNode { parent, .. }) = self.nodes.get(leaf as usize) else { return };
        self.free(leaf);
        if parent == NONE {
            self.root = NONE;
            return;
        }
        let [first, second] = self.node(parent).children;
        let sibling = if first == leaf { second } else { first };
        self.replace(parent, sibling);
        self.free(parent);
        self.refit(self.node(sibling).parent);
    }

    /// Attaches `new` to the parent of `old`, in its stead.
    fn replace(&mut self, old: u32, new: u32) {
        let parent = self.node(old).parent;
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(TreeNode { children, .. }) => children[usize::from(children[1] == old)] = new,
            None => self.root = new,
        }
    }

    #[inline(always)]
    fn join(&mut self, internal: u32, children: [u32; 2]) {
        let [a, b] = children.map(|child| self.node(child));
        let (bounds, height) = (a.bounds.union(&b.bounds), a.height.max(b.height) + 1);
        self.nodes[internal as usize] = TreeNode { bounds, children, height, parent: self.node(internal).parent };
        children.into_iter().for_each(|child| self.nodes[child as usize].parent = internal);
    }

    fn refit(&mut self, mut at: u32) {
        let mut updates = Tally::new(Work::UpdatedBoxes);
        while at != NONE {
            updates.add_lanes(1);
            let mut children = self.node(at).children;
            if let Some((side, nephew)) = self.best_rotation(children) {
                let (internal, nephews) = (children[1 - side], self.node(children[1 - side]).children);
                self.join(internal, [children[side], nephews[1 - nephew]]);
                children[side] = nephews[nephew];
            }
            self.join(at, children);
            at = self.node(at).parent;
        }
    }

    /// The best rotation: which of two siblings to swap with which child of the other. No rotation makes their parent
    /// taller, so an insertion adds at most one to the height.
    fn best_rotation(&self, siblings: [u32; 2]) -> Option<(usize, usize)> {
        let (mut best, mut least) = (None, 0.0);
        for side in 0..2 {
            let (sinking, internal) = (self.node(siblings[side]), self.node(siblings[1 - side]));
            if sinking.height >= internal.height {
                continue;
            }
            let nephews = internal.children.map(|child| self.node(child));
            if internal.height - sinking.height > MAX_TILT && nephews[0].height != nephews[1].height {
                return Some((side, usize::from(nephews[1].height > nephews[0].height)));
            }
            for rising in 0..2 {
                let staying = nephews[1 - rising];
                let change = cost(&sinking.bounds.union(&staying.bounds)) - cost(&internal.bounds);
                if change < least && staying.height <= nephews[rising].height {
                    (best, least) = (Some((side, rising)), change);
                }
            }
        }
        best
    }

    /// Checks every link, box and height, and returns the height of the tree.
    #[cfg(test)]
    pub fn validate(&self, boxes: &[Aabb]) -> u32 {
        let (mut stack, mut leaves) = (Vec::from_iter((self.root != NONE).then_some((self.root, NONE))), 0);
        while let Some((at, parent)) = stack.pop() {
            let node = self.node(at);
            assert_eq!(node.parent, parent);
            if node.height == 0 {
                let index = node.children[0] as usize;
                assert_eq!((node.bounds, self.leaves[index]), (boxes[index], at));
                leaves += 1;
            } else {
                let [a, b] = node.children.map(|child| self.node(child));
                assert_eq!((node.bounds, node.height), (a.bounds.union(&b.bounds), a.height.max(b.height) + 1));
                stack.extend(node.children.map(|child| (child, at)));
            }
        }
        assert_eq!(leaves, boxes.iter().filter(|bounds| !bounds.is_empty()).count());
        assert!(self.nodes.len() <= 2 * boxes.len());
        self.nodes.get(self.root as usize).map_or(0, |root| root.height)
    }
}
