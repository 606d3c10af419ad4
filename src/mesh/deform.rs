//! A mesh like another, with its vertices moved.

use super::leaf::Leaf;
use super::{Faces, LazyObbTree, Mesh, check_vertices};
use crate::bvh::BuildOptions;
use crate::math::Vec3;
use crate::runtime::error::{Result, fail};
use crate::runtime::prefetch::prefetch;
use crate::runtime::try_once::TryOnce;
use std::sync::Arc;

/// A tree has decayed when its cost is this many times what it was when built.
const DECAY: f64 = 1.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Rebuild {
    WhenDecayed,
    Never,
    Always,
}

/// All that a mesh is made from but its vertices. Its deformations share that.
#[derive(Clone)]
pub struct Source {
    pub vertex_count: usize,
    pub build_options: BuildOptions,
    /// The host's indices and their base. `None` for a soup.
    pub(super) indices: Option<(Arc<Vec<[u32; 3]>>, u32)>,
}

/// What has become of a tree since it was built.
#[derive(Clone, Copy)]
pub(super) struct RefitHistory {
    refits: u32,
    first_cost: f64,
}

impl Mesh {
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Since the tree was last built.
    pub fn refits(&self) -> u32 {
        self.refit_history.map_or(0, |refit_history| refit_history.refits)
    }

    pub fn check_vertex_count(&self, count: usize) -> Result<()> {
        if count != self.source.vertex_count {
            fail!(Invalid, "vert_count: is {count}, but the mesh was made with {} vertices", self.source.vertex_count);
        }
        Ok(())
    }

    pub fn deformed(&self, vertices: &[Vec3], rebuild: Rebuild) -> Result<Self> {
        self.check_vertex_count(vertices.len())?;
        check_vertices(vertices)?;
        let faces = match &self.source.indices {
            None => Faces::Soup(self.triangle_count),
            Some((corners, base)) => Faces::Indexed { indices: corners, base: *base },
        };
        if let Some(old) = self.tree.as_ref().filter(|_| rebuild != Rebuild::Always) {
            let (tree, bounds) = old.refitted(
                #[inline(always)]
                |number| {
                    look_ahead(&old.leaves()[number..], faces, vertices);
                    let moved = old.leaves()[number].moved(
                        #[inline(always)]
                        |index| faces.triangle(vertices, index),
                    );
                    (moved, moved.bounds())
                },
            )?;
            let first_cost = self.refit_history.map_or_else(|| old.cost(), |refit_history| refit_history.first_cost);
            if rebuild == Rebuild::Never || tree.cost() <= DECAY * first_cost {
                let refit_history = Some(RefitHistory { refits: self.refits().saturating_add(1), first_cost });
                let (source, obb_tree_cache) = (self.source.clone(), LazyObbTree::new(self.triangle_count));
                return Ok(Self {
                    bounds,
                    tree: Some(tree),
                    source,
                    refit_history,
                    topology: TryOnce::new(),
                    obb_tree_cache,
                    group_starts: Vec::new(),
                    ..*self
                });
            }
        }
        Self::build(vertices, faces, self.source.clone()).map(|mesh| mesh.with_deflection(self.deflection))
    }
}

/// A leaf leads to its faces and they to their vertices, each far from the last. Asks for each a few leaves early.
#[inline(always)]
fn look_ahead(leaves: &[Leaf], faces: Faces, vertices: &[Vec3]) {
    const STEP: usize = 6;
    let Some(leaves) = leaves.get(..=3 * STEP) else { return };
    prefetch(&raw const leaves[3 * STEP].indices, 1);
    if let Faces::Indexed { indices: corners, .. } = faces {
        leaves[2 * STEP].indices.iter().for_each(|&index| prefetch(corners.as_ptr().wrapping_add(index as usize), 1));
    }
    for index in leaves[STEP].indices {
        faces
            .corners(index as usize)
            .into_iter()
            .for_each(|corner| prefetch(vertices.as_ptr().wrapping_add(corner), 1));
    }
}
