//! The intersection segment of two triangles. Exact signs choose the edges and planes that define each end, and only
//! then is it rounded.

use super::coplanar;
use super::implicit_point::{ImplicitPlane, ImplicitPoint};
use super::tri_tri::{Intersection, PiercingEdge, edges_through};
use crate::exact::{Sign, WideFloat, is_degenerate, orient2d, values};
use crate::math::ring::{FromF64, dot, normal};
use crate::math::{self, Triangle, Vec3};
use arrayvec::ArrayVec;

/// The ends of the common segment, equal for a point. For an overlap with an area, its two farthest corners.
pub fn tri_tri_segment(a: &Triangle, b: &Triangle) -> Option<[Vec3; 2]> {
    match Intersection::of(a, b) {
        Intersection::Apart => None,
        Intersection::Pierced(cut) => Some([cut.point(); 2]),
        Intersection::Across { a, b } => Some(across(a, b).map(|cut| cut.point())),
        Intersection::Coplanar => coplanar::intersect(a, b).then(|| overlap_diameter(a, b)),
    }
}

/// The ends of the common segment, unrounded, for triangles that have an area and are not coplanar. The segment runs
/// along A's normal crossed with B's.
pub fn tri_tri_crossing<'a>(a: &'a Triangle, b: &'a Triangle) -> Option<[ImplicitPoint<'a>; 2]> {
    let Intersection::Across { a, b } = Intersection::of(a, b) else { return None };
    Some(across(a, b).map(|cut| cut.implicit_point()))
}

/// Where the outline of a triangle rises through a plane and where it falls, given the sides that its corners are on.
pub fn plane_crossing<'a>(
    triangle: &'a Triangle,
    sides: [Sign; 3],
    plane: ImplicitPlane<'a>,
) -> Option<[ImplicitPoint<'a>; 2]> {
    let on_edge = |[i, j]: [usize; 2]| point_on_edge([&triangle[i], &triangle[j]], (sides[i], sides[j]), plane);
    (sides != [sides[0]; 3]).then(|| edges_through(sides).map(on_edge))
}

fn point_on_edge<'a>([from, to]: [&'a Vec3; 2], sides: (Sign, Sign), plane: ImplicitPlane<'a>) -> ImplicitPoint<'a> {
    match sides {
        (Sign::Zero, _) => ImplicitPoint::Corner(from),
        (_, Sign::Zero) => ImplicitPoint::Corner(to),
        _ => ImplicitPoint::Crossing([from, to], plane),
    }
}

fn across<'a>(
    [a_first, a_last]: [PiercingEdge<'a>; 2],
    [b_first, b_last]: [PiercingEdge<'a>; 2],
) -> [PiercingEdge<'a>; 2] {
    // Where two edges pierce at the same point, prefer a corner, which needs no rounding.
    let either = |a: PiercingEdge<'a>, b: PiercingEdge<'a>| if b.corner().is_some() { b } else { a };
    for (a, b) in [(a_first, b_last), (a_last, b_first)] {
        if a.lead_of(&b) == Sign::Zero {
            return [either(a, b); 2];
        }
    }
    [(a_first, b_first, Sign::Positive), (a_last, b_last, Sign::Negative)].map(|(a, b, inwards)| match a.lead_of(&b) {
        Sign::Zero => either(a, b),
        lead if lead == inwards => b,
        _ => a,
    })
}

impl<'a> PiercingEdge<'a> {
    fn implicit_point(&self) -> ImplicitPoint<'a> {
        point_on_edge([self.from, self.to], self.sides, ImplicitPlane::Triangle(self.other))
    }

    fn corner(&self) -> Option<&Vec3> {
        if let ImplicitPoint::Corner(corner) = self.implicit_point() { Some(corner) } else { None }
    }

    fn point(&self) -> Vec3 {
        self.corner().copied().unwrap_or_else(|| {
            let [p, q, r] = self.other;
            let heights = values!(T => {
                let normal = normal::<T>(p, q, r);
                [self.from, self.to].map(|end| dot(&normal, &T::vector_between(p, end)))
            });
            zero_between(self.from, self.to, heights)
        })
    }
}

/// Where a linear function is zero, given its values of opposite sign at `p` and `q`.
fn zero_between(p: &Vec3, q: &Vec3, [at_p, at_q]: [WideFloat; 2]) -> Vec3 {
    let fraction = (at_p / (at_p - at_q)).to_f64();
    if fraction <= 0.5 { p + (q - p) * fraction } else { q + (p - q) * (at_q / (at_q - at_p)).to_f64() }
}

/// The two farthest corners of a coplanar overlap. Its corners are those of one triangle in the other, and proper
/// crossings of edges.
fn overlap_diameter(a: &Triangle, b: &Triangle) -> [Vec3; 2] {
    let axis = coplanar::projection_axis(a, b);
    let mut corners = ArrayVec::<Vec3, 15>::new();
    corners.extend(a.iter().filter(|point| coplanar::holds(axis, b, point)).copied());
    corners.extend(b.iter().filter(|point| coplanar::holds(axis, a, point)).copied());
    if let Some(axis) = axis {
        let straddles = |(p, q), (r, s)| orient2d(axis, r, s, p) * orient2d(axis, r, s, q) == Sign::Negative;
        let edges_b = edges(b);
        for (p, q) in edges(a) {
            for &(r, s) in edges_b.iter().filter(|&&edge| straddles((p, q), edge) && straddles(edge, (p, q))) {
                let areas =
                    values!(T => [p, q].map(|end| normal::<T>(r, s, end).into_iter().nth(axis).expect("an axis")));
                corners.push(zero_between(p, q, areas));
            }
        }
    }
    let pairs = (0..corners.len()).flat_map(|i| (i..corners.len()).map(move |j| (i, j)));
    let apart = |&(i, j): &(usize, usize)| math::length(&(corners[j] - corners[i]));
    let (i, j) = pairs.max_by(|x, y| apart(x).total_cmp(&apart(y))).expect("triangles that meet have a common corner");
    [corners[i], corners[j]]
}

/// A triangle's edges. A degenerate triangle has just one, so that a crossing is found once.
fn edges(triangle: &Triangle) -> ArrayVec<(&Vec3, &Vec3), 3> {
    let [a, b, c] = triangle;
    if is_degenerate(triangle) {
        [coplanar::ends(triangle)].into_iter().collect()
    } else {
        [(a, b), (b, c), (c, a)].into()
    }
}
