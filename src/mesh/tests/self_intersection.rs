//! Tests of self-intersection against brute force.

use super::*;
use crate::primitive::tri_tri_unshared;
use crate::testing::rational::intersect_unshared;

fn brute_force(triangles: &[Triangle], intersect: impl Fn(&Triangle, &Triangle) -> bool) -> Vec<TrianglePair> {
    let is_found = |&[i, j]: &TrianglePair| {
        let (a, b) = (&triangles[i as usize], &triangles[j as usize]);
        i < j && Aabb::of_triangle(a).meets(&Aabb::of_triangle(b)) && intersect(a, b)
    };
    index_pairs(triangles, triangles).filter(is_found).collect()
}

fn found(mesh: &Mesh) -> Vec<TrianglePair> {
    on_each_level(|| listed(|visit| self_intersections(mesh, visit)))
}

/// A sheet whose vertices have each moved by a step at most, so that it folds, and some triangles collapse.
fn crumpled(random: &mut Random, cells: usize) -> Vec<Triangle> {
    let depth = [0.0, 1.0][random.below(2)];
    let mut step =
        |_| if random.0.bool() { random.on_lattice(1).component_mul(&v(1, 1, depth)) } else { v(0, 0, -0.0) };
    let steps: Vec<Vec3> = (0..(cells + 1) * (cells + 1)).map(&mut step).collect();
    grid(cells, cells, |i, j| v(i as f64, j as f64, -0.0) + steps[i * (cells + 1) + j])
}

#[test]
fn self_intersections_equal_rational_brute_force() {
    let mut random = Random::new(90);
    let mut by_sharing = [0; 4];
    for round in 0..120 {
        let points: [Vec3; 7] = random.hard_points();
        let triangles = match round % 2 {
            0 => crumpled(&mut random, 3),
            _ => (0..6).map(|_| [(); 3].map(|()| points[random.below(7)])).collect(),
        };
        let expected = brute_force(&triangles, intersect_unshared);
        assert_eq!(found(&any_tree(&mut random, &triangles)), expected, "round {round}");
        for [a, b] in expected.iter().map(|pair| pair.map(|index| triangles[index as usize])) {
            by_sharing[a.iter().filter(|corner| b.contains(corner)).count()] += 1;
        }
    }
    assert!(by_sharing.iter().all(|&count| count > 10), "{by_sharing:?}");
}

#[test]
fn the_tree_and_the_filter_change_nothing() {
    let mut random = Random::new(91);
    let mut most = 0;
    for round in 0..400 {
        let ((scale, position), points) = (scene(&mut random), random.hard_points::<12>());
        let triangles = match round % 4 {
            0 => part(&mut random, 1 + round / 4, scale, position, 1.0).0,
            1 => posed(&random.pose(1e3), &crumpled(&mut random, 8)),
            2 => crumpled(&mut random, 8),
            _ => (0..30).map(|_| [(); 3].map(|()| points[random.below(12)])).collect(),
        };
        let expected = brute_force(&triangles, tri_tri_unshared);
        assert_eq!(found(&any_tree(&mut random, &triangles)), expected, "round {round}");
        most = most.max(expected.len());
    }
    assert!(most > 2000, "the streamed path has not run");
}

#[test]
fn sound_surfaces_have_none() {
    let mut random = Random::new(92);
    for triangles in [sphere(1.0, 30), cuboid(v(0, 0, 0), v(1, 2, 3), 10), Vec::new()] {
        assert!(found(&mesh(&triangles)).is_empty());
        assert!(found(&mesh(&posed(&random.pose(10.0), &triangles))).is_empty());
    }
}

#[test]
fn a_visitor_can_stop_among_countless_pairs() {
    let heap = mesh(&vec![[v(0, 0, 0), v(1, 0, 0), v(0, 1, 0)]; 50_000]);
    let stop = |pairs: &[TrianglePair]| {
        assert_eq!(pairs[..2], [[0, 1], [0, 2]]);
        ControlFlow::Break(())
    };
    assert!(self_intersections(&heap, stop).unwrap());
}
