//! Splits by the surface-area cost, after Wald and Havran, "On building fast kd-trees for ray tracing, and on doing
//! that in O(N log N)" (2006). We weigh a large cell's splits on a sample, and never clip a triangle in rounded
//! arithmetic: one that straddles a split is tested exactly against each side.

use super::{MAX_DEPTH, Node};
use crate::error::Result;
use crate::math::{Aabb, Triangle, largest, max, min, unit_scale};
use crate::memory::{self, TryPush};
use crate::parallel;
use crate::primitive::tri_aabb;
use arrayvec::ArrayVec;

/// The leaves list at most this many triangles for each of the mesh's, and the nodes are no more than twice that.
const MAX_REPEATS: usize = 24;

/// The most items whose boxes are weighed for one split.
const SAMPLE: usize = 64;

/// The cost of a step down the tree, where a triangle's is 1. Triangles are tested four at a time.
const STEP_COST: f64 = 2.0;

/// Items for each thread of a build.
const BUILD_SHARE: usize = 2048;

/// A triangle in a cell, and a box around what it has there.
#[derive(Clone, Copy)]
struct Item {
    bounds: Aabb,
    index: u32,
}

struct Cell {
    bounds: Aabb,
    items: Vec<Item>,
    /// How many nodes and members its subtree may have, at most twice and once over.
    budget: usize,
    depth: usize,
}

#[derive(Default)]
pub struct Subtree {
    pub nodes: Vec<Node>,
    pub members: Vec<u32>,
}

pub fn build(triangles: &[Triangle], bounds: &Aabb) -> Result<Subtree> {
    let item = |(triangle, index)| Item { bounds: Aabb::of_triangle(triangle), index };
    let items = memory::collect(triangles.iter().zip(0..).map(item))?;
    // A node's `skip` has to fit 32 bits.
    let budget = (MAX_REPEATS * items.len()).min(1 << 30);
    let (mut tree, threads) = (Subtree::default(), parallel::threads_for(items.len(), BUILD_SHARE));
    tree.grow(triangles, Cell { bounds: *bounds, items, budget, depth: 0 }, threads)?;
    Ok(Subtree {
        nodes: memory::collect(tree.nodes.iter().copied())?,
        members: memory::collect(tree.members.iter().copied())?,
    })
}

impl Subtree {
    fn grow(&mut self, triangles: &[Triangle], cell: Cell, threads: usize) -> Result<()> {
        let Some((axis, at, sides)) = cell.divide(triangles)? else {
            self.nodes.try_push(Node::Leaf { count: cell.items.len() as u32, start: self.members.len() })?;
            return cell.items.iter().try_for_each(|item| self.members.try_push(item.index));
        };
        drop(cell);
        let number = self.nodes.len();
        self.nodes.try_push(Node::Split { axis, skip: 0, at })?;
        let upper_number;
        if threads > 1 && sides.iter().all(|side| side.items.len() >= BUILD_SHARE) {
            let jobs = memory::collect(sides.into_iter().zip([threads / 2, threads.div_ceil(2)]))?;
            let halves = parallel::map(2, jobs, |(side, threads)| {
                let mut half = Self::default();
                half.grow(triangles, side, threads).map(|()| half)
            })?;
            upper_number = number + 1 + halves[0].nodes.len();
            halves.iter().try_for_each(|half| self.append(half))?;
        } else {
            let [lower, upper] = sides;
            self.grow(triangles, lower, threads)?;
            upper_number = self.nodes.len();
            self.grow(triangles, upper, threads)?;
        }
        self.nodes[number] = Node::Split { axis, skip: (upper_number - number) as u32, at };
        Ok(())
    }

    fn append(&mut self, other: &Self) -> Result<()> {
        self.nodes.try_reserve(other.nodes.len())?;
        self.members.try_reserve(other.members.len())?;
        self.nodes.extend(other.nodes.iter().map(|&node| match node {
            Node::Leaf { count, start } => Node::Leaf { count, start: start + self.members.len() },
            split => split,
        }));
        self.members.extend(&other.members);
        Ok(())
    }
}

impl Cell {
    /// The axis, the place and the two sides of a split, if one pays and fits the budget.
    #[inline(never)]
    fn divide(&self, triangles: &[Triangle]) -> Result<Option<(u8, f64, [Self; 2])>> {
        let Some((k, at)) = self.cheapest_split() else { return Ok(None) };
        let mut halves = [self.bounds; 2];
        (halves[0].max[k], halves[1].min[k]) = (at, at);
        let mut lists = [memory::with_capacity(self.items.len())?, memory::with_capacity(self.items.len())?];
        for item in &self.items {
            // What only touches the plane is in the closed cell of its own side.
            if item.bounds.max[k] <= at {
                lists[0].push(*item);
            } else if item.bounds.min[k] >= at {
                lists[1].push(*item);
            } else {
                let mut parts = [*item; 2];
                (parts[0].bounds.max[k], parts[1].bounds.min[k]) = (at, at);
                for (list, part) in lists.iter_mut().zip(parts) {
                    list.extend(tri_aabb(&triangles[item.index as usize], &part.bounds).then_some(part));
                }
            }
        }
        // An empty leaf is charged as one member.
        let needs = lists.each_ref().map(|list| list.len().max(1));
        let Some(spare) = self.budget.checked_sub(needs[0] + needs[1]) else { return Ok(None) };
        let mut side = 0..;
        let sides = lists.map(|items| {
            let side = side.next().unwrap_or_default();
            let budget = needs[side] + spare * items.len() / (needs[0] + needs[1]);
            Self { bounds: halves[side], items, budget, depth: self.depth + 1 }
        });
        Ok(Some((k as u8, at, sides)))
    }

    fn cheapest_split(&self) -> Option<(usize, f64)> {
        let (count, taken) = (self.items.len(), self.items.len().min(SAMPLE));
        if count == 0 || self.depth == MAX_DEPTH {
            return None;
        }
        let scale = unit_scale(largest(&(self.bounds.max - self.bounds.min)));
        let (extent, weight) = ((self.bounds.max - self.bounds.min) * scale, count as f64 / taken as f64);
        let area = extent.dot(&extent.yzx());
        let filled = self.items.iter().fold(Aabb::EMPTY, |all, item| all.union(&item.bounds));
        let cost_of = |sampled: usize| if sampled == 0 { 0.0 } else { max(sampled as f64 * weight, 4.0) };
        let mut best = ((cost_of(taken) - STEP_COST) * area, None);
        for k in 0..3 {
            let sorted = |end: fn(&Aabb, usize) -> f64| {
                let mut ends: ArrayVec<f64, SAMPLE> =
                    (0..taken).map(|i| end(&self.items[i * count / taken].bounds, k)).collect();
                ends.sort_unstable_by(f64::total_cmp);
                ends
            };
            let (mut starts, mut ends) = (sorted(|b, k| b.min[k]), sorted(|b, k| b.max[k]));
            // So that a side that is empty of the sample is empty.
            (starts[0], ends[taken - 1]) = (filled.min[k], filled.max[k]);
            let (across, around) = (extent[(k + 1) % 3] * extent[(k + 2) % 3], extent.sum() - extent[k]);
            let mut weigh = |at: f64, below: usize, above: usize| {
                let (low, high) = ((at - self.bounds.min[k]) * scale, (self.bounds.max[k] - at) * scale);
                let cost = (across + around * low) * cost_of(below) + (across + around * high) * cost_of(above);
                if cost < best.0 && min(low, high) > 0.0 {
                    best = (cost, Some((k, at)));
                }
            };
            // Just below a start, so that what lies flat there goes up with the rest.
            let mut passed = 0;
            for (i, &at) in starts.iter().enumerate().filter(|&(i, at)| i == 0 || starts[i - 1] < *at) {
                passed += ends[passed..].iter().take_while(|&&end| end < at).count();
                weigh(at.next_down(), i, taken - passed);
            }
            let mut begun = 0;
            for (i, &at) in ends.iter().enumerate().filter(|&(i, at)| i + 1 == taken || *at < ends[i + 1]) {
                begun += starts[begun..].iter().take_while(|&&start| start < at).count();
                weigh(at, begun.max(i + 1), taken - i - 1);
            }
        }
        best.1
    }
}
