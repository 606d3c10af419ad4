//! Whether two triangles intersect, touching included.
//!
//! A branch-free SIMD filter settles pairs in general position. The exact test compares the intervals that the
//! triangles cut from the line common to their planes, after Guigue and Devillers, "Fast and Robust
//! Triangle-Triangle Overlap Test Using Orientation Predicates" (2003). We name the ends of an interval by the
//! edges that rise and fall through the plane, where they permute the corners, and we accept degenerate triangles.

use super::coplanar;
use crate::exact::{DET3_ERROR, Sign, UNDERFLOW, orient2d, orient3d, orient3d_each};
use crate::math::ring::sub;
use crate::math::wide::{self, fused_cross, fused_dot};
use crate::math::{Aabb, Triangle, Vec3};
use crate::runtime::simd::*;

pub fn tri_tri(a: &Triangle, b: &Triangle) -> bool {
    dispatch!(simd => kernel(simd, a, b))
}

#[inline(always)]
pub fn kernel<S: Simd>(simd: S, a: &Triangle, b: &Triangle) -> bool {
    match filter(simd, a, b) {
        Some(answer) => answer,
        None => exactly(a, b),
    }
}

/// The filter, which is `None` if unsure. In general position two triangles intersect when an edge of one pierces the
/// other.
#[inline(always)]
fn filter<S: Simd>(simd: S, a: &Triangle, b: &Triangle) -> Option<bool> {
    let (a0, a1) = (wide::corners(simd, a, 0), wide::corners(simd, a, 1));
    let (b0, b1, b2) = (wide::corners(simd, b, 0), wide::corners(simd, b, 1), wide::corners(simd, b, 2));
    let edges_a = sub(&a1, &a0);
    let edges_b = [sub(&b1, &b0), sub(&b2, &b1), sub(&b0, &b2)];
    let gaps = [sub(&b0, &a0), sub(&b1, &a0), sub(&b2, &a0)];

    // Every row of every determinant below is an edge, or a gap, which is at most `far`.
    let (size_a, size_b) = (wide::max_abs(&edges_a).reduce_max(), wide::max_abs(&edges_b[0]).reduce_max());
    let far = wide::max_abs(&gaps[0]).reduce_max() + size_b;
    let bound = |u: f64, v: f64| DET3_ERROR * far * u * v + UNDERFLOW;

    let next_edges_a = sub(&wide::corners(simd, a, 2), &a1);
    let heights_a = fused_dot(&fused_cross(&edges_b[0], &edges_b[1]), &gaps[0]);
    let heights_b = fused_dot(&fused_cross(&edges_a, &next_edges_a), &gaps[0]);
    let (above_a, sure_a) = signs(heights_a, bound(size_b, size_b));
    let (above_b, sure_b) = signs(heights_b, bound(size_a, size_a));
    // Lane `i` of `turns[r]` is for edge `i` of A against edge `i + r` of B.
    let turns = each3!(r => signs(fused_dot(&fused_cross(&edges_a, &edges_b[r]), &gaps[r]), bound(size_a, size_b)));

    // `from(mask, r)` has bit `i` from bit `i + r`, cyclically.
    let from = |mask: u32, r: u32| ((mask | mask << 3) >> r) & 7;
    let alike = |x: u32, y: u32, z: u32| !((x ^ y) | (x ^ z));
    let (crossing_a, crossing_b) = (above_a ^ from(above_a, 1), above_b ^ from(above_b, 1));
    let pierces = crossing_a & alike(turns[0].0, turns[1].0, turns[2].0)
        | crossing_b & alike(turns[0].0, from(turns[1].0, 2), from(turns[2].0, 1));
    if sure_a & sure_b & turns[0].1 & turns[1].1 & turns[2].1 {
        return Some(pierces != 0);
    }
    (sure_a & (crossing_a == 0) | sure_b & (crossing_b == 0)).then_some(false)
}

/// Which of lanes 0 to 2 are positive, and whether that is certain of them all.
#[inline(always)]
fn signs<S: Simd>(values: f64x4<S>, error: f64) -> (u32, bool) {
    (values.simd_gt(0.0).to_bitmask() as u32 & 7, values.abs().simd_gt(error).all_true())
}

#[inline(never)]
pub fn exactly(a: &Triangle, b: &Triangle) -> bool {
    if let Some(axis) = constant_axis(a).filter(|&k| b.iter().all(|corner| corner[k] == a[0][k])) {
        return Aabb::of_triangle(a).meets(&Aabb::of_triangle(b)) && coplanar::has_no_gap(axis, a, b);
    }
    match Intersection::of(a, b) {
        Intersection::Apart => false,
        Intersection::Across { .. } | Intersection::Pierced(_) => true,
        Intersection::Coplanar => coplanar::intersect(a, b),
    }
}

/// An axis on which all corners have one coordinate, as those of most mating faces do.
#[inline(always)]
fn constant_axis([p, q, r]: &Triangle) -> Option<usize> {
    lanes((0..3).map(|k| u32::from((p[k] == q[k]) & (p[k] == r[k])) << k).sum()).next()
}

/// The side of the triangle `plane` on which each corner of `of` lies.
#[inline(always)]
fn sides(of: &Triangle, plane @ [p, q, r]: &Triangle) -> [Sign; 3] {
    match constant_axis(plane).map(|k| (k % 3, orient2d(k, p, q, r))) {
        Some((k, turn)) => each3!(i => Sign::of_difference(of[i][k], p[k]) * turn),
        None => orient3d_each(plane, of),
    }
}

/// An edge that intersects the plane of `other` in one point. It runs from the plane's negative side to its positive.
#[derive(Clone, Copy)]
pub(super) struct PiercingEdge<'a> {
    pub from: &'a Vec3,
    pub to: &'a Vec3,
    pub sides: (Sign, Sign),
    pub other: &'a Triangle,
}

/// The corners of the edges that rise and fall through a plane, given that they are not all on one side. Each edge is
/// named from its lower end.
pub(super) fn edges_through(sides: [Sign; 3]) -> [[usize; 2]; 2] {
    [1, 2].map(|step| {
        let rises = |i: usize, j: usize| sides[i] < sides[j] && sides[i] <= Sign::Zero && sides[j] >= Sign::Zero;
        let i = (0..2).find(|&i| rises(i, (i + step) % 3)).unwrap_or(2);
        [i, (i + step) % 3]
    })
}

impl<'a> PiercingEdge<'a> {
    fn both(triangle: &'a Triangle, sides: [Sign; 3], other: &'a Triangle) -> [Self; 2] {
        edges_through(sides).map(|[i, j]| Self {
            from: &triangle[i],
            to: &triangle[j],
            sides: (sides[i], sides[j]),
            other,
        })
    }

    /// For piercing edges of A and B: the sign of B's position minus A's, along the cross product of their normals.
    pub fn lead_of(&self, b: &Self) -> Sign {
        orient3d(self.from, self.to, b.from, b.to)
    }
}

pub(super) enum Intersection<'a> {
    Apart,
    /// Two proper triangles in different planes intersect in a segment: the overlap of the intervals `a` and `b`.
    Across {
        a: [PiercingEdge<'a>; 2],
        b: [PiercingEdge<'a>; 2],
    },
    /// A degenerate triangle intersects a proper one in one point.
    Pierced(PiercingEdge<'a>),
    /// All six corners lie in one plane. The triangles may or may not intersect.
    Coplanar,
}

impl<'a> Intersection<'a> {
    pub fn of(a: &'a Triangle, b: &'a Triangle) -> Self {
        const FLAT: [Sign; 3] = [Sign::Zero; 3];
        let is_clear = |sides: [Sign; 3]| sides != FLAT && sides == [sides[0]; 3];
        if !Aabb::of_triangle(a).meets(&Aabb::of_triangle(b)) {
            return Self::Apart;
        }
        let sides_a = sides(a, b);
        if is_clear(sides_a) {
            return Self::Apart;
        }
        let sides_b = sides(b, a);
        if is_clear(sides_b) {
            return Self::Apart;
        }
        // Everything lies in the "plane" of a degenerate triangle.
        match (sides_a == FLAT, sides_b == FLAT) {
            (false, false) => {
                let ([a_first, a_last], [b_last, b_first]) =
                    (PiercingEdge::both(a, sides_a, b), PiercingEdge::both(b, sides_b, a));
                if a_first.lead_of(&b_last) == Sign::Negative || a_last.lead_of(&b_first) == Sign::Positive {
                    return Self::Apart;
                }
                Self::Across { a: [a_first, a_last], b: [b_first, b_last] }
            }
            (false, true) => Self::of_segment(PiercingEdge::both(a, sides_a, b)[0]),
            (true, false) => Self::of_segment(PiercingEdge::both(b, sides_b, a)[0]),
            (true, true) => {
                // Either they share a plane, or both are degenerate and may be skew.
                let ((p, q), (r, s)) = (coplanar::ends(a), coplanar::ends(b));
                if orient3d(p, q, r, s) == Sign::Zero { Self::Coplanar } else { Self::Apart }
            }
        }
    }

    fn of_segment(cut: PiercingEdge<'a>) -> Self {
        let turns = each3!(i => orient3d(cut.from, cut.to, &cut.other[i], &cut.other[(i + 1) % 3]));
        if turns.contains(&Sign::Negative) { Self::Apart } else { Self::Pierced(cut) }
    }
}
