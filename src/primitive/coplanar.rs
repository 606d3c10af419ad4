//! Triangles that lie in one plane, of which either may be a segment or a point.
//!
//! Projection along an axis preserves every intersection, and for at least one axis it creates no new one.

use crate::exact::{Sign, orient2d};
use crate::math::{Aabb, Triangle, Vec3};

/// The first and last corner in coordinate order: the ends of a degenerate triangle.
pub fn ends(triangle: &Triangle) -> (&Vec3, &Vec3) {
    let is_before = |p: &Vec3, q: &Vec3| p.as_slice() < q.as_slice();
    triangle[1..].iter().fold((&triangle[0], &triangle[0]), |(first, last), p| {
        (if is_before(p, first) { p } else { first }, if is_before(last, p) { p } else { last })
    })
}

/// An axis along which the common plane projects one to one. `None` when all corners are collinear.
pub fn projection_axis(a: &Triangle, b: &Triangle) -> Option<usize> {
    let spanning = |p, q, r| (0..3).find(|&axis| orient2d(axis, p, q, r) != Sign::Zero);
    spanning(&a[0], &a[1], &a[2]).or_else(|| spanning(&b[0], &b[1], &b[2])).or_else(|| {
        let ((p, q), (r, s)) = (ends(a), ends(b));
        [(p, q, r), (p, q, s), (r, s, p)].into_iter().find_map(|(p, q, r)| spanning(p, q, r))
    })
}

pub fn intersect(a: &Triangle, b: &Triangle) -> bool {
    // Collinear sets have no separating edge, but then their boxes decide.
    Aabb::of_triangle(a).meets(&Aabb::of_triangle(b)) && projection_axis(a, b).is_none_or(|axis| has_no_gap(axis, a, b))
}

/// Whether neither triangle has a separating edge, projected along an axis.
pub fn has_no_gap(axis: usize, a: &Triangle, b: &Triangle) -> bool {
    !has_separating_edge(axis, a, b) && !has_separating_edge(axis, b, a)
}

pub fn holds(axis: Option<usize>, triangle: &Triangle, point: &Vec3) -> bool {
    Aabb::of_triangle(triangle).meets(&Aabb::of_point(point))
        && axis.is_none_or(|axis| !has_separating_edge(axis, triangle, std::slice::from_ref(point)))
}

fn has_separating_edge(axis: usize, [a, b, c]: &Triangle, points: &[Vec3]) -> bool {
    // The edges of a degenerate triangle run both ways, so either choice tries both of its sides.
    let outer = if orient2d(axis, a, b, c) == Sign::Negative { Sign::Positive } else { Sign::Negative };
    [(a, b), (b, c), (c, a)].into_iter().any(|(p, q)| points.iter().all(|point| orient2d(axis, p, q, point) == outer))
}
