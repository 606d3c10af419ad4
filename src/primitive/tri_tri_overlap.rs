//! The intersection polygon of two coplanar triangles. Its sides are the parts of each one's edges inside the other.

use super::coplanar::projection_axis;
use super::implicit_point::{ImplicitPlane, ImplicitPoint};
use crate::exact::{Sign, is_degenerate, orient2d, orient3d};
use crate::math::{Triangle, Vec3};
use arrayvec::ArrayVec;

pub const MAX_SIDES: usize = 6;

/// The corners of a convex polygon.
pub type Polygon = ArrayVec<Vec3, MAX_SIDES>;

/// A side of an overlap, and the edge of a triangle that it is part of.
#[derive(Clone, Copy)]
pub struct OverlapSide<'a> {
    pub ends: [ImplicitPoint<'a>; 2],
    pub edge: [&'a Vec3; 2],
}

/// The overlap, wound as `a` is, if the triangles lie in one plane and have an area in common.
pub fn tri_tri_overlap(a: &Triangle, b: &Triangle) -> Option<Polygon> {
    let is_coplanar = !is_degenerate(a) && b.iter().all(|corner| orient3d(&a[0], &a[1], &a[2], corner) == Sign::Zero);
    let sides = (is_coplanar && !is_degenerate(b)).then(|| overlap_sides(a, b))??;
    Some(sides.iter().map(|side| side.ends[0].rounded()).collect())
}

/// The sides of the overlap, in order, for triangles that are known to have an area and to be coplanar.
pub fn overlap_sides<'a>(a: &'a Triangle, b: &'a Triangle) -> Option<ArrayVec<OverlapSide<'a>, MAX_SIDES>> {
    let axis = projection_axis(a, b)?;
    let inwards = orient2d(axis, &a[0], &a[1], &a[2]);
    let b = if orient2d(axis, &b[0], &b[1], &b[2]) == inwards { b.each_ref() } else { [&b[0], &b[2], &b[1]] };
    let corners = [a.each_ref(), b];
    let edge = |of: usize, i: usize| [corners[of][i], corners[of][(i + 1) % 3]];
    // By triangle, by its edge, and by the other's corner: positive on the edge's inner side.
    let depths = [0, 1].map(|of| {
        [0, 1, 2].map(|i| corners[1 - of].map(|point| orient2d(axis, edge(of, i)[0], edge(of, i)[1], point) * inwards))
    });
    if depths.as_flattened().iter().any(|depths| !depths.contains(&Sign::Positive)) {
        return None;
    }

    let clipped = |own: usize, i: usize| {
        let (other, depth) = (1 - own, depths[own][i]);
        // The edge's line must cut the other triangle, or be that of one of its edges, which counts once.
        if !depth.contains(&Sign::Negative) && (own == 1 || depth.iter().filter(|&&d| d == Sign::Zero).count() < 2) {
            return None;
        }
        let is_inner = |corner: usize| depth[corner % 3] == Sign::Positive;
        let enters = (0..3).find(|&k| is_inner(k) && !is_inner(k + 1))?;
        let leaves = (0..3).find(|&k| !is_inner(k) && is_inner(k + 1))?;
        let (start, end) = (i, (i + 1) % 3);
        let limited = |corner: usize, by: usize, outer: usize| {
            if depths[other][by][corner] != Sign::Negative {
                ImplicitPoint::Corner(corners[own][corner])
            } else if depth[outer] == Sign::Zero {
                ImplicitPoint::Corner(corners[other][outer])
            } else {
                let [of_a, of_b] = if own == 0 { [i, by] } else { [by, i] };
                ImplicitPoint::Crossing(edge(0, of_a), ImplicitPlane::Wall(edge(1, of_b), axis))
            }
        };
        (depths[other][enters][end] == Sign::Positive && depths[other][leaves][start] == Sign::Positive).then(|| {
            OverlapSide {
                ends: [limited(start, enters, (enters + 1) % 3), limited(end, leaves, leaves)],
                edge: edge(own, i),
            }
        })
    };
    let mut sides: ArrayVec<OverlapSide, MAX_SIDES> = (0..MAX_SIDES).filter_map(|n| clipped(n / 3, n % 3)).collect();
    for at in 1..sides.len() {
        let next = (at..sides.len()).find(|&next| sides[next].ends[0].is_made_like(&sides[at - 1].ends[1]));
        sides.swap(at, next.expect("each side starts where another ends"));
    }
    Some(sides)
}
