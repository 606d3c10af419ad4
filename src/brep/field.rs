//! A smooth function on a triangle, known at 15 nodes, and a lower bound on it.
//!
//! The nodes determine a polynomial of degree 4. That is the quadratic through the corners and midpoints, plus a rest
//! whose Bernstein coefficients bound it. The function's terms of higher degree are taken to be at most half that
//! rest. On the pieces that the check makes they are far less: each degree costs a factor of about the angle that a
//! piece spans. So a bound is off by the cube of a piece's size, and not at all where the function is constant, as the
//! height of a shaft over its bore is.

use crate::math::{Vec3, max, min};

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

    /// With `less` 0, sixteen times the value at a node. With 1, twelve times the coefficient of degree 4 there.
    #[inline(always)]
    fn blossom(&self, node: usize, less: f64) -> f64 {
        let ([a, b, c], [p, q, r], [pq, qr, rp]) = (QUARTERS[node], self.corners, self.sides);
        a * (a - less) * p + b * (b - less) * q + c * (c - less) * r + 2.0 * (a * b * pq + b * c * qr + c * a * rp)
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

/// The Bernstein coefficients of the quartic that is left of a field without its quadratic.
#[inline(always)]
fn rest(field: &Field, quadratic: &Quadratic) -> Field {
    let left = |node: usize| field[node] - quadratic.blossom(node, 0.0) / 16.0;
    let mut rest = [0.0; NODES];
    for side in [3, 6, 9] {
        let (near, far) = (left(side), left(side + 2));
        rest[side] = 4.0 * near + 4.0 / 3.0 * far;
        rest[side + 1] = -32.0 / 9.0 * (near + far);
        rest[side + 2] = 4.0 / 3.0 * near + 4.0 * far;
    }
    // At an inner node, the functions of the sides count for these 256ths, and the inner ones for 48, 24 and 24.
    let inner = [0, 1, 2].map(|corner| {
        let [leaving, opposite, arriving] = [0, 1, 2].map(|step| &rest[3 + 3 * ((corner + step) % 3)..][..3]);
        let beside =
            32.0 * (leaving[0] + arriving[2]) + 24.0 * (leaving[1] + arriving[1]) + 8.0 * (leaving[2] + arriving[0]);
        256.0 * left(INNER_NODE + corner) - beside - 4.0 * (opposite[0] + opposite[2]) - 6.0 * opposite[1]
    });
    let quarter = (inner[0] + inner[1] + inner[2]) / 4.0;
    (0..3).for_each(|corner| rest[INNER_NODE + corner] = (inner[corner] - quarter) / 24.0);
    rest
}

/// A lower bound on a field, and the weights at which it is about least. With a NaN, the bound is minus infinity.
///
/// It is the better of two. One is tight where the least value is inside, and the other where it is at a corner, or
/// along a side on which the field is simple.
pub fn least(field: &Field) -> (f64, Vec3) {
    let quadratic = Quadratic::through(field);
    let (rest, (lowest, weights)) = (rest(field, &quadratic), quadratic.least());
    let (mut below, mut coefficient) = (0.0, min(min(field[0], field[1]), field[2]));
    for node in 3..NODES {
        let worst = rest[node] - HIGHER_TERMS * rest[node].abs();
        below = min(below, worst);
        coefficient = min(coefficient, quadratic.blossom(node, 1.0) / 12.0 + worst);
    }
    // Each node has a part in the inner coefficients.
    (if rest[INNER_NODE].is_finite() { max(lowest + below, coefficient) } else { f64::NEG_INFINITY }, weights)
}

/// [`least`] over the points where `constraint` is not negative. `None` if the constraint does not help.
///
/// There the field is at least itself less any positive multiple of the constraint. The multiple is the slope, at 0,
/// of the lower hull of the nodes' values against their constraints.
pub fn least_where(field: &Field, constraint: &Field) -> Option<(f64, Vec3)> {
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
    let multiple = slope(out, kept);
    (multiple > 0.0).then(|| least(&std::array::from_fn(|node| field[node] - multiple * constraint[node])))
}
