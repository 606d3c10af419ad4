//! Each function here asserts that a primitive's answer is the rational one, to the accuracy that is promised.

use super::rational::{self, Q, Signed, ToPrimitive, Zero, arrow, dot, hulls_meet, point, q};
use crate::math::{Aabb, Plane, Ray, Triangle, Vec3, length, max_abs, pow2};

/// What a result may lose among the subnormal numbers.
pub const UNDERFLOW: f64 = 1e-320;

#[track_caller]
fn assert_near(found: f64, exact: &Q, tolerance: f64) {
    assert!((q(found) - exact).abs() <= q(tolerance + UNDERFLOW), "{found:e} is not {:?}", exact.to_f64());
}

/// The largest coordinate.
pub fn magnitude(points: &[Vec3]) -> f64 {
    points.iter().map(max_abs).fold(0.0, f64::max)
}

/// Whether the hull of `corners` comes within `slack` of a point, along each axis.
pub fn is_near(corners: &[Vec3], point: &Vec3, slack: f64) -> bool {
    hulls_meet(corners, &Aabb::of_point(point).grown(slack + UNDERFLOW).corners())
}

/// Asserts that the segment lies in both triangles, and cannot be longer.
pub fn common_segment(a: &Triangle, b: &Triangle, &[start, end]: &[Vec3; 2]) {
    let slack = pow2(-48) * magnitude(a).max(magnitude(b));
    for point in [start, end] {
        assert!(is_near(a, &point, slack) && is_near(b, &point, slack), "{point:?} for {a:?} {b:?}");
    }
    if length(&(end - start)) > 1e6 * (slack + UNDERFLOW) {
        for past in [end + (end - start) / 1024.0, start + (start - end) / 1024.0] {
            assert!(!(hulls_meet(a, &[past]) && hulls_meet(b, &[past])), "{a:?} {b:?}");
        }
    }
}

/// Checks a ray's hit on triangles, given as the triangle's index, `[t, u, v]` and the point.
pub fn ray_triangles(ray: &Ray, triangles: &[Triangle], found: Option<(usize, [f64; 3], Vec3)>) {
    let hits = triangles.iter().enumerate().filter_map(|(i, t)| Some((rational::ray_triangle(ray, t)?, i)));
    let expected = hits.min_by_key(|([t, ..], i)| (t.clone(), *i));
    assert_eq!(found.map(|hit| hit.0), expected.as_ref().map(|hit| hit.1), "{ray:?} {triangles:?}");
    if let (Some((_, found, at)), Some(([t, u, v], i))) = (found, expected) {
        let [a, b, c] = triangles[i];
        let slack = 1e-9 * length(&(b - a)).max(length(&(c - a)));
        assert_near(found[0], &t, slack / length(ray.dir()) + pow2(-46) * found[0]);
        assert_near(found[1], &u, 1e-9);
        assert_near(found[2], &v, 1e-9);
        for k in 0..3 {
            assert_near(at[k], &(q(ray.origin()[k]) + &t * q(ray.dir()[k])), slack + pow2(-46) * magnitude(&[a, b, c]));
        }
    }
}

pub fn ray_aabb(ray: &Ray, aabb: &Aabb, found: Option<(f64, f64)>) {
    let origin = ray.origin();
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
    assert_eq!(found.is_some(), is_in_slabs && enter <= leave && !leave.is_negative(), "{ray:?} {aabb:?}");
    if let Some((tmin, tmax)) = found {
        assert_near(tmin, &enter, pow2(-50) * tmin.abs());
        assert_near(tmax, &leave, pow2(-50) * tmax);
    }
}

/// Checks a ray's hit on a plane. `found` is infinite if the call was refused for a `t` beyond all doubles.
pub fn ray_plane(ray: &Ray, plane: &Plane, found: Option<f64>) {
    let normal = point(plane.normal());
    let (gap, approach) = (dot(&arrow(ray.origin(), plane.point()), &normal), dot(&point(ray.dir()), &normal));
    match (found, (!approach.is_zero()).then(|| gap / approach).filter(|t| !t.is_negative())) {
        (Some(f64::INFINITY), Some(t)) => assert!(t > q(f64::MAX), "{ray:?} {plane:?}"),
        (Some(found), Some(t)) => assert_near(found, &t, pow2(-50) * found),
        (None, None) => {}
        _ => panic!("{found:?} for {ray:?} {plane:?}"),
    }
}

/// Checks a ray's hit on a sphere, given as `t`, the point and the normal.
pub fn ray_sphere(ray: &Ray, centre: &Vec3, radius: f64, found: Option<(f64, Vec3, Vec3)>) {
    let origin = ray.origin();
    let (offset, dir) = (arrow(centre, origin), point(ray.dir()));
    let excess = |t: &Q| {
        let at = [0, 1, 2].map(|k| &offset[k] + t * &dir[k]);
        dot(&at, &at) - q(radius) * q(radius)
    };
    let nearest = (-dot(&offset, &dir) / dot(&dir, &dir)).max(Q::zero());
    assert_eq!(found.is_some(), !excess(&nearest).is_positive(), "{ray:?} {centre:?} {radius}");
    if let Some((t, at, normal)) = found {
        // The root lies between these, and is the entry unless the ray starts inside.
        let (before, after) = (q(t * (1.0 - 1e-14) - UNDERFLOW).max(Q::zero()), q(t * (1.0 + 1e-14) + UNDERFLOW));
        if excess(&Q::zero()).is_negative() {
            assert!(!excess(&before).is_positive() && !excess(&after).is_negative());
        } else {
            assert!(!excess(&before).is_negative() && before <= nearest && !excess(&after.min(nearest)).is_positive());
        }
        let scale = max_abs(origin) + max_abs(centre) + radius;
        // What `t` loses to underflow is in units of the direction.
        assert!(length(&(origin + ray.dir() * t - at)) <= 1e-14 * scale + UNDERFLOW * (1.0 + length(ray.dir())));
        assert!(length(&(centre + normal * radius - at)) <= 1e-14 * scale + UNDERFLOW);
    }
}
