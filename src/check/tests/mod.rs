mod faces;
mod solids;

use super::*;
use crate::math::{Mat3, Pose, Triangle, Vec3};
use crate::runtime::simd::on_each_level;
use crate::testing::meshes::{cuboid, grid, mesh, sphere};
use crate::testing::shapes::{KINDS, Spec};
use crate::testing::{Random, moved, pose, v};

fn solid(triangles: &[Triangle]) -> Shape {
    Shape::from(mesh(triangles))
}

fn run(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, tolerance: f64, clearance: f64) -> Option<Finding> {
    let (a, b) = (PosedShape { shape: a, pose: pose_a }, PosedShape { shape: b, pose: pose_b });
    let with =
        |kinds_only| check(a, b, &CheckOptions { tolerance, clearance, kinds_only }, &Context::default()).unwrap();
    let (full, quick) = (with(false), with(true));
    assert_eq!(full.map(|f| (f.kind, f.is_duplicate)), quick.map(|f| (f.kind, f.is_duplicate)));
    for found in [full, quick].into_iter().flatten() {
        let between = found.normal * if found.kind == ClashKind::Clash { -found.depth } else { found.distance };
        let rounding_tolerance = 1e-9 * (1.0 + found.points[0].norm() * 1e-3);
        assert!(
            (found.normal.norm() - 1.0).abs() < 1e-12
                && (found.points[1] - found.points[0] - between).norm() < rounding_tolerance,
            "{found:?}"
        );
    }
    full
}

/// The deepest point of the box `a` in the box `b`, both given as `[min, max]`.
fn box_depth(a: [Vec3; 2], b: [Vec3; 2]) -> f64 {
    let point = ((b[0] + b[1]) / 2.0).sup(&a[0]).inf(&a[1]);
    (point - b[0]).min().min((b[1] - point).min())
}

#[test]
fn boxes_have_their_known_depth_however_they_are_made_and_placed() {
    let mut random = Random::new(100);
    let mut verdicts = [0; 3];
    for round in 0..1500 {
        let half = [(); 2].map(|()| random.on_lattice(1).add_scalar(2.0));
        let nudge = [0.0, 0.08, -0.08, 0.12, -0.12, 0.5][random.below(6)];
        let offset = random.on_lattice(4) + Vec3::ith(random.below(3), nudge);
        let (a, b) = ([-half[0], half[0]], [offset - half[1], offset + half[1]]);
        let (inside, gaps) = (box_depth(a, b).max(box_depth(b, a)), offset.abs() - half[0] - half[1]);
        let distance = gaps.sup(&Vec3::zeros()).norm();

        let shapes = half.map(|half| match random.below(5) {
            0 => Spec::Box(half).shape(),
            1 => solid(&cuboid(half, -half, 2)),
            cuts => solid(&cuboid(-half, half, 2 * cuts - 3)),
        });
        let (turn, place) = match round % 3 {
            0 => (Mat3::identity(), Vec3::zeros()),
            n => (random.rotation() * [1.0, -1.0][random.below(2)], random.in_cube() * [10.0, 1e6][n - 1]),
        };
        let poses = [pose(turn, place), pose(turn, place + turn * offset)];
        for [i, j] in [[0, 1], [1, 0]] {
            let found = run(&shapes[i], &poses[i], &shapes[j], &poses[j], 0.1, 1.2);
            let expected = match () {
                _ if inside > 0.1 => Some(ClashKind::Clash),
                _ if distance <= 0.1 => Some(ClashKind::Contact),
                _ => (distance <= 1.2).then_some(ClashKind::Clearance),
            };
            assert_eq!(found.map(|found| found.kind), expected, "round {round}: {half:?} {offset:?} {found:?}");
            let Some(found) = found else { continue };
            verdicts[found.kind as usize] += 1;
            match found.kind {
                ClashKind::Clash => assert!(
                    !found.is_crossing && 0.92 * inside <= found.depth && found.depth <= inside + 1e-8,
                    "round {round}: {found:?} for {inside}"
                ),
                _ => assert!((found.distance - distance).abs() < 1e-8),
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
}

#[test]
fn flush_faces_are_a_contact_down_to_no_tolerance() {
    let mut random = Random::new(101);
    let (slab, other) = (solid(&cuboid(v(0, 0, -1), v(9e3, 9e3, 0), 7)), solid(&cuboid(v(0, 0, 0), v(7e3, 8e3, 1), 5)));
    let base = pose(random.rotation(), random.in_cube());
    let turn = nalgebra::Rotation3::new(Vec3::z() * 0.3).into_inner();
    for (tolerance, sunk, verdict) in
        [(0.0, 0.0, ClashKind::Contact), (1e-6, 0.9e-6, ClashKind::Contact), (1e-6, 1.1e-6, ClashKind::Clash)]
    {
        let top = pose(base.rotation() * turn, base.apply(&v(500, 0, -sunk)));
        assert_eq!(on_each_level(|| run(&slab, &base, &other, &top, tolerance, 0.0)).unwrap().kind, verdict);
    }
}

#[test]
fn the_flags_name_the_special_clashes() {
    let (block, still) = (cuboid(v(0, 0, 0), v(9, 9, 9), 2), &Pose::IDENTITY);
    let flags = |a: &[Triangle], b: &[Triangle]| {
        let found = run(&solid(a), still, &solid(b), still, 0.1, 1.0).unwrap();
        (found.kind, [found.is_contained(), found.is_duplicate, found.is_crossing, found.has_open_mesh])
    };
    let (flat, upright) = (
        grid(1, 1, |i, j| v(i as f64, j as f64, 0) * 8.0),
        grid(1, 1, |i, j| v(4, i as f64 * 8.0, j as f64 * 8.0 - 4.0)),
    );
    let reordered: Vec<Triangle> = block.iter().rev().map(|&[a, b, c]| [b, c, a]).collect();
    let hollow = [&block[..], &cuboid(v(7, 7, 7), v(2, 2, 2), 1)].concat();
    let small = cuboid(v(2.5, 2.5, 2.5), v(4, 4, 4), 1);
    assert_eq!(flags(&block, &small), (ClashKind::Clash, [true, false, false, false]));
    assert_eq!(flags(&block[1..], &small), (ClashKind::Clash, [true, false, false, true]));
    assert_eq!(flags(&hollow, &small), (ClashKind::Clearance, [false; 4]));
    assert_eq!(flags(&block, &reordered), (ClashKind::Clash, [false, true, false, false]));
    assert_eq!(flags(&block, &cuboid(v(0, 0, 0), v(9, 9, 9), 3)), (ClashKind::Clash, [false; 4]));
    assert_eq!(flags(&flat, &flat), (ClashKind::Clash, [false, true, false, true]));
    assert_eq!(flags(&flat, &upright), (ClashKind::Clash, [false, false, true, true]));
}

#[test]
fn a_stated_deflection_widens_the_tolerance_on_depth_alone() {
    let coarse = Shape::from(mesh(&cuboid(v(0, 0, 0), v(9, 9, 9), 1)).with_deflection(0.2));
    let verdict = |z: f64| run(&coarse, &Pose::IDENTITY, &coarse, &moved(v(1, 1, 9.0 + z)), 0.1, 1.0).unwrap().kind;
    assert_eq!([-0.55, -0.45, 0.2].map(verdict), [ClashKind::Clash, ClashKind::Contact, ClashKind::Clearance]);
}

#[test]
fn meshed_spheres_are_as_deep_as_their_closed_form() {
    let mut random = Random::new(102);
    let (big, small) = (solid(&sphere(2.0, 24)), solid(&sphere(1.0, 16)));
    for _ in 0..30 {
        let apart = random.between(0.0, 2.7);
        let found =
            run(&big, &random.pose(0.0), &small, &pose(random.rotation(), random.direction() * apart), 0.01, 0.0)
                .unwrap();
        let depth = (3.0 - apart).min(2.0);
        assert!(0.92 * depth - 0.03 <= found.depth && found.depth <= depth + 1e-4, "{found:?} for {depth}");
        assert!(found.is_contained() == (apart < 1.0) || (apart - 1.0).abs() < 0.03);
    }
}

#[test]
fn every_convex_shape_is_judged_on_a_slab_and_inside_one() {
    let mut random = Random::new(103);
    let slabs = [
        solid(&cuboid(v(-9, -9, -9), v(9, 9, 9), 3)),
        Spec::Box(v(9, 9, 9)).shape(),
        Spec::Cylinder(13.0, 9.0).shape(),
    ];
    for round in 0..96 {
        let (spec, turn, slab) = (Spec::random(&mut random, round % KINDS), random.rotation(), &slabs[round % 3]);
        let (shape, low) = (spec.shape(), spec.tip(&pose(turn, Vec3::zeros()), &-Vec3::z()).z);
        let at = |height: f64| pose(turn, v(0.3, 0.4, height - low));
        for tolerance in [1e-6, 0.01] {
            for (gap, verdict) in [
                (-1.06, ClashKind::Clash),
                (-0.94, ClashKind::Contact),
                (0.9, ClashKind::Contact),
                (1.1, ClashKind::Clearance),
            ] {
                let found = run(slab, &Pose::IDENTITY, &shape, &at(9.0 + gap * tolerance), tolerance, 1.0).unwrap();
                assert_eq!(found.kind, verdict, "round {round}: {spec:?} {found:?}");
                assert!(
                    found.normal.z > 0.99 || gap < 0.0 && verdict == ClashKind::Contact,
                    "round {round}: {found:?}"
                );
            }
        }
        let found = run(&shape, &at(-8.0), slab, &Pose::IDENTITY, 0.01, 0.0).unwrap();
        assert!(
            found.is_contained() && (found.distance - 1.0).abs() < 1e-6 && found.depth >= 0.92,
            "round {round}: {spec:?} {found:?}"
        );
    }
}

#[test]
fn a_thick_part_of_a_remeshed_duplicate_is_found() {
    let part = |cuts| {
        solid(
            &[cuboid(v(-100, -100, 0), v(100, 100, 0.5), 3 * cuts), cuboid(v(67, 37, 2), v(73, 43, 8), cuts)].concat(),
        )
    };
    for tolerance in [0.0, 0.1, 0.3, 1.0, 2.8] {
        let found = run(&part(1), &Pose::IDENTITY, &part(2), &Pose::IDENTITY, tolerance, 0.0).unwrap();
        assert!(found.kind == ClashKind::Clash && found.depth > 2.76, "{found:?}");
    }
}

#[test]
fn a_clash_is_certain_at_any_tolerance_below_its_depth() {
    let mut random = Random::new(104);
    for round in 0..1500 {
        let (half, offset) = ([(); 2].map(|()| random.on_lattice(2).add_scalar(3.0)), random.on_lattice(1));
        let (a, b) = ([-half[0], half[0]], [offset - half[1], offset + half[1]]);
        let tolerance = box_depth(a, b).max(box_depth(b, a)) / 1.051;
        let [a, b] = [a, b].map(|[min, max]| solid(&cuboid(min, max, 1 + round % 2)));
        let found = run(&a, &Pose::IDENTITY, &b, &Pose::IDENTITY, tolerance, 0.0);
        assert_eq!(found.unwrap().kind, ClashKind::Clash, "round {round}: {half:?} {offset:?}");
    }
}

#[test]
fn a_rod_that_enters_through_a_hole_is_a_clash() {
    let mut cup = cuboid(v(-1, -1, -20), v(1, 1, 20), 1);
    cup.retain(|triangle| triangle.iter().any(|corner| corner.z < 20.0));
    for rod in [Spec::Cylinder(0.2, 20.0), Spec::Capsule(0.2, 20.0), Spec::Box(v(0.2, 0.2, 20))] {
        let found = run(&solid(&cup), &Pose::IDENTITY, &rod.shape(), &moved(v(0, 0, 20)), 0.1, 0.0).unwrap();
        assert!(found.kind == ClashKind::Clash && found.has_open_mesh && found.depth > 0.9, "{found:?}");
    }
}

#[test]
fn a_mesh_inside_a_sphere_is_contained() {
    let (ball, cube) = (Spec::Sphere(5.0).shape(), solid(&cuboid(v(-1, -2, -2), v(1, 2, 2), 2)));
    let found = run(&ball, &Pose::IDENTITY, &cube, &Pose::IDENTITY, 0.1, 0.0).unwrap();
    assert!(
        found.is_contained()
            && (found.distance - 2.0).abs() < 1e-9
            && found.depth > 4.6
            && found.triangles[0].is_none()
    );
    assert!(run(&ball, &Pose::IDENTITY, &ball, &Pose::IDENTITY, 0.1, 0.0).unwrap().is_duplicate);
}

#[test]
fn shells_that_are_both_inside_out_still_share_their_material() {
    // The larger shell decides which way each mesh is taken to face.
    let with_shell = |x: f64, cuts| {
        solid(&[cuboid(v(x, 0, 0), v(x + 20.0, 20, 20), 1), cuboid(v(4, 4, 4), v(0, 0, 0), cuts)].concat())
    };
    let found = run(&with_shell(50.0, 2), &Pose::IDENTITY, &with_shell(-70.0, 3), &Pose::IDENTITY, 0.1, 0.0).unwrap();
    assert!(found.kind == ClashKind::Clash && (1.8..=2.0).contains(&found.depth), "{found:?}");
}

#[test]
fn a_flush_face_hides_no_boss_and_no_thin_wall() {
    let (mut random, slab) = (Random::new(104), solid(&cuboid(v(-9, -9, -5), v(9, 9, 0), 3)));
    for (sunk, verdict) in [(0.0, ClashKind::Contact), (0.09, ClashKind::Contact), (0.11, ClashKind::Clash)] {
        for thickness in [0.02, 0.1, 3.0] {
            // One vertex of the face that rests on the slab is pushed into it.
            let push = |p: Vec3| if p == Vec3::zeros() { v(0, 0, -sunk) } else { p };
            let plate: Vec<Triangle> =
                cuboid(v(-4, -4, 0), v(4, 4, thickness), 8).iter().map(|triangle| triangle.map(push)).collect();
            let (plate, place) = (solid(&plate), random.pose(100.0));
            for [a, b] in [[&slab, &plate], [&plate, &slab]] {
                let found = on_each_level(|| run(a, &place, b, &place, 0.1, 0.0)).unwrap();
                assert_eq!(found.kind, verdict, "{sunk} of {thickness}");
            }
        }
    }
}

#[test]
fn curved_shapes_that_are_smaller_than_their_rounding_are_checked_in_linear_time() {
    let (shape, at) = (Spec::Cylinder(1e-9, 1e-9).shape(), moved(v(1e9, 1e9, 1e9)));
    crate::runtime::stats::start().unwrap();
    assert!(run(&shape, &at, &shape, &at, 0.0, 0.0).is_some());
    let [_, triangle_tests, ..] = crate::runtime::stats::stop().unwrap();
    assert!(triangle_tests < 100_000, "{triangle_tests}");
}

/// Beside an open sheet the winding number is just short of a half, as it is in the mouth of a hole.
#[test]
fn what_stands_on_an_open_sheet_or_hovers_over_it_takes_bounded_work_at_any_tolerance() {
    let ramp = solid(&grid(1, 1, |i, j| v(8.0 * i as f64, 8.0 * j as f64, 8.0 * i as f64)));
    let standing = [v(3, 3, 3), v(5, 5, 5), v(3, 4, 4)];
    let hovering = [v(3, 3, 3), v(5, 5, 5), v(3, 5, 3)].map(|corner| corner + v(0, 0, 1e-7));
    for (triangle, verdict) in [(standing, ClashKind::Contact), (hovering, ClashKind::Clearance)] {
        for pose in [Pose::IDENTITY, pose(-Mat3::identity(), v(8, 8, 8))] {
            crate::runtime::stats::start().unwrap();
            let found = run(&ramp, &Pose::IDENTITY, &solid(&[triangle]), &pose, 0.0, 1.0).unwrap();
            let [_, triangle_tests, ..] = crate::runtime::stats::stop().unwrap();
            assert!(found.kind == verdict && triangle_tests < 100_000, "{triangle_tests} for {found:?}");
        }
    }
}

#[test]
fn slivers_that_touch_hide_no_crossing() {
    let mut random = Random::new(108);
    let (sheet, blade) = ([v(-9, -9, 20), v(9, -9, 20), v(0, 9, 20)], [v(-1, 0, 21), v(1, 0, 21), v(0, 0, 19.75)]);
    for round in 0..500 {
        let (start, end) = (random.in_cube(), random.in_cube() * 9.0);
        let [own, other] = [end, v(end.x.next_up(), end.y, end.z)].map(|end| [end, start, start]);
        let [a, b] = [[own, sheet], [other, blade]].map(|triangles| solid(&triangles));
        let found = run(&a, &Pose::IDENTITY, &b, &Pose::IDENTITY, 0.1, 0.0).unwrap();
        assert!(found.kind == ClashKind::Clash && (found.depth - 0.25).abs() < 1e-9, "round {round}: {found:?}");
    }
}

#[test]
fn what_lies_just_beneath_a_face_has_a_negative_gap() {
    let block = solid(&cuboid(v(-9, -9, -9), v(9, 9, 0), 1));
    let disc = Shape::from(crate::convex::Convex::frustum(2.0, 1.0, 0.0).unwrap());
    for (thin, half) in [(solid(&cuboid(v(-1, -1, -0.01), v(1, 1, 0.01), 1)), 0.01), (disc, 0.0)] {
        let found = run(&block, &Pose::IDENTITY, &thin, &moved(v(0, 0, -0.04)), 0.1, 1.0).unwrap();
        assert!(found.kind == ClashKind::Contact && found.gap < 0.0, "{found:?}");
        assert!((found.gap + 0.04 + half).abs() <= found.gap_error, "{found:?}");
    }
}

#[test]
fn a_wire_clashes_with_a_ball_that_is_too_small_for_the_search_of_its_faces() {
    let (start, end) = (v(0, 1e-33, 0), v(0, 2e12, 0));
    let (ball, wire) = (Spec::Sphere(25.4).shape(), solid(&[[Vec3::zeros(); 3], [start; 3], [start, start, end]]));
    let found = run(&ball, &Pose::IDENTITY, &wire, &Pose::IDENTITY, 2.54, 25.4).unwrap();
    assert!(found.kind == ClashKind::Clash && (found.depth - 25.4).abs() < 1.0, "{found:?}");
}
