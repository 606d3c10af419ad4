//! Joins segments into polylines, none of which passes a node twice.

use super::{Polyline, Segment};
use crate::math::Vec3;
use crate::runtime::csr::Csr;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

/// A segment, traversed from its end number `from`.
#[derive(Clone, Copy)]
struct DirectedSegment {
    segment: Segment,
    from: usize,
}

impl DirectedSegment {
    fn start(&self) -> usize {
        self.segment.ends[self.from] as usize
    }

    fn end(&self) -> usize {
        self.segment.ends[1 - self.from] as usize
    }
}

/// The graph of the segments that have not been traversed yet.
struct Graph<'a> {
    segments: &'a [Segment],
    /// Key `2 node + end` has the segments with that end at that node.
    incident: Csr<u32>,
    /// For each key, how many of its segments have been looked at.
    tried: Vec<u32>,
    is_used: Vec<bool>,
    degrees: Vec<u32>,
}

impl<'a> Graph<'a> {
    fn new(segments: &'a [Segment], node_count: usize) -> Result<Self> {
        let keyed = || segments.iter().zip(0..).flat_map(|(s, at)| [(2 * s.ends[0], at), (2 * s.ends[1] + 1, at)]);
        let incident = Csr::new(2 * node_count, keyed)?;
        let degree = |node: usize| (incident.at(2 * node).len() + incident.at(2 * node + 1).len()) as u32;
        Ok(Self {
            segments,
            tried: memory::filled(2 * node_count, 0)?,
            is_used: memory::filled(segments.len(), false)?,
            degrees: memory::collect((0..node_count).map(degree))?,
            incident,
        })
    }

    /// Removes a segment that leaves `node` from its end `preferred`. Failing that, one with its other end there will
    /// do, since a mesh's triangles need not all be wound alike.
    fn leave(&mut self, node: usize, preferred: usize) -> Option<DirectedSegment> {
        [preferred, 1 - preferred].into_iter().find_map(|from| {
            let key = 2 * node + from;
            loop {
                let at = *self.incident.at(key).get(self.tried[key] as usize)? as usize;
                self.tried[key] += 1;
                if !std::mem::replace(&mut self.is_used[at], true) {
                    self.segments[at].ends.iter().for_each(|&end| self.degrees[end as usize] -= 1);
                    return Some(DirectedSegment { segment: self.segments[at], from });
                }
            }
        })
    }
}

pub fn polylines(segments: &[Segment], points: &[Vec3]) -> Result<Vec<Polyline>> {
    let mut graph = Graph::new(segments, points.len())?;
    let (mut polylines, mut path) = (Vec::new(), Vec::<DirectedSegment>::new());
    // For each node on the path, the index of the step that leaves it.
    let mut step_at = memory::filled(points.len(), None)?;
    // A trail from a node of odd degree ends at another. After those, every trail is closed.
    for (start, only_odd) in [true, false].into_iter().flat_map(|odd| (0..points.len()).map(move |node| (node, odd))) {
        if only_odd && graph.degrees[start].is_multiple_of(2) {
            continue;
        }
        let (mut node, mut from) = (start, 0);
        while let Some(step) = graph.leave(node, from) {
            step_at[node] = Some(path.len());
            path.try_push(step)?;
            (node, from) = (step.end(), step.from);
            if let Some(loop_start) = step_at[node] {
                add(&mut polylines, &path[loop_start..], points)?;
                path.drain(loop_start..).for_each(|step| step_at[step.start()] = None);
            }
        }
        add(&mut polylines, &path, points)?;
        path.drain(..).for_each(|step| step_at[step.start()] = None);
    }
    Ok(polylines)
}

/// Adds a path in the direction of most of its segments, without those whose ends round to one point.
fn add(polylines: &mut Vec<Polyline>, path: &[DirectedSegment], points: &[Vec3]) -> Result<()> {
    let visible = || path.iter().filter(|step| points[step.start()] != points[step.end()]);
    let (Some(first), Some(last), Some(_)) = (path.first(), path.last(), visible().next()) else { return Ok(()) };
    let mut polyline = Polyline {
        points: memory::collect(visible().map(DirectedSegment::start).chain([last.end()]).map(|node| points[node]))?,
        triangles: memory::collect(visible().map(|step| step.segment.pair))?,
        is_closed: first.start() == last.end(),
    };
    if 2 * path.iter().map(|step| step.from).sum::<usize>() > path.len() {
        polyline.points.reverse();
        polyline.triangles.reverse();
    }
    polylines.try_push(polyline)
}
