//! Segment traces: the first point of a segment that is in the solid.

use super::traversal::Path;
use super::{BspImpact, PosedSolidBsp};
use crate::bsp::common;
use crate::exact::{Sign, values};
use crate::math::ring::{self, FromF64, dot};
use crate::math::{Aabb, ROUNDOFF, Ray, Triangle, Vec3, max, max_abs, min, pow2};
use crate::primitive::ray_triangle::ClosestHitCollector;
use crate::primitive::{SurfaceHit, ray_touch};
use crate::runtime::error::{About, Result};
use crate::runtime::simd::*;

/// Brings a quotient of two exact values, each rounded by 2 u, to below the truth, even if it underflowed.
fn earlier(t: f64) -> f64 {
    max(t * (1.0 - 8.0 * ROUNDOFF) - f64::MIN_POSITIVE, 0.0)
}

impl PosedSolidBsp<'_> {
    /// The least `t` up to 1 at which `start + t * motion` is in the solid, rounded down.
    pub fn trace_segment(&self, start: &Vec3, motion: &Vec3) -> Result<Option<BspImpact>> {
        if self.blocks(start)? {
            return Ok(Some(BspImpact::AtStart));
        }
        if *motion == Vec3::zeros() {
            return Ok(None);
        }
        // A motion may be shorter than any ray's direction. Then it ends early on a longer one.
        let end = if max_abs(motion) < pow2(-800) { pow2(-200) } else { 1.0 };
        let ray = Ray::new(*start, motion / end).about("displacement")?;
        dispatch!(simd => self.first_hit_of_ray(simd, &ray, end))
    }

    #[inline(always)]
    fn first_hit_of_ray<S: Simd>(&self, simd: S, ray: &Ray, end: f64) -> Result<Option<BspImpact>> {
        let Self { tree, local } = self;
        let slack = 2.0 * local.slack(max_abs(ray.origin()));
        let bounds = Aabb::of_point(&Vec3::zeros()).grown(slack);
        let path = Path { start: local.point(ray.origin()), motion: local.vector(ray.dir()) * end, bounds };
        let (mut nearest, mut touch) = (ClosestHitCollector::new(ray, end), None);
        tree.traverse(
            &path,
            |_| Ok([-slack, slack]),
            #[inline(always)]
            |list| {
                let grazes =
                    &mut |triangle: &Triangle, index| keep_touch(ray, end, (triangle, index as u32), &mut touch);
                common::offer(simd, &mut nearest, (&tree.triangles, list), local.pose(), grazes);
                Ok(nearest.bound() / end)
            },
        )?;

        let crossing = nearest.finish().map(|hit| {
            let (t, is_from_behind) = crossing_time(ray, &local.triangle_to_world(&tree.triangles[hit.triangle]));
            let normal = if is_from_behind { -hit.normal } else { hit.normal };
            (SurfaceHit { t, point: hit.point, normal }, hit.triangle as u32)
        });
        // A segment that runs onto a face crosses another at that point, whose normal is the better one.
        let first = match (crossing, touch) {
            (Some((hit, index)), Some((touch, _))) if earlier(earlier(hit.t)) <= touch.t => {
                Some((SurfaceHit { t: min(hit.t, touch.t), ..hit }, index))
            }
            _ => touch.or(crossing),
        };
        Ok(first.map(|(SurfaceHit { t, point, normal }, triangle)| BspImpact::Surface {
            t: t / end,
            point,
            normal,
            triangle,
        }))
    }
}

/// Keeps the first hit on an edge or a corner of a triangle that is not crossed. Only so can a segment hit a sheet
/// edge-on, or a triangle with no area.
#[cold]
#[inline(never)]
fn keep_touch(ray: &Ray, end: f64, (triangle, index): (&Triangle, u32), first: &mut Option<(SurfaceHit, u32)>) {
    let Some(touch) = ray_touch(ray, triangle) else { return };
    let t = earlier(touch.t);
    if t <= end && first.is_none_or(|(first, lowest)| (t, index) < (first.t, lowest)) {
        *first = Some((SurfaceHit { t, ..touch }, index));
    }
}

/// When a ray crosses a triangle's plane, rounded down, and whether it runs along the normal.
fn crossing_time(ray: &Ray, [a, b, c]: &Triangle) -> (f64, bool) {
    let [gap, approach] = values!(T => {
        let normal = ring::normal::<T>(a, b, c);
        [dot(&normal, &T::vector_between(ray.origin(), a)), dot(&normal, &T::vector(ray.dir()))]
    });
    (earlier((gap / approach).to_f64()), approach.sign() == Sign::Positive)
}
