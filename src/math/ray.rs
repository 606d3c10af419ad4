//! Validated rays and planes.

use super::{MAX_COORDINATE, Vec3, check_direction, check_point, check_range, max_abs};
use crate::runtime::error::{About, Error, ErrorKind, Result};

/// The points `origin + t * dir` for `t >= 0`. It has the layout of its C form, which is read in place.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Ray {
    origin: Vec3,
    dir: Vec3,
}

impl Ray {
    /// The shortest direction. Below it, the `t` of a point in range could overflow.
    const MIN_DIR: f64 = 1e-270;
    /// The longest direction. Above it, a filter could overflow.
    const MAX_DIR: f64 = 1e60;

    #[inline(always)]
    pub fn new(origin: Vec3, dir: Vec3) -> Result<Self> {
        let is_within = |v: &Vec3, limit: f64| (v.x.abs() <= limit) & (v.y.abs() <= limit) & (v.z.abs() <= limit);
        if is_within(&origin, MAX_COORDINATE) & is_within(&dir, Self::MAX_DIR) & (max_abs(&dir) >= Self::MIN_DIR) {
            return Ok(Self { origin, dir });
        }
        Err(Self::fault([origin, dir]))
    }

    #[cold]
    #[inline(never)]
    fn fault([origin, dir]: [Vec3; 2]) -> Error {
        match check_point(&origin).about("origin").and(check_range(dir.as_slice(), Self::MAX_DIR).about("dir")) {
            Err(error) => error,
            Ok(()) if dir == Vec3::zeros() => Error::new(ErrorKind::Invalid, "dir: is zero"),
            Ok(()) => {
                Error::new(ErrorKind::Limit, format_args!("dir: is shorter than the limit of {:e}", Self::MIN_DIR))
            }
        }
    }

    /// An unchecked ray, for the library's own use: from a posed point, along a vector of about unit length.
    #[inline(always)]
    pub fn in_range(origin: Vec3, dir: Vec3) -> Self {
        Self { origin, dir }
    }

    #[inline(always)]
    pub fn origin(&self) -> &Vec3 {
        &self.origin
    }

    #[inline(always)]
    pub fn dir(&self) -> &Vec3 {
        &self.dir
    }
}

/// A plane through a point. Its normal has any length but zero.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    point: Vec3,
    normal: Vec3,
}

impl Plane {
    pub fn new(point: Vec3, normal: Vec3) -> Result<Self> {
        check_point(&point).about("point")?;
        check_direction(&normal).about("normal")?;
        Ok(Self { point, normal })
    }

    pub fn point(&self) -> &Vec3 {
        &self.point
    }

    pub fn normal(&self) -> &Vec3 {
        &self.normal
    }
}
