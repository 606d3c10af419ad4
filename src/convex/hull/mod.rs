//! The convex hull of points, and its support function.

mod flat;
mod incremental;
mod support;

pub use flat::outline;

use crate::exact::{Sign, is_degenerate, orient3d};
use crate::math::{Vec3, max_abs};
use crate::runtime::csr::Csr;
use crate::runtime::error::{Result, fail};
use crate::runtime::memory::{self};
use support::SupportMap;

/// The most points. A build makes about six faces for each, and a face's number times four has to fit 32 bits.
pub const MAX_POINTS: usize = 1 << 26;

pub struct Hull {
    /// The corners alone, in the order given: no point that is inside the hull, a face or an edge.
    vertices: Vec<Vec3>,
    /// The triangles, anticlockwise from outside. A flat hull has both of its sides, and a point or a segment has none.
    faces: Vec<[u32; 3]>,
    is_flat: bool,
    /// For each vertex, the other two corners of each of its faces.
    fans: Csr<[u32; 2]>,
    support_map: SupportMap,
}

impl Hull {
    pub fn new(points: &[Vec3]) -> Result<Self> {
        check_point_count(points.len())?;
        let (mut corners, mut faces, is_flat) = match spanning(points)[..] {
            [_, _, _, _] => incremental::build(points).map(|(corners, faces)| (corners, faces, false))?,
            [a, b, c] => flat::build(points, [a, b, c]).map(|(corners, faces)| (corners, faces, true))?,
            ref ends => (ends.to_vec(), Vec::new(), true),
        };
        corners.sort_unstable();
        let mut numbers = memory::filled(points.len(), 0)?;
        corners.iter().zip(0..).for_each(|(&corner, number)| numbers[corner as usize] = number);
        faces.as_flattened_mut().iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
        let vertices = memory::collect(corners.iter().map(|&corner| points[corner as usize]))?;
        let corners = || faces.iter().flat_map(|&[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
        let fans = Csr::new(vertices.len(), corners)?;
        Ok(Self { support_map: SupportMap::new(&vertices, |vertex| fans.at(vertex))?, vertices, faces, is_flat, fans })
    }

    #[inline(always)]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    pub fn faces(&self) -> &[[u32; 3]] {
        &self.faces
    }

    /// Whether the hull has no volume.
    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    /// The other two corners of each face at a vertex.
    pub fn fan(&self, vertex: usize) -> &[[u32; 2]] {
        self.fans.at(vertex)
    }

    /// The number of a vertex that is farthest along `dir`.
    #[inline(always)]
    pub fn support(&self, dir: &Vec3) -> usize {
        self.support_map.find(&self.vertices, dir)
    }
}

pub fn check_point_count(count: usize) -> Result<()> {
    match count {
        0 => fail!(Invalid, "count: a hull needs at least one point"),
        1..=MAX_POINTS => Ok(()),
        _ => fail!(Limit, "count: {count} is more than the limit of {MAX_POINTS} points"),
    }
}

/// One to four points that span the same space as all of them. Of collinear points, the two ends.
fn spanning(points: &[Vec3]) -> Vec<u32> {
    let numbers = || 0..points.len() as u32;
    let at = |number: u32| &points[number as usize];
    let order = |a: &u32, b: &u32| at(*a).data.0.partial_cmp(&at(*b).data.0).expect("coordinates are finite");
    let (Some(a), Some(b)) = (numbers().min_by(order), numbers().max_by(order)) else { return Vec::new() };
    if max_abs(&(at(b) - at(a))) == 0.0 {
        return vec![a];
    }
    let Some(c) = numbers().find(|&c| !is_degenerate(&[*at(a), *at(b), *at(c)])) else { return vec![a, b] };
    [a, b, c].into_iter().chain(numbers().find(|&d| orient3d(at(a), at(b), at(c), at(d)) != Sign::Zero)).collect()
}

/// The numbers of a hull's corners among the points, and its faces over those numbers.
type HullIndices = (Vec<u32>, Vec<[u32; 3]>);
