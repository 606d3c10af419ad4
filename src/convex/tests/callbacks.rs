//! Tests of GJK and EPA on support functions, against closed forms and linear programming.

use crate::convex::callbacks::*;
use crate::convex::{Contact, Support, hulls_intersect};
use crate::math::{self, Mat3, Pose, Vec3, pow2};
use crate::runtime::error::{ErrorKind, Result};
use crate::testing::rational::hulls_meet;
use crate::testing::{Random, moved, pose, v};

#[derive(Clone, Copy)]
struct By<F>(F);

impl<F: FnMut(&Vec3) -> Vec3> Support for By<F> {
    fn support(&mut self, dir: &Vec3) -> Result<Vec3> {
        Ok(self.0(&math::unit(dir).expect("a direction is not zero")))
    }
}

fn with_pose(pose: Pose, local: impl Fn(Vec3) -> Vec3 + Copy) -> impl Support + Copy {
    By(move |dir: &Vec3| pose.apply(&local(pose.rotation().transpose() * dir)))
}

fn points(points: &[Vec3]) -> impl Support + Copy {
    By(move |dir: &Vec3| *points.iter().max_by(|a, b| a.dot(dir).total_cmp(&b.dot(dir))).unwrap())
}

fn cuboid(half: Vec3, pose: Pose) -> impl Support + Copy {
    with_pose(pose, move |dir| half.zip_map(&dir, f64::copysign))
}

fn sphere(radius: f64, centre: Vec3) -> impl Support + Copy {
    with_pose(moved(centre), move |dir| dir * radius)
}

fn cylinder(radius: f64, half_height: f64, pose: Pose) -> impl Support + Copy {
    with_pose(pose, move |dir| {
        math::unit(&v(dir.x, dir.y, 0)).unwrap_or_default() * radius + v(0, 0, half_height.copysign(dir.z))
    })
}

/// Checks all three queries against the true gap, and that the normal achieves it.
fn check(mut a: impl Support + Copy, mut b: impl Support + Copy, gap: f64, tolerance: f64) -> Contact {
    let found = contact(a, b).unwrap();
    assert!((found.gap - gap).abs() <= tolerance, "{found:?} for {gap}");
    assert!((found.normal.norm() - 1.0).abs() < 1e-14);
    let across = found.normal.dot(&(b.support(&-found.normal).unwrap() - a.support(&found.normal).unwrap()));
    assert!((across - gap).abs() <= 2.0 * tolerance, "{found:?} for {gap}");
    assert!((distance(a, b).unwrap() - gap.max(0.0)).abs() <= tolerance);
    if gap.abs() > tolerance || gap == 0.0 {
        assert_eq!((intersect(a, b).unwrap(), found.gap <= 0.0), (gap <= 0.0, gap <= 0.0));
    }
    found
}

/// The gap between axis-aligned boxes, from the gaps along their axes.
fn box_gap(gaps: Vec3) -> f64 {
    if gaps.max() > 0.0 { math::length(&gaps.sup(&Vec3::zeros())) } else { gaps.max() }
}

#[test]
fn aligned_and_flat_boxes_have_their_closed_form_at_any_scale() {
    let mut random = Random::new(40);
    for _ in 0..3000 {
        let scale = [1.0, 0.1, pow2(80), pow2(-80), pow2(-600)][random.below(5)];
        let rotation = if random.0.bool() { random.rotation() } else { Mat3::identity() };
        let (half_a, half_b) = (random.on_lattice(2).abs(), random.on_lattice(2).abs());
        let offset = random.on_lattice(3) + random.on_lattice(1) * [0.0, 1e-10, 1e-5][random.below(3)];
        let gap = box_gap(offset.abs() - half_a - half_b) * scale;
        let a = cuboid(half_a * scale, pose(rotation, Vec3::zeros()));
        let found = check(a, cuboid(half_b * scale, pose(rotation, rotation * offset * scale)), gap, 4e-12 * scale);
        let (on_a, on_b) =
            (rotation.transpose() * found.point_a / scale, rotation.transpose() * found.point_b() / scale - offset);
        assert!((on_a.abs() - half_a).max() < 1e-9 && (on_b.abs() - half_b).max() < 1e-9, "{found:?}");
    }
}

#[test]
fn spheres_have_their_closed_form() {
    let mut random = Random::new(41);
    for _ in 0..300 {
        let (big, small, centre) = (random.between(1.0, 2.0), pow2(-(random.below(20) as i32)), random.in_cube());
        let gap = random.between(-1.0, 1.0) * pow2(-(random.below(40) as i32));
        check(sphere(big, centre), sphere(small, centre + random.direction() * (big + small + gap)), gap, 2e-9);
    }
}

#[test]
fn polyhedra_agree_with_linear_programming() {
    let mut random = Random::new(42);
    let mut hits = 0;
    for _ in 0..1200 {
        let all = random.hard_points::<10>();
        let (a, b) = (&all[..1 + random.below(5)], &all[5..6 + random.below(5)]);
        let expected = hulls_meet(a, b);
        assert_eq!([hulls_intersect(a, b), hulls_intersect(b, a)], [expected; 2], "{a:?} {b:?}");
        let (gap, rounding_tolerance) =
            (contact(points(a), points(b)).unwrap().gap, 1e-12 * all.iter().map(math::max_abs).fold(0.0, f64::max));
        assert!(if expected { gap <= 0.0 } else { gap >= -rounding_tolerance }, "{gap} for {a:?} {b:?}");
        hits += usize::from(expected);
    }
    assert!(hits > 100);
}

#[test]
fn large_hulls_separate_at_one_unit_in_the_last_place() {
    let prism = |bottom: f64, top: f64| -> Vec<Vec3> {
        (0..5000)
            .map(|i| v(f64::from(i / 2).cos(), f64::from(i / 2).sin(), if i % 2 == 0 { bottom } else { top }))
            .collect()
    };
    assert!(hulls_intersect(&prism(0.0, 0.3), &prism(0.3, 1.0)));
    assert!(!hulls_intersect(&prism(0.0, 0.3), &prism(0.3f64.next_up(), 1.0)));
}

#[test]
fn a_callback_that_is_no_convex_shape_ends_within_the_budget() {
    for seed in 0..200 {
        let (mut random, mut calls) = (Random::new(seed), 0);
        let growth: f64 = [1.0, 1.001][seed as usize % 2];
        let wild = By(|dir: &Vec3| {
            calls += 1;
            (random.in_cube() + dir * (seed % 3) as f64) * growth.powi(calls)
        });
        if let Err(error) = contact(wild, sphere(0.1, v(0.5, 0, 0))) {
            assert_eq!(error.kind(), ErrorKind::NoConvergence);
        }
        assert!(calls <= 5000);
    }
}

/// Each kind has been reported as a fault of some other library.
mod reported {
    use super::*;

    fn rotated(axis: Vec3, angle: f64, translation: Vec3) -> Pose {
        pose(nalgebra::Rotation3::new(axis * angle).into_inner(), translation)
    }

    #[test]
    fn boxes_on_one_axis() {
        check(cuboid(v(1, 1, 1), Pose::IDENTITY), cuboid(v(1, 1, 1), moved(v(0, 0, 1.9))), -0.1, 1e-12);
    }

    #[test]
    fn concentric_spheres() {
        check(sphere(20.0, v(0, 0, 0)), sphere(10.0, v(0, 0, 0)), -30.0, 1e-9);
    }

    #[test]
    fn boxes_that_touch_face_to_face() {
        for angle in [0.0, 0.3] {
            let first = rotated(v(0.6, 0, 0.8), angle, v(2, 0, 1.25));
            let second = pose(first.rotation(), first.apply(&v(0, 0.5, 0)));
            check(cuboid(Vec3::repeat(0.25), first), cuboid(Vec3::repeat(0.25), second), 0.0, 1e-12);
        }
    }

    #[test]
    fn a_cylinder_just_clear_of_a_plate() {
        for gap in [0.025, 1.5e-8] {
            let upright = cylinder(0.18, 0.09, rotated(v(0, 0, 1), 0.26, v(0.205 + gap, 0.015, 0.2)));
            check(cuboid(v(0.025, 0.195, 0.735), Pose::IDENTITY), upright, gap, 1e-9);
        }
    }

    #[test]
    fn a_thin_box_inside_another() {
        let outer = cuboid(v(0.307, 1.5, 0.185), moved(v(-0.675, 0, 0.9115)));
        check(outer, cuboid(v(0.247, 0.276, 0.005), moved(v(-0.692, 0, 0.935))), -0.1665, 2e-12);
    }

    #[test]
    fn boxes_with_faces_parallel_up_to_rounding() {
        let shelf =
            cuboid(v(0.245, 0.025, 0.105), rotated(v(0, 0, 1), std::f64::consts::FRAC_PI_2 - 5e-12, v(0, 0, 0.355)));
        check(
            shelf,
            cuboid(v(0.0175, 0.06, 0.015), rotated(v(1e-15, -1e-15, 1), 0.58, v(0.01, -0.08, 0.44))),
            -0.035,
            1e-12,
        );
    }

    #[test]
    fn a_small_cylinder_in_a_huge_tilted_slab() {
        let slab = cuboid(v(100.1, 0.1, 100.1), rotated(v(1, 0, 0), 0.2, v(0, -0.1, 0)));
        let wheel = cylinder(0.5, 0.2, rotated(v(1, 0, 0), std::f64::consts::FRAC_PI_2, v(0, 0.28, 0)));
        check(slab, wheel, 0.18 * 0.2f64.cos() - 0.5 * 0.2f64.sin() - 0.1, 1e-7);
    }

    #[test]
    fn a_sphere_centred_on_a_face() {
        check(sphere(0.5, v(0, 0, 0.5)), cuboid(Vec3::repeat(0.5), Pose::IDENTITY), -0.5, 1e-8);
    }

    #[test]
    fn flat_shapes_in_one_plane() {
        let quad = [v(0.8, -0.73, 0), v(-0.18, -0.99, 0), v(-0.41, -0.77, 0), v(0.57, 0.55, 0)];
        check(points(&quad), points(&[v(-0.21, -0.51, 0), v(-0.35, 0.46, 0), v(0.28, 0.97, 0)]), 0.0, 1e-12);
    }

    #[test]
    fn triangles_a_hair_apart() {
        let (flat, upright) =
            ([v(-13, 1, 8), v(3, 1, 12), v(3, 1, 13)], [v(-1, 0, 11), v(-2, 0, 11), v(-2, 1.0 - 4e-8, 11)]);
        check(points(&flat), points(&upright), 4e-8, 1e-11);
    }
}
