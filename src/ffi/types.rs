//! The value types of the C ABI, and their validated forms in the core.

use super::arguments::{Argument, borrow, read};
use crate::math::{Aabb, MAX_COORDINATE, Plane, Pose, Ray, Triangle, Vec3, check_direction, check_point, check_range};
use crate::runtime::error::{About, Result};

/// The value of a triangle or body field that does not apply.
pub const VDE_NO_INDEX: u32 = u32::MAX;

/// A body's id in a world: 0, 1, 2, ... in the order added, and never reused.
pub type vde_body = u32;

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct vde_vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A triangle. A degenerate one is the segment or point that it covers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_triangle {
    pub v0: vde_vec3,
    pub v1: vde_vec3,
    pub v2: vde_vec3,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_segment {
    pub p0: vde_vec3,
    pub p1: vde_vec3,
}

/// A solid axis-aligned box. It may be flat, but not inverted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_aabb {
    pub min: vde_vec3,
    pub max: vde_vec3,
}

/// The points `origin + t * dir`. `dir` is not zero, and need not be of unit length: `t` is in units of it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_ray {
    pub origin: vde_vec3,
    pub dir: vde_vec3,
}

/// A rigid transform, as the rows of [R | t]. A NULL pose is the identity.
///
/// R is a rotation or a mirror, orthonormal to 1e-5. A posed vertex is `((r0*x + r1*y) + r2*z) + t` for each row, in
/// doubles and not fused, and mesh answers are exact for those vertices.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vde_pose {
    pub m: [[f64; 4]; 3],
}

impl From<vde_vec3> for Vec3 {
    #[inline(always)]
    fn from(v: vde_vec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<Vec3> for vde_vec3 {
    #[inline(always)]
    fn from(v: Vec3) -> Self {
        Self { x: v.x, y: v.y, z: v.z }
    }
}

impl From<&Pose> for vde_pose {
    fn from(pose: &Pose) -> Self {
        Self { m: *pose.rows() }
    }
}

impl Argument for vde_vec3 {
    type Checked = Vec3;
    #[inline(always)]
    fn check(&self) -> Result<Vec3> {
        let point = (*self).into();
        check_point(&point).map(|()| point)
    }
}

impl Argument for vde_triangle {
    type Checked = Triangle;
    #[inline(always)]
    fn check(&self) -> Result<Triangle> {
        // SAFETY: a triangle is nine doubles.
        check_range(unsafe { &*std::ptr::from_ref(self).cast::<[f64; 9]>() }, MAX_COORDINATE)?;
        Ok([self.v0.into(), self.v1.into(), self.v2.into()])
    }
}

impl Argument for vde_aabb {
    type Checked = Aabb;
    fn check(&self) -> Result<Aabb> {
        Aabb::new(self.min.into(), self.max.into())
    }
}

impl Argument for vde_ray {
    type Checked = Ray;
    #[inline(always)]
    fn check(&self) -> Result<Ray> {
        Ray::new(self.origin.into(), self.dir.into())
    }
}

impl Argument for vde_pose {
    type Checked = Pose;
    #[inline(always)]
    fn check(&self) -> Result<Pose> {
        Pose::new(&self.m)
    }
}

/// Reads a pose. `None` for NULL, which is the identity.
#[inline(always)]
pub(super) unsafe fn read_optional_pose(pose: *const vde_pose, name: &str) -> Result<Option<Pose>> {
    // SAFETY: the caller's contract.
    if pose.is_null() { Ok(None) } else { unsafe { read(pose, name) }.map(Some) }
}

#[inline(always)]
pub(super) unsafe fn read_pose(pose: *const vde_pose, name: &str) -> Result<Pose> {
    // SAFETY: the caller's contract.
    if pose.is_null() { Ok(Pose::IDENTITY) } else { unsafe { read(pose, name) } }
}

/// A direction of any length but zero, at unit length.
pub(super) unsafe fn read_direction(dir: *const vde_vec3, name: &str) -> Result<Vec3> {
    // SAFETY: the caller's contract.
    check_direction(&(*unsafe { borrow(dir, name) }?).into()).about(name)
}

/// Reads the arguments `point` and `normal`.
#[inline(always)]
pub(super) unsafe fn read_plane(point: *const vde_vec3, normal: *const vde_vec3) -> Result<Plane> {
    // SAFETY: the caller's contract.
    unsafe { Plane::new((*borrow(point, "point")?).into(), (*borrow(normal, "normal")?).into()) }
}
