//! The hull of coplanar points by the monotone chain: Andrew, "Another Efficient Algorithm for Convex Hulls in Two
//! Dimensions" (1979).

use super::HullIndices;
use crate::exact::{Sign, orient2d};
use crate::math::Vec3;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// The corners of the points' outline seen along `axis`, anticlockwise.
pub fn outline(points: &[Vec3], axis: usize) -> Result<Vec<u32>> {
    let at = |number: u32| &points[number as usize];
    let key = |number: &u32| [at(*number)[(axis + 1) % 3], at(*number)[(axis + 2) % 3]];
    let mut sorted = memory::collect(0..points.len() as u32)?;
    sort::by(&mut sorted, |a, b| key(a).partial_cmp(&key(b)).expect("coordinates are finite"))?;
    sorted.dedup_by_key(|number| key(number));
    let mut ring: Vec<u32> = Vec::new();
    for _ in 0..2 {
        let start = ring.len();
        for &next in &sorted {
            while matches!(ring[start..], [.., a, b] if orient2d(axis, at(a), at(b), at(next)) != Sign::Positive) {
                ring.pop();
            }
            ring.try_push(next)?;
        }
        ring.pop();
        sorted.reverse();
    }
    Ok(ring)
}

/// The two-sided hull of coplanar points. `span` is three of them that are not collinear.
pub(super) fn build(points: &[Vec3], span: [u32; 3]) -> Result<HullIndices> {
    let [a, b, c] = span.map(|number| &points[number as usize]);
    let ring = outline(points, (0..2).find(|&axis| orient2d(axis, a, b, c) != Sign::Zero).unwrap_or(2))?;
    // Triangulate by recursive bisection, since a fan would give one corner all the edges.
    let mut faces = memory::with_capacity(2 * ring.len())?;
    let mut chords = vec![(0, ring.len() - 1)];
    while let Some((first, last)) = chords.pop() {
        if last - first > 1 {
            let middle = first.midpoint(last);
            faces.extend([[ring[first], ring[middle], ring[last]], [ring[first], ring[last], ring[middle]]]);
            chords.extend([(first, middle), (middle, last)]);
        }
    }
    Ok((ring, faces))
}
