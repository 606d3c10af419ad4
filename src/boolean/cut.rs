//! The part of each triangle of two chains that is inside the other, or outside it.

use super::chain::{Chain, Facet};
use super::crossing::{self, End};
use super::polygons::Triangulator;
use crate::math::{Triangle, Vec3};
use crate::mesh;
use crate::runtime::context::Context;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// The most pairs of triangles that may meet.
const MAX_PAIRS: usize = 1 << 26;

/// The pairs that are worth a thread.
const GRAIN: usize = 1024;

const UNKNOWN: i32 = i32::MIN;

/// Marks for a triangle, beside the index of its first crossing.
const UNCUT: u32 = u32::MAX;
const VISITED: u32 = u32::MAX - 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Inside,
    Outside,
}

/// A stretch of an outline, which has the part on its left. It counts so many times.
#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [Vec3; 2],
    pub count: i32,
}

/// What is kept of a triangle.
pub struct Part<'a> {
    pub triangle: u32,
    /// The whole posed triangle, and its weight.
    pub corners: Triangle,
    pub weight: i32,
    pub is_cut: bool,
    /// Closed, and in no order.
    pub outline: &'a [Segment],
}

/// Two triangles, and the segment in which they cross.
type Crossing = ([u32; 2], [End; 2]);

pub struct Cut<'a> {
    pub chains: [Chain<'a>; 2],
    crossings: Vec<Crossing>,
    context: &'a Context<'a>,
}

/// A point of an edge, and how the other chain's winding number changes there.
#[derive(Clone, Copy)]
struct Step {
    corner: u8,
    point: Vec3,
    change: i32,
}

impl<'a> Cut<'a> {
    pub fn new(chains: [Chain<'a>; 2], context: &'a Context<'a>) -> Result<Self> {
        let [a, b] = &chains;
        let counts = |[i, j]: [u32; 2]| a.weight(i) != 0 && b.weight(j) != 0;
        let Some(pairs) = mesh::few_pairs_where(a.surface, b.surface, &counts, MAX_PAIRS, context)? else {
            fail!(Limit, "a, b: have more than the limit of {MAX_PAIRS} pairs of triangles that meet");
        };
        let threads = context.threads_for(pairs.len(), GRAIN);
        let groups = context.map(threads, pairs.len().div_ceil(GRAIN), |job, context| {
            let mut crossings = Vec::new();
            for run in pairs[job * GRAIN..pairs.len().min((job + 1) * GRAIN)].chunk_by(|x, y| x[0] == y[0]) {
                let first = a.triangle(run[0][0]);
                for &pair in run {
                    context.check()?;
                    if let Some(ends) = crossing::segment([&first, &b.triangle(pair[1])]) {
                        crossings.try_push((pair, ends))?;
                    }
                }
            }
            Ok(crossings)
        })?;
        let mut crossings = memory::with_capacity(groups.iter().map(Vec::len).sum())?;
        groups.into_iter().for_each(|group| crossings.extend(group));
        Ok(Self { chains, crossings, context })
    }

    /// Adds each chain's parts that are inside the other to a sum of its own, on a thread each if they are many.
    pub fn sum_inside<T: Clone + Send + Sync>(
        &self,
        empty: &T,
        add: &(dyn Fn(&mut T, &Chain, &Part) + Sync),
    ) -> Result<Vec<T>> {
        let (chains, crossings) = (self.chains, &self.crossings[..]);
        self.context.map(self.context.threads_for(crossings.len(), GRAIN).min(2), 2, |side, context| {
            let (mut sum, walk) = (empty.clone(), Walk { chains: &chains, crossings, context });
            walk.visit(side, Keep::Inside, &mut |part| {
                add(&mut sum, &chains[side], part);
                Ok(())
            })?;
            Ok(sum)
        })
    }

    /// Passes `visit` each triangle of one chain of which something is kept.
    pub fn visit(&self, side: usize, keep: Keep, visit: &mut dyn FnMut(&Part) -> Result<()>) -> Result<()> {
        Walk { chains: &self.chains, crossings: &self.crossings, context: self.context }.visit(side, keep, visit)
    }

    /// By chain: the triangles that are kept, posed.
    pub fn facets(&self, keep: Keep) -> Result<[Vec<Facet>; 2]> {
        let (mut all, mut triangulator) = ([Vec::new(), Vec::new()], Triangulator::default());
        for (side, facets) in all.iter_mut().enumerate() {
            self.visit(side, keep, &mut |part| {
                let source = self.chains[side].source(part.triangle);
                let mut add = |corners: Triangle, count: i32| {
                    facets.try_push(Facet { corners, weight: (part.weight * count).clamp(-127, 127) as i8, source })
                };
                match part.is_cut {
                    true => triangulator.fill(part, self.context, &mut |corners| add(corners, 1)),
                    false => add(part.corners, part.outline[0].count),
                }
            })?;
        }
        Ok(all)
    }
}

/// A cut as one thread sees it.
struct Walk<'a> {
    chains: &'a [Chain<'a>; 2],
    crossings: &'a [Crossing],
    context: &'a Context<'a>,
}

impl Walk<'_> {
    /// One ray gives the winding number at a vertex. From there it spreads along the edges, as far as triangles are cut
    /// or kept.
    fn visit(&self, side: usize, keep: Keep, visit: &mut dyn FnMut(&Part) -> Result<()>) -> Result<()> {
        let (own, other) = (&self.chains[side], &self.chains[1 - side]);
        let mut by_triangle = memory::collect(self.crossings.iter().zip(0..).map(|(found, at)| [found.0[side], at]))?;
        sort::pairs(&mut by_triangle)?;
        let mut marks = memory::filled(own.topology.indices.len(), UNCUT)?;
        (0..by_triangle.len()).rev().for_each(|at| marks[by_triangle[at][0] as usize] = at as u32);
        // By vertex: how often it is kept.
        let mut counts = memory::filled(own.topology.vertices.len(), UNKNOWN)?;
        let (mut stack, mut steps, mut outline) = (Vec::new(), Vec::new(), Vec::new());
        for &start in by_triangle.iter().map(|item| &item[0]).chain(own.components) {
            let seed = own.topology.indices[start as usize][0];
            if counts[seed as usize] == UNKNOWN && own.weight(start) != 0 {
                let winding = other.winding(&own.vertex(seed), [1, -1][side])?;
                counts[seed as usize] = if keep == Keep::Inside { winding } else { 1 - winding };
                stack.try_push(seed)?;
            }
            while let Some(vertex) = stack.pop() {
                self.context.check()?;
                for &triangle in own.topology.vertex_triangles.at(vertex as usize) {
                    let (mark, weight) = (marks[triangle as usize], own.weight(triangle));
                    if mark == VISITED || mark == UNCUT && counts[vertex as usize] == 0 || weight == 0 {
                        continue;
                    }
                    marks[triangle as usize] = VISITED;
                    let listed = by_triangle.get(mark as usize..).unwrap_or_default();
                    let crossings = listed.iter().take_while(|item| item[0] == triangle).map(|item| item[1]);
                    self.list_crossings(side, keep, crossings, &mut steps, &mut outline)?;
                    let (vertices, corners) = (own.topology.indices[triangle as usize], own.triangle(triangle));
                    let first = vertices.iter().position(|&corner| corner == vertex).unwrap_or(0);
                    let mut count = counts[vertex as usize];
                    for corner in (first..first + 3).map(|corner| corner % 3) {
                        if std::mem::replace(&mut counts[vertices[corner] as usize], count) == UNKNOWN {
                            stack.try_push(vertices[corner])?;
                        }
                        count = walk_edge(&corners, corner, count, &mut steps, &mut outline)?;
                    }
                    visit(&Part { triangle, corners, weight, is_cut: mark != UNCUT, outline: &outline })?;
                }
            }
        }
        Ok(())
    }

    /// Starts a triangle's outline with its crossings, and lists their ends on its edges in the order of those.
    fn list_crossings(
        &self,
        side: usize,
        keep: Keep,
        crossings: impl Iterator<Item = u32>,
        steps: &mut Vec<Step>,
        outline: &mut Vec<Segment>,
    ) -> Result<()> {
        steps.clear();
        outline.clear();
        for at in crossings {
            let (triangles, ends) = &self.crossings[at as usize];
            let ends = [&ends[side], &ends[1 - side]];
            let count = self.chains[1 - side].weight(triangles[1 - side]) * if keep == Keep::Inside { 1 } else { -1 };
            outline.try_push(Segment { ends: ends.map(|end| end.point), count })?;
            for (end, change) in ends.into_iter().zip([-count, count]).filter(|end| usize::from(end.0.side) == side) {
                steps.try_push(Step { corner: end.corner, point: end.point, change })?;
            }
        }
        sort_steps(steps, &|step| f64::from(step.corner))
    }
}

fn sort_steps(steps: &mut [Step], key: &dyn Fn(&Step) -> f64) -> Result<()> {
    // Points that tie on one axis are put in an order that both triangles of the edge agree on.
    let compare = |a: &Step, b: &Step| {
        let by_point = || a.point.as_slice().partial_cmp(b.point.as_slice()).unwrap_or(std::cmp::Ordering::Equal);
        key(a).total_cmp(&key(b)).then_with(by_point)
    };
    if steps.len() > 16 {
        return sort::by(steps, compare);
    }
    sort::few_by(steps, compare);
    Ok(())
}

/// Adds the stretches of an edge that are kept. `count` is that at its start, and the result is that at its end.
fn walk_edge(
    corners: &Triangle,
    corner: usize,
    mut count: i32,
    steps: &mut [Step],
    outline: &mut Vec<Segment>,
) -> Result<i32> {
    let (mut from, end) = (corners[corner], corners[(corner + 1) % 3]);
    let [first, last] = [corner, corner + 1].map(|at| steps.partition_point(|step| usize::from(step.corner) < at));
    let steps = &mut steps[first..last];
    if steps.len() > 1 {
        let axis = (end - from).iamax();
        sort_steps(steps, &|step| step.point[axis] + 0.0)?;
        if end[axis] < from[axis] {
            steps.reverse();
        }
    }
    for (to, change) in steps.iter().map(|step| (step.point, step.change)).chain([(end, 0)]) {
        if count != 0 {
            outline.try_push(Segment { ends: [from, to], count })?;
        }
        (from, count) = (to, count + change);
    }
    Ok(count)
}
