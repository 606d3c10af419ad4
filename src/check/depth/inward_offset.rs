//! A quick proof that triangles are not deep in the container, as on mating faces.
//!
//! Each of their vertices moves into its own solid by the tolerance. A triangle that then misses the container's boundary,
//! and is outside it, has each of its points within the tolerance of a point outside. The direction that a vertex takes
//! only decides how often the proof succeeds.

use super::DepthSearch;
use crate::check::accuracy::MAX_OFFSET;
use crate::math::{self, Aabb, MAX_COORDINATE, Pose, Triangle, Vec3, max, max_abs, min};
use crate::mesh::{self, Faces, Mesh, PosedMesh};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::{FlatFaces, OUTSIDE};
use rustc_hash::FxHashMap;

// A direction is of unit length to within 0.2%. Rounding adds under 1/128 of the rounding tolerance, which is at most the
// tolerance.
const _: () = assert!(1.002 + 1.0 / 128.0 < MAX_OFFSET);

/// A flat face with so many triangles is tested by its plane first.
const LARGE_FACE: usize = 64;

#[derive(Clone, Copy)]
pub enum Offset {
    Inwards,
    Outwards,
}

/// Triangles of the intruder once they have moved, in the container's frame.
struct OffsetMesh {
    vertices: Vec<Vec3>,
    corners: Vec<[u32; 3]>,
}

impl OffsetMesh {
    fn triangle(&self, at: u32) -> Triangle {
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
        let (container, moved) = (self.container, self.offset(triangles, offset)?);
        if triangles.is_empty() || moved.vertices.iter().any(|vertex| max_abs(vertex) > MAX_COORDINATE) {
            return memory::filled(triangles.len(), false);
        }
        let meets = match faces {
            Some(faces) => self.meeting_by_faces(&moved, triangles, faces)?,
            None => {
                let mesh = Mesh::new(&moved.vertices, Faces::Indexed { indices: &moved.corners, base: 0 })?;
                self.meeting(&mesh, container.boundary())?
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

    fn meeting(&self, mesh: &Mesh, other: &Mesh) -> Result<Vec<bool>> {
        mesh::meeting_triangles(PosedMesh::unposed(mesh), PosedMesh::unposed(other), self.context)
    }

    /// For each moved triangle, whether it meets the container's boundary. A large face lies between two planes, and is
    /// tested only against the triangles that reach in between. A face that was flush with it does not.
    fn meeting_by_faces(&self, moved: &OffsetMesh, triangles: &[u32], faces: &FlatFaces) -> Result<Vec<bool>> {
        let mut by_face = memory::collect(triangles.iter().zip(0..).map(|(&index, at)| [faces.of(index), at]))?;
        sort::pairs(&mut by_face)?;
        let (mut meets, mut small) = (memory::filled(triangles.len(), false)?, Vec::new());
        let mut test = |members: &[[u32; 2]], other: &Mesh| -> Result<()> {
            if other.triangle_count() > 0 {
                let mesh =
                    Mesh::of_triangles(&memory::collect(members.iter().map(|member| moved.triangle(member[1])))?)?;
                members.iter().zip(self.meeting(&mesh, other)?).for_each(|(member, is)| meets[member[1] as usize] = is);
            }
            Ok(())
        };
        for members in by_face.chunk_by(|a, b| a[0] == b[0]) {
            match faces.normal(members[0][0]).filter(|_| members.len() >= LARGE_FACE) {
                Some(normal) => test(members, &self.boundary_within_slab(moved, members, &normal)?)?,
                None => members.iter().try_for_each(|&member| small.try_push(member))?,
            }
        }
        test(&small, self.container.boundary()).map(|()| meets)
    }

    /// The triangles of the container's boundary that reach the heights of some moved triangles along a face's normal.
    fn boundary_within_slab(&self, moved: &OffsetMesh, members: &[[u32; 2]], normal: &Vec3) -> Result<Mesh> {
        let normal = self.to_container.rotation * normal;
        let extend = |[low, high]: [f64; 2], triangle: &Triangle| {
            triangle
                .iter()
                .map(|corner| normal.dot(corner))
                .fold([low, high], |[low, high], x| [min(low, x), max(high, x)])
        };
        const NO_HEIGHTS: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
        let own = || members.iter().map(|member| moved.triangle(member[1]));
        let [low, high] = own().fold(NO_HEIGHTS, |heights, triangle| extend(heights, &triangle));
        let bounds = own().fold(Aabb::EMPTY, |bounds, triangle| bounds.union(&Aabb::of_triangle(&triangle)));
        // A height has three roundings of terms that sum to under √3 coordinates, and so errs by under 2^-50 of the
        // largest. Coordinates in this frame are within 2^3 of the pair's, of which the rounding tolerance is 2^-40.
        let (error, mut within) = (self.query.rounding_tolerance / 32.0, Vec::new());
        let boundary = PosedMesh::unposed(self.container.boundary());
        boundary.visit_near(&bounds, &Pose::IDENTITY, 0.0, &mut |_, triangle| {
            let [bottom, top] = extend(NO_HEIGHTS, triangle);
            if bottom <= high + error && top >= low - error {
                within.try_push(*triangle)?;
            }
            self.context.check().map(|()| Some(0.0))
        })?;
        Mesh::of_triangles(&within)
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
