//! The k-d tree's builder. It splits by the surface area heuristic, after Wald and Havran, "On building fast kd-trees
//! for ray tracing, and on doing that in O(N log N)" (2006). We evaluate a large cell's splits on a sample, and widen
//! the box of a clipped triangle by its rounding.

use super::{AxisNode, MAX_DEPTH};
use crate::math::{Aabb, ROUNDOFF, Triangle, max, min};
use crate::primitive::tri_aabb;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel;
use arrayvec::ArrayVec;
use std::slice::Iter;
use std::vec::IntoIter;

/// The leaves list at most this many triangles for each of the mesh's, and the nodes are no more than twice that.
const MAX_REFERENCES: usize = 24;

/// The most items whose boxes are sampled for one split.
const SAMPLE: usize = 64;

/// The cost of a step down the tree, where a triangle's is 1. Triangles are tested four at a time.
const STEP_COST: f64 = 2.0;

/// The grain size of a build, in items for each thread.
const BUILD_GRAIN: usize = 2048;

/// A triangle in a cell, and a box around its part in that cell.
#[derive(Clone, Copy)]
struct Item {
    bounds: Aabb,
    index: u32,
}

/// An axis, and a position along it.
type Split = (u8, f64);

struct Cell {
    bounds: Aabb,
    items: Vec<Item>,
    /// How many triangles the leaves below this cell may list.
    budget: usize,
    depth: usize,
}

#[derive(Default)]
pub struct Subtree {
    pub nodes: Vec<AxisNode>,
    pub members: Vec<u32>,
}

pub fn build(triangles: &[Triangle], bounds: &Aabb) -> Result<Subtree> {
    let item = |(triangle, index)| Item { bounds: Aabb::of_triangle(triangle), index };
    let items = memory::collect(triangles.iter().zip(0..).map(item))?;
    // A node's `skip` has to fit 32 bits.
    let budget = (MAX_REFERENCES * items.len()).min(1 << 30);
    let threads = parallel::threads_for(items.len(), BUILD_GRAIN);
    let grain = if threads == 1 { usize::MAX } else { items.len() / (2 * threads) };
    let (mut top, mut jobs) = (Vec::new(), Vec::new());
    split_into_jobs(triangles, Cell { bounds: *bounds, items, budget, depth: 0 }, grain, &mut top, &mut jobs)?;
    let parts = parallel::map(threads, jobs, |cell| {
        let mut part = Subtree::default();
        part.grow(triangles, cell).map(|()| part)
    })?;
    let mut tree = Subtree {
        nodes: memory::with_capacity(top.len() + parts.iter().map(|part| part.nodes.len()).sum::<usize>())?,
        members: memory::with_capacity(parts.iter().map(|part| part.members.len()).sum())?,
    };
    tree.join(&mut top.into_iter(), &mut parts.iter())?;
    Ok(tree)
}

/// Divides a cell down to `jobs` of at most `grain` items. `top` gets the splits in order, with `None` for each job.
fn split_into_jobs(
    triangles: &[Triangle],
    cell: Cell,
    grain: usize,
    top: &mut Vec<Option<Split>>,
    jobs: &mut Vec<Cell>,
) -> Result<()> {
    let divided = if cell.items.len() > grain { cell.divide(triangles)? } else { None };
    top.try_push(divided.as_ref().map(|divided| divided.0))?;
    let Some((_, sides)) = divided else { return jobs.try_push(cell) };
    drop(cell);
    sides.into_iter().try_for_each(|side| split_into_jobs(triangles, side, grain, top, jobs))
}

impl Subtree {
    fn grow(&mut self, triangles: &[Triangle], cell: Cell) -> Result<()> {
        let Some((split, [lower, upper])) = cell.divide(triangles)? else {
            self.nodes.try_push(AxisNode::Leaf { count: cell.items.len() as u32, start: self.members.len() })?;
            return cell.items.iter().try_for_each(|item| self.members.try_push(item.index));
        };
        drop(cell);
        self.add_split(split, |tree| tree.grow(triangles, lower))?;
        self.grow(triangles, upper)
    }

    /// Reassembles the splits and the subtrees from [`split_into_jobs`].
    fn join(&mut self, top: &mut IntoIter<Option<Split>>, parts: &mut Iter<Self>) -> Result<()> {
        let Some(split) = top.next().flatten() else { return self.append(parts.next().expect("a part for each job")) };
        self.add_split(split, |tree| tree.join(top, parts))?;
        self.join(top, parts)
    }

    /// Adds a split and its lower side. The upper side is to follow.
    fn add_split(&mut self, (axis, at): Split, add_lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let number = self.nodes.len();
        self.nodes.try_push(AxisNode::Split { axis, skip: 0, at })?;
        add_lower(self)?;
        self.nodes[number] = AxisNode::Split { axis, skip: (self.nodes.len() - number) as u32, at };
        Ok(())
    }

    fn append(&mut self, other: &Self) -> Result<()> {
        memory::reserve(&mut self.nodes, other.nodes.len())?;
        memory::reserve(&mut self.members, other.members.len())?;
        self.nodes.extend(other.nodes.iter().map(|&node| match node {
            AxisNode::Leaf { count, start } => AxisNode::Leaf { count, start: start + self.members.len() },
            split => split,
        }));
        self.members.extend(&other.members);
        Ok(())
    }
}

impl Cell {
    /// A split and its two sides, if one lowers the cost and fits the budget.
    #[inline(never)]
    fn divide(&self, triangles: &[Triangle]) -> Result<Option<(Split, [Self; 2])>> {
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
                let triangle = &triangles[item.index as usize];
                for (list, part) in lists.iter_mut().zip(parts) {
                    let bounds = tightened(triangle, &part.bounds, k);
                    list.extend((!bounds.is_empty() && tri_aabb(triangle, &bounds)).then_some(Item { bounds, ..part }));
                }
            }
        }
        // An empty leaf is charged as one member.
        let need = |items: &[Item]| items.len().max(1);
        let needed = need(&lists[0]) + need(&lists[1]);
        let Some(spare) = self.budget.checked_sub(needed) else { return Ok(None) };
        let side = |bounds: Aabb, items: Vec<Item>| Self {
            bounds,
            budget: need(&items) + spare * items.len() / needed,
            items,
            depth: self.depth + 1,
        };
        let [lower, upper] = lists;
        Ok(Some(((k as u8, at), [side(halves[0], lower), side(halves[1], upper)])))
    }

    fn cheapest_split(&self) -> Option<(usize, f64)> {
        let (count, taken) = (self.items.len(), self.items.len().min(SAMPLE));
        if count == 0 || self.depth == MAX_DEPTH {
            return None;
        }
        let scale = self.bounds.unit_scale();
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
            // Use the true extremes, so that a side that is empty of the sample is really empty.
            (starts[0], ends[taken - 1]) = (filled.min[k], filled.max[k]);
            let (across, around) = (extent[(k + 1) % 3] * extent[(k + 2) % 3], extent.sum() - extent[k]);
            let mut weigh = |at: f64, below: usize, above: usize| {
                let (low, high) = ((at - self.bounds.min[k]) * scale, (self.bounds.max[k] - at) * scale);
                let cost = (across + around * low) * cost_of(below) + (across + around * high) * cost_of(above);
                if cost < best.0 && min(low, high) > 0.0 {
                    best = (cost, Some((k, at)));
                }
            };
            // Split just below a start, so that a triangle that lies flat there goes to the upper side with the rest.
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

/// The part of `bounds` that contains the triangle, clipped to the box's two faces across axis `k`.
fn tightened(triangle: &Triangle, bounds: &Aabb, k: usize) -> Aabb {
    let (low, high, mut hull) = (bounds.min[k], bounds.max[k], Aabb::EMPTY);
    for (p, q) in [(0, 1), (1, 2), (2, 0)].map(|(i, j)| (&triangle[i], &triangle[j])) {
        if (low..=high).contains(&p[k]) {
            hull = hull.union(&Aabb::of_point(p));
        }
        for face in [low, high].into_iter().filter(|&face| min(p[k], q[k]) < face && face < max(p[k], q[k])) {
            hull = hull.union(&Aabb::of_point(&(p + (q - p) * ((face - p[k]) / (q[k] - p[k])))));
        }
    }
    // A crossing has five roundings on a step of at most twice the magnitude, and one on the sum. Growing adds another.
    let hull = hull.grown(16.0 * ROUNDOFF * Aabb::of_triangle(triangle).magnitude() + f64::MIN_POSITIVE);
    hull.intersection(bounds)
}
