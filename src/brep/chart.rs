//! The map from a triangle onto its face's surface.
//!
//! Along a side it depends on that side's ends alone, so neighbours leave no gap. It takes a chord of a circle about
//! the surface's axis to the circle's arc, so most edges need no trimming.

use super::field::NODES;
use super::surface::{Analytic, Foot, SurfaceRef, Uv, direction};
use crate::math::{self, Aabb, Triangle, Vec3, max_abs, norm, pow2};

pub struct Chart<'a> {
    pub corners: Triangle,
    /// `None` for a triangle that stands for itself.
    pub surface: Option<SurfaceRef<'a>>,
    /// By corner. On a spline, its parameters. On a cone or torus, its place in the plane of a meridian.
    parameters: [Uv; 3],
    /// By corner of a spline: [`super::spline::SplineSurface::effects`].
    effects: [Uv; 3],
}

impl<'a> Chart<'a> {
    /// `uvs` only matter on a spline.
    pub fn new(corners: Triangle, surface: Option<SurfaceRef<'a>>, uvs: &[Uv; 3]) -> Self {
        let (mut parameters, mut effects) = (*uvs, [Uv::repeat(1.0); 3]);
        match surface {
            Some(SurfaceRef::Spline(spline)) => effects = uvs.map(|uv| spline.effects(&uv)),
            Some(SurfaceRef::Analytic(surface)) => parameters = corners.map(|corner| in_meridian(&surface, &corner)),
            None => {}
        }
        Self { corners, surface, parameters, effects }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.surface, None | Some(SurfaceRef::Analytic(Analytic::Plane(_))))
    }

    #[inline(always)]
    pub fn flat_point(&self, weights: &Vec3) -> Vec3 {
        let [a, b, c] = &self.corners;
        a + (b - a) * weights.y + (c - a) * weights.z
    }

    #[inline(always)]
    fn mean(&self, weights: &Vec3) -> Uv {
        self.parameters[0] * weights.x + self.parameters[1] * weights.y + self.parameters[2] * weights.z
    }

    /// A pole has no say in the parameter that runs round it, so the sides that meet there are meridians.
    #[inline]
    pub fn uv(&self, weights: &Vec3) -> Uv {
        let [a, b, c] = &self.parameters;
        let plain = self.mean(weights);
        if self.effects == [Uv::repeat(1.0); 3] {
            return plain;
        }
        Uv::from_fn(|k, _| {
            let shares = Vec3::from_fn(|corner, _| weights[corner] * self.effects[corner][k]);
            if shares.sum() > 0.0 { shares.dot(&Vec3::new(a[k], b[k], c[k])) / shares.sum() } else { plain[k] }
        })
    }

    pub fn points(&self, weights: &[Vec3; NODES]) -> [Vec3; NODES] {
        if let Some(SurfaceRef::Analytic(surface)) = &self.surface
            && let Some(points) = surface.images(&self.corners, &self.parameters, weights)
        {
            return points;
        }
        let mut points = *weights;
        points.iter_mut().for_each(|point| *point = self.point_inlined(point));
        points
    }

    #[inline(never)]
    pub fn point(&self, weights: &Vec3) -> Vec3 {
        self.point_inlined(weights)
    }

    #[inline(always)]
    fn point_inlined(&self, weights: &Vec3) -> Vec3 {
        let flat = self.flat_point(weights);
        match &self.surface {
            None => flat,
            Some(SurfaceRef::Spline(spline)) => spline.point(&self.uv(weights)),
            Some(SurfaceRef::Analytic(Analytic::Cone { axis, .. })) => {
                axis.origin + axis.vector(&flat, &self.mean(weights))
            }
            Some(SurfaceRef::Analytic(Analytic::Torus { axis, major, minor })) => {
                axis.origin + axis.vector(&flat, &(Uv::new(*major, 0.0) + direction(self.mean(weights)) * *minor))
            }
            Some(SurfaceRef::Analytic(surface)) => flat - surface.normal(&flat) * surface.height(&flat),
        }
    }

    /// The surface's unit normal, or the triangle's. Zero where there is none.
    pub fn normal(&self, weights: &Vec3) -> Vec3 {
        match &self.surface {
            None => math::rough_normal(&self.corners).unwrap_or_default(),
            Some(SurfaceRef::Spline(spline)) => spline.normal(&self.uv(weights)).unwrap_or_default(),
            Some(SurfaceRef::Analytic(surface)) => {
                // An apex has no normal of its own.
                surface.normal(&self.point(&(weights * (1.0 - 3.0 * pow2(-24))).add_scalar(pow2(-24))))
            }
        }
    }

    /// A point of the surface, if it is the image of one of the triangle. One that is just beyond a side is moved onto
    /// that, since the face may end there.
    ///
    /// Each chart is inverted by two equations that are linear in the weights. They say that the corners' places, as
    /// seen from the point, have their weighted mean at zero.
    pub fn covered(&self, foot: &Foot) -> Option<Vec3> {
        let offsets = self.corners.map(|corner| corner - foot.point);
        let places = match &self.surface {
            Some(SurfaceRef::Spline(spline)) => {
                // A pole is in each triangle that has it for a corner.
                let effects = spline.effects(&foot.uv);
                if let Some(along) = effects.iter().position(|&effect| effect == 0.0).map(|round| 1 - round) {
                    let middle = spline.knots[along].domain().iter().sum::<f64>() / 2.0;
                    let is_same_end = |k: usize| (self.parameters[k][along] < middle) == (foot.uv[along] < middle);
                    return (0..3).any(|k| self.effects[k] == effects && is_same_end(k)).then_some(foot.point);
                }
                [0, 1, 2].map(|k| (self.parameters[k] - foot.uv).component_mul(&self.effects[k]))
            }
            Some(SurfaceRef::Analytic(surface @ (Analytic::Cone { axis, .. } | Analytic::Torus { axis, .. }))) => {
                // Just beyond an apex, a foot has crossed the axis and left the surface, by too little for the test
                // below. A true foot there is off by under 32 roundings of these lengths.
                let rounding = pow2(-44) * (max_abs(&foot.point) + max_abs(&axis.origin) + foot.height.abs());
                let is_at_axis =
                    axis.meridian(&foot.point).x <= pow2(-14) * Aabb::of_triangle(&self.corners).longest_side();
                if is_at_axis && surface.height(&foot.point).abs() > rounding {
                    return None;
                }
                let (round, own) = (axis.dir.cross(&axis.radial(&foot.point)), in_meridian(surface, &foot.point));
                let along = |other: &Uv| match surface {
                    Analytic::Cone { normal, .. } => (other - own).perp(normal),
                    _ => other.perp(&own),
                };
                [0, 1, 2].map(|k| Uv::new(offsets[k].dot(&round), along(&self.parameters[k])))
            }
            _ => {
                let first = math::perpendicular(&foot.normal);
                offsets.map(|offset| Uv::new(offset.dot(&first), offset.dot(&foot.normal.cross(&first))))
            }
        };
        let areas = Vec3::from_fn(|k, _| places[(k + 1) % 3].perp(&places[(k + 2) % 3]));
        let weights = areas / areas.sum();
        // A point on a side is in both its triangles, whatever the rounding. The equations also hold at the antipode.
        let is_covered = weights.iter().all(|&weight| weight >= -pow2(-30))
            && (self.is_flat()
                || matches!(self.surface, Some(SurfaceRef::Spline(_)))
                || norm(&(self.point(&weights) - foot.point))
                    <= pow2(-16) * Aabb::of_triangle(&self.corners).longest_side());
        let within = weights.sup(&Vec3::zeros());
        is_covered.then(|| if weights.min() < -pow2(-44) { self.point(&(within / within.sum())) } else { foot.point })
    }

    /// The box of the parameters at some weights.
    pub fn uv_bounds(&self, domain: &Triangle) -> [Uv; 2] {
        // From just inside, since a pole has no parameter of its own.
        let inner = |k: usize| {
            self.uv(&(domain[k] * (1.0 - pow2(-19)) + (domain[(k + 1) % 3] + domain[(k + 2) % 3]) * pow2(-20)))
        };
        let [a, b, c] = [0, 1, 2].map(inner);
        [a.inf(&b).inf(&c), a.sup(&b).sup(&c)]
    }
}

/// On a cone, the nearest point of its meridian. On a torus, the direction from its major circle.
fn in_meridian(surface: &Analytic, point: &Vec3) -> Uv {
    match surface {
        Analytic::Cone { axis, radius, normal } => {
            let place = axis.meridian(point);
            place - normal * (place - Uv::new(*radius, 0.0)).dot(normal)
        }
        Analytic::Torus { axis, major, .. } => direction(axis.meridian(point) - Uv::new(*major, 0.0)),
        _ => Uv::zeros(),
    }
}
