//! The faces of a convex polytope that grows by one vertex at a time. It holds no geometry: the caller says which
//! faces a new vertex sees, and must say so exactly, or they might not form a disc.

use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use std::ops::Range;

/// The edge that leaves one corner of a face.
#[derive(Clone, Copy)]
struct Edge(u32);

impl Edge {
    #[inline(always)]
    fn new(face: usize, corner: usize) -> Self {
        Self((4 * face + corner) as u32)
    }

    #[inline(always)]
    fn face(self) -> usize {
        self.0 as usize / 4
    }

    /// The corner that is `ahead` steps after the edge's start.
    #[inline(always)]
    fn corner(self, ahead: usize) -> usize {
        [0, 1, 2, 0, 1, 2][self.0 as usize % 4 + ahead]
    }
}

#[derive(Clone, Copy)]
pub struct Face<T> {
    /// The vertex numbers, anticlockwise from outside.
    pub corners: [u32; 3],
    twins: [Edge; 3],
    pub is_removed: bool,
    /// The caller's data, which starts as the default.
    pub data: T,
}

impl<T> Face<T> {
    /// The face across the edge that leaves `corner`.
    pub fn neighbour(&self, corner: usize) -> usize {
        self.twins[corner].face()
    }
}

/// A half-edge mesh whose faces keep their numbers: a removed one is only marked.
pub struct Polytope<T> {
    faces: Vec<Face<T>>,
    pending: Vec<Edge>,
}

impl<T: Default> Polytope<T> {
    /// The initial tetrahedron. Corner `d` must lie below the plane of `a`, `b`, `c`.
    #[inline(always)]
    pub fn tetrahedron([a, b, c, d]: [u32; 4], capacity: usize) -> Result<Self> {
        let face = |corners, twins: [(usize, usize); 3]| Face {
            corners,
            twins: twins.map(|(face, corner)| Edge::new(face, corner)),
            is_removed: false,
            data: T::default(),
        };
        let mut faces = memory::with_capacity(capacity.max(4))?;
        faces.extend([
            face([a, b, c], [(1, 0), (2, 0), (3, 0)]),
            face([b, a, d], [(0, 0), (3, 2), (2, 1)]),
            face([c, b, d], [(0, 1), (1, 2), (3, 1)]),
            face([a, c, d], [(0, 2), (2, 2), (1, 1)]),
        ]);
        Ok(Self { faces, pending: memory::with_capacity(32)? })
    }

    #[inline(always)]
    pub fn faces(&self) -> &[Face<T>] {
        &self.faces
    }

    #[inline(always)]
    pub fn set_data(&mut self, face: usize, data: T) {
        self.faces[face].data = data;
    }

    /// Replaces the faces that `vertex` sees, of which `seen` is one, by a cone. Returns the new faces.
    #[inline(always)]
    pub fn add_vertex(
        &mut self,
        vertex: u32,
        seen: usize,
        mut sees: impl FnMut(usize, &Face<T>) -> bool,
    ) -> Result<Range<usize>> {
        let first = self.faces.len();
        self.faces[seen].is_removed = true;
        let [a, b, c] = self.faces[seen].twins;
        self.pending.extend([c, b, a]);
        // Depth first and anticlockwise, which visits the edges of the horizon in order.
        while let Some(edge) = self.pending.pop() {
            let new = self.faces.len();
            let face = &mut self.faces[edge.face()];
            if face.is_removed {
                continue;
            }
            if sees(edge.face(), face) {
                face.is_removed = true;
                self.pending.try_push(face.twins[edge.corner(2)])?;
                self.pending.try_push(face.twins[edge.corner(1)])?;
            } else {
                face.twins[edge.corner(0)] = Edge::new(new, 0);
                let corners = [face.corners[edge.corner(1)], face.corners[edge.corner(0)], vertex];
                let twins = [edge, Edge::new(new + 1, 2), Edge::new(new - 1, 1)];
                self.faces.try_push(Face { corners, twins, is_removed: false, data: T::default() })?;
            }
        }
        let last = self.faces.len() - 1;
        self.faces[first].twins[2] = Edge::new(last, 1);
        self.faces[last].twins[1] = Edge::new(first, 2);
        Ok(first..last + 1)
    }
}
