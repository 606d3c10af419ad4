//! A bounding volume hierarchy with eight children to a node and up to four items to a leaf.
//!
//! Its boxes are in single precision, so it only ever culls. Each traversal widens its tests by all the rounding
//! between them and the posed items, and leaves the deciding to its caller.

mod binary;
mod bottom_up;
mod collapse;
mod extreme;
mod frame;
mod insertion;
mod measure;
mod morton;
mod node;
pub mod pair;
mod plane;
mod point;
pub mod ray;
mod refit;
pub mod sweep;
mod top_down;
#[cfg(test)]
mod validate;
mod weights;
mod within;

pub use weights::Weights;

use crate::error::Result;
use crate::math::Aabb;
use crate::parallel;
use crate::stats::{self, Work};
use arrayvec::ArrayVec;
use binary::Item;
use frame::Frame;
use node::Node;

pub const LEAF_SIZE: usize = 4;

/// An item's index has to fit [`Item`], and a node's number times eight has to fit 32 bits.
pub const MAX_ITEMS: usize = 1 << 29;

/// No path from the root is longer, which bounds the recursion of a build and the stack of a traversal.
const MAX_DEPTH: usize = 72;

/// Items for each thread of a build. Fewer are done before a thread has started.
const BUILD_SHARE: usize = 8192;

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

pub struct Tree<Leaf> {
    frame: Frame,
    /// Node 0 has the root as its only child, so that every box, the root's too, is a lane of some node.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

impl<Leaf: Copy + Send> Tree<Leaf> {
    /// A tree over `count` items, from 1 to [`MAX_ITEMS`], that lie within `all`. `leaf` packs the items with the
    /// given indices.
    #[allow(dead_code)]
    pub fn build(
        count: usize,
        all: &Aabb,
        bounds: impl Fn(usize) -> Aabb + Sync,
        leaf: impl Fn(&[u32]) -> Leaf + Sync,
    ) -> Result<Self> {
        Self::by_recipe(&Recipe::default(), count, all, bounds, leaf)
    }

    pub fn by_recipe(
        recipe: &Recipe,
        count: usize,
        all: &Aabb,
        bounds: impl Fn(usize) -> Aabb + Sync,
        leaf: impl Fn(&[u32]) -> Leaf + Sync,
    ) -> Result<Self> {
        let threads = parallel::threads_for(count, BUILD_SHARE);
        let frame = Frame::fitted(count, all, &bounds);
        let mut items = parallel::generate(threads, count, |index| Item::new(&frame.enclose(&bounds(index)), index))?;
        let (binary, order) = if recipe.builder == Builder::TopDown {
            (top_down::build(&mut items, threads)?, parallel::generate(threads, count, |at| items[at].index())?)
        } else {
            let order = morton::order(&items, threads)?;
            match recipe.builder {
                Builder::Insertion => (insertion::build(&items, &order)?, order),
                _ => (bottom_up::build(&items, &order, threads)?, order),
            }
        };
        drop(items);
        let chances = recipe.weights.as_ref().map(|weights| weights.chances(&binary, &order)).transpose()?;
        let chance = |at: usize| chances.as_ref().map_or_else(|| binary[at].0.half_area(), |chances| chances[at]);
        let (nodes, ranges) = collapse::collapse(&binary, chance)?;
        drop(binary);
        let leaves = parallel::generate(threads, ranges.len(), |number| {
            leaf(&order[ranges[number].0 as usize..][..ranges[number].1 as usize])
        })?;
        Ok(Self { frame, nodes, leaves }.counted())
    }
}

impl<Leaf> Tree<Leaf> {
    #[inline(always)]
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// For a tree whose boxes have all just been written.
    fn counted(self) -> Self {
        stats::add(Work::UpdatedBoxes, (self.node_count() + self.leaves.len()) as u64);
        self
    }
}

/// Pushes `entry` so that the stack from `base` up stays sorted, with the least key on top.
#[inline(always)]
fn push_sorted<T: Copy, const N: usize>(stack: &mut ArrayVec<T, N>, base: usize, entry: T, key: impl Fn(&T) -> f32) {
    let mut at = stack.len();
    stack.push(entry);
    while at > base && key(&stack[at - 1]) < key(&entry) {
        stack[at] = stack[at - 1];
        at -= 1;
        stack[at] = entry;
    }
}
