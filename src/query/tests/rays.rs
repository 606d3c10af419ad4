//! Tests of rays on convex shapes.

use crate::math::{Pose, Ray, Vec3, length, max_abs, pow2, unit};
use crate::query::closest_point;
use crate::query::raycast::{Hit, Target};
use crate::shape::PosedShape;
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, moved, pose, v};

fn cast(spec: &Spec, pose: &Pose, origin: Vec3, dir: Vec3) -> Option<Hit> {
    Target::new(&spec.shape(), Some(pose)).unwrap().cast(&Ray::new(origin, dir).unwrap(), f64::INFINITY).unwrap()
}

#[test]
fn rays_on_native_shapes_agree_with_their_callback_twins() {
    let mut random = Random::new(72);
    let mut hits = 0;
    for round in 0..4000 {
        let (spec, pose) = (
            Spec::random(&mut random, round % (KINDS - 1)),
            pose(random.rotation() * [1.0, -1.0][round % 2], random.in_cube()),
        );
        let origin = pose.apply(&(random.in_cube() * [0.3, 2.0, 1e3][random.below(3)]));
        let dir = (pose.apply(&(random.in_cube() * 0.6)) - origin) * random.between(0.1, 10.0);
        let (native, twin) = (cast(&spec, &pose, origin, dir), cast(&spec.twin(), &pose, origin, dir));
        assert_eq!(native.is_some(), twin.is_some(), "{spec:?} {pose:?} {origin:?} {dir:?}");
        if let (Some(native), Some(twin)) = (native, twin) {
            assert!(
                (native.point - twin.point).norm() < 1e-7 && (native.normal - twin.normal).norm() < 1e-3,
                "{spec:?} {native:?} {twin:?}"
            );
            assert!((origin + dir * native.t - native.point).norm() < 1e-9);
            assert!(
                native.normal.dot(&(spec.tip(&pose, &native.normal) - native.point)).abs() < 1e-9,
                "{spec:?} {native:?}"
            );
            hits += 1;
        }
    }
    assert!(hits > 1500);
}

#[test]
fn rays_that_start_on_a_shape_or_run_along_it_hit() {
    let (cube, sheet) = (Spec::Box(v(1, 1, 1)), Spec::Box(v(1, 1, 0)));
    for (spec, origin, dir, t) in [
        (&cube, v(1, 0, 0), v(1, 0, 0), Some(0.0)),
        (&cube, v(1, 0, 0), v(-1, 0, 0), Some(0.0)),
        (&cube, v(1, 0, 0), v(0, 1, 0), Some(0.0)),
        (&cube, v(1, -3, 0), v(0, 1, 0), Some(2.0)),
        (&cube, v(0, 0, 0), v(0, 0, 2), Some(0.5)),
        (&cube, v(1, 2, 0), v(0, 1, 0), None),
        (&sheet, v(-3, 0.5, 0), v(1, 0, 0), Some(2.0)),
        (&Spec::Hull(vec![v(0, 0, 1), v(0, 0, 2)]), v(0, 0, -1), v(0, 0, 1), Some(2.0)),
        (&Spec::Hull(vec![v(1, 2, 3)]), v(0, 0, 0), v(2, 4, 6), Some(0.5)),
        (&Spec::Capsule(0.0, 1.0), v(-2, 0, 0.5), v(1, 0, 0), Some(2.0)),
        (&Spec::Capsule(1.0, 1.0), v(0, 0, 5), v(0, 0, -1), Some(3.0)),
        (&Spec::Capsule(1.0, 1.0), v(1, 0, 5), v(0, 0, -1), Some(4.0)),
        (&Spec::Capsule(1.0, 1.0), v(1, 0, 0), v(0, 0, -1), Some(0.0)),
        (&Spec::Cylinder(1.0, 1.0), v(1, 0, 0), v(-1, 0, 0), Some(0.0)),
        (&Spec::Cylinder(1.0, 1.0), v(0, 0, 1), v(1, 0, 0), Some(0.0)),
        (&Spec::Cylinder(1.0, 0.0), v(-3, 0, 0), v(1, 0, 0), Some(2.0)),
        (&Spec::Cone(1.0, 1.0), v(0, 0, 5), v(0, 0, -1), Some(4.0)),
        (&Spec::Cone(1.0, 1.0), v(0, 0, 0), v(0, 0, 1), Some(1.0)),
        (&Spec::Cone(1.0, 1.0), v(-1, 0, 3), v(1, 0, -2), Some(1.0)),
        (&Spec::Cone(1.0, 1.0), v(0, 0, -1), v(1, 0, 2), Some(0.0)),
        (&Spec::Cone(1.0, 1.0), v(-3, 0, 2), v(1, 0, 0), None),
        (&Spec::Ellipsoid(v(0, 2, 1)), v(0, -5, 0), v(0, 1, 0), Some(3.0)),
    ] {
        assert_eq!(cast(spec, &Pose::IDENTITY, origin, dir).map(|hit| hit.t), t, "{spec:?} {origin:?} {dir:?}");
    }
}

#[test]
fn rays_on_the_borders_of_shapes_have_outward_normals() {
    let cast = |spec: Spec, origin, dir| cast(&spec, &Pose::IDENTITY, origin, dir).unwrap();
    assert_eq!(cast(Spec::Capsule(1.0, 1.0), v(0, 1, 2), v(0, 0, -1)).normal, v(0, 1, 0));
    assert_eq!(cast(Spec::Box(v(1, 2, 0)), v(-1, 0, 0), v(2, 2, 1)).normal, v(0, 0, -1));
    assert_eq!(cast(Spec::Capsule(0.0, 1.0), v(0, 0, 0), v(1, 0, 1)).normal, v(-1, 0, 0));
    let [near, far] = [-5.0, -1e20].map(|x| cast(Spec::Cone(1.0, 1.0), v(x, 0.1, 0), v(1, 0, 0)).normal);
    assert!((near - far).norm() < 1e-12);
    assert_eq!(cast(Spec::Box(v(1, 2, 1)).twin(), v(-0.5, 0.5, 1), v(-2, 1, 0)).t, 0.0);
    assert_eq!(cast(Spec::Capsule(1.0, 1.0).twin(), v(1, 0, 0), v(0, 1, 0)).t, 0.0);
    assert!((cast(Spec::Sphere(0.0).twin(), v(2, 2, 0), v(-1, -1, 0)).t - 2.0).abs() < 1e-12);
}

#[test]
fn a_ray_that_steps_on_from_a_flat_shape_does_not_hit_it_again() {
    let mut random = Random::new(74);
    let disc = Spec::Cylinder(1.0, 0.0);
    for spec in [Spec::Box(v(1, 1, 0)), Spec::Ellipsoid(v(1, 2, 0)), disc.twin(), disc] {
        let shape = spec.shape();
        for _ in 0..100 {
            let (pose, origin) = (pose(random.rotation(), random.in_cube()), random.in_cube() + v(0, 0, 3));
            let ray = Ray::new(pose.apply(&origin), pose.rotation() * -origin).unwrap();
            let target = Target::new(&shape, Some(&pose)).unwrap();
            let first = target.cast(&ray, 2.0).unwrap().unwrap();
            assert_eq!(target.cast_after(&ray, first.t, 2.0).unwrap(), None, "{spec:?} {first:?}");
        }
    }
}

/// The hit of a ray, checked to lie on the shape with an outward normal.
fn proven_hit(spec: &Spec, pose: &Pose, origin: Vec3, dir: Vec3) -> Option<Hit> {
    let hit = cast(spec, pose, origin, dir)?;
    let (size, context) = (spec.radius(), || format!("{hit:?} of {origin:?} {dir:?} on {spec:?} {pose:?}"));
    let slack = 1e-9 * size + pow2(-45) * (size + max_abs(&pose.translation()) + max_abs(&origin));
    let body = PosedShape { shape: &spec.shape(), pose };
    assert!(closest_point(body, &hit.point, 2.0 * slack).unwrap().is_some(), "{}", context());
    assert!(hit.normal.dot(&(spec.tip(pose, &hit.normal) - hit.point)) <= 1e-4 * size + slack, "{}", context());
    Some(hit)
}

/// Rays between support points start on a shape, graze it, or hit it where two of its parts join.
#[test]
fn rays_between_support_points_hit_the_surface_with_an_outward_normal() {
    let (mut random, mut hits) = (Random::new(75), 0);
    for round in 0..40_000 {
        let spec = Spec::random(&mut random, round % KINDS).scaled([1.0, 0.1, 25.4][random.below(3)]);
        let pose = match random.below(3) {
            0 => moved(random.on_lattice(2)),
            1 => pose(random.rotation(), random.on_lattice(2)),
            _ => random.pose(2.0),
        };
        let [on, other] = [(); 2].map(|()| spec.tip(&pose, &unit(&random.on_lattice(1)).unwrap_or(Vec3::z())));
        let dir = [other - on, random.on_lattice(1), pose.rotation() * random.on_lattice(1)][random.below(3)];
        if dir != Vec3::zeros() {
            let origin = on - dir * [0.0, 1.0, 3.0][random.below(3)];
            hits += usize::from(proven_hit(&spec, &pose, origin, dir).is_some());
        }
    }
    assert!(hits > 20_000, "{hits}");
}

#[test]
fn a_hit_keeps_its_point_where_its_t_underflows() {
    let size = pow2(-890);
    let round = [Spec::Capsule(1.0, 1.0), Spec::Cylinder(1.0, 1.0), Spec::Ellipsoid(v(1, 2, 3))];
    for spec in round.into_iter().chain([Spec::Sphere(1.0).twin(), Spec::Box(v(1, 1, 0))]) {
        let hit = cast(&spec.scaled(size), &Pose::IDENTITY, v(-3, 0, 0) * size, v(1e60, 0, 0)).unwrap();
        assert!(length(&(hit.point / size + Vec3::x())) < 1e-8, "{spec:?} {hit:?}");
    }
}

#[test]
fn a_sliver_that_posing_tilts_gives_a_hit_no_inward_normal() {
    let (mut random, mut hits) = (Random::new(76), 0);
    for _ in 0..3000 {
        let mut corners: Vec<Vec3> = (0..5).map(|_| random.on_lattice(2)).collect();
        corners.push((corners[0] + corners[1]) / 2.0 + random.on_lattice(1) * pow2(-51));
        let pose = pose(random.rotation(), random.in_cube());
        let [origin, target] = [random.on_lattice(3), corners[5]].map(|point| pose.apply(&point));
        if origin != target {
            hits += usize::from(proven_hit(&Spec::Hull(corners), &pose, origin, target - origin).is_some());
        }
    }
    assert!(hits > 2000, "{hits}");
}
