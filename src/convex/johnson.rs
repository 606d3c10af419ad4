//! The nearest point of a simplex to the origin, decided exactly.
//!
//! This is Johnson's distance subalgorithm from Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the
//! Distance Between Complex Objects in Three-Dimensional Space" (1988), which with exact signs needs no backup
//! procedure.

use crate::exact::{Sign, WideFloat, direction, sign, values};
use crate::math::Vec3;
use crate::math::ring::{FromF64, cross, dot, scale, sub};
use arrayvec::ArrayVec;

/// The point `to - from`, not rounded.
#[derive(Clone, Copy)]
pub struct ExactVertex {
    pub from: Vec3,
    pub to: Vec3,
}

impl ExactVertex {
    pub fn lift<T: FromF64>(&self) -> [T; 3] {
        T::vector_between(&self.from, &self.to)
    }
}

/// Up to three corners, with the origin's projection onto their affine hull strictly between them.
pub struct Feature(ArrayVec<ExactVertex, 3>);

impl Feature {
    /// The feature of up to four corners that contains their nearest point, with a bit for each corner in it.
    /// `None` if the origin is strictly inside their tetrahedron.
    pub fn nearest(corners: &[ExactVertex]) -> Option<(Self, u32)> {
        // Subsets with the newest corner come first, since one of them is usually the answer.
        (1..1u32 << corners.len()).rev().filter(|members| members.count_ones() < 4).find_map(|members| {
            let with = |bit: u32| (0..corners.len()).filter(move |i| members >> i & 1 == bit).map(|i| corners[i]);
            let feature = Self(with(1).collect());
            let is_nearest = (0..feature.0.len()).all(|i| sign!(T => feature.weight::<T>(i)) == Sign::Positive)
                && with(0).all(|other| feature.rise(&feature.0[0], &other) != Sign::Negative);
            is_nearest.then_some((feature, members))
        })
    }

    /// A positive multiple of the nearest point.
    pub fn outward<T: FromF64>(&self) -> [T; 3] {
        let first = self.0[0].lift::<T>();
        match self.0.len() {
            1 => first,
            2 => {
                let edge = sub(&self.0[1].lift(), &first);
                cross(&cross(&edge, &first), &edge)
            }
            _ => {
                let normal = self.normal::<T>();
                scale(&normal, &dot(&normal, &first))
            }
        }
    }

    /// Whether `to` is farther than `from` along [`Feature::outward`].
    pub fn rise(&self, from: &ExactVertex, to: &ExactVertex) -> Sign {
        sign!(T => dot(&self.outward::<T>(), &sub(&to.lift(), &from.lift())))
    }

    /// The unit vector from the nearest point to the origin. `None` if they are the same.
    pub fn to_origin(&self) -> Option<Vec3> {
        direction!(T => self.outward::<T>()).map(|outward| -outward)
    }

    /// The barycentric coordinates of the nearest point.
    pub fn weights(&self) -> ArrayVec<f64, 3> {
        let weights: ArrayVec<WideFloat, 3> =
            (0..self.0.len()).map(|i| values!(T => [self.weight::<T>(i)])[0]).collect();
        let sum = weights.iter().fold(WideFloat::from(0.0), |sum, &weight| sum + weight);
        weights.into_iter().map(|weight| (weight / sum).to_f64()).collect()
    }

    /// A positive multiple of barycentric coordinate `i`. All are zero for corners that are affinely dependent.
    fn weight<T: FromF64>(&self, i: usize) -> T {
        let corner = |ahead: usize| self.0[(i + ahead) % self.0.len()].lift::<T>();
        match self.0.len() {
            1 => T::of(1.0),
            2 => dot(&corner(1), &sub(&corner(1), &corner(0))),
            _ => dot(&self.normal(), &cross(&corner(1), &corner(2))),
        }
    }

    fn normal<T: FromF64>(&self) -> [T; 3] {
        let first = self.0[0].lift::<T>();
        cross(&sub(&self.0[1].lift(), &first), &sub(&self.0[2].lift(), &first))
    }
}

/// Keeps the items whose bit is set in `members`.
pub fn keep<T, const N: usize>(items: &mut ArrayVec<T, N>, mut members: u32) {
    items.retain(|_| {
        let is_kept = members & 1 == 1;
        members >>= 1;
        is_kept
    });
}
