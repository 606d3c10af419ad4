//! Simultaneous traversal of two posed meshes: in their BVHs, or in their OBB trees once the BVHs have wasted too much
//! work.

use super::leaf::{Corners, Leaf};
use super::leaf_normal_filter::LeafNormalFilter;
use super::obb_tree::{self, ObbTreeRef};
use super::{DuplicateTriangles, PosedMesh, TrianglePair};
use crate::bvh::Slot;
use crate::bvh::pair::{self, TraversalMode};
use crate::runtime::context::Context;
use crate::runtime::prefetch::prefetch;
use crate::runtime::simd::{Simd, dispatch, is_fastest};
use std::ops::ControlFlow::{self, Break, Continue};

/// A leaf, and its posed corners.
pub type PosedLeaf<'a, S> = (&'a Leaf, Corners<S>);

/// Receives pairs of leaves. It must accept a pair twice, because the traversal may restart in the OBB trees.
pub trait Visitor<'a> {
    /// The distance beyond which pairs no longer matter, among triangles whose sizes sum to less than `extent`.
    #[inline(always)]
    fn max_distance(&self, _extent: f64) -> f64 {
        0.0
    }

    /// Whether this pair, or a higher one, may still matter.
    fn wants_from(&self, _: TrianglePair) -> bool {
        true
    }

    /// Whether any pair with this leaf of the first mesh may still matter. It is asked before each visit.
    #[inline(always)]
    fn wants_leaf(&mut self, _: &Leaf) -> bool {
        true
    }

    /// The visitor's work so far beyond a quick test of each pair of leaves, in units of such a test.
    #[inline(always)]
    fn effort(&self) -> usize {
        0
    }

    /// From now on, each triangle stands for its duplicates too.
    fn set_duplicates(&mut self, _: [&'a DuplicateTriangles; 2]) {}

    fn visit<S: Simd>(&mut self, simd: S, a: PosedLeaf<S>, b: PosedLeaf<S>) -> ControlFlow<()>;
}

/// Two posed meshes, ready for simultaneous traversal.
pub struct MeshPair<'a> {
    meshes: [PosedMesh<'a>; 2],
    boxes: pair::BvhPair<'a>,
    leaves: [&'a [Leaf]; 2],
    /// The sum of the posed meshes' sizes, along any axis, is below this.
    pub extent: f64,
    /// The call's context. A cancelled traversal has no valid answer.
    context: &'a Context<'a>,
}

impl<'a> MeshPair<'a> {
    /// `None` if either mesh is empty.
    #[inline(always)]
    pub fn new(a: PosedMesh<'a>, b: PosedMesh<'a>, context: &'a Context<'a>) -> Option<Self> {
        let trees = [a.mesh.tree.as_ref()?, b.mesh.tree.as_ref()?];
        // A pose can turn the diagonal of a box, at most √3 times its longest side, onto an axis.
        let extent = |posed: PosedMesh| 2.0 * (posed.mesh.bounds.max - posed.mesh.bounds.min).max();
        Some(Self {
            meshes: [a, b],
            boxes: pair::BvhPair::new(trees.map(|tree| tree.boxes()), [a.pose, b.pose]),
            leaves: trees.map(|tree| tree.leaves()),
            extent: extent(a) + extent(b),
            context,
        })
    }

    /// Passes `visitor` the pairs of leaves that may matter to it. `start` is a box of the first tree. Only from
    /// its root does the walk turn to the OBB trees.
    #[inline(never)]
    pub fn walk<V: Visitor<'a>, const MODE: u8>(&self, start: Slot, visitor: &mut V) -> ControlFlow<()> {
        let visit_budget = self.meshes.iter().map(|posed| posed.mesh.obb_tree_cache.visit_budget).sum();
        let visit_budget = if start.is_root() { visit_budget } else { usize::MAX };
        // The filter is worth its cost only where few of the leaves intersect.
        let filter = (TraversalMode::ALL[MODE as usize] == TraversalMode::AnyOverlap)
            .then(|| LeafNormalFilter::new(self.meshes));
        let mut traversal = BvhTraversal::<V, MODE> { meshes: self, visitor, visit_budget, obb_tree: None, filter };
        let flow = dispatch!(simd => self.boxes.traverse(simd, start, &mut traversal));
        traversal
            .obb_tree
            .map_or(flow, |trees| self.traverse_obb_trees(trees, TraversalMode::ALL[MODE as usize], visitor))
    }

    #[cold]
    fn obb_tree(&self) -> Option<[ObbTreeRef<'a>; 2]> {
        Some([self.meshes[0].mesh.obb_tree()?, self.meshes[1].mesh.obb_tree()?])
    }

    #[cold]
    #[inline(never)]
    fn traverse_obb_trees<V: Visitor<'a>>(
        &self,
        trees: [ObbTreeRef<'a>; 2],
        mode: TraversalMode,
        visitor: &mut V,
    ) -> ControlFlow<()> {
        visitor.set_duplicates(trees.map(|tree| tree.duplicates));
        let mut pairs = obb_tree::Pairs::new(trees, self.meshes.map(|posed| posed.pose), mode);
        while let Some(leaves) =
            pairs.next(&|nodes| nodes.gap <= visitor.max_distance(nodes.extent) && visitor.wants_from(nodes.first))
        {
            self.visit_leaves(leaves, visitor)?;
        }
        Continue(())
    }

    /// Visits a pair of leaves. Not inlined, so that all traversals but the fastest use one copy of a visitor's kernel.
    #[inline(never)]
    fn visit_leaves(&self, leaves: [&Leaf; 2], visitor: &mut impl Visitor<'a>) -> ControlFlow<()> {
        dispatch!(simd => self.visit_leaves_inlined(simd, leaves, visitor))
    }

    #[inline(always)]
    fn visit_leaves_inlined<S: Simd>(
        &self,
        simd: S,
        [a, b]: [&Leaf; 2],
        visitor: &mut impl Visitor<'a>,
    ) -> ControlFlow<()> {
        if self.context.poll() {
            return Break(());
        }
        if !visitor.wants_leaf(a) {
            return Continue(());
        }
        visitor.visit(simd, (a, a.posed(simd, self.meshes[0].pose)), (b, b.posed(simd, self.meshes[1].pose)))
    }
}

/// A traversal of the BVHs, which gives up when its visit budget is spent.
struct BvhTraversal<'w, 'a, V, const MODE: u8> {
    meshes: &'w MeshPair<'a>,
    visitor: &'w mut V,
    visit_budget: usize,
    obb_tree: Option<[ObbTreeRef<'a>; 2]>,
    filter: Option<LeafNormalFilter>,
}

impl<'a, V: Visitor<'a>, const MODE: u8> pair::LeafPairVisitor for BvhTraversal<'_, 'a, V, MODE> {
    const MODE: TraversalMode = TraversalMode::ALL[MODE as usize];

    #[inline(always)]
    fn max_distance(&self) -> f64 {
        self.visitor.max_distance(self.meshes.extent)
    }

    #[inline(always)]
    fn prefetch_leaf(&self, side: usize, leaf: usize) {
        prefetch(self.meshes.leaves[side].as_ptr().wrapping_add(leaf), size_of::<Leaf>());
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, a: usize, b: usize) -> ControlFlow<()> {
        let leaves = &self.meshes.leaves;
        if self.visit_budget <= self.visitor.effort() {
            (self.obb_tree, self.visit_budget) = (self.meshes.obb_tree(), usize::MAX);
            if self.obb_tree.is_some() {
                return Break(());
            }
        }
        self.visit_budget -= 1;
        let leaves = [&leaves[0][a], &leaves[1][b]];
        if Self::MODE == TraversalMode::AnyOverlap
            && self.filter.as_ref().is_some_and(|filter| filter.are_apart(simd, leaves))
        {
            return Continue(());
        }
        if const { is_fastest::<S>() && !matches!(Self::MODE, TraversalMode::AnyOverlap) } {
            self.meshes.visit_leaves_inlined(simd, leaves, self.visitor)
        } else {
            self.meshes.visit_leaves(leaves, self.visitor)
        }
    }
}
