//! Closes patches that meet at non-manifold edges. The patches that such edges join are a cluster, and it has two
//! readings:
//!
//! - **By cells.** Around each edge, every side of a patch is joined to the side that it faces. The joined sides enclose
//!   cells, whichever way the patches are stored. This is right if no patch passes through another.
//! - **As stored.** Each patch counts as often as it is stored facing one way, with a few mistakes put right: see
//!   `balance`. This is right also for shells that overlap.
//!
//! The stored reading is taken only if it is closed and encloses more. The numbers in this file choose
//! between readings. Whether a reading is closed is a matter of integers.

use super::balance::Balance;
use super::edges::EdgeRings;
use super::patches::{JunctionUse, Patches, is_flat};
use crate::math::{self, Vec3, pow2};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// Triangles that leave an edge at angles closer than about this lie on each other. That allows for single precision.
const SAME_ANGLE: f64 = pow2(-13);

/// What becomes of a patch.
#[derive(Clone, Copy)]
pub enum Reading {
    /// Counted `weight` times, it is part of the closed shell of a cluster, which has so many `cells` of material.
    Closed { cluster: u32, weight: i8, cells: u32 },
    /// It is an open shell.
    Open,
    /// It is part of a sheet whose two sides are cut into different triangles. Those that face along `normal` count.
    TwoSided { normal: Vec3 },
}

/// Cells are known by one of their sides, and sides are numbered by patch.
fn back(patch: u32) -> u32 {
    2 * patch
}

fn front(patch: u32) -> u32 {
    2 * patch + 1
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Negative for the space around a cluster.
    volume: f64,
    area: f64,
    /// Of all copies of its walls, and of the faces that lie on them.
    stored_area: f64,
    /// The area that faces out of it, less the area that faces into it.
    vote: f64,
    /// Whether it is the space around the cluster, or a flat cell next to that.
    is_outside: bool,
    is_next_to_outside: bool,
    is_material: bool,
}

impl Cell {
    fn is_flat(&self) -> bool {
        is_flat(self.volume, self.area)
    }
}

#[derive(Clone, Copy, Default)]
struct Cluster {
    /// The space around it.
    outside: Cell,
    cells: u32,
    area: f64,
    /// The greatest so far.
    volume: f64,
    /// Whether its cells leave a patch without a border as a sheet.
    has_sheets: bool,
    /// Which of the stored readings is better than its cells.
    stored: Option<usize>,
}

impl Cluster {
    /// Whether a cell within is empty, like a room: its walls face into it, and are stored no more often than the outer
    /// ones. Those between two bodies of material are stored once for each.
    fn is_void(&self, cell: &Cell) -> bool {
        let Cell { vote, area, stored_area, .. } = self.outside;
        cell.vote * vote > 0.0 && cell.stored_area * area < 1.5 * stored_area * cell.area
    }
}

/// The reading of each patch that is not closed by itself.
pub fn read(
    patches: &Patches,
    is_closed: &[bool],
    topology: &Topology,
    rings: &EdgeRings,
    context: &Context,
) -> Result<Vec<Option<Reading>>> {
    let count = patches.list.len();
    let open = || patches.list.iter().zip(0u32..).filter(|item| !is_closed[item.1 as usize]);
    let uses = |edge| patches.at(topology, rings, edge).filter(|used| !is_closed[used.patch as usize]);

    let (mut cluster_of, mut cell_of) = (DisjointSets::new(count)?, DisjointSets::new(2 * count)?);
    open().filter(|item| item.0.border_edges > 0).for_each(|(_, at)| cell_of.unite(back(at), front(at)));
    let mut fan = Vec::new();
    for edge in rings.junctions() {
        context.check()?;
        sort_around_edge(&mut uses(edge), topology, &mut fan)?;
        for (at, (_, first)) in fan.iter().enumerate() {
            // A triangle that runs along the edge faces the way in which angles grow.
            let (_, second) = fan[(at + 1) % fan.len()];
            let ahead = if first.direction > 0 { front(first.patch) } else { back(first.patch) };
            cell_of.unite(ahead, if second.direction > 0 { back(second.patch) } else { front(second.patch) });
            cluster_of.unite(first.patch, second.patch);
        }
    }
    let (cluster_of, cell_of) = (cluster_of.into_sets(), cell_of.into_sets());
    let sides = |patch: u32| [back(patch), front(patch)].map(|side| cell_of[side as usize] as usize);

    let (mut cells, mut clusters) =
        (memory::filled(2 * count, Cell::default())?, memory::filled(count, Cluster::default())?);
    for (patch, at) in open() {
        for (cell, sign) in sides(at).into_iter().zip([1.0, -1.0]) {
            cells[cell].volume += sign * patch.volume;
            cells[cell].area += patch.area;
            cells[cell].vote += sign * patch.area;
        }
    }
    for (patch, at) in open() {
        for [own, beyond] in [sides(at), [sides(at)[1], sides(at)[0]]] {
            cells[own].stored_area += patch.stored_area * if cells[beyond].is_flat() { 2.0 } else { 1.0 };
        }
    }
    find_material(&mut cells, &mut clusters, &cluster_of, &memory::collect(open().map(|item| sides(item.1)))?);

    for (patch, at) in open() {
        let cluster = &mut clusters[cluster_of[at as usize] as usize];
        cluster.area += patch.area;
        cluster.has_sheets |= patch.border_edges == 0 && sides(at).iter().all(|&cell| !cells[cell].is_material);
    }
    let balance = Balance::new(patches, is_closed, topology, rings, context)?;
    let stored = [balance.solve(0, context)?, balance.solve(1, context)?];
    for (reading, weights) in stored.iter().enumerate() {
        let mut volumes = memory::filled(count, Some(0.0))?;
        for (patch, at) in open().filter(|item| item.0.border_edges == 0) {
            let volume = &mut volumes[cluster_of[at as usize] as usize];
            *volume = volume.zip(weights[at as usize]).map(|(sum, weight)| sum + f64::from(weight) * patch.volume);
        }
        for (cluster, volume) in clusters.iter_mut().zip(volumes) {
            let Some(volume) = volume.map(f64::abs).filter(|&volume| !is_flat(volume, cluster.area)) else { continue };
            let is_equal = is_flat(volume - cluster.volume, cluster.area);
            if is_equal && cluster.has_sheets || !is_equal && volume > cluster.volume {
                (cluster.stored, cluster.volume, cluster.has_sheets) = (Some(reading), volume, false);
            }
        }
    }

    let mut readings = memory::filled(count, None)?;
    for (patch, at) in open() {
        let number = cluster_of[at as usize];
        let (cluster, [behind, ahead]) = (&clusters[number as usize], sides(at));
        let closed = |weight| Reading::Closed { cluster: number, weight, cells: cluster.cells.max(1) };
        readings[at as usize] = Some(match [behind, ahead].map(|cell| cells[cell].is_material) {
            _ if patch.border_edges > 0 => Reading::Open,
            _ if cluster.stored.is_some() => {
                closed(cluster.stored.and_then(|reading| stored[reading][at as usize]).unwrap_or(0))
            }

            // With material on neither side, it is left as a sheet.
            [false, false] => {
                let inner = if cells[behind].area < cells[ahead].area { behind } else { ahead };
                let normal = math::rough_normal(&topology.triangle(patches.list[inner / 2].first_triangle));
                let normal = normal.filter(|_| behind != ahead && cells[inner].is_flat());
                normal.map_or(Reading::Open, |normal| Reading::TwoSided { normal })
            }
            // The shell faces as most of its outer walls do.
            [behind, ahead] => {
                closed((i8::from(behind) - i8::from(ahead)) * if cluster.outside.vote > 0.0 { -1 } else { 1 })
            }
        });
    }
    Ok(readings)
}

/// A cell next to the outside is material. Any other is too, unless it is void.
/// `walls` holds the two cells of each patch.
fn find_material(cells: &mut [Cell], clusters: &mut [Cluster], cluster_of: &[u32], walls: &[[usize; 2]]) {
    for (number, cell) in cells.iter_mut().enumerate().filter(|item| item.1.volume < 0.0 && !item.1.is_flat()) {
        cell.is_outside = true;
        let outside = &mut clusters[cluster_of[number / 2] as usize].outside;
        *outside = if cell.volume < outside.volume { *cell } else { *outside };
    }
    // Faces lie on each other a few deep at most.
    for _ in 0..4 {
        for [from, to] in walls.iter().flat_map(|&[behind, ahead]| [[behind, ahead], [ahead, behind]]) {
            if cells[from].is_outside {
                cells[to].is_next_to_outside = true;
                cells[to].is_outside |= cells[to].is_flat();
            }
        }
    }
    for (number, cell) in cells.iter_mut().enumerate().filter(|item| item.1.volume > 0.0 && !item.1.is_flat()) {
        let cluster = &mut clusters[cluster_of[number / 2] as usize];
        cell.is_material = cell.is_next_to_outside || !cluster.is_void(cell);
        if cell.is_material {
            cluster.cells += 1;
            cluster.volume += cell.volume;
        }
    }
}

/// Fills `fan` in the order of angles about the edge, as it runs from its lower vertex to its higher.
///
/// Triangles that lie on each other are ordered as if each patch had sunk behind itself, the later ones farther. Two
/// patches are then in the same order at all their edges.
fn sort_around_edge(
    uses: &mut dyn Iterator<Item = JunctionUse>,
    topology: &Topology,
    fan: &mut Vec<(f64, JunctionUse)>,
) -> Result<()> {
    fan.clear();
    let mut axes = None;
    for used in uses {
        let [start, end, apex] = used.edge.vertices(topology);
        let [low, high, apex] = [start.min(end), start.max(end), apex].map(|vertex| topology.vertices[vertex as usize]);
        let along = math::unit(&(high - low)).unwrap_or_default();
        let normal = math::unit(&along.cross(&(apex - low)));
        axes = axes.or(normal.map(|normal| [normal, along.cross(&normal)]));
        let angle = normal.zip(axes).map_or(0.0, |(normal, [x, y])| pseudo_angle(normal.dot(&x), normal.dot(&y)));
        fan.try_push((if angle > 4.0 - SAME_ANGLE { angle - 4.0 } else { angle }, used))?;
    }
    sort::by(fan, |a, b| a.0.total_cmp(&b.0))?;
    for stack in fan.chunk_by_mut(|a, b| b.0 - a.0 < SAME_ANGLE).filter(|stack| stack.len() > 1) {
        stack.iter_mut().for_each(|(key, used)| *key = -f64::from(used.direction) * f64::from(used.patch + 1));
        sort::by(stack, |a, b| a.0.total_cmp(&b.0))?;
    }
    Ok(())
}

/// Grows from 0 to 4 as the angle of a vector grows by a whole turn.
fn pseudo_angle(x: f64, y: f64) -> f64 {
    let share = x / (x.abs() + y.abs());
    if y >= 0.0 { 1.0 - share } else { 3.0 + share }
}
