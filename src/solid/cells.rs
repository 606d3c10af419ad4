//! Closes patches that meet at non-manifold edges. The patches that such edges join are a cluster, and it has two
//! readings:
//!
//! - **By cells.** Around each edge, every side of a patch is joined to the side that it faces. The joined sides enclose
//!   cells, whichever way the patches are stored. This is right if no patch passes through another.
//! - **As stored.** Each patch counts as often as it is stored facing one way. This is right if the exporter was.
//!
//! The stored reading is taken only if it encloses more and leaves no more edges open. The numbers in this file choose
//! between readings. Whether a reading is closed is a matter of integers.

use super::edges::EdgeRings;
use super::patches::{JunctionUse, Patches};
use crate::math::{self, Vec3, pow2};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// Triangles that leave an edge at angles closer than about this lie on each other. That allows for single precision.
const SAME_ANGLE: f64 = pow2(-13);

/// A cell is flat if its mean thickness is less than about this share of its width.
const FLAT: f64 = pow2(-22);

/// What becomes of a patch.
#[derive(Clone, Copy)]
pub enum Reading {
    /// Counted `weight` times, it is part of the closed shell of a cluster, which has so many `cells` of material.
    Closed { cluster: u32, weight: i8, cells: u32 },
    /// Counted `weight` times, it is an open shell.
    Open { weight: i8 },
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
    /// The area that is stored facing out of it, less the area that is stored facing into it.
    vote: f64,
    /// Whether it is the space around the cluster, or a flat cell next to that.
    is_outside: bool,
    is_next_to_outside: bool,
    is_material: bool,
}

impl Cell {
    fn is_flat(&self) -> bool {
        self.volume.abs() <= FLAT * self.area * self.area.sqrt()
    }
}

/// The totals of a cluster, by cells and as stored.
#[derive(Clone, Copy, Default)]
struct Cluster {
    /// Positive if it faces outwards on the whole.
    facing: f64,
    cells: u32,
    area: f64,
    volumes: [f64; 2],
    open_edges: [u64; 2],
}

impl Cluster {
    fn is_better_as_stored(&self) -> bool {
        let ([by_cells, as_stored], volume) = (self.open_edges, self.volumes[1].abs());
        (as_stored == 0 || as_stored < by_cells) && volume > self.volumes[0] + FLAT * self.area * self.area.sqrt()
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
            cells[cell].vote += sign * patch.area * f64::from(patch.multiplicity().min(1));
        }
    }
    find_material(&mut cells, &mut clusters, &cluster_of, &memory::collect(open().map(|item| sides(item.1)))?);

    // A patch that has material on neither side is left as a sheet.
    let is_material = |patch: u32| sides(patch).map(|cell| cells[cell].is_material);
    let weights = |at: u32| match is_material(at) {
        [false, false] => [1, patches.list[at as usize].multiplicity()],
        [behind, ahead] => [i8::from(behind) - i8::from(ahead), patches.list[at as usize].multiplicity()],
    };
    for (patch, at) in open() {
        let (cluster, weights) = (&mut clusters[cluster_of[at as usize] as usize], weights(at));
        cluster.area += patch.area;
        cluster.volumes[1] += f64::from(weights[1]) * patch.volume;
        (0..2).for_each(|k| cluster.open_edges[k] += u64::from(weights[k] != 0) * u64::from(patch.border_edges));
    }
    for edge in rings.junctions() {
        context.check()?;
        let Some(first) = uses(edge).next() else { continue };
        for k in 0..2 {
            let balance: i64 =
                uses(edge).map(|used| i64::from(used.direction) * i64::from(weights(used.patch)[k])).sum();
            clusters[cluster_of[first.patch as usize] as usize].open_edges[k] += balance.unsigned_abs();
        }
    }

    let mut readings = memory::filled(count, None)?;
    for (_, at) in open() {
        let (number, [by_cells, as_stored]) = (cluster_of[at as usize], weights(at));
        let (cluster, [behind, ahead]) = (&clusters[number as usize], sides(at));
        let closed = |weight| Reading::Closed { cluster: number, weight, cells: cluster.cells.max(1) };
        readings[at as usize] = Some(match is_material(at) {
            _ if cluster.is_better_as_stored() && cluster.open_edges[1] == 0 => closed(as_stored),
            _ if cluster.is_better_as_stored() => Reading::Open { weight: as_stored },
            [false, false] => {
                let inner = if cells[behind].area < cells[ahead].area { behind } else { ahead };
                let normal = math::rough_normal(&topology.triangle(patches.list[inner / 2].first_triangle));
                let normal = normal.filter(|_| behind != ahead && cells[inner].is_flat());
                normal.map_or(Reading::Open { weight: 1 }, |normal| Reading::TwoSided { normal })
            }
            _ => closed(if cluster.facing < 0.0 { -by_cells } else { by_cells }),
        });
    }
    Ok(readings)
}

/// A cell next to the outside is material. Any other is too, unless its walls face into it, as those of a room do.
/// `walls` holds the two cells of each patch.
fn find_material(cells: &mut [Cell], clusters: &mut [Cluster], cluster_of: &[u32], walls: &[[usize; 2]]) {
    for (number, cell) in cells.iter_mut().enumerate().filter(|item| item.1.volume < 0.0 && !item.1.is_flat()) {
        cell.is_outside = true;
        clusters[cluster_of[number / 2] as usize].facing -= cell.vote;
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
        cell.is_material = cell.is_next_to_outside || cell.vote * cluster.facing >= 0.0;
        if cell.is_material {
            cluster.cells += 1;
            cluster.volumes[0] += cell.volume;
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
