//! The penetration depth of two boxes by the separating axis test, on the 15 axes of Gottschalk, Lin and Manocha,
//! "OBBTree" (1996).
//!
//! Their shortcut for the extent along the cross product of two edges fails when those are nearly parallel. We
//! project both boxes on each axis as it was computed, so that even a badly rounded axis gives a true overlap.

use super::gjk::{self, DistanceRange, Outcome};
use super::posed_difference::difference;
use super::{Contact, Core, PosedConvex};
use crate::math::{Mat3, Vec3, max_abs, pow2};
use crate::runtime::error::Result;
use crate::runtime::simd::each3;
use std::hint::select_unpredictable;

pub enum BoxOverlap {
    Found(Contact),
    /// The shapes are not two overlapping boxes. For two boxes that are apart, this holds a separating axis.
    Unknown(Option<Vec3>),
}

/// The test runs in A's frame, which has to be orthonormal to well within the promised 1e-12.
const MAX_ORTHONORMALITY_ERROR: f64 = pow2(-46);

/// Two boxes, with B in A's frame.
struct BoxPair {
    half_a: Vec3,
    half_b: Vec3,
    axes_b: Mat3,
    centre_b: Vec3,
}

#[inline(always)]
pub fn overlap(a: PosedConvex, b: PosedConvex) -> Result<BoxOverlap> {
    match (&a.shape.core, &b.shape.core) {
        (&Core::Box { half: half_a }, &Core::Box { half: half_b })
            if a.pose.orthonormality_error() + b.pose.orthonormality_error() <= MAX_ORTHONORMALITY_ERROR =>
        {
            let to_a = a.pose.rotation().transpose();
            let centre_b = to_a * (b.pose.translation() - a.pose.translation());
            BoxPair { half_a, half_b, axes_b: to_a * b.pose.rotation(), centre_b }.overlap(a, b)
        }
        _ => Ok(BoxOverlap::Unknown(None)),
    }
}

impl BoxPair {
    #[inline(always)]
    fn overlap(&self, a: PosedConvex, b: PosedConvex) -> Result<BoxOverlap> {
        let (depth, number) = self.shallowest();
        let axis = match number {
            0..3 => Vec3::ith(number, 1.0),
            3..6 => self.axes_b.column(number - 3).into(),
            _ => Vec3::ith(number / 3 - 2, 1.0).cross(&self.axes_b.column(number % 3)).normalize(),
        };
        let axis = axis * 1f64.copysign(axis.dot(&self.centre_b));
        let normal = a.pose.rotation() * axis;
        if depth < 0.0 {
            return Ok(BoxOverlap::Unknown(Some(normal)));
        }
        let point_a = match self.witness(number, &axis, depth) {
            Some(point) => a.pose.apply(&point),
            None => match where_they_touch(a, b, &normal, depth)? {
                Some(point) => point,
                None => return Ok(BoxOverlap::Unknown(Some(normal))),
            },
        };
        Ok(BoxOverlap::Found(Contact { gap: 0.0 - depth, point_a, normal }))
    }

    /// The least overlap, and its axis: 0 to 2 for A's, 3 to 5 for B's, and `6 + 3 i + j` for a pair of edges.
    #[inline(always)]
    fn shallowest(&self) -> (f64, usize) {
        let Self { half_a, half_b, axes_b: m, centre_b } = self;
        let on_a = half_a + m.abs() * half_b - centre_b.abs();
        let on_b = half_b + m.abs().tr_mul(half_a) - m.tr_mul(centre_b).abs();
        let on_edges = each3!(i => each3!(j => {
            let (p, q) = ((i + 1) % 3, (i + 2) % 3);
            let along = |y: f64, z: f64| (m[(p, j)] * z - m[(q, j)] * y).abs();
            let extent_b = |k: usize| half_b[k % 3] * along(m[(p, k % 3)], m[(q, k % 3)]);
            let extent_a = half_a[p] * m[(q, j)].abs() + half_a[q] * m[(p, j)].abs();
            let squared = m[(p, j)] * m[(p, j)] + m[(q, j)] * m[(q, j)];
            let overlap = extent_a + extent_b(j + 1) + extent_b(j + 2) - along(centre_b[p], centre_b[q]);
            // Edges that are parallel to within rounding add nothing to the faces' axes.
            if squared > pow2(-106) { overlap / squared.sqrt() } else { f64::INFINITY }
        }));
        let overlaps = [on_a.data.0[0], on_b.data.0[0], on_edges[0], on_edges[1], on_edges[2]];
        overlaps.as_flattened().iter().zip(0..).fold((f64::INFINITY, 0), |least, (&overlap, number)| {
            select_unpredictable(overlap < least.0, (overlap, number), least)
        })
    }

    /// The witness on A, if the deepest corner or the two deepest edges give one, as they do in general position.
    #[inline(always)]
    fn witness(&self, number: usize, axis: &Vec3, depth: f64) -> Option<Vec3> {
        let Self { half_a, half_b, axes_b, centre_b } = self;
        let corner_a = half_a.zip_map(axis, f64::copysign);
        // Where B's deepest corner is once B has been pushed out.
        let corner_b = centre_b - axes_b * half_b.zip_map(&axes_b.tr_mul(axis), f64::copysign) + axis * depth;
        let point = match number {
            0..3 => corner_b,
            3..6 => corner_a,
            _ => {
                let (i, across) = (number / 3 - 2, axes_b.column(number % 3).cross(axis));
                corner_a + Vec3::ith(i, across.dot(&(corner_b - corner_a)) / across[i])
            }
        };
        // GJK's allowance for the rounding of a point on a face.
        let rounding_tolerance = pow2(-44) * (max_abs(half_a) + max_abs(half_b));
        let is_in = |point: Vec3, half: &Vec3| {
            (0..3).fold(true, |all, k| all & (point[k].abs() <= half[k] + rounding_tolerance))
        };
        (is_in(point, half_a) & is_in(axes_b.tr_mul(&(point - centre_b - axis * depth)), half_b)).then_some(point)
    }
}

/// A witness on A for parallel faces or edges: its closest point to B, once B has been pushed just clear.
#[inline(never)]
fn where_they_touch(a: PosedConvex, b: PosedConvex, normal: &Vec3, depth: f64) -> Result<Option<Vec3>> {
    let mut difference = difference(a, b);
    let clearance = pow2(-16) * difference.size() + 4.0 * difference.rounding_tolerance();
    difference.b.shift += normal * (depth + clearance);
    Ok(match gjk::run(&mut difference, normal, DistanceRange::CONTACT)? {
        Outcome::Apart(contact) => Some(contact.point_a + a.pose.translation()),
        _ => None,
    })
}
