//! Ray against sphere, with an exact answer to hit or miss.

use super::SurfaceHit;
use crate::exact::{Sign, WideFloat, sign, values};
use crate::math::ring::{FromF64, cross, dot, square};
use crate::math::{Ray, Vec3};

/// The quadratic `a t² + 2 b t + c` that is zero on the sphere.
struct Quadratic<'a> {
    ray: &'a Ray,
    centre: &'a Vec3,
    radius: f64,
}

impl Quadratic<'_> {
    fn offset<T: FromF64>(&self) -> [T; 3] {
        T::vector_between(self.centre, self.ray.origin())
    }

    fn dir<T: FromF64>(&self) -> [T; 3] {
        T::vector(self.ray.dir())
    }

    fn radius_squared<T: FromF64>(&self) -> T {
        T::of(self.radius).times(&T::of(self.radius))
    }

    fn b<T: FromF64>(&self) -> T {
        dot(&self.offset(), &self.dir())
    }

    fn c<T: FromF64>(&self) -> T {
        square::<T>(&self.offset()).minus(&self.radius_squared())
    }

    /// `b² - a c`, in a form that does not cancel for a small, far sphere.
    fn discriminant<T: FromF64>(&self) -> T {
        let dir = self.dir::<T>();
        square(&dir).times(&self.radius_squared()).minus(&square(&cross(&self.offset(), &dir)))
    }

    /// `a` times the vector from the centre to the nearest point of the ray's line.
    fn miss_vector<T: FromF64>(&self) -> [T; 3] {
        cross(&self.dir(), &cross(&self.offset(), &self.dir()))
    }
}

/// The least `t >= 0` on the sphere, which is the exit for a ray that starts inside. Radius 0 is a point.
pub fn ray_sphere(ray: &Ray, centre: &Vec3, radius: f64) -> Option<SurfaceHit> {
    let q = Quadratic { ray, centre, radius };
    let start = sign!(T => q.c::<T>());
    if start == Sign::Positive
        && (sign!(T => q.b::<T>()) != Sign::Negative || sign!(T => q.discriminant::<T>()) == Sign::Negative)
    {
        return None;
    }
    let [a, b, c, discriminant, x, y, z] = values!(T => {
        let [x, y, z] = q.miss_vector::<T>();
        [square(&q.dir()), q.b(), q.c(), q.discriminant(), x, y, z]
    });
    // `along` is `a t + b`. Of the two forms of each root, take the one that adds like signs.
    let root = discriminant.sqrt();
    let (t, along) = match start {
        Sign::Positive => (c / (root - b), -root),
        Sign::Zero => (WideFloat::from(0.0), b),
        Sign::Negative if b.sign() == Sign::Positive => (-c / (root + b), root),
        Sign::Negative => ((root - b) / a, root),
    };
    let dir = ray.dir().data.0[0].map(WideFloat::from);
    let normal = WideFloat::direction([x + along * dir[0], y + along * dir[1], z + along * dir[2]])
        .or_else(|| WideFloat::direction(dir.map(|d| -d)))?;
    let point = if start == Sign::Zero { *ray.origin() } else { centre + normal * radius };
    Some(SurfaceHit { t: t.to_f64(), point, normal })
}
