//! The OBB tree's builder. It splits recursively at the median, between slivers rather than through them, and keeps
//! each triangle fan together while the node holds anything else.

use super::bounds::{Cone, Obb};
use super::{MAX_DEPTH, ObbContent, ObbNode, ObbTree};
use crate::bvh::LEAF_SIZE;
use crate::exact::is_degenerate;
use crate::math::{Aabb, Mat3, Triangle, Vec3, max_abs, tangents, unit};
use crate::mesh::leaf::Leaf;
use crate::mesh::{MAX_TRIANGLES, Mesh, Topology};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// A vertex with more triangles is the hub of a fan.
const MOST_WITHOUT_FAN: usize = 16;

const NO_HUB: u32 = u32::MAX;

/// From this depth on a fan is split like anything else, which reaches the leaves by `MAX_DEPTH`.
const MAX_FAN_DEPTH: usize = MAX_DEPTH - MAX_TRIANGLES.ilog2() as usize;

#[derive(Clone, Copy)]
struct ObbItem {
    triangle: Triangle,
    index: u32,
    hub: u32,
    /// The sort key of the current split.
    key: f64,
}

impl ObbItem {
    fn longest_edge(&self) -> [Vec3; 2] {
        let [a, b, c] = self.triangle;
        longest([[a, b], [b, c], [c, a]].into_iter())
    }
}

fn longest(edges: impl Iterator<Item = [Vec3; 2]>) -> [Vec3; 2] {
    greatest(edges, |[p, q]| max_abs(&(q - p)))
}

fn greatest<T: Default>(items: impl Iterator<Item = T>, size: impl Fn(&T) -> f64) -> T {
    items.map(|item| (size(&item), item)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).unwrap_or_default()
}

pub fn build(mesh: &Mesh, topology: &Topology) -> Result<ObbTree> {
    let valence = |vertex: &u32| topology.vertex_triangles.at(*vertex as usize).len();
    let item = |(triangle, index): (Triangle, u32)| {
        let hubs = topology.indices[index as usize].into_iter().filter(|vertex| valence(vertex) > MOST_WITHOUT_FAN);
        ObbItem {
            triangle,
            index,
            hub: hubs.max_by_key(|vertex| (valence(vertex), *vertex)).unwrap_or(NO_HUB),
            key: 0.0,
        }
    };
    let mut items = memory::collect(mesh.triangles_in_order()?.zip(0..).map(item))?;
    items.retain(|item| topology.duplicates.original(item.index) == item.index);
    let leaves = items.len().div_ceil(LEAF_SIZE);
    let mut tree = ObbTree { nodes: memory::with_capacity(2 * leaves)?, leaves: memory::with_capacity(leaves)? };
    tree.grow(&mut items, &topology.vertices, 0).map(|_| tree)
}

impl ObbTree {
    /// Builds the subtree over `items`, and returns the number of its root.
    fn grow(&mut self, items: &mut [ObbItem], vertices: &[Vec3], depth: usize) -> Result<u32> {
        let (mut node, middle) = divide(items, vertices, depth);
        if middle == 0 {
            node.content = ObbContent::Leaf(self.add_leaf(items)?);
        } else {
            let (left, right) = items.split_at_mut(middle);
            node.content =
                ObbContent::Internal([self.grow(left, vertices, depth + 1)?, self.grow(right, vertices, depth + 1)?]);
        }
        self.nodes.try_push(node).map(|()| self.nodes.len() as u32 - 1)
    }

    #[inline(never)]
    fn add_leaf(&mut self, items: &[ObbItem]) -> Result<u32> {
        let lanes: [u32; LEAF_SIZE] = std::array::from_fn(|lane| lane as u32);
        let mut leaf = Leaf::new(&lanes[..items.len()], |position| items[position].triangle);
        leaf.indices = leaf.indices.map(|position| items[position as usize].index);
        self.leaves.try_push(leaf).map(|()| self.leaves.len() as u32 - 1)
    }
}

/// The node around some items, with its content unset, and how many of them now go to its first child: 0 if they fit a
/// leaf.
#[inline(never)]
fn divide(items: &mut [ObbItem], vertices: &[Vec3], depth: usize) -> (ObbNode, usize) {
    let (origin, axes) = frame(items);
    let local = |point: &Vec3| axes.tr_mul(&(point - origin));
    let corners = || items.iter().flat_map(|item| &item.triangle);
    let heights = corners().fold(Aabb::EMPTY, |all, corner| all.union(&Aabb::of_point(&local(corner))));
    let hub = Some(items[0].hub).filter(|&hub| hub != NO_HUB && items.iter().all(|item| item.hub == hub));
    let node = ObbNode {
        bounds: Obb::new(&origin, axes, &heights),
        cone: hub.and_then(|hub| Cone::new(hub, corners().filter_map(|at| unit(&(at - vertices[hub as usize]))))),
        first: items.iter().map(|item| item.index).fold(u32::MAX, u32::min),
        has_area: items.iter().any(|item| !is_degenerate(&item.triangle)),
        content: ObbContent::Leaf(0),
    };
    if items.len() <= LEAF_SIZE {
        return (node, 0);
    }
    let keeps_fans = hub.is_none() && depth < MAX_FAN_DEPTH;
    set_keys(items, |item| match item.hub {
        hub if keeps_fans && hub != NO_HUB => [local(&vertices[hub as usize]); 2],
        _ => item.longest_edge().map(|end| local(&end)),
    });
    (node, split(items, keeps_fans))
}

/// An origin and axes: along the longest edge, then towards the corner that is farthest from that line.
fn frame(items: &[ObbItem]) -> (Vec3, Mat3) {
    let [origin, end] = longest(items.iter().map(ObbItem::longest_edge));
    let along = unit(&(end - origin)).unwrap_or(Vec3::x());
    let [x, y] = tangents(&along);
    let across = |corner: &Vec3| Vec3::new(x.dot(&(corner - origin)), y.dot(&(corner - origin)), 0.0);
    let turn = unit(&greatest(items.iter().flat_map(|item| &item.triangle).map(across), max_abs)).unwrap_or(Vec3::x());
    (origin, Mat3::from_columns(&[along, x * turn.x + y * turn.y, y * turn.x - x * turn.y]))
}

/// Sets the sort keys, treating each item as a `segment`. The keys are the midpoints, along the axis of greatest spread
/// among those on which the halves would hardly overlap. With no such axis, one of the ends is used.
fn set_keys(items: &mut [ObbItem], segment: impl Fn(&ObbItem) -> [Vec3; 2]) {
    let marks = |item: &ObbItem| {
        let [p, q] = segment(item);
        if p.x <= q.x { [(p + q) / 2.0, p, q] } else { [(p + q) / 2.0, q, p] }
    };
    let (mut ranges, mut extents) = ([Aabb::EMPTY; 3], Vec3::zeros());
    for marks in items.iter().map(marks) {
        (0..3).for_each(|mark| ranges[mark] = ranges[mark].union(&Aabb::of_point(&marks[mark])));
        extents += (marks[2] - marks[1]).abs();
    }
    let spread = |&(mark, k): &(usize, usize)| ranges[mark].max[k] - ranges[mark].min[k];
    let clean = (0..3).map(|k| (0, k)).filter(|choice| spread(choice) > 2.0 * extents[choice.1] / items.len() as f64);
    let (mark, k) = match clean.clone().next() {
        Some(_) => greatest(clean, spread),
        None => greatest((3..9).map(|n| (n / 3, n % 3)), spread),
    };
    items.iter_mut().for_each(|item| item.key = marks(item)[mark][k]);
}

/// Puts the items with the lower keys first, and returns how many those are.
fn split(items: &mut [ObbItem], keeps_fans: bool) -> usize {
    let middle = (items.len() / 2).next_multiple_of(LEAF_SIZE);
    let hub = items.select_nth_unstable_by(middle, |a, b| a.key.total_cmp(&b.key).then(a.hub.cmp(&b.hub))).1.hub;
    if !keeps_fans || hub == NO_HUB {
        return middle;
    }
    // The fan at the middle joins the smaller side.
    let (left, right) = items.split_at_mut(middle);
    let (before, after) = (partition(left, |item| item.hub != hub), partition(right, |item| item.hub == hub));
    if before >= right.len() - after { before } else { middle + after }
}

/// Moves the items that pass `test` to the front, and returns their count.
fn partition(items: &mut [ObbItem], test: impl Fn(&ObbItem) -> bool) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        if test(&items[at]) {
            items.swap(at, count);
            count += 1;
        }
    }
    count
}
