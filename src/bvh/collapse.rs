//! Collapses a binary tree into the eight-wide tree of least SAH cost: that in which a query opens the fewest nodes.
//!
//! The dynamic programme is from Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
//! Compressed Wide BVHs" (2017). We keep the builder's terminal nodes as they are.

use super::binary::{BinaryNode, Bounds, Content};
use super::node::{Child, Node, WIDTH};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::parallel;
use std::hint::select_unpredictable;

/// `costs[i]` is the least sum of hit probabilities over the wide nodes that a subtree needs, if it may fill `i + 1`
/// lanes of its parent.
type Costs = [f32; WIDTH];

/// The top of the tree is laid out breadth first, until there are this many subtrees for threads to take.
const SUBTREES: usize = 128;

/// What the terminal nodes of a binary tree cover.
#[derive(Clone, Copy)]
pub enum LeafKind<'a> {
    /// A terminal node is a range of items that will be a leaf.
    Items,
    /// A terminal node is a range of the leaves that have these boxes, and several become a node.
    Leaves(&'a [Bounds]),
}

/// Returns the wide nodes, and for each leaf the range of its terminal node.
///
/// The probability that a query opens a binary node is proportional to its area, unless `hit_probabilities` gives it.
pub fn collapse(
    tree: &[BinaryNode],
    terminals: LeafKind,
    hit_probabilities: Option<Vec<f32>>,
    threads: usize,
) -> Result<(Vec<Node>, Vec<[u32; 2]>)> {
    let probability = |at: usize| {
        hit_probabilities.as_ref().map_or_else(|| tree[at].0.half_area(), |hit_probabilities| hit_probabilities[at])
    };
    let wide = Wide { tree, terminals, costs: costs(tree, threads, probability)? };
    let mut top = Plan::default();
    wide.add_lane(tree.len() - 1, &mut top);
    let (mut layout, mut opened) = (Layout::new(top, tree.len())?, 0);
    while (1..SUBTREES).contains(&(layout.plans.len() - opened)) {
        wide.open(opened, &mut layout)?;
        opened += 1;
    }
    let subtrees = parallel::map(threads, memory::collect(layout.plans[opened..].iter())?, |root| {
        let mut subtree = Layout::new(*root, tree.len() / SUBTREES)?;
        wide.open_all(0, &mut subtree).map(|()| subtree)
    })?;
    drop(wide);
    (opened..).zip(subtrees).try_for_each(|(number, subtree)| layout.graft(number, &subtree))?;
    let Layout { plans, leaves } = layout;
    Ok((parallel::generate(threads, plans.len(), |number| plans[number].node(tree, terminals))?, leaves))
}

/// The cost table of each binary node. Threads take blocks of nodes. A node with a child in another block is done last;
/// those are few, because subtrees are contiguous.
fn costs(tree: &[BinaryNode], threads: usize, probability: impl Fn(usize) -> f32 + Sync) -> Result<Vec<Costs>> {
    const LATER: f32 = -1.0;
    let mut costs = parallel::generate(threads, tree.len(), |_| [0.0; WIDTH])?;
    let size = tree.len().div_ceil(if threads == 1 { 1 } else { 4 * threads });
    let blocks = memory::collect(costs.chunks_mut(size).zip((0..).step_by(size)))?;
    let postponed = parallel::map(threads, blocks, |(costs, first): (&mut [Costs], usize)| {
        let mut postponed = Vec::new();
        for at in first..first + costs.len() {
            let Content::Internal(children) = tree[at].content(at) else { continue };
            let known = |child: usize| costs.get(child.wrapping_sub(first)).filter(|costs| costs[0] != LATER);
            costs[at - first] = match children.map(known) {
                [Some(left), Some(right)] => internal_costs(probability(at), left, right),
                _ => postponed.try_push((at, children)).map(|()| [LATER; WIDTH])?,
            };
        }
        Ok(postponed)
    })?;
    for (at, [left, right]) in postponed.into_iter().flatten() {
        costs[at] = internal_costs(probability(at), &costs[left], &costs[right]);
    }
    Ok(costs)
}

#[inline(always)]
fn internal_costs(probability: f32, left: &Costs, right: &Costs) -> Costs {
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let mut costs = [f32::INFINITY; WIDTH];
    for i in 0..WIDTH - 1 {
        for j in 0..WIDTH - 1 - i {
            costs[i + j + 1] = least(costs[i + j + 1], left[i] + right[j]);
        }
    }
    let as_node = probability + costs[WIDTH - 1];
    costs.map(|cost| least(cost, as_node))
}

/// The planned content of a wide node.
#[derive(Clone, Copy, Default)]
struct Plan {
    /// The binary node in each lane. If `len` is 0, the first is a terminal node whose leaves fill the wide node.
    sources: [u32; WIDTH],
    len: u8,
    /// A bit for each lane that is a leaf.
    leaves: u8,
    /// The number of the first child node. The child nodes have consecutive numbers, as do the child leaves.
    first_node: u32,
    first_leaf: u32,
}

impl Plan {
    /// Each lane's binary node, and whether it is a leaf.
    fn lanes(&self) -> impl Iterator<Item = (usize, bool)> {
        (0..usize::from(self.len)).map(|lane| (self.sources[lane] as usize, self.leaves >> lane & 1 != 0))
    }

    fn node(&self, tree: &[BinaryNode], terminals: LeafKind) -> Node {
        let (mut node, mut next) = (Node::EMPTY, [self.first_node as usize, self.first_leaf as usize]);
        if let (0, LeafKind::Leaves(boxes)) = (self.len, terminals) {
            for (lane, leaf) in tree[self.sources[0] as usize].range().enumerate() {
                node.set(lane, boxes[leaf].corners(), Child::leaf(leaf));
            }
        }
        for (lane, (at, is_leaf)) in self.lanes().enumerate() {
            let child = match (is_leaf, terminals) {
                (false, _) => Child::node(next[0]),
                (true, LeafKind::Items) => Child::leaf(next[1]),
                (true, LeafKind::Leaves(_)) => Child::leaf(tree[at].range().start),
            };
            next[usize::from(is_leaf)] += 1;
            node.set(lane, tree[at].0.corners(), child);
        }
        node
    }
}

/// Nodes and leaves in the order of their numbers.
struct Layout {
    plans: Vec<Plan>,
    leaves: Vec<[u32; 2]>,
}

impl Layout {
    /// A layout with about the capacity that `binary_nodes` nodes collapse to.
    fn new(root: Plan, binary_nodes: usize) -> Result<Self> {
        let mut plans = memory::with_capacity(binary_nodes / 7 + 1)?;
        plans.push(root);
        Ok(Self { plans, leaves: memory::with_capacity(binary_nodes / 2 + 1)? })
    }

    /// Replaces node `number` with the root of `subtree`, and appends the rest.
    fn graft(&mut self, number: usize, subtree: &Self) -> Result<()> {
        let (nodes, leaves) = (self.plans.len() as u32 - 1, self.leaves.len() as u32);
        let moved =
            |plan: &Plan| Plan { first_node: plan.first_node + nodes, first_leaf: plan.first_leaf + leaves, ..*plan };
        memory::reserve(&mut self.plans, subtree.plans.len())?;
        memory::reserve(&mut self.leaves, subtree.leaves.len())?;
        self.plans[number] = moved(&subtree.plans[0]);
        self.plans.extend(subtree.plans[1..].iter().map(moved));
        self.leaves.extend_from_slice(&subtree.leaves);
        Ok(())
    }
}

struct Wide<'a> {
    tree: &'a [BinaryNode],
    terminals: LeafKind<'a>,
    costs: Vec<Costs>,
}

impl Wide<'_> {
    /// Adds the children of a node to the layout.
    fn open(&self, number: usize, Layout { plans, leaves }: &mut Layout) -> Result<()> {
        (plans[number].first_node, plans[number].first_leaf) = (plans.len() as u32, leaves.len() as u32);
        let plan = plans[number];
        plan.lanes().try_for_each(|(at, is_leaf)| match (is_leaf, self.tree[at].range()) {
            (true, range) => leaves.try_push([range.start as u32, range.end as u32]),
            (false, _) => plans.try_push(self.plan(at)),
        })
    }

    /// Adds all descendants of a node to the layout, depth first.
    fn open_all(&self, number: usize, layout: &mut Layout) -> Result<()> {
        let first = layout.plans.len();
        self.open(number, layout)?;
        (first..layout.plans.len()).try_for_each(|child| self.open_all(child, layout))
    }

    /// Plans the wide node that the binary node `at` becomes.
    fn plan(&self, at: usize) -> Plan {
        let mut plan = Plan { sources: [at as u32; WIDTH], ..Plan::default() };
        if let Content::Internal(children) = self.tree[at].content(at) {
            self.divide_lanes(children, WIDTH, &mut plan);
        }
        plan
    }

    /// Divides `lanes` lanes between two siblings in the cheapest way, and adds the subtrees that fill them.
    fn divide_lanes(&self, [left, right]: [usize; 2], lanes: usize, plan: &mut Plan) {
        let (of_left, of_right) = (&self.costs[left], &self.costs[right]);
        let cost = |to_left: usize| of_left[(to_left - 1) % WIDTH] + of_right[(lanes - to_left - 1) % WIDTH];
        // Ties go to the most even split, so that boxes with no area still give full nodes.
        let cheaper = |best: (f32, usize), n: usize| select_unpredictable(cost(n) < best.0, (cost(n), n), best);
        let to_left = (1..lanes).fold((cost(lanes / 2), lanes / 2), cheaper).1;
        for (at, lanes) in [(left, to_left), (right, lanes - to_left)] {
            match self.tree[at].content(at) {
                Content::Internal(children) if lanes > 1 => self.divide_lanes(children, lanes, plan),
                _ => self.add_lane(at, plan),
            }
        }
    }

    #[inline(always)]
    fn add_lane(&self, at: usize, plan: &mut Plan) {
        let is_leaf = match self.tree[at].content(at) {
            Content::Terminal(range) => matches!(self.terminals, LeafKind::Items) || range.len() == 1,
            Content::Internal(_) => false,
        };
        plan.sources[usize::from(plan.len)] = at as u32;
        plan.leaves |= u8::from(is_leaf) << plan.len;
        plan.len += 1;
    }
}
