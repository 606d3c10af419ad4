//! The closest hit of a ray among triangles: two-sided, `t > 0`, and watertight.
//!
//! A filter and exact signs choose the triangle. The values of a hit are worked out only for one that may win, from the
//! determinants of Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997).

mod crossing;
mod determinants;
mod filter;
mod passage;

pub use filter::ShearedRay;
pub use passage::{Passage, passages};

use crate::exact::Sign;
use crate::math::wide::{self, FourTriangles};
use crate::math::{Ray, Triangle, Vec3, max, min};
use crate::runtime::simd::*;
use crossing::{Crossing, VALUE_ACCURACY};
use determinants::{compare_exactly, crosses_exactly, is_beyond_exactly};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleHit {
    pub t: f64,
    pub u: f64,
    pub v: f64,
    pub point: Vec3,
    /// The unit normal, by the right-hand rule.
    pub normal: Vec3,
    pub triangle: usize,
}

/// The hit of a ray on the nearest of `triangles`; on a tie, on the first.
pub fn ray_triangles(ray: &Ray, triangles: &[Triangle]) -> Option<TriangleHit> {
    let mut nearest = ClosestHitCollector::new(ray, f64::INFINITY);
    dispatch!(simd => {
        for (number, group) in triangles.chunks(4).enumerate() {
            let four = wide::gathered(|lane| &group[lane.min(group.len() - 1)]);
            nearest.offer(simd, &four, (1 << group.len()) - 1, |lane| 4 * number + lane, &mut |_, _| {});
        }
    });
    nearest.finish()
}

/// Keeps the exactly nearest hit up to `t_max`, with ties to the lowest index, in whatever order triangles come.
pub struct ClosestHitCollector<'a> {
    sheared: ShearedRay<'a>,
    t_min: f64,
    t_max: f64,
    is_any_enough: bool,
    /// A hit before `bounds[0]` wins outright, and one beyond `bounds[1]` loses.
    bounds: [f64; 2],
    best: Option<(TriangleHit, Triangle)>,
}

impl<'a> ClosestHitCollector<'a> {
    #[inline(always)]
    pub fn new(ray: &'a Ray, t_max: f64) -> Self {
        // An interval then holds the `t` that would be reported too. That is wrong by 1.25 such fractions of itself and
        // of the triangle's size, which are at most one extent and two.
        let sheared = ShearedRay::new(ray, 4.0 * VALUE_ACCURACY);
        Self { sheared, t_min: 0.0, t_max, is_any_enough: false, bounds: [t_max; 2], best: None }
    }

    /// Skips a hit whose `t`, exact or as it would be reported, is at most a positive `t_min`.
    pub fn after(self, t_min: f64) -> Self {
        Self { t_min: max(t_min, 0.0), ..self }
    }

    /// Makes this an any-hit query: the first hit is kept, after which the bound is negative.
    pub fn any_will_do(self, is_any_enough: bool) -> Self {
        Self { is_any_enough, ..self }
    }

    #[inline(always)]
    pub fn ray(&self) -> &'a Ray {
        self.sheared.ray
    }

    /// No hit beyond this `t` can win.
    #[inline(always)]
    pub fn bound(&self) -> f64 {
        self.bounds[1]
    }

    /// Tries the triangles in the lanes of `mask`. `index` gives that of a lane.
    ///
    /// `grazes` receives each triangle that the ray starts on or runs along, which is a miss here, with its index.
    /// It also gets some near misses. Those depend on the SIMD level, and so must change no result.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        triangles: &FourTriangles,
        mask: u32,
        index: impl Fn(usize) -> usize,
        grazes: &mut impl FnMut(&Triangle, usize),
    ) {
        let Some(filtered) = self.sheared.filter(simd, triangles, mask) else { return };
        for lane in lanes(filtered.open) {
            let interval @ [earliest, latest] = filtered.interval(lane);
            let is_crossed = filtered.is_inside(lane) && earliest > self.t_min;
            if is_crossed && latest < self.bounds[0] {
                let triangle = wide::triangle_in(triangles, lane);
                if let Some(crossing) = Crossing::in_doubles(simd, self.ray(), &triangle) {
                    self.keep(interval, crossing, triangle, index(lane));
                    continue;
                }
            }
            let is_out_of_range = (latest < self.t_min) | (earliest > self.bounds[1]);
            if !is_out_of_range && !self.offer_exactly(is_crossed, (triangles, lane), index(lane)) {
                grazes(&wide::triangle_in(triangles, lane), index(lane));
            }
        }
    }

    /// The slow path, for when the filter cannot tell whether a triangle is crossed, or whether it wins. Returns
    /// whether it is crossed.
    #[cold]
    #[inline(never)]
    fn offer_exactly(&mut self, is_crossed: bool, (triangles, lane): (&FourTriangles, usize), index: usize) -> bool {
        let triangle = wide::triangle_in(triangles, lane);
        if !is_crossed && !crosses_exactly(self.ray(), &triangle) {
            return false;
        }
        let crossing @ Crossing { t, t_error, .. } = Crossing::new(self.ray(), &triangle);
        let is_after_t_min = || t > self.t_min && is_beyond_exactly(self.ray(), &triangle, self.t_min);
        let wins = t - t_error <= self.bounds[1]
            && (self.t_min == 0.0 || t - t_error > self.t_min || is_after_t_min())
            && (t + t_error < self.bounds[0]
                || match &self.best {
                    None => !is_beyond_exactly(self.ray(), &triangle, self.t_max),
                    Some((hit, old)) => {
                        (compare_exactly(self.ray(), &triangle, old), index) < (Sign::Zero, hit.triangle)
                    }
                });
        if wins {
            self.keep([t - t_error, t + t_error], crossing, triangle, index);
        }
        true
    }

    /// Stores a hit in full. Few hits are beaten later, and the divisions overlap with the rest of the search.
    #[inline(always)]
    fn keep(&mut self, [earliest, latest]: [f64; 2], crossing: Crossing, corners: Triangle, triangle: usize) {
        self.bounds = if self.is_any_enough { [f64::MIN; 2] } else { [earliest, min(self.bounds[1], latest)] };
        let Crossing { t, u, v, point, normal, .. } = crossing;
        let t = min(max(t, f64::from_bits(1)), self.t_max);
        self.best = Some((TriangleHit { t, u, v, point, normal, triangle }, corners));
    }

    #[inline(always)]
    pub fn finish(&self) -> Option<TriangleHit> {
        self.best.as_ref().map(|best| best.0)
    }
}
