//! Axis-aligned bounding boxes (AABBs).

use super::{Pose, ROUNDOFF, Triangle, Vec3, check_point, length, max, max_abs, min, unit_scale};
use crate::runtime::error::{About, Result, fail};
use crate::runtime::simd::*;

/// A closed axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// The empty box: it intersects nothing, and is the identity of `union`.
    pub const EMPTY: Self = Self {
        min: Vec3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        max: Vec3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    pub fn new(min: Vec3, max: Vec3) -> Result<Self> {
        check_point(&min).about("min")?;
        check_point(&max).about("max")?;
        if let Some(k) = (0..3).find(|&k| min[k] > max[k]) {
            fail!(Invalid, "is inverted: min.{0} = {1} is above max.{0} = {2}", ["x", "y", "z"][k], min[k], max[k]);
        }
        Ok(Self { min, max })
    }

    #[inline(always)]
    pub fn of_point(point: &Vec3) -> Self {
        Self { min: *point, max: *point }
    }

    pub fn of_points(points: &[Vec3]) -> Self {
        points.iter().fold(Self::EMPTY, |all, point| all.union(&Self::of_point(point)))
    }

    #[inline(always)]
    pub fn grown(&self, by: f64) -> Self {
        Self { min: self.min.add_scalar(-by), max: self.max.add_scalar(by) }
    }

    #[inline(always)]
    pub fn of_triangle([a, b, c]: &Triangle) -> Self {
        Self::of_point(a).union(&Self::of_point(b)).union(&Self::of_point(c))
    }

    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.zip_map(&other.min, min), max: self.max.zip_map(&other.max, max) }
    }

    /// The common part of two boxes, which is empty if they are disjoint.
    #[inline(always)]
    pub fn intersection(&self, other: &Self) -> Self {
        Self { min: self.min.zip_map(&other.min, max), max: self.max.zip_map(&other.max, min) }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        (0..3).any(|k| self.min[k] > self.max[k])
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, k| all & (self.min[k] <= other.max[k]) & (other.min[k] <= self.max[k]))
    }

    #[inline(always)]
    pub fn holds(&self, other: &Self) -> bool {
        self.union(other) == *self
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The eight corners. Corner `i` is high on axis `k` if bit `k` of `i` is set.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::from_fn(|k, _| if i >> k & 1 == 1 { self.max[k] } else { self.min[k] }))
    }

    /// The distance between two boxes. Infinite if either is empty.
    #[inline(always)]
    pub fn distance(&self, other: &Self) -> f64 {
        let gaps = Vec3::from_fn(|k, _| max(max(self.min[k] - other.max[k], other.min[k] - self.max[k]), 0.0));
        length(&gaps)
    }

    #[inline(always)]
    pub fn longest_side(&self) -> f64 {
        (self.max - self.min).max()
    }

    /// The length of the side that is neither the longest nor the shortest.
    pub fn middle_side(&self) -> f64 {
        let sides = self.max - self.min;
        max(min(sides.x, sides.y), min(max(sides.x, sides.y), sides.z))
    }

    /// The power of two that brings the box to a size of about 1.
    #[inline(always)]
    pub fn unit_scale(&self) -> f64 {
        unit_scale(max_abs(&(self.max - self.min)))
    }

    /// The largest magnitude of a coordinate.
    #[inline(always)]
    pub fn magnitude(&self) -> f64 {
        max(max_abs(&self.min), max_abs(&self.max))
    }

    /// A box that contains `pose.apply` of every point of this one.
    pub fn posed(&self, pose: &Pose) -> Self {
        Centred::new(self).posed(baseline(), pose)
    }
}

/// A box as a centre and half extents, the form that is quickest to pose.
#[derive(Clone, Copy)]
pub struct Centred {
    pub centre: Vec3,
    /// The half extents, rounded up. Negative for an empty box.
    pub half: Vec3,
    /// The part of the rounding margin that does not depend on the pose.
    slack: f64,
}

impl Centred {
    #[inline(always)]
    pub fn new(bounds: &Aabb) -> Self {
        let half = (bounds.max - bounds.min) * (0.5 + 4.0 * ROUNDOFF);
        Self { centre: bounds.centre(), half, slack: 3.0 * Pose::IDENTITY.rounding(bounds.magnitude()) }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.half.x < 0.0
    }

    #[inline(always)]
    pub fn posed<S: Simd>(&self, simd: S, pose: &Pose) -> Aabb {
        if self.is_empty() {
            return Aabb::EMPTY;
        }
        // A coordinate of a posed point errs by at most [`Pose::rounding`] with that axis's translation. The centre,
        // the half extents and the last sum here together err by less than twice that again, and by 8 u of the extent.
        let ([x, y, z, shift], Self { centre, half, slack }) = (pose.columns(simd), self);
        let error = shift.abs() * (6.0 * ROUNDOFF) + *slack;
        let extent = (x.abs() * half.x + y.abs() * half.y) + (z.abs() * half.z + error);
        let at = ((x * centre.x + y * centre.y) + z * centre.z) + shift;
        let (min, max) = (at - extent, at + extent);
        Aabb { min: Vec3::new(min[0], min[1], min[2]), max: Vec3::new(max[0], max[1], max[2]) }
    }
}
