//! The flat faces of a solid: the triangles that hang together and lie in one plane.

use super::{HalfEdge, Solid};
use crate::math::{self, Aabb, Vec3, pow2};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// The cosine of the most that a triangle is tilted from the first of its face: 0.16°. Slivers in single precision are
/// tilted that much. No answer rests on it, since whoever uses a face's plane measures how far the face is from it.
const COPLANAR: f64 = 1.0 - pow2(-18);

/// A triangle is a sliver if its longest side is more than about so many times its height.
const SLIVER: f64 = 32.0;

/// Two faces with fewer slivers have few enough pairs of triangles to list them.
const MANY_SLIVERS: usize = 256;

/// A flat face with many slivers.
#[derive(Clone, Copy)]
pub struct SliverFace {
    pub number: u32,
    pub normal: Vec3,
    pub point: Vec3,
    pub bounds: Aabb,
}

impl Solid {
    pub fn faces(&self, topology: &Topology, context: &Context) -> Result<&FlatFaces> {
        self.faces.get_or_try(|| FlatFaces::new(self, topology, context))
    }

    pub fn sliver_faces(&self, topology: &Topology, context: &Context) -> Result<&[SliverFace]> {
        if topology.indices.len() < MANY_SLIVERS {
            return Ok(&[]);
        }
        self.sliver_faces.get_or_try(|| self.find_sliver_faces(topology, context)).map(Vec::as_slice)
    }

    fn find_sliver_faces(&self, topology: &Topology, context: &Context) -> Result<Vec<SliverFace>> {
        // Most meshes show by the directions of their slivers that they have no such face, and are spared finding
        // faces.
        let (mut slivers, mut by_direction) = (Vec::new(), [0; 512]);
        for index in self.rings.triangles() {
            context.check()?;
            let [a, b, c] = topology.triangle(index);
            let scale = math::unit_scale(math::max_abs(&(b - a)));
            let (u, v) = ((b - a) * scale, (c - a) * scale);
            let (normal, squared) = (u.cross(&v), math::max(u.norm_squared(), v.norm_squared()));
            let size = math::max_abs(&normal);
            if size > 0.0 && SLIVER * size < squared {
                // A face may straddle two cells, which the count below allows for.
                let cell = normal.map(|x| (x.abs() / size * 7.3 + 0.4) as usize);
                by_direction[64 * cell.x + 8 * cell.y + cell.z] += 1;
                slivers.try_push(index)?;
            }
        }
        if by_direction.iter().all(|&count| 2 * count < MANY_SLIVERS) {
            return Ok(Vec::new());
        }
        let faces = self.faces(topology, context)?;
        let mut by_face = memory::collect(slivers.iter().map(|&index| [faces.of(index), index]))?;
        sort::pairs(&mut by_face)?;
        let large = by_face.chunk_by(|a, b| a[0] == b[0]).filter(|members| members.len() >= MANY_SLIVERS);
        memory::collect(large.filter_map(|members| {
            let boxes = members.iter().map(|member| Aabb::of_triangle(&topology.triangle(member[1])));
            let ([number, first], bounds) = (members[0], boxes.fold(Aabb::EMPTY, |all, one| all.union(&one)));
            Some(SliverFace { number, normal: faces.normal(number)?, point: topology.triangle(first)[0], bounds })
        }))
    }
}

pub struct FlatFaces {
    /// By triangle. It is past the end for one that does not count, or has no area.
    face_of: Vec<u32>,
    /// By face: the mean normal, of unit length.
    normals: Vec<Vec3>,
}

impl FlatFaces {
    fn new(solid: &Solid, topology: &Topology, context: &Context) -> Result<Self> {
        let mut faces = Self { face_of: memory::filled(topology.indices.len(), u32::MAX)?, normals: Vec::new() };
        let mut stack = Vec::new();
        for first in solid.rings.triangles() {
            let is_new = faces.face_of[first as usize] == u32::MAX;
            let Some(normal) = is_new.then(|| math::rough_normal(&topology.triangle(first))).flatten() else {
                continue;
            };
            let [a, b, _] = topology.triangle(first);
            let (number, scale, mut sum) =
                (faces.normals.len() as u32, math::unit_scale(math::max_abs(&(b - a))), Vec3::zeros());
            faces.face_of[first as usize] = number;
            stack.try_push(first)?;
            while let Some(triangle) = stack.pop() {
                context.check()?;
                let [a, b, c] = topology.triangle(triangle);
                let area = ((b - a) * scale).cross(&((c - a) * scale));
                sum += area * area.dot(&normal).signum();
                for other in
                    HalfEdge::of(triangle).into_iter().filter_map(|edge| solid.rings.twin(edge)).map(HalfEdge::triangle)
                {
                    let is_coplanar = || {
                        math::rough_normal(&topology.triangle(other))
                            .is_some_and(|own| own.dot(&normal).abs() >= COPLANAR)
                    };
                    if faces.face_of[other as usize] == u32::MAX && is_coplanar() {
                        faces.face_of[other as usize] = number;
                        stack.try_push(other)?;
                    }
                }
            }
            faces.normals.try_push(math::unit(&sum).filter(|mean| mean.dot(&normal) >= COPLANAR).unwrap_or(normal))?;
        }
        Ok(faces)
    }

    /// The number of a triangle's face.
    pub fn of(&self, triangle: u32) -> u32 {
        self.face_of[triangle as usize]
    }

    /// It may point to either side.
    pub fn normal(&self, face: u32) -> Option<Vec3> {
        self.normals.get(face as usize).copied()
    }
}
