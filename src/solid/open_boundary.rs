//! The open edges of a mesh, and their share of its winding number.
//!
//! Sweeping the boundary away to infinity closes the mesh. A ray in the opposite direction never meets those walls, so
//! the winding number is the ray's signed crossings less the walls' solid angle. The number itself is from Jacobson,
//! Kavan and Sorkine-Hornung, "Robust Inside-Outside Segmentation using Generalized Winding Numbers" (2013).
//!
//! From afar a part of the boundary adds nearly what its chord does, and whole loops nearly nothing. So the parts are
//! kept in a tree, and a long boundary costs about the logarithm of its length.
//!
//! That needs loops of little area, which the outline of a face with cracks all round is not. So edges are added both
//! ways across each crack. They cancel, but turn the crack into thin loops.

use super::{INSIDE, OUTSIDE, cracks};
use crate::math::ring::{cross, dot, scale, square, sub};
use crate::math::wide::{self, Wide3};
use crate::math::{Aabb, Vec3, max, min, pow2, unit_scale};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::TryPush;
use crate::runtime::simd::*;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::Range;

#[derive(Default)]
pub struct OpenBoundary {
    /// Each is followed by its two halves, unless it is short.
    parts: Vec<BoundaryNode>,
    /// Edges four at a time: by end, axis and lane. Unused lanes hold an edge of no length.
    edges: Vec<Four>,
    /// Brings the boundary to a size of about 1. The parts' sizes are scaled by it, and their places are not.
    scale: f64,
    is_long: bool,
    /// Whether the boxes of its parts overlap so much that the tree is of little help.
    pub is_tangled: bool,
}

type Four = [[[f64; 4]; 3]; 2];

/// A part with no more fours of edges is not halved.
const SHORT: usize = 2;

/// With no more edges, all are summed in the time of a few rays.
const FEW_EDGES: usize = 128;

/// More boxes on one line cost more than three rays do.
const MOST_BOXES_MET: f64 = 128.0;

/// The widths of the cracks that are closed, one after another, as shares of the mesh's size.
const WIDTHS: [f64; 4] = [pow2(-28), pow2(-20), pow2(-15), pow2(-12)];

/// Some closed loops, or a stretch of one.
#[derive(Clone)]
struct BoundaryNode {
    bounds: Aabb,
    /// Of a surface within that box which spans the loops, or the stretch and its chord.
    area: f64,
    edges: Range<usize>,
    /// The first part that is not within this one.
    next: usize,
    has_chord: bool,
}

/// A closed chain of edges: the middle of its box, and its places in a list of vertices.
type Loop = (Vec3, Range<usize>);

impl OpenBoundary {
    /// `edges` is sorted by start, and as many of them enter each vertex as leave it.
    pub(super) fn new(vertices: &[Vec3], mut edges: Vec<[u32; 2]>, context: &Context) -> Result<Self> {
        if edges.is_empty() {
            return Ok(Self::default());
        }
        let size = Aabb::of_points(vertices).longest_side();
        let mut boundary = Self { scale: unit_scale(size), is_long: edges.len() > FEW_EDGES, ..Self::default() };
        let (mut points, mut loops) = (Vec::new(), Vec::new());
        let mut add = |corners: &mut dyn Iterator<Item = u32>| {
            let first = points.len();
            corners.map(|vertex| vertices[vertex as usize]).try_for_each(|point| points.try_push(point))?;
            loops.try_push((Aabb::of_points(&points[first..]).centre(), first..points.len()))
        };
        for width in WIDTHS.map(|share| share * size) {
            if edges.len() > FEW_EDGES {
                context.check_now()?;
                // An edge is its welded self and the loop between the two. The sides that join them cancel, since as
                // many edges enter a vertex as leave it.
                let welded = cracks::weld(vertices, &edges, width)?;
                let moved = |edge: &[u32; 2]| edge.map(|vertex| welded[vertex as usize]);
                if edges.iter().all(|edge| moved(edge) == *edge) {
                    continue;
                }
                for edge in edges.iter().filter(|&edge| moved(edge) != *edge) {
                    add(&mut [edge[0], edge[1], moved(edge)[1], moved(edge)[0]].into_iter())?;
                }
                edges = cracks::uncancelled(edges.iter().map(moved))?;
            }
        }
        cracks::for_each_loop(vertices, &edges, context, &mut |edges| add(&mut edges.iter().map(|edge| edge[0])))?;
        boundary.add_loops(&mut loops, &points)?;
        // A random line meets a box in proportion to its surface.
        let surface = |part: &BoundaryNode| {
            let sides = (part.bounds.max - part.bounds.min) * boundary.scale;
            sides.dot(&sides.yzx())
        };
        let is_tangled = boundary.parts.iter().map(surface).sum::<f64>() > MOST_BOXES_MET * surface(&boundary.parts[0]);
        Ok(Self { is_tangled, ..boundary })
    }

    /// Each of these three returns the box of the part that it adds, and its area.
    fn add_loops(&mut self, loops: &mut [Loop], points: &[Vec3]) -> Result<(Aabb, f64)> {
        if let [(_, places)] = loops {
            return self.add_stretch(&points[places.clone()], 0..places.len());
        }
        let centres = loops.iter().fold(Aabb::EMPTY, |all, one| all.union(&Aabb::of_point(&one.0)));
        let (axis, middle) = ((centres.max - centres.min).imax(), loops.len() / 2);
        loops.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.start.cmp(&b.1.start)));
        self.add_part(false, |boundary| {
            let (left, right) =
                (boundary.add_loops(&mut loops[..middle], points)?, boundary.add_loops(&mut loops[middle..], points)?);
            Ok((left.0.union(&right.0), left.1 + right.1))
        })
    }

    /// For the edges of a loop that start at some of its `points`.
    fn add_stretch(&mut self, points: &[Vec3], starts: Range<usize>) -> Result<(Aabb, f64)> {
        let (at, scale) = (|place: usize| points[place.min(starts.end) % points.len()], self.scale);
        let arm = |place: usize| (at(place) - at(starts.start)) * scale;
        let area_to = |first: usize, second: usize| arm(first).cross(&arm(second)).norm() / 2.0;
        self.add_part(starts.len() < points.len(), |boundary| {
            if starts.len() > 4 * SHORT {
                let middle = starts.start + (starts.len() / 2).next_multiple_of(4);
                let (left, right) = (
                    boundary.add_stretch(points, starts.start..middle)?,
                    boundary.add_stretch(points, middle..starts.end)?,
                );
                return Ok((left.0.union(&right.0), left.1 + right.1 + area_to(middle, starts.end)));
            }
            for first in starts.clone().step_by(4) {
                boundary
                    .edges
                    .try_push([0, 1].map(|end| each3!(k => std::array::from_fn(|lane| at(first + lane + end)[k]))))?;
            }
            let bounds =
                (starts.start..=starts.end).fold(Aabb::EMPTY, |all, place| all.union(&Aabb::of_point(&at(place))));
            Ok((bounds, starts.clone().map(|start| area_to(start, start + 1)).sum()))
        })
    }

    fn add_part(
        &mut self,
        has_chord: bool,
        fill: impl FnOnce(&mut Self) -> Result<(Aabb, f64)>,
    ) -> Result<(Aabb, f64)> {
        let (number, first) = (self.parts.len(), self.edges.len());
        self.parts.try_push(BoundaryNode { bounds: Aabb::EMPTY, area: 0.0, edges: 0..0, next: 0, has_chord })?;
        let (bounds, area) = fill(self)?;
        self.parts[number] =
            BoundaryNode { bounds, area, edges: first..self.edges.len(), next: self.parts.len(), has_chord };
        Ok((bounds, area))
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether [`OpenBoundary::winding`] costs more than a few rays do.
    pub fn is_long(&self) -> bool {
        self.is_long
    }

    /// The winding number at a point from which a ray along `dir` has these signed crossings. It is accurate enough to
    /// compare its magnitude with [`INSIDE`], to round it, and but for 1/32 to compare it with [`OUTSIDE`].
    pub fn winding(&self, crossings: i32, point: &Vec3, dir: &Vec3) -> f64 {
        if self.is_empty() {
            return f64::from(crossings);
        }
        let dir = dir.normalize();
        for negligible in [pow2(-3), pow2(-8), pow2(-14), 0.0] {
            let (correction, error) = dispatch!(simd => self.correction(simd, point, &dir, negligible));
            let winding = f64::from(crossings) + correction;
            let is_clear_of = |level: f64| (winding.abs() - level).abs() >= error;
            if is_clear_of(INSIDE) && (is_clear_of(OUTSIDE) && error <= 0.25 || error <= pow2(-5)) {
                return winding;
            }
        }
        0.0
    }

    /// What to add to the signed crossings of a ray from `point` along the unit vector `dir`, and a bound on its error.
    /// Each part that is left out has a solid angle below `negligible`.
    #[inline(always)]
    fn correction<S: Simd>(&self, simd: S, point: &Vec3, dir: &Vec3, negligible: f64) -> (f64, f64) {
        let view = RayLanes { origin: wide::splat(simd, point), ahead: wide::splat(simd, dir), scale: self.scale };
        let (mut halves, mut number, mut left_out) = (f64x4::splat(simd, 0.0), 0, 0.0);
        let (mut chords, mut lane, slopes) = (Four::default(), 0, dir.map(f64::recip));
        while let Some(part) = self.parts.get(number) {
            // If the ray misses a part's box, its chord leaves out just the solid angle of the surface between them: at
            // most area / gap². The factor covers the three roundings of where the ray crosses a side.
            let (low, high) = (part.bounds.min - point, part.bounds.max - point);
            let (mut enter, mut leave, mut squared) = (0.0, f64::INFINITY, 0.0);
            for k in 0..3 {
                let ([a, b], gap) =
                    ([low[k], high[k]].map(|x| x * slopes[k]), max(max(low[k], -high[k]), 0.0) * self.scale);
                (enter, leave, squared) = (max(enter, min(a, b)), min(leave, max(a, b)), squared + gap * gap);
            }
            let edges = &self.edges[part.edges.clone()];
            if (enter <= leave * (1.0 + pow2(-48))) | (part.area >= negligible * squared) {
                number += 1;
                for four in if part.next == number { edges } else { &[] } {
                    halves += view.half_angles(simd, four);
                }
                continue;
            }
            (number, left_out) = (part.next, left_out + part.area / squared);
            if part.has_chord {
                for k in 0..3 {
                    (chords[0][k][lane], chords[1][k][lane]) = (edges[0][0][k][0], edges[edges.len() - 1][1][k][3]);
                }
                lane = (lane + 1) % 4;
                if lane == 0 {
                    halves += view.half_angles(simd, &chords);
                }
            }
        }
        if lane > 0 {
            let angles = view.half_angles(simd, &chords);
            halves += f64x4::simd_from(simd, [0.0, 1.0, 2.0, 3.0]).simd_lt(lane as f64).select(angles, halves * 0.0);
        }
        (((halves[0] + halves[1]) + (halves[2] + halves[3])) / (2.0 * PI), left_out / (4.0 * PI))
    }
}

/// A point and a direction, in every lane.
struct RayLanes<S: Simd> {
    origin: Wide3<S>,
    ahead: Wide3<S>,
    scale: f64,
}

impl<S: Simd> RayLanes<S> {
    /// Half the solid angle of the wall behind each edge.
    #[inline(always)]
    fn half_angles(&self, simd: S, four: &Four) -> f64x4<S> {
        let (Self { origin, ahead, .. }, factor) = (self, f64x4::splat(simd, self.scale));
        let a = scale(&sub(&each3!(k => f64x4::simd_from(simd, four[0][k])), origin), &factor);
        let b = scale(&sub(&each3!(k => f64x4::simd_from(simd, four[1][k])), origin), &factor);
        // Van Oosterom and Strackee's formula for the triangle of the edge and the point at infinity behind.
        // With `p = a - |a| dir` and `q` likewise, its denominator is `p·q`, which cancels less.
        let p = sub(&a, &scale(ahead, &square(&a).sqrt()));
        let q = sub(&b, &scale(ahead, &square(&b).sqrt()));
        let turn = dot(ahead, &cross(&q, &p));
        // An edge that was added both ways has to cancel also where the ray meets it.
        turn.simd_eq(0.0).select(turn, atan2(turn, dot(&p, &q)))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solid::SolidMesh;
    use crate::testing::meshes::{grid, mesh, winding};
    use crate::testing::{Random, v};

    #[test]
    fn a_rough_winding_number_keeps_to_its_error() {
        let mut random = Random::new(40);
        let mut triangles =
            grid(41, 23, |i, j| v(i as f64 / 20.0 - 1.0, j as f64 / 11.0 - 1.0, (i as f64 / 5.0).sin() / 3.0));
        triangles.retain(|_| random.below(50) > 0);
        for crack in [0.0, 1e-13, 1e-5, 1e-3] {
            let mut loosened =
                |corners: &[Vec3; 3]| corners.map(|p| if p.x < 0.0 { p + random.in_cube() * crack } else { p });
            let triangles: Vec<_> = triangles.iter().map(&mut loosened).collect();
            let (sheet, mut rounded) = (SolidMesh::from(mesh(&triangles)), 0);
            let solid = sheet.solid(&Default::default()).unwrap();
            for _ in 0..200 {
                let (point, dir) = (random.in_cube() * 1.5, random.in_cube().normalize());
                let [exact, fine, rough] =
                    [0.0, 1e-3, 0.1].map(|least| solid.open_boundary.correction(baseline(), &point, &dir, least));
                assert!([fine, rough].iter().all(|found| (found.0 - exact.0).abs() <= found.1 + 1e-7));
                let error = exact.0.abs().fract().min(1.0 - exact.0.abs().fract());
                let expected = winding(&triangles, &point).fract();
                assert!((error - expected.min(1.0 - expected)).abs() < 1e-6, "{crack}: {exact:?} {expected}");
                rounded += usize::from((rough.0 - exact.0).abs() > 1e-6);
            }
            assert!(rounded > 100);
        }
    }
}
