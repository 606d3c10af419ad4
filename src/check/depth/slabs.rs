//! Which offset triangles meet the container, where large flat faces are flush.
//!
//! A face lies in a slab between two planes, and is tested only against the triangles that reach into that. One that
//! was flush with it before the offset does not.

use super::DepthSearch;
use super::inward_offset::OffsetMesh;
use crate::math::{Aabb, Pose, Triangle, Vec3, max, min};
use crate::mesh::{Mesh, PosedMesh};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::FlatFaces;

/// A flat face of the intruder with so many triangles has a slab.
const LARGE_FACE: usize = 64;

/// Each of the container's faces of slivers is tried against all other triangles, so only the first few have a slab.
const MOST_SLIVER_FACES: usize = 16;

struct Slab {
    normal: Vec3,
    heights: [f64; 2],
    bounds: Aabb,
}

impl Slab {
    /// `error` bounds that of a difference of two heights.
    fn around(triangles: &[Triangle], normal: Vec3, error: f64) -> Self {
        let [low, high] = heights(triangles.as_flattened(), &normal);
        Self { normal, heights: [low - error, high + error], bounds: Aabb::of_points(triangles.as_flattened()) }
    }

    fn is_reached_by(&self, triangle: &Triangle) -> bool {
        let [low, high] = heights(triangle, &self.normal);
        low <= self.heights[1] && high >= self.heights[0] && self.bounds.meets(&Aabb::of_triangle(triangle))
    }
}

fn heights(points: &[Vec3], normal: &Vec3) -> [f64; 2] {
    let heights = points.iter().map(|point| normal.dot(point));
    heights.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], height| [min(low, height), max(high, height)])
}

impl DepthSearch<'_> {
    /// For each of some triangles of the intruder, whether it meets the container once it has moved. `faces` are the
    /// intruder's.
    pub(super) fn meeting_by_faces(
        &self,
        moved: &OffsetMesh,
        triangles: &[u32],
        faces: &FlatFaces,
    ) -> Result<Vec<bool>> {
        // A height has three roundings of terms that sum to under √3 coordinates, and so errs by under 2^-50 of the
        // largest. Coordinates in this frame are within 2^3 of the pair's, of which the rounding tolerance is 2^-40.
        let (error, container) = (self.query.rounding_tolerance / 32.0, self.container);
        let (mut meets, mut small) = (memory::filled(triangles.len(), false)?, Vec::new());
        let triangles_of = |members: &[u32]| memory::collect(members.iter().map(|&at| moved.triangle(at)));
        let mut test = |members: &[u32], others: &[Triangle]| -> Result<()> {
            if !members.is_empty() && !others.is_empty() {
                let found =
                    self.meeting(&Mesh::of_triangles(&triangles_of(members)?)?, &Mesh::of_triangles(others)?)?;
                members.iter().zip(found).for_each(|(&at, is_met)| meets[at as usize] |= is_met);
            }
            Ok(())
        };

        let mut by_face = memory::collect(triangles.iter().zip(0..).map(|(&index, at)| [faces.of(index), at]))?;
        sort::pairs(&mut by_face)?;
        for face in by_face.chunk_by(|a, b| a[0] == b[0]) {
            let Some(normal) = faces.normal(face[0][0]).filter(|_| face.len() >= LARGE_FACE) else {
                face.iter().try_for_each(|member| small.try_push(member[1]))?;
                continue;
            };
            let (members, mut others) = (memory::collect(face.iter().map(|member| member[1]))?, Vec::new());
            let slab = Slab::around(&triangles_of(&members)?, self.to_container.rotation * normal, error);
            PosedMesh::unposed(container.mesh).visit_near(&slab.bounds, &Pose::IDENTITY, 0.0, &mut |_, triangle| {
                if slab.is_reached_by(triangle) {
                    others.try_push(*triangle)?;
                }
                self.context.check().map(|()| Some(0.0))
            })?;
            test(&members, &others)?;
        }

        // The small faces, against the container's faces of slivers and then against the rest of it.
        let sliver_faces = container.solid.sliver_faces(container.topology, self.context)?;
        let sliver_faces = &sliver_faces[..sliver_faces.len().min(MOST_SLIVER_FACES)];
        let own_faces = container.solid.faces(container.topology, self.context)?;
        let bounds = small.iter().fold(Aabb::EMPTY, |all, &at| all.union(&Aabb::of_triangle(&moved.triangle(at))));
        let mut parts = memory::filled(sliver_faces.len() + 1, Vec::new())?;
        for index in (0..container.mesh.triangle_count() as u32).filter(|&index| container.counts(index)) {
            let triangle = container.topology.triangle(index);
            if bounds.meets(&Aabb::of_triangle(&triangle)) {
                let part = sliver_faces.iter().position(|face| face.number == own_faces.of(index));
                parts[part.unwrap_or(sliver_faces.len())].try_push(triangle)?;
            }
        }
        for (face, part) in sliver_faces.iter().zip(&parts) {
            self.context.check_now()?;
            let slab = Slab::around(part, face.normal, error);
            test(&memory::collect(small.iter().copied().filter(|&at| slab.is_reached_by(&moved.triangle(at))))?, part)?;
        }
        test(&small, &parts[sliver_faces.len()]).map(|()| meets)
    }
}
