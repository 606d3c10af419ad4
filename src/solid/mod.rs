//! The solid that a mesh stands for. It depends neither on how faces are cut into triangles, nor on which way single
//! triangles face. `docs/solids.md` defines it.
//!
//! It is made in steps, each from the one before:
//!
//! 1. `edges`, `doubled`: the triangles around each edge, with each triangle counted once.
//! 2. `patches`: the parts that hang together by manifold edges, each oriented the way most of its area faces.
//! 3. `shells`, `clusters`, `shared_faces`: patches joined across non-manifold edges, so that as many as possible
//!    close.
//! 4. `nesting`: which shells are cavities.
//!
//! That tells which points are inside (`winding`). The rest is made when it is first needed: the `boundary`, which
//! leaves out buried faces, the flat `faces`, and the `skin` that volumes are taken of, with its `caps`.

mod balance;
mod boundary;
mod burial;
mod caps;
mod cells;
mod clusters;
mod cracks;
mod cycles;
mod diagnosis;
mod doubled;
mod edges;
mod faces;
mod inward_directions;
mod nesting;
mod open_boundary;
mod patches;
mod posed;
mod radial_order;
mod shared_faces;
mod shells;
mod skin;
mod subdivision;
#[cfg(test)]
mod tests;
mod true_solid;
mod winding;

pub use boundary::{Boundary, BoundaryPoint};
pub use diagnosis::Diagnosis;
pub use edges::HalfEdge;
pub use faces::{FlatFaces, SliverFace};
pub use posed::{PosedSolidMesh, RelativePose};
pub use true_solid::{Location, TrueSolid};
pub use winding::{INSIDE, OUTSIDE};

use crate::boolean::ChainMesh;
use crate::brep::{Brep, BrepInput, Fault};
use crate::math::{Aabb, Pose, Vec3};
use crate::mesh::Mesh;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::try_once::TryOnce;
use boundary::BoundaryCache;
use edges::EdgeRings;
use inward_directions::InwardDirections;
use open_boundary::OpenBoundary;
use shells::{Role, Shells};
use std::ops::Deref;

/// More shells are often the faces of one cracked body, which hang together by their vertices.
const FEW_SHELLS: usize = 64;

/// A mesh with its solid, which is worked out when it is first needed.
pub struct SolidMesh {
    mesh: Mesh,
    /// Its true faces, and the deflection of the triangles that have none.
    brep: Option<Box<(Brep, f64)>>,
    solid: TryOnce<Solid>,
}

impl From<Mesh> for SolidMesh {
    fn from(mesh: Mesh) -> Self {
        Self { mesh, brep: None, solid: TryOnce::new() }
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
    /// The mesh's deflection is that of the triangles without a face. It becomes the greatest of any triangle.
    pub fn with_faces(mesh: Mesh, input: BrepInput, fault: Fault) -> Result<Self> {
        let (brep, of_faceless) = (Brep::new(&mesh, input, fault)?, mesh.deflection);
        let mesh = mesh.with_deflection(brep.deflection(of_faceless));
        Ok(Self { mesh, brep: Some(Box::new((brep, of_faceless))), solid: TryOnce::new() })
    }

    pub fn brep(&self) -> Option<&Brep> {
        self.brep.as_ref().map(|brep| &brep.0)
    }

    pub fn solid(&self, context: &Context) -> Result<&Solid> {
        self.solid.get_or_try(|| Solid::new(&self.mesh, self.brep().map_or(0.0, |brep| brep.deviation), context))
    }

    pub fn has_solid(&self) -> bool {
        self.solid.is_made()
    }

    /// Exact for a solid without holes. The surface counts.
    pub fn contains(&self, pose: &Pose, point: &Vec3) -> Result<bool> {
        Ok(self.solid(&Context::default())?.contains(self, pose, point))
    }
}

pub struct Solid {
    /// Of the triangles that count, which leaves out repeats and those with two equal corners.
    rings: EdgeRings,
    /// Those with two equal corners that are no part of another, in order.
    strays: Vec<u32>,
    shells: Shells,
    /// The edges that the open shells leave.
    open_boundary: OpenBoundary,
    /// At least one triangle of each part that hangs together by its vertices.
    pub components: Vec<u32>,
    inward_directions: InwardDirections,
    boundary: BoundaryCache,
    faces: TryOnce<FlatFaces>,
    sliver_faces: TryOnce<Vec<SliverFace>>,
    skin: TryOnce<ChainMesh>,
}

impl Solid {
    /// `deviation` is how far the triangles are from their true faces, if they have any.
    fn new(mesh: &Mesh, deviation: f64, context: &Context) -> Result<Self> {
        let topology = mesh.cancellable_topology(context)?;
        let (rings, copies) = doubled::remove(topology, context)?;
        let mut shells = Shells::new(mesh.bounds(), topology, &rings, copies, context)?;
        let has_open_shell = shells.list.iter().any(|shell| shell.role == Role::Open);
        let open_edges = if has_open_shell { shells.open_edges(topology, &rings, context)? } else { Vec::new() };
        let open_boundary = OpenBoundary::new(&topology.vertices, open_edges, context)?;
        nesting::find_cavities(&mut shells, mesh, &open_boundary, deviation, context)?;
        let strays = doubled::strays(topology)?;
        let components = if shells.list.len() + strays.len() <= FEW_SHELLS {
            memory::collect(shells.list.iter().map(|shell| shell.first_triangle).chain(strays.iter().copied()))?
        } else {
            topology.components(&|index| rings.has(index) || strays.binary_search(&index).is_ok())?
        };
        let inward_directions = InwardDirections::new(topology.vertices.len())?;
        let boundary = BoundaryCache::new(&shells, mesh.triangle_count(), context)?;
        Ok(Self {
            rings,
            strays,
            shells,
            open_boundary,
            components,
            inward_directions,
            boundary,
            faces: TryOnce::new(),
            sliver_faces: TryOnce::new(),
            skin: TryOnce::new(),
        })
    }

    /// Whether no shell has a hole, so that the inside is exact.
    pub fn is_closed(&self) -> bool {
        self.open_boundary.is_empty()
    }

    /// 1 if a triangle faces out of its shell's material and -1 if it faces in. 0 if it bounds none: it repeats
    /// another, has two equal corners, or lies between two cells of its shell.
    #[inline(always)]
    pub fn facing(&self, triangle: u32) -> f64 {
        f64::from(self.shells.weights[triangle as usize].signum())
    }

    /// Whether a triangle adds no point to the mesh: it repeats one of a lower index, or has collapsed to an edge or a
    /// corner of another.
    #[inline]
    pub fn is_redundant(&self, triangle: u32) -> bool {
        !self.rings.has(triangle) && self.strays.binary_search(&triangle).is_err()
    }

    /// Whether a triangle is part of a shell with holes.
    pub fn is_in_open_shell(&self, triangle: u32) -> bool {
        self.shells.of(triangle).is_some_and(|shell| shell.role == Role::Open)
    }

    /// The triangles of one shell hang together.
    pub fn shell_of(&self, triangle: u32) -> Option<u32> {
        self.shells.of(triangle).map(|_| self.shells.number_of(triangle))
    }

    /// Whether faces of its shells may be buried, or lie on each other.
    pub fn may_overlap_itself(&self) -> bool {
        !self.boundary.zones().is_empty()
    }

    /// Whether it is one simple shell, less its cavities.
    pub fn is_one_body(&self) -> bool {
        let mut bodies = self.shells.list.iter().filter(|shell| !matches!(shell.role, Role::Cavity { .. }));
        bodies.next().is_some_and(|shell| !shell.is_compound) && bodies.next().is_none()
    }

    pub fn has_cavities(&self) -> bool {
        self.shells.list.iter().any(|shell| shell.has_cavities)
    }

    /// The other triangles' uses of an edge.
    pub fn across(&self, edge: HalfEdge) -> impl Iterator<Item = HalfEdge> {
        self.rings.around(edge).skip(1)
    }

    fn contains(&self, mesh: &Mesh, pose: &Pose, point: &Vec3) -> bool {
        (!self.is_closed() || mesh.bounds().posed(pose).meets(&Aabb::of_point(point)))
            && self.winding(mesh, Some(pose), point).is_none_or(|winding| winding >= INSIDE)
    }
}
