//! A smooth function on a triangle, known at 15 nodes, and a lower bound on it.
//!
//! The nodes determine a polynomial of degree 4. That is the quadratic through the corners and midpoints, plus a rest
//! whose Bernstein coefficients bound it. The function's terms of higher degree are taken to be at most half that
//! rest. On the pieces that the check makes they are far less: each degree costs a factor of about the angle that a
//! piece spans. So a bound is off by the cube of a piece's size, and not at all where the function is constant, as the
//! height of a shaft over its bore is.

use crate::math::{Vec3, max, min, pow2};
use crate::runtime::simd::*;

pub const NODES: usize = 15;

/// The values at [`WEIGHTS`].
pub type Field = [f64; NODES];

/// Four times the nodes' barycentric weights: the corners, three along each side, and three inside.
#[rustfmt::skip]
const QUARTERS: [[f64; 3]; NODES] = [
    [4., 0., 0.], [0., 4., 0.], [0., 0., 4.],
    [3., 1., 0.], [2., 2., 0.], [1., 3., 0.],
    [0., 3., 1.], [0., 2., 2.], [0., 1., 3.],
    [1., 0., 3.], [2., 0., 2.], [3., 0., 1.],
    [2., 1., 1.], [1., 2., 1.], [1., 1., 2.],
];

/// The barycentric weights of the nodes.
pub const WEIGHTS: [Vec3; NODES] = {
    let (mut weights, mut node) = ([Vec3::new(0.0, 0.0, 0.0); NODES], 0);
    while node < NODES {
        let [a, b, c] = QUARTERS[node];
        weights[node] = Vec3::new(a / 4.0, b / 4.0, c / 4.0);
        node += 1;
    }
    weights
};

/// A node that is not on a side.
pub const INNER_NODE: usize = 12;

/// The allowance for terms of a degree above 4, as a fraction of the rest.
const HIGHER_TERMS: f64 = 0.5;

/// Between the nodes, a quartic is at most this many times as large as at any of them.
pub const LEBESGUE_CONSTANT: f64 = 3.5;

/// The quartic through some points at the nodes, by Lagrange's formula.
pub fn interpolated(points: &[Vec3; NODES], weights: &Vec3) -> Vec3 {
    let factors = [weights.x, weights.y, weights.z].map(|weight| {
        let mut products = [1.0; 5];
        (1..5).for_each(|n| products[n] = products[n - 1] * (4.0 * weight - (n - 1) as f64) / n as f64);
        products
    });
    let term = |node: usize| {
        (points[node] - points[0]) * (0..3).map(|k| factors[k][QUARTERS[node][k] as usize]).product::<f64>()
    };
    points[0] + (1..NODES).map(term).sum::<Vec3>()
}

/// A quadratic by its Bernstein coefficients. Side `k` runs from corner `k` to the next.
struct Quadratic {
    corners: [f64; 3],
    sides: [f64; 3],
}

impl Quadratic {
    #[inline(always)]
    fn through(field: &Field) -> Self {
        let side = |k: usize| 2.0 * field[4 + 3 * k] - (field[k] + field[(k + 1) % 3]) / 2.0;
        Self { corners: [field[0], field[1], field[2]], sides: [side(0), side(1), side(2)] }
    }

    /// The least value and its weights.
    fn least(&self) -> (f64, Vec3) {
        let ([p, q, r], [pq, qr, rp]) = (self.corners, self.sides);
        let mut best = (f64::INFINITY, Vec3::zeros());
        for k in 0..3 {
            let (from, middle, to) = (self.corners[k], self.sides[k], self.corners[(k + 1) % 3]);
            let t = if middle < min(from, to) { (from - middle) / (from - 2.0 * middle + to) } else { 0.0 };
            let value = from + t * (middle - from);
            if value < best.0 {
                best = (value, Vec3::zeros());
                (best.1[k], best.1[(k + 1) % 3]) = (1.0 - t, t);
            }
        }
        // The value is p + 2 (g · w) + wᵀ H w, for the weights w of the second and third corner.
        let ([gu, gv], [uu, uv, vv]) = ([pq - p, rp - p], [p - 2.0 * pq + q, p - pq - rp + qr, p - 2.0 * rp + r]);
        let determinant = uu * vv - uv * uv;
        if uu > 0.0 && determinant > 0.0 {
            let (u, v) = ((uv * gv - vv * gu) / determinant, (uv * gu - uu * gv) / determinant);
            let value = p + 2.0 * (gu * u + gv * v) + uu * u * u + 2.0 * uv * u * v + vv * v * v;
            if u > 0.0 && v > 0.0 && u + v < 1.0 && value < best.0 {
                best = (value, Vec3::new(1.0 - u - v, u, v));
            }
        }
        best
    }
}

/// Lane `k` is for corner `k`, or the side that leaves it. The last lane repeats the first.
#[inline(always)]
fn in_lanes<S: Simd>(simd: S, [a, b, c]: [f64; 3]) -> f64x4<S> {
    f64x4::simd_from(simd, [a, b, c, a])
}

/// In each lane, the value of the next corner or side, and that of the one after.
#[inline(always)]
fn turned<S: Simd>(lanes: f64x4<S>) -> [f64x4<S>; 2] {
    [in_lanes(lanes.simd, [lanes[1], lanes[2], lanes[0]]), in_lanes(lanes.simd, [lanes[2], lanes[0], lanes[1]])]
}

/// Of the rest, which is the quartic that is left of a field without its quadratic: the least Bernstein coefficient,
/// and the largest in magnitude. Then the least of the field's own, each less its allowance for higher terms. `None`
/// with a NaN.
#[inline(always)]
fn coefficients<S: Simd>(simd: S, field: &Field, quadratic: &Quadratic) -> Option<[f64; 3]> {
    let (p, pq) = (in_lanes(simd, quadratic.corners), in_lanes(simd, quadratic.sides));
    let ([q, r], [qr, rp]) = (turned(p), turned(pq));
    let across = (pq + rp) * 4.0 + qr * 2.0;

    // What is left at the nodes near the ends of a side, and inside.
    let near = in_lanes(simd, [field[3], field[6], field[9]]) - (p * 9.0 + q + pq * 6.0) * (1.0 / 16.0);
    let far = in_lanes(simd, [field[5], field[8], field[11]]) - (p + q * 9.0 + pq * 6.0) * (1.0 / 16.0);
    let inside = in_lanes(simd, [field[12], field[13], field[14]]) - (p * 4.0 + q + r + across) * (1.0 / 16.0);
    let (first, middle, last) =
        (near * 4.0 + far * (4.0 / 3.0), (near + far) * (-32.0 / 9.0), near * (4.0 / 3.0) + far * 4.0);
    // At an inner node, the functions of the sides count for these 256ths, and the inner ones for 48, 24 and 24.
    let leaving = first * 32.0 + middle * 24.0 + last * 8.0;
    let opposite = turned((first + last) * 4.0 + middle * 6.0)[0];
    let arriving = turned(first * 8.0 + middle * 24.0 + last * 32.0)[1];
    let inner = inside * 256.0 - leaving - opposite - arriving;
    // Each node has a part in this.
    let quarter = (inner[0] + inner[1] + inner[2]) / 4.0;
    let inner = (inner - quarter) * (1.0 / 24.0);

    let of_side = first.abs().max(middle.abs()).max(last.abs());
    let largest = of_side.max(inner.abs()).reduce_max();
    let on_side = ((p + pq) * 0.5 + first).min((p + q + pq * 4.0) * (1.0 / 6.0) + middle).min((q + pq) * 0.5 + last);
    let within = (p * 2.0 + across) * (1.0 / 12.0) + inner - HIGHER_TERMS * largest;
    let own = p.min(on_side - of_side * HIGHER_TERMS).min(within).reduce_min();
    quarter.is_finite().then_some([first.min(middle).min(last).min(inner).reduce_min(), largest, own])
}

/// A lower bound on a field, and the weights at which it is about least. With a NaN, the bound is minus infinity.
///
/// The rest is taken at its worst all over the triangle. That also covers a kink between two nodes, which leaves a rest
/// of more than twice its depth. A field that `is_resolved` has none, so each coefficient counts only where it is. That
/// is tight where the least value is at a corner, or along a side on which the field is simple.
pub fn least(field: &Field, is_resolved: bool) -> (f64, Vec3) {
    let quadratic = Quadratic::through(field);
    let (lowest, weights) = quadratic.least();
    let bound = dispatch!(simd => coefficients(simd, field, &quadratic)).map(|[below, largest, own]| {
        max(lowest + min(below, 0.0) - HIGHER_TERMS * largest, if is_resolved { own } else { f64::MIN })
    });
    // Adding zero turns -0, on which the SIMD levels' `min` differ, into 0.
    (bound.map_or(f64::NEG_INFINITY, |bound| bound + 0.0), weights)
}

/// [`least`] over the points where `constraint` is not negative. There the field is at least itself less any function
/// of the constraint that is not negative. Two are tried, the second only if the first bound is not above `enough`.
pub fn least_where(field: &Field, constraint: &Field, enough: f64) -> Option<(f64, Vec3)> {
    let first = secant(field, constraint)
        .map(|slope| least(&std::array::from_fn(|node| field[node] - slope * constraint[node]), false))?;
    Some(if first.0 > enough {
        first
    } else {
        less_fitted(field, constraint).filter(|second| second.0 > first.0).unwrap_or(first)
    })
}

/// The slope, at 0, of the lower hull of the nodes' values against their constraints. `None` unless it is positive.
fn secant(field: &Field, constraint: &Field) -> Option<f64> {
    let slope = |out: usize, kept: usize| (field[kept] - field[out]) / (constraint[kept] - constraint[out]);
    let lowest = |is_kept: bool, key: &dyn Fn(usize) -> f64| {
        let nodes = (0..NODES).filter(|&node| (constraint[node] >= 0.0) == is_kept);
        nodes.map(|node| (key(node), node)).reduce(|x, y| if y.0 < x.0 { y } else { x }).map(|found| found.1)
    };
    let mut out = lowest(false, &|node| field[node])?;
    let mut kept = lowest(true, &|node| slope(out, node))?;
    for _ in 0..2 {
        out = lowest(false, &|node| -slope(node, kept))?;
        kept = lowest(true, &|node| slope(out, node))?;
    }
    Some(slope(out, kept)).filter(|&slope| slope > 0.0)
}

/// Takes off the quartic in the constraint that fits the field best. That leaves next to nothing where an edge runs
/// along a surface at a steady height, as the rim of a hole does round a ball.
fn less_fitted(field: &Field, constraint: &Field) -> Option<(f64, Vec3)> {
    type Column = nalgebra::SVector<f64, NODES>;
    let top = -least(&constraint.map(|value| -value), false).0;
    let unit = Column::from(*constraint) / top;
    let along = Vec3::new(constraint[0], constraint[1], constraint[2]).cross(&Vec3::repeat(1.0));
    // Gram-Schmidt. Each column is kept with the coefficients of the constraint's powers in it.
    let mut basis = arrayvec::ArrayVec::<(Column, nalgebra::Vector4<f64>), 6>::new();
    let (mut power, mut fitted) = (Column::repeat(1.0), nalgebra::Vector4::zeros());
    for at in 0..6 {
        let (mut column, mut terms) =
            (if at == 1 { Column::from(WEIGHTS.map(|at| at.dot(&along))) } else { power }, nalgebra::Vector4::zeros());
        if at > 1 {
            power = power.component_mul(&unit);
            (column, terms[at - 2]) = (power, 1.0);
        }
        let before = column.norm_squared();
        for (other, its_terms) in &basis {
            let share = column.dot(other);
            (column, terms) = (column - other * share, terms - its_terms * share);
        }
        if column.norm_squared() > pow2(-30) * before {
            let scale = 1.0 / column.norm_squared().sqrt();
            fitted += terms * (scale * scale * column.dot(&Column::from(*field)));
            basis.push((column * scale, terms * scale));
        }
    }
    // From 0 to 1, the quartic over its argument is at least its least Bernstein coefficient.
    let [a, b, c, d] = fitted.into();
    let is_positive =
        [a, a + b / 3.0, a + (2.0 * b + c) / 3.0, a + b + c + d].iter().all(|&coefficient| coefficient >= 0.0);
    let quartic = |x: f64| x * (a + x * (b + x * (c + x * d)));
    (top > 0.0 && is_positive).then(|| least(&std::array::from_fn(|node| field[node] - quartic(unit[node])), false))
}
