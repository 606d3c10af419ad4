//! Where a ray crosses a triangle that it is known to cross. These are the values that a caller gets, so they have the
//! same bits on every SIMD level.

use super::determinants::{Terms, terms};
use crate::exact::{self, DET3_ERROR, UNDERFLOW, values};
use crate::math::ring::{cross, dot};
use crate::math::{ROUNDOFF, Ray, Triangle, Vec3, max, min, pow2};
use crate::runtime::simd::*;

/// Values are taken from doubles when that leaves `u`, `v` and the normal within about twice this bound of the truth,
/// and `t` within that fraction of the triangle's size and of itself. That keeps the promised 1e-9.
pub const VALUE_ACCURACY: f64 = pow2(-32);

#[derive(Clone, Copy)]
pub struct Crossing {
    pub t: f64,
    pub t_error: f64,
    pub u: f64,
    pub v: f64,
    pub point: Vec3,
    pub normal: Vec3,
}

impl Crossing {
    pub fn new(ray: &Ray, triangle: &Triangle) -> Self {
        Self::in_doubles(baseline(), ray, triangle).unwrap_or_else(|| Self::accurately(ray, triangle))
    }

    /// `None` if doubles are too coarse. The formulas are those of [`Terms`], two at a time.
    #[inline(always)]
    pub fn in_doubles<S: Simd>(simd: S, ray: &Ray, [a, b, c]: &Triangle) -> Option<Self> {
        let pair = |first: f64, second: f64| f64x2::simd_from(simd, [first, second]);
        // The first lanes hold the two edges, and so the normal. The second give minus the moment.
        let first = each3!(k => pair(b[k], a[k]) - pair(a[k], ray.origin()[k]));
        let second = each3!(k => pair(c[k], ray.dir()[k]) - pair(a[k], 0.0));
        let crossed = cross(&first, &second);
        let t_u = dot(&crossed, &each3!(k => pair(first[k][1], second[k][0])));
        let det_v = dot(&crossed, &each3!(k => pair(second[k][1], first[k][0])));

        let max_abs = |[x, y, z]: [f64x2<S>; 3]| x.abs().max(y.abs()).max(z.abs()).to_array();
        let ([to_b, far], [to_c, speed]) = (max_abs(first), max_abs(second));
        let (size, det) = (max(to_b, to_c), det_v[0].abs());
        let slant = size * (DET3_ERROR * speed);
        let t_error = size * size * (far * DET3_ERROR) + UNDERFLOW;
        // The least `size` is for the square of the normal, which then cannot underflow.
        if slant * max(size, far) + UNDERFLOW > det * VALUE_ACCURACY
            || t_u[0].abs() <= t_error + t_error
            || size < pow2(-200)
        {
            return None;
        }
        let [t, u] = (t_u / det_v[0]).to_array();
        let [u, v] = within_triangle(u, -det_v[1] / det_v[0]);
        let length = dot(&crossed, &crossed).sqrt();
        Some(Self {
            t,
            // The quotient rule, with a quarter more for the denominator's own error and the roundings here.
            t_error: (t_error + t * (slant * size + UNDERFLOW)) * (1.25 / det) + f64::MIN_POSITIVE,
            u,
            v,
            point: each3!(k => a[k] + (first[k] * u + second[k] * v)[0]).into(),
            normal: each3!(k => (crossed[k] / length)[0]).into(),
        })
    }

    #[cold]
    #[inline(never)]
    fn accurately(ray: &Ray, triangle @ [a, b, c]: &Triangle) -> Self {
        exact::count_fallback();
        let [t, u, v, det] = values!(T => {
            let Terms { t, u, v, det } = terms::<T>(ray, triangle);
            [t, u, v, det]
        });
        let [t, u, v] = [t, u, v].map(|x| (x / det).to_f64());
        let [u, v] = within_triangle(u, v);
        Self {
            t,
            // Two values of 2 u each, and their quotient.
            t_error: 6.0 * ROUNDOFF * t + f64::MIN_POSITIVE,
            u,
            v,
            point: a + ((b - a) * u + (c - a) * v),
            normal: exact::unit_normal(a, b, c).expect("a triangle that is crossed has an area"),
        }
    }
}

#[inline(always)]
fn within_triangle(u: f64, v: f64) -> [f64; 2] {
    let u = min(max(u, 0.0), 1.0);
    [u, min(max(v, 0.0), 1.0 - u)]
}
