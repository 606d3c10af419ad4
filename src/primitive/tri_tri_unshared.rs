//! Whether two triangles of one mesh intersect anywhere but in the corners or the edge that they share.

use super::coplanar::projection_axis;
use super::tri_tri::{exactly, tri_tri};
use crate::exact::{Sign, is_degenerate, orient2d, orient3d};
use crate::math::Triangle;

/// The self-intersection test. Corners are shared if their coordinates are equal. A triangle with no area intersects
/// nothing.
pub fn tri_tri_unshared(a: &Triangle, b: &Triangle) -> bool {
    let [shared_a, shared_b] = [(a, b), (b, a)].map(|(own, other)| own.map(|corner| other.contains(&corner)));
    let count = shared_a.iter().filter(|&&is_shared| is_shared).count();
    // Each triangle from its odd corner on: the only one that is shared, or the only one that is not.
    let [[p, q, r], [s, t, u]] = [(a, shared_a), (b, shared_b)].map(|(triangle, shared)| {
        let odd = shared.iter().position(|&is_shared| is_shared == (count == 1)).unwrap_or(0);
        [0, 1, 2].map(|step| &triangle[(odd + step) % 3])
    });
    let intersects = match count {
        0 => tri_tri(a, b),
        // The intersection is convex. If it extends beyond the shared corner, it ends on the far edge of one triangle.
        1 => {
            let is_clear = |sides: [Sign; 2]| sides[0] * sides[1] == Sign::Positive;
            !is_clear([t, u].map(|corner| orient3d(p, q, r, corner)))
                && !is_clear([q, r].map(|corner| orient3d(s, t, u, corner)))
                && (exactly(&[*q, *r, *r], b) || exactly(a, &[*t, *u, *u]))
        }
        // Triangles that share an edge intersect elsewhere only if folded flat onto each other.
        2 => {
            orient3d(p, q, r, s) == Sign::Zero
                && projection_axis(a, b).is_some_and(|axis| orient2d(axis, q, r, p) == orient2d(axis, q, r, s))
        }
        _ => true,
    };
    intersects && !is_degenerate(a) && !is_degenerate(b)
}
