//! Tests of casts, slides and depenetration in a world.

use super::*;
use crate::math::Motion;
use crate::motion::{self, Moving, MovingPair};

#[test]
fn a_cast_through_a_world_is_the_first_of_those_on_its_bodies() {
    let (mut random, mut model, shapes, mut worlds) = (Random::new(65), Model::default(), shapes(), [new_world()]);
    (0..200).for_each(|_| model.change(&mut worlds, &shapes, &mut random));
    let (view, mut hits) = (worlds[0].view(ALL).unwrap(), 0);
    for case in 0..200 {
        let (start, turn) = (pose(random.rotation(), random.in_cube() * 8.0), random.rotation());
        let end = pose(if case % 2 == 0 { turn } else { start.rotation() }, random.in_cube() * 6.0);
        let moving = Moving { shape: &shapes[case % shapes.len()], motion: &Motion::new(&start, &end).unwrap() };
        let options = motion::CastOptions {
            margin: [0.0, 0.2][case / 2 % 2],
            from_contact: (case % 3 == 0).then_some(0.0),
            takes_solids: false,
        };
        let alone = |(&id, body): (&BodyId, &(Arc<Shape>, Pose, BodyOptions))| {
            let resting = Moving { shape: &body.0, motion: &Motion::resting(&body.1) };
            let outcome =
                MovingPair::with([resting, moving], |pair| motion::cast(pair, &options, 1.0, &Context::default()));
            Some((id, outcome.unwrap().impact.filter(|_| body.2.is_enabled)?))
        };
        let expected = model.bodies.iter().filter_map(alone).min_by(|a, b| a.1.time.total_cmp(&b.1.time));
        assert_eq!(view.cast(moving, &options, &Context::default()).unwrap().0, expected, "case {case}");
        hits += usize::from(expected.is_some_and(|hit| hit.1.time > 0.0));
    }
    assert!(hits > 50, "{hits}");
}

/// Walls of no thickness from -4 to 4, with stairs, a spike, a pillar, and a partition that joins a wall at a sharp
/// angle.
fn room() -> World {
    let stairs =
        (0..6).flat_map(|n| cuboid(v(1.0 + 0.5 * f64::from(n), -4, -4), v(4, -1, 0.3 * f64::from(n) - 3.7), 1));
    let partition = [[v(-4, 4, -4), v(2, 3, -4), v(2, 3, 4)], [v(-4, 4, -4), v(2, 3, 4), v(-4, 4, 4)]];
    let meshes = [cuboid(v(-4, -4, -4), v(4, 4, 4), 3), stairs.collect(), partition.to_vec()];
    let spike = Convex::hull(&[v(-4, -4, -4), v(-3, -4, -4), v(-4, -3, -4), v(-1, -1, -1)]);
    let mut world = new_world();
    for shape in meshes.iter().map(|triangles| Shape::from(mesh(triangles))).chain([spike.unwrap().into()]) {
        world.add(Arc::new(shape), &Pose::IDENTITY).unwrap();
    }
    world.add(Arc::new(Convex::cylinder(0.4, 4.0).unwrap().into()), &moved(v(-2, 1, 0))).unwrap();
    world
}

fn wander(shape: &Shape, margin: f64, steps: usize) {
    let (world, mut random, options) =
        (room(), Random::new(66), motion::CastOptions { margin, from_contact: None, takes_solids: false });
    let (view, mut trail, mut touches) = (world.view(ALL).unwrap(), vec![Pose::IDENTITY], 0);
    let mut heading = Vec3::zeros();
    for step in 0..steps {
        if step % 25 == 0 {
            heading = (random.direction() - Vec3::z() * 0.3) * [1e-4, 0.1, 0.5, 30.0][random.below(4)];
        }
        let start = trail[step];
        let Slide { pose: end, impacts, .. } =
            view.slide(PosedShape { shape, pose: &start }, &heading, &options, &Context::default()).unwrap();
        let (at, posed) = (end.translation(), PosedShape { shape, pose: &end });
        let is_under_stairs = at.x > 1.0 && at.y < -1.0 && at.z < 0.6 * (at.x - 1.0) - 4.0;
        assert!(at.amax() < 4.0 && !is_under_stairs, "step {step}: {at}");
        assert!(view.nearest(posed, 0.98 * margin).unwrap().is_none(), "step {step}: {at}");
        assert!((at - start.translation()).norm() <= heading.norm() + 4.0 * margin);
        // The shape is not stuck if it can retrace its last leg, which is from its last impact or from its start.
        if impacts.len() == 1 && impacts[0].1.time > 0.0 || impacts.is_empty() {
            let from = start.translation() + heading * impacts.first().map_or(0.0, |first| first.1.time);
            let back = view.slide(posed, &(from - at), &options, &Context::default()).unwrap().pose.translation();
            assert!((back - from).norm() <= 4.0 * margin, "step {step}: {at}");
        } else if step % 8 == 0 {
            let escapes = |dir: Vec3| {
                (view.slide(posed, &dir, &options, &Context::default()).unwrap().pose.translation() - at).norm() > 0.05
            };
            assert!((0..6).any(|n| escapes(Vec3::ith(n / 2, [-0.5, 0.5][n % 2]))), "step {step}: {at}");
        }
        touches += impacts.len();
        trail.push(end);
    }
    assert!(touches > steps / 2);
}

#[test]
fn a_capsule_wanders_a_closed_room_and_never_leaves_it_enters_a_wall_or_sticks() {
    wander(&Convex::capsule(0.3, 0.5).unwrap().into(), 0.01, 100_000);
}

#[test]
fn a_cylinder_and_a_mesh_wander_a_closed_room_too() {
    wander(&Convex::cylinder(0.3, 0.5).unwrap().into(), 0.01, 3000);
    wander(&cube(), 0.001, 1500);
}

#[test]
fn a_slide_follows_a_floor_then_a_crease_and_ends_in_the_corner() {
    let (world, ball) = (room(), Shape::from(Convex::sphere(0.5).unwrap()));
    for margin in [0.0, 0.1] {
        let slide = |shift: Vec3| {
            let start = PosedShape { shape: &ball, pose: &moved(v(1, 0, 0)) };
            let Slide { pose: end, impacts, .. } = world
                .view(ALL)
                .unwrap()
                .slide(
                    start,
                    &shift,
                    &motion::CastOptions { margin, from_contact: None, takes_solids: false },
                    &Context::default(),
                )
                .unwrap();
            (end.translation(), impacts.len())
        };
        let top = 3.5 - margin;
        for (shift, expected, touches) in
            [(v(1, 0, 9), v(2, 0, top), 1), (v(4, -1, 9), v(top, -1, top), 2), (v(9, -9, 20), v(top, -top, top), 3)]
        {
            let (end, impacts) = slide(shift);
            assert!((end - expected).norm() < 1e-6 + margin / 100.0 && impacts == touches, "{end} {impacts}");
        }
    }
}

#[test]
fn the_seams_of_a_tiled_floor_stop_nothing() {
    let (mut world, cube) = (new_world(), cube());
    (0..9).for_each(|x| drop(world.add(cube.clone(), &moved(v(x, -0.5, -1)))));
    for (shape, height) in [(Arc::new(Convex::sphere(0.5).unwrap().into()), 0.5), (cube, 0.0)] {
        for margin in [0.0, 0.01] {
            let (start, options) = (
                moved(v(0.5, 0, height + margin)),
                motion::CastOptions { margin, from_contact: None, takes_solids: false },
            );
            let Slide { pose: end, impacts, .. } = world
                .view(ALL)
                .unwrap()
                .slide(PosedShape { shape: &shape, pose: &start }, &v(7, 0, -1), &options, &Context::default())
                .unwrap();
            assert!(
                (end.translation() - v(7.5, 0, height + margin)).norm() < 1e-7 && impacts.len() == 1,
                "{end:?} {impacts:?}"
            );
        }
    }
}

#[test]
fn a_shape_is_pushed_free_by_a_short_translation() {
    let (world, mut random, mut pushes) = (room(), Random::new(67), 0);
    let (view, shapes) = (
        world.view(ALL).unwrap(),
        [Convex::capsule(0.3, 0.3), Convex::cuboid(v(0.3, 0.3, 0.3)), Convex::cone(0.3, 0.3)],
    );
    let shapes = shapes.map(|shape| Shape::from(shape.unwrap()));
    for case in 0..3000 {
        let (shape, margin, free) =
            (&shapes[case % 3], [0.0, 0.02][case % 2], pose(random.rotation(), random.in_cube() * 3.7));
        let is_free = |pose: &Pose| view.nearest(PosedShape { shape, pose }, margin).unwrap().is_none();
        let sunk = free.moved_to(&(free.translation() + random.direction() * 0.15));
        if is_free(&free) {
            let pushed = view.push_free(PosedShape { shape, pose: &sunk }, margin).unwrap();
            assert_eq!(pushed.is_none(), is_free(&sunk));
            let distance = pushed.map_or(0.0, |pushed| (pushed.translation() - sunk.translation()).norm());
            assert!(pushed.is_none_or(|pushed| is_free(&pushed)) && distance < 0.3, "case {case}: {distance}");
            pushes += usize::from(pushed.is_some());
        }
    }
    assert!(pushes > 60, "{pushes}");
}
