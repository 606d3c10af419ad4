//! Vector algebra over any number type, so that one formula serves doubles, SIMD lanes and exact arithmetic.

use super::Vec3;
use crate::runtime::simd::{Simd, each3, f64x2, f64x4, presimplified};

pub trait Ring: Sized {
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;

    /// Decides where the vector operations below are compiled: by default inline in their caller. The multi-word number
    /// types make each a call, since a formula in them would otherwise be tens of kilobytes of code.
    #[inline(always)]
    fn vector_operation<R>(_operand: &Self, operation: impl FnOnce() -> R) -> R {
        operation()
    }
}

/// A number type that represents any double exactly.
pub trait FromF64: Ring {
    fn of(x: f64) -> Self;

    #[inline(always)]
    fn difference(x: f64, y: f64) -> Self {
        Self::of(x).minus(&Self::of(y))
    }

    #[inline(always)]
    fn vector(v: &Vec3) -> [Self; 3] {
        each3!(k => Self::of(v[k]))
    }

    /// The vector from `from` to `to`.
    #[inline(always)]
    fn vector_between(from: &Vec3, to: &Vec3) -> [Self; 3] {
        each3!(k => Self::difference(to[k], from[k]))
    }
}

#[inline(always)]
pub fn add<T: Ring>(a: &[T; 3], b: &[T; 3]) -> [T; 3] {
    T::vector_operation(
        &a[0],
        #[inline(always)]
        || each3!(k => a[k].plus(&b[k])),
    )
}

#[inline(always)]
pub fn sub<T: Ring>(a: &[T; 3], b: &[T; 3]) -> [T; 3] {
    T::vector_operation(
        &a[0],
        #[inline(always)]
        || each3!(k => a[k].minus(&b[k])),
    )
}

#[inline(always)]
pub fn scale<T: Ring>(a: &[T; 3], factor: &T) -> [T; 3] {
    T::vector_operation(
        &a[0],
        #[inline(always)]
        || each3!(k => a[k].times(factor)),
    )
}

#[inline(always)]
pub fn dot<T: Ring>(a: &[T; 3], b: &[T; 3]) -> T {
    T::vector_operation(
        &a[0],
        #[inline(always)]
        || a[0].times(&b[0]).plus(&a[1].times(&b[1])).plus(&a[2].times(&b[2])),
    )
}

#[inline(always)]
pub fn square<T: Ring>(a: &[T; 3]) -> T {
    dot(a, a)
}

#[inline(always)]
pub fn cross<T: Ring>(a: &[T; 3], b: &[T; 3]) -> [T; 3] {
    T::vector_operation(
        &a[0],
        #[inline(always)]
        || {
            each3!(k => {
                let (i, j) = ((k + 1) % 3, (k + 2) % 3);
                a[i].times(&b[j]).minus(&a[j].times(&b[i]))
            })
        },
    )
}

/// The normal of a triangle by the right-hand rule, twice as long as its area.
#[inline(always)]
pub fn normal<T: FromF64>(a: &Vec3, b: &Vec3, c: &Vec3) -> [T; 3] {
    cross(&T::vector_between(a, b), &T::vector_between(a, c))
}

macro_rules! ring_by_operators {
    () => {
        #[inline(always)]
        fn plus(&self, other: &Self) -> Self {
            *self + *other
        }
        #[inline(always)]
        fn minus(&self, other: &Self) -> Self {
            *self - *other
        }
        #[inline(always)]
        fn times(&self, other: &Self) -> Self {
            *self * *other
        }
    };
}

impl Ring for f64 {
    ring_by_operators!();
}

impl<S: Simd> Ring for f64x2<S> {
    ring_by_operators!();
}

impl<S: Simd> Ring for f64x4<S> {
    ring_by_operators!();

    #[inline(always)]
    fn vector_operation<R>(operand: &Self, operation: impl FnOnce() -> R) -> R {
        presimplified!(operand.simd, operation())
    }
}

impl FromF64 for f64 {
    #[inline(always)]
    fn of(x: f64) -> Self {
        x
    }
}
