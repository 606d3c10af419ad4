//! The OBB tree's builder. It splits recursively at the median, between slivers rather than through them, and keeps
//! each triangle fan together while the node holds anything else.

use super::bounds::{Cone, Obb};
use super::{MAX_DEPTH, ObbContent, ObbNode, ObbTree};
use crate::bvh::LEAF_SIZE;
use crate::exact::is_degenerate;
use crate::math::ring::{dot, sub};
use crate::math::{Aabb, Mat3, Triangle, Vec3, max_abs, tangents, unit, wide};
use crate::mesh::leaf::Leaf;
use crate::mesh::{MAX_TRIANGLES, Mesh, Topology};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::simd::*;
use arrayvec::ArrayVec;

/// A vertex with more triangles is the hub of a fan.
const MOST_WITHOUT_FAN: usize = 16;

const NO_HUB: u32 = u32::MAX;

/// From this depth on a fan is split like anything else, which reaches the leaves by `MAX_DEPTH`.
const MAX_FAN_DEPTH: usize = MAX_DEPTH - MAX_TRIANGLES.ilog2() as usize;

/// A node's axes, and the one that it is split along, are chosen from about this many of its items.
const SAMPLE: usize = 12;

#[derive(Clone, Copy)]
struct ObbItem {
    triangle: Triangle,
    index: u32,
    hub: u32,
    /// The corners of its longest edge.
    longest: [u8; 2],
    /// The sort key of the current split.
    key: f64,
}

impl ObbItem {
    fn longest_edge(&self) -> [Vec3; 2] {
        self.longest.map(|corner| self.triangle[usize::from(corner)])
    }
}

fn greatest<T: Default>(items: impl Iterator<Item = T>, size: impl Fn(&T) -> f64) -> T {
    let mut best = (f64::NEG_INFINITY, T::default());
    for item in items {
        let size = size(&item);
        if size >= best.0 {
            best = (size, item);
        }
    }
    best.1
}

pub fn build(mesh: &Mesh, topology: &Topology) -> Result<ObbTree> {
    let valence = |vertex: &u32| topology.vertex_triangles.at(*vertex as usize).len();
    let item = |(triangle, index): (Triangle, u32)| {
        let hubs = topology.indices[index as usize].into_iter().filter(|vertex| valence(vertex) > MOST_WITHOUT_FAN);
        ObbItem {
            triangle,
            index,
            hub: hubs.max_by_key(|vertex| (valence(vertex), *vertex)).unwrap_or(NO_HUB),
            longest: greatest([[0, 1], [1, 2], [2, 0]].into_iter(), |&[p, q]| {
                max_abs(&(triangle[usize::from(q)] - triangle[usize::from(p)]))
            }),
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
        let (bounds, middle) = divide(items, vertices, depth);
        if middle == 0 {
            return self.add_leaf(bounds, items, vertices);
        }
        let (left, right) = items.split_at_mut(middle);
        let children = [self.grow(left, vertices, depth + 1)?, self.grow(right, vertices, depth + 1)?];
        let [left, right] = children.map(|child| &self.nodes[child as usize]);
        self.add_node(ObbNode {
            bounds,
            cone: left.cone.zip(right.cone).and_then(|(left, right)| left.union(&right)),
            first: left.first.min(right.first),
            has_area: left.has_area || right.has_area,
            content: ObbContent::Internal(children),
        })
    }

    fn add_node(&mut self, node: ObbNode) -> Result<u32> {
        self.nodes.try_push(node).map(|()| self.nodes.len() as u32 - 1)
    }

    #[inline(never)]
    fn add_leaf(&mut self, bounds: Obb, items: &[ObbItem], vertices: &[Vec3]) -> Result<u32> {
        let lanes: [u32; LEAF_SIZE] = std::array::from_fn(|lane| lane as u32);
        let mut leaf = Leaf::new(&lanes[..items.len()], |position| items[position].triangle);
        leaf.indices = leaf.indices.map(|position| items[position as usize].index);
        self.leaves.try_push(leaf)?;
        let hub = Some(items[0].hub).filter(|&hub| hub != NO_HUB && items.iter().all(|item| item.hub == hub));
        let around = |hub: u32| {
            let corners = items.iter().flat_map(|item| &item.triangle);
            Cone::new(
                hub,
                &corners
                    .filter_map(|at| unit(&(at - vertices[hub as usize])))
                    .collect::<ArrayVec<_, { 3 * LEAF_SIZE }>>(),
            )
        };
        self.add_node(ObbNode {
            bounds,
            cone: hub.and_then(around),
            first: items.iter().map(|item| item.index).fold(u32::MAX, u32::min),
            has_area: items.iter().any(|item| !is_degenerate(&item.triangle)),
            content: ObbContent::Leaf(self.leaves.len() as u32 - 1),
        })
    }
}

/// The box around some items, and how many of them now go to its first child: 0 if they fit a leaf.
#[inline(never)]
fn divide(items: &mut [ObbItem], vertices: &[Vec3], depth: usize) -> (Obb, usize) {
    let (origin, axes) = frame(items);
    let bounds = Obb::new(&origin, axes, &dispatch!(simd => heights(simd, items, &origin, &axes)));
    if items.len() <= LEAF_SIZE {
        return (bounds, 0);
    }
    let keeps_fans = depth < MAX_FAN_DEPTH && items.iter().any(|item| item.hub != items[0].hub);
    set_keys(items, &axes, |item| match item.hub {
        hub if keeps_fans && hub != NO_HUB => [vertices[hub as usize] - origin; 2],
        _ => item.longest_edge().map(|end| end - origin),
    });
    (bounds, split(items, keeps_fans))
}

fn sample(items: &[ObbItem]) -> impl Iterator<Item = &ObbItem> {
    items.iter().step_by(items.len().div_ceil(SAMPLE))
}

/// An origin and axes: along a long edge, then towards a corner that is far from that line.
fn frame(items: &[ObbItem]) -> (Vec3, Mat3) {
    let [origin, end] = greatest(sample(items).map(ObbItem::longest_edge), |[p, q]| max_abs(&(q - p)));
    let along = unit(&(end - origin)).unwrap_or(Vec3::x());
    let [x, y] = tangents(&along);
    let across = |corner: &Vec3| Vec3::new(x.dot(&(corner - origin)), y.dot(&(corner - origin)), 0.0);
    let turn = unit(&greatest(sample(items).flat_map(|item| &item.triangle).map(across), max_abs)).unwrap_or(Vec3::x());
    (origin, Mat3::from_columns(&[along, x * turn.x + y * turn.y, y * turn.x - x * turn.y]))
}

/// The range of the corners' heights along each of the `axes`, which has a lane of its own.
#[inline(always)]
fn heights<S: Simd>(simd: S, items: &[ObbItem], origin: &Vec3, axes: &Mat3) -> Aabb {
    let rows = each3!(k => f64x4::simd_from(simd, [axes[(k, 0)], axes[(k, 1)], axes[(k, 2)], 0.0]));
    let (mut low, mut high) = (f64x4::splat(simd, f64::INFINITY), f64x4::splat(simd, f64::NEG_INFINITY));
    for item in items {
        let [a, b, c] =
            each3!(corner => dot(&rows, &sub(&wide::splat(simd, &item.triangle[corner]), &wide::splat(simd, origin))));
        (low, high) = (low.min(a.min(b).min(c)), high.max(a.max(b).max(c)));
    }
    Aabb { min: each3!(k => low[k]).into(), max: each3!(k => high[k]).into() }
}

/// Sets the sort keys, treating each item as a `segment`. The keys are the midpoints, along the axis of greatest spread
/// among those on which the halves would hardly overlap. With no such axis, one of the ends is used.
fn set_keys(items: &mut [ObbItem], axes: &Mat3, segment: impl Fn(&ObbItem) -> [Vec3; 2]) {
    let along: Vec3 = axes.column(0).into();
    let marks = |item: &ObbItem| {
        let [p, q] = segment(item);
        if along.dot(&(q - p)) >= 0.0 { [(p + q) / 2.0, p, q] } else { [(p + q) / 2.0, q, p] }
    };
    let (mut ranges, mut extents, mut count) = ([Aabb::EMPTY; 3], Vec3::zeros(), 0.0);
    for item in sample(items) {
        let marks = marks(item).map(|mark| axes.tr_mul(&mark));
        (0..3).for_each(|mark| ranges[mark] = ranges[mark].union(&Aabb::of_point(&marks[mark])));
        (extents, count) = (extents + (marks[2] - marks[1]).abs(), count + 1.0);
    }
    let spread = |&(mark, k): &(usize, usize)| ranges[mark].max[k] - ranges[mark].min[k];
    let clean = (0..3).map(|k| (0, k)).filter(|choice| spread(choice) > 2.0 * extents[choice.1] / count);
    let (mark, k) = match clean.clone().next() {
        Some(_) => greatest(clean, spread),
        None => greatest((3..9).map(|n| (n / 3, n % 3)), spread),
    };
    let axis: Vec3 = axes.column(k).into();
    items.iter_mut().for_each(|item| item.key = axis.dot(&marks(item)[mark]));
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
