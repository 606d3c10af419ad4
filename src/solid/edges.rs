//! The triangles around each edge.

use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use std::hint::select_unpredictable as select;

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

/// A half-edge, with its two ends and its triangle's third vertex.
#[derive(Clone, Copy, Default)]
struct Incidence {
    lower: u32,
    higher: u32,
    edge: u32,
    apex: u32,
}

/// The half-edges that are linked in one go.
const BATCH: usize = 64;

/// The half-edges of each edge, linked in a cycle.
pub struct EdgeRings {
    next: Vec<u32>,
    /// Whether some edge has more than two triangles.
    pub has_junctions: bool,
    /// Whether two triangles may have the same three vertices, if no edge has more than two.
    pub has_folds: bool,
}

impl EdgeRings {
    /// Of the triangles that are `included`, which must be proper.
    pub fn new(topology: &Topology, included: &[bool], context: &Context) -> Result<Self> {
        let next = memory::filled(3 * included.len(), NONE)?;
        let mut rings = Self { next, has_junctions: false, has_folds: false };
        let mut seen = memory::filled(topology.vertices.len(), Incidence { lower: NONE, ..Incidence::default() })?;
        // Each edge is linked at its lower end. Whether an end is the lower cannot be predicted, so both are written
        // down, and only the lower is counted.
        let (mut waiting, mut count) = ([Incidence::default(); BATCH], 0);
        for lower in 0..topology.vertices.len() as u32 {
            for &triangle in topology.vertex_triangles.at(lower as usize) {
                if !included[triangle as usize] {
                    continue;
                }
                let corners = topology.indices[triangle as usize];
                let own = usize::from(corners[1] == lower) + 2 * usize::from(corners[2] == lower);
                let (after, before) = ([1, 2, 0][own], [2, 0, 1][own]);
                for (from, higher, apex) in
                    [(own, corners[after], corners[before]), (before, corners[before], corners[after])]
                {
                    waiting[count % BATCH] = Incidence { lower, higher, edge: 3 * triangle + from as u32, apex };
                    count += usize::from(higher > lower);
                }
                if count + 2 > BATCH {
                    context.check()?;
                    rings.link(&waiting[..std::mem::take(&mut count)], &mut seen);
                }
            }
        }
        rings.link(&waiting[..count], &mut seen);
        Ok(rings)
    }

    /// Takes half-edges in the order of their lower ends. `seen` has the last at each higher end, but with the first
    /// `edge` of its ring.
    fn link(&mut self, incidences: &[Incidence], seen: &mut [Incidence]) {
        for &new @ Incidence { lower, higher, edge, apex } in incidences {
            let last = &mut seen[higher as usize];
            let is_first = last.lower != lower;
            let (first, second) =
                (select(is_first, edge, last.edge), select(is_first, edge, self.next[last.edge as usize]));
            self.has_junctions |= second != first;
            self.has_folds |= !is_first & (apex == last.apex);
            (self.next[first as usize], self.next[edge as usize]) = (edge, second);
            *last = Incidence { edge: first, ..new };
        }
    }

    /// The rings of those of its triangles that are `included`.
    pub fn subset(&self, included: &[bool]) -> Result<Self> {
        let mut next = memory::filled(self.next.len(), NONE)?;
        for edge in self.triangles().filter(|&triangle| included[triangle as usize]).flat_map(HalfEdge::of) {
            next[edge.0 as usize] =
                self.around(edge).skip(1).find(|other| included[other.triangle() as usize]).unwrap_or(edge).0;
        }
        let mut rings = Self { next, has_junctions: true, has_folds: self.has_folds };
        let has_junctions = rings.junctions().next().is_some();
        rings.has_junctions = has_junctions;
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

    /// How often an edge is run from its lower vertex to its higher, less the other way, where each triangle counts
    /// `weight` times. It is 0 if the edge is cancelled.
    pub fn balance(&self, topology: &Topology, edge: HalfEdge, weight: impl Fn(u32) -> i8) -> i64 {
        self.around(edge).map(|other| i64::from(other.direction(topology)) * i64::from(weight(other.triangle()))).sum()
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
