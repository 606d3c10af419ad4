//! Takes a shell that is joined at non-manifold edges apart into closed chains, since its cells may overlap.

use super::boundary::Boundary;
use super::edges::HalfEdge;
use super::skin::united;
use crate::boolean::{Facet, Mass};
use crate::math::pow2;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use rustc_hash::FxHashMap;

/// The boundary of the union of the cells that these triangles of one shell enclose, with these weights.
pub fn union(boundary: Boundary, triangles: &[u32], weight_of: &dyn Fn(u32) -> i8) -> Result<Vec<Facet>> {
    let copies = &boundary.solid.shells.copies;
    let is_shared =
        |at: u32| copies.total(at) > copies.net(at).abs() && i32::from(weight_of(at)).abs() <= copies.net(at).abs();
    let mut may_overlap = false;
    if triangles.iter().any(|&at| is_shared(at)) {
        for &at in triangles.iter().filter(|&&at| weight_of(at) != 0) {
            may_overlap = may_overlap || boundary.parts(at)?.is_some();
        }
    }
    let read = |has_pair: &dyn Fn(u32) -> bool| {
        united(
            grow(boundary, triangles, &|at| Stock { weight: weight_of(at), has_pair: has_pair(at) })?,
            boundary.context,
        )
    };
    let joined = read(&|_| false)?;
    if !may_overlap {
        return Ok(joined);
    }
    // The faces that cells share cancel, and so make one cell of them, which matters if they also overlap. Either way,
    // cells that are wrongly joined count their overlap twice, so the smaller reading is the better.
    let (parted, volume) = (read(&is_shared)?, |facets: &[Facet]| Mass::of(facets.iter()).volume());
    Ok(if volume(&parted) < volume(&joined) * (1.0 - pow2(-30)) { parted } else { joined })
}

/// What is left of a triangle.
#[derive(Clone, Copy, Default)]
struct Stock {
    weight: i8,
    /// Whether it may also be taken once for each side.
    has_pair: bool,
}

/// Each chain grows across manifold edges first, and across another only if that is still open. Edges at which it has a
/// choice come last, since a wrong one would join two cells.
fn grow(boundary: Boundary, triangles: &[u32], stock_of: &dyn Fn(u32) -> Stock) -> Result<Vec<Vec<Facet>>> {
    let Boundary { solid, topology, context, .. } = boundary;
    let (mut stocks, mut members) = (FxHashMap::<u32, Stock>::default(), FxHashMap::<u32, i8>::default());
    memory::reserve(&mut stocks, triangles.len())?;
    stocks.extend(triangles.iter().map(|&at| (at, stock_of(at))));
    let (mut cycles, mut firsts) = (Vec::new(), memory::collect(triangles.iter().rev().copied())?);
    while let Some(&first) = firsts.last() {
        if stocks[&first].weight == 0 {
            firsts.pop();
            continue;
        }
        let (mut cycle, mut edges) = (Vec::new(), [const { Vec::new() }; 3]);
        let mut next = Some((first, stocks[&first].weight.signum()));
        members.clear();
        while let Some((source, weight)) = next.take() {
            context.check()?;
            let stock = stocks.get_mut(&source).expect("only what is in stock is taken");
            if stock.weight.signum() != weight {
                stock.has_pair = false;
                firsts.try_push(source)?;
            }
            stock.weight = stock.weight.saturating_sub(weight);
            memory::reserve(&mut members, 1)?;
            *members.entry(source).or_default() += weight;
            cycle.try_push(Facet { corners: topology.triangle(source), weight, source })?;
            for edge in HalfEdge::of(source) {
                edges[usize::from(solid.rings.twin(edge).is_none())].try_push(edge)?;
            }
            while next.is_none()
                && let Some((rank, edge)) = (0..3).find_map(|rank| Some((rank, edges[rank].pop()?)))
            {
                let balance = solid.rings.balance(topology, edge, |at| members.get(&at).copied().unwrap_or(0));
                let closing = |other: HalfEdge| {
                    let weight = -(i64::from(other.direction(topology)) * balance).signum() as i8;
                    let stock = stocks.get(&other.triangle())?;
                    (weight != 0 && (stock.weight.signum() == weight || stock.has_pair))
                        .then_some((other.triangle(), weight))
                };
                let all = || solid.rings.around(edge).filter_map(closing);
                // A cycle that has a triangle twice winds twice around what is behind it.
                let fresh = || all().filter(|other| !members.contains_key(&other.0));
                // A shared face ends a cell. Otherwise, the triangles of one are mostly stored together.
                let order = |other: &(u32, i8)| (!stock_of(other.0).has_pair, other.0.abs_diff(edge.triangle()));
                next = fresh().min_by_key(order).or_else(|| all().next());
                if rank < 2 && fresh().nth(1).is_some() {
                    next = None;
                    edges[2].try_push(edge)?;
                }
            }
        }
        cycles.try_push(cycle)?;
    }
    Ok(cycles)
}
