//! Shells that share a face of which one has a hole.
//!
//! The face is stored once for each of them but counts once, so the closed shell takes it and leaves the other a
//! second, much larger hole. Such shells are read as they are stored instead: as one open shell, in which the face
//! cancels.

use super::edges::EdgeRings;
use super::shells::{Role, Shells};
use crate::math::Aabb;
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The shells that hang together by edges.
#[derive(Clone, Copy, Default)]
struct Group {
    /// As the shells are now, and as they are stored.
    open_edges: [u64; 2],
    closed_volume: f64,
    stored_volume: f64,
}

/// Call it before any shell is turned over.
pub fn reopen(
    shells: &mut Shells,
    bounds: &Aabb,
    topology: &Topology,
    rings: &EdgeRings,
    context: &Context,
) -> Result<()> {
    if shells.copies.repeat_count == 0
        || !rings.has_junctions
        || shells.list.iter().all(|shell| shell.role != Role::Open)
    {
        return Ok(());
    }
    let mut group_of = DisjointSets::new(shells.list.len())?;
    for edge in rings.edges() {
        rings
            .around(edge)
            .for_each(|other| group_of.unite(shells.number_of(edge.triangle()), shells.number_of(other.triangle())));
    }
    let (group_of, mut groups) = (group_of.into_sets(), memory::filled(shells.list.len(), Group::default())?);
    let stored = |shells: &Shells, triangle: u32| shells.copies.net(triangle).clamp(-127, 127) as i8;
    for edge in rings.edges() {
        context.check()?;
        let group = &mut groups[group_of[shells.number_of(edge.triangle()) as usize] as usize];
        group.open_edges[0] +=
            rings.balance(topology, edge, |triangle| shells.weights[triangle as usize]).unsigned_abs();
        group.open_edges[1] += rings.balance(topology, edge, |triangle| stored(shells, triangle)).unsigned_abs();
    }
    let (centre, scale) = (bounds.centre(), bounds.unit_scale());
    let mut volumes = memory::filled(shells.list.len(), 0.0)?;
    for triangle in rings.triangles() {
        let [a, b, c] = topology.triangle(triangle).map(|corner| (corner - centre) * scale);
        volumes[shells.number_of(triangle) as usize] +=
            f64::from(stored(shells, triangle)) * a.dot(&(b - a).cross(&(c - a))) / 6.0;
    }
    for (at, shell) in shells.list.iter().enumerate() {
        groups[group_of[at] as usize].stored_volume += volumes[at];
        groups[group_of[at] as usize].closed_volume += if shell.role == Role::Open { 0.0 } else { shell.volume.abs() };
    }

    // What is stored for each side cancels altogether. It then has no open edges, and no volume.
    let is_better = |shell: u32| {
        let Group { open_edges: [now, as_stored], closed_volume, stored_volume } =
            groups[group_of[shell as usize] as usize];
        0 < as_stored && as_stored < now && stored_volume.abs() > 0.75 * closed_volume
    };
    for triangle in rings.triangles() {
        if is_better(shells.number_of(triangle)) {
            shells.weights[triangle as usize] = stored(shells, triangle);
        }
    }
    for (at, shell) in shells.list.iter_mut().enumerate().filter(|item| is_better(item.0 as u32)) {
        (shell.role, shell.volume, shell.is_compound) = (Role::Open, volumes[at], true);
    }
    Ok(())
}
