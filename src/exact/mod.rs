//! Exact signs and accurate values of polynomials in doubles.
//!
//! A formula is written once over [`FromF64`](crate::math::ring::FromF64) and evaluated at increasing precision until
//! the result is certain: [`BoundedF64`] (a double and its error), [`BoundedDoubleDouble`] (106 bits and their error),
//! then [`Dyadic`] (exact). The two hot predicates, in `orient`, have faster filters of their own in front of these.

mod bounded;
mod dyadic;
mod orient;
mod quotient;
#[cfg(test)]
mod tests;
mod wide_exponent;

pub use bounded::{BoundedDoubleDouble, BoundedF64};
pub use dyadic::Dyadic;
pub use orient::{DET3_ERROR, UNDERFLOW, det3, is_degenerate, orient2d, orient3d, orient3d_each};
pub use quotient::nearest_quotients;
pub use wide_exponent::WideFloat;

use crate::math::{Vec3, ring};
use crate::runtime::stats::{self, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i8)]
pub enum Sign {
    Negative = -1,
    Zero = 0,
    Positive = 1,
}

impl Sign {
    #[inline(always)]
    pub fn of<T: PartialOrd + Default>(x: T) -> Self {
        Self::of_difference(x, T::default())
    }

    /// The sign of `x - y`, without the subtraction.
    #[inline(always)]
    pub fn of_difference<T: PartialOrd>(x: T, y: T) -> Self {
        match i8::from(x > y) - i8::from(x < y) {
            1 => Self::Positive,
            0 => Self::Zero,
            _ => Self::Negative,
        }
    }
}

impl std::ops::Neg for Sign {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::of(-(self as i8))
    }
}

impl std::ops::Mul for Sign {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::of(self as i8 * other as i8)
    }
}

/// Evaluates a formula in one number type, which the formula calls `$T`.
#[macro_export]
macro_rules! evaluate {
    ($kind:ident, $T:ident => $formula:expr) => {{
        type $T = $crate::exact::$kind;
        $formula
    }};
}
pub use evaluate;

/// The exact [`Sign`] of a formula in the number type `$T`.
#[macro_export]
macro_rules! sign {
    ($T:ident => $formula:expr) => {
        $crate::exact::evaluate!(BoundedF64, $T => $formula).sign().unwrap_or_else(|| {
            $crate::exact::count_fallback();
            $crate::exact::fine_sign!($T => $formula)
        })
    };
}
pub use sign;

/// [`sign!`] without its first filter, for when doubles have already failed.
#[macro_export]
macro_rules! fine_sign {
    ($T:ident => $formula:expr) => {
        $crate::exact::evaluate!(BoundedDoubleDouble, $T => $formula)
            .sign()
            .unwrap_or_else(|| $crate::exact::evaluate!(Dyadic, $T => $formula).sign())
    };
}
pub use fine_sign;

#[inline(always)]
pub fn count_fallback() {
    stats::add(Work::ExactFallbacks, 1);
}

/// An array of formulas as [`WideFloat`] values, each with its exact sign and a relative error under `2 u`.
#[macro_export]
macro_rules! values {
    ($T:ident => $formulas:expr) => {{
        let fine = $crate::exact::evaluate!(BoundedDoubleDouble, $T => $formulas);
        if fine.iter().all($crate::exact::BoundedDoubleDouble::is_accurate) {
            fine.map($crate::exact::BoundedDoubleDouble::rounded)
        } else {
            $crate::exact::evaluate!(Dyadic, $T => $formulas).map($crate::exact::Dyadic::rounded)
        }
    }};
}
pub use values;

/// The doubles nearest to some quotients, from a formula for their numerators and their one denominator.
#[macro_export]
macro_rules! quotients {
    ($T:ident => $formula:expr) => {
        $crate::exact::nearest_quotients($crate::exact::evaluate!(BoundedDoubleDouble, $T => $formula))
            .or_else(|| $crate::exact::nearest_quotients($crate::exact::evaluate!(Dyadic, $T => $formula)))
            .expect("exact arithmetic is never unsure")
    };
}
pub use quotients;

/// The unit vector along a vector formula, to a few `u`; `None` when the vector is exactly zero.
#[macro_export]
macro_rules! direction {
    ($T:ident => $formula:expr) => {
        $crate::exact::WideFloat::direction(
            $crate::exact::evaluate!(BoundedDoubleDouble, $T => $T::rounded_vector($formula))
                .unwrap_or_else(|| $crate::exact::evaluate!(Dyadic, $T => $formula.map($T::rounded))),
        )
    };
}
pub use direction;

/// The unit normal of a triangle, however thin; `None` when it has no area.
pub fn unit_normal(a: &Vec3, b: &Vec3, c: &Vec3) -> Option<Vec3> {
    direction!(T => ring::normal::<T>(a, b, c))
}
