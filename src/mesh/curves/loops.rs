//! The areas of a section's loops, and which are holes in which.

use super::Polyline;
use crate::math::{self, Aabb, Vec3};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loop {
    /// Negative for a hole, and 0 for an open polyline.
    pub area: f64,
    /// The polyline that it is a hole in.
    pub outline: Option<u32>,
}

/// One for each polyline. A loop is a hole in the smallest around it, if that runs the other way and is no hole itself.
/// So a mesh may be inside out, and its shells may overlap.
pub fn nest(polylines: &[Polyline], unit_normal: &Vec3) -> Result<Vec<Loop>> {
    let [x, y] = math::tangents(unit_normal);
    let flat = |point: &Vec3| Vec3::new(x.dot(point), y.dot(point), 0.0);
    let signed_area = |line: &Polyline| {
        let arm = |point: &Vec3| point - line.points[0];
        let twice: f64 = line.points.windows(2).map(|ends| arm(&ends[0]).cross(&arm(&ends[1])).dot(unit_normal)).sum();
        if line.is_closed { twice / 2.0 } else { 0.0 }
    };
    let areas = memory::collect(polylines.iter().map(signed_area))?;
    let mut largest_first = memory::collect((0..polylines.len()).filter(|&at| polylines[at].is_closed))?;
    sort::by(&mut largest_first, |&a, &b| areas[b].abs().total_cmp(&areas[a].abs()).then(a.cmp(&b)))?;

    // Loops may touch at their corners, so each is probed at the middle of its longest segment.
    let probe_of = |&at: &usize| {
        let lengths = polylines[at].points.windows(2).map(|ends| (math::length(&(ends[1] - ends[0])), ends));
        let longest = lengths.max_by(|a, b| a.0.total_cmp(&b.0));
        (longest.map_or_else(Vec3::zeros, |(_, ends)| flat(&((ends[0] + ends[1]) / 2.0))), at)
    };
    let mut probes = memory::collect(largest_first.iter().map(probe_of))?;
    sort::by(&mut probes, |a, b| a.0.y.total_cmp(&b.0.y).then(a.1.cmp(&b.1)))?;

    let (mut loops, mut around) = (memory::filled(areas.len(), Loop::default())?, memory::filled(areas.len(), None)?);
    let (mut is_done, mut crossed) = (memory::filled(areas.len(), false)?, Vec::new());
    for &at in &largest_first {
        let is_hole_in = |&outer: &usize| loops[outer].outline.is_none() && (areas[outer] < 0.0) != (areas[at] < 0.0);
        let outline = around[at].filter(is_hole_in).map(|outer| outer as u32);
        loops[at] = Loop { area: areas[at].abs() * if outline.is_some() { -1.0 } else { 1.0 }, outline };
        is_done[at] = true;
        // A probe is inside if an odd number of segments cross the ray from it along x.
        let corners = memory::collect(polylines[at].points.iter().map(flat))?;
        let leftmost = Aabb::of_points(&corners).min.x;
        crossed.clear();
        for ends in corners.windows(2) {
            let [low, high] = if ends[0].y < ends[1].y { [ends[0], ends[1]] } else { [ends[1], ends[0]] };
            let [first, end] = [low.y, high.y].map(|y| probes.partition_point(|probe| probe.0.y < y));
            for (probe, other) in &probes[first..end] {
                if probe.x >= leftmost && !is_done[*other] && (high - low).cross(&(probe - low)).z > 0.0 {
                    crossed.try_push(*other)?;
                }
            }
        }
        crossed.sort_unstable();
        crossed.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1).for_each(|run| around[run[0]] = Some(at));
    }
    Ok(loops)
}
