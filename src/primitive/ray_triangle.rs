//! The nearest hit of a ray among triangles: two-sided, `t > 0`, with no gaps between neighbours.
//!
//! The determinants are those of Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997).
//! Error bounds and exact signs stand in for their epsilon.

use crate::exact::{self, DET3_ERROR, Sign, UNDERFLOW, det3, orient3d, sign, values};
use crate::math::ring::{Lift, Ring, cross, dot, sub};
use crate::math::wide::{self, Wide3};
use crate::math::{self, ROUNDOFF, Ray, Triangle, Vec3, max, min, pow2};
use crate::simd::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleHit {
    pub t: f64,
    pub u: f64,
    pub v: f64,
    pub point: Vec3,
    /// Of unit length, by the right-hand rule.
    pub normal: Vec3,
    pub triangle: usize,
}

/// The hit of a ray on the nearest of `triangles`; on a tie, on the first.
pub fn ray_triangles(ray: &Ray, triangles: &[Triangle]) -> Option<TriangleHit> {
    let mut nearest = Nearest::new(ray, f64::INFINITY);
    dispatch!(simd => {
        for (number, group) in triangles.chunks(4).enumerate() {
            let pick = |lane: usize| &group[lane.min(group.len() - 1)];
            let (a, b, c, d) = (pick(0), pick(1), pick(2), pick(3));
            let corners = each3!(i => each3!(k => f64x4::simd_from(simd, [a[i][k], b[i][k], c[i][k], d[i][k]])));
            nearest.offer(simd, &corners, (1 << group.len()) - 1, |lane| 4 * number + lane, &mut |_| {});
        }
    });
    nearest.finish()
}

/// The numerators of `t`, `u` and `v`, and their denominator.
struct Terms<T> {
    t: T,
    u: T,
    v: T,
    det: T,
}

impl<T: Ring> Terms<T> {
    /// `reach` goes from the ray's origin to corner 0, `edge` from there to corner 1, and `back` from corner 2 to 0.
    #[inline(always)]
    fn new(dir: &[T; 3], reach: &[T; 3], edge: &[T; 3], back: &[T; 3]) -> Self {
        let (normal, moment) = (cross(back, edge), cross(dir, reach));
        Self { t: dot(&normal, reach), u: dot(&moment, back), v: dot(&moment, edge), det: dot(&normal, dir) }
    }
}

fn terms<T: Lift>(ray: &Ray, [a, b, c]: &Triangle) -> Terms<T> {
    Terms::new(&T::vector(ray.dir()), &T::arrow(ray.origin(), a), &T::arrow(a, b), &T::arrow(c, a))
}

/// A ray's crossing of one triangle.
#[derive(Clone, Copy)]
struct Crossing {
    t: f64,
    t_error: f64,
    u: f64,
    v: f64,
    /// Whether doubles were too coarse for the values. The normal then needs the same care.
    is_delicate: bool,
}

/// Values come from doubles when that leaves `u`, `v` and the normal within about twice this of the truth, and `t`
/// within that fraction of the triangle's size. It keeps the promise of 1e-9.
const VALUE_ACCURACY: f64 = pow2(-32);

impl Crossing {
    /// `error` bounds the error of each of `rounded`. `grazes` hears of a miss that was too close for doubles.
    #[inline(always)]
    fn find(
        ray: &Ray,
        triangle: &Triangle,
        rounded: &Terms<f64>,
        error: &Terms<f64>,
        grazes: &mut impl FnMut(&Triangle),
    ) -> Option<Self> {
        let (det, flip) = (rounded.det.abs(), 1f64.copysign(rounded.det));
        let (t, u, v) = (rounded.t * flip, rounded.u * flip, rounded.v * flip);
        match rounded.verdict(error) {
            Some(true) => {}
            Some(false) => return None,
            None if crosses_exactly(ray, triangle) => {}
            None => {
                grazes(triangle);
                return None;
            }
        }
        if max(error.u, error.det) > VALUE_ACCURACY * det || t <= 2.0 * error.t {
            return Some(Self::accurately(ray, triangle));
        }
        let t = t / det;
        // The quotient rule, with a quarter more for the denominator's own error and the roundings here.
        let t_error = 1.25 * (error.t + t * error.det) / det + f64::MIN_POSITIVE;
        Some(Self { t, t_error, u: u / det, v: v / det, is_delicate: false })
    }

    #[cold]
    #[inline(never)]
    fn accurately(ray: &Ray, triangle: &Triangle) -> Self {
        exact::count_fallback();
        let [t, u, v, det] = values!(T => {
            let Terms { t, u, v, det } = terms::<T>(ray, triangle);
            [t, u, v, det]
        });
        let [t, u, v] = [t, u, v].map(|x| (x / det).to_f64());
        // Two values of 2 u each, and their quotient.
        Self { t, t_error: 6.0 * ROUNDOFF * t + f64::MIN_POSITIVE, u, v, is_delicate: true }
    }
}

impl Terms<f64> {
    /// Whether the ray crosses the triangle's inside, or has its plane behind it, if the errors leave no doubt.
    #[inline(always)]
    fn verdict(&self, error: &Self) -> Option<bool> {
        let (det, flip) = (self.det.abs(), 1f64.copysign(self.det));
        let (t, u, v) = (self.t * flip, self.u * flip, self.v * flip);
        if (u > error.u) & (v > error.v) & (det - u - v > error.third_weight()) & (t > error.t) {
            return Some(true);
        }
        (t < -error.t && det > error.det).then_some(false)
    }

    /// For error bounds: that of `det - u - v`. The two subtractions add less than a quarter.
    #[inline(always)]
    fn third_weight(&self) -> f64 {
        1.5 * (self.det + self.u + self.v)
    }
}

/// The sign of the denominator: which way the ray passes the triangle's plane.
fn approach(ray: &Ray, [a, b, c]: &Triangle) -> Sign {
    det3([(a, b), (a, c), (&Vec3::zeros(), ray.dir())])
}

/// On which side of an edge the ray passes.
fn edge_side(ray: &Ray, p: &Vec3, q: &Vec3) -> Sign {
    det3([(ray.origin(), p), (p, q), (&Vec3::zeros(), ray.dir())])
}

#[inline(never)]
fn crosses_exactly(ray: &Ray, triangle: &Triangle) -> bool {
    let ([a, b, c], origin, approach) = (triangle, ray.origin(), approach(ray, triangle));
    let passes = |p, q| edge_side(ray, p, q) != -approach;
    approach != Sign::Zero && orient3d(a, b, c, origin) == -approach && passes(a, b) && passes(b, c) && passes(c, a)
}

/// The sign of `t` on `a` minus `t` on `b`, both of which the ray crosses.
#[cold]
#[inline(never)]
fn compare_exactly(ray: &Ray, a: &Triangle, b: &Triangle) -> Sign {
    if b.iter().all(|corner| orient3d(&a[0], &a[1], &a[2], corner) == Sign::Zero) {
        return Sign::Zero;
    }
    let cross_multiplied = sign!(T => {
        let (a, b) = (terms::<T>(ray, a), terms::<T>(ray, b));
        a.t.times(&b.det).minus(&b.t.times(&a.det))
    });
    cross_multiplied * approach(ray, a) * approach(ray, b)
}

#[cold]
#[inline(never)]
fn is_beyond_exactly(ray: &Ray, triangle: &Triangle, t_max: f64) -> bool {
    let excess = sign!(T => {
        let terms = terms::<T>(ray, triangle);
        terms.t.minus(&T::of(t_max).times(&terms.det))
    });
    excess == approach(ray, triangle)
}

/// Shows `visit` each lane of `mask` that the ray's line may meet: its triangle, its terms and their errors.
#[inline(always)]
fn open_lanes<S: Simd>(
    simd: S,
    ray: &Ray,
    corners: &[Wide3<S>; 3],
    mask: u32,
    mut visit: impl FnMut(usize, &Triangle, &Terms<f64>, &Terms<f64>),
) {
    let reach = sub(&corners[0], &wide::splat(simd, ray.origin()));
    let (edge, back) = (sub(&corners[1], &corners[0]), sub(&corners[0], &corners[2]));
    let terms = Terms::new(&wide::splat(simd, ray.dir()), &reach, &edge, &back);

    let (size, far) = (wide::largest(&edge).max(wide::largest(&back)), wide::largest(&reach));
    let slant = size * (DET3_ERROR * math::largest(ray.dir()));
    let (weight_error, det_error) = (slant * far + UNDERFLOW, slant * size + UNDERFLOW);

    // The line misses when two of the three weights certainly differ in sign.
    let third = terms.det - terms.u - terms.v;
    let margin = (det_error + weight_error + weight_error) * 1.5;
    let (low, high) = (terms.u.min(terms.v).min(third), terms.u.max(terms.v).max(third));
    let open = (-low).min(high).simd_le(margin).to_bitmask() as u32 & mask;
    if open == 0 {
        return;
    }
    let t_error = size * size * (far * DET3_ERROR) + UNDERFLOW;
    for i in lanes(open) {
        let i = i % 4;
        let rounded = Terms { t: terms.t[i], u: terms.u[i], v: terms.v[i], det: terms.det[i] };
        let error = Terms { t: t_error[i], u: weight_error[i], v: weight_error[i], det: det_error[i] };
        let triangle = each3!(corner => wide::lane(&corners[corner], i));
        visit(i, &triangle, &rounded, &error);
    }
}

/// How a ray meets one triangle.
pub enum Passage {
    /// Through its inside, along its normal or against it.
    Through(Sign),
    /// The ray starts on it.
    Start,
    /// Through an edge or a corner.
    Edge,
}

/// Tells `take` of each exact meeting of the ray with the triangles in the lanes of `mask`. One that runs in a
/// triangle's plane is left out: where that matters it also passes through the edge of another.
#[inline(always)]
pub fn passages<S: Simd>(simd: S, ray: &Ray, corners: &[Wide3<S>; 3], mask: u32, mut take: impl FnMut(Passage)) {
    open_lanes(
        simd,
        ray,
        corners,
        mask,
        #[inline(always)]
        |_, triangle, rounded, error| match rounded.verdict(error) {
            Some(true) => take(Passage::Through(Sign::of(rounded.det))),
            Some(false) => {}
            None => passage_exactly(ray, triangle).into_iter().for_each(&mut take),
        },
    );
}

#[inline(never)]
fn passage_exactly(ray: &Ray, triangle: &Triangle) -> Option<Passage> {
    if super::tri_tri::exactly(triangle, &[*ray.origin(); 3]) {
        return Some(Passage::Start);
    }
    let is_on_edge = |i: usize| edge_side(ray, &triangle[i], &triangle[(i + 1) % 3]) == Sign::Zero;
    crosses_exactly(ray, triangle)
        .then(|| if (0..3).any(is_on_edge) { Passage::Edge } else { Passage::Through(approach(ray, triangle)) })
}

struct Best {
    crossing: Crossing,
    triangle: Triangle,
    index: usize,
}

/// Keeps the exactly nearest hit up to `t_max`, with ties to the lowest index, in whatever order triangles come.
pub struct Nearest<'a> {
    ray: &'a Ray,
    t_min: f64,
    t_max: f64,
    is_any_enough: bool,
    bound: f64,
    best: Option<Best>,
}

impl<'a> Nearest<'a> {
    #[inline(always)]
    pub fn new(ray: &'a Ray, t_max: f64) -> Self {
        Self { ray, t_min: f64::NEG_INFINITY, t_max, is_any_enough: false, bound: t_max, best: None }
    }

    /// Skips a hit whose `t`, exact or as it would be reported, is at most a positive `t_min`.
    pub fn after(self, t_min: f64) -> Self {
        if t_min > 0.0 { Self { t_min, ..self } } else { self }
    }

    /// Keeps the first hit that comes, after which the bound is negative.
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
        self.bound
    }

    /// Tries the triangles in the lanes of `mask`. `index` gives the index of a lane's triangle.
    ///
    /// `grazes` is shown, among others, each triangle that the ray starts on or runs along, which is a miss here.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        corners: &[Wide3<S>; 3],
        mask: u32,
        index: impl Fn(usize) -> usize,
        grazes: &mut impl FnMut(&Triangle),
    ) {
        let ray = self.ray;
        open_lanes(
            simd,
            ray,
            corners,
            mask,
            #[inline(always)]
            |lane, triangle, rounded, error| {
                if let Some(crossing) = Crossing::find(ray, triangle, rounded, error, grazes) {
                    self.consider(Best { crossing, triangle: *triangle, index: index(lane) });
                }
            },
        );
    }

    #[inline(always)]
    fn consider(&mut self, new: Best) {
        let (earliest, latest) = (new.crossing.t - new.crossing.t_error, new.crossing.t + new.crossing.t_error);
        let wins = earliest <= self.bound
            && (earliest > self.t_min
                || (new.crossing.t > self.t_min && is_beyond_exactly(self.ray, &new.triangle, self.t_min)))
            && match &self.best {
                None => latest <= self.t_max || !is_beyond_exactly(self.ray, &new.triangle, self.t_max),
                Some(old) if latest < old.crossing.t - old.crossing.t_error => true,
                Some(old) => {
                    (compare_exactly(self.ray, &new.triangle, &old.triangle), new.index) < (Sign::Zero, old.index)
                }
            };
        if wins {
            self.bound = if self.is_any_enough { f64::MIN } else { min(self.bound, latest) };
            self.best = Some(new);
        }
    }

    #[inline(always)]
    pub fn finish(&self) -> Option<TriangleHit> {
        let Best { crossing, triangle: [a, b, c], index } = self.best.as_ref()?;
        let u = min(max(crossing.u, 0.0), 1.0);
        let v = min(max(crossing.v, 0.0), 1.0 - u);
        let (edge1, edge2) = (b - a, c - a);
        let normal = if crossing.is_delicate { exact::unit_normal(a, b, c) } else { math::unit(&edge1.cross(&edge2)) };
        Some(TriangleHit {
            t: min(max(crossing.t, f64::from_bits(1)), self.t_max),
            u,
            v,
            point: a + (edge1 * u + edge2 * v),
            normal: normal.expect("a triangle that is hit has an area"),
            triangle: *index,
        })
    }
}
