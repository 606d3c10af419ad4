//! A surface against which patches are measured. Heights over it change no faster than points move, so two patches
//! are at least as far apart as their heights are.

use crate::brep::field::{Field, NODES, WEIGHTS};
use crate::brep::{Analytic, Patch, RESOLVED_STEPS, SurfaceRef, Uv, direction};
use crate::math::{Vec3, max, min};
use crate::solid::RelativePose;

#[derive(Clone, Copy)]
pub struct Gauge<'a> {
    pub surface: SurfaceRef<'a>,
    /// From the patches' frame to the surface's, if they differ.
    pub to_surface: Option<&'a RelativePose>,
    /// Where a spline is searched from.
    pub start: Uv,
}

/// The heights of a patch over a surface.
#[derive(Clone)]
pub struct Heights {
    pub field: Field,
    /// On a spline, the parameters of the nodes' feet.
    pub uvs: [Uv; NODES],
    /// For the field and for its negative: whether it can have no dip between the nodes.
    is_resolved: [bool; 2],
    /// Where it can, the heights over a tangent plane of a convex surface, which are no greater.
    over_tangent: Option<Field>,
    /// For a torus.
    meridians: Option<Meridians>,
    /// Lower bounds on the field and on its negative, once they are known. Each comes with what was enough for it.
    bounds: [Option<(f64, f64)>; 2],
}

/// A patch's place in the plane of a torus's meridian, from the centre of the tube. A cylinder or a plane about the
/// same axis is a segment there, so the box of that place gives its heights exactly, however large the patch is.
#[derive(Clone)]
struct Meridians {
    fields: [Field; 2],
    minor: f64,
    is_resolved: bool,
}

impl Meridians {
    /// The point of the box at which `sign` times the height is least. `None` unless the box is thin.
    fn lowest(&self, patch: &Patch, sign: f64) -> Option<Uv> {
        let [across, along] =
            self.fields.each_ref().map(|field| -patch.least_at_nodes(field, -1.0) - patch.least_at_nodes(field, 1.0));
        (min(across, along) < max(across, along) / 16.0).then(|| {
            Uv::from_fn(|k, _| {
                let least = |sign: f64| {
                    patch.least(&self.fields[k], sign, self.is_resolved || k == 1 || sign < 0.0, f64::INFINITY).bound
                };
                let (low, high) = (least(1.0), -least(-1.0));
                if sign > 0.0 {
                    min(max(low, 0.0), high)
                } else if -low > high {
                    low
                } else {
                    high
                }
            })
        })
    }
}

impl Gauge<'_> {
    /// `None` if a spline cannot be searched, or has details between the nodes' feet.
    pub fn heights(&self, patch: &Patch) -> Option<Heights> {
        let points = self.to_surface.map_or(patch.points, |pose| patch.points.map(|point| pose.apply(&point)));
        let mut heights = Heights::of([0.0; NODES]);
        match self.surface {
            SurfaceRef::Analytic(surface @ Analytic::Plane(_)) => heights.field = surface.heights(&points),
            SurfaceRef::Analytic(surface) => {
                heights.field = surface.heights(&points);
                let is_resolved = are_alike([0, 1, 2].map(|corner| surface.normal(&points[corner])));
                let is_convex = matches!(surface, Analytic::Sphere { .. })
                    || matches!(surface, Analytic::Cone { normal, .. } if normal.x >= 0.0);
                heights.is_resolved = [is_resolved, is_resolved || is_convex];
                if let Analytic::Torus { axis, major, minor } = surface {
                    let places = points.map(|point| axis.meridian(&point));
                    let is_resolved = are_alike([0, 1, 2].map(|corner| axis.radial(&points[corner])));
                    heights.meridians = Some(Meridians {
                        fields: [places.map(|at| at.x - major), places.map(|at| at.y)],
                        minor,
                        is_resolved,
                    });
                }
                if is_convex && !is_resolved {
                    let lowest = (1..NODES)
                        .fold(0, |low, node| if heights.field[node] < heights.field[low] { node } else { low });
                    let (normal, height) = (surface.normal(&points[lowest]), heights.field[lowest]);
                    heights.over_tangent = Some(points.map(|point| height + normal.dot(&(point - points[lowest]))));
                }
            }
            SurfaceRef::Spline(spline) => {
                let mut normals = [Vec3::zeros(); NODES];
                for node in 0..NODES {
                    let (weights, uvs) = (WEIGHTS[node], &heights.uvs);
                    let start = if node < 3 {
                        self.start
                    } else {
                        uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z
                    };
                    let foot = spline.foot(&points[node], &start)?;
                    (heights.field[node], heights.uvs[node], normals[node]) = (foot.height, foot.uv, foot.normal);
                    if node == 2 || node == NODES - 1 {
                        let [low, high] = uv_bounds(&heights.uvs[..=node]);
                        if spline.steps(&low, &high).max() > RESOLVED_STEPS {
                            return None;
                        }
                    }
                }
                heights.is_resolved = [are_alike([normals[0], normals[1], normals[2]]); 2];
            }
        }
        Some(heights)
    }

    /// The directions in which the heights grow, for a surface in the patch's frame. A move along them is to raise
    /// `sign` times the heights.
    pub fn normals(&self, patch: &Patch, heights: &Heights, sign: f64) -> [Vec3; NODES] {
        let lowest = heights.meridians.as_ref().and_then(|meridians| meridians.lowest(patch, sign));
        if let (SurfaceRef::Analytic(Analytic::Torus { axis, .. }), Some(lowest)) = (self.surface, lowest) {
            // One direction in every meridian keeps the box thin.
            return patch.points.map(|point| axis.vector(&point, &direction(lowest)));
        }
        match self.surface {
            SurfaceRef::Analytic(Analytic::Plane(plane)) => [plane.dir; NODES],
            SurfaceRef::Analytic(surface) => patch.points.map(|point| surface.normal(&point)),
            SurfaceRef::Spline(spline) => heights.uvs.map(|uv| spline.normal(&uv).unwrap_or_default()),
        }
    }
}

/// Heights bend as their normals turn, so a patch resolves them if those are within 45 degrees of each other.
fn are_alike([a, b, c]: [Vec3; 3]) -> bool {
    [a.dot(&b), b.dot(&c), c.dot(&a)].iter().all(|&cosine| cosine >= std::f64::consts::FRAC_1_SQRT_2)
}

pub fn uv_bounds(uvs: &[Uv]) -> [Uv; 2] {
    uvs.iter().fold([uvs[0]; 2], |[low, high], uv| [low.inf(uv), high.sup(uv)])
}

impl Heights {
    /// For heights over a plane.
    pub fn of(field: Field) -> Self {
        Self {
            field,
            uvs: [Uv::zeros(); NODES],
            is_resolved: [true; 2],
            over_tangent: None,
            meridians: None,
            bounds: [None; 2],
        }
    }

    /// For a patch that is part of the surface.
    pub fn zero() -> Self {
        Self { bounds: [Some((0.0, f64::INFINITY)); 2], ..Self::of([0.0; NODES]) }
    }

    /// A lower bound on `sign` times the heights. It is not improved once it is above `enough`.
    pub fn least(&mut self, patch: &Patch, sign: f64, enough: f64) -> f64 {
        let side = usize::from(sign < 0.0);
        let is_final = |&(bound, asked): &(f64, f64)| bound > enough || bound <= asked;
        let known = self.bounds[side].filter(is_final).unwrap_or_else(|| (self.bound(patch, sign, enough), enough));
        self.bounds[side] = Some(known);
        known.0
    }

    fn bound(&self, patch: &Patch, sign: f64, enough: f64) -> f64 {
        let bound = patch.least(&self.field, sign, self.is_resolved[usize::from(sign < 0.0)], enough).bound;
        match (&self.over_tangent, &self.meridians) {
            _ if bound > enough => bound,
            (Some(lower), _) if sign > 0.0 => max(bound, patch.least(lower, sign, true, enough).bound),
            (_, Some(meridians)) => meridians
                .lowest(patch, sign)
                .map_or(bound, |at| max(bound, sign * (at.norm_squared().sqrt() - meridians.minor))),
            _ => bound,
        }
    }

    /// A lower bound on the patch's distance from the surface. It may be very poor if it is not above `enough`.
    pub fn clearance(&mut self, patch: &Patch, enough: f64) -> f64 {
        let sign = 1f64.copysign(self.field[patch.inner_node().unwrap_or(0)]);
        if patch.least_at_nodes(&self.field, sign) > enough { self.least(patch, sign, enough) } else { f64::MIN }
    }

    /// A lower bound on the distance between two patches, and the most that splitting the other could raise it to.
    pub fn separation(&mut self, patch: &Patch, other: &Self, other_patch: &Patch, enough: f64) -> [f64; 2] {
        let height = |heights: &Self, patch: &Patch| heights.field[patch.inner_node().unwrap_or(0)];
        let sign = 1f64.copysign(height(self, patch) - height(other, other_patch));
        let own = self.least(patch, sign, f64::INFINITY);
        let most = own + other_patch.least_at_nodes(&other.field, -sign);
        [if most > enough { own + other.bound(other_patch, -sign, enough - own) } else { f64::MIN }, most]
    }
}
