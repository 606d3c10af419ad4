//! The way from items to a tree, for each builder: to a binary tree first, and from that to the wide one.

use super::binary::{Bounds, Branch, Item};
use super::collapse::{Tips, collapse};
use super::morton::Curve;
use super::node::Node;
use super::{BUILD_SHARE, Frame, LEAF_SIZE, Tree, Weights, bottom_up, insertion, top_down};
use crate::error::Result;
use crate::math::Aabb;
use crate::memory;
use crate::parallel;
use std::ops::Range;

/// The numbers are those of the C ABI.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Builder {
    #[default]
    TopDown = 0,
    BottomUp = 1,
    Insertion = 2,
}

/// How to build a tree. It changes how fast queries are, and never what they answer.
#[derive(Clone, Default)]
pub struct Recipe {
    pub builder: Builder,
    pub weights: Option<Weights>,
}

impl<Leaf: Copy + Send> Tree<Leaf> {
    /// A tree over `count` items, from 1 to [`MAX_ITEMS`](super::MAX_ITEMS), that lie within `all`. `leaf` packs the
    /// items with the given indices.
    pub fn build(
        recipe: &Recipe,
        count: usize,
        all: &Aabb,
        bounds: impl Fn(usize) -> Aabb + Sync,
        leaf: impl Fn(&[u32]) -> Leaf + Sync,
    ) -> Result<Self> {
        let (threads, frame) = (parallel::threads_for(count, BUILD_SHARE), Frame::fitted(count, all, &bounds));
        let job = Job { recipe, count, threads, frame, bounds, leaf };
        let (nodes, leaves) =
            if recipe.builder == Builder::TopDown { job.by_splitting()? } else { job.along_curve(all)? };
        Ok(Self { frame, nodes, leaves }.counted())
    }
}

struct Job<'a, B, L> {
    recipe: &'a Recipe,
    count: usize,
    threads: usize,
    frame: Frame,
    bounds: B,
    leaf: L,
}

impl<Leaf: Copy + Send, B: Fn(usize) -> Aabb + Sync, L: Fn(&[u32]) -> Leaf + Sync> Job<'_, B, L> {
    /// The binary tree's tips are ranges of items, and become the leaves.
    fn by_splitting(&self) -> Result<(Vec<Node>, Vec<Leaf>)> {
        let item = |index: usize| Item::new(Bounds::new(&self.frame.enclose(&(self.bounds)(index))), index);
        let mut items = parallel::generate(self.threads, self.count, item)?;
        let binary = top_down::build(&mut items, self.threads)?;
        let chances = self.chances(&binary, |tip| items[tip].iter().map(Item::index))?;
        let (nodes, tips) = collapse(&binary, Tips::Items, chances, self.threads)?;
        drop(binary);
        let leaf = |number: usize| self.pack(&items[tips[number][0] as usize..tips[number][1] as usize], Item::index).0;
        Ok((nodes, parallel::generate(self.threads, tips.len(), leaf)?))
    }

    /// The leaves come first, and the binary tree's tips are ranges of them.
    fn along_curve(&self, all: &Aabb) -> Result<(Vec<Node>, Vec<Leaf>)> {
        let curve = Curve::new(self.count, all, self.frame.scale, self.threads, &self.bounds)?;
        let runs = curve.leaves(self.threads)?;
        let mut boxes = memory::filled(runs.count(), Bounds::EMPTY)?;
        let leaves = parallel::generate_beside(self.threads, &mut boxes, |number, around| {
            let (leaf, indices) = self.pack(&curve.stops[runs.span(number..number + 1)], |stop| stop.index());
            let all = indices.iter().fold(Aabb::EMPTY, |all, &index| all.union(&(self.bounds)(index as usize)));
            *around = Bounds::new(&self.frame.enclose(&all));
            leaf
        })?;
        let binary = match self.recipe.builder {
            Builder::Insertion => insertion::build(&boxes)?,
            _ => bottom_up::build(&boxes, self.threads)?,
        };
        let chances = self.chances(&binary, |tip| curve.stops[runs.span(tip)].iter().map(|stop| stop.index()))?;
        Ok((collapse(&binary, Tips::Leaves(&boxes), chances, self.threads)?.0, leaves))
    }

    /// A leaf, and its indices with the last one repeated.
    #[inline(always)]
    fn pack<T>(&self, members: &[T], index: impl Fn(&T) -> u32) -> (Leaf, [u32; LEAF_SIZE]) {
        let indices = std::array::from_fn(|i| index(&members[i.min(members.len() - 1)]));
        ((self.leaf)(&indices[..members.len()]), indices)
    }

    fn chances<I: Iterator<Item = u32>>(
        &self,
        binary: &[Branch],
        indices: impl Fn(Range<usize>) -> I,
    ) -> Result<Option<Vec<f32>>> {
        self.recipe.weights.as_ref().map(|weights| weights.chances(binary, indices)).transpose()
    }
}
