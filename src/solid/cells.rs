//! The cells that patches enclose where they meet at non-manifold edges, and which of those are material.

use super::edges::EdgeRings;
use super::patches::{Patches, is_flat};
use super::radial_order::sort_around_edge;
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::csr::Csr;
use crate::runtime::disjoint_sets::DisjointSets;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// Cells are known by one of their sides, and sides are numbered by patch.
fn back(patch: u32) -> u32 {
    2 * patch
}

fn front(patch: u32) -> u32 {
    2 * patch + 1
}

/// A patch between two cells.
pub struct Wall {
    pub patch: usize,
    /// It is known by its first patch.
    pub cluster: usize,
    /// Behind it and in front of it. They are the same if it has a border.
    cells: [usize; 2],
}

impl Wall {
    fn both_ways(&self) -> [[usize; 2]; 2] {
        [self.cells, [self.cells[1], self.cells[0]]]
    }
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
pub struct Cluster {
    /// The space around it.
    outside: Cell,
    pub material_cells: u32,
    /// Of those cells.
    pub volume: f64,
}

impl Cluster {
    /// Whether most of its outer walls do.
    pub fn faces_inwards(&self) -> bool {
        self.outside.vote > 0.0
    }

    /// Whether a cell within is empty, like a room: its walls face into it, and are stored no more often than the outer
    /// ones. Those between two bodies of material are stored once for each.
    fn is_void(&self, cell: &Cell) -> bool {
        let Cell { vote, area, stored_area, .. } = self.outside;
        cell.vote * vote > 0.0 && cell.stored_area * area < 1.5 * stored_area * cell.area
    }
}

/// How a closed reading of a cluster compares with its cells.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// It winds around the cells of material, all the same way, and around no others.
    Covers,
    Differs,
    /// It gives some cell two winding numbers. So that is no true cell, and patches pass through each other.
    Contradicts,
}

pub struct CellComplex {
    pub walls: Vec<Wall>,
    pub clusters: Vec<Cluster>,
    cells: Vec<Cell>,
    cluster_of: Vec<u32>,
}

impl CellComplex {
    /// Of the patches that are not closed by themselves.
    pub fn new(
        patches: &Patches,
        is_closed: &[bool],
        topology: &Topology,
        rings: &EdgeRings,
        context: &Context,
    ) -> Result<Self> {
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
        let walls = memory::collect(open().map(|(_, at)| Wall {
            patch: at as usize,
            cluster: cluster_of[at as usize] as usize,
            cells: [back(at), front(at)].map(|side| cell_of[side as usize] as usize),
        }))?;
        let mut cells = memory::filled(2 * count, Cell::default())?;
        for wall in &walls {
            for (cell, sign) in wall.cells.into_iter().zip([1.0, -1.0]) {
                let (cell, patch) = (&mut cells[cell], &patches.list[wall.patch]);
                cell.volume += sign * patch.volume;
                cell.area += patch.area;
                cell.vote += sign * patch.area;
            }
        }
        for wall in &walls {
            for [own, beyond] in wall.both_ways() {
                cells[own].stored_area +=
                    patches.list[wall.patch].stored_area * if cells[beyond].is_flat() { 2.0 } else { 1.0 };
            }
        }
        let mut complex = Self { walls, clusters: memory::filled(count, Cluster::default())?, cells, cluster_of };
        complex.find_material();
        Ok(complex)
    }

    /// Behind a wall and in front of it.
    pub fn material_beside(&self, wall: &Wall) -> [bool; 2] {
        wall.cells.map(|cell| self.cells[cell].is_material)
    }

    /// The first patch of the smaller cell beside a wall, if that cell is flat.
    pub fn first_wall_of_flat_cell(&self, &Wall { cells: [behind, ahead], .. }: &Wall) -> Option<usize> {
        let inner = if self.cells[behind].area < self.cells[ahead].area { behind } else { ahead };
        (behind != ahead && self.cells[inner].is_flat()).then_some(inner / 2)
    }

    /// A cell next to the outside is material. Any other is too, unless it is void.
    fn find_material(&mut self) {
        let Self { walls, clusters, cells, cluster_of } = self;
        for (number, cell) in cells.iter_mut().enumerate().filter(|item| item.1.volume < 0.0 && !item.1.is_flat()) {
            cell.is_outside = true;
            let outside = &mut clusters[cluster_of[number / 2] as usize].outside;
            *outside = if cell.volume < outside.volume { *cell } else { *outside };
        }
        // Faces lie on each other a few deep at most.
        for _ in 0..4 {
            for [from, to] in walls.iter().flat_map(Wall::both_ways) {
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
                cluster.material_cells += 1;
                cluster.volume += cell.volume;
            }
        }
    }

    /// The fit of each cluster, where its patches have these weights.
    pub fn fits(&self, weights: &[Option<i8>]) -> Result<Vec<Fit>> {
        let Self { walls, cells, cluster_of, .. } = self;
        let steps = || {
            walls.iter().flat_map(|&Wall { patch, cells: [behind, ahead], .. }| {
                let weight = i32::from(weights[patch].unwrap_or(0));
                [(ahead as u32, (behind as u32, weight)), (behind as u32, (ahead as u32, -weight))]
            })
        };
        let (steps, mut windings) = (Csr::new(cells.len(), steps)?, memory::filled(cells.len(), None)?);
        let (mut fits, mut stack) = (memory::filled(cluster_of.len(), Fit::Covers)?, Vec::new());
        let starts =
            (0..cells.len()).filter(|&cell| cells[cell].is_outside).chain(walls.iter().map(|wall| wall.cells[0]));
        for start in starts {
            let (fit, mut sign) = (&mut fits[cluster_of[start / 2] as usize], 0);
            if windings[start].is_none() {
                windings[start] = Some(0);
                stack.try_push((start, 0))?;
            }
            while let Some((cell, winding)) = stack.pop() {
                let sense = i32::signum(winding);
                sign = if sign == 0 && cells[cell].is_material { sense } else { sign };
                let is_expected = if cells[cell].is_material {
                    sense != 0 && sense == sign
                } else {
                    sense == 0 || cells[cell].is_flat()
                };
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
}
