//! Open edges as loops, each of which keeps to its own crack or hole.

use crate::math::{self, Vec3, pow2};
use crate::runtime::context::Context;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use rustc_hash::FxHashMap;

/// At the hub of a fan, only so many of the edges that leave it are compared.
const MOST_CHOICES: usize = 16;

/// The edges that no opposite one cancels, as often as they count, sorted.
pub fn uncancelled(edges: impl Iterator<Item = [u32; 2]>) -> Result<Vec<[u32; 2]>> {
    // Each by its lower end, and then its higher end with its direction as the lowest bit. Vertices are below 2^31.
    let undirected = |[from, to]: [u32; 2]| [from.min(to), from.max(to) << 1 | u32::from(from < to)];
    let (mut uses, mut open) = (memory::collect(edges.filter(|edge| edge[0] != edge[1]).map(undirected))?, Vec::new());
    sort::pairs(&mut uses)?;
    for run in uses.chunk_by(|a, b| a[0] == b[0] && a[1] >> 1 == b[1] >> 1) {
        let ([low, high], rising) = ([run[0][0], run[0][1] >> 1], run.iter().filter(|edge| edge[1] & 1 == 1).count());
        let edge = if 2 * rising > run.len() { [low, high] } else { [high, low] };
        (0..rising.abs_diff(run.len() - rising)).try_for_each(|_| open.try_push(edge))?;
    }
    sort::pairs(&mut open).map(|()| open)
}

/// By vertex, the one that it becomes. Those of open edges that share a cell of one of two offset grids are one. The
/// `width` is above 2^-30 of the mesh's size.
pub fn weld(vertices: &[Vec3], edges: &[[u32; 2]], width: f64) -> Result<Vec<u32>> {
    let (mut sets, mut cells) = (DisjointSets::new(vertices.len())?, FxHashMap::default());
    let origin = vertices.first().copied().unwrap_or_default();
    for offset in [0.1353, 0.6353] {
        cells.clear();
        memory::reserve(&mut cells, edges.len())?;
        for vertex in edges.chunk_by(|a, b| a[0] == b[0]).map(|fan| fan[0][0]) {
            // A cast rounds towards zero, so all cells are given positive numbers.
            let cell = ((vertices[vertex as usize] - origin) / width).map(|x| (x + (offset + pow2(30))) as u32);
            let first = *cells.entry((cell.x, cell.y, cell.z)).or_insert(vertex);
            if first != vertex {
                sets.unite(vertex, first);
            }
        }
    }
    Ok(sets.into_sets())
}

/// Where loops meet, each turns back as sharply as it can, and so keeps to its own crack.
pub fn for_each_loop(
    vertices: &[Vec3],
    edges: &[[u32; 2]],
    context: &Context,
    visit: &mut dyn FnMut(&[[u32; 2]]) -> Result<()>,
) -> Result<()> {
    let way = |[from, to]: [u32; 2]| math::unit(&(vertices[to as usize] - vertices[from as usize])).unwrap_or_default();
    let (mut is_used, mut path) = (memory::filled(edges.len(), false)?, Vec::new());
    // By vertex: where the path leaves it.
    let mut places = memory::filled(vertices.len(), usize::MAX)?;
    let mut first_unused = memory::filled(vertices.len(), edges.len())?;
    edges.iter().enumerate().rev().for_each(|(at, edge)| first_unused[edge[0] as usize] = at);
    for first in 0..edges.len() {
        let mut next = Some(first).filter(|&first| !is_used[first]);
        while let Some(at) = next {
            context.check()?;
            let edge @ [from, to] = edges[at];
            (is_used[at], places[from as usize]) = (true, path.len());
            path.try_push(edge)?;
            if let Some(closed) = path.get(places[to as usize]..) {
                visit(closed)?;
                let start = places[to as usize];
                path.drain(start..).for_each(|[from, _]| places[from as usize] = usize::MAX);
            }
            let unused = &mut first_unused[to as usize];
            *unused += (*unused..edges.len()).take_while(|&at| edges[at][0] == to && is_used[at]).count();
            let leaving = (*unused..edges.len()).take_while(|&at| edges[at][0] == to).take(MOST_CHOICES);
            let ahead = |at: usize| path.last().map_or(0.0, |&last| way(last).dot(&way(edges[at])));
            next = leaving.filter(|&at| !is_used[at]).min_by(|&a, &b| ahead(a).total_cmp(&ahead(b)));
        }
    }
    Ok(())
}
