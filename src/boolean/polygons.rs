//! Triangles that fill an outline, by clipping ears.
//!
//! Whichever corners are clipped, the triangles have the outline as their boundary. So where rounding has tangled it
//! they may overlap by that much, but they never leave a crack.

use super::cut::Part;
use crate::exact;
use crate::math::{Triangle, Vec3, max, min};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use std::cmp::Ordering;

/// A corner of a loop.
#[derive(Clone, Copy)]
struct Node {
    point: Vec3,
    before: usize,
    after: usize,
    is_clipped: bool,
}

/// Its lists are kept from one outline to the next.
#[derive(Default)]
pub struct Triangulator {
    nodes: Vec<Node>,
    /// The outline is seen along the third of these axes, so that its part is on its left.
    axes: [usize; 3],
    /// The corners that are not convex, by their first coordinate.
    reflex: Vec<usize>,
}

fn compare(a: &Vec3, b: &Vec3) -> Ordering {
    a.as_slice().partial_cmp(b.as_slice()).unwrap_or(Ordering::Equal)
}

/// The outline's edges, sorted by their starts. Opposite ones cancel, and one that counts twice is there twice.
fn net_edges(part: &Part) -> Result<Vec<[Vec3; 2]>> {
    let mut segments = memory::collect(part.outline.iter().map(|segment| match segment.ends {
        [from, to] if compare(&from, &to).is_gt() => ([to, from], -segment.count),
        ends => (ends, segment.count),
    }))?;
    sort::by(&mut segments, |a, b| compare(&a.0[0], &b.0[0]).then_with(|| compare(&a.0[1], &b.0[1])))?;
    let mut edges = Vec::new();
    for run in segments.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0[0] != run[0].0[1]) {
        let ([from, to], count) = (run[0].0, run.iter().map(|segment| segment.1).sum::<i32>());
        (0..count.abs()).try_for_each(|_| edges.try_push(if count > 0 { [from, to] } else { [to, from] }))?;
    }
    sort::by(&mut edges, |a, b| compare(&a[0], &b[0])).map(|()| edges)
}

impl Triangulator {
    pub fn fill(&mut self, part: &Part, context: &Context, add: &mut dyn FnMut(Triangle) -> Result<()>) -> Result<()> {
        let [a, b, c] = &part.corners;
        let up = (b - a).cross(&(c - a)).iamax();
        let [x, y] = [(up + 1) % 3, (up + 2) % 3];
        self.axes = if (exact::orient2d(up, a, b, c) as i8) < 0 { [y, x, up] } else { [x, y, up] };

        let loops = self.link(&net_edges(part)?)?;
        let mut holes = memory::collect(loops.iter().filter(|found| found.1 < 0.0).map(|found| found.0))?;
        sort::by(&mut holes, |&a, &b| self.place(b)[0].total_cmp(&self.place(a)[0]))?;
        for hole in holes {
            context.check_now()?;
            self.bridge(hole)?;
        }
        self.reflex = memory::collect((0..self.nodes.len()).filter(|&node| self.turn(self.ear(node)) <= 0))?;
        let (nodes, first) = (&self.nodes, self.axes[0]);
        sort::by(&mut self.reflex, |&a, &b| nodes[a].point[first].total_cmp(&nodes[b].point[first]))?;
        (0..self.nodes.len()).try_for_each(|node| self.clip_loop(node, context, add))
    }

    /// Makes loops of the edges. Returns each one's rightmost corner, and twice its area.
    fn link(&mut self, edges: &[[Vec3; 2]]) -> Result<Vec<(usize, f64)>> {
        let (mut is_used, mut loops) = (memory::filled(edges.len(), false)?, Vec::new());
        self.nodes.clear();
        for first in 0..edges.len() {
            let (start, mut next) = (self.nodes.len(), Some(first).filter(|&first| !is_used[first]));
            while let Some(at) = next {
                is_used[at] = true;
                let ([point, end], node) = (edges[at], self.nodes.len());
                self.nodes.try_push(Node {
                    point,
                    before: node.wrapping_sub(1),
                    after: node + 1,
                    is_clipped: false,
                })?;
                let leaving = edges.partition_point(|edge| compare(&edge[0], &end).is_lt())..edges.len();
                let mut leaving = leaving.take_while(|&at| edges[at][0] == end && end != edges[first][0]);
                next = leaving.find(|&at| !is_used[at]);
            }
            if let Some(last) = (start..self.nodes.len()).last() {
                (self.nodes[start].before, self.nodes[last].after) = (last, start);
                let area = (start..=last).map(|node| self.area([start, node, self.nodes[node].after])).sum();
                let rightmost = (start..=last).max_by(|&a, &b| self.place(a)[0].total_cmp(&self.place(b)[0]));
                loops.try_push((rightmost.unwrap_or(start), area))?;
            }
        }
        Ok(loops)
    }

    fn place(&self, node: usize) -> [f64; 2] {
        [self.nodes[node].point[self.axes[0]], self.nodes[node].point[self.axes[1]]]
    }

    fn ear(&self, node: usize) -> [usize; 3] {
        [self.nodes[node].before, node, self.nodes[node].after]
    }

    /// 1 for a left turn, and -1 for a right one.
    fn turn(&self, corners: [usize; 3]) -> i8 {
        let [a, b, c] = corners.map(|node| &self.nodes[node].point);
        exact::orient2d(self.axes[2], a, b, c) as i8 * if self.axes[0] == (self.axes[2] + 1) % 3 { 1 } else { -1 }
    }

    fn area(&self, corners: [usize; 3]) -> f64 {
        let [a, b, c] = corners.map(|node| self.place(node));
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    }

    /// Joins a hole's rightmost corner to one that it can see on its right: Eberly, "Triangulation by Ear Clipping"
    /// (2002). All holes on that side have been joined already.
    fn bridge(&mut self, hole: usize) -> Result<()> {
        let [x, y] = self.place(hole);
        let hit = |node: usize| {
            let (low, high) = (self.place(node), self.place(self.nodes[node].after));
            let at = low[0] + (high[0] - low[0]) * ((y - low[1]) / (high[1] - low[1]));
            let end = if low[1] == y || low[0] > high[0] && high[1] != y { node } else { self.nodes[node].after };
            let is_right = max(low[0], high[0]) > x && self.turn([node, self.nodes[node].after, hole]) >= 0;
            (low[1] <= y && y <= high[1] && low[1] < high[1] && is_right).then_some((at, end))
        };
        let Some((at, end)) = (0..self.nodes.len()).filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(());
        };
        // Of the corners between the ray and the end of the edge that it hits, the one nearest to the ray is in sight.
        let [end_x, end_y] = self.place(end);
        let is_between = |&node: &usize| {
            let ([own_x, own_y], [before, _, after]) = (self.place(node), self.ear(node));
            let (from_before, to_after) = (self.turn([before, node, hole]) >= 0, self.turn([node, after, hole]) >= 0);
            let is_facing =
                if self.turn([before, node, after]) > 0 { from_before && to_after } else { from_before || to_after };
            let is_before_edge = ((end_x - at) * (own_y - y) - (end_y - y) * (own_x - at)) * (end_y - y) >= 0.0;
            own_x > x
                && own_x <= max(at, end_x)
                && (min(y, end_y)..=max(y, end_y)).contains(&own_y)
                && is_before_edge
                && is_facing
        };
        let slope = |&node: &usize| ((self.place(node)[1] - y).abs() / (self.place(node)[0] - x), self.place(node)[0]);
        let least = |a: &usize, b: &usize| slope(a).partial_cmp(&slope(b)).unwrap_or(Ordering::Equal);
        let outer = (0..self.nodes.len()).filter(is_between).min_by(least).unwrap_or(end);

        let (copies, old) = ([self.nodes.len(), self.nodes.len() + 1], [self.nodes[hole], self.nodes[outer]]);
        old.into_iter().try_for_each(|node| self.nodes.try_push(node))?;
        for [from, to] in [[outer, hole], [old[0].before, copies[0]], copies, [copies[1], old[1].after]] {
            (self.nodes[from].after, self.nodes[to].before) = (to, from);
        }
        Ok(())
    }

    fn is_ear(&self, node: usize) -> bool {
        let corners @ [a, b, c] = self.ear(node);
        let across = corners.map(|corner| self.place(corner)[0]);
        let (left, right) = (min(min(across[0], across[1]), across[2]), max(max(across[0], across[1]), across[2]));
        let is_in_the_way = |&other: &usize| {
            !self.nodes[other].is_clipped
                && corners.iter().all(|&corner| self.place(corner) != self.place(other))
                && [[c, a], [a, b], [b, c]].iter().all(|&[from, to]| self.turn([from, to, other]) >= 0)
        };
        let candidates = self.reflex[self.reflex.partition_point(|&other| self.place(other)[0] < left)..].iter();
        self.turn(corners) > 0 && !candidates.take_while(|&&other| self.place(other)[0] <= right).any(is_in_the_way)
    }

    fn clip_loop(
        &mut self,
        mut node: usize,
        context: &Context,
        add: &mut dyn FnMut(Triangle) -> Result<()>,
    ) -> Result<()> {
        // Where the search for an ear began, and the smallest corner since then.
        let (mut start, mut smallest) = (node, node);
        while !self.nodes[node].is_clipped && self.nodes[node].before != self.nodes[node].after {
            context.check()?;
            if !self.is_ear(node) {
                if self.area(self.ear(node)).abs() < self.area(self.ear(smallest)).abs() {
                    smallest = node;
                }
                node = self.nodes[node].after;
                if node != start {
                    continue;
                }
                node = smallest;
            }
            let corners @ [before, _, after] = self.ear(node);
            (self.nodes[before].after, self.nodes[after].before, self.nodes[node].is_clipped) = (after, before, true);
            let [a, b, c] = corners.map(|corner| self.nodes[corner].point);
            if a != b && b != c && c != a {
                add([a, b, c])?;
            }
            (node, start, smallest) = (before, before, before);
        }
        Ok(())
    }
}
