//! Ray against plane.

use crate::exact::{Sign, values};
use crate::math::ring::{FromF64, dot};
use crate::math::{Plane, Ray};
use crate::runtime::error::{Result, fail};

/// The `t >= 0` at which `ray` hits `plane`. A parallel ray misses, even one that lies in the plane.
pub fn ray_plane(ray: &Ray, plane: &Plane) -> Result<Option<f64>> {
    let [gap, approach] = values!(T => {
        let normal = T::vector(plane.normal());
        [dot(&T::vector_between(ray.origin(), plane.point()), &normal), dot(&T::vector(ray.dir()), &normal)]
    });
    if approach.sign() == Sign::Zero || gap.sign() == -approach.sign() {
        return Ok(None);
    }
    let t = (gap / approach).to_f64();
    if t.is_infinite() {
        fail!(Limit, "is so nearly parallel to the plane that t is too large for a double");
    }
    Ok(Some(t))
}
