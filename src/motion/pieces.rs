//! The first stop among the convex pieces of two shapes. A mesh's pieces are its triangles.
//!
//! Each pair of pieces is advanced by itself from time 0, so its stop does not depend on the tree or on the other
//! pairs.

use super::Moving;
use super::advance::{Piece, Pieces, Stop};
use super::limits::{Limits, least_overlap};
use crate::convex::Convex;
use crate::error::Result;
use crate::exact;
use crate::math::{Triangle, Vec3, max, min};
use crate::mesh::sweep::{self, Indexed};
use crate::mesh::{Mesh, Posed};
use crate::shape::Shape;
use crate::solid::Solid;

#[derive(Clone, Copy)]
pub struct First {
    pub stop: Stop,
    pub triangles: [Option<u32>; 2],
}

/// The earliest stop so far.
struct Race {
    /// Its time before it went back to rest or, if there is none yet, the time after which none is wanted.
    limit: f64,
    first: Option<First>,
}

impl Race {
    /// Tries two pieces that can be near only between `times`. Returns the new limit.
    fn enter(
        &mut self,
        (pieces, triangles): (Pieces, [Option<u32>; 2]),
        [start, end]: [f64; 2],
        limits: &Limits,
        is_real: &dyn Fn(&Stop) -> Result<bool>,
    ) -> Result<f64> {
        let (end, wide) = (min(end, self.limit), limits.at(limits.reach()));
        let is_whole = start == 0.0 && end == 1.0;
        if start <= end
            && (is_whole || pieces.advance([start, end], &wide, end)?.is_some())
            && let Some(stop) = pieces.advance([0.0, 1.0], limits, self.limit)?
            && self.first.is_none_or(|first| (stop.time, triangles) < (self.limit, first.triangles))
            && is_real(&stop)?
        {
            self.limit = stop.time;
            let stop = limits.rest.map_or(Ok(stop), |rest| pieces.entry(&stop, rest, limits))?;
            self.first = Some(First { stop, triangles });
        }
        Ok(self.limit)
    }

    fn among_triangles(
        &mut self,
        meshes: [sweep::Moving; 2],
        limits: &Limits,
        is_real: &dyn Fn(&Stop) -> Result<bool>,
    ) -> Result<()> {
        meshes[0].sweep(&meshes[1], limits.reach(), self.limit, &mut |[(i, a), (j, b)]: [Indexed; 2], times| {
            let (a, b) = (Convex::triangle(&a), Convex::triangle(&b));
            let pieces = Pieces([Piece::new(&a, meshes[0].motion), Piece::new(&b, meshes[1].motion)]);
            self.enter((pieces, [Some(i), Some(j)]), times, limits, is_real)
        })
    }

    /// Two parts with one outline can be pushed into each other with no pair of triangles overlapping at all. So a
    /// point that lies `depth` beneath the middle of a triangle, if it is truly that deep in its solid, stops a cast
    /// too.
    fn beneath_triangles(&mut self, meshes: [sweep::Moving; 2], side: usize, limits: &Limits) -> Result<()> {
        let sweep::Moving { mesh, motion, .. } = meshes[side];
        let (depth, facing) = (-limits.level, mesh.topology()?.facing);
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
        let mut race = Self { limit: self.limit, first: None };
        let rest = limits.rest.map(|rest| rest + depth);
        race.among_triangles(with_points, &Limits { rest, ..limits.at(0.0) }, &is_deep)?;
        if let Some(mut first) = race.first.filter(|_| self.first.is_none() || race.limit < self.limit) {
            // As the contact of the surface that it stands for.
            first.stop.contact.gap -= depth;
            first.stop.contact.point_a += first.stop.contact.normal * [depth, 0.0][side];
            (self.limit, self.first) = (race.limit, Some(first));
        }
        Ok(())
    }
}

/// The first stop by the time `limit`.
pub fn first_stop(shapes: [Moving; 2], limits: &Limits, limit: f64) -> Result<Option<First>> {
    let mut race = Race { limit, first: None };
    let mut mesh_and_convex = |mesh: &Mesh, convex: &Convex, side: usize| {
        let solid = Piece::new(convex, shapes[1 - side].motion);
        let (mesh, reach) = (sweep::Moving::new(mesh, shapes[side].motion), limits.reach());
        let reach = max(reach, 0.0) + convex.radius;
        mesh.sweep_box(&convex.bounds, shapes[1 - side].motion, reach, limit, &mut |(index, corners), times| {
            let (triangle, mut pieces, mut triangles) = (Convex::triangle(&corners), [solid; 2], [None; 2]);
            (pieces[side], triangles[side]) = (Piece::new(&triangle, mesh.motion), Some(index));
            race.enter((Pieces(pieces), triangles), times, limits, &|_| Ok(true))
        })
    };
    match shapes.map(|moving| moving.shape) {
        [Shape::Mesh(a), Shape::Convex(b)] => mesh_and_convex(a, &b.convex, 0)?,
        [Shape::Convex(a), Shape::Mesh(b)] => mesh_and_convex(b, &a.convex, 1)?,
        [Shape::Convex(a), Shape::Convex(b)] => {
            let pieces = Pieces([Piece::new(&a.convex, shapes[0].motion), Piece::new(&b.convex, shapes[1].motion)]);
            race.enter((pieces, [None; 2]), [0.0, 1.0], limits, &|_| Ok(true))?;
        }
        [Shape::Mesh(a), Shape::Mesh(b)] => {
            let meshes = [sweep::Moving::new(a, shapes[0].motion), sweep::Moving::new(b, shapes[1].motion)];
            race.among_triangles(meshes, limits, &|_| Ok(true))?;
            if limits.level < 0.0 {
                // Any solid is thicker than rounding, so one side will do for that.
                let sides = if -limits.level <= least_overlap(shapes) && a.topology()?.is_closed() { 1 } else { 2 };
                (0..sides).try_for_each(|side| race.beneath_triangles(meshes, side, limits))?;
            }
        }
    }
    Ok(race.first)
}
