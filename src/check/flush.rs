//! Two flat faces of slivers that lie against each other. Nearly all their pairs of triangles meet or almost do, so
//! they are settled by their planes, and those pairs are never listed.

use super::depth::DepthQuery;
use crate::math::{Aabb, pow2};
use crate::mesh::{self, PosedMesh, Separation};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::solid::{PosedSolidMesh, RelativePose, SliverFace};

/// The cosine of the angle within which faces are parallel.
const PARALLEL: f64 = 1.0 - pow2(-20);

/// The triangles of a flush face that are tried for a point of contact.
const SAMPLES: usize = 16;

/// A face of A that is flush with one of B, and the box of that one in A's frame.
pub struct FlushFaces {
    face: u32,
    other_bounds: Aabb,
}

pub fn find(a: PosedSolidMesh, b: PosedSolidMesh, query: &DepthQuery, context: &Context) -> Result<Option<FlushFaces>> {
    // The smaller mesh first, which often spares the larger its search.
    for one in if a.mesh.triangle_count() <= b.mesh.triangle_count() { [a, b] } else { [b, a] } {
        if one.solid.sliver_faces(one.topology, context)?.is_empty() {
            return Ok(None);
        }
    }
    let (own, others) = (a.solid.sliver_faces(a.topology, context)?, b.solid.sliver_faces(b.topology, context)?);
    let to_a = RelativePose::new(b, a);
    for other in others {
        context.check()?;
        let (normal, point) = (to_a.rotation * other.normal, to_a.apply(&other.point));
        let other_bounds = to_a.bounds(&other.bounds).grown(query.tolerance);
        let is_flush = |face: &&SliverFace| {
            face.normal.dot(&normal).abs() >= PARALLEL
                && face.normal.dot(&(point - face.point)).abs()
                    <= query.tolerance + pow2(-20) * face.bounds.longest_side()
                && face.bounds.meets(&other_bounds)
        };
        if let Some(face) = own.iter().find(is_flush) {
            return Ok(Some(FlushFaces { face: face.number, other_bounds }));
        }
    }
    Ok(None)
}

impl FlushFaces {
    /// Points where the solids touch, or are no farther apart than the rounding of their poses, if a few triangles of
    /// the face have some.
    pub fn contact(
        &self,
        a: PosedSolidMesh,
        b: PosedSolidMesh,
        query: &DepthQuery,
        context: &Context,
    ) -> Result<Option<Separation>> {
        let faces = a.solid.faces(a.topology, context)?;
        let is_near = |&index: &u32| {
            faces.of(index) == self.face && self.other_bounds.meets(&Aabb::of_triangle(&a.topology.triangle(index)))
        };
        let near = memory::collect((0..a.mesh.triangle_count() as u32).filter(is_near))?;
        let samples = memory::collect(near.iter().copied().step_by(near.len() / SAMPLES + 1))?;
        for reach in [0.0, query.rounding_tolerance / 128.0] {
            for &index in &samples {
                let sample = PosedMesh { mesh: &a.topology.submesh(&[index])?, pose: a.pose };
                if let Some(found) = mesh::distance(sample, b.surface(), reach, context)? {
                    return Ok(Some(Separation { triangles: [Some(index), found.triangles[1]], ..found }));
                }
            }
        }
        Ok(None)
    }
}
