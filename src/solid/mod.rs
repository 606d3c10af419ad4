//! Meshes taken as solids, and how deep one lies in another.
//!
//! The depth of a pair is the larger of two terms: how far any point of one solid is inside the other (`surface`,
//! `interior`), and how far any two crossing triangles must move to come apart (`crossing`).

mod crossing;
mod duplicate;
mod interior;
mod piece;
mod seeds;
mod surface;
#[cfg(test)]
mod tests;

pub use crossing::contact as triangle_contact;
pub use duplicate::are_duplicates;

use crate::error::Result;
use crate::math::{self, Mat3, Pose, Triangle, Vec3, max};
use crate::memory;
use crate::mesh::{INSIDE, Mesh, Posed, Topology, TrianglePair};
use crate::pulse::Pulse;
use seeds::Seeds;

/// A mesh in its place, with its topology.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    pub mesh: &'a Mesh,
    pub topology: &'a Topology,
    pub pose: &'a Pose,
}

impl<'a> Solid<'a> {
    pub fn new(Posed { mesh, pose }: Posed<'a>) -> Result<Self> {
        Ok(Self { mesh, topology: mesh.topology()?, pose })
    }

    pub fn surface(self) -> Posed<'a> {
        Posed { mesh: self.mesh, pose: self.pose }
    }

    /// Exact for a closed mesh. The surface counts.
    pub fn contains(self, point: &Vec3) -> bool {
        (self.mesh.bounds().posed(self.pose).meets(&math::Aabb::of_point(point)) || !self.topology.is_closed())
            && self.mesh.winding(&self.topology.rim, Some(self.pose), point).is_none_or(|winding| winding >= INSIDE)
    }

    /// How deep a point is, and the nearest point of the surface with its triangle. `None` outside.
    pub fn depth_at(self, point: &Vec3) -> Option<(f64, Vec3, u32)> {
        let local = self.pose.inverse_rotation() * (point - self.pose.translation());
        let nearest = self.contains(point).then(|| self.mesh.nearest(&local, f64::INFINITY))??;
        let on_surface = self.pose.apply(&nearest.point);
        Some((math::length(&(on_surface - point)), on_surface, nearest.index))
    }

    pub fn posed_triangle(self, index: u32) -> Triangle {
        self.topology.triangle(index).map(|corner| self.pose.apply(&corner))
    }

    /// [`Solid::winding`], or for a mesh with long cracks a cheaper guess at it. That may steer a search, but proves
    /// no depth.
    fn likely_winding(self, local: &Vec3) -> f64 {
        self.topology.rim.is_long().then(|| self.mesh.vote(local)).flatten().unwrap_or_else(|| self.winding(local))
    }

    /// The winding number around a point in the mesh's own frame. On the surface it is 1.
    fn winding(self, local: &Vec3) -> f64 {
        if self.topology.is_closed() && !self.mesh.bounds().meets(&math::Aabb::of_point(local)) {
            return 0.0;
        }
        self.mesh.winding(&self.topology.rim, None, local).unwrap_or(1.0)
    }
}

/// The map from one solid's frame to another's.
#[derive(Clone, Copy)]
struct Transfer {
    rotation: Mat3,
    translation: Vec3,
}

impl Transfer {
    fn new(from: Solid, to: Solid) -> Self {
        let inverse = to.pose.inverse_rotation();
        Self {
            rotation: inverse * from.pose.rotation(),
            translation: inverse * (from.pose.translation() - to.pose.translation()),
        }
    }

    #[inline(always)]
    fn apply(&self, point: &Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }
}

/// Two points, one for each solid, that prove a depth by being that far apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Witness {
    pub depth: f64,
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
    /// Whether it comes from two crossing triangles, and not from a point inside.
    pub is_crossing: bool,
}

/// What a search for depth is after.
#[derive(Clone, Copy)]
pub struct Goal {
    /// Depths up to this do not matter.
    pub tolerance: f64,
    /// Lengths below this are rounding. It is at most the tolerance.
    pub noise: f64,
    /// Whether the first witness above the tolerance will do.
    pub is_first_enough: bool,
}

/// The deepest point found so far of one solid, the probe, in the other, the host. It is in the host's frame.
#[derive(Clone, Copy)]
struct Sample {
    depth: f64,
    point: Vec3,
    /// The host's nearest point and triangle.
    nearest: (Vec3, u32),
    /// The probe's triangle, for a point of its surface.
    triangle: Option<u32>,
}

/// One direction of the search: for points of `probe` in `host`.
struct Search<'a> {
    probe: Solid<'a>,
    host: Solid<'a>,
    to_host: Transfer,
    to_probe: Transfer,
    goal: Goal,
    /// A depth that is known from elsewhere, and need not be found again.
    known: f64,
    best: Option<Sample>,
    /// The depth at which the last climb ended.
    climbed: f64,
    pulse: &'a Pulse<'a>,
}

impl<'a> Search<'a> {
    fn new(probe: Solid<'a>, host: Solid<'a>, goal: Goal, known: f64, pulse: &'a Pulse<'a>) -> Self {
        let (to_host, to_probe) = (Transfer::new(probe, host), Transfer::new(host, probe));
        Self { probe, host, to_host, to_probe, goal, known, best: None, climbed: 0.0, pulse }
    }

    fn depth(&self) -> f64 {
        self.best.map_or(0.0, |best| best.depth)
    }

    /// Points that are at most this deep are of no more interest. So a clash is certain from 1.04 tolerances, and its
    /// depth is within 8%. The best so far is always at most 0.96 of this, which is what lets pieces be covered.
    fn threshold(&self) -> f64 {
        let best = self.depth() * if self.depth() > self.goal.tolerance { 1.08 } else { 1.04 };
        max(max(1.04 * self.goal.tolerance, self.known), best)
    }

    fn is_done(&self) -> bool {
        self.goal.is_first_enough && self.witness(0).is_some()
    }

    /// The best sample, if it is deeper than the tolerance. `side` is the probe's place in the pair.
    fn witness(&self, side: usize) -> Option<Witness> {
        let best = self.best?;
        let mut witness = Witness {
            depth: 0.0,
            points: [best.point, best.nearest.0].map(|point| self.host.pose.apply(&point)),
            triangles: [best.triangle, Some(best.nearest.1)],
            is_crossing: false,
        };
        witness.depth = math::length(&(witness.points[1] - witness.points[0]));
        witness.points.rotate_left(side);
        witness.triangles.rotate_left(side);
        (witness.depth > self.goal.tolerance).then_some(witness)
    }
}

/// A witness that two solids are deeper in each other than the tolerance, or `None` if they are not.
///
/// `touching` holds all their pairs of triangles that meet, sorted.
pub fn depth(a: Solid, b: Solid, touching: &[TrianglePair], goal: Goal, pulse: &Pulse) -> Result<Option<Witness>> {
    let crossing = crossing::deepest(a, b, touching, goal, pulse)?;
    if crossing.is_some() && goal.is_first_enough {
        return Ok(crossing);
    }
    let mut swapped = memory::collect(touching.iter().map(|&[i, j]| [j, i]))?;
    swapped.sort_unstable();

    // A point inside is the better witness, so it is sought until it is nearly as deep as the crossing.
    let known = crossing.map_or(0.0, |crossing| 0.9 * crossing.depth);
    let mut searches = [Search::new(a, b, goal, known, pulse), Search::new(b, a, goal, known, pulse)];
    let mut seeds = [Seeds::default(), Seeds::default()];
    for (side, pairs) in [touching, &swapped].into_iter().enumerate() {
        searches[side].known = max(known, searches[1 - side].threshold());
        seeds[side] = searches[side].along_surface(pairs)?;
        if searches[side].is_done() {
            return Ok(searches[side].witness(side));
        }
    }
    for side in 0..2 {
        searches[side].known = max(known, searches[1 - side].threshold());
        searches[side].through_interior(&seeds[side], &seeds[1 - side])?;
    }
    let inside = [0, 1]
        .into_iter()
        .filter_map(|side| searches[side].witness(side))
        .reduce(|x, y| if y.depth > x.depth { y } else { x });
    Ok(inside.filter(|inside| crossing.is_none_or(|crossing| inside.depth >= 0.99 * crossing.depth)).or(crossing))
}
