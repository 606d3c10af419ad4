//! Simultaneous traversal of two posed meshes: in their BVHs, or in their OBB trees once those have wasted too much work.

use super::leaf::{Corners, Leaf};
use super::slabs::Slabs;
use super::snug::{self, Snug};
use super::{Posed, Repeats, TrianglePair};
use crate::bvh::Slot;
use crate::bvh::pair::{self, Goal};
use crate::prefetch::prefetch;
use crate::pulse::Pulse;
use crate::simd::{Simd, dispatch};
use std::ops::ControlFlow::{self, Break, Continue};

/// A leaf, and its posed corners.
pub type PosedLeaf<'a, S> = (&'a Leaf, Corners<S>);

/// Receives pairs of leaves. It must accept a pair twice, because the traversal may restart in the OBB trees.
pub trait Visitor<'a> {
    /// Pairs that are farther apart no longer matter, among triangles whose sizes sum to less than `extent`.
    #[inline(always)]
    fn reach(&self, _extent: f64) -> f64 {
        0.0
    }

    /// Whether this pair, or a higher one, may still matter.
    fn wants_from(&self, _: TrianglePair) -> bool {
        true
    }

    /// The work that it has done beyond a quick look at each pair of leaves, in units of such a look.
    #[inline(always)]
    fn effort(&self) -> usize {
        0
    }

    /// From now on, each triangle stands for its repeats too.
    fn mind_repeats(&mut self, _: [&'a Repeats; 2]) {}

    fn visit<S: Simd>(&mut self, simd: S, a: PosedLeaf<S>, b: PosedLeaf<S>) -> ControlFlow<()>;
}

/// Two posed meshes, ready to be walked together.
pub struct Couple<'a> {
    meshes: [Posed<'a>; 2],
    boxes: pair::Couple<'a>,
    leaves: [&'a [Leaf]; 2],
    /// The sum of the posed meshes' sizes, along any axis, is below this.
    pub extent: f64,
    /// A walk that it stops has no answer.
    pulse: &'a Pulse<'a>,
}

impl<'a> Couple<'a> {
    /// `None` if either mesh is empty.
    #[inline(always)]
    pub fn new(a: Posed<'a>, b: Posed<'a>, pulse: &'a Pulse<'a>) -> Option<Self> {
        let trees = [a.mesh.tree.as_ref()?, b.mesh.tree.as_ref()?];
        // A pose can turn the diagonal of a box, at most √3 times its longest side, onto an axis.
        let extent = |posed: Posed| 2.0 * (posed.mesh.bounds.max - posed.mesh.bounds.min).max();
        Some(Self {
            meshes: [a, b],
            boxes: pair::Couple::new(trees.map(|tree| tree.boxes()), [a.pose, b.pose]),
            leaves: trees.map(|tree| tree.leaves()),
            extent: extent(a) + extent(b),
            pulse,
        })
    }

    /// Shows `visitor` the pairs of leaves that may matter to it. `start` is the root of the first tree, or a leaf.
    #[inline(never)]
    pub fn walk<V: Visitor<'a>, const GOAL: u8>(&self, start: Slot, visitor: &mut V) -> ControlFlow<()> {
        let patience = self.meshes.iter().map(|posed| posed.mesh.standby.patience()).sum();
        let patience = if start.is_root() { patience } else { usize::MAX };
        // They repay their cost only where few of the leaves meet.
        let slabs = (Goal::ALL[GOAL as usize] == Goal::AnyOverlap).then(|| Slabs::new(self.meshes));
        let mut walk = Walk::<V, GOAL> { couple: self, visitor, patience, snug: None, slabs };
        let flow = dispatch!(simd => self.boxes.walk(simd, start, &mut walk));
        walk.snug.map_or(flow, |trees| self.walk_snugly(trees, Goal::ALL[GOAL as usize], visitor))
    }

    #[cold]
    fn snug(&self) -> Option<[Snug<'a>; 2]> {
        Some([self.meshes[0].mesh.snug()?, self.meshes[1].mesh.snug()?])
    }

    #[cold]
    #[inline(never)]
    fn walk_snugly<V: Visitor<'a>>(&self, trees: [Snug<'a>; 2], goal: Goal, visitor: &mut V) -> ControlFlow<()> {
        visitor.mind_repeats(trees.map(|tree| tree.repeats));
        let mut pairs = snug::Pairs::new(trees, self.meshes.map(|posed| posed.pose), goal);
        while let Some(leaves) =
            pairs.next(&|nodes| nodes.gap <= visitor.reach(nodes.extent) && visitor.wants_from(nodes.first))
        {
            self.show(leaves, visitor)?;
        }
        Continue(())
    }

    /// Not inlined, so that all traversals share one copy of a visitor's kernel.
    #[inline(never)]
    fn show(&self, [a, b]: [&Leaf; 2], visitor: &mut impl Visitor<'a>) -> ControlFlow<()> {
        if self.pulse.beat() {
            return Break(());
        }
        let poses = [self.meshes[0].pose, self.meshes[1].pose];
        dispatch!(simd => visitor.visit(simd, (a, a.posed(simd, poses[0])), (b, b.posed(simd, poses[1]))))
    }
}

/// A walk of the BVHs, which gives up when it has run out of patience.
struct Walk<'w, 'a, V, const GOAL: u8> {
    couple: &'w Couple<'a>,
    visitor: &'w mut V,
    patience: usize,
    snug: Option<[Snug<'a>; 2]>,
    slabs: Option<Slabs>,
}

impl<'a, V: Visitor<'a>, const GOAL: u8> pair::Visitor for Walk<'_, 'a, V, GOAL> {
    const GOAL: Goal = Goal::ALL[GOAL as usize];

    #[inline(always)]
    fn reach(&self) -> f64 {
        self.visitor.reach(self.couple.extent)
    }

    #[inline(always)]
    fn expect(&self, side: usize, leaf: usize) {
        prefetch(self.couple.leaves[side].as_ptr().wrapping_add(leaf), size_of::<Leaf>());
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, a: usize, b: usize) -> ControlFlow<()> {
        let leaves = &self.couple.leaves;
        if self.patience <= self.visitor.effort() {
            (self.snug, self.patience) = (self.couple.snug(), usize::MAX);
            if self.snug.is_some() {
                return Break(());
            }
        }
        self.patience -= 1;
        let leaves = [&leaves[0][a], &leaves[1][b]];
        if Self::GOAL == Goal::AnyOverlap && self.slabs.as_ref().is_some_and(|slabs| slabs.are_apart(simd, leaves)) {
            return Continue(());
        }
        self.couple.show(leaves, self.visitor)
    }
}
