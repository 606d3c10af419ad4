//! The bounding volumes of a node: an oriented box, and a cone for a fan.

use crate::math::{Aabb, Mat3, Pose, Vec3, length, max, max_abs, pow2, unit};

/// An oriented bounding box (OBB). Once posed, its axes are only as orthonormal as the pose is.
#[derive(Clone, Copy)]
pub struct Obb {
    centre: Vec3,
    /// The axes, as columns.
    axes: Mat3,
    half: Vec3,
    /// How far the contents may stick out, plus this box's part of the rounding error of any test.
    error: f64,
    orthonormality_error: f64,
}

/// The rounding error of a box, as a fraction of `m`, the sum of its coordinates' magnitude and its size.
///
/// Axes that are orthonormal to `16 u` reconstruct a point to `100 u m`, and the heights along them and the centre add
/// `40 u m`. A gap is three dot products, each with another inside it, which makes `30 u m`. Three gaps as the sides of
/// a box make `√3` times all that, or `300 u m` of the `1024 u m` here.
const ERROR: f64 = pow2(-43);

impl Obb {
    /// The box around the points whose heights along the `axes`, from `origin`, are within `heights`.
    pub fn new(origin: &Vec3, axes: Mat3, heights: &Aabb) -> Self {
        let (centre, half) = (origin + axes * heights.centre(), (heights.max - heights.min) / 2.0);
        Self {
            centre,
            axes,
            half,
            error: ERROR * (max_abs(&centre) + half.sum()) + f64::MIN_POSITIVE,
            orthonormality_error: 0.0,
        }
    }

    /// An upper bound on the box's diameter.
    pub fn size(&self) -> f64 {
        2.0 * self.half.sum() * (1.0 + 2.0 * self.orthonormality_error) + self.error
    }

    pub fn posed(&self, pose: &Pose) -> Self {
        // Once each for the contents, the centre and the axes, and over twice as much again for the tests.
        let drift = 16.0 * pose.rounding(max_abs(&self.centre) + self.half.sum());
        let (centre, axes) = (pose.apply(&self.centre), pose.rotation() * self.axes);
        Self {
            centre,
            axes,
            half: self.half,
            error: self.error + drift,
            orthonormality_error: pose.orthonormality_error(),
        }
    }

    /// How far the box extends from its centre along a vector.
    fn extent_along(&self, along: &Vec3) -> f64 {
        self.axes.tr_mul(along).abs().dot(&self.half)
    }

    /// A lower bound on the distance of the contents of two boxes, which is not positive if they may intersect.
    pub fn gap(&self, other: &Self) -> f64 {
        let offset = other.centre - self.centre;
        let along =
            |axis: &Vec3| max(axis.dot(&offset).abs() - self.extent_along(axis) - other.extent_along(axis), 0.0);
        // Gaps along three axes at right angles add like the sides of a box.
        let by_faces = [self, other].map(|one| length(&Vec3::from_fn(|k, _| along(&one.axes.column(k).into()))));
        // The first axes run along slivers, and their cross product separates slivers that pass each other at an angle.
        let others = [offset, self.axes.column(0).cross(&other.axes.column(0))];
        let widest = others.iter().filter_map(unit).map(|axis| along(&axis)).chain(by_faces).fold(0.0, max);
        widest * (1.0 - 2.0 * (self.orthonormality_error + other.orthonormality_error)) - self.error - other.error
    }

    /// [`Obb::gap`] of an unposed box and a point, whose share of the error is that of a box of no size.
    pub fn gap_to_point(&self, point: &Vec3) -> f64 {
        let beyond = self.axes.tr_mul(&(point - self.centre)).abs() - self.half;
        length(&beyond.map(|gap| max(gap, 0.0))) - self.error - ERROR * max_abs(point)
    }

    /// False only if a ray, whose direction is of unit length, certainly misses the contents.
    pub fn may_be_hit(&self, origin: &Vec3, dir: &Vec3) -> bool {
        // An axis across the ray is perpendicular to a few `u`, which act over the distance to the box's far side.
        let (offset, axes) = (self.centre - origin, [0, 1, 2].map(|k| Vec3::from(self.axes.column(k))));
        let error = self.error + ERROR * max_abs(&offset);
        let is_clear = |axis: &Vec3| -axis.dot(&offset) > self.extent_along(axis) + error;
        let passes = |axis: &Vec3| [1.0, -1.0].iter().any(|&sense| is_clear(&(axis.cross(dir) * sense)));
        let leaves = |axis: &Vec3| is_clear(&(axis * 1f64.copysign(axis.dot(dir))));
        !axes.iter().any(|axis| passes(axis) || leaves(axis))
    }
}

/// The directions from a vertex that are within `chord` of the unit vector `axis`.
#[derive(Clone, Copy)]
pub struct Cone {
    vertex: u32,
    axis: Vec3,
    chord: f64,
}

/// Short of a right angle.
const MAX_CHORD: f64 = 1.4;

impl Cone {
    /// The cone around some unit vectors. `None` if it would be too wide to be convex.
    pub fn new(vertex: u32, directions: &[Vec3]) -> Option<Self> {
        let axis = unit(&directions.iter().sum())?;
        // A direction is good to `8 u`, and a chord to as much again.
        let chord = directions.iter().map(|direction| (direction - axis).norm()).fold(0.0, max) + pow2(-47);
        (chord < MAX_CHORD).then_some(Self { vertex, axis, chord })
    }

    /// A cone around two that have their vertex in common, on the terms of [`Cone::new`].
    pub fn union(&self, other: &Self) -> Option<Self> {
        let apart = (other.axis - self.axis).norm();
        let share = (0.5 + (other.chord - self.chord) / (2.0 * apart + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let axis = unit(&self.axis.lerp(&other.axis, share))?;
        // Chords add at most as the sides of a triangle do. The length and the sums err by under `16 u`.
        let reach = |cone: &Self| (cone.axis - axis).norm() + cone.chord + pow2(-49);
        let chord = max(reach(self), reach(other));
        (self.vertex == other.vertex && chord < MAX_CHORD).then_some(Self { vertex: self.vertex, axis, chord })
    }

    /// Whether two cones of one mesh have their vertex in common, and nothing else.
    pub fn only_touches(&self, other: &Self) -> bool {
        self.vertex == other.vertex && (self.axis - other.axis).norm() > self.chord + other.chord
    }
}
