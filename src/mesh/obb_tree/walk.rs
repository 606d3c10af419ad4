//! The leaves that may matter to a point, a ray or each other.

use super::bounds::Obb;
use super::{MAX_DEPTH, ObbContent, ObbNode, ObbTreeRef};
use crate::bvh::pair::TraversalMode;
use crate::math::{Pose, Ray, Vec3, max, unit};
use crate::mesh::TrianglePair;
use crate::mesh::leaf::Leaf;
use crate::runtime::stats::{self, Work};
use arrayvec::ArrayVec;
use std::ops::ControlFlow::{self, Continue};

/// Two nodes that a walk has come to.
#[derive(Clone, Copy)]
pub struct ObbNodePair {
    nodes: [u32; 2],
    /// A lower bound on their distance.
    pub gap: f64,
    /// The sum of their sizes.
    pub extent: f64,
    /// No pair of their triangles is lower.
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
        pairs.stack.push(pairs.meeting(trees.map(ObbTreeRef::root)));
        pairs
    }

    fn meeting(&self, nodes: [u32; 2]) -> ObbNodePair {
        let [a, b] = [0, 1].map(|side| self.trees[side].node(nodes[side]));
        let (first, a, b) = ([a.first, b.first], a.bounds.posed(self.poses[0]), b.bounds.posed(self.poses[1]));
        ObbNodePair { nodes, gap: tested(a.gap(&b)), extent: a.size() + b.size(), first }
    }

    /// The next pair beneath nodes that all matter: roughly the nearest first if that is the goal, or else the lowest.
    pub fn next(&mut self, matters: &dyn Fn(&ObbNodePair) -> bool) -> Option<[&'a Leaf; 2]> {
        loop {
            let meeting = self.stack.pop()?;
            if !matters(&meeting) {
                continue;
            }
            let [a, b] = match open(self.trees, meeting.nodes) {
                Opened::Leaves(leaves) => return Some(leaves),
                Opened::Pairs(pairs) => pairs.map(|nodes| self.meeting(nodes)),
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

/// Puts the children of the larger of two nodes in its place.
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

    /// Shows `visit` each leaf with itself, and each two whose triangles may have an area and meet in more than a
    /// corner of both.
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

    /// Shows `visit` each leaf whose posed triangles a ray may meet.
    pub fn along(self, pose: Option<&Pose>, ray: &Ray, visit: &mut dyn FnMut(&Leaf)) {
        let dir = unit(ray.dir()).expect("a ray has a direction");
        let rank =
            |bounds: &Obb| f64::from(!pose.map_or(*bounds, |pose| bounds.posed(pose)).may_meet(ray.origin(), &dir));
        self.in_order(0.0, &rank, &mut |leaf| {
            visit(leaf);
            0.0
        });
    }

    /// Offers `visit` each leaf that may be within `reach` of an unposed point, with room for the rounding of a
    /// distance from there to a triangle. It returns the new reach.
    pub fn near_point(self, point: &Vec3, reach: f64, visit: &mut dyn FnMut(&Leaf) -> f64) {
        let point = Obb::of_point(point);
        self.in_order(reach, &|bounds| bounds.gap(&point), visit);
    }

    /// Each leaf beneath boxes whose `rank` is at most a bound, roughly lowest first. `visit` gives the new bound.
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
