//! A fallback tree of oriented bounding boxes (OBBs), for meshes whose triangles the BVH cannot separate: slivers and
//! fans that are not axis-aligned, details too small for single precision, and duplicate triangles.
//!
//! It follows Gottschalk, Lin and Manocha, "OBBTree" (1996): binary, in doubles, and without the duplicates. It is
//! several times slower to build and to traverse than the BVH. So a query falls back to it only when the BVH has wasted
//! as much time as the build takes. It too only culls, so no answer depends on which tree was used.

mod bounds;
mod build;
mod traversal;

pub use traversal::Pairs;

use super::leaf::Leaf;
use super::{DuplicateTriangles, Mesh};
use crate::runtime::try_once::TryOnce;
use bounds::{Cone, Obb};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// No path from the root is longer, which bounds the recursion of a build and the stack of a traversal.
const MAX_DEPTH: usize = 96;

struct ObbNode {
    bounds: Obb,
    /// If the node's triangles all have one vertex in common, their cone from that vertex.
    cone: Option<Cone>,
    /// The lowest index of a triangle under this node.
    first: u32,
    /// True if any triangle under this node has a non-zero area.
    has_area: bool,
    content: ObbContent,
}

#[derive(Clone, Copy)]
enum ObbContent {
    Leaf(u32),
    Internal([u32; 2]),
}

struct ObbTree {
    /// The nodes, children first, and so with the root last.
    nodes: Vec<ObbNode>,
    leaves: Vec<Leaf>,
}

/// The OBB tree of one mesh, and the duplicate triangles that it leaves out.
#[derive(Clone, Copy)]
pub struct ObbTreeRef<'a> {
    tree: &'a ObbTree,
    pub duplicates: &'a DuplicateTriangles,
}

/// A mesh's OBB tree, built on demand, and the budget that triggers the build.
pub struct LazyObbTree {
    tree: TryOnce<ObbTree>,
    /// How many leaves, or pairs of them, the BVH visits in the time of a build.
    pub visit_budget: usize,
    /// The leaves visited so far by long traversals of point queries.
    visits_spent: AtomicUsize,
}

impl LazyObbTree {
    pub fn new(triangle_count: usize) -> Self {
        Self::with_visit_budget(16 * triangle_count + 4096)
    }

    pub fn with_visit_budget(visit_budget: usize) -> Self {
        Self { tree: TryOnce::new(), visit_budget, visits_spent: AtomicUsize::new(0) }
    }
}

/// Counts the visits of one point query in the BVH. No single query is slow enough to be worth a build, but many
/// together are.
pub struct BudgetCounter<'a> {
    mesh: &'a Mesh,
    visits: usize,
    /// Set once the traversal should stop and restart in this tree.
    pub obb_tree: Option<ObbTreeRef<'a>>,
}

impl<'a> BudgetCounter<'a> {
    /// A traversal that visits this many leaves is long.
    const LONG: usize = 128;

    #[inline(always)]
    pub fn new(mesh: &'a Mesh) -> Self {
        Self { mesh, visits: 0, obb_tree: None }
    }

    /// Counts a visit, and returns whether to restart in the OBB tree. Call it at each leaf.
    #[inline(always)]
    pub fn should_fall_back(&mut self) -> bool {
        self.visits += 1;
        if self.visits.is_multiple_of(Self::LONG) {
            self.obb_tree = self.obb_tree.or_else(|| self.mesh.obb_tree_if_due());
        }
        self.obb_tree.is_some()
    }
}

impl Mesh {
    /// The OBB tree of a mesh that is not empty, built if need be. `None` if there is no memory for it, and the BVH has
    /// to do.
    #[cold]
    pub(super) fn obb_tree(&self) -> Option<ObbTreeRef<'_>> {
        let topology = self.topology().ok()?;
        let tree = self.obb_tree_cache.tree.get_or_try(|| build::build(self, topology)).ok()?;
        Some(ObbTreeRef { tree, duplicates: &topology.duplicates })
    }

    #[cold]
    fn obb_tree_if_due(&self) -> Option<ObbTreeRef<'_>> {
        let LazyObbTree { visit_budget, visits_spent, .. } = &self.obb_tree_cache;
        if visits_spent.fetch_add(BudgetCounter::LONG, Relaxed) < *visit_budget {
            return None;
        }
        self.obb_tree().or_else(|| {
            visits_spent.store(0, Relaxed);
            None
        })
    }
}
