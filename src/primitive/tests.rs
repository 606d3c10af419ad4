//! Tests of the primitive queries against rational oracles.

use super::closest::Closest;
use super::exact_distance::FeatureDistance;
use super::*;
use crate::math::{self, Aabb, Plane, Ray, Triangle, Vec3, pow2};
use crate::runtime::simd::{dispatch, on_each_level};
use crate::testing::rational::{self as oracle, hulls_meet, q};
use crate::testing::{Random, judge, v};

fn ray(origin: Vec3, dir: Vec3) -> Ray {
    Ray::new(origin, dir).unwrap()
}

/// Runs `check` on hard inputs, and makes sure that it saw plenty of both answers.
fn on_hard_points<const N: usize>(seed: u64, count: usize, check: impl Fn([Vec3; N]) -> bool) {
    let mut random = Random::new(seed);
    let hits = (0..count).filter(|_| check(random.hard_points())).count();
    assert!(hits > count / 50 && hits < count - count / 50, "{hits} hits in {count}");
}

#[test]
fn triangle_pairs_agree_with_linear_programming() {
    on_hard_points(2, 2500, |[p, q, r, s, t, u]| {
        let (a, b) = ([p, q, r], [s, t, u]);
        let expected = hulls_meet(&a, &b);
        assert_eq!(on_each_level(|| [tri_tri(&a, &b), tri_tri(&b, &a)]), [expected; 2], "{a:?} {b:?}");
        assert_eq!(tri_tri_segment(&a, &b).is_some(), expected, "{a:?} {b:?}");
        expected
    });
}

#[test]
fn the_filter_never_contradicts_the_exact_test() {
    on_hard_points(3, 200_000, |[p, q, r, s, t, u]| {
        let expected = tri_tri::exactly(&[p, q, r], &[s, t, u]);
        assert_eq!(on_each_level(|| tri_tri(&[p, q, r], &[s, t, u])), expected, "{:?}", [p, q, r, s, t, u]);
        expected
    });
}

#[test]
fn a_common_segment_lies_in_both_triangles_and_cannot_be_longer() {
    on_hard_points(4, 600, |[p, q, r, s, t, u]| {
        let (a, b) = ([p, q, r], [s, t, u]);
        tri_tri_segment(&a, &b).inspect(|ends| judge::common_segment(&a, &b, ends)).is_some()
    });
}

#[test]
fn known_common_segments() {
    let floor = [v(0, 0, 0), v(4, 0, 0), v(0, 4, 0)];
    let ends = |other: Triangle| {
        let mut ends = tri_tri_segment(&floor, &other).unwrap();
        ends.sort_by(|a, b| a.as_slice().partial_cmp(b.as_slice()).unwrap());
        ends
    };
    assert_eq!(ends([v(1, -5, -1), v(1, 9, -1), v(1, 2, 9)]), [v(1, 0, 0), v(1, 3, 0)]);
    assert_eq!(ends([v(1, 1, 0), v(1, 2, 3), v(2, 1, 3)]), [v(1, 1, 0); 2]);
    assert_eq!(ends([v(1, 0, 0), v(9, 0, 0), v(1, -3, 0)]), [v(1, 0, 0), v(4, 0, 0)]);
    assert_eq!(ends([v(-1, 1, 0), v(9, 1, 0), v(9, 1, 0)]), [v(0, 1, 0), v(3, 1, 0)]);
    assert_eq!(ends([v(1, 1, -1), v(1, 1, 3), v(1, 1, 1)]), [v(1, 1, 0); 2]);
}

#[test]
fn triangle_and_box_agree_with_linear_programming() {
    on_hard_points(5, 1500, |[a, b, c, p, q]| {
        let aabb = Aabb::new(p.inf(&q), p.sup(&q)).unwrap();
        let expected = hulls_meet(&[a, b, c], &aabb.corners());
        assert_eq!(tri_aabb(&[a, b, c], &aabb), expected, "{:?}", [a, b, c, p, q]);
        expected
    });
}

#[test]
fn rays_on_triangles_agree_with_rationals() {
    on_hard_points::<17>(6, 1500, |points| {
        let Ok(ray) = Ray::new(points[15], points[16] - points[15]) else { return false };
        let triangles = points[..15].as_chunks::<3>().0;
        let found = on_each_level(|| ray_triangles(&ray, triangles));
        judge::ray_triangles(&ray, triangles, found.map(|hit| (hit.triangle, [hit.t, hit.u, hit.v], hit.point)));
        if let Some(hit) = found {
            let [a, b, c] = triangles[hit.triangle];
            assert!((hit.normal - crate::exact::unit_normal(&a, &b, &c).unwrap()).norm() < 1e-9);
        }
        found.is_some()
    });
}

#[test]
fn rays_on_boxes_agree_with_rationals() {
    on_hard_points(7, 5000, |[origin, target, p, r]| {
        let Ok(ray) = Ray::new(origin, target - origin) else { return false };
        let aabb = Aabb::new(p.inf(&r), p.sup(&r)).unwrap();
        let found = ray_aabb(&ray, &aabb);
        judge::ray_aabb(&ray, &aabb, found);
        found.is_some()
    });
}

#[test]
fn rays_on_planes_agree_with_rationals() {
    on_hard_points(8, 3000, |[origin, dir, point, normal]| {
        let (Ok(ray), Ok(plane)) = (Ray::new(origin, dir), Plane::new(point, normal)) else { return false };
        let found = ray_plane(&ray, &plane).unwrap_or(Some(f64::INFINITY));
        judge::ray_plane(&ray, &plane, found);
        found.is_some()
    });
}

#[test]
fn rays_on_spheres_agree_with_rationals() {
    on_hard_points(9, 3000, |[origin, target, centre, other]| {
        let Ok(ray) = Ray::new(origin, target - origin) else { return false };
        let radius = (other.x - centre.x).abs();
        let found = ray_sphere(&ray, &centre, radius);
        judge::ray_sphere(&ray, &centre, radius, found.map(|hit| (hit.t, hit.point, hit.normal)));
        found.is_some()
    });
}

fn check_distance(a: Triangle, b: Triangle) -> bool {
    if tri_tri(&a, &b) {
        return false;
    }
    let squared = oracle::squared_distance(&a, &b);
    let exact = FeatureDistance::shortest(&a, &b, f64::MAX).unwrap();
    assert!(q(exact) * q(exact) >= squared && q(exact.next_down()) * q(exact.next_down()) < squared, "{a:?} {b:?}");
    let (distance, error, [p, r]) = on_each_level(|| {
        let closest = dispatch!(simd => Closest::of(simd, &a, &b));
        (closest.distance, closest.error, closest.points(&a, &b))
    });
    assert!((distance - exact).abs() <= error, "{distance} for {exact}: {a:?} {b:?}");
    assert!((math::length(&(r - p)) - exact).abs() <= error + pow2(-50) * math::max_abs(&p));
    true
}

#[test]
fn triangle_distances_agree_with_rationals() {
    on_hard_points(10, 400, |[p, q, r, s, t, u]| check_distance([p, q, r], [s, t, u]));
}

#[test]
fn slivers_and_nearly_parallel_edges_keep_their_distance_accurate() {
    let mut random = Random::new(11);
    for _ in 0..200 {
        let (rotation, width, gap) =
            (random.rotation(), pow2(-(random.below(50) as i32)), pow2(-(random.below(50) as i32)));
        let mut sliver =
            |z: f64| [(); 3].map(|()| rotation * v(random.between(-1.0, 1.0), width * random.between(-1.0, 1.0), z));
        check_distance(sliver(0.0), sliver(gap));
    }
}

/// Each of these cases has been reported as a fault of some other library.
mod reported {
    use super::*;

    #[test]
    fn a_ray_in_the_plane_of_a_face_hits_the_box() {
        let cube = Aabb::new(v(0, 0, 0), v(1, 1, 1)).unwrap();
        assert_eq!(ray_aabb(&ray(v(0, 0.5, -1), v(0, 0, 1)), &cube), Some((1.0, 2.0)));
        assert_eq!(ray_aabb(&ray(v(1, 1, 3), v(-0.0, 0, -1)), &cube), Some((2.0, 3.0)));
    }

    #[test]
    fn a_small_far_sphere_keeps_its_outline() {
        let cast = |y: f64| ray_sphere(&ray(v(-1e7, y, 0), v(1, 0, 0)), &v(0, 0, 0), 0.1);
        assert!((cast(0.095).unwrap().t - (1e7 - (0.1f64 * 0.1 - 0.095 * 0.095).sqrt())).abs() < 1e-8);
        assert_eq!(cast(0.105), None);
    }

    #[test]
    fn a_tiny_triangle_is_hit() {
        for size in [2e-4, 2e-7, 2e-200] {
            let hit = ray_triangles(
                &ray(v(size / 3.0, size / 3.0, -1), v(0, 0, 1)),
                &[[v(0, 0, 0), v(size, 0, 0), v(0, size, 0)]],
            );
            assert_eq!(hit.map(|hit| (hit.t, hit.normal)), Some((1.0, v(0, 0, 1))));
        }
    }

    #[test]
    fn a_triangle_with_a_repeated_corner_is_not_hit() {
        let sliver = [v(100, 200, 300), v(400, 500, 600), v(400, 500, 600)];
        assert_eq!(ray_triangles(&ray(v(10, 20, 30), v(0, -1, 0)), &[sliver]), None);
    }

    #[test]
    fn a_triangle_inside_a_box_overlaps_it() {
        assert!(tri_aabb(&[v(0, 0, 0), v(1, 0, 0), v(0, 1, 0)], &Aabb::new(v(-2, -2, -2), v(2, 2, 2)).unwrap()));
    }

    #[test]
    fn triangles_that_only_seem_to_intersect_do_not() {
        let single = |corners: [[f32; 3]; 3]| corners.map(|[x, y, z]| v(x, y, z));
        let pairs = [
            // A corner that misses an edge by 4e-8.
            [
                single([[-13.174434, 1.0, 8.736801], [3.5251038, 1.0, 12.1], [3.2048466, 1.0, 12.218325]]),
                single([[-1.63, 0.0, 11.19], [-2.349647, 0.0, 11.037681], [-2.349647, 1.0, 11.037681]]),
            ],
            // A corner in the other's plane, far from the other.
            [
                single([[32.226997, 1.263, -11.815], [31.316998, 1.263, -11.74], [32.226997, 1.263, -11.74]]),
                single([[31.316998, 1.933, -7.585], [31.316998, -0.867, -7.295], [31.316998, -0.867, -7.585]]),
            ],
            // A point.
            [[v(0, 0, 0); 3], [v(0.5, -0.5, -0.5), v(0.5, 0.5, -0.5), v(0.5, 0.5, 0.5)]],
            // Pieces of one subdivided face, coplanar up to rounding.
            [
                [
                    v(0.33890101313591, 0.788042008876801, 0.488126993179321),
                    v(0.324185512959957, 0.7979472577571872, 0.4820389971137045),
                    v(0.333689011633396, 0.7831225097179417, 0.4893672466278075),
                ],
                [
                    v(0.309470012784004, 0.8078525066375735, 0.475951001048088),
                    v(0.30425801128149, 0.8029330074787142, 0.4771912544965745),
                    v(0.318973511457443, 0.793027758598328, 0.483279250562191),
                ],
            ],
        ];
        for [a, b] in pairs {
            assert!(!hulls_meet(&a, &b));
            assert!(!tri_tri(&a, &b) && !tri_tri(&b, &a) && tri_tri_segment(&a, &b).is_none());
        }
    }
}

#[test]
fn the_error_of_a_distance_stays_in_proportion_down_to_the_least_doubles() {
    let mut random = Random::new(12);
    for exponent in [-980, -1000, -1020] {
        let [a, b] = [0.0, 3.0].map(|z| [(); 3].map(|()| (random.in_cube() + v(0, 0, z)) * pow2(exponent)));
        assert!(
            check_distance(a, b)
                && Closest::of(crate::runtime::simd::baseline(), &a, &b).error < 1e-12 * pow2(exponent)
        );
    }
}
