//! Tests of the convex hull and its support mapping.

use crate::convex::Hull;
use crate::exact::{Sign, orient3d};
use crate::math::{self, Vec3};
use crate::testing::rational::hulls_meet;
use crate::testing::{Random, v};
use std::collections::HashMap;

/// Checks that the hull is closed, that no point is above a face, and that its support function is right.
fn check(points: &[Vec3], random: &mut Random) -> Hull {
    let hull = Hull::new(points).unwrap();
    let mut edges = HashMap::new();
    for face in hull.faces() {
        let [a, b, c] = face.map(|corner| &hull.vertices()[corner as usize]);
        assert!(points.iter().all(|point| orient3d(a, b, c, point) != Sign::Positive));
        for (from, to) in [0, 1, 2].map(|i| (face[i], face[(i + 1) % 3])) {
            *edges.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
        }
    }
    assert!(edges.values().all(|&balance| balance == 0));
    assert_eq!(hull.faces().len(), (2 * hull.vertices().len()).saturating_sub(4));

    let size = points.iter().map(|point| math::max_abs(&(point - points[0]))).fold(0.0, f64::max);
    for _ in 0..30 {
        let dir =
            math::unit(&if random.0.bool() { random.on_lattice(1) } else { random.in_cube() }).unwrap_or(Vec3::x());
        let top = hull.vertices()[hull.support(&dir)];
        assert!(points.iter().all(|point| dir.dot(&(point - top)) <= 1e-14 * size + 1e-320));
    }
    hull
}

#[test]
fn the_vertices_are_exactly_the_corners() {
    let mut random = Random::new(50);
    for _ in 0..120 {
        let points = &random.hard_points::<14>()[..1 + random.below(14)];
        let is_corner = |&(i, point): &(usize, &Vec3)| {
            let others: Vec<Vec3> = points.iter().filter(|other| *other != point).copied().collect();
            !points[..i].contains(point) && (others.is_empty() || !hulls_meet(&others, &[*point]))
        };
        let corners: Vec<Vec3> = points.iter().enumerate().filter(is_corner).map(|(_, point)| *point).collect();
        let hull = check(points, &mut random);
        assert!(
            hull.vertices().len() == corners.len() && corners.iter().all(|c| hull.vertices().contains(c)),
            "{points:?}"
        );
    }
}

#[test]
fn hard_clouds_have_valid_hulls() {
    let mut random = Random::new(51);
    for _ in 0..100 {
        check(&random.hard_points::<200>(), &mut random);
    }
}

#[test]
fn lattices_rings_and_lines_keep_only_their_corners() {
    let mut random = Random::new(52);
    let lattice: Vec<Vec3> = (0..8000).map(|n| v(n % 20, n / 20 % 20, n / 400)).collect();
    let ring = |z: f64| (0..500).map(move |i| v(f64::from(i).cos(), f64::from(i).sin(), z));
    let clouds: [(Vec<Vec3>, usize, bool); 6] = [
        (lattice.clone(), 8, false),
        (lattice.iter().map(|p| v(p.x, p.y, p.x + p.y)).collect(), 4, true),
        (lattice.iter().map(|p| v(1, 2, 3) * p.y).collect(), 2, true),
        (vec![v(1, 2, 3); 9], 1, true),
        (ring(0.0).chain(ring(1.0)).collect(), 1000, false),
        (ring(0.0).collect(), 500, true),
    ];
    for (points, corners, is_flat) in clouds {
        let hull = check(&points, &mut random);
        assert_eq!((hull.vertices().len(), hull.is_flat()), (corners, is_flat));
    }
}
