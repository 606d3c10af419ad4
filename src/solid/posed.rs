//! A solid in its place, with all that the check asks of it.

use super::boundary::Boundary;
use super::{Solid, SolidMesh};
use crate::math::{self, Aabb, Mat3, Pose, Triangle, Vec3};
use crate::mesh::{Mesh, PosedMesh, Topology};
use crate::runtime::context::Context;
use crate::runtime::error::Result;

#[derive(Clone, Copy)]
pub struct PosedSolidMesh<'a> {
    /// All the triangles, as they were given.
    pub mesh: &'a Mesh,
    pub topology: &'a Topology,
    pub solid: &'a Solid,
    boundary: &'a Boundary,
    pub pose: &'a Pose,
}

impl<'a> PosedSolidMesh<'a> {
    pub fn new(mesh: &'a SolidMesh, pose: &'a Pose, context: &Context) -> Result<Self> {
        let solid = mesh.solid(context)?;
        Ok(Self { mesh, topology: mesh.topology()?, solid, boundary: solid.boundary(mesh, context)?, pose })
    }

    pub fn surface(self) -> PosedMesh<'a> {
        PosedMesh { mesh: self.mesh, pose: self.pose }
    }

    pub fn posed_triangle(self, index: u32) -> Triangle {
        self.topology.triangle(index).map(|corner| self.pose.apply(&corner))
    }

    /// The surface without its buried faces, which is what depth is measured to.
    pub fn boundary(self) -> &'a Mesh {
        self.boundary.clipped.as_ref().map_or(self.mesh, |clipped| &clipped.mesh)
    }

    /// If not, the boundary is the mesh itself.
    pub fn has_buried_faces(self) -> bool {
        self.boundary.clipped.is_some()
    }

    /// Whether the boundary has holes, so that the inside is an estimate.
    pub fn is_estimate(self) -> bool {
        self.boundary.has_holes
    }

    /// Unposed.
    #[inline(always)]
    pub fn boundary_triangle(self, index: u32) -> Triangle {
        self.boundary
            .clipped
            .as_ref()
            .map_or_else(|| self.topology.triangle(index), |clipped| clipped.triangles[index as usize])
    }

    /// The mesh's triangle that one of the boundary's is a part of.
    pub fn source(self, index: u32) -> u32 {
        self.boundary.clipped.as_ref().map_or(index, |clipped| clipped.sources[index as usize])
    }

    /// Exact for a solid without holes. The surface counts.
    pub fn contains(self, point: &Vec3) -> bool {
        self.solid.contains(self.mesh, self.pose, point)
    }

    /// How deep a point is, and the nearest point of the boundary with the mesh's triangle there. `None` outside.
    pub fn depth_at(self, point: &Vec3) -> Option<(f64, Vec3, u32)> {
        let local = self.pose.inverse_rotation() * (point - self.pose.translation());
        let nearest = self.contains(point).then(|| self.boundary().nearest(&local, f64::INFINITY))??;
        let on_boundary = self.pose.apply(&nearest.point);
        Some((math::length(&(on_boundary - point)), on_boundary, self.source(nearest.index)))
    }

    /// [`PosedSolidMesh::winding`], or for a mesh with long cracks a cheaper guess at it. That may steer a search, but
    /// proves no depth.
    pub fn estimated_winding(self, local: &Vec3) -> f64 {
        let guess = self.solid.open_boundary.is_long().then(|| self.solid.winding_by_three_rays(self.mesh, local));
        guess.flatten().unwrap_or_else(|| self.winding(local))
    }

    /// Whether what hangs together, and does not touch the boundary, is taken to be on one side of it. That is not so at
    /// holes, so there it is relied on only if their edges are too many to ask each time.
    pub fn allows_flood_fill(self) -> bool {
        self.solid.is_closed() || self.solid.open_boundary.is_long()
    }

    /// [`Solid::winding`] at a point in the mesh's own frame. On a triangle it is 1.
    pub fn winding(self, local: &Vec3) -> f64 {
        if self.solid.is_closed() && !self.mesh.bounds().meets(&Aabb::of_point(local)) {
            return 0.0;
        }
        self.solid.winding(self.mesh, None, local).unwrap_or(1.0)
    }
}

/// The map from one solid's frame to another's.
#[derive(Clone, Copy)]
pub struct RelativePose {
    pub rotation: Mat3,
    translation: Vec3,
}

impl RelativePose {
    pub fn new(from: PosedSolidMesh, to: PosedSolidMesh) -> Self {
        let inverse = to.pose.inverse_rotation();
        Self {
            rotation: inverse * from.pose.rotation(),
            translation: inverse * (from.pose.translation() - to.pose.translation()),
        }
    }

    #[inline(always)]
    pub fn apply(&self, point: &Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }
}
