//! A surface against which patches are measured. Heights over it change no faster than points move, so two patches
//! are at least as far apart as their heights are.

use crate::brep::field::{Field, NODES, WEIGHTS};
use crate::brep::{Patch, RESOLVED_STEPS, SurfaceRef, Uv};
use crate::math::{Vec3, max};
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
    /// Lower bounds on the field and on its negative, once they are known. Each comes with what was enough for it.
    bounds: [Option<(f64, f64)>; 2],
}

impl Gauge<'_> {
    /// `None` if a spline cannot be searched, or has details between the nodes' feet.
    pub fn heights(&self, patch: &Patch) -> Option<Heights> {
        let points = self.to_surface.map_or(patch.points, |pose| patch.points.map(|point| pose.apply(&point)));
        let mut heights = Heights::of([0.0; NODES]);
        match self.surface {
            SurfaceRef::Analytic(surface) => heights.field = surface.heights(&points),
            SurfaceRef::Spline(spline) => {
                for node in 0..NODES {
                    let (weights, uvs) = (WEIGHTS[node], &heights.uvs);
                    let start = if node < 3 {
                        self.start
                    } else {
                        uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z
                    };
                    let foot = spline.foot(&points[node], &start)?;
                    (heights.field[node], heights.uvs[node]) = (foot.height, foot.uv);
                    if node == 2 || node == NODES - 1 {
                        let [low, high] = uv_bounds(&heights.uvs[..=node]);
                        if spline.steps(&low, &high).max() > RESOLVED_STEPS {
                            return None;
                        }
                    }
                }
            }
        }
        Some(heights)
    }

    /// The directions in which the heights grow, for a surface in the patch's frame.
    pub fn normals(&self, patch: &Patch, heights: &Heights) -> [Vec3; NODES] {
        match self.surface {
            SurfaceRef::Analytic(surface) => patch.points.map(|point| surface.normal(&point)),
            SurfaceRef::Spline(spline) => heights.uvs.map(|uv| spline.normal(&uv).unwrap_or_default()),
        }
    }
}

pub fn uv_bounds(uvs: &[Uv]) -> [Uv; 2] {
    uvs.iter().fold([uvs[0]; 2], |[low, high], uv| [low.inf(uv), high.sup(uv)])
}

impl Heights {
    pub fn of(field: Field) -> Self {
        Self { field, uvs: [Uv::zeros(); NODES], bounds: [None; 2] }
    }

    /// For a patch that is part of the surface.
    pub fn zero() -> Self {
        Self { bounds: [Some((0.0, f64::INFINITY)); 2], ..Self::of([0.0; NODES]) }
    }

    /// A lower bound on `sign` times the heights. It is not improved once it is above `enough`.
    pub fn least(&mut self, patch: &Patch, sign: f64, enough: f64) -> f64 {
        let known = &mut self.bounds[usize::from(sign < 0.0)];
        if !known.is_some_and(|(bound, asked)| bound > enough || bound <= asked || !patch.is_trimmed()) {
            *known = Some((patch.least(&self.field, sign, enough).bound, enough));
        }
        known.map_or(f64::NEG_INFINITY, |known| known.0)
    }

    /// A lower bound on the patch's distance from the surface, which is negative if they may meet.
    pub fn clearance(&mut self, patch: &Patch, enough: f64) -> f64 {
        let sign = 1f64.copysign(self.field[patch.inner_node().unwrap_or(0)]);
        self.least(patch, sign, enough)
    }

    /// A lower bound on the distance between two patches.
    pub fn separation(&mut self, patch: &Patch, other: &Self, other_patch: &Patch, enough: f64) -> f64 {
        let height = |heights: &Self, patch: &Patch| heights.field[patch.inner_node().unwrap_or(0)];
        let sign = 1f64.copysign(height(self, patch) - height(other, other_patch));
        let own = self.least(patch, sign, f64::INFINITY);
        max(own + other_patch.least(&other.field, -sign, enough - own).bound, f64::MIN)
    }
}
