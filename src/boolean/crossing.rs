//! Where two triangles cross, once one of them is moved by (e, e², e³). All signs are exact.
//!
//! The move adds its dot product with some vector to a determinant. Where that is zero, the first component of the
//! vector that is not gives the sign: Edelsbrunner and Mücke, "Simulation of Simplicity" (1990).

use crate::exact::{self, DET3_ERROR, Sign, UNDERFLOW};
use crate::math::ring::{self, FromF64, Ring};
use crate::math::{Triangle, Vec3, max_abs, pow2};

/// A point where an edge of one triangle passes through the other.
#[derive(Clone, Copy, Default)]
pub struct End {
    pub point: Vec3,
    /// The operand whose edge it is, and the corner at which that starts.
    pub side: u8,
    pub corner: u8,
}

/// The segment in which two triangles cross. Seen from the front of the first, the back of the second is on its left.
pub fn segment(triangles: [&Triangle; 2]) -> Option<[End; 2]> {
    let (mut ends, mut found) = ([End::default(); 2], 0);
    for (side, shift) in [(0, 1), (1, -1)] {
        let (own, other) = (triangles[side], triangles[1 - side]);
        let mut heights = exact::orient3d_each(other, own).map(|sign| sign as i8);
        if heights.contains(&0) {
            let tie = tied_height(other, shift);
            heights = heights.map(|height| if height == 0 { tie } else { height });
        }
        for corner in 0..3 {
            let next = (corner + 1) % 3;
            let edge = [&own[corner], &own[next]];
            if heights[corner] * heights[next] < 0 && is_through(edge, other, heights[next], shift) {
                // A triangle's part behind the other turns off its edge where that rises through the other.
                let at = usize::from((heights[next] > 0) == (side == 1));
                ends[at] = End { point: meeting_point(edge, other), side: side as u8, corner: corner as u8 };
                found += 1;
            }
        }
        if found == 2 {
            return Some(ends);
        }
    }
    None
}

/// 1 if a segment passes through a triangle from its back to its front, -1 for the other way, and otherwise 0. The
/// triangle is moved by (e, e², e³) times `shift`.
pub fn passage(segment: [&Vec3; 2], triangle: &Triangle, shift: i8) -> i32 {
    let [from, to] = segment.map(|point| match exact::orient3d(&triangle[0], &triangle[1], &triangle[2], point) {
        Sign::Zero => tied_height(triangle, shift),
        sign => sign as i8,
    });
    if from * to < 0 && is_through(segment, triangle, to, shift) { to.into() } else { 0 }
}

fn first_sign(component: impl Fn(usize) -> Sign) -> i8 {
    (0..3).map(|axis| component(axis) as i8).find(|&sign| sign != 0).unwrap_or(0)
}

/// The side of a moved triangle on which a point of its plane is. 0 if it has no area.
fn tied_height([a, b, c]: &Triangle, shift: i8) -> i8 {
    -shift * first_sign(|axis| exact::orient2d(axis, a, b, c))
}

/// For a segment that crosses the triangle's plane towards the side `rise`.
fn is_through([from, to]: [&Vec3; 2], triangle: &Triangle, rise: i8, shift: i8) -> bool {
    (0..3).all(|corner| {
        let (start, end) = (&triangle[corner], &triangle[(corner + 1) % 3]);
        let across = |axis: usize| exact::det3([(start, end), (from, to), (&Vec3::zeros(), &Vec3::ith(axis, 1.0))]);
        rise == match exact::orient3d(from, to, start, end) {
            Sign::Zero => shift * first_sign(across),
            sign => sign as i8,
        }
    })
}

/// It has the same bits for both directions of the edge, so that neighbours fit.
fn meeting_point([p, q]: [&Vec3; 2], [a, b, c]: &Triangle) -> Vec3 {
    let [p, q] = if p.as_slice() < q.as_slice() { [p, q] } else { [q, p] };
    let (u, v, offsets) = (b - a, c - a, [p - a, q - a]);
    let [from, to] = offsets.map(|offset| u.cross(&v).dot(&offset));
    let error = DET3_ERROR * max_abs(&u) * max_abs(&v) * (max_abs(&offsets[0]) + max_abs(&offsets[1])) + UNDERFLOW;
    // Otherwise the edge lies so nearly in the plane that doubles could put the point anywhere along it.
    let share = if (from - to).abs() > pow2(36) * error {
        from / (from - to)
    } else {
        exact::quotients!(T => {
            let normal = ring::normal::<T>(a, b, c);
            let [from, to] = [p, q].map(|point| ring::dot(&normal, &T::vector_between(a, point)));
            let fall = from.minus(&to);
            ([from], fall)
        })[0]
    };
    if share < 1.0 { p + (q - p) * share.max(0.0) } else { *q }
}
