//! From a point near a triangle to its true face.

use super::TrueFaces;
use crate::math::{Vec3, pow2};

impl TrueFaces<'_> {
    /// The nearest point of the edge that ends the face, if some weights in a triangle are on a side along one.
    pub fn onto_edge(self, triangle: u32, weights: &Vec3, point: &Vec3) -> Option<Vec3> {
        let side = self.sides(triangle).iter().find(|side| weights[(side.corner + 2) % 3] <= pow2(-30))?;
        let edge = self.brep.edges.get(side.edge as usize);
        Some(edge.map_or(*point, |edge| edge.nearest(side, point, weights[(side.corner + 1) % 3]).point))
    }

    /// The nearest point of a triangle's surface, near some weights in it.
    pub fn onto_surface(self, triangle: u32, weights: &Vec3, point: &Vec3) -> Vec3 {
        let chart = self.chart(triangle);
        chart.surface.and_then(|surface| surface.foot(point, &chart.uv(weights))).map_or(*point, |foot| foot.point)
    }
}
