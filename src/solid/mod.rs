//! Meshes taken as solids: which points are inside, and how deep.

#[cfg(test)]
mod tests;

use crate::math::{self, Mat3, Pose, Triangle, Vec3};
use crate::mesh::{INSIDE, Mesh, PosedMesh, Topology};
use crate::runtime::error::Result;

/// An open host has no sharp border between inside and outside at its holes. Below this winding number a piece is
/// taken to be outside all over.
pub const OUTSIDE: f64 = 0.25;

/// A mesh in its place, with its topology.
#[derive(Clone, Copy)]
pub struct PosedSolidMesh<'a> {
    pub mesh: &'a Mesh,
    pub topology: &'a Topology,
    pub pose: &'a Pose,
}

impl<'a> PosedSolidMesh<'a> {
    pub fn new(PosedMesh { mesh, pose }: PosedMesh<'a>) -> Result<Self> {
        Ok(Self { mesh, topology: mesh.topology()?, pose })
    }

    pub fn surface(self) -> PosedMesh<'a> {
        PosedMesh { mesh: self.mesh, pose: self.pose }
    }

    /// Exact for a closed mesh. The surface counts.
    pub fn contains(self, point: &Vec3) -> bool {
        (self.mesh.bounds().posed(self.pose).meets(&math::Aabb::of_point(point)) || !self.topology.is_closed())
            && self
                .mesh
                .winding(&self.topology.boundary, Some(self.pose), point)
                .is_none_or(|winding| winding >= INSIDE)
    }

    /// How deep a point is, and the nearest point of the surface with its triangle. `None` outside.
    pub fn depth_at(self, point: &Vec3) -> Option<(f64, Vec3, u32)> {
        let local = self.pose.inverse_rotation() * (point - self.pose.translation());
        let nearest = self.contains(point).then(|| self.mesh.nearest(&local, f64::INFINITY))??;
        let on_surface = self.pose.apply(&nearest.point);
        Some((math::length(&(on_surface - point)), on_surface, nearest.index))
    }

    pub fn posed_triangle(self, index: u32) -> Triangle {
        self.topology.triangle(index).map(|corner| self.pose.apply(&corner))
    }

    /// [`PosedSolidMesh::winding`], or for a mesh with long cracks a cheaper guess at it. That may steer a search, but proves
    /// no depth.
    pub fn estimated_winding(self, local: &Vec3) -> f64 {
        self.topology
            .boundary
            .is_long()
            .then(|| self.mesh.winding_by_three_rays(local))
            .flatten()
            .unwrap_or_else(|| self.winding(local))
    }

    /// Whether what hangs together, and does not touch the surface, is taken to be on one side of it. That is not so at
    /// the holes of an open mesh, so it is relied on only where the rim is too long to ask each time.
    pub fn allows_flood_fill(self) -> bool {
        self.topology.is_closed() || self.topology.boundary.is_long()
    }

    /// The winding number around a point in the mesh's own frame. On the surface it is 1.
    pub fn winding(self, local: &Vec3) -> f64 {
        if self.topology.is_closed() && !self.mesh.bounds().meets(&math::Aabb::of_point(local)) {
            return 0.0;
        }
        self.mesh.winding(&self.topology.boundary, None, local).unwrap_or(1.0)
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
