//! A surface against which patches are measured. Heights over it change no faster than points move, so two patches
//! are at least as far apart as their heights are.

use crate::brep::field::{Field, NODES, WEIGHTS};
use crate::brep::{Analytic, Axis, Patch, RESOLVED_STEPS, SplineSurface, SurfaceRef, Uv, direction};
use crate::math::{Vec3, max, min};
use crate::solid::RelativePose;

#[derive(Clone, Copy)]
pub struct Gauge<'a> {
    pub surface: SurfaceRef<'a>,
    /// From the patches' frame to the surface's, if they differ.
    pub to_surface: Option<&'a RelativePose>,
    /// Where a spline is searched from.
    pub start: Uv,
    /// For an analytic face of either solid, its reference triangle.
    pub face: Option<u32>,
}

/// The heights of a patch over a surface.
#[derive(Clone)]
pub struct Heights {
    pub field: Field,
    /// For the field and for its negative: whether it can have no dip between the nodes.
    is_resolved: [bool; 2],
    detail: Detail,
    /// Lower bounds on the field and on its negative, once they are known. Each comes with what was enough for it.
    bounds: [Option<(f64, f64)>; 2],
    /// The same from the patch's spine.
    pub by_spine: [Option<f64>; 2],
}

/// What else is known, by the kind of surface.
#[derive(Clone)]
enum Detail {
    None,
    /// On a spline, the parameters of the nodes' feet.
    Feet([Uv; NODES]),
    /// For a field that can dip, the heights over a tangent plane of a convex surface, which are no greater.
    OverTangent(Field),
    Meridians(Meridians),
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
        let moved;
        let points = match self.to_surface {
            Some(pose) => {
                moved = patch.points.map(|point| pose.apply(&point));
                &moved
            }
            None => &patch.points,
        };

        match &self.surface {
            SurfaceRef::Analytic(surface) => Some(Heights::over_analytic(surface, points)),
            SurfaceRef::Spline(spline) => Heights::over_spline(spline, &self.start, points),
        }
    }

    /// The directions in which the heights grow, for a surface in the patch's frame. A move along them is to raise
    /// `sign` times the heights.
    pub fn normals(&self, patch: &Patch, heights: &Heights, sign: f64) -> [Vec3; NODES] {
        match (self.surface, &heights.detail) {
            (SurfaceRef::Analytic(surface), detail) => {
                let lowest =
                    if let Detail::Meridians(meridians) = detail { meridians.lowest(patch, sign) } else { None };
                match surface.axis().zip(lowest) {
                    // One direction in every meridian keeps the box thin.
                    Some((axis, lowest)) => axis.vectors(&patch.points, &direction(lowest)),
                    None => surface.normals(&patch.points),
                }
            }
            (SurfaceRef::Spline(spline), Detail::Feet(uvs)) => uvs.map(|uv| spline.normal(&uv).unwrap_or_default()),
            (SurfaceRef::Spline(_), _) => unreachable!("heights over a spline have their feet"),
        }
    }
}

/// Heights bend as their normals turn, so a patch resolves them if those are within 45 degrees of each other.
fn are_alike(cosine: impl Fn(usize, usize) -> f64) -> bool {
    [cosine(0, 1), cosine(1, 2), cosine(2, 0)].iter().all(|&cosine| cosine >= std::f64::consts::FRAC_1_SQRT_2)
}

pub fn uv_bounds(uvs: &[Uv]) -> [Uv; 2] {
    uvs.iter().fold([uvs[0]; 2], |[low, high], uv| [low.inf(uv), high.sup(uv)])
}

impl Heights {
    /// For heights over a plane.
    pub fn of(field: Field) -> Self {
        Self::new(field, [true; 2], Detail::None)
    }

    #[inline(always)]
    fn new(field: Field, is_resolved: [bool; 2], detail: Detail) -> Self {
        Self { field, is_resolved, detail, bounds: [None; 2], by_spine: [None; 2] }
    }

    /// On an axis or at a centre there is no direction. A cosine is then NaN, which is not alike.
    fn over_analytic(surface: &Analytic, points: &[Vec3; NODES]) -> Self {
        if let Analytic::Plane(_) = surface {
            return Self::of(std::array::from_fn(|node| surface.height(&points[node])));
        }
        let [field, away, along] = surface.heights(points);

        let around = |axis: &Axis| {
            let across = [0, 1, 2].map(|corner| axis.split(&points[corner]).0);
            move |a: usize, b: usize| {
                across[a].dot(&across[b]) / (across[a].norm_squared() * across[b].norm_squared()).sqrt()
            }
        };
        let (is_resolved, is_convex) = match surface {
            Analytic::Plane(_) => unreachable!("a plane needs only its heights"),
            Analytic::Sphere { centre, radius } => {
                let dot = |a: usize, b: usize| (points[a] - centre).dot(&(points[b] - centre));
                (are_alike(|a, b| dot(a, b) / ((field[a] + radius) * (field[b] + radius))), true)
            }
            Analytic::Cone { axis, normal, .. } => {
                let around = around(axis);
                (are_alike(|a, b| around(a, b) * normal.x * normal.x + normal.y * normal.y), normal.x >= 0.0)
            }
            &Analytic::Torus { ref axis, minor, .. } => {
                let around = around(axis);
                let dot = |a: usize, b: usize| around(a, b) * away[a] * away[b] + along[a] * along[b];
                let is_resolved = are_alike(|a, b| dot(a, b) / ((field[a] + minor) * (field[b] + minor)));
                let meridians = Meridians { fields: [away, along], minor, is_resolved: are_alike(around) };
                return Self::new(field, [is_resolved; 2], Detail::Meridians(meridians));
            }
        };
        if is_resolved || !is_convex {
            return Self::new(field, [is_resolved; 2], Detail::None);
        }
        let lowest = (1..NODES).fold(0, |low, node| if field[node] < field[low] { node } else { low });
        let normal = surface.normal(&points[lowest]);
        let over_tangent = points.map(|point| field[lowest] + normal.dot(&(point - points[lowest])));
        Self::new(field, [false, true], Detail::OverTangent(over_tangent))
    }

    fn over_spline(spline: &SplineSurface, start: &Uv, points: &[Vec3; NODES]) -> Option<Self> {
        let (mut field, mut uvs, mut normals) = ([0.0; NODES], [Uv::zeros(); NODES], [Vec3::zeros(); NODES]);
        for node in 0..NODES {
            let weights = WEIGHTS[node];
            let start = if node < 3 { *start } else { uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z };
            let foot = spline.foot(&points[node], &start)?;
            (field[node], uvs[node], normals[node]) = (foot.height, foot.uv, foot.normal);
            if node == 2 || node == NODES - 1 {
                let [low, high] = uv_bounds(&uvs[..=node]);
                if spline.steps(&low, &high).max() > RESOLVED_STEPS {
                    return None;
                }
            }
        }
        Some(Self::new(field, [are_alike(|a, b| normals[a].dot(&normals[b])); 2], Detail::Feet(uvs)))
    }

    /// On a spline, the parameters of the nodes' feet.
    pub fn feet(&self) -> Option<&[Uv; NODES]> {
        if let Detail::Feet(uvs) = &self.detail { Some(uvs) } else { None }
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
        max(known.0, self.by_spine[side].unwrap_or(f64::NEG_INFINITY))
    }

    fn bound(&self, patch: &Patch, sign: f64, enough: f64) -> f64 {
        let bound = patch.least(&self.field, sign, self.is_resolved[usize::from(sign < 0.0)], enough).bound;
        match &self.detail {
            _ if bound > enough => bound,
            Detail::OverTangent(lower) if sign > 0.0 => max(bound, patch.least(lower, sign, true, enough).bound),
            Detail::Meridians(meridians) => meridians
                .lowest(patch, sign)
                .map_or(bound, |at| max(bound, sign * (at.norm_squared().sqrt() - meridians.minor))),
            _ => bound,
        }
    }

    /// 1 or -1, for the side of the surface that the patch is on, if all its nodes are more than `enough` from that.
    pub fn side(&self, patch: &Patch, enough: f64) -> Option<f64> {
        let sign = 1f64.copysign(self.field[patch.inner_node().unwrap_or(0)]);
        (patch.least_at_nodes(&self.field, sign) > enough).then_some(sign)
    }

    /// A lower bound on the distance between two patches, and the most that splitting the other could raise it to.
    pub fn separation(&mut self, patch: &Patch, other: &mut Self, other_patch: &Patch, enough: f64) -> [f64; 2] {
        let height = |heights: &Self, patch: &Patch| heights.field[patch.inner_node().unwrap_or(0)];
        let sign = 1f64.copysign(height(self, patch) - height(other, other_patch));
        let own = self.least(patch, sign, f64::INFINITY);
        let most = own + other_patch.least_at_nodes(&other.field, -sign);
        [if most > enough { own + other.least(other_patch, -sign, enough - own) } else { f64::MIN }, most]
    }
}
