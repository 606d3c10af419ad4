//! The surfaces that faces lie on, and the height of a point over one.

use super::spline::SplineSurface;
use crate::math::{self, MAX_COORDINATE, Vec3, check_direction, check_point, check_range, check_size, norm, pow2};
use crate::runtime::error::{About, Result, fail};
use std::f64::consts::FRAC_PI_2;

/// A surface's two parameters.
pub type Uv = math::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub origin: Vec3,
    /// Of unit length.
    pub dir: Vec3,
}

impl Axis {
    pub fn new(origin: Vec3, dir: &Vec3) -> Result<Self> {
        check_point(&origin).about("origin")?;
        Ok(Self { origin, dir: check_direction(dir).about("axis")? })
    }

    /// The way from the axis to a point, and how far along the axis that is.
    #[inline(always)]
    pub fn split(&self, point: &Vec3) -> (Vec3, f64) {
        let offset = point - self.origin;
        let along = offset.dot(&self.dir);
        (offset - self.dir * along, along)
    }

    /// A point's distance from the axis, and how far along it is.
    #[inline(always)]
    pub fn meridian(&self, point: &Vec3) -> Uv {
        let (across, along) = self.split(point);
        Uv::new(norm(&across), along)
    }

    /// The unit vector from the axis to a point. For a point on it, any.
    #[inline(always)]
    pub fn radial(&self, point: &Vec3) -> Vec3 {
        let (across, along) = self.split(point);
        let square = across.norm_squared();
        if square > pow2(-20) * along * along + f64::MIN_POSITIVE {
            across * (1.0 / square.sqrt())
        } else {
            self.radial_near(across)
        }
    }

    /// What is left of a point near the axis is partly rounding, in any direction.
    #[cold]
    fn radial_near(&self, across: Vec3) -> Vec3 {
        math::unit(&(across - self.dir * across.dot(&self.dir))).unwrap_or_else(|| math::tangents(&self.dir)[0])
    }

    /// The vector with these components away from the axis and along it, at a point.
    #[inline(always)]
    pub fn vector(&self, point: &Vec3, components: &Uv) -> Vec3 {
        self.radial(point) * components.x + self.dir * components.y
    }
}

/// A surface over which heights have a closed form. A height changes no faster than its point moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Analytic {
    Plane(Axis),
    /// Or a cylinder. `radius` is at the origin, and `normal` is of unit length, in the plane of a meridian.
    Cone {
        axis: Axis,
        radius: f64,
        normal: Uv,
    },
    Sphere {
        centre: Vec3,
        radius: f64,
    },
    /// With a negative `major`, it is the inner sheet of a torus that passes through its axis.
    Torus {
        axis: Axis,
        major: f64,
        minor: f64,
    },
}

pub fn check_radius(radius: f64, name: &str) -> Result<f64> {
    check_size(radius).about(name)?;
    if radius == 0.0 {
        fail!(Invalid, "{name}: is zero");
    }
    Ok(radius)
}

impl Analytic {
    pub fn cylinder(axis: Axis, radius: f64) -> Result<Self> {
        Ok(Self::Cone { axis, radius: check_radius(radius, "radius")?, normal: Uv::x() })
    }

    /// The radius grows along the axis if `semi_angle` is positive.
    pub fn cone(axis: Axis, radius: f64, semi_angle: f64) -> Result<Self> {
        check_size(radius).about("radius")?;
        check_range(&[semi_angle], MAX_COORDINATE).about("semi_angle")?;
        if semi_angle.abs() >= FRAC_PI_2 {
            fail!(Invalid, "semi_angle: {semi_angle} is not less than a right angle, in radians");
        }
        let (sin, cos) = libm::sincos(semi_angle);
        Ok(Self::Cone { axis, radius, normal: Uv::new(cos, -sin) })
    }

    pub fn sphere(centre: Vec3, radius: f64) -> Result<Self> {
        check_point(&centre).about("origin")?;
        Ok(Self::Sphere { centre, radius: check_radius(radius, "radius")? })
    }

    pub fn torus(axis: Axis, major: f64, minor: f64) -> Result<Self> {
        check_size(major).about("radius")?;
        Ok(Self::Torus { axis, major, minor: check_radius(minor, "minor_radius")? })
    }

    /// The cone, cylinder or plane about an axis that has this unit normal at a point, or as near to it as can be.
    pub fn revolved(axis: Axis, point: &Vec3, normal: &Vec3) -> Option<Self> {
        let in_meridian = math::unit(&Vec3::new(normal.dot(&axis.radial(point)), normal.dot(&axis.dir), 0.0))?;
        let at = axis.meridian(point);
        let axis = Axis { origin: axis.origin + axis.dir * at.y, ..axis };
        Some(Self::Cone { axis, radius: at.x, normal: in_meridian.xy() })
    }

    /// What the same data also describe: a cone beyond its apex, or the inner sheet of a torus.
    pub fn other_sheet(&self) -> Option<Self> {
        match *self {
            Self::Cone { axis, radius, normal } if normal.y != 0.0 => {
                Some(Self::Cone { axis, radius: -radius, normal: Uv::new(normal.x, -normal.y) })
            }
            Self::Torus { axis, major, minor } if major < minor => Some(Self::Torus { axis, major: -major, minor }),
            _ => None,
        }
    }

    pub fn axis(&self) -> Option<Axis> {
        if let Self::Cone { axis, .. } | Self::Torus { axis, .. } = *self { Some(axis) } else { None }
    }

    #[inline(always)]
    pub fn height(&self, point: &Vec3) -> f64 {
        match self {
            Self::Plane(axis) => axis.dir.dot(&(point - axis.origin)),
            Self::Cone { axis, radius, normal } => (axis.meridian(point) - Uv::new(*radius, 0.0)).dot(normal),
            Self::Sphere { centre, radius } => norm(&(point - centre)) - radius,
            Self::Torus { axis, major, minor } => {
                (axis.meridian(point) - Uv::new(*major, 0.0)).norm_squared().sqrt() - minor
            }
        }
    }

    /// The direction in which the height grows.
    pub fn normal(&self, point: &Vec3) -> Vec3 {
        match self {
            Self::Plane(axis) => axis.dir,
            Self::Cone { axis, normal, .. } => axis.vector(point, normal),
            Self::Sphere { centre, .. } => math::unit(&(point - centre)).unwrap_or(Vec3::z()),
            Self::Torus { axis, major, .. } => {
                axis.vector(point, &direction(axis.meridian(point) - Uv::new(*major, 0.0)))
            }
        }
    }

    pub fn foot(&self, point: &Vec3) -> Foot {
        let (height, normal) = (self.height(point), self.normal(point));
        Foot { point: point - normal * height, normal, height, uv: Uv::zeros() }
    }
}

/// The unit vector along a vector. For zero, any.
#[inline(always)]
pub fn direction(vector: Uv) -> Uv {
    let square = vector.norm_squared();
    if square > f64::MIN_POSITIVE { vector * (1.0 / square.sqrt()) } else { Uv::x() }
}

/// The point of a surface that another is straight above or below.
#[derive(Clone, Copy)]
pub struct Foot {
    pub point: Vec3,
    pub normal: Vec3,
    pub height: f64,
    /// Zero but on a spline.
    pub uv: Uv,
}

#[derive(Clone)]
pub enum Surface {
    Analytic(Analytic),
    Spline(SplineSurface),
}

/// A surface, borrowed if it is large.
#[derive(Clone, Copy)]
pub enum SurfaceRef<'a> {
    Analytic(Analytic),
    Spline(&'a SplineSurface),
}

impl Surface {
    pub fn borrow(&self) -> SurfaceRef<'_> {
        match self {
            Self::Analytic(surface) => SurfaceRef::Analytic(*surface),
            Self::Spline(surface) => SurfaceRef::Spline(surface),
        }
    }
}

impl SurfaceRef<'_> {
    /// A spline is searched from `start`, and that can fail.
    pub fn foot(&self, point: &Vec3, start: &Uv) -> Option<Foot> {
        match self {
            Self::Analytic(surface) => Some(surface.foot(point)),
            Self::Spline(surface) => surface.foot(point, start),
        }
    }
}
