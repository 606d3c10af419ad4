//! GJK's distance subalgorithm in doubles, with no branch on which feature of the simplex is nearest: the three edges
//! and the three faces at the new vertex are all tried at once, one in each SIMD lane. Nothing is fused, so every SIMD
//! level gives the same bits. A step may go wrong near a tie; `gjk` checks each outcome before it counts.

use super::simplex::Simplex;
use super::support::Vertex;
use crate::exact::{DET3_ERROR, UNDERFLOW};
use crate::math::ring::{cross, dot, scale, square, sub};
use crate::math::wide::{self, Wide3};
use crate::math::{Vec3, max, max_abs};
use crate::runtime::simd::*;
use std::hint::select_unpredictable;

/// A simplex of one to three vertices, in lanes 0 to 2. Lane 3 is never read.
pub struct SimplexSolver<S: Simd> {
    w: Wide3<S>,
    a: [Vec3; 4],
    /// A bit for each lane in use.
    mask: u32,
}

pub enum Step {
    /// The nearest point to the origin is `outward * factor`. `outward` is ready sooner, as it waits for no division.
    Nearest {
        outward: Vec3,
        factor: f64,
    },
    /// The origin is certainly inside this tetrahedron.
    Inside(Simplex),
    Unsure(Simplex),
}

/// Bit `k` from bit `k + by` of a three-bit mask, cyclically.
#[inline(always)]
fn ahead(mask: u32, by: u32) -> u32 {
    ((mask | mask << 3) >> by) & 7
}

/// Lane `k` from lane `k + 1`, cyclically among the first three.
#[inline(always)]
fn next<S: Simd>(simd: S, v: &Wide3<S>) -> Wide3<S> {
    each3!(k => f64x4::simd_from(simd, [v[k][1], v[k][2], v[k][0], v[k][1]]))
}

#[inline(always)]
fn bits<S: Simd>(mask: mask64x4<S>) -> u32 {
    mask.to_bitmask() as u32 & 7
}

impl<S: Simd> SimplexSolver<S> {
    #[inline(always)]
    pub fn new(simd: S, first: &Vertex) -> Self {
        Self { w: wide::splat(simd, &first.w), a: [first.a; 4], mask: 1 }
    }

    #[inline(always)]
    pub fn simplex(&self) -> Simplex {
        // The lanes in use for each mask, padded by repetition.
        const LANES: [[usize; 3]; 8] = [[0; 3], [0; 3], [1; 3], [0, 1, 1], [2; 3], [0, 2, 2], [1, 2, 2], [0, 1, 2]];
        let lanes = LANES[self.mask as usize % 8];
        let vertices = each3!(i => Vertex { w: wide::lane(&self.w, lanes[i] % 4), a: self.a[lanes[i] % 4] });
        Simplex::of_first(vertices, [0, 1, 1, 2, 1, 2, 2, 3][self.mask as usize % 8])
    }

    /// Scales the points of the difference about the origin.
    #[inline(always)]
    pub fn scale(&mut self, factor: f64) {
        self.w = each3!(k => self.w[k] * factor);
    }

    /// Adds a vertex that is lower along the search direction than the others, and drops those no longer needed.
    #[inline(always)]
    pub fn advance(&mut self, simd: S, new: &Vertex) -> Step {
        if self.mask == 1 {
            return self.extend(simd, new);
        }
        // Edge `k` goes from the new vertex to lane `k`, and face `k` lies between edges `k` and `k + 1`.
        let w = wide::splat(simd, &new.w);
        let edges = sub(&self.w, &w);
        let later_edges = next(simd, &edges);
        let (normals, moments) = (cross(&edges, &later_edges), cross(&w, &edges));
        let (heights, volume) = (dot(&normals, &w), dot(&normals, &next(simd, &later_edges)));

        // Whether the origin is on the face's side of its first edge and of its second.
        let faces = self.mask & ahead(self.mask, 1);
        let past_first = bits(dot(&moments, &normals).simd_gt(0.0)) & faces;
        let past_second = bits(dot(&next(simd, &moments), &normals).simd_lt(0.0)) & faces;
        let outside = select_unpredictable(
            faces == 7,
            bits((heights * f64x4::splat(simd, 1.0).copysign(volume)).simd_gt(0.0)),
            7,
        );
        if outside == 0 {
            return self.enclose(new, &edges, heights, volume[0]);
        }
        let on_face = past_first & past_second & outside;
        let on_edge = bits(dot(&w, &edges).simd_lt(0.0)) & self.mask & !past_first & !ahead(past_second, 2);

        // The outer cross product keeps the vector to an edge perpendicular to it, even when it is very short.
        let outwards = [scale(&normals, &f64x4::splat(simd, 1.0).copysign(heights)), cross(&edges, &moments), w];
        let factors = [heights.abs() / square(&normals), square(&edges).recip(), f64x4::splat(simd, 1.0)];
        let choice = (on_face | on_edge << 4 | 1 << 8).trailing_zeros() as usize;
        const KEPT: [u32; 9] = [0b011, 0b110, 0b101, 0, 0b001, 0b010, 0b100, 0, 0];
        const FREE: [usize; 9] = [2, 0, 1, 0, 1, 0, 0, 0, 0];
        self.put(simd, new, FREE[choice], KEPT[choice]);
        Step::Nearest {
            outward: wide::lane(&outwards[choice / 4], choice % 4),
            factor: factors[choice / 4][choice % 4],
        }
    }

    /// [`Self::advance`] for a simplex of one vertex, in lane 0, with which every search starts.
    #[inline(always)]
    fn extend(&mut self, simd: S, new: &Vertex) -> Step {
        let edge = wide::lane(&self.w, 0) - new.w;
        let is_on_edge = new.w.dot(&edge) < 0.0;
        self.put(simd, new, 1, u32::from(is_on_edge));
        if is_on_edge {
            Step::Nearest { outward: edge.cross(&new.w.cross(&edge)), factor: 1.0 / edge.norm_squared() }
        } else {
            Step::Nearest { outward: new.w, factor: 1.0 }
        }
    }

    /// Puts a vertex in a free lane, beside the lanes `kept`.
    #[inline(always)]
    fn put(&mut self, simd: S, new: &Vertex, lane: usize, kept: u32) {
        let is_new = f64x4::simd_from(simd, [0.0, 1.0, 2.0, 3.0]).simd_eq([0.0, 1.0, 2.0, 3.0][lane % 4]);
        self.w = each3!(k => is_new.select(f64x4::splat(simd, new.w[k]), self.w[k]));
        (self.a[lane % 4], self.mask) = (new.a, kept | 1 << lane);
    }

    /// Tests whether the tetrahedron certainly contains the origin, which seems to be behind the three faces at the new
    /// vertex.
    #[inline(always)]
    fn enclose(&self, new: &Vertex, edges: &Wide3<S>, heights: f64x4<S>, volume: f64) -> Step {
        let sizes = wide::max_abs(edges);
        let size = max(max(sizes[0], sizes[1]), max(sizes[2], max_abs(&new.w)));
        let error = DET3_ERROR * size * size * size + UNDERFLOW;
        let weights = heights.abs();
        let last = volume.abs() - (weights[0] + weights[1] + weights[2]);
        let mut simplex = self.simplex();
        simplex.push(*new);
        if bits(weights.simd_gt(error)) == 7 && last > 5.0 * error {
            Step::Inside(simplex)
        } else {
            Step::Unsure(simplex)
        }
    }
}
