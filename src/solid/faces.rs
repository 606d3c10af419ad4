//! The flat faces of a solid: the triangles that hang together and lie in one plane.

use super::{HalfEdge, Solid};
use crate::math::{self, Vec3, pow2};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// The cosine of the most that a triangle is tilted from the first of its face: 0.16°. Slivers in single precision are
/// tilted that much. No answer rests on it, since whoever uses a face's plane measures how far the face is from it.
const COPLANAR: f64 = 1.0 - pow2(-18);

pub struct FlatFaces {
    /// By triangle. It is past the end for one that does not count, or has no area.
    face_of: Vec<u32>,
    /// By face: the mean normal, of unit length.
    normals: Vec<Vec3>,
}

impl FlatFaces {
    pub(super) fn new(solid: &Solid, topology: &Topology, context: &Context) -> Result<Self> {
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
