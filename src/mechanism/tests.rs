//! Tests of mechanisms, against dense sampling with kinematics of their own, and against closed forms.

use super::*;
use crate::convex::Convex;
use crate::math::{Motion, Vec3};
use crate::query::solids;
use crate::runtime::parallel::ThreadConfig;
use crate::runtime::simd::on_each_level;
use crate::testing::meshes::{cuboid, lathed, mesh, sphere};
use crate::testing::{Random, moved, pose, v};
use crate::world::{BodyPair, BroadPhase, DEFAULT_MAX_PAIRS};
use nalgebra::{Rotation3, Unit};
use std::f64::consts::{PI, TAU};

struct Rig {
    shapes: Vec<Arc<Shape>>,
    poses: Vec<Pose>,
    joints: Vec<Joint>,
    links: Vec<Link>,
}

fn turned(axis: Vec3, angle: f64, origin: Vec3) -> Pose {
    pose(Rotation3::from_axis_angle(&Unit::new_normalize(axis), angle).into_inner(), origin)
}

fn block(min: Vec3, max: Vec3) -> Shape {
    mesh(&cuboid(min, max, 2)).into()
}

fn hinge(axis: Vec3, at: Vec3) -> Joint {
    Joint { kind: JointKind::Revolute { axis, pitch: 0.0 }, parent: None, origin: moved(at) }
}

impl Rig {
    /// The last body is on the joint.
    fn simple(shapes: Vec<Shape>, joint: Joint) -> Self {
        let links = vec![Link { body: shapes.len() as u32 - 1, joint: 0, offset: Pose::IDENTITY }];
        let poses = vec![Pose::IDENTITY; shapes.len()];
        Self { shapes: shapes.into_iter().map(Arc::new).collect(), poses, joints: vec![joint], links }
    }

    fn random(random: &mut Random) -> Self {
        let mut rig = Self { shapes: Vec::new(), poses: Vec::new(), joints: Vec::new(), links: Vec::new() };
        for at in 0..1 + random.below(4) {
            let axis = [random.direction(), Vec3::z()][random.below(2)];
            let kind = match random.below(7) {
                0 | 1 => JointKind::Prismatic { axis },
                2 => JointKind::Free,
                kind => JointKind::Revolute { axis, pitch: if kind == 3 { 0.2 } else { 0.0 } },
            };
            let rotation = [Pose::IDENTITY.rotation(), random.rotation(), -random.rotation()][random.below(3)];
            let origin = pose(rotation, random.direction() * 1.5);
            rig.joints.push(Joint { kind, parent: random.below(at + 1).checked_sub(1), origin });
            let offset = pose(random.rotation(), random.direction() * 0.8);
            rig.links.push(Link { body: at as u32, joint: at, offset });
        }
        for _ in 0..rig.joints.len() + 3 {
            let half = random.in_cube().abs().add_scalar(0.02) * 0.7;
            rig.shapes.push(Arc::new(match random.below(6) {
                0 => Convex::cuboid(half).unwrap().into(),
                1 => Convex::cylinder(half.x, half.y).unwrap().into(),
                2 => Convex::capsule(half.x / 2.0, half.y).unwrap().into(),
                3 => mesh(&sphere(half.x, 4)).into(),
                _ => block(-half, half),
            }));
            rig.poses.push(pose(random.rotation(), random.in_cube() * 2.0));
        }
        rig
    }

    fn mechanism(&self) -> Result<Mechanism> {
        let mut world = World::new(BroadPhase::Auto, DEFAULT_MAX_PAIRS);
        self.shapes.iter().zip(&self.poses).for_each(|(shape, pose)| _ = world.add(shape.clone(), pose).unwrap());
        Mechanism::new(&world, self.joints.clone(), &self.links)
    }

    fn random_state(&self, random: &mut Random, turns: f64) -> Vec<f64> {
        let values = self.joints.iter().flat_map(|joint| match joint.kind {
            JointKind::Revolute { .. } => vec![random.between(-turns, turns)],
            JointKind::Prismatic { .. } => vec![random.between(-2.0, 2.0)],
            JointKind::Free => pose(random.rotation(), random.in_cube()).rows().concat(),
        });
        values.collect()
    }

    fn poses_at(&self, states: &[Vec<f64>], time: f64) -> Vec<Pose> {
        let step = (time as usize).min(states.len() - 2);
        let (time, mut at, mut frames) = (time - step as f64, 0, Vec::<Pose>::new());
        for joint in &self.joints {
            let [from, to] = [&states[step][at..], &states[step + 1][at..]];
            let value = from[0] + (to[0] - from[0]) * time;
            let given =
                |values: &[f64]| Pose::new(&[0, 4, 8].map(|row| values[row..][..4].try_into().unwrap())).unwrap();
            let (own, width) = match joint.kind {
                JointKind::Revolute { axis, pitch } => (turned(axis, value, axis * pitch * value), 1),
                JointKind::Prismatic { axis } => (moved(axis * value), 1),
                JointKind::Free => (Motion::new(&given(from), &given(to)).unwrap().at(time), 12),
            };
            let parent = joint.parent.map_or(Pose::IDENTITY, |parent| frames[parent]);
            frames.push(parent.after(&joint.origin).unwrap().after(&own).unwrap());
            at += width;
        }
        let mut poses = self.poses.clone();
        self.links.iter().for_each(|link| poses[link.body as usize] = frames[link.joint].after(&link.offset).unwrap());
        poses
    }

    fn distances(&self, states: &[Vec<f64>], time: f64) -> Vec<(BodyPair, f64)> {
        let (poses, count) = (self.poses_at(states, time), self.shapes.len());
        let pairs = (0..self.links.len()).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
        let distance = |pair: [usize; 2]| {
            let [a, b] = pair.map(|at| PosedShape { shape: &self.shapes[at], pose: &poses[at] });
            (
                pair.map(|at| at as u32),
                solids::distance(a, b, f64::INFINITY, &Context::default()).unwrap().unwrap().distance,
            )
        };
        pairs.map(distance).collect()
    }
}

fn path<'a>(mechanism: &'a Mechanism, values: &'a [f64], tolerance: Option<f64>) -> Path<'a> {
    let mut states = States::new(mechanism, values, values.len() / mechanism.width(), true).unwrap();
    tolerance.into_iter().for_each(|tolerance| states.keep_contacts(0.0, tolerance, &Context::default()).unwrap());
    Path::new(states).unwrap()
}

#[test]
fn every_query_agrees_with_dense_sampling() {
    let (mut random, context, mut counts) = (Random::new(220), Context::default(), [0; 3]);
    for case in 0..90 {
        let (rig, margin) = (Rig::random(&mut random), [0.0, 0.05, 0.002][case % 3]);
        let states: Vec<_> =
            (0..2 + case % 2).map(|_| rig.random_state(&mut random, [1.0, 3.0, 9.0][case % 5 % 3])).collect();
        let (mechanism, values, end) = (rig.mechanism().unwrap(), states.concat(), (states.len() - 1) as f64);
        let path = path(&mechanism, &values, None);
        let (hit, least, meetings) = on_each_level(|| {
            let least = path.clearance(0.001, &context).unwrap().unwrap();
            (path.cast(margin, &context).unwrap(), least, path.meetings(margin, &context).unwrap())
        });
        let of = |pair: BodyPair, time: f64| rig.distances(&states, time).iter().find(|d| d.0 == pair).unwrap().1;
        assert!((of(least.pair, least.time) - least.distance).abs() < 1e-8, "case {case}");
        assert_eq!(hit.map(|hit| hit.time), meetings.first().map(|first| first.times[0]), "case {case}");
        if let Some(hit) = hit {
            assert!((of(hit.pair, hit.time) - hit.distance).abs() < 1e-8, "case {case}");
            assert!(hit.distance <= 1.01 * margin + 1e-8, "case {case}: {hit:?}");
            assert!(((hit.points[1] - hit.points[0]).norm() - hit.distance).abs() < 1e-8, "case {case}");
        }
        for Meeting { pair, times } in &meetings {
            assert!(times.iter().all(|&time| of(*pair, time) <= 1.01 * margin + 1e-5), "case {case}: {times:?}");
        }
        for time in (0..=200).map(|n| end * f64::from(n) / 200.0) {
            for (pair, distance) in rig.distances(&states, time) {
                assert!(distance >= least.distance - 0.001, "case {case}: {distance} at {time}, but {least:?}");
                let is_listed = meetings.iter().any(|m| m.pair == pair && m.times[0] <= time && time <= m.times[1]);
                assert!(distance > margin || is_listed, "case {case}: {pair:?} at {time}");
            }
        }
        let within = States::new(&mechanism, &values, states.len(), false).unwrap().within(0.3, &context).unwrap();
        for (at, is_within) in within.into_iter().enumerate() {
            assert_eq!(is_within, rig.distances(&states, at as f64).iter().any(|d| d.1 <= 0.3), "case {case}");
            let (found, expected) = (mechanism.pose(&states[at], 0).unwrap(), rig.poses_at(&states, at as f64)[0]);
            assert!((found.apply(&v(1, 2, 3)) - expected.apply(&v(1, 2, 3))).norm() < 1e-12);
        }
        counts[hit.map_or(0, |hit| 1 + usize::from(hit.time > 0.0))] += 1;
    }
    assert!(counts[0] > 10 && counts[2] > 20, "{counts:?}");
}

#[test]
fn an_arm_meets_a_post_once_in_each_turn_at_any_angle_and_on_any_threads() {
    let shapes = vec![Convex::sphere(0.5).unwrap().into(), Convex::sphere(0.5).unwrap().into()];
    let mut rig = Rig::simple(shapes, hinge(Vec3::z(), Vec3::zeros()));
    (rig.poses[0], rig.links[0].offset) = (moved(v(0, 3, 0)), moved(v(3, 0, 0)));
    let (mechanism, half) = (rig.mechanism().unwrap(), 2.0 * (1.0f64 / 6.0).asin());
    for start in [0.0, 1e6 * TAU] {
        let values = [start, start + 10.0 * TAU];
        let on = |threads: usize| {
            let (path, threads) = (path(&mechanism, &values, None), ThreadConfig::new(threads, None).unwrap());
            Context::run(threads, None, |context| Ok((path.cast(0.0, context)?, path.meetings(0.0, context)?))).unwrap()
        };
        let (hit, meetings) = on(1);
        assert_eq!(on(3), (hit, meetings.clone()));
        assert_eq!(meetings.len(), 10);
        for (meeting, turn) in meetings.iter().zip(0..) {
            let angles = meeting.times.map(|time| time * 10.0 * TAU - f64::from(turn) * TAU - PI / 2.0);
            assert!((angles[0] + half).abs() < 1e-6 && (angles[1] - half).abs() < 1e-6, "{angles:?}");
        }
    }
}

#[test]
fn a_body_inside_another_is_within_any_margin() {
    let rig = Rig::simple(
        vec![block(v(-9, -9, -9), v(9, 9, 9)), block(v(1, 0, 0), v(2, 1, 1))],
        hinge(Vec3::z(), v(0, 0, 0)),
    );
    let (mechanism, context) = (rig.mechanism().unwrap(), Context::default());
    let path = path(&mechanism, &[0.0, 3.0], None);
    assert_eq!(path.cast(0.0, &context).unwrap().map(|hit| (hit.time, hit.distance)), Some((0.0, 0.0)));
    assert_eq!(path.meetings(0.0, &context).unwrap(), [Meeting { pair: [0, 1], times: [0.0, 1.0] }]);
    assert_eq!(path.states.within(0.0, &context).unwrap(), [true; 2]);
}

#[test]
fn a_shaft_may_turn_in_its_bush_until_its_collar_lands() {
    let tube = |outline: &[(f64, f64)]| Shape::from(mesh(&lathed(outline, 24)).with_deflection(0.01));
    let bush = tube(&[(1.0, 0.0), (2.0, 0.0), (2.0, 2.0), (1.0, 2.0)]);
    let shaft = tube(&[(0.0, -3.0), (1.0, -3.0), (1.0, 3.0), (1.6, 3.0), (1.6, 4.0), (0.0, 4.0)]);
    let screw = Joint { kind: JointKind::Revolute { axis: Vec3::z(), pitch: -0.1 }, ..hinge(Vec3::z(), Vec3::zeros()) };
    let (mechanism, context) = (Rig::simple(vec![bush, shaft], screw).mechanism().unwrap(), Context::default());
    assert_eq!(path(&mechanism, &[0.0, 9.0], None).cast(0.0, &context).unwrap().unwrap().time, 0.0);
    assert_eq!(path(&mechanism, &[0.0, 9.0], Some(0.0)).cast(0.0, &context).unwrap(), None);

    let down_and_up = path(&mechanism, &[0.0, 13.0, 0.0], Some(0.0));
    let hit = down_and_up.cast(0.0, &context).unwrap().unwrap();
    assert!((hit.time * 13.0 - 10.0).abs() < 0.21 && (hit.points[0].z - 2.0).abs() < 0.021, "{hit:?}");
    let [meeting] = down_and_up.meetings(0.0, &context).unwrap()[..] else { panic!("they meet once") };
    assert!(meeting.times[0] == hit.time && ((2.0 - meeting.times[1]) * 13.0 - 10.1).abs() < 0.2, "{meeting:?}");
    assert_eq!(down_and_up.states.within(0.0, &context).unwrap(), [false, true, false]);
    assert_eq!(down_and_up.clearance(0.01, &context).unwrap(), None);
}

#[test]
fn only_a_pair_that_starts_where_a_cast_may_stop_is_in_contact() {
    let slide = Joint { kind: JointKind::Prismatic { axis: Vec3::x() }, ..hinge(Vec3::z(), Vec3::zeros()) };
    let blocks = vec![block(v(-1, 0, 0), v(0, 1, 1)), block(v(0, 0, 0), v(1, 1, 1))];
    let (mechanism, context) = (Rig::simple(blocks, slide).mechanism().unwrap(), Context::default());
    for (start, is_stopped) in [(1.0009, false), (1.002, true), (1.009, true)] {
        let values = [start, 0.5];
        let mut states = States::new(&mechanism, &values, 2, true).unwrap();
        states.keep_contacts(1.0, 0.0, &context).unwrap();
        assert_eq!(Path::new(states).unwrap().cast(1.0, &context).unwrap().is_some(), is_stopped, "{start}");
    }
}

#[test]
fn a_bad_linkage_or_state_is_refused_by_its_index() {
    let fresh = || Rig::simple(vec![block(v(0, 0, 0), v(1, 1, 1))], hinge(Vec3::z(), Vec3::zeros()));
    let fault = |change: &dyn Fn(&mut Rig)| {
        let mut rig = fresh();
        change(&mut rig);
        rig.mechanism().err().unwrap().to_string()
    };
    assert!(fault(&|rig| rig.joints[0].parent = Some(0)).starts_with("joints[0]: parent: is 0"));
    assert!(fault(&|rig| rig.links[0].body = 7).starts_with("links[0]: body:"));
    assert!(fault(&|rig| rig.links[0].joint = 1).starts_with("links[0]: joint:"));
    assert_eq!(fault(&|rig| rig.links.push(rig.links[0])), "links[1]: body: 0 is on links[0] already");
    let chain = |rig: &mut Rig| (0..1024).for_each(|at| rig.joints.push(Joint { parent: Some(at), ..rig.joints[0] }));
    assert!(fault(&chain).starts_with("joints[1024]: ends a chain"));

    let mechanism = fresh().mechanism().unwrap();
    let fault = |values: &[f64]| States::new(&mechanism, values, 2, true).err().unwrap().to_string();
    assert!(fault(&[0.0, f64::NAN]).starts_with("states[1]: joints[0]:"));
    assert!(fault(&[0.0, 1e9]).starts_with("states[1]: joints[0]: turns by"));
}
