//! Against counts of cubes, and closed forms.

use super::escape::{self, EscapeOptions};
use super::*;
use crate::boolean::{Facet, Mass};
use crate::math::{Mat3, Pose, Triangle};
use crate::testing::blocks::{Blocks, MESHINGS};
use crate::testing::breps::{Meshing, revolved};
use crate::testing::meshes::{closed_mesh, cuboid, mapped, mesh, sphere};
use crate::testing::shapes::Spec;
use crate::testing::{Random, moved, pose, v};
use std::f64::consts::PI;

const STILL: &Pose = &Pose::IDENTITY;

fn solid(triangles: &[Triangle]) -> Shape {
    mesh(triangles).into()
}

fn at<'a>(shape: &'a Shape, pose: &'a Pose) -> PosedShape<'a> {
    PosedShape { shape, pose }
}

fn shared(a: PosedShape, b: PosedShape) -> Option<Common> {
    common(a, b, &Context::default()).unwrap()
}

fn volume(a: PosedShape, b: PosedShape) -> f64 {
    shared(a, b).map_or(0.0, |found| found.volume)
}

/// That of the common body, which must be closed.
fn enclosed(a: PosedShape, b: PosedShape) -> f64 {
    let Some(body) = common_body(a, b, &Context::default()).unwrap() else { return 0.0 };
    let body = body.mesh().unwrap();
    assert!(body.topology().unwrap().is_closed().unwrap());
    let facets: Vec<_> =
        body.triangles_in_order().unwrap().map(|corners| Facet { corners, weight: 1, source: 0 }).collect();
    Mass::of(facets.iter()).volume()
}

fn details(a: PosedShape, b: PosedShape, tolerance: f64, clearance: f64) -> (Finding, Details) {
    let (options, context) = (CheckOptions { tolerance, clearance, kinds_only: false }, Context::default());
    let finding = crate::check::check(a, b, &options, &context).unwrap().unwrap();
    let wanted = Wanted { volume: true, body: false, regions: true, patches: true, escape: false };
    (finding, describe([a, b], &finding, &options, wanted, &context).unwrap())
}

fn way_out(a: PosedShape, b: PosedShape, direction: Option<Vec3>) -> Option<Vec3> {
    let found = escape::of_pair(a, b, &EscapeOptions { direction, tolerance: 0.0 }, &Context::default()).unwrap();
    found.inspect(|shift| assert!(shared(a, at(b.shape, &b.pose.moved_to(&(b.pose.translation() + shift)))).is_none()))
}

fn rigid(random: &mut Random) -> Pose {
    let rotation = if random.below(3) == 0 { Mat3::identity() } else { random.rotation() };
    pose(rotation * [1.0, -1.0][random.below(2)], random.in_cube() * 100.0)
}

fn tube(inner: f64, outer: f64, [low, high]: [f64; 2], meshing: Meshing) -> Shape {
    let ring = [[inner, low, 0.0], [outer, low, 0.0], [outer, high, 0.0], [inner, high, 0.0], [inner, low, 0.0]];
    revolved(&ring[..if inner == 0.0 { 4 } else { 5 }], meshing).shape()
}

#[test]
fn blocks_share_their_cubes_and_squares_however_they_are_meshed() {
    let mut random = Random::new(410);
    for round in 0..270 {
        let [a, b] = [(); 2].map(|()| Blocks::random(&mut random, 4, 4));
        let (first, second) = (solid(&a.meshed(&mut random, round)), solid(&b.meshed(&mut random, round / MESHINGS)));
        let place = rigid(&mut random);
        let (first, second) = (at(&first, &place), at(&second, &place));
        let centres: Vec<_> = a.cubes(true).iter().map(|cube| cube.centre()).collect();
        let inside: Vec<_> = centres.iter().filter(|centre| b.contains(centre)).collect();
        let (found, count) = (shared(first, second), inside.len() as f64);
        assert_eq!(found.is_some(), count > 0.0, "{round}: {a:?} {b:?} {found:?}");
        if let Some(found) = found {
            let centroid = place.apply(&(inside.iter().copied().sum::<Vec3>() / count));
            let is_right = (found.volume - count).abs() <= found.error && (found.centroid - centroid).norm() < 1e-10;
            assert!(is_right && found.error < 1e-8, "{round}: {a:?} {b:?} {found:?} for {count}");
        } else {
            let steps = (0..6).map(|k| Vec3::ith(k % 3, [1.0, -1.0][k / 3]));
            let squares =
                steps.flat_map(|step| centres.iter().map(move |at| at + step)).filter(|at| b.contains(at)).count();
            let area = contact_area(first, second, 1e-7, &Context::default()).unwrap();
            assert!((area - squares as f64).abs() < 1e-4, "{round}: {a:?} {b:?} {area} for {squares}");
        }
        assert!((enclosed(first, second) - count).abs() < 1e-9, "{round}: {a:?} {b:?}");
        assert_eq!(way_out(first, second, None).is_some(), count > 0.0, "{round}: {a:?} {b:?}");
    }
}

/// The volume of a mesh that is between -9 and 9, as it shares that with a box.
fn whole_volume(triangles: &[Triangle]) -> f64 {
    volume(at(&solid(triangles), STILL), at(&Spec::Box(v(9, 9, 9)).shape(), STILL))
}

#[test]
fn shells_that_overlap_and_share_faces_count_once() {
    let boxes = [(v(1, 0, 1), v(2, 2, 3)), (v(1, 2, 2), v(2, 3, 3)), (v(1, 2, 1), v(2, 3, 3))];
    let mut triangles = boxes.map(|(min, max)| cuboid(min, max, 1)).concat();
    let (cavity, mut random) = (cuboid(v(1.75, 1.5, 2), v(1.25, 0.5, 1.5), 1), Random::new(420));
    for round in 0..20 {
        assert!((whole_volume(&triangles) - 6.0).abs() < 1e-12, "{round}");
        assert!((whole_volume(&[&triangles[..], &cavity].concat()) - 5.75).abs() < 1e-12, "{round}");
        random.0.shuffle(&mut triangles);
    }
}

#[test]
fn cubes_that_share_faces_count_once_however_often_each_is_stored() {
    let mut random = Random::new(421);
    for round in 0..60 {
        let mut cubes = Blocks::random(&mut random, 5, 3).cubes(true);
        let count = cubes.len() as f64;
        cubes.extend(cubes.clone().into_iter().filter(|_| random.below(4) <= round % 4));
        let triangles: Vec<Triangle> = cubes.iter().flat_map(|cube| cuboid(cube.min, cube.max, 1)).collect();
        assert!((whole_volume(&triangles) - count).abs() < 1e-11, "{round}: {cubes:?}");
    }
}

#[test]
fn the_error_of_a_volume_covers_the_apex_of_a_cone() {
    let block = Spec::Box(v(12, 12, 12)).shape();
    for (steps, radius) in (5..30).flat_map(|steps| [0.5, 1.0, 3.0].map(|radius| (steps, radius))) {
        let profile = [[0.0, -1.0, 0.0], [radius, -1.0, 0.0], [0.0, 1.0, 0.0]];
        let cone = revolved(&profile, Meshing { steps, is_nurbs: false }).shape();
        let found = shared(at(&cone, STILL), at(&block, STILL)).unwrap();
        assert!((found.volume - PI * radius * radius * 2.0 / 3.0).abs() <= found.error, "{steps} {radius}: {found:?}");
    }
}

#[test]
fn a_fillet_that_is_smaller_than_the_sag_of_its_triangles_has_its_volume() {
    let block = Spec::Box(v(12, 12, 12)).shape();
    for (steps, r) in [5, 7, 12].into_iter().flat_map(|steps| [0.02, 0.25].map(|r| (steps, r))) {
        let profile =
            [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 1.0 - r, 0.0], [3.0 - r, 1.0, PI / 2.0], [0.0, 1.0, 0.0]];
        let disc = revolved(&profile, Meshing { steps, is_nurbs: false }).shape();
        // By Pappus, the corner's square goes and its quarter circle comes back.
        let exact = 9.0 * PI - 2.0 * PI * r * r * (3.0 - r / 2.0 - PI / 4.0 * (3.0 - r) - r / 3.0);
        let found = shared(at(&disc, STILL), at(&block, STILL)).unwrap();
        assert!((found.volume - exact).abs() <= found.error.min(0.005 * exact), "{steps} {r}: {found:?} for {exact}");
    }
}

#[test]
fn a_volume_is_symmetric_adds_up_is_enclosed_and_ends_with_an_escape() {
    let (mut random, mut overlaps) = (Random::new(411), 0);
    for round in 0..60 {
        let [a, b] = [round, round / 4].map(|kind| solid(&closed_mesh(&mut random, kind)));
        let (pose_a, pose_b) = (random.pose(0.5), random.pose(0.5));
        let (a, b) = (at(&a, &pose_a), at(&b, &pose_b));
        let whole = volume(a, b);
        overlaps += usize::from(whole > 0.0);
        assert!((volume(b, a) - whole).abs() < 1e-11 && (enclosed(a, b) - whole).abs() < 1e-11, "{round}");
        let knife = random.pose(0.3);
        let halves = [cuboid(v(-99, -99, -99), v(99, 99, 0), 1), cuboid(v(-99, -99, 0), v(99, 99, 99), 1)];
        let pieces =
            halves.iter().filter_map(|half| common_body(a, at(&solid(half), &knife), &Context::default()).unwrap());
        assert!((pieces.map(|piece| volume(at(&piece, STILL), b)).sum::<f64>() - whole).abs() < 1e-9, "{round}");
        let direction = (round % 2 == 0).then(|| random.direction());
        // Sheets and whiskers overlap with no volume.
        assert!(way_out(a, b, direction).is_some() || whole == 0.0, "{round}");
    }
    assert!(overlaps > 30);
}

#[test]
fn cracks_and_holes_give_a_flagged_estimate_and_a_sheet_no_volume() {
    let (ball, knife) = (sphere(1.0, 16), solid(&cuboid(v(-2, -2, 0.3), v(2, 2, 2), 1)));
    let whole = volume(at(&solid(&ball), STILL), at(&knife, STILL));
    let mut random = Random::new(412);
    let cracked: Vec<_> = ball.iter().map(|corners| corners.map(|at| at + random.in_cube() * 1e-7)).collect();
    let holed: Vec<_> = ball.iter().copied().filter(|corners| corners.iter().all(|at| at.z < 0.99)).collect();
    for open in [cracked, holed].map(|triangles| solid(&triangles)) {
        let found = shared(at(&open, STILL), at(&knife, STILL)).unwrap();
        assert!(found.has_open_mesh && (found.volume / whole - 1.0).abs() < 0.01, "{found:?} for {whole}");
        assert!((enclosed(at(&open, STILL), at(&knife, STILL)) - found.volume).abs() < 1e-9);
    }
    let sheet = solid(&[[v(-1, 0, 0), v(1, 0, 0), v(0, 0, 1)]]);
    assert!(shared(at(&sheet, STILL), at(&knife, STILL)).is_none());
    assert!((way_out(at(&knife, STILL), at(&sheet, STILL), None).unwrap() - v(0, 0, -0.7)).norm() < 1e-12);
}

#[test]
fn true_faces_share_their_sleeve_or_their_lens() {
    let mut random = Random::new(413);
    for round in 0..12 {
        let (r, excess) = ([2.0, 40.0][round % 2], [0.003, 0.05, 0.5][round % 3]);
        let [first, second] = [13, 20].map(|steps| Meshing { steps, is_nurbs: round % 4 == 3 });
        let (hub, shaft) = (tube(r, 2.0 * r, [0.0, r], first), tube(0.0, r + excess, [-r, 2.0 * r], second));
        let (place, ball) = (rigid(&mut random), Spec::Sphere(r).shape());
        let beside = place.after(&moved(random.direction() * (2.0 * r - excess))).unwrap();
        let sleeve = PI * r * excess * (2.0 * r + excess);
        let lens = PI * excess * excess * (6.0 * r - excess) / 12.0;
        for (a, b, exact) in
            [(at(&hub, &place), at(&shaft, &place), sleeve), (at(&ball, &place), at(&ball, &beside), lens)]
        {
            let found = shared(a, b).unwrap();
            assert!((found.volume - exact).abs() <= found.error.min(0.005 * exact), "{round}: {found:?} for {exact}");
        }
    }
    let meshing = |steps| Meshing { steps, is_nurbs: false };
    let (hub, shaft) = (tube(5.0, 9.0, [0.0, 4.0], meshing(9)), tube(0.0, 5.0, [-1.0, 9.0], meshing(31)));
    assert!(
        shared(at(&hub, STILL), at(&shaft, STILL)).is_none()
            && way_out(at(&hub, STILL), at(&shaft, STILL), None).is_none()
    );
    let (_, found) = details(at(&hub, STILL), at(&shaft, STILL), 0.001, 0.0);
    let [patch] = &found.patches[..] else { panic!("{} patches", found.patches.len()) };
    assert!((patch.area / (40.0 * PI) - 1.0).abs() < 0.003 && patch.normal.norm() < 0.003 && found.regions.len() == 1);
}

#[test]
fn a_cover_that_rests_on_a_flange_has_a_region_at_each_boss() {
    let mut random = Random::new(414);
    let boss = |n: u32, top: f64| {
        let min = v(1 + 6 * (n % 2), 1 + 6 * (n / 2), 0);
        crate::math::Aabb { min, max: min + v(2, 2, top) }
    };
    for (lift, kind) in [(0.0, ClashKind::Clash), (0.45, ClashKind::Clearance), (0.4, ClashKind::Contact)] {
        let tops = if kind == ClashKind::Clash { [0.1, 0.2, 0.3, 0.4] } else { [0.397, 0.398, 0.399, 0.4] };
        let mut shells: Vec<_> =
            (0..4).map(|n| boss(n, tops[n as usize])).map(|at| cuboid(at.min, at.max, 1)).collect();
        shells.push(cuboid(v(0, 0, -1), v(10, 10, 0), 1));
        let (housing, cover) = (solid(&shells.concat()), solid(&cuboid(v(0, 0, lift), v(10, 10, 3), 1)));
        let place = pose(random.rotation(), random.in_cube());
        let (finding, found) = details(at(&housing, &place), at(&cover, &place), 0.01, 0.1);
        assert_eq!((finding.kind, found.regions.len()), (kind, 4), "{:?}", found.regions);
        for (region, n) in found.regions.iter().zip([3, 2, 1, 0]) {
            let middle = place.apply(&(boss(n, 0.0).centre() + v(0, 0, (lift + tops[n as usize]) / 2.0)));
            assert!((region.place.gap - (lift - tops[n as usize])).abs() < 0.03 * tops[0], "{region:?}");
            assert!(region.bounds.meets(&crate::math::Aabb::of_point(&middle)) && region.bounds.longest_side() < 4.0);
            assert!(region.triangles[0].iter().any(|triangle| triangle / 12 == n) && !region.triangles[1].is_empty());
        }
        let areas: Vec<_> = found.patches.iter().map(|patch| (patch.area * 100.0).round() / 100.0).collect();
        assert_eq!(
            areas,
            match kind {
                ClashKind::Clash => vec![84.0],
                ClashKind::Contact => vec![4.0; 4],
                _ => vec![],
            }
        );
        assert!(found.patches.iter().all(|patch| (patch.normal - place.rotation() * Vec3::z()).norm() < 1e-9));
    }
}

#[test]
fn a_screw_leaves_along_its_axis_by_what_its_head_is_sunk_or_by_its_press_fit() {
    let meshing = |steps| Meshing { steps, is_nurbs: false };
    let plate = tube(3.0, 20.0, [-10.0, 0.0], meshing(11));
    for (radius, expected) in [(2.99, 0.5), (3.01, 8.5)] {
        let profile = [[0.0, -8.0], [radius, -8.0], [radius, 0.0], [5.0, 0.0], [5.0, 3.0], [0.0, 3.0]];
        let (screw, sunk) = (revolved(&profile.map(|[x, z]| [x, z, 0.0]), meshing(17)).shape(), moved(v(0, 0, -0.5)));
        for direction in [Some(Vec3::z()), None] {
            let found = way_out(at(&plate, STILL), at(&screw, &sunk), direction).unwrap();
            assert!(found.z >= expected - 1e-6 && found.norm() < 1.05 * expected, "{radius} {direction:?}: {found:?}");
        }
    }
}

#[test]
fn a_crate_on_a_table_has_its_corners_and_in_a_corner_its_walls_too() {
    let found = |a: &[Triangle], b: &[Triangle], pose: &Pose| {
        manifolds::manifolds(at(&solid(a), STILL), at(&solid(b), pose), 0.01, &Context::default()).unwrap()
    };
    for cuts in [1, 3] {
        let (table, block) = (cuboid(v(-2, -2, -1), v(2, 2, 0), cuts), cuboid(v(-1, -1, 0), v(1, 1, 2), cuts));
        let same = mapped(&block, |at| at - v(0, 0, 2));
        for (below, shift, area) in [(&table, 0.3, 4.0), (&table, 1.5, 3.0), (&same, 0.0, 4.0)] {
            for gap in [-0.05, 0.0, 0.004] {
                let [(_, manifold)] = &found(below, &block, &moved(v(shift, 0, gap)))[..] else {
                    panic!("{shift} {gap}")
                };
                let points: Vec<_> = manifold.iter().map(|contact| contact.point_a).collect();
                let spanned = crate::math::Aabb::of_points(&points);
                assert!(
                    manifold.iter().all(|contact| contact.normal == Vec3::z() && (contact.gap - gap).abs() < 1e-12)
                );
                assert!(
                    points.len() == 4 && ((spanned.max - spanned.min).xy().product() - area).abs() < 1e-12,
                    "{points:?}"
                );
            }
        }
        let room = Blocks(vec![
            crate::math::Aabb { min: v(-4, -4, -1), max: v(4, 4, 0) },
            crate::math::Aabb { min: v(1, -4, 0), max: v(2, 4, 4) },
        ]);
        let normals: Vec<_> = found(&room.skin(), &block, &moved(v(0.001, 0.2, -0.001)))
            .iter()
            .map(|item| (item.1[0].normal, item.1.len()))
            .collect();
        assert!(
            normals.len() == 2 && normals.contains(&(Vec3::z(), 4)) && normals.contains(&(-Vec3::x(), 4)),
            "{normals:?}"
        );
    }
}

#[test]
fn two_balls_of_triangles_press_along_the_line_of_their_centres() {
    let (mut random, ball) = (Random::new(415), solid(&sphere(10.0, 24)));
    for _ in 0..12 {
        let way = random.direction();
        let found = manifolds::manifolds(
            at(&ball, STILL),
            at(&ball, &pose(random.rotation(), way * 19.7)),
            0.0,
            &Context::default(),
        );
        let [(_, manifold)] = &found.unwrap()[..] else { panic!("not one manifold") };
        assert!(manifold[0].normal.dot(&way) > 0.98 && (-0.4..-0.15).contains(&manifold[0].gap), "{manifold:?}");
    }
}

#[test]
fn a_thin_part_escapes_by_what_it_is_sunk() {
    let (plate, block) = (solid(&cuboid(v(-1, -1, 0), v(1, 1, 0.2), 1)), solid(&cuboid(v(-9, -9, -9), v(9, 9, 0), 1)));
    let (sunk, ball) = (moved(v(0, 0, -1)), Spec::Sphere(1000.0).shape());
    let escape = |tolerance| {
        escape::of_pair(
            at(&block, STILL),
            at(&plate, &sunk),
            &EscapeOptions { direction: None, tolerance },
            &Context::default(),
        )
    };
    assert!((0.7..=1.0).contains(&escape(0.3).unwrap().unwrap().z) && escape(1.5).unwrap().is_none());
    for direction in [None, Some(Vec3::z())] {
        let found = way_out(at(&ball, &moved(v(0, 0, -1000))), at(&plate, &sunk), direction).unwrap();
        assert!((found.norm() - 1.0).abs() < 0.01, "{found:?}");
    }
}

#[test]
fn wide_cracks_lose_neither_a_block_nor_the_island_in_its_cavity() {
    let loose = |triangles: Vec<Triangle>| -> Vec<Triangle> {
        triangles
            .iter()
            .map(|corners| corners.map(|at| at + crate::math::rough_normal(corners).unwrap() * 0.004))
            .collect()
    };
    let cube = |half: f64| cuboid(v(-half, -half, -half), v(half, half, half), 1);
    let housing = solid(&[loose(cube(5.0)), loose(crate::testing::meshes::flipped(&cube(3.0))), cube(1.0)].concat());
    for (half, expected) in [(2.0, 8.0), (4.0, 512.0 - 216.0 + 8.0)] {
        let found = volume(at(&housing, STILL), at(&solid(&cube(half)), STILL));
        assert!((found / expected - 1.0).abs() < 0.01, "{found} for {expected}");
    }
}

#[test]
fn three_ribs_across_three_touch_in_nine_regions() {
    let ribs: Vec<_> = (0..3).flat_map(|n| cuboid(v(3 * n, 0, 0), v(3 * n + 1, 7, 1), 1)).collect();
    let across = solid(&mapped(&ribs, |at| v(at.y, at.x, 2.0 - at.z)));
    assert_eq!(details(at(&solid(&ribs), STILL), at(&across, STILL), 0.01, 0.0).1.regions.len(), 9);
}

#[test]
fn a_large_pair_has_the_same_bits_on_any_threads() {
    use crate::runtime::parallel::ThreadConfig;
    use crate::testing::meshes::{cuboid, mesh};
    let block = Shape::from(mesh(&cuboid(v(0, 0, 0), v(4, 4, 4), 38)));
    // Four faces of each lie in the other's, so many of their triangles meet.
    let poses = [Pose::IDENTITY, moved(v(0, 0, 1.05))];
    let [a, b] = poses.each_ref().map(|pose| PosedShape { shape: &block, pose });
    let [one, three] = [1, 3].map(|threads| {
        let work = |context: &Context| {
            let found = check::check(a, b, &CheckOptions { tolerance: 0.01, ..CheckOptions::default() }, context)?;
            Ok((found.unwrap(), common(a, b, context)?.map(|common| (common.volume, common.centroid)).unwrap()))
        };
        Context::run(ThreadConfig::new(threads, None).unwrap(), None, work).unwrap()
    });
    assert_eq!(one, three);
    let (found, (volume, _)) = one;
    assert!((2.0 / 1.08..=2.0).contains(&found.depth) && (volume - 16.0 * 2.95).abs() < 1e-9, "{found:?} {volume}");
}

#[test]
fn overlapping_shells_that_a_third_joins_count_once() {
    let (a, b) = (cuboid(v(2, 2, 0), v(4, 4, 2), 2), cuboid(v(2, 0, 1), v(4, 3, 3), 2));
    let (link, mut random) = (cuboid(v(2, 3, 2), v(3, 4, 3), 1), Random::new(422));
    for parts in [&[&a, &b, &link][..], &[&link, &b, &a], &[&a, &b, &link, &link], &[&link, &a, &link, &b, &a]] {
        let mut triangles: Vec<Triangle> = parts.iter().flat_map(|part| part.iter().copied()).collect();
        for round in 0..10 {
            assert!((whole_volume(&triangles) - 19.0).abs() < 1e-12, "{} {round}", parts.len());
            random.0.shuffle(&mut triangles);
        }
    }
}
