//! Implicit points, as in indirect predicates: a point is kept as its construction, so that it can be compared exactly.

use crate::exact::{Dyadic, Sign, quotients, sign};
use crate::math::ring::{FromF64, Ring, dot, normal, scale, sub};
use crate::math::{Plane, Triangle, Vec3};

/// A plane, kept as the input that defines it.
#[derive(Clone, Copy)]
pub enum ImplicitPlane<'a> {
    Plane(&'a Plane),
    Triangle(&'a Triangle),
    /// The plane through an edge and parallel to an axis.
    Wall([&'a Vec3; 2], usize),
}

impl ImplicitPlane<'_> {
    #[inline(never)]
    fn heights<T: FromF64, const N: usize>(&self, points: [&Vec3; N]) -> [T; N] {
        let (origin, up) = match *self {
            Self::Plane(plane) => (plane.point(), T::vector(plane.normal())),
            Self::Triangle([p, q, r]) => (p, normal(p, q, r)),
            Self::Wall([p, q], axis) => {
                let across = |k: usize| match (k + 3 - axis) % 3 {
                    0 => T::of(0.0),
                    1 => T::difference(p[(k + 1) % 3], q[(k + 1) % 3]),
                    _ => T::difference(q[(k + 2) % 3], p[(k + 2) % 3]),
                };
                (p, [0, 1, 2].map(across))
            }
        };
        points.map(|point| dot(&up, &T::vector_between(origin, point)))
    }

    pub fn side(&self, point: &Vec3) -> Sign {
        sign!(T => {
            let [height] = self.heights::<T, 1>([point]);
            height
        })
    }

    fn is_made_like(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Plane(a), Self::Plane(b)) => std::ptr::eq(a, b),
            (Self::Triangle(a), Self::Triangle(b)) => a == b,
            (Self::Wall(a, i), Self::Wall(b, j)) => i == j && is_same_edge(a, b),
            _ => false,
        }
    }
}

fn is_same_edge(a: [&Vec3; 2], [p, q]: [&Vec3; 2]) -> bool {
    a == [p, q] || a == [q, p]
}

#[derive(Clone, Copy)]
pub enum ImplicitPoint<'a> {
    Corner(&'a Vec3),
    /// Where an edge whose ends are on different sides of a plane passes through it.
    Crossing([&'a Vec3; 2], ImplicitPlane<'a>),
}

impl ImplicitPoint<'_> {
    /// The coordinates, as numerators and a denominator.
    fn fraction<T: FromF64>(&self) -> ([T; 3], T) {
        match *self {
            Self::Corner(point) => (T::vector(point), T::of(1.0)),
            Self::Crossing([p, q], plane) => {
                let [at_p, at_q] = plane.heights::<T, 2>([p, q]);
                (sub(&scale(&T::vector(p), &at_q), &scale(&T::vector(q), &at_p)), at_q.minus(&at_p))
            }
        }
    }

    /// The nearest doubles, with no negative zero.
    pub fn rounded(&self) -> Vec3 {
        match self {
            Self::Corner(point) => point.add_scalar(0.0),
            Self::Crossing(..) => quotients!(T => self.fraction::<T>()).into(),
        }
    }

    /// Whether the two are the same corner, or the same edge through the same plane.
    pub fn is_made_like(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Corner(p), Self::Corner(q)) => p == q,
            (Self::Crossing(a, first), Self::Crossing(b, second)) => is_same_edge(a, b) && first.is_made_like(&second),
            _ => false,
        }
    }

    /// The exact order by x, then y, then z. It is used for points that round alike, so there is no filter.
    pub fn compare(&self, other: &Self) -> Sign {
        if self.is_made_like(other) {
            return Sign::Zero;
        }
        let ((a, below_a), (b, below_b)) = (self.fraction::<Dyadic>(), other.fraction::<Dyadic>());
        let mut leads = (0..3).map(|k| a[k].times(&below_b).minus(&b[k].times(&below_a)).sign());
        leads.find(|&lead| lead != Sign::Zero).unwrap_or(Sign::Zero) * below_a.sign() * below_b.sign()
    }
}
