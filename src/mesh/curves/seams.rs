//! Seams: segments that lie along an edge. Several pairs of triangles yield each, and only their sum is part of a
//! curve.

use super::Segment;
use crate::exact::quotients;
use crate::math::Vec3;
use crate::math::order::ordered;
use crate::math::ring::{FromF64, Ring};
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

#[derive(Clone, Copy)]
pub struct Seam<'a> {
    pub segment: Segment,
    /// The edge that the seam is part of.
    pub edge: [&'a Vec3; 2],
    /// The multiplicity, which is negative for the reverse direction.
    pub weight: i32,
    /// The seam's direction if it is on a boundary edge of an open mesh, where touching cannot be told from crossing.
    /// Otherwise 0.
    pub boundary: i32,
    /// Whether only coplanar pairs yield the seam.
    pub is_coplanar: bool,
}

/// Adds to `segments` what is left of the seams once they are summed.
pub fn settle(
    seams: Vec<Seam>,
    points: &[Vec3],
    are_closed: impl Fn() -> Result<bool>,
    segments: &mut Vec<Segment>,
) -> Result<()> {
    // The first sum is an optimisation: it keeps the inner edges of coplanar faces out of the splitting.
    for Seam { mut segment, weight, boundary, is_coplanar, .. } in summed(split(&summed(seams)?, points)?)? {
        // Where an open mesh ends within a coplanar region, the overlaps already report it.
        if is_coplanar && !are_closed()? {
            continue;
        }
        let weight = if weight == 0 { boundary } else { weight };
        if weight < 0 {
            segment.ends.reverse();
        }
        (0..weight.abs()).try_for_each(|_| segments.try_push(segment))?;
    }
    Ok(())
}

/// Merges the seams between the same two nodes into one, with the lowest pair of triangles that are not coplanar.
fn summed(mut seams: Vec<Seam>) -> Result<Vec<Seam>> {
    for seam in seams.iter_mut().filter(|seam| seam.segment.ends[0] > seam.segment.ends[1]) {
        seam.segment.ends.reverse();
        (seam.weight, seam.boundary) = (-seam.weight, -seam.boundary);
    }
    sort::by_key(&mut seams, |seam| (seam.segment.ends, seam.is_coplanar, seam.segment.pair))?;
    seams.dedup_by(|next, sum| {
        let is_same = next.segment.ends == sum.segment.ends;
        if is_same {
            sum.weight += next.weight;
            sum.boundary = if sum.boundary == 0 { next.boundary } else { sum.boundary };
        }
        is_same
    });
    seams.retain(|seam| !seam.is_coplanar || seam.weight != 0);
    Ok(seams)
}

/// Splits each seam where another on its line ends, so that the two sides of a T-junction can be summed.
fn split<'a>(seams: &[Seam<'a>], points: &[Vec3]) -> Result<Vec<Seam<'a>>> {
    let cuts_of = |seam: &Seam| {
        let (axis, line) = line_through(seam.edge);
        seam.segment.ends.map(|node| (axis, line, ordered(points[node as usize][axis]), node))
    };
    let ends = memory::collect(seams.iter().map(cuts_of))?;
    let mut cuts = memory::collect(ends.as_flattened().iter().copied())?;
    sort::by(&mut cuts, Ord::cmp)?;
    cuts.dedup();
    let mut parts = memory::with_capacity(seams.len())?;
    for (seam, ends) in seams.iter().zip(&ends) {
        let [from, to] = ends.map(|end| cuts.partition_point(|cut| *cut < end));
        for two in cuts[from.min(to)..=from.max(to)].windows(2) {
            let ends = if from < to { [two[0].3, two[1].3] } else { [two[1].3, two[0].3] };
            parts.try_push(Seam { segment: Segment { ends, ..seam.segment }, ..*seam })?;
        }
    }
    Ok(parts)
}

/// The axis that an edge mostly runs along, and the rounded slopes and intercepts of its line over that axis.
///
/// Lines that differ by less than that rounding get the same key. Their seams are split needlessly, which opens no
/// loop.
fn line_through([p, q]: [&Vec3; 2]) -> (usize, [i64; 4]) {
    let axis = (q - p).iamax();
    let line = quotients!(T => {
        let slope = |k: usize| T::difference(q[k % 3], p[k % 3]);
        let intercept = |k: usize| T::of(p[k % 3]).times(&slope(axis)).minus(&T::of(p[axis]).times(&slope(k)));
        ([slope(axis + 1), slope(axis + 2), intercept(axis + 1), intercept(axis + 2)], slope(axis))
    });
    (axis, line.map(ordered))
}
