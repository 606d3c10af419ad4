//! A path on the piercer, from one side of the barrier to the other.
//!
//! It climbs by the steepest way, which does not depend on how flat faces are cut. Where that ends too low, it tries
//! the vertices that it has passed, highest first. Height is measured from the barrier's triangle under each point, so
//! that it follows a curved wall.

use super::{CrossingSearch, Foot, edge_planes};
use crate::math::{self, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::HalfEdge;
use rustc_hash::FxHashSet;
use std::collections::BinaryHeap;

/// The most points that one climb goes on from, and the most triangles that a foot moves over in one step.
const MOST_STEPS: usize = 4096;

/// A point of a path, on a triangle of the piercer.
#[derive(Clone, Copy)]
pub struct Step {
    pub point: Vec3,

    pub triangle: u32,
    pub foot: Foot,
}

pub struct Path {
    pub steps: Vec<Step>,
    /// Whether both ends are as high as was asked.
    pub is_complete: bool,
    /// The vertices that were seen on the way.
    pub vertices: DeadEnds,
}

/// Vertices from which no climb got higher than the tolerance, each with the rough direction of that climb. They keep
/// the work on a thin part that lies against another in proportion to its vertices.
#[derive(Default)]
pub struct DeadEnds(FxHashSet<[u32; 2]>);

impl DeadEnds {
    pub fn add(&mut self, others: Self) -> Result<()> {
        memory::reserve(&mut self.0, others.0.len()).map(|()| self.0.extend(others.0))
    }
}

#[derive(Clone, Copy)]
enum Place {
    Face,
    Edge(HalfEdge),
    Vertex(u32),
}

#[derive(Clone, Copy)]
struct Node {
    step: Step,
    place: Place,
    height: f64,
    parent: usize,
}

/// A search on one side of the barrier.
struct Climb<'a> {
    search: &'a CrossingSearch<'a>,
    /// 1 for the outer side, and -1 for the inner.
    side: f64,
    target: f64,
    nodes: Vec<Node>,
    /// Each node that is yet to be tried, behind a key that sorts as its height does.
    queue: BinaryHeap<(u64, usize)>,
    visited: FxHashSet<[u32; 2]>,
    dead_ends: &'a DeadEnds,
}

impl CrossingSearch<'_> {
    /// A path through `start` whose ends are `height` from the barrier, or as far as they get. `None` if one stays
    /// within the tolerance.
    pub(super) fn path(&self, start: Step, height: f64, dead_ends: &mut DeadEnds) -> Result<Option<Path>> {
        let mut path = Path { steps: Vec::new(), is_complete: true, vertices: DeadEnds::default() };
        for side in [-1.0, 1.0] {
            let (nodes, queue, visited) = Default::default();
            let mut climb = Climb { search: self, side, target: height, nodes, queue, visited, dead_ends };
            let mut at = climb.run(start)?;
            let Climb { nodes, visited, .. } = climb;
            if nodes[at].height <= self.query.tolerance {
                return dead_ends.add(DeadEnds(visited)).map(|()| None);
            }
            path.vertices.add(DeadEnds(visited))?;
            path.is_complete &= nodes[at].height >= height;
            let first = path.steps.len();
            while at != 0 {
                path.steps.try_push(nodes[at].step)?;
                at = nodes[at].parent;
            }
            if side < 0.0 {
                path.steps.try_push(start)?;
            } else {
                path.steps[first..].reverse();
            }
        }
        Ok(Some(path))
    }

    /// The barrier's triangle under a point, found by walking from another. `None` if its surface ends before.
    fn foot_under(&self, mut foot: Foot, point: &Vec3) -> Option<Foot> {
        let mut previous = foot.triangle;
        for _ in 0..MOST_STEPS {
            let beyond = self.edge_planes(&foot).map(|(origin, outward)| outward.dot(&(point - origin)));
            let farthest = (1..3).fold(0, |best, at| if beyond[at] > beyond[best] { at } else { best });
            if beyond[farthest] <= self.query.rounding_tolerance {
                return Some(foot);
            }
            let next = self.across(&foot, HalfEdge::of(foot.triangle)[farthest])?;
            // A point over a ridge is beyond the triangles on both of its sides.
            if next.triangle == previous {
                return Some(foot);
            }
            (previous, foot) = (foot.triangle, next);
        }
        Some(foot)
    }
}

impl Climb<'_> {
    /// Returns the highest node.
    fn run(&mut self, start: Step) -> Result<usize> {
        self.nodes.try_push(Node { step: start, place: Place::Face, height: 0.0, parent: 0 })?;
        let (mut highest, mut steepest) = (0, Some(0));
        for _ in 0..MOST_STEPS {
            self.search.context.check()?;
            let Some(at) = steepest.or_else(|| self.queue.pop().map(|entry| entry.1)) else { break };
            let node = self.nodes[at];
            if node.height >= self.target {
                return Ok(at);
            } else if node.height < self.nodes[highest].height - self.search.query.tolerance {
                break;
            } else if node.height > self.nodes[highest].height {
                highest = at;
            }
            steepest = self.go_on_from(at)?;
        }
        Ok(highest)
    }

    /// Adds the nodes that one straight step leads to, and returns the one that is steepest uphill.
    fn go_on_from(&mut self, from: usize) -> Result<Option<usize>> {
        let (Node { step, place, .. }, piercer) = (self.nodes[from], self.search.piercer);
        let (up, first) = (step.foot.normal * self.side, self.nodes.len());
        match place {
            Place::Face => self.cross(from, step.triangle)?,
            Place::Edge(edge) => {
                self.cross(from, step.triangle)?;
                piercer.solid.across(edge).try_for_each(|other| self.cross(from, other.triangle()))?;
            }
            Place::Vertex(vertex) => piercer
                .topology
                .vertex_triangles
                .at(vertex as usize)
                .iter()
                .try_for_each(|&index| self.cross(from, index))?,
        }
        let slope = |node: &Node| math::unit(&(node.step.point - step.point)).map_or(0.0, |way| way.dot(&up));
        let least = self.nodes[from].height + self.search.query.rounding_tolerance / 8.0;
        let uphill = (first..self.nodes.len()).filter(|&at| self.nodes[at].height > least);
        let steepest = uphill.max_by(|&a, &b| slope(&self.nodes[a]).total_cmp(&slope(&self.nodes[b])));
        memory::reserve(&mut self.queue, self.nodes.len() - first)?;
        for at in (first..self.nodes.len()).filter(|&at| Some(at) != steepest) {
            if matches!(self.nodes[at].place, Place::Vertex(_)) || self.nodes[at].height >= self.target {
                self.queue.push((math::order::ordered(self.nodes[at].height) as u64 ^ 1 << 63, at));
            }
        }
        Ok(steepest)
    }

    /// Steps over one triangle that holds a node: to its corners, and by the steepest way to its edge.
    fn cross(&mut self, from: usize, index: u32) -> Result<()> {
        let (Step { point, foot, .. }, corners) = (self.nodes[from].step, self.search.piercer_triangle(index));
        let up = foot.normal * self.side;
        for (vertex, corner) in self.search.piercer.topology.indices[index as usize].into_iter().zip(&corners) {
            self.add(from, index, corner, Place::Vertex(vertex))?;
        }
        let Some(normal) = math::rough_normal(&corners) else { return Ok(()) };
        let Some(way) = math::unit(&(up - normal * normal.dot(&up))) else { return Ok(()) };
        let sides = edge_planes(&corners, &normal).into_iter().enumerate().filter(|(_, side)| side.1.dot(&way) > 0.0);
        let exits = sides.map(|(at, (origin, outward))| (outward.dot(&(origin - point)) / outward.dot(&way), at));
        let exit = exits.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((length, at)) = exit.filter(|exit| exit.0 > self.search.query.rounding_tolerance / 8.0) else {
            return Ok(());
        };
        // The path has to stay on the piercer, also where the direction is mostly rounding.
        let (start, along) = (corners[at], corners[(at + 1) % 3] - corners[at]);
        let share = math::unit(&along).map_or(0.0, |unit| unit.dot(&(point + way * length - start)) / unit.dot(&along));
        let on_edge = start + along * math::min(math::max(share, 0.0), 1.0);
        self.add(from, index, &on_edge, Place::Edge(HalfEdge::of(index)[at]))
    }

    /// Adds a node at `point`, or on the way there if that is higher than needed.
    fn add(&mut self, parent: usize, triangle: u32, point: &Vec3, mut place: Place) -> Result<()> {
        let Node { step: from, height, .. } = self.nodes[parent];
        let (up, mut point) = (from.foot.normal * self.side, *point);
        let (rise, wanted) = (up.dot(&(point - from.point)), 1.02 * self.target - height);
        if rise > wanted {
            (point, place) = (from.point + (point - from.point) * (wanted / rise), Place::Face);
        } else if let Place::Vertex(vertex) = place {
            let key = [vertex, 2 * up.iamax() as u32 + u32::from(up[up.iamax()] < 0.0)];
            memory::reserve(&mut self.visited, 1)?;
            if self.dead_ends.0.contains(&key) || !self.visited.insert(key) {
                return Ok(());
            }
        }
        let Some(foot) = self.search.foot_under(from.foot, &point) else { return Ok(()) };
        let height = self.side * self.search.height(&foot, &point);
        self.nodes.try_push(Node { step: Step { point, triangle, foot }, place, height, parent })
    }
}
