//! The determinants of a ray and a triangle, in any number type, and the exact predicates built on them.

use crate::exact::{Sign, det3, orient3d, sign};
use crate::math::ring::{FromF64, Ring, cross, dot};
use crate::math::{Ray, Triangle, Vec3};

/// The numerators of `t`, `u` and `v`, and their denominator.
pub struct Terms<T> {
    pub t: T,
    pub u: T,
    pub v: T,
    pub det: T,
}

pub fn terms<T: FromF64>(ray: &Ray, [a, b, c]: &Triangle) -> Terms<T> {
    let (dir, to_corner) = (T::vector(ray.dir()), T::vector_between(ray.origin(), a));
    let (edge, back) = (T::vector_between(a, b), T::vector_between(c, a));
    let (normal, moment) = (cross(&back, &edge), cross(&dir, &to_corner));
    Terms { t: dot(&normal, &to_corner), u: dot(&moment, &back), v: dot(&moment, &edge), det: dot(&normal, &dir) }
}

/// The sign of the denominator: the direction in which the ray crosses the triangle's plane.
pub fn approach(ray: &Ray, [a, b, c]: &Triangle) -> Sign {
    det3([(a, b), (a, c), (&Vec3::zeros(), ray.dir())])
}

/// On which side of an edge the ray passes.
pub fn edge_side(ray: &Ray, p: &Vec3, q: &Vec3) -> Sign {
    det3([(ray.origin(), p), (p, q), (&Vec3::zeros(), ray.dir())])
}

#[inline(never)]
pub fn crosses_exactly(ray: &Ray, triangle: &Triangle) -> bool {
    let ([a, b, c], origin, approach) = (triangle, ray.origin(), approach(ray, triangle));
    let passes = |p, q| edge_side(ray, p, q) != -approach;
    approach != Sign::Zero && orient3d(a, b, c, origin) == -approach && passes(a, b) && passes(b, c) && passes(c, a)
}

/// The sign of `t` on `a` minus `t` on `b`, both of which the ray crosses.
#[cold]
#[inline(never)]
pub fn compare_exactly(ray: &Ray, a: &Triangle, b: &Triangle) -> Sign {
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
pub fn is_beyond_exactly(ray: &Ray, triangle: &Triangle, t_max: f64) -> bool {
    let excess = sign!(T => {
        let terms = terms::<T>(ray, triangle);
        terms.t.minus(&T::of(t_max).times(&terms.det))
    });
    excess == approach(ray, triangle)
}
