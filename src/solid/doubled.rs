//! Triangles that are stored more than once, in either winding. Only the first of each counts.

use super::edges::{EdgeRings, HalfEdge, is_proper};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Copies {
    /// By first triangle: the copies that face its way, itself included, less those that face the other. Empty if
    /// no triangle is repeated.
    net: Vec<i32>,
    pub repeat_count: usize,
}

impl Copies {
    /// 0 for a triangle that is stored once for each side, or once for each of two shells that share it.
    #[inline(always)]
    pub fn net(&self, triangle: u32) -> i32 {
        self.net.get(triangle as usize).copied().unwrap_or(1)
    }
}

/// The edge rings of the proper triangles that repeat no earlier one.
pub fn remove(topology: &Topology, context: &Context) -> Result<(EdgeRings, Copies)> {
    let mut included = memory::collect(topology.indices.iter().map(|&corners| is_proper(corners)))?;
    let rings = EdgeRings::new(topology, &included, context)?;
    if !rings.has_junctions && !rings.has_folds {
        return Ok((rings, Copies::default()));
    }
    let mut copies = Copies { net: memory::filled(included.len(), 1)?, repeat_count: 0 };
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
            copies.net[first as usize] += winding * first_winding;
            copies.repeat_count += 1;
            included[triangle as usize] = false;
        }
    }
    match copies.repeat_count {
        0 => Ok((rings, Copies::default())),
        _ => Ok((EdgeRings::new(topology, &included, context)?, copies)),
    }
}
