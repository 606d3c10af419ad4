//! A compound against its children together, and against the solid of their union.

use super::signed_distance::alone;
use crate::check::{self, CheckOptions, ClashKind};
use crate::convex::Convex;
use crate::describe;
use crate::math::{Motion, Pose, Ray, Vec3};
use crate::motion::{self, CastOptions, Moving, MovingPair};
use crate::query::raycast::Target;
use crate::query::{self, solids};
use crate::runtime::context::Context;
use crate::runtime::error::ErrorKind;
use crate::shape::{Compound, PosedShape, Shape};
use crate::testing::blocks::Blocks;
use crate::testing::meshes::{cuboid, flipped, mesh, sphere};
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, moved, pose, v};
use std::sync::Arc;

type Children = Vec<(Arc<Shape>, Pose)>;

fn compound(children: &[(Arc<Shape>, Pose)]) -> Shape {
    Shape::Compound(Box::new(Compound::new(children).unwrap()))
}

fn any_shape(random: &mut Random) -> Shape {
    match random.below(KINDS + 3) {
        KINDS => mesh(&sphere(1.0, 4)).into(),
        kind if kind > KINDS => mesh(&cuboid(v(-1, -0.5, 0), v(0.5, 1, 1), 2)).into(),
        kind => Spec::random(random, kind).shape(),
    }
}

fn children(random: &mut Random) -> Children {
    (0..1 + random.below(7)).map(|_| (Arc::new(any_shape(random)), random.pose(2.5))).collect()
}

/// The least of some answers, with its child. Ties go to the first.
fn least<T>(
    children: &Children,
    outer: &Pose,
    ask: impl Fn(PosedShape) -> Option<(f64, T)>,
) -> Option<(f64, usize, T)> {
    let of = |(at, (shape, pose)): (usize, &(Arc<Shape>, Pose))| {
        ask(PosedShape { shape, pose: &outer.carrying(pose) }).map(|(key, rest)| (key, at, rest))
    };
    children.iter().enumerate().filter_map(of).reduce(|old, new| if new.0 < old.0 { new } else { old })
}

#[test]
fn a_compound_answers_as_its_children_do_together() {
    let (mut random, context, far) = (Random::new(236), &Context::default(), f64::INFINITY);
    for round in 0..600 {
        let (own, outer, other_pose) = (children(&mut random), random.pose(1.0), random.pose(4.0));
        let other = if round % 4 == 0 { compound(&children(&mut random)) } else { any_shape(&mut random) };
        let shape = compound(&own);
        let (a, b) = (PosedShape { shape: &shape, pose: &outer }, PosedShape { shape: &other, pose: &other_pose });
        let traced = |key: f64, piece: Option<u32>| {
            let (child, triangle) = shape.compound().unwrap().locate(piece.unwrap()).unwrap();
            (key, child, triangle)
        };
        for measure in [query::cancellable_distance, solids::distance] {
            let ask =
                |a: PosedShape| measure(a, b, far, context).unwrap().map(|near| (near.distance, near.triangles[0]));
            let (found, expected) =
                (ask(a).map(|found| traced(found.0, found.1)).unwrap(), least(&own, &outer, ask).unwrap());
            assert!((found.0 - expected.0).abs() < 1e-8 && found.1 == expected.1, "{round}: {found:?} {expected:?}");
        }
        assert_eq!(
            query::intersect(b, a).unwrap(),
            least(&own, &outer, |a| query::intersect(b, a).unwrap().then_some((0.0, ()))).is_some()
        );

        let (point, dir, t_min) = (random.in_cube() * 3.0, random.direction(), [0.0, 1.0][round % 2]);
        let cast = |at: PosedShape| {
            let hit = Target::new(at.shape, Some(at.pose)).unwrap().cast_after(&Ray::in_range(point, dir), t_min, far);
            hit.unwrap().map(|hit| (hit.t, hit.triangle.map(|triangle| triangle.0)))
        };
        assert_eq!(cast(a).map(|hit| traced(hit.0, hit.1)), least(&own, &outer, cast));
        let height = |at: PosedShape| at.support(&dir).unwrap().map(|tip| (-dir.dot(&tip), ()));
        assert_eq!(height(a).unwrap().0, least(&own, &outer, height).unwrap().0);
        let sphere = a.bounding_sphere().unwrap().unwrap();
        assert!(-height(a).unwrap().0 <= sphere.centre.dot(&dir) + sphere.radius + 1e-12);

        let (found, of_leaves) =
            (alone(a, &point, far).distance, least(&own, &outer, |a| Some((alone(a, &point, far).distance, ()))));
        assert!(found == of_leaves.unwrap().0 || found < of_leaves.unwrap().0 && found < 0.0);
        assert_eq!(found <= 0.0, query::contains(a, &point).unwrap());
    }
}

#[test]
fn a_cast_of_a_compound_is_never_late_and_stops_at_the_margin() {
    let (mut random, context) = (Random::new(237), &Context::default());
    let mut hits = 0;
    for round in 0..200 {
        let other = if round % 3 == 0 { compound(&children(&mut random)) } else { any_shape(&mut random) };
        let (shapes, margin) = ([other, compound(&children(&mut random))], [0.0, 0.1][round % 2]);
        let mut place = |at: Vec3| pose(random.rotation(), at + random.in_cube());
        let ends = [[v(0, 0, 0); 2], [v(-9, 0, 0), v(round as f64 % 9.0 - 4.0, 3, 0)]].map(|ends| ends.map(&mut place));
        let motions = ends.map(|[start, end]| Motion::new(&start, &end).unwrap());
        MovingPair::with([0, 1].map(|side| Moving { shape: &shapes[side], motion: &motions[side] }), |pair| {
            let options = CastOptions { margin, from_contact: (round % 4 == 2).then_some(0.0), takes_solids: false };
            let impact = motion::cast(pair, &options, 1.0, context).unwrap().impact;
            let gap = |time: f64| pair.closest(time, f64::INFINITY, context).unwrap().unwrap().distance;
            if gap(0.0) > margin {
                let end = impact.map_or(1.0, |impact| impact.time);
                assert!((0..40).all(|step| gap(end * f64::from(step) / 40.0) > margin), "{round}");
                assert!(impact.is_none_or(|impact| gap(end) <= 1.01 * margin + 1e-6 && impact.triangles[1].is_some()));
                hits += usize::from(impact.is_some());
            }
        });
    }
    assert!((40..190).contains(&hits), "{hits}");
}

#[test]
fn the_depth_of_a_compound_is_that_of_the_union() {
    let (mut random, context) = (Random::new(238), &Context::default());
    let options = CheckOptions { tolerance: 0.01, clearance: 1.0, kinds_only: false };
    for round in 0..150 {
        let blocks = Blocks::random(&mut random, 5, 5);
        let of_shell = |(at, shell): (usize, Vec<_>)| {
            let child: Shape = match (at + round) % 3 * (round % 2) {
                0 => Convex::hull(shell.as_flattened()).unwrap().into(),
                1 => mesh(&flipped(&shell)).into(),
                _ => mesh(&shell).into(),
            };
            (Arc::new(child), Pose::IDENTITY)
        };
        let shells = blocks.shells(&mut random);
        let all_faces = Shape::from(mesh(&shells.concat()));
        let own: Children = shells.into_iter().enumerate().map(of_shell).collect();
        let (union, skin) =
            (compound(&[(Arc::new(compound(&own)), Pose::IDENTITY)]), Shape::from(mesh(&blocks.skin())));
        let probe = Shape::from(mesh(&cuboid(v(0, 0, 0), v(0.2, 0.4, 1.3), 1)));
        let b = PosedShape { shape: &probe, pose: &pose(random.rotation(), (random.in_cube() * 2.0).add_scalar(2.5)) };
        let point = b.pose.translation();
        let [found, expected] = [&union, &skin].map(|shape| {
            let a = PosedShape { shape, pose: &Pose::IDENTITY };
            let volume = describe::common(a, b, context).unwrap().map_or(0.0, |common| common.volume);
            (check::check(a, b, &options, context).unwrap(), volume, alone(a, &point, f64::INFINITY).distance)
        });
        assert!((found.1 - expected.1).abs() < 1e-9 && (found.2 - expected.2).abs() < 2e-6 * 5.0, "{round}");
        assert_eq!(found.0.map(|found| found.kind), expected.0.map(|found| found.kind), "{round}");
        if let (Some(found), Some(expected)) = (found.0, expected.0) {
            let slack = found.gap_error.max(expected.gap_error);
            assert!((found.gap - expected.gap).abs() <= slack, "{round}: {found:?} {expected:?}");
            // As in a mesh of several shells, a buried face is part of the surface.
            let is_clear = !query::intersect(PosedShape { shape: &all_faces, pose: &Pose::IDENTITY }, b).unwrap();
            assert_eq!(found.is_contained(), expected.is_contained() && is_clear, "{round}");
        }
    }
}

#[test]
fn layers_that_are_each_within_the_tolerance_clash_together() {
    let layer = Arc::new(Shape::from(Convex::cuboid(v(5, 5, 0.05)).unwrap()));
    let stack =
        compound(&(0..10).map(|at| (layer.clone(), moved(v(0, 0, -0.05 - 0.1 * f64::from(at))))).collect::<Vec<_>>());
    let pin = Shape::from(Convex::cylinder(0.04, 1.0).unwrap());
    let options = CheckOptions { tolerance: 0.1, ..CheckOptions::default() };
    let sunk = moved(v(0, 0, 0.7));
    let [a, b] = [(&stack, &Pose::IDENTITY), (&pin, &sunk)].map(|(shape, pose)| PosedShape { shape, pose });
    let found = check::check(a, b, &options, &Context::default()).unwrap().unwrap();
    assert!(found.kind == ClashKind::Clash && (found.depth - 0.3).abs() < 0.03, "{found:?}");
}

#[test]
fn nesting_past_the_limits_is_refused() {
    for (width, most) in [(1, 32), (1100, 1)] {
        let mut shape = Arc::new(Shape::from(Convex::POINT));
        for _ in 0..most {
            shape = Arc::new(compound(&vec![(shape, Pose::IDENTITY); width]));
        }
        assert_eq!(Compound::new(&vec![(shape, Pose::IDENTITY); width]).err().unwrap().kind(), ErrorKind::Limit);
    }
}

#[test]
fn the_cavities_of_one_child_are_not_read_with_the_shells_of_another() {
    let cube = |half: f64| cuboid(Vec3::repeat(-half), Vec3::repeat(half), 1);
    let hollow = |outer: f64, inner: f64| Shape::from(mesh(&[cube(outer), flipped(&cube(inner))].concat()));
    let all = Shape::from(mesh(&cube(20.0)));
    let cases =
        [(hollow(8.0, 4.0), 7488.0, 4.0), (hollow(5.0, 4.0), 7488.0, 4.0), (mesh(&cube(5.0)).into(), 8000.0, -10.0)];
    for (inner, volume, at_centre) in cases {
        let shape = compound(&[hollow(10.0, 5.0), inner].map(|shape| (Arc::new(shape), Pose::IDENTITY)));
        let [a, b] = [&shape, &all].map(|shape| PosedShape { shape, pose: &Pose::IDENTITY });
        let found = describe::common(a, b, &Context::default()).unwrap().unwrap().volume;
        assert!((found - volume).abs() < 1e-6, "{found} {volume}");
        assert!((alone(a, &Vec3::zeros(), f64::INFINITY).distance - at_centre).abs() < 1e-4);
    }
}

#[test]
fn a_flat_end_that_an_arc_runs_into_is_buried_whole() {
    let (cutter, block) = (Spec::BullNose(6.0, 15.0, 2.0).shape(), Spec::Box(v(9, 9, 9)).shape());
    let shape = compound(&[(Arc::new(cutter), moved(v(0, 0, 15))), (Arc::new(block), moved(v(0, 0, -9)))]);
    let found = alone(PosedShape { shape: &shape, pose: &Pose::IDENTITY }, &Vec3::zeros(), f64::INFINITY);
    assert!((found.distance + 4.0).abs() < 0.006, "{found:?}");
}

#[test]
fn a_sunk_compound_is_not_caught_at_its_own_seams() {
    let half = Arc::new(Spec::Cylinder(1.0, 3.0).shape());
    let rod = compound(&[-3, 3].map(|z| (half.clone(), moved(v(0, 0, z)))));
    let (plate, rest) = (Spec::Box(v(9, 9, 1)).shape(), Motion::resting(&Pose::IDENTITY));
    let pulled = Motion::sliding(&moved(v(0, 0, -3)), &v(0, 0, 9));
    let options = CastOptions { from_contact: Some(0.0), ..CastOptions::default() };
    let shapes = [Moving { shape: &plate, motion: &rest }, Moving { shape: &rod, motion: &pulled }];
    let outcome = MovingPair::with(shapes, |pair| motion::cast(pair, &options, 1.0, &Context::default())).unwrap();
    assert!(outcome.impact.is_none() && outcome.sunk.is_some(), "{outcome:?}");
}
