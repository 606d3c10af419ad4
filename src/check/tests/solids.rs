//! A verdict is about the solids, and not about their triangles.

use super::*;
use crate::math::Aabb;
use crate::testing::blocks::{Blocks, FAULTS, MESHINGS, mistreated};
use crate::testing::meshes::{flipped, lathed, mapped};

/// The deepest point of `a` in `b`, where `a` is moved by `offset`.  It is within 0.03 of the truth.
fn lattice_depth(a: &Blocks, offset: &Vec3, b: &Blocks) -> f64 {
    let outside = b.cubes(false);
    let depth =
        |point: &Vec3| outside.iter().map(|cube| cube.distance(&Aabb::of_point(point))).fold(f64::INFINITY, f64::min);
    let mut best: f64 = 0.0;
    // Branch and bound on the boxes that the two have in common. Depth changes no faster than position.
    let moved = a.0.iter().map(|own| Aabb { min: own.min + offset, max: own.max + offset });
    let mut cells: Vec<Aabb> = moved.flat_map(|own| b.0.iter().map(move |other| own.intersection(other))).collect();
    while let Some(cell) = cells.pop() {
        if cell.is_empty() {
            continue;
        }
        let corners = cell.corners();
        best = corners.iter().chain([&cell.centre()]).map(depth).fold(best, f64::max);
        // The distance from one cube is convex, and so is greatest at a corner.
        let from = |cube: &Aabb| corners.iter().map(|at| cube.distance(&Aabb::of_point(at))).fold(0.0, f64::max);
        let nearest = outside.iter().map(from).fold(f64::INFINITY, f64::min);
        if nearest > 1.02 * best + 1e-9 && cell.longest_side() > 0.03 {
            let (axis, mut low, mut high) = ((cell.max - cell.min).imax(), cell, cell);
            (low.max[axis], high.min[axis]) = (cell.centre()[axis], cell.centre()[axis]);
            cells.extend([low, high]);
        }
    }
    best
}

#[test]
fn kind_and_depth_do_not_depend_on_the_meshing_or_its_faults() {
    let (mut random, mut kinds) = (Random::new(183), [0; 2]);
    for round in 0..60 {
        let blocks = [(); 2].map(|()| Blocks::random(&mut random, 3, 3));
        let offset = random.on_lattice(1) + Vec3::ith(random.below(3), [0.0, 0.08, 0.12, 0.4][random.below(4)]);
        let depth = lattice_depth(&blocks[1], &offset, &blocks[0]).max(lattice_depth(&blocks[0], &-offset, &blocks[1]));
        for variant in 0..MESHINGS * FAULTS {
            let ways = [variant, random.below(MESHINGS * FAULTS)];
            let [a, b] = [0, 1].map(|side| {
                solid(&mistreated(&blocks[side].meshed(&mut random, ways[side]), &mut random, ways[side] / MESHINGS))
            });
            let place = if variant % 2 == 0 { Pose::IDENTITY } else { random.pose(50.0) };
            let found = run(&a, &place, &b, &place.moved_to(&place.apply(&offset)), 0.1, 0.0);
            let clash = found.filter(|found| found.kind == ClashKind::Clash);
            let is_right = clash.map_or(depth < 0.105, |found| {
                !found.is_crossing && !found.has_open_mesh && 0.92 * depth <= found.depth && found.depth <= depth + 0.03
            });
            assert!(is_right, "round {round}, {ways:?}: {found:?} for {depth}, {offset:?} {blocks:?}");
            kinds[usize::from(clash.is_some())] += 1;
        }
    }
    assert!(kinds.iter().all(|&count| count > 250), "{kinds:?}");
}

#[test]
fn an_overlap_that_equals_the_tolerance_is_a_contact_in_any_pose() {
    let mut random = Random::new(184);
    let pocket = solid(
        &Blocks(vec![Aabb { min: v(-2, -2, -1), max: v(2, 2, 0) }, Aabb { min: v(-2, -2, 0), max: v(-1, 2, 2) }])
            .skin(),
    );
    for round in 0..400 {
        let tolerance = [0.125, 0.1, 0.003][round % 3];
        let shape = if round % 4 == 0 {
            Spec::Box(v(0.5, 0.5, 0.5)).shape()
        } else {
            solid(&cuboid(v(-0.5, -0.5, -0.5), v(0.5, 0.5, 0.5), 2))
        };
        let place = random.pose([1.0, 1e4][round % 2]);
        let sunk = place.moved_to(&place.apply(&v(0.5, 0, 0.5 - tolerance)));
        assert_eq!(
            run(&pocket, &place, &shape, &sunk, tolerance, 0.0).unwrap().kind,
            ClashKind::Contact,
            "round {round}"
        );
    }
}

#[test]
fn a_ribbed_housing_that_is_placed_twice_is_as_deep_as_its_thickest_block() {
    let mut random = Random::new(185);
    for round in 0..12 {
        let corner = v(15 + 20 * random.below(4) as i32, 15 + 10 * random.below(4) as i32, 0) + v(10, 0, 0);
        let mut boxes = vec![[v(0, 0, 0), v(120, 80, 2)], [corner, corner + v(10, 12, 12)]];
        boxes.extend([0, 118].map(|x| [v(x, 0, 0), v(x + 2, 80, 40)]));
        boxes.extend([0, 78].map(|y| [v(0, y, 0), v(120, y + 2, 40)]));
        boxes.extend([20, 40, 60, 80, 100].map(|x| [v(x, 0, 0), v(f64::from(x) + 1.5, 80, 15)]));
        boxes.extend([(6, 6), (6, 69), (109, 6), (109, 69)].map(|(x, y)| [v(x, y, 0), v(x + 5, y + 5, 36)]));
        let housing = solid(&boxes.iter().flat_map(|&[min, max]| cuboid(min, max, 1 + round % 3)).collect::<Vec<_>>());
        let shift = moved(random.in_cube() * [0.0, 0.001, 0.05, 0.5][round % 4]);
        let found = run(&housing, &Pose::IDENTITY, &housing, &shift, 0.1, 0.0).unwrap();
        assert!(found.depth >= 0.92 * 5.0 && found.depth < 5.001, "round {round}: {found:?}");
    }
}

fn is_crossing(a: &[Triangle], b: &[Triangle], place: &Pose, tolerance: f64) -> bool {
    let [a, b] = [a, b].map(solid);
    let [first, second] = [[&a, &b], [&b, &a]].map(|[a, b]| run(a, place, b, place, tolerance, 0.0).unwrap());
    assert_eq!((first.kind, first.is_crossing), (second.kind, second.is_crossing));
    assert!(first.kind == ClashKind::Contact || first.is_crossing && first.depth > tolerance, "{first:?}");
    first.is_crossing
}

#[test]
fn what_passes_through_crosses_at_any_angle_and_on_any_mesh() {
    let mut random = Random::new(186);
    for round in 0..240 {
        let mut cuts = || [1, 2, 3, 10, 25][random.below(5)];
        let [own, other] = [cuts(), cuts()];
        let sheet = |cuts: usize, half: f64| {
            grid(cuts, cuts, |i, j| (v(i as f64, j as f64, 0) * 2.0 / cuts as f64 - v(1, 1, 0)) * half)
        };
        let panel = if round % 2 == 0 { sheet(own, 8.0) } else { cuboid(v(-8, -8, -0.2), v(8, 8, 0.2), own) };
        let piercer = match round / 2 % 3 {
            0 => sheet(other, 5.0),
            1 => cuboid(v(-5, -5, -0.1), v(5, 5, 0.1), other),
            _ => cuboid(v(-0.2, -5, -0.2), v(0.2, 5, 0.2), other),
        };
        let tilt = nalgebra::Rotation3::new(Vec3::x() * [1.0, 0.5, 0.15][round / 6 % 3] * std::f64::consts::FRAC_PI_2);
        let shift = random.in_cube() * [0.0, 0.2][random.below(2)];
        let piercer = mistreated(&mapped(&piercer, |point| tilt * point + shift), &mut random, round % 5);
        let panel = mistreated(&panel, &mut random, round % 7);
        assert!(is_crossing(&panel, &piercer, &random.pose(20.0), 0.5), "round {round}");
    }
}

#[test]
fn a_crossing_is_proven_just_above_the_tolerance_and_never_below() {
    let mut random = Random::new(187);
    for round in 0..120 {
        let (cuts, reach) = (1 + round % 5, [0.45, 0.56][round % 2]);
        let panel = grid(cuts, cuts, |i, j| v(i as f64, j as f64, 0) * 8.0 / cuts as f64);
        // A blade whose tip comes out by so much, and a wire that passes so far from the edge.
        let blade = grid(cuts, 3, |i, j| v(3.1, 2.0 + 3.0 * i as f64 / cuts as f64, 2.0 * j as f64 - reach));
        let wire = cuboid(v(reach - 0.01, 3.3, -4), v(reach, 3.4, 4), cuts);
        for piercer in [blade, wire] {
            assert_eq!(is_crossing(&panel, &piercer, &random.pose(20.0), 0.5), reach > 0.5, "round {round}");
        }
    }
}

#[test]
fn a_thin_pin_in_its_own_hole_is_a_contact() {
    let mut random = Random::new(188);
    for (sides, other) in [(5, 8), (8, 8), (48, 13), (24, 64)] {
        let plate = lathed(&[(0.4, 0.0), (9.0, 0.0), (9.0, 0.8), (0.4, 0.8)], sides);
        let pin = lathed(&[(0.0, -20.0), (0.45, -20.0), (0.45, 20.0), (0.0, 20.0)], other);
        assert!(!is_crossing(&plate, &pin, &random.pose(20.0), 0.5));
        assert!(is_crossing(&plate, &mapped(&pin, |point| point + v(3, 1, 0)), &random.pose(20.0), 0.5));
    }
}

#[test]
fn a_wire_through_a_fold_and_thin_tubes_off_centre_cross() {
    let angle =
        Blocks(vec![Aabb { min: v(0, -1, 0), max: v(1, 1, 30) }, Aabb { min: v(0, -1, 0), max: v(30, 1, 1) }]).skin();
    let angle = mapped(&angle, |point| v(0.3 * point.x, 5.0 * point.y, 0.3 * point.z));
    let folded = grid(2, 1, |i, j| [v(9, 0, 0), v(0, 0, 0), v(0, 0, 9)][i] + v(0, 10.0 * j as f64 - 5.0, 0));
    let wire = mapped(&cuboid(v(-4, 0.1, -0.05), v(4, 0.2, 0.05), 2), |point| {
        v(point.x - point.z, point.y, point.x + point.z)
    });
    for wall in [flipped(&folded), folded, angle] {
        assert!(is_crossing(&wall, &wire, &Pose::IDENTITY, 0.5));
    }
    let tube =
        |length: f64, sides| lathed(&[(99.6, -length), (100.0, -length), (100.0, length), (99.6, length)], sides);
    for (offset, crosses) in [(0.0, false), (3.0, true)] {
        let other = mapped(&tube(30.0, 150), |point| point + v(offset, 0, 0));
        assert_eq!(is_crossing(&tube(50.0, 128), &other, &Pose::IDENTITY, 0.5), crosses);
    }
}

#[test]
fn thin_vessels_that_are_pushed_through_each_other_cross() {
    let vessel =
        [cuboid(v(0, 0, 0), v(300, 300, 300), 1), cuboid(v(299.7, 299.7, 299.7), v(0.3, 0.3, 0.3), 1)].concat();
    for (shift, crosses) in [(100.0, true), (299.5, false), (0.8, false)] {
        assert_eq!(
            is_crossing(&vessel, &mapped(&vessel, |point| point + v(shift, 0, 0)), &Pose::IDENTITY, 1.0),
            crosses
        );
    }
}

#[test]
fn a_profile_that_is_placed_twice_is_as_deep_as_its_corner() {
    let angle =
        |cuts| solid(&[cuboid(v(0, 0, 0), v(20, 3, 300), cuts), cuboid(v(0, 0, 0), v(3, 20, 300), cuts)].concat());
    let hollow =
        |cuts| solid(&[cuboid(v(0, 0, 0), v(30, 30, 30), cuts), cuboid(v(29, 29, 29), v(1, 1, 1), cuts)].concat());
    let cases =
        [([1, 4].map(angle), 3.0 * (2.0 - 2f64.sqrt())), ([1, 2].map(hollow), 3f64.sqrt() / (1.0 + 3f64.sqrt()))];
    for ([a, b], depth) in cases {
        for tolerance in [0.1, depth / 1.06] {
            let found = run(&a, &Pose::IDENTITY, &b, &Pose::IDENTITY, tolerance, 0.0).unwrap();
            assert!(found.depth >= 0.92 * depth && found.depth <= 1.001 * depth, "{found:?} for {depth}");
        }
    }
}

/// A disc whose faces are fans of slivers. The boss keeps any plane from parting it from what lies on it.
fn disc(slivers: usize, has_boss: bool) -> Shape {
    let disc = lathed(&[(0.0, -1.0), (5.0, -1.0), (5.0, 0.0), (0.0, 0.0)], slivers);
    solid(&[disc, if has_boss { cuboid(v(7, 0, -1), v(8, 1, 1), 1) } else { vec![] }].concat())
}

#[test]
fn flush_fans_cost_in_proportion_to_their_slivers() {
    let mut random = Random::new(189);
    for (round, tolerance) in [0.0, 0.01, 0.01].into_iter().enumerate() {
        let place = if round == 2 { random.pose(10.0) } else { Pose::IDENTITY };
        let [few, many] = [500, 4000].map(|slivers| {
            let (under, over) = (disc(slivers, true), disc(slivers + 1, false));
            crate::runtime::stats::start().unwrap();
            let found = run(&under, &place, &over, &place.moved_to(&place.apply(&v(0.7, 0.4, 1))), tolerance, 0.0);
            assert_eq!(found.unwrap().kind, ClashKind::Contact);
            crate::runtime::stats::stop().unwrap()[1]
        });
        assert!(many < 12 * few, "round {round}: {few} and {many}");
    }
}

#[test]
fn flush_fans_hide_no_clash() {
    let disc_and =
        |more: Vec<Triangle>| solid(&[lathed(&[(0.0, -1.0), (5.0, -1.0), (5.0, 0.0), (0.0, 0.0)], 300), more].concat());
    let (over, at) = (disc(301, false), moved(v(0.7, 0.4, 1)));
    let stud = run(&disc_and(cuboid(v(1, 1, -0.5), v(2, 2, 0.3), 1)), &Pose::IDENTITY, &over, &at, 0.1, 0.0).unwrap();
    assert!(!stud.is_crossing && (0.276..0.5001).contains(&stud.depth), "{stud:?}");
    let beside = run(&disc(300, false), &Pose::IDENTITY, &over, &moved(v(0.7, 0.4, 0)), 0.1, 0.0).unwrap();
    assert!(!beside.is_crossing && (0.46..0.5001).contains(&beside.depth), "{beside:?}");
    let wire = run(&disc_and(cuboid(v(1, 1, -0.5), v(1.1, 1.1, 3), 1)), &Pose::IDENTITY, &over, &at, 0.6, 0.0).unwrap();
    assert!(wire.is_crossing, "{wire:?}");
}

#[test]
fn the_highest_of_several_summits_is_found_in_any_pose() {
    let missing = [[0, 1, 0], [2, 1, 0], [0, 1, 1], [0, 2, 1], [2, 2, 1], [2, 0, 2], [1, 1, 2], [2, 1, 2]];
    let mut cubes = Blocks(vec![Aabb { min: v(0, 0, 0), max: v(3, 3, 3) }]).cubes(true);
    cubes.retain(|cube| missing.iter().all(|&[x, y, z]| cube.min != v(x, y, z)));
    let (part, mut random) = (solid(&Blocks(cubes).skin()), Random::new(131));
    let probe = solid(&cuboid(v(1, 1.125, 0.25), v(2, 3.125, 1.25), 1));
    for round in 0..100 {
        let place = pose(random.rotation(), random.in_cube());
        // The point (1.5, 2.375, 0.625) is that far from two faces and three edges.
        let depth = run(&part, &place, &probe, &place, 0.03, 0.0).unwrap().depth;
        assert!(1.08 * depth > 0.625 && depth < 0.626, "{round}: {depth}");
    }
}
