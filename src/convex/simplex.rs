//! GJK's simplex, reduced in doubles. A step may go wrong near a tie; `gjk` checks each outcome before it counts.

use super::nearest::{Corner, Feature};
use super::support::Vertex;
use crate::exact::{DET3_ERROR, UNDERFLOW};
use crate::math::{Vec3, largest, max};
use crate::simd::lanes;
use arrayvec::ArrayVec;

#[derive(Clone, Copy)]
pub struct Simplex {
    vertices: [Vertex; 4],
    len: usize,
}

pub enum Step {
    /// The nearest point to the origin.
    Nearest(Vec3),
    /// The origin is certainly inside the tetrahedron.
    Inside,
    Unsure,
}

/// The part of a triangle `[new, p, q]` that is nearest to the origin.
#[derive(Clone, Copy)]
struct Part {
    point: Vec3,
    has_p: bool,
    has_q: bool,
}

/// The foot of the origin on the line through `w` along `edge`. The outer cross product keeps it at right angles
/// to the edge even when it is far shorter than `w`.
#[inline(always)]
fn foot(moment: &Vec3, edge: &Vec3) -> Vec3 {
    edge.cross(moment) * (1.0 / edge.norm_squared())
}

/// `p` and `q` are edges from `new`, and `normal` is their cross product.
#[inline(always)]
fn on_triangle(new: &Vec3, p: &Vec3, q: &Vec3, normal: &Vec3) -> Part {
    let (moment_p, moment_q) = (new.cross(p), new.cross(q));
    let (needs_q, needs_p) = (moment_p.dot(normal) > 0.0, moment_q.dot(normal) < 0.0);
    if needs_p & needs_q {
        Part { point: normal * (normal.dot(new) / normal.norm_squared()), has_p: true, has_q: true }
    } else if !needs_q & (new.dot(p) < 0.0) {
        Part { point: foot(&moment_p, p), has_p: true, has_q: false }
    } else if !needs_p & (new.dot(q) < 0.0) {
        Part { point: foot(&moment_q, q), has_p: false, has_q: true }
    } else {
        Part { point: *new, has_p: false, has_q: false }
    }
}

impl Simplex {
    #[inline(always)]
    pub fn new(first: Vertex) -> Self {
        Self { vertices: [first; 4], len: 1 }
    }

    #[inline(always)]
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.len]
    }

    #[inline(always)]
    pub fn push(&mut self, vertex: Vertex) {
        self.vertices[self.len % 4] = vertex;
        self.len += 1;
    }

    /// Adds a vertex that lies nearer the origin's level than the others, and drops those no longer needed.
    #[inline(always)]
    pub fn advance(&mut self, new: Vertex) -> Step {
        let w = new.w;
        let [p, q, r] = [self.vertices[0].w - w, self.vertices[1].w - w, self.vertices[2].w - w];
        let (part, i, j) = match self.len {
            1 if w.dot(&p) < 0.0 => (Part { point: foot(&w.cross(&p), &p), has_p: true, has_q: false }, 0, 1),
            1 => (Part { point: w, has_p: false, has_q: false }, 0, 1),
            2 => (on_triangle(&w, &p, &q, &p.cross(&q)), 0, 1),
            _ => {
                let (edges, normals) = ([p, q, r], [q.cross(&r), r.cross(&p), p.cross(&q)]);
                let volume = normals[0].dot(&p);
                let flip = -1f64.copysign(volume);
                let weights = [normals[0].dot(&w) * flip, normals[1].dot(&w) * flip, normals[2].dot(&w) * flip];
                let beyond = (0..3).fold(0, |mask, k| mask | u32::from(weights[k] < 0.0) << k);
                let mut best = (Part { point: w, has_p: false, has_q: false }, 0, 1);
                if beyond == 0 {
                    let size = max(max(largest(&p), largest(&q)), max(largest(&r), largest(&w)));
                    let error = DET3_ERROR * size * size * size + UNDERFLOW;
                    let last = volume.abs() - (weights[0] + weights[1] + weights[2]);
                    let is_inside = weights.iter().fold(last > 5.0 * error, |all, &weight| all & (weight > error));
                    self.push(new);
                    return if is_inside { Step::Inside } else { Step::Unsure };
                }
                for k in lanes(beyond) {
                    let (k, i, j) = [(0, 1, 2), (1, 2, 0), (2, 0, 1)][k % 3];
                    let part = on_triangle(&w, &edges[i], &edges[j], &normals[k]);
                    if part.point.norm_squared() < best.0.point.norm_squared() {
                        best = (part, i, j);
                    }
                    if part.has_p & part.has_q {
                        break;
                    }
                }
                best
            }
        };
        let (first, second) = (self.vertices[i], self.vertices[j]);
        self.vertices[0] = first;
        self.vertices[usize::from(part.has_p)] = second;
        self.len = usize::from(part.has_p) + usize::from(part.has_q);
        self.push(new);
        Step::Nearest(part.point)
    }

    /// A point of the simplex, which has at most three vertices, that is meant to be the nearest to `target`.
    #[inline(always)]
    pub fn toward(&self, target: &Vec3) -> Vertex {
        let [o, p, q, _] = &self.vertices;
        let (offset, edge_p, edge_q) = (target - o.w, p.w - o.w, q.w - o.w);
        let weights = match self.len {
            1 => return *o,
            2 => [edge_p.dot(&(p.w - target)), edge_p.dot(&offset), 0.0],
            _ => {
                let normal = edge_p.cross(&edge_q);
                let (to_p, to_q) = (offset.cross(&edge_q).dot(&normal), edge_p.cross(&offset).dot(&normal));
                [normal.norm_squared() - to_p - to_q, to_p, to_q]
            }
        };
        let [at_o, at_p, at_q] = [max(weights[0], 0.0), max(weights[1], 0.0), max(weights[2], 0.0)];
        let share = 1.0 / (at_o + at_p + at_q);
        self.blend(at_p * share, at_q * share)
    }

    #[inline(always)]
    fn blend(&self, at_p: f64, at_q: f64) -> Vertex {
        let [o, p, q, _] = &self.vertices;
        let blend = |o: Vec3, p: Vec3, q: Vec3| o + ((p - o) * at_p + (q - o) * at_q);
        Vertex { w: blend(o.w, p.w, q.w), a: blend(o.a, p.a, q.a) }
    }

    /// Keeps the vertices of the feature that is exactly nearest to `target`. `None`, and no change, if that is inside.
    pub fn reduce_exactly(&mut self, target: &Vec3) -> Option<Feature> {
        let corners: ArrayVec<Corner, 4> = self.vertices().iter().map(|v| Corner { from: *target, to: v.w }).collect();
        let (feature, members) = Feature::nearest(&corners)?;
        self.len = 0;
        lanes(members).for_each(|i| self.push(self.vertices[i]));
        Some(feature)
    }

    /// The nearest point of the feature that [`Simplex::reduce_exactly`] left.
    pub fn point_of(&self, feature: &Feature) -> Vertex {
        let weights = feature.weights();
        let weight = |i: usize| weights.get(i).copied().unwrap_or(0.0);
        self.blend(weight(1), weight(2))
    }

    /// The point of a simplex of at most three vertices that is nearest to `target`, however thin it is.
    pub fn exactly_toward(mut self, target: &Vec3) -> Vertex {
        let feature = self.reduce_exactly(target).expect("a triangle has no inside");
        self.point_of(&feature)
    }
}
