//! Closes patches that meet at non-manifold edges. The patches that such edges join are a cluster, and it has two
//! readings:
//!
//! - **By cells.** Around each edge, every side of a patch is joined to the side that it faces. The joined sides
//!   enclose `cells`, whichever way the patches are stored. This is right if no patch passes through another.
//! - **As stored.** Each patch counts as often as it is stored facing one way, with a few mistakes put right: see
//!   `balance`. This is right also for shells that overlap.
//!
//! The stored reading is taken if it shows the cells to be wrong, or holds them all and encloses more. The numbers in
//! this file choose between readings. Whether a reading is closed is a matter of integers.

use super::balance::{Balance, Guess};
use super::cells::{CellComplex, Fit};
use super::edges::EdgeRings;
use super::patches::{Patch, Patches, is_flat};
use crate::math::{self, Vec3};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// What becomes of a patch.
#[derive(Clone, Copy)]
pub enum Reading {
    /// Counted `weight` times, it is part of the closed shell of a cluster, which has so many `cells` of material.
    /// If the shell may wind more than once around those, `envelope` is its weight in their outward boundary.
    Closed { cluster: u32, weight: i8, cells: u32, envelope: Option<i8> },
    /// It is an open shell.
    Open,
    /// It is part of a sheet whose two sides are cut into different triangles. Those that face along `normal` count.
    TwoSided { normal: Vec3 },
}

/// The best reading of a cluster so far.
#[derive(Clone, Copy, Default)]
struct Choice {
    /// Which of the stored readings it is, or `None` for the cells.
    stored: Option<usize>,
    /// Whether the search for its weights has turned most of the cluster over.
    is_turned: bool,
    /// Whether it is a stored reading that winds around just the cells of material.
    covers_cells: bool,
    volume: f64,
    /// Whether it leaves a patch without a border as a sheet.
    has_sheets: bool,
    area: f64,
}

impl Choice {
    fn is_worse_than(&self, volume: f64, fit: Fit) -> bool {
        let is_equal = is_flat(volume - self.volume, self.area);
        !is_flat(volume, self.area)
            && match fit {
                Fit::Contradicts if self.stored.is_none() => volume > self.volume / 2.0,
                _ if self.has_sheets => is_equal || volume > self.volume,
                Fit::Differs => false,
                Fit::Contradicts | Fit::Covers => !is_equal && volume > self.volume,
            }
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
    let complex = CellComplex::new(patches, is_closed, topology, rings, context)?;
    let (choices, stored) =
        choose(&complex, &Balance::new(patches, is_closed, topology, rings, context)?, &patches.list, context)?;
    let mut readings = memory::filled(patches.list.len(), None)?;
    for wall in &complex.walls {
        let (choice, cluster) = (&choices[wall.cluster], &complex.clusters[wall.cluster]);
        let [behind, ahead] = complex.material_beside(wall).map(i8::from);
        let closed = |weight: i8, is_turned: bool| Reading::Closed {
            cluster: wall.cluster as u32,
            weight: if is_turned { -weight } else { weight },
            cells: cluster.material_cells.max(1),
            envelope: choice.covers_cells.then_some(behind - ahead),
        };
        readings[wall.patch] = Some(match (choice.stored, complex.material_beside(wall)) {
            _ if patches.list[wall.patch].border_edges > 0 => Reading::Open,
            (Some(reading), _) => closed(stored[reading][wall.patch].unwrap_or(0), choice.is_turned),
            // With material on neither side, it is left as a sheet.
            (None, [false, false]) => {
                let first = complex.first_wall_of_flat_cell(wall).map(|patch| patches.list[patch].first_triangle);
                let normal = first.and_then(|triangle| math::rough_normal(&topology.triangle(triangle)));
                normal.map_or(Reading::Open, |normal| Reading::TwoSided { normal })
            }
            (None, _) => closed(behind - ahead, cluster.faces_inwards()),
        });
    }
    Ok(readings)
}

/// By patch: its weight, or `None` if that leaves an edge open.
type Weights = Vec<Option<i8>>;

/// The choice for each cluster, and the stored readings that those refer to.
fn choose(
    complex: &CellComplex,
    balance: &Balance,
    patches: &[Patch],
    context: &Context,
) -> Result<(Vec<Choice>, Vec<Weights>)> {
    let unbordered = || complex.walls.iter().filter(|wall| patches[wall.patch].border_edges == 0);
    let mut choices =
        memory::collect(complex.clusters.iter().map(|cluster| Choice { volume: cluster.volume, ..Choice::default() }))?;
    for wall in unbordered() {
        choices[wall.cluster].area += patches[wall.patch].area;
        choices[wall.cluster].has_sheets |= complex.material_beside(wall) == [false; 2];
    }
    // With no doubled face, all guesses are the same.
    let has_doubled = unbordered().any(|wall| patches[wall.patch].stored_area > patches[wall.patch].area);
    let guesses = [Guess::Shared, Guess::TwoSided, Guess::TwoSidedAndShared, Guess::Repeated];
    let mut stored = Vec::new();
    for &guess in &guesses[..if has_doubled { guesses.len() } else { 1 }] {
        let weights = balance.solve(guess, context)?;
        // By cluster: its volume and the area that keeps its facing less the rest, unless it is open.
        let mut sums = memory::filled(choices.len(), Some([0.0; 2]))?;
        for wall in unbordered() {
            let (sum, patch) = (&mut sums[wall.cluster], &patches[wall.patch]);
            *sum = sum.zip(weights[wall.patch]).map(|([volume, kept], weight)| {
                [volume + f64::from(weight) * patch.volume, kept + f64::from(weight.signum()) * patch.area]
            });
        }
        for ((choice, sum), fit) in choices.iter_mut().zip(sums).zip(complex.fits(&weights)?) {
            if let Some([volume, kept]) = sum.filter(|sum| choice.is_worse_than(sum[0].abs(), fit)) {
                *choice = Choice {
                    stored: Some(stored.len()),
                    is_turned: kept < 0.0,
                    covers_cells: fit == Fit::Covers,
                    volume: volume.abs(),
                    has_sheets: false,
                    ..*choice
                };
            }
        }
        stored.try_push(weights)?;
    }
    Ok((choices, stored))
}
