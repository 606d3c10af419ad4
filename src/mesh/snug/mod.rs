//! A second tree, for meshes whose triangles the BVH cannot keep apart: needles and fans that lie askew, details that
//! are too small for single precision, and repeats.
//!
//! It is binary, its boxes are turned and in doubles, and it leaves repeats out: after Gottschalk, Lin and Manocha,
//! "OBBTree" (1996). It is many times slower to build and to walk than the BVH. So a query turns to it only when the
//! BVH has wasted as much time as the build takes, and since it too only culls, no answer shows which tree was used.

mod build;
mod hull;
mod walk;

pub use walk::Pairs;

use super::leaf::Leaf;
use super::{Mesh, Repeats};
use crate::memory::Lazy;
use hull::{Cone, TurnedBox};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// No path from the root is longer, which bounds the recursion of a build and the stack of a walk.
const MAX_DEPTH: usize = 96;

struct Node {
    bounds: TurnedBox,
    /// If all its triangles have one vertex in common, the cone from there.
    cone: Option<Cone>,
    /// The lowest index of a triangle.
    first: u32,
    /// Whether any of them has.
    has_area: bool,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Leaf(u32),
    Fork([u32; 2]),
}

struct Tree {
    /// Children first, and so with the root last.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

/// The tree of one mesh, and the triangles that it leaves out.
#[derive(Clone, Copy)]
pub struct Snug<'a> {
    tree: &'a Tree,
    pub repeats: &'a Repeats,
}

/// What a mesh keeps of that.
pub struct Standby {
    tree: Lazy<Tree>,
    /// How many leaves, or pairs of them, the BVH visits in the time of a build.
    patience: usize,
    /// The leaves that long walks for one point have visited.
    waste: AtomicUsize,
}

impl Standby {
    pub fn new(triangle_count: usize) -> Self {
        Self::with_patience(64 * triangle_count + 4096)
    }

    pub fn with_patience(patience: usize) -> Self {
        Self { tree: Lazy::new(), patience, waste: AtomicUsize::new(0) }
    }

    /// Once the tree is there, it only has to repay its slower walk.
    pub fn patience(&self) -> usize {
        if self.tree.is_made() { self.patience / 4 } else { self.patience }
    }
}

/// Watches a walk of the BVH for one point. None is slow enough to repay a build, but many together are.
pub struct Watch<'a> {
    mesh: &'a Mesh,
    visits: usize,
    /// Once there is one, the walk should stop and start again in it.
    pub snug: Option<Snug<'a>>,
}

impl<'a> Watch<'a> {
    /// A walk that visits so many leaves is long.
    const LONG: usize = 128;

    #[inline(always)]
    pub fn new(mesh: &'a Mesh) -> Self {
        Self { mesh, visits: 0, snug: None }
    }

    /// To be called at each leaf.
    #[inline(always)]
    pub fn gives_up(&mut self) -> bool {
        self.visits += 1;
        if self.visits.is_multiple_of(Self::LONG) {
            self.snug = self.snug.or_else(|| self.mesh.snug_if_due());
        }
        self.snug.is_some()
    }
}

impl Mesh {
    /// For a mesh that is not empty. `None` if there is no memory for it, and the BVH has to do.
    #[cold]
    pub(super) fn snug(&self) -> Option<Snug<'_>> {
        let topology = self.topology().ok()?;
        let tree = self.standby.tree.get_or_try(|| build::build(self, topology)).ok()?;
        Some(Snug { tree, repeats: &topology.repeats })
    }

    #[cold]
    fn snug_if_due(&self) -> Option<Snug<'_>> {
        let Standby { patience, waste, .. } = &self.standby;
        if waste.fetch_add(Watch::LONG, Relaxed) < *patience {
            return None;
        }
        self.snug().or_else(|| {
            waste.store(0, Relaxed);
            None
        })
    }
}
