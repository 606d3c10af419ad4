//! Common to both trees: the transform into a posed mesh's frame, and a ray's test of a list of triangles.

use crate::math::wide;
use crate::math::{Mat3, Pose, Triangle, Vec3, max_abs, pow2};
use crate::primitive::ray_triangle::ClosestHitCollector;
use crate::runtime::simd::*;
use std::mem::MaybeUninit;

/// The transform between the world and a mesh's frame.
#[derive(Clone, Copy)]
pub struct Local<'a> {
    /// The pose and the inverse of its rotation. `None` for the identity.
    posed: Option<(&'a Pose, Mat3)>,
    /// Bounds the coordinates of the vertices and of the pose's translation together.
    magnitude: f64,
}

impl<'a> Local<'a> {
    /// `magnitude` bounds the coordinates of the vertices.
    #[inline(always)]
    pub fn new(pose: Option<&'a Pose>, magnitude: f64) -> Self {
        Self {
            posed: pose.map(|pose| (pose, pose.inverse_rotation())),
            magnitude: magnitude + pose.map_or(0.0, |pose| max_abs(&pose.translation())),
        }
    }

    #[inline(always)]
    pub fn pose(&self) -> Option<&'a Pose> {
        self.posed.as_ref().map(|posed| posed.0)
    }

    #[inline(always)]
    pub fn point(&self, point: &Vec3) -> Vec3 {
        self.posed.as_ref().map_or(*point, |(pose, inverse)| inverse * (point - pose.translation()))
    }

    #[inline(always)]
    pub fn vector(&self, vector: &Vec3) -> Vec3 {
        self.posed.as_ref().map_or(*vector, |(_, inverse)| inverse * vector)
    }

    /// The vector in the world along which heights are those along `normal` in the mesh's frame.
    #[inline(always)]
    pub fn normal_to_world(&self, normal: &Vec3) -> Vec3 {
        self.posed.as_ref().map_or(*normal, |(_, inverse)| inverse.tr_mul(normal))
    }

    #[inline(always)]
    pub fn triangle_to_world(&self, triangle: &Triangle) -> Triangle {
        self.pose().map_or(*triangle, |pose| triangle.map(|corner| pose.apply(&corner)))
    }

    /// Bounds the error of the height of a point over a plane, where `point_magnitude` bounds the point's coordinates.
    /// Twice as much serves a line from there, since the error of its direction acts only over the distance to the
    /// mesh's far side.
    ///
    /// With `m` for the sum of all magnitudes, in units of `u m`: posing has moved a vertex by 13. The inverse has
    /// entries good to 8 u, so that with its own roundings it moves a point by 50. A unit normal is good to 6 u, over
    /// a length of `√3 m`: 11. Two dot products, their difference and a quotient add 25. A triangle of the solid tree
    /// may overhang its cell by 100. That makes 199 of these 256.
    #[inline(always)]
    pub fn slack(&self, point_magnitude: f64) -> f64 {
        pow2(-45) * (self.magnitude + point_magnitude) + 4.0 * f64::MIN_POSITIVE
    }
}

/// Offers `nearest` the posed triangles with the given indices, four at a time.
#[inline(always)]
pub fn offer<S: Simd>(
    simd: S,
    nearest: &mut ClosestHitCollector,
    (triangles, indices): (&[Triangle], &[u32]),
    pose: Option<&Pose>,
    grazes: &mut impl FnMut(&Triangle, usize),
) {
    for group in indices.chunks(4) {
        let index = |lane: usize| group[lane.min(group.len() - 1)] as usize;
        let (four, mut room) = (wide::gathered(|lane| &triangles[index(lane)]), MaybeUninit::uninit());
        nearest.offer(simd, wide::placed(simd, &four, pose, &mut room), (1 << group.len()) - 1, index, grazes);
    }
}
