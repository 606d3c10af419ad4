//! The boundary of a solid: its mesh, less the faces that are buried.

use super::Solid;
use super::burial::{self, Purpose};
use crate::math::{self, Triangle};
use crate::mesh::Mesh;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

pub struct Boundary {
    /// `None` if nothing is buried, and the mesh is its own boundary.
    pub clipped: Option<ClippedMesh>,
    /// Whether any of it belongs to an open shell.
    pub has_holes: bool,
}

pub struct ClippedMesh {
    pub mesh: Mesh,
    /// Each is wound as its source is.
    pub triangles: Vec<Triangle>,
    /// The triangle of the whole mesh that each is a part of.
    pub sources: Vec<u32>,
}

impl Solid {
    pub(super) fn boundary(&self, mesh: &Mesh, context: &Context) -> Result<&Boundary> {
        self.boundary.get_or_try(|| Boundary::new(self, mesh, context))
    }
}

impl Boundary {
    fn new(solid: &Solid, mesh: &Mesh, context: &Context) -> Result<Self> {
        let (mut triangles, mut sources, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
        burial::visit(solid, mesh, Purpose::Distances, context, &mut |index, exposed, is_buried| {
            if !is_buried {
                return Ok(());
            }
            for triangle in exposed.iter().flat_map(|part| part.polygon.triangles()) {
                triangles.try_push(triangle.map(|corner| math::clamped(&corner)))?;
                sources.try_push(index)?;
            }
            replaced.try_push(index)
        })?;
        if replaced.is_empty() {
            return Ok(Self { clipped: None, has_holes: !solid.is_closed() });
        }
        let (topology, mut replaced) = (mesh.topology()?, replaced.into_iter().peekable());
        memory::reserve(&mut triangles, mesh.triangle_count() - replaced.len())?;
        memory::reserve(&mut sources, mesh.triangle_count() - replaced.len())?;
        for index in solid.rings.triangles().filter(|index| replaced.next_if_eq(index).is_none()) {
            context.check()?;
            // One with no area bounds nothing, and may be left over from a buried face.
            if math::rough_normal(&topology.triangle(index)).is_some() {
                triangles.push(topology.triangle(index));
                sources.push(index);
            }
        }
        let has_holes = !solid.is_closed() && sources.iter().any(|&index| solid.is_in_open_shell(index));
        Ok(Self { clipped: Some(ClippedMesh { mesh: Mesh::of_triangles(&triangles)?, triangles, sources }), has_holes })
    }
}
