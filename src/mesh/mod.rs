//! Triangle meshes, taken as surfaces. Any soup will do.

mod couple;
mod deform;
mod distance;
mod floors;
mod inwards;
mod leaf;
mod listing;
mod near;
mod overlap;
mod point;
mod raycast;
mod repeats;
mod rim;
mod self_intersection;
mod slabs;
mod snug;
pub mod sweep;
#[cfg(test)]
mod tests;
mod ties;
mod topology;
mod weld;

pub use deform::Rebuild;
pub use distance::{Separation, distance};
pub use overlap::{TrianglePair, intersect, meeting_triangles, original_pairs, triangle_pairs, visit_pairs};
pub use point::{INSIDE, Nearest};
pub use raycast::Caster;
pub use self_intersection::self_intersections;
pub use ties::Ties;
pub use topology::{Topology, parts};

use crate::bvh::{self, Recipe, Tree, Weights};
use crate::error::{About, Result, fail};
use crate::math::{Aabb, Pose, Triangle, Vec3, check_point};
use crate::memory::{self, Lazy};
use crate::parallel;
use crate::simd::{each3, lanes};
use deform::{Source, Wear};
use inwards::Inwards;
use leaf::Leaf;
use repeats::Repeats;
use snug::Standby;
use std::sync::Arc;

pub const MAX_TRIANGLES: usize = bvh::MAX_ITEMS;

/// Vertices or triangles for each thread that makes one pass over them, and for each job that it takes.
const SCAN_SHARE: usize = 1 << 16;

pub struct Mesh {
    bounds: Aabb,
    /// `None` for an empty mesh.
    tree: Option<Tree<Leaf>>,
    triangle_count: usize,
    /// How far the triangles may be from the surface that they stand for.
    pub deflection: f64,
    source: Source,
    /// `None` for a tree as it was built.
    wear: Option<Wear>,
    topology: Lazy<Topology>,
    standby: Standby,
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
    Indexed { corners: &'a [[u32; 3]], base: u32 },
}

impl Faces<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Soup(count) => *count,
            Self::Indexed { corners, .. } => corners.len(),
        }
    }

    #[inline(always)]
    fn corners(&self, triangle: usize) -> [usize; 3] {
        match self {
            Self::Soup(_) => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
            Self::Indexed { corners, base } => {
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
            Self::Indexed { corners, base } => {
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
    let blocks = vertices.chunks(SCAN_SHARE).zip((0..).step_by(SCAN_SHARE));
    parallel::for_each(parallel::threads_for(vertices.len(), SCAN_SHARE), blocks, |(block, first)| {
        block.iter().zip(first..).try_for_each(|(vertex, at)| check_point(vertex).about_item("verts", at))
    })
}

impl Mesh {
    pub fn new(vertices: &[Vec3], faces: Faces) -> Result<Self> {
        Self::by_recipe(vertices, faces, Recipe::default())
    }

    /// The recipe's weights, if any, are one for each face.
    pub fn by_recipe(vertices: &[Vec3], faces: Faces, recipe: Recipe) -> Result<Self> {
        check_triangle_count(faces.count())?;
        check_vertices(vertices)?;
        faces.check(vertices.len())?;
        let indices = match faces {
            Faces::Soup(_) => None,
            Faces::Indexed { corners, base } => {
                let threads = parallel::threads_for(corners.len(), SCAN_SHARE);
                Some((Arc::new(parallel::generate(threads, corners.len(), |index| corners[index])?), base))
            }
        };
        Self::build(vertices, faces, Source { vertex_count: vertices.len(), recipe, indices })
    }

    fn build(vertices: &[Vec3], faces: Faces, source: Source) -> Result<Self> {
        let triangle_count = faces.count();
        let bounds_of = {
            #[inline(always)]
            |index: usize| Aabb::of_triangle(&faces.triangle(vertices, index))
        };
        // Of the triangles, since a host may pass one vertex array for many parts.
        let blocks = memory::collect((0..triangle_count).step_by(SCAN_SHARE))?;
        let blocks = parallel::map(parallel::threads_for(triangle_count, SCAN_SHARE), blocks, |first| {
            Ok((first..triangle_count.min(first + SCAN_SHARE))
                .fold(Aabb::EMPTY, |all, index| all.union(&bounds_of(index))))
        })?;
        let bounds = blocks.iter().fold(Aabb::EMPTY, |all, block| all.union(block));
        let build = || {
            Tree::build(
                &source.recipe,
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
        let (topology, standby) = (Lazy::new(), Standby::new(triangle_count));
        Ok(Self { bounds, tree, triangle_count, deflection: 0.0, source, wear: None, topology, standby })
    }

    pub fn with_deflection(self, deflection: f64) -> Self {
        Self { deflection, ..self }
    }

    pub fn topology(&self) -> Result<&Topology> {
        self.topology.get_or_try(|| Topology::new(self))
    }

    pub fn has_topology(&self) -> bool {
        self.topology.is_made()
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
        self.tree.as_ref().map_or(0, Tree::bytes)
            + indices
            + self.source.recipe.weights.as_ref().map_or(0, Weights::bytes)
    }

    pub fn triangles_in_order(&self) -> Result<impl Iterator<Item = Triangle>> {
        let mut places = memory::filled(self.triangle_count, 0)?;
        for (leaf, number) in self.leaves().iter().zip(0u32..) {
            lanes(leaf.mask).for_each(|lane| places[leaf.indices[lane] as usize] = 4 * number + lane as u32);
        }
        Ok(places.into_iter().map(|place| self.leaves()[place as usize / 4].triangle(place as usize % 4)))
    }

    #[inline(always)]
    fn leaves(&self) -> &[Leaf] {
        self.tree.as_ref().map_or(&[], Tree::leaves)
    }

    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }
}

/// A mesh in its place.
#[derive(Clone, Copy)]
pub struct Posed<'a> {
    pub mesh: &'a Mesh,
    pub pose: &'a Pose,
}
