//! Ray casts against a shape of any kind.

use crate::broad::TreeRaySlabs;
use crate::convex::{self, PosedConvex};
use crate::exact;
use crate::math::{self, Pose, Ray, Vec3, pow2};
use crate::mesh::MeshRaycaster;

use crate::primitive::{SurfaceHit, TriangleHit, edge_normal};
use crate::runtime::error::Result;
use crate::runtime::parallel::Batch;
use crate::shape::{PosedShape, Shape};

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
    Mesh(MeshRaycaster<'a>),
    /// A polytope. `doubtful` is set if the normal of a posed triangle need not be a normal of the shape.
    Polytope {
        surface: MeshRaycaster<'a>,
        is_flat: bool,
        doubtful: Option<PosedConvex<'a>>,
    },
    Curved(PosedConvex<'a>),
    Compound(PosedShape<'a>),
}

impl<'a> Target<'a> {
    /// Prepares a shape for rays. A pose of `None` is the identity.
    #[inline(always)]
    pub fn new(shape: &'a Shape, pose: Option<&'a Pose>) -> Result<Self> {
        let body = |shape| PosedConvex { shape, pose: pose.unwrap_or(&Pose::IDENTITY) };
        Ok(match shape {
            Shape::Mesh(mesh) => Self::Mesh(MeshRaycaster::new(mesh, pose)),
            Shape::Convex(shape) if shape.convex.is_polytope() => {
                let (body, is_flat) = (body(&shape.convex), shape.convex.is_flat());
                // Posing tilts a face by at most twice its rounding over its least height.
                let is_doubtful = is_flat || pose.is_some() && body.rounding() > pow2(-30) * shape.least_height()?;
                Self::Polytope {
                    surface: MeshRaycaster::new(shape.surface()?, pose),
                    is_flat,
                    doubtful: is_doubtful.then_some(body),
                }
            }
            Shape::Convex(shape) => Self::Curved(body(&shape.convex)),
            Shape::Compound(_) => Self::Compound(PosedShape { shape, pose: pose.unwrap_or(&Pose::IDENTITY) }),
        })
    }

    /// The first hit up to `t_max`. It can fail only for a compound, or a shape that calls the host.
    #[inline(always)]
    pub fn cast(&self, ray: &Ray, t_max: f64) -> Result<Option<Hit>> {
        let hit = match self {
            Self::Mesh(caster) => return Ok(caster.cast_after(ray, 0.0, t_max).map(Hit::from)),
            Self::Polytope { surface, is_flat, doubtful } => {
                match (surface.cast_on_polytope(ray, t_max, *is_flat), doubtful) {
                    (Some(hit), Some(body)) => Some(made_outward(*body, ray, hit)?),
                    (hit, _) => hit,
                }
            }
            Self::Curved(body) => convex::raycast::cast(*body, ray)?.filter(|hit| hit.t <= t_max),
            Self::Compound(posed) => return on_compound(*posed, ray, 0.0, t_max),
        };
        Ok(hit.map(|SurfaceHit { t, point, normal }| Hit { t, point, normal, triangle: None }))
    }

    /// [`Self::cast_after`] for many rays, whose numbers and hits go to `answer` in any order.
    pub fn cast_each(&self, rays: &[Ray], range: [f64; 2], answer: &mut dyn FnMut(usize, Option<Hit>)) -> Result<()> {
        if let Self::Mesh(caster) = self {
            caster.cast_each(rays, range, |at, hit| answer(at, hit.map(Hit::from)));
            return Ok(());
        }
        let mut numbered = rays.iter().enumerate();
        numbered.try_for_each(|(at, ray)| self.cast_after(ray, range[0], range[1]).map(|hit| answer(at, hit)))
    }

    /// [`Self::cast`], skipping the hits at or before a positive `t_min`. What is left of a convex shape is the exit.
    pub fn cast_after(&self, ray: &Ray, t_min: f64, t_max: f64) -> Result<Option<Hit>> {
        let entry = match self {
            Self::Mesh(surface) => return Ok(surface.cast_after(ray, t_min, t_max).map(Hit::from)),
            Self::Compound(posed) => return on_compound(*posed, ray, t_min, t_max),
            _ => match self.cast(ray, t_max)? {
                Some(hit) if t_min > 0.0 && hit.t <= t_min => hit,
                hit => return Ok(hit),
            },
        };
        match self {
            Self::Polytope { is_flat: true, .. } => Ok(None),
            Self::Polytope { surface, .. } => {
                // Whatever the pose does to the winding, an exit faces along the ray.
                let outward = |normal: Vec3| normal * 1f64.copysign(normal.dot(ray.dir()));
                let exit = surface.cast_after(ray, t_min, t_max);
                Ok(exit.map(|hit| Hit { triangle: None, normal: outward(hit.normal), ..hit.into() }))
            }
            Self::Mesh(_) | Self::Compound(_) => unreachable!("these have no entry"),
            Self::Curved(body) if body.shape.is_flat() || entry.normal.dot(ray.dir()) > 0.0 => Ok(None),
            Self::Curved(body) => {
                // No chord is longer than 2√3 times the size, so this ray comes back from outside.
                let (beyond, speed) = (4.0 * body.shape.size(), math::length(ray.dir()));
                let back = -ray.dir() / speed;
                let exit = self.cast(&Ray::in_range(entry.point - back * beyond, back), f64::INFINITY)?;
                let exit = exit.map(|hit| Hit { t: entry.t + (beyond - hit.t) / speed, ..hit });
                Ok(exit.filter(|hit| t_min < hit.t && hit.t <= t_max))
            }
        }
    }
}

/// One ray. It is not inlined, to keep its frame out of the way of a mesh's.
#[inline(never)]
pub fn cast(shape: &Shape, pose: Option<&Pose>, ray: &Ray, t_max: f64) -> Result<Option<Hit>> {
    Target::new(shape, pose)?.cast(ray, t_max)
}

/// Ties go to the first child.
#[inline(never)]
fn on_compound(posed: PosedShape, ray: &Ray, t_min: f64, t_max: f64) -> Result<Option<Hit>> {
    let (slabs, mut best) = (TreeRaySlabs::new(ray.origin(), ray.dir()), None::<(u32, Hit)>);
    posed.visit_leaves(t_max, &|bounds| slabs.entry(bounds, t_min), &mut |leaf| {
        if let Some(hit) = Target::new(leaf.shape, Some(&leaf.pose))?.cast_after(ray, t_min, t_max)?
            && best.is_none_or(|best| (hit.t, leaf.key()) < (best.1.t, best.0))
        {
            let (piece, [u, v]) =
                (leaf.piece(hit.triangle.map(|at| at.0)), hit.triangle.map_or([0.0; 2], |at| [at.1, at.2]));
            best = Some((leaf.key(), Hit { triangle: piece.map(|piece| (piece, u, v)), ..hit }));
        }
        Ok(best.map_or(t_max, |best| best.1.t))
    })?;
    Ok(best.map(|best| best.1))
}

/// Corrects the normal of a hit on a polytope, which comes from one posed triangle. The shape may extend beyond that
/// triangle's plane, if it is a sliver or on the border of a flat shape. The normal of the nearest unposed face then
/// replaces it.
#[inline(never)]
fn made_outward(body: PosedConvex, ray: &Ray, hit: SurfaceHit) -> Result<SurfaceHit> {
    // Both normals are outward to this much: the 1e-9 of a hit's point and normal, and the rounding of two points.
    let slack = pow2(-28) * body.shape.size() + 4.0 * body.rounding() + pow2(-50) * math::max_abs(ray.origin());
    if hit.normal.dot(&(body.support(&hit.normal)? - hit.point)) <= slack {
        return Ok(hit);
    }
    let (corners, faces) = (body.shape.corners().unwrap_or_default(), body.shape.faces());
    let to_world = body.pose.inverse_rotation().transpose();
    let planes = faces.iter().filter_map(|face| {
        let [a, b, c] = face.map(|corner| &corners[corner as usize]);
        let normal = math::unit(&(to_world * exact::unit_normal(a, b, c)?))?;
        Some((normal.dot(&(hit.point - body.pose.apply(a))), normal))
    });
    let normal = planes.max_by(|a, b| a.0.total_cmp(&b.0)).map(|plane| plane.1).or_else(|| {
        let [p, q] = [corners[0], corners[corners.len() - 1]].map(|end| body.pose.apply(&end));
        edge_normal(ray, &p, &q)
    });
    let facing = |normal: Vec3| if body.shape.is_flat() && normal.dot(ray.dir()) > 0.0 { -normal } else { normal };
    Ok(SurfaceHit { normal: normal.map_or(hit.normal, facing), ..hit })
}

/// The batch settings for many rays on one shape, or on a BSP tree if there is none.
pub fn batch(shape: Option<&Shape>) -> Batch {
    let calls_host = shape.is_some_and(Shape::calls_host);
    Batch { grain: 1024, calls_host, may_fail: calls_host || shape.is_some_and(|shape| shape.compound().is_some()) }
}
