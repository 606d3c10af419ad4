//! Penetration depth of two meshes. Each stage may raise a lower bound, which prunes the later ones.
//!
//! 1. `triangle_depth`: the translation that separates each pair of crossing triangles. It catches thin sheets.
//! 2. `inward_offset`: drops the touching triangles that lie outside the other mesh once offset by the tolerance.
//! 3. `surface`: clips the remaining triangles against the other mesh, to find the deepest surface point. Proven.
//! 4. `interior`: ascent from seed points, then branch and bound with a budget. A heuristic.
//!
//! Stages 2 to 4 run for A in B, and for B in A.

mod clip_polygon;
mod interior;
mod inward_offset;
mod seeds;
mod surface;
mod triangle_depth;

pub use triangle_depth::contact as triangle_contact;

use super::accuracy::{PRUNE_AFTER_CLASH, PRUNE_BEFORE_CLASH};
use crate::math::{self, Vec3, max};
use crate::mesh::TrianglePair;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};
use crate::solid::{PosedSolidMesh, RelativePose};
use seeds::Seeds;

/// Two points, one for each solid, that prove a depth by being that far apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Witness {
    pub depth: f64,
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
    /// Whether it comes from two crossing triangles, and not from a point inside.
    pub is_crossing: bool,
}

impl Witness {
    /// For a point of the solid `side` that is inside the other. That point and its triangle are given first.
    pub fn inside(side: usize, depth: f64, mut points: [Vec3; 2], mut triangles: [Option<u32>; 2]) -> Self {
        points.rotate_left(side);
        triangles.rotate_left(side);
        Self { depth, points, triangles, is_crossing: false }
    }
}

/// What a search for depth is after.
#[derive(Clone, Copy)]
pub struct DepthQuery {
    /// Depths up to this do not matter.
    pub tolerance: f64,
    /// Lengths below this are rounding. It is at most the tolerance.
    pub rounding_tolerance: f64,
    /// Whether the first witness above the tolerance will do.
    pub is_first_enough: bool,
}

/// The deepest point found so far of one solid, the probe, in the other, the host. It is in the host's frame.
#[derive(Clone, Copy)]
struct Sample {
    pub depth: f64,
    pub point: Vec3,
    /// The host's nearest point and triangle.
    pub nearest: (Vec3, u32),
    /// The probe's triangle, for a point of its surface.
    pub triangle: Option<u32>,
}

/// One direction of the search: for points of `intruder` in `container`.
struct DepthSearch<'a> {
    pub intruder: PosedSolidMesh<'a>,
    pub container: PosedSolidMesh<'a>,
    pub to_container: RelativePose,
    pub to_intruder: RelativePose,
    pub query: DepthQuery,
    /// A depth that is known from elsewhere, and need not be found again.
    pub known: f64,
    pub best: Option<Sample>,
    /// The depth at which the last climb ended.
    pub ascended: f64,
    pub context: &'a Context<'a>,
}

impl<'a> DepthSearch<'a> {
    fn new(
        intruder: PosedSolidMesh<'a>,
        container: PosedSolidMesh<'a>,
        query: DepthQuery,
        known: f64,
        context: &'a Context<'a>,
    ) -> Self {
        let (to_container, to_intruder) =
            (RelativePose::new(intruder, container), RelativePose::new(container, intruder));
        Self { intruder, container, to_container, to_intruder, query, known, best: None, ascended: 0.0, context }
    }

    pub fn depth(&self) -> f64 {
        self.best.map_or(0.0, |best| best.depth)
    }

    /// Points that are at most this deep are of no more interest. It is always well above the best depth so far, which
    /// lets polygons be trimmed away.
    pub fn threshold(&self) -> f64 {
        let factor = if self.depth() > self.query.tolerance { PRUNE_AFTER_CLASH } else { PRUNE_BEFORE_CLASH };
        max(max(PRUNE_BEFORE_CLASH * self.query.tolerance, self.known), self.depth() * factor)
    }

    pub fn is_done(&self) -> bool {
        self.query.is_first_enough && self.witness(0).is_some()
    }

    /// The best sample, if it is deeper than the tolerance. `side` is the probe's place in the pair.
    fn witness(&self, side: usize) -> Option<Witness> {
        let best = self.best?;
        let points = [best.point, best.nearest.0].map(|point| self.container.pose.apply(&point));
        let (depth, triangles) = (math::length(&(points[1] - points[0])), [best.triangle, Some(best.nearest.1)]);
        (depth > self.query.tolerance).then(|| Witness::inside(side, depth, points, triangles))
    }
}

/// A witness that two solids are deeper in each other than the tolerance, or `None` if they are not.
///
/// `touching` holds all their pairs of triangles that meet, sorted.
pub fn deepest(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    touching: &[TrianglePair],
    query: DepthQuery,
    context: &Context,
) -> Result<Option<Witness>> {
    let crossing = triangle_depth::deepest(a, b, touching, query, context)?;
    if crossing.is_some() && query.is_first_enough {
        return Ok(crossing);
    }
    let mut swapped = memory::collect(touching.iter().map(|&[i, j]| [j, i]))?;
    sort::pairs(&mut swapped)?;

    // A point inside is the better witness, so it is sought until it is nearly as deep as the crossing.
    let known = crossing.map_or(0.0, |crossing| 0.9 * crossing.depth);
    let mut searches = [DepthSearch::new(a, b, query, known, context), DepthSearch::new(b, a, query, known, context)];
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

/// Duplicates clash at any depth, so theirs is measured whatever the tolerance. It is 0 if they have none, or if
/// `touching` is not given.
pub fn of_duplicates(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    touching: Option<&[TrianglePair]>,
    query: DepthQuery,
    context: &Context,
) -> Result<Witness> {
    let found = match touching.filter(|_| !query.is_first_enough) {
        Some(touching) => {
            deepest(a, b, touching, DepthQuery { tolerance: query.rounding_tolerance, ..query }, context)?
        }
        None => None,
    };
    let point = a.posed_triangle(0)[0];
    Ok(found.unwrap_or(Witness { depth: 0.0, points: [point; 2], triangles: [Some(0), None], is_crossing: false }))
}
