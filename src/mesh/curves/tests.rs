//! Tests of intersection curves, sections and coplanar overlaps.

use super::*;
use crate::math::{Pose, pow2};
use crate::primitive::implicit_point::{ImplicitPlane, ImplicitPoint};
use crate::primitive::{tri_tri, tri_tri_overlap, tri_tri_segment};
use crate::testing::meshes::{cuboid, grid, mesh, sphere, tetrahedron};
use crate::testing::rational::{self, Q, Signed, ToPrimitive, Zero};
use crate::testing::{Random, moved, pose, posed, v};
use std::f64::consts::{PI, TAU};

fn posed_curves(a: &[Triangle], pose_a: &Pose, b: &[Triangle], pose_b: &Pose) -> Curves {
    of_meshes(PosedMesh { mesh: &mesh(a), pose: pose_a }, PosedMesh { mesh: &mesh(b), pose: pose_b }).unwrap()
}

fn curves(a: &[Triangle], b: &[Triangle]) -> Curves {
    posed_curves(a, &Pose::IDENTITY, b, &Pose::IDENTITY)
}

fn cut(triangles: &[Triangle], pose: &Pose, point: Vec3, normal: Vec3) -> Curves {
    of_plane(PosedMesh { mesh: &mesh(triangles), pose }, &Plane::new(point, normal).unwrap(), 0.0).unwrap()
}

fn segments(curves: &Curves) -> impl Iterator<Item = (&[Vec3], TrianglePair)> {
    curves.polylines.iter().flat_map(|line| line.points.windows(2).zip(line.triangles.iter().copied()))
}

fn length(curves: &Curves) -> f64 {
    segments(curves).map(|(ends, _)| (ends[1] - ends[0]).norm()).sum()
}

/// The vector area that the curves enclose.
fn enclosed(curves: &Curves) -> Vec3 {
    segments(curves).map(|(ends, _)| ends[0].cross(&ends[1]) / 2.0).sum()
}

fn area(corners: &[Vec3]) -> Vec3 {
    (0..corners.len()).map(|i| corners[i].cross(&corners[(i + 1) % corners.len()]) / 2.0).sum()
}

fn are_loops(curves: &Curves) -> bool {
    curves.polylines.iter().all(|line| line.is_closed && line.points.first() == line.points.last())
}

/// A copy of a surface with T-junctions, which triangles of no area close.
fn with_slivers(random: &mut Random, triangles: &[Triangle]) -> Vec<Triangle> {
    let split = |&[a, b, c]: &Triangle| match (random.below(4), (a + b) / 2.0) {
        (0, middle) => vec![[a, middle, c], [middle, b, c], [a, b, middle]],
        (1, _) => vec![[a, b, c], [a, a, b]],
        _ => vec![[a, b, c]],
    };
    triangles.iter().flat_map(split).collect()
}

#[test]
fn closed_meshes_cross_in_loops_on_a_thousand_poses() {
    let mut random = Random::new(70);
    let shapes = [sphere(1.0, 6), cuboid(v(-1, -0.5, -0.7), v(1, 0.5, 0.7), 2)];
    let meshes = shapes.each_ref().map(|shape| mesh(shape));
    for round in 0..1000 {
        let (i, j, poses) = (round % 2, round / 2 % 2, [random.pose(0.4), random.pose(0.4)]);
        let found =
            of_meshes(PosedMesh { mesh: &meshes[i], pose: &poses[0] }, PosedMesh { mesh: &meshes[j], pose: &poses[1] });
        let found = found.unwrap();
        assert!(!found.polylines.is_empty() && are_loops(&found) && found.overlaps.is_empty(), "round {round}");
        if round % 10 >= 2 {
            continue;
        }
        let (a, b) = (posed(&poses[0], &shapes[i]), posed(&poses[1], &shapes[j]));
        let common = a.iter().flat_map(|a| b.iter().filter_map(|b| tri_tri_segment(a, b)));
        assert!((common.map(|[p, q]| (q - p).norm()).sum::<f64>() - length(&found)).abs() < 1e-12, "round {round}");
        for (ends, [i, j]) in segments(&found) {
            let (a, b) = (&a[i as usize], &b[j as usize]);
            let [p, q] = tri_tri_segment(a, b).unwrap();
            assert!((p + q - ends[0] - ends[1]).norm() < 1e-14, "round {round}");
            let is_flipped = poses[0].is_mirror() != poses[1].is_mirror();
            assert_eq!(area(b).cross(&area(a)).dot(&(ends[1] - ends[0])) < 0.0, is_flipped, "round {round}");
        }
    }
}

#[test]
fn lattice_boxes_give_the_outline_of_what_is_inside() {
    let mut random = Random::new(71);
    let (mut crossing, mut flush) = (0, 0);
    for round in 0..1500 {
        let boxes = [(); 2].map(|()| {
            let low = random.on_lattice(1);
            [low, low + random.on_lattice(1).add_scalar(2.0)]
        });
        let [(a, pose_a), (b, pose_b)] = boxes.map(|[low, high]| {
            let turn = random.lattice_turn();
            let (p, q) = (turn.tr_mul(&low), turn.tr_mul(&high));
            let triangles = cuboid(p.inf(&q), p.sup(&q), 1 + random.below(2));
            (if round % 3 == 0 { with_slivers(&mut random, &triangles) } else { triangles }, pose(turn, v(0, 0, 0)))
        });
        let found = posed_curves(&a, &pose_a, &b, &pose_b);

        // By unit squares of A's faces: the edges that an odd number of those inside B have.
        let (mut outline, mut inside, mut flush_area) = (std::collections::BTreeSet::new(), v(0, 0, 0), 0.0);
        let [[low_a, high_a], [low_b, high_b]] = boxes;
        let (low, high) = (low_a.sup(&low_b), high_a.inf(&high_b));
        for (k, face_height, outwards) in (0..3).flat_map(|k| [(k, low_a[k], -1.0), (k, high_a[k], 1.0)]) {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            let squares =
                (low[i] as i32..high[i] as i32).flat_map(|x| (low[j] as i32..high[j] as i32).map(move |y| (x, y)));
            for (x, y) in squares {
                flush_area += f64::from(face_height == low_b[k] || face_height == high_b[k]);
                if low_b[k] < face_height && face_height < high_b[k] {
                    inside[k] += outwards;
                    for (dx, dy) in [(1, 0), (0, 1), (1, 2), (2, 1)] {
                        let mut middle = [2 * face_height as i32; 3];
                        (middle[i], middle[j]) = (2 * x + dx, 2 * y + dy);
                        let _ = outline.remove(&middle) || outline.insert(middle);
                    }
                }
            }
        }
        assert!(are_loops(&found), "round {round}");
        assert!((length(&found) - outline.len() as f64).abs() < 1e-12, "round {round}: {boxes:?} {found:?}");
        assert!((enclosed(&found) + inside).norm() < 1e-12, "round {round}");
        let overlap: f64 = found.overlaps.iter().map(|(_, polygon)| area(polygon).norm()).sum();
        assert!((overlap - flush_area).abs() < 1e-12, "round {round}");
        crossing += usize::from(!outline.is_empty());
        flush += usize::from(!outline.is_empty() && flush_area > 0.0);
    }
    assert!(crossing > 400 && flush > 200);
}

#[test]
fn any_closed_soups_give_loops() {
    let mut random = Random::new(72);
    let mut loops = 0;
    for round in 0..600 {
        // Tetrahedra that may be flat, inside out, repeated, or in each other.
        let points: [Vec3; 12] = random.hard_points();
        let [a, b] = [(); 2].map(|()| {
            (0..1 + round % 3).flat_map(|_| tetrahedron([(); 4].map(|()| points[random.below(12)]))).collect::<Vec<_>>()
        });
        let found = curves(&a, &b);
        assert!(are_loops(&found), "round {round}");
        assert!(segments(&found).all(|(_, [i, j])| tri_tri(&a[i as usize], &b[j as usize])), "round {round}");
        if let Ok(plane) = Plane::new(points[0], points[1] - points[2]) {
            assert!(are_loops(&cut(&a, &Pose::IDENTITY, *plane.point(), *plane.normal())), "round {round}");
        }
        loops += found.polylines.len();
    }
    assert!(loops > 500);
}

#[test]
fn the_cut_of_a_sphere_has_the_expected_length() {
    let (rings, mut random) = (64, Random::new(73));
    let ball = sphere(2.0, rings);
    // Exactly through a ring of vertices, and so along edges.
    let ring = ball.iter().flatten().find(|corner| corner.z < 1.0).unwrap();
    let found = cut(&ball, &Pose::IDENTITY, *ring, v(0, 0, 1e-200));
    let expected = 4.0 * rings as f64 * ring.xy().norm() * (PI / (2 * rings) as f64).sin();
    assert!(found.polylines.len() == 1 && are_loops(&found) && (length(&found) - expected).abs() < 1e-12);
    assert_eq!(found.polylines[0].triangles.len(), 2 * rings);
    for _ in 0..10 {
        let (pose, normal, height) = (random.pose(1e6), random.direction(), random.between(-1.5, 1.5));
        let found = cut(&ball, &pose, pose.translation() + normal * height, normal * 1e300);
        assert!(found.polylines.len() == 1 && are_loops(&found));
        assert!((length(&found) / (TAU * (4.0 - height * height).sqrt()) - 1.0).abs() < 2e-3);
    }
    assert!(cut(&ball, &Pose::IDENTITY, v(0, 0, 2), v(0, 0, -1)).polylines.is_empty());
}

#[test]
fn a_section_is_anticlockwise_and_includes_faces_in_the_plane() {
    let mut random = Random::new(74);
    for round in 0..200 {
        let block = with_slivers(&mut random, &cuboid(v(-1, -1, -1), v(1, 1, 1), 2));
        let (pose, up) = (pose(random.lattice_turn(), v(0, 0, 0)), random.lattice_turn() * Vec3::z());
        let height = [-1.0, 0.0, 0.25, 1.0][round % 4];
        let found = cut(&block, &pose, up * height, up);
        assert!(found.polylines.len() == 1 && are_loops(&found), "round {round}");
        assert_eq!((length(&found), enclosed(&found)), (8.0, up * 4.0), "round {round}");
        let flush: Vec3 = found.overlaps.iter().map(|(_, polygon)| area(polygon)).sum();
        assert_eq!(flush, up * 4.0 * height.trunc(), "round {round}");
        assert!(cut(&block, &pose, v(1, 1, 0), v(1, 1, 0) * (height - 0.5)).polylines.is_empty(), "round {round}");
    }
}

#[test]
fn an_open_sheet_gives_an_open_curve_also_along_its_boundary() {
    let mut random = Random::new(75);
    let floor = grid(4, 4, |i, j| v(i as f64 - 2.0, j as f64 - 2.0, 0));
    for round in 0..200 {
        let (y, bottom) = ([0.0, 0.25][round % 2], [0.0, -1.0, -0.5, -2.0][round / 2 % 4]);
        let wall = grid(2, 2, |i, j| v(i as f64 - 1.0, y, bottom + j as f64));
        let pose = pose(random.lattice_turn(), v(0, 0, 0));
        let up = pose.rotation() * Vec3::z();
        for found in [
            posed_curves(&wall, &pose, &floor, &pose),
            posed_curves(&floor, &pose, &wall, &pose),
            cut(&wall, &pose, v(0, 0, 0), up),
        ] {
            assert!(found.polylines.len() == 1 && !found.polylines[0].is_closed, "round {round}");
            assert_eq!(length(&found), 2.0, "round {round}");
        }
        let flush = posed_curves(&floor, &pose, &posed(&moved(v(0.5, y, 0)), &floor), &pose);
        assert!(flush.polylines.is_empty() && !flush.overlaps.is_empty(), "round {round}");
    }
}

#[test]
fn repeated_and_flipped_triangles_leave_one_loop() {
    let mut random = Random::new(76);
    let (block, other) = (cuboid(v(0, 0, 0), v(2, 2, 2), 2), cuboid(v(1, 1, 1), v(3, 3, 3), 3));
    for round in 0..50 {
        let spoil = |&[a, b, c]: &Triangle| match random.below(6) {
            0 => vec![[a, c, b]],
            1 => vec![[a, b, c], [b, c, a]],
            _ => vec![[a, b, c]],
        };
        let shift = if round % 2 == 0 { v(0, 0, 0) } else { v(0.25, 0.125, 0.5) };
        let spoilt: Vec<_> = block.iter().flat_map(spoil).collect();
        let found = posed_curves(&spoilt, &Pose::IDENTITY, &other, &moved(shift));
        assert!(found.polylines.len() == 1 && are_loops(&found), "round {round}");
        assert!((length(&found) - 2.0 * (3.0 - shift.sum())).abs() < 1e-12, "round {round}");
    }
    let itself = curves(&block, &block);
    assert!(itself.polylines.is_empty() && itself.overlaps.len() == block.len());
}

#[test]
fn copies_of_a_curve_within_rounding_are_not_joined() {
    // The far ends differ by one unit in the last place, so near the hinge the two sheets round to the same points.
    let sheet = |end: f64| [v(1, -1, -pow2(-30)), v(1, 1, -pow2(-30)), v(end, 0, 1)];
    let sheets = [sheet(2.0), sheet(2f64.next_up()), sheet(2.0).map(|p| v(p.x, p.y + 8.0, p.z))];
    let found = cut(&sheets, &Pose::IDENTITY, v(0, 0, 0), v(0, 0, 1));
    assert_eq!(found.polylines.len(), 3);
    assert_eq!(found.polylines.iter().filter(|line| line.points == found.polylines[0].points).count(), 2);
}

#[test]
fn crossings_are_rounded_to_the_nearest_double() {
    let mut random = Random::new(77);
    for round in 0..600 {
        let [p, q, point, normal] = random.hard_points();
        let Ok(plane) = Plane::new(point, normal) else { continue };
        let [at_p, at_q] = [p, q].map(|end| rational::dot(&rational::point(&normal), &rational::arrow(&point, &end)));
        if (&at_p * &at_q).is_negative() {
            let fraction = &at_p / (&at_p - &at_q);
            let exact = |k: usize, _| (rational::q(p[k]) + &fraction * &rational::arrow(&p, &q)[k]).to_f64().unwrap();
            assert_eq!(
                ImplicitPoint::Crossing([&p, &q], ImplicitPlane::Plane(&plane)).rounded(),
                Vec3::from_fn(exact),
                "round {round}"
            );
        }
    }
}

#[test]
fn overlaps_equal_rational_clipping() {
    type Flat = [Q; 2];
    let turn = |p: &Flat, q: &Flat, r: &Flat| (&q[0] - &p[0]) * (&r[1] - &p[1]) - (&q[1] - &p[1]) * (&r[0] - &p[0]);
    let mut random = Random::new(78);
    let mut counts = [0; 7];
    for round in 0..3000 {
        let [a, b] =
            [(); 2].map(|()| [(); 3].map(|()| random.on_lattice(2 + round % 3)).map(|p| v(p.x, p.y, p.x - p.y)));
        let [mut corners, walls] = [a, b].map(|t| t.map(|p| [rational::q(p.x), rational::q(p.y)]).to_vec());
        let inwards = turn(&walls[0], &walls[1], &walls[2]);
        for i in 0..3 {
            let depth = |p: &Flat| turn(&walls[i], &walls[(i + 1) % 3], p) * &inwards;
            let mut kept = Vec::new();
            for (p, q) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let (at_p, at_q) = (depth(p), depth(q));
                kept.extend((!at_p.is_negative()).then(|| p.clone()));
                if (&at_p * &at_q).is_negative() {
                    kept.push([0, 1].map(|k| (&p[k] * &at_q - &q[k] * &at_p) / (&at_q - &at_p)));
                }
            }
            corners = kept;
        }
        let has_area =
            !inwards.is_zero() && corners.len() > 2 && !turn(&corners[0], &corners[1], &corners[2]).is_zero();
        let rounded = |[x, y]: &Flat| Vec3::from([x, y, &(x - y)].map(|value| value.to_f64().unwrap()));
        let mut expected: Vec<Vec3> = corners.iter().filter(|_| has_area).map(rounded).collect();
        let found = tri_tri_overlap(&a, &b).unwrap_or_default();
        let start = expected.iter().position(|corner| Some(corner) == found.first());
        expected.rotate_left(start.unwrap_or(0));
        assert_eq!(found[..], expected[..], "round {round}");
        counts[found.len()] += 1;
    }
    assert!(counts[3..].iter().all(|&count| count > 5), "{counts:?}");
}
