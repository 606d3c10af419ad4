//! The boundary of a solid: its mesh, less the faces that are buried.
//!
//! A check asks about few triangles, so each is clipped when it is first asked about. Once that has cost as much as
//! clipping them all, they all are, and those that are left get a tree of their own. No answer depends on which was
//! done.

use super::Solid;
use super::burial::{self, Exposed, Purpose};
use super::shells::Shells;
use crate::math::{self, Aabb, Ray, Triangle, Vec3, max};
use crate::mesh::{ClosestPoint, Mesh, Topology};
use crate::primitive::closest;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::try_once::TryOnce;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Clipping all triangles costs about as much as looking at this many for each.
const EFFORT_PER_TRIANGLE: usize = 256;

/// A ray goes on through at most so many buried faces.
const MOST_LAYERS: usize = 32;

/// What is known of a mesh's buried faces.
pub struct BoundaryCache {
    /// By shell: a box around all that may be buried. Empty if nothing can be.
    zones: Vec<Aabb>,
    /// The greatest of any shell.
    slack: f64,
    /// By triangle: its exposed parts, or `None` if it is exposed whole.
    parts: Vec<TryOnce<Option<Vec<Triangle>>>>,
    /// The triangles that have been looked at, one question at a time.
    effort: AtomicUsize,
    /// The triangles with an exposed part, and their indices.
    exposed: TryOnce<(Mesh, Vec<u32>)>,
    has_holes: TryOnce<bool>,
    has_buried_faces: TryOnce<bool>,
}

impl BoundaryCache {
    pub fn new(shells: &Shells, triangle_count: usize, context: &Context) -> Result<Self> {
        let (zones, slack) =
            (burial::overlap_zones(shells, context)?, shells.list.iter().map(|shell| shell.slack).fold(0.0, max));
        let parts = memory::collect((0..if zones.is_empty() { 0 } else { triangle_count }).map(|_| TryOnce::new()))?;
        Ok(Self {
            zones,
            slack,
            parts,
            effort: AtomicUsize::new(0),
            exposed: TryOnce::new(),
            has_holes: TryOnce::new(),
            has_buried_faces: TryOnce::new(),
        })
    }

    #[cfg(test)]
    pub fn is_complete(&self) -> bool {
        self.exposed.is_made()
    }

    pub fn zones(&self) -> &[Aabb] {
        &self.zones
    }
}

/// The nearest point of a boundary.
#[derive(Clone, Copy)]
pub struct BoundaryPoint {
    pub distance: f64,
    pub point: Vec3,
    /// The mesh's triangle there.
    pub index: u32,
    /// That triangle, or the exposed part of it that has the point.
    pub triangle: Triangle,
}

/// All points are in the mesh's own frame.
#[derive(Clone, Copy)]
pub struct Boundary<'a> {
    pub(super) solid: &'a Solid,
    pub(super) mesh: &'a Mesh,
    pub(super) topology: &'a Topology,
    pub(super) context: &'a Context<'a>,
}

impl<'a> Boundary<'a> {
    /// Passes `take` a triangle, or those parts of it that are not buried.
    #[inline]
    pub fn visit_exposed(self, index: u32, mut take: impl FnMut(&Triangle) -> Result<()>) -> Result<()> {
        match self.parts(index)? {
            None => take(&self.topology.triangle(index)),
            Some(parts) => parts.iter().try_for_each(take),
        }
    }

    /// Whether any of it belongs to an open shell, so that the inside is an estimate.
    pub fn has_holes(self) -> Result<bool> {
        let find = || {
            for index in self.solid.rings.triangles().filter(|&index| self.solid.is_in_open_shell(index)) {
                if self.solid.facing(index) != 0.0 && self.parts(index)?.is_none_or(|parts| !parts.is_empty()) {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(!self.solid.is_closed() && *self.solid.boundary.has_holes.get_or_try(find)?)
    }

    pub fn has_buried_faces(self) -> Result<bool> {
        let find = || {
            for index in self
                .solid
                .rings
                .triangles()
                .filter(|&index| math::rough_normal(&self.topology.triangle(index)).is_some())
            {
                if self.parts(index)?.is_some() {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        Ok(!self.solid.boundary.zones.is_empty() && *self.solid.boundary.has_buried_faces.get_or_try(find)?)
    }

    /// The nearest point, if it is within `reach`.
    #[inline]
    pub fn nearest(self, point: &Vec3, reach: f64) -> Result<Option<BoundaryPoint>> {
        self.mesh.nearest(point, reach).map_or(Ok(None), |found| self.nearest_given(point, reach, &found))
    }

    /// The nearest point at any distance. `hint`, a point of the boundary, saves time if it is not much farther.
    pub fn nearest_like(self, point: &Vec3, hint: Option<Vec3>) -> Result<Option<BoundaryPoint>> {
        match hint.map_or(Ok(None), |hint| self.nearest(point, 1.001 * math::length(&(hint - point))))? {
            None => self.nearest(point, f64::INFINITY),
            found => Ok(found),
        }
    }

    /// [`Boundary::nearest`], given the nearest point of all the triangles.
    #[inline]
    pub fn nearest_given(self, point: &Vec3, reach: f64, found: &ClosestPoint) -> Result<Option<BoundaryPoint>> {
        if self.parts(found.index)?.is_some() {
            return self.nearest_among_parts(point, reach);
        }
        let triangle = self.topology.triangle(found.index);
        Ok(Some(BoundaryPoint { distance: found.distance, point: found.point, index: found.index, triangle }))
    }

    /// How far a ray goes from a point in the material until it leaves it, or a lower bound. `None` if it hits nothing.
    pub fn exit_distance(self, origin: &Vec3, dir: &Vec3) -> Option<f64> {
        let hit_from = |start: f64| Some(start + self.mesh.first_hit(&Ray::in_range(origin + dir * start, *dir))?);
        let mut distance = hit_from(0.0)?;
        for _ in 0..if self.solid.boundary.zones.is_empty() { 0 } else { MOST_LAYERS } {
            let beyond = distance + 2.0 * self.solid.boundary.slack;
            let point = origin + dir * beyond;
            let is_buried = self.mesh.bounds().meets(&Aabb::of_point(&point))
                && self.solid.is_in_closed_shells(self.mesh, None, &point) == Some(true);
            let Some(next) = is_buried.then(|| hit_from(beyond)).flatten() else { break };
            distance = next;
        }
        Some(distance)
    }

    /// `None` for a triangle that is exposed whole.
    #[inline]
    pub(super) fn parts(self, index: u32) -> Result<Option<&'a [Triangle]>> {
        match self.solid.boundary.parts.get(index as usize) {
            None => Ok(None),
            Some(slot) => Ok(slot.get_or_try(|| self.clip(index))?.as_deref()),
        }
    }

    #[inline(never)]
    fn clip(self, index: u32) -> Result<Option<Vec<Triangle>>> {
        // A repeat has no parts of its own. Nor has a triangle without area, which may be left over from a buried face.
        if !self.solid.rings.has(index) || math::rough_normal(&self.topology.triangle(index)).is_none() {
            return Ok(Some(Vec::new()));
        }
        let cache = &self.solid.boundary;
        if self.exposed()?.is_some() {
            // Any triangle that is buried has its parts by now, and this answer is not kept for it.
            return Ok(None);
        }
        let mut parts = None;
        let effort = burial::visit_one(self, index, &mut |_, exposed, is_buried| {
            parts = triangles_of(exposed, is_buried)?;
            Ok(())
        })?;
        cache.effort.fetch_add(effort, Relaxed);
        Ok(parts)
    }

    /// The triangles with an exposed part, once they are worth finding.
    fn exposed(self) -> Result<Option<&'a (Mesh, Vec<u32>)>> {
        let cache = &self.solid.boundary;
        if cache.effort.load(Relaxed) < EFFORT_PER_TRIANGLE * self.mesh.triangle_count() {
            return Ok(None);
        }
        let find = || {
            burial::visit_all(self, Purpose::Distances, &mut |index, exposed, is_buried| {
                cache.parts[index as usize].get_or_try(|| triangles_of(exposed, is_buried)).map(drop)
            })?;
            let is_buried =
                |index: u32| matches!(cache.parts[index as usize].get(), Some(Some(parts)) if parts.is_empty());
            let indices = memory::collect(self.solid.rings.triangles().filter(|&index| !is_buried(index)))?;
            Ok((self.topology.submesh(&indices)?, indices))
        };
        cache.exposed.get_or_try(find).map(Some)
    }

    /// Ties go to the lowest index, and then to the first part.
    #[inline(never)]
    fn nearest_among_parts(self, point: &Vec3, reach: f64) -> Result<Option<BoundaryPoint>> {
        let (exposed, mut best, mut effort) = (self.exposed()?, None::<BoundaryPoint>, 0);
        exposed.map_or(self.mesh, |exposed| &exposed.0).visit_near_point(point, reach, &mut |at| {
            effort += 1;
            let index = exposed.map_or(at, |exposed| exposed.1[at as usize]);
            let is_nearer = |best: &Option<BoundaryPoint>, distance: f64| {
                best.map_or(distance <= reach, |best| (distance, index) < (best.distance, best.index))
            };
            let (least, _) = closest::on_triangle(point, &self.topology.triangle(index));
            if is_nearer(&best, least) {
                self.visit_exposed(index, |&triangle| {
                    // Rounding may not bring a part nearer than its triangle, or the order of the search would matter.
                    let (distance, point) = closest::on_triangle(point, &triangle);
                    if is_nearer(&best, max(distance, least)) {
                        best = Some(BoundaryPoint { distance: max(distance, least), point, index, triangle });
                    }
                    Ok(())
                })?;
            }
            self.context.check().map(|()| best.map_or(reach, |best| best.distance))
        })?;
        if exposed.is_none() {
            self.solid.boundary.effort.fetch_add(effort, Relaxed);
        }
        Ok(best)
    }
}

fn triangles_of(exposed: &[Exposed], is_buried: bool) -> Result<Option<Vec<Triangle>>> {
    let mut parts = Vec::new();
    if is_buried {
        exposed.iter().flat_map(|part| part.polygon.triangles()).try_for_each(|triangle| parts.try_push(triangle))?;
    }
    Ok(is_buried.then_some(parts))
}
