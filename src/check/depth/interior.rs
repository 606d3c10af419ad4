//! Deep points that are on neither surface, as in a duplicate, or where one part swallows a boss of the other.
//!
//! They are summits of the distance from the container's surface. We climb to them from the best point of the
//! intruder's surface, from the middle of the material beneath the seeds, and from a search of the common box.

use super::seeds::{Seed, Seeds};
use super::{DepthSearch, PosedSolidMesh, Sample};
use crate::check::accuracy::{CERTAIN_CLASH, SUFFICIENT_DEPTH};
use crate::math::{self, Aabb, Vec3, gilbert, max, min};
use crate::mesh::TrianglePair;
use crate::primitive::clip_polygon::section;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::solid::INSIDE;
use std::collections::BinaryHeap;

// The numbers of this file only steer the search. No promise rests on them.
const ASCENT_STEPS: usize = 32;

/// How much is tried. That is far more while the kind is at stake, and for a part that is placed twice, whose surfaces
/// tell nothing of its depth.
struct SearchBudget {
    same_facing: usize,
    starts: usize,
    ascents: usize,
    cells: usize,
}

const UNDECIDED_BUDGET: SearchBudget =
    SearchBudget { same_facing: usize::MAX, starts: usize::MAX, ascents: 6, cells: 8192 };
const PLACED_TWICE_BUDGET: SearchBudget =
    SearchBudget { same_facing: 128, starts: usize::MAX, ascents: 8, cells: 1024 };
const DEPTH_BUDGET: SearchBudget = SearchBudget { same_facing: 128, starts: 24, ascents: 4, cells: 32 };

/// A cell that is half as deep as the threshold may be on a higher summit. It earns so many more cells.
const EARNED_CELLS: usize = 4;

/// The most cells that earn any.
const MOST_EARNINGS: usize = 64;

/// Two boxes that are flush on three sides have fewer triangles that face the same way.
const MANY_SAME_FACING: usize = 16;

/// The most triangles of a part that is placed twice that serve as seeds.
const OWN_SEEDS: usize = 2048;

const FIRST_CELLS: usize = 7;

const CROSSINGS: usize = 6;

impl<'a> DepthSearch<'a> {
    /// Takes a sample that is deeper than the best. After a large gain it climbs, since a high threshold saves work.
    pub(super) fn take(&mut self, sample: Sample) -> Result<()> {
        self.best = Some(sample);
        if sample.depth > max(self.query.tolerance, 1.5 * self.ascended) { self.ascend(sample) } else { Ok(()) }
    }

    /// Climbs from the middle of the common box, if both solids are there. In most clashes of plain parts that finds
    /// the depth, and leaves the other stages nothing to do.
    pub(super) fn try_middle(&mut self) -> Result<()> {
        let common = self.core().intersection(&self.to_container.bounds(self.intruder.mesh.bounds()));
        if common.is_empty() || self.is_over() {
            return Ok(());
        }
        let middle = common.centre();
        let is_shared = self.container.estimated_winding(&middle) >= INSIDE && self.is_in_intruder(&middle);
        match if is_shared { self.measure(&middle, None)? } else { None } {
            Some(sample) if sample.depth > self.query.tolerance => self.ascend(sample),
            _ => Ok(()),
        }
    }

    /// Climbs from just behind both triangles of a few `pairs` that cross steeply. Where parts cut through each other,
    /// that spares the proof that they do not. `side` is the intruder's place in a pair.
    pub(super) fn try_crossings(&mut self, pairs: &[TrianglePair], side: usize) -> Result<()> {
        for pair in pairs.iter().step_by(pairs.len().div_ceil(CROSSINGS).max(1)) {
            if self.is_clash() || self.is_over() {
                break;
            }
            let ([own, other], turn) = ([pair[side], pair[1 - side]], self.to_container.rotation.determinant());
            let triangles = [self.triangle(own), self.container.topology.triangle(other)];
            let facings = [self.intruder.solid.facing(own) * turn.signum(), self.container.solid.facing(other)];
            let [a, b] = [0, 1].map(|k| math::rough_normal(&triangles[k]).unwrap_or_default() * facings[k]);
            let heights =
                |k: usize, normal: &Vec3| triangles[k].map(|corner| normal.dot(&(corner - triangles[1 - k][0])));
            let is_through = |heights: [f64; 3]| heights.iter().any(|&height| height < -self.query.tolerance);
            let (cosine, along) = (a.dot(&b), a.cross(&b));
            let sections = [section(&triangles[0], heights(0, &b)), section(&triangles[1], heights(1, &a))];
            let ([Some(first), Some(second)], true) = (sections, cosine > -0.95 && is_through(heights(0, &b))) else {
                continue;
            };
            // The middle two of the four ends bound the crossing.
            let mut ends = [first[0], first[1], second[0], second[1]];
            sort::few_by(&mut ends, |p, q| along.dot(p).total_cmp(&along.dot(q)));
            let point = (ends[1] + ends[2]) / 2.0
                - ((b - a * cosine) * 1.25 + (a - b * cosine) * 0.125)
                    * (self.query.tolerance / max(1.0 - cosine * cosine, 0.125));
            if self.container.boundary().nearest(&point, self.query.tolerance)?.is_none()
                && self.container.estimated_winding(&point) >= INSIDE
                && self.is_in_intruder(&point)
                && let Some(sample) = self.measure(&point, None)?
            {
                self.ascend(sample)?;
            }
        }
        Ok(())
    }

    /// For a clash that is known: climbs from the best of a few cells of the common box.
    pub(super) fn try_cells(&mut self) -> Result<()> {
        if self.is_clash() && !self.is_over() {
            let starts = self.branch_and_bound(true)?;
            self.ascend_from_best(starts)?;
        }
        Ok(())
    }

    /// `own` are seeds from this search, and `theirs` from the one the other way round.
    pub(super) fn through_interior(&mut self, own: &Seeds, theirs: &Seeds) -> Result<()> {
        // With no seed, neither solid has material just beneath the other's surface.
        let are_apart = own.is_empty() && theirs.is_empty() && self.best.is_none();
        if are_apart || self.threshold() > self.ceiling {
            return self.finish();
        }
        let is_flush = own.same_facing.len() + theirs.same_facing.len() >= MANY_SAME_FACING;
        self.is_placed_twice = self.boxes_share(if is_flush { 0.5 } else { 0.8 });
        if self.is_placed_twice {
            let starts = self.beneath_corners()?;
            self.ascend_from_best(starts)?;
        }
        let mut is_promising;
        loop {
            // A much higher threshold rules out the thin parts that used up the effort, so others get their turn.
            let before = self.threshold();
            let starts = self.beneath_seeds(own, theirs)?;
            is_promising = !starts.is_empty() || self.is_placed_twice;
            self.ascend_from_best(starts)?;
            if self.threshold() < 2.0 * before || self.is_over() {
                break;
            }
        }
        if !self.is_over() {
            let starts = self.branch_and_bound(is_promising)?;
            self.ascend_from_best(starts)?;
        }
        self.finish()
    }

    pub(super) fn is_clash(&self) -> bool {
        self.depth() > self.query.tolerance || self.known > CERTAIN_CLASH * self.query.tolerance
    }

    fn search_budget(&self) -> SearchBudget {
        match (self.is_clash(), self.is_placed_twice) {
            (false, _) => UNDECIDED_BUDGET,
            (true, true) => PLACED_TWICE_BUDGET,
            (true, false) => DEPTH_BUDGET,
        }
    }

    /// Whether the solids' boxes have this share of their length in common along each axis.
    fn boxes_share(&self, share: f64) -> bool {
        let boxes = [*self.container.mesh.bounds(), self.to_container.bounds(self.intruder.mesh.bounds())];
        let [common, both] = [boxes[0].intersection(&boxes[1]), boxes[0].union(&boxes[1])].map(|b| b.max - b.min);
        (0..3).all(|k| common[k] >= share * both[k])
    }

    fn beneath_seeds(&self, own: &Seeds, theirs: &Seeds) -> Result<Vec<Sample>> {
        let (search_budget, mut starts) = (self.search_budget(), Vec::<Sample>::new());
        let same = |seed: &Seed| (seed.point, seed.normal);
        let turned = |seed: &Seed| (self.to_container.apply(&seed.point), self.to_container.rotation * seed.normal);
        let same_facing = own
            .same_facing
            .iter()
            .take(search_budget.same_facing)
            .map(same)
            .chain(theirs.same_facing.iter().take(search_budget.same_facing).map(turned));
        // Beneath most of the container's own surface there is then material of both.
        let (topology, count) = (
            self.container.topology,
            if self.is_placed_twice && self.is_clash() { self.container.mesh.triangle_count() } else { 0 },
        );
        let all_over =
            (0..count as u32).step_by(count.div_ceil(OWN_SEEDS).max(1) | 1).map(|index| topology.triangle(index));
        let all_over =
            all_over.filter_map(|triangle| Some((math::centroid(&triangle), math::rough_normal(&triangle)?)));
        let mut tried = 0;
        for (point, normal) in
            own.widest.iter().map(same).chain(theirs.widest.iter().map(turned)).chain(same_facing).chain(all_over)
        {
            self.context.check()?;
            for middle in [normal, -normal].iter().filter_map(|dir| self.beneath(&point, dir)) {
                tried += 1;
                // The cheapest test first.
                let least = self.threshold() * if self.is_clash() { 0.4 } else { 0.1 };
                let is_deep = self.container.boundary().nearest(&middle, least)?.is_none();
                if is_deep && self.is_in_intruder(&middle) && self.container.estimated_winding(&middle) >= INSIDE {
                    self.measure(&middle, None)?.map_or(Ok(()), |sample| starts.try_push(sample))?;
                }
            }
            let is_settled =
                starts.last().is_some_and(|last| last.depth > self.threshold()) && tried >= DEPTH_BUDGET.starts;
            if tried >= search_budget.starts || is_settled && !self.is_placed_twice {
                break;
            }
        }
        Ok(starts)
    }

    /// Where walls meet, the material is thicker than beneath either. A climb from the middle of a wall never gets
    /// there.
    fn beneath_corners(&self) -> Result<Vec<Sample>> {
        let (PosedSolidMesh { solid, topology, .. }, mut starts) = (self.container, Vec::new());
        for vertex in (0..topology.vertices.len()).step_by((topology.vertices.len() / OWN_SEEDS) | 1) {
            self.context.check()?;
            let (point, inwards) = (topology.vertices[vertex], solid.inwards(topology, vertex as u32)?);
            let fan = topology.vertex_triangles.at(vertex).iter().map(|&index| topology.triangle(index));
            // A face that is askew to the way in shows a corner. One that is within the tolerance has nothing to add.
            let mut normals = fan
                .filter(|face| Aabb::of_triangle(face).longest_side() > self.query.tolerance)
                .filter_map(|face| math::rough_normal(&face));
            let is_corner = normals.next().is_some_and(|normal| normal.dot(&inwards).abs() < 0.9);
            if let Some(middle) = math::unit(&inwards).filter(|_| is_corner).and_then(|dir| self.beneath(&point, &dir))
                && self.is_in_intruder(&middle)
                && self.container.estimated_winding(&middle) >= INSIDE
            {
                self.measure(&middle, None)?.map_or(Ok(()), |sample| starts.try_push(sample))?;
            }
        }
        Ok(starts)
    }

    /// Climbs from the deepest few samples that are not close to each other.
    fn ascend_from_best(&mut self, mut starts: Vec<Sample>) -> Result<()> {
        sort::by(&mut starts, |a, b| b.depth.total_cmp(&a.depth))?;
        let mut ascended: Vec<Sample> = Vec::new();
        for start in starts {
            if ascended.len() >= self.search_budget().ascents
                || self.is_over()
                || self.is_clash() && start.depth < 0.4 * self.threshold()
            {
                break;
            }
            if ascended.iter().all(|old| math::length(&(old.point - start.point)) > old.depth) {
                self.ascend(start)?;
                ascended.try_push(start)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        match self.best {
            Some(best) if best.depth > max(self.ascended, self.query.tolerance) => self.ascend(best),
            _ => Ok(()),
        }
    }

    /// `hint` is the container's nearest point to one that is close by.
    fn measure(&self, point: &Vec3, hint: Option<Vec3>) -> Result<Option<Sample>> {
        Ok(self.container.boundary().nearest_like(point, hint)?.map(|nearest| Sample::new(*point, &nearest)))
    }

    fn is_in_intruder(&self, point: &Vec3) -> bool {
        self.intruder.estimated_winding(&self.to_intruder.apply(point)) >= INSIDE
    }

    /// Halfway to the container's next surface, unless that is too near to leave room for a deeper point.
    fn beneath(&self, point: &Vec3, dir: &Vec3) -> Option<Vec3> {
        let lead = self.query.tolerance;
        let through = lead + self.container.boundary().exit_distance(&(point + dir * lead), dir)?;
        (through > 1.9 * self.threshold()).then(|| point + dir * (through / 2.0))
    }

    /// Halves the most promising cell of the common box again and again. Depth changes no faster than position, so if
    /// the cells run out there is no deeper point.
    ///
    /// Where nothing suggests that the solids have material in common, a few cells have to show some first.
    fn branch_and_bound(&mut self, mut is_promising: bool) -> Result<Vec<Sample>> {
        let common = self.core().intersection(&self.to_container.bounds(self.intruder.mesh.bounds()));
        // The queue holds each cell's number behind a bound on its depth, whose bits sort as it does.
        let (mut cells, mut queue) = (vec![(common, None)], BinaryHeap::from([(0, 0)]));
        let (mut starts, cells_allowed) = (Vec::new(), self.search_budget().cells);
        is_promising |= self.is_clash();
        let mut earnings = MOST_EARNINGS;
        let mut budget = if common.is_empty() {
            0
        } else if is_promising {
            cells_allowed
        } else {
            FIRST_CELLS
        };
        while let Some((_, number)) = queue.pop().filter(|_| budget > 0) {
            self.context.check()?;
            budget -= 1;
            let (cell, hint): (Aabb, _) = cells[number];
            let (middle, radius) = (cell.centre(), math::length(&(cell.max - cell.min)) / 2.0);
            // From outside, no farther surface can bring a point of the cell past the threshold.
            let is_inside = self.container.estimated_winding(&middle) >= INSIDE;
            let nearest = match is_inside {
                true => self.container.boundary().nearest_like(&middle, hint)?,
                false => self.container.boundary().nearest(&middle, max(radius - self.threshold(), 0.0))?,
            };
            let Some(sample) = nearest.map(|nearest| Sample::new(middle, &nearest)) else { continue };

            let height = if is_inside { sample.depth } else { -sample.depth };
            if height + radius <= self.threshold() {
                continue;
            }
            // Outside the container, the intruder's side only matters if its surface is not in the cell.
            let is_near = || self.intruder.mesh.nearest(&self.to_intruder.apply(&middle), radius).is_some();
            if height <= 0.0 {
                if !is_near() && !self.is_in_intruder(&middle) {
                    continue;
                }
            } else if self.is_in_intruder(&middle) {
                starts.try_push(sample)?;
                if height > 0.5 * self.threshold() && earnings > 0 {
                    budget = if is_promising { budget + EARNED_CELLS } else { cells_allowed };
                    (is_promising, earnings) = (true, earnings - 1);
                }
                if height > self.threshold() {
                    self.ascend(sample)?;
                    budget = if self.is_over() { 0 } else { budget.min(self.search_budget().cells) };
                }
            } else if !is_near() {
                continue;
            }
            let (axis, mut low, mut high) = ((cell.max - cell.min).imax(), cell, cell);
            (low.max[axis], high.min[axis]) = (middle[axis], middle[axis]);
            memory::reserve(&mut queue, 2)?;
            memory::reserve(&mut cells, 2)?;
            queue.extend([0, 1].map(|half| ((height + radius).to_bits(), cells.len() + half)));
            cells.extend([low, high].map(|half| (half, Some(sample.nearest.0))));
        }
        Ok(starts)
    }

    /// Climbs by guesses at the winding numbers, and again by the true ones if the summit turns out to be outside.
    fn ascend(&mut self, start: Sample) -> Result<()> {
        let is_proven = |search: &Self, at: &Sample| {
            search.container.winding(&at.point) >= INSIDE
                && (at.triangle.is_some() || search.intruder.winding(&search.to_intruder.apply(&at.point)) >= INSIDE)
        };
        for is_careful in [false, true] {
            let local_maximum = self.local_maximum(start, is_careful)?;
            if local_maximum.depth <= self.depth() {
                break;
            }
            if is_proven(self, &local_maximum) {
                self.best = Some(local_maximum);
                self.lower_ceiling(&local_maximum);
                break;
            }
        }
        self.ascended = self.depth();
        Ok(())
    }

    /// Moves away from the container's nearest point, staying in the intruder. Where that brings another part of the
    /// container nearer, it goes on along the ridge between the two.
    fn local_maximum(&self, mut at: Sample, is_careful: bool) -> Result<Sample> {
        let winding = if is_careful { PosedSolidMesh::winding } else { PosedSolidMesh::estimated_winding };
        let uphill = |sample: &Sample| (sample.point - sample.nearest.0) / sample.depth;
        let (mut dir, mut step) = (uphill(&at), 0.9 * at.depth);
        for _ in 0..ASCENT_STEPS {
            self.context.check()?;
            let is_enough = at.depth > self.ceiling - self.query.rounding_tolerance && at.depth > self.query.tolerance
                || self.query.is_first_enough && at.depth > SUFFICIENT_DEPTH * self.query.tolerance;
            let Some(way) = math::unit(&dir).filter(|_| step > 4e-3 * at.depth && !is_enough) else { break };
            let Some(next) = self.in_intruder_near(&(at.point + way * step), at.nearest.0, winding)? else { break };
            // A move shorter than the depth cannot leave a closed container, and seldom leaves an open one.
            let stays =
                (self.container.solid.is_closed() || !is_careful) && math::length(&(next.point - at.point)) < at.depth;
            let gain = next.depth - at.depth;
            if gain > 0.0 && (stays || winding(self.container, &next.point) >= INSIDE) {
                let moved = math::length(&(next.point - at.point));
                step = min(if gain > 1e-3 * step { max(1.5 * step, moved) } else { 0.25 * step }, 4.0 * next.depth);
                at = next;
            } else {
                step *= 0.5;
            }
            if next.depth > 0.0 {
                // The point of least length between the two slopes rises against both.
                dir = if dir.norm() < 0.02 { uphill(&next) } else { gilbert::step(&dir, &uphill(&next)) };
            }
        }
        Ok(at)
    }

    /// The sample at a point, or at the intruder's nearest point to it.
    fn in_intruder_near(
        &self,
        point: &Vec3,
        hint: Vec3,
        winding: fn(PosedSolidMesh<'a>, &Vec3) -> f64,
    ) -> Result<Option<Sample>> {
        if winding(self.intruder, &self.to_intruder.apply(point)) >= INSIDE {
            return self.measure(point, Some(hint));
        }
        let Some(nearest) = self.intruder.mesh.nearest(&self.to_intruder.apply(point), f64::INFINITY) else {
            return Ok(None);
        };
        let sample = self.measure(&self.to_container.apply(&nearest.point), Some(hint))?;
        Ok(sample.map(|sample| Sample { triangle: Some(nearest.index), ..sample }))
    }
}
