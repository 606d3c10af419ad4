//! Closes patches that meet at non-manifold edges. The patches that such edges join are a cluster, and it has two
//! readings:
//!
//! - **By cells.** Around each edge, every side of a patch is joined to the side that it faces. The joined sides enclose
//!   cells, whichever way the patches are stored. This is right if no patch passes through another.
//! - **As stored.** Each patch counts as often as it is stored facing one way, with a few mistakes put right: see
//!   `balance`. This is right also for shells that overlap.
//!
//! The stored reading is taken if it shows the cells to be wrong, or holds them all and encloses more. The numbers in this
//! file choose between readings. Whether a reading is closed is a matter of integers.

use super::balance::{Balance, Guess};
use super::edges::EdgeRings;
use super::patches::{Patches, is_flat};
use super::radial_order::sort_around_edge;
use crate::math::{self, Vec3};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::csr::Csr;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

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

/// A patch, and the cells behind it and in front of it.
type Wall = (u32, [usize; 2]);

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
    /// Of the best reading so far.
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
    let walls = memory::collect(open().map(|(_, at)| (at, sides(at))))?;
    find_material(&mut cells, &mut clusters, &cluster_of, &walls);

    for (patch, at) in open() {
        let cluster = &mut clusters[cluster_of[at as usize] as usize];
        cluster.area += patch.area;
        cluster.has_sheets |= patch.border_edges == 0 && sides(at).iter().all(|&cell| !cells[cell].is_material);
    }
    let balance = Balance::new(patches, is_closed, topology, rings, context)?;
    let stored = memory::try_collect(
        [Guess::Shared, Guess::TwoSided, Guess::TwoSidedAndShared]
            .into_iter()
            .map(|guess| balance.solve(guess, context)),
    )?;
    for (reading, weights) in stored.iter().enumerate() {
        let mut volumes = memory::filled(count, Some(0.0))?;
        for (patch, at) in open().filter(|item| item.0.border_edges == 0) {
            let volume = &mut volumes[cluster_of[at as usize] as usize];
            *volume = volume.zip(weights[at as usize]).map(|(sum, weight)| sum + f64::from(weight) * patch.volume);
        }
        let fits = compare(&cells, &cluster_of, &walls, weights)?;
        for ((cluster, volume), fit) in clusters.iter_mut().zip(volumes).zip(fits) {
            let Some(volume) = volume.map(f64::abs).filter(|&volume| !is_flat(volume, cluster.area)) else { continue };
            let is_equal = is_flat(volume - cluster.volume, cluster.area);
            let is_better = match fit {
                Fit::Contradicts if cluster.stored.is_none() => volume > cluster.volume / 2.0,
                _ if cluster.has_sheets => is_equal || volume > cluster.volume,
                Fit::Differs => false,
                Fit::Contradicts | Fit::Covers => !is_equal && volume > cluster.volume,
            };
            if is_better {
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

fn find_material(cells: &mut [Cell], clusters: &mut [Cluster], cluster_of: &[u32], walls: &[Wall]) {
    for (number, cell) in cells.iter_mut().enumerate().filter(|item| item.1.volume < 0.0 && !item.1.is_flat()) {
        cell.is_outside = true;
        let outside = &mut clusters[cluster_of[number / 2] as usize].outside;
        *outside = if cell.volume < outside.volume { *cell } else { *outside };
    }
    // Faces lie on each other a few deep at most.
    for _ in 0..4 {
        for [from, to] in walls.iter().flat_map(|&(_, [behind, ahead])| [[behind, ahead], [ahead, behind]]) {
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

/// How a closed reading of a cluster compares with its cells.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    /// It winds around the cells of material, all the same way, and around no others.
    Covers,
    Differs,
    /// It gives some cell two winding numbers. So that is no true cell, and patches pass through each other.
    Contradicts,
}

/// The fit of each cluster, where its patches have these weights.
fn compare(cells: &[Cell], cluster_of: &[u32], walls: &[Wall], weights: &[Option<i8>]) -> Result<Vec<Fit>> {
    let steps = || {
        walls.iter().flat_map(|&(patch, [behind, ahead])| {
            let weight = i32::from(weights[patch as usize].unwrap_or(0));
            [(ahead as u32, (behind as u32, weight)), (behind as u32, (ahead as u32, -weight))]
        })
    };
    let (steps, mut windings) = (Csr::new(cells.len(), steps)?, memory::filled(cells.len(), None)?);
    let (mut fits, mut stack) = (memory::filled(cluster_of.len(), Fit::Covers)?, Vec::new());
    let starts = (0..cells.len()).filter(|&cell| cells[cell].is_outside).chain(walls.iter().map(|wall| wall.1[0]));
    for start in starts {
        let (fit, mut sign) = (&mut fits[cluster_of[start / 2] as usize], 0);
        if windings[start].is_none() {
            windings[start] = Some(0);
            stack.try_push((start, 0))?;
        }
        while let Some((cell, winding)) = stack.pop() {
            let sense = i32::signum(winding);
            sign = if sign == 0 && cells[cell].is_material { sense } else { sign };
            let is_expected =
                if cells[cell].is_material { sense != 0 && sense == sign } else { sense == 0 || cells[cell].is_flat() };
            *fit = if !is_expected && *fit == Fit::Covers { Fit::Differs } else { *fit };
            for &(other, step) in steps.at(cell) {
                match windings[other as usize] {
                    Some(known) => *fit = if known == winding + step { *fit } else { Fit::Contradicts },
                    None => {
                        windings[other as usize] = Some(winding + step);
                        stack.try_push((other as usize, winding + step))?;
                    }
                }
            }
        }
    }
    Ok(fits)
}
