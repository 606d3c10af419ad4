//! Exact arithmetic. Sums and products of doubles are integers times a power of two.

use super::{Scaled, Sign};
use crate::math::exponent;
use crate::math::ring::{Lift, Ring};
use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};

#[derive(Clone)]
pub struct Dyadic {
    mantissa: IBig,
    exponent: i32,
}

impl Dyadic {
    pub fn sign(&self) -> Sign {
        Sign::of_difference(&self.mantissa, &IBig::ZERO)
    }

    pub fn rounded(self) -> Scaled {
        let sign = f64::from(self.sign() as i8);
        let magnitude = self.mantissa.unsigned_abs();
        let dropped = magnitude.bit_len().saturating_sub(64);
        let leading = u64::try_from(magnitude >> dropped).expect("at most 64 bits are left");
        Scaled::new(sign * leading as f64, self.exponent + dropped as i32)
    }

    /// Adds or subtracts the mantissas at the lower of the two exponents.
    #[inline]
    fn aligned(&self, other: &Self, combine: impl Fn(&IBig, &IBig) -> IBig) -> Self {
        let (a, b) = (&self.mantissa, &other.mantissa);
        let shift = self.exponent.abs_diff(other.exponent) as usize;
        if a.is_zero() {
            Self { mantissa: combine(a, b), exponent: other.exponent }
        } else if b.is_zero() || shift == 0 {
            Self { mantissa: combine(a, b), exponent: self.exponent }
        } else if self.exponent > other.exponent {
            Self { mantissa: combine(&(a << shift), b), exponent: other.exponent }
        } else {
            Self { mantissa: combine(a, &(b << shift)), exponent: self.exponent }
        }
    }
}

impl Ring for Dyadic {
    #[inline(never)]
    fn plus(&self, other: &Self) -> Self {
        self.aligned(other, |a, b| a + b)
    }

    #[inline(never)]
    fn minus(&self, other: &Self) -> Self {
        self.aligned(other, |a, b| a - b)
    }

    #[inline(never)]
    fn times(&self, other: &Self) -> Self {
        Self { mantissa: &self.mantissa * &other.mantissa, exponent: self.exponent + other.exponent }
    }
}

impl Lift for Dyadic {
    #[inline(never)]
    fn of(x: f64) -> Self {
        debug_assert!(x.is_finite());
        let fraction = (x.to_bits() & ((1 << 52) - 1)) as i64;
        let (magnitude, exponent) = match exponent(x) {
            -1023 if fraction == 0 => return Self { mantissa: IBig::ZERO, exponent: 0 },
            -1023 => (fraction, -1074),
            exponent => (fraction | 1 << 52, exponent - 52),
        };
        let zeros = magnitude.trailing_zeros();
        let odd = magnitude >> zeros;
        Self { mantissa: IBig::from(if x < 0.0 { -odd } else { odd }), exponent: exponent + zeros as i32 }
    }
}
