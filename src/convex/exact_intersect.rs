//! Exact GJK: whether the convex hulls of two sets of points intersect.
//!
//! The separating axis theorem would need a candidate for each face and each pair of edges. GJK finds a separating
//! axis, or a tetrahedron that proves there is none, in a few passes over the points. With exact signs every pass comes
//! strictly nearer to the origin, so the search ends.

use super::johnson::{ExactVertex, Feature, keep};
use crate::exact::{Sign, sign};
use crate::math::ring::{FromF64, dot};
use crate::math::{ROUNDOFF, Vec3, max, max_abs};
use arrayvec::ArrayVec;

/// Whether the hulls intersect, touching included. Neither set may be empty.
pub fn hulls_intersect(a: &[Vec3], b: &[Vec3]) -> bool {
    let mut simplex = ArrayVec::<ExactVertex, 4>::new();
    simplex.push(ExactVertex { from: b[0], to: a[0] });
    loop {
        let Some((feature, members)) = Feature::nearest(&simplex) else { return true };
        let Some(dir) = feature.to_origin() else { return true };
        keep(&mut simplex, members);
        let (top_a, top_b) = (SupportVertex::of(a, dir), SupportVertex::of(b, -dir));
        let reaches_origin =
            |corner: &ExactVertex| sign!(T => dot(&feature.outward::<T>(), &corner.lift())) != Sign::Positive;
        // Any corner that reaches the origin along the direction is progress. Only "no" needs the exact support point.
        let mut corner = ExactVertex { from: *top_b.point, to: *top_a.point };
        if !reaches_origin(&corner) {
            if dir.dot(&(corner.from - corner.to))
                > 2.0 * (top_a.error + top_b.error) + error(&(corner.from - corner.to))
            {
                return false;
            }
            corner = ExactVertex {
                from: *top_b.exactly(&feature, Sign::Positive),
                to: *top_a.exactly(&feature, Sign::Negative),
            };
            if !reaches_origin(&corner) {
                return false;
            }
        }
        simplex.push(corner);
    }
}

/// Bounds the error of `dir.dot(offset)` against the true unit direction.
///
/// Each component of `dir` is within `8 u` of the truth, and the offset, the product and the sums add `4 u`, for
/// each of three terms.
fn error(offset: &Vec3) -> f64 {
    36.0 * ROUNDOFF * max_abs(offset) + f64::MIN_POSITIVE
}

/// The support point of a set along a direction, as found in doubles.
struct SupportVertex<'a> {
    points: &'a [Vec3],
    dir: Vec3,
    point: &'a Vec3,
    height: f64,
    /// A bound on the error of any point's height.
    error: f64,
}

impl<'a> SupportVertex<'a> {
    fn of(points: &'a [Vec3], dir: Vec3) -> Self {
        let mut vertex = Self { points, dir, point: &points[0], height: 0.0, error: 0.0 };
        for point in points {
            let offset = point - points[0];
            vertex.error = max(vertex.error, error(&offset));
            if dir.dot(&offset) > vertex.height {
                (vertex.point, vertex.height) = (point, dir.dot(&offset));
            }
        }
        vertex
    }

    /// The exactly farthest point. `sense` is the sign of the direction along the feature's outward vector.
    fn exactly(&self, feature: &Feature, sense: Sign) -> &'a Vec3 {
        let is_candidate = |point: &&Vec3| self.dir.dot(&(*point - self.points[0])) >= self.height - 2.0 * self.error;
        self.points.iter().filter(is_candidate).fold(self.point, |best, point| {
            let is_farther =
                point != best && sign!(T => dot(&feature.outward::<T>(), &T::vector_between(best, point))) == sense;
            if is_farther { point } else { best }
        })
    }
}
