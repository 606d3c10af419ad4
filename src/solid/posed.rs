//! A solid in its place, with all that the check asks of it.

use super::boundary::Boundary;
use super::{Solid, SolidMesh};
use crate::exact;
use crate::math::{self, Aabb, Mat3, Pose, Triangle, Vec3};
use crate::mesh::{self, Mesh, PosedMesh, Topology, TrianglePair};
use crate::runtime::context::Context;
use crate::runtime::error::Result;

#[derive(Clone, Copy)]
pub struct PosedSolidMesh<'a> {
    /// All the triangles, as they were given.
    pub mesh: &'a Mesh,
    pub topology: &'a Topology,
    pub solid: &'a Solid,
    pub context: &'a Context<'a>,
    pub pose: &'a Pose,
}

/// The same without a context, so that it can go to another thread.
#[derive(Clone, Copy)]
pub struct DetachedSolid<'a> {
    mesh: &'a Mesh,
    topology: &'a Topology,
    solid: &'a Solid,
    pose: &'a Pose,
}

impl<'a> DetachedSolid<'a> {
    pub fn attached(self, context: &'a Context<'a>) -> PosedSolidMesh<'a> {
        PosedSolidMesh { mesh: self.mesh, topology: self.topology, solid: self.solid, context, pose: self.pose }
    }
}

impl<'a> PosedSolidMesh<'a> {
    pub fn new(mesh: &'a SolidMesh, pose: &'a Pose, context: &'a Context<'a>) -> Result<Self> {
        let solid = mesh.solid(context)?;
        Ok(Self { mesh, topology: mesh.topology()?, solid, context, pose })
    }

    pub fn detached(self) -> DetachedSolid<'a> {
        DetachedSolid { mesh: self.mesh, topology: self.topology, solid: self.solid, pose: self.pose }
    }

    pub fn surface(self) -> PosedMesh<'a> {
        PosedMesh { mesh: self.mesh, pose: self.pose }
    }

    /// Whether a query needs to look at a triangle. All points of the others are on one that counts.
    #[inline]
    pub fn counts(self, index: u32) -> bool {
        !self.solid.is_redundant(index)
    }

    /// Each of some triangles with each that it meets among those of another solid that count. Sorted, if they are.
    pub fn pairs_of(self, triangles: &[u32], other: PosedSolidMesh) -> Result<Vec<TrianglePair>> {
        let part = PosedMesh { mesh: &self.topology.submesh(triangles)?, pose: self.pose };
        let solid = other.solid;
        let mut pairs =
            mesh::pairs_where(part, other.surface(), &|[_, index]| !solid.is_redundant(index), self.context)?;
        pairs.iter_mut().for_each(|pair| pair[0] = triangles[pair[0] as usize]);
        Ok(pairs)
    }

    pub fn posed_triangle(self, index: u32) -> Triangle {
        self.topology.triangle(index).map(|corner| self.pose.apply(&corner))
    }

    /// Of a posed triangle. `None` if it has no area.
    pub fn outward_normal(self, index: u32) -> Option<Vec3> {
        let [a, b, c] = self.posed_triangle(index);
        let normal = exact::unit_normal(&a, &b, &c)? * 1f64.copysign(self.solid.facing(index));
        Some(math::outward(normal, Some(self.pose)))
    }

    /// The surface without its buried faces, which is what depth is measured to.
    pub fn boundary(self) -> Boundary<'a> {
        Boundary { solid: self.solid, mesh: self.mesh, topology: self.topology, context: self.context }
    }

    /// Exact for a solid without holes. The surface counts.
    pub fn contains(self, point: &Vec3) -> bool {
        self.solid.contains(self.mesh, self.pose, point)
    }

    /// How deep a point is, and the nearest point of the boundary with the mesh's triangle there. `None` outside.
    pub fn depth_at(self, point: &Vec3) -> Result<Option<(f64, Vec3, u32)>> {
        if !self.contains(point) {
            return Ok(None);
        }
        let local = self.pose.inverse_rotation() * (point - self.pose.translation());
        Ok(self.boundary().nearest(&local, f64::INFINITY)?.map(|nearest| {
            let on_boundary = self.pose.apply(&nearest.point);
            (math::length(&(on_boundary - point)), on_boundary, nearest.index)
        }))
    }

    /// [`PosedSolidMesh::winding`], or for a mesh with tangled cracks a cheaper guess at it. That may steer a search, but
    /// proves no depth.
    pub fn estimated_winding(self, local: &Vec3) -> f64 {
        let guess = self.is_guessed().then(|| self.solid.winding_by_three_rays(self.mesh, local));
        guess.flatten().unwrap_or_else(|| self.winding(local))
    }

    pub fn is_guessed(self) -> bool {
        self.solid.open_boundary.is_tangled
    }

    /// Whether what hangs together, and does not touch the boundary, is taken to be on one side of it. That is not so
    /// at holes, so there it is relied on only if their edges are too many to ask each time.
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
        Self::between(from.pose, to.pose)
    }

    pub fn between(from: &Pose, to: &Pose) -> Self {
        let inverse = to.inverse_rotation();
        Self { rotation: inverse * from.rotation(), translation: inverse * (from.translation() - to.translation()) }
    }

    /// A box around a moved one, but for rounding.
    pub fn bounds(&self, own: &Aabb) -> Aabb {
        let (centre, reach) = (self.apply(&own.centre()), self.rotation.abs() * ((own.max - own.min) / 2.0));
        Aabb { min: centre - reach, max: centre + reach }
    }

    #[inline(always)]
    pub fn apply(&self, point: &Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }
}
