//! Rays on a shape of any kind.

use crate::convex::{self, Body};
use crate::error::Result;
use crate::math::{self, Pose, Ray, Vec3};
use crate::mesh::Caster;
use crate::parallel::Batch;
use crate::primitive::ray_triangle::Nearest;
use crate::primitive::{SurfaceHit, TriangleHit};
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub t: f64,
    pub point: Vec3,
    pub normal: Vec3,
    /// On a mesh, the triangle's index and `u` and `v`.
    pub triangle: Option<(u32, f64, f64)>,
}

impl From<TriangleHit> for Hit {
    #[inline(always)]
    fn from(TriangleHit { t, u, v, point, normal, triangle }: TriangleHit) -> Self {
        Self { t, point, normal, triangle: Some((triangle as u32, u, v)) }
    }
}

/// A posed shape, ready for any number of rays.
pub enum Target<'a> {
    Mesh(Caster<'a>),
    Polytope { surface: Caster<'a>, is_flat: bool },
    Curved(Body<'a>),
}

impl<'a> Target<'a> {
    /// `None` for the pose is the identity.
    #[inline(always)]
    pub fn new(shape: &'a Shape, pose: Option<&'a Pose>) -> Result<Self> {
        Ok(match shape {
            Shape::Mesh(mesh) => Self::Mesh(Caster::new(mesh, pose)),
            Shape::Convex(shape) if shape.convex.is_polytope() => {
                Self::Polytope { surface: Caster::new(shape.surface()?, pose), is_flat: shape.convex.is_flat() }
            }
            Shape::Convex(shape) => Self::Curved(Body { shape: &shape.convex, pose: pose.unwrap_or(&Pose::IDENTITY) }),
        })
    }

    /// Only a shape that calls the host can fail.
    #[inline(always)]
    pub fn cast(&self, ray: &Ray, t_max: f64) -> Result<Option<Hit>> {
        let hit = match self {
            Self::Mesh(caster) => return Ok(caster.cast(ray, t_max).map(Hit::from)),
            Self::Polytope { surface, is_flat } => surface.cast_on_polytope(ray, t_max, *is_flat),
            Self::Curved(body) => convex::raycast::cast(*body, ray)?.filter(|hit| hit.t <= t_max),
        };
        Ok(hit.map(|SurfaceHit { t, point, normal }| Hit { t, point, normal, triangle: None }))
    }

    /// The same for a convex shape, skipping a hit at or before a positive `t_min`. What is left then is the exit.
    pub fn cast_after(&self, ray: &Ray, t_min: f64, t_max: f64) -> Result<Option<Hit>> {
        let entry = match self.cast(ray, t_max)? {
            Some(hit) if t_min > 0.0 && hit.t <= t_min => hit,
            hit => return Ok(hit),
        };
        match self {
            Self::Polytope { is_flat: true, .. } => Ok(None),
            Self::Mesh(surface) | Self::Polytope { surface, .. } => {
                let mut nearest = Nearest::new(ray, t_max).after(t_min);
                surface.offer(&mut nearest, 0);
                // Whatever the pose does to the winding, an exit faces along the ray.
                let outward = |normal: Vec3| normal * 1f64.copysign(normal.dot(ray.dir()));
                Ok(nearest.finish().map(|hit| Hit { triangle: None, normal: outward(hit.normal), ..hit.into() }))
            }
            Self::Curved(body) if body.shape.is_flat() || entry.normal.dot(ray.dir()) > 0.0 => Ok(None),
            Self::Curved(body) => {
                // No chord is longer than 2√3 of the size, so this comes back from outside.
                let (beyond, speed) = (4.0 * body.shape.size(), math::length(ray.dir()));
                let back = -ray.dir() / speed;
                let exit = self.cast(&Ray::in_range(entry.point - back * beyond, back), f64::INFINITY)?;
                let exit = exit.map(|hit| Hit { t: entry.t + (beyond - hit.t) / speed, ..hit });
                Ok(exit.filter(|hit| t_min < hit.t && hit.t <= t_max))
            }
        }
    }
}

/// For many rays on one target. Only one that `calls_host` can fail.
pub fn batch(calls_host: bool) -> Batch {
    Batch { share: 1024, calls_host, may_fail: calls_host }
}
