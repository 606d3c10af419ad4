//! A quick proof that triangles which touch the host are not deep in it, as on mating faces.
//!
//! Each of their vertices retreats into its own solid by the tolerance. A triangle that then touches the host no more,
//! and is outside it, has each of its points within the tolerance of a point outside. The way that a vertex takes only
//! decides how often the proof succeeds.

use super::DepthSearch;
use crate::check::accuracy::MAX_OFFSET;
use crate::math::{MAX_COORDINATE, Pose, Vec3, max_abs};
use crate::mesh::{self, Faces, Mesh, PosedMesh};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::OUTSIDE;
use rustc_hash::FxHashMap;

// A direction is of unit length to within 0.2%. Rounding adds under 1/128 of the rounding tolerance, which is at most the
// tolerance.
const _: () = assert!(1.002 + 1.0 / 128.0 < MAX_OFFSET);

impl DepthSearch<'_> {
    /// For each of some triangles of the probe, whether the proof holds.
    pub(super) fn reject_by_inward_offset(&self, triangles: &[u32]) -> Result<Vec<bool>> {
        // Where triangles cross deeply it would mostly fail.
        if triangles.is_empty() || self.is_clash() {
            return memory::filled(triangles.len(), false);
        }
        let (container, (vertices, corners)) = (self.container, self.offset_inwards(triangles)?);
        if vertices.iter().any(|vertex| max_abs(vertex) > MAX_COORDINATE) {
            return memory::filled(triangles.len(), false);
        }
        let offset_inwards = Mesh::new(&vertices, Faces::Indexed { indices: &corners, base: 0 })?;
        let unposed = |mesh| PosedMesh { mesh, pose: &Pose::IDENTITY };
        let meets = mesh::meeting_triangles(unposed(&offset_inwards), unposed(container.mesh), self.context)?;

        let free = corners.iter().zip(&meets).filter(|item| !item.1).map(|item| item.0);
        let (parts, mut sides) =
            (mesh::connected_components(free, vertices.len())?, memory::filled(vertices.len(), None)?);
        memory::try_collect(corners.iter().zip(&meets).map(|(corners, &meets)| {
            let [a, b, c] = corners.map(|vertex| vertices[vertex as usize]);
            // A corner is exactly on the triangle, and the middle says more about an open host.
            let point = if container.topology.is_closed() { a } else { a + ((b - a) + (c - a)) / 3.0 };
            let is_outside = || container.estimated_winding(&point) < OUTSIDE;
            let is_clear = !meets
                && match container.allows_flood_fill() {
                    true => *sides[parts[corners[0] as usize] as usize].get_or_insert_with(is_outside),
                    false => is_outside(),
                };
            self.context.check().map(|()| is_clear)
        }))
    }

    /// The vertices, in the host's frame, and the corners of each triangle among them.
    ///
    /// No vertex moves by more than [`MAX_OFFSET`] tolerances.
    fn offset_inwards(&self, triangles: &[u32]) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
        let (intruder, mut numbers) = (self.intruder.topology, FxHashMap::<u32, u32>::default());
        let (mut vertices, mut corners) = (Vec::new(), memory::with_capacity(triangles.len())?);
        memory::reserve(&mut numbers, triangles.len())?;
        for &index in triangles {
            self.context.check()?;
            memory::reserve(&mut numbers, 3)?;
            let mut triangle = intruder.indices[index as usize];
            for vertex in &mut triangle {
                let (old, next) = (*vertex, vertices.len() as u32);
                *vertex = *numbers.entry(old).or_insert(next);
                if *vertex == next {
                    let place = intruder.vertices[old as usize] + intruder.inwards(old)? * self.query.tolerance;
                    vertices.try_push(self.to_container.apply(&place))?;
                }
            }
            corners.push(triangle);
        }
        Ok((vertices, corners))
    }
}
