//! Classifies every intersection of a ray with some triangles, for counting crossings.

use super::determinants::{approach, crosses_exactly, edge_side};
use super::filter::ShearedRay;
use crate::exact::Sign;
use crate::math::wide::{self, FourTriangles};
use crate::math::{Ray, Triangle};
use crate::primitive::tri_tri;
use crate::runtime::simd::*;

/// How a ray intersects one triangle.
#[derive(Clone, Copy)]
pub enum Passage {
    /// Through the interior, along the normal or against it.
    Through(Sign),
    /// The ray starts on the triangle.
    Start,
    /// Through an edge or a corner.
    Edge,
}

/// Passes `take` each exact intersection of the ray with the triangles in the lanes of `mask`, and its lane. A ray in a
/// triangle's plane is left out: where that matters, it also passes through the edge of another.
#[inline(always)]
pub fn passages<S: Simd>(
    simd: S,
    sheared: &ShearedRay,
    triangles: &FourTriangles,
    mask: u32,
    mut take: impl FnMut(usize, Passage),
) {
    let Some(filtered) = sheared.filter(simd, triangles, mask) else { return };
    for lane in lanes(filtered.open) {
        let [earliest, latest] = filtered.interval(lane);
        if latest < 0.0 {
            continue;
        }
        if filtered.is_inside(lane) && earliest > 0.0 {
            take(lane, Passage::Through(filtered.approach(lane)));
        } else if let Some(passage) = passage_exactly(sheared.ray, &wide::triangle_in(triangles, lane)) {
            take(lane, passage);
        }
    }
}

#[inline(never)]
fn passage_exactly(ray: &Ray, triangle: &Triangle) -> Option<Passage> {
    if tri_tri::exactly(triangle, &[*ray.origin(); 3]) {
        return Some(Passage::Start);
    }
    let is_on_edge = |i: usize| edge_side(ray, &triangle[i], &triangle[(i + 1) % 3]) == Sign::Zero;
    crosses_exactly(ray, triangle)
        .then(|| if (0..3).any(is_on_edge) { Passage::Edge } else { Passage::Through(approach(ray, triangle)) })
}
