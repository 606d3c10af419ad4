//! Every pair of kinds of native shape. A contact is its own certificate: the normal bounds the gap from one side,
//! and the witnesses or other directions bound it from the other.

use crate::convex::{Contact, Convex, PosedConvex, manifold, pair};
use crate::math::{Mat3, Pose, Vec3, pow2};
use crate::testing::rational::hulls_meet;
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, moved, pose, v};

#[derive(Debug)]
struct Pair {
    specs: [Spec; 2],
    poses: [Pose; 2],
}

impl Pair {
    /// A pair that is near touching, concentric or anywhere; aligned or rotated; up to a million apart in size. A is
    /// about 2 across.
    fn random(random: &mut Random, round: usize) -> Self {
        let ratio = if random.below(3) == 0 { 10f64.powf(-random.between(0.0, 6.0)) } else { 1.0 };
        let specs = [Spec::random(random, round % KINDS), Spec::random(random, round / KINDS % KINDS).scaled(ratio)];
        let turn_a = [Mat3::identity(), random.rotation(), -random.rotation()][random.below(3)];
        let turn_b = if random.below(3) == 0 { turn_a } else { random.rotation() };
        let pose_a = pose(turn_a, random.on_lattice(2));
        let position = match random.below(8) {
            0 => pose_a.translation(),
            1 => pose_a.apply(&(random.on_lattice(2) / 2.0)),
            2 | 3 => pose_a.apply(&random.in_cube()),
            _ => {
                let dir = if random.0.bool() { random.direction() } else { turn_a.column(random.below(3)).into() };
                let gap =
                    random.between(-1.0, 1.0) * [0.0, 10f64.powf(-random.between(0.0, 14.0))][random.below(4).min(1)];
                specs[0].tip(&pose_a, &dir) + dir * gap - specs[1].tip(&pose(turn_b, Vec3::zeros()), &-dir)
            }
        };
        Self { specs, poses: [pose_a, pose(turn_b, position)] }
    }

    fn with<T>(&self, query: impl FnOnce(PosedConvex, PosedConvex) -> T) -> T {
        let shapes = self.specs.each_ref().map(Spec::convex);
        query(
            PosedConvex { shape: &shapes[0], pose: &self.poses[0] },
            PosedConvex { shape: &shapes[1], pose: &self.poses[1] },
        )
    }

    fn contact(&self) -> Contact {
        self.with(|a, b| pair::contact(a, b, None)).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    fn gap_along(&self, dir: &Vec3) -> f64 {
        dir.dot(&(self.specs[1].tip(&self.poses[1], &-dir) - self.specs[0].tip(&self.poses[0], dir)))
    }

    /// The promised accuracy of a gap, for coordinates of a few units.
    fn tolerance(&self, gap: f64) -> f64 {
        self.specs[0].accuracy(&self.specs[1], gap) + pow2(-46) * 16.0
    }

    fn check_gap(&self, random: &mut Random) -> Contact {
        let found = self.contact();
        let tolerance = self.tolerance(found.gap);
        assert!((found.normal.norm() - 1.0).abs() < 1e-12, "{found:?} {self:?}");
        assert!((self.gap_along(&found.normal) - found.gap).abs() <= tolerance, "{found:?} {self:?}");
        for tilt in [1e-4, 1e-2, 10.0] {
            let dir = (found.normal + random.direction() * tilt).normalize();
            assert!(
                self.gap_along(&dir) <= found.gap + tolerance,
                "{dir:?} {} {found:?} {self:?}",
                self.gap_along(&dir)
            );
        }
        found
    }

    fn check(&self, random: &mut Random) -> Contact {
        let found = self.check_gap(random);
        let tolerance = self.tolerance(found.gap);
        self.with(|a, b| {
            for (body, point) in [(a, found.point_a), (b, found.point_b())] {
                let off =
                    pair::proximity(body, PosedConvex { shape: &Convex::POINT, pose: &Pose::at(&point) }, 1.0).unwrap();
                assert!(off.unwrap().distance <= 30.0 * tolerance.max(1e-9), "{off:?} {found:?} {self:?}");
            }
            let (meets, near) =
                (pair::intersect(a, b).unwrap(), pair::proximity(a, b, f64::INFINITY).unwrap().unwrap());
            assert!((near.distance - found.gap.max(0.0)).abs() <= 2.0 * tolerance, "{near:?} {found:?} {self:?}");
            assert!(((near.points[1] - near.points[0]).norm() - near.distance).abs() <= 1e-12, "{near:?} {self:?}");
            assert!(meets == (found.gap <= 0.0) || found.gap.abs() <= tolerance, "{found:?} {self:?}");
        });
        found
    }
}

#[test]
fn every_contact_proves_itself() {
    let mut random = Random::new(60);
    let hits = (0..20_000).filter(|&round| Pair::random(&mut random, round).check(&mut random).gap <= 0.0).count();
    assert!((8000..16_000).contains(&hits), "{hits}");
}

#[test]
#[ignore = "takes minutes: cargo test --release -- --ignored ten_million"]
fn ten_million_pairs() {
    let run = |seed: u64| {
        let mut random = Random::new(seed);
        for round in 0..5_000_000 {
            let pair = Pair::random(&mut random, round);
            let found = if round % 17 == 0 { pair.check(&mut random) } else { pair.check_gap(&mut random) };
            assert!(found.point_a.iter().all(|x| x.is_finite()));
            if round % 500_000 == 0 {
                println!("{round} pairs of seed {seed}");
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| run(61));
        run(66);
    });
}

#[test]
fn swapping_moving_scaling_and_callback_twins_agree() {
    let mut random = Random::new(62);
    for round in 0..4000 {
        let pair @ Pair { specs: [a, b], poses: [pose_a, pose_b] } = &Pair::random(&mut random, round);
        let gap = pair.contact().gap;
        let agrees = |other: Pair, scale: f64| {
            let tolerance = if scale == 1.0 { &other } else { pair };
            let found = other.contact().gap / scale;
            assert!((found - gap).abs() <= 2.0 * tolerance.tolerance(gap.min(found)), "{found} for {gap}: {other:?}");
        };
        agrees(Pair { specs: [b.clone(), a.clone()], poses: [*pose_b, *pose_a] }, 1.0);
        agrees(Pair { specs: [a.twin(), b.twin()], poses: pair.poses }, 1.0);

        let (turn, shift) = (random.rotation(), random.in_cube() * 5.0);
        let poses = pair.poses.map(|p| pose(turn * p.rotation(), turn * p.translation() + shift));
        agrees(Pair { specs: pair.specs.clone(), poses }, 1.0);

        let scale = pow2([-500, -70, -3, 20, 90][random.below(5)]);
        let poses = pair.poses.map(|p| pose(p.rotation(), p.translation() * scale));
        agrees(Pair { specs: [a.scaled(scale), b.scaled(scale)], poses }, scale);
    }
}

#[test]
fn polytopes_intersect_exactly_as_their_posed_corners_do() {
    let mut random = Random::new(63);
    for round in 0..500 {
        let pair = Pair::random(&mut random, [2, 6][round % 2] + KINDS * [2, 6][round / 2 % 2]);
        pair.with(|a, b| {
            let corners = |body: PosedConvex| {
                body.shape.corners().unwrap().iter().map(|p| body.pose.apply(p)).collect::<Vec<_>>()
            };
            let expected = hulls_meet(&corners(a), &corners(b));
            assert_eq!(pair::intersect(a, b).unwrap(), expected, "{pair:?}");
            assert_eq!(pair::proximity(a, b, f64::INFINITY).unwrap().unwrap().distance == 0.0, expected, "{pair:?}");
        });
    }
}

#[test]
fn manifold_points_lie_on_both_shapes() {
    let mut random = Random::new(64);
    for round in 0..4000 {
        let pair = Pair::random(&mut random, round);
        let contact = pair.contact();
        let max_gap = contact.gap.max(0.0) + [0.0, 0.05][round % 2];
        pair.with(|a, b| {
            let points = manifold::of_contact(a, b, &contact, max_gap).unwrap();
            let slack = 1e-5
                + 30.0 * pair.tolerance(contact.gap)
                + if a.shape.is_custom() || b.shape.is_custom() { 0.01 } else { 0.0 };
            assert!(
                (points[0].gap - contact.gap).abs() < 1e-5 + pair.tolerance(contact.gap),
                "{points:?} {contact:?} {pair:?}"
            );
            for (body, point) in points.iter().flat_map(|p| [(a, p.point_a), (b, p.point_b())]) {
                let off =
                    pair::proximity(body, PosedConvex { shape: &Convex::POINT, pose: &Pose::at(&point) }, 1.0).unwrap();
                assert!(off.unwrap().distance <= slack, "{points:?} {pair:?}");
            }
            assert!(points.iter().all(|point| point.gap <= max_gap && point.gap >= points[0].gap));
        });
    }
}

#[test]
fn resting_shapes_get_the_points_that_hold_them() {
    let lying = Mat3::new(0.0, 0.0, 1.0, 0.0, 1.0, 0.0, -1.0, 0.0, 0.0);
    let on_edge = nalgebra::Rotation3::new(Vec3::x() * std::f64::consts::FRAC_PI_4).into_inner();
    let cube = Spec::Box(v(1, 1, 1));
    let cube_hull = Spec::Hull(cube.convex().corners().unwrap().into());
    for (spec, turn, count, width) in [
        (cube.clone(), Mat3::identity(), 4, 8f64.sqrt()),
        (cube_hull, Mat3::identity(), 4, 8f64.sqrt()),
        (cube.twin(), Mat3::identity(), 4, 8f64.sqrt()),
        (Spec::Box(v(0.1, 0.1, 5)).twin(), Mat3::identity(), 4, 0.08f64.sqrt()),
        (cube, on_edge, 2, 2.0),
        (Spec::Cylinder(1.0, 2.0), Mat3::identity(), 4, 2.0),
        (Spec::Cylinder(1.0, 2.0), lying, 2, 4.0),
        (Spec::Capsule(1.0, 2.0), lying, 2, 4.0),
        (Spec::Cone(1.0, 2.0), Mat3::identity(), 4, 2.0),
        (Spec::Sphere(1.0), lying, 1, 0.0),
        (Spec::Sphere(1.0).twin(), lying, 1, 0.0),
    ] {
        for sunk in [0.0, 0.01] {
            let lift = -spec.tip(&pose(turn, Vec3::zeros()), &-Vec3::z()).z - sunk;
            let pair = Pair {
                specs: [Spec::Box(v(9, 9, 1)), spec.clone()],
                poses: [moved(v(0, 0, -1)), pose(turn, v(1, 2, lift))],
            };
            let points = pair.with(|a, b| manifold::of_contact(a, b, &pair.contact(), 0.0)).unwrap();
            let widest = points.iter().map(|p| (p.point_a - points[0].point_a).norm()).fold(0.0, f64::max);
            assert!(points.len() == count && (widest - width).abs() < 1e-6, "{spec:?}: {points:?}");
            assert!(points.iter().all(|p| (p.gap + sunk).abs() < 1e-7 && (p.normal - Vec3::z()).norm() < 1e-6));
        }
    }
}

#[test]
fn shapes_that_are_far_apart_keep_the_accuracy_of_their_size() {
    let mut random = Random::new(65);
    for round in 0..4000 {
        let mut pair = Pair::random(&mut random, round);
        let away = [1e3, 1e5, 1e8][random.below(3)];
        pair.poses[1] = pose(pair.poses[1].rotation(), random.direction() * away);
        let (found, tolerance) = (pair.contact(), pair.tolerance(0.0).min(4e-9) + pow2(-46) * away);
        assert!((pair.gap_along(&found.normal) - found.gap).abs() <= tolerance, "{found:?} {pair:?}");
    }
}

#[test]
fn shapes_of_no_size_have_a_manifold_anywhere() {
    for spec in [Spec::Sphere(0.0), Spec::Box(Vec3::zeros()), Spec::Cone(0.0, 0.0), Spec::Sphere(0.0).twin()] {
        for (at, gap) in [(0.0, 0.0), (0.0, 1e20), (1e25, 0.0), (1.0, 0.5)] {
            let pair = Pair { specs: [spec.clone(), spec.clone()], poses: [0.0, gap].map(|z| moved(v(at, at, z))) };
            let points = pair.with(|a, b| manifold::of_contact(a, b, &pair.contact(), gap)).unwrap();
            assert_eq!((points.len(), points[0].point_a, points[0].gap), (1, v(at, at, 0), gap), "{pair:?}");
        }
    }
}
