//! A second tree, for meshes whose triangles the BVH cannot keep apart: needles and fans that lie askew, details that
//! are too small for single precision, and repeats.
//!
//! It is binary, its boxes are turned and in doubles, and it leaves repeats out: after Gottschalk, Lin and Manocha,
//! "OBBTree" (1996). It is many times slower to build and to walk than the BVH. So a query turns to it only when the
//! BVH has wasted as much time as the build takes, and since it too only culls, no answer shows which tree was used.

mod bounds;
mod build;
mod walk;

pub use walk::Pairs;

use super::leaf::Leaf;
use super::{DuplicateTriangles, Mesh};
use crate::runtime::try_once::TryOnce;
use bounds::{Cone, Obb};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// No path from the root is longer, which bounds the recursion of a build and the stack of a walk.
const MAX_DEPTH: usize = 96;

struct ObbNode {
    bounds: Obb,
    /// If all its triangles have one vertex in common, the cone from there.
    cone: Option<Cone>,
    /// The lowest index of a triangle.
    first: u32,
    /// Whether any of them has.
    has_area: bool,
    content: ObbContent,
}

#[derive(Clone, Copy)]
enum ObbContent {
    Leaf(u32),
    Internal([u32; 2]),
}

struct ObbTree {
    /// Children first, and so with the root last.
    nodes: Vec<ObbNode>,
    leaves: Vec<Leaf>,
}

/// The tree of one mesh, and the triangles that it leaves out.
#[derive(Clone, Copy)]
pub struct ObbTreeRef<'a> {
    tree: &'a ObbTree,
    pub duplicates: &'a DuplicateTriangles,
}

/// What a mesh keeps of that.
pub struct LazyObbTree {
    tree: TryOnce<ObbTree>,
    /// How many leaves, or pairs of them, the BVH visits in the time of a build.
    visit_budget: usize,
    /// The leaves that long walks for one point have visited.
    visits_spent: AtomicUsize,
}

impl LazyObbTree {
    pub fn new(triangle_count: usize) -> Self {
        Self::with_visit_budget(64 * triangle_count + 4096)
    }

    pub fn with_visit_budget(visit_budget: usize) -> Self {
        Self { tree: TryOnce::new(), visit_budget, visits_spent: AtomicUsize::new(0) }
    }

    /// Once the tree is there, it only has to repay its slower walk.
    pub fn visit_budget(&self) -> usize {
        if self.tree.is_made() { self.visit_budget / 4 } else { self.visit_budget }
    }
}

/// Watches a walk of the BVH for one point. None is slow enough to repay a build, but many together are.
pub struct BudgetCounter<'a> {
    mesh: &'a Mesh,
    visits: usize,
    /// Once there is one, the walk should stop and start again in it.
    pub obb_tree: Option<ObbTreeRef<'a>>,
}

impl<'a> BudgetCounter<'a> {
    /// A walk that visits so many leaves is long.
    const LONG: usize = 128;

    #[inline(always)]
    pub fn new(mesh: &'a Mesh) -> Self {
        Self { mesh, visits: 0, obb_tree: None }
    }

    /// To be called at each leaf.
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
    /// For a mesh that is not empty. `None` if there is no memory for it, and the BVH has to do.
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
