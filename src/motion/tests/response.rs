//! Tests of impulses, slide constraints and probes.

use crate::math::{Mat3, Pose, Ray, Vec3};
use crate::motion::impulse::{ImpulseContact, RigidBody, Velocity, collide};
use crate::motion::probe::Probe;
use crate::primitive::half_spaces::Planes;
use crate::query::raycast::Target;
use crate::shape::Shape;
use crate::testing::meshes::{grid, mesh};
use crate::testing::{Random, v};

#[test]
fn impulses_conserve_momentum_add_no_energy_and_keep_to_the_friction_cone() {
    let (mut random, mut hits) = (Random::new(62), 0);
    for _ in 0..20_000 {
        let parts = [(); 2].map(|()| {
            let (mass, axes) = (10f64.powf(random.between(-2.0, 2.0)), random.rotation());
            let moments = random.in_cube().map(|x| mass * 10f64.powf(1.5 * x - 1.0));
            let velocity = Velocity { linear: random.in_cube(), angular: random.in_cube() };
            (mass, axes * Mat3::from_diagonal(&moments) * axes.transpose(), random.in_cube(), velocity)
        });
        let [a, b] =
            parts.map(|(mass, inertia, centre, velocity)| RigidBody::new(mass, &inertia, centre, velocity).unwrap());
        let (point, normal) = (random.in_cube(), random.direction());
        let (restitution, friction) = ([0.0, 0.5, 1.0][random.below(3)], [0.0, 0.3, 5.0][random.below(3)]);
        // Momentum, angular momentum, energy, and the speed of separation.
        let measure = |velocities: [Velocity; 2]| {
            (0..2).fold((Vec3::zeros(), Vec3::zeros(), 0.0, 0.0), |sums, side| {
                let ((mass, inertia, centre, _), Velocity { linear, angular }) = (parts[side], velocities[side]);
                (
                    sums.0 + linear * mass,
                    sums.1 + centre.cross(&linear) * mass + inertia * angular,
                    sums.2 + mass * linear.norm_squared() + angular.dot(&(inertia * angular)),
                    normal.dot(&(linear + angular.cross(&(point - centre)))) - sums.3,
                )
            })
        };
        let before = measure(parts.map(|part| part.3));
        let found = collide(&a, &b, &ImpulseContact::new(point, &normal, restitution, friction).unwrap()).unwrap();
        assert_eq!(found.is_some(), before.3 < 0.0);
        let Some((impulse, velocities)) = found else { continue };
        let (after, rounding) = (measure(velocities), 1e-11 * (parts[0].0 + parts[1].0));
        assert!((after.0 - before.0).norm() < rounding && (after.1 - before.1).norm() < rounding);
        assert!(after.2 <= before.2 + rounding && (after.3 + restitution * before.3).abs() < 1e-9);
        assert!(impulse.cross(&normal).norm() <= friction * impulse.dot(&normal) + rounding);
        hits += 1;
    }
    assert!(hits > 9000);
}

#[test]
fn a_ball_rolls_on_rough_ground_and_skids_on_smooth() {
    let (zero, falling) = (Vec3::zeros(), Velocity { linear: v(7, 0, -1), angular: Vec3::zeros() });
    let ground = RigidBody::new(0.0, &Mat3::zeros(), zero, Velocity { linear: zero, angular: zero }).unwrap();
    let ball = RigidBody::new(1.0, &(Mat3::identity() * 0.4), v(0, 0, 1), falling).unwrap();
    for (friction, speed, spin) in [(9.0, 5.0, 5.0), (0.2, 6.7, 0.75)] {
        let [_, after] =
            collide(&ground, &ball, &ImpulseContact::new(zero, &Vec3::z(), 0.5, friction).unwrap()).unwrap().unwrap().1;
        assert!((after.linear - v(speed, 0, 0.5)).norm() < 1e-12 && (after.angular - v(0, spin, 0)).norm() < 1e-12);
    }
}

#[test]
fn the_nearest_clear_point_is_that_of_alternating_projections() {
    let mut random = Random::new(63);
    for _ in 0..300 {
        let all: Vec<(Vec3, f64)> =
            (0..1 + random.below(6)).map(|_| (random.direction(), random.between(-1.0, -0.2))).collect();
        let (goal, mut planes) = (random.in_cube() * 3.0, Planes::default());
        all.iter().chain(&all[..1]).for_each(|&(normal, offset)| planes.add(normal, offset));
        // Dykstra's method.
        let (mut point, mut pushes) = (goal, vec![0.0; all.len()]);
        for ((normal, offset), at) in all.iter().zip(0..).cycle().take(30_000) {
            let push = f64::max(pushes[at] + offset - normal.dot(&point), 0.0);
            point += normal * (push - std::mem::replace(&mut pushes[at], push));
        }
        assert!((planes.nearest(&goal).unwrap() - point).norm() < 1e-6);
    }
}

#[test]
fn a_probe_has_the_exact_sign_of_its_height() {
    let slope = Shape::from(mesh(&grid(4, 4, |i, j| v(i as f64, j as f64, i as f64 / 2.0))));
    let (target, mut random) = (Target::new(&slope, None).unwrap(), Random::new(64));
    let cast = |ray: &Ray, t_max| Ok(target.cast(ray, t_max)?.map(|hit| ((), hit)));
    for _ in 0..500 {
        let (x, y, lift) = (random.between(1.0, 3.0), random.between(1.0, 3.0), random.between(0.3, 0.9));
        let distance = |z: f64, lift: f64, reach: f64| {
            let probe = Probe::new(v(x, y, z), &v(0, 0, -3), lift, reach).unwrap();
            probe.measure(&Pose::IDENTITY, cast).unwrap().map(|found| found.1.t)
        };
        for z in [x / 2.0, (x / 2.0).next_up(), (x / 2.0).next_down(), x / 2.0 + 0.25, x / 2.0 - 0.25] {
            let (found, height) = (distance(z, lift, 1.0).unwrap(), z - x / 2.0);
            assert!((found - height).abs() < 1e-14 && found.partial_cmp(&0.0) == height.partial_cmp(&0.0));
        }
        assert_eq!(
            [distance(x / 2.0, 0.0, 0.0), distance(x / 2.0 - 1.0, lift, 9.0), distance(9.0, lift, 1.0)],
            [Some(0.0), None, None]
        );
    }
}
