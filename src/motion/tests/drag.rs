//! Tests of casts that start in contact or sunk, against closed forms and against the check at dense samples.

use crate::check::{self, CheckOptions, ClashKind};
use crate::convex::Convex;
use crate::math::{Motion, Pose, Triangle, Vec3, pow2};
use crate::motion::cast::Outcome;
use crate::motion::{self, CastOptions, Moving, MovingPair};
use crate::runtime::context::Context;
use crate::runtime::simd::on_each_level;
use crate::shape::{PosedShape, Shape};
use crate::testing::meshes::{cuboid, grid, lathed, mesh, sphere};
use crate::testing::{Random, moved, pose, v};
use nalgebra::Rotation3;
use std::cell::Cell;

fn shape(triangles: &[Triangle], deflection: f64) -> Shape {
    mesh(triangles).with_deflection(deflection).into()
}

fn tube(radii: [f64; 2], heights: [f64; 2], deflection: f64) -> Shape {
    let ([r, s], [a, b]) = (radii, heights);
    shape(&lathed(&[(r, a), (s, a), (s, b), (r, b)], 32), deflection)
}

fn cubes() -> [Shape; 3] {
    let of = |cuts: usize| shape(&cuboid(v(-1, -1, -1), v(1, 1, 1), cuts), 0.0);
    [Convex::cuboid(v(1, 1, 1)).unwrap().into(), of(1), of(6)]
}

fn dragging(tolerance: f64) -> CastOptions {
    CastOptions { from_contact: Some(tolerance), ..CastOptions::default() }
}

fn drag_in(still: &Shape, shape: &Shape, motion: &Motion, options: CastOptions, context: &Context) -> Outcome {
    let shapes = [Moving { shape: still, motion: &Motion::resting(&Pose::IDENTITY) }, Moving { shape, motion }];
    MovingPair::with(shapes, |pair| motion::cast(pair, &options, 1.0, context)).unwrap()
}

fn drag(still: &Shape, shape: &Shape, start: Vec3, shift: Vec3, options: CastOptions) -> Outcome {
    let motion = Motion::sliding(&moved(start), &(start + shift));
    on_each_level(|| drag_in(still, shape, &motion, options, &Context::default()))
}

/// Where so many casts, each by `step`, take a shape.
fn pushed(still: &Shape, shape: &Shape, start: Vec3, step: Vec3, count: usize, tolerance: f64) -> Vec3 {
    (0..count).fold(start, |at, _| {
        at + step * drag(still, shape, at, step, dragging(tolerance)).impact.map_or(1.0, |i| i.time)
    })
}

#[test]
fn a_sunk_block_leaves_or_slides_but_goes_no_deeper_however_short_its_moves() {
    let floor = shape(&cuboid(v(-20, -20, -5), v(20, 20, 0), 8), 0.0);
    for (cube, sunk) in cubes().iter().flat_map(|cube| [1e-7, 1e-3, 0.3, 1.5].map(|sunk| (cube, sunk))) {
        let start = v(-7.3, 1.4, 1.0 - sunk);
        for shift in [v(0, 0, 3), v(15, 2, 0), v(3, 0, 0.001)] {
            let Outcome { impact, sunk: told } = drag(&floor, cube, start, shift, dragging(0.0));
            let told = told.unwrap();
            assert!(
                impact.is_none() && told.depth > 0.92 * sunk && told.depth < 1.001 * sunk,
                "{sunk}: {impact:?} {told:?}"
            );
        }
        for step in [v(0, 0, -1), v(0, 0, -sunk / 50.0), v(0.1, 0, -sunk / 50.0)] {
            let end = pushed(&floor, cube, start, step, 8, 0.0);
            assert!(start.z - end.z < 1e-7, "{sunk} by {step}: {}", start.z - end.z);
        }
        let normal = drag(&floor, cube, start, v(1, 0, -1), dragging(0.0)).impact.unwrap().normal;
        assert!((normal - Vec3::z()).norm() < 1e-9, "{sunk}: {normal}");
    }
}

#[test]
fn a_screw_turns_and_pulls_out_and_a_wire_pulls_through_a_panel() {
    let (plate, screw) = (tube([1.25, 6.0], [0.0, 8.0], 0.01), tube([0.0, 1.5], [2.0, 12.0], 0.01));
    assert_eq!(drag(&plate, &screw, v(0, 0, 0), v(0, 0, 20), dragging(0.0)).impact, None);
    assert!(drag(&plate, &screw, v(0, 0, 0), v(3, 0, 0), dragging(0.0)).impact.unwrap().time < 0.01);
    let unscrewing =
        Motion::new(&Pose::IDENTITY, &pose(Rotation3::new(v(0, 0, 2)).into_inner(), v(0, 0, 0.2))).unwrap();
    assert_eq!(drag_in(&plate, &screw, &unscrewing, dragging(0.0), &Context::default()).impact, None);

    let wire = shape(&cuboid(v(-0.05, -0.05, -5), v(0.05, 0.05, 5), 7), 0.0);
    for (thickness, tolerance) in [(0.5, 0.0), (0.02, 0.1)] {
        let panel = shape(&cuboid(v(-9, -9, 0), v(9, 9, thickness), 3), 0.0);
        let outcome = drag(&panel, &wire, v(0.4, 0.7, 0.3), v(0, 0, 9), dragging(tolerance));
        assert!(outcome.impact.is_none() && outcome.sunk.is_some(), "{outcome:?}");
    }
}

#[test]
fn thin_walls_stop_in_long_moves_and_in_short_ones() {
    let plate = |half: f64, thickness: f64| shape(&cuboid(v(-half, -half, 0), v(half, half, thickness), 1), 0.0);
    let sheet = |half: f64| shape(&grid(2, 2, |i, j| v(i as f64 - 1.0, j as f64 - 1.0, 0) * half), 0.0);
    let pipe = |wall: f64| tube([10.0 - wall, 10.0], [0.0, 4.0], 0.1);
    let cases = [
        (plate(40.0, 0.5), plate(9.0, 0.5), 0.5, 0.3),
        (plate(40.0, 0.01), plate(9.0, 0.02), 0.01, 0.3),
        (plate(9.0, 0.01), plate(40.0, 5.0), 0.01, 0.3),
        (plate(40.0, 5.0), plate(1.0, 0.01), 5.0, 0.3),
        (sheet(40.0), sheet(9.0), 0.0, 0.0),
        (sheet(40.0), sheet(9.0), 0.0, 0.3),
        (sheet(9.0), plate(40.0, 0.01), 0.0, 0.3),
        (pipe(0.5), pipe(0.5), 4.0, 0.0),
        (pipe(0.05), pipe(0.05), 4.0, 0.0),
    ];
    for (case, (still, mover, top, tolerance)) in cases.iter().enumerate() {
        let allowed = tolerance + still.deflection() + mover.deflection();
        for (step, count) in [(-7.0, 3), (-0.0037, 200)] {
            let end = pushed(still, mover, v(0, 0, top + 0.1), v(0, 0, step), count, *tolerance);
            assert!(end.z < top + 1e-6 && end.z >= top - allowed - 1e-6, "case {case} by {step}: {}", end.z);
            assert_eq!(drag(still, mover, end, v(0, 0, 2), dragging(*tolerance)).impact, None, "case {case}");
            assert_eq!(drag(still, mover, v(0, 0, *top + 1e-8), v(0.003, 0, 0), dragging(*tolerance)).impact, None);
        }
    }
}

#[test]
fn a_thin_tube_that_is_a_little_too_wide_slides_into_another() {
    let (outer, inner) = (tube([5.0, 5.5], [0.0, 9.0], 0.1), tube([4.69, 5.19], [10.0, 19.0], 0.1));
    assert_eq!(drag(&outer, &inner, v(0, 0, 0), v(0, 0, -20), dragging(0.0)).impact, None);
}

#[test]
fn a_closed_mesh_is_a_room_unless_it_is_taken_as_a_solid() {
    let room = shape(&cuboid(v(-9, -9, 0), v(9, 9, 9), 4), 0.0);
    for (cube, sunk) in cubes().iter().flat_map(|cube| [-0.5f64, 0.0, 1e-7, 0.01].map(|sunk| (cube, sunk))) {
        let start = v(-5.2, 0.4, 1.0 - sunk);
        let along = drag(&room, cube, start, v(10, 3, 0), dragging(0.0));
        assert!(
            along.impact.is_none() && (along.sunk.map_or(0.0, |s| s.depth) - sunk.max(0.0)).abs() < 1e-12,
            "{along:?}"
        );
        let end = pushed(&room, cube, start, v(0, 0, -3), 3, 0.0);
        assert!((end.z - start.z.min(1.0)).abs() < 1e-7, "{sunk}: {end}");
        assert!((pushed(&room, cube, start, v(30, 0, 0), 1, 0.0).x - 8.0).abs() < 1e-6);

        let as_solid = CastOptions { takes_solids: true, ..dragging(0.0) };
        let out = drag(&room, cube, start, v(0, 0, -5), as_solid);
        assert!(out.impact.is_none() && out.sunk.unwrap().depth > 1.8, "{out:?}");
        assert!(drag(&room, cube, start, v(0, 0, 2), as_solid).impact.unwrap().time < 0.01);
        let plain = CastOptions { from_contact: None, ..as_solid };
        assert_eq!(drag(&room, cube, start, v(0, 0, 1), plain).impact.unwrap().time, 0.0);
    }
}

#[test]
fn a_lid_opens_about_the_edge_on_which_it_rests_in_few_steps() {
    let (low, high) = (v(0, -5, 0), v(8, 5, 1));
    let lids = [
        shape(&cuboid(low, high, 3), 0.0),
        Convex::hull(&crate::math::Aabb { min: low, max: high }.corners()).unwrap().into(),
    ];
    for lid in &lids {
        let body = shape(&cuboid(v(0, -5, -4), v(8, 5, 0), 3), 0.0);
        let swing = |angle: f64| {
            let motion = Motion::new(&Pose::IDENTITY, &pose(Rotation3::new(v(0, angle, 0)).into_inner(), v(0, 0, 0)));
            // There is a report after every 2048 steps.
            let reports = Cell::new(0);
            let count = |_, _| reports.replace(reports.get() + 1) > 20;
            Context::run(Default::default(), Some(&count), |context| {
                Ok(drag_in(&body, lid, &motion.unwrap(), dragging(0.0), context))
            })
        };
        assert_eq!(swing(-2.0).unwrap().impact, None);
        assert!(swing(0.5).unwrap().impact.unwrap().time < 1e-7);
    }
}

#[test]
fn a_drag_from_a_clash_is_free_if_and_only_if_it_goes_no_deeper() {
    let (mut random, mut counts) = (Random::new(221), [0; 2]);
    let any = |random: &mut Random| {
        let half = random.in_cube().abs().add_scalar(0.1);
        match random.below(5) {
            0 => Convex::cuboid(half).unwrap().into(),
            1 => shape(&sphere(half.x, 5), 0.0),
            2 => tube([half.x / 2.0, half.x], [-half.y, half.y], 0.0),
            _ => shape(&cuboid(-half, half, 1 + random.below(3)), 0.0),
        }
    };
    for case in 0..100 {
        let (a, b, start) = (any(&mut random), any(&mut random), pose(random.rotation(), random.direction() * 0.9));
        let turn = Rotation3::new(random.direction() * [0.0, 0.4][case % 2]) * start.rotation();
        let motion = Motion::new(&start, &pose(turn, start.translation() + random.direction() * 1.5)).unwrap();
        let clash = |time: f64, tolerance: f64| {
            let [a, b] =
                [PosedShape { shape: &a, pose: &Pose::IDENTITY }, PosedShape { shape: &b, pose: &motion.at(time) }];
            let found = check::check(a, b, &CheckOptions { tolerance, ..CheckOptions::default() }, &Context::default());
            found.unwrap().filter(|found| found.kind == ClashKind::Clash)
        };
        let depth = |time: f64| clash(time, 0.0).map_or(0.0, |found| found.depth);
        let first = depth(0.0);
        if first == 0.0 {
            continue;
        }
        let options = CastOptions { takes_solids: true, ..dragging(0.0) };
        let impact = drag_in(&a, &b, &motion, options, &Context::default()).impact;
        let deepest = |end: f64| (1..=8).map(|n| depth(end * f64::from(n) / 8.0)).fold(0.0, f64::max);
        assert!(deepest(impact.map_or(1.0, |impact| impact.time)) <= 1.4 * first, "case {case}: {impact:?}");
        // Shapes that come to cross by more than their first depth are deeper too.
        let is_deeper = |n: i32| depth(f64::from(n) / 50.0) > first || clash(f64::from(n) / 50.0, first).is_some();
        assert!(impact.is_none() || (1..=50).any(is_deeper), "case {case}: {impact:?}");
        counts[usize::from(impact.is_some())] += 1;
    }
    assert!(counts[0] > 15 && counts[1] > 15, "{counts:?}");
}

#[test]
fn a_wall_stops_a_sunk_block_before_the_step_in_the_floor_does() {
    let parts = [
        cuboid(v(-20, -9, -5), v(6, 9, 0), 1),
        cuboid(v(5, -8, -4), v(40, 8, 0.012), 1),
        cuboid(v(3, -7, 0.5), v(4, 7, 9), 1),
    ];
    for cube in &cubes() {
        let impact = drag(&shape(&parts.concat(), 0.0), cube, v(0, 0, 0.9), v(20, 0, 0), dragging(0.0)).impact.unwrap();
        assert!((2.0..2.13).contains(&(20.0 * impact.time + 1e-9)), "{impact:?}");
    }
}

#[test]
fn a_point_or_a_disc_on_a_solid_slides_and_leaves_but_does_not_enter() {
    let block = shape(&cuboid(v(-9, -9, -9), v(9, 9, 0), 2), 0.0);
    let flat: [Shape; 2] = [Convex::POINT.into(), Convex::cylinder(1.0, 0.0).unwrap().into()];
    for (flat, tolerance) in flat.iter().flat_map(|flat| [(flat, 0.0), (flat, 0.01)]) {
        let options = CastOptions { takes_solids: true, ..dragging(tolerance) };
        let time = |height: f64, shift: Vec3| {
            drag(&block, flat, Vec3::new(1.0, 2.0, height), shift, options).impact.map(|impact| impact.time)
        };
        assert_eq!([time(0.0, v(3, 1, 0)), time(0.0, v(1, 0, 1))], [None; 2]);
        // The heights run from rounding to well clear.
        for height in (-52..-10).step_by(3).map(pow2).chain([0.0, -1e-15]) {
            let down = time(height, v(1, 0, -1));
            assert!(down.is_some_and(|time| time <= height + 1.1 * tolerance + 1e-7), "{down:?} from {height:e}");
        }
    }
}
