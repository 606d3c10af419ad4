//! What the tests share: seeded inputs, and oracles that have no code in common with the library.

pub mod blocks;
pub mod breps;
pub mod judge;
pub mod meshes;
pub mod rational;
pub mod shapes;

use crate::math::{Mat3, Pose, Triangle, Vec3, pow2};
use nalgebra::{Quaternion, UnitQuaternion};

pub fn v(x: impl Into<f64>, y: impl Into<f64>, z: impl Into<f64>) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

pub fn pose(rotation: Mat3, translation: Vec3) -> Pose {
    Pose::from_parts(&rotation, &translation).unwrap()
}

pub fn moved(translation: Vec3) -> Pose {
    pose(Mat3::identity(), translation)
}

pub fn posed(pose: &Pose, triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.map(|corner| pose.apply(&corner))).collect()
}

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::from_fn(|_, _| self.between(-1.0, 1.0))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.in_cube().normalize()
    }

    pub fn on_lattice(&mut self, extent: i32) -> Vec3 {
        Vec3::from_fn(|_, _| self.0.i32(-extent..=extent).into())
    }

    pub fn rotation(&mut self) -> Mat3 {
        let turn = UnitQuaternion::new_normalize(Quaternion::from_parts(self.between(-1.0, 1.0), self.in_cube()));
        turn.to_rotation_matrix().into_inner()
    }

    /// One of the 48 rotations and mirrors that preserve the lattice.
    pub fn lattice_turn(&mut self) -> Mat3 {
        let mut axes = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| if self.0.bool() { axis } else { -axis });
        self.0.shuffle(&mut axes);
        Mat3::from_columns(&axes)
    }

    /// Any valid pose: also mirrors, and matrices that are only as orthonormal as the library demands.
    pub fn pose(&mut self, extent: f64) -> Pose {
        let rotation = match self.below(4) {
            0 => -self.rotation(),
            1 => self.rotation().map(|entry| entry + self.between(-2e-6, 2e-6)),
            _ => self.rotation(),
        };
        pose(rotation, self.in_cube() * extent)
    }

    /// Small-integer points, full of exact ties, after one distortion that keeps the ties or makes them near-ties.
    pub fn hard_points<const N: usize>(&mut self) -> [Vec3; N] {
        let is_flat = self.below(4) == 0;
        let mut points = [(); N].map(|()| self.on_lattice(2)).map(|p| if is_flat { v(p.x, p.y, p.x - p.y) } else { p });
        match self.below(8) {
            0 => points,
            1 => {
                let x = &mut points[self.below(N)][self.below(3)];
                *x = if self.0.bool() { x.next_up() } else { x.next_down() };
                points
            }
            2 => {
                let shear = Mat3::from_fn(|_, _| self.0.i64(-1 << 45..1 << 45) as f64);
                points.map(|p| shear * p)
            }
            3 => {
                let rotation = self.rotation();
                points.map(|p| rotation * p)
            }
            4 => points.map(|p| p * 0.1),
            5 => points.map(|p| (p * 25.4).add_scalar(1e9)),
            6 => {
                let scale = pow2([-700, -400, -200, 90][self.below(4)]);
                points.map(|p| p * scale)
            }
            _ => points.map(|p| p + self.in_cube()),
        }
    }
}
