use super::closest::Closest;
use super::span::Span;
use super::*;
use crate::math::{self, Aabb, Plane, Ray, Triangle, Vec3, pow2};
use crate::simd::{dispatch, on_each_level};
use crate::testing::rational::{self as oracle, Q, Signed, ToPrimitive, Zero, hulls_meet, q};
use crate::testing::{Random, v};

fn ray(origin: Vec3, dir: Vec3) -> Ray {
    Ray::new(origin, dir).unwrap()
}

fn box_corners(min: &Vec3, max: &Vec3) -> Vec<Vec3> {
    (0..8).map(|n| Vec3::from_fn(|k, _| if n >> k & 1 == 1 { max[k] } else { min[k] })).collect()
}

fn assert_near(found: f64, exact: &Q, tolerance: f64) {
    assert!((q(found) - exact).abs() <= q(tolerance + 1e-320), "{found} is not {:?}", exact.to_f64());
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
    on_hard_points(4, 600, |points @ [p, q, r, s, t, u]| {
        let (a, b) = ([p, q, r], [s, t, u]);
        let Some([start, end]) = tri_tri_segment(&a, &b) else { return false };
        let slack = Vec3::repeat(pow2(-48) * points.iter().map(math::largest).fold(0.0, f64::max));
        for point in [start, end] {
            let around = box_corners(&(point - slack), &(point + slack));
            assert!(hulls_meet(&a, &around) && hulls_meet(&b, &around), "{a:?} {b:?}");
        }
        if math::length(&(end - start)) > 1e6 * slack.x {
            for past in [end + (end - start) / 1024.0, start + (start - end) / 1024.0] {
                assert!(!(hulls_meet(&a, &[past]) && hulls_meet(&b, &[past])), "{a:?} {b:?}");
            }
        }
        true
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
        let expected = hulls_meet(&[a, b, c], &box_corners(&aabb.min, &aabb.max));
        assert_eq!(tri_aabb(&[a, b, c], &aabb), expected, "{:?}", [a, b, c, p, q]);
        expected
    });
}

#[test]
fn rays_on_triangles_agree_with_rationals() {
    on_hard_points::<17>(6, 1500, |points| {
        let Ok(ray) = Ray::new(points[15], points[16] - points[15]) else { return false };
        let triangles = points[..15].as_chunks::<3>().0;
        let hits = triangles.iter().enumerate().filter_map(|(i, t)| Some((oracle::ray_triangle(&ray, t)?, i)));
        let expected = hits.min_by_key(|([t, ..], i)| (t.clone(), *i));
        let found = on_each_level(|| ray_triangles(&ray, triangles));
        assert_eq!(found.map(|hit| hit.triangle), expected.as_ref().map(|hit| hit.1), "{points:?}");
        if let (Some(hit), Some(([t, u, v], i))) = (found, expected) {
            let [a, b, c] = triangles[i];
            let size = math::length(&(b - a)).max(math::length(&(c - a)));
            assert_near(hit.t, &t, 1e-9 * size / math::length(ray.dir()) + pow2(-46) * hit.t);
            assert_near(hit.u, &u, 1e-9);
            assert_near(hit.v, &v, 1e-9);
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
        let (mut enters, mut leaves, mut is_in_slabs) = (vec![], vec![], true);
        for k in 0..3 {
            if ray.dir()[k] == 0.0 {
                is_in_slabs &= aabb.min[k] <= origin[k] && origin[k] <= aabb.max[k];
            } else {
                let [s, t] = [aabb.min[k], aabb.max[k]].map(|face| (q(face) - q(origin[k])) / q(ray.dir()[k]));
                enters.push(s.clone().min(t.clone()));
                leaves.push(s.max(t));
            }
        }
        let (enter, leave) = (enters.into_iter().max().unwrap(), leaves.into_iter().min().unwrap());
        let found = ray_aabb(&ray, &aabb);
        assert_eq!(found.is_some(), is_in_slabs && enter <= leave && !leave.is_negative(), "{ray:?} {aabb:?}");
        if let Some((tmin, tmax)) = found {
            assert_near(tmin, &enter, pow2(-50) * tmin.abs());
            assert_near(tmax, &leave, pow2(-50) * tmax);
        }
        found.is_some()
    });
}

#[test]
fn rays_on_planes_agree_with_rationals() {
    on_hard_points(8, 3000, |[origin, dir, point, normal]| {
        let (Ok(ray), Ok(plane)) = (Ray::new(origin, dir), Plane::new(point, normal)) else { return false };
        let normal = oracle::point(&normal);
        let (gap, approach) =
            (oracle::dot(&oracle::arrow(&origin, &point), &normal), oracle::dot(&oracle::point(&dir), &normal));
        let expected = (!approach.is_zero()).then(|| gap / approach).filter(|t| !t.is_negative());
        match (ray_plane(&ray, &plane), &expected) {
            (Ok(Some(found)), Some(t)) => assert_near(found, t, pow2(-50) * found),
            (Ok(None), None) => {}
            (Err(_), Some(t)) => assert!(*t > q(f64::MAX)),
            (found, _) => panic!("{found:?} for {ray:?} {plane:?}"),
        }
        expected.is_some()
    });
}

#[test]
fn rays_on_spheres_agree_with_rationals() {
    on_hard_points(9, 3000, |[origin, target, centre, other]| {
        let Ok(ray) = Ray::new(origin, target - origin) else { return false };
        let radius = (other.x - centre.x).abs();
        let (offset, dir) = (oracle::arrow(&centre, &origin), oracle::point(ray.dir()));
        let excess = |t: &Q| {
            let at = [0, 1, 2].map(|k| &offset[k] + t * &dir[k]);
            oracle::dot(&at, &at) - q(radius) * q(radius)
        };
        let nearest = (-oracle::dot(&offset, &dir) / oracle::dot(&dir, &dir)).max(Q::zero());
        let found = ray_sphere(&ray, &centre, radius);
        assert_eq!(found.is_some(), !excess(&nearest).is_positive(), "{ray:?} {centre:?} {radius}");
        if let Some(hit) = found {
            // The root lies between these, and is the entry unless the ray starts inside.
            let (before, after) = (q(hit.t * (1.0 - 1e-14) - 1e-320).max(Q::zero()), q(hit.t * (1.0 + 1e-14) + 1e-320));
            if excess(&Q::zero()).is_negative() {
                assert!(!excess(&before).is_positive() && !excess(&after).is_negative());
            } else {
                assert!(
                    !excess(&before).is_negative() && before <= nearest && !excess(&after.min(nearest)).is_positive()
                );
            }
            let scale = math::largest(&origin) + math::largest(&centre) + radius;
            assert!(math::length(&(origin + ray.dir() * hit.t - hit.point)) <= 1e-14 * scale);
            assert!(math::length(&(centre + hit.normal * radius - hit.point)) <= 1e-14 * scale);
        }
        found.is_some()
    });
}

fn check_distance(a: Triangle, b: Triangle) -> bool {
    if tri_tri(&a, &b) {
        return false;
    }
    let squared = oracle::squared_distance(&a, &b);
    let exact = Span::shortest(&a, &b, f64::MAX).unwrap();
    assert!(q(exact) * q(exact) >= squared && q(exact.next_down()) * q(exact.next_down()) < squared, "{a:?} {b:?}");
    let (distance, error, [p, r]) = on_each_level(|| {
        let closest = dispatch!(simd => Closest::of(simd, &a, &b));
        (closest.distance, closest.error, closest.points(&a, &b))
    });
    assert!((distance - exact).abs() <= error, "{distance} for {exact}: {a:?} {b:?}");
    assert!((math::length(&(r - p)) - exact).abs() <= error + pow2(-50) * math::largest(&p));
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

/// Each of these has been reported as a fault of some other library.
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
        let needle = [v(100, 200, 300), v(400, 500, 600), v(400, 500, 600)];
        assert_eq!(ray_triangles(&ray(v(10, 20, 30), v(0, -1, 0)), &[needle]), None);
    }

    #[test]
    fn a_triangle_inside_a_box_overlaps_it() {
        assert!(tri_aabb(&[v(0, 0, 0), v(1, 0, 0), v(0, 1, 0)], &Aabb::new(v(-2, -2, -2), v(2, 2, 2)).unwrap()));
    }

    #[test]
    fn triangles_that_only_seem_to_meet_do_not() {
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
