//! Exact distances between two disjoint triangles.

use crate::exact::{Sign, sign, values};
use crate::math::ring::{FromF64, Ring, cross, dot, normal, square};
use crate::math::{Triangle, Vec3, min};

/// The common perpendicular of a feature (corner, edge or face) of one triangle and a feature of another. The distance
/// between the triangles is the length of the shortest one that [is real](Self::is_real).
#[derive(Clone, Copy)]
pub enum FeatureDistance<'a> {
    Corners(&'a Vec3, &'a Vec3),
    CornerEdge(&'a Vec3, [&'a Vec3; 2]),
    Edges([&'a Vec3; 2], [&'a Vec3; 2]),
    CornerFace(&'a Vec3, &'a Triangle),
}

impl<'a> FeatureDistance<'a> {
    pub fn all(a: &'a Triangle, b: &'a Triangle) -> impl Iterator<Item = Self> {
        let edge = |triangle: &'a Triangle, i: usize| [&triangle[i], &triangle[(i + 1) % 3]];
        let faces = (0..3).flat_map(move |i| [Self::CornerFace(&a[i], b), Self::CornerFace(&b[i], a)]);
        faces.chain((0..9).map(|n| (n / 3, n % 3)).flat_map(move |(i, j)| {
            let (edge_a, edge_b) = (edge(a, i), edge(b, j));
            [
                Self::Edges(edge_a, edge_b),
                Self::CornerEdge(&a[i], edge_b),
                Self::CornerEdge(&b[j], edge_a),
                Self::Corners(&a[i], &b[j]),
            ]
        }))
    }

    /// Whether the perpendicular is unique and ends on the two features, not just on their lines or planes.
    pub fn is_real(&self) -> bool {
        let is_on_both_sides = |signs: [Sign; 2]| signs[0] != signs[1];
        match *self {
            Self::Corners(..) => true,
            Self::CornerEdge(p, [a, b]) => is_on_both_sides(
                [a, b].map(|end| sign!(T => dot(&T::vector_between(a, b), &T::vector_between(p, end)))),
            ),
            Self::Edges(first, second) => [(first, second), (second, first)].into_iter().all(|([a, b], [c, d])| {
                is_on_both_sides([a, b].map(|end| {
                    sign!(T => {
                        let along = T::vector_between(c, d);
                        dot(&cross(&cross(&T::vector_between(a, b), &along), &along), &T::vector_between(c, end))
                    })
                }))
            }),
            Self::CornerFace(p, [a, b, c]) => {
                let turns =
                    [(a, b), (b, c), (c, a)].map(|(q, r)| sign!(T => dot(&normal::<T>(a, b, c), &normal(q, r, p))));
                !turns.contains(&Sign::Negative) && turns.contains(&Sign::Positive)
            }
        }
    }

    /// The squared length, as a numerator and a denominator.
    fn squared<T: FromF64>(&self) -> [T; 2] {
        let along = |axis: [T; 3], gap: [T; 3]| {
            let height = dot(&axis, &gap);
            [height.times(&height), square(&axis)]
        };
        match *self {
            Self::Corners(p, q) => [square(&T::vector_between(p, q)), T::of(1.0)],
            Self::CornerEdge(p, [a, b]) => [square(&normal(a, b, p)), square(&T::vector_between(a, b))],
            Self::Edges([a, b], [c, d]) => {
                along(cross(&T::vector_between(a, b), &T::vector_between(c, d)), T::vector_between(a, c))
            }
            Self::CornerFace(p, [a, b, c]) => along(normal(a, b, c), T::vector_between(a, p)),
        }
    }

    /// Whether the length is at most a finite `limit`.
    pub fn is_within(&self, limit: f64) -> bool {
        let excess = sign!(T => {
            let [numerator, denominator] = self.squared::<T>();
            numerator.minus(&T::of(limit).times(&T::of(limit)).times(&denominator))
        });
        excess != Sign::Positive
    }

    /// The length of a real perpendicular, rounded up. It is at most a limit exactly when the true length is.
    pub fn length(&self) -> f64 {
        let [numerator, denominator] = values!(T => self.squared::<T>());
        let mut length = (numerator / denominator).sqrt().to_f64();
        while length > 0.0 && self.is_within(length.next_down()) {
            length = length.next_down();
        }
        while !self.is_within(length) {
            length = length.next_up();
        }
        length
    }

    /// The distance between two disjoint triangles, rounded up, if it is at most a finite `limit`.
    pub fn shortest(a: &Triangle, b: &Triangle, limit: f64) -> Option<f64> {
        FeatureDistance::all(a, b).fold(None, |shortest: Option<f64>, features| {
            let limit = shortest.unwrap_or(limit);
            if features.is_within(limit) && features.is_real() { Some(min(limit, features.length())) } else { shortest }
        })
    }
}
