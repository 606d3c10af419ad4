//! Penetration depth of two meshes. Each stage may raise a lower bound, which prunes the later ones.
//!
//! 1. `touching`, `inward_offset`: drops the touching triangles that are outside the other solid once they are offset
//!    by the tolerance.
//! 2. `surface`: clips the remaining triangles against the other solid, to find the deepest surface point. Proven.
//! 3. `interior`: ascent from seed points, then branch and bound with a budget. A heuristic.
//!
//! The stages run for A in B, and for B in A. If they find no depth, the solids may still cross.

pub mod bounds;
mod interior;
mod inward_offset;
mod seeds;
mod slabs;
mod surface;
mod touching;

use super::accuracy::{PRUNE_AFTER_CLASH, PRUNE_BEFORE_CLASH};
use super::crossing;
use super::find::Intersection;
use crate::math::{self, Aabb, Triangle, Vec3, max, min};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::{memory, sort};
use crate::solid::{BoundaryPoint, PosedSolidMesh, RelativePose};
use seeds::Seeds;

/// With so many pairs of triangles that meet, the two searches are worth a thread each.
const MANY_PAIRS: usize = 4096;

/// Two points, one for each solid, that prove a depth by being that far apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Witness {
    pub depth: f64,
    pub points: [Vec3; 2],
    pub triangles: [Option<u32>; 2],
    /// Whether it comes from bodies that pass through each other, and not from a point inside.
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

/// What a search for depth has found.
pub enum Depth {
    /// The solids are deeper in each other than the tolerance, or they cross.
    Clash(Witness),
    /// They are at least as deep as what was `found`, and no deeper than the `bound`.
    Shallow { found: f64, bound: f64 },
}

impl Depth {
    pub fn clash(self) -> Option<Witness> {
        if let Self::Clash(witness) = self { Some(witness) } else { None }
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

/// The deepest point found so far of one solid, the intruder, in the other, the container. It is in the container's
/// frame.
#[derive(Clone, Copy)]
struct Sample {
    pub depth: f64,
    pub point: Vec3,
    /// The container's nearest point and triangle.
    pub nearest: (Vec3, u32),
    /// The intruder's triangle, for a point of its surface.
    pub triangle: Option<u32>,
}

impl Sample {
    fn new(point: Vec3, nearest: &BoundaryPoint) -> Self {
        Self { depth: nearest.distance, point, nearest: (nearest.point, nearest.index), triangle: None }
    }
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
    /// No point is deeper in the container.
    pub ceiling: f64,
    /// No point of either solid is deeper in the other.
    pub pair_ceiling: f64,
    pub best: Option<Sample>,
    /// The depth at which the last climb ended.
    pub ascended: f64,
    /// Whether the solids look like two copies of one part, in nearly one place.
    pub is_placed_twice: bool,
    pub context: &'a Context<'a>,
}

/// All of a search that changes.
type SearchState = ([f64; 4], Option<Sample>, bool);

impl<'a> DepthSearch<'a> {
    fn new(
        intruder: PosedSolidMesh<'a>,
        container: PosedSolidMesh<'a>,
        query: DepthQuery,
        context: &'a Context<'a>,
    ) -> Self {
        let (to_container, to_intruder) =
            (RelativePose::new(intruder, container), RelativePose::new(container, intruder));
        let size = container.mesh.bounds().max - container.mesh.bounds().min;
        let ceiling = min(bounds::by_boxes(intruder, container), size.min() / 2.0);
        Self {
            intruder,
            container,
            to_container,
            to_intruder,
            query,
            known: 0.0,
            ceiling,
            pair_ceiling: f64::INFINITY,
            best: None,
            ascended: 0.0,
            is_placed_twice: false,
            context,
        }
    }

    fn state(&self) -> SearchState {
        ([self.known, self.ceiling, self.pair_ceiling, self.ascended], self.best, self.is_placed_twice)
    }

    fn restore(&mut self, state: SearchState) {
        ([self.known, self.ceiling, self.pair_ceiling, self.ascended], self.best, self.is_placed_twice) = state;
    }

    /// One of the intruder's, in the container's frame.
    fn triangle(&self, index: u32) -> Triangle {
        self.intruder.topology.triangle(index).map(|corner| self.to_container.apply(&corner))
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

    /// No point is deeper than it is far from the sides of the container's box, so those of interest are in this one.
    fn core(&self) -> Aabb {
        self.container.mesh.bounds().grown(-self.threshold())
    }

    /// The way out from a deep point often takes the solids apart with a move that is hardly longer than its depth.
    fn lower_ceiling(&mut self, deep: &Sample) {
        let way_out = math::unit(&(self.container.pose.rotation() * (deep.nearest.0 - deep.point)));
        if let Some(way_out) = way_out.filter(|_| self.is_clash() && !self.is_over()) {
            self.pair_ceiling = min(self.pair_ceiling, bounds::along(self.container, self.intruder, &way_out));
            self.ceiling = min(self.ceiling, self.pair_ceiling);
        }
    }

    /// Whether the solids are known to clash, and no deeper point is wanted or there is no room for one.
    fn is_over(&self) -> bool {
        self.is_done() || self.is_clash() && self.threshold() > self.ceiling
    }

    pub fn is_done(&self) -> bool {
        self.query.is_first_enough && self.witness(0).is_some()
    }

    /// The best sample, if it is deeper than the tolerance. `side` is the intruder's place in the pair.
    fn witness(&self, side: usize) -> Option<Witness> {
        let best = self.best?;
        let points = [best.point, best.nearest.0].map(|point| self.container.pose.apply(&point));
        let (depth, triangles) = (math::length(&(points[1] - points[0])), [best.triangle, Some(best.nearest.1)]);
        (depth > self.query.tolerance).then(|| Witness::inside(side, depth, points, triangles))
    }
}

/// The depth or, if that is no clash, a crossing.
pub fn deepest(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    intersection: &Intersection,
    query: DepthQuery,
    context: &Context,
) -> Result<Depth> {
    let (depth, suspects) = deepest_point(a, b, intersection, query, context)?;
    Ok(suspects.crossing([a, b], intersection, query, context)?.map_or(depth, Depth::Clash))
}

/// What the search for a deep point leaves for that for a crossing. `None` if there can be none, or none is needed.
pub struct Suspects(Option<[Vec<u32>; 2]>);

impl Suspects {
    pub fn crossing(
        &self,
        solids: [PosedSolidMesh; 2],
        intersection: &Intersection,
        query: DepthQuery,
        context: &Context,
    ) -> Result<Option<Witness>> {
        let Some([first, second]) = &self.0 else { return Ok(None) };
        crossing::find(solids, intersection.pairs.as_deref(), [first, second], query, context)
    }
}

pub fn deepest_point(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    intersection: &Intersection,
    query: DepthQuery,
    context: &Context,
) -> Result<(Depth, Suspects)> {
    let pairs = intersection.pairs.as_deref();
    if let Some(pairs @ [_, ..]) = pairs
        && !intersection.is_duplicate
        && let bound = bounds::by_planes([a, b], pairs[pairs.len() / 2], query.tolerance)
        && bound <= query.tolerance
    {
        return Ok((Depth::Shallow { found: 0.0, bound }, Suspects(None)));
    }
    let mut swapped = memory::collect(pairs.unwrap_or_default().iter().map(|&[i, j]| [j, i]))?;
    sort::pairs(&mut swapped)?;

    let mut searches = [DepthSearch::new(a, b, query, context), DepthSearch::new(b, a, query, context)];

    for side in 0..if pairs.is_some_and(<[_]>::is_empty) { 0 } else { 2 } {
        learn(&mut searches, side);
        searches[side].try_middle()?;
        searches[side].try_crossings(pairs.unwrap_or_default(), side)?;
        if let Some(witness) = searches[side].witness(side).filter(|_| query.is_first_enough) {
            return Ok((Depth::Clash(witness), Suspects(None)));
        }
    }
    let (is_large, by_side) =
        (pairs.is_some_and(|pairs| pairs.len() >= MANY_PAIRS), [pairs, pairs.and(Some(&swapped[..]))]);
    if is_large {
        // Neither side will profit from the other's depth, so each first looks for a good one.
        each_side(&mut searches, true, &|search, _| search.try_cells())?;
    }
    let [(first, persistent), (second, more)] = each_side(&mut searches, is_large, &|search, side| {
        let mut seeds = Seeds::default();
        if search.is_over() {
            return Ok((seeds, Vec::new()));
        }
        let touching = search.touching(by_side[side], &mut seeds)?;
        search.along_surface(&touching, &mut seeds).map(|()| (seeds, touching.persistent))
    })?;
    let (seeds, persistent) = ([first, second], [persistent, more]);
    if let Some(witness) = (0..2).find_map(|side| searches[side].witness(side)).filter(|_| query.is_first_enough) {
        return Ok((Depth::Clash(witness), Suspects(None)));
    }
    each_side(&mut searches, is_large, &|search, side| search.through_interior(&seeds[side], &seeds[1 - side]))?;
    let witnesses = [0, 1].into_iter().filter_map(|side| searches[side].witness(side));
    if let Some(witness) = witnesses.reduce(|x, y| if y.depth > x.depth { y } else { x }) {
        return Ok((Depth::Clash(witness), Suspects(None)));
    }
    let found = min(max(searches[0].depth(), searches[1].depth()), query.tolerance);
    let bound = min(PRUNE_BEFORE_CLASH * query.tolerance, max(searches[0].ceiling, searches[1].ceiling));
    Ok((Depth::Shallow { found, bound }, Suspects((!intersection.is_duplicate).then_some(persistent))))
}

/// Runs a stage of both searches, in turn or else `side_by_side`. The second then does not learn from the first, on any
/// number of threads.
fn each_side<T: Default + Send>(
    searches: &mut [DepthSearch; 2],
    side_by_side: bool,
    stage: &(dyn Fn(&mut DepthSearch, usize) -> Result<T> + Sync),
) -> Result<[T; 2]> {
    let mut results = [T::default(), T::default()];
    for side in 0..2 {
        learn(searches, side);
        if !side_by_side && (side == 0 || !searches[0].is_done()) {
            results[side] = stage(&mut searches[side], side)?;
        }
    }
    if side_by_side {
        let (solids, query) = (searches.each_ref().map(|search| search.intruder.detached()), searches[0].query);
        let (states, context) = (searches.each_ref().map(DepthSearch::state), searches[0].context);
        let outcomes = context.map(context.threads_for(2, 1), 2, |side, context| {
            let mut search =
                DepthSearch::new(solids[side].attached(context), solids[1 - side].attached(context), query, context);
            search.restore(states[side]);
            Ok((stage(&mut search, side)?, search.state()))
        })?;
        for (side, (result, state)) in outcomes.into_iter().enumerate() {
            results[side] = result;
            searches[side].restore(state);
        }
    }
    Ok(results)
}

/// Tells one of the two searches what the other has found.
fn learn(searches: &mut [DepthSearch; 2], side: usize) {
    searches[side].known = searches[1 - side].threshold();
    searches[side].ceiling = min(searches[side].ceiling, searches[1 - side].pair_ceiling);
}

/// Duplicates clash at any depth, so theirs is measured whatever the tolerance. It is 0 if they have none, or if
/// `intersection` is not given.
pub fn of_duplicates(
    a: PosedSolidMesh,
    b: PosedSolidMesh,
    intersection: Option<&Intersection>,
    query: DepthQuery,
    context: &Context,
) -> Result<Witness> {
    let found = match intersection.filter(|_| !query.is_first_enough) {
        Some(intersection) => {
            deepest(a, b, intersection, DepthQuery { tolerance: query.rounding_tolerance, ..query }, context)?.clash()
        }
        None => None,
    };
    let point = a.posed_triangle(0)[0];
    Ok(found.unwrap_or(Witness { depth: 0.0, points: [point; 2], triangles: [Some(0), None], is_crossing: false }))
}
