//! GJK's simplex: one to four points of the Minkowski difference, and their convex hull.

use super::johnson::{ExactVertex, Feature};
use super::support::Vertex;
use crate::exact::{DET3_ERROR, UNDERFLOW, values};
use crate::math::ring::{FromF64, cross, dot};
use crate::math::{Vec3, max, max_abs};
use crate::runtime::simd::lanes;
use arrayvec::ArrayVec;

#[derive(Clone, Copy)]
pub struct Simplex {
    vertices: [Vertex; 4],
    len: usize,
}

impl Simplex {
    #[inline(always)]
    pub fn of_first([a, b, c]: [Vertex; 3], len: usize) -> Self {
        Self { vertices: [a, b, c, c], len }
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

    /// The point nearest to `target` in plain doubles, for at most three vertices. It may be wrong for a thin simplex.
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
        let fraction = 1.0 / (at_o + at_p + at_q);
        self.blend(at_p * fraction, at_q * fraction)
    }

    #[inline(always)]
    fn blend(&self, at_p: f64, at_q: f64) -> Vertex {
        let [o, p, q, _] = &self.vertices;
        Vertex {
            w: o.w + ((p.w - o.w) * at_p + (q.w - o.w) * at_q),
            a: o.a + ((p.a - o.a) * at_p + (q.a - o.a) * at_q),
        }
    }

    /// Keeps the vertices of the feature that is exactly nearest to `target`. `None`, and no change, if that is inside.
    pub fn reduce_exactly(&mut self, target: &Vec3) -> Option<Feature> {
        let corners: ArrayVec<ExactVertex, 4> =
            self.vertices().iter().map(|v| ExactVertex { from: *target, to: v.w }).collect();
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

    /// Whether the simplex is a tetrahedron with the origin certainly more than `margin` inside each face.
    pub fn holds_deeply(&self, margin: f64) -> bool {
        let w = self.vertices.map(|vertex| vertex.w);
        self.len == 4
            && (0..4).all(|i| {
                let (p, q) = (w[(i + 1) % 4] - w[i], w[(i + 2) % 4] - w[i]);
                let error = DET3_ERROR * max_abs(&p) * max_abs(&q) * (max_abs(&w[i]) + margin) + UNDERFLOW;
                p.cross(&q).dot(&w[i]).abs() > margin * p.cross(&q).abs().sum() + error
            })
    }

    /// The point of any simplex that is nearest to the origin.
    pub fn at_origin(mut self) -> Vertex {
        if let Some(feature) = self.reduce_exactly(&Vec3::zeros()) {
            return self.point_of(&feature);
        }
        let [o, p, q, r] = &self.vertices;
        let volumes = values!(T => {
            let [o, p, q, r] = [o, p, q, r].map(|vertex| T::vector(&vertex.w));
            let (near, far) = (cross(&o, &p), cross(&r, &q));
            [dot(&p, &far), dot(&o, &cross(&q, &r)), dot(&r, &cross(&p, &o)), dot(&q, &near)]
        });
        let total = volumes[0] + volumes[1] + volumes[2] + volumes[3];
        let step = |i: usize, vertex: &Vertex| (vertex.a - o.a) * (volumes[i] / total).to_f64();
        Vertex { w: Vec3::zeros(), a: o.a + (step(1, p) + step(2, q) + step(3, r)) }
    }

    /// The point of a simplex of at most three vertices that is nearest to `target`, however thin it is.
    pub fn exactly_toward(mut self, target: &Vec3) -> Vertex {
        let feature = self.reduce_exactly(target).expect("a triangle has no inside");
        self.point_of(&feature)
    }
}
