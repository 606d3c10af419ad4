//! The triangles around each edge.

use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;

const NONE: u32 = u32::MAX;

/// One triangle's use of an edge, from one of its corners to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfEdge(u32);

impl HalfEdge {
    #[inline(always)]
    pub fn of(triangle: u32) -> [Self; 3] {
        [Self(3 * triangle), Self(3 * triangle + 1), Self(3 * triangle + 2)]
    }

    #[inline(always)]
    pub fn triangle(self) -> u32 {
        self.0 / 3
    }

    /// The vertices at its start and its end, and the triangle's third one.
    #[inline(always)]
    pub fn vertices(self, topology: &Topology) -> [u32; 3] {
        let [a, b, c] = topology.indices[self.0 as usize / 3];
        [[a, b, c], [b, c, a], [c, a, b]][self.0 as usize % 3]
    }

    #[inline(always)]
    pub fn start(self, topology: &Topology) -> u32 {
        topology.indices.as_flattened()[self.0 as usize]
    }

    /// 1 if it runs from the lower vertex to the higher, and otherwise -1.
    pub fn direction(self, topology: &Topology) -> i32 {
        let [start, end, _] = self.vertices(topology);
        if start < end { 1 } else { -1 }
    }
}

/// Whether a triangle's vertices are three different ones.
#[inline(always)]
pub fn is_proper([a, b, c]: [u32; 3]) -> bool {
    a != b && b != c && c != a
}

/// The half-edges of each edge, linked in a cycle.
pub struct EdgeRings {
    next: Vec<u32>,
    /// Whether some edge has more than two triangles.
    pub has_junctions: bool,
    /// Whether some edge has just two triangles, and they have the same third vertex.
    pub has_folds: bool,
}

impl EdgeRings {
    /// Of the triangles that are `included`, which must be proper.
    pub fn new(topology: &Topology, included: &[bool], context: &Context) -> Result<Self> {
        let mut rings =
            Self { next: memory::filled(3 * included.len(), NONE)?, has_junctions: false, has_folds: false };
        // By the higher end of an edge: the lower end that it was last seen from, a half-edge, and its third vertex.
        let mut seen = memory::filled(topology.vertices.len(), [NONE; 3])?;
        for vertex in 0..topology.vertices.len() as u32 {
            context.check()?;
            for &triangle in topology.vertex_triangles.at(vertex as usize) {
                if !included[triangle as usize] {
                    continue;
                }
                let corners = topology.indices[triangle as usize];
                let own = usize::from(corners[1] == vertex) + 2 * usize::from(corners[2] == vertex);
                let (after, before) = ([1, 2, 0][own], [2, 0, 1][own]);
                for (from, other, apex) in
                    [(own, corners[after], corners[before]), (before, corners[before], corners[after])]
                {
                    if other < vertex {
                        continue;
                    }
                    let (edge, [lower, first, first_apex]) = (3 * triangle + from as u32, seen[other as usize]);
                    if lower == vertex {
                        let second = std::mem::replace(&mut rings.next[first as usize], edge);
                        rings.next[edge as usize] = second;
                        rings.has_junctions |= second != first;
                        rings.has_folds |= apex == first_apex;
                    } else {
                        (seen[other as usize], rings.next[edge as usize]) = ([vertex, edge, apex], edge);
                    }
                }
            }
        }
        Ok(rings)
    }

    #[inline(always)]
    pub fn has(&self, triangle: u32) -> bool {
        self.next[3 * triangle as usize] != NONE
    }

    pub fn triangles(&self) -> impl Iterator<Item = u32> {
        (0..(self.next.len() / 3) as u32).filter(|&triangle| self.has(triangle))
    }

    /// A half-edge on the border of a hole is its own.
    #[inline(always)]
    pub fn next(&self, edge: HalfEdge) -> HalfEdge {
        HalfEdge(self.next[edge.0 as usize])
    }

    /// The other half-edge of an edge that has exactly two.
    #[inline(always)]
    pub fn twin(&self, edge: HalfEdge) -> Option<HalfEdge> {
        Some(self.next(edge)).filter(|&other| other != edge && self.next(other) == edge)
    }

    /// All half-edges of an edge, from the given one on.
    pub fn around(&self, first: HalfEdge) -> impl Iterator<Item = HalfEdge> {
        let next = move |&edge: &HalfEdge| Some(self.next(edge)).filter(|&next| next != first && next.0 != NONE);
        std::iter::successors(Some(first), next)
    }

    /// One half-edge of each edge. A ring runs from higher to lower triangles, and rises only once.
    pub fn edges(&self) -> impl Iterator<Item = HalfEdge> {
        self.next.iter().zip(0..).filter(|&(&next, edge)| next != NONE && next >= edge).map(|item| HalfEdge(item.1))
    }

    /// One half-edge of each edge with more than two triangles.
    pub fn junctions(&self) -> impl Iterator<Item = HalfEdge> {
        let count = if self.has_junctions { usize::MAX } else { 0 };
        self.edges().take(count).filter(|&edge| self.next(self.next(edge)) != edge)
    }
}
