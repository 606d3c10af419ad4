//! What is wrong with a call's arguments, by the manual and with none of the library's checks.

use crate::call::{Reply, last_error};
use crate::*;

/// The statuses that would be right. With several faults the library may name any.
#[derive(Clone, Default)]
pub struct Faults(Vec<vde_status>);

impl Faults {
    pub fn none() -> Self {
        Self::default()
    }

    pub fn when(mut self, is_wrong: bool, status: vde_status) -> Self {
        self.0.extend(is_wrong.then_some(status));
        self
    }

    pub fn numbers(self, numbers: &[f64], limit: f64) -> Self {
        self.when(numbers.iter().any(|x| !x.is_finite()), VDE_ERR_NOT_FINITE)
            .when(numbers.iter().any(|x| x.is_finite() && x.abs() > limit), VDE_ERR_LIMIT)
    }

    pub fn points(self, points: &[Vec3]) -> Self {
        points.iter().fold(self, |faults, point| faults.numbers(point.as_slice(), 1e30))
    }

    pub fn size(self, size: f64) -> Self {
        self.numbers(&[size], 1e30).when(size < 0.0, VDE_ERR_INVALID)
    }

    pub fn direction(self, dir: &Vec3) -> Self {
        self.numbers(dir.as_slice(), f64::MAX).when(*dir == Vec3::zeros(), VDE_ERR_INVALID)
    }

    pub fn ray(self, origin: &Vec3, dir: &Vec3) -> Self {
        let is_in_range = (1e-270..=1e60).contains(&dir.amax());
        self.points(&[*origin]).direction(dir).when(!is_in_range && *dir != Vec3::zeros(), VDE_ERR_LIMIT)
    }

    pub fn aabb(self, Aabb { min, max }: &Aabb) -> Self {
        self.points(&[*min, *max]).when((0..3).any(|k| min[k] > max[k]), VDE_ERR_INVALID)
    }

    pub fn pose(self, pose: &vde_pose) -> Self {
        let turn = Mat3::from_fn(|i, j| pose.m[i][j]);
        let is_not_rigid = (turn.tr_mul(&turn) - Mat3::identity()).iter().any(|x| x.abs() > 1e-5);
        self.numbers(pose.m.as_flattened(), 1e30).when(is_not_rigid, VDE_ERR_INVALID)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Asserts that the call was refused if and only if there is a fault. Passes on a reply that is no refusal.
    #[track_caller]
    pub fn judge<T>(&self, reply: Reply<T>) -> Option<Reply<T>> {
        let is_right = if self.is_empty() { reply.status >= 0 } else { self.0.contains(&reply.status) };
        assert!(is_right, "status {} for the faults {:?}; last error: {}", reply.status, self.0, last_error());
        self.is_empty().then_some(reply)
    }
}
