//! The surface-aligned solid BSP of a closed mesh: Thibault and Naylor, "Set Operations on Polyhedra Using Binary Space
//! Partitioning Trees" (1987), traced as in Melax, "Dynamic Plane Shifting BSP Traversal" (2000).
//!
//! We depart from them in three ways:
//!
//! - Where no face divides a cell well, as on any convex surface, another plane does. So the tree stays shallow.
//! - A leaf is solid by its winding number, not by the side of the last face. So shells may overlap or face inwards.
//! - Each plane keeps the faces that lie in it, and bevels belong to faces and not to cells. So a shape is never
//!   stopped by a wall between two solid cells.

mod bevel;
mod build;
mod fragment;
mod open_edges;
mod segment;
mod shape_cast;
mod split_plane;
mod traversal;

use super::common::Local;
use crate::math::{Aabb, Pose, Triangle, Vec3, max_abs};
use crate::query::as_mesh;
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::shape::{PosedShape, Shape};
use std::sync::Arc;

/// The most fragments that a host may allow. The numbers of nodes and of list entries then fit 32 bits.
const MAX_PIECES: usize = 1 << 28;

/// No path from the root is longer, which bounds the recursion of a build and the stack of a trace.
const MAX_DEPTH: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    Node(u32),
    /// The offset in `lists` of the triangles in a plane, or in a cell at the greatest depth.
    Faces(u32),
    Empty,
    Solid,
    /// A cell that no triangle enters, but so thin that the build found no point in it.
    Thin,
}

const BACK: usize = 0;
const FRONT: usize = 1;
/// The link for what lies in the plane itself: a list, or a tree that divides a long list.
const WITHIN: usize = 2;

/// A node, which fills one cache line. Its plane is a rounded copy of the exact one that the build used.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct SolidNode {
    /// The unit normal, towards the front.
    normal: Vec3,
    offset: f64,
    links: [Link; 3],
    /// The index in `cull_boxes` of a box around all the triangles of this subtree, where that culls enough.
    cull_box: Option<u32>,
}

impl SolidNode {
    #[inline(always)]
    fn height(&self, point: &Vec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// The solid BSP of a closed mesh. It is immutable, so any number of threads may query it.
pub struct SolidBsp {
    /// Whether the leaves tell all of the solid. They leave out what open shells hold.
    is_exact: bool,
    /// The mesh, which decides the points that are within rounding of a plane.
    shape: Arc<Shape>,
    /// Bounds the coordinates of the vertices.
    magnitude: f64,
    triangles: Vec<Triangle>,
    /// For each triangle, the unit normal of a plane that contains it.
    normals: Vec<Vec3>,
    root: Link,
    nodes: Vec<SolidNode>,
    cull_boxes: Vec<Aabb>,
    /// The triangle lists. Each is its length, and then that many triangle indices.
    lists: Vec<u32>,
}

/// Where a trace is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BspImpact {
    /// The shape touches the solid, or is inside it, before it has moved.
    AtStart,
    /// `point` is on the triangle, and the unit `normal` points from there towards what moves.
    Surface { t: f64, point: Vec3, normal: Vec3, triangle: u32 },
}

impl SolidBsp {
    /// Builds a tree whose planes may cut the triangles into `max_pieces` fragments. 0 is the default for a mesh of
    /// this size.
    pub fn new(shape: Arc<Shape>, max_pieces: usize) -> Result<Self> {
        let mesh = as_mesh(PosedShape { shape: &shape, pose: &Pose::IDENTITY }, "mesh")?.mesh;
        let max_pieces = match max_pieces {
            0 => (16 * mesh.triangle_count() + (1 << 16)).min(1 << 21),
            1..=MAX_PIECES => max_pieces,
            _ => fail!(Limit, "options: max_pieces is {max_pieces}, more than the limit of {MAX_PIECES}"),
        };
        build::check_pieces(mesh.triangle_count(), mesh.triangle_count(), max_pieces)?;
        open_edges::check(mesh.topology()?)?;
        build::build(Arc::clone(&shape), shape.surface()?, max_pieces)
    }

    /// The tree with a pose. `None` is the identity.
    #[inline(always)]
    pub fn posed<'a>(&'a self, pose: Option<&'a Pose>) -> PosedSolidBsp<'a> {
        PosedSolidBsp { tree: self, local: Local::new(pose, self.magnitude) }
    }

    /// The number of nodes in all, and on the longest path.
    #[cfg(test)]
    pub fn size_and_depth(&self) -> (usize, usize) {
        fn depth(nodes: &[SolidNode], link: Link) -> usize {
            let Link::Node(number) = link else { return 0 };
            1 + nodes[number as usize].links.iter().map(|&link| depth(nodes, link)).max().unwrap()
        }
        (self.nodes.len(), depth(&self.nodes, self.root))
    }
}

/// A posed tree, ready for any number of queries.
pub struct PosedSolidBsp<'a> {
    tree: &'a SolidBsp,
    local: Local<'a>,
}

impl PosedSolidBsp<'_> {
    /// Whether a point is in the solid or on its surface. Exact for the posed vertices.
    pub fn contains(&self, point: &Vec3) -> Result<bool> {
        // A mesh can be closed as it is stored and still have holes, if it is stored once for each side.
        if self.tree.is_exact {
            return self.blocks(point);
        }
        self.tree.shape.surface()?.contains(self.local.pose().unwrap_or(&Pose::IDENTITY), point)
    }

    /// Whether a point is on a triangle or in the closed shells, which is all that stops a trace.
    fn blocks(&self, point: &Vec3) -> Result<bool> {
        if let Some(is_solid) = self.leaf_verdict(point) {
            return Ok(is_solid);
        }
        let mesh = self.tree.shape.surface()?;
        Ok(mesh.solid(&Context::default())?.is_in_closed_shells(mesh, self.local.pose(), point).unwrap_or(true))
    }

    /// Whether the point's leaf is solid. `None` if the point is within rounding of a plane above the leaf, or the leaf
    /// has no label.
    ///
    /// Posing moves no triangle as far as the slack, so none passes over such a point and changes its winding number.
    #[inline(always)]
    pub(super) fn leaf_verdict(&self, point: &Vec3) -> Option<bool> {
        let (slack, point) = (self.local.slack(max_abs(point)), self.local.point(point));
        let mut link = self.tree.root;
        while let Link::Node(number) = link {
            let node = &self.tree.nodes[number as usize];
            let height = node.height(&point);
            if height.abs() <= slack {
                return None;
            }
            link = node.links[usize::from(height > 0.0)];
        }
        matches!(link, Link::Empty | Link::Solid).then_some(link == Link::Solid)
    }
}
