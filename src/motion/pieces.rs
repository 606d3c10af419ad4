//! The first stop among the convex pieces of two shapes. A mesh's pieces are its triangles.
//!
//! Each pair of pieces is advanced by itself from time 0, so its stop does not depend on the tree or on the other
//! pairs.

use super::advance::{Piece, Pieces, Stop};
use super::limits::{Limits, least_overlap};
use super::{Moving, thrust};
use crate::convex::Convex;
use crate::error::Result;
use crate::exact;
use crate::math::{Triangle, Vec3, max, min};
use crate::mesh::Posed;
use crate::mesh::sweep::{self, Indexed};
use crate::shape::Shape;
use crate::solid::Solid;

#[derive(Clone, Copy)]
pub struct First {
    pub stop: Stop,
    pub triangles: [Option<u32>; 2],
}

/// A piece of each shape: a triangle of a mesh, or `None` for the whole of a convex shape.
type Entrant = [Option<Indexed>; 2];

fn indices(entrant: &Entrant) -> [Option<u32>; 2] {
    entrant.each_ref().map(|triangle| Some(triangle.as_ref()?.0))
}

/// The search for the earliest stop.
struct Race<'a> {
    shapes: [Moving<'a>; 2],
    /// `None` for a mesh.
    wholes: [Option<Piece<'a>>; 2],
    limits: &'a Limits,
    /// Whether a stop counts.
    is_real: &'a dyn Fn(&Stop) -> Result<bool>,
    /// The time of the leader or, if there is none yet, that after which none is wanted.
    limit: f64,
    leader: Option<(Stop, Entrant)>,
}

impl<'a> Race<'a> {
    fn new(shapes: [Moving<'a>; 2], limits: &'a Limits, limit: f64) -> Self {
        let wholes = shapes.map(|moving| Some(Piece::new(moving.shape.convex()?, moving.motion)));
        Self { shapes, wholes, limits, is_real: &|_| Ok(true), limit, leader: None }
    }

    fn with_pieces<T>(&self, [a, b]: &Entrant, work: impl FnOnce(Pieces) -> T) -> T {
        let convex = |(_, corners): &Indexed| Convex::triangle(corners);
        let triangles = [a.as_ref().map(convex), b.as_ref().map(convex)];
        let piece = |side: usize| match &triangles[side] {
            Some(triangle) => Piece::new(triangle, self.shapes[side].motion),
            None => self.wholes[side].expect("a mesh enters by its triangles"),
        };
        work(Pieces([piece(0), piece(1)]))
    }

    /// Tries two pieces that can be near only from `start` to `end`. Returns the new limit.
    fn enter(&mut self, entrant: Entrant, [start, end]: [f64; 2]) -> Result<f64> {
        let (end, wide) = (min(end, self.limit), self.limits.at(self.limits.reach()));
        let is_whole = start == 0.0 && end == 1.0;
        let advance = |pieces: Pieces| match is_whole || pieces.advance([start, end], &wide, end)?.is_some() {
            true => pieces.advance([0.0, 1.0], self.limits, self.limit),
            false => Ok(None),
        };
        if start <= end
            && let Some(stop) = self.with_pieces(&entrant, advance)?
            && self.leader.is_none_or(|(_, leader)| (stop.time, indices(&entrant)) < (self.limit, indices(&leader)))
            && (self.is_real)(&stop)?
        {
            (self.limit, self.leader) = (stop.time, Some((stop, entrant)));
        }
        Ok(self.limit)
    }

    /// Enters the triangles of the mesh `side` against the other shape.
    fn against_convex(&mut self, mesh: sweep::Moving, side: usize, convex: &Convex) -> Result<()> {
        let reach = max(self.limits.reach(), 0.0) + convex.radius;
        mesh.sweep_box(&convex.bounds, self.shapes[1 - side].motion, reach, self.limit, &mut |triangle, times| {
            let mut entrant = [None; 2];
            entrant[side] = Some(triangle);
            self.enter(entrant, times)
        })
    }

    fn among_triangles(&mut self, [a, b]: [sweep::Moving; 2]) -> Result<()> {
        a.sweep(&b, self.limits.reach(), self.limit, &mut |triangles, times| self.enter(triangles.map(Some), times))
    }

    /// The winner, which in a cast from contact has gone back to rest.
    fn finish(&self) -> Result<Option<First>> {
        let Some((stop, entrant)) = &self.leader else { return Ok(None) };
        let entry = |rest: f64| self.with_pieces(entrant, |pieces| pieces.entry(stop, rest, self.limits));
        Ok(Some(First { stop: self.limits.rest.map_or(Ok(*stop), entry)?, triangles: indices(entrant) }))
    }

    /// Two parts with one outline can be pushed into each other with no pair of triangles overlapping at all. So a
    /// point that lies `depth` beneath the middle of a triangle, if it is truly that deep in its solid, stops a cast
    /// too. Returns the first such stop by the time `limit`, after its time in the race.
    fn beneath_triangles(&self, meshes: [sweep::Moving; 2], side: usize, limit: f64) -> Result<Option<(f64, First)>> {
        let sweep::Moving { mesh, motion, .. } = meshes[side];
        let (depth, facing) = (-self.limits.level, mesh.topology()?.facing);
        let beneath = |[a, b, c]: &Triangle| {
            a + ((b - a) + (c - a)) / 3.0 - exact::unit_normal(a, b, c).unwrap_or_default() * (facing * depth)
        };
        let is_deep = |stop: &Stop| {
            let point: Vec3 = [stop.contact.point_a, stop.contact.point_b()][side];
            let found = Solid::new(Posed { mesh, pose: &motion.at(stop.time) })?.depth_at(&point);
            Ok(found.is_some_and(|found| found.0 >= 0.9 * depth))
        };
        let mut with_points = meshes;
        with_points[side].stand_in = Some((&beneath, 1.001 * depth));
        let limits = Limits { rest: self.limits.rest.map(|rest| rest + depth), ..self.limits.at(0.0) };
        let mut race = Race { is_real: &is_deep, ..Race::new(self.shapes, &limits, limit) };
        race.among_triangles(with_points)?;
        Ok(race.finish()?.map(|mut first| {
            // As the contact of the surface that it stands for.
            first.stop.contact.gap -= depth;
            first.stop.contact.point_a += first.stop.contact.normal * [depth, 0.0][side];
            (race.limit, first)
        }))
    }
}

/// The first stop by the time `limit`.
pub fn first_stop(shapes: [Moving; 2], limits: &Limits, limit: f64) -> Result<Option<First>> {
    let mut race = Race::new(shapes, limits, limit);
    let moving = |mesh, side: usize| sweep::Moving::new(mesh, shapes[side].motion);
    let mut beneath: Option<(f64, First)> = None;
    match shapes.map(|moving| moving.shape) {
        [Shape::Mesh(a), Shape::Convex(b)] => race.against_convex(moving(a, 0), 0, &b.convex)?,
        [Shape::Convex(a), Shape::Mesh(b)] => race.against_convex(moving(b, 1), 1, &a.convex)?,
        [Shape::Convex(_), Shape::Convex(_)] => _ = race.enter([None; 2], [0.0, 1.0])?,
        [Shape::Mesh(a), Shape::Mesh(b)] if thrust::rules_out_stop(shapes, [a, b], limits)? => {}
        [Shape::Mesh(a), Shape::Mesh(b)] => {
            let meshes = [moving(a, 0), moving(b, 1)];
            race.among_triangles(meshes)?;
            if limits.level < 0.0 {
                // Any solid is thicker than rounding, so one side will do for that.
                let sides = if -limits.level <= least_overlap(shapes) && a.topology()?.is_closed() { 1 } else { 2 };
                for side in 0..sides {
                    let to_beat = beneath.map(|found| found.0).or(race.leader.map(|leader| leader.0.time));
                    let found = race.beneath_triangles(meshes, side, to_beat.unwrap_or(limit))?;
                    beneath = found.filter(|found| to_beat.is_none_or(|time| found.0 < time)).or(beneath);
                }
            }
        }
    }
    beneath.map_or_else(|| race.finish(), |found| Ok(Some(found.1)))
}
