//! Triangles that are stored more than once, in either winding. Only the first of each counts.

use super::edges::{EdgeRings, HalfEdge, is_proper};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Copies {
    /// By first triangle: the copies that face its way, itself included, and those that face the other. Empty if no
    /// triangle is repeated.
    counts: Vec<[i32; 2]>,
    pub repeat_count: usize,
}

impl Copies {
    /// 0 for a triangle that is stored once for each side, or once for each of two shells that share it.
    #[inline(always)]
    pub fn net(&self, triangle: u32) -> i32 {
        self.counts.get(triangle as usize).map_or(1, |counts| counts[0] - counts[1])
    }

    #[inline(always)]
    pub fn total(&self, triangle: u32) -> i32 {
        self.counts.get(triangle as usize).map_or(1, |counts| counts[0] + counts[1])
    }
}

/// The edge rings of the proper triangles that repeat no earlier one.
pub fn remove(topology: &Topology, context: &Context) -> Result<(EdgeRings, Copies)> {
    let mut included = memory::collect(topology.indices.iter().map(|&corners| is_proper(corners)))?;
    let rings = EdgeRings::new(topology, &included, context)?;
    if !rings.has_junctions && !rings.has_folds {
        return Ok((rings, Copies::default()));
    }
    let mut copies = Copies { counts: memory::filled(included.len(), [1, 0])?, repeat_count: 0 };
    // By sorted vertices: the first such triangle, and which way round it has them.
    let mut firsts = FxHashMap::<[u32; 3], (u32, i32)>::default();
    for triangle in rings.triangles() {
        context.check()?;
        let edges = HalfEdge::of(triangle);
        let apex = |edge: HalfEdge| edge.vertices(topology)[2];
        if rings.twin(edges[0]).is_some_and(|twin| apex(twin) != apex(edges[0])) {
            continue;
        }
        let [a, b, c] = topology.indices[triangle as usize];
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let winding: i32 = edges.iter().map(|edge| edge.direction(topology)).sum();
        memory::reserve(&mut firsts, 1)?;
        let (first, first_winding) = *firsts.entry([low, a ^ b ^ c ^ low ^ high, high]).or_insert((triangle, winding));
        if first != triangle {
            copies.counts[first as usize][usize::from(winding != first_winding)] += 1;
            copies.repeat_count += 1;
            included[triangle as usize] = false;
        }
    }
    Ok(if copies.repeat_count == 0 { (rings, Copies::default()) } else { (rings.subset(&included)?, copies) })
}

/// The triangles with two equal corners that are no edge or corner of a proper triangle, in order.
pub fn strays(topology: &Topology) -> Result<Vec<u32>> {
    let is_stray = |&(corners, _): &(&[u32; 3], u32)| {
        let fans = corners.map(|vertex| topology.vertex_triangles.at(vertex as usize));
        let smallest = fans.into_iter().min_by_key(|fan| fan.len()).unwrap_or_default();
        let has_all = |other: [u32; 3]| is_proper(other) && corners.iter().all(|vertex| other.contains(vertex));
        // To call one a stray is always safe, so a large fan is not searched to its end.
        !smallest.iter().take(64).any(|&other| has_all(topology.indices[other as usize]))
    };
    let collapsed = topology.indices.iter().zip(0..).filter(|item| !is_proper(*item.0));
    memory::collect(
        collapsed.filter(|item| topology.duplicates.original(item.1) == item.1).filter(is_stray).map(|item| item.1),
    )
}
