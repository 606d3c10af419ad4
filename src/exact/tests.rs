//! Tests of each stage of the exact arithmetic against rationals.

use super::*;
use crate::math::ring::{FromF64, Ring, cross, dot};
use crate::math::{ROUNDOFF, pow2};
use crate::testing::rational::{self as oracle, Q, Signed, q};
use crate::testing::{Random, v};

fn volume<T: FromF64>([a, b, c, d]: &[Vec3; 4]) -> T {
    dot(&cross(&T::vector_between(a, b), &T::vector_between(a, c)), &T::vector_between(a, d))
}

fn rational_normal([a, b, c, _]: &[Vec3; 4]) -> [Q; 3] {
    let (p, r) = (oracle::arrow(a, b), oracle::arrow(a, c));
    [0, 1, 2].map(|k| &p[(k + 1) % 3] * &r[(k + 2) % 3] - &p[(k + 2) % 3] * &r[(k + 1) % 3])
}

#[test]
fn every_stage_agrees_with_rationals() {
    let mut random = Random::new(1);
    let mut ties = 0;
    for _ in 0..10_000 {
        let points @ [a, b, c, d] = random.hard_points::<4>();
        let normal = rational_normal(&points);
        let exact = oracle::dot(&normal, &oracle::arrow(&a, &d));
        let sign = Sign::of(exact.clone());
        ties += usize::from(sign == Sign::Zero);

        assert_eq!(orient3d(&a, &b, &c, &d), sign, "{points:?}");
        assert_eq!(det3([(&a, &b), (&b, &c), (&c, &d)]), sign, "{points:?}");
        assert_eq!([0, 1, 2].map(|axis| orient2d(axis, &a, &b, &c)), normal.map(Sign::of), "{points:?}");
        assert_eq!(volume::<BoundedF64>(&points).sign().unwrap_or(sign), sign, "{points:?}");
        assert_eq!(volume::<BoundedDoubleDouble>(&points).sign().unwrap_or(sign), sign, "{points:?}");
        assert_eq!(volume::<Dyadic>(&points).sign(), sign, "{points:?}");

        let [value] = values!(T => [volume::<T>(&points)]);
        assert_eq!(value.sign(), sign);
        if exact.abs() > q(pow2(-1000)) {
            assert!((q(value.to_f64()) - &exact).abs() <= exact.abs() * q(2.0 * ROUNDOFF), "{points:?}");
        }
    }
    assert!(ties > 1000);
}

#[test]
fn overflow_and_underflow_reach_the_exact_stage() {
    for x in [1e300, 1e-300, f64::from_bits(3)] {
        let y = x.next_up();
        assert_eq!(sign!(T => T::of(x).times(&T::of(y)).minus(&T::of(x).times(&T::of(x)))), Sign::Positive);
        let [square, plain] = values!(T => [T::of(x).times(&T::of(x)), T::of(x)]);
        assert!(((square / plain).to_f64() / x - 1.0).abs() < 1e-15);
        assert!((square.sqrt().to_f64() / x - 1.0).abs() < 1e-15);
    }
}

#[test]
fn a_sliver_has_an_accurate_normal() {
    let (a, b) = (v(0.1, 0.2, 0.3), v(0.2, 0.4, 0.6));
    let normal = unit_normal(&a, &b, &v(0.4, 0.8, 1.2f64.next_up())).unwrap();
    assert!((normal - v(2, -1, 0).normalize()).norm() < 1e-15);
    assert_eq!(unit_normal(&a, &b, &v(0.4, 0.8, 1.2)), None);
}

#[test]
fn volumes_whose_products_underflow_keep_their_sign() {
    let (mut random, zero) = (Random::new(2), Vec3::zeros());
    for _ in 0..3000 {
        let [a, b, c] = random.hard_points::<3>().map(|row| row * pow2(-(random.below(700) as i32)));
        assert_eq!(orient3d(&zero, &a, &b, &c), volume::<Dyadic>(&[zero, a, b, c]).sign(), "{a:?} {b:?} {c:?}");
    }
}
