//! Doubles with a 32-bit exponent, for the last few operations on the value of an exact polynomial.

use super::Sign;
use crate::math::{self, Vec3, pow2};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// `mantissa * 2^exponent`, with the mantissa's magnitude in [1, 2) or zero.
#[derive(Clone, Copy, Debug)]
pub struct WideFloat {
    mantissa: f64,
    exponent: i32,
}

impl WideFloat {
    /// Zero. Its exponent is below any other, so that a sum is aligned to its other term.
    const ZERO: Self = Self { mantissa: 0.0, exponent: -(1 << 24) };

    pub fn new(x: f64, exponent: i32) -> Self {
        match math::exponent(x) {
            -1023 if x == 0.0 => Self::ZERO,
            -1023 => Self::new(x * pow2(64), exponent - 64),
            own => Self { mantissa: x / pow2(own), exponent: exponent + own },
        }
    }

    pub fn sign(self) -> Sign {
        Sign::of(self.mantissa)
    }

    pub fn sqrt(self) -> Self {
        Self::new((self.mantissa * pow2(self.exponent & 1)).sqrt(), self.exponent >> 1)
    }

    /// The nearest double, which may be zero or infinite.
    pub fn to_f64(self) -> f64 {
        self.shifted(0)
    }

    pub fn direction(v: [Self; 3]) -> Option<Vec3> {
        let top = v[0].exponent.max(v[1].exponent).max(v[2].exponent);
        math::unit(&Vec3::from(v.map(|x| x.shifted(top))))
    }

    /// The value divided by `2^down`.
    fn shifted(self, down: i32) -> f64 {
        let exponent = (self.exponent - down).clamp(-2000, 2000);
        self.mantissa * pow2(exponent / 2) * pow2(exponent - exponent / 2)
    }
}

impl From<f64> for WideFloat {
    fn from(x: f64) -> Self {
        Self::new(x, 0)
    }
}

impl Neg for WideFloat {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.mantissa, self.exponent)
    }
}

impl Add for WideFloat {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let top = self.exponent.max(other.exponent);
        Self::new(self.shifted(top) + other.shifted(top), top)
    }
}

impl Sub for WideFloat {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for WideFloat {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Div for WideFloat {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        debug_assert!(other.mantissa != 0.0);
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}
