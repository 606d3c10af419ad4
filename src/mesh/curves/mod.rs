//! The curves in which a posed mesh crosses another, or a plane.
//!
//! They bound the part of A's surface that is strictly inside B. So they are closed if both meshes are, a touch gives
//! none, and faces that lie flush are left to the overlaps. `pieces` finds what each pair of triangles adds, `seams`
//! settles the pieces that lie along edges, and `join` makes polylines.

mod join;
mod seams;
mod segments;
#[cfg(test)]
mod tests;

use crate::math::{Plane, Triangle, Vec3};
use crate::mesh::{self, PosedMesh, TrianglePair};
use crate::primitive::Polygon;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::sort;
use segments::SegmentCollector;

/// Stands for the plane in a pair of triangles.
pub const PLANE: u32 = u32::MAX;

#[derive(Debug, PartialEq)]
pub struct Curves {
    pub polylines: Vec<Polyline>,
    /// Where triangles lie in one plane, sorted by pair.
    pub overlaps: Vec<(TrianglePair, Polygon)>,
}

/// It runs along B's normal crossed with A's: anticlockwise around a solid's section, seen from above the plane.
#[derive(Debug, PartialEq)]
pub struct Polyline {
    /// A closed one ends with its first point again.
    pub points: Vec<Vec3>,
    /// For each segment.
    pub triangles: Vec<TrianglePair>,
    pub is_closed: bool,
}

/// A part of a curve, from one node to another. Nodes number the distinct ends of all pieces.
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
    let mut pieces = SegmentCollector::new(&meshes);
    pairs.iter().try_for_each(|(pair, [a, b])| pieces.add_pair(*pair, a, b))?;
    pieces.into_curves()
}

/// A face that lies in the plane belongs to the section, whichever way it looks.
pub fn of_plane(mesh: PosedMesh, plane: &Plane) -> Result<Curves> {
    let mut near = Vec::new();
    mesh.visit_near_plane(plane, |index, triangle| near.try_push((index, outward(mesh, triangle))))?;
    sort::by_key(&mut near, |entry| entry.0)?;
    let mut pieces = SegmentCollector::new(std::slice::from_ref(&mesh));
    near.iter().try_for_each(|(index, triangle)| pieces.add_cut(*index, triangle, plane))?;
    pieces.into_curves()
}

/// The corner of a mesh's triangle that stands at this place once it is wound outwards again.
fn source_corner(mesh: PosedMesh, corner: usize) -> usize {
    if mesh.pose.is_mirror() { (3 - corner) % 3 } else { corner }
}

fn outward(mesh: PosedMesh, triangle: &Triangle) -> Triangle {
    [0, 1, 2].map(|corner| triangle[source_corner(mesh, corner)])
}
