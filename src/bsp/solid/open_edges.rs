//! The diagnosis of a mesh that is not closed.

use crate::mesh::Topology;
use crate::runtime::error::{Result, fail};
use crate::runtime::{memory, sort};

/// Accepts a closed mesh. For an open one, the error names the first edge that is not cancelled, and the likely cause.
pub fn check(topology: &Topology) -> Result<()> {
    if topology.is_closed()? {
        return Ok(());
    }
    // Each use of an edge: its ends in order, the triangle, the corner that it starts from, and which way it runs.
    let uses = topology.indices.iter().zip(0u32..).flat_map(|(corners, triangle)| {
        (0..3u8).map(move |corner| {
            let (from, to) = (corners[usize::from(corner)], corners[usize::from(corner + 1) % 3]);
            ([from.min(to), from.max(to)], triangle, corner, from.cmp(&to) as i8)
        })
    });
    let mut uses = memory::collect(uses)?;
    sort::by(&mut uses, Ord::cmp)?;
    let open =
        || uses.chunk_by(|a, b| a.0 == b.0).filter(|edge| edge.iter().map(|one| i64::from(one.3)).sum::<i64>() != 0);
    let first = open().min_by_key(|edge| (edge[0].1, edge[0].2)).expect("an open mesh has an open edge");
    let (_, triangle, corner, _) = first[0];
    let cause = match first.len() {
        1 => "borders a hole, a crack or a T-junction",
        2 => "runs the same way in the next triangle, so one of the two is flipped",
        _ => "is shared by several triangles that do not pair up",
    };
    fail!(
        Invalid,
        "mesh: is not closed: {} edges are not cancelled by opposite ones; the one from corner {corner} of triangle \
         {triangle} {cause}",
        open().count()
    )
}
