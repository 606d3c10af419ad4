//! Intersection curves of a posed mesh with another, and its sections by a plane.
//!
//! The curves bound the part of A's surface that is strictly inside B. So they are closed if both meshes are, touching
//! gives none, and coplanar faces are reported as overlaps. `segments` finds what each pair of triangles adds, `seams`
//! resolves the segments that lie along edges, `gaps` closes cracks, `join` makes polylines, and `loops` nests them.

mod gaps;
mod join;
mod loops;
mod seams;
#[cfg(test)]
mod section_tests;
mod segments;
#[cfg(test)]
mod tests;

use crate::math::{Plane, Triangle, Vec3, clamped, pow2, unit};
use crate::mesh::{self, PosedMesh, TrianglePair};
use crate::primitive::Polygon;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;
use segments::SegmentCollector;

pub use loops::Loop;

/// Stands for the plane in a pair of triangles, and for both where a segment bridges a gap.
pub const NO_TRIANGLE: u32 = u32::MAX;

#[derive(Debug, PartialEq)]
pub struct Curves {
    pub polylines: Vec<Polyline>,
    /// The overlaps of coplanar triangles, sorted by pair.
    pub overlaps: Vec<(TrianglePair, Polygon)>,
    /// By polyline. Only a section has them.
    pub loops: Vec<Loop>,
}

/// A curve. It runs along B's normal crossed with A's: anticlockwise around a solid's section, seen from above the
/// plane.
#[derive(Debug, PartialEq)]
pub struct Polyline {
    /// The vertices. A closed polyline repeats its first point at the end.
    pub points: Vec<Vec3>,
    /// The pair of triangles of each segment.
    pub triangles: Vec<TrianglePair>,
    pub is_closed: bool,
}

/// A part of a curve, from one node to another. Nodes number the distinct ends of all segments.
#[derive(Clone, Copy)]
struct Segment {
    ends: [u32; 2],
    pair: TrianglePair,
}

pub fn of_meshes(a: PosedMesh, b: PosedMesh) -> Result<Curves> {
    let mut pairs = Vec::new();
    mesh::visit_pairs(a, b, |pair, [of_a, of_b]| pairs.try_push((pair, [outward(a, of_a), outward(b, of_b)])))?;
    sort::by_key(&mut pairs, |entry| entry.0)?;
    pairs.dedup_by_key(|entry| entry.0);
    let meshes = [a, b];
    let mut collector = SegmentCollector::new(&meshes);
    pairs.iter().try_for_each(|(pair, [a, b])| collector.add_pair(*pair, a, b))?;
    collector.into_curves(0.0)
}

/// The section of a mesh by a plane. A face that lies in the plane belongs to it, whichever side it faces.
///
/// That rule needs the edges that the face shares, and a crack of rounding hides those. A section that such a face leaves
/// open is taken from just beside the plane, if it closes there.
pub fn of_plane(mesh: PosedMesh, plane: &Plane, max_gap: f64) -> Result<Curves> {
    let mut best = in_plane(mesh, plane, max_gap)?;
    let is_closed = |curves: &Curves| curves.polylines.iter().all(|line| line.is_closed);
    let area = |curves: &Curves| curves.loops.iter().map(|one| one.area).sum::<f64>();
    let step = unit(plane.normal()).unwrap_or_default() * (gaps::rounding(&[mesh]) + pow2(-48) * plane.point().amax());
    for shift in [step, -step].into_iter().take(if is_closed(&best) { 0 } else { 2 }) {
        let beside = in_plane(mesh, &Plane::new(clamped(&(plane.point() + shift)), *plane.normal())?, max_gap)?;
        if is_closed(&beside) && area(&beside) > 0.0 && (!is_closed(&best) || area(&beside) > area(&best)) {
            best = Curves { overlaps: best.overlaps, ..beside };
        }
    }
    Ok(best)
}

fn in_plane(mesh: PosedMesh, plane: &Plane, max_gap: f64) -> Result<Curves> {
    let mut near = Vec::new();
    mesh.visit_near_plane(plane, |index, triangle| near.try_push((index, outward(mesh, triangle))))?;
    sort::by_key(&mut near, |entry| entry.0)?;
    let mut collector = SegmentCollector::new(std::slice::from_ref(&mesh));
    near.iter().try_for_each(|(index, triangle)| collector.add_cut(*index, triangle, plane))?;
    let curves = collector.into_curves(max_gap)?;
    Ok(Curves { loops: loops::nest(&curves.polylines, &unit(plane.normal()).unwrap_or_default())?, ..curves })
}

/// The stored corner that is corner number `corner` of a triangle once it is wound outwards again after a mirror.
fn source_corner(mesh: PosedMesh, corner: usize) -> usize {
    if mesh.pose.is_mirror() { (3 - corner) % 3 } else { corner }
}

fn outward(mesh: PosedMesh, triangle: &Triangle) -> Triangle {
    [0, 1, 2].map(|corner| triangle[source_corner(mesh, corner)])
}
