//! True faces against closed forms.

use super::*;
use crate::brep::{Knots, SplineSurface, Surface, Uv};
use crate::mesh::Separation;
use crate::testing::breps::{Meshing, Model, holed_plate, revolved};
use std::f64::consts::FRAC_PI_2 as QUARTER;

const FITS: usize = 15;

fn turn(axis_angle: Vec3) -> Mat3 {
    nalgebra::Rotation3::new(axis_angle).into_inner()
}

/// Two parts of about size `r` with this gap, and the pose of the second.
fn fit(kind: usize, r: f64, gap: f64, random: &mut Random) -> ([Shape; 2], Pose) {
    let (angle, spin) = (random.between(0.2, 1.3), turn(Vec3::z() * random.between(0.0, 7.0)));
    let (any, is_native) = (random.rotation(), random.below(4) == 0);
    let [first, second] =
        [(); 2].map(|()| Meshing { steps: [7, 12, 29][random.below(3)], is_nurbs: random.below(3) == 0 });
    let lathe = |profile: &[[f64; 3]], meshing| revolved(profile, meshing).shape();
    let rod = |radius: f64, half: f64, meshing| {
        lathe(&[[0.0, -half, 0.0], [radius, -half, 0.0], [radius, half, 0.0], [0.0, half, 0.0]], meshing)
    };
    let shaft =
        |radius: f64| if is_native { Spec::Cylinder(radius, 2.0 * r).shape() } else { rod(radius, 2.0 * r, second) };
    let ball = |radius: f64| {
        if is_native {
            Spec::Sphere(radius).shape()
        } else {
            lathe(&[[0.0, -radius, 0.0], [radius, 0.0, QUARTER], [0.0, radius, QUARTER]], second)
        }
    };
    let tube = |low: f64| {
        lathe(&[[low, -r, 0.0], [2.0 * r, -r, 0.0], [2.0 * r, 0.0, 0.0], [r, 0.0, 0.0], [low, -r, 0.0]], first)
    };
    let slab = || solid(&cuboid(v(-5, -5, -1) * r, v(5, 5, 0) * r, 2));
    let at = |rotation: Mat3, x: f64, z: f64| pose(rotation, v(x, 0, z));
    match kind {
        0 => ([tube(r), shaft(r - gap)], at(spin, 0.0, 0.0)),
        // A little off its axis, and a lot.
        1 => ([tube(r), shaft(r - gap - r * 1e-4)], at(spin, r * 1e-4, 0.0)),
        2 => ([tube(r), shaft(0.7 * r)], at(spin, 0.3 * r - gap, 0.0)),
        // A ball in its socket, in its seat, and in a groove.
        3 => (
            [
                lathe(
                    &[
                        [0.0, -2.0 * r, 0.0],
                        [2.0 * r, -2.0 * r, 0.0],
                        [2.0 * r, 0.0, 0.0],
                        [r, 0.0, 0.0],
                        [0.0, -r, -QUARTER],
                    ],
                    first,
                ),
                ball(r - gap),
            ],
            at(any, 0.0, 0.0),
        ),
        4 => ([tube(r), ball(1.25 * r - gap)], at(any, 0.0, 0.75 * r)),
        5 => {
            let race = [
                [0.0, -2.0, 0.0],
                [5.0, -2.0, 0.0],
                [5.0, 0.0, 0.0],
                [4.0, 0.0, 0.0],
                [3.0, -1.0, -QUARTER],
                [2.0, 0.0, -QUARTER],
                [0.0, 0.0, 0.0],
            ];
            ([lathe(&race.map(|[x, z, angle]| [x * r, z * r, angle]), first), ball(r - gap)], at(any, 3.0 * r, 0.0))
        }
        // A cone in its seat. The slope is 3 in 4.
        6 => {
            let plug = lathe(&[[0.0, -r * 4.0 / 3.0, 0.0], [1.75 * r, r, 0.0], [0.0, r, 0.0]], second);
            ([tube(0.25 * r), plug], at(spin, 0.0, gap / 0.6))
        }
        7 => {
            let (major, minor) = (0.75 * r - gap, 0.25 * r);
            let ring = [
                [major, -minor, 0.0],
                [major + minor, 0.0, QUARTER],
                [major, minor, QUARTER],
                [major - minor, 0.0, QUARTER],
                [major, -minor, QUARTER],
            ];
            ([tube(r), lathe(&ring, second)], at(spin, 0.0, -0.4 * r))
        }
        // Rollers that cross at any angle, and that are parallel.
        8 => ([rod(r, 3.0 * r, first), shaft(0.3 * r)], at(turn(Vec3::x() * angle * angle) * spin, 1.3 * r + gap, 0.0)),
        9 => ([rod(r, r, first), shaft(0.5 * r)], at(spin, 1.5 * r + gap, 0.0)),
        // A rim and an apex on a plain mesh, and an ellipsoid on a disc.
        10 => (
            [slab(), rod(r, r, second)],
            at(turn(Vec3::y() * angle) * spin, 0.0, r * (angle.cos() + angle.sin()) + gap),
        ),
        11 => (
            [slab(), lathe(&[[0.0, 0.0, 0.0], [r, 2.0 * r, 0.0], [0.0, 2.0 * r, 0.0]], second)],
            at(turn(Vec3::y() * angle / 2.0) * spin, 0.0, gap),
        ),
        // A pin with a ball end or a fillet, in a hole of the same shape. Each face runs into the next with no corner.
        12 | 13 => {
            let flat = if kind == 12 { 0.0 } else { 0.6 * r };
            let (hole, pin) = (r - flat, r - flat - gap);
            let socket = [
                [0.0, -2.0 * r, 0.0],
                [2.0 * r, -2.0 * r, 0.0],
                [2.0 * r, r, 0.0],
                [r, r, 0.0],
                [r, 0.0, 0.0],
                [flat, -hole, -QUARTER],
                [0.0, -hole, 0.0],
            ];
            let end = [
                [0.0, -pin, 0.0],
                [flat, -pin, 0.0],
                [r - gap, 0.0, QUARTER],
                [r - gap, 2.0 * r, 0.0],
                [0.0, 2.0 * r, 0.0],
            ];
            let is_ball = usize::from(kind == 12);
            ([lathe(&socket[..7 - is_ball], first), lathe(&end[is_ball..], second)], at(spin, 0.0, 0.0))
        }
        _ => {
            let radii = v(0.4, 0.7, 1) * r;
            (
                [rod(3.0 * r, r, first), Spec::Ellipsoid(radii).shape()],
                at(any, 0.0, r + radii.component_mul(&any.row(2).transpose()).norm() + gap),
            )
        }
    }
}

fn assert_gap(found: Option<Finding>, gap: f64, tolerance: f64, about: &dyn Fn() -> String) {
    let found = found.unwrap_or_else(|| panic!("{}: nothing for {gap}", about()));
    let kind = if gap < -tolerance {
        ClashKind::Clash
    } else if gap <= tolerance {
        ClashKind::Contact
    } else {
        ClashKind::Clearance
    };
    assert!(
        found.kind == kind
            && (found.gap - gap).abs() <= found.gap_error
            && found.gap_error <= tolerance / 10.0
            && !found.is_uncertain
            && !found.is_contained(),
        "{}: {found:?} for {gap}",
        about()
    );
}

#[test]
fn a_fit_has_its_gap_within_the_bound_at_any_size_pose_and_meshing() {
    let mut random = Random::new(310);
    for round in 0..40 * FITS {
        let r = 0.5 * 10_000f64.powf(random.between(0.0, 1.0));
        let tolerance = (r * 1e-6).max(0.001).min(r / 2000.0);
        let gap = tolerance * [-40.0, -3.0, -1.1, -0.9, -0.3, 0.0, 0.5, 0.9, 1.1, 20.0][random.below(10)];
        let ([a, b], relative) = fit(round % FITS, r, gap, &mut random);
        let place = pose(random.rotation() * [1.0, -1.0][random.below(2)], random.in_cube() * 1000.0);
        let (shapes, poses, first) = ([&a, &b], [place, place.after(&relative).unwrap()], random.below(2));
        let found =
            run(shapes[first], &poses[first], shapes[1 - first], &poses[1 - first], tolerance, 50.0 * tolerance);
        assert_gap(found, gap, tolerance, &|| format!("round {round}, fit {}, size {r}", round % FITS));
    }
}

#[test]
fn a_true_distance_has_the_accuracy_that_is_asked_for() {
    let mut random = Random::new(311);
    for kind in 0..FITS {
        let ([a, b], relative) = fit(kind, 10.0, 0.02, &mut random);
        let (a, b) = (PosedShape { shape: &a, pose: &Pose::IDENTITY }, PosedShape { shape: &b, pose: &relative });
        let accuracy = if [0, 3, 8, 10, 11].contains(&kind) { 0.0 } else { 1e-5 };
        let within =
            |max_distance| on_each_level(|| true_distance(a, b, max_distance, accuracy, &Context::default()).unwrap());
        let (closest, error) = within(f64::INFINITY).unwrap();
        assert!(
            (closest.distance - 0.02).abs() <= error && error <= f64::max(accuracy, 1e-7),
            "fit {kind}: {closest:?} {error}"
        );
        assert!(within(0.019).is_none());
    }
}

#[test]
fn slivers_that_pass_through_a_hole_are_trimmed() {
    let mut random = Random::new(312);
    for round in 0..60 {
        let (steps, gap) = ([8, 12, 24][round % 3], [-0.003, 0.0, 0.003][round / 3 % 3]);
        let (radii, tilt) = ([[2.0, 2.0], [2.0, 3.0]][round % 2], turn(Vec3::z() * random.between(0.0, 7.0)));
        let plate = holed_plate(random.between(5.0, 90.0), radii, steps).shape();
        let pin = Spec::Cylinder(2.0 - gap, 3.0).shape();
        assert_gap(run(&plate, &Pose::IDENTITY, &pin, &pose(tilt, Vec3::zeros()), 0.001, 0.05), gap, 0.001, &|| {
            format!("pin {round}")
        });
        let ball = Spec::Sphere(2.5 - gap).shape();
        assert_gap(
            run(&plate, &Pose::IDENTITY, &ball, &pose(random.rotation(), v(0, 0, 1.5)), 0.001, 0.05),
            gap,
            0.001,
            &|| format!("ball {round}"),
        );
    }
}

/// A bicubic sheet over the unit square, of two triangles, with one control point raised.
fn bump(at: [usize; 2], height: f64) -> Model {
    let knots = Knots::new(3, &(-3..=23).map(|at| f64::from(at) / 20.0).collect::<Vec<_>>(), &[], false, 23).unwrap();
    let place = |index: usize| (index as f64 - 1.0) / 20.0;
    let points: Vec<Vec3> =
        (0..23 * 23).map(|n| v(place(n / 23), place(n % 23), f64::from([n / 23, n % 23] == at) * height)).collect();
    let mut model = Model::default();
    model.add_grid([1, 1], |i, j| (v(i as f64, j as f64, 0), Uv::new(i as f64, j as f64)));
    model.end_face(Some(Surface::Spline(SplineSurface::new([knots.clone(), knots], &points, &[]).unwrap())));
    model
}

#[test]
fn a_bump_that_the_triangles_miss_is_found() {
    let mut random = Random::new(313);
    let lid = solid(&cuboid(v(-1, -1, 0), v(2, 2, 1), 1));
    for round in 0..12 {
        // A uniform cubic reaches 2/3 of its control point, along each parameter.
        let (sheet, gap) =
            (bump([(); 2].map(|()| 4 + random.below(15)), 0.09).shape(), [-0.003, 0.0, 0.003][round % 3]);
        assert_gap(run(&sheet, &Pose::IDENTITY, &lid, &moved(v(0, 0, 0.04 + gap)), 0.001, 0.005), gap, 0.001, &|| {
            format!("round {round}")
        });
    }
}

fn disc(radius: f64, thickness: f64, steps: usize) -> Model {
    revolved(
        &[[0.0, 0.0, 0.0], [radius, 0.0, 0.0], [radius, thickness, 0.0], [0.0, thickness, 0.0]],
        Meshing { steps, is_nurbs: false },
    )
}

#[test]
fn parts_in_one_place_and_inside_each_other_clash() {
    let (still, spun) = (&Pose::IDENTITY, &pose(turn(Vec3::z() * 0.2), Vec3::zeros()));
    // The thinner is far thinner than its triangles are coarse.
    for thickness in [0.02, 8.0] {
        let (a, b) = (disc(10.0, thickness, 9).shape(), disc(10.0, thickness, 14).shape());
        let found = run(&a, still, &b, spun, 0.001, 0.0).unwrap();
        assert!(
            found.kind == ClashKind::Clash && !found.is_duplicate && (0.46..=0.5).contains(&(found.depth / thickness)),
            "{found:?}"
        );
        assert!(
            run(&a, still, &a, still, 0.1, 0.0)
                .is_some_and(|found| found.is_duplicate && found.kind == ClashKind::Clash)
        );
    }
    let (outer, inner) = (disc(10.0, 8.0, 7).shape(), disc(9.99, 2.0, 9).shape());
    let found = run(&outer, still, &inner, &moved(v(0, 0, 3)), 0.001, 0.0).unwrap();
    assert!(
        found.is_contained() && (found.distance - 0.01).abs() < 1e-4 && (found.gap + 4.0).abs() <= found.gap_error,
        "{found:?}"
    );
}

#[test]
fn ellipsoids_that_touch_at_their_poles_may_have_no_overlap() {
    let egg = Spec::Ellipsoid(v(2, 1, 3)).shape();
    for tolerance in [0.0, 1e-6, 1e-4] {
        let found = run(&egg, &Pose::IDENTITY, &egg, &pose(turn(Vec3::z() * 0.2), v(0, 0, 6)), tolerance, 0.0).unwrap();
        assert!(found.kind == ClashKind::Contact && found.gap.abs() <= found.gap_error, "{found:?}");
    }
}

#[test]
fn what_the_bound_cannot_settle_is_flagged() {
    let block = || mesh(&cuboid(v(0, 0, 0), v(9, 9, 9), 1));
    let (coarse, exact) = (Shape::from(block().with_deflection(0.02)), Shape::from(block()));
    let doubt = |a: &Shape, b: &Shape, z: f64| {
        run(a, &Pose::IDENTITY, b, &moved(v(1, 1, z)), 0.1, 1.0).map(|found| (found.kind, found.is_uncertain)).unwrap()
    };
    for (gap, kind, is_uncertain) in [
        (-0.13, ClashKind::Clash, false),
        (-0.11, ClashKind::Contact, true),
        (-0.05, ClashKind::Contact, false),
        (0.09, ClashKind::Contact, true),
        (0.11, ClashKind::Clearance, true),
        (0.5, ClashKind::Clearance, false),
        (0.99, ClashKind::Clearance, true),
    ] {
        // Against a plain mesh, and against true faces, whose coarse triangles add nothing.
        for other in [&exact, &disc(3.0, 2.0, 5).shape()] {
            assert_eq!(doubt(&coarse, other, 9.0 + gap), (kind, is_uncertain), "{gap}");
        }
        assert!(!doubt(&exact, &exact, 9.0 + gap).1);
        // A face's tolerance moves no verdict, and a deflection for one face counts there alone.
        let (mut loose, mut faceless) = (disc(3.0, 2.0, 5), disc(3.0, 2.0, 5));
        loose.faces[0].tolerance = 0.02;
        (faceless.faces[0].surface, faceless.faces[0].deflection) = (None, 0.02);
        assert_eq!(
            doubt(&exact, &loose.shape(), 9.0 + gap),
            (if gap == -0.11 { ClashKind::Clash } else { kind }, is_uncertain),
            "{gap}"
        );
        assert_eq!(doubt(&exact, &faceless.shape(), 9.0 + gap).1, is_uncertain && gap > 0.0, "{gap}");
    }
}

#[test]
fn a_contact_of_plain_meshes_shows_its_overlap() {
    let block = solid(&cuboid(v(0, 0, 0), v(9, 9, 9), 2));
    for gap in [-0.09, -0.02, 0.0, 0.02] {
        for other in [&block, &Spec::Box(v(4, 4, 4)).shape()] {
            let z = 9.0 + gap + if other.mesh().is_some() { 0.0 } else { 4.0 };
            let found = run(&block, &Pose::IDENTITY, other, &moved(v(2, 3, z)), 0.1, 0.0).unwrap();
            assert!(
                found.kind == ClashKind::Contact
                    && (found.gap - gap).abs() <= found.gap_error.min(0.08 * gap.abs() + 1e-12),
                "{found:?}"
            );
        }
    }
}

#[test]
fn a_gap_that_equals_a_limit_is_within_it_in_any_pose() {
    let mut random = Random::new(314);
    for round in 0..60 {
        let (gap, kind) =
            [(-0.1, ClashKind::Contact), (0.1, ClashKind::Contact), (1.0, ClashKind::Clearance)][round % 3];
        let (([a, b], relative), place) = (fit([0, 3, 9, 10][round % 4], 20.0, gap, &mut random), random.pose(1000.0));
        assert_eq!(
            run(&a, &place, &b, &place.after(&relative).unwrap(), 0.1, 1.0).map(|found| found.kind),
            Some(kind),
            "round {round}"
        );
    }
}

fn true_gap(a: &Shape, b: &Shape, pose: &Pose, accuracy: f64) -> (Separation, f64) {
    let (a, b) = (PosedShape { shape: a, pose: &Pose::IDENTITY }, PosedShape { shape: b, pose });
    true_distance(a, b, f64::INFINITY, accuracy, &Context::default()).unwrap().unwrap()
}

#[test]
fn surfaces_that_cross_all_round_have_no_distance() {
    let mut random = Random::new(315);
    for (kind, gap) in [4, 7].into_iter().flat_map(|kind| [-2e-3, -1e-4, -1e-5].map(|gap| (kind, gap))) {
        let ([a, b], relative) = fit(kind, 4.0, gap, &mut random);
        let (closest, error) = true_gap(&a, &b, &relative, 1e-8);
        assert!(closest.distance <= error && error <= 2e-8, "fit {kind}: {closest:?} {error}");
    }
}

/// The pose at which the rim of a cylinder of radius 1 and half height 1 faces that of another across a gap.
fn rim_to_rim(gap: f64, random: &mut Random) -> Pose {
    let (rod, turned, dir) = (Spec::Cylinder(1.0, 1.0), pose(random.rotation(), Vec3::zeros()), random.direction());
    turned.moved_to(&(rod.tip(&Pose::IDENTITY, &dir) + dir * gap - rod.tip(&turned, &-dir)))
}

#[test]
fn witnesses_do_not_pass_the_rims_of_their_faces() {
    let (mut random, rod) = (Random::new(316), Spec::Cylinder(1.0, 1.0).shape());
    for round in 0..200 {
        let (closest, error) = true_gap(&rod, &rod, &rim_to_rim(2e-10, &mut random), 1e-4);
        let beyond = closest.points[0].xy().norm().max(closest.points[0].z.abs()) - 1.0;
        assert!((closest.distance - 2e-10).abs() <= error + 1e-14 && beyond < 1e-12, "{round}: {closest:?} {error}");
    }
}

#[test]
fn a_witness_on_the_rim_of_a_hole_is_within_the_bound() {
    let profile = [[3.0, -2.0], [3.0, 2.0], [1.0, 2.0], [2.0, 0.0], [1.0, -2.0], [3.0, -2.0]].map(|[r, z]| [r, z, 0.0]);
    let (ring, rod) =
        (revolved(&profile, Meshing { steps: 8, is_nurbs: false }).shape(), Spec::Cylinder(0.75, 5.0).shape());
    for angle in (0..200).map(|step| f64::from(step) / 50.0) {
        let spin = turn(Vec3::z() * angle);
        let (closest, error) = true_gap(&ring, &rod, &pose(spin * spin, spin * v(0.25, 0, 0)), 1e-5);
        assert!(closest.points[0].xy().norm() >= 1.0 - error - 1e-15, "{angle}: {closest:?} {error}");
    }
}

#[test]
fn a_point_just_over_the_apex_of_a_cone_is_nearest_to_that() {
    let (mut random, context) = (Random::new(318), Context::default());
    for radius in [0.5, 2.0, 4.0] {
        let cone = Spec::Cone(radius, 1.0).shape();
        let solid = PosedShape { shape: &cone, pose: &Pose::IDENTITY }.true_solid(&context).unwrap();
        for round in 0..300 {
            let way = (Vec3::z() + random.direction() * 0.25) * 0.1f64.powi(3 + round % 7);
            let found = solid.locate(&(Vec3::z() + way)).unwrap().unwrap();
            assert!(
                !found.is_inside && (found.nearest.distance - way.norm()).abs() < 1e-12,
                "{radius} {way} {found:?}"
            );
        }
    }
}

#[test]
fn round_native_shapes_have_a_true_and_narrow_bound_at_their_rims() {
    let (mut random, rod) = (Random::new(317), Spec::Cylinder(1.0, 1.0).shape());
    for round in 0..200 {
        let gap = [0.002, -0.0009][round % 2];
        let found = run(&rod, &Pose::IDENTITY, &rod, &rim_to_rim(gap, &mut random), 0.001, 0.05).unwrap();
        // Rims that overlap are less deep than the move that parts them.
        let is_true = found.gap + found.gap_error >= gap && found.gap - found.gap_error <= gap.max(0.0);
        assert!(is_true && found.gap_error <= 1e-4, "{round}: {found:?}");
    }
}
