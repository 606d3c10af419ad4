//! A piece of a true face, and the patch of points by which it is known.

use super::TrueFaces;
use super::chart::Chart;
use super::edge::Side;
use super::field::{self, Field, NODES, WEIGHTS};
use super::surface::SurfaceRef;
use crate::math::{Aabb, Triangle, Vec3, max, min, norm, unit_scale, wide};
use crate::primitive::closest;
use crate::runtime::simd::*;
use arrayvec::ArrayVec;

/// The steps from node to node along a side. A spline that needs more has details that a patch may not show.
pub const RESOLVED_STEPS: f64 = 4.0;

/// Between the nodes, a quadratic bulge is up to 16/15 of what they show, and a cubic one 1.09.
const BETWEEN_NODES: f64 = 1.25;

/// A part of a triangle's image, or of one of its lunes.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub triangle: u32,
    /// An index into the triangle's sides.
    lune: Option<u8>,
    /// The barycentric weights of the corners.
    domain: Triangle,
}

impl Piece {
    pub(super) const WHOLE: Triangle = [WEIGHTS[0], WEIGHTS[1], WEIGHTS[2]];

    #[inline(always)]
    pub(super) fn weights(&self, own: &Vec3) -> Vec3 {
        self.domain[0] * own.x + self.domain[1] * own.y + self.domain[2] * own.z
    }

    fn part(&self, corners: Triangle) -> Self {
        Self { domain: corners.map(|own| self.weights(&own)), ..*self }
    }

    pub fn is_whole(&self) -> bool {
        self.domain == Self::WHOLE
    }

    /// Tells the pieces of a mesh that are whole from each other.
    pub fn root(&self) -> u64 {
        4 * u64::from(self.triangle) + self.lune.map_or(3, u64::from)
    }

    /// Four pieces of half the size.
    pub fn quarters(&self) -> [Self; 4] {
        [[0, 4, 10], [4, 1, 7], [10, 7, 2], [7, 10, 4]].map(|nodes| self.part(nodes.map(|node| WEIGHTS[node])))
    }

    /// The piece shrunk by a factor towards some weights.
    pub fn zoomed(&self, at: &Vec3, factor: f64) -> Self {
        self.part(Self::WHOLE.map(|corner| at + (corner - at) * factor))
    }

    /// The two pieces on either side of the middle of a side.
    pub fn halves(&self, side: usize) -> [Self; 2] {
        let [from, to, apex, middle] = [side, (side + 1) % 3, (side + 2) % 3, 4 + 3 * side].map(|node| WEIGHTS[node]);
        [self.part([from, middle, apex]), self.part([middle, to, apex])]
    }

    /// Three pieces, on none of which the linear function with these values at the corners changes sign. `None` if it
    /// does not on this one.
    pub fn cut(&self, values: [f64; 3]) -> Option<[Self; 3]> {
        let is_alone = |k: usize| [1, 2].iter().all(|step| (values[k] < 0.0) != (values[(k + step) % 3] < 0.0));
        let alone = (0..3).find(|&k| is_alone(k))?;
        let [a, b, c] = [0, 1, 2].map(|step| (alone + step) % 3);
        let zero = |to: usize| WEIGHTS[a] + (WEIGHTS[to] - WEIGHTS[a]) * (values[a] / (values[a] - values[to]));
        let (p, q) = (zero(b), zero(c));
        Some([[WEIGHTS[a], p, q], [p, WEIGHTS[b], q], [WEIGHTS[b], WEIGHTS[c], q]].map(|corners| self.part(corners)))
    }
}

/// A piece at its nodes.
#[derive(Clone)]
pub struct Patch {
    pub points: [Vec3; NODES],
    /// The face's points are where none of these is negative. There may be other points that are not the face's.
    trims: ArrayVec<Field, 2>,
    /// How far the piece may be from what the nodes show.
    hidden: f64,
    /// How far it is from the triangle of its corners.
    pub bulge: f64,
}

/// A lower bound on a field over a patch.
#[derive(Clone, Copy)]
pub struct Least {
    pub bound: f64,
    /// The barycentric weights, within the piece, at which the field is about least.
    pub at: Vec3,
    /// Whether a trim cuts off lower values, so that the least is on an edge near those weights.
    pub is_on_trim: bool,
}

impl Patch {
    pub fn corners(&self) -> Triangle {
        [self.points[0], self.points[1], self.points[2]]
    }

    pub fn size(&self) -> f64 {
        Aabb::of_triangle(&self.corners()).longest_side()
    }

    pub fn is_trimmed(&self) -> bool {
        !self.trims.is_empty()
    }

    pub fn is_shown_by_nodes(&self) -> bool {
        self.hidden == 0.0
    }

    /// The node that is farthest inside the trims, unless none is inside.
    pub fn inner_node(&self) -> Option<usize> {
        if !self.is_trimmed() {
            return Some(field::INNER_NODE);
        }
        let inset = |node: usize| self.trims.iter().map(|trim| trim[node]).fold(f64::INFINITY, min);
        let best = (0..NODES).fold(field::INNER_NODE, |best, node| if inset(node) > inset(best) { node } else { best });
        (inset(best) >= 0.0).then_some(best)
    }

    /// The least of `sign` times a field at the nodes that are inside the trims. No bound can be higher.
    pub fn least_at_nodes(&self, field: &Field, sign: f64) -> f64 {
        if !self.is_trimmed() {
            return field.iter().fold(f64::INFINITY, |least, value| min(least, sign * value));
        }
        let is_inside = |&node: &usize| self.trims.iter().all(|trim| trim[node] >= 0.0);
        (0..NODES).filter(is_inside).map(|node| sign * field[node]).fold(f64::INFINITY, min)
    }

    /// The patch under a rigid motion.
    pub fn moved(mut self, motion: impl Fn(&Vec3) -> Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point = motion(point));
        self
    }

    /// The patch with each node moved by its own vector.
    pub fn displaced(&self, shifts: &[Vec3; NODES]) -> Self {
        let points = std::array::from_fn(|node| self.points[node] + shifts[node]);
        Self { points, bulge: self.bulge + bend(shifts), ..self.clone() }
    }

    /// For `sign` times a field that changes no faster than its point moves. Trims are not tried once the bound is
    /// above `enough`.
    pub fn least(&self, field: &Field, sign: f64, is_resolved: bool, enough: f64) -> Least {
        let field = field.map(|value| sign * value);
        let (bound, at) = field::least(&field, is_resolved);
        let mut best = Least { bound: bound - self.hidden, at, is_on_trim: false };
        for trim in &self.trims {
            if best.bound <= enough
                && let Some((bound, at)) = field::least_where(&field, trim, enough + self.hidden)
                    .filter(|found| found.0 - self.hidden > best.bound)
            {
                best = Least { bound: bound - self.hidden, at, is_on_trim: true };
            }
        }
        best
    }

    /// A bound on the distance of the points from a triangle.
    pub(super) fn distance_from(&self, triangle: &Triangle) -> f64 {
        let extent = Aabb::of_triangle(triangle).union(&Aabb::of_points(&self.points)).longest_side();
        let (simd, factor) = (baseline(), unit_scale(extent));
        let corners = each3!(k => wide::splat(simd, &triangle[k]));
        let of_four = |first: usize| {
            let points = each3!(k => f64x4::simd_from(simd, [0, 1, 2, 3].map(|lane| self.points[first + lane][k])));
            closest::on_triangles(simd, &points, &corners, factor).0.reduce_max()
        };
        let firsts = if self.corners() == *triangle { &[3, 7, 11][..] } else { &[0, 3, 7, 11] };
        BETWEEN_NODES * firsts.iter().map(|&first| of_four(first)).fold(0.0, max).sqrt() / factor
    }
}

impl TrueFaces<'_> {
    /// The pieces that cover a triangle's part of its face: its image, and the lunes that this is not bent to hold.
    pub fn pieces(self, triangle: u32) -> impl Iterator<Item = Piece> {
        let sides = self
            .sides(triangle)
            .iter()
            .zip(0..)
            .filter(|side| side.0.lune > 0.0 && !side.0.is_bent)
            .map(|side| Some(side.1));
        [None].into_iter().chain(sides).map(move |lune| Piece { triangle, lune, domain: Piece::WHOLE })
    }

    fn lune(self, piece: &Piece) -> Option<Side> {
        piece.lune.map(|at| self.sides(piece.triangle)[usize::from(at)])
    }

    /// The point of the face at some weights within a piece, and its triangle. If a trim cuts it off, or if it
    /// `is_on_trim`, it is the nearest point of that trim's edge.
    pub fn true_point(self, piece: &Piece, own: &Vec3, is_on_trim: bool) -> (Vec3, u32) {
        let (chart, weights) = (self.chart(piece.triangle), piece.weights(own));
        let point = self.point(&chart, piece, &weights);
        let mut best = (f64::INFINITY, point, piece.triangle);
        for side in self.trims(piece.triangle) {
            let (edge, share) = (&self.brep.edges[side.edge as usize], self.share(side, &point));
            let inset = edge.inset(side, &point, share);
            if inset.length < best.0
                && (edge.cuts_off(side, &inset) || is_on_trim && inset.is_beside && inset.length >= 0.0)
            {
                best = (inset.length, edge.nearest(side, &point, share).point, side.triangle);
            }
        }
        (best.1, best.2)
    }

    /// How far along a side's chord the nearest point to another is.
    pub(super) fn share(self, side: &Side, point: &Vec3) -> f64 {
        side.share(&self.topology.triangle(side.triangle), point).clamp(0.0, 1.0)
    }

    /// The surface's unit normal at some weights within a piece. Across a lune it is that of its side.
    pub fn normal(self, piece: &Piece, own: &Vec3) -> Vec3 {
        self.chart(piece.triangle).normal(&in_triangle(self.lune(piece).as_ref(), piece.weights(own)))
    }

    /// [`TrueFaces::normal`] at the nodes.
    pub fn normals(self, piece: &Piece) -> [Vec3; NODES] {
        let (chart, lune) = (self.chart(piece.triangle), self.lune(piece));
        if chart.is_flat() {
            return [chart.normal(&WEIGHTS[0]); NODES];
        }
        WEIGHTS.map(|own| chart.normal(&in_triangle(lune.as_ref(), piece.weights(&own))))
    }

    pub(super) fn is_bent(self, triangle: u32) -> bool {
        self.sides(triangle).iter().any(|side| side.is_bent)
    }

    /// What bending a side onto its curve adds at some weights, of which the first two are those of its ends. It is
    /// nothing on the other two sides.
    #[inline(always)]
    fn bend(self, chart: &Chart, side: &Side, weights: &Vec3) -> Vec3 {
        if weights.x * weights.y <= 0.0 {
            return Vec3::zeros();
        }
        let (along, edge) = (share(weights), &self.brep.edges[side.edge as usize]);
        let base = chart.point(&side.weights(along));
        (edge.nearest(side, &base, along).point - base)
            * (weights.x * weights.y / ((weights.x + weights.z / 2.0) * along))
    }

    /// At some weights in a whole image or lune. A lune is a triangle without width that is bent along its side.
    fn point(self, chart: &Chart, piece: &Piece, weights: &Vec3) -> Vec3 {
        let (lune, sides) = (self.lune(piece), self.sides(piece.triangle));
        self.bent(chart, (lune.as_ref(), sides), weights, chart.point(&in_triangle(lune.as_ref(), *weights)))
    }

    /// Where bending takes the chart's `point` at some weights in a lune, or else in the triangle with these sides.
    #[inline(always)]
    fn bent(self, chart: &Chart, (lune, sides): (Option<&Side>, &[Side]), weights: &Vec3, point: Vec3) -> Vec3 {
        let mut shift = lune.map_or(Vec3::zeros(), |side| self.bend(chart, side, weights));
        for side in sides.iter().filter(|side| side.is_bent && lune.is_none()) {
            shift += self.bend(chart, side, &Vec3::from_fn(|k, _| weights[(side.corner + k) % 3]));
        }
        let surface = chart.surface.as_ref().filter(|_| shift != Vec3::zeros());
        let foot = surface.and_then(|surface| surface.foot(&(point + shift), &chart.uv(&in_triangle(lune, *weights))));
        foot.map_or(point + shift, |foot| foot.point)
    }

    /// The steps that it takes to see the details of a spline across a piece.
    pub(super) fn steps(self, chart: &Chart, piece: &Piece) -> f64 {
        let (lune, mut steps) = (self.lune(piece), 0.0);
        let bent = self.sides(piece.triangle).iter().filter(|side| side.is_bent && lune.is_none());
        for side in bent.chain(&lune) {
            let first = if lune.is_some() { 0 } else { side.corner };
            let [a, b, c] = piece.domain.map(|at| side.parameter(share(&Vec3::from_fn(|k, _| at[(first + k) % 3]))));
            steps = max(steps, self.brep.edges[side.edge as usize].curve.steps(min(min(a, b), c), max(max(a, b), c)));
        }
        if let Some(SurfaceRef::Spline(spline)) = chart.surface {
            let domain = piece.domain.map(|at| in_triangle(lune.as_ref(), at));
            let [low, high] = chart.uv_bounds(&domain);
            steps = max(steps, spline.steps(&low, &high).max());
        }
        steps
    }

    /// The side of a piece along which a spline needs the most steps.
    pub(super) fn roughest_side(self, chart: &Chart, piece: &Piece) -> usize {
        let along = |k: usize| self.steps(chart, &piece.part([k, (k + 1) % 3, k].map(|corner| WEIGHTS[corner])));
        let steps = [0, 1, 2].map(along);
        (1..3).fold(0, |best, k| if steps[k] > steps[best] { k } else { best })
    }

    /// A piece's nodes, with no regard to trims or to what they do not show.
    pub(super) fn nodes(self, chart: &Chart, piece: &Piece) -> Patch {
        let weights = if piece.is_whole() { WEIGHTS } else { WEIGHTS.map(|own| piece.weights(&own)) };
        let (lune, sides) = (self.lune(piece), self.sides(piece.triangle));
        let mut points = match &lune {
            None => chart.points(&weights),
            Some(side) => chart.points(&weights.map(|at| in_triangle(Some(side), at))),
        };
        for node in 0..if lune.is_some() || self.is_bent(piece.triangle) { NODES } else { 0 } {
            points[node] = self.bent(chart, (lune.as_ref(), sides), &weights[node], points[node]);
        }
        Patch { points, trims: ArrayVec::new(), hidden: 0.0, bulge: 0.0 }
    }

    /// `None` if the piece is cut off whole.
    pub fn patch(self, piece: &Piece) -> Option<Patch> {
        let chart = self.chart(piece.triangle);
        let mut patch = self.nodes(&chart, piece);
        if self.steps(&chart, piece) > RESOLVED_STEPS {
            let roughness = self.facet(piece.triangle).map_or(0.0, |facet| facet.roughness);
            // The piece and its nodes are both that near to one quartic, and both within the deviation of the triangle.
            patch.hidden = min((1.0 + field::LEBESGUE_CONSTANT) * roughness, 2.0 * self.deviation(piece.triangle));
        }
        if matches!(chart.surface, Some(SurfaceRef::Spline(_))) {
            // Its nodes may also be unevenly spaced, which is no bulge.
            patch.bulge = patch.distance_from(&patch.corners()) + patch.hidden;
        } else if !chart.is_flat() || piece.lune.is_some() || self.is_bent(piece.triangle) {
            patch.bulge = bend(&patch.points) + patch.hidden;
        }
        for side in self.trims(piece.triangle) {
            let Some(trim) = self.trim(side, &patch) else { continue };
            if trim.iter().all(|&inset| inset < 0.0) && field::least(&trim.map(|inset| -inset), false).0 > patch.hidden
            {
                return None;
            }
            if trim.iter().any(|&inset| inset < 0.0) {
                _ = patch.trims.try_push(trim);
            }
        }
        Some(patch)
    }

    /// The insets of a patch from an edge, unless a negative one might be at a point of the face.
    fn trim(self, side: &Side, patch: &Patch) -> Option<Field> {
        let (edge, mut trim) = (&self.brep.edges[side.edge as usize], [0.0; NODES]);
        let chord = self.topology.triangle(side.triangle);
        let length = norm(&(chord[(side.corner + 1) % 3] - chord[side.corner]));
        // The steps along the side, in proportion to the patch.
        if edge.curve.steps(side.parameters[0], side.parameters[1]) * min(patch.size(), length)
            > RESOLVED_STEPS * length
        {
            return None;
        }
        for (value, point) in trim.iter_mut().zip(&patch.points) {
            let inset = edge.inset(side, point, side.share(&chord, point).clamp(0.0, 1.0));
            *value = inset.length + side.slack;
            if *value < 0.0 && !edge.cuts_off(side, &inset) {
                return None;
            }
        }
        Some(trim)
    }
}

/// How far some vectors at the nodes are from those that are linear between the corners.
fn bend(vectors: &[Vec3; NODES]) -> f64 {
    let (first, second) = (vectors[1] - vectors[0], vectors[2] - vectors[0]);
    let off = |node: usize| vectors[node] - vectors[0] - first * WEIGHTS[node].y - second * WEIGHTS[node].z;
    BETWEEN_NODES * (3..NODES).map(|node| off(node).norm_squared()).fold(0.0, max).sqrt()
}

/// How far along its side a point of a lune is.
fn share(weights: &Vec3) -> f64 {
    weights.y + weights.z / 2.0
}

/// From weights in a triangle's image or in a lune, to those in the triangle.
fn in_triangle(lune: Option<&Side>, weights: Vec3) -> Vec3 {
    lune.map_or(weights, |side| side.weights(share(&weights)))
}
