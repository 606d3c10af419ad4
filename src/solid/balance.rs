//! Weights for the patches of a cluster that cancel at all its non-manifold edges, sought from the way it is stored.
//!
//! A patch that is flipped or doubled by mistake leaves all its edges open, and one change closes them. So each patch
//! in turn takes the weight that leaves the least open. Mistakes side by side hide each other, so among weights that
//! are equally good it takes one at random.

use super::edges::EdgeRings;
use super::patches::{Patch, Patches};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::csr::Csr;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

const PASSES: usize = 24;

/// What a patch is at first taken for, if it is stored as often one way as the other.
#[derive(Clone, Copy)]
pub enum Guess {
    /// A face between two shells.
    Shared,
    /// Each pair of copies is a face that is stored for each side.
    TwoSided,
    /// The same, but two such faces lie between two shells.
    TwoSidedAndShared,
    /// It is repeated, and some of its copies are flipped.
    Repeated,
}

pub struct Balance<'a> {
    patches: &'a [Patch],
    /// By patch: each of its non-manifold edges, and the sum of its directions along that.
    uses: Csr<(u32, i32)>,
    edge_count: usize,
    /// The patches with such edges. Small ones come first, since their facing is the least certain.
    order: Vec<u32>,
}

impl<'a> Balance<'a> {
    /// Of the patches that are not closed by themselves and have no border.
    pub fn new(
        patches: &'a Patches,
        is_closed: &[bool],
        topology: &Topology,
        rings: &EdgeRings,
        context: &Context,
    ) -> Result<Self> {
        let (mut uses, mut sums, mut edge_count) = (Vec::new(), memory::filled(is_closed.len(), 0)?, 0);
        for edge in rings.junctions() {
            context.check()?;
            patches.at(topology, rings, edge).for_each(|used| sums[used.patch as usize] += used.direction);
            for used in patches.at(topology, rings, edge) {
                let (at, sum) = (used.patch as usize, std::mem::take(&mut sums[used.patch as usize]));
                if sum != 0 && !is_closed[at] && patches.list[at].border_edges == 0 {
                    uses.try_push((used.patch, (edge_count as u32, sum)))?;
                }
            }
            edge_count += 1;
        }
        let uses = Csr::new(is_closed.len(), || uses.iter().copied())?;
        let mut order =
            memory::collect((0..is_closed.len() as u32).filter(|&patch| !uses.at(patch as usize).is_empty()))?;
        sort::by(&mut order, |&a, &b| patches.list[a as usize].area.total_cmp(&patches.list[b as usize].area))?;
        Ok(Self { patches: &patches.list, uses, edge_count, order })
    }

    /// For each patch, its weight or `None` if one of its edges stays open.
    pub fn solve(&self, guess: Guess, context: &Context) -> Result<Vec<Option<i8>>> {
        let first =
            |patch: &Patch| match (patch.multiplicity(), guess, (patch.stored_area / patch.area / 2.0).round() as i8) {
                _ if patch.border_edges > 0 => 0,
                (_, Guess::Repeated, _) => (patch.stored_area / patch.area).round() as i8,
                (0, Guess::Shared, _) => 0,
                (0, Guess::TwoSidedAndShared, pairs) => pairs % 2,
                (0, Guess::TwoSided, pairs) => pairs,
                (multiplicity, ..) => multiplicity,
            };
        let (mut weights, mut open) =
            (memory::collect(self.patches.iter().map(first))?, memory::filled(self.edge_count, 0i64)?);
        let add = |open: &mut [i64], patch: usize, weight: i64| {
            self.uses.at(patch).iter().for_each(|&(edge, sum)| open[edge as usize] += weight * i64::from(sum))
        };
        weights.iter().enumerate().for_each(|(patch, &weight)| add(&mut open, patch, weight.into()));
        let mut random = fastrand::Rng::with_seed(0);
        for pass in 0..PASSES {
            let mut is_settled = true;
            for at in self.order.iter().map(|&patch| patch as usize) {
                let (patch, weight) = (&self.patches[at], &mut weights[at]);
                context.check()?;
                let left_open = |new: i8| -> i64 {
                    let change = i64::from(new) - i64::from(*weight);
                    self.uses
                        .at(at)
                        .iter()
                        .map(|&(edge, sum)| (open[edge as usize] + change * i64::from(sum)).abs())
                        .sum()
                };
                // A face that is stored once can only have been flipped.
                let choices: &[i8] =
                    if patch.stored_area < 1.5 * patch.area { &[1, -1] } else { &[1, -1, 0, 2, -2, 3, -3] };
                let now = left_open(*weight);
                if now == 0 {
                    continue;
                }
                // The first passes make only sure improvements.
                let cost =
                    |&new: &i8| (left_open(new), if pass < 2 { u8::from(new != *weight) } else { random.u8(..) });
                let best = choices.iter().copied().chain([*weight]).min_by_key(cost).unwrap_or(*weight);
                add(&mut open, at, i64::from(best) - i64::from(*weight));
                (*weight, is_settled) = (best, false);
            }
            if is_settled {
                break;
            }
        }
        let is_balanced = |patch: usize| self.uses.at(patch).iter().all(|&(edge, _)| open[edge as usize] == 0);
        memory::collect(weights.iter().enumerate().map(|(patch, &weight)| is_balanced(patch).then_some(weight)))
    }
}
