//! Casts from contact. How two shapes start decides how near they may come: their footing.

use super::MovingPair;
use super::cast::CastOptions;
use super::deeper::Clashing;
use super::earliest_impact::Search;
use super::impact::{self, Impact};
use super::soundings::Material;
use super::tolerances::{CastTolerances, least_gap_tolerance, least_overlap};
use crate::check::{self, CheckOptions, ClashKind};
use crate::convex::pair;
use crate::exact;
use crate::math::{Pose, Triangle, Vec3, centroid, max, min};
use crate::mesh::Separation;
use crate::query;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::shape::{PosedShape, PosedShapeKind, directions};

/// The fraction of the margin that a slide may dip into, as it does over a floor that is not quite flat.
const DIP: f64 = 1.0 / 64.0;

/// A shape is in a room if no more than this fraction of its thickness sticks out.
const IN_ROOM: f64 = 1.0 / 16.0;

/// A shape that is sunk by no more than this fraction of its thickness rests on a body, and passes on to its neighbour.
const RESTING: f64 = 1.0 / 64.0;

/// A cast that tells a seam from a wall looks ahead by this many times the depth in question.
const LOOK_AHEAD: f64 = 64.0;

/// How far two shapes are in each other, where that is more than a cast allows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sunk {
    pub depth: f64,
    /// A point of each, that far apart.
    pub points: [Vec3; 2],
    /// The way out for B, of unit length.
    pub normal: Vec3,
}

#[derive(Clone, Copy)]
pub struct Footing {
    /// The gap that the shapes may stay at, which is at most the margin, and that at which they are stopped.
    resting_gap: f64,
    target_gap: f64,
    /// The overlap that is allowed where they touch.
    allowed: f64,
    /// A mesh that the other shape is inside of.
    room: Option<usize>,
    pub sunk: Option<Sunk>,
    clashing: Option<Clashing>,
    /// A check with this tolerance finds a clash only where they are too deep.
    tolerance: f64,
    /// Whether they start within the margin.
    pub is_near: bool,
}

impl Footing {
    pub fn new(pair: MovingPair, options: &CastOptions, context: &Context) -> Result<Self> {
        let (margin, tolerance, least) = (options.margin, options.from_contact.unwrap_or(0.0), least_overlap(pair));
        let closest = pair.closest(0.0, margin, context)?;
        let resting_gap = closest.map_or(margin, |closest| closest.distance);
        let allowed = max(tolerance, least) + pair.deflection();
        // The tolerance is measured from the margin, and not from the start, or each cast would grant it anew.
        let nearest = min(margin - max(DIP * margin, tolerance), resting_gap - least);
        let target_gap = if nearest >= least { nearest } else { -allowed };
        let (room, sunk, clashing, is_near) = (None, None, None, closest.is_some());
        let tolerance = max(tolerance, least);
        let mut footing = Self { resting_gap, target_gap, allowed, room, sunk, clashing, tolerance, is_near };

        let poses = pair.motion.at(0.0);
        let shapes = pair.posed(&poses);
        // A flat convex shape overlaps no triangle by anything, so only the check can tell when it enters a solid.
        let is_flat = |side: usize| {
            pair.shapes[side].mesh().is_none()
                && pair.shapes[1 - side].mesh().is_some()
                && pair.shapes[side].unposed_bounds().thickness() <= least
        };
        let is_checked = options.takes_solids
            && target_gap < 0.0
            && (is_flat(0) || is_flat(1))
            && (is_near || pair.closest(0.0, least, context)?.is_some());

        match closest.filter(|closest| closest.distance == 0.0) {
            _ if is_checked => {}
            Some(touching) => {
                let triangles = impact::triangles_of(shapes.map(PosedShape::kind), &touching, least)?;
                if overlap_bound(shapes, &triangles, allowed)? <= allowed {
                    // A room's wall is not such a plane, since the rest of the room is on the same side.
                    return Ok(footing);
                }
                if !options.takes_solids && footing.find_room(pair, shapes, &touching, &triangles, context)? {
                    return Ok(footing);
                }
            }
            None => {
                let needs_room = target_gap < 0.0 && pair.shapes.iter().all(|shape| shape.mesh().is_some());
                let is_wanted = options.takes_solids || needs_room;
                let outer = if is_wanted { query::solids::containment(shapes, context)? } else { None };
                if outer.is_none() || !options.takes_solids {
                    return Ok(Self { room: outer.map(|outer| outer.0), ..footing });
                }
            }
        }
        let options = CheckOptions { tolerance, ..CheckOptions::default() };
        let found = check::check(shapes[0], shapes[1], &options, context)?;
        if let Some(found) = found.filter(|found| found.kind == ClashKind::Clash || is_checked) {
            let clashing = Clashing::new(pair, &found, allowed);
            let sunk = Sunk { depth: found.depth, points: found.points, normal: found.normal };
            footing.sunk = (found.kind == ClashKind::Clash).then_some(sunk);
            (footing.resting_gap, footing.target_gap, footing.is_near) = (0.0, -clashing.overlap, true);
            (footing.tolerance, footing.clashing) = (clashing.tolerance(pair), Some(clashing));
        }
        Ok(footing)
    }

    /// Tells whether a shape that touches a mesh does so from inside, and if so allows for how far it sticks out.
    fn find_room(
        &mut self,
        pair: MovingPair,
        shapes: [PosedShape; 2],
        touching: &Separation,
        triangles: &[Option<Triangle>; 2],
        context: &Context,
    ) -> Result<bool> {
        let least = least_overlap(pair);
        let of = |side: usize| match &triangles[side] {
            Some(wall) => protrusion([shapes[side], shapes[1 - side]], wall, [self.allowed, least], context),
            None => Ok(None),
        };
        // Each of two copies of a part in one place is inside the other.
        let (side, (depth, mut points)) = match [of(0)?, of(1)?] {
            [Some(found), None] => (0, found),
            [None, Some(found)] => (1, found),
            _ => return Ok(false),
        };
        self.room = Some(side);
        if depth > self.allowed {
            points.rotate_left(side);
            let normal = Separation { points, distance: depth, ..*touching }.swapped().direction(0.0);
            self.sunk = normal.map(|normal| Sunk { depth, points, normal });
        }
        self.target_gap = min(self.target_gap, -depth - least);
        Ok(true)
    }

    /// The impact, if any. `supports` are the footings of B on other shapes, which stay where they are.
    pub fn drag(&self, pair: MovingPair, supports: &[Self], context: &Context) -> Result<Option<Impact>> {
        if pair.drift().is_some() {
            return Ok(None);
        }
        if let Some(clashing) = &self.clashing {
            return clashing.first_deeper(pair, self.tolerances(pair, self.target_gap), context);
        }
        let lowest = supports.iter().fold(self.target_gap, |lowest, support| min(lowest, support.target_gap));
        let Some(impact) = self.passing(pair, max(lowest, min(self.target_gap, -self.allowed)), context)? else {
            return Ok(None);
        };
        // A body goes on from one that B is slightly sunk in, if what was hit is beneath that one's face.
        let most = RESTING * pair.shapes[1].unposed_bounds().thickness();
        let is_beneath = |sunk: Sunk| {
            sunk.depth <= most
                && sunk.normal.dot(&(impact.points[0] - sunk.points[0])) <= self.allowed + sunk.depth / 4.0
        };
        let continued = supports.iter().filter(|support| support.sunk.is_some_and(is_beneath));
        match continued.map(|support| support.target_gap).reduce(min).filter(|&gap| gap < self.target_gap) {
            Some(gap) => self.passing(pair, gap, context),
            None => Ok(Some(impact)),
        }
    }

    /// Whether the same solids, in other poses, are a clash or a deeper one than they were.
    pub fn is_exceeded(&self, shapes: [PosedShape; 2], context: &Context) -> Result<bool> {
        let found = check::clash(shapes, self.tolerance, context)?;
        Ok(found.is_some_and(|found| self.clashing.is_none() || !(found.is_crossing || found.is_duplicate)))
    }

    fn tolerances(&self, pair: MovingPair, target_gap: f64) -> CastTolerances {
        CastTolerances::new(pair, target_gap, least_gap_tolerance(pair), Some(self.resting_gap))
    }

    /// The impact if the shapes may pass each other at `gap`, which is at most their own target. If they are heading
    /// for less, also beyond the end, they stop where they would have stopped anyway.
    fn passing(&self, pair: MovingPair, gap: f64, context: &Context) -> Result<Option<Impact>> {
        let ahead = if gap < self.target_gap { LOOK_AHEAD * (self.target_gap - gap) / pair.speed() } else { 0.0 };
        let motion = pair.motion.extended(ahead);
        let (tolerances, pair) = (self.tolerances(pair, gap), MovingPair { motion: &motion, ..pair });
        let impact = Search::new(pair, tolerances, [0.0, motion.end()], context).run(self.room)?.impact()?;
        Ok(impact.filter(|impact| impact.time <= 1.0))
    }
}

/// A move that parts two shapes that touch at these triangles. It may stop at one that is `enough`.
fn overlap_bound(shapes: [PosedShape; 2], triangles: &[Option<Triangle>; 2], enough: f64) -> Result<f64> {
    if let [PosedShapeKind::Convex(a), PosedShapeKind::Convex(b)] = shapes.map(PosedShape::kind) {
        return Ok(-pair::contact(a, b, None)?.gap);
    }
    let between =
        shapes[1].shape.loose_bounds(shapes[1].pose).centre() - shapes[0].shape.loose_bounds(shapes[0].pose).centre();
    let mut least = f64::INFINITY;
    for normal in triangles.iter().flatten().filter_map(|[p, q, r]| exact::unit_normal(p, q, r)) {
        if least > enough {
            let normal = normal * 1f64.copysign(normal.dot(&between));
            let ends = shapes[0].support(&normal)?.zip(shapes[1].support(&-normal)?);
            least = min(least, ends.map_or(0.0, |(top, bottom)| normal.dot(&(top - bottom))));
        }
    }
    Ok(least)
}

/// If a shape is inside a mesh but for a little, how far it sticks out, and where: a point of the mesh and one of its
/// own. `wall` is a triangle of the mesh that it touches.
fn protrusion(
    [room, inner]: [PosedShape; 2],
    wall: &Triangle,
    [allowed, least]: [f64; 2],
    context: &Context,
) -> Result<Option<(f64, [Vec3; 2])>> {
    let own_bounds = inner.shape.loose_bounds(&Pose::IDENTITY);
    let (most, solid) = (max(allowed, IN_ROOM * inner.shape.unposed_bounds().thickness()), room.solid(context)?);
    // A pin in its hole has all its outside in the plate too, but not its middle.
    let mut is_clear_inside = false;
    let mut is_inside = |point: &Vec3| -> Result<bool> {
        let depth = solid.depth_at(&inner.pose.apply(point))?;
        is_clear_inside |= depth.is_some_and(|depth| depth.0 > least);
        Ok(depth.is_some())
    };
    if let Some(mesh) = inner.shape.mesh() {
        let own = inner.solid(context)?;
        let material = Material::new(own, false, least)?;
        for index in (0..mesh.triangle_count()).step_by(mesh.triangle_count().div_ceil(16)).map(|index| index as u32) {
            let triangle = (index, own.topology.triangle(index));
            let beneath = material.outward(&triangle) * (material.thickness(&triangle) / 2.0);
            if beneath != Vec3::zeros() && !is_inside(&(centroid(&triangle.1) - beneath))? {
                return Ok(None);
            }
        }
    } else if !is_inside(&own_bounds.centre())? {
        return Ok(None);
    }
    let normal = exact::unit_normal(&wall[0], &wall[1], &wall[2]);
    let mut farthest = (0.0, [wall[0]; 2]);
    for dir in normal.into_iter().flat_map(|normal| [normal, -normal]).chain(directions(3)) {
        let Some(point) = inner.support(&dir)? else { return Ok(None) };
        if let Some((depth, ..)) = solid.depth_at(&point)? {
            is_clear_inside |= depth > most;
            continue;
        }
        let Some(nearest) = query::closest_point(room, &point, most)? else { return Ok(None) };
        farthest = if nearest.distance > farthest.0 { (nearest.distance, nearest.points) } else { farthest };
    }
    Ok(is_clear_inside.then_some(farthest))
}
