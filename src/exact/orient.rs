//! Exact orientation predicates. Each tries a floating-point filter, then the degenerate cases that CAD data is full
//! of, then machine integers, and only then the general multi-precision stages.
//!
//! The filters follow Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric
//! Predicates" (1997), with a term added for underflow.

use super::{Sign, count_fallback, fine_sign};
use crate::math::ring::Ring;
use crate::math::ring::{self, FromF64};
use crate::math::{ROUNDOFF, Triangle, Vec3, exponent, max, max_abs, pow2, unit_scale};
use crate::runtime::simd::each3;

/// Bounds what underflow adds to the error of a determinant: 2^-1075 for each inner product, times an outer factor of
/// at most 2^200, with room to spare.
pub const UNDERFLOW: f64 = pow2(-860);

/// The error of a 3x3 determinant of rounded differences, fused or not, is at most this times the product of the
/// rows' largest entries, plus [`UNDERFLOW`].
///
/// Each of its six terms passes through at most eight roundings: three differences, two products, three sums.
/// That makes `48 u`, and one more covers higher orders and the rounding of the bound.
pub const DET3_ERROR: f64 = 49.0 * ROUNDOFF;

/// Positive when `a`, `b`, `c` turn anticlockwise seen from the positive end of `axis`.
#[inline]
pub fn orient2d(axis: usize, a: &Vec3, b: &Vec3, c: &Vec3) -> Sign {
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    let (left, right) = ((b[i] - a[i]) * (c[j] - a[j]), (b[j] - a[j]) * (c[i] - a[i]));
    // Each product has passed through three roundings. The last one cannot change the sign.
    let error = 4.0 * ROUNDOFF * (left.abs() + right.abs()) + UNDERFLOW;
    if (left - right).abs() > error {
        return Sign::of(left - right);
    }
    orient2d_near_tie([a[i], b[i], c[i]], [a[j], b[j], c[j]])
}

#[inline(never)]
fn orient2d_near_tie(x: [f64; 3], y: [f64; 3]) -> Sign {
    let step = |v: &[f64; 3], to: usize| Sign::of_difference(v[to], v[0]);
    let (left, right) = (step(&x, 1) * step(&y, 2), step(&y, 1) * step(&x, 2));
    if left != right || left == Sign::Zero {
        return Sign::of_difference(left, right);
    }
    count_fallback();
    if let (Some(x), Some(y)) = (as_integers(x), as_integers(y)) {
        let step = |v: &[i64; 3], to: usize| i128::from(v[to] - v[0]);
        return Sign::of_difference(step(&x, 1) * step(&y, 2), step(&y, 1) * step(&x, 2));
    }
    fine_sign!(T => {
        let step = |v: &[f64; 3], to: usize| T::difference(v[to], v[0]);
        step(&x, 1).times(&step(&y, 2)).minus(&step(&y, 1).times(&step(&x, 2)))
    })
}

/// Whether a triangle has no area.
#[inline]
pub fn is_degenerate([a, b, c]: &Triangle) -> bool {
    (0..3).all(|axis| orient2d(axis, a, b, c) == Sign::Zero)
}

/// Positive when `d` lies on the side of the plane through `a`, `b`, `c` to which its right-hand normal points.
#[inline]
pub fn orient3d(a: &Vec3, b: &Vec3, c: &Vec3, d: &Vec3) -> Sign {
    filter(&(b - a), &(c - a), &(d - a)).unwrap_or_else(|| orient3d_near_tie(a, b, c, d))
}

/// [`orient3d`] of a triangle and each of three points. The determinants share their minors.
#[inline(always)]
pub fn orient3d_each([a, b, c]: &Triangle, points: &[Vec3; 3]) -> [Sign; 3] {
    let (u, v) = (b - a, c - a);
    each3!(i => filter(&(points[i] - a), &u, &v).unwrap_or_else(|| orient3d_near_tie(a, b, c, &points[i])))
}

#[inline(always)]
fn orient3d_near_tie(a: &Vec3, b: &Vec3, c: &Vec3, d: &Vec3) -> Sign {
    if d == b || d == c || b == c { Sign::Zero } else { det3_near_tie([(a, b), (a, c), (a, d)]) }
}

/// The sign of the determinant of three vectors, each given as `(from, to)`.
#[inline]
pub fn det3(rows: [(&Vec3, &Vec3); 3]) -> Sign {
    let [u, v, w] = rows.map(|(from, to)| to - from);
    filter(&u, &v, &w).unwrap_or_else(|| det3_near_tie(rows))
}

#[inline(always)]
fn filter(u: &Vec3, v: &Vec3, w: &Vec3) -> Option<Sign> {
    let (left, right) = (v.yzx().component_mul(&w.zxy()), v.zxy().component_mul(&w.yzx()));
    let value = u.dot(&(left - right));
    // Eight roundings for each term, as under `DET3_ERROR`, but against the terms' own magnitudes.
    let error = 9.0 * ROUNDOFF * u.abs().dot(&(left.abs() + right.abs())) + UNDERFLOW;
    (value.abs() > error).then(|| Sign::of(value))
}

#[inline(never)]
fn det3_near_tie(rows: [(&Vec3, &Vec3); 3]) -> Sign {
    // Planes and edges parallel to an axis put a zero factor in every term.
    let is_set = |row: usize, k: usize| rows[row].0[k % 3] != rows[row].1[k % 3];
    let has_term = |k| is_set(0, k) & (is_set(1, k + 1) & is_set(2, k + 2) | is_set(1, k + 2) & is_set(2, k + 1));
    if !(has_term(0) | has_term(1) | has_term(2)) {
        return Sign::Zero;
    }
    count_fallback();
    // Scaling a column by a power of two keeps the sign, so each axis gets its own unit.
    let column = |k: usize| {
        let [(a, b), (c, d), (e, f)] = rows;
        as_integers([a[k], b[k], c[k], d[k], e[k], f[k]]).map(|n| [n[1] - n[0], n[3] - n[2], n[5] - n[4]])
    };
    if let (Some(x), Some(y), Some(z)) = (column(0), column(1), column(2)) {
        return integer_det3(x, y, z);
    }
    // The determinant may be non-zero but so small that the filter's products underflow. Scaling a row up is exact, so
    // the filter's bound holds for the scaled rows too.
    let steps = rows.map(|(from, to)| to - from);
    if steps.iter().map(max_abs).product::<f64>() < pow2(60) * UNDERFLOW {
        let [u, v, w] = steps.map(|step| step * max(unit_scale(max_abs(&step)), 1.0));
        if let Some(sign) = filter(&u, &v, &w) {
            return sign;
        }
    }
    fine_sign!(T => {
        let [u, v, w] = rows.map(|(from, to)| T::vector_between(from, to));
        ring::dot(&u, &ring::cross(&v, &w))
    })
}

/// The numbers in a common power-of-two unit, if they are then all integers below 2^61.
#[inline(always)]
fn as_integers<const N: usize>(values: [f64; N]) -> Option<[i64; N]> {
    let top = exponent(values.iter().fold(0.0, |top, x| max(top, x.abs()))).max(-900);
    let (up, down) = (pow2(60 - top), pow2(top - 60));
    let integers = values.map(|x| (x * up) as i64);
    (0..N).fold(true, |exact, i| exact & (integers[i] as f64 * down == values[i])).then_some(integers)
}

/// The sign of an integer determinant. Entries are below 2^62, so a minor is below 2^125, and the sum fits
/// `high * 2^62 + low`.
fn integer_det3(x: [i64; 3], y: [i64; 3], z: [i64; 3]) -> Sign {
    const LOW_BITS: i128 = (1 << 62) - 1;
    let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
    let (mut high, mut low) = (0, 0);
    for k in 0..3 {
        let (i, j) = ((k + 1) % 3, (k + 2) % 3);
        let minor = product(y[i], z[j]) - product(y[j], z[i]);
        high += product(x[k], (minor >> 62) as i64);
        low += product(x[k], (minor & LOW_BITS) as i64);
    }
    Sign::of((high + (low >> 62), low & LOW_BITS))
}
