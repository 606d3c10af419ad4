//! Convex polygons cut from a triangle, and the thin shell around another triangle that they are cut by.

use crate::math::wide;
use crate::math::{self, Aabb, Triangle, Vec3, max, min, unit_scale};
use crate::primitive::closest;
use crate::runtime::simd::*;
use arrayvec::ArrayVec;
use std::cell::OnceCell;

/// A cut adds at most one corner, and a polygon that is full is halved first.
const MAX_CORNERS: usize = 12;

#[derive(Clone)]
pub struct ClipPolygon(ArrayVec<Vec3, MAX_CORNERS>);

/// The points whose height along a unit normal, from `origin`, is above `offset`.
#[derive(Clone, Copy)]
pub struct HalfSpace {
    pub origin: Vec3,
    pub normal: Vec3,
    pub offset: f64,
}

impl HalfSpace {
    /// The side of a plane that a triangle just does not reach.
    pub fn of(triangle: &Triangle, origin: Vec3, normal: Vec3) -> Self {
        let [a, b, c] = triangle.map(|corner| normal.dot(&(corner - origin)));
        Self { origin, normal, offset: max(max(a, b), c) }
    }

    #[inline(always)]
    pub fn excess(&self, point: &Vec3) -> f64 {
        self.normal.dot(&(point - self.origin)) - self.offset
    }
}

impl ClipPolygon {
    pub fn new(triangle: &Triangle) -> Self {
        Self(triangle.iter().copied().collect())
    }

    pub fn corners(&self) -> &[Vec3] {
        &self.0
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        (2..self.0.len()).map(|last| [self.0[0], self.0[last - 1], self.0[last]])
    }

    pub fn middle(&self) -> Vec3 {
        self.0[0] + self.0.iter().map(|corner| corner - self.0[0]).sum::<Vec3>() / self.0.len() as f64
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::of_points(&self.0)
    }

    pub fn is_full(&self) -> bool {
        self.0.is_full()
    }

    /// The two sides of a diagonal, for a polygon that is full.
    pub fn halves(&self) -> [Self; 2] {
        let half = self.0.len() / 2;
        [
            Self(self.0[..=half].iter().copied().collect()),
            Self(self.0[half..].iter().chain(&self.0[..1]).copied().collect()),
        ]
    }

    /// Cuts off the part that is beyond a plane, and returns it. That may be nothing, or all, which leaves this empty.
    #[inline(always)]
    pub fn cut(&mut self, plane: &HalfSpace) -> Option<Self> {
        let (count, mut excesses, mut top) = (self.0.len(), [0.0; MAX_CORNERS], 0);
        for (i, corner) in self.0.iter().enumerate() {
            excesses[i] = plane.excess(corner);
            top = if excesses[i] > excesses[top] { i } else { top };
        }
        if excesses[top] <= 0.0 {
            return None;
        }
        // The run of corners around the highest, so that rounding cannot make the plane cross more than twice.
        let after = |at: usize| if at + 1 < count { at + 1 } else { 0 };
        let before = |at: usize| if at > 0 { at - 1 } else { count - 1 };
        let (mut first, mut last) = (top, top);
        while after(last) != top && excesses[after(last)] > 0.0 {
            last = after(last);
        }
        if after(last) == top {
            return Some(Self(std::mem::take(&mut self.0)));
        }
        while excesses[before(first)] > 0.0 {
            first = before(first);
        }
        let mut corners = [Vec3::zeros(); MAX_CORNERS];
        corners[..count].copy_from_slice(&self.0);
        let between = |out: usize, kept: usize| {
            let (above, below) = (excesses[out], excesses[kept]);
            corners[kept] + (corners[out] - corners[kept]) * (below / (below - above))
        };
        let (start, end) = (between(first, before(first)), between(last, after(last)));
        let fill = |polygon: &mut Self, [start, end]: [Vec3; 2], [mut at, past]: [usize; 2]| {
            polygon.0.clear();
            polygon.0.push(start);
            while at != past {
                polygon.0.push(corners[at]);
                at = after(at);
            }
            polygon.0.push(end);
        };
        let mut beyond = Self(ArrayVec::new());
        fill(&mut beyond, [start, end], [first, after(last)]);
        fill(self, [end, start], [after(last), first]);
        Some(beyond)
    }

    /// The corner that is farthest from a triangle: its distance, and the way from it to the triangle.
    ///
    /// The distance from a triangle is convex, so no point of the polygon is farther. `factor` is a power of two that
    /// brings a box around both to a size of about 1.
    pub fn farthest_from(&self, triangle: &Triangle, factor: f64) -> (f64, Vec3, Vec3) {
        let unit = 1.0 / factor;
        let (squared, corner, offset) = dispatch!(simd => {
            let corners = each3!(i => wide::splat(simd, &triangle[i]));
            let mut best = (-1.0, self.0[0], Vec3::zeros());
            for four in self.0.chunks(4) {
                let [q, r, s] = each3!(i => &four[(i + 1).min(four.len() - 1)]);
                let points = each3!(k => f64x4::simd_from(simd, [four[0][k], q[k], r[k], s[k]]));
                let (squares, offsets) = closest::on_triangles(simd, &points, &corners, factor);
                let lane = squares.simd_eq(squares.reduce_max()).to_bitmask().trailing_zeros() as usize % 4;
                if squares[lane] > best.0 {
                    best = (squares[lane], wide::lane(&points, lane), wide::lane(&offsets, lane));
                }
            }
            best
        });
        (squared.sqrt() * unit, corner, offset * unit)
    }
}

/// The ends of the segment in which a triangle meets a plane, given its corners' heights above that. They are equal for
/// a point. `None` if it misses the plane, or lies in it.
pub fn section(triangle: &Triangle, heights: [f64; 3]) -> Option<[Vec3; 2]> {
    let mut ends = ArrayVec::<Vec3, 3>::new();
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let (start, end) = (heights[from], heights[to]);
        if start == 0.0 {
            ends.push(triangle[from]);
        } else if end != 0.0 && (start < 0.0) != (end < 0.0) {
            ends.push(triangle[from] + (triangle[to] - triangle[from]) * (start / (start - end)));
        }
    }
    (!ends.is_full()).then_some([*ends.first()?, *ends.last()?])
}

/// A triangle with the five planes that bound it: its two sides, and one through each edge.
#[derive(Clone)]
pub struct Prism {
    pub triangle: Triangle,
    bounds: Aabb,
    /// Each is a unit normal and the triangle's height along it, from its first corner. A triangle with no area has
    /// zeros for them. Most prisms are ruled out by their boxes, and never need them.
    planes: OnceCell<[(Vec3, f64); 5]>,
}

impl Prism {
    #[inline]
    pub fn new(triangle: Triangle) -> Self {
        Self { triangle, bounds: Aabb::of_triangle(&triangle), planes: OnceCell::new() }
    }

    fn find_planes(&self) -> [(Vec3, f64); 5] {
        let [a, b, c] = self.triangle;
        let unit = |v: Vec3| v * (1.0 / (v.norm_squared() + f64::MIN_POSITIVE).sqrt());
        let scale = unit_scale(max(math::max_abs(&(b - a)), math::max_abs(&(c - a))));
        let edges = [(b - a) * scale, (c - b) * scale, (a - c) * scale];
        let normal = unit(edges[0].cross(&edges[1]));
        // Measuring each height makes the planes hold the triangle even when it is too thin for a good normal.
        let plane = |normal: Vec3| (normal, max(max(normal.dot(&(b - a)), normal.dot(&(c - a))), 0.0));
        let side = |i: usize| plane(unit(edges[i].cross(&normal)));
        [plane(normal), plane(-normal), side(0), side(1), side(2)]
    }

    /// The five planes, each moved out by `margin`.
    pub fn planes(&self, margin: f64) -> impl Iterator<Item = HalfSpace> {
        self.planes.get_or_init(|| self.find_planes()).iter().map(move |&(normal, height)| HalfSpace {
            origin: self.triangle[0],
            normal,
            offset: height + margin,
        })
    }

    /// False only if the polygon, whose box is given, is certainly more than `margin` away.
    #[inline]
    pub fn may_meet(&self, polygon: &ClipPolygon, bounds: &Aabb, margin: f64) -> bool {
        let lowest =
            |plane: &HalfSpace| polygon.0.iter().fold(f64::INFINITY, |least, corner| min(least, plane.excess(corner)));
        self.bounds.grown(margin).meets(bounds) && self.planes(margin).all(|plane| lowest(&plane) <= 0.0)
    }
}
