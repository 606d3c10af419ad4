//! The floating-point filter: a ray against four triangles at once, in doubles with error bounds.

use super::determinants::{Terms, terms};
use crate::exact::{self, DET3_ERROR, Sign, UNDERFLOW, values};
use crate::math::ring::sub;
use crate::math::wide::{self, Wide3};
use crate::math::{self, ROUNDOFF, Ray, Triangle, pow2};
use crate::runtime::simd::*;

/// Values are taken from doubles when that leaves `u`, `v` and the normal within about twice this bound of the truth,
/// and `t` within that fraction of the triangle's size. That keeps the promised 1e-9.
const VALUE_ACCURACY: f64 = pow2(-32);

/// A ray's crossing of one triangle.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub t: f64,
    pub t_error: f64,
    pub u: f64,
    pub v: f64,
    /// Whether doubles were too coarse for the values. The normal then needs higher precision too.
    pub needs_precision: bool,
}

impl Crossing {
    #[cold]
    #[inline(never)]
    pub fn accurately(ray: &Ray, triangle: &Triangle) -> Self {
        exact::count_fallback();
        let [t, u, v, det] = values!(T => {
            let Terms { t, u, v, det } = terms::<T>(ray, triangle);
            [t, u, v, det]
        });
        let [t, u, v] = [t, u, v].map(|x| (x / det).to_f64());
        // Two values of 2 u each, and their quotient.
        Self { t, t_error: 6.0 * ROUNDOFF * t + f64::MIN_POSITIVE, u, v, needs_precision: true }
    }
}

/// The filter's result for four triangles. The masks have a bit for each lane.
pub struct Filtered<S: Simd> {
    /// The lanes that the ray may cross.
    pub open: u32,
    /// The lanes whose interior the ray certainly crosses.
    pub inside: u32,
    /// The lanes whose values are accurate enough, should the ray cross them.
    pub precise: u32,
    /// The determinants, with the signs that make the denominator positive.
    terms: Terms<f64x4<S>>,
    signed_det: f64x4<S>,
    t_error: f64x4<S>,
    det_error: f64x4<S>,
}

impl<S: Simd> Filtered<S> {
    /// `None` if the ray's line certainly misses each lane of `mask`.
    #[inline(always)]
    pub fn new(simd: S, ray: &Ray, corners: &[Wide3<S>; 3], mask: u32) -> Option<Self> {
        let to_corner = sub(&corners[0], &wide::splat(simd, ray.origin()));
        let (edge, back) = (sub(&corners[1], &corners[0]), sub(&corners[0], &corners[2]));
        let Terms { t, u, v, det } = Terms::new(&wide::splat(simd, ray.dir()), &to_corner, &edge, &back);

        let (size, far) = (wide::max_abs(&edge).max(wide::max_abs(&back)), wide::max_abs(&to_corner));
        let slant = size * (DET3_ERROR * math::max_abs(ray.dir()));
        let (weight_error, det_error) = (slant * far + UNDERFLOW, slant * size + UNDERFLOW);

        // The line misses when two of the three weights certainly differ in sign. The third has the errors of its
        // three terms, and its two subtractions add less than a quarter.
        let (third, margin) = (det - u - v, (det_error + weight_error + weight_error) * 1.5);
        let (low, high) = (u.min(v).min(third), u.max(v).max(third));
        let bits = |lanes: mask64x4<S>| lanes.to_bitmask() as u32;
        let open = bits((-low).min(high).simd_le(margin)) & mask;
        if open == 0 {
            return None;
        }
        let t_error = size * size * (far * DET3_ERROR) + UNDERFLOW;
        let flip = f64x4::splat(simd, 1.0).copysign(det);
        let terms = Terms { t: t * flip, u: u * flip, v: v * flip, det: det.abs() };
        let has_weights = terms.u.min(terms.v).simd_gt(weight_error) & (third * flip).simd_gt(margin);
        let is_precise = weight_error.max(det_error).simd_le(terms.det * VALUE_ACCURACY);
        Some(Self {
            open: open & !bits(terms.t.simd_lt(-t_error) & terms.det.simd_gt(det_error)),
            inside: bits(has_weights & terms.t.simd_gt(t_error)),
            precise: bits(is_precise & terms.t.simd_gt(t_error + t_error)),
            terms,
            signed_det: det,
            t_error,
            det_error,
        })
    }

    /// The direction in which the ray crosses a triangle, for a lane of `inside`.
    #[inline(always)]
    pub fn approach(&self, lane: usize) -> Sign {
        Sign::of(self.signed_det[lane % 4])
    }

    /// The crossing values of each lane. Only those of the `precise` lanes are meaningful.
    #[inline(always)]
    pub fn crossings(&self) -> Crossings {
        let Terms { t, u, v, det } = self.terms;
        // The quotient rule, with a quarter more for the denominator's own error and the roundings here.
        let (t, per_det) = (t / det, f64x4::splat(det.simd, 1.25) / det);
        let t_error = (self.t_error + t * self.det_error) * per_det + f64::MIN_POSITIVE;
        Crossings([t.to_array(), t_error.to_array(), (u / det).to_array(), (v / det).to_array()])
    }
}

pub struct Crossings([[f64; 4]; 4]);

impl Crossings {
    #[inline(always)]
    pub fn at(&self, lane: usize) -> Crossing {
        let [t, t_error, u, v] = &self.0;
        Crossing { t: t[lane % 4], t_error: t_error[lane % 4], u: u[lane % 4], v: v[lane % 4], needs_precision: false }
    }
}
