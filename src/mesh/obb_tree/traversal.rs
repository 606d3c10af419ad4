//! Traversals of the OBB tree: against another, itself, a ray or a point.

use super::bounds::Obb;
use super::{MAX_DEPTH, ObbContent, ObbNode, ObbTreeRef};
use crate::bvh::pair::TraversalMode;
use crate::math::{Pose, Ray, Vec3, max, unit};
use crate::mesh::TrianglePair;
use crate::mesh::leaf::Leaf;
use crate::runtime::stats::{self, Work};
use arrayvec::ArrayVec;
use std::ops::ControlFlow::{self, Continue};

/// Two nodes that a traversal has yet to open.
#[derive(Clone, Copy)]
pub struct ObbNodePair {
    nodes: [u32; 2],
    /// A lower bound on their distance.
    pub gap: f64,
    /// The sum of their sizes.
    pub extent: f64,
    /// A lower bound on the indices of their pairs of triangles.
    pub first: TrianglePair,
}

/// The pairs of leaves of two posed trees, found as they are asked for.
pub struct Pairs<'a> {
    trees: [ObbTreeRef<'a>; 2],
    poses: [&'a Pose; 2],
    mode: TraversalMode,
    stack: ArrayVec<ObbNodePair, { 2 * MAX_DEPTH + 2 }>,
}

impl<'a> Pairs<'a> {
    pub fn new(trees: [ObbTreeRef<'a>; 2], poses: [&'a Pose; 2], mode: TraversalMode) -> Self {
        let mut pairs = Self { trees, poses, mode, stack: ArrayVec::new() };
        pairs.stack.push(pairs.node_pair(trees.map(ObbTreeRef::root)));
        pairs
    }

    fn node_pair(&self, nodes: [u32; 2]) -> ObbNodePair {
        let [a, b] = [0, 1].map(|side| self.trees[side].node(nodes[side]));
        let (first, a, b) = ([a.first, b.first], a.bounds.posed(self.poses[0]), b.bounds.posed(self.poses[1]));
        ObbNodePair { nodes, gap: tested(a.gap(&b)), extent: a.size() + b.size(), first }
    }

    /// The next pair of leaves whose ancestors all pass `matters`: roughly the nearest first in `Nearest` mode, and
    /// otherwise the lowest indices first.
    pub fn next(&mut self, matters: &dyn Fn(&ObbNodePair) -> bool) -> Option<[&'a Leaf; 2]> {
        loop {
            let node_pair = self.stack.pop()?;
            if !matters(&node_pair) {
                continue;
            }
            let [a, b] = match open(self.trees, node_pair.nodes) {
                Opened::Leaves(leaves) => return Some(leaves),
                Opened::Pairs(pairs) => pairs.map(|nodes| self.node_pair(nodes)),
            };
            let rank = |one: &ObbNodePair| {
                (if self.mode == TraversalMode::Nearest { max(one.gap, 0.0) } else { 0.0 }, one.first)
            };
            self.stack.extend(if rank(&a) < rank(&b) { [b, a] } else { [a, b] });
        }
    }
}

enum Opened<'a> {
    Leaves([&'a Leaf; 2]),
    Pairs([[u32; 2]; 2]),
}

/// Replaces the larger of two nodes with its children.
fn open(trees: [ObbTreeRef; 2], [i, j]: [u32; 2]) -> Opened {
    let (a, b) = (trees[0].node(i), trees[1].node(j));
    match (a.content, b.content) {
        (ObbContent::Leaf(a), ObbContent::Leaf(b)) => Opened::Leaves([trees[0].leaf(a), trees[1].leaf(b)]),
        (ObbContent::Internal(_), ObbContent::Internal(children)) if b.bounds.size() > a.bounds.size() => {
            Opened::Pairs(children.map(|child| [i, child]))
        }
        (ObbContent::Leaf(_), ObbContent::Internal(children)) => Opened::Pairs(children.map(|child| [i, child])),
        (ObbContent::Internal(children), _) => Opened::Pairs(children.map(|child| [child, j])),
    }
}

fn tested<T>(outcome: T) -> T {
    stats::add(Work::BoxTests, 1);
    outcome
}

impl<'a> ObbTreeRef<'a> {
    fn root(self) -> u32 {
        self.tree.nodes.len() as u32 - 1
    }

    fn node(self, number: u32) -> &'a ObbNode {
        &self.tree.nodes[number as usize]
    }

    fn leaf(self, number: u32) -> &'a Leaf {
        &self.tree.leaves[number as usize]
    }

    /// Passes `visit` each leaf with itself, and each two whose triangles may have an area and intersect in more than a
    /// common corner.
    pub fn within(self, visit: &mut dyn FnMut(&Leaf, &Leaf) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut stack = ArrayVec::<[u32; 2], { 2 * MAX_DEPTH + 4 }>::new();
        stack.push([self.root(); 2]);
        while let Some([i, j]) = stack.pop() {
            let (a, b) = (self.node(i), self.node(j));
            let only_touch = || a.cone.zip(b.cone).is_some_and(|(a, b)| a.only_touches(&b));
            if !a.has_area || !b.has_area || (i != j && tested(only_touch() || a.bounds.gap(&b.bounds) > 0.0)) {
                continue;
            }
            match (a.content, open([self; 2], [i, j])) {
                (ObbContent::Internal([left, right]), _) if i == j => {
                    stack.extend([[left; 2], [right; 2], [left, right]])
                }
                (_, Opened::Pairs(pairs)) => stack.extend(pairs),
                (_, Opened::Leaves([a, b])) => visit(a, b)?,
            }
        }
        Continue(())
    }

    /// Passes `visit` each leaf whose posed triangles a ray may hit.
    pub fn along(self, pose: Option<&Pose>, ray: &Ray, visit: &mut dyn FnMut(&Leaf)) {
        let dir = unit(ray.dir()).expect("a ray has a direction");
        let rank =
            |bounds: &Obb| f64::from(!pose.map_or(*bounds, |pose| bounds.posed(pose)).may_be_hit(ray.origin(), &dir));
        self.in_order(0.0, &rank, &mut |leaf| {
            visit(leaf);
            0.0
        });
    }

    /// Passes `visit` each leaf that may be within `max_distance` of an unposed point, allowing for the rounding of a
    /// distance from there to a triangle. `visit` returns the new limit.
    pub fn near_point(self, point: &Vec3, max_distance: f64, visit: &mut dyn FnMut(&Leaf) -> f64) {
        self.in_order(max_distance, &|bounds| bounds.gap_to_point(point), visit);
    }

    /// Visits each leaf under boxes whose `rank` is at most a bound, roughly lowest first. `visit` returns the new
    /// bound.
    fn in_order(self, mut bound: f64, rank: &dyn Fn(&Obb) -> f64, visit: &mut dyn FnMut(&Leaf) -> f64) {
        let ranked = |number: u32| (tested(rank(&self.node(number).bounds)), number);
        let mut stack = ArrayVec::<(f64, u32), { MAX_DEPTH + 2 }>::new();
        stack.push(ranked(self.root()));
        while let Some((lowest, number)) = stack.pop() {
            match self.node(number).content {
                _ if lowest > bound => {}
                ObbContent::Leaf(leaf) => bound = visit(self.leaf(leaf)),
                ObbContent::Internal(children) => {
                    let [a, b] = children.map(ranked);
                    stack.extend(if a.0 < b.0 { [b, a] } else { [a, b] });
                }
            }
        }
    }
}
