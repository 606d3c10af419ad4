//! Triangle meshes, taken as surfaces. Any soup will do.

mod couple;
mod distance;
mod leaf;
mod near;
mod overlap;
mod point;
mod raycast;
mod rim;
pub mod sweep;
#[cfg(test)]
mod tests;
mod ties;
mod topology;

pub use distance::{Separation, distance};
pub use overlap::{TrianglePair, all_pairs, intersect, triangle_pairs, visit_pairs};
pub use point::{INSIDE, Nearest};
pub use raycast::Caster;
pub use ties::Ties;
pub use topology::Topology;

use crate::bvh::{self, Tree};
use crate::error::{About, Result, fail};
use crate::math::{Aabb, Pose, Triangle, Vec3, check_point};
use crate::memory::{self, Lazy};
use crate::simd::lanes;
use leaf::Leaf;

pub const MAX_TRIANGLES: usize = bvh::MAX_ITEMS;

pub struct Mesh {
    bounds: Aabb,
    /// `None` for an empty mesh.
    tree: Option<Tree<Leaf>>,
    triangle_count: usize,
    /// How far the triangles may be from the surface that they stand for.
    pub deflection: f64,
    topology: Lazy<Box<Topology>>,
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
                corners[triangle].map(|index| (index as usize).wrapping_sub(*base as usize))
            }
        }
    }

    fn check(&self, vertex_count: usize) -> Result<()> {
        match *self {
            Self::Soup(count) if 3 * count > vertex_count => {
                fail!(Index, "vert_count: is {vertex_count}, but {count} triangles without indices need {}", 3 * count)
            }
            Self::Soup(_) => Ok(()),
            Self::Indexed { corners, base } => {
                let indices = corners.as_flattened();
                match indices.iter().position(|&index| (index as usize).wrapping_sub(base as usize) >= vertex_count) {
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

impl Mesh {
    pub fn new(vertices: &[Vec3], faces: Faces) -> Result<Self> {
        check_triangle_count(faces.count())?;
        vertices.iter().enumerate().try_for_each(|(at, vertex)| check_point(vertex).about_item("verts", at))?;
        faces.check(vertices.len())?;
        let triangle = |index: usize| -> Triangle { faces.corners(index).map(|corner| vertices[corner]) };
        let bounds_of = |index: usize| Aabb::of_triangle(&triangle(index));
        // Of the triangles, since a host may pass one vertex array for many parts.
        let bounds = (0..faces.count()).fold(Aabb::EMPTY, |all, index| all.union(&bounds_of(index)));
        let build = || Tree::build(faces.count(), &bounds, bounds_of, |indices| Leaf::new(indices, triangle));
        let tree = (faces.count() > 0).then(build).transpose()?;
        Ok(Self { bounds, tree, triangle_count: faces.count(), deflection: 0.0, topology: Lazy::new() })
    }

    pub fn with_deflection(self, deflection: f64) -> Self {
        Self { deflection, ..self }
    }

    pub fn topology(&self) -> Result<&Topology> {
        self.topology.get_or_try(|| Topology::new(self).map(Box::new)).map(|topology| &**topology)
    }

    pub fn triangle_count(&self) -> usize {
        self.triangle_count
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
