//! Ball arithmetic (midpoint and radius) in doubles and double-doubles: the filters in front of exact arithmetic.
//!
//! A bound is itself computed in doubles, so after `n` operations it may be short by a factor of `(1 + u)^n`.
//! [`MARGIN`] covers that for any formula of under a thousand operations. An overflow makes the value or its bound
//! infinite or NaN, and every test here then answers "unsure".

use super::{Sign, WideFloat};
use crate::math::ring::{FromF64, Ring};
use crate::math::{ROUNDOFF, max, pow2};

const MARGIN: f64 = 1.0 + pow2(-40);

/// Exceeds what the products of one multiplication can lose to underflow, at 2^-1075 each.
const UNDERFLOW: f64 = pow2(-960);

/// A double with an error bound: the true number is within `error` of `value`.
#[derive(Clone, Copy)]
pub struct BoundedF64 {
    value: f64,
    error: f64,
}

impl BoundedF64 {
    #[inline(always)]
    pub fn sign(self) -> Option<Sign> {
        (self.value.abs() > self.error * MARGIN).then(|| Sign::of(self.value))
    }

    /// The result of one rounded operation on operands that brought in the error `inherited`.
    #[inline(always)]
    fn rounded(value: f64, inherited: f64) -> Self {
        Self { value, error: inherited + ROUNDOFF * value.abs() }
    }
}

/// `|(a + da)(b + db) - ab|` is at most `|a| db + |b| da + da db`.
#[inline(always)]
fn product_error(a: f64, da: f64, b: f64, db: f64) -> f64 {
    a * db + (b + db) * da
}

impl Ring for BoundedF64 {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self::rounded(self.value + other.value, self.error + other.error)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        Self::rounded(self.value - other.value, self.error + other.error)
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let inherited = product_error(self.value.abs(), self.error, other.value.abs(), other.error);
        Self::rounded(self.value * other.value, inherited + UNDERFLOW)
    }
}

impl FromF64 for BoundedF64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        Self { value, error: 0.0 }
    }
}

/// A double-double with an error bound: the true number is within `error` of `high + low`, and `high` is that sum
/// rounded.
///
/// The error stays exactly zero while nothing has been rounded, so most ties on numbers with few bits are proven too.
#[derive(Clone, Copy)]
pub struct BoundedDoubleDouble {
    high: f64,
    low: f64,
    error: f64,
}

/// A rounded sum and its rounding error (Knuth).
#[inline(always)]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// A rounded product and its rounding error, unless that underflows (Dekker, 1971).
#[inline(always)]
fn two_product(a: f64, b: f64) -> (f64, f64) {
    let halves = |x: f64| {
        let spread = x * (pow2(27) + 1.0);
        let upper = spread - (spread - x);
        (upper, x - upper)
    };
    let (product, (a1, a0), (b1, b0)) = (a * b, halves(a), halves(b));
    (product, a0 * b0 - (((product - a1 * b1) - a0 * b1) - a1 * b0))
}

impl BoundedDoubleDouble {
    pub fn sign(self) -> Option<Sign> {
        (self.is_zero() || self.high.abs() > self.error * MARGIN).then(|| Sign::of(self.high))
    }

    pub fn is_accurate(&self) -> bool {
        self.is_accurate_beside(self.high.abs())
    }

    pub fn rounded(self) -> WideFloat {
        WideFloat::new(self.high, 0)
    }

    /// The components, if each is accurate relative to the largest of them.
    pub fn rounded_vector(v: [Self; 3]) -> Option<[WideFloat; 3]> {
        let size = v.iter().fold(0.0, |size, x| max(size, x.high.abs()));
        v.iter().all(|x| x.is_accurate_beside(size)).then(|| v.map(Self::rounded))
    }

    fn is_accurate_beside(&self, size: f64) -> bool {
        self.high.is_finite() && self.error <= 0.5 * ROUNDOFF * size
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.high == 0.0 && self.error == 0.0
    }

    /// `high + tail + rest`, in which only `tail + rest` is rounded, and by a known amount.
    #[inline(always)]
    fn gathered(high: f64, tail: f64, rest: f64, inherited: f64) -> Self {
        let (tail, lost) = two_sum(tail, rest);
        let (high, low) = two_sum(high, tail);
        // `low` is NaN after an overflow anywhere above, which must reach the error.
        Self { high, low, error: inherited + lost.abs() + 0.0 * low }
    }
}

impl Ring for BoundedDoubleDouble {
    #[inline(never)]
    fn vector_operation<R>(_: &Self, operation: impl FnOnce() -> R) -> R {
        operation()
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        let (high, tail) = two_sum(self.high, other.high);
        let (rest, lost) = two_sum(self.low, other.low);
        Self::gathered(high, tail, rest, self.error + other.error + lost.abs())
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&Self { high: -other.high, low: -other.low, error: other.error })
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::of(0.0);
        }
        let (high, tail) = two_product(self.high, other.high);
        if self.low.abs() + other.low.abs() + self.error + other.error == 0.0 && high.abs() >= pow2(-900) {
            return Self::gathered(high, tail, 0.0, 0.0);
        }
        // The two cross terms and their sum are rounded. The product of the low parts, at most `u |x|`, is dropped.
        let (x, y) = (self.high * other.low, self.low * other.high);
        let lost = 3.0 * ROUNDOFF * (x.abs() + y.abs()) + UNDERFLOW;
        let inherited = product_error(self.high.abs(), self.error, other.high.abs(), other.error);
        Self::gathered(high, tail, x + y, inherited + lost)
    }
}

impl FromF64 for BoundedDoubleDouble {
    #[inline(always)]
    fn of(high: f64) -> Self {
        Self { high, low: 0.0, error: 0.0 }
    }

    #[inline(always)]
    fn difference(x: f64, y: f64) -> Self {
        let (high, low) = two_sum(x, -y);
        Self { high, low, error: 0.0 * low }
    }
}
