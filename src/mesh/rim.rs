//! The open edges of a mesh, and their share of its winding number.
//!
//! Sweeping the rim away to infinity closes the mesh. A ray in the opposite direction never meets those walls, so the
//! winding number is the ray's signed crossings less the walls' solid angle. The number itself is from Jacobson, Kavan
//! and Sorkine-Hornung, "Robust Inside-Outside Segmentation using Generalized Winding Numbers" (2013).

use crate::error::Result;
use crate::math::ring::{cross, dot, scale, square, sub};
use crate::math::wide;
use crate::math::{Aabb, Vec3, largest, pow2, unit_scale};
use crate::memory::{self, TryPush};
use crate::simd::*;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::Range;

#[derive(Default)]
pub struct Rim {
    loops: Vec<Loop>,
    /// Edges four at a time: by end, axis and lane. Unused lanes hold an edge of no length.
    edges: Vec<[[[f64; 4]; 3]; 2]>,
    /// Brings the rim to a size of about 1. The loops are scaled by it, and the edges are not.
    scale: f64,
}

/// A closed chain of edges.
struct Loop {
    centre: Vec3,
    radius: f64,
    /// Of a fan that spans it.
    area: f64,
    edges: Range<usize>,
}

impl Rim {
    /// `edges` is sorted by start, and as many of them enter each vertex as leave it.
    pub(super) fn new(vertices: &[Vec3], edges: &[[u32; 2]]) -> Result<Self> {
        if edges.is_empty() {
            return Ok(Self::default());
        }
        let bounds = Aabb::of_points(vertices);
        let mut rim = Self { scale: unit_scale(largest(&(bounds.max - bounds.min))), ..Self::default() };
        // For each vertex: its next unused edge, and its place on the path.
        let mut unused = memory::filled(vertices.len(), usize::MAX)?;
        edges.iter().enumerate().rev().for_each(|(at, edge)| unused[edge[0] as usize] = at);
        let mut places = memory::filled(vertices.len(), None)?;
        let mut path: Vec<u32> = Vec::new();
        for &[start, _] in edges {
            let mut at = start;
            // Follow edges, and cut off a loop whenever the path meets itself.
            while let Some(&[_, next]) = edges.get(unused[at as usize]).filter(|edge| edge[0] == at) {
                unused[at as usize] += 1;
                places[at as usize] = Some(path.len());
                path.try_push(at)?;
                if let Some(place) = places[next as usize] {
                    rim.add_loop(&memory::collect(path[place..].iter().map(|&vertex| vertices[vertex as usize]))?)?;
                    path.drain(place..).for_each(|vertex| places[vertex as usize] = None);
                }
                at = next;
            }
        }
        Ok(rim)
    }

    fn add_loop(&mut self, points: &[Vec3]) -> Result<()> {
        let (centre, start) = (Aabb::of_points(points).centre(), self.edges.len());
        let end =
            |edge: usize, end: usize| if edge < points.len() { points[(edge + end) % points.len()] } else { points[0] };
        for first in (0..points.len()).step_by(4) {
            self.edges
                .try_push([0, 1].map(|side| each3!(k => std::array::from_fn(|lane| end(first + lane, side)[k]))))?;
        }
        let arm = |point: Vec3| (point - centre) * self.scale;
        self.loops.try_push(Loop {
            centre,
            radius: points.iter().map(|&point| arm(point).norm()).fold(0.0, f64::max),
            area: (0..points.len()).map(|edge| arm(end(edge, 0)).cross(&arm(end(edge, 1))).norm() / 2.0).sum(),
            edges: start..self.edges.len(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Whether [`Rim::winding`] costs more than a few rays do.
    pub fn is_long(&self) -> bool {
        self.edges.len() > 32
    }

    /// What to add to the signed crossings of a ray from `point` along the unit vector `dir`, to within `accuracy`.
    #[inline(always)]
    pub fn winding<S: Simd>(&self, simd: S, point: &Vec3, dir: &Vec3, accuracy: f64) -> f64 {
        let allowance = 4.0 * PI * accuracy / self.loops.len() as f64;
        let (origin, ahead, factor) =
            (wide::splat(simd, point), wide::splat(simd, dir), f64x4::splat(simd, self.scale));
        let mut halves = f64x4::splat(simd, 0.0);
        for one in &self.loops {
            // If the ray misses a loop's sphere, the loop adds just the solid angle of its fan: at most area / gap².
            let offset = (one.centre - point) * self.scale;
            let (squared, along, gap) = (offset.norm_squared(), offset.dot(dir), offset.norm() - one.radius);
            let is_missed =
                gap > 0.0 && (along < 0.0 || squared - along * along > one.radius * one.radius + pow2(-48) * squared);
            if is_missed && one.area < allowance * gap * gap {
                continue;
            }
            for four in &self.edges[one.edges.clone()] {
                let a = scale(&sub(&each3!(k => f64x4::simd_from(simd, four[0][k])), &origin), &factor);
                let b = scale(&sub(&each3!(k => f64x4::simd_from(simd, four[1][k])), &origin), &factor);
                // Van Oosterom and Strackee's formula for the triangle of the edge and the point at infinity behind.
                // With `p = a - |a| dir` and `q` likewise, its denominator is `p·q`, which cancels less.
                let p = sub(&a, &scale(&ahead, &square(&a).sqrt()));
                let q = sub(&b, &scale(&ahead, &square(&b).sqrt()));
                halves += atan2(dot(&ahead, &cross(&q, &p)), dot(&p, &q));
            }
        }
        ((halves[0] + halves[1]) + (halves[2] + halves[3])) / (2.0 * PI)
    }
}

/// To 1e-11, and with the same bits on every platform, which the system's does not promise.
#[inline(always)]
fn atan2<S: Simd>(y: f64x4<S>, x: f64x4<S>) -> f64x4<S> {
    let (low, high) = (y.abs().min(x.abs()), y.abs().max(x.abs()) + f64::MIN_POSITIVE);
    // Taking off an eighth of a turn brings the tangent within √2 - 1, where Taylor's series is quick.
    let is_large = low.simd_gt(high * (std::f64::consts::SQRT_2 - 1.0));
    let t = is_large.select(low - high, low) / is_large.select(low + high, high);
    let (minus_square, mut series) = (-(t * t), t * 0.0);
    for term in (0..12).rev() {
        series = series * minus_square + 1.0 / f64::from(2 * term + 1);
    }
    let angle = is_large.select(t * series + FRAC_PI_4, t * series);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}
