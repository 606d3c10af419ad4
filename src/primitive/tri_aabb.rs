//! Triangle against box, by the separating axis test.

use crate::exact::{Sign, orient2d, orient3d};
use crate::math::{Aabb, Triangle, Vec3};

/// Whether a triangle intersects a solid box, touching included.
///
/// These are the 13 separating axes of Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing" (2001), each put as
/// an orientation test on the box's extreme corner, which needs no rounded centre.
pub fn tri_aabb(triangle: &Triangle, aabb: &Aabb) -> bool {
    if !Aabb::of_triangle(triangle).meets(aabb) {
        return false;
    }
    let [a, b, c] = triangle;
    let corner =
        |towards: [Sign; 3]| Vec3::from_fn(|k, _| if towards[k] > Sign::Zero { aabb.max[k] } else { aabb.min[k] });
    let normal = [0, 1, 2].map(|axis| orient2d(axis, a, b, c));
    if orient3d(a, b, c, &corner(normal)) == Sign::Negative
        || orient3d(a, b, c, &corner(normal.map(|sign| -sign))) == Sign::Positive
    {
        return false;
    }
    (0..3).all(|axis| {
        // A flat outline has no inner side, but its edges run both ways, so either choice tries both sides.
        let inner = if normal[axis] == Sign::Zero { Sign::Positive } else { normal[axis] };
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        [(a, b), (b, c), (c, a)].into_iter().all(|(p, q)| {
            let mut inwards = [Sign::Zero; 3];
            inwards[i] = Sign::of_difference(p[j], q[j]) * inner;
            inwards[j] = Sign::of_difference(q[i], p[i]) * inner;
            orient2d(axis, p, q, &corner(inwards)) != -inner
        })
    })
}
