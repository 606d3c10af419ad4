//! The point of the true faces that is nearest to another.

use super::TrueFaces;
use super::chart::Chart;
use super::edge::Side;
use super::surface::{Foot, Surface, SurfaceRef, Uv};
use crate::math::{self, Aabb, Triangle, Vec3, max_abs, norm, pow2};
use crate::mesh::Mesh;
use crate::primitive::closest;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Face,
    /// With its unit tangent.
    Edge(Vec3),
    Vertex,
}

#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub distance: f64,
    pub point: Vec3,
    pub triangle: u32,
    pub feature: Feature,
    /// The surface's unit normal there, or the triangle's.
    pub normal: Vec3,
    /// For an edge or a vertex, the point of the triangles that stands for it.
    pub anchor: Vec3,
}

impl Nearest {
    /// For a point whose nearest point of a flat triangle is known.
    pub fn on_flat(point: &Vec3, nearest: Vec3, triangle: u32, corners: &Triangle) -> Self {
        let rounding = pow2(-44) * max_abs(&nearest) + pow2(-36) * Aabb::of_triangle(corners).longest_side();
        let mut sides = (0..3).filter_map(|k| {
            let tangent = math::unit(&(corners[(k + 1) % 3] - corners[k]))?;
            (norm(&tangent.cross(&(nearest - corners[k]))) <= rounding).then_some(tangent)
        });
        let normal = math::rough_normal(corners).unwrap_or_default();
        let feature = match (sides.next(), sides.next()) {
            (None, _) => Feature::Face,
            (Some(tangent), None) => Feature::Edge(tangent),
            _ => Feature::Vertex,
        };
        Self { distance: math::length(&(point - nearest)), point: nearest, triangle, feature, normal, anchor: nearest }
    }
}

impl TrueFaces<'_> {
    /// The nearest point of each part of a face that may be the nearest of all, best first. Only triangles that
    /// `count` take part.
    ///
    /// Corners and curves are off the surfaces by their mismatch. So they come after a face that is that much farther.
    pub fn nearest(self, mesh: &Mesh, point: &Vec3, counts: &dyn Fn(u32) -> bool) -> Result<Vec<Nearest>> {
        // Most points are on a face or just off it, and a short reach finds their triangle sooner.
        let flat = mesh.nearest(point, 2.0 * self.brep.deviation).or_else(|| mesh.nearest(point, f64::INFINITY));
        let Some(flat) = flat else { return Ok(Vec::new()) };
        let rounding = pow2(-44) * (max_abs(point) + mesh.bounds().magnitude());
        let reach = flat.distance + self.deviation(flat.index) + rounding;
        let over = counts(flat.index).then(|| self.straight_over(flat.index, point)).flatten();
        if let Some(over) = over.filter(|over| self.are_other_faces_beyond(over, point)) {
            return memory::collect([over]);
        }
        // No other point of that surface is nearer.
        let is_rival = |triangle: u32| over.is_none() || self.brep.face_of(triangle) != self.brep.face_of(flat.index);

        let mut triangles = Vec::new();
        mesh.visit_near_point(point, reach + self.brep.deviation, &mut |triangle| {
            if is_rival(triangle) && counts(triangle) {
                triangles.try_push(triangle)?;
            }
            Ok(reach + self.brep.deviation)
        })?;
        triangles.sort_unstable();
        let (mut found, mut last_foot) = (memory::collect(over)?, None);
        let rank = |near: &Nearest| {
            let slack = self.doubt(near.triangle).mismatch + rounding;
            near.distance
                + slack
                    * [0.0, 1.0, 2.0]
                        [usize::from(near.feature != Feature::Face) + usize::from(near.feature == Feature::Vertex)]
        };
        for triangle in triangles {
            let corners = self.topology.triangle(triangle);
            let (distance, on_flat) = closest::on_triangle(point, &corners);
            if distance > reach + self.deviation(triangle) {
                continue;
            }
            let mut offer = |near: Nearest| {
                found.try_push(near)?;
                let last = found.len() - 1;
                if rank(&near) < rank(&found[0]) {
                    found.swap(0, last);
                }
                Ok(())
            };
            match self.surface(triangle) {
                None => offer(Nearest::on_flat(point, on_flat, triangle, &corners))?,
                Some(_) => self.offer_nearest(triangle, point, &mut last_foot, &mut offer)?,
            }
        }
        Ok(found)
    }

    /// The foot of a point on a triangle's analytic surface, if that is in its part of the face.
    fn straight_over(self, triangle: u32, point: &Vec3) -> Option<Nearest> {
        let Some(Surface::Analytic(surface)) = self.surface(triangle) else { return None };
        let foot = surface.foot(point);
        let on_face = self.on_face(triangle, &self.chart(triangle), &foot)?;
        let distance = norm(&(point - on_face));
        Some(Nearest {
            distance,
            point: on_face,
            triangle,
            feature: Feature::Face,
            normal: foot.normal,
            anchor: on_face,
        })
    }

    /// Whether the boxes or the surfaces of a few analytic faces show that none is as near as `nearest`.
    fn are_other_faces_beyond(self, nearest: &Nearest, point: &Vec3) -> bool {
        let (own, around) = (self.reference(nearest.triangle).0, Aabb::of_point(point).grown(nearest.distance));
        let is_beyond = |reference: u32| match self.surface(reference) {
            Some(Surface::Analytic(surface)) => surface.height(point).abs() > nearest.distance,
            _ => false,
        };
        self.few_analytic_faces().is_some_and(|mut faces| {
            faces.all(|(reference, bounds)| reference == own || !bounds.meets(&around) || is_beyond(reference))
        })
    }

    /// `last_foot` is the one on the surface of a triangle before, which is often the same.
    fn offer_nearest(
        self,
        triangle: u32,
        point: &Vec3,
        last_foot: &mut Option<(u32, Foot)>,
        offer: &mut dyn FnMut(Nearest) -> Result<()>,
    ) -> Result<()> {
        let (chart, face) = (self.chart(triangle), self.brep.face_of(triangle));
        let is_spline = matches!(chart.surface, Some(SurfaceRef::Spline(_)));
        // A spline may fold back, and then has another foot for each fold.
        let is_same = |last: &(u32, Foot)| last.0 == face && (!is_spline || self.is_beside(&chart, &last.1.uv));
        let foot = last_foot.filter(is_same).map(|last| last.1).or_else(|| {
            // A search that fails is tried again from near each corner.
            let mut starts =
                [Vec3::repeat(1.0 / 3.0)].into_iter().chain((0..3).map(|k| Vec3::ith(k, 0.7).add_scalar(0.1)));
            starts.find_map(|weights| chart.surface?.foot(point, &chart.uv(&weights)))
        });
        *last_foot = foot.map(|foot| (face, foot));
        let at = |on_face: Vec3, feature, normal, anchor| Nearest {
            distance: norm(&(point - on_face)),
            point: on_face,
            triangle,
            feature,
            normal,
            anchor,
        };
        if let Some((on_face, normal)) =
            foot.and_then(|foot| Some((self.on_face(triangle, &chart, &foot)?, foot.normal)))
        {
            return offer(at(on_face, Feature::Face, normal, on_face));
        }
        for side in self.sides(triangle) {
            if let Some((on_edge, tangent, share)) = self.nearest_within(&chart, side, point) {
                let weights = side.weights(share);
                let normal = match chart.surface {
                    Some(SurfaceRef::Analytic(surface)) => surface.normal(&on_edge),
                    _ => chart.normal(&weights),
                };
                offer(at(
                    on_edge,
                    Feature::Edge(tangent),
                    normal,
                    chart.flat_point(&side.weights(share.clamp(0.125, 0.875))),
                ))?;
            }
        }
        let distances = chart.corners.map(|corner| (corner - point).norm_squared());
        let corner = (1..3).fold(0, |best, k| if distances[k] < distances[best] { k } else { best });
        let weights = Vec3::ith(corner, 1.0);
        offer(at(chart.corners[corner], Feature::Vertex, chart.normal(&weights), chart.corners[corner]))
    }

    /// Whether parameters are no farther from a triangle's than those are from each other.
    fn is_beside(self, chart: &Chart, uv: &Uv) -> bool {
        let [low, high] = chart.uv_bounds(&super::Piece::WHOLE);
        (0..2).all(|k| (2.0 * low[k] - high[k]..=2.0 * high[k] - low[k]).contains(&uv[k]))
    }

    /// A point of the surface, if it is in a triangle's part of the face.
    fn on_face(self, triangle: u32, chart: &Chart, foot: &Foot) -> Option<Vec3> {
        let is_in_lune = |side: &Side| {
            let (edge, share) = (&self.brep.edges[side.edge as usize], side.share(&chart.corners, &foot.point));
            (0.0..=1.0).contains(&share) && {
                let (on_edge, inset) = (edge.nearest(side, &foot.point, share), edge.inset(side, &foot.point, share));
                // Farther in, the point would be in the triangle, if the face is that wide at all.
                let base = edge.inset(side, &chart.point(&side.weights(share)), share).length;
                inset.length >= 0.0 && norm(&(on_edge.point - foot.point)) <= 1.25 * base + side.slack
            }
        };
        let cuts_off = |side: &Side| {
            let edge = &self.brep.edges[side.edge as usize];
            edge.cuts_off(side, &edge.inset(side, &foot.point, self.share(side, &foot.point)))
        };
        let in_lune =
            || self.sides(triangle).iter().filter(|side| side.lune > 0.0).any(is_in_lune).then_some(foot.point);
        chart.covered(foot).or_else(in_lune).filter(|_| !self.trims(triangle).any(cuts_off))
    }

    /// The nearest point of the edge along a side, its tangent, and how far along it is. `None` if that is an end.
    fn nearest_within(self, chart: &Chart, side: &Side, point: &Vec3) -> Option<(Vec3, Vec3, f64)> {
        let (start, end) = (chart.corners[side.corner], chart.corners[(side.corner + 1) % 3]);
        let share = side.share(&chart.corners, point);
        let Some(edge) = self.brep.edges.get(side.edge as usize) else {
            let tangent = math::unit(&(end - start)).filter(|_| (0.0..=1.0).contains(&share))?;
            return Some((start + (end - start) * share, tangent, share));
        };
        let nearest = edge.curve.nearest(point, side.parameter(share.clamp(0.0, 1.0)), side.parameters);
        let share = side.share(&chart.corners, &nearest.point);
        // The far half of a circle is no part of the side.
        let is_within = (0.0..=1.0).contains(&share) && (nearest.point - start).dot(&(nearest.point - end)) <= 0.0;
        (!nearest.is_at_limit && (is_within || side.parameters[0] != side.parameters[1])).then_some((
            nearest.point,
            nearest.tangent,
            share.clamp(0.0, 1.0),
        ))
    }
}
