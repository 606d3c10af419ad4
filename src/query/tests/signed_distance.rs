//! Signed distances against brute force, and batches against single points.

use crate::math::{self, Pose, Vec3};
use crate::primitive::closest;
use crate::query::contains;
use crate::query::signed_distance::{Gauge, SignedDistance, measure_all};
use crate::runtime::context::Context;
use crate::runtime::parallel::ThreadConfig;
use crate::shape::{PosedShape, Shape};
use crate::testing::blocks::{Blocks, MESHINGS};
use crate::testing::meshes::{closed_mesh, mesh, sphere};
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, pose};

pub fn alone(posed: PosedShape, point: &Vec3, limit: f64) -> SignedDistance {
    Gauge::new(&Context::default()).measure(posed, 0, point, limit).unwrap()
}

#[test]
fn a_batch_has_the_bits_of_single_points_and_the_sign_of_contains() {
    let mut random = Random::new(233);
    for round in 0..12 {
        let mut triangles = if round % 3 == 0 { sphere(2.0, 12) } else { closed_mesh(&mut random, round / 2) };
        if round % 6 == 3 {
            triangles.retain(|_| random.below(20) > 0);
        }
        let (shape, pose) = (Shape::from(mesh(&triangles)), random.pose(100.0));
        let (posed, limit) = (PosedShape { shape: &shape, pose: &pose }, [f64::INFINITY, 0.2][round / 6]);
        let mut near_surface = |at: usize| {
            let [a, b, c] = triangles[at % triangles.len()];
            pose.apply(
                &([a, (a + b) / 2.0, (a + b + c) / 3.0][at % 3] + random.in_cube() * [0.0, 1e-15, 0.1, 1.0][at % 4]),
            )
        };
        let points: Vec<Vec3> = (0..4000).map(&mut near_surface).collect();
        let expected: Vec<_> = points.iter().map(|point| Some(alone(posed, point, limit))).collect();
        for (point, found) in points.iter().zip(expected.iter().flatten()) {
            assert_eq!(found.distance <= 0.0, contains(posed, point).unwrap());
            assert!(found.distance.is_infinite() || (math::length(&found.normal) - 1.0).abs() < 1e-12);
        }
        for threads in [1, 3] {
            let mut found = vec![None; points.len()];
            Context::run(ThreadConfig::new(threads, None).unwrap(), None, |context| {
                let measure = |gauge: &mut Gauge, point: &Vec3| gauge.measure(posed, 0, point, limit);
                measure_all(&points, false, context, &measure, &mut |at, answer| found[at] = Some(answer))
            })
            .unwrap();
            assert!(found == expected, "{round}");
        }
    }
}

#[test]
fn the_distance_is_to_the_boundary_of_the_union() {
    let mut random = Random::new(234);
    for round in 0..60 {
        let blocks = Blocks::random(&mut random, 5, 5);
        let (shape, skin) = (Shape::from(mesh(&blocks.meshed(&mut random, round % MESHINGS))), blocks.skin());
        let pose = pose(-random.rotation(), random.in_cube());
        for _ in 0..50 {
            let point = (random.in_cube() * 3.0).add_scalar(2.5);
            let found = alone(PosedShape { shape: &shape, pose: &pose }, &pose.apply(&point), f64::INFINITY);
            // The exposed parts of shells that overlap go on a little into each other.
            let slack = if round % MESHINGS == 1 { 1e-12 } else { 2e-6 * 5.0 };
            let least = skin.iter().map(|corners| closest::on_triangle(&point, corners).0).fold(9.0, f64::min);
            assert!(
                (found.distance - if blocks.contains(&point) { -least } else { least }).abs() < slack,
                "{round} {least} {found:?}"
            );
            assert!((found.point + found.normal * found.distance - pose.apply(&point)).norm() < 1e-9);
        }
    }
}

#[test]
fn a_point_is_as_high_over_a_convex_shape_as_over_its_tangent_plane() {
    let mut random = Random::new(235);
    for round in 0..2000 {
        let (spec, point) = (Spec::random(&mut random, round % KINDS), random.in_cube());
        let posed = PosedShape { shape: &spec.shape(), pose: &Pose::IDENTITY };
        let found = alone(posed, &point, f64::INFINITY);
        let height = |normal: &Vec3| normal.dot(&(point - spec.tip(&Pose::IDENTITY, normal)));
        let slack = 2.0 * spec.accuracy(&Spec::Sphere(0.0), found.distance) + 1e-12;
        assert!((height(&found.normal) - found.distance).abs() <= slack, "{spec:?} {found:?}");
        assert!((0..30).all(|_| height(&random.direction()) <= found.distance + slack), "{spec:?} {found:?}");
        assert_eq!(found.distance <= 0.0, contains(posed, &point).unwrap());
    }
}
