//! Triangle meshes, taken as surfaces. Any soup will do.

mod closest_point;
mod crossings;
pub mod curves;
mod deform;
mod distance;
mod distance_bounds;
mod duplicate_triangles;
mod leaf;
mod leaf_normal_filter;
mod near;
mod obb_tree;
mod overlap;
mod pair_traversal;
mod raycast;
mod region_queries;
mod self_intersection;
pub mod shape_cast;
mod sorted_pairs;
#[cfg(test)]
mod tests;
mod tie_break;
mod topology;
mod weld;

pub use closest_point::ClosestPoint;
pub use crossings::CrossingSink;
pub use deform::Rebuild;
pub use distance::{Separation, distance, is_within};
pub use near::{is_beyond_plane, may_be_within, near_triangles, triangle_gap};
pub use overlap::{
    TrianglePair, few_pairs_where, intersect, meeting_triangles, pairs_where, triangle_pairs, visit_pairs,
};
pub use raycast::MeshRaycaster;
pub use self_intersection::self_intersections;
pub use tie_break::TieBreaker;
pub use topology::{Topology, connected_components};
pub use weld::weld;

use crate::bvh::{self, BuildOptions, Bvh, Weights};
use crate::math::{Aabb, Pose, Triangle, Vec3, check_point};
use crate::runtime::context::Context;
use crate::runtime::error::{About, Result, fail};
use crate::runtime::memory::{self};
use crate::runtime::parallel;
use crate::runtime::simd::{each3, lanes};
use crate::runtime::try_once::TryOnce;
use deform::{RefitHistory, Source};
use duplicate_triangles::DuplicateTriangles;
use leaf::Leaf;
use obb_tree::LazyObbTree;
use std::sync::Arc;

pub const MAX_TRIANGLES: usize = bvh::MAX_ITEMS;

/// Vertices or triangles for each thread that makes one pass over them, and for each job that it takes.
const SCAN_GRAIN: usize = 1 << 16;

pub struct Mesh {
    bounds: Aabb,
    /// `None` for an empty mesh.
    tree: Option<Bvh<Leaf>>,
    triangle_count: usize,
    /// How far the triangles may be from the surface that they stand for.
    pub deflection: f64,
    /// The first triangle of each group but the first. Groups share no vertex, even where theirs are equal.
    group_starts: Vec<u32>,
    source: Source,
    /// `None` for a tree as it was built.
    refit_history: Option<RefitHistory>,
    topology: TryOnce<Topology>,
    obb_tree_cache: LazyObbTree,
}

/// All zero for an empty mesh.
#[derive(Default)]
pub struct TreeInfo {
    pub nodes: usize,
    pub leaves: usize,
    pub depth: u32,
    pub cost: f64,
}

/// How vertices make triangles.
#[derive(Clone, Copy)]
pub enum Faces<'a> {
    /// This many triangles, each of the next three vertices.
    Soup(usize),
    /// `base` is the index of the first vertex.
    Indexed { indices: &'a [[u32; 3]], base: u32 },
}

impl Faces<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Soup(count) => *count,
            Self::Indexed { indices: corners, .. } => corners.len(),
        }
    }

    #[inline(always)]
    fn corners(&self, triangle: usize) -> [usize; 3] {
        match self {
            Self::Soup(_) => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
            Self::Indexed { indices: corners, base } => {
                each3!(corner => corners[triangle][corner].wrapping_sub(*base) as usize)
            }
        }
    }

    #[inline(always)]
    fn triangle(&self, vertices: &[Vec3], index: usize) -> Triangle {
        let [a, b, c] = self.corners(index);
        [vertices[a], vertices[b], vertices[c]]
    }

    fn check(&self, vertex_count: usize) -> Result<()> {
        match *self {
            Self::Soup(count) if 3 * count > vertex_count => {
                fail!(Index, "vert_count: is {vertex_count}, but {count} triangles without indices need {}", 3 * count)
            }
            Self::Soup(_) => Ok(()),
            Self::Indexed { indices: corners, base } => {
                let indices = corners.as_flattened();
                let is_missing = |index: u32| (index as usize).wrapping_sub(base as usize) >= vertex_count;
                // No early exit, so that the loop is vectorised.
                let ends = indices.iter().fold([u32::MAX, 0], |[low, high], &index| [low.min(index), high.max(index)]);
                let suspects = if ends.into_iter().any(is_missing) { indices } else { &[] };
                match suspects.iter().copied().position(is_missing) {
                    None => Ok(()),
                    Some(at) => fail!(
                        Index,
                        "indices[{at}]: there is no vertex {} among {vertex_count} that are numbered from {base}",
                        indices[at]
                    ),
                }
            }
        }
    }
}

pub fn check_triangle_count(count: usize) -> Result<()> {
    if count > MAX_TRIANGLES {
        fail!(Limit, "tri_count: {count} is more than the limit of {MAX_TRIANGLES} triangles");
    }
    Ok(())
}

fn check_vertices(vertices: &[Vec3]) -> Result<()> {
    let blocks = vertices.chunks(SCAN_GRAIN).zip((0..).step_by(SCAN_GRAIN));
    parallel::for_each(parallel::threads_for(vertices.len(), SCAN_GRAIN), blocks, |(block, first)| {
        block.iter().zip(first..).try_for_each(|(vertex, at)| check_point(vertex).about_item("verts", at))
    })
}

impl Mesh {
    pub fn new(vertices: &[Vec3], faces: Faces) -> Result<Self> {
        Self::with_options(vertices, faces, BuildOptions::default())
    }

    pub fn of_triangles(triangles: &[Triangle]) -> Result<Self> {
        Self::new(triangles.as_flattened(), Faces::Soup(triangles.len()))
    }

    /// The options' weights, if any, are one for each face.
    pub fn with_options(vertices: &[Vec3], faces: Faces, build_options: BuildOptions) -> Result<Self> {
        check_triangle_count(faces.count())?;
        check_vertices(vertices)?;
        faces.check(vertices.len())?;
        let indices = match faces {
            Faces::Soup(_) => None,
            Faces::Indexed { indices: corners, base } => {
                let threads = parallel::threads_for(corners.len(), SCAN_GRAIN);
                Some((Arc::new(parallel::generate(threads, corners.len(), |index| corners[index])?), base))
            }
        };
        Self::build(vertices, faces, Source { vertex_count: vertices.len(), build_options, indices })
    }

    fn build(vertices: &[Vec3], faces: Faces, source: Source) -> Result<Self> {
        let triangle_count = faces.count();
        let bounds_of = {
            #[inline(always)]
            |index: usize| Aabb::of_triangle(&faces.triangle(vertices, index))
        };
        // Of the triangles, since a host may pass one vertex array for many parts.
        let blocks = memory::collect((0..triangle_count).step_by(SCAN_GRAIN))?;
        let blocks = parallel::map(parallel::threads_for(triangle_count, SCAN_GRAIN), blocks, |first| {
            Ok((first..triangle_count.min(first + SCAN_GRAIN))
                .fold(Aabb::EMPTY, |all, index| all.union(&bounds_of(index))))
        })?;
        let bounds = blocks.iter().fold(Aabb::EMPTY, |all, block| all.union(block));
        let build = || {
            Bvh::build(
                &source.build_options,
                triangle_count,
                &bounds,
                bounds_of,
                #[inline(always)]
                |indices| {
                    Leaf::new(
                        indices,
                        #[inline(always)]
                        |index| faces.triangle(vertices, index),
                    )
                },
            )
        };
        let tree = (triangle_count > 0).then(build).transpose()?;
        let (topology, obb_tree_cache) = (TryOnce::new(), LazyObbTree::new(triangle_count));
        Ok(Self {
            bounds,
            tree,
            triangle_count,
            deflection: 0.0,
            group_starts: Vec::new(),
            source,
            refit_history: None,
            topology,
            obb_tree_cache,
        })
    }

    pub fn with_deflection(self, deflection: f64) -> Self {
        Self { deflection, ..self }
    }

    /// For a mesh whose topology has not been asked for.
    pub fn in_groups(self, group_starts: Vec<u32>) -> Self {
        Self { group_starts, ..self }
    }

    pub fn group_of(&self, triangle: u32) -> usize {
        self.group_starts.partition_point(|&start| start <= triangle)
    }

    pub fn topology(&self) -> Result<&Topology> {
        self.cancellable_topology(&Context::default())
    }

    pub fn cancellable_topology(&self, context: &Context) -> Result<&Topology> {
        self.topology.get_or_try(|| Topology::new(self, context))
    }

    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    pub fn tree_info(&self) -> TreeInfo {
        self.tree.as_ref().map_or_else(TreeInfo::default, |tree| TreeInfo {
            nodes: tree.node_count(),
            leaves: tree.leaves().len(),
            depth: tree.depth(),
            cost: tree.cost(),
        })
    }

    /// Without what is made when it is first needed.
    pub fn bytes(&self) -> usize {
        let indices = self.source.indices.as_ref().map_or(0, |(corners, _)| size_of_val(&corners[..]));
        self.tree.as_ref().map_or(0, Bvh::bytes)
            + indices
            + self.source.build_options.weights.as_ref().map_or(0, Weights::bytes)
    }

    pub fn triangles_in_order(&self) -> Result<impl Iterator<Item = Triangle>> {
        Ok(self.places()?.into_iter().map(|place| self.leaves()[place as usize / 4].triangle(place as usize % 4)))
    }

    /// By triangle: four times the number of its leaf, and its lane.
    fn places(&self) -> Result<Vec<u32>> {
        let mut places = memory::filled(self.triangle_count, 0)?;
        for (leaf, number) in self.leaves().iter().zip(0u32..) {
            lanes(leaf.mask).for_each(|lane| places[leaf.indices[lane] as usize] = 4 * number + lane as u32);
        }
        Ok(places)
    }

    #[inline(always)]
    fn leaves(&self) -> &[Leaf] {
        self.tree.as_ref().map_or(&[], Bvh::leaves)
    }

    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }
}

/// A mesh in its place.
#[derive(Clone, Copy)]
pub struct PosedMesh<'a> {
    pub mesh: &'a Mesh,
    pub pose: &'a Pose,
}

impl<'a> PosedMesh<'a> {
    pub fn unposed(mesh: &'a Mesh) -> Self {
        Self { mesh, pose: &Pose::IDENTITY }
    }
}
