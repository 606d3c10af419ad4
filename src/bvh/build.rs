//! The build pipeline: each builder makes a binary tree, which is then collapsed into the wide one.

use super::binary::{BinaryNode, Bounds, BuildItem};
use super::collapse::{LeafKind, collapse};
use super::morton::MortonOrder;
use super::node::Node;
use super::{BUILD_GRAIN, Bvh, Frame, LEAF_SIZE, Weights, bottom_up, insertion, top_down};
use crate::math::Aabb;
use crate::runtime::error::Result;
use crate::runtime::{memory, parallel};
use std::ops::Range;

/// The build algorithm. The discriminants are those of the C ABI.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Builder {
    #[default]
    TopDown = 0,
    BottomUp = 1,
    Insertion = 2,
}

/// How to build a tree. It changes how fast queries are, and never what they answer.
#[derive(Clone, Default)]
pub struct BuildOptions {
    pub builder: Builder,
    pub weights: Option<Weights>,
}

impl<Leaf: Copy + Send> Bvh<Leaf> {
    /// A tree over `count` items, from 1 to [`MAX_ITEMS`](super::MAX_ITEMS), that lie within `all`. `leaf` packs the
    /// items with the given indices.
    pub fn build(
        build_options: &BuildOptions,
        count: usize,
        all: &Aabb,
        bounds: impl Fn(usize) -> Aabb + Sync,
        leaf: impl Fn(&[u32]) -> Leaf + Sync,
    ) -> Result<Self> {
        let (threads, frame) = (parallel::threads_for(count, BUILD_GRAIN), Frame::fitted(count, all, &bounds));
        let job = Job { build_options, count, threads, frame, bounds, leaf };
        let (nodes, leaves) =
            if build_options.builder == Builder::TopDown { job.by_splitting()? } else { job.along_curve(all)? };
        Ok(Self { frame, nodes, leaves }.counted())
    }
}

struct Job<'a, B, L> {
    build_options: &'a BuildOptions,
    count: usize,
    threads: usize,
    frame: Frame,
    bounds: B,
    leaf: L,
}

impl<Leaf: Copy + Send, B: Fn(usize) -> Aabb + Sync, L: Fn(&[u32]) -> Leaf + Sync> Job<'_, B, L> {
    /// The top-down pipeline. The binary tree's terminal nodes are ranges of items, and become the leaves.
    fn by_splitting(&self) -> Result<(Vec<Node>, Vec<Leaf>)> {
        let item = |index: usize| BuildItem::new(Bounds::new(&self.frame.enclose(&(self.bounds)(index))), index);
        let mut items = parallel::generate(self.threads, self.count, item)?;
        let binary = top_down::build(&mut items, self.threads)?;
        let hit_probabilities =
            self.hit_probabilities(&binary, |terminal| items[terminal].iter().map(BuildItem::index))?;
        let (nodes, terminals) = collapse(&binary, LeafKind::Items, hit_probabilities, self.threads)?;
        drop(binary);
        let leaf = |number: usize| {
            self.pack(&items[terminals[number][0] as usize..terminals[number][1] as usize], BuildItem::index).0
        };
        Ok((nodes, parallel::generate(self.threads, terminals.len(), leaf)?))
    }

    /// The Morton-order pipeline. The leaves are made first, and the binary tree's terminal nodes are ranges of them.
    fn along_curve(&self, all: &Aabb) -> Result<(Vec<Node>, Vec<Leaf>)> {
        let curve = MortonOrder::new(self.count, all, self.frame.scale, self.threads, &self.bounds)?;
        let runs = curve.leaves(self.threads)?;
        let mut boxes = memory::filled(runs.count(), Bounds::EMPTY)?;
        let leaves = parallel::generate_beside(self.threads, &mut boxes, |number, around| {
            let (leaf, indices) = self.pack(&curve.entries[runs.span(number..number + 1)], |entry| entry.index());
            let all = indices.iter().fold(Aabb::EMPTY, |all, &index| all.union(&(self.bounds)(index as usize)));
            *around = Bounds::new(&self.frame.enclose(&all));
            leaf
        })?;
        let binary = match self.build_options.builder {
            Builder::Insertion => insertion::build(&boxes)?,
            _ => bottom_up::build(&boxes, self.threads)?,
        };
        let hit_probabilities = self.hit_probabilities(&binary, |terminal| {
            curve.entries[runs.span(terminal)].iter().map(|entry| entry.index())
        })?;
        Ok((collapse(&binary, LeafKind::Leaves(&boxes), hit_probabilities, self.threads)?.0, leaves))
    }

    /// A leaf, and its indices with the last one repeated.
    #[inline(always)]
    fn pack<T>(&self, members: &[T], index: impl Fn(&T) -> u32) -> (Leaf, [u32; LEAF_SIZE]) {
        let indices = std::array::from_fn(|i| index(&members[i.min(members.len() - 1)]));
        ((self.leaf)(&indices[..members.len()]), indices)
    }

    fn hit_probabilities<I: Iterator<Item = u32>>(
        &self,
        binary: &[BinaryNode],
        indices: impl Fn(Range<usize>) -> I,
    ) -> Result<Option<Vec<f32>>> {
        self.build_options.weights.as_ref().map(|weights| weights.hit_probabilities(binary, indices)).transpose()
    }
}
