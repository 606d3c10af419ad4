//! Turns a binary tree into the eight-wide one of which a query opens the fewest nodes.
//!
//! The dynamic programme is from Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
//! Compressed Wide BVHs" (2017). We keep the builder's tips as they are.

use super::binary::{Branch, Content};
use super::node::{Child, Node, WIDTH};
use crate::error::Result;
use crate::memory::{self, TryPush};
use arrayvec::ArrayVec;
use std::ops::Range;

/// `costs[i]` is the least sum of chances over the wide nodes that a subtree needs, if it may fill `i + 1` lanes of
/// its parent.
type Costs = [f32; WIDTH];

/// The wide nodes. A query opens a branch in proportion to its area, unless there are `chances`.
///
/// `tip` gives the child that a tip becomes, and may add a node for it. There will be `leaf_count` leaves in all.
pub fn collapse(
    tree: &[Branch],
    chances: Option<Vec<f32>>,
    leaf_count: usize,
    tip: impl FnMut(Range<usize>, &mut Vec<Node>) -> Result<Child>,
) -> Result<Vec<Node>> {
    let chance = |at: usize| chances.as_ref().map_or_else(|| tree[at].0.half_area(), |chances| chances[at]);
    let mut costs: Vec<Costs> = memory::with_capacity(tree.len())?;
    for (at, branch) in tree.iter().enumerate() {
        costs.push(match branch.content(at) {
            Content::Tip(_) => [0.0; WIDTH],
            Content::Fork([left, right]) => fork_costs(chance(at), &costs[left], &costs[right]),
        });
    }
    let mut wide = Wide { tree, costs: &costs, nodes: memory::with_capacity(leaf_count / 4 + 2)?, tip };
    wide.add_node(&[tree.len() - 1])?;
    Ok(wide.nodes)
}

fn fork_costs(chance: f32, left: &Costs, right: &Costs) -> Costs {
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let mut costs = [f32::INFINITY; WIDTH];
    for i in 0..WIDTH - 1 {
        for j in 0..WIDTH - 1 - i {
            costs[i + j + 1] = least(costs[i + j + 1], left[i] + right[j]);
        }
    }
    let as_node = chance + costs[WIDTH - 1];
    costs.map(|cost| least(cost, as_node))
}

struct Wide<'a, T> {
    tree: &'a [Branch],
    costs: &'a [Costs],
    nodes: Vec<Node>,
    tip: T,
}

type Lanes = ArrayVec<usize, WIDTH>;

impl<T: FnMut(Range<usize>, &mut Vec<Node>) -> Result<Child>> Wide<'_, T> {
    fn add_node(&mut self, members: &[usize]) -> Result<Child> {
        let number = self.nodes.len();
        self.nodes.try_push(Node::EMPTY)?;
        for (lane, &at) in members.iter().enumerate() {
            let child = match self.tree[at].content(at) {
                Content::Tip(range) => (self.tip)(range, &mut self.nodes)?,
                Content::Fork(children) => {
                    let mut members = Lanes::new();
                    self.share(children, WIDTH, &mut members);
                    self.add_node(&members)?
                }
            };
            self.nodes[number].set(lane, self.tree[at].0.corners(), child);
        }
        Ok(Child::node(number))
    }

    /// Divides `lanes` lanes between two siblings in the cheapest way, and lists the subtrees that fill them.
    fn share(&self, [left, right]: [usize; 2], lanes: usize, members: &mut Lanes) {
        let cost = |to_left: usize| self.costs[left][to_left - 1] + self.costs[right][lanes - to_left - 1];
        // Ties go to the most even share, so that boxes with no area still give full nodes.
        let to_left = (1..lanes).fold(lanes / 2, |best, n| if cost(n) < cost(best) { n } else { best });
        for (at, lanes) in [(left, to_left), (right, lanes - to_left)] {
            match self.tree[at].content(at) {
                Content::Fork(children) if lanes > 1 => self.share(children, lanes, members),
                _ => members.push(at),
            }
        }
    }
}
