//! The earliest impact among the convex pieces of two shapes: a mesh's triangles, or the whole of a convex shape.
//!
//! Each pair of pieces is advanced by itself from time 0, so its time of impact does not depend on the tree or on the
//! other pairs.

use super::conservative_advancement::{MovingConvex, MovingConvexPair, TimeOfImpact};
use super::tolerances::{CastTolerances, least_overlap};
use super::{Moving, spin_plane};
use crate::convex::Convex;
use crate::exact;
use crate::math::{Triangle, Vec3, centroid, max, min};
use crate::mesh::shape_cast::{self, Indexed};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::Shape;
use crate::solid::PosedSolidMesh;

#[derive(Clone, Copy)]
pub struct EarliestImpact {
    pub toi: TimeOfImpact,
    pub triangles: [Option<u32>; 2],
}

/// A piece of each shape: a triangle of a mesh, or `None` for the whole of a convex shape.
type PiecePair = [Option<Indexed>; 2];

fn indices(pair: &PiecePair) -> [Option<u32>; 2] {
    pair.each_ref().map(|triangle| Some(triangle.as_ref()?.0))
}

/// The search for the earliest impact.
struct EarliestImpactSearch<'a> {
    shapes: [Moving<'a>; 2],
    /// Each convex shape as one piece. `None` for a mesh.
    wholes: [Option<MovingConvex<'a>>; 2],
    tolerances: &'a CastTolerances,
    /// Whether an impact counts.
    is_real: &'a dyn Fn(&TimeOfImpact) -> Result<bool>,
    /// The time of the best impact or, if there is none yet, the time after which none is wanted.
    limit: f64,
    best: Option<(TimeOfImpact, PiecePair)>,
    context: &'a Context<'a>,
}

impl<'a> EarliestImpactSearch<'a> {
    fn new(shapes: [Moving<'a>; 2], tolerances: &'a CastTolerances, limit: f64, context: &'a Context<'a>) -> Self {
        let wholes = shapes.map(|moving| Some(MovingConvex::new(moving.shape.convex()?, moving.motion)));
        Self { shapes, wholes, tolerances, is_real: &|_| Ok(true), limit, best: None, context }
    }

    fn with_pieces<T>(&self, [a, b]: &PiecePair, work: impl FnOnce(MovingConvexPair) -> T) -> T {
        let convex = |(_, corners): &Indexed| Convex::triangle(corners);
        let triangles = [a.as_ref().map(convex), b.as_ref().map(convex)];
        let piece = |side: usize| match &triangles[side] {
            Some(triangle) => MovingConvex::new(triangle, self.shapes[side].motion),
            None => self.wholes[side].expect("a mesh enters by its triangles"),
        };
        work(MovingConvexPair { pieces: [piece(0), piece(1)], context: self.context })
    }

    /// Tries two pieces that can be near only from `start` to `end`. Returns the new limit.
    fn try_pair(&mut self, pair: PiecePair, [start, end]: [f64; 2]) -> Result<f64> {
        let (end, wide) = (min(end, self.limit), self.tolerances.at(self.tolerances.max_distance()));
        let is_whole = start == 0.0 && end == 1.0;
        let advance = |pieces: MovingConvexPair| {
            if is_whole || pieces.advance([start, end], &wide, end)?.is_some() {
                pieces.advance([0.0, 1.0], self.tolerances, self.limit)
            } else {
                Ok(None)
            }
        };
        if start <= end
            && let Some(toi) = self.with_pieces(&pair, advance)?
            && self.best.is_none_or(|(_, best)| (toi.time, indices(&pair)) < (self.limit, indices(&best)))
            && (self.is_real)(&toi)?
        {
            (self.limit, self.best) = (toi.time, Some((toi, pair)));
        }
        Ok(self.limit)
    }

    /// Tries the triangles of the mesh `side` against the other shape.
    fn against_convex(&mut self, mesh: shape_cast::MovingMesh, side: usize, convex: &Convex) -> Result<()> {
        let max_distance = max(self.tolerances.max_distance(), 0.0) + convex.radius;
        mesh.cast_against_box(
            &convex.bounds,
            self.shapes[1 - side].motion,
            max_distance,
            self.limit,
            &mut |triangle, times| {
                let mut pair = [None; 2];
                pair[side] = Some(triangle);
                self.try_pair(pair, times)
            },
        )
    }

    fn among_triangles(&mut self, [a, b]: [shape_cast::MovingMesh; 2]) -> Result<()> {
        a.cast_against_mesh(&b, self.tolerances.max_distance(), self.limit, self.context, &mut |triangles, times| {
            self.try_pair(triangles.map(Some), times)
        })
    }

    /// The earliest impact. For a cast from contact, its time is moved back to when the gap last fell to `resting_gap`.
    fn finish(&self) -> Result<Option<EarliestImpact>> {
        let Some((toi, pair)) = &self.best else { return Ok(None) };
        let entry = |resting_gap: f64| self.with_pieces(pair, |pieces| pieces.entry(toi, resting_gap, self.tolerances));
        Ok(Some(EarliestImpact { toi: self.tolerances.resting_gap.map_or(Ok(*toi), entry)?, triangles: indices(pair) }))
    }

    /// Casts interior points of the mesh `side`. Two parts with one outline can be pushed into each other with no pair
    /// of triangles overlapping at all. So a point that lies `depth` beneath the centre of a triangle, if it is truly
    /// that deep in its solid, stops a cast too. Returns the first such impact by the time `limit`, with its time
    /// before it was moved back to the resting gap.
    fn cast_interior_points(
        &self,
        meshes: [shape_cast::MovingMesh; 2],
        side: usize,
        limit: f64,
    ) -> Result<Option<(f64, EarliestImpact)>> {
        let (mesh, motion) = (self.shapes[side].shape.surface()?, meshes[side].motion);
        let (depth, solid) = (-self.tolerances.target_gap, mesh.solid(self.context)?);
        let beneath = |index: u32, triangle @ [a, b, c]: &Triangle| {
            centroid(triangle)
                - exact::unit_normal(a, b, c).unwrap_or_default() * (1f64.copysign(solid.facing(index)) * depth)
        };
        let is_deep = |stop: &TimeOfImpact| {
            let point: Vec3 = [stop.contact.point_a, stop.contact.point_b()][side];
            let found = PosedSolidMesh::new(mesh, &motion.at(stop.time), self.context)?.depth_at(&point)?;
            Ok(found.is_some_and(|found| found.0 >= 0.9 * depth))
        };
        let mut with_points = meshes;
        with_points[side].proxy_point = Some((&beneath, 1.001 * depth));
        let tolerances = CastTolerances {
            resting_gap: self.tolerances.resting_gap.map(|resting_gap| resting_gap + depth),
            ..self.tolerances.at(0.0)
        };
        let mut search = EarliestImpactSearch {
            is_real: &is_deep,
            ..EarliestImpactSearch::new(self.shapes, &tolerances, limit, self.context)
        };
        search.among_triangles(with_points)?;
        Ok(search.finish()?.map(|mut first| {
            // Report it as the contact of the surface above the point.
            first.toi.contact.gap -= depth;
            first.toi.contact.point_a += first.toi.contact.normal * [depth, 0.0][side];
            (search.limit, first)
        }))
    }
}

/// The earliest impact by the time `limit`.
pub fn earliest_impact(
    shapes: [Moving; 2],
    tolerances: &CastTolerances,
    limit: f64,
    context: &Context,
) -> Result<Option<EarliestImpact>> {
    let mut search = EarliestImpactSearch::new(shapes, tolerances, limit, context);
    let moving = |mesh, side: usize| shape_cast::MovingMesh::new(mesh, shapes[side].motion);
    let mut beneath: Option<(f64, EarliestImpact)> = None;
    match shapes.map(|moving| moving.shape) {
        [Shape::Mesh(a), Shape::Convex(b)] => search.against_convex(moving(a, 0), 0, &b.convex)?,
        [Shape::Convex(a), Shape::Mesh(b)] => search.against_convex(moving(b, 1), 1, &a.convex)?,
        [Shape::Convex(_), Shape::Convex(_)] => _ = search.try_pair([None; 2], [0.0, 1.0])?,
        [Shape::Mesh(a), Shape::Mesh(b)]
            if spin_plane::is_separated_along_spin_axis(shapes, [a, b], tolerances, context)? => {}
        [Shape::Mesh(a), Shape::Mesh(b)] => {
            let meshes = [moving(a, 0), moving(b, 1)];
            search.among_triangles(meshes)?;
            if tolerances.target_gap < 0.0 {
                // Any solid is thicker than rounding, so one side will do for that.
                let sides = if -tolerances.target_gap <= least_overlap(shapes) && a.solid(context)?.is_closed() {
                    1
                } else {
                    2
                };
                for side in 0..sides {
                    let to_beat = beneath.map(|found| found.0).or(search.best.map(|best| best.0.time));
                    let found = search.cast_interior_points(meshes, side, to_beat.unwrap_or(limit))?;
                    beneath = found.filter(|found| to_beat.is_none_or(|time| found.0 < time)).or(beneath);
                }
            }
        }
    }
    beneath.map_or_else(|| search.finish(), |found| Ok(Some(found.1)))
}
