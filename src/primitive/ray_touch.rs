//! Degenerate contacts of a ray and a triangle: the ray starts on the triangle, or runs in its plane.

use super::{SurfaceHit, coplanar, tri_tri};
use crate::exact::{self, Sign, WideFloat, det3, direction, sign, values};
use crate::math::ring::{FromF64, cross, dot, square};
use crate::math::{self, Ray, Triangle, Vec3};

/// The ray's origin if that is on the triangle, and otherwise its first hit on an edge or a corner.
pub fn ray_touch(ray: &Ray, triangle: &Triangle) -> Option<SurfaceHit> {
    let ([a, b, c], origin) = (triangle, ray.origin());
    let backwards = -math::unit(ray.dir())?;
    if tri_tri::exactly(triangle, &[*origin; 3]) {
        let (p, q) = coplanar::ends(triangle);
        let normal = exact::unit_normal(a, b, c).or_else(|| edge_normal(ray, p, q));
        return Some(SurfaceHit { t: 0.0, point: *origin, normal: normal.unwrap_or(backwards) });
    }
    let corners =
        triangle.iter().filter_map(|p| on_ray(ray, p).map(|t| SurfaceHit { t, point: *p, normal: backwards }));
    let edges = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(p, q)| through_edge(ray, p, q));
    corners.chain(edges).min_by(|x, y| x.t.total_cmp(&y.t))
}

/// The moment of the ray's line about `point`: zero when the point is on the line.
fn moment<T: FromF64>(ray: &Ray, point: &Vec3) -> [T; 3] {
    cross(&T::vector_between(ray.origin(), point), &T::vector(ray.dir()))
}

fn on_ray(ray: &Ray, point: &Vec3) -> Option<f64> {
    let axis = ray.dir().iamax();
    let t = (point[axis] - ray.origin()[axis]) / ray.dir()[axis];
    (t.is_sign_positive() && sign!(T => square(&moment::<T>(ray, point))) == Sign::Zero).then_some(t)
}

/// The normal of an edge that most faces the ray.
fn facing(ray: &Ray, p: &Vec3, q: &Vec3) -> Option<Vec3> {
    direction!(T => cross(&cross(&T::vector(ray.dir()), &T::vector_between(p, q)), &T::vector_between(p, q)))
}

/// [`facing`], or any normal if the edge is parallel to the ray. `None` if the edge has no length.
pub fn edge_normal(ray: &Ray, p: &Vec3, q: &Vec3) -> Option<Vec3> {
    facing(ray, p, q).or_else(|| math::unit(&math::perpendicular(&(q - p))))
}

fn through_edge(ray: &Ray, p: &Vec3, q: &Vec3) -> Option<SurfaceHit> {
    if det3([(ray.origin(), p), (p, q), (&Vec3::zeros(), ray.dir())]) != Sign::Zero
        || sign!(T => dot(&moment::<T>(ray, p), &moment(ray, q))) != Sign::Negative
    {
        return None;
    }
    let [numerator, approach] = values!(T => {
        let (edge, dir) = (T::vector_between(p, q), T::vector(ray.dir()));
        let across = cross(&dir, &edge);
        [dot(&cross(&T::vector_between(ray.origin(), p), &edge), &across), square(&across)]
    });
    let normal = facing(ray, p, q)?;
    // `t` itself may underflow.
    let t = numerator / approach;
    let point = ray.origin() + ray.dir().map(|x| (WideFloat::from(x) * t).to_f64());
    (numerator.sign() == Sign::Positive).then(|| SurfaceHit { t: t.to_f64(), point, normal })
}
