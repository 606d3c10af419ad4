//! A quick proof that triangles are not deep in the container, as on mating faces.
//!
//! Each of their vertices moves into its own solid by the tolerance. A triangle that then misses the container's
//! surface, and is outside it, has each of its points within the tolerance of a point outside. The direction that a
//! vertex takes only decides how often the proof succeeds.

use super::DepthSearch;
use crate::check::accuracy::MAX_OFFSET;
use crate::math::{self, MAX_COORDINATE, Triangle, Vec3, max_abs};
use crate::mesh::{self, Faces, Mesh, PosedMesh, TrianglePair};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

use crate::solid::{FlatFaces, OUTSIDE};
use rustc_hash::FxHashMap;

// A direction is of unit length to within 0.2%. Rounding adds under 1/128 of the rounding tolerance, which is at most
// the tolerance.
const _: () = assert!(1.002 + 1.0 / 128.0 < MAX_OFFSET);

#[derive(Clone, Copy)]
pub enum Offset {
    Inwards,
    Outwards,
}

/// Triangles of the intruder once they have moved, in the container's frame.
pub struct OffsetMesh {
    vertices: Vec<Vec3>,
    corners: Vec<[u32; 3]>,
}

impl OffsetMesh {
    pub fn triangle(&self, at: u32) -> Triangle {
        self.corners[at as usize].map(|vertex| self.vertices[vertex as usize])
    }
}

impl DepthSearch<'_> {
    /// For each of some triangles of the intruder, whether the proof holds. `faces` are the intruder's.
    pub(super) fn are_shallow(
        &self,
        triangles: &[u32],
        offset: Offset,
        faces: Option<&FlatFaces>,
    ) -> Result<Vec<bool>> {
        self.are_outside(&self.offset(triangles, offset)?, triangles, faces)
    }

    /// The proof for a clash that is known, given the pairs of each triangle. Each moves as a whole, by the threshold,
    /// and out of the triangles that it meets.
    pub(super) fn are_within_threshold(&self, triangles: &[&[TrianglePair]]) -> Result<Vec<bool>> {
        let (container, mut vertices) = (self.container, memory::with_capacity(3 * triangles.len())?);
        let outward = |&[_, other]: &TrianglePair| {
            math::rough_normal(&container.topology.triangle(other)).unwrap_or_default() * container.solid.facing(other)
        };
        for pairs in triangles {
            self.context.check()?;
            let way =
                math::unit(&pairs.iter().map(outward).sum()).unwrap_or_default() * (self.threshold() / MAX_OFFSET);
            vertices.extend(self.triangle(pairs[0][0]).map(|corner| corner + way));
        }
        let corners = memory::collect((0..triangles.len() as u32).map(|at| [0, 1, 2].map(|k| 3 * at + k)))?;
        self.are_outside(&OffsetMesh { vertices, corners }, &[], None)
    }

    /// `triangles` are those that have moved, and only matter with `faces`.
    fn are_outside(&self, moved: &OffsetMesh, triangles: &[u32], faces: Option<&FlatFaces>) -> Result<Vec<bool>> {
        let container = self.container;
        if moved.corners.is_empty() || moved.vertices.iter().any(|vertex| max_abs(vertex) > MAX_COORDINATE) {
            return memory::filled(moved.corners.len(), false);
        }
        let meets = match faces {
            Some(faces) => self.meeting_by_faces(moved, triangles, faces)?,
            None => {
                let mesh = Mesh::new(&moved.vertices, Faces::Indexed { indices: &moved.corners, base: 0 })?;
                self.meeting(&mesh, container.mesh)?
            }
        };
        let free = moved.corners.iter().zip(&meets).filter(|item| !item.1).map(|item| item.0);
        let parts = mesh::connected_components(free, moved.vertices.len())?;
        let mut sides = memory::filled(moved.vertices.len(), None)?;
        memory::try_collect(meets.iter().zip(0..).map(|(&meets, at)| {
            // A corner is exactly on the triangle, and the middle says more about an open container.
            let is_outside = || {
                let triangle = moved.triangle(at);
                let point = if container.solid.is_closed() { triangle[0] } else { math::centroid(&triangle) };
                container.estimated_winding(&point) < OUTSIDE
            };
            let side = &mut sides[parts[moved.corners[at as usize][0] as usize] as usize];
            let is_shallow = !meets
                && if container.allows_flood_fill() { *side.get_or_insert_with(is_outside) } else { is_outside() };
            self.context.check().map(|()| is_shallow)
        }))
    }

    pub(super) fn meeting(&self, mesh: &Mesh, other: &Mesh) -> Result<Vec<bool>> {
        mesh::meeting_triangles(PosedMesh::unposed(mesh), PosedMesh::unposed(other), self.context)
    }

    /// No vertex moves by more than [`MAX_OFFSET`] tolerances.
    fn offset(&self, triangles: &[u32], offset: Offset) -> Result<OffsetMesh> {
        let (solid, topology, mut numbers) =
            (self.intruder.solid, self.intruder.topology, FxHashMap::<u32, u32>::default());
        let (mut vertices, mut corners) = (Vec::new(), memory::with_capacity(triangles.len())?);
        let distance = match offset {
            Offset::Inwards => self.query.tolerance,
            Offset::Outwards => -self.query.tolerance,
        };
        memory::reserve(&mut numbers, triangles.len())?;
        for &index in triangles {
            self.context.check()?;
            memory::reserve(&mut numbers, 3)?;
            let mut triangle = topology.indices[index as usize];
            for vertex in &mut triangle {
                let (old, next) = (*vertex, vertices.len() as u32);
                *vertex = *numbers.entry(old).or_insert(next);
                if *vertex == next {
                    let place = topology.vertices[old as usize] + solid.inwards(topology, old)? * distance;
                    vertices.try_push(self.to_container.apply(&place))?;
                }
            }
            corners.push(triangle);
        }
        Ok(OffsetMesh { vertices, corners })
    }
}
