//! Quotients of polynomials, rounded to the nearest double. Equal numbers then get equal bits, whatever their formulas.

use super::{BoundedDoubleDouble, Dyadic, Sign, WideFloat};
use crate::math::ring::FromF64;

/// A number type that can tell its sign and value, or that it is unsure.
pub trait Measured: FromF64 {
    fn sure_sign(&self) -> Option<Sign>;
    /// The value, to within `2 u`.
    fn sure_value(&self) -> Option<WideFloat>;
}

impl Measured for BoundedDoubleDouble {
    fn sure_sign(&self) -> Option<Sign> {
        self.sign()
    }

    fn sure_value(&self) -> Option<WideFloat> {
        self.is_accurate().then(|| self.rounded())
    }
}

impl Measured for Dyadic {
    fn sure_sign(&self) -> Option<Sign> {
        Some(self.sign())
    }

    fn sure_value(&self) -> Option<WideFloat> {
        Some(self.clone().rounded())
    }
}

/// Each numerator over the non-zero denominator, correctly rounded; `None` if unsure. The quotients must be well within
/// a double's range.
pub fn nearest_quotients<T: Measured, const N: usize>((numerators, denominator): ([T; N], T)) -> Option<[f64; N]> {
    let mut quotients = [0.0; N];
    for (quotient, numerator) in quotients.iter_mut().zip(&numerators) {
        *quotient = nearest(numerator, &denominator)?;
    }
    Some(quotients)
}

#[inline(never)]
fn nearest<T: Measured>(numerator: &T, denominator: &T) -> Option<f64> {
    let (above, below) = (numerator.sure_value()?, denominator.sure_value()?);
    if above.sign() == Sign::Zero {
        return Some(0.0);
    }
    let twice = numerator.plus(numerator);
    // Whether the quotient rounds to the higher of two neighbours. A tie goes to the even one.
    let rounds_up = |low: f64, high: f64| {
        let excess = twice.minus(&T::difference(low, -high).times(denominator)).sure_sign()? * below.sign();
        Some(excess == Sign::Positive || (excess == Sign::Zero && high.to_bits() & 1 == 0))
    };
    // The guess is at most a few ulps off.
    let guess = (above / below).to_f64();
    let mut quotient = guess;
    while rounds_up(quotient, quotient.next_up())? {
        quotient = quotient.next_up();
    }
    while quotient <= guess && !rounds_up(quotient.next_down(), quotient)? {
        quotient = quotient.next_down();
    }
    Some(quotient + 0.0)
}
