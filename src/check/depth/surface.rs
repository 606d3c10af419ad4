//! The deepest point of the intruder's surface in the container.
//!
//! Sampling would measure the tessellation, and subdividing until the polygons are smaller than the tolerance would
//! cost area / tolerance² on flush faces. Instead, whatever is within the threshold of one triangle of the container is
//! cut away whole, which takes the same few cuts at any tolerance. What is left touches nothing, so it lies on one side
//! of the container's surface, and one winding number tells which.

use super::seeds::Seeds;
use super::touching::Touching;
use super::{DepthSearch, Sample};
use crate::check::accuracy::COVERED_FRACTION;
use crate::math::{self, Aabb, Triangle, Vec3, max, min};
use crate::mesh::TrianglePair;
use crate::primitive::clip_polygon::{ClipPolygon, HalfSpace, Prism};
use crate::runtime::bit_set::BitSet;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::{BoundaryPoint, INSIDE, OUTSIDE};
use arrayvec::ArrayVec;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum SurfaceSide {
    Outside,
    Inside,
    /// Too near the container's surface to tell, or not asked.
    Unknown,
}

/// Triangles of the intruder that are tried against an open container, which they might enter through a hole.
const OPEN_SAMPLES: usize = 64;

/// In the mouth of a hole, polygons are halved down to this share of their triangle or of the container, whichever is
/// smaller. Beside any open sheet it looks the same, and there the halving would go on down to the tolerance.
const LEAST_FRACTION: f64 = 1.0 / 32.0;

/// How much of the way to the threshold a cut leaves on the near side. With more, a round corner takes more cuts.
const CUT_SHARE: f64 = 0.7;

/// One in so many of the triangles that touch is in the sample.
const SAMPLE_STEP: usize = 16;

struct PolygonTask {
    polygon: ClipPolygon,
    side: SurfaceSide,
    /// Where [`SurfaceSearch::cutters`] lists the prisms that the polygon may still meet.
    cutters: Range<usize>,
}

/// The work on one surface.
struct SurfaceSearch<'s, 'a> {
    search: &'s mut DepthSearch<'a>,
    tasks: Vec<PolygonTask>,
    /// For the container's triangles that touch the one in hand.
    prisms: Vec<Prism>,
    /// A stack of lists of prisms, in the order of the tasks. The parts of a polygon share its list.
    cutters: Vec<u32>,
    /// The last point of the container that was nearest, whose triangle often covers the next polygon too.
    hint: Option<BoundaryPoint>,
    seeds: &'s mut Seeds,
    /// The intruder's vertices that are known to be outside, and inside.
    sides: [BitSet; 2],
    /// Lengths below this are rounding.
    rounding_tolerance: f64,
    /// Brings both solids to a size of about 1.
    factor: f64,
}

impl DepthSearch<'_> {
    /// Searches the triangles that touch the container, then spreads from them over those that are inside it.
    pub(super) fn along_surface(&mut self, touching: &Touching, seeds: &mut Seeds) -> Result<()> {
        let (solid, intruder, container) = (self.intruder.solid, self.intruder.topology, self.container.solid);
        // The tolerance is at least 2^-40 of the coordinates, and the transfer between frames errs by far less.
        let rounding_tolerance = self.query.rounding_tolerance / 8.0;
        let (count, vertex_count) = (intruder.indices.len(), intruder.vertices.len());
        let both = self.container.mesh.bounds().union(&self.to_container.bounds(self.intruder.mesh.bounds()));
        let mut sweep = SurfaceSearch {
            factor: both.unit_scale(),
            search: self,
            tasks: Vec::new(),
            prisms: Vec::new(),
            cutters: Vec::new(),
            hint: None,
            seeds,
            sides: [BitSet::new(vertex_count)?, BitSet::new(vertex_count)?],
            rounding_tolerance,
        };
        let (mut seen, mut spread) = (BitSet::new(count)?, BitSet::new(vertex_count)?);
        // Vertices whose triangles are yet to be seen.
        let mut frontier = Vec::new();

        let by_triangle = || touching.pairs.chunk_by(|x, y| x[0] == y[0]);
        sweep.explore_touching(&memory::collect(by_triangle())?)?;

        for index in touching.shallow.iter().copied().chain(by_triangle().map(|pairs| pairs[0][0])) {
            seen.insert(index);
            intruder.indices[index as usize].into_iter().try_for_each(|vertex| frontier.try_push(vertex))?;
        }
        let samples = if container.is_closed() { 0 } else { count.min(OPEN_SAMPLES) };
        let mut starts = solid.components.iter().copied().chain((0..samples).map(|n| (n * count / samples) as u32));

        while !sweep.search.is_over() {
            let start;
            let triangles = match frontier.pop() {
                Some(vertex) => {
                    if sweep.side_of(&[vertex]) == SurfaceSide::Outside || !spread.insert(vertex) {
                        continue;
                    }
                    intruder.vertex_triangles.at(vertex as usize)
                }
                None => {
                    let Some(next) = starts.next() else { break };
                    start = [next];
                    &start
                }
            };

            for &index in triangles.iter().filter(|&&index| seen.insert(index) && !solid.is_redundant(index)) {
                if sweep.explore(index, &[])? != SurfaceSide::Outside {
                    intruder.indices[index as usize].into_iter().try_for_each(|vertex| frontier.try_push(vertex))?;
                }
            }
        }
        // So that the first few are from all over the surface.
        fastrand::Rng::with_seed(0).shuffle(&mut sweep.seeds.same_facing);
        Ok(())
    }
}

impl SurfaceSearch<'_, '_> {
    /// Takes the pairs of each triangle. A sample comes first, which mostly finds the depth of a clash. Moving by that
    /// depth then clears most of the rest, for far less than cutting them up would cost.
    fn explore_touching(&mut self, triangles: &[&[TrianglePair]]) -> Result<()> {
        let mut wide = Vec::new();
        for is_sample in [true, false] {
            for (_, &pairs) in
                triangles.iter().enumerate().filter(|(at, _)| at.is_multiple_of(SAMPLE_STEP) == is_sample)
            {
                if self.search.is_over() {
                    return Ok(());
                }
                let is_wide = || {
                    Aabb::of_triangle(&self.search.intruder.topology.triangle(pairs[0][0])).longest_side()
                        > self.search.threshold()
                };
                match !is_sample && triangles.len() >= 2 * SAMPLE_STEP && self.search.is_clash() && is_wide() {
                    true => wide.try_push(pairs)?,
                    false => _ = self.explore(pairs[0][0], pairs)?,
                }
            }
        }
        for (&pairs, is_shallow) in wide.iter().zip(self.search.are_within_threshold(&wide)?) {
            if is_shallow {
                let triangle = self.search.triangle(pairs[0][0]);
                self.search.offer_same_facing(self.seeds, pairs[0][0], &mut pairs.iter().map(|pair| pair[1]))?;
                self.seeds.offer_polygon(&triangle, &triangle)?;
            } else if !self.search.is_over() {
                self.explore(pairs[0][0], pairs)?;
            }
        }
        Ok(())
    }

    /// Searches one triangle of the intruder. If it touches nothing, returns its side.
    fn explore(&mut self, index: u32, touching: &[TrianglePair]) -> Result<SurfaceSide> {
        let (container, vertices) = (self.search.container, &self.search.intruder.topology.indices[index as usize]);
        if touching.is_empty() && container.allows_flood_fill() && self.side_of(vertices) == SurfaceSide::Outside {
            self.label(vertices, SurfaceSide::Outside);
            return Ok(SurfaceSide::Outside);
        }
        let triangle = self.search.triangle(index);
        let own = Aabb::of_triangle(&triangle);
        let bounds = container.mesh.bounds().grown(self.rounding_tolerance);
        if touching.is_empty() && (!own.meets(&bounds) || container.solid.is_closed() && !bounds.holds(&own)) {
            return Ok(SurfaceSide::Outside);
        }
        if !touching.is_empty() {
            self.search.offer_same_facing(self.seeds, index, &mut touching.iter().map(|pair| pair[1]))?;
        }
        // In a deep clash, most triangles that touch the container are too small to reach the threshold from there.
        let is_outside_core = self.search.is_clash() && !self.search.core().meets(&own);
        let polygon = ClipPolygon::new(&triangle);
        self.prisms.clear();
        for (at, &[_, other]) in touching.iter().enumerate() {
            if !is_outside_core {
                container.boundary().visit_exposed(other, |part| self.prisms.try_push(Prism::new(*part)))?;
            }
            let covers =
                |prism: &Prism| polygon.farthest_from(&prism.triangle, self.factor).0 <= self.search.threshold();
            if is_outside_core || at == 0 && self.prisms.first().is_some_and(covers) {
                return self.seeds.offer_polygon(polygon.corners(), &triangle).map(|()| SurfaceSide::Unknown);
            }
        }
        self.cutters.clear();
        memory::reserve(&mut self.cutters, self.prisms.len())?;
        self.cutters.extend(0..self.prisms.len() as u32);
        let mut whole = PolygonTask { polygon, side: SurfaceSide::Unknown, cutters: 0..self.prisms.len() };
        let side = self.step(&mut whole, index, &triangle, true)?;
        while !self.search.is_over()
            && let Some(task) = &mut self.tasks.pop()
        {
            self.step(task, index, &triangle, false)?;
        }
        self.tasks.clear();
        Ok(side)
    }

    /// Settles a polygon, or cuts it into smaller tasks. Returns its side, if that has become known.
    fn step(&mut self, task: &mut PolygonTask, index: u32, triangle: &Triangle, is_whole: bool) -> Result<SurfaceSide> {
        self.search.context.check()?;
        let (container, threshold, bounds) = (self.search.container, self.search.threshold(), task.polygon.bounds());
        let core = self.search.core();
        if !is_whole && (!core.meets(&bounds) || core.is_empty()) {
            return Ok(task.side);
        }
        if !is_whole {
            self.cutters.truncate(task.cutters.end);
            memory::reserve(&mut self.cutters, task.cutters.len())?;
            for at in task.cutters.clone() {
                let cutter = self.cutters[at];
                if self.prisms[cutter as usize].may_meet(&task.polygon, &bounds, self.rounding_tolerance) {
                    self.cutters.push(cutter);
                }
            }
            task.cutters = task.cutters.end..self.cutters.len();
        }
        if !task.cutters.is_empty() {
            // The middle of a list in index order tends to be in the middle of the polygon too.
            let cutter = self.cutters.remove(task.cutters.start + task.cutters.len() / 2);
            task.cutters.end -= 1;
            return self.cut_around(task, cutter, triangle).map(|()| SurfaceSide::Unknown);
        }
        // A polygon that touches nothing is on the same side as any vertex of the intruder that it has kept.
        let mut kept = ArrayVec::<u32, 3>::new();
        for (vertex, at) in self.search.intruder.topology.indices[index as usize].into_iter().zip(triangle) {
            if is_whole || task.polygon.corners().contains(at) {
                kept.push(vertex);
            }
        }
        if task.side == SurfaceSide::Unknown && container.allows_flood_fill() {
            task.side = self.side_of(&kept);
        }
        if task.side != SurfaceSide::Unknown && kept.len() > 1 {
            self.label(&kept, task.side);
        }
        if task.side == SurfaceSide::Outside {
            return Ok(SurfaceSide::Outside);
        }
        let covers = |near: BoundaryPoint| task.polygon.farthest_from(&near.triangle, self.factor).0 <= threshold;
        if (task.side == SurfaceSide::Inside || !is_whole) && self.hint.is_some_and(covers) {
            return Ok(task.side);
        }

        let middle = task.polygon.middle();
        let mut winding = 1.0;
        let is_asked = task.side == SurfaceSide::Unknown
            && container.boundary().nearest(&middle, self.rounding_tolerance)?.is_none();
        if is_asked {
            winding = container.estimated_winding(&middle);
            task.side = if winding < OUTSIDE { SurfaceSide::Outside } else { SurfaceSide::Inside };
            self.label(&kept, task.side);
            if task.side == SurfaceSide::Outside {
                return Ok(SurfaceSide::Outside);
            }
        }
        let Some(nearest) = container.boundary().nearest_like(&middle, self.hint.map(|hint| hint.point))? else {
            return Ok(SurfaceSide::Outside);
        };
        self.hint = Some(nearest);
        if nearest.distance > self.search.depth() && task.side == SurfaceSide::Inside {
            winding = if container.solid.is_closed() || is_asked && !container.is_guessed() {
                winding
            } else {
                container.winding(&middle)
            };
            if winding >= INSIDE {
                self.search.take(Sample { triangle: Some(index), ..Sample::new(middle, &nearest) })?;
            }
        }
        self.seeds.offer_polygon(task.polygon.corners(), triangle)?;
        if is_whole && nearest.distance <= threshold {
            self.search.offer_same_facing(self.seeds, index, &mut [nearest.index].into_iter())?;
        }
        let side = task.side;
        if winding >= INSIDE || nearest.distance <= COVERED_FRACTION * threshold {
            self.cover(task, &middle, &nearest)?;
        } else if winding >= OUTSIDE && self.is_worth_halving(&bounds, triangle, nearest.distance) {
            // In the mouth of a hole, where another part of the polygon may be inside.
            let normal = Vec3::ith((bounds.max - bounds.min).imax(), 1.0);
            if self.split(task, &HalfSpace { origin: bounds.centre(), normal, offset: 0.0 })? {
                self.tasks.try_push(PolygonTask {
                    polygon: task.polygon.clone(),
                    side,
                    cutters: task.cutters.clone(),
                })?;
            }
        }
        Ok(if winding < OUTSIDE { SurfaceSide::Outside } else { side })
    }

    /// For a polygon of `triangle` with this box, whose middle is `distance` from the container.
    fn is_worth_halving(&self, bounds: &Aabb, triangle: &Triangle, distance: f64) -> bool {
        let [polygon, whole, container] = [bounds, &Aabb::of_triangle(triangle), self.search.container.mesh.bounds()]
            .map(|b| math::length(&(b.max - b.min)));
        polygon > max(distance, LEAST_FRACTION * min(whole, container))
    }

    fn label(&mut self, vertices: &[u32], side: SurfaceSide) {
        for &vertex in vertices {
            self.sides[0].set(vertex, side == SurfaceSide::Outside);
            self.sides[1].set(vertex, side == SurfaceSide::Inside);
        }
    }

    /// That of the first vertex whose side is known.
    fn side_of(&self, vertices: &[u32]) -> SurfaceSide {
        let of = |&vertex: &u32| match self.sides.each_ref().map(|side| side.contains(vertex)) {
            [true, _] => Some(SurfaceSide::Outside),
            [_, is_inside] => is_inside.then_some(SurfaceSide::Inside),
        };
        vertices.iter().find_map(of).unwrap_or(SurfaceSide::Unknown)
    }

    /// Makes a task of the part beyond a plane. Returns whether anything is left.
    fn split(&mut self, task: &mut PolygonTask, plane: &HalfSpace) -> Result<bool> {
        let mut spawn = |polygon: ClipPolygon| {
            self.tasks.try_push(PolygonTask { polygon, side: task.side, cutters: task.cutters.clone() })
        };
        if task.polygon.is_full() {
            return task.polygon.halves().into_iter().try_for_each(spawn).map(|()| false);
        }
        if let Some(beyond) = task.polygon.cut(plane) {
            spawn(beyond)?;
        }
        Ok(!task.polygon.corners().is_empty())
    }

    /// Cuts away all that is near a triangle of the container which touches the polygon. The rest is then clear of it.
    fn cut_around(&mut self, task: &mut PolygonTask, cutter: u32, triangle: &Triangle) -> Result<()> {
        let prism = self.prisms[cutter as usize].clone();
        if self.trim(task, &prism.triangle, prism.planes(0.0), Some(cutter), &prism.triangle[0], 0.0)? {
            self.seeds.offer_polygon(task.polygon.corners(), triangle)?;
        }
        Ok(())
    }

    /// Cuts away a part around the polygon's middle that is within the threshold of the triangle nearest to it.
    fn cover(&mut self, task: &mut PolygonTask, middle: &Vec3, nearest: &BoundaryPoint) -> Result<()> {
        let near = nearest.triangle;
        // The way from a corner to the triangle gives the best cuts, unless it is too short to have a direction.
        let is_tiny = self.search.threshold() < math::pow2(20) * self.rounding_tolerance;
        let prism = is_tiny.then(|| Prism::new(near));
        self.trim(task, &near, prism.iter().flat_map(|prism| prism.planes(0.0)), None, middle, nearest.distance)
            .map(drop)
    }

    /// Cuts polygons off until what is left is within the threshold of the triangle `near`, and tells if there is any.
    ///
    /// Every cut is clear of both the triangle and the point `kept`, which is `distance` from it. The `planes` come
    /// first, and then cuts across the way from the farthest corner to the triangle.
    fn trim(
        &mut self,
        task: &mut PolygonTask,
        near: &Triangle,
        mut planes: impl Iterator<Item = HalfSpace>,
        cutter: Option<u32>,
        kept: &Vec3,
        distance: f64,
    ) -> Result<bool> {
        let threshold = self.search.threshold();
        loop {
            let (mut plane, must_cut) = match planes.next() {
                Some(plane) => (plane, None),
                None => match task.polygon.farthest_from(near, self.factor) {
                    (far, ..) if far <= threshold => break,
                    (far, corner, way) => (HalfSpace::of(near, corner + way, -way / far), Some(corner)),
                },
            };
            plane.offset += max(plane.excess(kept), 0.0) + CUT_SHARE * (threshold - distance);
            // Only rounding leaves a corner that is past the threshold on the near side.
            if must_cut.is_some_and(|corner| plane.excess(&corner) <= self.rounding_tolerance / 4.0) {
                break;
            }
            if let Some(cutter) = cutter.filter(|_| task.polygon.is_full()) {
                self.cutters.try_push(cutter)?;
                task.cutters.end += 1;
            }
            if !self.split(task, &plane)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
