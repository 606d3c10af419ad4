//! Tests of shape casts, against closed forms and dense sampling.

use crate::convex::{Convex, PosedConvex, pair};
use crate::math::{Mat3, Motion, Pose, Vec3};
use crate::motion::{CastOptions, Impact, Moving, MovingPair};
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::{ErrorKind, Result};
use crate::runtime::simd::on_each_level;
use crate::runtime::stats::{self, Work};
use crate::shape::{PosedShape, Shape};
use crate::testing::meshes::{cuboid, grid, mesh, sphere};
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, moved, pose, posed, v};
use nalgebra::{Rotation3, Unit};

fn cast(shapes: [Moving; 2], options: &CastOptions, limit: f64) -> Result<Option<Impact>> {
    Ok(MovingPair::with(shapes, |pair| crate::motion::cast(pair, options, limit, &Context::default()))?.impact)
}

fn turn(axis: Vec3, angle: f64) -> Mat3 {
    Rotation3::from_axis_angle(&Unit::new_normalize(axis), angle).into_inner()
}

fn block(half: Vec3, cuts: usize) -> Shape {
    Shape::from(mesh(&cuboid(-half, half, cuts)))
}

fn both_blocks(half: Vec3) -> [Shape; 2] {
    [block(half, 3), Convex::cuboid(half).unwrap().into()]
}

fn against(still: &Shape, shape: &Shape, [start, end]: [Pose; 2], options: CastOptions) -> Option<Impact> {
    let motions = [Motion::resting(&Pose::IDENTITY), Motion::new(&start, &end).unwrap()];
    cast([Moving { shape: still, motion: &motions[0] }, Moving { shape, motion: &motions[1] }], &options, 1.0).unwrap()
}

fn with_margin(margin: f64) -> CastOptions {
    CastOptions { margin, from_contact: None, takes_solids: false }
}

#[test]
fn a_bullet_stops_at_a_sheet() {
    let sheet = Shape::from(mesh(&grid(9, 9, |i, j| v(0, i as f64 - 4.5, j as f64 - 4.5))));
    for bullet in both_blocks(v(0.01, 0.01, 0.01)).into_iter().chain([Convex::sphere(0.01).unwrap().into()]) {
        for margin in [0.0, 1e-6, 0.25] {
            let ends = [v(-3e4, 0.3, 1), v(1e4, 0.5, 1)].map(moved);
            let found = against(&sheet, &bullet, ends, with_margin(margin)).unwrap();
            let gap = 3e4 - 4e4 * found.time - 0.01;
            assert!(margin <= gap && gap <= 1.01 * margin + 9e-9, "{gap} for {margin}");
            assert!((found.normal + Vec3::x()).norm() < 1e-6 && found.points[0].x.abs() < 1e-9);
        }
    }
}

#[test]
fn a_swinging_bar_stops_at_a_wall_that_neither_end_of_its_swing_reaches() {
    let bars = [block(v(2, 0, 0), 1), Convex::cuboid(v(2, 0, 0)).unwrap().into()];
    for (wall, bar) in both_blocks(v(9, 1, 9)).iter().flat_map(|wall| bars.iter().map(move |bar| (wall, bar))) {
        for (height, margin) in [(1.0, 0.0), (1.9, 0.05), (2.0 - 1e-6, 0.0), (2.0 + 1e-6, 0.0)] {
            let ends = [0.0, 3.0].map(|angle| pose(turn(Vec3::z(), angle), v(0, 1.0 + height, 0)));
            let found = against(wall, bar, ends, with_margin(margin));
            assert_eq!(found.is_some(), height < 2.0);
            let gap = found.map_or(margin, |found| height - 2.0 * (3.0 * found.time).sin());
            assert!(margin <= gap && gap <= 1.01 * margin + 4e-9 && found.is_none_or(|found| found.time < 0.524));
        }
    }
}

fn any_shape(random: &mut Random) -> Shape {
    let half = random.in_cube().abs().add_scalar(0.05);
    match random.below(KINDS + 5) {
        kind @ ..KINDS => Spec::random(random, kind).shape(),
        KINDS => block(half, 2),
        kind if kind == KINDS + 1 => Shape::from(mesh(&sphere(half.x, 5))),
        _ => Shape::from(mesh(&[(); 6].map(|()| [(); 3].map(|()| random.in_cube())))),
    }
}

#[test]
fn no_cast_is_later_than_dense_sampling_and_each_stops_at_its_margin() {
    let (mut random, mut hits) = (Random::new(60), 0);
    for case in 0..1500 {
        let (shapes, far) = ([(); 2].map(|()| any_shape(&mut random)), [0.0, 0.0, 1e5][case % 3]);
        // Each with the axis and the angle of its rotation, from which the oracle finds its own poses.
        let paths = [(); 2].map(|()| {
            let start = random.rotation() * [1.0, -1.0][random.below(2)];
            let angle = [0.0, 1e-3, random.between(0.0, 3.1), 3.1][random.below(4)];
            (start, random.direction(), angle, [(); 2].map(|()| (random.in_cube() * 2.0).add_scalar(far)))
        });
        let at = |time: f64| {
            paths.map(|(start, axis, angle, [p, q])| pose(turn(axis, angle * time) * start, p + (q - p) * time))
        };
        let distance = |time: f64, limit: f64| {
            let poses = at(time);
            let [a, b] = [0, 1].map(|side| PosedShape { shape: &shapes[side], pose: &poses[side] });
            query::distance(a, b, limit).unwrap().map(|found| found.distance)
        };
        let motions = [0, 1].map(|side| Motion::new(&at(0.0)[side], &at(1.0)[side]).unwrap());
        let (moving, margin) =
            ([0, 1].map(|i| Moving { shape: &shapes[i], motion: &motions[i] }), [0.0, 1e-4, 0.1][case / 3 % 3]);
        let found = on_each_level(|| cast(moving, &with_margin(margin), 1.0).unwrap());

        let end = found.map_or(1.0, |found| found.time);
        let is_clear = |step: i32| distance(end * f64::from(step) / 150.0, margin).is_none();
        // A cast with no margin stops within 1e-9 of the size, where a query may take curved shapes to touch.
        let is_unsure = margin == 0.0 && found.is_some() && shapes.iter().any(Shape::is_curved);
        let late = (0..=150 - i32::from(is_unsure)).find(|&step| !is_clear(step));
        assert!(end == 0.0 || late.is_none(), "case {case}: {late:?} before {found:?}");
        if let (true, Some(a), Some(b)) = (is_unsure && end > 0.0, shapes[0].convex(), shapes[1].convex()) {
            let poses = at(end);
            let [a, b] = [(a, 0), (b, 1)].map(|(shape, side)| PosedConvex { shape, pose: &poses[side] });
            assert!(pair::gap_along(a, b, &found.unwrap().normal).unwrap() > 0.0, "case {case}");
        }
        let Some(found) = found else { continue };
        let gap = distance(end, f64::INFINITY).unwrap();
        let rounding =
            1e-9 * shapes[0].unposed_bounds().size().max(shapes[1].unposed_bounds().size()) + far * 2f64.powi(-44);
        assert!(gap <= 1.01 * margin + rounding && (found.normal.norm() - 1.0).abs() < 1e-12, "case {case}: {gap}");
        assert!(
            (found.gap() - gap).abs() < 1e-7 && (found.points[1] - found.points[0]).norm() < gap + 1e-7,
            "case {case}"
        );
        hits += usize::from(end > 0.0);
    }
    assert!(hits > 300, "{hits}");
}

#[test]
fn a_single_precision_motion_ends_where_it_is_told_to() {
    let mut random = Random::new(61);
    for _ in 0..200 {
        let [start, end] = [(); 2].map(|()| random.pose(9.0));
        let Ok(motion) = Motion::new(&start, &end) else {
            assert_ne!(start.is_mirror(), end.is_mirror());
            continue;
        };
        assert!(
            (motion.at(1.0 - 1e-13).rotation() - end.rotation()).amax() < 1e-12
                && motion.at(0.5).orthonormality_error() < 1e-4
        );
    }
}

#[test]
fn a_slide_or_a_spin_just_outside_the_margin_is_no_hit_and_tries_few_triangles() {
    let tilt = pose(turn(v(1, 2, 3), 1.0), Vec3::zeros());
    let floor = Shape::from(mesh(&posed(&tilt, &cuboid(v(-50, -5, -1), v(50, 5, 0), 20))));
    for (shape, angle) in both_blocks(v(1, 1, 1)).iter().flat_map(|shape| [(shape, 0.0), (shape, 3.0)]) {
        for (margin, gap) in [(0.01, 0.010_02), (0.0, 1e-8)] {
            let at = |x: f64, angle| pose(tilt.rotation() * turn(Vec3::z(), angle), tilt.apply(&v(x, 0, 1.0 + gap)));
            stats::start().unwrap();
            assert_eq!(against(&floor, shape, [at(-45.0, 0.0), at(45.0, angle)], with_margin(margin)), None);
            assert!(stats::stop().unwrap()[Work::TriangleTests as usize] < 1_000_000);
        }
    }
}

#[test]
fn a_block_in_contact_moves_away_or_along_but_not_inwards() {
    let blocks = both_blocks(v(1, 1, 1));
    for (a, b) in blocks.iter().flat_map(|a| blocks.iter().map(move |b| (a, b))) {
        for (margin, gap, tolerance) in
            [(0.0, 0.0, 0.0), (0.1, 0.0, 0.0), (0.1, 0.1, 0.0), (0.1, 0.03, 0.0), (0.0, 0.0, 0.1)]
        {
            let (start, options) =
                (v(0, 0, 2.0 + gap), CastOptions { margin, from_contact: Some(tolerance), takes_solids: false });
            let to = |shift: Vec3, angle| {
                against(a, b, [moved(start), pose(turn(Vec3::z(), angle), start + shift)], options)
            };
            assert_eq!([to(v(0, 0, 1), 0.0), to(v(5, 0.3, 0), 0.0), to(v(0.5, 0, 0), 2.0)], [None; 3]);
            // Straight in, with their sides in the same planes, and then obliquely.
            for shift in [v(0, 0, -1), v(0.3, 0.2, -0.5)] {
                let found = to(shift, 0.0).unwrap();
                assert!(found.time < 1e-6 && (found.normal - Vec3::z()).norm() < 1e-6, "{found:?} {options:?} {shift}");
            }
        }
    }
}

#[test]
fn a_pin_slides_in_its_hole_until_its_head_lands() {
    let walls =
        (0..4).flat_map(|n| posed(&moved(Vec3::ith(n / 2, [-2.0, 2.0][n % 2])), &cuboid(v(-1, -1, -3), v(1, 1, 0), 2)));
    let plate = Shape::from(mesh(&walls.collect::<Vec<_>>()));
    let pin = Shape::from(mesh(&[cuboid(v(-1, -1, -4), v(1, 1, 0), 2), cuboid(v(-2, -2, 0), v(2, 2, 1), 1)].concat()));
    let to = |end: Pose| {
        against(
            &plate,
            &pin,
            [moved(v(0, 0, 2)), end],
            CastOptions { margin: 0.0, from_contact: Some(0.0), takes_solids: false },
        )
    };
    assert_eq!(to(moved(v(0, 0, 9))), None);
    assert!((to(moved(v(0, 0, -2))).unwrap().time - 0.5).abs() < 1e-7);
    assert!(
        to(moved(v(1, 0, 3))).unwrap().time < 1e-7 && to(pose(turn(Vec3::z(), 0.3), v(0, 0, 2))).unwrap().time < 1e-7
    );
}

#[test]
fn a_cast_from_contact_stops_at_its_margin_however_the_shape_comes() {
    let (mut random, mut hits) = (Random::new(68), 0);
    let (still, bars) = (both_blocks(v(1, 1, 1)), both_blocks(v(0.5, 0.1, 0.1)));
    for case in 0..1200 {
        let (a, b, angle) = (&still[case % 2], &bars[case / 2 % 2], [0.0, 2.8][case / 4 % 2]);
        let (margin, tolerance) = [(0.01, 0.0), (0.0, 0.0), (0.0, 0.001)][case % 3];
        let ends = if case < 12 {
            [moved(v(-10, 0, 1.1)), moved(v(10, 0, 1.0981))]
        } else {
            [moved(v(-3, 0, 0)), pose(turn(Vec3::z(), angle), random.in_cube() * 1.5)]
        };
        let Some(found) =
            against(a, b, ends, CastOptions { margin, from_contact: Some(tolerance), takes_solids: false })
        else {
            continue;
        };
        let at = Motion::new(&ends[0], &ends[1]).unwrap().at(found.time);
        let [a, b] = [PosedShape { shape: a, pose: &Pose::IDENTITY }, PosedShape { shape: b, pose: &at }];
        let gap = query::distance(a, b, f64::INFINITY).unwrap().unwrap().distance;
        assert!(0.98 * margin <= gap && gap <= margin + 1e-8, "case {case}: {gap} at {found:?}");
        hits += 1;
    }
    assert!(hits > 600, "{hits}");
}

#[test]
fn thin_shapes_do_not_pass_through_a_wall_or_creep_into_it() {
    let coarse = Shape::from(mesh(&cuboid(v(-1, -1, -1), v(1, 1, 1), 1)).with_deflection(0.01));
    let walls = [block(v(1, 1, 1), 1), coarse, Convex::cuboid(v(0, 1, 1)).unwrap().into()];
    let thin =
        [Convex::sphere(0.0), Convex::capsule(0.0, 0.3), Convex::cuboid(v(0.009, 0.3, 0.3)), Convex::sphere(0.009)];
    for shape in thin.map(|shape| Shape::from(shape.unwrap())) {
        for (wall, face) in walls.iter().zip([-1.0, -1.0, 0.0]) {
            let (mut x, stop) = (-5.0, face - shape.convex().unwrap().size().min(0.009));
            for _ in 0..3 {
                let ends = [v(x, 0.1, 0.2), v(5, 0.1, 0.2)].map(moved);
                x += (5.0 - x)
                    * against(
                        wall,
                        &shape,
                        ends,
                        CastOptions { margin: 0.0, from_contact: Some(0.0), takes_solids: false },
                    )
                    .unwrap()
                    .time;
                assert!(stop - 1e-8 <= x && x < face, "{x}");
            }
        }
    }
    let (ball, mut z) = (Convex::sphere(0.5).unwrap().into(), 1.51);
    for _ in 0..50 {
        let ends = [z, z - 0.0003].map(|z| moved(v(0, 0, z)));
        let found = against(
            &walls[0],
            &ball,
            ends,
            CastOptions { margin: 0.01, from_contact: Some(0.001), takes_solids: false },
        );
        z -= 0.0003 * found.map_or(1.0, |found| found.time);
    }
    assert!((1.509..1.5094).contains(&z), "{z}");
}

#[test]
fn parts_that_turn_as_one_and_a_shaft_that_spins_are_no_hit() {
    let options = CastOptions { margin: 0.0, from_contact: Some(0.0), takes_solids: false };
    let spinning = |at: Vec3| Motion::new(&moved(at), &pose(turn(Vec3::z(), 2.0), at)).unwrap();
    let (part, motions) = (block(v(1, 1, 1), 1), [v(3, 4, 0), v(3, 4, 2)].map(spinning));
    assert_eq!(cast(motions.each_ref().map(|motion| Moving { shape: &part, motion }), &options, 1.0).unwrap(), None);
    let (shaft, motion) = (Convex::cylinder(1.0, 0.5).unwrap().into(), spinning(v(2, 0, 0)));
    assert_eq!(against(&part, &shaft, [*motion.start(), *motion.end()], options), None);
}

#[test]
fn shapes_that_move_as_one_and_that_rounding_joins_on_the_way_stop_before_it() {
    let (mut random, mut joined, shape) = (Random::new(69), 0, block(v(0.5, 0.5, 0.5), 1));
    for _ in 0..200 {
        let (at, shift) = (random.in_cube() * 0.01, random.in_cube() * 100.0);
        let starts = [at, at + v(1.0 + 1e-15, 0, 0)];
        let motions = starts.map(|start| Motion::new(&moved(start), &moved(start + shift)).unwrap());
        let shapes = motions.each_ref().map(|motion| Moving { shape: &shape, motion });
        let poses = motions.each_ref().map(|motion| motion.at(1.0));
        let [a, b] = poses.each_ref().map(|pose| PosedShape { shape: &shape, pose });
        if query::intersect(a, b).unwrap() {
            assert!(cast(shapes, &with_margin(0.0), 1.0).unwrap().is_some_and(|found| found.time < 1.0));
            joined += 1;
        }
    }
    assert!(joined > 50, "{joined}");
}

#[test]
fn a_long_slide_is_cancelled_from_inside() {
    let plate = block(v(4, 4, 1), 40);
    let motions = [Motion::resting(&Pose::IDENTITY), Motion::sliding(&moved(v(0, 0, 2)), &v(3, 1, 2))];
    let options = CastOptions { margin: 0.0, from_contact: Some(0.0), takes_solids: false };
    let slide = |context: &Context| {
        let shapes = motions.each_ref().map(|motion| Moving { shape: &plate, motion });
        MovingPair::with(shapes, |pair| crate::motion::cast(pair, &options, 1.0, context)).map(|outcome| outcome.impact)
    };
    assert_eq!(Context::run(Default::default(), Some(&|_, _| false), slide).unwrap(), None);
    assert_eq!(Context::run(Default::default(), Some(&|_, _| true), slide).unwrap_err().kind(), ErrorKind::Cancelled);
}
