//! The solid that a mesh stands for. It depends neither on how faces are cut into triangles, nor on which way single
//! triangles face. `docs/solids.md` defines it.
//!
//! It is made in steps, each from the one before:
//!
//! 1. `edges`, `doubled`: the triangles around each edge, with each triangle counted once.
//! 2. `patches`: the parts that hang together by manifold edges, each oriented the way most of its area faces.
//! 3. `shells`, `cells`: patches joined across non-manifold edges, so that as many as possible close.
//! 4. `nesting`: which shells are cavities.
//!
//! That tells which points are inside (`winding`). The rest is made when it is first needed: the `boundary`, which
//! leaves out buried faces, and the flat `faces`.

mod boundary;
mod burial;
mod cells;
mod diagnosis;
mod doubled;
mod edges;
mod faces;
mod inward_directions;
mod nesting;
mod open_boundary;
mod patches;
mod posed;
mod shells;
mod subdivision;
#[cfg(test)]
mod tests;
mod winding;

pub use diagnosis::Diagnosis;
pub use edges::HalfEdge;
pub use faces::FlatFaces;
pub use posed::{PosedSolidMesh, RelativePose};
pub use winding::{INSIDE, OUTSIDE};

use crate::math::{Aabb, Pose, Vec3};
use crate::mesh::{Mesh, Topology, connected_components};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::try_once::TryOnce;
use boundary::Boundary;
use edges::EdgeRings;
use inward_directions::InwardDirections;
use open_boundary::OpenBoundary;
use shells::{Role, Shells};
use std::ops::Deref;

/// A mesh with its solid, which is worked out when it is first needed.
pub struct SolidMesh {
    mesh: Mesh,
    solid: TryOnce<Solid>,
}

impl From<Mesh> for SolidMesh {
    fn from(mesh: Mesh) -> Self {
        Self { mesh, solid: TryOnce::new() }
    }
}

impl Deref for SolidMesh {
    type Target = Mesh;

    #[inline(always)]
    fn deref(&self) -> &Mesh {
        &self.mesh
    }
}

impl SolidMesh {
    pub fn solid(&self, context: &Context) -> Result<&Solid> {
        self.solid.get_or_try(|| Solid::new(&self.mesh, context))
    }

    /// Whether [`PosedSolidMesh::new`] has nothing left to work out.
    pub fn is_prepared(&self) -> bool {
        self.solid.get().is_some_and(|solid| solid.boundary.is_made())
    }

    /// Exact for a solid without holes. The surface counts.
    pub fn contains(&self, pose: &Pose, point: &Vec3) -> Result<bool> {
        Ok(self.solid(&Context::default())?.contains(self, pose, point))
    }
}

pub struct Solid {
    /// Of the triangles that count, which leaves out repeats and those with two equal corners.
    rings: EdgeRings,
    shells: Shells,
    /// The edges that the open shells leave.
    open_boundary: OpenBoundary,
    /// The first triangle of each part that hangs together by its vertices.
    pub components: Vec<u32>,
    inward_directions: InwardDirections,
    boundary: TryOnce<Boundary>,
    faces: TryOnce<FlatFaces>,
}

impl Solid {
    fn new(mesh: &Mesh, context: &Context) -> Result<Self> {
        let topology = mesh.cancellable_topology(context)?;
        let (rings, copies) = doubled::remove(topology, context)?;
        let mut shells = Shells::new(mesh.bounds(), topology, &rings, copies, context)?;
        let open_boundary = match shells.list.iter().any(|shell| shell.role == Role::Open) {
            true => OpenBoundary::new(&topology.vertices, &shells.open_edges(topology, &rings, context)?)?,
            false => OpenBoundary::default(),
        };
        nesting::find_cavities(&mut shells, mesh, &open_boundary, context)?;
        let is_one_piece = shells.list.len() == 1 && shells.weights.iter().all(|&weight| weight != 0);
        let components = if is_one_piece { memory::filled(1, 0)? } else { components(topology)? };
        let inward_directions = InwardDirections::new(topology.vertices.len())?;
        let (boundary, faces) = (TryOnce::new(), TryOnce::new());
        Ok(Self { rings, shells, open_boundary, components, inward_directions, boundary, faces })
    }

    /// Whether no shell has a hole, so that the inside is exact.
    pub fn is_closed(&self) -> bool {
        self.open_boundary.is_empty()
    }

    /// 1 if a triangle faces out of its shell's material and -1 if it faces in. 0 if it bounds none: it repeats another,
    /// has two equal corners, or lies between two cells of its shell.
    #[inline(always)]
    pub fn facing(&self, triangle: u32) -> f64 {
        f64::from(self.shells.weights[triangle as usize].signum())
    }

    /// Whether a triangle repeats one of a lower index, in either winding.
    pub fn is_repeat(&self, topology: &Topology, triangle: u32) -> bool {
        !self.rings.has(triangle) && edges::is_proper(topology.indices[triangle as usize])
    }

    /// Whether a triangle is part of a shell with holes.
    pub fn is_in_open_shell(&self, triangle: u32) -> bool {
        self.shells.of(triangle).is_some_and(|shell| shell.role == Role::Open)
    }

    /// The other triangles' uses of an edge.
    pub fn across(&self, edge: HalfEdge) -> impl Iterator<Item = HalfEdge> {
        self.rings.around(edge).skip(1)
    }

    pub fn faces(&self, topology: &Topology, context: &Context) -> Result<&FlatFaces> {
        self.faces.get_or_try(|| FlatFaces::new(self, topology, context))
    }

    fn contains(&self, mesh: &Mesh, pose: &Pose, point: &Vec3) -> bool {
        (!self.is_closed() || mesh.bounds().posed(pose).meets(&Aabb::of_point(point)))
            && self.winding(mesh, Some(pose), point).is_none_or(|winding| winding >= INSIDE)
    }
}

fn components(topology: &Topology) -> Result<Vec<u32>> {
    // A component's lowest vertex is the first corner of its first triangle.
    let (indices, mut next) = (&topology.indices, 0);
    let parts = connected_components(indices.iter(), topology.vertices.len())?;
    memory::collect((0..indices.len() as u32).filter(|&triangle| {
        let first = indices[triangle as usize][0];
        let is_first = first >= next && parts[first as usize] == first;
        next = if is_first { first + 1 } else { next };
        is_first
    }))
}
