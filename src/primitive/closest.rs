//! The closest points of two disjoint triangles, in doubles.
//!
//! They lie on two edges, or on a corner and a face. Each of those 15 cases is a least-squares problem, solved by
//! Gram-Schmidt, which unlike the normal equations stays accurate for slivers and nearly parallel edges. Nothing is
//! fused, so every SIMD level gives the same bits.

use super::exact_distance::FeatureDistance;
use crate::math::ring::{add, dot, scale, square, sub};
use crate::math::wide::{self, Wide3};
use crate::math::{Triangle, Vec3, max, pow2, unit_scale};
use crate::runtime::simd::*;

/// The error of the distance, as a fraction of the largest coordinate difference in the pair.
///
/// Gram-Schmidt is backward stable (Björck, "Solving Linear Least Squares Problems by Gram-Schmidt
/// Orthogonalization", 1967): the weights are exact for corners perturbed by the roundings along the computation. There
/// are fewer than 20 of those, on vectors up to `2√3` times that difference long, which makes `70 u`. Measuring the
/// distance between the two points adds less than `40 u`.
pub const ERROR: f64 = pow2(-46);

/// The least error bound, 2^-1070. A distance that underflows loses up to 2^-1075 more. [`ERROR`] has `18 u` to spare
/// for that, which is enough unless the whole error is below this value.
const LEAST_ERROR: f64 = f64::from_bits(16);

#[derive(Clone, Copy, Debug)]
pub struct Closest {
    pub distance: f64,
    /// A bound on the error of `distance`.
    pub error: f64,
    case: Case,
    weights: (f64, f64),
}

#[derive(Clone, Copy, Debug)]
enum Case {
    /// The edges that leave these corners of A and of B. The weights go along them.
    Edges(usize, usize),
    /// A corner of A over the face of B. The weights go along the two edges from B's first corner.
    CornerOfA(usize),
    CornerOfB(usize),
}

/// Added to a squared length of about 1 or less before dividing, so that a zero edge gets a finite weight.
const NOT_ZERO: f64 = pow2(-1000);

#[inline(always)]
fn clamp<S: Simd>(weight: f64x4<S>) -> f64x4<S> {
    presimplified!(weight.simd, weight.max(0.0).min(1.0))
}

/// Squared distances and weights for three cases, in lanes 0 to 2.
type Solved<S> = [f64x4<S>; 3];

/// The closest points of the segments `s * along_a` and `gap + t * along_b`.
#[inline(always)]
fn edges<S: Simd>(along_a: &Wide3<S>, along_b: &Wide3<S>, gap: &Wide3<S>) -> Solved<S> {
    let (over_a, over_b) = ((square(along_a) + NOT_ZERO).recip(), (square(along_b) + NOT_ZERO).recip());
    let (both, gap_on_b) = (dot(along_a, along_b), dot(gap, along_b));
    let a_across = sub(along_a, &scale(along_b, &(both * over_b)));
    let gap_across = sub(gap, &scale(along_b, &(gap_on_b * over_b)));
    let s = clamp(dot(&a_across, &gap_across) / (square(&a_across) + NOT_ZERO));
    let t = clamp((s * both - gap_on_b) * over_b);
    let on_b = add(gap, &scale(along_b, &t));
    let s = clamp(dot(&on_b, along_a) * over_a);
    [square(&sub(&on_b, &scale(along_a, &s))), s, t]
}

/// Projects points onto faces, all measured from a corner of the face. Returns the projection's weights along the two
/// edges, whether it is inside the face, and the vector from the point to it.
#[inline(always)]
fn project<S: Simd>(offset: &Wide3<S>, edge1: &Wide3<S>, edge2: &Wide3<S>) -> ([f64x4<S>; 2], mask64x4<S>, Wide3<S>) {
    let over = (square(edge1) + NOT_ZERO).recip();
    let (lean, along) = (dot(edge2, edge1) * over, dot(offset, edge1) * over);
    let across = sub(edge2, &scale(edge1, &lean));
    let v = dot(&sub(offset, &scale(edge1, &along)), &across) / (square(&across) + NOT_ZERO);
    let u = along - v * lean;
    let is_inside = u.simd_ge(0.0) & v.simd_ge(0.0) & (u + v).simd_le(1.0);
    ([u, v], is_inside, sub(&add(&scale(edge1, &u), &scale(edge2, &v)), offset))
}

/// Projects `points` onto a face. A lane whose projection is outside the face gets an infinite distance.
#[inline(always)]
fn project_onto_face<S: Simd>(simd: S, points: &Wide3<S>, face: &Triangle) -> Solved<S> {
    let (edge1, edge2) = (wide::splat(simd, &(face[1] - face[0])), wide::splat(simd, &(face[2] - face[0])));
    let ([u, v], is_inside, to_closest) = project(&sub(points, &wide::splat(simd, &face[0])), &edge1, &edge2);
    [is_inside.select(square(&to_closest), f64x4::splat(simd, f64::INFINITY)), u, v]
}

/// In each lane, the squared distance and the vector from a point to the closest point of a triangle. Lengths are
/// scaled by `factor`, a power of two that brings the coordinate differences to about 1 or less.
#[inline(always)]
pub fn on_triangles<S: Simd>(simd: S, points: &Wide3<S>, corners: &[Wide3<S>; 3], factor: f64) -> (f64x4<S>, Wide3<S>) {
    let factor = f64x4::splat(simd, factor);
    let offsets = each3!(i => scale(&sub(points, &corners[i]), &factor));
    let edges = each3!(i => scale(&sub(&corners[(i + 1) % 3], &corners[i]), &factor));
    let (_, is_inside, mut to_closest) =
        project(&offsets[0], &edges[0], &scale(&sub(&corners[2], &corners[0]), &factor));
    let mut squared = is_inside.select(square(&to_closest), f64x4::splat(simd, f64::INFINITY));
    for i in 0..3 {
        let weight = clamp(dot(&offsets[i], &edges[i]) / (square(&edges[i]) + NOT_ZERO)) + 0.0;
        let to_edge = sub(&scale(&edges[i], &weight), &offsets[i]);
        let is_nearer = square(&to_edge).simd_lt(squared);
        (squared, to_closest) =
            (squared.min(square(&to_edge)), each3!(k => is_nearer.select(to_edge[k], to_closest[k])));
    }
    (squared, to_closest)
}

/// The lanes in which [`on_triangles`] would give a distance above `reach`, as far as their planes show it. That is
/// much quicker, and rules out the other facets of a bore.
#[inline(always)]
pub fn are_beyond<S: Simd>(simd: S, points: &Wide3<S>, corners: &[Wide3<S>; 3], factor: f64, reach: f64) -> u32 {
    let offsets = each3!(i => scale(&sub(points, &corners[i]), &f64x4::splat(simd, factor)));
    // The gap along any vector is a lower bound, so the normal's own error does not matter.
    let normal = wide::fused_cross(&sub(&offsets[1], &offsets[0]), &sub(&offsets[2], &offsets[0]));
    let [a, b, c] = each3!(i => wide::fused_dot(&normal, &offsets[i]));
    let gap = a.min(b).min(c).max(-a.max(b).max(c)).max(0.0);
    // A height has four roundings on an offset of at most √3, and the comparison eight on a gap of at most that. One
    // `ERROR` covers those, and the other is that of the distance. The last term covers underflow.
    let least = reach + 2.0 * ERROR;
    (gap * gap).simd_gt(wide::fused_dot(&normal, &normal) * (least * least) + NOT_ZERO).to_bitmask() as u32
}

/// The distance from a point to one triangle, and the nearest point of that. It errs by [`ERROR`] of their extent.
pub fn on_triangle(point: &Vec3, triangle: &Triangle) -> (f64, Vec3) {
    let factor = unit_scale(triangle.iter().map(|corner| crate::math::max_abs(&(corner - point))).fold(0.0, max));
    let simd = baseline();
    let (squares, offsets) =
        on_triangles(simd, &wide::splat(simd, point), &each3!(i => wide::splat(simd, &triangle[i])), factor);
    (squares[0].sqrt() / factor, point + wide::lane(&offsets, 0) / factor)
}

impl Closest {
    /// [`Closest::of`] for a caller that is no SIMD kernel.
    #[inline(never)]
    pub fn between(a: &Triangle, b: &Triangle) -> Self {
        dispatch!(simd => Self::of(simd, a, b))
    }

    #[inline(always)]
    pub fn of<S: Simd>(simd: S, a: &Triangle, b: &Triangle) -> Self {
        // Work from A's first corner, at a size of about 1.
        let (a, b) = (each3!(i => a[i] - a[0]), each3!(i => b[i] - a[0]));
        let size = wide::max_abs(&wide::corners(simd, &a, 0)).max(wide::max_abs(&wide::corners(simd, &b, 0)));
        let size = size.reduce_max();
        let factor = unit_scale(size);
        let (a, b) = (each3!(i => a[i] * factor), each3!(i => b[i] * factor));

        let corners_a = wide::corners(simd, &a, 0);
        let along_a = sub(&wide::corners(simd, &a, 1), &corners_a);
        let [first, second, third] = each3!(j => {
            let along_b = wide::splat(simd, &(b[(j + 1) % 3] - b[j]));
            edges(&along_a, &along_b, &sub(&wide::splat(simd, &b[j]), &corners_a))
        });
        let solved = [
            first,
            second,
            third,
            project_onto_face(simd, &corners_a, &b),
            project_onto_face(simd, &wide::corners(simd, &b, 0), &a),
        ];

        let least = first[0].min(second[0]).min(third[0]).min(solved[3][0]).min(solved[4][0]).reduce_min();
        let mut ties = 0;
        for group in 0..5 {
            ties |= solved[group][0].simd_eq(least).to_bitmask() << (4 * group);
        }
        let (group, lane) = (ties.trailing_zeros() as usize / 4, ties.trailing_zeros() as usize % 4);
        Self {
            distance: least.sqrt() / factor,
            error: max(ERROR * size, LEAST_ERROR),
            case: match group {
                3 => Case::CornerOfA(lane),
                4 => Case::CornerOfB(lane),
                _ => Case::Edges(lane, group),
            },
            // Adding zero turns -0, on which the SIMD levels' `max` differ, into 0.
            weights: (solved[group][1][lane] + 0.0, solved[group][2][lane] + 0.0),
        }
    }

    /// The closest point on each triangle. `a` and `b` must be those passed to [`Closest::of`].
    pub fn points(&self, a: &Triangle, b: &Triangle) -> [Vec3; 2] {
        let (s, t) = self.weights;
        let on_edge = |triangle: &Triangle, i: usize, weight: f64| {
            let (p, q) = (triangle[i], triangle[(i + 1) % 3]);
            if weight == 1.0 { q } else { p + (q - p) * weight }
        };
        let on_face = |[p, q, r]: &Triangle| p + ((q - p) * s + (r - p) * t);
        match self.case {
            Case::Edges(i, j) => [on_edge(a, i, s), on_edge(b, j, t)],
            Case::CornerOfA(i) => [a[i], on_face(b)],
            Case::CornerOfB(j) => [on_face(a), b[j]],
        }
    }

    /// The closest features: the corners, edges or faces in whose interiors the closest points lie.
    pub fn span<'a>(&self, a: &'a Triangle, b: &'a Triangle) -> FeatureDistance<'a> {
        let feature = |triangle: &'a Triangle, i: usize, weight: f64| match weight {
            0.0 => (&triangle[i], None),
            1.0 => (&triangle[(i + 1) % 3], None),
            _ => (&triangle[i], Some(&triangle[(i + 1) % 3])),
        };
        match self.case {
            Case::Edges(i, j) => match (feature(a, i, self.weights.0), feature(b, j, self.weights.1)) {
                ((p, None), (q, None)) => FeatureDistance::Corners(p, q),
                ((p, None), (q, Some(r))) | ((q, Some(r)), (p, None)) => FeatureDistance::CornerEdge(p, [q, r]),
                ((p, Some(q)), (r, Some(s))) => FeatureDistance::Edges([p, q], [r, s]),
            },
            Case::CornerOfA(i) => FeatureDistance::CornerFace(&a[i], b),
            Case::CornerOfB(j) => FeatureDistance::CornerFace(&b[j], a),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::max_abs;
    use crate::testing::Random;

    #[test]
    fn a_plane_never_rules_out_a_triangle_at_its_own_distance() {
        let (mut random, mut ruled_out) = (Random::new(41), 0);
        for _ in 0..20_000 {
            let [point, a, b, c] = random.hard_points();
            let factor = unit_scale([a, b, c].iter().map(|corner| max_abs(&(corner - point))).fold(0.0, max));
            let [at_it, at_half] = dispatch!(simd => {
                let (points, corners) = (wide::splat(simd, &point), [a, b, c].map(|at| wide::splat(simd, &at)));
                let distance = on_triangles(simd, &points, &corners, factor).0[0].sqrt();
                [distance, distance / 2.0].map(|reach| are_beyond(simd, &points, &corners, factor, reach))
            });
            assert_eq!(at_it, 0, "{point} {a} {b} {c}");
            ruled_out += usize::from(at_half != 0);
        }
        assert!(ruled_out > 1000, "{ruled_out}");
    }
}
