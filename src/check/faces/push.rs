//! Upper bounds on the depth of a piece. If a move of at most some length takes it out of the other solid, no point
//! of it is deeper than that.
//!
//! Any smooth move will do, so how one is chosen has no bearing on the proof: the moved patch is clear of all faces,
//! and one of its points is outside.

use super::probe::{Guide, Near, Probe, Subject};
use crate::brep::field::{INNER_NODE, NODES};
use crate::brep::{Analytic, Piece, SurfaceRef};
use crate::math::{Aabb, Vec3, max, min, norm};
use crate::primitive::half_spaces::Planes;
use crate::runtime::error::Result;
use crate::solid::TrueSolid;
use arrayvec::ArrayVec;

/// The most surfaces that one move gets above.
const MAX_WALLS: usize = 4;

/// The most faces in the way that are weighed as the next wall.
const MAX_OBSTACLES: usize = 12;

/// A patch that is clear of all faces by this share of the accuracy is on the same side as the points within half that
/// distance. It is at least 2^-45 of the coordinates, so the other half covers rounding.
const CLEAR: f64 = 1.0 / 16.0;

/// A surface of the other solid that a move is to get above.
struct Wall {
    /// One of its triangles.
    triangle: u32,
    /// How far the subject may be below it.
    depth: f64,
    /// Outward, at the subject's nodes.
    normals: [Vec3; NODES],
    is_flat: bool,
}

/// How a piece has been moved. The next piece is often moved the same way.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// Above the surface of this triangle, and perhaps others. With none, it was outside already.
    Above(Option<u32>),
    /// Along its own normal, times this sign.
    Along(f64),
}

impl Way {
    pub fn is_like(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Above(_), Self::Above(_)))
    }
}

/// A move that works.
pub struct Escape {
    pub way: Way,
    /// Its length, and by how much the faces there may be off.
    pub bound: f64,
    /// How far the piece may be below the first wall.
    pub depth: f64,
}

/// How far a triangle's part of its face may fail to meet its neighbours'.
pub fn slack(solid: &TrueSolid, triangle: u32) -> f64 {
    let doubt = solid.faces.doubt(triangle);
    2.0 * doubt.mismatch + if solid.faces.brep.is_plain() { 0.0 } else { doubt.deflection }
}

/// What is in the way of a moved patch.
enum Outcome {
    /// With how far the faces that it passes may be off.
    Free(f64),
    Blocked(ArrayVec<u32, MAX_OBSTACLES>),
}

pub struct Push<'a> {
    probe: &'a Probe<'a>,
    piece: &'a Piece,
    subject: &'a mut Subject,
    /// The longest move, but for the slack of the faces.
    reach: f64,
    /// The part of that which is beyond the best depth so far.
    margin: f64,
    /// Whether the first wall has failed only because the bound on a piece this large is too loose.
    pub is_coarse: bool,
}

impl<'a> Push<'a> {
    /// `depth` is the best so far.
    pub fn new(probe: &'a Probe<'a>, piece: &'a Piece, subject: &'a mut Subject, depth: f64, reach: f64) -> Self {
        Self { probe, piece, subject, reach, margin: reach - depth, is_coarse: false }
    }

    pub fn escape(&mut self, way: Way) -> Result<Option<Escape>> {
        match way {
            Way::Above(wall) => self.above_walls(wall),
            Way::Along(sign) => self.along_normal(sign),
        }
    }

    fn own_slack(&self) -> f64 {
        slack(self.probe.own, self.piece.triangle)
    }

    /// Where a face lies on an edge of the other solid, only its own surface passes between them.
    fn along_normal(&mut self, sign: f64) -> Result<Option<Escape>> {
        let (probe, length) = (self.probe, self.reach + self.own_slack());
        let facing = probe.own.facing(self.piece.triangle)?;
        let scale = sign * length * if facing == 0.0 { 1.0 } else { facing };
        let shifts = probe.own.faces.normals(self.piece).map(|normal| probe.to_other.rotation * normal * scale);
        Ok(match self.try_move(&mut self.moved(&shifts)?, &[], true)? {
            Outcome::Free(doubt) => Some(Escape { way: Way::Along(sign), bound: length + doubt, depth: length }),
            Outcome::Blocked(_) => None,
        })
    }

    fn wall(&mut self, triangle: u32, is_first: bool) -> Result<Option<Wall>> {
        let (facing, gauge) = (self.probe.other.facing(triangle)?, self.probe.gauge(triangle));
        let reach = self.reach + self.own_slack() + slack(self.probe.other, triangle);
        let (Some(gauge), Some((patch, heights))) = (gauge, self.probe.heights(self.subject, triangle)?) else {
            return Ok(None);
        };
        let at_nodes = -patch.least_at_nodes(&heights.field, facing);
        if facing == 0.0 || at_nodes >= reach {
            return Ok(None);
        }
        let mut depth = -heights.least(patch, facing, f64::INFINITY);
        if depth > reach - self.margin / 2.0 {
            depth = min(depth, -self.probe.least_by_spine(self.subject, triangle, facing, -reach)?);
        }

        if depth >= reach {
            self.is_coarse |= is_first && at_nodes <= self.reach - self.margin / 2.0;
            return Ok(None);
        }
        let Some((patch, heights)) = self.probe.heights(self.subject, triangle)? else { return Ok(None) };
        let mut normals = gauge.normals(patch, heights, facing).map(|normal| normal * facing);
        let lowest = (0..NODES)
            .fold(0, |low, node| if facing * (heights.field[node] - heights.field[low]) < 0.0 { node } else { low });
        let is_flat = matches!(gauge.surface, SurfaceRef::Analytic(Analytic::Plane(_)));
        // Around an axis the normals are not smooth.
        if normals.iter().any(|normal| normal.dot(&normals[lowest]) < 0.5) {
            normals = [normals[lowest]; NODES];
        }
        Ok(Some(Wall { triangle, depth, normals, is_flat }))
    }

    /// Adds the faces that are in the way one by one, the shallowest first.
    fn above_walls(&mut self, first: Option<u32>) -> Result<Option<Escape>> {
        let mut walls = ArrayVec::<Wall, MAX_WALLS>::new();
        walls.extend(
            first.map(|first| self.wall(first, true)).transpose()?.flatten().filter(|wall| wall.depth > -self.margin),
        );
        if self.is_coarse {
            return Ok(None);
        }
        let mut shifts = self.shifts(&walls);
        if shifts.is_none() {
            walls.clear();
        }
        loop {
            let current = shifts.unwrap_or([Vec3::zeros(); NODES]);
            let mut moved = self.moved(&current)?;
            let mut outcome = self.try_move(&mut moved, &walls, false)?;
            if let Outcome::Blocked(obstacles) = &outcome {
                shifts = self.add_wall(&mut walls, obstacles)?;
                if shifts.is_some() {
                    continue;
                }
                outcome = self.try_move(&mut moved, &walls, true)?;
            }
            return Ok(match outcome {
                Outcome::Free(doubt) => Some(Escape {
                    way: Way::Above(walls.first().map(|wall| wall.triangle)),
                    bound: current.iter().map(norm).fold(0.0, max) + doubt,
                    depth: walls.first().map_or(0.0, |wall| wall.depth),
                }),
                Outcome::Blocked(_) => None,
            });
        }
    }

    /// Returns the new move, unless no obstacle can be got above.
    fn add_wall(&mut self, walls: &mut ArrayVec<Wall, MAX_WALLS>, obstacles: &[u32]) -> Result<Option<[Vec3; NODES]>> {
        let (faces, mut best) = (self.probe.other.faces, None::<(Wall, [Vec3; NODES])>);
        for &triangle in obstacles.iter().take(if walls.is_full() { 0 } else { MAX_OBSTACLES }) {
            if walls.iter().any(|wall| faces.reference(wall.triangle).0 == faces.reference(triangle).0) {
                continue;
            }
            if let Some(wall) =
                self.wall(triangle, false)?.filter(|wall| best.as_ref().is_none_or(|best| wall.depth < best.0.depth))
            {
                walls.push(wall);
                let shifts = self.shifts(walls);
                best = walls.pop().zip(shifts).or(best);
            }
        }
        Ok(best.map(|(wall, shifts)| {
            walls.push(wall);
            shifts
        }))
    }

    /// At each node, the shortest move that gets well above all walls. `None` if that is too long.
    fn shifts(&self, walls: &[Wall]) -> Option<[Vec3; NODES]> {
        let of_walls = walls.iter().map(|wall| slack(self.probe.other, wall.triangle)).fold(0.0, max);
        let reach = self.reach + self.own_slack() + of_walls;
        let at = |node: usize, spare: f64| match walls {
            [] => Some(Vec3::zeros()),
            [wall] => Some(wall.normals[node] * max(wall.depth + spare, 0.0)),
            _ => {
                let mut planes = Planes::default();
                walls.iter().for_each(|wall| planes.add(wall.normals[node], wall.depth + spare));
                planes.nearest(&Vec3::zeros())
            }
        };
        let left = reach - norm(&at(INNER_NODE, 0.0)?);
        let is_uniform = walls.iter().all(|wall| wall.is_flat);
        let with_spare = |spare: f64| {
            let mut shifts = [at(0, spare)?; NODES];
            for node in 1..if is_uniform { 0 } else { NODES } {
                shifts[node] = at(node, spare)?;
            }
            shifts.iter().all(|shift| shift.norm_squared() <= reach * reach).then_some(shifts)
        };
        // Room to spare lets coarse patches pass, but in a slot there is little.
        let spares = [left * if walls.len() == 1 { 0.875 } else { 0.5 }, min(left, self.margin) / 8.0];
        spares.into_iter().filter(|&spare| spare > 0.0).find_map(with_spare)
    }

    fn clearance(&self) -> f64 {
        CLEAR * max(self.margin, self.probe.least_accuracy)
    }

    /// The subject once it has moved, and the triangles that are then near it.
    #[inline(always)]
    fn moved(&self, shifts: &[Vec3; NODES]) -> Result<(Subject, Vec<Near>)> {
        let mut moved = (self.subject.displaced(shifts), Vec::new());
        moved.1 = self.probe.near(&mut moved.0, self.clearance())?;
        Ok(moved)
    }

    /// Unless it `is_last`, it does not split the other solid's pieces, and lists more than one obstacle.
    fn try_move(&self, (moved, near): &mut (Subject, Vec<Near>), walls: &[Wall], is_last: bool) -> Result<Outcome> {
        let (probe, own_slack) = (self.probe, self.own_slack());
        let (mut guides, mut obstacles) = (ArrayVec::<Guide, { MAX_WALLS + 1 }>::new(), ArrayVec::new());
        let of_faces =
            |triangle: u32| probe.other.faces.doubt(triangle).tolerance + probe.other.faces.doubt(triangle).deflection;
        let mut doubt = walls.iter().map(|wall| of_faces(wall.triangle)).fold(0.0, max);
        for wall in walls.iter().take(near.len() * MAX_WALLS) {
            guides.extend(
                probe.gauge(wall.triangle).zip(probe.heights(moved, wall.triangle)?.map(|found| found.1.clone())),
            );
        }
        if walls.is_empty() && !near.is_empty() {
            guides.extend(probe.guide(probe.own_gauge(self.piece.triangle), moved)?);
        }
        for other in near.iter() {
            let is_listed =
                |&known: &u32| probe.other.faces.reference(known).0 == probe.other.faces.reference(other.triangle).0;
            let need = -own_slack - slack(probe.other, other.triangle);
            if other.gap > need || obstacles.iter().any(is_listed) || probe.other.facing(other.triangle)? == 0.0 {
                continue;
            }
            let gap = probe.gap(moved, other.triangle, need, &mut guides, is_last)?;
            if gap > need {
                doubt = max(doubt, of_faces(other.triangle) + max(-gap, 0.0));
            } else if obstacles.try_push(other.triangle).is_err() || is_last {
                break;
            }
        }
        let (true, Some(node)) = (obstacles.is_empty(), moved.patch.inner_node()) else {
            return Ok(Outcome::Blocked(obstacles));
        };
        let (point, corners) = (moved.patch.points[node], moved.patch.corners());
        let is_on_one_side = near.is_empty() && !moved.patch.is_trimmed() && probe.other.solid.solid.is_closed();
        let is_outside = !probe.other.bounds().meets(&Aabb::of_point(&point))
            || is_on_one_side && probe.outside.borrow().has_near(&corners, self.clearance() / 2.0);
        match if is_outside { None } else { probe.locate(point, None)?.map(|sample| sample.location) } {
            Some(at) if at.depth() > own_slack + slack(probe.other, at.nearest.triangle) => {
                obstacles.push(at.nearest.triangle);
                return Ok(Outcome::Blocked(obstacles));
            }
            at if is_on_one_side && at.is_none_or(|at| !at.is_inside) => probe.outside.borrow_mut().add(&corners)?,
            _ => {}
        }
        Ok(Outcome::Free(doubt))
    }
}
