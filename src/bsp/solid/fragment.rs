//! Exact clipping of a triangle by planes into convex fragments.
//!
//! A plane passes through three points that are doubles. In a triangle's barycentric coordinates it is the line whose
//! coefficients are its heights at the three corners. A fragment is a ring of such lines, and the side of a plane on
//! which one of its corners lies is the sign of a determinant of three lines. No rounded point decides anything.
//!
//! A fragment is left whole if it certainly overhangs a plane by less than the slack that every query has anyway.
//! Otherwise a flat face that was rotated and rounded would shatter on the planes of its own triangles.

use crate::exact::{BoundedF64, Sign, orient3d, sign};
use crate::math::ring::{self, FromF64, cross, dot};
use crate::math::{Triangle, Vec3, max, min, pow2};
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::each3;

/// The plane through three points that are not collinear.
#[derive(Clone, Copy)]
pub struct Cut {
    pub points: Triangle,
    /// The unit normal, by the right-hand rule.
    pub normal: Vec3,
}

/// A vertex counts as in a plane if its rough height is at most this times the mesh's largest coordinate `m`.
///
/// That is `64 u m`. The height errs by `21 u m` through the normal and `14 u m` through its own roundings. So a
/// triangle is always in its own plane, and no vertex that counts is `100 u m` away.
pub const OVERHANG: f64 = pow2(-47);

impl Cut {
    #[inline(always)]
    pub fn rough_height(&self, point: &Vec3) -> f64 {
        self.normal.dot(&(point - self.points[0]))
    }
}

/// A line in a triangle, with a fragment on its positive side.
#[derive(Clone, Copy)]
enum Border {
    /// The edge opposite this corner.
    Edge(u8),
    /// The cut at this depth on the path from the root, and the side of it.
    Cut(u8, Sign),
}

impl Border {
    fn line<T: FromF64>(self, triangle: &Triangle, path: &[Cut]) -> [T; 3] {
        match self {
            Self::Edge(corner) => T::vector(&Vec3::ith(usize::from(corner), 1.0)),
            Self::Cut(depth, side) => {
                let [a, b, c] = &path[usize::from(depth)].points;
                let normal = if side == Sign::Positive { ring::normal::<T>(a, b, c) } else { ring::normal(a, c, b) };
                each3!(k => dot(&normal, &T::vector_between(a, &triangle[k])))
            }
        }
    }
}

#[derive(Clone, Copy)]
struct FragmentCorner {
    /// The approximate position, for choosing planes.
    at: Vec3,
    /// A positive multiple of the barycentric coordinates, as is the cross product of the borders before and after.
    weights: [BoundedF64; 3],
    /// A bit for each weight that is not zero.
    support: u8,
    /// The border from here to the next corner.
    next: Border,
}

impl FragmentCorner {
    /// The corner's side of a plane, if that follows from the sides of the triangle's corners that it lies between.
    #[inline(always)]
    fn side_given(&self, sides: &[Sign; 3]) -> Option<Sign> {
        common_side((0..3).filter(|k| self.support >> k & 1 == 1).map(|k| sides[k]))
    }
}

/// A convex part of a triangle. It has an area in barycentric coordinates, even if its triangle has none in space.
pub struct Fragment {
    pub index: u32,
    /// The corners. Empty for a whole triangle.
    corners: Vec<FragmentCorner>,
}

pub enum Division {
    /// On this side of the plane, which it may touch, or in it.
    Whole(Sign, Fragment),
    /// The parts behind and in front.
    Split([Fragment; 2]),
}

/// The side of some points, unless they are on both.
#[inline(always)]
fn common_side(sides: impl Iterator<Item = Sign>) -> Option<Sign> {
    let (low, high) = sides.fold((Sign::Zero, Sign::Zero), |(low, high), side| (low.min(side), high.max(side)));
    (low == Sign::Zero || high == Sign::Zero).then(|| Sign::of(low as i8 + high as i8))
}

impl Fragment {
    pub fn whole(index: u32) -> Self {
        Self { index, corners: Vec::new() }
    }

    pub fn rough_corners<'a>(&'a self, triangles: &'a [Triangle]) -> impl Iterator<Item = &'a Vec3> {
        let whole: &[Vec3] = if self.corners.is_empty() { &triangles[self.index as usize] } else { &[] };
        whole.iter().chain(self.corners.iter().map(|corner| &corner.at))
    }

    pub fn rough_centre(&self, triangles: &[Triangle]) -> Vec3 {
        self.rough_corners(triangles).sum::<Vec3>() / self.corners.len().max(3) as f64
    }

    /// Divides the fragment by the last cut of `path`. The other cuts include all that have made it. `overhang` is
    /// [`OVERHANG`] as a length.
    #[inline(always)]
    pub fn divide(self, triangle: &Triangle, path: &[Cut], overhang: f64) -> Result<Division> {
        let heights = each3!(k => path[path.len() - 1].rough_height(&triangle[k]));
        let clear_sides = each3!(k => if heights[k].abs() > overhang { Sign::of(heights[k]) } else { Sign::Zero });
        match common_side(clear_sides.into_iter()) {
            Some(side) => Ok(Division::Whole(side, self)),
            None => self.divide_crossed(triangle, clear_sides, path),
        }
    }

    /// [`Self::divide`] for a plane that crosses the whole triangle. `clear_sides` are zero for its corners that count
    /// as in the plane.
    fn divide_crossed(self, triangle: &Triangle, clear_sides: [Sign; 3], path: &[Cut]) -> Result<Division> {
        let [a, b, c] = &path[path.len() - 1].points;
        let sides =
            each3!(k => if clear_sides[k] == Sign::Zero { orient3d(a, b, c, &triangle[k]) } else { clear_sides[k] });
        let whole = each3!(k => FragmentCorner {
            at: triangle[k],
            weights: BoundedF64::vector(&Vec3::ith(k, 1.0)),
            support: 1 << k,
            next: Border::Edge((k as u8 + 2) % 3),
        });
        let corners = if self.corners.is_empty() { &whole } else { &self.corners[..] };
        let (count, depth) = (corners.len(), path.len() - 1);
        let front = Border::Cut(depth as u8, Sign::Positive);
        let line = front.line::<BoundedF64>(triangle, path);

        // Each cut adds at most one corner.
        let mut signs = [Sign::Zero; super::MAX_DEPTH + 3];
        for (i, corner) in corners.iter().enumerate() {
            let exactly = || {
                let before = corners[(i + count - 1) % count].next;
                sign!(T => {
                    let [a, b, c] = [before, corner.next, front].map(|border| border.line::<T>(triangle, path));
                    dot(&cross(&a, &b), &c)
                })
            };
            signs[i] = corner.side_given(&sides).or_else(|| dot(&corner.weights, &line).sign()).unwrap_or_else(exactly);
        }
        let leniently =
            corners.iter().zip(&signs).map(|(corner, &sign)| corner.side_given(&clear_sides).unwrap_or(sign));
        if let Some(side) = common_side(leniently).or_else(|| common_side(signs[..count].iter().copied())) {
            return Ok(Division::Whole(side, self));
        }

        let room = |side: Sign| signs[..count].iter().filter(|&&sign| sign == side).count() + 2;
        let mut parts = [memory::with_capacity(room(Sign::Negative))?, memory::with_capacity(room(Sign::Positive))?];
        let part_on = |side: Sign| usize::from(side == Sign::Positive);
        for (i, corner) in corners.iter().enumerate() {
            let (side, ahead, after) = (signs[i], &corners[(i + 1) % count], signs[(i + 1) % count]);
            if side != Sign::Zero {
                parts[part_on(side)].push(*corner);
            }
            // Where the ring leaves one side for the other, that side goes on along the cut.
            let crossing = if side == Sign::Zero {
                *corner
            } else if after == -side {
                let border = corner.next.line::<BoundedF64>(triangle, path);
                let (here, there) = (path[depth].rough_height(&corner.at), path[depth].rough_height(&ahead.at));
                let fraction = if here == there { 0.5 } else { min(max(here / (here - there), 0.0), 1.0) };
                FragmentCorner {
                    at: corner.at + (ahead.at - corner.at) * fraction,
                    weights: if side == Sign::Positive { cross(&border, &line) } else { cross(&line, &border) },
                    support: corner.support | ahead.support,
                    next: corner.next,
                }
            } else {
                continue;
            };
            parts[part_on(-after)].push(FragmentCorner { next: Border::Cut(depth as u8, -after), ..crossing });
            parts[part_on(after)].push(crossing);
        }
        debug_assert!(parts.iter().all(|part| (3..=count + 1).contains(&part.len())));
        Ok(Division::Split(parts.map(|corners| Self { index: self.index, corners })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::v;

    #[test]
    fn a_speck_at_a_corner_that_counts_as_in_the_plane_stays_whole() {
        let triangle = [v(0, 0, -1e-16), v(1, 0, 1), v(1, 1, -1)];
        let path = [
            Cut { points: [v(1e-18, 0, 0), v(1e-18, 1, 0), v(1e-18, 0, 1)], normal: Vec3::x() },
            Cut { points: [Vec3::zeros(), Vec3::x(), Vec3::y()], normal: Vec3::z() },
        ];
        let Ok(Division::Split([speck, _])) = Fragment::whole(0).divide(&triangle, &path[..1], 0.0) else { panic!() };
        assert!(matches!(speck.divide(&triangle, &path, OVERHANG), Ok(Division::Whole(Sign::Negative, _))));
    }
}
