//! The volume and the centroid of a closed chain, by the divergence theorem.

use super::chain::Facet;
use super::cut::Part;
use crate::math::{Aabb, ROUNDOFF, Triangle, Vec3, max_abs, norm, pow2};

/// Sums over triangles, measured from a point among them.
#[derive(Clone, Copy)]
pub struct Mass {
    origin: Vec3,
    /// Six times the volume, and what rounding has taken from that sum.
    sixfold: [f64; 2],
    /// 24 times the first moment.
    moment: Vec3,
    pub area: f64,
    /// The sum of the products of the terms' three lengths, which their rounding is in proportion to.
    terms: f64,
}

impl Mass {
    pub fn around(bounds: &Aabb) -> Self {
        let origin = if bounds.is_empty() { Vec3::zeros() } else { bounds.centre() };
        Self { origin, sixfold: [0.0; 2], moment: Vec3::zeros(), area: 0.0, terms: 0.0 }
    }

    pub fn of<'a>(facets: impl Iterator<Item = &'a Facet> + Clone) -> Self {
        let mut mass = Self::around(&Facet::bounds(facets.clone()));
        for facet in facets {
            mass.area += norm(&mass.add_cone(&facet.corners, facet.weight.into())) / 2.0;
        }
        mass
    }

    /// Returns the part's area.
    pub fn add(&mut self, part: &Part) -> f64 {
        let Some(apex) = part.outline.first().map(|segment| segment.ends[0]) else { return 0.0 };
        let mut normal = Vec3::zeros();
        for segment in part.outline.iter().filter(|segment| !segment.ends.contains(&apex)) {
            normal += self.add_cone(&[apex, segment.ends[0], segment.ends[1]], part.weight * segment.count);
        }
        self.area += norm(&normal) / 2.0;
        norm(&normal) / 2.0
    }

    /// Adds the tetrahedron from the origin to a triangle. Returns twice the triangle's vector area.
    #[inline]
    fn add_cone(&mut self, [a, b, c]: &Triangle, weight: i32) -> Vec3 {
        let (first, u, v) = (a - self.origin, b - a, c - a);
        let normal = u.cross(&v) * f64::from(weight);
        self.terms += f64::from(weight.abs()) * max_abs(&first) * max_abs(&u) * max_abs(&v);
        self.add_sixfold(first.dot(&normal), &(first * 3.0 + u + v));
        normal
    }

    /// Adds sums from the same origin.
    pub fn merge(&mut self, other: &Self) {
        self.add_sixfold(other.sixfold[0], &Vec3::zeros());
        self.sixfold[1] += other.sixfold[1];
        (self.moment, self.area, self.terms) =
            (self.moment + other.moment, self.area + other.area, self.terms + other.terms);
    }

    /// Adds a volume that is about a point.
    pub fn add_volume(&mut self, volume: f64, centroid: &Vec3) {
        self.add_sixfold(6.0 * volume, &((centroid - self.origin) * 4.0));
    }

    #[inline]
    fn add_sixfold(&mut self, term: f64, corner_sum: &Vec3) {
        // Knuth's two-sum, so that the error does not grow with the number of terms.
        let [sum, lost] = self.sixfold;
        let (next, taken) = (sum + term, (sum + term) - sum);
        self.sixfold = [next, lost + ((sum - (next - taken)) + (term - taken))];
        self.moment += corner_sum * term;
    }

    pub fn volume(&self) -> f64 {
        (self.sixfold[0] + self.sixfold[1]) / 6.0
    }

    /// For a volume that is not zero.
    pub fn centroid(&self) -> Vec3 {
        self.origin + self.moment / (24.0 * self.volume())
    }

    /// A bound on the error of the volume, for operands whose coordinates are at most `magnitude`.
    ///
    /// A term errs by `49 u` of its product of lengths, and is divided by 6. A point of an outline is off each of its
    /// two planes by a few roundings of a coordinate, and so is a face that was flush before it was posed. 128 of them
    /// over all the area also cover a part that has just escaped.
    pub fn error(&self, magnitude: f64) -> f64 {
        9.0 * ROUNDOFF * self.terms + pow2(-46) * magnitude * self.area
    }
}
