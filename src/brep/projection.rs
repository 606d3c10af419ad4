//! From a point near a triangle to its true face.

use super::TrueFaces;
use super::surface::{Analytic, Foot, SurfaceRef};
use crate::math::{Vec3, pow2};

/// The cosine of two normals that are about 15 degrees apart.
const ALIKE: f64 = 31.0 / 32.0;

impl TrueFaces<'_> {
    /// The nearest point of the edge that ends the face, if some weights in a triangle are on a side along one.
    pub fn onto_edge(self, triangle: u32, weights: &Vec3, point: &Vec3) -> Option<Vec3> {
        let side = self.sides(triangle).iter().find(|side| weights[(side.corner + 2) % 3] <= pow2(-30))?;
        let edge = self.brep.edges.get(side.edge as usize);
        Some(edge.map_or(*point, |edge| edge.nearest(side, point, weights[(side.corner + 1) % 3]).point))
    }

    /// The point of a triangle's surface above the middle of a chord, whose ends are near some weights in it.
    pub fn onto_surface(self, triangle: u32, ends: &[Vec3; 2], middle: &Vec3) -> Vec3 {
        let (chart, weights) = (self.chart(triangle), (ends[0] + ends[1]) / 2.0);
        let foot = |point: &Vec3| chart.surface?.foot(point, &chart.uv(&weights));
        // A chord of a small fillet may sag by more than the fillet's radius, and is then nearest to the wrong side of
        // it. So it is first lifted by the sag of the chart.
        let is_astray = |nearest: &Foot| match chart.surface {
            Some(SurfaceRef::Analytic(surface)) => matches!(surface, Analytic::Torus { .. }),
            _ => nearest.normal.dot(&chart.normal(&weights)) < ALIKE,
        };
        let lifted = || middle + chart.point(&weights) - (chart.point(&ends[0]) + chart.point(&ends[1])) / 2.0;
        foot(middle)
            .filter(|nearest| !is_astray(nearest))
            .or_else(|| foot(&lifted()))
            .map_or(*middle, |foot| foot.point)
    }
}
