//! Closes the gaps that cracks in a mesh leave in its curves.

use super::{NO_TRIANGLE, Segment};
use crate::math::order::ordered;
use crate::math::{Vec3, length, max, pow2};
use crate::mesh::{Mesh, PosedMesh};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The widest gap of rounding. The two sides of a crack differ by a few `u` of the largest coordinate, and a plane at a
/// thousandth of a radian to the crack widens it a thousand times.
pub fn rounding(meshes: &[PosedMesh]) -> f64 {
    let magnitude = |posed: &PosedMesh| posed.mesh.bounds().magnitude() + posed.pose.translation().amax();
    pow2(-40) * meshes.iter().map(magnitude).fold(0.0, max)
}

/// Joins loose ends in pairs, the nearest first. Those within `rounding` become one node, and those within `max_gap`
/// get a segment that lies on no triangle.
pub fn close(segments: &mut Vec<Segment>, points: &[Vec3], [rounding, max_gap]: [f64; 2]) -> Result<()> {
    // By node: whether its degree is odd, and one of its neighbours.
    let mut nodes = memory::filled(points.len(), (false, 0))?;
    for &Segment { ends: [a, b], .. } in segments.iter() {
        (nodes[a as usize], nodes[b as usize]) = ((!nodes[a as usize].0, b), (!nodes[b as usize].0, a));
    }
    let loose = memory::collect((0..points.len() as u32).filter(|&node| nodes[node as usize].0))?;
    if loose.is_empty() {
        return Ok(());
    }
    let place = |end: usize| points[loose[end] as usize];
    let tree = Mesh::of_triangles(&memory::collect((0..loose.len()).map(|end| [place(end); 3]))?)?;
    let (mut is_joined, reach) = (memory::filled(loose.len(), false)?, max(rounding, max_gap));
    // The two ends of one segment would close to nothing, and so would those of a segment and its copy.
    let is_folded = |end: usize, other: usize| {
        let [before, after] = [end, other].map(|end| nodes[loose[end] as usize].1);
        let is_copy = || length(&(points[before as usize] - points[after as usize])) <= rounding;
        before == loose[other] || length(&(points[before as usize] - place(end))) > 4.0 * rounding && is_copy()
    };
    let nearest_to = |end: usize, is_joined: &[bool]| -> Result<Option<Reverse<(i64, usize, usize)>>> {
        let mut best = (reach, usize::MAX);
        tree.visit_near_point(&place(end), reach, &mut |other| {
            let (other, gap) = (other as usize, length(&(place(other as usize) - place(end))));
            if other != end && !is_joined[other] && (gap, other) < best && !is_folded(end, other) {
                best = (gap, other);
            }
            Ok(best.0)
        })?;
        Ok((best.1 != usize::MAX).then(|| Reverse((ordered(best.0), end, best.1))))
    };
    // Each end has at most one entry, so the heap never grows.
    let mut queue = memory::with_capacity(loose.len())?;
    for end in 0..loose.len() {
        queue.extend(nearest_to(end, &is_joined)?);
    }
    let (mut queue, mut merged) = (BinaryHeap::from(queue), memory::collect(0..points.len() as u32)?);
    while let Some(Reverse((gap, end, other))) = queue.pop() {
        match [is_joined[end], is_joined[other]] {
            [true, _] => continue,
            [false, true] => queue.extend(nearest_to(end, &is_joined)?),
            [false, false] => {
                (is_joined[end], is_joined[other]) = (true, true);
                if gap <= ordered(rounding) {
                    merged[loose[end.max(other)] as usize] = loose[end.min(other)];
                } else {
                    segments.try_push(Segment { ends: [loose[end], loose[other]], pair: [NO_TRIANGLE; 2] })?;
                }
            }
        }
    }
    segments.iter_mut().for_each(|segment| segment.ends = segment.ends.map(|node| merged[node as usize]));
    Ok(())
}
