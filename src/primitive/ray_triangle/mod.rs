//! The closest hit of a ray among triangles: two-sided, `t > 0`, and watertight.
//!
//! The determinants are those of Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997).
//! Error bounds and exact signs stand in for their epsilon.

mod crossing;
mod determinants;
mod filter;

pub use crossing::{Passage, passages};

use crate::exact::{self, Sign};
use crate::math::wide::Wide3;
use crate::math::{self, Ray, Triangle, Vec3, max, min};
use crate::runtime::simd::*;
use determinants::{compare_exactly, crosses_exactly, is_beyond_exactly};
use filter::{Crossing, Filtered};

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
            let pick = |lane: usize| &group[lane.min(group.len() - 1)];
            let (a, b, c, d) = (pick(0), pick(1), pick(2), pick(3));
            let corners = each3!(i => each3!(k => f64x4::simd_from(simd, [a[i][k], b[i][k], c[i][k], d[i][k]])));
            let member = |lane: usize| (group[lane], 4 * number + lane);
            nearest.offer(simd, &corners, (1 << group.len()) - 1, member, &mut |_| {});
        }
    });
    nearest.finish()
}

/// Keeps the exactly nearest hit up to `t_max`, with ties to the lowest index, in whatever order triangles come.
pub struct ClosestHitCollector<'a> {
    ray: &'a Ray,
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
        Self { ray, t_min: f64::NEG_INFINITY, t_max, is_any_enough: false, bounds: [t_max; 2], best: None }
    }

    /// Skips a hit whose `t`, exact or as it would be reported, is at most a positive `t_min`.
    pub fn after(self, t_min: f64) -> Self {
        if t_min > 0.0 { Self { t_min, ..self } } else { self }
    }

    /// Makes this an any-hit query: the first hit is kept, after which the bound is negative.
    pub fn any_will_do(self, is_any_enough: bool) -> Self {
        Self { is_any_enough, ..self }
    }

    #[inline(always)]
    pub fn ray(&self) -> &'a Ray {
        self.ray
    }

    /// No hit beyond this `t` can win.
    #[inline(always)]
    pub fn bound(&self) -> f64 {
        self.bounds[1]
    }

    /// Tries the triangles in the lanes of `mask`. `member` gives a lane's triangle again, with its index.
    ///
    /// `grazes` receives each triangle that the ray starts on or runs along, which is a miss here, and maybe others.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        corners: &[Wide3<S>; 3],
        mask: u32,
        member: impl Fn(usize) -> (Triangle, usize),
        grazes: &mut impl FnMut(&Triangle),
    ) {
        let Some(filtered) = Filtered::new(simd, self.ray, corners, mask) else { return };
        let crossings = filtered.crossings();
        for lane in lanes(filtered.open) {
            let crossing = crossings.at(lane);
            if (filtered.inside & filtered.precise) >> lane & 1 != 0 {
                let (earliest, latest) = (crossing.t - crossing.t_error, crossing.t + crossing.t_error);
                if (earliest > self.t_min) & (latest < self.bounds[0]) {
                    self.keep(crossing, member(lane));
                    continue;
                } else if earliest > self.bounds[1] {
                    continue;
                }
            }
            let (member, has) = (member(lane), |lanes: u32| lanes >> lane & 1 != 0);
            if has(filtered.inside) || crosses_exactly(self.ray, &member.0) {
                self.offer_exactly(has(filtered.precise).then_some(crossing), member);
            } else {
                grazes(&member.0);
            }
        }
    }

    /// The slow path for a crossed triangle, when doubles cannot give the crossing or decide whether it wins.
    #[cold]
    #[inline(never)]
    fn offer_exactly(&mut self, crossing: Option<Crossing>, (triangle, index): (Triangle, usize)) {
        let crossing @ Crossing { t, t_error, .. } =
            crossing.unwrap_or_else(|| Crossing::accurately(self.ray, &triangle));
        let wins = t - t_error <= self.bounds[1]
            && (t - t_error > self.t_min || (t > self.t_min && is_beyond_exactly(self.ray, &triangle, self.t_min)))
            && (t + t_error < self.bounds[0]
                || match &self.best {
                    None => !is_beyond_exactly(self.ray, &triangle, self.t_max),
                    Some((hit, old)) => (compare_exactly(self.ray, &triangle, old), index) < (Sign::Zero, hit.triangle),
                });
        if wins {
            self.keep(crossing, (triangle, index));
        }
    }

    /// Stores a hit in full. Few hits are beaten later, and the divisions here overlap with the rest of the search.
    #[inline(always)]
    fn keep(&mut self, crossing: Crossing, ([a, b, c], triangle): (Triangle, usize)) {
        let Crossing { t, t_error, u, v, needs_precision } = crossing;
        self.bounds = if self.is_any_enough { [f64::MIN; 2] } else { [t - t_error, min(self.bounds[1], t + t_error)] };
        let u = min(max(u, 0.0), 1.0);
        let v = min(max(v, 0.0), 1.0 - u);
        let (edge1, edge2) = (b - a, c - a);
        let normal = if needs_precision { exact::unit_normal(&a, &b, &c) } else { math::unit(&edge1.cross(&edge2)) };
        let hit = TriangleHit {
            t: min(max(t, f64::from_bits(1)), self.t_max),
            u,
            v,
            point: a + (edge1 * u + edge2 * v),
            normal: normal.expect("a triangle that is hit has an area"),
            triangle,
        };
        self.best = Some((hit, [a, b, c]));
    }

    #[inline(always)]
    pub fn finish(&self) -> Option<TriangleHit> {
        self.best.as_ref().map(|best| best.0)
    }
}
