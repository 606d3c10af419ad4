//! Exact arithmetic. Sums and products of doubles are integers times a power of two.
//!
//! A number is a sign and a run of 64-bit digits, whose exponent counts whole digits. So no operation shifts bits, and
//! the numbers of a predicate on ordinary coordinates stay on the stack. A general big-integer library allocates for
//! each of them, and takes a sixth of our whole build to compile.

use super::{Sign, WideFloat};
use crate::math::ring::{FromF64, Ring};
use crate::math::{Vec3, exponent};
use crate::runtime::simd::each3;
use crate::runtime::unwind;
use smallvec::SmallVec;

type Digits = SmallVec<[u64; 8]>;

/// `sign * Σ digits[i] * 2^(64 (exponent + i))`. Neither the first digit nor the last is 0, so zero has none.
#[derive(Clone)]
pub struct Dyadic {
    digits: Digits,
    exponent: i32,
    sign: Sign,
}

fn zeros(len: usize) -> Digits {
    let mut digits = Digits::new();
    digits.try_reserve_exact(len).unwrap_or_else(|_| unwind::out_of_memory());
    digits.resize(len, 0);
    digits
}

impl Dyadic {
    pub fn sign(&self) -> Sign {
        self.sign
    }

    /// The leading 64 bits, rounded to a double.
    pub fn rounded(self) -> WideFloat {
        let Some(&top) = self.digits.last() else { return WideFloat::from(0.0) };
        let window = u128::from(top) << 64 | u128::from(self.digit(self.end() - 2));
        let leading = (window << top.leading_zeros() >> 64) as u64;
        WideFloat::new(f64::from(self.sign as i8) * leading as f64, 64 * (self.end() - 1) - top.leading_zeros() as i32)
    }

    /// Strips zeros from both ends of `digits`.
    fn normalised(mut digits: Digits, exponent: i32, sign: Sign) -> Self {
        let Some(first) = digits.iter().position(|&digit| digit != 0) else {
            return Self { digits: Digits::new(), exponent: 0, sign: Sign::Zero };
        };
        let end = digits.len() - digits.iter().rev().take_while(|&&digit| digit == 0).count();
        if first > 0 {
            digits.copy_within(first..end, 0);
        }
        digits.truncate(end - first);
        Self { digits, exponent: exponent + first as i32, sign }
    }

    /// The exponent, in digits, just above the leading digit.
    fn end(&self) -> i32 {
        self.exponent + self.digits.len() as i32
    }

    /// The digit that is worth `2^(64 place)`.
    fn digit(&self, place: i32) -> u64 {
        self.digits.get((place - self.exponent) as usize).copied().unwrap_or(0)
    }

    /// `self` plus the magnitude of `other` with the given sign.
    #[inline(never)]
    fn sum(&self, other: &Self, other_sign: Sign) -> Self {
        let (start, end) = match (self.sign, other_sign) {
            (Sign::Zero, _) => (other.exponent, other.end()),
            (_, Sign::Zero) => (self.exponent, self.end()),
            _ => (self.exponent.min(other.exponent), self.end().max(other.end())),
        };
        let leading_difference = (start..end).rev().find(|&place| self.digit(place) != other.digit(place));
        let (larger, smaller, sign) = match leading_difference {
            Some(place) if self.digit(place) < other.digit(place) => (other, self, other_sign),
            _ => (self, other, self.sign),
        };
        // The larger magnitude plus or minus the smaller is not negative, and is at most one digit longer.
        let (factor, mut carry) = (i128::from((self.sign * other_sign) as i8), 0);
        let mut digits = zeros((end - start) as usize + 1);
        for (digit, place) in digits.iter_mut().zip(start..) {
            carry += i128::from(larger.digit(place)) + factor * i128::from(smaller.digit(place));
            (*digit, carry) = (carry as u64, carry >> 64);
        }
        Self::normalised(digits, start, sign)
    }
}

impl Ring for Dyadic {
    #[inline(never)]
    fn vector_operation<R>(_: &Self, operation: impl FnOnce() -> R) -> R {
        operation()
    }

    fn plus(&self, other: &Self) -> Self {
        self.sum(other, other.sign)
    }

    fn minus(&self, other: &Self) -> Self {
        self.sum(other, -other.sign)
    }

    #[inline(never)]
    fn times(&self, other: &Self) -> Self {
        let mut digits = zeros(self.digits.len() + other.digits.len());
        for (place, &factor) in self.digits.iter().enumerate() {
            // A product of two digits plus two more digits fits 128 bits.
            let (row, mut carry) = (&mut digits[place..], 0);
            for (digit, &other_digit) in row.iter_mut().zip(&other.digits) {
                carry += u128::from(factor) * u128::from(other_digit) + u128::from(*digit);
                (*digit, carry) = (carry as u64, carry >> 64);
            }
            row[other.digits.len()] = carry as u64;
        }
        Self::normalised(digits, self.exponent + other.exponent, self.sign * other.sign)
    }
}

impl FromF64 for Dyadic {
    #[inline(never)]
    fn of(x: f64) -> Self {
        debug_assert!(x.is_finite());
        let fraction = x.to_bits() & ((1 << 52) - 1);
        let (magnitude, exponent) = match exponent(x) {
            -1023 => (fraction, -1074),
            exponent => (fraction | 1 << 52, exponent - 52),
        };
        let shifted = u128::from(magnitude) << exponent.rem_euclid(64);
        let digits = Digits::from_slice(&[shifted as u64, (shifted >> 64) as u64]);
        Self::normalised(digits, exponent.div_euclid(64), Sign::of(x))
    }

    #[inline(never)]
    fn vector(v: &Vec3) -> [Self; 3] {
        each3!(k => Self::of(v[k]))
    }

    #[inline(never)]
    fn vector_between(from: &Vec3, to: &Vec3) -> [Self; 3] {
        each3!(k => Self::difference(to[k], from[k]))
    }

    #[inline(never)]
    fn difference(x: f64, y: f64) -> Self {
        Self::of(x).minus(&Self::of(y))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::pow2;
    use num_bigint::BigInt;
    use num_traits::float::FloatCore;

    /// An integer and the power of two that it is multiplied by.
    type Reference = (BigInt, i32);

    fn reference_sum((a, i): &Reference, (b, j): &Reference, sign: i32) -> Reference {
        let least = *i.min(j);
        ((a << (i - least)) + (b << (j - least)) * sign, least)
    }

    #[test]
    fn digits_that_cannot_be_allocated_are_a_lack_of_memory() {
        let error = unwind::catch(|| Ok(zeros(1 << 58))).unwrap_err();
        assert_eq!(error.kind(), crate::runtime::error::ErrorKind::Memory);
    }

    #[test]
    fn random_formulas_agree_with_big_integers() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            // Runs of ones and powers of two carry and borrow through whole digits.
            let spread = [1, 70, 1022][random.usize(..3)];
            let mut values: Vec<(Dyadic, Reference)> = Vec::new();
            for _ in 0..4 {
                let x = [0.0, 1.0, -1.0, 1f64.next_down(), random.f64() - 0.5, 5e-324][random.usize(..6)];
                let x = x * pow2(random.i32(-spread..=spread));
                let (mantissa, exponent, sign) = x.integer_decode();
                values.push((Dyadic::of(x), (BigInt::from(mantissa) * sign, exponent.into())));
            }
            for _ in 0..8 {
                let [(a, p), (b, q)] = [0; 2].map(|_| &values[random.usize(..values.len())]);
                values.push(match random.usize(..3) {
                    0 => (a.plus(b), reference_sum(p, q, 1)),
                    1 => (a.minus(b), reference_sum(p, q, -1)),
                    _ => (a.times(b), (&p.0 * &q.0, p.1 + q.1)),
                });
            }
            for (value, expected) in values {
                let magnitude = value.digits.iter().rev().fold(BigInt::ZERO, |sum, &digit| (sum << 64) + digit);
                let found = (magnitude * value.sign as i8, 64 * value.exponent);
                assert_eq!(reference_sum(&found, &expected, -1).0, BigInt::ZERO);
                assert_eq!(value.sign, Sign::of(expected.0));
                assert!(value.digits.first() != Some(&0) && value.digits.last() != Some(&0));
            }
        }
    }
}
