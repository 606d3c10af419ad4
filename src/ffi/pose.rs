//! Making and combining poses.

use super::arguments::{Argument, borrow, read, required};
use super::boundary::boundary;
use super::status::{VDE_OK, vde_status};
use super::types::{read_pose, vde_pose, vde_vec3};
use crate::math::{MAX_COORDINATE, Pose, check_range};
use crate::runtime::error::{About, Result, fail};

/// The rotation `w + xi + yj + zk`, of any length but zero. `w` comes first, where Eigen and glm store it last.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_quaternion {
    pub w: f64,
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Argument for [[f64; 4]; 4] {
    type Checked = Pose;
    fn check(&self) -> Result<Pose> {
        check_range(self.as_flattened(), MAX_COORDINATE)?;
        let row = |i: usize| self.map(|column| column[i]);
        // A matrix that was inverted in single precision has such a last row only to within its rounding.
        if row(3)
            .iter()
            .zip([0.0, 0.0, 0.0, 1.0])
            .any(|(entry, wanted)| (entry - wanted).abs() > Pose::MAX_ORTHONORMALITY_ERROR)
        {
            fail!(Invalid, "the last row is {:?}, not [0, 0, 0, 1]; is the matrix row-major?", row(3));
        }
        Pose::new(&[row(0), row(1), row(2)])
    }
}

/// Runs the body of an entry point that writes a pose to its argument `out`.
unsafe fn write_pose(out: *mut vde_pose, make: impl Fn() -> Result<Pose>) -> vde_status {
    boundary(&|_| {
        let pose = make()?;
        // SAFETY: the caller's contract.
        unsafe { required(out).about("out")?.write((&pose).into()) };
        Ok(VDE_OK)
    })
}

/// Makes a pose from the 16 numbers of a 4x4 matrix, stored column by column as in Eigen, glm and OpenGL.
///
/// The matrix must be a valid pose with a last row of 0, 0, 0, 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_pose_from_column_major(matrix16: *const f64, out: *mut vde_pose) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { write_pose(out, || read(matrix16.cast::<[[f64; 4]; 4]>(), "matrix16")) }
}

/// Makes the pose that rotates by a quaternion, which it normalises, and then translates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_pose_from_quaternion(
    rotation: *const vde_quaternion,
    translation: *const vde_vec3,
    out: *mut vde_pose,
) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        write_pose(out, || {
            let &vde_quaternion { w, x, y, z } = borrow(rotation, "rotation")?;
            let rotated = Pose::from_quaternion([w, x, y, z]).about("rotation")?;
            Ok(rotated.moved_to(&read(translation, "translation")?))
        })
    }
}

/// The product `a * b`: the pose that applies `b` first, and then `a`. `out` may be `a` or `b`.
///
/// The product is not orthonormalised. One that is no valid pose, because the errors of `a` and `b` add up to more than
/// 1e-5 or it translates too far, is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_pose_multiply(a: *const vde_pose, b: *const vde_pose, out: *mut vde_pose) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { write_pose(out, || read_pose(a, "a")?.after(&read_pose(b, "b")?).about("a, b: their product")) }
}

/// The pose that undoes `pose`. `out` may be `pose`.
///
/// It inverts the matrix, and does not just transpose it, so a single-precision pose is undone to double precision. An
/// inverse that is no valid pose is an error, as in `vde_pose_multiply`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vde_pose_invert(pose: *const vde_pose, out: *mut vde_pose) -> vde_status {
    // SAFETY: the header's rules for pointers.
    unsafe { write_pose(out, || read_pose(pose, "pose")?.inverse().about("pose: its inverse")) }
}
