//! Upper bounds on depth. If a move of some length takes two solids apart, no point is deeper and no crossing needs
//! more.
//!
//! Each errs by under 2^-46 of the coordinates, which is 1/64 of any tolerance and short of a certain clash.

use crate::math::{self, Vec3, min};
use crate::mesh::TrianglePair;
use crate::solid::{PosedSolidMesh, RelativePose};

/// The shortest move along an axis of either solid's box that takes the boxes apart.
pub fn by_boxes(a: PosedSolidMesh, b: PosedSolidMesh) -> f64 {
    let overlap = |one: PosedSolidMesh, other: PosedSolidMesh| {
        let (moved, fixed) = (RelativePose::new(one, other).bounds(one.mesh.bounds()), other.mesh.bounds());
        (moved.max - fixed.min).inf(&(fixed.max - moved.min)).min()
    };
    min(overlap(a, b), overlap(b, a))
}

/// How far `other` has to move along a unit vector to be beyond `one`.
pub fn along(one: PosedSolidMesh, other: PosedSolidMesh, dir: &Vec3) -> f64 {
    let ends = one.surface().support(dir).zip(other.surface().support(&-dir));
    ends.map_or(0.0, |(top, bottom)| dir.dot(&(top - bottom)))
}

/// The shorter of the moves out of the planes of two triangles that meet. That settles most parts that rest on a face.
/// A move above `limit` may be left out.
pub fn by_planes(solids: [PosedSolidMesh; 2], pair: TrianglePair, limit: f64) -> f64 {
    let out_of = |side: usize| {
        let (one, other) = (solids[side], solids[1 - side]);
        let normal = math::outward(math::rough_normal(&one.posed_triangle(pair[side]))?, Some(one.pose));
        let (out, start) = (normal * 1f64.copysign(one.solid.facing(pair[side])), one.posed_triangle(pair[side])[0]);
        let is_near = other.posed_triangle(pair[1 - side]).iter().all(|corner| out.dot(&(start - corner)) <= limit);
        is_near.then(|| along(one, other, &out))
    };
    (0..2).filter_map(out_of).fold(f64::INFINITY, min)
}
