//! Ray against box: the slab test, with an exact answer to hit or miss.

use crate::exact::{Sign, sign};
use crate::math::ring::{FromF64, Ring};
use crate::math::{Aabb, ROUNDOFF, Ray, max, min};
use arrayvec::ArrayVec;

/// Where a ray crosses the two faces of the box that are normal to one axis.
struct Slab {
    axis: usize,
    near_face: f64,
    far_face: f64,
    enter: f64,
    leave: f64,
}

/// The `t` at which the ray's line enters and leaves the box. The first is negative from inside.
pub fn ray_aabb(ray: &Ray, aabb: &Aabb) -> Option<(f64, f64)> {
    let (origin, dir) = (ray.origin(), ray.dir());
    let mut slabs = ArrayVec::<Slab, 3>::new();
    for axis in 0..3 {
        let (o, d, low, high) = (origin[axis], dir[axis], aabb.min[axis], aabb.max[axis]);
        if (o > high && d >= 0.0) || (o < low && d <= 0.0) {
            return None;
        }
        if d != 0.0 {
            let (near_face, far_face) = if d > 0.0 { (low, high) } else { (high, low) };
            slabs.push(Slab { axis, near_face, far_face, enter: (near_face - o) / d, leave: (far_face - o) / d });
        }
    }
    let enters_after_leaving = |a: &Slab, b: &Slab| {
        // Each `t` has two roundings, and underflows by less than the least normal number.
        // An infinite one fails the comparison.
        let error = 3.0 * ROUNDOFF * (a.enter.abs() + b.leave.abs()) + f64::MIN_POSITIVE;
        if (a.enter - b.leave).abs() > error {
            return a.enter > b.leave;
        }
        let (i, j) = (a.axis, b.axis);
        let cross_multiplied = sign!(T => {
            let enter = T::difference(a.near_face, origin[i]).times(&T::of(dir[j]));
            enter.minus(&T::difference(b.far_face, origin[j]).times(&T::of(dir[i])))
        });
        cross_multiplied * Sign::of(dir[i]) * Sign::of(dir[j]) == Sign::Positive
    };
    if slabs.iter().any(|a| slabs.iter().any(|b| a.axis != b.axis && enters_after_leaving(a, b))) {
        return None;
    }
    let leave = slabs.iter().fold(f64::INFINITY, |t, slab| min(t, slab.leave));
    let enter = slabs.iter().fold(f64::NEG_INFINITY, |t, slab| max(t, slab.enter));
    // Adding zero turns -0 into 0.
    Some((min(enter, leave) + 0.0, leave + 0.0))
}
